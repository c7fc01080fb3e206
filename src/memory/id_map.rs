//! A hash map from callers' ids, which grows and shrinks one bucket at a time (linear hashing).
//!
//! Entries lie densely in one array and are chained through it. With `n` buckets and `2^k` the
//! power of two at or above `n`, a hash belongs to bucket `hash mod 2^k`, or to `hash mod 2^(k-1)`
//! if that one does not exist yet.

use super::{Array, Budget, Shortage};

const NONE: u32 = u32::MAX;

/// Ids that differ only in this many low bits share a cache line of buckets, which makes ids from
/// a counter cheap.
const LOCAL_BITS: u32 = 4;

struct Entry<V> {
    id: u64,
    next: u32,
    value: V,
}

pub(crate) struct IdMap<V> {
    heads: Array<u32>,
    entries: Array<Entry<V>>,
}

impl<V> IdMap<V> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { heads: Array::new(budget), entries: Array::new(budget) }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &V)> {
        self.entries.iter().map(|entry| (entry.id, &entry.value))
    }

    #[inline]
    pub(crate) fn get(&self, id: u64) -> Option<&V> {
        let mut position = *self.heads.get(self.bucket(id))?;
        loop {
            let entry = self.entries.get(position as usize)?;
            if entry.id == id {
                return Some(&entry.value);
            }
            position = entry.next;
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: u64) -> Option<&mut V> {
        let position = *self.link_to(id)?;
        Some(&mut self.entries[position as usize].value)
    }

    /// After this, one insertion cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self) -> Result<(), Shortage> {
        if self.len() >= NONE as usize {
            return Err(Shortage::References);
        }
        self.heads.reserve(1)?;
        self.entries.reserve(1)
    }

    /// Adds an id that is not in the map.
    #[inline]
    pub(crate) fn insert(&mut self, id: u64, value: V) -> Result<(), Shortage> {
        debug_assert!(self.get(id).is_none());
        self.reserve()?;
        if self.heads.len() <= self.len() {
            self.add_bucket()?;
        }
        self.entries.push(Entry { id, next: NONE, value })?;
        self.link(self.len() as u32 - 1);
        Ok(())
    }

    #[inline]
    pub(crate) fn remove(&mut self, id: u64) -> Option<V> {
        let position = *self.link_to(id)?;
        let next = self.entries[position as usize].next;
        *self.link_to(id)? = next;
        if position as usize + 1 < self.len() {
            *self.link_to(self.entries[self.len() - 1].id)? = position;
        }
        let removed = self.entries.swap_remove(position as usize);
        self.entries.trim();
        while self.heads.len() > 4 * self.len() {
            self.remove_bucket();
        }
        Some(removed.value)
    }

    pub(crate) fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
    }

    #[inline]
    fn bucket(&self, id: u64) -> usize {
        let mask = self.heads.len().next_power_of_two() - 1;
        let bucket = hash(id) as usize & mask;
        std::hint::select_unpredictable(bucket < self.heads.len(), bucket, bucket & (mask >> 1))
    }

    /// The head or `next` field that leads to an id's entry.
    #[inline]
    fn link_to(&mut self, id: u64) -> Option<&mut u32> {
        let bucket = self.bucket(id);
        let mut position = *self.heads.get(bucket)? as usize;
        if self.entries.get(position)?.id == id {
            return Some(&mut self.heads[bucket]);
        }
        loop {
            let next = self.entries[position].next as usize;
            if self.entries.get(next)?.id == id {
                return Some(&mut self.entries[position].next);
            }
            position = next;
        }
    }

    #[inline]
    fn link(&mut self, position: u32) {
        let bucket = self.bucket(self.entries[position as usize].id);
        self.entries[position as usize].next = std::mem::replace(&mut self.heads[bucket], position);
    }

    #[inline]
    fn relink_chain(&mut self, mut position: u32) {
        while position != NONE {
            let next = self.entries[position as usize].next;
            self.link(position);
            position = next;
        }
    }

    #[inline]
    fn add_bucket(&mut self) -> Result<(), Shortage> {
        let added = self.heads.len();
        self.heads.push(NONE)?;
        let parent = added.checked_ilog2().map_or(0, |top_bit| added - (1 << top_bit));
        let chain = std::mem::replace(&mut self.heads[parent], NONE);
        self.relink_chain(chain);
        Ok(())
    }

    fn remove_bucket(&mut self) {
        let chain = self.heads.pop().unwrap_or(NONE);
        self.relink_chain(chain);
        self.heads.trim();
    }
}

/// Two rounds of folded multiplication: one leaves patterns in ids of some strides.
#[inline]
fn hash(id: u64) -> u64 {
    let fold = |word: u64, odd: u64| {
        let product = u128::from(word) * u128::from(odd);
        product as u64 ^ (product >> 64) as u64
    };
    let group = fold(fold(id >> LOCAL_BITS, 0x9e37_79b9_7f4a_7c15), 0xd6e8_feb8_6659_fd93);
    group ^ (id & ((1 << LOCAL_BITS) - 1))
}
