//! `sdx_rules` beside a compiled linear scan and the `a-tree` crate.

mod matchers;
mod streamdex;
mod workload;

use std::ffi::CString;
use std::hint::black_box;
use std::time::{Duration, Instant};

use harness::{Bench, Table, Times, Work, figure, publish};
use matchers::{Matcher, Peer, Scan};
use streamdex::{Feed, Rules};
use workload::{Rule, Shape, Workload, as_sql};

const MILLION: usize = 1_000_000;

/// The events that every contender matches, and must agree on.
const SHARED: usize = 100;

/// How many more `sdx_rules` matches for each of those, so that its time is not that of a few
/// events whose rules stay in the cache.
const EXTRA: usize = 2000;

fn main() {
    let bench = &mut Bench::default();
    let mut matching = Table::new("ns an event");
    let mut changing = Table::new("Changes and memory");
    for (name, shape) in [
        ("symbols", Shape::Symbols),
        ("region and symbols", Shape::SharedAndSymbols),
        ("region and a band", Shape::SharedAndBand),
        ("ranges only", Shape::Ranges),
    ] {
        if bench.picks(name) {
            let (workload, label) = (Workload { shape, size: MILLION }, format!("1M, {name}"));
            let loaded = Loaded::new(workload.rules());
            let scan = Scan::new(workload.rules(), &workload.events(SHARED));
            race_peer(bench, &mut matching, &label, workload, &loaded.rules, ("linear scan", scan));
            loaded.report(&mut changing, &label);
        }
    }
    let mut scaling = Table::new("Symbols, ns an event");
    if bench.picks("scaling") {
        race_sizes(bench, &mut scaling);
    }
    if bench.picks("a-tree") {
        race_a_tree(bench, &mut matching);
    }
    publish("rules", &[&matching, &scaling, &changing]);
}

struct Loaded {
    rules: Rules,
    count: usize,
    time: Duration,
    text_bytes: usize,
}

impl Loaded {
    /// Only the calls are timed, and not the writing of the rules.
    fn new(mut source: impl Iterator<Item = Rule>) -> Self {
        let mut loaded =
            Self { rules: Rules::new(), count: 0, time: Duration::ZERO, text_bytes: 0 };
        loop {
            let written =
                source.by_ref().take(1000).map(|rule| CString::new(as_sql(&rule)).unwrap());
            let texts: Vec<_> = written.collect();
            if texts.is_empty() {
                return loaded;
            }
            let start = Instant::now();
            (loaded.count..).zip(&texts).for_each(|(id, text)| loaded.rules.insert(id, text));
            loaded.time += start.elapsed();
            loaded.count += texts.len();
            loaded.text_bytes += texts.iter().map(|text| text.count_bytes()).sum::<usize>();
        }
    }

    /// Also deletes the rules, in a random order.
    fn report(mut self, table: &mut Table, label: &str) {
        let (count, bytes) = (self.count as f64, self.rules.bytes());
        let mut ids: Vec<_> = (0..self.count).collect();
        fastrand::Rng::with_seed(3).shuffle(&mut ids);
        let start = Instant::now();
        ids.into_iter().for_each(|id| self.rules.delete(id));
        let cells = [
            ("Insertions a second", count / self.time.as_secs_f64()),
            ("Deletions a second", count / start.elapsed().as_secs_f64()),
            ("Bytes a rule", bytes as f64 / count),
            ("Of which its text", self.text_bytes as f64 / count),
        ];
        table.row(label, cells.map(|(column, number)| (column.into(), figure(number))));
    }
}

fn matches_an_event(feed: &mut Feed, events: usize) -> (String, String) {
    let total: usize = (0..events).map(|row| feed.matches(row..row + 1).len()).sum();
    ("Matches".into(), figure(total as f64 / events as f64))
}

/// Each time, and after the first its ratio to the one that `baseline` picks.
fn cells(times: &Times, baseline: fn(usize) -> usize) -> impl Iterator<Item = (String, String)> {
    times.iter().enumerate().map(move |(position, (name, time))| match position {
        0 => (name.clone(), figure(*time)),
        _ => {
            let ratio = time / times[baseline(position)].1;
            (name.clone(), format!("{} ({}x)", figure(*time), figure(ratio)))
        }
    })
}

fn race_peer(
    bench: &mut Bench,
    table: &mut Table,
    label: &str,
    workload: Workload,
    rules: &Rules,
    (peer_name, mut peer): (&str, impl Matcher),
) {
    let extra = if workload.shape == Shape::Ranges { EXTRA / 100 } else { EXTRA };
    let events = workload.events(SHARED * (1 + extra));
    let [mut single, mut batched] = [false, true].map(|batch| Feed::new(rules, &events, batch));
    let matches = matches_an_event(&mut single, 2000);
    let mut contenders: [(&str, (&mut dyn Matcher, usize)); 3] = [
        ("sdx_rules", (&mut single, extra)),
        ("in batches", (&mut batched, extra)),
        (peer_name, (&mut peer, 0)),
    ];
    let work = Work { items: SHARED, slices: 4, passes: 3 };
    let times = bench.race(
        label,
        work,
        &mut contenders,
        |_| (),
        |(_, (matcher, extra)), slice| {
            black_box(matcher.run(SHARED + slice.start * *extra..SHARED + slice.end * *extra));
            matcher.run(slice)
        },
    );
    let Some(mut times) = times else { return };
    times[..2].iter_mut().for_each(|(_, time)| *time /= (1 + extra) as f64);
    table.row(label, [matches].into_iter().chain(cells(&times, |_| 0)));
}

fn race_sizes(bench: &mut Bench, table: &mut Table) {
    let sizes = [("100,000 rules", MILLION / 10), ("1M", MILLION), ("10M", 10 * MILLION)];
    let workloads = sizes.map(|(_, size)| Workload { shape: Shape::Symbols, size });
    let events = workloads[0].events(SHARED * EXTRA);
    let loaded = workloads.map(|workload| Loaded::new(workload.rules()).rules);
    for (label, is_batched) in [("One by one", false), ("In batches", true)] {
        let mut feeds: [_; 3] =
            std::array::from_fn(|at| (sizes[at].0, Feed::new(&loaded[at], &events, is_batched)));
        if !is_batched {
            let mut cells = Vec::new();
            for ((name, feed), workload) in feeds.iter_mut().zip(workloads) {
                // The sizes have different answers, so the race cannot check them.
                assert_eq!(feed.run(0..20), Scan::new(workload.rules(), &events[..20]).run(0..20));
                cells.push((name.to_owned(), matches_an_event(feed, 2000).1));
            }
            table.row("Matches", cells);
        }
        let work = Work { items: events.len(), slices: 2, passes: 3 };
        let run = |(_, feed): &mut (&str, Feed), slice| {
            black_box(feed.run(slice));
            0
        };
        if let Some(times) = bench.race(&format!("scaling: {label}"), work, &mut feeds, |_| (), run)
        {
            table.row(label, cells(&times, |position| position - 1));
        }
    }
}

/// The ranges must be set for a size before it is loaded, so a short trial estimates the size.
fn race_a_tree(bench: &mut Bench, table: &mut Table) {
    let (trial, minute) = (Duration::from_secs(3), Duration::from_secs(60));
    let full = Workload { shape: Shape::Symbols, size: MILLION };
    let in_trial = Peer::load(full.rules(), trial, &[]).loaded as f64;
    // Its loading time grows with the square of the size.
    let size = MILLION.min((in_trial * minute.div_duration_f64(trial).sqrt()) as usize);
    let workload = Workload { size, ..full };
    let peer = Peer::load(workload.rules(), minute, &workload.events(SHARED));
    let rules = Loaded::new(workload.rules().take(peer.loaded)).rules;
    let label = format!("{}, symbols (all that a-tree loads)", figure(peer.loaded as f64));
    race_peer(bench, table, &label, workload, &rules, ("a-tree", peer));
}
