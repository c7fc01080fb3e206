//! `linear-road run`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;

use crate::accounts::Accounts;
use crate::cli::Run;
use crate::cluster::Cluster;
use crate::dataflow::{self, Intake};
use crate::input::{self, Stream};
use crate::output::{Tick, Totals};
use crate::road::{Question, RUN};

#[derive(Default)]
struct Read {
    reports: usize,
    queries: usize,
    travel_queries: usize,
    skipped: u64,
}

pub fn run(arguments: Run) -> Result<()> {
    let Run { input, history, mut indexes, peers, process } = arguments;
    let both_piped = input == Path::new("-") && history.as_ref() == Some(&input);
    ensure!(!both_piped, "the stream and the history cannot both be standard input");
    indexes.load_plugin()?;
    let cluster = Cluster::new(indexes.workers, process, peers)?;
    let accounts = open_accounts(&cluster, indexes.engine(), history.as_deref())?;

    let start = Instant::now();
    let feed = move |intake: &mut Intake| (intake.worker() == 0).then(|| feed(&input, intake));
    let (read, totals) = dataflow::execute(&cluster, &indexes, accounts, true, feed)?;
    if let Some(read) = read.into_iter().flatten().next() {
        let Read { reports, queries, travel_queries, skipped } = read?;
        eprintln!(
            "read {reports} position reports and {queries} queries; ignored {travel_queries} \
             travel-time queries; skipped {skipped} rows that are off the road"
        );
    }
    let Totals { tolls, alerts, balances, dailies, .. } = totals;
    eprintln!(
        "wrote {tolls} tolls, {alerts} accident alerts, {balances} balances and {dailies} daily \
         expenditures in {:.2} s",
        start.elapsed().as_secs_f64()
    );
    Ok(())
}

/// The accounts of each local worker, with its vehicles' history.
pub fn open_accounts(
    cluster: &Cluster,
    engine: &str,
    history: Option<&Path>,
) -> Result<Vec<Accounts>> {
    let (split, local) = (cluster.split(), cluster.local_workers());
    let mut accounts = local.clone().map(|_| Accounts::new(engine)).collect::<Result<Vec<_>>>()?;
    if let Some(path) = history {
        input::read_history(path, |vid, day, xway, tolls| match split.of_vehicle(vid) {
            owner if local.contains(&owner) => {
                accounts[owner - local.start].remember(vid, day, xway, tolls)
            }
            _ => Ok(()),
        })?;
    }
    Ok(accounts)
}

fn feed(input: &Path, intake: &mut Intake) -> Result<Read> {
    let (mut stream, mut read) = (Stream::open(input)?, Read::default());
    let progress =
        if io::stdout().is_terminal() { ProgressBar::hidden() } else { crate::progress(RUN) };
    while let Some((time, tuples)) = stream.next_second()? {
        let travel =
            tuples.queries.iter().filter(|query| matches!(query.question, Question::Travel));
        read.travel_queries += travel.count();
        read.reports += tuples.reports.len();
        read.queries += tuples.queries.len();
        intake.process(Tick { time, released: SystemTime::now() }, tuples);
        progress.set_position(time.into());
    }
    Ok(Read { skipped: stream.skipped, ..read })
}
