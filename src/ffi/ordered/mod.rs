//! `sdx_ordered`: making, measuring and freeing one.

mod batch;
mod entries;
mod ranges;
mod snapshot;

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use super::args::{OptionsStruct, cap, list_name, offer, optional_text, read_options, switch};
use super::guard::guard;
use super::handle::{self, Handle, opaque};
use super::status::{SDX_OK, sdx_status};
use super::types::{self, sdx_destructor_fn, sdx_type};
use crate::Result;
use crate::ordered::{Options, OrderedIndex, registry};

/// An ordered index: uint64_t keys to 64-bit values. The default engine holds 2^32 - 1 keys.
pub struct sdx_ordered(Handle<OrderedIndex>);

opaque!(sdx_ordered, OrderedIndex);

/// The options of sdx_ordered_create.
#[repr(C)]
pub struct sdx_ordered_options {
    pub struct_size: usize,
    /// The most memory that the index may hold. The default is no cap.
    pub max_bytes: usize,
    /// How sdx_ordered_add and sdx_ordered_stats read the values. The default is SDX_U64.
    pub value_type: sdx_type,
    /// 1 keeps statistics for every subtree, which makes sdx_ordered_stats O(log n) and changes
    /// slower. The btree engine honours this, and the others scan. The answers are the same, except
    /// in how a sum of doubles is rounded.
    pub summaries: u32,
    /// Called once for each value that leaves the index without being handed to the caller: on
    /// replacement, deletion, clearing and freeing. After a failed insertion the value is still
    /// the caller's.
    pub destructor: sdx_destructor_fn,
    pub destructor_context: *mut c_void,
    /// SDX_I64 or SDX_F64 says that the keys come from sdx_key_from_i64 or sdx_key_from_f64. It changes
    /// nothing, but a snapshot keeps it for whoever loads that. The default is SDX_U64.
    pub key_type: sdx_type,
    /// 1 lets any threads read and change it at once. Each call is then atomic.
    pub shared: u32,
}

// SAFETY: it is words and two pairs of 32-bit integers, and starts with its size.
unsafe impl OptionsStruct for sdx_ordered_options {
    const FIRST_SIZE: usize = 4 * size_of::<usize>() + 16;
}

impl sdx_ordered_options {
    fn convert<'a>(&self, engine: Option<&'a str>) -> Result<Options<'a>> {
        Ok(Options {
            engine,
            key_type: types::number_type(self.key_type, "key_type")?,
            value_type: types::number_type(self.value_type, "value_type")?,
            summaries: switch(self.summaries, "summaries")?,
            max_bytes: cap(self.max_bytes),
        })
    }
}

/// Sets *name to the name of an ordered engine, counting from 0, or gives SDX_NOT_FOUND after the
/// last. The first is the default. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_ordered_engine_name(
    position: usize,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> sdx_status {
    guard(|| list_name(registry::c_names().nth(position), name))
}

/// Makes an empty index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_ordered_create(
    engine: *const c_char,
    options: *const sdx_ordered_options,
    out: Option<&mut MaybeUninit<*mut sdx_ordered>>,
) -> sdx_status {
    handle::create(out, || {
        // SAFETY: the header's contract.
        let (engine, given) = unsafe { (optional_text(engine, "engine")?, read_options(options)?) };
        let mut index = OrderedIndex::new(&given.convert(engine)?)?;
        // SAFETY: the header's contract.
        unsafe {
            types::install_destructor(given.destructor, given.destructor_context, |destructor| {
                index.set_destructor(destructor)
            })
        }?;
        Ok((index, switch(given.shared, "shared")?))
    })
}

/// Frees an index. NULL is allowed. Without a destructor, no key is visited.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_ordered_free(index: *mut sdx_ordered) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe { handle::free(index) }
}

/// Deletes every key and gives the memory back. Without a destructor, no key is visited.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_ordered_clear(index: *mut sdx_ordered) -> sdx_status {
    let clear = |index: &mut OrderedIndex| {
        index.clear();
        Ok(SDX_OK)
    };
    // SAFETY: the header's contract.
    unsafe { handle::change(index, clear) }
}

/// Sets *length to the number of keys. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_ordered_length(
    index: Option<&sdx_ordered>,
    length: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(index, length, "length", |index| Ok(index.len()))
}

/// Sets *bytes to the memory that the index holds, which is what max_bytes caps. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_ordered_bytes(
    index: Option<&sdx_ordered>,
    bytes: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::query(index, bytes, "bytes", |index| Ok(index.bytes()))
}

/// Reads the key_type and value_type that the index was made or loaded with. Either output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_ordered_settings(
    index: Option<&sdx_ordered>,
    key_type: Option<&mut MaybeUninit<sdx_type>>,
    value_type: Option<&mut MaybeUninit<sdx_type>>,
) -> sdx_status {
    handle::read(index, |index| {
        offer(key_type, types::type_code(index.key_type));
        offer(value_type, types::type_code(index.value_type()));
        Ok(SDX_OK)
    })
}
