//! Order-preserving conversions between numbers and `u64` keys.
//!
//! They use bit operations only, so they cannot raise a floating-point trap.

const SIGN: u64 = 1 << 63;
const INFINITY_BITS: u64 = f64::INFINITY.to_bits();

/// The key of an integer: `a < b` exactly when `from_i64(a) < from_i64(b)`.
#[inline]
pub const fn from_i64(number: i64) -> u64 {
    number as u64 ^ SIGN
}

/// The inverse of [`from_i64`].
#[inline]
pub const fn to_i64(key: u64) -> i64 {
    (key ^ SIGN) as i64
}

/// The key of a double. Neighbouring doubles have consecutive keys, and `-0.0` has the key of
/// `0.0`. Every NaN has the key `u64::MAX`, above that of infinity.
#[inline]
pub const fn from_f64(number: f64) -> u64 {
    from_f64_bits(number.to_bits())
}

/// The inverse of [`from_f64`]. A key that belongs to no number gives NaN.
#[inline]
pub const fn to_f64(key: u64) -> f64 {
    let magnitude = key.abs_diff(SIGN);
    if magnitude > INFINITY_BITS { f64::NAN } else { f64::from_bits(magnitude | (!key & SIGN)) }
}

#[inline]
pub(crate) const fn from_f64_bits(bits: u64) -> u64 {
    if is_nan_bits(bits) {
        u64::MAX
    } else if bits & SIGN == 0 {
        SIGN + bits
    } else {
        SIGN - (bits & !SIGN)
    }
}

#[inline]
pub(crate) const fn is_nan_bits(bits: u64) -> bool {
    bits & !SIGN > INFINITY_BITS
}
