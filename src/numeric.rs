//! The types of number that an index takes as keys and values.

use std::fmt::Debug;
use std::ops::{Bound, RangeBounds};

use crate::error::ensure;
use crate::walk::closed;
use crate::{Result, ValueType, key};

/// `u64`, `i64` or `f64`: a key or a value of an index.
///
/// As keys, doubles are in the order of [`key::from_f64`]: `-0.0` is the key `0.0`, and all NaNs
/// are one key, above infinity. As values they are kept bit for bit, and a NaN is
/// [missing](crate::ValueType::F64). Other crates cannot implement it.
pub trait Numeric: Copy + Debug + sealed::Encoding {}

impl Numeric for u64 {}
impl Numeric for i64 {}
impl Numeric for f64 {}

mod sealed {
    /// How the engines, which know only `u64`, hold a number.
    pub trait Encoding {
        const VALUE_TYPE: crate::ValueType;

        fn to_key(self) -> u64;
        fn from_key(key: u64) -> Self;
        fn to_value(self) -> u64;
        fn from_value(bits: u64) -> Self;
    }
}

macro_rules! encode {
    ($number:ty, $value_type:ident, $to_key:expr, $from_key:expr) => {
        impl sealed::Encoding for $number {
            const VALUE_TYPE: ValueType = ValueType::$value_type;

            #[inline]
            fn to_key(self) -> u64 {
                $to_key(self)
            }

            #[inline]
            fn from_key(key: u64) -> Self {
                $from_key(key)
            }

            #[inline]
            fn to_value(self) -> u64 {
                u64::from_ne_bytes(self.to_ne_bytes())
            }

            #[inline]
            fn from_value(bits: u64) -> Self {
                Self::from_ne_bytes(bits.to_ne_bytes())
            }
        }
    };
}

encode!(u64, U64, std::convert::identity, std::convert::identity);
encode!(i64, I64, key::from_i64, key::to_i64);
encode!(f64, F64, key::from_f64, key::to_f64);

/// The value type of an index of `V`. The options may repeat it, or be left at the default.
pub(crate) fn value_type_for<V: Numeric>(in_options: ValueType) -> Result<ValueType> {
    let own = V::VALUE_TYPE;
    ensure!(
        in_options == own || in_options == ValueType::default(),
        Type,
        "the values are {own:?}, but the options say {in_options:?}"
    );
    Ok(own)
}

/// An engine's entry as the caller sees it.
#[inline]
pub(crate) fn decode<K: Numeric, V: Numeric>((key, value): (u64, u64)) -> (K, V) {
    (K::from_key(key), V::from_value(value))
}

/// The least and greatest key of a range of numbers, unless it is empty.
#[inline]
pub(crate) fn closed_keys<K: Numeric>(range: impl RangeBounds<K>) -> Option<(u64, u64)> {
    closed(key_bounds(range))
}

#[inline]
pub(crate) fn key_bounds<K: Numeric>(range: impl RangeBounds<K>) -> (Bound<u64>, Bound<u64>) {
    let encode = |number: &K| number.to_key();
    (range.start_bound().map(encode), range.end_bound().map(encode))
}
