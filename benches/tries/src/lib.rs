//! `expanse-trie`, a Judy array written in Rust, as a peer.

use expanse_trie::map::ExpanseMap;
use harness::Contender;
use ordered::Map;

#[derive(Default)]
pub struct Expanse(ExpanseMap);

impl Contender for Expanse {
    fn name(&self) -> &str {
        "expanse-trie"
    }
}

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
        let mut values = [None; 1024];
        let get = |keys: &[u64]| {
            let values = &mut values[..keys.len()];
            self.0.get_batch(keys, values);
            values.iter().flatten().sum::<u64>()
        };
        keys.chunks(1024).map(get).sum()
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
