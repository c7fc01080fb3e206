//! `sdx_window`: making, measuring and freeing one.

mod changes;
mod options;
mod queries;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::args::{offer, optional_text, read_options};
use super::handle::{self, Handle, opaque};
use super::status::{SDX_NOT_FOUND, SDX_OK, sdx_status};
use super::types;
use crate::window::Window;
use options::sdx_window_options;

/// An ordered index over a sliding window of time, which expires by itself.
///
/// Time is an int64_t in the caller's unit, cut into slides that start at the multiples of the
/// slide's length. The live slides are that of the latest time seen, and those before it up to the
/// window's duration. A key has one value in each slide that it was added to: an entry.
///
/// A query covers the keys low to high in the whole of every live slide that the times first to
/// last touch, so INT64_MIN to INT64_MAX is the window. A slide is named by its first time. In the
/// costs, s is the number of those slides that have entries.
pub struct sdx_window(Handle<Window>);

opaque!(sdx_window, Window);

/// Makes an empty window on an ordered engine, which sdx_ordered_engine_name lists. slide is
/// positive, and duration is a positive multiple of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_window_create(
    engine: *const c_char,
    duration: i64,
    slide: i64,
    options: *const sdx_window_options,
    out: Option<&mut MaybeUninit<*mut sdx_window>>,
) -> sdx_status {
    handle::create(out, || {
        // SAFETY: the header's contract.
        let (engine, given) = unsafe { (optional_text(engine, "engine")?, read_options(options)?) };
        let mut window = Window::new(duration, slide, &options::convert(engine, &given)?)?;
        // SAFETY: the header's contract.
        let installed = unsafe {
            types::install_destructor(given.destructor, given.destructor_context, |destructor| {
                window.set_destructor(destructor)
            })
        };
        installed?.transpose()?;
        Ok(window)
    })
}

/// Frees a window, and joins its helper thread if it has one. NULL is allowed. Without a
/// destructor, no key is visited.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_window_free(window: *mut sdx_window) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe { handle::free(window) }
}

/// Sets *length to the number of entries. O(s log n).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_length(
    window: Option<&sdx_window>,
    length: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(window, length, "length", |window| Ok(window.len()))
}

/// Sets *bytes to the memory that the window holds, which is what max_bytes caps. That includes
/// what a helper thread has yet to free. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_bytes(
    window: Option<&sdx_window>,
    bytes: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::query(window, bytes, "bytes", |window| Ok(window.bytes()))
}

/// Sets *late to the number of values that have come too late. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_late(
    window: Option<&sdx_window>,
    late: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(window, late, "late", |window| Ok(window.late()))
}

/// Sets *first and *last to the times that the live slides cover, or gives SDX_NOT_FOUND if the
/// window has seen no time. Either output may be NULL. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_span(
    window: Option<&sdx_window>,
    first: Option<&mut MaybeUninit<i64>>,
    last: Option<&mut MaybeUninit<i64>>,
) -> sdx_status {
    handle::read(window, |window| {
        let Some(span) = window.span() else { return Ok(SDX_NOT_FOUND) };
        offer(first, *span.start());
        offer(last, *span.end());
        Ok(SDX_OK)
    })
}
