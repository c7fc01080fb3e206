//! The string index beside JudySL, `blart` and `BTreeMap`.

mod keys;
mod maps;

use std::ops::Range;

use harness::{Bench, Table, Work, figure, heap_bytes, publish};
use keys::{Keys, Packed};
use maps::{Map, Streamdex, contenders};

/// The most keys that a walk's prefix has, and how many such walks make a pass.
const WALKS: [(usize, usize); 3] = [(30, 40_000), (1_000, 4_000), (30_000, 200)];

/// The keys in one batch call.
const BATCH: usize = 1024;

struct Tables {
    keys: Table,
    batches: Table,
    walks: Table,
    memory: Table,
}

fn main() {
    let bench = &mut Bench::default();
    let corners = ["ns a key", "ns a key", "ns a prefix walk", "Bytes a key"];
    let [keys, batches, walks, memory] = corners.map(Table::new);
    let mut tables = Tables { keys, batches, walks, memory };
    measure(bench, &mut tables, "words", keys::words());
    measure(bench, &mut tables, "URLs", keys::urls());
    publish("strings", &[&tables.keys, &tables.batches, &tables.walks, &tables.memory]);
}

fn measure(bench: &mut Bench, tables: &mut Tables, workload: &str, mut keys: Vec<Vec<u8>>) {
    keys.sort();
    let [arrivals, lookups] = [1, 2].map(|seed| Keys::shuffled(&keys, seed));
    let work = |items| Work { items, slices: 8, passes: 3 };
    let ascending = Keys::new(keys.iter().map(Vec::as_slice));
    measure_batches(
        bench,
        &mut tables.batches,
        workload,
        work(keys.len()),
        [&arrivals, &ascending, &lookups],
    );

    let fill = |map: &mut Box<dyn Map>| {
        map.clear();
        map.insert_all(&arrivals, 0..arrivals.len());
    };
    let (maps, each_key) = (&mut contenders()[..], work(keys.len()));

    for (race, input) in [("insert", &arrivals), ("insert, ascending", &ascending)] {
        let label = format!("{workload}: {race}");
        let insert = |map: &mut Box<dyn Map>, items| map.insert_all(input, items);
        tables.keys.race(&label, bench.race(&label, each_key, maps, |map| map.clear(), insert));
    }
    let label = format!("{workload}: delete");
    let delete = |map: &mut Box<dyn Map>, items| map.delete_all(&lookups, items);
    bench.settles_heap = true;
    tables.keys.race(&label, bench.race(&label, each_key, maps, fill, delete));
    bench.settles_heap = false;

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

fn measure_batches(
    bench: &mut Bench,
    table: &mut Table,
    workload: &str,
    work: Work,
    [arrivals, ascending, lookups]: [&Keys; 3],
) {
    type Call<K> = fn(&mut Streamdex, &K, Range<usize>) -> u64;
    let races: [(&str, &Keys, Call<Packed>, Call<Keys>); 4] = [
        ("insert", arrivals, Streamdex::insert_batch, Streamdex::insert_all),
        ("insert, ascending", ascending, Streamdex::insert_batch, Streamdex::insert_all),
        ("delete", lookups, Streamdex::delete_batch, Streamdex::delete_all),
        ("get", lookups, Streamdex::get_batch, |map, keys, items| map.get_all(keys, items)),
    ];
    for (race, keys, batch, singly) in races {
        let (label, packed) = (format!("{workload}: {race}"), Packed::new(keys));
        let prepare = |(_, map): &mut (&str, Streamdex)| {
            map.clear();
            if !race.starts_with("insert") {
                map.insert_all(arrivals, 0..arrivals.len());
            }
        };
        let run = |(name, map): &mut (&str, Streamdex), items: Range<usize>| match *name {
            "Batches" => {
                let starts = items.clone().step_by(BATCH);
                starts.map(|start| batch(map, &packed, start..items.end.min(start + BATCH))).sum()
            }
            _ => singly(map, keys, items),
        };
        let maps = &mut ["Batches", "Single calls"].map(|name| (name, Streamdex::new()));
        table.race(&label, bench.race(&format!("batch of {label}"), work, maps, prepare, run));
    }
}
