//! Ordered maps of 64-bit keys.

use std::collections::BTreeMap;

use expanse_trie::map::ExpanseMap;
use nonmax::NonMaxU64;

use super::BATCH;
pub use super::foreign::{Abseil, Judy};
use crate::harness::Named;
use crate::library::{Handle, Ordered};

pub trait Map {
    fn len(&self) -> usize;

    /// Starts again, with all memory given back.
    fn reset(&mut self);

    /// Inserts each key, one call at a time unless the map is [`Batched`].
    fn insert(&mut self, keys: &[u64], values: &[u64]);

    /// Returns the sum of the values found.
    fn get(&self, keys: &[u64]) -> u64;

    /// As `get`, by the fastest means that the map has.
    fn get_batch(&self, keys: &[u64]) -> u64 {
        self.get(keys)
    }

    /// Returns how many were there.
    fn delete(&mut self, keys: &[u64]) -> u64;

    fn sum(&self, low: u64, high: u64) -> u64;

    /// Memory that does not come from `malloc` alone, and so must be asked for.
    fn own_bytes(&self) -> Option<usize> {
        None
    }
}

pub type Contender = Named<Box<dyn Map>>;

pub fn engine(name: &'static str) -> Contender {
    (name, Box::new(Ordered::new(name)))
}

pub fn peer<M: Map + Default + 'static>(name: &'static str) -> Contender {
    (name, Box::<M>::default())
}

impl Map for Ordered {
    fn len(&self) -> usize {
        self.length()
    }

    fn reset(&mut self) {
        self.clear();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        keys.iter().zip(values).for_each(|(&key, &value)| self.insert(key, value));
    }

    fn get(&self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|&key| self.get(key)).sum()
    }

    fn get_batch(&self, keys: &[u64]) -> u64 {
        keys.chunks(BATCH).map(|keys| self.get_batch::<BATCH>(keys).iter().sum::<u64>()).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        keys.iter().filter(|&&key| self.delete(key)).count() as u64
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        self.sum(low, high)
    }

    fn own_bytes(&self) -> Option<usize> {
        Some(self.bytes())
    }
}

/// The library, with its changes made in batches.
pub struct Batched(pub Ordered);

impl Map for Batched {
    fn len(&self) -> usize {
        self.0.length()
    }

    fn reset(&mut self) {
        self.0.clear();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        let batches = keys.chunks(BATCH).zip(values.chunks(BATCH));
        batches.for_each(|(keys, values)| self.0.insert_batch(keys, values));
    }

    fn get(&self, keys: &[u64]) -> u64 {
        Map::get_batch(&self.0, keys)
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        keys.chunks(BATCH).map(|keys| self.0.delete_batch(keys)).sum()
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        self.0.sum(low, high)
    }
}

#[derive(Default)]
pub struct Standard(BTreeMap<u64, u64>);

impl Map for Standard {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        keys.iter().zip(values).for_each(|(&key, &value)| _ = self.0.insert(key, value));
    }

    fn get(&self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|key| self.0.get(key)).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|key| self.0.remove(key)).count() as u64
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        self.0.range(low..=high).map(|(_, value)| value).sum()
    }
}

/// It keeps no length of its own.
#[derive(Default)]
pub struct Brie(brie_tree::BTree<NonMaxU64, u64>, usize);

fn non_max(key: u64) -> NonMaxU64 {
    NonMaxU64::new(key).expect("brie-tree cannot store u64::MAX")
}

impl Map for Brie {
    fn len(&self) -> usize {
        self.1
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        let olds = keys.iter().zip(values).map(|(&key, &value)| self.0.insert(non_max(key), value));
        self.1 += olds.filter(Option::is_none).count();
    }

    fn get(&self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|&key| self.0.get(non_max(key))).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        let deleted = keys.iter().filter_map(|&key| self.0.remove(non_max(key))).count();
        self.1 -= deleted;
        deleted as u64
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        self.0.range(non_max(low)..non_max(high + 1)).map(|(_, value)| value).sum()
    }
}

/// A Judy array written in Rust.
#[derive(Default)]
pub struct Expanse(ExpanseMap);

impl Map for Expanse {
    fn len(&self) -> usize {
        self.0.len() as usize
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn insert(&mut self, keys: &[u64], values: &[u64]) {
        keys.iter().zip(values).for_each(|(&key, &value)| _ = self.0.insert(key, value));
    }

    fn get(&self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|&key| self.0.get(key)).sum()
    }

    fn get_batch(&self, keys: &[u64]) -> u64 {
        let mut values = [None; BATCH];
        let get = |keys: &[u64]| {
            let values = &mut values[..keys.len()];
            self.0.get_batch(keys, values);
            values.iter().flatten().sum::<u64>()
        };
        keys.chunks(BATCH).map(get).sum()
    }

    fn delete(&mut self, keys: &[u64]) -> u64 {
        keys.iter().filter_map(|&key| self.0.remove(key)).count() as u64
    }

    fn sum(&self, low: u64, high: u64) -> u64 {
        self.0.range(low..=high).map(|(_, value)| value).sum()
    }

    fn own_bytes(&self) -> Option<usize> {
        Some(self.0.mem_held())
    }
}
