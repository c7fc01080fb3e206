//! `sdx_window`: making, measuring and freeing one.

mod answers;
mod changes;
mod options;
mod queries;
mod snapshot;
mod string_changes;
mod string_queries;
mod string_walks;
mod walks;

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::args::{offer, optional_text, read_options, switch};
use super::handle::{self, Handle, opaque};
use super::status::{SDX_NOT_FOUND, SDX_OK, sdx_status};
use super::types::{self, sdx_type};
use crate::window::Window;
use options::{sdx_combine, sdx_window_options};

/// Keys and values over a sliding window of time, which expire by themselves.
///
/// Time is an int64_t in the caller's unit, cut into slides that start at the multiples of the
/// slide's length. The live slides are that of the latest time seen, and those before it up to the
/// window's duration. An entry is a value with its time and key. By default each value that is
/// added is one; see sdx_combine.
///
/// A query covers the keys low to high and the times first to last, so INT64_MIN to INT64_MAX is
/// the window. Where values are combined, it covers the whole of every slide that the times touch.
///
/// In the costs, s is the number of pieces that a query looks into. Where values are combined,
/// those are its slides that have entries. Kept values lie in a few dozen pieces, or in one for
/// each 65,536 if that is more, however many slides there are.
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
        Ok((window, switch(given.shared, "shared")?))
    })
}

/// Frees a window, and joins its helper thread if it has one. NULL is allowed.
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
/// what is set aside after a leap in time, and what a helper thread has yet to free. O(1).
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

/// Sets *strays to the number of values that leapt past the whole window, after which the stream
/// fell back; see sdx_window_add. It falls again if the stream returns to them in time. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_strays(
    window: Option<&sdx_window>,
    strays: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(window, strays, "strays", |window| Ok(window.strays()))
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

/// Reads what the window was made or loaded with. value_type is that of the values that are added.
/// Any output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_window_settings(
    window: Option<&sdx_window>,
    duration: Option<&mut MaybeUninit<i64>>,
    slide: Option<&mut MaybeUninit<i64>>,
    key_type: Option<&mut MaybeUninit<sdx_type>>,
    value_type: Option<&mut MaybeUninit<sdx_type>>,
    combine: Option<&mut MaybeUninit<sdx_combine>>,
) -> sdx_status {
    handle::read(window, |window| {
        offer(duration, window.duration());
        offer(slide, window.slide());
        offer(key_type, options::key_code(&window.settings));
        offer(value_type, types::type_code(window.settings.value_type));
        offer(combine, options::combine_code(window.settings.combine));
        Ok(SDX_OK)
    })
}
