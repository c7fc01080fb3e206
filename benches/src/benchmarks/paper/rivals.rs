//! `packed` and `hybrid`, each against the IBS-tree at every size.

use crate::contenders::predicates::{Engine, Index, PublishedIbs};
use crate::harness::{Bench, Named, Table, Times, Work, figure, thousands};
use crate::workloads::paper::{Data, Mix};

type Contenders = [Named<Box<dyn Index>>];

type Race = fn(&mut Bench, &str, &Data, &mut Contenders) -> Option<Times>;

/// How many times faster than the IBS-tree the paper finds `hybrid`, by mix.
const CLAIMS: [(&str, Race, [u32; 3]); 2] =
    [("insertion", race_insertion, [1, 3, 12]), ("search", race_search, [1, 1, 1])];

/// How many answers are compared, id by id, with a scan of the predicates.
const CHECKED: usize = 20;

pub fn packed(bench: &mut Bench, sizes: &[usize]) -> Table {
    let mut table = Table::new("Time of ibs / time of packed");
    for mix in Mix::ALL {
        let label = format!("search, {}", mix.label());
        for &size in sizes {
            let contenders = &mut ["packed", "ibs"].map(|name| engine(name, size));
            let data = &Data::new(mix, size, bench.settings.shrink);
            let name = &format!("packed: {label}, {size}");
            if let Some(times) = race_search(bench, name, data, contenders) {
                table.row(&label, [(thousands(size), ratio(&times, 1))]);
            }
        }
    }
    table
}

pub fn hybrid(bench: &mut Bench, sizes: &[usize]) -> [Table; 2] {
    let mut tables = ["the published IBS-tree", "ibs"]
        .map(|rival| Table::new(&format!("Time of {rival} / time of hybrid")));
    for (measure, race, claims) in CLAIMS {
        for (mix, claim) in Mix::ALL.into_iter().zip(claims) {
            let label = format!("{measure}, {}", mix.label());
            for &size in sizes {
                let published = ("published", Box::new(PublishedIbs::default()) as _);
                let contenders = &mut [engine("hybrid", size), published, engine("ibs", size)];
                let data = &Data::new(mix, size, bench.settings.shrink);
                let name = &format!("hybrid: {label}, {size}");
                let Some(times) = race(bench, name, data, contenders) else { continue };
                for (rival, table) in (1..).zip(&mut tables) {
                    table.row(&label, [("The paper", format!("{claim}x"))]);
                    table.row(&label, [(thousands(size), ratio(&times, rival))]);
                }
            }
        }
    }
    tables
}

fn engine(name: &'static str, size: usize) -> Named<Box<dyn Index>> {
    (name, Box::new(Engine::new(name, size)))
}

fn ratio(times: &Times, rival: usize) -> String {
    figure(times[rival].1 / times[0].1) + "x"
}

fn race_insertion(
    bench: &mut Bench,
    name: &str,
    data: &Data,
    all: &mut Contenders,
) -> Option<Times> {
    let insert = |index: &mut Box<dyn Index>, slice| {
        index.insert(&data.predicates[slice]);
        0
    };
    let work = Work { settles_heap: true, ..Work::new(data.predicates.len(), 4) };
    let times = bench.race(name, work, all, |index| index.clear(), insert)?;
    check(name, data, all);
    Some(times)
}

fn race_search(bench: &mut Bench, name: &str, data: &Data, all: &mut Contenders) -> Option<Times> {
    if bench.picks(name) {
        all.iter_mut().for_each(|(_, index)| index.insert(&data.predicates));
        check(name, data, all);
    }
    let search = |index: &mut Box<dyn Index>, slice| index.match_each(&data.values[slice]);
    bench.race(name, Work::new(data.values.len(), 4), all, |_| (), search)
}

fn check(race: &str, data: &Data, contenders: &mut Contenders) {
    for (name, index) in contenders {
        for &x in &data.values[..CHECKED] {
            let mut ids = index.matches(x).to_vec();
            ids.sort_unstable();
            assert!(data.matches(x).eq(ids), "{race}: {name} is wrong at {x}");
        }
    }
}
