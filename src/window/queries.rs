//! The window's statistics of a range of times and keys.

use std::ops::RangeBounds;

use super::by_key::listed;
use super::{Top, Window};
use crate::{Result, Stats, Wanted};

/// `..` as the times is the whole window. Kept values are chosen by their exact times. With any
/// other [`Combine`](super::Combine), a query covers the whole of each slide that its times touch.
impl Window {
    /// The number of entries.
    pub fn len(&self) -> u64 {
        self.count(.., ..)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of entries in a range of times and keys.
    pub fn count(&self, times: impl RangeBounds<i64>, keys: impl RangeBounds<u64>) -> u64 {
        self.select(times, keys).count()
    }

    /// Statistics of the entries' values, all together.
    pub fn stats(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        wanted: Wanted,
    ) -> Stats {
        self.select(times, keys).stats(wanted)
    }

    /// The first time and the statistics of each slide that has values in the range, oldest first.
    pub fn stats_by_slide(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        wanted: Wanted,
    ) -> impl Iterator<Item = (i64, Stats)> {
        self.select(times, keys).stats_by_slide(wanted)
    }

    /// Each key that has values in the range, in ascending order, with their statistics.
    pub fn stats_by_key(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, Stats)> + ExactSizeIterator> {
        self.stats_by_group(times, keys, 0, wanted)
    }

    /// The same for each group of keys that differ only in their low `group_bits`, which need not
    /// be those of the options. A group is named by its key with those bits clear.
    pub fn stats_by_group(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        group_bits: u32,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, Stats)> + ExactSizeIterator> {
        Ok(listed(self.select(times, keys).by_group(group_bits, wanted)?, |group| group.key))
    }

    /// The first few keys by some statistic of their values in the range.
    ///
    /// ```
    /// use streamdex::window::{Options, Top, Window};
    /// use streamdex::{Statistic, Wanted};
    ///
    /// let mut delays = Window::new(3600, 60, &Options::new())?;
    /// delays.add_batch(&[0, 1, 2, 3], &[7, 8, 9, 7], &[10, 30, 5, 20], |_| ())?;
    /// let worst = delays.top(.., .., Top::highest(2, Statistic::Mean), Wanted::Totals)?;
    /// assert!(worst.map(|(key, stats)| (key, stats.mean())).eq([(8, Some(30.0)), (7, Some(15.0))]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn top(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        top: Top,
        wanted: Wanted,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, Stats)> + ExactSizeIterator> {
        Ok(listed(self.select(times, keys).top(top, wanted)?, |group| group.key))
    }

    /// Turns each of an array or a vector of fractions from 0 to 1 into its exact quantile, if there
    /// are any values. Between two values it is interpolated linearly, as NumPy's default is.
    pub fn quantiles<F: AsMut<[f64]>>(
        &self,
        times: impl RangeBounds<i64>,
        keys: impl RangeBounds<u64>,
        fractions: F,
    ) -> Result<Option<F>> {
        self.select(times, keys).quantiles_in(fractions)
    }
}
