//! A hash map from callers' ids to values.
//!
//! A plain chained hash table is an array of buckets, each the head of a list of nodes, and doubles
//! when it fills. This one differs as follows:
//!
//! - Doubling would rehash every id in one call, which is a long pause in a large table. So the
//!   table grows and shrinks a bucket at a time (linear hashing). With `n` buckets and `2^k` the
//!   power of two at or above `n`, a hash belongs to bucket `hash mod 2^k`, or to
//!   `hash mod 2^(k-1)` if that one does not exist yet. So a new bucket takes ids from just one
//!   other.
//! - Nodes lie in one array and are linked by 32-bit positions, so none is allocated alone. A
//!   removal moves the last node into the gap, which lets the array shrink.
//! - The [hash](IdHash) keeps ids from a counter in nearby buckets, so that they share cache lines.

use super::id_hash::IdHash;
use super::{Array, Budget, Shortage};
use crate::simd::{prefetch, prefetch_line};

const NONE: u32 = u32::MAX;

/// Each link of a chain can be a cache miss, and a bucket takes only four bytes, so there are more
/// buckets than ids.
const BUCKETS_PER_ID: usize = 2;

/// Buckets split and merge in order, so their nodes are loaded this many buckets early.
const LOOKAHEAD: usize = 16;

struct ChainNode<V, Id> {
    id: Id,
    next: u32,
    value: V,
}

/// Ids of 32 bits make a node smaller.
pub(crate) struct IdMap<V, Id = u64> {
    heads: Array<u32>,
    nodes: Array<ChainNode<V, Id>>,
    hash: IdHash,
}

impl<V, Id: Copy + Eq + Into<u64>> IdMap<V, Id> {
    pub(crate) fn new(budget: &Budget) -> Self {
        Self { heads: Array::new(budget), nodes: Array::new(budget), hash: IdHash::random() }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (Id, &V)> + Clone {
        self.nodes.iter().map(|node| (node.id, &node.value))
    }

    /// The item that [`iter`](Self::iter) gives at a position.
    pub(crate) fn at(&self, position: usize) -> (Id, &V) {
        (self.nodes[position].id, &self.nodes[position].value)
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> Option<&V> {
        let mut position = *self.heads.get(self.bucket(id))?;
        loop {
            let node = self.nodes.get(position as usize)?;
            if node.id == id {
                return Some(&node.value);
            }
            position = node.next;
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: Id) -> Option<&mut V> {
        let position = *self.link_to(id)?.0;
        Some(&mut self.nodes[position as usize].value)
    }

    /// Gives a new value to an id that is in the map.
    pub(crate) fn replace(&mut self, id: Id, value: V) {
        *self.get_mut(id).expect("the id is in the map") = value;
    }

    /// Starts loading the nodes of some ids, with the cache misses overlapping.
    pub(crate) fn prefetch(&self, ids: &[Id]) {
        self.prefetch_each(ids.iter().copied());
    }

    pub(crate) fn prefetch_each(&self, ids: impl Iterator<Item = Id> + Clone) {
        let heads = ids.filter_map(|id| self.heads.get(self.bucket(id)));
        heads.clone().for_each(prefetch);
        heads.filter_map(|&position| self.nodes.get(position as usize)).for_each(prefetch);
    }

    /// After this, one insertion cannot fail.
    #[inline]
    pub(crate) fn reserve(&mut self) -> Result<(), Shortage> {
        if self.len() >= NONE as usize {
            return Err(Shortage::References);
        }
        let wanted = BUCKETS_PER_ID * (self.len() + 1);
        self.heads.reserve_snugly(wanted.saturating_sub(self.heads.len()))?;
        self.nodes.reserve_snugly(1)
    }

    /// Adds an id that is not in the map.
    #[inline(always)]
    pub(crate) fn insert(&mut self, id: Id, value: V) -> Result<(), Shortage> {
        debug_assert!(self.get(id).is_none());
        self.reserve()?;
        while self.heads.len() < BUCKETS_PER_ID * (self.len() + 1) {
            self.add_bucket()?;
        }
        self.nodes.push(ChainNode { id, next: NONE, value })?;
        self.link(self.len() as u32 - 1);
        Ok(())
    }

    #[inline]
    pub(crate) fn remove(&mut self, id: Id) -> Option<V> {
        let (link, next) = self.link_to(id)?;
        let position = std::mem::replace(link, next);
        if position as usize + 1 < self.len() {
            *self.link_to(self.nodes[self.len() - 1].id)?.0 = position;
        }
        let removed = self.nodes.swap_remove(position as usize);
        self.nodes.trim();
        // The next removal will probably move the last node, and must then update its chain.
        if let Some(last) = self.nodes.last() {
            prefetch(&self.heads[self.bucket(last.id)]);
        }
        while self.heads.len() > 4 * BUCKETS_PER_ID * self.len() {
            self.remove_bucket();
        }
        Some(removed.value)
    }

    pub(crate) fn clear(&mut self) {
        self.heads.clear();
        self.nodes.clear();
    }

    #[inline]
    fn bucket(&self, id: Id) -> usize {
        let mask = self.heads.len().next_power_of_two() - 1;
        let bucket = self.hash.of(id.into()) as usize & mask;
        std::hint::select_unpredictable(bucket < self.heads.len(), bucket, bucket & (mask >> 1))
    }

    /// The head or `next` field that leads to an id's node, and where that node leads.
    #[inline]
    fn link_to(&mut self, id: Id) -> Option<(&mut u32, u32)> {
        let bucket = self.bucket(id);
        let mut position = *self.heads.get(bucket)? as usize;
        let &ChainNode { id: first, mut next, .. } = self.nodes.get(position)?;
        if first == id {
            return Some((&mut self.heads[bucket], next));
        }
        loop {
            let &ChainNode { id: found, next: after, .. } = self.nodes.get(next as usize)?;
            if found == id {
                return Some((&mut self.nodes[position].next, after));
            }
            (position, next) = (next as usize, after);
        }
    }

    #[inline]
    fn link(&mut self, position: u32) {
        let bucket = self.bucket(self.nodes[position as usize].id);
        self.nodes[position as usize].next = std::mem::replace(&mut self.heads[bucket], position);
    }

    #[inline]
    fn relink_chain(&mut self, mut position: u32) {
        while position != NONE {
            let next = self.nodes[position as usize].next;
            self.link(position);
            position = next;
        }
    }

    #[inline]
    fn add_bucket(&mut self) -> Result<(), Shortage> {
        let added = self.heads.len();
        self.heads.push(NONE)?;
        let parent = added.checked_ilog2().map_or(0, |top_bit| added - (1 << top_bit));
        self.prefetch_chain(parent + LOOKAHEAD);
        let chain = std::mem::replace(&mut self.heads[parent], NONE);
        self.relink_chain(chain);
        Ok(())
    }

    fn remove_bucket(&mut self) {
        let chain = self.heads.pop().unwrap_or(NONE);
        self.prefetch_chain(self.heads.len().wrapping_sub(LOOKAHEAD));
        self.relink_chain(chain);
        self.heads.trim();
    }

    /// Starts loading a bucket's first node. For an empty bucket it prefetches a harmless address,
    /// because a test for that would often be mispredicted.
    #[inline]
    fn prefetch_chain(&self, bucket: usize) {
        if let Some(&head) = self.heads.get(bucket) {
            let position = self.len().min(head as usize);
            prefetch_line(self.nodes.as_ptr().wrapping_add(position).cast());
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn map_of(key: u64, ids: impl IntoIterator<Item = u64>) -> IdMap<()> {
        let budget = Budget::new(None, 0).unwrap();
        let mut map = IdMap { hash: IdHash::with_key(key), ..IdMap::new(&budget) };
        ids.into_iter().for_each(|id| map.insert(id, ()).unwrap());
        map
    }

    /// The mean number of nodes that finding an id reads. For random ids it is 1.3 at most.
    fn probes(map: &IdMap<()>) -> f64 {
        let mut chains = vec![0_u64; map.heads.len()];
        map.iter().for_each(|(id, ())| chains[map.bucket(id)] += 1);
        let total: u64 = chains.iter().map(|length| length * (length + 1) / 2).sum();
        total as f64 / map.len() as f64
    }

    #[test]
    fn ids_in_regular_strides_make_short_chains() {
        let twos = (1..64).flat_map(|shift| [(1 << shift) - 1, 1 << shift, (1 << shift) + 1]);
        let tens = (1..19).map(|power| 10_u64.pow(power));
        let fibonacci =
            std::iter::successors(Some((2_u64, 3)), |&(a, b)| Some((b, a.checked_add(b)?)));
        let mut rng = Rng::with_seed(1);
        for stride in twos.chain(tens).chain(fibonacci.map(|(number, _)| number)) {
            let large = if stride.is_power_of_two() { 40_000 } else { 3000 };
            for count in [600, large].into_iter().filter(|&count| stride <= u64::MAX / count) {
                let probes = probes(&map_of(rng.u64(..), (0..count).map(|step| step * stride)));
                assert!(probes < 2.0, "{count} ids in strides of {stride}: {probes} probes");
            }
        }
    }

    #[test]
    fn the_bits_of_round_doubles_make_short_chains() {
        let key = Rng::with_seed(4).u64(..);
        for unit in [1.0, 0.25, 0.01, 1e6] {
            let doubles = (0..20_000).map(|step| (f64::from(step) * unit).to_bits());
            assert!(probes(&map_of(key, doubles)) < 1.4, "multiples of {unit}");
        }
    }

    #[test]
    fn ids_from_a_counter_stay_near_each_other() {
        let map = map_of(Rng::with_seed(2).u64(..), 0..1 << 15);
        assert_eq!(probes(&map), 1.0);
        assert!((0..1 << 15).all(|id| map.bucket(id) >> 8 == map.bucket(id & !0xFF) >> 8));
    }

    #[test]
    fn ids_that_collide_under_one_key_do_not_under_another() {
        let mut rng = Rng::with_seed(3);
        let (known, secret) = (rng.u64(..), rng.u64(..));
        let colliding = (0..).filter(|&id| IdHash::with_key(known).of(id).is_multiple_of(2048));
        let ids: Vec<_> = colliding.take(1000).collect();
        assert!(probes(&map_of(known, ids.clone())) > 500.0);
        assert!(probes(&map_of(secret, ids)) < 1.4);
    }
}
