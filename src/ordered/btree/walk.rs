//! Walking a range of keys. Leaves have no links: a walk takes them from their parent, which lets
//! it load several ahead, and descends again for each parent.

use std::ops::Range;

use super::Tree;
use super::node::{Edge, Node};
use super::places::Place;
use crate::ordered::engine::Engine;
use crate::ordered::engine::RunVisitor;
use crate::simd::{Simd, prefetch};
use crate::stats::{Accumulator, Summary};
use crate::{Flow, Order, ValueType, Wanted};

/// How many leaves a walk loads ahead of the one that it reads.
pub(super) const LOOKAHEAD: usize = 8;

impl<S: Simd> Tree<S> {
    #[inline(always)]
    pub(super) fn walk_runs(
        &self,
        low: u64,
        high: u64,
        order: Order,
        visit: &mut RunVisitor,
    ) -> Flow {
        self.for_each_leaf(low, high, order, prefetch, |leaf, run| {
            visit(&leaf.keys[run.clone()], &leaf.values[run])
        })
    }

    #[inline(always)]
    pub(super) fn first_entry(&self, low: u64, high: u64, order: Order) -> Option<(u64, u64)> {
        let mut entry = None;
        let _ = self.for_each_leaf(
            low,
            high,
            order,
            |_| (),
            |leaf, run| {
                let position = if order == Order::Ascending { run.start } else { run.end - 1 };
                entry = Some((leaf.keys[position], leaf.values[position]));
                Flow::Break(())
            },
        );
        entry
    }

    #[inline(always)]
    pub(super) fn scan(
        &self,
        low: u64,
        high: u64,
        value_type: ValueType,
        wanted: Wanted,
    ) -> Summary {
        let mut accumulator = Accumulator::new(self.simd, value_type, wanted);
        let _ = self.for_each_leaf(
            low,
            high,
            Order::Ascending,
            |leaf| prefetch(&leaf.values),
            #[inline(always)]
            |leaf, run| {
                accumulator.add(&leaf.values[run]);
                Flow::Continue(())
            },
        );
        accumulator.finish(move |visit| self.walk_values(low, high, visit))
    }

    /// Visits each leaf that has keys in `low..=high`, with their positions. `load` is called on a
    /// leaf some time before.
    #[inline(always)]
    fn for_each_leaf(
        &self,
        mut low: u64,
        mut high: u64,
        order: Order,
        load: impl Fn(&Node),
        mut visit: impl FnMut(&Node, Range<usize>) -> Flow,
    ) -> Flow {
        if self.root.height() == 0 {
            let run =
                if self.is_empty() { 0..0 } else { self.run_in(self.root, Some(low), Some(high)) };
            return match run.is_empty() {
                true => Flow::Continue(()),
                false => visit(&self.leaves[self.root.node()], run),
            };
        }
        let ascending = order == Order::Ascending;
        loop {
            let node = self.leaf_parent_of(if ascending { low } else { high });
            let Place { from, to, .. } = self.places[node];
            let branch = &self.branches[node];
            let (first, last) =
                (self.simd.rank(&branch.keys, low), self.simd.rank(&branch.keys, high));
            let slot_at = |turn: usize| if ascending { first + turn } else { last - turn };
            let leaf_at = |turn: usize| &self.leaves[branch.edge(slot_at(turn)).node()];
            let turns = last - first + 1;

            (0..turns.min(LOOKAHEAD)).for_each(|turn| load(leaf_at(turn)));
            for turn in 0..turns {
                if turn + LOOKAHEAD < turns {
                    load(leaf_at(turn + LOOKAHEAD));
                }
                let slot = slot_at(turn);
                let cut_below = (slot == first && low > from).then_some(low);
                let cut_above = (slot == last && high < to).then_some(high);
                let run = self.run_in(branch.edge(slot), cut_below, cut_above);
                if !run.is_empty() {
                    visit(leaf_at(turn), run)?;
                }
            }

            match order {
                Order::Ascending if to < high => low = to + 1,
                Order::Descending if from > low => high = from - 1,
                _ => return Flow::Continue(()),
            }
        }
    }

    /// The positions of a leaf's keys between two optional limits.
    #[inline(always)]
    pub(super) fn run_in(&self, edge: Edge, low: Option<u64>, high: Option<u64>) -> Range<usize> {
        let leaf = &self.leaves[edge.node()];
        let mut run = 0..edge.count() as usize;
        if let Some(low) = low {
            prefetch(&leaf.keys);
            run.start = self.simd.rank(&leaf.keys, low);
        }
        if let Some(high) = high {
            prefetch(&leaf.keys);
            run.end = self.rank_through(leaf, run.end, high);
        }
        run
    }
}
