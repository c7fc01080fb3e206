//! The `btree` and `trie` engines, each beside its peers.

use std::ops::Range;

use crate::contenders::ordered::{
    Abseil, Batched, Brie, Contender, Expanse, Judy, Map, Standard, engine, peer,
};
use crate::harness::process::heap_growth;
use crate::harness::{Bench, Result, Table, Times, Work, millions};
use crate::library::{Handle, Ordered};
use crate::workloads::keys::{Dataset, Keys};

const SIZES: [usize; 2] = [1_000_000, 8_000_000];
const SERIES: [Keys; 5] =
    [Keys::Series(500), Keys::Series(50_000), Keys::Skewed, Keys::Late, Keys::Counted];

pub fn btree(bench: &mut Bench) -> Result<Vec<Table>> {
    let contenders = || {
        vec![
            engine("btree"),
            peer::<Judy>("Judy"),
            peer::<Abseil>("Abseil"),
            peer::<Standard>("BTreeMap"),
            peer::<Brie>("brie-tree"),
        ]
    };
    let [mut keys, mut sums, mut memory] = ["ns a key", "ns a sum", "Bytes a key"].map(Table::new);
    for count in SIZES {
        for kind in [Keys::Random, Keys::Compound] {
            let mut races = Races::new(bench, kind, count, contenders());
            keys.race(&races.row("insert"), races.insert());
            keys.race(&races.row("get"), races.get("get", |map, keys| map.get(keys)));
            keys.race(
                &races.row("batch get"),
                races.get("batch get", |map, keys| map.get_batch(keys)),
            );
            sums.race(&races.row("1,000 keys"), races.sum(1000));
            let plain =
                std::mem::replace(&mut races.maps[0].1, Box::new(Ordered::with_summaries("btree")));
            sums.race(&races.row("100,000 keys, with summaries"), races.sum(100_000));
            races.maps[0].1 = plain;
            keys.race(&races.row("delete"), races.delete());
        }
        let mut races = Races::new(bench, Keys::Ascending, count, contenders());
        keys.race(&races.row("insert"), races.insert());
    }
    let mut series = Table::new("ns a key");
    // Among 1M keys, each of 50,000 series is too short to have a leaf of its own.
    for (kind, count) in
        SERIES.map(|kind| (kind, SIZES[0])).into_iter().chain([(SERIES[1], SIZES[1])])
    {
        let mut races = Races::new(bench, kind, count, contenders());
        series.race(&races.row("insert"), races.insert());
        series.race(&races.row("get"), races.get("get", |map, keys| map.get(keys)));
        series.race(&races.row("delete"), races.delete());
    }
    for kind in [Keys::Random, Keys::Compound, Keys::Ascending].into_iter().chain(SERIES) {
        Races::new(bench, kind, SIZES[0], contenders()).weigh(&mut memory);
    }
    if bench.picks("empty memory") {
        memory.figures("An empty index, in all", [("btree", Ordered::new("btree").bytes() as f64)]);
    }
    Ok(vec![keys, series, batches(bench), sums, memory])
}

/// Changes to `btree` in batches, beside the same changes in single calls.
fn batches(bench: &mut Bench) -> Table {
    let mut table = Table::new("ns a key");
    let [small, large] = SIZES;
    for (kind, count) in
        [(Keys::Random, small), (Keys::Random, large), (SERIES[0], small), (SERIES[1], small)]
    {
        let contenders: Vec<Contender> = vec![
            ("Batches", Box::new(Batched(Ordered::new("btree")))),
            ("Single calls", Box::new(Ordered::new("btree"))),
        ];
        let mut races = Races::new(bench, kind, count, contenders);
        races.label += ", in batches";
        table.race(&races.row("insert"), races.insert());
        table.race(&races.row("delete"), races.delete());
    }
    table
}

pub fn trie(bench: &mut Bench) -> Result<Vec<Table>> {
    let contenders = || {
        vec![engine("trie"), peer::<Judy>("Judy"), peer::<Expanse>("expanse-trie"), engine("btree")]
    };
    let [mut keys, mut sums, mut memory] =
        ["ns a key", "ns a sum of 1,000 keys", "Bytes a key"].map(Table::new);
    for count in SIZES {
        for kind in [Keys::Random, Keys::Dense, Keys::Compound] {
            let mut races = Races::new(bench, kind, count, contenders());
            keys.race(&races.row("insert"), races.insert());
            keys.race(&races.row("get"), races.get("get", |map, keys| map.get(keys)));
            sums.race(&races.label.clone(), races.sum(1000));
            races.weigh(&mut memory);
            keys.race(&races.row("delete"), races.delete());
        }
    }
    Ok(vec![keys, sums, memory])
}

/// The races on one set of keys. One that finds the maps full does not fill them again, so the
/// cheap order is insert, queries, delete.
struct Races<'a> {
    bench: &'a mut Bench,
    /// Such as "1M random".
    label: String,
    kind: Keys,
    count: usize,
    /// Made when a race is first picked.
    data: Option<Dataset>,
    maps: Vec<Contender>,
}

impl<'a> Races<'a> {
    fn new(bench: &'a mut Bench, kind: Keys, count: usize, maps: Vec<Contender>) -> Self {
        let label = format!("{} {}", millions(count), kind.name());
        Self { count: bench.size(count), bench, label, kind, data: None, maps }
    }

    fn row(&self, race: &str) -> String {
        format!("{}: {race}", self.label)
    }

    /// What a race needs, if it is picked.
    fn start(&mut self, race: &str) -> Option<(&mut Bench, String, &Dataset, &mut [Contender])> {
        let name = format!("{} {race}", self.label);
        self.bench.picks(&name).then(|| {
            let data =
                self.data.get_or_insert_with(|| Dataset::new(self.kind.generate(self.count)));
            (&mut *self.bench, name, &*data, &mut self.maps[..])
        })
    }

    /// From empty to full, in the order of arrival.
    fn insert(&mut self) -> Option<Times> {
        let work = Work::new(self.count, 11);
        let (bench, name, data, maps) = self.start("insert")?;
        let insert = |map: &mut Box<dyn Map>, slice: Range<usize>| {
            map.insert(&data.arriving[slice.clone()], &data.values[slice]);
            map.len() as u64
        };
        bench.race(&name, work, maps, |map| map.reset(), insert)
    }

    /// Stored keys in random order.
    fn get(&mut self, race: &str, get: fn(&dyn Map, &[u64]) -> u64) -> Option<Times> {
        let work = Work::new(self.count.min(1_000_000), 4);
        let (bench, name, data, maps) = self.start(race)?;
        bench.race(
            &name,
            work,
            maps,
            |map| fill(map, data),
            |map, slice| get(&**map, &data.shuffled[slice]),
        )
    }

    /// Ranges of `width` keys, at random places.
    fn sum(&mut self, width: usize) -> Option<Times> {
        let (bench, name, data, maps) = self.start(&format!("sum {width}"))?;
        let ranges = data.ranges((8_000_000 / width).max(160), bench.size(width));
        let sum = |map: &mut Box<dyn Map>, slice: Range<usize>| {
            ranges[slice].iter().map(|&(low, high)| map.sum(low, high)).sum()
        };
        bench.race(&name, Work::new(ranges.len(), 4), maps, |map| fill(map, data), sum)
    }

    /// From full to empty, in random order.
    fn delete(&mut self) -> Option<Times> {
        let work = Work::new(self.count, 11);
        let (bench, name, data, maps) = self.start("delete")?;
        bench.race(
            &name,
            work,
            maps,
            |map| fill(map, data),
            |map, slice| map.delete(&data.shuffled[slice]),
        )
    }

    fn weigh(&mut self, table: &mut Table) {
        let label = self.label.clone();
        let Some((_, _, data, maps)) = self.start("memory") else { return };
        for (name, map) in maps {
            if map.own_bytes().is_none() {
                map.reset();
            }
            let grown = heap_growth(|| fill(map, data));
            table.figures(
                &label,
                [(name, map.own_bytes().unwrap_or(grown) as f64 / map.len() as f64)],
            );
        }
    }
}

fn fill(map: &mut Box<dyn Map>, data: &Dataset) {
    if map.len() != data.arriving.len() {
        map.reset();
        map.insert(&data.arriving, &data.values);
    }
}
