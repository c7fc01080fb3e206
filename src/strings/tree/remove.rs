//! Deletion. Sparse neighbours merge, but never lend entries: that would take a new separator, for
//! which there might be no room.

use std::ops::Range;

use super::cursor::Cursor;
use super::node::{CAPACITY, Key};
use super::probe::Probe;
use super::search::Place;
use super::{Child, Node, Tree};
use crate::Order;
use crate::strings::KeyRange;

/// A node that holds less looks for a neighbour to merge with.
const SPARSE: usize = CAPACITY / 3;

/// A merged node holds no more, so that it does not split again at once.
const MERGED: usize = CAPACITY * 3 / 4;

impl Tree {
    pub(in crate::strings) fn remove(&mut self, key: &[u8]) -> Option<u64> {
        let mut cursor = Cursor::new();
        if self.len == 0 || self.locate(Probe::exact(key), &mut cursor) != Place::Stored {
            return None;
        }
        let (leaf, position) = cursor.at(self.leaf_depth);
        let value = self.nodes[leaf].value(position);
        self.remove_from_leaf(&cursor, 1);
        Some(value)
    }

    /// Removes a leaf's worth at a time, and returns the number of keys.
    pub(in crate::strings) fn remove_range(&mut self, range: KeyRange) -> u64 {
        let Range { start, end } = self.span(range).ranks();
        let mut remaining = (end - start) as usize;
        while remaining > 0 {
            let cursor = self.cursor_at(start);
            let (leaf, position) = cursor.at(self.leaf_depth);
            let count = remaining.min(self.nodes[leaf].len() - position);
            self.remove_from_leaf(&cursor, count);
            remaining -= count;
        }
        end - start
    }

    #[inline(always)]
    fn remove_from_leaf(&mut self, cursor: &Cursor, count: usize) {
        let (leaf, position) = cursor.at(self.leaf_depth);
        self.discard(leaf, position..position + count);
        self.recount(cursor, -(count as i32));
        if self.nodes[leaf].used() < SPARSE {
            self.shrink(cursor);
        }
    }

    #[inline(always)]
    fn discard(&mut self, node: u32, positions: Range<usize>) {
        let node = &mut self.nodes[node];
        if self.long_keys.len() > 0 {
            node.entries(positions.clone()).for_each(|(key, _)| self.long_keys.release(key));
        }
        node.remove(positions);
    }

    /// Drops or merges the nodes on the way that have become empty or sparse.
    fn shrink(&mut self, cursor: &Cursor) {
        if self.len == 0 {
            return self.clear();
        }
        for depth in (1..=self.leaf_depth).rev() {
            let (node, (parent, position)) =
                (&self.nodes[cursor.at(depth).0], cursor.at(depth - 1));
            if node.len() == 0 {
                self.drop_child(parent, position);
            } else if node.used() >= SPARSE {
                break;
            } else if !self.merge(parent, position + 1) {
                self.merge(parent, position);
            }
        }
        while self.leaf_depth > 0 && self.nodes[self.root].len() == 1 {
            self.nodes.free(self.root);
            self.root = self.nodes[self.root].child(0).node;
            self.leaf_depth -= 1;
        }
        while let Some((from, to)) = self.nodes.compact() {
            self.repoint(from, to);
        }
    }

    fn drop_child(&mut self, parent: u32, mut position: usize) {
        self.nodes.free(self.nodes[parent].child(position).node);
        if position == 0 && self.nodes[parent].len() > 1 {
            // The second child takes over the empty separator, and loses its own.
            let second = self.nodes[parent].child(1);
            self.nodes[parent].set_value(0, second);
            position = 1;
        }
        self.discard(parent, position..position + 1);
    }

    /// Moves a child's entries to the child before it, if both exist and the entries fit.
    fn merge(&mut self, parent: u32, position: usize) -> bool {
        let inner = &self.nodes[parent];
        if position == 0 || position == inner.len() {
            return false;
        }
        let (left, right) = (inner.child(position - 1), inner.child(position));
        let (first, second) = (&self.nodes[left.node], &self.nodes[right.node]);
        let is_leaf = first.is_leaf();
        let joint = if is_leaf { second.key(0) } else { inner.key(position) };
        let separator_growth = if is_leaf { 0 } else { joint.footprint() - Key::EMPTY.footprint() };
        if first.used() + second.used() + separator_growth > MERGED {
            return false;
        }

        let mut merged = Node::new(is_leaf);
        merged.append(first.entries(0..first.len()));
        merged.append([(joint, second.value(0))]);
        merged.append(second.entries(1..second.len()));
        if is_leaf {
            self.long_keys.release(inner.key(position));
        }
        self.nodes[left.node] = merged;
        self.refresh_heads(left.node);
        self.nodes.free(right.node);
        let inner = &mut self.nodes[parent];
        inner.set_value(position - 1, Child { node: left.node, keys: left.keys + right.keys });
        inner.remove(position..position + 1);
        true
    }

    /// Follows a node that the pool has moved, by searching for a key under it.
    fn repoint(&mut self, from: u32, to: u32) {
        if self.root == from {
            self.root = to;
            return;
        }
        let (probe, mut parent) = (Probe::exact(self.first_key(to, Order::Ascending)), self.root);
        loop {
            let position = self.route(&self.nodes[parent], probe);
            let child = self.nodes[parent].child(position);
            if child.node == from {
                return self.nodes[parent].set_value(position, Child { node: to, ..child });
            }
            parent = child.node;
        }
    }
}
