//! Summarises runs of values, four at a time.
//!
//! The plain way is to merge each value's [`Summary`] into a total. This is faster in three ways:
//!
//! - It keeps four running figures of each kind, one in each lane of a vector, and joins them at
//!   the end.
//! - Most data has no NaN, so doubles are added unchecked until a run makes the sum NaN. That run
//!   is taken again, and from then on each NaN is masked to zero and counted.
//! - An overflow, an infinity or a computed NaN is looked for only at the end. They are rare, so
//!   the values are then all taken again in the plain way.

use std::convert::identity;

use super::{FloatSum, Summary, Wanted};
use crate::number::COMPUTED_NAN;
use crate::simd::{LANES, Lanes, Simd};
use crate::{ValueType, key};

const SIGN: u64 = 1 << 63;

/// How the next run is read.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Integers,
    Doubles,
    DoublesWithNans,
}

/// A [`Summary`] in the making. Use it inside [`Simd::run`], and for doubles also inside
/// [`float_traps::masked`](crate::float_traps::masked).
///
/// A sum of doubles depends only on the sequence of values: not on how it is cut into runs, nor on
/// the CPU. So all engines round alike. It is exact for up to 2^32 integers.
pub(crate) struct Accumulator<S: Simd> {
    simd: S,
    value_type: ValueType,
    reading: Reading,
    extremes: bool,
    seen: u64,
    /// Sums of doubles, or wrapped sums of integer keys.
    sums: S::Lanes,
    /// Sums of the integer keys' upper halves, which tell how often `sums` wrapped.
    upper_sums: S::Lanes,
    /// Minus the number of missing values.
    missing: S::Lanes,
    /// Keys with the top bit flipped, since lanes compare as signed integers.
    least: S::Lanes,
    greatest: S::Lanes,
}

impl<S: Simd> Accumulator<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, value_type: ValueType, wanted: Wanted) -> Self {
        Self {
            simd,
            value_type,
            reading: if value_type == ValueType::F64 {
                Reading::Doubles
            } else {
                Reading::Integers
            },
            extremes: wanted != Wanted::Totals,
            seen: 0,
            sums: simd.splat(0),
            upper_sums: simd.splat(0),
            missing: simd.splat(0),
            least: simd.splat(!SIGN),
            greatest: simd.splat(SIGN),
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, values: &[u64]) {
        self.seen += values.len() as u64;
        match self.extremes {
            false => self.add_as_read::<false>(values),
            true => self.add_as_read::<true>(values),
        }
    }

    /// Adds the doubles that `decode` makes of some words. All must be finite, and 0 must stay 0.
    #[inline(always)]
    pub(crate) fn add_finite(&mut self, words: &[u64], decode: impl Fn(S::Lanes) -> S::Lanes) {
        self.seen += words.len() as u64;
        match self.extremes {
            false => self.add_run::<true, false, false>(words, decode),
            true => self.add_run::<true, false, true>(words, decode),
        }
    }

    /// `repeat` must visit the same runs again. It is called only if a sum of doubles is not finite.
    #[inline(always)]
    pub(crate) fn finish(&self, repeat: impl FnOnce(&mut dyn FnMut(&[u64]))) -> Summary {
        let total = |lanes: S::Lanes| lanes.to_array().into_iter().fold(0, u64::wrapping_add);
        let keys = |lanes: S::Lanes| lanes.to_array().map(|lane| key::from_i64(lane as i64));
        let mut summary = Summary::EMPTY;
        summary.count = self.seen.wrapping_add(total(self.missing));
        summary.min_key = keys(self.least).into_iter().fold(u64::MAX, u64::min);
        summary.max_key = keys(self.greatest).into_iter().fold(0, u64::max);
        if self.value_type == ValueType::F64 {
            let [a, b, c, d] = self.sums.to_array().map(f64::from_bits);
            let sum = (a + c) + (b + d);
            if !sum.is_finite() {
                return add_one_by_one(repeat);
            }
            summary.set_float_sum(FloatSum::of(sum));
        } else {
            let upper = i128::from(total(self.upper_sums)) << 32;
            let lower = total(self.sums).wrapping_sub(upper as u64);
            let bias = i128::from(self.seen) * i128::from(self.value_type.key_of(0));
            summary.set_integer_sum(upper + i128::from(lower) - bias);
        }
        summary
    }

    #[inline(always)]
    fn add_as_read<const EXTREMES: bool>(&mut self, values: &[u64]) {
        if self.reading == Reading::Integers {
            return self.add_run::<false, false, EXTREMES>(values, identity);
        }
        if self.reading == Reading::Doubles {
            let before = (self.sums, self.least, self.greatest);
            self.add_run::<true, false, EXTREMES>(values, identity);
            if !self.sums.has_nan() {
                return;
            }
            (self.sums, self.least, self.greatest) = before;
            self.reading = Reading::DoublesWithNans;
        }
        self.add_run::<true, true, EXTREMES>(values, identity);
    }

    #[inline(always)]
    fn add_run<const FLOAT: bool, const NANS: bool, const EXTREMES: bool>(
        &mut self,
        values: &[u64],
        decode: impl Fn(S::Lanes) -> S::Lanes,
    ) {
        let (whole, tail) = values.as_chunks::<LANES>();
        for lanes in whole {
            let lanes = decode(self.simd.load(lanes));
            self.add_lanes::<FLOAT, NANS, EXTREMES>(lanes, self.simd.splat(!0));
        }
        let (lanes, present) = self.simd.load_partial(tail);
        self.add_lanes::<FLOAT, NANS, EXTREMES>(decode(lanes), present);
        if FLOAT {
            // The next value must go to the lane that it would have had in one unbroken run.
            self.sums = self.sums.rotate(tail.len());
        }
    }

    #[inline(always)]
    fn add_lanes<const FLOAT: bool, const NANS: bool, const EXTREMES: bool>(
        &mut self,
        values: S::Lanes,
        mut present: S::Lanes,
    ) {
        let simd = self.simd;
        let signed_keys = if FLOAT {
            let (magnitudes, mut addends) = (values.and(simd.splat(!SIGN)), values);
            if NANS {
                let is_nan = magnitudes.greater(simd.splat(f64::INFINITY.to_bits()));
                self.missing = self.missing.add(is_nan);
                present = present.xor(is_nan);
                // The mask of a computed NaN is itself a NaN, which carries on into the sum.
                addends = values.and(present).xor(magnitudes.equal(simd.splat(COMPUTED_NAN)));
            }
            self.sums = self.sums.add_f64(addends);
            let negative = simd.splat(0).greater(values);
            magnitudes.add(negative).xor(negative)
        } else {
            let keys = values.xor(simd.splat(self.value_type.key_of(0))).and(present);
            self.sums = self.sums.add(keys);
            self.upper_sums = self.upper_sums.add(keys.upper_halves());
            keys.xor(simd.splat(SIGN))
        };
        if EXTREMES {
            let (lower, higher) =
                (self.least.greater(signed_keys), signed_keys.greater(self.greatest));
            self.least = lower.and(present).select(signed_keys, self.least);
            self.greatest = higher.and(present).select(signed_keys, self.greatest);
        }
    }
}

#[cold]
#[inline(never)]
fn add_one_by_one(visit_runs: impl FnOnce(&mut dyn FnMut(&[u64]))) -> Summary {
    let mut summary = Summary::EMPTY;
    visit_runs(&mut |values| {
        for &value in values {
            summary.merge(&Summary::of(value, ValueType::F64), ValueType::F64);
        }
    });
    summary
}
