//! `packed`, the default predicate engine.
//!
//! The plain algorithm keeps each kind of predicate in a structure of its own: a list sorted by the
//! constant for each comparison, and an interval tree for ranges. The matches of a key `x` are then
//! a few runs of neighbouring items, and a query finds each run and copies its ids.
//!
//! | Predicate | Kept in | Matches of `x` |
//! | --- | --- | --- |
//! | one-sided | a [`List`] by its bound | a prefix or a suffix |
//! | `=` and `!=` | a [`List`] by its key | one run, or all but one run |
//! | a range among few others | [`Slabs`] | found in one bucket |
//! | a range of a thin level, in a small index | [`Unindexed`] | found in one bucket |
//! | any other range | [`Forks`] | one run for each level |
//!
//! Each part starts from that and says what it changes:
//!
//! - When many predicates match, the time goes into copying ids. So a [`list`] keeps them side by
//!   side in [`block`]s, and a block's [`column`](mod@column)s store only half of each id and key
//!   where they can.
//! - When few match, the time goes into cache misses, and the interval tree ([`forks`]) searches a
//!   list at each of its levels. So ranges that overlap few others go to [`slabs`], where a query
//!   reads one bucket. Every range tries the slabs first.
//! - In a small index, the time goes into visiting levels. So a query finds all its [`runs`] before
//!   it reads any, and the ranges of thin levels stay [`unindexed`].
//! - A batch of queries finds all its buckets before it reads any, so that the misses overlap.
//! - A deletion from a large index is finished during the next change, for the same reason. See
//!   [`removal`].
//! - Ranges in a batch are often neighbours, so the batch first asks what lies between the
//!   outermost ends of a few.

mod answer;
mod block;
mod bucket;
mod column;
mod directory;
mod forks;
mod insertion;
mod layout;
mod list;
mod merge;
mod removal;
mod runs;
mod sink;
mod slabs;
mod unindexed;
#[cfg(feature = "testing")]
mod validate;

use super::Config;
use super::engine::{BATCH, Engine, RANGE_BATCH, Shape, Token};
use crate::memory::{Budget, Charged};
use crate::output::WriteOnly;
use crate::simd::{Simd, with_widest_simd};
use crate::walk::{IdBuffer, IdVisitor};
use crate::{Flow, Result};
use answer::Answer;
use bucket::Range;
use directory::Entry;
use forks::{ALL_LEVELS, Forks};
use list::{Blocks, List};
use removal::Deferred;
use runs::Runs;
use sink::{Counter, Emitter, First, Sink};
use slabs::Slabs;
use unindexed::Unindexed;

pub(crate) fn create(config: &Config) -> Result<Charged<dyn Engine>> {
    with_widest_simd!(simd => Packed::new(simd, &config.budget).boxed(&config.budget))
}

/// The token of a range that the slabs refused, so that removal can skip them.
const NOT_IN_SLABS: Token = 1;

/// Up to this many blocks or buckets are likely to be in the cache.
const CACHED_BLOCKS: usize = 256;

/// How many keys ahead of the one being answered a batch starts loading buckets.
const LOOKAHEAD: usize = 3;

// Indexes into `Packed::lists`. Each is also the tag on its list's blocks.
const AT_MOST: usize = 0;
const AT_LEAST: usize = 1;
const EQUAL: usize = 2;
const NOT_EQUAL: usize = 3;

struct Packed<S> {
    simd: S,
    slabs: Slabs,
    unindexed: Unindexed,
    forks: Forks,
    lists: [List; 4],
    /// The blocks of `lists` and of the forks' lists.
    blocks: Blocks,
    deferred: Option<Deferred>,
}

/// Where a predicate belongs: in one of `Packed::lists` under a key, or with the ranges.
enum Storage {
    List(usize, u64),
    Range(Range),
}

impl Storage {
    #[inline(always)]
    fn of(id: u64, shape: Shape) -> Self {
        match shape {
            Shape::AtMost(key) => Self::List(AT_MOST, key),
            Shape::AtLeast(key) => Self::List(AT_LEAST, key),
            Shape::Equal(key) => Self::List(EQUAL, key),
            Shape::NotEqual(key) => Self::List(NOT_EQUAL, key),
            Shape::Between(low, high) => Self::Range(Range { id, low, high }),
        }
    }
}

impl<S: Simd> Packed<S> {
    fn new(simd: S, budget: &Budget) -> Self {
        Self {
            simd,
            slabs: Slabs::new(budget),
            unindexed: Unindexed::EMPTY,
            forks: Forks::new(budget),
            lists: std::array::from_fn(|tag| List::new(tag as u8, 0, budget)),
            blocks: Blocks::new(budget),
            deferred: None,
        }
    }

    #[inline(always)]
    fn is_small(&self) -> bool {
        self.blocks.len() + self.slabs.buckets.len() <= CACHED_BLOCKS
    }

    /// Readies an answer for a query of `low..=high`.
    #[inline(always)]
    fn begin<K: Sink>(&self, low: u64, high: u64, answer: &mut Answer<S, K>) {
        answer.omit = if K::COUNTS { None } else { self.deferred_id_in(low, high) };
    }

    /// Finds the predicates that hold some key in `low..=high`, but for those in the slabs and in
    /// the other levels of the forks.
    #[inline(always)]
    fn search_outside_slabs(
        &self,
        levels: u64,
        low: u64,
        high: u64,
        answer: &mut Answer<S, impl Sink>,
    ) -> Flow {
        self.unindexed.search(low, high, answer)?;
        if self.blocks.len() == 0 {
            return Flow::Continue(());
        }
        let runs = &mut Runs::new(&self.blocks);
        runs.add(&self.lists[AT_MOST], (low, u64::MAX), answer)?;
        runs.add(&self.lists[AT_LEAST], (0, high), answer)?;
        runs.add(&self.lists[EQUAL], (low, high), answer)?;
        if !self.lists[NOT_EQUAL].is_empty() {
            let below = low.checked_sub(1).map(|below| (0, below));
            let above = low.checked_add(1).map(|above| (above, u64::MAX));
            let keys = if low < high { [Some((0, u64::MAX)), None] } else { [below, above] };
            for keys in keys.into_iter().flatten() {
                runs.add(&self.lists[NOT_EQUAL], keys, answer)?;
            }
        }
        self.forks.search(runs, levels, (low, high), answer)?;
        runs.read(answer)
    }

    #[inline(always)]
    fn search_key(&self, key: u64, sink: &mut impl Sink) -> Flow {
        self.simd.run(
            #[inline(always)]
            || {
                let slab = self.slabs.slab_of(self.simd, key);
                self.slabs.prefetch(slab);
                self.answer_key(key, slab, &mut Answer::new(self.simd, sink))
            },
        )
    }

    #[inline(always)]
    fn answer_key(&self, key: u64, slab: Option<Entry>, answer: &mut Answer<S, impl Sink>) -> Flow {
        self.begin(key, key, answer);
        self.search_outside_slabs(ALL_LEVELS, key, key, answer)?;
        self.slabs.stab(slab, key, answer)?;
        answer.flush()
    }
}

impl<S: Simd> Engine for Packed<S> {
    fn insert(&mut self, id: u64, shape: Shape) -> Result<Token> {
        self.finish_deferred();
        Ok(self.simd.run(
            #[inline(always)]
            || self.store(id, shape),
        )?)
    }

    fn remove(&mut self, id: u64, shape: Shape, token: Token) {
        self.defer_removal(id, shape, token);
    }

    fn prepare_change(&mut self) {
        self.prepare_deferred();
    }

    fn clear(&mut self) {
        self.deferred = None;
        self.slabs.clear();
        self.unindexed = Unindexed::EMPTY;
        self.forks.clear();
        self.lists.iter_mut().for_each(List::clear);
        self.blocks.clear();
    }

    fn stab(&self, key: u64, visit: &mut IdVisitor) -> Flow {
        self.search_key(key, &mut Emitter::new(visit))
    }

    fn stab_into(&self, key: u64, buffer: &mut IdBuffer) {
        let _ = self.search_key(key, buffer);
    }

    fn count(&self, key: u64) -> u64 {
        let mut counter = Counter(0);
        let _ = self.search_key(key, &mut counter);
        counter.0 - u64::from(self.deferred_id_in(key, key).is_some())
    }

    fn overlap(&self, low: u64, high: u64, visit: &mut IdVisitor) -> Option<Flow> {
        let emitter = &mut Emitter::new(visit);
        let answer = &mut Answer::new(self.simd, emitter);
        self.begin(low, high, answer);
        Some(self.simd.run(
            #[inline(always)]
            || {
                self.search_outside_slabs(ALL_LEVELS, low, high, answer)?;
                self.slabs.overlap(self.slabs.position_of(self.simd, low), low, high, answer)?;
                answer.flush()
            },
        ))
    }

    fn stab_batch(&self, keys: &[u64], buffer: &mut IdBuffer, ends: &mut [WriteOnly<usize>]) {
        self.simd.run(
            #[inline(always)]
            || {
                // These searches do not depend on each other, so their cache misses overlap.
                let mut slabs = [None; BATCH + LOOKAHEAD];
                for (&key, slab) in keys.iter().zip(&mut slabs) {
                    *slab = self.slabs.slab_of(self.simd, key);
                }
                slabs[..LOOKAHEAD].iter().for_each(|&slab| self.slabs.prefetch(slab));
                let answer = &mut Answer::new(self.simd, buffer);
                for (at, (&key, end)) in keys.iter().zip(ends).enumerate() {
                    self.slabs.prefetch(slabs[at + LOOKAHEAD]);
                    let _ = self.answer_key(key, slabs[at], answer);
                    end.set(answer.sink.total);
                }
            },
        );
    }

    fn overlap_batch(
        &self,
        ranges: &[(u64, u64)],
        buffer: &mut IdBuffer,
        ends: &mut [WriteOnly<usize>],
    ) -> bool {
        self.simd.run(
            #[inline(always)]
            || {
                let widen = |(least, greatest): (u64, u64), &(low, high)| {
                    (least.min(low), greatest.max(high))
                };
                let (simd, (least, greatest)) =
                    (self.simd, ranges.iter().fold((u64::MAX, 0), widen));
                let first = &mut First;
                let any = &mut Answer::new(simd, first);
                let levels = self.forks.levels_in(&self.blocks, (least, greatest), any);
                let has_others = levels != 0
                    || !self.lists.iter().all(List::is_empty)
                    || self.unindexed.search(least, greatest, any).is_break();
                let slab = self.slabs.position_of(simd, least);
                if !has_others && self.slabs.overlap(slab, least, greatest, any).is_continue() {
                    return ends.iter_mut().for_each(|end| end.set(buffer.total));
                }
                let mut slabs = [None; RANGE_BATCH];
                for (&(low, _), slab) in ranges.iter().zip(&mut slabs) {
                    *slab = self.slabs.position_of(simd, low);
                }
                let answer = &mut Answer::new(simd, buffer);
                for ((&(low, high), slab), end) in ranges.iter().zip(slabs).zip(ends) {
                    self.begin(low, high, answer);
                    if has_others {
                        let _ = self.search_outside_slabs(levels, low, high, answer);
                    }
                    let _ = self.slabs.overlap(slab, low, high, answer);
                    let _ = answer.flush();
                    end.set(answer.sink.total);
                }
            },
        );
        true
    }

    #[cfg(feature = "testing")]
    fn validate(&self, len: usize) {
        self.check_invariants(len + usize::from(self.deferred.is_some()));
    }
}
