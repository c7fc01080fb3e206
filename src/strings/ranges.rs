//! The string index's calls on a range of keys.

use super::tree::Span;
use super::{KeyRange, StringIndex};
use crate::ordered::destructor::HeldPanic;
use crate::output::{OutputSlice, WriteOnly, write_only};
use crate::simd::{Simd, with_best_simd};
use crate::stats::Accumulator;
use crate::{Flow, Numeric, Order, Stats, Wanted, float_traps};

/// What one [`StringIndex::read`] wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page<'a> {
    /// How many entries.
    pub len: usize,
    /// The first key that did not fit, from which the next page starts.
    pub next: Option<&'a [u8]>,
}

impl<V: Numeric> StringIndex<V> {
    /// The number of keys in a range, in logarithmic time.
    pub fn count<'k>(&self, range: impl Into<KeyRange<'k>>) -> u64 {
        let ranks = self.span(range.into()).ranks();
        ranks.end - ranks.start
    }

    /// Statistics of the values in a range.
    pub fn stats<'k>(&self, range: impl Into<KeyRange<'k>>, wanted: Wanted) -> Stats {
        let span = self.span(range.into());
        let summary = float_traps::masked(|| {
            with_best_simd!(simd => {
                let mut accumulator = Accumulator::new(simd, self.value_type, wanted);
                span.walk_values(|values| simd.run(#[inline(always)] || accumulator.add(values)));
                accumulator.finish(|visit| span.walk_values(visit))
            })
        });
        Stats::new(summary, self.value_type, wanted).with_variance(|visit| span.walk_values(visit))
    }

    /// Visits each key and value in a range, until `visit` breaks.
    #[inline]
    pub fn walk<'a, 'k>(
        &'a self,
        range: impl Into<KeyRange<'k>>,
        order: Order,
        mut visit: impl FnMut(&'a [u8], V) -> Flow,
    ) -> Flow {
        self.span(range.into()).walk(order, |key, value| visit(key, V::from_value(value)))
    }

    /// Removes the keys in a range, and says how many there were.
    pub fn delete_range<'k>(&mut self, range: impl Into<KeyRange<'k>>) -> u64 {
        let range = range.into();
        let panic = self.release_range(range);
        let removed = self.tree.remove_range(range);
        panic.resume();
        removed
    }
}

impl StringIndex {
    /// Copies the first entries of a walk, as many as fit. The keys go end to end into `keys`,
    /// and their lengths into `lengths`.
    pub fn read<'k>(
        &self,
        range: impl Into<KeyRange<'k>>,
        order: Order,
        keys: &mut [u8],
        lengths: &mut [usize],
        values: &mut [u64],
    ) -> Page<'_> {
        let span = self.span(range.into());
        span.write_page(order, write_only(keys), write_only(lengths), write_only(values))
    }
}

impl<V> StringIndex<V> {
    /// Gives the destructor values that are about to be removed.
    pub(super) fn release_range(&self, range: KeyRange) -> HeldPanic {
        let mut panic = HeldPanic::default();
        if let Some(destructor) = &self.destructor {
            self.span(range).walk_values(|values| panic.release(destructor, values));
        }
        panic
    }

    #[inline]
    pub(crate) fn span(&self, range: KeyRange) -> Span<'_> {
        self.tree.span(range)
    }
}

impl<'a> Span<'a> {
    /// See [`StringIndex::read`].
    pub(crate) fn write_page(
        &self,
        order: Order,
        mut keys: &mut [WriteOnly<u8>],
        lengths: &mut [WriteOnly<usize>],
        values: &mut [WriteOnly<u64>],
    ) -> Page<'a> {
        let mut places = lengths.iter_mut().zip(values);
        let mut page = Page { len: 0, next: None };
        let _ = self.walk(order, |key, value| {
            let Some((place, bytes)) = places.next().zip(keys.split_off_mut(..key.len())) else {
                page.next = Some(key);
                return Flow::Break(());
            };
            bytes.copy_from(key);
            place.0.set(key.len());
            place.1.set(value);
            page.len += 1;
            Flow::Continue(())
        });
        page
    }
}
