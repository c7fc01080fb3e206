//! What the calls that save and load share.

use std::ffi::{c_char, c_void};
use std::io;
use std::path::Path;

use super::args::required;
use super::guard::guard;
use super::handle::{self, Opaque};
use super::status::{SDX_OK, sdx_status};
use super::types::sdx_type;
use crate::error::{ensure, error};
use crate::snapshot::{Reader, load_file, load_stream, save_file};
use crate::{Error, ErrorKind, Result, Snapshot, cancellation};

/// Takes the next length bytes of a snapshot, all of them, and returns 0. Anything else ends the call
/// with SDX_ERR_IO. It is called as a walk's callback is.
pub type sdx_write_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const c_void, length: usize) -> i32>;

/// Gives the next bytes of a snapshot, as read(2) does: it writes up to capacity of them, and returns
/// their number, or 0 at the end. Below 0 ends the call with SDX_ERR_IO. It is never asked for more
/// than the snapshot has.
pub type sdx_read_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, bytes: *mut c_void, capacity: usize) -> i64>;

/// # Safety
/// The header's contract.
pub(super) unsafe fn save<H: Opaque<Index: Snapshot>>(
    handle: Option<&H>,
    path: *const c_char,
) -> sdx_status {
    guard(|| {
        required(handle, "the handle")?;
        // SAFETY: the header's contract.
        let path = unsafe { read_path(path) }?;
        cancellation::postponed(|| {
            save_file(path, |target| {
                handle::walk_long(handle, |index| target.draft(|file| index.save_to(file)))
            })
        })?;
        Ok(SDX_OK)
    })
}

/// # Safety
/// `write` can be called with `context`.
pub(super) unsafe fn save_to<H: Opaque<Index: Snapshot>>(
    handle: Option<&H>,
    write: sdx_write_fn,
    context: *mut c_void,
) -> sdx_status {
    let save = |index: &H::Index| {
        index
            .save_to(Callback { function: required(write, "write")?, context })
            .map_err(blame("write"))
    };
    guard(|| cancellation::postponed(|| handle::walk_long(handle, save)).map(|()| SDX_OK))
}

/// Where a snapshot comes from.
pub(super) enum Source {
    File(*const c_char),
    Callback(sdx_read_fn, *mut c_void),
}

impl Source {
    /// # Safety
    /// The header's contract.
    pub(super) unsafe fn load<T: Snapshot>(
        self,
        decode: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        cancellation::postponed(|| match self {
            // SAFETY: the header's contract.
            Self::File(path) => load_file(unsafe { read_path(path) }?, T::KIND, decode),
            Self::Callback(read, context) => load_stream(
                &mut Callback { function: required(read, "read")?, context },
                T::KIND,
                decode,
            )
            .map_err(blame("read")),
        })
    }
}

/// The library takes SDX_U64 for no choice at all, so this refuses it where it was asked for.
pub(super) fn check_type(name: &str, saved: sdx_type, given: sdx_type) -> Result<()> {
    ensure!(given == 0 || given == saved, Type, "the snapshot's {name} is {saved}, not {given}");
    Ok(())
}

/// A callback says only that it failed.
fn blame(callback: &str) -> impl Fn(Error) -> Error {
    move |error| {
        if error.kind() == ErrorKind::Io {
            error!(Io, "the {callback} callback failed")
        } else {
            error
        }
    }
}

/// # Safety
/// `path` is NULL, or a NUL-terminated string that stays unchanged for `'a`.
unsafe fn read_path<'a>(path: *const c_char) -> Result<&'a Path> {
    #[cfg(unix)]
    // SAFETY: promised by the caller.
    let path = unsafe { super::args::c_bytes(path, "path") }
        .map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes);
    #[cfg(not(unix))]
    // SAFETY: promised by the caller.
    let path = required(unsafe { super::args::optional_text(path, "path") }?, "path");
    path.map(Path::new)
}

/// Whoever makes one promises that the function can be called with the context.
struct Callback<F> {
    function: F,
    context: *mut c_void,
}

impl io::Write for Callback<unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> i32> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: promised by the maker, and the bytes last through the call.
        let failure = unsafe { (self.function)(self.context, bytes.as_ptr().cast(), bytes.len()) };
        if failure == 0 { Ok(bytes.len()) } else { Err(io::ErrorKind::Other.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Read for Callback<unsafe extern "C" fn(*mut c_void, *mut c_void, usize) -> i64> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // SAFETY: promised by the maker, and the room lasts through the call.
        let count =
            unsafe { (self.function)(self.context, bytes.as_mut_ptr().cast(), bytes.len()) };
        usize::try_from(count)
            .ok()
            .filter(|&count| count <= bytes.len())
            .ok_or(io::ErrorKind::Other.into())
    }
}
