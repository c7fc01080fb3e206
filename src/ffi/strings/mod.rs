//! `sdx_strings`: making, measuring and freeing one.

mod batch;
mod entries;
pub(super) mod keys;
mod ranges;
mod snapshot;

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use super::args::{OptionsStruct, cap, offer, read_options, sole_engine, switch};
use super::handle::{self, Handle, opaque};
use super::status::{SDX_OK, sdx_status};
use super::types::{self, sdx_destructor_fn, sdx_type};
use crate::Result;
use crate::strings::{Options, StringIndex};

/// A string index: byte strings to 64-bit values, for up to 2^32 - 1 keys. A key is any bytes with
/// their length; the index keeps a copy. Keys sort as memcmp does, with a prefix before its
/// extensions. The costs leave out comparing and copying a key.
pub struct sdx_strings(Handle<StringIndex>);

opaque!(sdx_strings, StringIndex);

/// The options of sdx_strings_create.
#[repr(C)]
pub struct sdx_strings_options {
    pub struct_size: usize,
    /// The most memory that the index may hold. The default is no cap.
    pub max_bytes: usize,
    /// How sdx_strings_add and sdx_strings_stats read the values. The default is SDX_U64.
    pub value_type: sdx_type,
    /// As in sdx_ordered_options. The btree engine of strings does not keep them, and scans.
    pub summaries: u32,
    /// As in sdx_ordered_options: called once for each value that leaves the index without being
    /// handed to the caller.
    pub destructor: sdx_destructor_fn,
    pub destructor_context: *mut c_void,
    /// 1 lets any threads read and change it at once. Each call is then atomic.
    pub shared: u64,
}

// SAFETY: it is words and a pair of 32-bit integers, and starts with its size.
unsafe impl OptionsStruct for sdx_strings_options {
    const FIRST_SIZE: usize = 4 * size_of::<usize>() + 16;
}

impl sdx_strings_options {
    fn convert(&self) -> Result<Options> {
        switch(self.summaries, "summaries")?;
        Ok(Options {
            value_type: types::number_type(self.value_type, "value_type")?,
            max_bytes: cap(self.max_bytes),
        })
    }
}

/// Makes an empty index. There is one engine, "btree".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_strings_create(
    engine: *const c_char,
    options: *const sdx_strings_options,
    out: Option<&mut MaybeUninit<*mut sdx_strings>>,
) -> sdx_status {
    handle::create(out, || {
        // SAFETY: the header's contract.
        let given = unsafe { sole_engine(engine, "btree").and(read_options(options)) }?;
        let mut index = StringIndex::new(&given.convert()?)?;
        // SAFETY: the header's contract.
        unsafe {
            types::install_destructor(given.destructor, given.destructor_context, |destructor| {
                index.set_destructor(destructor)
            })
        }?;
        Ok((index, switch(given.shared, "shared")?))
    })
}

/// Frees an index. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_strings_free(index: *mut sdx_strings) -> sdx_status {
    // SAFETY: the header's contract.
    unsafe { handle::free(index) }
}

/// Deletes every key and gives the memory back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdx_strings_clear(index: *mut sdx_strings) -> sdx_status {
    let clear = |index: &mut StringIndex| {
        index.clear();
        Ok(SDX_OK)
    };
    // SAFETY: the header's contract.
    unsafe { handle::change(index, clear) }
}

/// Sets *length to the number of keys. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_strings_length(
    index: Option<&sdx_strings>,
    length: Option<&mut MaybeUninit<u64>>,
) -> sdx_status {
    handle::query(index, length, "length", |index| Ok(index.len()))
}

/// Sets *bytes to the memory that the index holds, which is what max_bytes caps. O(1).
#[unsafe(no_mangle)]
pub extern "C" fn sdx_strings_bytes(
    index: Option<&sdx_strings>,
    bytes: Option<&mut MaybeUninit<usize>>,
) -> sdx_status {
    handle::query(index, bytes, "bytes", |index| Ok(index.bytes()))
}

/// Reads the value_type that the index was made or loaded with. The output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_strings_settings(
    index: Option<&sdx_strings>,
    value_type: Option<&mut MaybeUninit<sdx_type>>,
) -> sdx_status {
    handle::read(index, |index| {
        offer(value_type, types::type_code(index.value_type()));
        Ok(SDX_OK)
    })
}
