//! The `btree` engine beside Judy, Abseil, `BTreeMap` and `brie-tree`.

use harness::{Bench, Table, figure, publish};
use ordered::{Abseil, Brie, Dataset, Judy, Keys, Map, Standard, Streamdex, bytes_per_key};

const SIZES: [usize; 2] = [1_000_000, 8_000_000];

fn contenders() -> Vec<Box<dyn Map>> {
    vec![
        Box::new(Streamdex::new("btree")),
        Box::new(Judy::default()),
        Box::new(Abseil::default()),
        Box::new(Standard::default()),
        Box::new(Brie::default()),
    ]
}

fn main() {
    let bench = &mut Bench::default();
    let (mut keys, mut sums) = (Table::new("ns a key"), Table::new("ns a sum"));
    let mut memory = Table::new("Bytes a key");

    for count in SIZES {
        for kind in [Keys::Random, Keys::Compound] {
            let (data, maps) = (Dataset::new(kind, count), &mut contenders());
            let label = |race: &str| format!("{}: {race}", data.label());
            keys.race(&label("insert"), data.insert(bench, maps));
            keys.race(&label("get"), data.get(bench, maps));
            keys.race(&label("batch get"), data.get_batch(bench, maps));
            sums.race(&label("1,000 keys"), data.sum(bench, maps, 1000));
            let plain =
                std::mem::replace(&mut maps[0], Box::new(Streamdex::with_summaries("btree")));
            sums.race(&label("100,000 keys, with summaries"), data.sum(bench, maps, 100_000));
            maps[0] = plain;
            keys.race(&label("delete"), data.delete(bench, maps));
        }
        let data = Dataset::new(Keys::Ascending, count);
        keys.race(&format!("{}: insert", data.label()), data.insert(bench, &mut contenders()));
    }

    if bench.picks("memory") {
        for kind in [Keys::Random, Keys::Compound, Keys::Ascending] {
            let keys = kind.generate(SIZES[0]);
            let weigh = |mut map: Box<dyn Map>| {
                (map.name().to_owned(), figure(bytes_per_key(&mut *map, &keys)))
            };
            memory.row(&Dataset::new(kind, SIZES[0]).label(), contenders().into_iter().map(weigh));
        }
        let empty = Streamdex::new("btree").own_bytes().unwrap_or_default();
        memory.row("An empty index, in all", [("btree".to_owned(), empty.to_string())]);
    }
    publish("btree", &[&keys, &sums, &memory]);
}
