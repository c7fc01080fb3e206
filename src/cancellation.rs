//! Keeps `pthread_cancel` from ending a thread inside the library.
//!
//! At a cancellation point, such as `write` or `pthread_join`, the C library unwinds the stack. Rust
//! does not allow that through its frames, and the process aborts.
#![allow(unsafe_code)]

/// Runs something that can reach a cancellation point. A request waits for the host's next one.
pub(crate) fn postponed<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    let _disabled = posix::Disabled::new();
    work()
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod posix {
    use std::ffi::c_int;

    // The libc crate lacks these on Linux.
    const PTHREAD_CANCEL_DISABLE: c_int = if cfg!(target_os = "linux") { 1 } else { 0 };
    unsafe extern "C" {
        safe fn pthread_setcancelstate(state: c_int, before: &mut c_int) -> c_int;
    }

    /// Holds the state that the thread had, and gives it back when dropped.
    pub(super) struct Disabled(c_int);

    impl Disabled {
        pub(super) fn new() -> Self {
            let mut before = 0;
            pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut before);
            Self(before)
        }
    }

    impl Drop for Disabled {
        fn drop(&mut self) {
            pthread_setcancelstate(self.0, &mut 0);
        }
    }
}
