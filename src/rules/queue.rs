//! The newest rules of a large set, which wait a few insertions before they enter the tree.
//!
//! The way to a rule's place is a chain of cache misses: its node, the bounds of the node's blocks,
//! and a block. Each insertion starts one of these for each waiting rule, so that all are hidden
//! behind the parsing of the next. Meanwhile an event checks the waiting rules one by one.

use super::edge::Edge;
use super::entry::Anchor;
use super::event::Cell;
use super::plan::Shortlist;
use super::record::{Filing, Target};
use super::tree::{Node, Searcher};
use crate::Flow;

/// Fewer rules than this stay in the cache, and have nothing to wait for.
pub(super) const LARGE_SET: usize = 8192;

/// A rule of one clause, whose route starts with one edge.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) id: u64,
    pub(super) conditions: Shortlist,
    target: Target,
    edge: Edge,
    /// Where it belongs in the list beyond the edge.
    anchor: Anchor,
}

impl Arrival {
    /// `None` if the clause's route does not start as it must.
    pub(super) fn new(filing: &Filing, conditions: Shortlist) -> Option<Self> {
        let edge = Edge::of(filing.condition(filing.route.step(0)?))?;
        let anchor = Anchor::of(filing, 1);
        Some(Self { id: filing.id(), conditions, target: filing.target, edge, anchor })
    }
}

/// Newest first.
#[derive(Default)]
pub(super) struct Queue([Option<Arrival>; 3]);

impl Queue {
    /// The rule that must enter the tree before another can wait.
    pub(super) fn due(&self) -> Option<Arrival> {
        self.0[2]
    }

    /// Takes a rule in, and drops the one that was due.
    pub(super) fn push(&mut self, arrival: Arrival, root: &Node) {
        let [second, third, _] = self.0;
        self.0 = [Some(arrival), second, third];
        root.prefetch_edge(arrival.edge);
        if let Some(list) = second.and_then(|second| root.list_beyond(second.edge)) {
            list.prefetch();
        }
        if let Some(Arrival { edge, anchor, .. }) = third
            && let Some(list) = root.list_beyond(edge)
        {
            list.prefetch_place(anchor);
        }
    }

    pub(super) fn remove(&mut self, id: u64) {
        self.0.iter_mut().for_each(|place| _ = place.take_if(|arrival| arrival.id == id));
    }

    #[inline(always)]
    pub(super) fn search<'a>(&self, cells: &[Cell], searcher: &mut impl Searcher<'a>) -> Flow {
        let mut reached = self.0.iter().flatten().filter(|arrival| arrival.edge.admits(cells));
        reached.try_for_each(|arrival| searcher.run(&[arrival.target]))
    }

    #[cfg(feature = "testing")]
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        self.0.iter().flatten().map(|arrival| arrival.target)
    }
}
