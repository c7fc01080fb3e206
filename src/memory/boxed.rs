//! `Box::try_new`, for stable Rust.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};

use super::Shortage;

/// Boxes a value or drops it. The caller charges the bytes to its budget.
pub(crate) fn try_box<T>(value: T) -> Result<Box<T>, Shortage> {
    if size_of::<T>() == 0 {
        return Ok(Box::new(value));
    }
    Shortage::inject()?;
    // SAFETY: the layout's size is not zero.
    let address = unsafe { alloc::alloc(Layout::new::<T>()) }.cast::<T>();
    if address.is_null() {
        return Err(Shortage::System);
    }
    // SAFETY: the block is fresh, and comes from the global allocator with the layout of a `T`.
    unsafe {
        address.write(value);
        Ok(Box::from_raw(address))
    }
}

/// Boxes `len` copies of an item. The caller charges the bytes to its budget.
pub(crate) fn try_boxed_slice<T: Copy>(len: usize, filler: T) -> Result<Box<[T]>, Shortage> {
    Shortage::inject()?;
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| Shortage::System)?;
    items.resize(len, filler);
    // There is no spare room, so this does not reallocate.
    Ok(items.into_boxed_slice())
}
