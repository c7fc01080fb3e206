//! A table from a key's leading bits to a low branch, at which a search for it can start.
//!
//! Plainly, a search starts at the root. The upper branches are in the cache, but each must wait
//! for the one above, and together they take about as long as the miss on the leaf. So the keys are
//! cut into equal *cells*, several for each branch of one height, and a cell names the branch that
//! has its middle.
//!
//! ```text
//! branches   |      7      |    3    |        9        |
//! cells      | 7 | 7 | 7 | 3 | 3 | 3 | 9 | 9 | 9 | 9 | 9 |
//! ```
//!
//! - A cell is a guess, which is checked against the branch's [place](super::places). If it is
//!   wrong, the search climbs until it finds a branch that has the key, usually the parent.
//! - The table wraps round, so keys that keep rising take the cells of the oldest.
//! - Where keys cluster, many branches share a cell. The table is then made for a greater height,
//!   or not at all. Nor is it made for a low tree, or without memory to spare.
//! - It is made afresh once there have been as many changes to branches as there were branches. Its
//!   size has a limit, so that this is never a long pause.

use super::Tree;
use super::node::{Edge, Node};
use super::places::{Place, Places};
use crate::memory::{Array, Budget, Pool};
use crate::simd::{Simd, WIDTH, prefetch};

/// Before rounding. A cell that two branches share is wrong for a quarter of its keys on average.
const CELLS_FOR_A_BRANCH: usize = 4;
const MOST_CELLS: usize = 1 << 16;

/// A branch that spans more cells than this lies across a gap in the keys, and gets none. It might
/// otherwise wrap round, and take those of the others.
const WIDEST_BRANCH: u64 = 256;

pub(super) struct Shortcuts {
    /// None, or a power of two.
    cells: Array<u32>,
    /// A cell has `1 << shift` keys.
    shift: u8,
    /// That of the branches in the table, or 0.
    height: u8,
    changes_left: u32,
}

impl Shortcuts {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { cells: Array::new(budget), shift: 0, height: 0, changes_left: 0 }
    }

    /// Any number, but usually that of a branch on the way to `key`.
    #[inline(always)]
    pub(super) fn guess(&self, key: u64) -> u32 {
        self.cells.get(self.wrapped(key >> self.shift)).copied().unwrap_or(u32::MAX)
    }

    #[inline(always)]
    pub(super) fn prefetch_cell(&self, key: u64) {
        self.cells.get(self.wrapped(key >> self.shift)).into_iter().for_each(prefetch);
    }

    #[inline(always)]
    fn wrapped(&self, cell: u64) -> usize {
        cell as usize & self.cells.len().wrapping_sub(1)
    }

    /// Takes note that other keys now lead to a branch.
    pub(super) fn note(&mut self, branch: u32, place: &Place) {
        self.note_change();
        if place.height() == self.height.into() {
            self.assign(branch, place);
        }
    }

    pub(super) fn note_change(&mut self) {
        self.changes_left = self.changes_left.saturating_sub(1);
    }

    fn assign(&mut self, branch: u32, place: &Place) {
        let half = (1 << self.shift) / 2;
        let nearest_boundary = |key: u64| (key >> self.shift) + u64::from(key & half != 0);
        let cells = nearest_boundary(place.from)..nearest_boundary(place.to);
        if cells.end - cells.start <= WIDEST_BRANCH {
            for cell in cells {
                let at = self.wrapped(cell);
                self.cells[at] = branch;
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
        (self.height, self.changes_left) = (0, 0);
    }

    /// Makes the table for a level, if that is worthwhile and there is memory.
    fn make(&mut self, level: &Level) -> Option<()> {
        // The outer ends of the first and last branches say nothing about where the keys are.
        let (mut count, mut low, mut high) = (0, u64::MAX, 0);
        level.for_each(&mut |_, place| {
            (count, low, high) = (count + 1, low.min(place.to), high.max(place.from));
        });
        let len = (count * CELLS_FOR_A_BRANCH).next_power_of_two().min(MOST_CELLS);
        let shift = u64::BITS - (high.checked_sub(low)? / len as u64).leading_zeros();

        // Clustered keys make branches that are too narrow to have cells of their own.
        let mut narrow = 0;
        level.for_each(&mut |_, place| narrow += usize::from((place.to - place.from) >> shift < 2));
        if narrow > count / 4 {
            return None;
        }
        self.cells = Array::filled(len, 0, self.cells.budget()).ok()?;
        (self.shift, self.height) = (shift as u8, level.height as u8);
        level.for_each(&mut |branch, place| self.assign(branch, place));
        Some(())
    }
}

/// The branches of one height under a root.
#[derive(Clone, Copy)]
struct Level<'a> {
    branches: &'a Pool<Node>,
    places: &'a Places,
    root: Edge,
    height: usize,
}

impl Level<'_> {
    fn for_each(&self, visit: &mut impl FnMut(u32, &Place)) {
        let branch = self.root.node();
        if self.root.height() == self.height {
            return visit(branch, &self.places[branch]);
        }
        for root in self.branches[branch].edges(0..self.branches[branch].degree()) {
            Self { root, ..*self }.for_each(visit);
        }
    }
}

impl<S: Simd> Tree<S> {
    /// Starts loading the place against which the guess for `key` will be checked.
    #[inline(always)]
    pub(super) fn prefetch_place(&self, key: u64) {
        self.places.get(self.shortcuts.guess(key)).into_iter().for_each(prefetch);
    }

    /// Makes the table afresh if that is due, for the lowest height that suits it.
    pub(super) fn review_shortcuts(&mut self) {
        if self.shortcuts.changes_left > 0 {
            return;
        }
        self.shortcuts.clear();
        let Self { branches, places, root, shortcuts, .. } = self;
        // Nearly all branches are of height 1, and they are about three quarters full.
        let mut count = branches.len();
        // To skip the root alone would gain too little.
        for height in 1..root.height().saturating_sub(1) {
            let level = Level { branches, places, root: *root, height };
            if count * CELLS_FOR_A_BRANCH <= MOST_CELLS && shortcuts.make(&level).is_some() {
                break;
            }
            count /= WIDTH * 3 / 4;
        }
        shortcuts.changes_left = branches.len() as u32;
    }
}
