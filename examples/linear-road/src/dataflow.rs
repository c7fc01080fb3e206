//! The three stages that every second of the stream goes through, on any number of workers.
//!
//! ```text
//! tuples --by vehicle--> trips --by expressway--> segments --by vehicle--> accounts
//!                          |                         |                        ^  |
//!                          |                   tolls, alerts                  |  balances,
//!                          +-------- charges and queries, on the same worker -+  daily answers
//! ```
//!
//! A stage sends each worker one parcel a second, and runs once all of that second's have come. A
//! second is put in only when every worker has finished the one before.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter::zip;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Error, Result};
use serde::{Deserialize, Serialize};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Probe;
use timely::dataflow::operators::generic::Operator;
use timely::dataflow::{InputHandle, ProbeHandle, Stream};
use timely::worker::Worker;
use timely::{ExchangeData, WorkerConfig};

use crate::accounts::Accounts;
use crate::cli::Indexes;
use crate::cluster::Cluster;
use crate::output::{Output, Tick, Totals};
use crate::road::{Query, Split, Tuples};
use crate::segments::Segments;
use crate::trips::{Observed, Quote, Trips};

#[derive(Clone, Serialize, Deserialize)]
struct Parcel<T> {
    to: usize,
    released: SystemTime,
    contents: T,
}

/// Addresses a parcel to each worker in turn.
fn parcels<T>(
    released: SystemTime,
    contents: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = Parcel<T>> {
    contents.into_iter().enumerate().map(move |(to, contents)| Parcel { to, released, contents })
}

/// What one worker holds.
struct Stages {
    split: Split,
    trips: Trips,
    /// Those of the second that has passed `trips` and awaits its quotes.
    queries: Vec<Query>,
    segments: Segments,
    accounts: Accounts,
    output: Output,
}

impl Stages {
    fn follow_trips(&mut self, tick: Tick, tuples: Vec<Tuples>) -> Result<Vec<Observed>> {
        let (reports, queries) =
            tuples.into_iter().map(|part| (part.reports, part.queries)).unzip();
        self.queries = join(queries);
        let Observed { sightings, stops } = self.trips.observe(tick.time, join(reports));
        let split = self.split;
        let sightings = split.deal(sightings, |it| split.of_expressway(it.segment.xway()));
        let stops = split.deal(stops, |it| split.of_expressway(it.segment.xway()));
        Ok(zip(sightings, stops).map(|(sightings, stops)| Observed { sightings, stops }).collect())
    }

    fn assess_tolls(&mut self, tick: Tick, observed: Vec<Observed>) -> Result<Vec<Vec<Quote>>> {
        let (sightings, stops) =
            observed.into_iter().map(|part| (part.sightings, part.stops)).unzip();
        let observed = Observed { sightings: join(sightings), stops: join(stops) };
        let (answers, quotes) = self.segments.observe(tick.time, observed)?;
        self.output.write(tick, &answers)?;
        Ok(self.split.deal(quotes, |quote| self.split.of_vehicle(quote.vid)))
    }

    fn settle_accounts(&mut self, tick: Tick, quotes: Vec<Vec<Quote>>) -> Result<Vec<()>> {
        self.accounts.charge(&self.trips.settle(quotes.into_iter().flatten()))?;
        let answers =
            self.queries.drain(..).filter_map(|query| self.accounts.answer(query).transpose());
        self.output.write(tick, &answers.collect::<Result<Vec<_>>>()?)?;
        Ok(Vec::new())
    }
}

fn join<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let append = |mut all: Vec<T>, mut part: Vec<T>| {
        all.append(&mut part);
        all
    };
    parts.into_iter().reduce(append).unwrap_or_default()
}

/// Gathers each second's parcels at their workers, runs `logic` on them in order of time, and sends
/// on what it returns for each worker.
fn stage<'scope, In: ExchangeData + Clone, Out: Clone + 'static>(
    input: Stream<'scope, u32, Vec<Parcel<In>>>,
    stages: &Rc<RefCell<Stages>>,
    logic: fn(&mut Stages, Tick, Vec<In>) -> Result<Vec<Out>>,
) -> Stream<'scope, u32, Vec<Parcel<Out>>> {
    let (stages, mut waiting) = (stages.clone(), BTreeMap::new());
    let to_addressee = Exchange::new(|parcel: &Parcel<In>| parcel.to as u64);
    input.unary_frontier::<CapacityContainerBuilder<_>, _, _, _>(to_addressee, "Stage", |_, _| {
        move |(input, frontier), output| {
            input.for_each_stamp(|stamp, batches| {
                let capability = stamp.retain_least(output.output_index()).expect("a time");
                let second = waiting.entry(*capability.time()).or_insert((capability, Vec::new()));
                second.1.extend(batches.flat_map(|batch| batch.drain(..)));
            });
            while let Some(second) =
                waiting.first_entry().filter(|it| !frontier.less_equal(it.key()))
            {
                let (time, (capability, arrived)) = second.remove_entry();
                let released =
                    arrived.iter().map(|parcel| parcel.released).min().expect("a parcel");
                let contents = arrived.into_iter().map(|parcel| parcel.contents).collect();
                // The other workers cannot go on without this one's parcels.
                let results = logic(&mut stages.borrow_mut(), Tick { time, released }, contents)
                    .unwrap_or_else(|error| crate::exit_with(&error));
                output.session(&capability).give_iterator(parcels(released, results));
            }
        }
    })
}

/// Where one worker puts tuples in.
pub struct Intake<'w> {
    worker: &'w mut Worker,
    input: InputHandle<u32, CapacityContainerBuilder<Vec<Parcel<Tuples>>>>,
    finished: ProbeHandle<u32>,
}

impl Intake<'_> {
    /// This worker's number among those of all processes.
    pub fn worker(&self) -> usize {
        self.worker.index()
    }

    /// Puts in this worker's tuples for a second, and waits until all its answers are written.
    pub fn process(&mut self, Tick { time, released }: Tick, tuples: Tuples) {
        let split = Split { workers: self.worker.peers() };
        let reports = split.deal(tuples.reports, |report| split.of_vehicle(report.vid));
        let queries = split.deal(tuples.queries, |query| split.of_vehicle(query.vid));
        let hands =
            reports.into_iter().zip(queries).map(|(reports, queries)| Tuples { reports, queries });
        self.input.advance_to(time);
        parcels(released, hands).for_each(|parcel| self.input.send(parcel));
        self.input.advance_to(time + 1);
        while self.finished.less_equal(&time) {
            self.worker.step_or_park(None);
        }
    }
}

/// Runs this process's workers, each with its `accounts`, until every `feed` of every process has
/// returned. Gives what the feeds here returned, and the totals of the answers made here.
pub fn execute<T: Send + 'static>(
    cluster: &Cluster,
    indexes: &Indexes,
    accounts: Vec<Accounts>,
    prints: bool,
    feed: impl Fn(&mut Intake) -> T + Send + Sync + 'static,
) -> Result<(Vec<T>, Totals)> {
    let (split, first) = (cluster.split(), cluster.local_workers().start);
    let unclaimed = accounts.into_iter().map(|accounts| {
        let (segments, output) = (Segments::new(indexes)?, Output::new(prints));
        let (trips, queries) = Default::default();
        Ok(Some(Stages { split, trips, queries, segments, accounts, output }))
    });
    let unclaimed = Mutex::new(unclaimed.collect::<Result<Vec<_>>>()?);

    let work = move |worker: &mut Worker| {
        let claimed = unclaimed.lock().expect("no panic")[worker.index() - first].take();
        let stages = Rc::new(RefCell::new(claimed.expect("one for each worker")));
        let (mut input, finished) = (InputHandle::new(), ProbeHandle::new());
        worker.dataflow(|scope| {
            let sightings = stage(input.to_stream(scope), &stages, Stages::follow_trips);
            let quotes = stage(sightings, &stages, Stages::assess_tolls);
            stage(quotes, &stages, Stages::settle_accounts).probe_with(&finished);
        });
        let fed = feed(&mut Intake { worker, input, finished });
        while worker.has_dataflows() {
            worker.step_or_park(None);
        }
        (fed, stages.borrow().output.totals)
    };

    let (channels, network) = cluster.channels()?;
    let workers = timely::execute::execute_from(channels, network, WorkerConfig::default(), work);
    let (mut results, mut totals) = (Vec::new(), Totals::default());
    for outcome in workers.map_err(Error::msg)?.join() {
        let (fed, answered) = outcome.map_err(Error::msg)?;
        results.push(fed);
        totals += answered;
    }
    Ok((results, totals))
}
