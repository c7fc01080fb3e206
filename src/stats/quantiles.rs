//! Exact quantiles, by selection among a copy of the values.

use crate::error::ensure;
use crate::memory::{Array, Budget};
use crate::number::computed;
use crate::{Number, Result, ValueType, float_traps};

/// For more quantiles than this, one sort is cheaper than a selection for each.
const MOST_SELECTIONS: usize = 8;

/// A copy of some values. It belongs to the call that makes it, so no handle is charged.
pub(crate) struct Sample {
    /// The values that are not missing, as keys that sort as they do.
    keys: Array<u64>,
    value_type: ValueType,
}

impl Sample {
    /// Copies the `count` values that `visit_values` visits.
    pub(crate) fn copy(
        count: u64,
        value_type: ValueType,
        visit_values: impl FnOnce(&mut dyn FnMut(&[u64])),
    ) -> Result<Self> {
        let mut keys = Array::filled(count as usize, 0, &Budget::new(None, 0)?)?;
        let mut len = 0;
        visit_values(&mut |values| {
            for &value in values {
                keys[len] = value_type.key_of(value);
                len += usize::from(!value_type.is_missing(value));
            }
        });
        keys.truncate(len);
        Ok(Self { keys, value_type })
    }

    /// Gives `report` the position and the quantile of each fraction, and says whether there are
    /// any values. If there are none, or there is an error, `report` is not called.
    pub(crate) fn quantiles(
        &mut self,
        fractions: impl ExactSizeIterator<Item = f64> + Clone,
        mut report: impl FnMut(usize, f64),
    ) -> Result<bool> {
        float_traps::masked(|| check(fractions.clone()))?;
        let Some(&greatest) = self.keys.iter().max() else { return Ok(false) };
        let has_nan = self.value_type.is_nan(self.value_type.value_of(greatest));
        let is_sorted = fractions.len() > MOST_SELECTIONS;
        if is_sorted {
            self.keys.sort_unstable();
        }
        for (position, fraction) in fractions.enumerate() {
            let quantile = float_traps::masked(|| self.quantile(fraction, is_sorted));
            report(position, computed(if has_nan { f64::NAN } else { quantile }));
        }
        Ok(true)
    }

    /// The point `fraction` of the way from the first rank to the last.
    fn quantile(&mut self, fraction: f64, is_sorted: bool) -> f64 {
        let last = self.keys.len() - 1;
        let place = fraction * last as f64;
        let rank = (place as usize).min(last);
        let (below, above) = if is_sorted {
            (self.keys[rank], self.keys[last.min(rank + 1)])
        } else {
            let (_, &mut below, later) = self.keys.select_nth_unstable(rank);
            (below, later.iter().min().map_or(below, |&above| above))
        };
        interpolate(self.number(below), self.number(above), place - rank as f64)
    }

    fn number(&self, key: u64) -> f64 {
        match self.value_type.number(self.value_type.value_of(key)) {
            Number::U64(number) => number as f64,
            Number::I64(number) => number as f64,
            Number::F64(number) => number,
        }
    }
}

fn check(fractions: impl Iterator<Item = f64>) -> Result<()> {
    for (at, fraction) in fractions.enumerate() {
        let is_valid = (0.0..=1.0).contains(&fraction);
        ensure!(is_valid, Argument, "fraction {at} is {fraction}, not from 0 to 1");
    }
    Ok(())
}

/// Measures from the nearer end, so that rounding never carries the result past either.
fn interpolate(below: f64, above: f64, share: f64) -> f64 {
    let distance = above - below;
    if share == 0.0 {
        below
    } else if !distance.is_finite() {
        below * (1.0 - share) + above * share
    } else if share < 0.5 {
        below + distance * share
    } else {
        above - distance * (1.0 - share)
    }
}
