//! `sdx_window`: the choices made when one is created.

use std::ffi::c_void;

use crate::error::error;
use crate::ffi::args::{OptionsStruct, cap, switch};
use crate::ffi::types::{self, SDX_TEXT, sdx_destructor_fn, sdx_type};
use crate::window::{Combine, Expiry, Options, Settings};
use crate::{Result, ValueType};

/// What becomes of a key that is added again within one slide. All but keeping leave it one entry
/// there, whose time is the slide's first. Those that compute leave a missing value out, as
/// sdx_stats describes.
pub type sdx_combine = i32;
/// Every value is an entry of its own, with its exact time.
pub const SDX_COMBINE_KEEP: sdx_combine = 0;
/// The sum. An integer that does not fit is SDX_ERR_LIMIT, and a double becomes infinite.
pub const SDX_COMBINE_SUM: sdx_combine = 1;
/// The least value.
pub const SDX_COMBINE_MIN: sdx_combine = 2;
/// The greatest value.
pub const SDX_COMBINE_MAX: sdx_combine = 3;
/// The number of values. Walks and statistics give it as SDX_U64.
pub const SDX_COMBINE_COUNT: sdx_combine = 4;
/// The mean of up to 2^32 - 1 values. Walks and statistics give it as SDX_F64.
pub const SDX_COMBINE_MEAN: sdx_combine = 5;
/// The value that was added last.
pub const SDX_COMBINE_REPLACE: sdx_combine = 6;

/// How a window gets rid of old slides. All ways give the same answers.
pub type sdx_expiry = i32;
/// Old data is dropped in whole pieces.
pub const SDX_EXPIRY_BULK: sdx_expiry = 0;
/// One index, from which a slide is deleted as a range. The slide takes the key's top
/// 1 + ceil(log2(duration / slide)) bits, up to 32, and adding a key that uses those is
/// SDX_ERR_ARGUMENT. So a key_type of SDX_I64 or SDX_F64 is SDX_ERR_UNSUPPORTED. With
/// SDX_COMBINE_KEEP there is no such index, and this is the same as bulk.
pub const SDX_EXPIRY_INCREMENTAL: sdx_expiry = 1;
/// As bulk, but freed on a helper thread, which blocks all signals and is joined by
/// sdx_window_free. In the child of a fork the window works on without it.
pub const SDX_EXPIRY_BACKGROUND: sdx_expiry = 2;

/// The options of sdx_window_create.
#[repr(C)]
pub struct sdx_window_options {
    pub struct_size: usize,
    /// The most memory that the window may hold. The default is no cap.
    pub max_bytes: usize,
    /// The type of the values that are added. The default is SDX_U64.
    pub value_type: sdx_type,
    /// The default is SDX_COMBINE_KEEP.
    pub combine: sdx_combine,
    /// The default is SDX_EXPIRY_BULK.
    pub expiry: sdx_expiry,
    /// Keeps statistics for each group of keys that differ only in this many low bits, up to 64,
    /// so that those of whole groups need no range search. For a compound key, give the widths
    /// of the fields after the prefix, added up. The default keeps none. SDX_COMBINE_KEEP has no
    /// need of them, and string keys cannot have them.
    pub group_bits: u32,
    /// Called once for each stored value: on replacement, expiry, clearing and freeing, or when it
    /// has proved a stray. A value that was late, or whose addition failed, is still the caller's.
    /// Any combination but SDX_COMBINE_KEEP and SDX_COMBINE_REPLACE is then SDX_ERR_UNSUPPORTED.
    /// With SDX_EXPIRY_BACKGROUND it also runs on the helper thread, at any time until
    /// sdx_window_free returns, and must not use the window.
    pub destructor: sdx_destructor_fn,
    pub destructor_context: *mut c_void,
    /// SDX_U64, which is the default, or SDX_TEXT for the calls whose names end in _string. A call
    /// for the other kind of key is SDX_ERR_TYPE. SDX_I64 and SDX_F64 are as in sdx_ordered_options.
    pub key_type: sdx_type,
    /// 1 makes sdx_window_advance the only call that moves time, so there are no strays. A value
    /// that is ahead of it is stored, and is in the answer to any query whose times reach it.
    pub advance_only: u32,
    /// 1 lets any threads read and change it at once. Each call is then atomic.
    pub shared: u64,
}

// SAFETY: it is words and three pairs of 32-bit integers, and starts with its size.
unsafe impl OptionsStruct for sdx_window_options {
    const FIRST_SIZE: usize = 4 * size_of::<usize>() + 32;
}

pub(super) fn convert<'a>(
    engine: Option<&'a str>,
    given: &sdx_window_options,
) -> Result<Options<'a>> {
    Ok(Options {
        engine,
        value_type: types::number_type(given.value_type, "value_type")?,
        combine: combine(given.combine)?,
        expiry: expiry(given.expiry)?,
        group_bits: given.group_bits,
        max_bytes: cap(given.max_bytes),
        advance_only: switch(given.advance_only, "advance_only")?,
        string_keys: given.key_type == SDX_TEXT,
        key_type: key_type(given.key_type)?,
    })
}

fn key_type(code: sdx_type) -> Result<ValueType> {
    let numbers = types::number_type(if code == SDX_TEXT { 0 } else { code }, "key_type");
    numbers.map_err(|_| {
        error!(Argument, "key_type is {code}, not SDX_U64, SDX_I64, SDX_F64 or SDX_TEXT")
    })
}

pub(super) fn key_code(settings: &Settings) -> sdx_type {
    if settings.string_keys { SDX_TEXT } else { types::type_code(settings.key_type) }
}

const COMBINATIONS: [(sdx_combine, Combine); 7] = [
    (SDX_COMBINE_KEEP, Combine::Keep),
    (SDX_COMBINE_REPLACE, Combine::Replace),
    (SDX_COMBINE_SUM, Combine::Sum),
    (SDX_COMBINE_MIN, Combine::Min),
    (SDX_COMBINE_MAX, Combine::Max),
    (SDX_COMBINE_COUNT, Combine::Count),
    (SDX_COMBINE_MEAN, Combine::Mean),
];

fn combine(code: sdx_combine) -> Result<Combine> {
    let known = COMBINATIONS.iter().find(|it| it.0 == code).map(|it| it.1);
    known.ok_or_else(|| error!(Argument, "combine is {code}, which is no SDX_COMBINE_ constant"))
}

pub(super) fn combine_code(combine: Combine) -> sdx_combine {
    COMBINATIONS.iter().find(|it| it.1 == combine).expect("each has a code").0
}

fn expiry(code: sdx_expiry) -> Result<Expiry> {
    match code {
        SDX_EXPIRY_BULK => Ok(Expiry::Bulk),
        SDX_EXPIRY_INCREMENTAL => Ok(Expiry::Incremental),
        SDX_EXPIRY_BACKGROUND => Ok(Expiry::Background),
        _ => Err(error!(Argument, "expiry is {code}, which is no SDX_EXPIRY_ constant")),
    }
}
