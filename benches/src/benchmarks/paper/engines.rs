//! Every predicate engine, with deletion and memory too.
//!
//! The engines take turns at a whole run, within a time limit. Beside the report, it writes plots
//! and a table for each size.

use std::time::{Duration, Instant};

use crate::harness::plot::{Curves, Plot};
use crate::harness::{Bench, Named, Result, Table, figure, thousands, write};
use crate::library::{Handle, Predicates, room_for_ids};
use crate::workloads::paper::{DOMAIN, Data, Mix};

/// An engine that takes longer over one phase is left out of that size and the larger ones.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// How many answers of each run are compared, id by id, with a scan of the predicates.
const CHECKED: usize = 5;

/// What a run measures, with the units.
const MEASURES: [(&str, &str); 4] = [
    ("insertion", "ns a predicate"),
    ("search", "µs a value"),
    ("deletion", "ns a predicate"),
    ("memory", "bytes a predicate"),
];

type Run = [f64; MEASURES.len()];

/// By measure and mix.
type Results = [[Curves; Mix::ALL.len()]; MEASURES.len()];

pub fn run(bench: &mut Bench, sizes: &[usize]) -> Result<Table> {
    let (engines, mut results) = (&Predicates::engines(), Results::default());
    for mix in Mix::ALL {
        let mut in_time = engines.clone();
        for &size in sizes {
            eprintln!("{size} predicates, {}", mix.label());
            let finishers = race(bench, &in_time, &Data::new(mix, size, bench.settings.shrink));
            for (engine, runs) in &finishers {
                for (measure, &figure) in runs.iter().flat_map(|run| run.iter().enumerate()) {
                    results[measure][mix as usize].add(engine, size, figure);
                }
            }
            in_time = finishers.iter().map(|&(engine, _)| engine).collect();
        }
    }

    let folder = &bench.settings.plots;
    for ((measure, unit), curves) in MEASURES.iter().zip(&results) {
        let title = &format!("{measure}: {unit}");
        let panels = &Mix::ALL.map(|mix| (mix.label(), &curves[mix as usize]));
        let plot = Plot { title, engines, panels, items: "predicates", sizes, has_log_sizes: true };
        plot.save(&folder.join(measure).with_extension("svg"))?;
    }
    let at = |&size: &usize| all_engines(&results, engines, size);
    let by_size = Vec::from_iter(sizes.iter().map(|size| at(size).to_string()));
    write(&folder.join("tables.md"), &by_size.join("\n"))?;
    eprintln!("The plots and the tables for each size are in {}", folder.display());
    Ok(at(&sizes[sizes.len() - 1]))
}

/// The runs of each engine that kept to the time limit.
fn race(bench: &Bench, engines: &[&'static str], data: &Data) -> Vec<Named<Vec<Run>>> {
    let (mut runs, mut agreed) = (vec![Some(Vec::new()); engines.len()], None);
    for round in 0..bench.settings.runs {
        for who in (0..engines.len()).map(|turn| (turn + round) % engines.len()) {
            let Some(so_far) = &mut runs[who] else { continue };
            let Some((run, matches)) = run_once(engines[who], data) else {
                eprintln!("{} is out of time", engines[who]);
                runs[who] = None;
                continue;
            };
            assert_eq!(matches, *agreed.get_or_insert(matches), "{} disagrees", engines[who]);
            so_far.push(run);
        }
    }
    engines.iter().zip(runs).filter_map(|(&engine, runs)| Some((engine, runs?))).collect()
}

/// Also returns the number of matches. `cei` is told the true domain, and picks its segment size.
fn run_once(engine: &str, data: &Data) -> Option<(Run, usize)> {
    let (mut index, size) = (Predicates::with_domain(engine, DOMAIN), data.predicates.len());
    let (ids, mut matches) = (&mut room_for_ids(size), 0);
    let insert = nanoseconds_each(&data.predicates, |it| index.insert(it.id, it.op, it.a, it.b))?;
    let memory = index.bytes() as f64 / size as f64;
    for &x in &data.values[..CHECKED] {
        let found = index.matches(x, ids);
        found.sort_unstable();
        assert!(data.matches(x).eq(found.iter().copied()), "{engine} is wrong at {x}");
    }
    let search = nanoseconds_each(&data.values, |&x| matches += index.matches(x, ids).len())?;
    let delete = nanoseconds_each(&data.deletions, |&id| assert!(index.delete(id)))?;
    Some(([insert, search / 1000.0, delete, memory], matches))
}

fn nanoseconds_each<T>(items: &[T], mut work: impl FnMut(&T)) -> Option<f64> {
    let start = Instant::now();
    let in_time = items.chunks(256).all(|chunk| {
        chunk.iter().for_each(&mut work);
        start.elapsed() < TIME_LIMIT
    });
    in_time.then(|| start.elapsed().as_nanos() as f64 / items.len() as f64)
}

/// An engine that ran out of time, at this size or a smaller one, has no figure for any measure.
fn cell(number: Option<f64>) -> String {
    number.map_or_else(|| "too slow".into(), figure)
}

/// Every engine's figures at one size, with the best of each row in bold.
fn all_engines(results: &Results, engines: &[&'static str], size: usize) -> Table {
    let mut table = Table::new(&format!("{} predicates", thousands(size)));
    for ((measure, unit), by_mix) in MEASURES.iter().zip(results) {
        for (mix, curves) in Mix::ALL.iter().zip(by_mix) {
            let best =
                engines.iter().filter_map(|engine| curves.get(engine, size)).reduce(f64::min);
            let cells = engines.iter().map(|engine| match curves.get(engine, size) {
                number @ Some(_) if number == best => (engine, format!("**{}**", cell(number))),
                number => (engine, cell(number)),
            });
            table.row(&format!("{measure}, {} ({unit})", mix.label()), cells);
        }
    }
    table
}
