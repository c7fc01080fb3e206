//! A set of ids with a value beside each, for places where only some of the ids match.

use super::id_set::IdSet;
use crate::Flow;
use crate::memory::{Array, Budget, Shortage};
use crate::walk::IdVisitor;

/// How many ids are filtered at a time.
const RUN: usize = 128;

pub(super) struct Tagged<T> {
    set: IdSet,
    tags: Array<T>,
}

impl<T: Copy> Tagged<T> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { set: IdSet::default(), tags: Array::new(budget) }
    }

    #[inline]
    pub(super) fn set(&self) -> &IdSet {
        &self.set
    }

    #[inline]
    pub(super) fn tags(&self) -> &[T] {
        &self.tags
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, T)> {
        self.set.ids().iter().copied().zip(self.tags.iter().copied())
    }

    #[inline]
    pub(super) fn insert(&mut self, id: u64, tag: T, budget: &Budget) -> Result<(), Shortage> {
        self.tags.reserve(1)?;
        self.set.insert(id, budget)?;
        self.tags.push(tag)
    }

    /// Adds all of `items` or none.
    pub(super) fn extend(
        &mut self,
        mut items: impl Iterator<Item = (u64, T)>,
        budget: &Budget,
    ) -> Result<(), Shortage> {
        let len = self.tags.len();
        items.try_for_each(|(id, tag)| self.insert(id, tag, budget)).inspect_err(|_| {
            self.set.truncate(len);
            self.tags.truncate(len);
        })
    }

    pub(super) fn remove(&mut self, id: u64) {
        self.swap_remove(self.set.position(id).expect("the id was inserted here"));
    }

    pub(super) fn retain(&mut self, keep: impl Fn(T) -> bool) {
        for position in (0..self.tags.len()).rev() {
            if !keep(self.tags[position]) {
                self.swap_remove(position);
            }
        }
    }

    fn swap_remove(&mut self, position: usize) {
        self.set.swap_remove(position);
        self.tags.swap_remove(position);
        self.tags.trim();
    }

    /// Visits the ids whose tags pass a test, without branching on its result.
    #[inline]
    pub(super) fn emit_where(&self, passes: impl Fn(T) -> bool, visit: &mut IdVisitor) -> Flow {
        let mut run = [0; RUN];
        for (ids, tags) in self.set.ids().chunks(RUN).zip(self.tags.chunks(RUN)) {
            let mut len = 0;
            for (&id, &tag) in ids.iter().zip(tags) {
                run[len % RUN] = id;
                len += usize::from(passes(tag));
            }
            if len > 0 {
                visit(&run[..len])?;
            }
        }
        Flow::Continue(())
    }
}
