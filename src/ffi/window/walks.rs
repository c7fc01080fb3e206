//! `sdx_window`: visiting the entries of a range of times and keys.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::answers::check_keys;
use super::sdx_window;
use crate::ffi::args::{offer, output_array, required};
use crate::ffi::handle;
use crate::ffi::status::{SDX_MORE, SDX_OK, flow, sdx_status, walked};
use crate::window::Position;

/// Receives one entry of a window: its time, its key and its value.
pub type sdx_window_entry_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, time: i64, key: u64, value: u64) -> i32>;

/// An entry's place in a walk of a window. Kept values can share a time and a key, and these two
/// then name the first of them. A page that ends among such values gives a position with another
/// key, to be passed back as it is.
#[repr(C)]
pub struct sdx_window_position {
    pub time: i64,
    pub key: u64,
}

/// Calls visit for each entry in a range of times and keys. Slides come oldest first, and keys
/// ascend within each. A key's values there come by time, and then as they arrived. O(s log n + k),
/// where kept values pay the first part for each 256, and at worst a scan of the newest piece too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_window_range_map(
    window: Option<&sdx_window>,
    first: i64,
    last: i64,
    low: u64,
    high: u64,
    visit: sdx_window_entry_fn,
    context: *mut c_void,
) -> sdx_status {
    handle::walk(window, |window| {
        check_keys(window, false)?;
        let visit = required(visit, "visit")?;
        // SAFETY: the header's contract.
        let each = |time, key, value| flow(unsafe { visit(context, time, key, value) });
        Ok(walked(window.walk(first..=last, low..=high, each)))
    })
}

/// Reads one page of what sdx_window_range_map visits into times, keys and values, which each hold
/// capacity items, and sets *count to the number written. The page starts at *from, or at the start
/// if that is NULL. If entries remain, gives SDX_MORE and sets *next, which may be NULL or the same
/// as from, to the first of them. The window may be changed between pages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_window_read(
    window: Option<&sdx_window>,
    first: i64,
    last: i64,
    low: u64,
    high: u64,
    from: *const sdx_window_position,
    times: *mut i64,
    keys: *mut u64,
    values: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    next: *mut sdx_window_position,
) -> sdx_status {
    handle::read(window, |window| {
        check_keys(window, false)?;
        let count = required(count, "count")?;
        // SAFETY: the header's contract.
        let (from, times, keys, values) = unsafe {
            (
                from.as_ref().map(|from| Position { time: from.time, key: from.key }),
                output_array(times, capacity, "times")?,
                output_array(keys, capacity, "keys")?,
                output_array(values, capacity, "values")?,
            )
        };
        let page = window.write_page(first..=last, low..=high, from, (times, keys, values));
        count.write(page.len);
        let Some(Position { time, key }) = page.next else { return Ok(SDX_OK) };
        // SAFETY: the header's contract, and `from` is no longer borrowed.
        offer(unsafe { next.cast::<MaybeUninit<_>>().as_mut() }, sdx_window_position { time, key });
        Ok(SDX_MORE)
    })
}
