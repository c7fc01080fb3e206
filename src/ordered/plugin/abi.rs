//! The part of the C header that a plug-in implements.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_void};

/// The version of sdx_plugin that this header describes. Later libraries will accept it too.
pub const SDX_PLUGIN_VERSION: u32 = 1;

/// An ordered engine supplied by the caller: a sorted map in which every key and value is usable.
/// The library derives every other sdx_ordered call from these functions. A shared object offers
/// one by exporting "const sdx_plugin *sdx_plugin_init(void)", which may return NULL to refuse.
///
/// Any number of threads may be in get, range_map and bytes on one index at once, so those
/// must not change it. The other functions have the index to themselves. Separate indexes are used
/// in parallel, and an index may be used and destroyed on any thread. No function may jump or throw
/// out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sdx_plugin {
    /// SDX_PLUGIN_VERSION.
    pub version: u32,
    /// The engine's name: 1 to 63 ASCII letters, digits, hyphens, underscores and dots.
    pub name: *const c_char,
    /// Returns an empty index, or NULL if there is no memory.
    pub create: Option<unsafe extern "C" fn() -> *mut c_void>,
    /// Frees an index and all that it holds.
    pub destroy: Option<unsafe extern "C" fn(index: *mut c_void)>,
    /// Stores a value. Returns 0 if the key is new, or 1 with the replaced value in *old, or -1
    /// with nothing changed if there is no memory.
    pub insert: Option<
        unsafe extern "C" fn(index: *mut c_void, key: u64, value: u64, old: *mut u64) -> i32,
    >,
    /// Returns 1 with the key's value in *value, or 0 if the key is absent.
    pub get: Option<unsafe extern "C" fn(index: *const c_void, key: u64, value: *mut u64) -> i32>,
    /// Deletes a key. Returns 1 with its value in *old, or 0 if it is absent. It cannot fail.
    pub remove: Option<unsafe extern "C" fn(index: *mut c_void, key: u64, old: *mut u64) -> i32>,
    /// Calls visit on each entry from low to high, both included, in ascending order, until
    /// it returns non-zero. It does so on the calling thread, before it returns itself. Always
    /// low <= high, and visit never calls the plug-in.
    pub range_map: Option<
        unsafe extern "C" fn(
            index: *const c_void,
            low: u64,
            high: u64,
            visit: unsafe extern "C" fn(context: *mut c_void, key: u64, value: u64) -> i32,
            context: *mut c_void,
        ),
    >,
    /// Returns the memory that an index holds, in constant time. sdx_ordered_bytes and the
    /// memory cap go by this. It may be NULL, and then each key counts as 16 bytes.
    pub bytes: Option<unsafe extern "C" fn(index: *const c_void) -> usize>,
}
