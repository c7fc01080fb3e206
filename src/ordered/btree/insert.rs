//! Storing keys, and choosing how to make room for them.
//!
//! Plainly, a full leaf splits in half. That leaves nodes about two thirds full on random keys, and
//! half full on ascending ones. So a full leaf first looks at the new key:
//!
//! - If it seems to extend a series, the leaf is cut at the key, so that the series leaves full
//!   leaves behind it.
//! - Otherwise the leaf shares its keys with a neighbour that has room, and splits in half only if
//!   there is none. So does a full branch.

use super::Tree;
use super::node::{Edge, Step};
use super::search::holds;
use crate::Result;
use crate::memory::Shortage;
use crate::simd::{Simd, WIDTH};

/// A full leaf passes keys to a neighbour that has at most this many, rather than split. That
/// keeps leaves about four fifths full on random keys, against two thirds.
const ROOMY_LEAF: usize = WIDTH * 3 / 4;

/// The same for branches, which fill up too seldom for the work to matter.
const ROOMY_BRANCH: usize = WIDTH * 7 / 8;

impl<S: Simd> Tree<S> {
    /// The rest of an insertion that is no append to the last leaf changed. It is out of line so
    /// that such an append saves no registers.
    #[inline(never)]
    pub(super) fn insert_elsewhere(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        if self.append_to_tail(key, value) {
            return Ok(None);
        }
        vectorized!(self, self.store(key, move |_| Ok(value)))
    }

    /// Stores what `update` makes of the key's present value, which is returned.
    #[inline(always)]
    pub(super) fn store(
        &mut self,
        key: u64,
        update: impl FnOnce(Option<u64>) -> Result<u64>,
    ) -> Result<Option<u64>> {
        if self.is_empty() {
            return self.store_first(key, update(None)?);
        }
        let edge = self.seek(key);
        let leaf = &mut self.leaves[edge.node()];
        let position = self.simd.rank(&leaf.keys, key);
        if holds(leaf, edge, position, key) {
            let stored = &mut leaf.values[position % WIDTH];
            let old = std::mem::replace(stored, update(Some(*stored))?);
            self.resummarize_path();
            return Ok(Some(old));
        }

        let value = update(None)?;
        let (mut edge, mut position) = (edge, position);
        while edge.count() == WIDTH as u64 || self.root.count() == Edge::MAX_COUNT {
            self.make_room(key, position)?;
            edge = self.seek_nearby(key);
            position = self.simd.rank(&self.leaves[edge.node()].keys, key);
        }
        let leaf = &mut self.leaves[edge.node()];
        self.simd.shift_in(&mut leaf.keys, position % WIDTH, key);
        self.simd.shift_in(&mut leaf.values, position % WIDTH, value);
        self.tails.note_key(key, self.path.step, position as u64 == edge.count());
        Ok(self.inserted(value))
    }

    /// Appends as many keys as the last leaf will take.
    #[inline(always)]
    pub(super) fn fill_last_leaf(&mut self, keys: &[u64], values: &[u64]) -> Result<usize> {
        self.store(keys[0], |_| Ok(values[0]))?;
        // After deletions, later keys may belong to a later leaf than the first did.
        if self.path.to < u64::MAX {
            return Ok(1);
        }
        let edge = self.edge_at(self.path.step);
        let len = edge.count() as usize;
        let countable = (Edge::MAX_COUNT - self.root.count()) as usize;
        let more = (keys.len() - 1).min(WIDTH - len).min(countable);
        let leaf = &mut self.leaves[edge.node()];
        leaf.keys[len..][..more].copy_from_slice(&keys[1..][..more]);
        leaf.values[len..][..more].copy_from_slice(&values[1..][..more]);
        self.recount(self.path.step, more as i64);
        self.resummarize_path();
        Ok(1 + more)
    }

    #[inline(always)]
    fn inserted(&mut self, value: u64) -> Option<u64> {
        self.recount(self.path.step, 1);
        self.summarize_addition(value);
        None
    }

    #[cold]
    fn store_first(&mut self, key: u64, value: u64) -> Result<Option<u64>> {
        self.root = self.allocate(0)?;
        let leaf = &mut self.leaves[self.root.node()];
        (leaf.keys[0], leaf.values[0]) = (key, value);
        self.resummarize(self.root);
        self.seek(key);
        Ok(self.inserted(value))
    }

    /// Does one split or one move of keys towards making room for `key`, whose rank in the path's
    /// full leaf is `position`. The caller repeats it until there is room. No step changes the
    /// contents, so one that fails needs no undoing.
    #[inline(never)]
    fn make_room(&mut self, key: u64, position: usize) -> Result<(), Shortage> {
        if self.root.count() == Edge::MAX_COUNT {
            return Err(Shortage::References);
        }
        let series_end = self.end_of_series(key, position);
        let is_last_leaf = self.path.to == u64::MAX;
        // With summaries, no key is appended without a search.
        if self.summaries.is_none() {
            let is_tail = series_end.is_some() && position > 0 && !is_last_leaf;
            let gap = is_tail.then(|| self.gap_after(key, position));
            self.tails.note_full_leaf(gap, self.leaves.len());
        }
        self.path.forget();

        let step = self.path.step;
        let is_relieved = match series_end {
            Some((keep, bound)) => self.pass_rest_on(keep, bound),
            None => self.share_with_neighbour(step, ROOMY_LEAF),
        };
        match series_end {
            _ if is_relieved => Ok(()),
            _ if !self.has_room(step) => {
                self.make_room_above(step, is_last_leaf && series_end.is_some())
            }
            Some((keep, bound)) => self.split(step, keep, Some(bound)),
            None => self.split(step, WIDTH / 2, None),
        }
    }

    /// As [`make_room`](Self::make_room), for the full branch that holds `step`. When keys are being
    /// appended to the whole tree, the branches that they leave behind stay full.
    fn make_room_above(&mut self, step: Step, is_appending: bool) -> Result<(), Shortage> {
        match self.step_above(step) {
            None => self.raise_root()?,
            Some(step) if !is_appending && self.share_with_neighbour(step, ROOMY_BRANCH) => (),
            Some(step) if !self.has_room(step) => return self.make_room_above(step, is_appending),
            Some(step) => {
                self.split(step, if is_appending { WIDTH - 1 } else { WIDTH / 2 }, None)?
            }
        }
        self.review_shortcuts();
        Ok(())
    }

    /// Whether the child at `step` can have a new neighbour.
    fn has_room(&self, step: Step) -> bool {
        !step.is_root() && !self.branches[step.branch].is_full()
    }

    /// If `key` seems to extend an ascending or descending series, says where to cut the leaf so
    /// that the series goes on filling whole leaves: the keys to keep, and the left leaf's bound.
    ///
    /// A series is assumed when the unused gap ahead of the key is wider than the range of the
    /// leaf's keys behind it. That also finds series which interleave, such as (sensor, time).
    fn end_of_series(&self, key: u64, position: usize) -> Option<(usize, u64)> {
        let keys = &self.leaves[self.edge_at(self.path.step).node()].keys;
        let (first, last) = (keys[0], keys[WIDTH - 1]);
        match position {
            0 => (key - self.least_key_at(self.path.step) > last - key).then(|| (0, first - 1)),
            WIDTH => (self.path.to - key > key - first).then_some((WIDTH, last)),
            _ if position >= WIDTH / 2 && keys[position] - key > key - first => {
                Some((position, keys[position] - 1))
            }
            _ => None,
        }
    }

    /// How far it is from `key` to the next key of the path's full leaf, or else to its bound.
    fn gap_after(&self, key: u64, position: usize) -> u64 {
        let keys = &self.leaves[self.edge_at(self.path.step).node()].keys;
        keys.get(position).unwrap_or(&self.path.to) - key
    }

    /// Gives the keys beyond a series to the next leaf, if they fit there. A leaf of their own
    /// would be nearly empty, and some inputs would make one for each key.
    fn pass_rest_on(&mut self, keep: usize, bound: u64) -> bool {
        let step = self.path.step;
        let fits = !step.is_root()
            && (1..WIDTH).contains(&keep)
            && self.len_at(step.branch, step.slot + 1).is_some_and(|len| len <= keep);
        if fits {
            self.divide(step, keep, Some(bound));
        }
        fits
    }

    fn share_with_neighbour(&mut self, step: Step, roomy: usize) -> bool {
        if step.is_root() {
            return false;
        }
        match self.smaller_neighbour(step) {
            Some((left, len)) if len <= roomy => {
                self.divide(left, (WIDTH + len) / 2, None);
                self.place_children(step.branch);
                true
            }
            _ => false,
        }
    }
}
