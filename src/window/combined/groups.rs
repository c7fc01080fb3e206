//! A slide's statistics for each group of keys. Everything here runs with float traps masked.
//!
//! Plainly, a query reads every value in its range. Here the keys that differ only in their low
//! bits form a *group*, whose statistics are updated with each change. A query merges those of the
//! groups that it covers whole, and searches only the parts at its two ends.
//!
//! - Groups lie in one array, and an ordered table finds them. The last one found is remembered, so
//!   a series of keys in one group needs one lookup.
//! - When a value changes, the old one is subtracted, which spares reading the group's others. For
//!   doubles that would leave rounding errors behind, so a second double holds the sum's error.
//! - That cannot always give the right answer: the sum may need more than two doubles, or the old
//!   value may have been the least or greatest. The group notes this, and a query that needs the
//!   figure searches its keys.

use crate::compound::low_bits;
use crate::memory::Array;
use crate::ordered::{Config, Table};
use crate::stats::{FloatSum, Summary};
use crate::{Flow, Order, Result, ValueType, Wanted};

pub(super) struct Groups {
    /// From each group's least possible key to its position.
    directory: Table,
    groups: Array<Group>,
    /// The bits in which the keys of a group differ.
    mask: u64,
    /// The entry of the directory that was used last.
    recent: Option<(u64, usize)>,
    value_type: ValueType,
}

impl Groups {
    pub(super) fn new(group_bits: u32, config: &Config) -> Result<Self> {
        Ok(Self {
            directory: Table::new(None, config)?,
            groups: Array::new(&config.budget),
            mask: low_bits(group_bits),
            recent: None,
            value_type: config.value_type,
        })
    }

    /// The position of a key's group, which is made if need be.
    #[inline]
    pub(super) fn locate(&mut self, key: u64) -> Result<usize> {
        let start = key & !self.mask;
        let position = match self.recent {
            Some((recent, position)) if recent == start => position,
            _ => {
                self.directory.get(start).map_or_else(|| self.open(start), |at| Ok(at as usize))?
            }
        };
        self.recent = Some((start, position));
        Ok(position)
    }

    fn open(&mut self, start: u64) -> Result<usize> {
        let position = self.groups.len();
        self.groups.reserve(1)?;
        self.directory.insert(start, position as u64)?;
        self.groups.push(Group::EMPTY)?;
        Ok(position)
    }

    /// Records that a key of the group at `position` went from `old` to `new`.
    #[inline]
    pub(super) fn change(&mut self, position: usize, old: Option<u64>, new: u64) {
        self.groups[position].change(old, new, self.value_type);
    }

    /// Summarises `low..=high`, with `search` for the parts that no group answers for.
    pub(super) fn summarize(
        &self,
        (low, high): (u64, u64),
        wanted: Wanted,
        search: impl Fn(u64, u64) -> Summary,
    ) -> Summary {
        let part = |start: u64, position: u64| {
            let end = start | self.mask;
            let known = (low <= start && end <= high)
                .then(|| self.groups[position as usize].summary(self.value_type, wanted));
            known.flatten().unwrap_or_else(|| search(low.max(start), high.min(end)))
        };
        let first = low & !self.mask;
        // Most queries are of one group, and a lookup is cheaper than a walk.
        if high <= first | self.mask {
            return self.directory.get(first).map_or(Summary::EMPTY, |at| part(first, at));
        }
        let mut total = Summary::EMPTY;
        let _ = self.directory.walk(first, high, Order::Ascending, &mut |starts, positions| {
            for (&start, &position) in starts.iter().zip(positions) {
                total.merge(&part(start, position), self.value_type);
            }
            Flow::Continue(())
        });
        total
    }
}

#[derive(Clone, Copy)]
struct Group {
    /// For doubles, the exact sum is that of the summary plus `residue`.
    summary: Summary,
    residue: f64,
    /// Cleared when the sum is not finite, or needs more bits than two doubles have.
    sum_is_exact: bool,
    /// Cleared when the value at an extreme moves inwards, and set when one reaches it again.
    min_is_held: bool,
    max_is_held: bool,
}

impl Group {
    const EMPTY: Self = Self {
        summary: Summary::EMPTY,
        residue: 0.0,
        sum_is_exact: true,
        min_is_held: true,
        max_is_held: true,
    };

    #[inline]
    fn change(&mut self, old: Option<u64>, new: u64, value_type: ValueType) {
        if let Some(old) = old.filter(|&old| !value_type.is_missing(old)) {
            let old = Summary::of(old, value_type);
            self.summary.count -= 1;
            self.min_is_held &= old.min_key != self.summary.min_key;
            self.max_is_held &= old.max_key != self.summary.max_key;
            match value_type {
                ValueType::F64 => self.add_exactly(-old.float_sum().plain()),
                _ => self.summary.set_integer_sum(self.summary.integer_sum() - old.integer_sum()),
            }
        }
        if !value_type.is_missing(new) {
            let new = Summary::of(new, value_type);
            self.summary.count += 1;
            self.min_is_held |= new.min_key <= self.summary.min_key;
            self.max_is_held |= new.max_key >= self.summary.max_key;
            self.summary.min_key = self.summary.min_key.min(new.min_key);
            self.summary.max_key = self.summary.max_key.max(new.max_key);
            match value_type {
                ValueType::F64 => self.add_exactly(new.float_sum().plain()),
                _ => self.summary.set_integer_sum(self.summary.integer_sum() + new.integer_sum()),
            }
        }
    }

    #[inline]
    fn add_exactly(&mut self, value: f64) {
        let (sum, error) = two_sum(self.summary.float_sum().plain(), value);
        let (residue, lost) = two_sum(self.residue, error);
        self.summary.set_float_sum(FloatSum::of(sum));
        self.residue = residue;
        self.sum_is_exact &= lost == 0.0;
    }

    fn summary(&self, value_type: ValueType, wanted: Wanted) -> Option<Summary> {
        let mut summary = self.summary;
        if value_type == ValueType::F64 {
            summary.set_float_sum(summary.float_sum().plus(FloatSum::of(self.residue)));
        }
        let has_extremes = self.min_is_held && self.max_is_held;
        (self.sum_is_exact && (has_extremes || wanted == Wanted::Totals)).then_some(summary)
    }
}

/// The rounded sum and its exact error (Knuth's TwoSum). The error is NaN if the sum is not finite.
#[inline]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_taken = sum - a;
    (sum, (a - (sum - b_taken)) + (b - b_taken))
}
