//! A resizable block of uninitialised memory: on the heap while small, then a mapping of its own.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;

#[cfg(target_os = "linux")]
use super::mapping;
use super::{Budget, Shortage};

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// A multiple of every page size in use.
const PAGE: usize = 64 << 10;

/// Room for values of type `T`, which it never reads or drops.
pub(super) struct Region<T> {
    start: NonNull<T>,
    bytes: usize,
    pub(super) budget: Budget,
}

impl<T> Region<T> {
    pub(super) fn new(budget: &Budget) -> Self {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 4096) };
        Self { start: NonNull::dangling(), bytes: 0, budget: budget.clone() }
    }

    #[inline(always)]
    pub(super) fn start(&self) -> *mut T {
        self.start.as_ptr()
    }

    #[inline(always)]
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Grows to at least `needed` bytes, with as much headroom as the system allows. Under a cap it
    /// leaves most of what remains for the handle's other arrays.
    #[cold]
    pub(super) fn grow(&mut self, needed: usize) -> Result<(), Shortage> {
        let wanted = roomy(needed).ok_or(Shortage::System)? - needed;
        let mut spare = wanted.min(self.budget.remaining() / 8);
        loop {
            match self.resize(needed + spare) {
                Err(_) if spare > 0 => spare /= 4,
                outcome => return outcome,
            }
        }
    }

    /// Gives memory back if far more than `needed` bytes are held. The margin is two steps of
    /// growth, so that a size which hovers at a step does not resize on every change.
    #[inline]
    pub(super) fn trim(&mut self, needed: usize) {
        if self.bytes - needed > 2 * headroom(needed) + 4 * size_of::<T>() {
            self.shrink(needed);
        }
    }

    #[cold]
    fn shrink(&mut self, needed: usize) {
        if let Some(bytes) = roomy(needed).filter(|&bytes| bytes < self.bytes) {
            // If no smaller block is to be had, the present one serves.
            let _ = self.resize(bytes);
        }
    }

    /// Keeps the contents up to the smaller of the two sizes. Resizing to 0 always succeeds.
    pub(super) fn resize(&mut self, bytes: usize) -> Result<(), Shortage> {
        let (old, new) = match is_mapped(bytes) {
            true => (self.bytes, bytes.checked_next_multiple_of(PAGE).ok_or(Shortage::System)?),
            false => (self.bytes, bytes),
        };
        let growth = new.saturating_sub(old);
        self.budget.charge(growth)?;
        // SAFETY: `start` and `old` describe this region's block, which `&mut self` has to itself.
        let Some(start) = (unsafe { reallocate(self.start, old, new) }) else {
            self.budget.refund(growth);
            return Err(Shortage::System);
        };
        self.budget.refund(old.saturating_sub(new));
        (self.start, self.bytes) = (start, new);
        Ok(())
    }
}

impl<T> Drop for Region<T> {
    fn drop(&mut self) {
        // SAFETY: the block is this region's, and is not used again.
        unsafe { release(self.start, self.bytes) };
        self.budget.refund(self.bytes);
    }
}

fn is_mapped(bytes: usize) -> bool {
    cfg!(target_os = "linux") && bytes >= HUGE_PAGE
}

/// One step of growth. A mapping grows without copying, so its steps can be small.
#[inline]
fn headroom(bytes: usize) -> usize {
    if is_mapped(bytes) { HUGE_PAGE.max(bytes / 64) } else { bytes / 2 }
}

/// The size to ask for when `needed` bytes are wanted now and more may be later.
fn roomy(needed: usize) -> Option<usize> {
    let bytes = match is_mapped(needed) {
        true => needed.checked_add(needed / 64)?,
        false => needed.checked_add(headroom(needed))?,
    };
    if is_mapped(bytes) { bytes.checked_next_multiple_of(HUGE_PAGE) } else { Some(bytes) }
}

fn layout<T>(bytes: usize) -> Option<Layout> {
    Layout::from_size_align(bytes, align_of::<T>()).ok()
}

fn allocate<T>(bytes: usize) -> Option<NonNull<T>> {
    #[cfg(target_os = "linux")]
    if is_mapped(bytes) {
        return mapping::map(bytes).map(NonNull::cast);
    }
    if bytes == 0 {
        return Some(NonNull::dangling());
    }
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc::alloc(layout::<T>(bytes)?) }.cast())
}

/// # Safety
/// `start` is a block of `old` bytes from this module. On success it is not used again.
unsafe fn reallocate<T>(start: NonNull<T>, old: usize, new: usize) -> Option<NonNull<T>> {
    if new > 0 {
        Shortage::inject().ok()?;
    }
    #[cfg(target_os = "linux")]
    if is_mapped(old) && is_mapped(new) {
        // SAFETY: a block of that size is a whole mapping.
        return unsafe { mapping::remap(start.cast(), old, new) }.map(NonNull::cast);
    }
    let fresh = allocate::<T>(new)?;
    // SAFETY: the blocks are distinct, and each holds at least the bytes copied.
    unsafe {
        fresh.cast::<u8>().copy_from_nonoverlapping(start.cast(), old.min(new));
        release(start, old);
    }
    Some(fresh)
}

/// # Safety
/// `start` is a block of `bytes` from this module, and is not used again.
unsafe fn release<T>(start: NonNull<T>, bytes: usize) {
    #[cfg(target_os = "linux")]
    if is_mapped(bytes) {
        // SAFETY: a block of that size is a whole mapping.
        return unsafe { mapping::unmap(start.cast(), bytes) };
    }
    if let Some(layout) = layout::<T>(bytes).filter(|_| bytes > 0) {
        // SAFETY: `allocate` used the same layout.
        unsafe { alloc::dealloc(start.as_ptr().cast(), layout) };
    }
}
