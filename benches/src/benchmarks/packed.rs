//! The `packed` engine beside `iset`, `coitrees` and `superintervals`.

use fastrand::Rng;

use crate::contenders::intervals::{
    Coitrees, Dynamic, Index, Iset, Memcpy, Packed, Superintervals,
};
use crate::harness::process::heap_growth;
use crate::harness::{Bench, Named, Result, Table, Times, Work};
use crate::workloads::intervals::{Interval, Workload, holding};
use crate::workloads::shuffled;

pub fn run(bench: &mut Bench) -> Result<Vec<Table>> {
    let [mut matching, mut changing, mut memory] =
        ["ns a value", "ns a predicate", "Bytes a predicate"].map(Table::new);
    for case in CASES {
        let (label, intervals) = (case.label(), case.intervals(bench.settings.shrink));
        race_matches(bench, &mut matching, case, &intervals);
        race_changes(bench, &mut changing, case, &intervals);
        if bench.picks(&format!("{label}: memory")) {
            let weights = case.dynamic().map(|(name, index)| (name, weigh(index, &intervals)));
            memory.figures(&label, weights);
        }
    }
    Ok(vec![matching, changing, memory, super::awkward::run(bench)])
}

/// `packed` stores small integers in less room, so it is also tried without them.
const CASES: [Case; 8] = [
    Case::of(Workload::Mixed),
    Case::of(Workload::TwoSided),
    Case { has_doubles: true, has_random_ids: true, ..Case::of(Workload::TwoSided) },
    Case::of(Workload::Narrow),
    Case { has_doubles: true, ..Case::of(Workload::Narrow) },
    Case { has_random_ids: true, ..Case::of(Workload::Narrow) },
    Case { has_doubles: true, has_random_ids: true, ..Case::of(Workload::Narrow) },
    Case::of(Workload::LogUniform),
];

#[derive(Clone, Copy)]
struct Case {
    workload: Workload,
    /// Only `packed` is given doubles. The peers keep their 32 bits.
    has_doubles: bool,
    has_random_ids: bool,
}

impl Case {
    const fn of(workload: Workload) -> Self {
        Self { workload, has_doubles: false, has_random_ids: false }
    }

    fn label(self) -> String {
        let doubles = if self.has_doubles { ", doubles" } else { "" };
        let ids = if self.has_random_ids { ", random ids" } else { "" };
        format!("{}{doubles}{ids}", self.workload.label())
    }

    fn intervals(self, shrink: usize) -> Vec<Interval> {
        let (mut intervals, mut rng) = (self.workload.intervals(shrink), Rng::with_seed(3));
        if self.has_random_ids {
            intervals.iter_mut().for_each(|interval| interval.id = rng.u64(..));
        }
        intervals
    }

    fn dynamic(self) -> [Named<Box<dyn Dynamic>>; 2] {
        [("packed", Box::new(Packed::new(self.has_doubles))), ("iset", Box::new(Iset::default()))]
    }
}

fn race_matches(bench: &mut Bench, table: &mut Table, case: Case, intervals: &[Interval]) {
    let values = case.workload.values(bench.settings.shrink);
    let [single, batch] = ["match", "batch match"].map(|race| format!("{}: {race}", case.label()));
    let is_narrow = matches!(case.workload, Workload::Narrow);

    let mut indexes: Vec<Named<Box<dyn Index>>> =
        case.dynamic().map(|(name, index)| (name, index as _)).into();
    indexes.push(("coitrees", Box::new(Coitrees::default())));
    indexes.extend(
        Superintervals::each_search().map(|index| ("superintervals", Box::new(index) as _)),
    );
    if !is_narrow && bench.picks(&single) {
        indexes.push(("memcpy", Box::new(Memcpy::new(intervals, &values))));
    }

    // The races compare only counts, since summing the ids would cost as much as finding them.
    let build_and_check = |index: &mut Box<dyn Index>| {
        if index.len() == 0 {
            index.build(intervals);
            for &x in &values[..20] {
                let mut answers = [index.stab(x).to_vec(), holding(intervals, x).collect()];
                answers.iter_mut().for_each(|ids| ids.sort_unstable());
                assert!(answers[0] == answers[1], "{single}: wrong at {x}");
            }
        }
    };
    let mut race = |name: &str, stab: fn(&mut dyn Index, &[i32]) -> u64| {
        let run = |index: &mut Box<dyn Index>, slice| stab(&mut **index, &values[slice]);
        let times =
            bench.race(name, Work::new(values.len(), 4), &mut indexes, build_and_check, run);
        table.race(name, times.map(fastest_of_each));
    };
    race(&single, |index, values| index.stab_each(values));
    if is_narrow {
        race(&batch, |index, values| index.stab_batch(values));
    }
}

/// A peer that ran in several forms is credited with its best.
fn fastest_of_each(times: Times) -> Times {
    let forms = times.chunk_by(|a, b| a.0 == b.0);
    forms.filter_map(|forms| forms.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1))).collect()
}

/// From empty to full in the order of arrival, and back in random order.
fn race_changes(bench: &mut Bench, table: &mut Table, case: Case, intervals: &[Interval]) {
    let (indexes, leaving) = (&mut case.dynamic(), shuffled(intervals.to_vec(), 4));
    let work = Work::new(intervals.len(), if intervals.len() < 500_000 { 4 } else { 11 });
    let mut race =
        |race, before, items: &[Interval], change: fn(&mut dyn Dynamic, &[Interval]) -> u64| {
            let name = format!("{}: {race}", case.label());
            let run = |index: &mut Box<dyn Dynamic>, slice| change(&mut **index, &items[slice]);
            table.race(&name, bench.race(&name, work, indexes, |index| index.build(before), run));
        };
    race("insert", &[], intervals, |index, items| {
        index.insert(items);
        index.len() as u64
    });
    race("delete", intervals, &leaving, |index, items| index.delete(items));
    race("batch delete", intervals, &leaving, |index, items| index.delete_batch(items));
}

fn weigh(mut index: Box<dyn Dynamic>, intervals: &[Interval]) -> f64 {
    let grown = heap_growth(|| index.build(intervals));
    index.own_bytes().unwrap_or(grown) as f64 / intervals.len() as f64
}
