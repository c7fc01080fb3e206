//! How a slide's index holds an entry's value.
//!
//! Plainly, the index's word is the value. But a mean also needs its count, to take another value,
//! and a second index for those would nearly double a slide. A mean of integers is 0 or has a size
//! from 2^-32 to 2^64, so it needs only 7 of a double's 11 bits of exponent. The other 4 hold a
//! small count:
//!
//! ```text
//! double    [ sign | exponent: 11             | fraction: 52 ]
//! counted   [ sign | count: 4 | exponent: 7   | fraction: 52 ]
//! ```
//!
//! A count of 0 says that the count is kept elsewhere.

use crate::ordered::Table;
use crate::simd::{Lanes, Simd, with_best_simd};
use crate::stats::{Accumulator, Summary};
use crate::window::Combine;
use crate::{ValueType, Wanted};

/// The greatest count that a word holds.
pub(super) const MOST_COUNTED: u32 = 15;

const COUNT_SHIFT: u32 = 59;
const COUNT_BITS: u64 = (MOST_COUNTED as u64) << COUNT_SHIFT;
/// What is taken from a double's exponent, so that the least mean's is 1.
const EXPONENT_BASE: u64 = (1.0 / (1_u64 << 33) as f64).to_bits();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The word is the value.
    Plain,
    /// The word is a mean of integers, with its count.
    Counted,
}

impl Form {
    pub(super) fn new(combine: Combine, added: ValueType) -> Self {
        if combine == Combine::Mean && added != ValueType::F64 {
            Self::Counted
        } else {
            Self::Plain
        }
    }

    /// `count` is at most [`MOST_COUNTED`]. A plain word leaves it out.
    #[inline]
    pub(super) fn word(self, value: u64, count: u32) -> u64 {
        match self {
            Self::Plain => value,
            Self::Counted => (value - exponent_base(value)) | u64::from(count) << COUNT_SHIFT,
        }
    }

    #[inline(always)]
    pub(super) fn value(self, word: u64) -> u64 {
        match self {
            Self::Plain => word,
            Self::Counted => (word & !COUNT_BITS) + exponent_base(word & !COUNT_BITS),
        }
    }

    /// The count, if the word holds it.
    #[inline]
    pub(super) fn count(self, word: u64) -> Option<u32> {
        let count = ((word & COUNT_BITS) >> COUNT_SHIFT) as u32;
        (self == Self::Counted && count > 0).then_some(count)
    }

    /// Summarises the values of `low..=high`. Float traps must be masked.
    pub(super) fn summarize(
        self,
        table: &Table,
        (low, high): (u64, u64),
        value_type: ValueType,
        wanted: Wanted,
    ) -> Summary {
        if self == Self::Plain {
            return table.summarize(low, high, value_type, wanted);
        }
        with_best_simd!(simd => {
            let mut accumulator = Accumulator::new(simd, value_type, wanted);
            table.walk_values(low, high, &mut |words| {
                simd.run(#[inline(always)] || {
                    accumulator.add_finite(words, #[inline(always)] |words| counted_values(simd, words));
                });
            });
            accumulator.finish(|_| unreachable!("a sum of means of integers is finite"))
        })
    }
}

/// Zero stays zero. Doubles are handled as integers, so that no trap needs masking.
#[inline(always)]
fn exponent_base(bits: u64) -> u64 {
    if bits == 0 { 0 } else { EXPONENT_BASE }
}

/// [`Form::value`] of several counted words.
#[inline(always)]
fn counted_values<S: Simd>(simd: S, words: S::Lanes) -> S::Lanes {
    let bits = words.and(simd.splat(!COUNT_BITS));
    bits.equal(simd.splat(0)).select(bits, bits.add(simd.splat(EXPONENT_BASE)))
}
