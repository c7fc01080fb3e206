//! Numbers as keys, and doubles as values.

use crate::key;

/// The key of an integer. Keys sort as the integers do.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_key_from_i64(number: i64) -> u64 {
    key::from_i64(number)
}

/// The inverse of sdx_key_from_i64.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_key_to_i64(key: u64) -> i64 {
    key::to_i64(key)
}

/// The key of a double. Keys sort as the doubles do, and -0.0 has the key of 0.0. Every NaN has
/// the key UINT64_MAX, above that of infinity.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_key_from_f64(number: f64) -> u64 {
    key::from_f64(number)
}

/// The inverse of sdx_key_from_f64. A key that belongs to no number gives NaN.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_key_to_f64(key: u64) -> f64 {
    key::to_f64(key)
}

/// A double as the value of a handle whose value_type is SDX_F64: its bits. An int64_t needs only
/// a cast.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_value_from_f64(number: f64) -> u64 {
    number.to_bits()
}

/// The inverse of sdx_value_from_f64.
#[unsafe(no_mangle)]
pub extern "C" fn sdx_value_to_f64(value: u64) -> f64 {
    f64::from_bits(value)
}
