//! Safe calls into a plug-in. All rest on the promise made at registration: that its functions do
//! what `sdx_plugin` says, for as long as the process lives.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use super::abi::{SDX_PLUGIN_VERSION, sdx_plugin};
use super::chunk::Chunk;
use crate::Result;
use crate::error::{ensure, error};

const MAX_NAME_LEN: usize = 63;

type Visit = unsafe extern "C" fn(*mut c_void, u64, u64) -> i32;

/// A checked copy of an [`sdx_plugin`].
pub(in crate::ordered) struct Plugin {
    name: [u8; MAX_NAME_LEN + 1],
    create: unsafe extern "C" fn() -> *mut c_void,
    destroy: unsafe extern "C" fn(*mut c_void),
    insert: unsafe extern "C" fn(*mut c_void, u64, u64, *mut u64) -> i32,
    get: unsafe extern "C" fn(*const c_void, u64, *mut u64) -> i32,
    remove: unsafe extern "C" fn(*mut c_void, u64, *mut u64) -> i32,
    range_map: unsafe extern "C" fn(*const c_void, u64, u64, Visit, *mut c_void),
    bytes: Option<unsafe extern "C" fn(*const c_void) -> usize>,
}

impl Plugin {
    /// # Safety
    /// `description` starts with a version, and is as that version of the header says.
    pub(super) unsafe fn new(description: NonNull<sdx_plugin>) -> Result<Self> {
        // SAFETY: every version starts with this field. The rest is read only if it is ours.
        let version = unsafe { description.cast::<u32>().read() };
        ensure!(
            version == SDX_PLUGIN_VERSION,
            Plugin,
            "the plug-in has version {version}, but this library takes version {SDX_PLUGIN_VERSION}"
        );
        // SAFETY: the version is ours, so the layout is.
        let description = unsafe { description.read() };
        ensure!(!description.name.is_null(), Plugin, "the plug-in has no name");
        Ok(Self {
            // SAFETY: a name that is not NULL is a C string.
            name: copy_name(unsafe { CStr::from_ptr(description.name) }.to_bytes())?,
            create: required(description.create, "create")?,
            destroy: required(description.destroy, "destroy")?,
            insert: required(description.insert, "insert")?,
            get: required(description.get, "get")?,
            remove: required(description.remove, "remove")?,
            range_map: required(description.range_map, "range_map")?,
            bytes: description.bytes,
        })
    }

    pub(in crate::ordered) fn c_name(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.name).expect("the last byte is zero")
    }

    pub(in crate::ordered) fn name(&self) -> &str {
        self.c_name().to_str().expect("a name is ASCII")
    }
}

fn required<F>(function: Option<F>, field: &str) -> Result<F> {
    function.ok_or_else(|| error!(Plugin, "the plug-in has no `{field}` function"))
}

fn copy_name(name: &[u8]) -> Result<[u8; MAX_NAME_LEN + 1]> {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    ensure!(
        (1..=MAX_NAME_LEN).contains(&name.len()) && name.iter().all(is_allowed),
        Plugin,
        "the plug-in's name must be 1 to {MAX_NAME_LEN} ASCII letters, digits, '-', '_' and '.'"
    );
    let mut copy = [0; MAX_NAME_LEN + 1];
    copy[..name.len()].copy_from_slice(name);
    Ok(copy)
}

/// One of a plug-in's indexes.
pub(super) struct Instance {
    plugin: &'static Plugin,
    index: NonNull<c_void>,
}

// SAFETY: a plug-in's index is not tied to a thread.
unsafe impl Send for Instance {}
// SAFETY: `&self` reaches only the functions that the header lets threads call at once.
unsafe impl Sync for Instance {}

impl Instance {
    pub(super) fn new(plugin: &'static Plugin) -> Result<Self> {
        // SAFETY: `create` asks for nothing.
        let index = NonNull::new(unsafe { (plugin.create)() });
        Ok(Self { plugin, index: index.ok_or_else(|| no_memory(plugin))? })
    }

    pub(super) fn get(&self, key: u64) -> Option<u64> {
        let mut value = 0;
        // SAFETY: the index is live, and `value` can be written.
        (unsafe { (self.plugin.get)(self.index.as_ptr(), key, &mut value) } > 0).then_some(value)
    }

    pub(super) fn insert(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        let mut old = 0;
        // SAFETY: the index is live and ours alone, and `old` can be written.
        match unsafe { (self.plugin.insert)(self.index.as_ptr(), key, value, &mut old) } {
            ..0 => Err(no_memory(self.plugin)),
            0 => Ok(None),
            1.. => Ok(Some(old)),
        }
    }

    pub(super) fn remove(&mut self, key: u64) -> Option<u64> {
        let mut old = 0;
        // SAFETY: the index is live and ours alone, and `old` can be written.
        (unsafe { (self.plugin.remove)(self.index.as_ptr(), key, &mut old) } > 0).then_some(old)
    }

    /// Fills a chunk with up to `limit` entries from the start of `low..=high`.
    pub(super) fn read<const N: usize>(
        &self,
        low: u64,
        high: u64,
        limit: usize,
        chunk: &mut Chunk<N>,
    ) {
        unsafe extern "C" fn push<const N: usize>(chunk: *mut c_void, key: u64, value: u64) -> i32 {
            // SAFETY: the context is the chunk below, which nothing else uses during the call.
            i32::from(!unsafe { &mut *chunk.cast::<Chunk<N>>() }.push(key, value))
        }

        chunk.reset(low, high, limit);
        let context = std::ptr::from_mut(chunk).cast();
        // SAFETY: the index is live, and the context is what `push` expects.
        unsafe { (self.plugin.range_map)(self.index.as_ptr(), low, high, push::<N>, context) };
    }

    pub(super) fn bytes(&self) -> Option<usize> {
        // SAFETY: the index is live.
        self.plugin.bytes.map(|bytes| unsafe { bytes(self.index.as_ptr()) })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the index is live, and is not used again.
        unsafe { (self.plugin.destroy)(self.index.as_ptr()) };
    }
}

#[cold]
fn no_memory(plugin: &Plugin) -> crate::Error {
    error!(NoMemory, "the plug-in \"{}\" has no memory left", plugin.name())
}
