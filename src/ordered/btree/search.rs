//! Finding keys: by value and by rank.

use super::Tree;
use super::node::{Edge, Node, Step};
use crate::simd::{Simd, WIDTH, prefetch};

impl<S: Simd> Tree<S> {
    #[inline(always)]
    pub(super) fn find(&self, key: u64) -> Option<u64> {
        if self.is_empty() {
            return None;
        }
        let mut edge = self.root;
        if edge.height() > 0 {
            edge = self.edge_towards(self.leaf_parent_of(key), key);
        }
        let leaf = &self.leaves[edge.node()];
        prefetch(leaf);
        let position = self.simd.rank(&leaf.keys, key);
        holds(leaf, edge, position, key).then(|| leaf.values[position % WIDTH])
    }

    /// The step from a branch towards `key`.
    #[inline(always)]
    pub(super) fn step_to(&self, branch: u32, key: u64) -> Step {
        #[cfg(feature = "testing")]
        crate::testing::count_work(1);
        Step { branch, slot: self.simd.rank(&self.branches[branch].keys, key) as u32 }
    }

    /// The lowest branch on the way to `key`, which starts to load. The root is a branch.
    #[inline(always)]
    pub(super) fn leaf_parent_of(&self, key: u64) -> u32 {
        // A low tree has no shortcuts, and its few branches stay in the cache.
        match self.root.height() {
            1 => self.root.node(),
            2 => self.edge_towards(self.root.node(), key).node(),
            _ => {
                let branch = self.lowest_branch(self.shortcuts.guess(key), key);
                prefetch(&self.branches[branch]);
                branch
            }
        }
    }

    /// The lowest branch on the way to `key`, searched for from any guess.
    #[inline(always)]
    pub(super) fn lowest_branch(&self, guess: u32, key: u64) -> u32 {
        let (mut branch, height) = self.climb(guess, key);
        for _ in 1..height {
            branch = self.edge_towards(branch, key).node();
        }
        branch
    }

    #[inline(always)]
    pub(super) fn edge_towards(&self, branch: u32, key: u64) -> Edge {
        self.branches[branch].edge(self.step_to(branch, key).slot as usize)
    }

    #[inline(always)]
    pub(super) fn count_between(&self, low: u64, high: u64) -> u64 {
        if self.is_empty() {
            return 0;
        }
        let through_high = match high.checked_add(1) {
            Some(above) => self.count_below(above),
            None => self.root.count(),
        };
        through_high - if low == 0 { 0 } else { self.count_below(low) }
    }

    #[inline(always)]
    fn count_below(&self, key: u64) -> u64 {
        let (mut edge, mut below) = (self.root, 0);
        for _ in 0..edge.height() {
            let branch = &self.branches[edge.node()];
            let slot = self.simd.rank(&branch.keys, key);
            below += branch.count_before(slot);
            edge = branch.edge(slot);
        }
        below + self.simd.rank(&self.leaves[edge.node()].keys, key) as u64
    }

    pub(super) fn entry_of_rank(&self, mut rank: u64) -> Option<(u64, u64)> {
        let mut edge = self.root;
        for _ in 0..edge.height() {
            edge = self.branches[edge.node()].edges(0..WIDTH).find(|child| {
                let is_inside = rank < child.count();
                rank -= if is_inside { 0 } else { child.count() };
                is_inside
            })?;
        }
        let leaf = &self.leaves[edge.node()];
        Some((leaf.keys[rank as usize], leaf.values[rank as usize]))
    }

    /// How many of a node's keys are at most `key`, where `len` are in use.
    #[inline(always)]
    pub(super) fn rank_through(&self, node: &Node, len: usize, key: u64) -> usize {
        match key.checked_add(1) {
            Some(above) => self.simd.rank(&node.keys, above),
            None => len,
        }
    }
}

/// Whether `key` is stored at its rank in a leaf. The length is checked because a stored `u64::MAX`
/// looks like padding.
#[inline(always)]
pub(super) fn holds(leaf: &Node, edge: Edge, position: usize, key: u64) -> bool {
    (leaf.keys[position % WIDTH] == key) & ((position as u64) < edge.count())
}
