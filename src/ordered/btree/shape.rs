//! Changes to the tree's shape that leave its contents alone.

use super::Tree;
use super::node::{Edge, Node, Step};
use super::places::Place;
use crate::memory::Shortage;
use crate::simd::{Simd, WIDTH, prefetch_lines};

/// A node with fewer entries than this looks for a neighbour to merge with.
pub(super) const SPARSE: usize = WIDTH * 3 / 8;

/// A merged node is left some room, so that it does not split again at once.
const MERGED: usize = WIDTH * 7 / 8;

impl<S: Simd> Tree<S> {
    /// Adds an empty node, and returns an edge to it. The caller fills it, and then summarizes it.
    pub(super) fn allocate(&mut self, height: usize) -> Result<Edge, Shortage> {
        let pool = self.pool_mut(height);
        pool.reserve(1)?;
        let span = pool.span() + 1;
        if span > Edge::MAX_NODE as usize || height > Edge::MAX_HEIGHT {
            return Err(Shortage::References);
        }
        if height > 0 {
            self.places.cover(span)?;
        }
        if let Some(summaries) = &mut self.summaries {
            summaries.cover(height, span)?;
        }
        let pool = self.pool_mut(height);
        let node = pool.allocate(Node::EMPTY)?;
        // A growing tree takes the node after this one next.
        let next = std::ptr::from_ref(&pool[node]).wrapping_add(1);
        prefetch_lines(next.cast(), size_of::<Node>() / 64);
        Ok(Edge::new(node, height, 0))
    }

    /// Makes the root the only child of a new one.
    pub(super) fn raise_root(&mut self) -> Result<(), Shortage> {
        let root = self.allocate(self.root.height() + 1)?.with_count(self.root.count());
        self.branches[root.node()].values[0] = self.root.0;
        self.root = root;
        self.resummarize(root);
        self.place_root();
        Ok(())
    }

    /// Splits the child at `step`, whose parent has room. See [`divide`](Self::divide).
    pub(super) fn split(
        &mut self,
        step: Step,
        keep: usize,
        bound: Option<u64>,
    ) -> Result<(), Shortage> {
        let slot = step.slot as usize;
        let right = self.allocate(self.branches[step.branch].edge(slot).height())?;
        let parent = &mut self.branches[step.branch];
        let (simd, bound_after) = (self.simd, parent.keys[slot]);
        vectorized!(self, {
            simd.shift_in(&mut parent.keys, slot + 1, bound_after);
            simd.shift_in(&mut parent.values, slot + 1, right.0);
        });
        self.divide(step, keep, bound);
        self.place_children(step.branch);
        Ok(())
    }

    /// Moves entries between the child at `step` and the next, until the first has `keep`. For
    /// leaves, `bound` may give the greatest key that is to lead to the first. By default that is
    /// its last key. If they are branches, their places are stale until `place_children` is called.
    pub(super) fn divide(&mut self, step: Step, keep: usize, bound: Option<u64>) {
        let slot = step.slot as usize;
        let parent = &self.branches[step.branch];
        let (edges, old_bound) = ([parent.edge(slot), parent.edge(slot + 1)], parent.keys[slot]);
        let lens = edges.map(|edge| self.len_of(edge));
        let height = edges[0].height();
        let simd = self.simd;
        let [left, right] = self.pool_mut(height).pair_mut(edges[0].node(), edges[1].node());

        if height > 0 && lens[1] > 0 {
            left.keys[lens[0] - 1] = old_bound;
        }
        if keep != lens[0] {
            simd.run(
                #[inline(always)]
                || Node::divide([left, right], lens, keep),
            );
        }
        let (bound, left_count) = if height == 0 {
            (bound.unwrap_or_else(|| left.keys[keep - 1]), keep as u64)
        } else {
            (std::mem::replace(&mut left.keys[keep - 1], u64::MAX), left.count_before(keep))
        };

        let right_count = edges[0].count() + edges[1].count() - left_count;
        let edges = [edges[0].with_count(left_count), edges[1].with_count(right_count)];
        let parent = &mut self.branches[step.branch];
        parent.keys[slot] = bound;
        parent.values[slot..slot + 2].copy_from_slice(&edges.map(|edge| edge.0));
        edges.into_iter().for_each(|edge| self.resummarize(edge));
    }

    /// Of the child at `step` and its smaller neighbour: the step to the left one of the two, and
    /// the neighbour's length.
    pub(super) fn smaller_neighbour(&self, step: Step) -> Option<(Step, usize)> {
        let before = Step { slot: step.slot.wrapping_sub(1), ..step };
        let left = self.len_at(step.branch, before.slot).map(|len| (before, len));
        let right = self.len_at(step.branch, step.slot + 1).map(|len| (step, len));
        left.into_iter().chain(right).min_by_key(|&(_, len)| len)
    }

    /// Frees the child at `step` if it is empty, or merges it with a neighbour if it is sparse and
    /// they fit. Says whether the parent lost a child.
    pub(super) fn tidy(&mut self, step: Step) -> bool {
        let edge = self.branches[step.branch].edge(step.slot as usize);
        let len = if edge.count() == 0 { 0 } else { self.len_of(edge) };
        if len == 0 {
            self.free_subtree(edge);
            self.unlink(step.branch, step.slot as usize..step.slot as usize + 1);
            return true;
        }
        let neighbour = if len < SPARSE { self.smaller_neighbour(step) } else { None };
        let Some((left, other)) = neighbour.filter(|(_, other)| len + other <= MERGED) else {
            return false;
        };
        self.divide(left, len + other, None);
        let slot = left.slot as usize;
        let parent = &mut self.branches[step.branch];
        parent.keys[slot] = parent.keys[slot + 1];
        let emptied = parent.edge(slot + 1);
        self.free_subtree(emptied);
        self.unlink(step.branch, slot + 1..slot + 2);
        true
    }

    /// Takes children out of a branch. Their keys then lead to a neighbour.
    pub(super) fn unlink(&mut self, branch: u32, slots: std::ops::Range<usize>) {
        let node = &mut self.branches[branch];
        node.remove(slots);
        node.keys[node.degree().saturating_sub(1)] = u64::MAX;
        self.place_children(branch);
    }

    /// Frees every node of a subtree without reading its leaves. It recurses once for each level.
    pub(super) fn free_subtree(&mut self, edge: Edge) {
        if edge.height() > 0 {
            for slot in 0..self.branches[edge.node()].degree() {
                self.free_subtree(self.branches[edge.node()].edge(slot));
            }
        }
        self.free(edge);
    }

    fn free(&mut self, edge: Edge) {
        self.pool_mut(edge.height()).free(edge.node());
        if edge.height() > 0 {
            self.places[edge.node()] = Place::NOWHERE;
            self.shortcuts.note_change();
        }
    }

    /// Ends a removal that freed nodes: lowers the root, and gives memory back.
    pub(super) fn finish_removal(&mut self) {
        self.path.forget();
        while self.root.height() > 0 && self.branches[self.root.node()].degree() == 1 {
            self.free(self.root);
            self.root = self.branches[self.root.node()].edge(0);
            self.place_root();
        }
        while let Some((from, to)) = self.branches.compact() {
            self.repoint(from, to, self.branches[to].edge(0).height() + 1);
        }
        while let Some((from, to)) = self.leaves.compact() {
            self.repoint(from, to, 0);
        }
        self.places.shrink(self.branches.span());
        self.tails.shrink(self.leaves.len());
        self.review_shortcuts();
        if let Some(summaries) = &mut self.summaries {
            summaries.shrink(self.leaves.span(), self.branches.span());
        }
    }

    /// Updates the edge to a node that the pool has moved. It finds the edge by searching for a key
    /// under the node.
    fn repoint(&mut self, from: u32, to: u32, height: usize) {
        let mut leftmost = Edge::new(to, height, 0);
        while leftmost.height() > 0 {
            leftmost = self.branches[leftmost.node()].edge(0);
        }
        let key = self.leaves[leftmost.node()].keys[0];

        let (mut edge, mut holder) = (self.root, None);
        while edge.height() > height {
            let branch = &self.branches[edge.node()];
            let slot = branch.keys.partition_point(|&bound| bound < key);
            (edge, holder) = (branch.edge(slot), Some((edge.node(), slot)));
        }
        debug_assert_eq!(edge.node(), from);
        let moved = Edge::new(to, height, edge.count());
        match holder {
            Some((branch, slot)) => self.branches[branch].values[slot] = moved.0,
            None => self.root = moved,
        }
        if height > 0 {
            self.place(moved, self.places[from]);
        }
        if let Some(summaries) = &mut self.summaries {
            summaries[moved] = summaries[Edge::new(from, height, 0)];
        }
    }

    /// The length of a branch's child, if there is one in that slot.
    pub(super) fn len_at(&self, branch: u32, slot: u32) -> Option<usize> {
        let word =
            self.branches[branch].values.get(slot as usize).filter(|&&word| word != u64::MAX)?;
        Some(self.len_of(Edge(*word)))
    }

    fn len_of(&self, edge: Edge) -> usize {
        match edge.height() {
            0 => edge.count() as usize,
            _ => self.branches[edge.node()].degree(),
        }
    }
}
