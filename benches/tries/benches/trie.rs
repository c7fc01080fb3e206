//! The `trie` engine beside Judy, `expanse-trie` and the `btree` engine.

use std::cell::LazyCell;

use harness::{Bench, Table, figure, publish};
use ordered::{Dataset, Judy, Keys, Map, Streamdex, bytes_per_key};
use tries::Expanse;

const SIZES: [usize; 2] = [1_000_000, 8_000_000];
const KINDS: [Keys; 3] = [Keys::Random, Keys::Dense, Keys::Compound];

fn contenders() -> Vec<Box<dyn Map>> {
    vec![
        Box::new(Streamdex::new("trie")),
        Box::new(Judy::default()),
        Box::new(Expanse::default()),
        Box::new(Streamdex::new("btree")),
    ]
}

fn main() {
    let bench = &mut Bench::default();
    let (mut keys, mut sums) = (Table::new("ns a key"), Table::new("ns a sum of 1,000 keys"));
    let mut memory = Table::new("Bytes a key");

    for count in SIZES {
        for kind in KINDS {
            let (data, maps) = (Dataset::new(kind, count), &mut contenders());
            let label = |race: &str| format!("{}: {race}", data.label());
            keys.race(&label("insert"), data.insert(bench, maps));
            keys.race(&label("get"), data.get(bench, maps));
            sums.race(&data.label(), data.sum(bench, maps, 1000));
            if bench.picks("memory") {
                let keys = LazyCell::new(|| kind.generate(count));
                let weigh = |map: &mut Box<dyn Map>| {
                    let bytes = match map.own_bytes().filter(|_| map.len() == count) {
                        Some(bytes) => bytes as f64 / count as f64,
                        None => bytes_per_key(&mut **map, &keys),
                    };
                    (map.name().to_owned(), figure(bytes))
                };
                memory.row(&data.label(), maps.iter_mut().map(weigh));
            }
            keys.race(&label("delete"), data.delete(bench, maps));
        }
    }
    publish("trie", &[&keys, &sums, &memory]);
}
