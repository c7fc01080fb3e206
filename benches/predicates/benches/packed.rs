//! The `packed` engine beside `iset`, `coitrees` and `superintervals`.

use fastrand::Rng;
use harness::{Bench, Table, Times, Work, figure, heap_bytes, publish};
use predicates::{
    Coitrees, Dynamic, Index, Interval, Iset, Memcpy, Streamdex, Superintervals, Workload,
};

const WORKLOADS: [Workload; 4] =
    [Workload::Mixed, Workload::TwoSided, Workload::Narrow, Workload::LogUniform];

fn main() {
    let bench = &mut Bench::default();
    let (mut matching, mut changing) = (Table::new("ns a value"), Table::new("ns a predicate"));
    let mut memory = Table::new("Bytes a predicate");
    for workload in WORKLOADS {
        let mut intervals = workload.intervals();
        race_matches(bench, &mut matching, workload, &intervals);
        race_changes(bench, &mut changing, workload.label(), &intervals);
        if bench.picks("memory") {
            memory.row(workload.label(), dynamic().map(|index| weigh(index, &intervals)));
        }
        if let Workload::Narrow = workload {
            let mut rng = Rng::with_seed(3);
            intervals.iter_mut().for_each(|interval| interval.id = rng.u64(..));
            race_changes(bench, &mut changing, "1M narrow, random ids", &intervals);
        }
    }
    publish("packed", &[&matching, &changing, &memory]);
}

fn dynamic() -> [Box<dyn Dynamic>; 2] {
    [Box::new(Streamdex::default()), Box::new(Iset::default())]
}

fn race_matches(bench: &mut Bench, table: &mut Table, workload: Workload, intervals: &[Interval]) {
    let values = workload.values();
    let mut indexes: Vec<Box<dyn Index>> = dynamic().map(|index| index as _).into();
    indexes.push(Box::new(Coitrees::default()));
    indexes.extend(Superintervals::each_search().map(|index| Box::new(index) as _));
    if !matches!(workload, Workload::Narrow) {
        let count = |x| (x, holding(intervals, x).count());
        indexes.push(Box::new(Memcpy::new(values.iter().copied().map(count).collect())));
    }

    let prepare = |index: &mut Box<dyn Index>| {
        if index.is_empty() {
            index.build(intervals);
            // The races compare only counts, since summing the ids would cost as much as finding them.
            for &x in values.iter().take(if index.name() == "memcpy" { 0 } else { 20 }) {
                let mut ids = index.stab(x).to_vec();
                ids.sort_unstable();
                assert!(
                    ids.into_iter().eq(holding(intervals, x)),
                    "{} is wrong at {x}",
                    index.name()
                );
            }
        }
    };
    let work = Work { items: values.len(), slices: 4, passes: 3 };
    let name = format!("{}: match", workload.label());
    let times = bench
        .race(&name, work, &mut indexes, prepare, |index, slice| index.stab_each(&values[slice]));
    table.race(&name, times.map(fastest_of_each));
    if let Workload::Narrow = workload {
        let name = format!("{}: batch match", workload.label());
        let times = bench.race(&name, work, &mut indexes, prepare, |index, slice| {
            index.stab_batch(&values[slice])
        });
        table.race(&name, times.map(fastest_of_each));
    }
}

fn holding(intervals: &[Interval], x: i32) -> impl Iterator<Item = u64> {
    let holds = move |interval: &&Interval| (interval.ends().0 <= x) & (x <= interval.ends().1);
    intervals.iter().filter(holds).map(|interval| interval.id)
}

/// A peer that ran in several forms is credited with its best.
fn fastest_of_each(mut times: Times) -> Times {
    times.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        if is_same {
            earlier.1 = earlier.1.min(later.1);
        }
        is_same
    });
    times
}

/// From empty to full in the order of arrival, and back in random order.
fn race_changes(bench: &mut Bench, table: &mut Table, label: &str, intervals: &[Interval]) {
    let (indexes, mut shuffled) = (&mut dynamic(), intervals.to_vec());
    Rng::with_seed(4).shuffle(&mut shuffled);
    let work = match intervals.len() {
        items @ ..500_000 => Work { items, slices: 4, passes: 3 },
        items => Work { items, slices: 11, passes: 1 },
    };

    let name = format!("{label}: insert");
    let insert = |index: &mut Box<dyn Dynamic>, slice| {
        index.insert(&intervals[slice]);
        index.len() as u64
    };
    table.race(&name, bench.race(&name, work, indexes, |index| index.build(&[]), insert));

    let name = format!("{label}: delete");
    let delete = |index: &mut Box<dyn Dynamic>, slice| index.delete(&shuffled[slice]);
    table.race(&name, bench.race(&name, work, indexes, |index| index.build(intervals), delete));

    let name = format!("{label}: batch delete");
    let delete = |index: &mut Box<dyn Dynamic>, slice| index.delete_batch(&shuffled[slice]);
    table.race(&name, bench.race(&name, work, indexes, |index| index.build(intervals), delete));
}

fn weigh(mut index: Box<dyn Dynamic>, intervals: &[Interval]) -> (String, String) {
    let before = heap_bytes();
    index.build(intervals);
    let bytes = index.own_bytes().unwrap_or_else(|| heap_bytes() - before);
    (index.name().to_owned(), figure(bytes as f64 / intervals.len() as f64))
}
