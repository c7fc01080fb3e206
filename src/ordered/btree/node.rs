//! The one node layout of the B+-tree: 32 keys, then 32 words, in eight cache lines.
//!
//! ```text
//! branch  keys    17  42  MAX  MAX ...    child i holds the keys above keys[i-1], up to keys[i]
//!         values  e0  e1  e2   MAX ...    edges
//!                      |
//! leaf    keys        20  25  31  MAX ...
//!         values      v0  v1  v2  MAX ...
//! ```
//!
//! Invariants:
//! - Unused slots hold `u64::MAX`, so a search needs no length. A branch's last child also has that
//!   as its key, and no other child does.
//! - A node has no header. A leaf's length is the count in the edge that leads to it.
//! - No node is empty, and all leaves are at height 0.

use std::ops::Range;

use crate::simd::WIDTH;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Node {
    pub(super) keys: [u64; WIDTH],
    pub(super) values: [u64; WIDTH],
}

impl Node {
    pub(super) const EMPTY: Self = Self { keys: [u64::MAX; WIDTH], values: [u64::MAX; WIDTH] };

    #[inline(always)]
    pub(super) fn edge(&self, slot: usize) -> Edge {
        Edge(self.values[slot % WIDTH])
    }

    /// The greatest key that leads to a branch's child, or `u64::MAX` for the last one.
    #[inline(always)]
    pub(super) fn bound(&self, slot: usize) -> u64 {
        self.keys[slot % WIDTH]
    }

    /// The number of a branch's children.
    pub(super) fn degree(&self) -> usize {
        self.values.partition_point(|&word| word != u64::MAX)
    }

    /// Whether a branch has no free slot.
    pub(super) fn is_full(&self) -> bool {
        self.values[WIDTH - 1] != u64::MAX
    }

    pub(super) fn edges(&self, slots: Range<usize>) -> impl Iterator<Item = Edge> {
        self.values[slots].iter().map(|&word| Edge(word))
    }

    /// The number of keys under the children before `slot`. It reads all 32 slots, so that the
    /// length of the loop is fixed and cannot be mispredicted.
    #[inline(always)]
    pub(super) fn count_before(&self, slot: usize) -> u64 {
        let counts = self.edges(0..WIDTH).map(Edge::count).enumerate();
        counts.map(|(at, count)| if at < slot { count } else { 0 }).sum()
    }

    /// Removes `slots`, moves the later ones down, and pads the end.
    pub(super) fn remove(&mut self, slots: Range<usize>) {
        for words in [&mut self.keys, &mut self.values] {
            words.copy_within(slots.end.., slots.start);
            words[WIDTH - slots.len()..].fill(u64::MAX);
        }
    }

    /// Moves entries between two neighbours of the given lengths, until the left one has `keep`.
    #[inline(always)]
    pub(super) fn divide([left, right]: [&mut Self; 2], lens: [usize; 2], keep: usize) {
        let total = lens[0] + lens[1];
        for (left, right) in
            [(&mut left.keys, &mut right.keys), (&mut left.values, &mut right.values)]
        {
            // Whole arrays are copied, because a copy of fixed size needs no call and no branch.
            let mut joined = [u64::MAX; 2 * WIDTH];
            joined[..WIDTH].copy_from_slice(left);
            joined[lens[0]..][..WIDTH].copy_from_slice(right);
            right.copy_from_slice(&joined[keep..][..WIDTH]);
            joined[keep..][..WIDTH].fill(u64::MAX);
            left.copy_from_slice(&joined[..WIDTH]);
        }
        debug_assert!(keep <= total && total - keep <= WIDTH);
    }
}

/// Where an edge is kept: a slot of a branch.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) branch: u32,
    pub(super) slot: u32,
}

impl Step {
    /// The edge to the root is in no branch.
    pub(super) const ROOT: Self = Self { branch: u32::MAX, slot: 0 };

    #[inline(always)]
    pub(super) fn is_root(self) -> bool {
        self.branch == Self::ROOT.branch
    }
}

/// A reference to a subtree: its node (28 bits), its height (4) and its number of keys (32).
///
/// The count shares a word with the reference, so keeping it costs no cache miss of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge(pub(super) u64);

impl Edge {
    /// The root of a tree with no nodes.
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const MAX_NODE: u32 = (1 << 28) - 2;
    pub(super) const MAX_HEIGHT: usize = 15;
    pub(super) const MAX_COUNT: u64 = u32::MAX as u64;

    #[inline(always)]
    pub(super) fn new(node: u32, height: usize, count: u64) -> Self {
        Self(u64::from(node) << 36 | (height as u64) << 32 | count)
    }

    #[inline(always)]
    pub(super) fn node(self) -> u32 {
        (self.0 >> 36) as u32
    }

    #[inline(always)]
    pub(super) fn height(self) -> usize {
        (self.0 >> 32) as usize & Self::MAX_HEIGHT
    }

    #[inline(always)]
    pub(super) fn count(self) -> u64 {
        self.0 & Self::MAX_COUNT
    }

    #[inline(always)]
    pub(super) fn with_count(self, count: u64) -> Self {
        Self(self.0 & !Self::MAX_COUNT | count)
    }
}
