//! Takes each engine through insertion, search and deletion, in turns, within a time limit.

use std::ffi::CStr;
use std::time::{Duration, Instant};

use crate::data::{Data, Mix};
use crate::index::Index;

const PASSES: usize = 3;

/// An engine that takes longer over one phase is left out of that size and the larger ones.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// How many answers of each pass are compared, id by id, with a scan of the predicates.
const CHECKED: usize = 5;

#[derive(Clone, Copy)]
pub enum Measure {
    Insert,
    Search,
    Delete,
    Memory,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Insert, Self::Search, Self::Delete, Self::Memory];

    pub fn name(self) -> &'static str {
        ["insertion", "search", "deletion", "memory"][self as usize]
    }

    pub fn unit(self) -> &'static str {
        ["ns a predicate", "µs a value", "ns a predicate", "bytes a predicate"][self as usize]
    }
}

/// One for each [`Measure`].
type Figures = [f64; 4];

pub struct Results {
    pub engines: Vec<&'static str>,
    /// Ascending.
    pub sizes: Vec<usize>,
    points: Vec<((Mix, usize, &'static str), Figures)>,
}

impl Results {
    /// Nothing if the engine ran out of time.
    pub fn get(&self, mix: Mix, size: usize, engine: &str, measure: Measure) -> Option<f64> {
        let point = self.points.iter().find(|(at, _)| *at == (mix, size, engine));
        point.map(|(_, figures)| figures[measure as usize])
    }
}

fn name(engine: &'static CStr) -> &'static str {
    engine.to_str().expect("names are ASCII")
}

pub fn run(engines: &[&'static CStr], sizes: Vec<usize>) -> Results {
    let (mut points, mut step) = (Vec::new(), 0);
    for mix in Mix::ALL {
        let mut in_time = engines.to_vec();
        for &size in &sizes {
            step += 1;
            eprint!("[{step}/{}] {size} predicates, {} ", 3 * sizes.len(), mix.label());
            let medians = race(&in_time, &Data::new(mix, size));
            eprintln!();
            in_time = medians.iter().map(|&(engine, _)| engine).collect();
            points
                .extend(medians.into_iter().map(|(engine, all)| ((mix, size, name(engine)), all)));
        }
    }
    Results { engines: engines.iter().copied().map(name).collect(), sizes, points }
}

/// The median figures of each engine that kept to the time limit.
fn race(engines: &[&'static CStr], data: &Data) -> Vec<(&'static CStr, Figures)> {
    let (mut samples, mut agreed) = (vec![Some(Vec::new()); engines.len()], None);
    for round in 0..PASSES {
        for who in (0..engines.len()).map(|turn| (turn + round) % engines.len()) {
            let Some(so_far) = &mut samples[who] else { continue };
            let Some((figures, matches)) = pass(engines[who], data) else {
                eprint!("({} is out of time)", name(engines[who]));
                samples[who] = None;
                continue;
            };
            assert_eq!(matches, *agreed.get_or_insert(matches), "{:?} disagrees", engines[who]);
            so_far.push(figures);
        }
        eprint!(".");
    }
    let medians = |mut passes: Vec<Figures>| {
        std::array::from_fn(|measure| {
            passes.sort_by(|a, b| a[measure].total_cmp(&b[measure]));
            passes[PASSES / 2][measure]
        })
    };
    engines.iter().zip(samples).filter_map(|(&engine, all)| Some((engine, medians(all?)))).collect()
}

/// Also returns the number of matches.
fn pass(engine: &CStr, data: &Data) -> Option<(Figures, usize)> {
    let size = data.predicates.len();
    let (mut index, mut ids, mut matches) = (Index::new(engine), vec![u64::MAX; size], 0);
    let insert = nanoseconds_each(&data.predicates, |predicate| index.insert(predicate))?;
    let memory = index.bytes() as f64 / size as f64;
    for &x in &data.values[..CHECKED] {
        let found = index.search(x, &mut ids);
        found.sort_unstable();
        assert!(data.matches(x).eq(found.iter().copied()), "{engine:?} is wrong at {x}");
    }
    let search = nanoseconds_each(&data.values, |&x| matches += index.search(x, &mut ids).len())?;
    let delete = nanoseconds_each(&data.deletions, |&id| index.delete(id))?;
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
