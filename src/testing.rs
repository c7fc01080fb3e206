//! Switches for this repository's tests, each local to a thread. Not a stable interface.

use std::cell::Cell;

thread_local! {
    static SCALAR: Cell<bool> = const { Cell::new(false) };
    static AVX2: Cell<bool> = const { Cell::new(false) };
    static ALLOCATIONS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
    static ALLOCATION_FAILED: Cell<bool> = const { Cell::new(false) };
    static ALLOCATIONS_PANIC: Cell<bool> = const { Cell::new(false) };
    static HANDLES_PANIC: Cell<bool> = const { Cell::new(false) };
    static WORK: Cell<usize> = const { Cell::new(0) };
}

/// Indexes created inside `work` take the scalar path if `scalar` is set, whatever the CPU.
pub fn with_scalar<R>(scalar: bool, work: impl FnOnce() -> R) -> R {
    let before = SCALAR.replace(scalar);
    let result = work();
    SCALAR.set(before);
    result
}

/// Runs `work` three times. Indexes created inside it take the CPU's best path, then nothing
/// wider than AVX2, then the scalar path.
pub fn on_each_path(work: impl Fn()) {
    work();
    AVX2.set(true);
    work();
    AVX2.set(false);
    with_scalar(true, work);
}

/// Lets `work` make `allowed` allocations and fails all later ones. Also says whether any failed.
pub fn with_allocations<R>(allowed: usize, work: impl FnOnce() -> R) -> (R, bool) {
    ALLOCATIONS_LEFT.set(Some(allowed));
    let result = work();
    ALLOCATIONS_LEFT.set(None);
    (result, ALLOCATION_FAILED.replace(false))
}

/// As [`with_allocations`], but an allocation that would fail panics. `work` must catch that.
pub fn with_panic_after<R>(allowed: usize, work: impl FnOnce() -> R) -> (R, bool) {
    ALLOCATIONS_PANIC.set(true);
    let result = with_allocations(allowed, work);
    ALLOCATIONS_PANIC.set(false);
    result
}

/// Each C function that `work` calls panics as soon as it has its handle to read or change.
pub fn with_panicking_handles<R>(work: impl FnOnce() -> R) -> R {
    HANDLES_PANIC.set(true);
    let result = work();
    HANDLES_PANIC.set(false);
    result
}

/// How many rows of leaves and terms of programs the matches of rules inside `work` look at, how
/// many branches a `btree` searches for single keys, or how many lists `packed` searches.
pub fn examined_by(work: impl FnOnce()) -> usize {
    let before = WORK.get();
    work();
    WORK.get() - before
}

pub(crate) fn count_work(items: usize) {
    WORK.set(WORK.get() + items);
}

pub(crate) fn enter_handle() {
    assert!(!HANDLES_PANIC.get(), "forced");
}

pub(crate) fn scalar_forced() -> bool {
    SCALAR.get()
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn avx2_forced() -> bool {
    AVX2.get()
}

pub(crate) fn allocation_fails() -> bool {
    let Some(left) = ALLOCATIONS_LEFT.get() else { return false };
    ALLOCATIONS_LEFT.set(Some(left.saturating_sub(1)));
    ALLOCATION_FAILED.set(ALLOCATION_FAILED.get() || left == 0);
    assert!(left > 0 || !ALLOCATIONS_PANIC.take(), "forced");
    left == 0
}
