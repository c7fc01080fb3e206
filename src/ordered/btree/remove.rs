//! Removing a key, or a range of keys.

use super::Tree;
use super::node::{Edge, Step};
use super::search::holds;
use super::shape::SPARSE;
use crate::ordered::engine::Engine;
use crate::simd::{Scalar, Simd, WIDTH};

impl<S: Simd> Tree<S> {
    #[inline(always)]
    pub(super) fn remove_key(&mut self, key: u64) -> Option<u64> {
        if self.is_empty() {
            return None;
        }
        let edge = self.seek(key);
        let leaf = &mut self.leaves[edge.node()];
        let position = self.simd.rank(&leaf.keys, key);
        if !holds(leaf, edge, position, key) {
            return None;
        }
        let value = leaf.values[position % WIDTH];
        self.simd.shift_out(&mut leaf.keys, position % WIDTH);
        self.simd.shift_out(&mut leaf.values, position % WIDTH);
        self.recount(self.path.step, -1);
        self.resummarize_path();
        if edge.count() <= SPARSE as u64 {
            self.tidy_path();
        }
        Some(value)
    }

    /// Frees or merges the path's sparse nodes, from the leaf up, for as long as a parent loses a
    /// child.
    #[inline(never)]
    fn tidy_path(&mut self) {
        if self.is_empty() {
            return self.clear();
        }
        let (mut step, leaves) = (self.path.step, self.leaves.len());
        while !step.is_root() && self.tidy(step) {
            step = self.places[step.branch].step();
        }
        if self.leaves.len() < leaves {
            self.finish_removal();
        }
    }

    pub(super) fn remove_between(&mut self, low: u64, high: u64) -> u64 {
        let before = self.root.count();
        if before > 0 {
            self.root = self.prune(self.root, low, high);
            if self.is_empty() { self.clear() } else { self.finish_removal() }
        }
        before - self.root.count()
    }

    /// Removes a range from a subtree, and returns its new edge. Only the children that hold the
    /// range's ends are entered: those between are detached whole.
    fn prune(&mut self, edge: Edge, low: u64, high: u64) -> Edge {
        let count = if edge.height() == 0 {
            let leaf = &mut self.leaves[edge.node()];
            let keys = &leaf.keys[..edge.count() as usize];
            let dropped = Scalar.rank(&leaf.keys, low)..keys.partition_point(|&key| key <= high);
            leaf.remove(dropped.clone());
            edge.count() - dropped.len() as u64
        } else {
            self.prune_branch(edge.node(), low, high)
        };
        self.resummarize(edge.with_count(count));
        edge.with_count(count)
    }

    fn prune_branch(&mut self, branch: u32, low: u64, high: u64) -> u64 {
        let [first, last] = [low, high].map(|key| Scalar.rank(&self.branches[branch].keys, key));
        if first + 1 < last {
            (first + 1..last).for_each(|slot| self.free_subtree(self.branches[branch].edge(slot)));
            self.unlink(branch, first + 1..last);
        }
        let ends = first..=last.min(first + 1);
        for slot in ends.clone() {
            let pruned = self.prune(self.branches[branch].edge(slot), low, high);
            self.branches[branch].values[slot] = pruned.0;
        }
        // Emptied children go first, so that nothing is merged with one.
        for emptied in [true, false] {
            for slot in ends.clone().rev() {
                let node = &self.branches[branch];
                if slot < node.degree() && (node.edge(slot).count() == 0) == emptied {
                    self.tidy(Step { branch, slot: slot as u32 });
                }
            }
        }
        let node = &self.branches[branch];
        node.count_before(node.degree())
    }
}
