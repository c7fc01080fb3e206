//! The contenders. The Rust peers are inlined into the loops, and the others are called as from C.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Bound::{Excluded, Included};
use std::ops::Range;
use std::ptr::{null, null_mut};

use harness::{Contender, check, exports};

use crate::keys::{Keys, Packed};

/// A walk reads each entry's value, and its key's length and last byte.
#[inline(always)]
fn digest(key: &[u8], value: u64) -> u64 {
    value + key.len() as u64 + u64::from(key[key.len() - 1])
}

pub trait Map {
    fn name(&self) -> &str;
    fn clear(&mut self);
    fn insert(&mut self, key: &CStr, value: u64);
    fn get(&self, key: &CStr) -> Option<u64>;
    fn delete(&mut self, key: &CStr) -> bool;
    /// The sum of the digests of the keys with a prefix.
    fn walk(&self, prefix: &CStr) -> u64;

    /// Memory that `malloc` does not know of.
    fn own_bytes(&self) -> Option<usize> {
        None
    }

    fn insert_all(&mut self, keys: &Keys, items: Range<usize>) -> u64 {
        keys.slice(items).map(|(value, key)| self.insert(key, value)).count() as u64
    }

    fn get_all(&self, keys: &Keys, items: Range<usize>) -> u64 {
        keys.slice(items).map(|(_, key)| self.get(key).expect("the key was inserted")).sum()
    }

    fn delete_all(&mut self, keys: &Keys, items: Range<usize>) -> u64 {
        keys.slice(items).map(|(_, key)| u64::from(self.delete(key))).sum()
    }

    fn walk_all(&self, prefixes: &Keys, items: Range<usize>) -> u64 {
        prefixes.slice(items).map(|(_, prefix)| self.walk(prefix)).sum()
    }
}

impl Contender for dyn Map {
    fn name(&self) -> &str {
        Map::name(self)
    }
}

pub fn contenders() -> Vec<Box<dyn Map>> {
    let (blart, standard) = (Blart::new(), Standard::new());
    vec![
        Box::new(Streamdex::new()),
        Box::new(Judy(null_mut())),
        Box::new(blart),
        Box::new(standard),
    ]
}

type Handle = *mut c_void;
type Visit = unsafe extern "C" fn(*mut u64, *const u8, usize, u64) -> i32;

exports!(Exports {
    sdx_strings_create(*const std::ffi::c_char, *const c_void, *mut Handle);
    sdx_strings_free(Handle);
    sdx_strings_clear(Handle);
    sdx_strings_bytes(Handle, *mut usize);
    sdx_strings_insert(Handle, *const u8, usize, u64);
    sdx_strings_get(Handle, *const u8, usize, *mut u64);
    sdx_strings_delete(Handle, *const u8, usize);
    sdx_strings_insert_batch(Handle, *const u8, *const usize, *const u64, usize, *mut usize);
    sdx_strings_get_batch(Handle, *const u8, *const usize, usize, *mut u64, *mut u8);
    sdx_strings_delete_batch(Handle, *const u8, *const usize, usize, *mut u64);
    sdx_strings_prefix_map(Handle, *const u8, usize, Visit, *mut u64);
});

/// Calls an export on the handle, and says whether it gave `SDX_OK`.
macro_rules! call {
    ($map:expr, $function:ident $(, $argument:expr)*) => {
        // SAFETY: the handle is live, and the arguments are as the header asks.
        check(unsafe { ($map.exports.$function)($map.handle $(, $argument)*) }) == 0
    };
}

pub struct Streamdex {
    exports: Exports,
    handle: Handle,
}

impl Streamdex {
    pub fn new() -> Self {
        let (exports, mut handle) = (Exports::load(), null_mut());
        // SAFETY: NULL options are the default.
        check(unsafe { (exports.sdx_strings_create)(null(), null(), &mut handle) });
        Self { exports, handle }
    }

    pub fn insert_batch(&mut self, keys: &Packed, items: Range<usize>) -> u64 {
        let values = Vec::from_iter(items.start as u64..items.end as u64);
        let ((bytes, lengths), mut applied) = (keys.slice(items), 0);
        let (bytes, lengths, count) = (bytes.as_ptr(), lengths.as_ptr(), lengths.len());
        assert!(call!(
            self,
            sdx_strings_insert_batch,
            bytes,
            lengths,
            values.as_ptr(),
            count,
            &mut applied
        ));
        applied as u64
    }

    pub fn get_batch(&mut self, keys: &Packed, items: Range<usize>) -> u64 {
        let (bytes, lengths) = keys.slice(items);
        let (bytes, lengths, count) = (bytes.as_ptr(), lengths.as_ptr(), lengths.len());
        let (mut values, mut found) = (vec![0; count], vec![0; count]);
        assert!(call!(
            self,
            sdx_strings_get_batch,
            bytes,
            lengths,
            count,
            values.as_mut_ptr(),
            found.as_mut_ptr()
        ));
        values.iter().sum()
    }

    pub fn delete_batch(&mut self, keys: &Packed, items: Range<usize>) -> u64 {
        let ((bytes, lengths), mut deleted) = (keys.slice(items), 0);
        assert!(call!(
            self,
            sdx_strings_delete_batch,
            bytes.as_ptr(),
            lengths.as_ptr(),
            lengths.len(),
            &mut deleted
        ));
        deleted
    }
}

impl Drop for Streamdex {
    fn drop(&mut self) {
        assert!(call!(self, sdx_strings_free));
    }
}

impl Map for Streamdex {
    fn name(&self) -> &str {
        "streamdex"
    }

    fn clear(&mut self) {
        assert!(call!(self, sdx_strings_clear));
    }

    fn insert(&mut self, key: &CStr, value: u64) {
        assert!(call!(self, sdx_strings_insert, key.as_ptr().cast(), key.count_bytes(), value));
    }

    fn get(&self, key: &CStr) -> Option<u64> {
        let mut value = 0;
        let found =
            call!(self, sdx_strings_get, key.as_ptr().cast(), key.count_bytes(), &mut value);
        found.then_some(value)
    }

    fn delete(&mut self, key: &CStr) -> bool {
        call!(self, sdx_strings_delete, key.as_ptr().cast(), key.count_bytes())
    }

    fn walk(&self, prefix: &CStr) -> u64 {
        unsafe extern "C" fn add(sum: *mut u64, key: *const u8, len: usize, value: u64) -> i32 {
            // SAFETY: the context is the sum below, and the key has `len` bytes.
            unsafe { *sum += digest(std::slice::from_raw_parts(key, len), value) };
            0
        }

        let (mut sum, start, len) = (0, prefix.as_ptr().cast(), prefix.count_bytes());
        assert!(call!(self, sdx_strings_prefix_map, start, len, add, &mut sum));
        sum
    }

    fn own_bytes(&self) -> Option<usize> {
        let mut bytes = 0;
        call!(self, sdx_strings_bytes, &mut bytes).then_some(bytes)
    }
}

#[link(name = "Judy")]
unsafe extern "C" {
    fn JudySLIns(array: *mut Handle, key: *const u8, error: Handle) -> *mut u64;
    fn JudySLGet(array: Handle, key: *const u8, error: Handle) -> *const u64;
    fn JudySLDel(array: *mut Handle, key: *const u8, error: Handle) -> c_int;
    fn JudySLFirst(array: Handle, key: *mut u8, error: Handle) -> *const u64;
    fn JudySLNext(array: Handle, key: *mut u8, error: Handle) -> *const u64;
    fn JudySLFreeArray(array: *mut Handle, error: Handle) -> usize;
}

struct Judy(Handle);

impl Drop for Judy {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Map for Judy {
    fn name(&self) -> &str {
        "JudySL"
    }

    fn clear(&mut self) {
        // SAFETY: the array is Judy's, and is left empty.
        unsafe { JudySLFreeArray(&mut self.0, null_mut()) };
    }

    fn insert(&mut self, key: &CStr, value: u64) {
        // SAFETY: the key ends in NUL, and the result is its slot.
        unsafe { *JudySLIns(&mut self.0, key.as_ptr().cast(), null_mut()) = value };
    }

    fn get(&self, key: &CStr) -> Option<u64> {
        // SAFETY: the key ends in NUL, and the result is its slot or NULL.
        unsafe { JudySLGet(self.0, key.as_ptr().cast(), null_mut()).as_ref().copied() }
    }

    fn delete(&mut self, key: &CStr) -> bool {
        // SAFETY: the key ends in NUL.
        unsafe { JudySLDel(&mut self.0, key.as_ptr().cast(), null_mut()) == 1 }
    }

    fn walk(&self, prefix: &CStr) -> u64 {
        let (mut buffer, mut sum, prefix) = ([0; 256], 0, prefix.to_bytes());
        buffer[..prefix.len()].copy_from_slice(prefix);
        // SAFETY: the buffer holds a string, and is longer than every key of the workloads.
        unsafe {
            let mut slot = JudySLFirst(self.0, buffer.as_mut_ptr(), null_mut());
            while !slot.is_null() && buffer.starts_with(prefix) {
                sum += digest(CStr::from_ptr(buffer.as_ptr().cast()).to_bytes(), *slot);
                slot = JudySLNext(self.0, buffer.as_mut_ptr(), null_mut());
            }
        }
        sum
    }
}

/// No key of a radix tree may be a prefix of another, so these keep their NUL.
type Blart = blart::TreeMap<CString, u64>;

impl Map for Blart {
    fn name(&self) -> &str {
        "blart"
    }

    fn clear(&mut self) {
        self.clear();
    }

    fn insert(&mut self, key: &CStr, value: u64) {
        self.insert(key.into(), value);
    }

    fn get(&self, key: &CStr) -> Option<u64> {
        self.get(key).copied()
    }

    fn delete(&mut self, key: &CStr) -> bool {
        self.remove(key).is_some()
    }

    fn walk(&self, prefix: &CStr) -> u64 {
        self.prefix(prefix.to_bytes()).map(|(key, &value)| digest(key.to_bytes(), value)).sum()
    }
}

type Standard = BTreeMap<Vec<u8>, u64>;

impl Map for Standard {
    fn name(&self) -> &str {
        "BTreeMap"
    }

    fn clear(&mut self) {
        self.clear();
    }

    fn insert(&mut self, key: &CStr, value: u64) {
        self.insert(key.to_bytes().into(), value);
    }

    fn get(&self, key: &CStr) -> Option<u64> {
        self.get(key.to_bytes()).copied()
    }

    fn delete(&mut self, key: &CStr) -> bool {
        self.remove(key.to_bytes()).is_some()
    }

    /// An upper bound spares testing each key. Text has no byte 0xFF.
    fn walk(&self, prefix: &CStr) -> u64 {
        let (mut beyond, prefix) = ([0xff; 256], prefix.to_bytes());
        beyond[..prefix.len()].copy_from_slice(prefix);
        let range = self.range::<[u8], _>((Included(prefix), Excluded(&beyond[..=prefix.len()])));
        range.map(|(key, &value)| digest(key, value)).sum()
    }
}
