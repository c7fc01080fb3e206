//! Turning C's arguments into Rust's, and handing results back.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::{iter, slice};

use super::status::{SDX_EXISTS, SDX_OK, found, sdx_status};
use crate::error::{ensure, error, unknown_engine};
use crate::output::WriteOnly;
use crate::{BatchError, Error, Result};

/// An output. Exported functions spell this out, for the header's generator to read.
pub(super) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

#[inline(always)]
pub(super) fn required<T>(argument: Option<T>, name: &'static str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

#[cold]
fn null(name: &str) -> Error {
    error!(Argument, "{name} is NULL")
}

/// Writes a result that the caller may decline with NULL.
#[inline(always)]
pub(super) fn offer<T>(out: Out<T>, result: T) {
    if let Some(out) = out {
        out.write(result);
    }
}

/// Gives `SDX_EXISTS` and writes the old value if the key had one, and otherwise `SDX_OK`.
#[inline]
pub(super) fn existed(stored: Option<u64>, out: Out<u64>) -> sdx_status {
    stored.map(|stored| offer(out, stored)).map_or(SDX_OK, |()| SDX_EXISTS)
}

/// Writes the number of items that a batch applied, even if it then failed.
pub(super) fn offer_applied(out: Out<usize>, outcome: Result<usize, BatchError>) -> Result<usize> {
    offer(out, outcome.as_ref().map_or_else(|failure| failure.applied, |&applied| applied));
    outcome.map_err(|failure| failure.error)
}

/// Runs a batch call with `applied` set to 0 first, so that it is right if the call is refused
/// before it starts.
pub(super) fn batch(
    mut applied: Out<usize>,
    call: impl FnOnce(Out<usize>) -> sdx_status,
) -> sdx_status {
    offer(applied.as_deref_mut(), 0);
    call(applied)
}

/// The body of a function that lists names by position.
pub(super) fn list_name(
    name: Option<&'static CStr>,
    out: Out<*const c_char>,
) -> Result<sdx_status> {
    let out = required(out, "name")?;
    let Some(name) = name else { return Ok(found(false)) };
    out.write(name.as_ptr());
    Ok(SDX_OK)
}

#[inline]
fn check_array<T>(start: *const T, count: usize, name: &'static str) -> Result<()> {
    required((!start.is_null()).then_some(()), name)?;
    ensure!(start.is_aligned(), Argument, "{name} is not aligned for its type");
    ensure!(
        count <= isize::MAX as usize / size_of::<T>(),
        Argument,
        "{name} cannot have {count} items"
    );
    Ok(())
}

/// # Safety
/// `start` is NULL, or points to `count` items that stay unchanged for `'a`.
#[inline]
pub(super) unsafe fn array<'a, T>(
    start: *const T,
    count: usize,
    name: &'static str,
) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(start, count, name)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

/// # Safety
/// `start` is NULL, or points to room for `count` items that nothing else uses for `'a`. The room
/// need not be initialised.
#[inline]
pub(super) unsafe fn output_array<'a, T>(
    start: *mut T,
    count: usize,
    name: &'static str,
) -> Result<&'a mut [WriteOnly<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(start, count, name)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), count) })
}

/// # Safety
/// `start` is NULL, or a NUL-terminated string that stays unchanged for `'a`.
pub(super) unsafe fn optional_text<'a>(
    start: *const c_char,
    name: &'static str,
) -> Result<Option<&'a str>> {
    // SAFETY: promised by the caller.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_str());
    text.transpose().map_err(|fault| error!(Argument, "{name} is not UTF-8: {fault}"))
}

/// # Safety
/// As for [`optional_text`].
pub(super) unsafe fn c_bytes<'a>(start: *const c_char, name: &'static str) -> Result<&'a [u8]> {
    // SAFETY: promised by the caller.
    required((!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_bytes()), name)
}

/// A struct of options.
///
/// # Safety
/// It is `repr(C)`, starts with `struct_size: usize`, has no padding, and is valid with any bytes.
pub(super) unsafe trait OptionsStruct: Sized {
    /// Its size in the first release of this soname, which a field added later must leave as it is.
    /// If the caller has forgotten `struct_size`, this much is searched for options that would be
    /// ignored.
    const FIRST_SIZE: usize;
}

/// Reads the options of a caller whose header may be older or newer than this library.
///
/// # Safety
/// `options` is NULL, or points to a struct of `struct_size` bytes, or if that is 0 of `FIRST_SIZE`.
pub(super) unsafe fn read_options<T: OptionsStruct>(options: *const T) -> Result<T> {
    let mut known = MaybeUninit::<T>::zeroed();
    if !options.is_null() {
        // SAFETY: the struct starts with its size.
        let stated = unsafe { options.cast::<usize>().read_unaligned() };
        let plausible = stated == 0 || (T::FIRST_SIZE..=4096).contains(&stated);
        ensure!(plausible, Argument, "struct_size is {stated}, not the size of the options struct");
        let size = if stated == 0 { T::FIRST_SIZE } else { stated };
        // SAFETY: promised by the caller.
        let bytes = unsafe { slice::from_raw_parts(options.cast::<u8>(), size) };
        let (given, unknown) = bytes.split_at(stated.min(size_of::<T>()));
        if unknown.iter().any(|&byte| byte != 0) {
            ensure!(stated > 0, Argument, "options are set, but struct_size is 0");
            return Err(error!(Unsupported, "an option is set that is newer than this library"));
        }
        // SAFETY: `given` is no longer than a `T`.
        unsafe {
            known.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(given.as_ptr(), given.len())
        };
    }
    // SAFETY: any bytes make a valid `T`.
    Ok(unsafe { known.assume_init() })
}

/// Reads an option that is 0 or 1.
pub(super) fn switch(value: impl Into<u64>, name: &'static str) -> Result<bool> {
    let value = value.into();
    ensure!(value <= 1, Argument, "{name} is {value}, not 0 or 1");
    Ok(value == 1)
}

/// Reads `max_bytes`, where 0 is no cap.
pub(super) fn cap(max_bytes: usize) -> Option<usize> {
    (max_bytes > 0).then_some(max_bytes)
}

/// Checks the engine of a handle that has only one.
///
/// # Safety
/// As for [`optional_text`].
pub(super) unsafe fn sole_engine(engine: *const c_char, name: &'static str) -> Result<()> {
    // SAFETY: promised by the caller.
    match unsafe { optional_text(engine, "engine") }? {
        Some(other) if other != name => Err(unknown_engine(other, iter::once(name))),
        _ => Ok(()),
    }
}
