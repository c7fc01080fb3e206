//! An arena of equal nodes, named by 32-bit references.
//!
//! Plainly, it is an array of nodes and a list of the holes that freed ones have left, from which
//! allocation takes first. A reference is an index, so it is half the size of a pointer and stays
//! valid when the array moves.
//!
//! - The list's links lie in a second array and not in the holes, so freeing a node does not load
//!   it. A tree can then drop a subtree without reading its leaves.
//! - An array with a live node at its end cannot shrink. So [`Pool::compact`] moves the last nodes
//!   into holes, and the owner updates its references to them. The list is doubly linked, so that a
//!   hole at the array's end can be taken out of it at once.

use std::ops::{Index, IndexMut};

use super::{Array, Budget, Shortage};

const NONE: u32 = u32::MAX;
const LIVE: Link = Link { previous: NONE - 1, next: NONE - 1 };

/// A hole's neighbours in the list of holes, or [`LIVE`].
#[derive(Clone, Copy, PartialEq)]
struct Link {
    previous: u32,
    next: u32,
}

/// An owner that can update its references calls [`compact`](Self::compact) after freeing nodes, so
/// that memory goes back.
pub(crate) struct Pool<T> {
    nodes: Array<T>,
    links: Array<Link>,
    first_hole: u32,
    holes: usize,
}

impl<T: Copy> Pool<T> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { nodes: Array::new(budget), links: Array::new(budget), first_hole: NONE, holes: 0 }
    }

    /// The number of live nodes.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len() - self.holes
    }

    /// One more than the greatest reference in use: the length for a table beside the pool.
    pub(crate) fn span(&self) -> usize {
        self.nodes.len()
    }

    /// After this, `count` allocations cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize) -> Result<(), Shortage> {
        let fresh = count.saturating_sub(self.holes);
        if self.span().saturating_add(fresh) >= LIVE.next as usize {
            return Err(Shortage::References);
        }
        self.nodes.reserve(fresh)?;
        self.links.reserve(fresh)
    }

    /// Makes room for one more node as [`Array::reserve_snugly`] does.
    pub(crate) fn reserve_snugly(&mut self) -> Result<(), Shortage> {
        self.nodes.reserve_snugly(usize::from(self.holes == 0))
    }

    #[inline]
    pub(crate) fn allocate(&mut self, node: T) -> Result<u32, Shortage> {
        if self.holes > 0 {
            let reference = self.first_hole;
            self.unlink(reference);
            self[reference] = node;
            return Ok(reference);
        }
        self.reserve(1)?;
        self.nodes.push(node)?;
        self.links.push(LIVE)?;
        Ok(self.span() as u32 - 1)
    }

    /// Frees a node without touching its memory.
    pub(crate) fn free(&mut self, reference: u32) {
        debug_assert!(self.links[reference as usize] == LIVE);
        if let Some(first) = self.links.get_mut(self.first_hole as usize) {
            first.previous = reference;
        }
        self.links[reference as usize] = Link { previous: NONE, next: self.first_hole };
        self.first_hole = reference;
        self.holes += 1;
    }

    /// While over a quarter of the pool is holes, moves the last node into one and returns
    /// `(from, to)`. The owner repoints its reference and calls again, until it gets `None`.
    /// The moves number no more than the frees that led to them.
    pub(crate) fn compact(&mut self) -> Option<(u32, u32)> {
        while self.holes > self.span() / 4 {
            let from = self.span() as u32 - 1;
            let is_live = self.links[from as usize] == LIVE;
            let to = if is_live { self.first_hole } else { from };
            self.unlink(to);
            if is_live {
                self.nodes.copy_within(from as usize.., to as usize);
            }
            self.nodes.truncate(from as usize);
            self.links.truncate(from as usize);
            if is_live {
                return Some((from, to));
            }
        }
        self.nodes.trim();
        self.links.trim();
        None
    }

    /// Frees every node and gives all memory back.
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.links.clear();
        (self.first_hole, self.holes) = (NONE, 0);
    }

    /// Two different nodes at once.
    pub(crate) fn pair_mut(&mut self, first: u32, second: u32) -> [&mut T; 2] {
        let pair = self.nodes.get_disjoint_mut([first as usize, second as usize]);
        pair.expect("two different nodes of this pool")
    }

    fn unlink(&mut self, hole: u32) {
        let Link { previous, next } = std::mem::replace(&mut self.links[hole as usize], LIVE);
        match previous {
            NONE => self.first_hole = next,
            _ => self.links[previous as usize].next = next,
        }
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
        self.holes -= 1;
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, reference: u32) -> &T {
        &self.nodes[reference as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, reference: u32) -> &mut T {
        &mut self.nodes[reference as usize]
    }
}
