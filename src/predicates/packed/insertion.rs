//! Insertion: which part of the engine takes a predicate.
//!
//! A range tries the slabs, then the unindexed bucket if the index is small, and then the forks. It
//! may later be evicted further down that order, and never moves back.

use super::bucket::Range;
use super::forks::Forks;
use super::list::Blocks;
use super::unindexed::Unindexed;
use super::{NOT_IN_SLABS, Packed, Storage};
use crate::memory::Shortage;
use crate::predicates::engine::{Shape, Token};
use crate::simd::Simd;

impl<S: Simd> Packed<S> {
    #[inline(always)]
    pub(super) fn store(&mut self, id: u64, shape: Shape) -> Result<Token, Shortage> {
        let (simd, is_small) = (self.simd, self.is_small());
        let Self { slabs, unindexed, forks, lists, blocks, .. } = self;
        if !is_small && !unindexed.is_empty() {
            // This only makes matches faster, so it can wait until there is memory for it.
            _ = index_a_level(simd, unindexed, forks, blocks);
        }
        let range = match Storage::of(id, shape) {
            Storage::List(list, key) => {
                return lists[list].insert(simd, blocks, key, id).map(|()| 0);
            }
            Storage::Range(range) => range,
        };
        let mut store_elsewhere = |range: Range| {
            while is_small && !forks.has_level(range.level()) {
                if unindexed.insert(range, forks.levels.budget())? {
                    return Ok(());
                }
                index_a_level(simd, unindexed, forks, blocks)?;
            }
            add_to_forks(simd, forks, blocks, range)
        };
        if slabs.insert(simd, range, &mut store_elsewhere)? {
            return Ok(0);
        }
        store_elsewhere(range).map(|()| NOT_IN_SLABS)
    }
}

#[cold]
fn index_a_level<S: Simd>(
    simd: S,
    unindexed: &mut Unindexed,
    forks: &mut Forks,
    blocks: &mut Blocks,
) -> Result<(), Shortage> {
    unindexed.evict_a_level(&mut |range| add_to_forks(simd, forks, blocks, range))
}

#[inline(always)]
fn add_to_forks<S: Simd>(
    simd: S,
    forks: &mut Forks,
    blocks: &mut Blocks,
    range: Range,
) -> Result<(), Shortage> {
    simd.run(
        #[inline(always)]
        || forks.insert(simd, blocks, range),
    )
}
