//! A resizable block of uninitialised memory.
//!
//! Plainly, it is a block on the heap that is copied to one half as large again when it fills. For
//! a large block that copy is a long pause, and needs both blocks at once. So on Linux:
//!
//! - From 2 MiB a block is a mapping of its own, which grows without copying. Its steps can then be
//!   small, so little of it is unused.
//! - It stays a mapping while it shrinks, down to 256 KiB. That copies nothing either, and the
//!   pages go back to the system, where `malloc` would have kept them.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;

#[cfg(target_os = "linux")]
use super::mapping;
use super::{Budget, HUGE_PAGE, PAGE, Shortage};

/// A mapping that shrinks below this moves to the heap. A process may have only about 65,000
/// mappings, which at this size hold 16 GiB.
const LEAST_MAPPING: usize = 4 * PAGE;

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
        let roomy = roomy(needed).ok_or(Shortage::System)?;
        // Headroom is cut short where it alone would take a block past one huge page.
        let wanted = if is_large(roomy) && !is_large(needed) { HUGE_PAGE } else { roomy };
        let mut spare = (wanted - needed).min(self.budget.remaining() / 8);
        loop {
            match self.resize(needed + spare) {
                Err(_) if spare > 0 => spare /= 4,
                outcome => return outcome,
            }
        }
    }

    /// As [`grow`](Self::grow), without taking the second or third huge page whole, which could
    /// leave half of the block unused.
    #[cold]
    pub(super) fn grow_snugly(&mut self, needed: usize) -> Result<(), Shortage> {
        let is_snug = is_large(needed) && needed < 3 * HUGE_PAGE;
        if is_snug && self.resize(needed + needed / 32).is_ok() {
            Ok(())
        } else {
            self.grow(needed)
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
            // If shrinking fails, the present block is kept.
            let _ = self.resize(bytes);
        }
    }

    /// Keeps the contents up to the smaller of the two sizes. Resizing to 0 always succeeds.
    pub(super) fn resize(&mut self, bytes: usize) -> Result<(), Shortage> {
        let (old, new) = (self.bytes, block_size(self.bytes, bytes).ok_or(Shortage::System)?);
        self.budget.pay_for(new.saturating_sub(old), || {
            // SAFETY: `start` and `old` describe this region's block, and nothing borrows it.
            unsafe { reallocate(&mut self.start, old, new) }.ok_or(Shortage::System)
        })?;
        self.budget.refund(old.saturating_sub(new));
        self.bytes = new;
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

fn is_large(bytes: usize) -> bool {
    cfg!(target_os = "linux") && bytes >= HUGE_PAGE
}

/// Whether a block of this size is a mapping. Sizes are chosen so that this can be told from them
/// alone, which saves a field in every array.
fn is_mapped(bytes: usize) -> bool {
    cfg!(target_os = "linux") && bytes >= LEAST_MAPPING && bytes.is_multiple_of(PAGE)
}

/// The size of the block for `wanted` bytes that follows one of `old`.
fn block_size(old: usize, wanted: usize) -> Option<usize> {
    match is_large(wanted) || (is_mapped(old) && wanted >= LEAST_MAPPING) {
        true => wanted.checked_next_multiple_of(PAGE),
        // A block on the heap must not have the size of a mapping.
        false => Some(wanted + usize::from(is_mapped(wanted))),
    }
}

/// One step of growth.
#[inline]
fn headroom(bytes: usize) -> usize {
    if is_large(bytes) { HUGE_PAGE.max(mapped_step(bytes)) } else { bytes / 2 }
}

/// A mapping grows without copying, so its steps can be small. It shrinks by the same steps, so
/// their size is capped to keep pauses short: unmapping small pages takes a millisecond for 20 MiB.
#[inline]
fn mapped_step(bytes: usize) -> usize {
    (bytes / 64).min(4 * HUGE_PAGE)
}

/// The size to ask for when `needed` bytes are wanted now and more may be later.
fn roomy(needed: usize) -> Option<usize> {
    let bytes = match is_large(needed) {
        true => needed.checked_add(mapped_step(needed))?,
        false => needed.checked_add(headroom(needed))?,
    };
    if is_large(bytes) { bytes.checked_next_multiple_of(HUGE_PAGE) } else { Some(bytes) }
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

/// On failure the block keeps its size and contents, but it may have moved.
///
/// # Safety
/// `start` is a block of `old` bytes from this module, with no borrow of it alive.
unsafe fn reallocate<T>(start: &mut NonNull<T>, old: usize, new: usize) -> Option<()> {
    if new > 0 {
        Shortage::inject().ok()?;
    }
    #[cfg(target_os = "linux")]
    if is_mapped(old) && is_mapped(new) {
        let mut address = start.cast();
        // SAFETY: a block of that size is a whole mapping.
        let outcome = unsafe { mapping::remap(&mut address, old, new) };
        *start = address.cast();
        return outcome;
    }
    let fresh = allocate::<T>(new)?;
    // SAFETY: the blocks are distinct, and each holds at least the bytes copied.
    unsafe {
        fresh.cast::<u8>().copy_from_nonoverlapping(start.cast(), old.min(new));
        release(std::mem::replace(start, fresh), old);
    }
    Some(())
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_block_that_has_been_large_is_a_mapping() {
        let mut region = Region::<u8>::new(&Budget::new(None, 0).unwrap());
        region.resize(LEAST_MAPPING).unwrap();
        assert!(!is_mapped(region.bytes()));

        region.resize(50 * HUGE_PAGE).unwrap();
        let start = region.start();
        for needed in (LEAST_MAPPING..49 * HUGE_PAGE).step_by(4096).rev() {
            let before = region.bytes();
            region.trim(needed);
            assert!(is_mapped(region.bytes()) && region.start() == start);
            assert!((needed..=3 * needed).contains(&region.bytes()));
            assert!(before - region.bytes() <= 2 * HUGE_PAGE, "a long pause at {needed} bytes");
        }
        region.trim(1000);
        assert_eq!(region.bytes(), 1500);
    }

    #[test]
    fn what_fits_one_huge_page_takes_one() {
        let mut region = Region::<u8>::new(&Budget::new(None, 0).unwrap());
        region.grow(HUGE_PAGE * 3 / 4).unwrap();
        assert_eq!(region.bytes(), HUGE_PAGE);
        region.grow(HUGE_PAGE + 1).unwrap();
        region.trim(HUGE_PAGE - 100);
        assert_eq!(region.bytes(), 2 * HUGE_PAGE, "a size that hovers does not resize");
    }
}
