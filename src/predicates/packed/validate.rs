//! Checks the invariants of the engine's parts, for the tests.

use std::collections::BTreeMap;

use super::Packed;
use super::block::Row;
use super::bucket::Range;
use super::forks::distance_from_centre;
use super::list::List;
use super::slabs::MOST_SLABS;
use super::unindexed::Unindexed;
use crate::simd::Simd;

impl<S: Simd> Packed<S> {
    pub(super) fn check_invariants(&self, len: usize) {
        let mut blocks = 0;
        let mut held = self.check_slabs();
        let Unindexed { bucket, fill } = &self.unindexed;
        assert_eq!(bucket.is_none(), fill.len() == 0);
        held += bucket.as_ref().map_or(0, |bucket| bucket.validate(*fill).len());
        for list in &self.lists {
            held += self.check_list(list, &mut blocks).len();
        }
        for level in self.forks.levels.iter() {
            let lows = self.check_list(&level.by_low, &mut blocks);
            let highs = self.check_list(&level.by_high, &mut blocks);
            assert!(!lows.is_empty() && lows.keys().eq(highs.keys()));
            for (&low, &high) in lows.values().zip(highs.values()) {
                assert!(low < high && (low ^ high).ilog2() == level.bit);
                assert!(
                    [low, high]
                        .iter()
                        .all(|&end| distance_from_centre(end, level.bit) <= level.reach)
                );
            }
            held += lows.len();
        }
        assert_eq!((held, blocks), (len, self.blocks.len()));
    }

    /// Returns the list's keys by id.
    fn check_list(&self, list: &List, blocks: &mut usize) -> BTreeMap<u64, u64> {
        let mut keys = BTreeMap::new();
        for ([previous, bound], listed) in list.directory.validate(u64::MAX) {
            let block = &self.blocks[listed.block];
            assert!(listed.fill.len() > 0 && block.owner() == list.tag.into());
            for Row { keys: [key], id } in block.validate(listed.fill) {
                assert!(previous < Some((key, id)) && Some((key, id)) <= bound);
                assert!(keys.insert(id, key).is_none());
            }
            *blocks += 1;
        }
        keys
    }

    /// Returns the number of ranges.
    fn check_slabs(&self) -> usize {
        let slabs = self.slabs.directory.validate(());
        assert_eq!(slabs.len(), self.slabs.buckets.len());
        // Each range that goes on into the next slab, with the number that it has touched.
        let (mut held, mut carried) = (0, BTreeMap::new());
        for (bounds, listed) in slabs {
            let [previous, bound] = bounds.map(|bound| bound.map(|(key, ())| key));
            let bound = bound.expect("a slab has a bound");
            let bucket = &self.slabs.buckets[listed.block];
            assert_eq!(bucket.owner(), bound);
            let mut ranges: Vec<_> =
                bucket.validate(listed.fill).into_iter().map(Range::from).collect();
            ranges.sort();
            let (inherited, own): (Vec<_>, Vec<_>) =
                ranges.into_iter().partition(|range: &Range| Some(range.low) <= previous);
            assert!(inherited.iter().eq(carried.keys()), "a range is in each slab that it touches");
            assert!(own.iter().all(|range| range.low <= bound));
            held += own.len();
            carried.extend(own.into_iter().map(|range| (range, 0)));
            carried.retain(|range, slabs| {
                *slabs += 1;
                assert!(*slabs <= MOST_SLABS);
                range.high > bound
            });
        }
        held
    }
}
