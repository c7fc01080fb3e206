//! The sum and count behind each of a slide's means. With them a mean is one division, where a
//! running mean would gather rounding errors.
//!
//! Plainly, a second index has them for every key. Most keys need no entry there:
//!
//! - A mean of one value is its own sum.
//! - A mean of a few integers has its count [in its word](super::form), and its sum is the whole
//!   number nearest to the mean times the count.

use super::form::{Form, MOST_COUNTED};
use crate::error::error;
use crate::ordered::{Config, Table};
use crate::snapshot::damaged;
use crate::stats::FloatSum;
use crate::{Result, ValueType, float_traps, key};

/// Up to this sum, dividing and multiplying by a count errs by less than a half.
const MOST_COUNTED_SUM: f64 = (1_u64 << 50) as f64;
/// No mean of 64-bit integers is as large, however it is rounded.
const BEYOND_INTEGERS: f64 = (1_u128 << 65) as f64;

pub(super) struct Tallies {
    /// Those that the slide's own words cannot tell.
    table: Table,
    form: Form,
}

/// A key, and what [`Tallies`] had for it before a change.
pub(super) struct Undo(u64, Option<u64>);

impl Tallies {
    pub(super) fn new(form: Form, config: &Config) -> Result<Self> {
        Ok(Self { table: Table::new(None, config)?, form })
    }

    pub(super) fn prefetch(&self, keys: &[u64]) {
        self.table.prefetch(keys);
    }

    /// Adds a value to the mean in a key's word, and returns the new word. Float traps must be masked.
    #[inline]
    pub(super) fn fold(&mut self, key: u64, word: u64, value: f64) -> Result<(u64, Option<Undo>)> {
        let (form, mut mean) = (self.form, self.mean(word));
        let implied = self.implied(word);
        if form.count(word).is_some()
            && let Some(counted) = self.counted_word(implied.plus(value)?)
        {
            return Ok((counted, None));
        }
        let before = self.table.update(key, &mut |held| {
            let tally = held.map_or(implied, |held| Tally::decode(held, mean)).plus(value)?;
            mean = tally.mean();
            Ok(tally.encode(mean))
        })?;
        Ok((form.word(mean.to_bits(), 0), Some(Undo(key, before))))
    }

    #[cold]
    pub(super) fn undo(&mut self, Undo(key, before): Undo) {
        match before {
            Some(held) => self.table.insert(key, held).expect("replacing a value needs no memory"),
            None => self.table.remove(key),
        };
    }

    /// The count and the sum behind a key's word, as a snapshot has them. Both are 0 if it has had one value.
    pub(super) fn saved(&self, key: u64, word: u64) -> [u64; 2] {
        float_traps::masked(|| match (self.form.count(word), self.table.get(key)) {
            (_, Some(held)) => [(held as u32).into(), held_sum(held, self.mean(word)).to_bits()],
            (Some(count @ 2..), _) => [count.into(), self.implied(word).sum.total().to_bits()],
            _ => [0; 2],
        })
    }

    /// The inverse of [`saved`](Self::saved), which returns the key's word. Float traps must be masked.
    pub(super) fn restore(&mut self, key: u64, mean: f64, saved: [u64; 2]) -> Result<u64> {
        let (count, sum) = (saved[0] as u32, f64::from_bits(saved[1]));
        let tally = if count > 0 { Tally::new(sum, count) } else { Tally::new(mean, 1) };
        let disagreement = || damaged("a mean does not agree with its sum");
        if self.form == Form::Counted && !tally.is_of_integers(mean) {
            return Err(disagreement());
        }
        let word = match self.counted_word(tally) {
            Some(counted) => counted,
            None if count == 0 => self.form.word(mean.to_bits(), 1),
            None => {
                self.table.insert(key, pack(sum, count, mean))?;
                self.form.word(mean.to_bits(), 0)
            }
        };
        if self.saved(key, word) == saved { Ok(word) } else { Err(disagreement()) }
    }

    #[inline]
    fn mean(&self, word: u64) -> f64 {
        f64::from_bits(self.form.value(word))
    }

    /// The tally of a key that is not in the table.
    #[inline]
    fn implied(&self, word: u64) -> Tally {
        let mean = self.mean(word);
        match self.form.count(word) {
            Some(count @ 2..) => Tally::new((mean * f64::from(count)).round(), count),
            _ if ValueType::F64.is_missing(mean.to_bits()) => Tally::new(0.0, 0),
            _ => Tally::new(mean, 1),
        }
    }

    /// The word that implies a tally, if there is one.
    #[inline]
    fn counted_word(&self, tally: Tally) -> Option<u64> {
        let fits = tally.count <= MOST_COUNTED && tally.sum.plain().abs() <= MOST_COUNTED_SUM;
        (self.form == Form::Counted && fits)
            .then(|| self.form.word(tally.mean().to_bits(), tally.count))
    }
}

/// A sum and a count.
///
/// Plainly they take a word each, but a table has one word for a key. The slide holds their mean,
/// and `mean * count` is the sum but for rounding: fewer than `count / 2 + 2` doubles lie between
/// the two. So the word holds that distance in its upper half, and the count in its lower.
#[derive(Clone, Copy)]
struct Tally {
    sum: FloatSum,
    count: u32,
}

/// Behind a mean of this size the sum may overflow, so both are taken at a smaller scale.
const HUGE_MEAN: f64 = 1e290;

impl Tally {
    #[inline]
    fn new(sum: f64, count: u32) -> Self {
        Self { sum: FloatSum::of(sum), count }
    }

    #[inline]
    fn plus(self, value: f64) -> Result<Self> {
        let too_many = || error!(Limit, "a mean takes at most {} values", u32::MAX);
        let count = self.count.checked_add(1).ok_or_else(too_many)?;
        Ok(Self { sum: self.sum.plus(FloatSum::of(value)), count })
    }

    /// Whether adding integers could have given this tally and this mean. They never give -0.
    fn is_of_integers(self, mean: f64) -> bool {
        self.sum.plain().fract() == 0.0
            && mean.abs() < BEYOND_INTEGERS
            && mean.to_bits() == (self.mean() + 0.0).to_bits()
            && mean.is_sign_negative() == self.sum.plain().is_sign_negative()
    }

    #[inline]
    fn mean(self) -> f64 {
        self.sum.mean(f64::from(self.count))
    }

    fn encode(self, mean: f64) -> u64 {
        let sum = if mean.abs() < HUGE_MEAN { self.sum.total() } else { self.sum.scaled() };
        pack(sum, self.count, mean)
    }

    fn decode(word: u64, mean: f64) -> Self {
        let (sum, count) = (held_sum(word, mean), word as u32);
        let sum =
            if mean.abs() < HUGE_MEAN { FloatSum::of(sum) } else { FloatSum::from_scaled(sum) };
        Self { sum, count }
    }
}

/// `sum` is at the smaller scale if the mean is huge.
fn pack(sum: f64, count: u32, mean: f64) -> u64 {
    key::from_f64(sum).wrapping_sub(estimate(mean, count)) << 32 | u64::from(count)
}

/// The sum that was packed.
fn held_sum(word: u64, mean: f64) -> f64 {
    key::to_f64(estimate(mean, word as u32).wrapping_add_signed(word as i64 >> 32))
}

/// The key of a double near the sum behind a mean.
fn estimate(mean: f64, count: u32) -> u64 {
    let mean = if mean.abs() < HUGE_MEAN { mean } else { FloatSum::of(mean).scaled() };
    key::from_f64(mean * f64::from(count))
}

#[cfg(test)]
mod tests {
    use super::{FloatSum, Tally};

    #[test]
    fn a_tally_comes_back_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [f64::MAX, f64::MIN, f64::INFINITY, f64::NAN, 0.0, 5e-324, -1e-315];
        let values = edges.into_iter().chain((0..10_000).map(|_| f64::from_bits(random.u64(..))));
        for value in values.map(FloatSum::of) {
            for count in [2, 3, 49, 1_000_003, u32::MAX] {
                for sum in [value, value.plus(value)] {
                    let tally = Tally { sum, count };
                    let back = Tally::decode(tally.encode(tally.mean()), tally.mean());
                    let [given, back_again] = [sum, back.sum].map(|it| [it.total(), it.mean(7.0)]);
                    assert_eq!(format!("{given:?}"), format!("{back_again:?}"), "of {count}");
                    assert_eq!(back.count, count);
                }
            }
        }
    }
}
