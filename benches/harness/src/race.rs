//! Times several contenders on one piece of work, in turns, so that noise falls on all alike.
//!
//! A pass over the work is cut into slices. In each round every contender does the next slice, a
//! different one going first, and all must return the same checksum. Criterion drives the rounds
//! and tracks the first contender from run to run. A contender's figure is the sum, over the slices,
//! of its median time for that slice.

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

const SAMPLES: u32 = 10;

pub trait Contender {
    fn name(&self) -> &str;
}

impl<C: Contender + ?Sized> Contender for Box<C> {
    fn name(&self) -> &str {
        (**self).name()
    }
}

/// Anything with a name beside it, such as a closure.
impl<T> Contender for (&str, T) {
    fn name(&self) -> &str {
        self.0
    }
}

#[derive(Clone, Copy)]
pub struct Work {
    /// The operations in a pass.
    pub items: usize,
    pub slices: usize,
    /// The fewest passes to make.
    pub passes: usize,
}

/// Nanoseconds for an operation, by contender.
pub type Times = Vec<(String, f64)>;

pub struct Bench {
    criterion: Criterion,
    /// For races in which some contenders free many blocks: see [`settle_heap`].
    pub settles_heap: bool,
}

impl Default for Bench {
    /// Takes criterion's arguments, so a regular expression picks the races to run.
    fn default() -> Self {
        let criterion = Criterion::default().without_plots().nresamples(2000).configure_from_args();
        Self { criterion, settles_heap: false }
    }
}

impl Bench {
    /// Whether to take a measurement that is no race: yes, unless the arguments pick only others.
    pub fn picks(&self, name: &str) -> bool {
        let mut patterns = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
        patterns.next().is_none_or(|pattern| pattern.contains(name))
    }

    /// `prepare` readies a contender for a pass, untimed. `run` does the items in a range and
    /// returns a checksum. Gives `None`, having called neither, if the race was not picked.
    pub fn race<C: Contender>(
        &mut self,
        name: &str,
        work: Work,
        contenders: &mut [C],
        prepare: impl FnMut(&mut C),
        run: impl FnMut(&mut C, Range<usize>) -> u64,
    ) -> Option<Times> {
        let samples = vec![vec![Vec::new(); work.slices]; contenders.len()];
        let settles_heap = self.settles_heap;
        let mut race =
            Race { name, work, settles_heap, contenders, prepare, run, rounds: 0, samples };

        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).sample_size(SAMPLES as usize);
        group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_secs(1));
        group.throughput(Throughput::Elements((work.items / work.slices) as u64));
        group.bench_function("slice", |bencher| {
            bencher.iter_custom(|rounds| (0..rounds).map(|_| race.round()).sum());
        });
        group.finish();

        (race.rounds > 0).then(|| race.finish())
    }
}

struct Race<'a, C, P, R> {
    name: &'a str,
    work: Work,
    settles_heap: bool,
    contenders: &'a mut [C],
    prepare: P,
    run: R,
    rounds: usize,
    /// By contender, slice and pass.
    samples: Vec<Vec<Vec<Duration>>>,
}

impl<C: Contender, P: FnMut(&mut C), R: FnMut(&mut C, Range<usize>) -> u64> Race<'_, C, P, R> {
    /// Returns the first contender's time.
    fn round(&mut self) -> Duration {
        let Work { items, slices, .. } = self.work;
        let slice = self.rounds % slices;
        if slice == 0 {
            self.contenders.iter_mut().for_each(&mut self.prepare);
            // SAFETY: it only tidies free memory, so that no pass inherits a fragmented heap.
            unsafe { libc::malloc_trim(0) };
        }
        let mut agreed = None;
        for turn in 0..self.contenders.len() {
            let who = (turn + self.rounds + self.rounds / slices) % self.contenders.len();
            let contender = &mut self.contenders[who];
            let start = Instant::now();
            let checksum =
                (self.run)(contender, items * slice / slices..items * (slice + 1) / slices);
            self.samples[who][slice].push(start.elapsed());
            if self.settles_heap {
                settle_heap();
            }
            let expected = *agreed.get_or_insert(checksum);
            assert_eq!(checksum, expected, "{}: {} disagrees", self.name, contender.name());
        }
        self.rounds += 1;
        self.samples[0][slice][(self.rounds - 1) / slices]
    }

    fn finish(mut self) -> Times {
        let Work { items, slices, passes } = self.work;
        while self.rounds < slices * passes || !self.rounds.is_multiple_of(slices) {
            self.round();
        }
        let median = |times: &mut Vec<Duration>| {
            times.sort();
            (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
        };
        let totals =
            self.samples.iter_mut().map(|slices| slices.iter_mut().map(median).sum::<Duration>());
        let names = self.contenders.iter().map(|contender| contender.name().to_owned());
        names.zip(totals.map(|total| total.as_nanos() as f64 / items as f64)).collect()
    }
}

/// glibc puts off merging and sorting freed blocks until someone asks for a large one. This asks,
/// untimed, so that no contender pays for another's frees.
fn settle_heap() {
    const SORTED_BY_ONE_REQUEST: usize = 10_000;
    let request = || drop(black_box(Vec::<u8>::with_capacity(100_000)));
    request();
    // SAFETY: it only reads the allocator's counters.
    let free_blocks = unsafe { libc::mallinfo2() }.ordblks;
    (0..free_blocks / SORTED_BY_ONE_REQUEST).for_each(|_| request());
}
