//! Appending a key to a leaf that can be found without a search.
//!
//! Plainly, an insertion searches for its leaf, searches in that, and shifts the later keys. A key
//! that extends a series needs none of it. Its leaf is that of the last change, or else one of the
//! [`tails`](super::tails), and it goes in the first free slot.

use super::Tree;
use super::node::{Edge, Step};
use crate::simd::{Simd, WIDTH};

impl<S: Simd> Tree<S> {
    /// Tries the leaf that was changed last. Says whether the key was stored.
    #[inline(always)]
    pub(super) fn append_on_path(&mut self, key: u64, value: u64) -> bool {
        self.path.leads_to(key) && self.append_at(self.path.step, key, value)
    }

    /// Tries the leaf in which the key's series is guessed to end. Says whether the key was stored.
    #[inline(always)]
    pub(super) fn append_to_tail(&mut self, key: u64, value: u64) -> bool {
        let Some(guess) = self.tails.guess(key) else { return false };
        // The branch may have been freed or reused, and the slot may be padding, which has a height.
        self.places.get(guess.branch).is_some_and(|place| place.height() == 1)
            && self.branches[guess.branch].edge(guess.slot as usize).height() == 0
            && key <= self.greatest_key_at(guess)
            && self.append_at(guess, key, value)
    }

    /// `key` is not beyond the leaf's bound. So if it is above the leaf's keys, it belongs there.
    #[inline(always)]
    fn append_at(&mut self, step: Step, key: u64, value: u64) -> bool {
        let edge = self.edge_at(step);
        let (leaf, len) = (&mut self.leaves[edge.node()], edge.count() as usize);
        let extends = (1..WIDTH).contains(&len)
            && leaf.keys[len - 1] < key
            && self.root.count() < Edge::MAX_COUNT
            && self.summaries.is_none();
        if extends {
            (leaf.keys[len], leaf.values[len]) = (key, value);
            self.recount(step, 1);
        }
        extends
    }
}
