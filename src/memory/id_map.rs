//! A hash map from callers' ids, which grows and shrinks one bucket at a time (linear hashing).
//!
//! Entries lie densely in one array and are chained through it. With `n` buckets and `2^k` the
//! power of two at or above `n`, a hash belongs to bucket `hash mod 2^k`, or to `hash mod 2^(k-1)`
//! if that one does not exist yet.

use super::{Array, Budget, Shortage};
use crate::simd::prefetch;

const NONE: u32 = u32::MAX;

/// A chain is a cache miss for each link, and a bucket is only four bytes.
const BUCKETS_PER_ENTRY: usize = 2;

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

    /// Starts loading the entries of some ids, with the cache misses overlapping.
    pub(crate) fn prefetch(&self, ids: &[u64]) {
        let heads = ids.iter().filter_map(|&id| self.heads.get(self.bucket(id)));
        heads.clone().for_each(prefetch);
        heads.filter_map(|&position| self.entries.get(position as usize)).for_each(prefetch);
    }

    /// After this, one insertion cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self) -> Result<(), Shortage> {
        if self.len() >= NONE as usize {
            return Err(Shortage::References);
        }
        self.heads.reserve(BUCKETS_PER_ENTRY)?;
        self.entries.reserve(1)
    }

    /// Adds an id that is not in the map.
    #[inline(always)]
    pub(crate) fn insert(&mut self, id: u64, value: V) -> Result<(), Shortage> {
        debug_assert!(self.get(id).is_none());
        self.reserve()?;
        while self.heads.len() < BUCKETS_PER_ENTRY * (self.len() + 1) {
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
        // The next removal will move this entry.
        if let Some(last) = self.entries.last() {
            prefetch(&self.heads[self.bucket(last.id)]);
        }
        while self.heads.len() > 4 * BUCKETS_PER_ENTRY * self.len() {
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

/// Mixes each byte of the id into all lower ones, and never into higher ones. So ids from a counter
/// never collide and stay near each other, while ids in any stride are scattered.
#[inline]
fn hash(id: u64) -> u64 {
    let mut word = id.swap_bytes().wrapping_add(0x2545_f491_4f6c_dd1d);
    word ^= word.wrapping_mul(0x9e37_79b9_7f4a_7c16);
    word.wrapping_mul(0xd6e8_feb8_6659_fd93).swap_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_in_regular_strides_make_short_chains() {
        for count in [300, 5000, 70_000] {
            for stride in
                (0..47).flat_map(|shift| [1 << shift, (1 << shift) + 1, 10_u64.pow(shift / 4)])
            {
                let mut map = IdMap::new(&Budget::new(None, 0).unwrap());
                (0..count).for_each(|step| map.insert(step * stride, ()).unwrap());
                let mut chains = vec![0_u64; map.heads.len()];
                map.iter().for_each(|(id, ())| chains[map.bucket(id)] += 1);
                let probes: u64 = chains.iter().map(|length| length * (length + 1) / 2).sum();
                assert!(probes < 3 * count, "{count} ids in strides of {stride}: {probes} probes");
            }
        }
    }
}
