//! Waiting for another thread: first by spinning, since most waits are short, and then asleep.
//!
//! To be sure of waking a sleeper, each call would have to end with a fence, which would nearly double
//! what sharing costs. So a wake-up may now and then be missed, and no sleep is longer than a [`NAP`].

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

/// Some ten microseconds: longer than most calls, and shorter than a switch of threads and back.
const SPINS: u32 = 400;
const NAP: Duration = Duration::from_millis(1);

/// It is 1 if a thread may be asleep.
#[derive(Default)]
pub(super) struct Signal(AtomicU32);

impl Signal {
    pub(super) fn wait_until(&self, is_ready: impl Fn() -> bool) {
        self.wait_for(Duration::MAX, is_ready);
    }

    /// Says whether it was ready before the time was up.
    pub(super) fn wait_for(&self, limit: Duration, is_ready: impl Fn() -> bool) -> bool {
        for _ in 0..SPINS {
            if is_ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        let start = Instant::now();
        while !is_ready() {
            if start.elapsed() > limit {
                return false;
            }
            self.0.store(1, SeqCst);
            if !is_ready() {
                self.sleep();
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn wake(&self) {
        if self.0.load(Relaxed) != 0 {
            self.wake_sleepers();
        }
    }

    #[cold]
    fn wake_sleepers(&self) {
        self.0.store(0, SeqCst);
        #[cfg(target_os = "linux")]
        self.futex(libc::FUTEX_WAKE, i32::MAX);
    }

    fn sleep(&self) {
        #[cfg(target_os = "linux")]
        self.futex(libc::FUTEX_WAIT, 1);
        #[cfg(not(target_os = "linux"))]
        crate::cancellation::postponed(|| std::thread::sleep(NAP / 20));
    }

    #[cfg(target_os = "linux")]
    fn futex(&self, operation: i32, argument: i32) {
        let nap = libc::timespec { tv_sec: 0, tv_nsec: NAP.subsec_nanos() as _ };
        let operation = operation | libc::FUTEX_PRIVATE_FLAG;
        // SAFETY: both pointers are live, and only read. However it ends, the caller looks again.
        unsafe { libc::syscall(libc::SYS_futex, self.0.as_ptr(), operation, argument, &nap) };
    }
}

/// Ever longer times, for a wait that may be a deadlock or may only be long.
pub(super) fn patience() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(10 * NAP), |&time| Some(time + time / 2))
}
