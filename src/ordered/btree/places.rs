//! Where each branch is in the tree: the edge that leads to it, and the keys that do.
//!
//! Plainly, a search learns both on its way down, so it must start at the root. With a table of
//! them it can start at any branch. A guess is checked by two comparisons, and a change climbs from
//! its leaf to correct the counts above. So the [`shortcuts`](super::shortcuts) and the
//! [`tails`](super::tails) are only guesses, and nothing has to keep them right.
//!
//! Leaves have no entry, so the table changes only when branches do.

use std::ops::{Index, IndexMut};

use super::Tree;
use super::node::{Edge, Step};
use crate::memory::{Array, Budget, Shortage};
use crate::simd::Simd;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    /// The keys `from..=to` lead to the branch.
    pub(super) from: u64,
    pub(super) to: u64,
    // A `Step`, taken apart so that the height fits in its padding.
    parent: u32,
    slot: u8,
    height: u8,
}

impl Place {
    /// That of a free branch, to which no key leads.
    pub(super) const NOWHERE: Self = Self::new(Step::ROOT, 0, u64::MAX, 0);

    pub(super) const fn new(step: Step, height: usize, from: u64, to: u64) -> Self {
        Self { from, to, parent: step.branch, slot: step.slot as u8, height: height as u8 }
    }

    #[inline(always)]
    pub(super) fn step(&self) -> Step {
        Step { branch: self.parent, slot: self.slot.into() }
    }

    #[inline(always)]
    pub(super) fn height(&self) -> usize {
        self.height.into()
    }

    #[inline(always)]
    fn covers(&self, key: u64) -> bool {
        self.from <= key && key <= self.to
    }
}

/// A place for each reference of the pool of branches.
pub(super) struct Places(Array<Place>);

impl Places {
    pub(super) fn new(budget: &Budget) -> Self {
        Self(Array::new(budget))
    }

    /// The place of any number, which may be a guess or the branch of [`Step::ROOT`].
    #[inline(always)]
    pub(super) fn get(&self, branch: u32) -> Option<&Place> {
        self.0.get(branch as usize)
    }

    /// Makes room for `span` branches.
    pub(super) fn cover(&mut self, span: usize) -> Result<(), Shortage> {
        self.0.resize(span.max(self.0.len()), Place::NOWHERE)
    }

    pub(super) fn shrink(&mut self, span: usize) {
        self.0.truncate(span);
        self.0.trim();
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[cfg(feature = "testing")]
    pub(super) fn in_use(&self) -> usize {
        self.0.iter().filter(|&&place| place != Place::NOWHERE).count()
    }
}

impl Index<u32> for Places {
    type Output = Place;

    #[inline(always)]
    fn index(&self, branch: u32) -> &Place {
        &self.0[branch as usize]
    }
}

impl IndexMut<u32> for Places {
    fn index_mut(&mut self, branch: u32) -> &mut Place {
        &mut self.0[branch as usize]
    }
}

impl<S: Simd> Tree<S> {
    /// The least key that leads to the child at `step`.
    pub(super) fn least_key_at(&self, step: Step) -> u64 {
        match step.slot.checked_sub(1) {
            Some(before) => self.branches[step.branch].bound(before as usize) + 1,
            None => self.places.get(step.branch).map_or(0, |place| place.from),
        }
    }

    /// The greatest key that leads to the child at `step`, which is not the root.
    #[inline(always)]
    pub(super) fn greatest_key_at(&self, step: Step) -> u64 {
        self.places[step.branch].to.min(self.branches[step.branch].bound(step.slot as usize))
    }

    /// A branch on the way to `key`, and its height: the first at or above a guess, or else the root.
    #[inline(always)]
    pub(super) fn climb(&self, mut guess: u32, key: u64) -> (u32, usize) {
        while let Some(place) = self.places.get(guess) {
            if place.covers(key) {
                return (guess, place.height());
            }
            guess = place.parent;
        }
        (self.root.node(), self.root.height())
    }

    /// Follows a change of the root.
    pub(super) fn place_root(&mut self) {
        if self.root.height() > 0 {
            self.place(self.root, Place::new(Step::ROOT, self.root.height(), 0, u64::MAX));
        }
    }

    /// Follows a change to a branch's children or their bounds.
    pub(super) fn place_children(&mut self, branch: u32) {
        let height = self.places[branch].height() - 1;
        if height == 0 {
            return;
        }
        for slot in 0..self.branches[branch].degree() {
            let step = Step { branch, slot: slot as u32 };
            let (from, to) = (self.least_key_at(step), self.greatest_key_at(step));
            self.place(self.branches[branch].edge(slot), Place::new(step, height, from, to));
        }
    }

    /// Records a branch's place. If the same keys lead to it as before, nothing below has changed.
    pub(super) fn place(&mut self, edge: Edge, place: Place) {
        let old = std::mem::replace(&mut self.places[edge.node()], place);
        if (old.from, old.to) != (place.from, place.to) {
            self.shortcuts.note(edge.node(), &place);
            self.place_children(edge.node());
        }
    }
}
