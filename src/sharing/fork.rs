//! Makes a `fork` wait for the changes in progress, and holds new ones back until it is over. The
//! child then has every shared handle whole.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::slots::{ALL_ROWS, Role, Slot, in_rows, this_thread};
use crate::Result;

/// The thread that is forking, or 0.
static FORKER: AtomicUsize = AtomicUsize::new(0);

/// Whether a change must wait. One that is made from within another must not, as the fork waits for that.
#[inline(always)]
pub(super) fn holds_back(change: &Slot) -> bool {
    let forker = FORKER.load(SeqCst);
    forker != 0 && forker != this_thread() && !change.outer().any(|it| it.has_role(Role::Changing))
}

/// Installs the handlers, unless that is done. `in_child` must end by calling [`finish`].
#[cfg(unix)]
pub(super) fn install_handlers(in_child: extern "C" fn()) -> Result<()> {
    use std::sync::atomic::AtomicBool;

    // Threads that race here may each install them, which does no harm. To wait for another thread
    // instead could hang the child of a fork.
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(SeqCst) {
        // SAFETY: the handlers take no lock and allocate nothing. Unloading the library removes them.
        let failure = unsafe { libc::pthread_atfork(Some(begin), Some(finish), Some(in_child)) };
        crate::error::ensure!(failure == 0, NoMemory, "the system has no memory left");
        IS_DONE.store(true, SeqCst);
    }
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn install_handlers(_: extern "C" fn()) -> Result<()> {
    Ok(())
}

#[cfg(unix)]
extern "C" fn begin() {
    use super::signal::{Signal, patience};

    let (thread, signal) = (this_thread(), Signal::default());
    let take_turn = || FORKER.compare_exchange(0, thread, SeqCst, SeqCst);
    for limit in patience() {
        signal.wait_until(|| take_turn().is_ok() || FORKER.load(SeqCst) == thread);
        if of_other_threads().all(|slot| signal.wait_for(limit, || !slot.has_role(Role::Changing)))
        {
            return;
        }
        // That change may be waiting for one that is held back, as a destructor can.
        finish();
        crate::cancellation::postponed(|| std::thread::sleep(limit));
    }
}

pub(super) extern "C" fn finish() {
    let _ = FORKER.compare_exchange(this_thread(), 0, SeqCst, SeqCst);
}

/// The slots that other threads have marked.
pub(super) fn of_other_threads() -> impl Iterator<Item = &'static Slot> {
    in_rows(ALL_ROWS).filter(|slot| slot.lock() != 0 && !slot.is_of(this_thread()))
}
