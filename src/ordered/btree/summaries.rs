//! The optional statistics of every subtree.
//!
//! Plainly, a query reads every value in its range. Here each node has a summary of the values
//! under it, so a query merges those of the subtrees that it covers whole, and reads only the two
//! leaves at its ends.
//!
//! - Summaries lie in tables beside the nodes, so a tree without them has nodes no larger.
//! - A new value is merged into the summaries on its path. Any other change computes them afresh
//!   from the level below, because subtracting a value would leave rounding errors in a sum of
//!   doubles, and could not restore a minimum or maximum.

use std::ops::{Index, IndexMut, Range};

use super::Tree;
use super::node::Edge;
use crate::memory::{Array, Shortage};
use crate::ordered::Config;
use crate::simd::{Scalar, Simd};
use crate::stats::{Accumulator, Summary};
use crate::{ValueType, Wanted, float_traps};

pub(super) struct Summaries {
    pub(super) value_type: ValueType,
    /// For leaves and for branches, by node.
    tables: [Array<Summary>; 2],
}

impl Summaries {
    pub(super) fn new(config: &Config) -> Self {
        Self { value_type: config.value_type, tables: [(); 2].map(|()| Array::new(&config.budget)) }
    }

    /// Makes room for `span` nodes of a height.
    pub(super) fn cover(&mut self, height: usize, span: usize) -> Result<(), Shortage> {
        let table = &mut self.tables[height.min(1)];
        table.resize(span.max(table.len()), Summary::EMPTY)
    }

    pub(super) fn shrink(&mut self, leaves: usize, branches: usize) {
        for (table, span) in self.tables.iter_mut().zip([leaves, branches]) {
            table.truncate(span);
            table.trim();
        }
    }

    pub(super) fn clear(&mut self) {
        self.tables.iter_mut().for_each(Array::clear);
    }
}

impl Index<Edge> for Summaries {
    type Output = Summary;

    fn index(&self, edge: Edge) -> &Summary {
        &self.tables[edge.height().min(1)][edge.node() as usize]
    }
}

impl IndexMut<Edge> for Summaries {
    fn index_mut(&mut self, edge: Edge) -> &mut Summary {
        &mut self.tables[edge.height().min(1)][edge.node() as usize]
    }
}

impl<S: Simd> Tree<S> {
    /// Records a value that the path's leaf has gained.
    #[inline(always)]
    pub(super) fn summarize_addition(&mut self, value: u64) {
        if self.summaries.is_some() {
            float_traps::masked(|| {
                let mut next = Some(self.path.step);
                while let Some(step) = next {
                    let edge = self.edge_at(step);
                    next = self.step_above(step);
                    if let Some(summaries) = &mut self.summaries {
                        let value_type = summaries.value_type;
                        summaries[edge].merge(&Summary::of(value, value_type), value_type);
                    }
                }
            });
        }
    }

    /// Records any other change to the path's leaf.
    #[inline(always)]
    pub(super) fn resummarize_path(&mut self) {
        if self.summaries.is_some() {
            let mut next = Some(self.path.step);
            while let Some(step) = next {
                self.resummarize(self.edge_at(step));
                next = self.step_above(step);
            }
        }
    }

    #[inline]
    pub(super) fn resummarize(&mut self, edge: Edge) {
        let Some(summaries) = &self.summaries else { return };
        let summary = float_traps::masked(|| self.summary_from_below(summaries, edge));
        if let Some(summaries) = &mut self.summaries {
            summaries[edge] = summary;
        }
    }

    pub(super) fn summary_from_below(&self, summaries: &Summaries, edge: Edge) -> Summary {
        match edge.height() {
            0 => self.summarize_leaf(summaries, edge, None, None),
            _ => self.summarize_children(summaries, edge, 0..self.branches[edge.node()].degree()),
        }
    }

    pub(super) fn summarize_subtrees(&self, summaries: &Summaries, low: u64, high: u64) -> Summary {
        match self.is_empty() {
            true => Summary::EMPTY,
            false => self.summarize_part(summaries, self.root, Some(low), Some(high)),
        }
    }

    /// The recursion follows the paths to the two limits, and is as deep as the tree is high.
    fn summarize_part(
        &self,
        summaries: &Summaries,
        edge: Edge,
        low: Option<u64>,
        high: Option<u64>,
    ) -> Summary {
        if edge.height() == 0 {
            return self.summarize_leaf(summaries, edge, low, high);
        }
        let branch = &self.branches[edge.node()];
        let [first, last] =
            [low, high].map(|limit| limit.map(|key| Scalar.rank(&branch.keys, key)));
        if let Some(slot) = first.filter(|_| first == last) {
            return self.summarize_part(summaries, branch.edge(slot), low, high);
        }
        let whole = first.map_or(0, |slot| slot + 1)..last.unwrap_or_else(|| branch.degree());
        let mut summary = self.summarize_children(summaries, edge, whole);
        for (slot, low, high) in [(first, low, None), (last, None, high)] {
            if let Some(slot) = slot {
                let part = self.summarize_part(summaries, branch.edge(slot), low, high);
                summary.merge(&part, summaries.value_type);
            }
        }
        summary
    }

    fn summarize_children(
        &self,
        summaries: &Summaries,
        edge: Edge,
        slots: Range<usize>,
    ) -> Summary {
        let mut summary = Summary::EMPTY;
        for child in self.branches[edge.node()].edges(slots) {
            summary.merge(&summaries[child], summaries.value_type);
        }
        summary
    }

    fn summarize_leaf(
        &self,
        summaries: &Summaries,
        edge: Edge,
        low: Option<u64>,
        high: Option<u64>,
    ) -> Summary {
        let value_type = summaries.value_type;
        self.simd.run(
            #[inline(always)]
            || {
                let values = &self.leaves[edge.node()].values[self.run_in(edge, low, high)];
                let mut accumulator = Accumulator::new(self.simd, value_type, Wanted::All);
                accumulator.add(values);
                accumulator.finish(|visit| visit(values))
            },
        )
    }
}
