//! Lending leaves to an iterator, one at a time.
//!
//! The plain way is to descend from the root for each leaf. Instead, the iterator keeps a
//! [`Bookmark`] in the leaves' parent, so it descends once for each parent and loads leaves ahead,
//! as a walk does.

use super::Tree;
use super::node::Edge;
use super::places::Place;
use super::walk::LOOKAHEAD;
use crate::Order;
use crate::ordered::engine::{Bookmark, Loan};
use crate::simd::{Simd, WIDTH, prefetch};

impl<S: Simd> Tree<S> {
    /// Lends a leaf that is neither the first nor the last of its bookmark. The range covers all
    /// of it, so there is nothing to search.
    #[inline(always)]
    pub(super) fn lend_whole_leaf(&self, order: Order, bookmark: &mut Bookmark) -> Loan<'_> {
        let (edge, reach) = self.take_leaf(order, bookmark);
        self.loan(edge, None, None, reach)
    }

    /// Lends the first leaf of a walk, as far as it is in the range.
    #[inline(always)]
    pub(super) fn lend_leaf(
        &self,
        low: u64,
        high: u64,
        order: Order,
        bookmark: &mut Bookmark,
    ) -> Loan<'_> {
        if self.is_empty() {
            return Loan { keys: &[], values: &[], reach: far_end(low, high, order) };
        }
        if self.root.height() == 0 {
            return self.loan(self.root, Some(low), Some(high), far_end(low, high, order));
        }
        let is_first = bookmark.left == 0;
        if is_first {
            *bookmark = self.bookmark(low, high, order);
        }
        let (edge, reach) = self.take_leaf(order, bookmark);
        let (cuts_below, cuts_above) = match order {
            Order::Ascending => (is_first, high < reach),
            Order::Descending => (low > reach, is_first),
        };
        self.loan(edge, cuts_below.then_some(low), cuts_above.then_some(high), reach)
    }

    /// Moves a bookmark past a leaf. Returns the leaf, and the farthest key that leads to it.
    #[inline(always)]
    fn take_leaf(&self, order: Order, bookmark: &mut Bookmark) -> (Edge, u64) {
        let Bookmark { node, slot, left, reach } = *bookmark;
        let (branch, slot) = (&self.branches[node], usize::from(slot));
        if usize::from(left) > LOOKAHEAD {
            prefetch(&self.leaves[branch.edge(step(slot, LOOKAHEAD, order)).node()]);
        }
        (bookmark.slot, bookmark.left) = (step(slot, 1, order) as u8, left - 1);
        let reach = match order {
            Order::Ascending => reach.min(branch.keys[slot % WIDTH]),
            Order::Descending if slot == 0 => reach,
            Order::Descending => branch.keys[(slot - 1) % WIDTH] + 1,
        };
        (branch.edge(slot), reach)
    }

    /// Finds the first leaves of a walk, and starts loading them.
    #[inline(always)]
    fn bookmark(&self, low: u64, high: u64, order: Order) -> Bookmark {
        let node = self.leaf_parent_of(far_end(high, low, order));
        let Place { from, to, .. } = self.places[node];
        let branch = &self.branches[node];
        let (first, last) = (self.simd.rank(&branch.keys, low), self.simd.rank(&branch.keys, high));
        let (slot, left) = (far_end(last, first, order), last - first + 1);
        for turn in 0..left.min(LOOKAHEAD) {
            prefetch(&self.leaves[branch.edge(step(slot, turn, order)).node()]);
        }
        Bookmark { node, slot: slot as u8, left: left as u8, reach: far_end(from, to, order) }
    }

    #[inline(always)]
    fn loan(&self, edge: Edge, low: Option<u64>, high: Option<u64>, reach: u64) -> Loan<'_> {
        let (leaf, run) = (&self.leaves[edge.node()], self.run_in(edge, low, high));
        Loan { keys: &leaf.keys[run.clone()], values: &leaf.values[run], reach }
    }
}

/// The end at which a walk finishes.
#[inline(always)]
fn far_end<T>(low: T, high: T, order: Order) -> T {
    if order == Order::Ascending { high } else { low }
}

#[inline(always)]
fn step(slot: usize, by: usize, order: Order) -> usize {
    if order == Order::Ascending { slot + by } else { slot.wrapping_sub(by) }
}
