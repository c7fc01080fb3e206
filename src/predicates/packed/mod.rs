//! `packed`, the default predicate engine. Each kind of predicate is kept apart, where the ids that
//! match a key lie side by side, so that answering is mostly copying.
//!
//! | Predicate | Kept in | Matches of `x` |
//! | --- | --- | --- |
//! | one-sided | a [`List`] by its bound | a prefix or a suffix |
//! | `=` and `!=` | a [`List`] by its key | one run, or all but one run |
//! | a range among few others | [`Slabs`] | found in one bucket |
//! | any other range | [`Forks`] | one run for each level |

mod block;
mod directory;
mod filter;
mod forks;
mod list;
mod sink;
mod slabs;
#[cfg(feature = "testing")]
mod validate;

use super::Config;
use super::engine::{BATCH, Engine, Shape, Token};
use crate::memory::{Budget, try_box};
use crate::simd::{Simd, with_best_simd};
use crate::walk::{IdBuffer, IdVisitor};
use crate::{Flow, Result};
use block::Blocks;
use forks::Forks;
use list::List;
use sink::{Counter, Emitter, Sink};
use slabs::{Range, Slabs};

pub(crate) fn create(config: &Config) -> Result<Box<dyn Engine>> {
    with_best_simd!(simd => Ok(try_box(Packed::new(simd, &config.budget))?))
}

/// A range that went straight to the forks, and so need not be looked for in the slabs.
const IN_FORKS: Token = 1;

/// How many keys of a batch are on their way from memory while one is answered.
const LOOKAHEAD: usize = 3;

/// With more buckets than this, the one that a removal needs is seldom in the cache.
const CACHED_BUCKETS: usize = 256;

// Positions in `Packed::lists`, which are also those lists' tags.
const AT_MOST: usize = 0;
const AT_LEAST: usize = 1;
const EQUAL: usize = 2;
const NOT_EQUAL: usize = 3;

struct Packed<S> {
    simd: S,
    slabs: Slabs,
    forks: Forks,
    lists: [List; 4],
    /// The blocks of `lists` and of the forks' lists.
    blocks: Blocks,
    /// A range that is deleted but still stored. Its bucket is on the way from memory, and the next
    /// change takes it out. Until then, queries leave it out.
    departing: Option<Range>,
}

enum Home {
    List(usize, u64),
    Range(u64, u64),
}

impl Home {
    #[inline(always)]
    fn of(shape: Shape) -> Self {
        match shape {
            Shape::AtMost(key) => Self::List(AT_MOST, key),
            Shape::AtLeast(key) => Self::List(AT_LEAST, key),
            Shape::Equal(key) => Self::List(EQUAL, key),
            Shape::NotEqual(key) => Self::List(NOT_EQUAL, key),
            Shape::Between(low, high) => Self::Range(low, high),
        }
    }
}

impl<S: Simd> Packed<S> {
    fn new(simd: S, budget: &Budget) -> Self {
        Self {
            simd,
            slabs: Slabs::new(budget),
            forks: Forks::new(budget),
            lists: std::array::from_fn(|tag| List::new(tag as u8, budget)),
            blocks: Blocks::new(budget),
            departing: None,
        }
    }

    /// Finds what holds a key in `low..=high` in everything but the slabs.
    #[inline(always)]
    fn search_lists(&self, low: u64, high: u64, sink: &mut impl Sink) -> Flow {
        if self.blocks.len() == 0 {
            return Flow::Continue(());
        }
        let mut search = |list: usize, from: u64, to: u64| {
            self.lists[list].search(self.simd, &self.blocks, from, to, sink)
        };
        search(AT_MOST, low, u64::MAX)?;
        search(AT_LEAST, 0, high)?;
        search(EQUAL, low, high)?;
        if low < high {
            search(NOT_EQUAL, 0, u64::MAX)?;
        } else {
            low.checked_sub(1).into_iter().try_for_each(|below| search(NOT_EQUAL, 0, below))?;
            low.checked_add(1)
                .into_iter()
                .try_for_each(|above| search(NOT_EQUAL, above, u64::MAX))?;
        }
        self.forks.search(self.simd, &self.blocks, low, high, sink)
    }

    #[inline(always)]
    fn search_key(&self, key: u64, sink: &mut impl Sink) -> Flow {
        self.simd.run(
            #[inline(always)]
            || {
                let slab = self.slabs.slab_of(key);
                self.slabs.prefetch(slab);
                self.search_lists(key, key, sink)?;
                self.slabs.stab(self.simd, slab, key, sink)
            },
        )
    }

    #[inline(always)]
    fn finish_departure(&mut self) {
        if let Some(Range { id, low, high }) = self.departing.take()
            && !self.slabs.remove(self.simd, id, low, high)
        {
            self.forks.remove(self.simd, &mut self.blocks, id, low, high);
            self.compact();
        }
    }

    /// The departing range's id, if a query of `low..=high` would find it.
    #[inline(always)]
    fn departing_from(&self, low: u64, high: u64) -> Option<u64> {
        self.departing
            .filter(|range| (range.low <= high) & (low <= range.high))
            .map(|range| range.id)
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

impl<S: Simd> Engine for Packed<S> {
    fn insert(&mut self, id: u64, shape: Shape) -> Result<Token> {
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            || {
                self.finish_departure();
                let Self { slabs, forks, lists, blocks, .. } = self;
                match Home::of(shape) {
                    Home::List(list, key) => lists[list].insert(blocks, key, id)?,
                    Home::Range(low, high) => {
                        let evict = &mut |id, low, high| forks.insert(simd, blocks, id, low, high);
                        if !slabs.insert(id, low, high, evict)? {
                            forks.insert(simd, blocks, id, low, high)?;
                            return Ok(IN_FORKS);
                        }
                    }
                }
                Ok(0)
            },
        )
    }

    fn remove(&mut self, id: u64, shape: Shape, token: Token) {
        let (simd, held) = (self.simd, self.blocks.len());
        simd.run(
            #[inline(always)]
            || match Home::of(shape) {
                Home::List(list, key) => self.lists[list].remove(simd, &mut self.blocks, key, id),
                Home::Range(low, high) if token == IN_FORKS => {
                    self.forks.remove(simd, &mut self.blocks, id, low, high);
                }
                Home::Range(low, high) => {
                    self.finish_departure();
                    self.departing = Some(Range { id, low, high });
                    if self.slabs.buckets.len() <= CACHED_BUCKETS || !self.slabs.approach(low, high)
                    {
                        self.finish_departure();
                    }
                }
            },
        );
        if self.blocks.len() < held {
            self.compact();
        }
    }

    fn clear(&mut self) {
        self.departing = None;
        self.slabs.clear();
        self.forks.clear();
        self.lists.iter_mut().for_each(List::clear);
        self.blocks.clear();
    }

    fn stab(&self, key: u64, visit: &mut IdVisitor) -> Flow {
        self.search_key(key, &mut Emitter { visit, omit: self.departing_from(key, key) })
    }

    fn stab_into(&self, key: u64, buffer: &mut IdBuffer) {
        let _ = match self.departing_from(key, key) {
            None => self.search_key(key, buffer),
            Some(_) => self.stab(key, &mut |ids| buffer.extend(ids)),
        };
    }

    fn count(&self, key: u64) -> u64 {
        let mut counter = Counter(0);
        let _ = self.search_key(key, &mut counter);
        counter.0 - u64::from(self.departing_from(key, key).is_some())
    }

    fn overlap(&self, low: u64, high: u64, visit: &mut IdVisitor) -> Option<Flow> {
        let sink = &mut Emitter { visit, omit: self.departing_from(low, high) };
        Some(self.simd.run(
            #[inline(always)]
            || {
                self.search_lists(low, high, sink)?;
                self.slabs.overlap(self.simd, low, high, sink)
            },
        ))
    }

    fn stab_batch(&self, keys: &[u64], buffer: &mut IdBuffer, ends: &mut [usize]) {
        self.simd.run(
            #[inline(always)]
            || {
                let mut slabs = [None; BATCH + LOOKAHEAD];
                self.slabs.slabs_of(keys, &mut slabs);
                slabs[..LOOKAHEAD].iter().for_each(|&slab| self.slabs.prefetch(slab));
                for (at, (&key, end)) in keys.iter().zip(ends).enumerate() {
                    self.slabs.prefetch(slabs[at + LOOKAHEAD]);
                    if self.departing_from(key, key).is_some() {
                        self.stab_into(key, buffer);
                    } else {
                        let _ = self.search_lists(key, key, buffer);
                        let _ = self.slabs.stab(self.simd, slabs[at], key, buffer);
                    }
                    *end = buffer.total;
                }
            },
        );
    }

    #[cfg(feature = "testing")]
    fn validate(&self, len: usize) {
        self.check_invariants(len + usize::from(self.departing.is_some()));
    }
}
