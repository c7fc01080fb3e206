//! A table of the leaves in which series end, for streams of keys such as (sensor, time).
//!
//! Each key of such a stream goes at the end of its series' last leaf, its *tail*. The last
//! [path](super::path) finds that for one series only. For many, a hash of the bits that name the
//! series picks a cell, which holds the step to the leaf where a key with those bits was last
//! appended. That is a guess, which [`append`](super::append) checks.
//!
//! The tree is not told how keys are packed, so it learns from the leaves that fill up:
//!
//! - A series is followed by a gap, up to the next one. Keys that are further apart than the least
//!   such gap differ above its highest bit, so the bits below that are left out of the hash.
//! - The table exists only while most of those leaves are tails. Other keys pay nothing for it.

use super::node::Step;
use crate::memory::{Array, Budget};
use crate::simd::WIDTH;

/// The table is reviewed each time that this many leaves have filled up.
const PERIOD: u8 = 128;

/// A series needs a leaf to itself to be found here, so a smaller tree has up to a cell for each leaf.
const MOST_CELLS: usize = 1 << 17;

pub(super) struct Tails {
    /// None, or a power of two. Each is a step, as `branch * WIDTH + slot`.
    cells: Array<u32>,
    /// How many low bits of a key are left out of the hash.
    shift: u8,
    /// In this period: the leaves that filled up, the tails among them, and the highest bit of the
    /// least gap after one of those.
    filled: u8,
    tails: u8,
    least_gap: u8,
}

impl Tails {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { cells: Array::new(budget), shift: 0, filled: 0, tails: 0, least_gap: u8::MAX }
    }

    #[inline(always)]
    pub(super) fn guess(&self, key: u64) -> Option<Step> {
        if self.cells.is_empty() {
            return None;
        }
        let (word, width) = (self.cells[self.cell_of(key)], WIDTH as u32);
        Some(Step { branch: word / width, slot: word % width })
    }

    /// Takes note that `key` was stored in the leaf at `step`, and whether it is the last there.
    #[inline(always)]
    pub(super) fn note_key(&mut self, key: u64, step: Step, is_last: bool) {
        if !self.cells.is_empty() && is_last {
            let at = self.cell_of(key);
            self.cells[at] = step.branch.wrapping_mul(WIDTH as u32) + step.slot;
        }
    }

    /// The golden ratio spreads consecutive numbers evenly, and others as if at random.
    #[inline(always)]
    fn cell_of(&self, key: u64) -> usize {
        let hash = (key >> self.shift).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.cells.len() as u128) >> 64) as usize
    }

    /// Takes note that one of the tree's `leaves` has filled up. If it is a tail with another series
    /// after it, `gap` is the distance to that.
    pub(super) fn note_full_leaf(&mut self, gap: Option<u64>, leaves: usize) {
        if let Some(bit) = gap.and_then(u64::checked_ilog2) {
            (self.tails, self.least_gap) = (self.tails + 1, self.least_gap.min(bit as u8));
        }
        self.filled += 1;
        if self.filled == PERIOD {
            self.review(leaves);
            (self.filled, self.tails, self.least_gap) = (0, 0, u8::MAX);
        }
    }

    fn review(&mut self, leaves: usize) {
        // Another shift makes every guess wrong. So both rules have a margin, to keep a stream that
        // is near a limit from crossing it again and again.
        let needed = if self.cells.is_empty() { PERIOD / 2 } else { PERIOD / 8 };
        if self.tails < needed {
            return self.cells.clear();
        }
        if !(self.shift..self.shift + 8).contains(&self.least_gap) {
            self.shift = self.least_gap.saturating_sub(1);
        }
        let len = Self::len_for(leaves);
        if len > self.cells.len()
            && let Ok(cells) = Array::filled(len, 0, self.cells.budget())
        {
            self.cells = cells;
        }
    }

    fn len_for(leaves: usize) -> usize {
        (leaves / 2).next_power_of_two().min(MOST_CELLS)
    }

    /// Drops a table that is far too large for the leaves that are left.
    pub(super) fn shrink(&mut self, leaves: usize) {
        if self.cells.len() > 2 * Self::len_for(leaves) {
            self.cells.clear();
        }
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
        (self.filled, self.tails, self.least_gap) = (0, 0, u8::MAX);
    }
}
