//! Deletion, which a large index finishes during the next change.
//!
//! Plainly, a deletion looks up the id in the index's hash table, finds the predicate's blocks, and
//! takes it out of them. In a large index that is three cache misses, each of which needs the one
//! before: the table's bucket, its record, and the blocks. Deferring the last lets it overlap with
//! the first two of the next deletion, which is what speeds up a series of deletions.
//!
//! | When | Step |
//! | --- | --- |
//! | The deletion's own call | The predicate is noted as [`Deferred`]. |
//! | While the next deletion looks up its id | The blocks are found, and start loading. |
//! | The next deletion or insertion | It is taken out. An insertion must first find the blocks. |
//!
//! The price is that one deleted predicate may still be stored, and every query must leave its id
//! out. A small index has no misses to hide, so it deletes at once.

use super::bucket::Range;
use super::directory::Position;
use super::{NOT_IN_SLABS, Packed, Storage, forks, slabs};
use crate::predicates::engine::{Shape, Token};
use crate::simd::Simd;

/// A predicate that is deleted but still stored.
#[derive(Clone, Copy)]
pub(super) struct Deferred {
    id: u64,
    shape: Shape,
    token: Token,
    /// Where it is stored, once that has been looked up.
    location: Option<Location>,
}

#[derive(Clone, Copy)]
enum Location {
    List(usize, Position),
    Unindexed,
    Forks(forks::Location),
    /// The slabs that the range touches. If it is not in them, it was evicted.
    Slabs(slabs::Location, Range),
}

impl<S: Simd> Packed<S> {
    /// The deferred predicate's id, if a query of `low..=high` would find it.
    #[inline(always)]
    pub(super) fn deferred_id_in(&self, low: u64, high: u64) -> Option<u64> {
        let deferred = self.deferred.as_ref()?;
        deferred.shape.overlaps(low, high).then_some(deferred.id)
    }

    /// Finishes the previous deletion, and defers this one unless the index is small.
    #[inline(always)]
    pub(super) fn defer_removal(&mut self, id: u64, shape: Shape, token: Token) {
        self.finish_deferred();
        self.deferred = Some(Deferred { id, shape, token, location: None });
        if self.is_small() {
            self.finish_deferred();
        }
    }

    /// Finds the deferred predicate's blocks and starts loading them, unless that is done.
    #[inline(always)]
    pub(super) fn prepare_deferred(&mut self) {
        if let Some(Deferred { id, shape, token, location: None }) = self.deferred {
            let location = self.simd.run(
                #[inline(always)]
                || self.prepare_removal(id, shape, token),
            );
            self.deferred = Some(Deferred { id, shape, token, location: Some(location) });
        }
    }

    /// Takes the deferred predicate out, if there is one.
    #[inline(always)]
    pub(super) fn finish_deferred(&mut self) {
        self.prepare_deferred();
        if let Some(Deferred { id, location: Some(location), .. }) = self.deferred {
            self.deferred = None;
            self.simd.run(
                #[inline(always)]
                || self.remove_at(location, id),
            );
        }
    }

    #[inline(always)]
    fn prepare_removal(&self, id: u64, shape: Shape, token: Token) -> Location {
        let (simd, blocks) = (self.simd, &self.blocks);
        match Storage::of(id, shape) {
            Storage::List(list, key) => {
                Location::List(list, self.lists[list].prepare_removal(simd, blocks, key, id))
            }
            Storage::Range(range) => {
                if token != NOT_IN_SLABS
                    && let Some(location) = self.slabs.prepare_removal(simd, range)
                {
                    return Location::Slabs(location, range);
                }
                self.locate_outside_slabs(range)
            }
        }
    }

    #[inline(always)]
    fn locate_outside_slabs(&self, range: Range) -> Location {
        if self.unindexed.has(self.simd, range.id) {
            return Location::Unindexed;
        }
        Location::Forks(self.forks.prepare_removal(self.simd, &self.blocks, range))
    }

    #[inline(always)]
    fn remove_at(&mut self, mut location: Location, id: u64) {
        let (simd, held) = (self.simd, self.blocks.len());
        if let Location::Slabs(slabs, range) = location
            && !self.slabs.remove_at(simd, slabs, range)
        {
            location = self.locate_outside_slabs(range);
        }
        match location {
            Location::List(list, position) => {
                self.lists[list].remove_at(simd, &mut self.blocks, position, id)
            }
            Location::Forks(location) => self.forks.remove_at(simd, &mut self.blocks, location, id),
            Location::Unindexed => self.unindexed.remove(simd, id),
            Location::Slabs(..) => {}
        }
        if self.blocks.len() < held {
            self.compact();
        }
    }

    /// Gives memory back after blocks were freed.
    #[inline(never)]
    fn compact(&mut self) {
        while let Some((_, moved)) = self.blocks.compact() {
            let tag = self.blocks[moved].owner() as u8;
            match self.lists.get_mut(usize::from(tag)) {
                Some(list) => list.repoint(&self.blocks, moved),
                None => self.forks.list_mut(tag).repoint(&self.blocks, moved),
            }
        }
    }
}
