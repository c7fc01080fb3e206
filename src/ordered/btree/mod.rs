//! `btree`, the default ordered engine: a B+-tree.
//!
//! In a plain B+-tree, leaves hold the sorted keys with their values, and a branch holds its
//! children with a bound between each two. A search follows the bounds down to one leaf. A full
//! node splits in two, and a sparse one merges with a neighbour. In a large tree most of the time
//! goes into cache misses and mispredicted branches, and this one differs so as to avoid them:
//!
//! - A [`node`] is 32 keys and 32 words, with no header. The reference to it, an [`Edge`], holds
//!   the number of keys under it. So a leaf's length is known before the leaf has loaded, and
//!   count, rank and select take O(log n) with no table of their own.
//! - Searching a node and shifting its slots use the [vector kernels](crate::simd), which do not
//!   branch on the keys. So the CPU can start on the next call while this one waits for memory.
//! - A search skips the upper branches, by a table of [`shortcuts`] from a key's leading bits. The
//!   [`places`] of the branches let it check such a guess, and let a change climb back to the root.
//! - The [`path`] of the last change is kept, so ascending insertions and oldest-first deletions
//!   descend only when they come to another leaf. Where many series interleave, a table of their
//!   [`tails`] does the same for insertions. Either way an [`append`] moves nothing.
//! - Batches of [`lookups`] and of [`changes`] load ahead, so that their misses overlap.
//! - A full node passes keys to a neighbour before it splits, and a leaf is split unevenly where
//!   keys come in series. Both keep nodes fuller. See [`insert`].
//! - Leaves are not linked. A [`walk`] takes them from their parent, so it can load several ahead.
//! - Deleting a range frees the subtrees between its two ends without reading their leaves.
//! - Optional [`summaries`] of each subtree answer statistics without scanning the range.

/// Evaluates an expression in code compiled for the tree's instruction set.
macro_rules! vectorized {
    ($tree:ident, $work:expr) => {
        $tree.simd.run(
            #[inline(always)]
            move || $work,
        )
    };
}

mod append;
mod changes;
mod insert;
mod lend;
mod lookups;
mod node;
mod path;
mod places;
mod remove;
mod search;
mod shape;
mod shortcuts;
mod summaries;
mod tails;
#[cfg(feature = "testing")]
mod validate;
mod walk;

use super::Config;
use super::engine::{Bookmark, Engine, Loan, RunVisitor, Updater};
use crate::memory::{Charged, Pool};
use crate::output::WriteOnly;
use crate::simd::{Simd, with_widest_simd};
use crate::stats::Summary;
use crate::{BatchError, Flow, Order, Result, ValueType, Wanted};
use node::{Edge, Node};
use path::Path;
use places::Places;
use shortcuts::Shortcuts;
use summaries::Summaries;
use tails::Tails;

pub(super) fn create(config: &Config) -> Result<Charged<dyn Engine>> {
    with_widest_simd!(simd => Tree::new(simd, config).boxed(&config.budget))
}

struct Tree<S> {
    simd: S,
    root: Edge,
    /// Branches have a pool of their own, so that the few which every search reads lie on few
    /// memory pages.
    branches: Pool<Node>,
    leaves: Pool<Node>,
    places: Places,
    shortcuts: Shortcuts,
    tails: Tails,
    path: Path,
    summaries: Option<Summaries>,
}

impl<S: Simd> Tree<S> {
    fn new(simd: S, config: &Config) -> Self {
        Self {
            simd,
            root: Edge::EMPTY,
            branches: Pool::new(&config.budget),
            leaves: Pool::new(&config.budget),
            places: Places::new(&config.budget),
            shortcuts: Shortcuts::new(&config.budget),
            tails: Tails::new(&config.budget),
            path: Path::NOWHERE,
            summaries: config.summaries.then(|| Summaries::new(config)),
        }
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.root.count() == 0
    }

    fn pool_mut(&mut self, height: usize) -> &mut Pool<Node> {
        if height == 0 { &mut self.leaves } else { &mut self.branches }
    }
}

impl<S: Simd> Engine for Tree<S> {
    fn len(&self) -> u64 {
        self.root.count()
    }

    fn get(&self, key: u64) -> Option<u64> {
        vectorized!(self, self.find(key))
    }

    fn insert(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        // Appending needs no vectors, and is quicker than the call into the code that has them.
        if self.append_on_path(key, value) {
            return Ok(None);
        }
        self.insert_elsewhere(key, value)
    }

    fn update(&mut self, key: u64, update: &mut Updater) -> Result<Option<u64>> {
        vectorized!(self, self.store(key, update))
    }

    fn append(&mut self, keys: &[u64], values: &[u64]) -> Result<usize> {
        vectorized!(self, self.fill_last_leaf(keys, values))
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        vectorized!(self, self.remove_key(key))
    }

    fn remove_range(&mut self, low: u64, high: u64) -> u64 {
        self.remove_between(low, high)
    }

    fn clear(&mut self) {
        self.root = Edge::EMPTY;
        self.path.forget();
        self.branches.clear();
        self.leaves.clear();
        self.places.clear();
        self.shortcuts.clear();
        self.tails.clear();
        self.summaries.iter_mut().for_each(Summaries::clear);
    }

    fn walk(&self, low: u64, high: u64, order: Order, visit: &mut RunVisitor) -> Flow {
        vectorized!(self, self.walk_runs(low, high, order, visit))
    }

    fn lend(&self, low: u64, high: u64, order: Order, bookmark: &mut Bookmark) -> Option<Loan<'_>> {
        if bookmark.left > 1 {
            return Some(self.lend_whole_leaf(order, bookmark));
        }
        Some(vectorized!(self, self.lend_leaf(low, high, order, bookmark)))
    }

    fn first(&self, low: u64, high: u64, order: Order) -> Option<(u64, u64)> {
        vectorized!(self, self.first_entry(low, high, order))
    }

    fn count(&self, low: u64, high: u64) -> u64 {
        vectorized!(self, self.count_between(low, high))
    }

    fn select(&self, rank: u64) -> Option<(u64, u64)> {
        self.entry_of_rank(rank)
    }

    fn summarize(&self, low: u64, high: u64, value_type: ValueType, wanted: Wanted) -> Summary {
        match &self.summaries {
            Some(summaries) => self.summarize_subtrees(summaries, low, high),
            None => vectorized!(self, self.scan(low, high, value_type, wanted)),
        }
    }

    fn get_batch(&self, keys: &[u64], values: &mut [WriteOnly<u64>], found: &mut [WriteOnly<u8>]) {
        vectorized!(self, self.find_each(keys, values, found));
    }

    fn insert_batch(
        &mut self,
        keys: &[u64],
        values: &[u64],
        replaced: &mut dyn FnMut(u64),
    ) -> Result<(), BatchError> {
        vectorized!(self, self.insert_each(keys, values, replaced))
    }

    fn remove_batch(&mut self, keys: &[u64], removed: &mut dyn FnMut(u64)) {
        vectorized!(self, self.remove_each(keys, removed));
    }

    fn prefetch(&self, keys: &[u64]) {
        vectorized!(self, self.prefetch_leaves(keys));
    }

    #[cfg(feature = "testing")]
    fn validate(&self) {
        self.check_invariants();
    }
}
