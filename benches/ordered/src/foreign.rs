//! The peers written in C and C++. Each wrapper owns its map, and passes it only to that library.

use std::ffi::c_void;
use std::ptr::null_mut;

use harness::Contender;

use crate::Map;

type Opaque = *mut c_void;

unsafe extern "C" {
    fn JudyLIns(array: *mut Opaque, key: u64, error: Opaque) -> *mut u64;
    fn JudyLGet(array: Opaque, key: u64, error: Opaque) -> *const u64;
    fn JudyLDel(array: *mut Opaque, key: u64, error: Opaque) -> i32;
    fn JudyLFirst(array: Opaque, key: *mut u64, error: Opaque) -> *const u64;
    fn JudyLNext(array: Opaque, key: *mut u64, error: Opaque) -> *const u64;
    fn JudyLCount(array: Opaque, low: u64, high: u64, error: Opaque) -> u64;
    fn JudyLFreeArray(array: *mut Opaque, error: Opaque) -> u64;

    safe fn abseil_new() -> Opaque;
    fn abseil_free(map: Opaque);
    fn abseil_len(map: Opaque) -> usize;
    fn abseil_insert(map: Opaque, keys: *const u64, values: *const u64, count: usize);
    fn abseil_get(map: Opaque, keys: *const u64, count: usize) -> u64;
    fn abseil_delete(map: Opaque, keys: *const u64, count: usize) -> u64;
    fn abseil_sum(map: Opaque, low: u64, high: u64) -> u64;
}

#[derive(Default)]
pub struct Judy(Opaque);

impl Contender for Judy {
    fn name(&self) -> &str {
        "Judy"
    }
}

impl Map for Judy {
    fn len(&self) -> usize {
        // SAFETY: the array is ours.
        unsafe { JudyLCount(self.0, 0, u64::MAX, null_mut()) as usize }
    }

    fn reset(&mut self) {
        // SAFETY: the array is ours, and is left empty.
        unsafe { JudyLFreeArray(&mut self.0, null_mut()) };
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        for (&key, &value) in keys.iter().zip(values) {
            // SAFETY: the array is ours, and Judy returns the value's slot.
            unsafe { *JudyLIns(&mut self.0, key, null_mut()) = value };
        }
    }

    fn get(&self, keys: &[u64]) -> u64 {
        // SAFETY: the array is ours, and Judy returns a slot or NULL.
        keys.iter().filter_map(|&key| unsafe { JudyLGet(self.0, key, null_mut()).as_ref() }).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        // SAFETY: the array is ours.
        keys.iter().map(|&key| unsafe { JudyLDel(&mut self.0, key, null_mut()) } as u64).sum()
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        let (mut key, mut sum) = (low, 0);
        // SAFETY: the array is ours, and Judy returns a slot or NULL.
        unsafe {
            let mut slot = JudyLFirst(self.0, &mut key, null_mut());
            while !slot.is_null() && key <= high {
                sum += *slot;
                slot = JudyLNext(self.0, &mut key, null_mut());
            }
        }
        sum
    }
}

impl Drop for Judy {
    fn drop(&mut self) {
        self.reset();
    }
}

pub struct Abseil(Opaque);

impl Default for Abseil {
    fn default() -> Self {
        Self(abseil_new())
    }
}

impl Contender for Abseil {
    fn name(&self) -> &str {
        "Abseil"
    }
}

impl Map for Abseil {
    fn len(&self) -> usize {
        // SAFETY: the map is ours.
        unsafe { abseil_len(self.0) }
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        // SAFETY: the map is ours, and both arrays are that long.
        unsafe { abseil_insert(self.0, keys.as_ptr(), values[..keys.len()].as_ptr(), keys.len()) }
    }

    fn get(&self, keys: &[u64]) -> u64 {
        // SAFETY: the map is ours, and the array is that long.
        unsafe { abseil_get(self.0, keys.as_ptr(), keys.len()) }
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        // SAFETY: the map is ours, and the array is that long.
        unsafe { abseil_delete(self.0, keys.as_ptr(), keys.len()) }
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        // SAFETY: the map is ours.
        unsafe { abseil_sum(self.0, low, high) }
    }
}

impl Drop for Abseil {
    fn drop(&mut self) {
        // SAFETY: the map is ours, and is not used again.
        unsafe { abseil_free(self.0) }
    }
}
