//! The one place where panics are caught and errors become statuses.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{Once, OnceLock};
use std::thread;

use super::status::{report, sdx_status};
use crate::Result;
use crate::error::error;

/// Runs the body of an exported function.
#[inline(always)]
pub(super) fn guard(body: impl FnOnce() -> Result<sdx_status>) -> sdx_status {
    // Unwind safety is the handle's business: one that a panic interrupts refuses further use.
    panic::catch_unwind(AssertUnwindSafe(|| body().unwrap_or_else(report)))
        .unwrap_or_else(report_panic)
}

#[cold]
fn report_panic(payload: Box<dyn Any + Send>) -> sdx_status {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    report(error!(Internal, "a bug in streamdex: {message}"))
}

/// Keeps this library's panics off the host's standard error. Any other panic still goes to the
/// hook that was there before, since a Rust host shares its runtime with us.
pub(super) fn silence_panics() {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    static INSTALLED: Once = Once::new();
    // Not captured, so that the new hook has no size and its box needs no memory.
    static EARLIER: OnceLock<Hook> = OnceLock::new();

    // A thread that is unwinding may not change the hook. A later call will.
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        EARLIER.get_or_init(panic::take_hook);
        panic::set_hook(Box::new(|panic| {
            if !panic.location().is_some_and(|place| is_ours(place.file())) {
                EARLIER.wait()(panic);
            }
        }));
    });
}

/// Going by the file costs a call nothing, where marking the thread would cost each one.
fn is_ours(file: &str) -> bool {
    let Some(source) = Path::new(file!()).ancestors().nth(2) else { return false };
    // Built on its own, as for C, the library is the only user of the crates that it carries.
    let is_standalone = source == Path::new("src");
    Path::new(file).starts_with(source) || is_standalone && Path::new(file).has_root()
}
