//! Hash tables of sets, in which an empty set takes no room.

use super::id_set::IdSet;
use super::tagged::Tagged;
use crate::memory::{Budget, IdMap, Shortage};

/// A set of ids, each of which comes with a tag.
pub(super) trait Bucket {
    type Tag;

    fn empty(budget: &Budget) -> Self;

    fn put(&mut self, id: u64, tag: Self::Tag, budget: &Budget) -> Result<(), Shortage>;

    /// Removes an id, and says whether any are left.
    fn take(&mut self, id: u64) -> bool;
}

impl Bucket for IdSet {
    type Tag = ();

    fn empty(_: &Budget) -> Self {
        Self::default()
    }

    #[inline]
    fn put(&mut self, id: u64, (): (), budget: &Budget) -> Result<(), Shortage> {
        self.insert(id, budget)
    }

    fn take(&mut self, id: u64) -> bool {
        self.remove(id);
        !self.is_empty()
    }
}

impl<T: Copy> Bucket for Tagged<T> {
    type Tag = T;

    fn empty(budget: &Budget) -> Self {
        Self::new(budget)
    }

    fn put(&mut self, id: u64, tag: T, budget: &Budget) -> Result<(), Shortage> {
        self.insert(id, tag, budget)
    }

    fn take(&mut self, id: u64) -> bool {
        self.remove(id);
        !self.set().is_empty()
    }
}

pub(super) struct Buckets<B> {
    map: IdMap<B>,
    budget: Budget,
}

impl<B: Bucket> Buckets<B> {
    pub(super) fn new(budget: &Budget) -> Self {
        Self { map: IdMap::new(budget), budget: budget.clone() }
    }

    #[inline]
    pub(super) fn get(&self, label: u64) -> Option<&B> {
        self.map.get(label)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u64, &B)> {
        self.map.iter()
    }

    #[inline]
    pub(super) fn insert(&mut self, label: u64, id: u64, tag: B::Tag) -> Result<(), Shortage> {
        if let Some(bucket) = self.map.get_mut(label) {
            return bucket.put(id, tag, &self.budget);
        }
        let mut bucket = B::empty(&self.budget);
        bucket.put(id, tag, &self.budget)?;
        self.map.insert(label, bucket)
    }

    pub(super) fn remove(&mut self, label: u64, id: u64) {
        if !self.map.get_mut(label).expect("the id was inserted here").take(id) {
            self.map.remove(label);
        }
    }

    pub(super) fn clear(&mut self) {
        self.map.clear();
    }
}
