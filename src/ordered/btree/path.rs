//! The way to the leaf that is being changed. It is kept, so that a change to a nearby key needs no
//! descent.

use super::Tree;
use super::node::{Edge, Step};
use crate::simd::{Simd, WIDTH, prefetch};

pub(super) struct Path {
    /// The last step. The [places](super::places) have those above it.
    pub(super) step: Step,
    /// The greatest key that leads to this path's leaf.
    pub(super) to: u64,
    /// The keys in `to - known + 1..=to` are known to lead to the leaf. If this is 0, none is.
    known: u64,
}

impl Path {
    pub(super) const NOWHERE: Self = Self { step: Step::ROOT, to: 0, known: 0 };
    const TO_ROOT: Self = Self { step: Step::ROOT, to: u64::MAX, known: u64::MAX };

    #[inline(always)]
    pub(super) fn leads_to(&self, key: u64) -> bool {
        // This tests both ends with one comparison. On random keys, each of two would often be
        // mispredicted.
        self.to.wrapping_sub(key) < self.known
    }

    /// Stops the path from being reused. Every change to the tree's shape must call this, and may
    /// still read the step afterwards, until the pools are compacted.
    #[inline(always)]
    pub(super) fn forget(&mut self) {
        self.known = 0;
    }
}

impl<S: Simd> Tree<S> {
    /// Points the path at the leaf for `key`, in a tree that has nodes, and returns its edge.
    #[inline(always)]
    pub(super) fn seek(&mut self, key: u64) -> Edge {
        if self.path.leads_to(key) {
            return self.edge_at(self.path.step);
        }
        if self.root.height() == 0 {
            self.path = Path::TO_ROOT;
            return self.root;
        }
        let edge = self.enter(self.leaf_parent_of(key), key);
        prefetch(&self.leaves[edge.node()]);
        edge
    }

    /// As [`seek`](Self::seek), after a change of shape near the path. The root is a branch.
    #[inline(always)]
    pub(super) fn seek_nearby(&mut self, key: u64) -> Edge {
        self.enter(self.lowest_branch(self.path.step.branch, key), key)
    }

    #[inline(always)]
    fn enter(&mut self, leaf_parent: u32, key: u64) -> Edge {
        let step = self.step_to(leaf_parent, key);
        let to = self.greatest_key_at(step);
        self.path = Path { step, to, known: (to - key).saturating_add(1) };
        self.branches[step.branch].edge(step.slot as usize)
    }

    #[inline(always)]
    pub(super) fn edge_at(&self, step: Step) -> Edge {
        if step.is_root() { self.root } else { self.branches[step.branch].edge(step.slot as usize) }
    }

    /// The step before this one on the way down, unless it is the first.
    #[inline(always)]
    pub(super) fn step_above(&self, step: Step) -> Option<Step> {
        self.places.get(step.branch).map(|place| place.step())
    }

    /// Records that the leaf at `step` has gained or lost keys.
    #[inline(always)]
    pub(super) fn recount(&mut self, mut step: Step, change: i64) {
        while let Some(above) = self.step_above(step) {
            let word = &mut self.branches[step.branch].values[step.slot as usize % WIDTH];
            *word = word.wrapping_add_signed(change);
            step = above;
        }
        self.root.0 = self.root.0.wrapping_add_signed(change);
    }
}
