//! The races between ordered maps.

use std::sync::OnceLock;

use fastrand::Rng;
use harness::{Bench, Times, Work, heap_bytes};

use crate::{Keys, Map, value_of};

type Maps = [Box<dyn Map>];

/// A set of keys, made when a race first needs it. A race that finds the maps as the one before
/// left them does not fill them again, so the cheap order is insert, queries, delete.
pub struct Dataset {
    keys: Keys,
    count: usize,
    data: OnceLock<Data>,
}

struct Data {
    arriving: Vec<u64>,
    values: Vec<u64>,
    shuffled: Vec<u64>,
    sorted: Vec<u64>,
}

impl Dataset {
    pub fn new(keys: Keys, count: usize) -> Self {
        Self { keys, count, data: OnceLock::new() }
    }

    /// Such as "1M random".
    pub fn label(&self) -> String {
        format!("{}M {}", self.count as f64 / 1e6, format!("{:?}", self.keys).to_lowercase())
    }

    /// From empty to full, in the order of arrival.
    pub fn insert(&self, bench: &mut Bench, maps: &mut Maps) -> Option<Times> {
        let prepare = |map: &mut Box<dyn Map>| {
            self.data();
            map.reset();
        };
        bench.race(&self.name("insert"), self.every_key(), maps, prepare, |map, slice| {
            map.insert(&self.data().arriving[slice.clone()], &self.data().values[slice]);
            map.len() as u64
        })
    }

    /// Stored keys in random order.
    pub fn get(&self, bench: &mut Bench, maps: &mut Maps) -> Option<Times> {
        let get = |map: &mut Box<dyn Map>, slice| map.get(&self.data().shuffled[slice]);
        bench.race(&self.name("get"), self.lookups(), maps, |map| self.fill(map), get)
    }

    pub fn get_batch(&self, bench: &mut Bench, maps: &mut Maps) -> Option<Times> {
        let get = |map: &mut Box<dyn Map>, slice| map.get_batch(&self.data().shuffled[slice]);
        bench.race(&self.name("batch get"), self.lookups(), maps, |map| self.fill(map), get)
    }

    /// Ranges of `width` keys, at random places.
    pub fn sum(&self, bench: &mut Bench, maps: &mut Maps, width: usize) -> Option<Times> {
        let work = Work { items: (8_000_000 / width).max(160), slices: 4, passes: 3 };
        let mut rng = Rng::with_seed(1);
        let starts: Vec<_> = (0..work.items).map(|_| rng.usize(..self.count - width)).collect();
        let ranges = OnceLock::<Vec<_>>::new();
        let ranges = || {
            let range =
                |&start: &usize| (self.data().sorted[start], self.data().sorted[start + width - 1]);
            ranges.get_or_init(|| starts.iter().map(range).collect())
        };
        let prepare = |map: &mut Box<dyn Map>| {
            ranges();
            self.fill(map);
        };
        bench.race(&self.name(&format!("sum {width}")), work, maps, prepare, |map, slice| {
            ranges()[slice].iter().map(|&(low, high)| map.sum(low, high)).sum()
        })
    }

    /// From full to empty, in random order.
    pub fn delete(&self, bench: &mut Bench, maps: &mut Maps) -> Option<Times> {
        let delete = |map: &mut Box<dyn Map>, slice| map.delete(&self.data().shuffled[slice]);
        bench.race(&self.name("delete"), self.every_key(), maps, |map| self.fill(map), delete)
    }

    fn name(&self, race: &str) -> String {
        format!("{} {race}", self.label())
    }

    fn every_key(&self) -> Work {
        Work { items: self.count, slices: 11, passes: if self.count > 2_000_000 { 1 } else { 3 } }
    }

    fn lookups(&self) -> Work {
        Work { items: self.count.min(1_000_000), slices: 4, passes: 3 }
    }

    fn fill(&self, map: &mut Box<dyn Map>) {
        if map.len() != self.count {
            map.reset();
            map.insert(&self.data().arriving, &self.data().values);
        }
    }

    fn data(&self) -> &Data {
        self.data.get_or_init(|| {
            let arriving = self.keys.generate(self.count);
            let (mut shuffled, mut sorted) = (arriving.clone(), arriving.clone());
            Rng::with_seed(2).shuffle(&mut shuffled);
            sorted.sort_unstable();
            Data {
                values: arriving.iter().copied().map(value_of).collect(),
                arriving,
                shuffled,
                sorted,
            }
        })
    }
}

/// Fills a map afresh, and weighs it.
pub fn bytes_per_key(map: &mut dyn Map, keys: &[u64]) -> f64 {
    map.reset();
    let before = heap_bytes();
    map.insert(keys, keys);
    map.own_bytes().unwrap_or_else(|| heap_bytes() - before) as f64 / keys.len() as f64
}
