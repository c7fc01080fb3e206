//! The growable array under every structure in the library.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use super::region::Region;
use super::{Budget, Shortage};

/// Like a `Vec`, but growth can fail and is charged to a budget. On Linux, an array of 2 MiB or
/// more asks for huge pages and grows without copying. It starts with no allocation.
///
/// Growing within room set aside by [`reserve`](Self::reserve) cannot fail. Removing keeps the
/// room, until [`trim`](Self::trim) or [`clear`](Self::clear).
pub(crate) struct Array<T> {
    region: Region<T>,
    len: usize,
}

// SAFETY: the array owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> Array<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { region: Region::new(budget), len: 0 }
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.region.budget
    }

    /// How many more items it takes without moving.
    pub(crate) fn room(&self) -> usize {
        self.region.bytes() / size_of::<T>() - self.len
    }

    /// Makes room for `additional` more items.
    #[inline]
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<(), Shortage> {
        let needed = self.len.saturating_add(additional).saturating_mul(size_of::<T>());
        if needed <= self.region.bytes() { Ok(()) } else { self.region.grow(needed) }
    }

    /// As [`reserve`](Self::reserve), with no headroom: for an array whose final length is known.
    pub(crate) fn reserve_exact(&mut self, additional: usize) -> Result<(), Shortage> {
        let needed = self.len.saturating_add(additional).saturating_mul(size_of::<T>());
        if needed <= self.region.bytes() { Ok(()) } else { self.region.resize(needed) }
    }

    /// As [`reserve`](Self::reserve), but from 2 to 6 MiB it grows in small steps. That part then
    /// has small pages, until the system joins them.
    #[inline]
    pub(crate) fn reserve_snugly(&mut self, additional: usize) -> Result<(), Shortage> {
        let needed = self.len.saturating_add(additional).saturating_mul(size_of::<T>());
        if needed <= self.region.bytes() { Ok(()) } else { self.region.grow_snugly(needed) }
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> Result<(), Shortage> {
        self.reserve(1)?;
        // SAFETY: the slot after the last item was just reserved.
        unsafe { self.region.start().add(self.len).write(item) };
        self.len += 1;
        Ok(())
    }

    pub(crate) fn insert(&mut self, position: usize, item: T) -> Result<(), Shortage> {
        self.push(item)?;
        self[position..].rotate_right(1);
        Ok(())
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: the slot held the last item, which the array no longer counts as its own.
        Some(unsafe { self.region.start().add(self.len).read() })
    }

    pub(crate) fn remove(&mut self, position: usize) -> T {
        self[position..].rotate_left(1);
        self.pop().expect("the rotation found an item")
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, position: usize) -> T {
        let last = self.pop().expect("the position is in the array");
        if position == self.len { last } else { std::mem::replace(&mut self[position], last) }
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        if let Some(tail) = self.get_mut(len..).map(ptr::from_mut) {
            self.len = len;
            // SAFETY: the tail is initialised, and the array no longer counts it as its own.
            unsafe { tail.drop_in_place() };
        }
    }

    /// Gives memory back if much of it is unused. Cheap enough to call after every removal.
    #[inline]
    pub(crate) fn trim(&mut self) {
        self.region.trim(self.len * size_of::<T>());
    }

    /// Gives back all spare room, for an array that will not grow again.
    pub(crate) fn shrink_to_fit(&mut self) {
        // If shrinking fails, the present block is kept.
        let _ = self.region.resize(self.len * size_of::<T>());
    }

    /// Empties an array that is used again and again, and keeps its room unless that is large.
    #[inline]
    pub(crate) fn reset(&mut self) {
        const MOST_KEPT: usize = 2048;
        if self.region.bytes() > MOST_KEPT { self.clear() } else { self.truncate(0) }
    }

    /// Drops the items and gives all memory back.
    pub(crate) fn clear(&mut self) {
        self.truncate(0);
        // Even a refund of nothing is an atomic operation, which waits for all earlier stores.
        if self.region.bytes() > 0 {
            self.region.resize(0).expect("releasing memory needs none");
        }
    }
}

impl<T: Copy> Array<T> {
    /// `len` copies of an item, with no spare room.
    pub(crate) fn filled(len: usize, filler: T, budget: &Budget) -> Result<Self, Shortage> {
        let mut array = Self::new(budget);
        array.reserve_exact(len)?;
        array.resize(len, filler)?;
        Ok(array)
    }

    pub(crate) fn extend_from_slice(&mut self, items: &[T]) -> Result<(), Shortage> {
        self.reserve(items.len())?;
        // SAFETY: the room was just reserved, and `items` cannot overlap `&mut self`.
        unsafe {
            let end = self.region.start().add(self.len);
            end.copy_from_nonoverlapping(items.as_ptr(), items.len());
        }
        self.len += items.len();
        Ok(())
    }

    pub(crate) fn resize(&mut self, len: usize, filler: T) -> Result<(), Shortage> {
        self.reserve(len.saturating_sub(self.len))?;
        for position in self.len..len {
            // SAFETY: the room was just reserved.
            unsafe { self.region.start().add(position).write(filler) };
        }
        self.len = len;
        Ok(())
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` slots are initialised.
        unsafe { slice::from_raw_parts(self.region.start(), self.len) }
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` slots are initialised, and `&mut self` has them to itself.
        unsafe { slice::from_raw_parts_mut(self.region.start(), self.len) }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        self.truncate(0);
    }
}
