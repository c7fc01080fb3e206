//! The choices made when a window is created.

use crate::ValueType;

/// What becomes of a key that is added again within one slide. All but `Keep` leave it one value
/// there, whose time is the slide's first. The last five leave a missing value (NaN) out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// Every value is kept, with its exact time.
    #[default]
    Keep,
    /// The key has the value that was added last.
    Replace,
    /// The sum. An integer that does not fit is a `Limit` error.
    Sum,
    /// The least value.
    Min,
    /// The greatest value.
    Max,
    /// The number of values, which is stored as [`ValueType::U64`].
    Count,
    /// The mean of up to 2^32 - 1 values, which is stored as [`ValueType::F64`].
    Mean,
}

/// How a window gets rid of old slides. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Expiry {
    /// Old data is dropped in whole pieces.
    #[default]
    Bulk,
    /// One index, from which a slide is deleted as a range. The slide takes the key's top
    /// `1 + ceil(log2(slides))` bits, up to 32, and a key that uses those is an `Argument` error.
    /// With [`Combine::Keep`] there is no such index, and this is the same as `Bulk`.
    Incremental,
    /// As `Bulk`, but freed on a helper thread, which is joined when the window is dropped.
    Background,
}

/// How to make a [`Window`](super::Window).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) engine: Option<&'a str>,
    pub(crate) value_type: ValueType,
    pub(crate) combine: Combine,
    pub(crate) expiry: Expiry,
    pub(crate) group_bits: u32,
    pub(crate) max_bytes: Option<usize>,
    pub(crate) advance_only: bool,
    pub(crate) string_keys: bool,
    /// What other keys stand for, which only a snapshot needs to know.
    pub(crate) key_type: ValueType,
}

impl<'a> Options<'a> {
    /// The defaults: the `btree` engine, unsigned values that are all kept, time that moves with
    /// them, bulk expiry, no groups and no memory cap.
    pub fn new() -> Self {
        Self::default()
    }

    /// One of [`engine_names`](crate::ordered::engine_names).
    pub fn engine(self, name: &'a str) -> Self {
        Self { engine: Some(name), ..self }
    }

    /// The type of the values that are added.
    pub fn value_type(self, value_type: ValueType) -> Self {
        Self { value_type, ..self }
    }

    /// What becomes of a key that is added again within one slide.
    pub fn combine(self, combine: Combine) -> Self {
        Self { combine, ..self }
    }

    /// How old slides are got rid of.
    pub fn expiry(self, expiry: Expiry) -> Self {
        Self { expiry, ..self }
    }

    /// Keeps statistics for each group of keys that differ only in this many low bits, up to 64,
    /// so that those of whole groups need no range search. 0 keeps none. [`Combine::Keep`] has no
    /// need of them.
    pub fn group_bits(self, group_bits: u32) -> Self {
        Self { group_bits, ..self }
    }

    /// Makes [`advance`](super::Window::advance) the only call that moves time. A value that is
    /// ahead of it is stored, and is in the answer to any query whose times reach it.
    pub fn advance_only(self, advance_only: bool) -> Self {
        Self { advance_only, ..self }
    }

    /// A change that would take the window past this many bytes is a `Limit` error.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes: Some(max_bytes), ..self }
    }
}

/// The options that a window needs once it is made.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) value_type: ValueType,
    pub(crate) combine: Combine,
    pub(crate) group_bits: u32,
    pub(crate) advance_only: bool,
    pub(crate) string_keys: bool,
    pub(crate) key_type: ValueType,
}

impl Settings {
    pub(crate) fn of(options: &Options) -> Self {
        let Options {
            value_type, combine, group_bits, advance_only, string_keys, key_type, ..
        } = *options;
        Self { value_type, combine, group_bits, advance_only, string_keys, key_type }
    }
}
