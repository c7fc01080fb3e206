//! Reading ranges. Both ends are found first, so a walk compares no keys.

use std::ops::Range;

use super::cursor::Cursor;
use super::node::MAX_ENTRIES;
use super::{Node, Tree};
use crate::strings::KeyRange;
use crate::{Flow, Order};

/// A range whose ends have been found.
pub(crate) struct Span<'a> {
    tree: &'a Tree,
    ends: Option<[Cursor; 2]>,
}

impl Tree {
    pub(in crate::strings) fn span(&self, range: KeyRange) -> Span<'_> {
        let ends = (self.len > 0).then(|| self.seek([range.start, range.end]));
        Span { tree: self, ends: ends.filter(|[start, end]| start.is_before(end)) }
    }
}

impl<'a> Span<'a> {
    /// The ranks of its keys.
    pub(in crate::strings) fn ranks(&self) -> Range<u64> {
        let Some([start, end]) = &self.ends else { return 0..0 };
        self.tree.rank_of(start)..self.tree.rank_of(end)
    }

    #[inline]
    pub(in crate::strings) fn walk(
        &self,
        order: Order,
        mut visit: impl FnMut(&'a [u8], u64) -> Flow,
    ) -> Flow {
        let long_keys = &self.tree.long_keys;
        self.walk_leaves(order, &mut |leaf, positions| {
            let mut entries = leaf.entries(positions);
            let visit = |(key, value)| visit(long_keys.bytes(key), value);
            match order {
                Order::Ascending => entries.try_for_each(visit),
                Order::Descending => entries.rev().try_for_each(visit),
            }
        })
    }

    /// Visits the values in ascending runs.
    pub(in crate::strings) fn walk_values(&self, mut visit: impl FnMut(&[u64])) {
        let mut buffer = [0; MAX_ENTRIES];
        let _ = self.walk_leaves(Order::Ascending, &mut |leaf, positions| {
            let run = &mut buffer[..positions.len()];
            run.iter_mut().zip(positions).for_each(|(value, at)| *value = leaf.value(at));
            visit(run);
            Flow::Continue(())
        });
    }

    /// Visits each leaf's part of the range, which may be empty at the ends.
    fn walk_leaves(
        &self,
        order: Order,
        visit: &mut dyn FnMut(&'a Node, Range<usize>) -> Flow,
    ) -> Flow {
        let Some([start, end]) = &self.ends else { return Flow::Continue(()) };
        let Tree { nodes, leaf_depth, .. } = self.tree;
        let (low, high) = (start.at(*leaf_depth), end.at(*leaf_depth));
        let (mut cursor, first, last) = match order {
            Order::Ascending => (*start, low.0, high.0),
            Order::Descending => (*end, high.0, low.0),
        };
        // While one leaf is visited the next one's entries load, and the header of the one after,
        // which says where its entries are.
        let mut advance = || {
            let moved = cursor.at(*leaf_depth).0 != last && self.tree.next_leaf(&mut cursor, order);
            moved.then(|| cursor.at(*leaf_depth).0).inspect(|&leaf| nodes[leaf].prefetch_header())
        };
        let mut leaves = [Some(first), advance()];
        while let [Some(leaf), next] = leaves {
            leaves = [next, advance()];
            next.inspect(|&next| nodes[next].prefetch_entries());
            let from = if leaf == low.0 { low.1 } else { 0 };
            let to = if leaf == high.0 { high.1 } else { nodes[leaf].len() };
            visit(&nodes[leaf], from..to)?;
        }
        Flow::Continue(())
    }
}
