//! A thread that is fit for a foreign host: starting it cannot abort, and it takes no signals.
#![allow(unsafe_code)]

use std::ffi::c_void;

pub(super) type Main = extern "C" fn(*mut c_void) -> *mut c_void;

#[cfg(unix)]
pub(super) struct Thread(libc::pthread_t);

#[cfg(unix)]
impl Thread {
    /// # Safety
    /// It must be sound to call `main(argument)` on another thread, until that is joined.
    pub(super) unsafe fn spawn(main: Main, argument: *mut c_void) -> Option<Self> {
        use std::mem::MaybeUninit;
        use std::ptr::{null, null_mut};

        let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let mut thread = MaybeUninit::uninit();
        // SAFETY: each of the three is written by one call before another reads it. The new thread
        // inherits the full mask, and this one gets its own back.
        unsafe {
            libc::sigfillset(all.as_mut_ptr());
            libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
            let failure = libc::pthread_create(thread.as_mut_ptr(), null(), main, argument);
            libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
            (failure == 0).then(|| Self(thread.assume_init()))
        }
    }

    pub(super) fn join(self) {
        // SAFETY: the thread is joinable, and `self` is consumed so that it is joined only once.
        crate::cancellation::postponed(|| unsafe {
            libc::pthread_join(self.0, std::ptr::null_mut())
        });
    }
}

#[cfg(not(unix))]
pub(super) struct Thread(std::thread::JoinHandle<()>);

#[cfg(not(unix))]
impl Thread {
    /// # Safety
    /// It must be sound to call `main(argument)` on another thread, until that is joined.
    pub(super) unsafe fn spawn(main: Main, argument: *mut c_void) -> Option<Self> {
        let argument = std::sync::atomic::AtomicPtr::new(argument);
        let run = move || _ = main(argument.into_inner());
        std::thread::Builder::new().spawn(run).ok().map(Self)
    }

    pub(super) fn join(self) {
        let _ = self.0.join();
    }
}
