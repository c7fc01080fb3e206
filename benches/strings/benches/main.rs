//! The string index beside JudySL, `blart` and `BTreeMap`.

mod keys;
mod maps;

use harness::{Bench, Table, Work, figure, heap_bytes, publish};
use keys::Keys;
use maps::{Map, contenders};

/// The most keys that a walk's prefix has, and how many such walks make a pass.
const WALKS: [(usize, usize); 3] = [(30, 40_000), (1_000, 4_000), (30_000, 200)];

struct Tables {
    keys: Table,
    walks: Table,
    memory: Table,
}

fn main() {
    let bench = &mut Bench::default();
    let [keys, walks, memory] = ["ns a key", "ns a prefix walk", "Bytes a key"].map(Table::new);
    let mut tables = Tables { keys, walks, memory };
    measure(bench, &mut tables, "words", keys::words());
    measure(bench, &mut tables, "URLs", keys::urls());
    publish("strings", &[&tables.keys, &tables.walks, &tables.memory]);
}

fn measure(bench: &mut Bench, tables: &mut Tables, workload: &str, mut keys: Vec<Vec<u8>>) {
    keys.sort();
    let [arrivals, lookups] = [1, 2].map(|seed| Keys::shuffled(&keys, seed));
    let work = |items| Work { items, slices: 8, passes: 3 };
    let fill = |map: &mut Box<dyn Map>| {
        map.clear();
        map.insert_all(&arrivals, 0..arrivals.len());
    };
    let (maps, each_key) = (&mut contenders()[..], work(keys.len()));

    let ascending = Keys::new(keys.iter().map(Vec::as_slice));
    for (race, input) in [("insert", &arrivals), ("insert, ascending", &ascending)] {
        let label = format!("{workload}: {race}");
        let insert = |map: &mut Box<dyn Map>, items| map.insert_all(input, items);
        tables.keys.race(&label, bench.race(&label, each_key, maps, |map| map.clear(), insert));
    }
    // Only half: a smaller index moves to the heap, which the peers have filled with freed blocks.
    let label = format!("{workload}: delete");
    let delete = |map: &mut Box<dyn Map>, items| map.delete_all(&lookups, items);
    tables.keys.race(&label, bench.race(&label, work(keys.len() / 2), maps, fill, delete));

    maps.iter_mut().for_each(|map| map.clear());
    let weigh = |map: &mut Box<dyn Map>| {
        let before = heap_bytes();
        fill(map);
        let bytes = map.own_bytes().unwrap_or_else(|| heap_bytes() - before);
        (map.name().to_owned(), figure(bytes as f64 / keys.len() as f64))
    };
    let mean_len = keys.iter().map(Vec::len).sum::<usize>() as f64 / keys.len() as f64;
    tables
        .memory
        .row(&format!("{workload} of {} bytes", figure(mean_len)), maps.iter_mut().map(weigh));

    let label = format!("{workload}: get");
    let get = |map: &mut Box<dyn Map>, items| map.get_all(&lookups, items);
    tables.keys.race(&label, bench.race(&label, each_key, maps, |_| (), get));
    for (most, count) in WALKS {
        let (prefixes, mean) = keys::prefixes(&keys, count, most);
        let label = format!("{workload}: walk of {mean} keys");
        let walk = |map: &mut Box<dyn Map>, items| map.walk_all(&prefixes, items);
        tables.walks.race(&label, bench.race(&label, work(count), maps, |_| (), walk));
    }
}
