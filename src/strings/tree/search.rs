//! Finding keys.
//!
//! A descent never looks at the bytes that nodes skip. A stored key has them, so it is found
//! anyway. For any other key, one comparison in the leaf shows whether the descent went astray,
//! and where.

use std::cmp::Ordering;

use super::cursor::Cursor;
use super::probe::{Probe, common_prefix};
use super::{Node, Tree};
use crate::Order;
use crate::strings::key_range::Cut;

/// How many keys [`Tree::prefetch`] takes down the tree together.
pub(in crate::strings) const GROUP: usize = 16;

/// What a search found at its cursor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Stored,
    /// The key would go here.
    Gap,
    /// It would go here, but it has only `shared` of the bytes that some nodes on the way skip.
    Outside {
        shared: usize,
    },
}

impl Tree {
    #[inline]
    pub(in crate::strings) fn get(&self, key: &[u8]) -> Option<u64> {
        let mut node = self.root;
        for _ in 0..self.leaf_depth {
            node = self.step_down(&self.nodes[node], Probe::exact(key)).1;
        }
        self.get_in(node, key)
    }

    /// Looks for a key in the leaf to which it leads.
    #[inline(always)]
    pub(in crate::strings) fn get_in(&self, leaf: u32, key: &[u8]) -> Option<u64> {
        let leaf = (self.len > 0).then(|| &self.nodes[leaf])?;
        self.search(leaf, Probe::exact(key)).ok().map(|position| leaf.value(position))
    }

    /// The leaves of up to [`GROUP`] keys, brought into the cache with the misses overlapping.
    pub(in crate::strings) fn prefetch(&self, keys: &[&[u8]]) -> [u32; GROUP] {
        let mut nodes = [self.root; GROUP];
        for _ in 0..self.leaf_depth {
            for (node, key) in nodes.iter_mut().zip(keys) {
                *node = self.step_down(&self.nodes[*node], Probe::exact(key)).1;
            }
        }
        if self.leaf_depth > 0 {
            for (&leaf, key) in nodes.iter().zip(keys) {
                self.nodes[leaf].ties(Probe::exact(key));
            }
        }
        nodes
    }

    /// The first entry of a walk that starts at a cut.
    pub(in crate::strings) fn beside(&self, cut: Cut, order: Order) -> Option<(&[u8], u64)> {
        let mut cursor = (self.len > 0).then(|| self.seek(cut))?;
        loop {
            let (leaf, position) = cursor.at(self.leaf_depth);
            let position = position.wrapping_sub(usize::from(order == Order::Descending));
            if position < self.nodes[leaf].len() {
                return Some(self.entry(leaf, position));
            }
            if !self.next_leaf(&mut cursor, order) {
                return None;
            }
        }
    }

    /// The entry with `rank` keys below it, where `rank < len`.
    pub(in crate::strings) fn select(&self, rank: u64) -> (&[u8], u64) {
        let (leaf, position) = self.cursor_at(rank).at(self.leaf_depth);
        self.entry(leaf, position)
    }

    fn entry(&self, leaf: u32, position: usize) -> (&[u8], u64) {
        (self.key(&self.nodes[leaf], position), self.nodes[leaf].value(position))
    }

    /// Puts the cursor at the first key that is not below the probe. The tree is not empty.
    #[inline(always)]
    pub(super) fn locate(&self, probe: Probe, cursor: &mut Cursor) -> Place {
        let (mut node, mut skipped) = (self.root, 0);
        for depth in 0..self.leaf_depth {
            let inner = &self.nodes[node];
            let (position, child) = self.step_down(inner, probe);
            cursor.set(depth, node, position);
            (node, skipped) = (child, skipped.max(inner.skip()));
        }
        let leaf = &self.nodes[node];
        let found = self.search(leaf, probe);
        let (Ok(position) | Err(position)) = found;
        cursor.set(self.leaf_depth, node, position);
        if found.is_ok() {
            return Place::Stored;
        }
        let neighbour = self.key(leaf, position.saturating_sub(1));
        if probe.key.starts_with(&neighbour[..skipped.max(leaf.skip())]) {
            return Place::Gap;
        }
        self.correct(probe, neighbour, cursor)
    }

    /// The cursor at a cut. The tree is not empty.
    pub(super) fn seek(&self, cut: Cut) -> Cursor {
        let mut cursor = Cursor::new();
        let probe = match cut {
            Cut::Before(key) | Cut::After(key) => Probe::exact(key),
            Cut::AfterPrefix(prefix) => Probe::past_prefix(prefix),
        };
        if self.locate(probe, &mut cursor) == Place::Stored && matches!(cut, Cut::After(_)) {
            let (leaf, position) = cursor.at(self.leaf_depth);
            cursor.set(self.leaf_depth, leaf, position + 1);
        }
        cursor
    }

    /// The descent was right until the first node that skips a byte which the probe lacks. All of
    /// that node's keys are on the same side of the probe as `neighbour`, which is one of them.
    fn correct(&self, probe: Probe, neighbour: &[u8], cursor: &mut Cursor) -> Place {
        let shared = common_prefix(probe.key, neighbour);
        let astray = |&depth: &usize| self.nodes[cursor.at(depth).0].skip() > shared;
        let depth = (0..self.leaf_depth).find(astray).unwrap_or(self.leaf_depth);
        let is_above = probe.order_of(neighbour).is_lt();
        let order = if is_above { Order::Descending } else { Order::Ascending };
        self.enter(cursor, cursor.at(depth).0, depth, order);
        Place::Outside { shared }
    }

    /// The position and reference of the child to which a probe leads, which starts loading.
    #[inline(always)]
    fn step_down(&self, inner: &Node, probe: Probe) -> (usize, u32) {
        let position = self.route(inner, probe);
        let child = inner.child(position).node;
        self.nodes[child].prefetch_slots();
        (position, child)
    }

    #[inline(always)]
    pub(super) fn route(&self, inner: &Node, probe: Probe) -> usize {
        self.search(inner, probe).unwrap_or_else(|above| above.saturating_sub(1))
    }

    /// As `binary_search`.
    #[inline(always)]
    fn search(&self, node: &Node, probe: Probe) -> Result<usize, usize> {
        let mut ties = node.ties(probe);
        while !ties.is_empty() {
            let middle = ties.start.midpoint(ties.end);
            match probe.order_of(self.key(node, middle)) {
                Ordering::Less => ties.start = middle + 1,
                Ordering::Equal => return Ok(middle),
                Ordering::Greater => ties.end = middle,
            }
        }
        Err(ties.start)
    }
}
