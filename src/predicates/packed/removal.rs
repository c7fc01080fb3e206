//! Removal in two steps, so that no call waits for a block to come from memory. The first finds
//! the predicate's blocks and starts loading them. The next change takes it out, and until then
//! queries leave its id out.

use super::directory::Place;
use super::{Home, IN_FORKS, Packed, Range, forks, slabs};
use crate::predicates::engine::{Shape, Token};
use crate::simd::Simd;

/// With more blocks and buckets than this, the one that a removal needs is seldom in the cache.
const CACHED_NODES: usize = 64;

/// A predicate that is deleted but still stored.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    id: u64,
    shape: Shape,
    site: Site,
}

#[derive(Clone, Copy)]
enum Site {
    List(usize, Place),
    Forks(forks::Site),
    /// Or else in the forks, if it has been evicted.
    Slabs(slabs::Site, Range),
}

impl<S: Simd> Packed<S> {
    /// Whether a removal gains nothing by waiting.
    #[inline(always)]
    pub(super) fn is_small(&self) -> bool {
        self.blocks.len() + self.slabs.buckets.len() <= CACHED_NODES
    }

    /// The departing predicate's id, if a query of `low..=high` would find it.
    #[inline(always)]
    pub(super) fn departing_from(&self, low: u64, high: u64) -> Option<u64> {
        let departure = self.departure.as_ref()?;
        departure.shape.overlaps(low, high).then_some(departure.id)
    }

    #[inline(always)]
    pub(super) fn depart(&mut self, id: u64, shape: Shape, token: Token) {
        let (simd, blocks) = (self.simd, &self.blocks);
        let site = match Home::of(id, shape) {
            Home::List(list, key) => {
                Site::List(list, self.lists[list].approach(simd, blocks, key, id))
            }
            Home::Range(range) => {
                match if token == IN_FORKS { None } else { self.slabs.approach(simd, range) } {
                    Some(site) => Site::Slabs(site, range),
                    None => Site::Forks(self.forks.approach(simd, blocks, range)),
                }
            }
        };
        self.departure = Some(Departure { id, shape, site });
    }

    #[inline(always)]
    pub(super) fn take_departed_out(&mut self) {
        let Some(Departure { id, site, .. }) = self.departure.take() else { return };
        let (simd, held) = (self.simd, self.blocks.len());
        match site {
            Site::List(list, place) => {
                self.lists[list].remove_at(simd, &mut self.blocks, place, id)
            }
            Site::Forks(site) => self.forks.remove_at(simd, &mut self.blocks, site, id),
            Site::Slabs(site, range) => {
                if !self.slabs.remove_at(simd, site, range) {
                    let site = self.forks.approach(simd, &self.blocks, range);
                    self.forks.remove_at(simd, &mut self.blocks, site, id);
                }
            }
        }
        if self.blocks.len() < held {
            self.compact();
        }
    }

    /// Gives memory back after blocks were freed.
    #[inline(never)]
    fn compact(&mut self) {
        while let Some((_, moved)) = self.blocks.compact() {
            let tag = self.blocks[moved].tag;
            match self.lists.get_mut(usize::from(tag)) {
                Some(list) => list.repoint(&self.blocks, moved),
                None => self.forks.list_mut(tag).repoint(&self.blocks, moved),
            }
        }
    }
}
