//! Removal in steps, so that its cache misses overlap with those of the next change.
//!
//! | When | Step |
//! | --- | --- |
//! | its own call | The predicate is noted as departing, and queries leave its id out. |
//! | while the front looks up the next id | Its blocks are found, and start loading. |
//! | the next change | It is taken out. |

use super::directory::Place;
use super::{Home, IN_FORKS, Packed, Range, forks, slabs};
use crate::predicates::engine::{Shape, Token};
use crate::simd::Simd;

/// With more blocks and buckets than this, the one that a removal needs is seldom in the cache.
const CACHED_NODES: usize = 256;

/// A predicate that is deleted but still stored.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    id: u64,
    shape: Shape,
    token: Token,
    site: Option<Site>,
}

#[derive(Clone, Copy)]
enum Site {
    List(usize, Place),
    Forks(forks::Site),
    /// Or else in the forks, if it has been evicted.
    Slabs(slabs::Site, Range),
}

impl<S: Simd> Packed<S> {
    /// The departing predicate's id, if a query of `low..=high` would find it.
    #[inline(always)]
    pub(super) fn departing_from(&self, low: u64, high: u64) -> Option<u64> {
        let departure = self.departure.as_ref()?;
        departure.shape.overlaps(low, high).then_some(departure.id)
    }

    #[inline(always)]
    pub(super) fn depart(&mut self, id: u64, shape: Shape, token: Token) {
        self.finish_departure();
        self.departure = Some(Departure { id, shape, token, site: None });
        if self.blocks.len() + self.slabs.buckets.len() <= CACHED_NODES {
            self.finish_departure();
        }
    }

    #[inline(always)]
    pub(super) fn approach_departure(&mut self) {
        if let Some(Departure { id, shape, token, site: None }) = self.departure {
            let site = self.simd.run(
                #[inline(always)]
                || self.approach(id, shape, token),
            );
            self.departure = Some(Departure { id, shape, token, site: Some(site) });
        }
    }

    #[inline(always)]
    pub(super) fn finish_departure(&mut self) {
        self.approach_departure();
        if let Some(Departure { id, site: Some(site), .. }) = self.departure {
            self.departure = None;
            self.simd.run(
                #[inline(always)]
                || self.remove_at(site, id),
            );
        }
    }

    #[inline(always)]
    fn approach(&self, id: u64, shape: Shape, token: Token) -> Site {
        let (simd, blocks) = (self.simd, &self.blocks);
        match Home::of(id, shape) {
            Home::List(list, key) => {
                Site::List(list, self.lists[list].approach(simd, blocks, key, id))
            }
            Home::Range(range) => {
                match if token == IN_FORKS { None } else { self.slabs.approach(simd, range) } {
                    Some(site) => Site::Slabs(site, range),
                    None => Site::Forks(self.forks.approach(simd, blocks, range)),
                }
            }
        }
    }

    #[inline(always)]
    fn remove_at(&mut self, site: Site, id: u64) {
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
