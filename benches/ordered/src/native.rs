//! The peers written in Rust.

use std::collections::BTreeMap;

use harness::Contender;
use nonmax::NonMaxU64;

use crate::Map;

#[derive(Default)]
pub struct Standard(BTreeMap<u64, u64>);

impl Contender for Standard {
    fn name(&self) -> &str {
        "BTreeMap"
    }
}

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

impl Contender for Brie {
    fn name(&self) -> &str {
        "brie-tree"
    }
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
