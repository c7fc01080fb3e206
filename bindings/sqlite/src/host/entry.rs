//! The function that SQLite calls on loading the extension, and the guard on each call from it.

use std::ffi::{c_char, c_int};
use std::panic::{self, AssertUnwindSafe};

use super::Connection;
use super::api::OK;
pub use super::api::{Api, Handle};
use crate::error::{Result, ensure, error};

/// The oldest that the tests have been run on.
const OLDEST_VERSION: c_int = 3_034_000;

/// Exports the entry point, under the name that SQLite tries first whatever the file is called.
macro_rules! entry_point {
    ($register:path) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn sqlite3_extension_init(
            db: $crate::host::entry::Handle,
            message: *mut *mut std::ffi::c_char,
            api: $crate::host::entry::Api,
        ) -> std::ffi::c_int {
            // SAFETY: SQLite gave these.
            unsafe { $crate::host::entry::load(db, message, api, $register) }
        }
    };
}

pub(crate) use entry_point;

pub unsafe fn load(
    db: Handle,
    message: *mut *mut c_char,
    api: Api,
    register: fn(Connection) -> Result<()>,
) -> c_int {
    // SAFETY: the arguments are SQLite's, and every version has the routines used before the check.
    unsafe {
        guard(api, message, || {
            let is_supported = api.libversion_number() >= OLDEST_VERSION;
            ensure!(is_supported, ERROR, "streamdex needs SQLite 3.34 or later");
            register(Connection { api, db })
        })
    }
}

/// Turns an error or a panic into a result code, and leaves its text in `message`, which must be
/// null or hold a string of SQLite's.
#[inline(always)]
pub(super) unsafe fn guard(
    api: Api,
    message: *mut *mut c_char,
    body: impl FnOnce() -> Result<()>,
) -> c_int {
    // An index whose change a panic interrupts counts as not built, so it is never asked again.
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    let Err(error) = outcome.unwrap_or_else(|_| Err(error!(INTERNAL, "a bug in streamdex"))) else {
        return OK;
    };
    // SAFETY: the caller's.
    unsafe { api.free(message.replace(api.new_string(&error.message)).cast()) };
    error.code.0
}
