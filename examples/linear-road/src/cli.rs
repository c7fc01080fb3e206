//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, ValueEnum, value_parser};
use streamdex::ordered::plugin;
use streamdex::window::Expiry;

use crate::road::RUN;
use crate::traffic::MAX_EXPRESSWAYS;

/// The Linear Road Benchmark, on streamdex's indexes.
#[derive(Parser)]
#[command(version)]
pub enum Command {
    /// Answer a stream: tolls, accident alerts, balances and daily expenditures
    Run(Run),
    /// Write a stream of seeded traffic to standard output, and its toll history
    Generate(Generate),
    /// Feed generated traffic without a file, and report response times, memory and the implied L
    Rate(Rate),
}

#[derive(Args)]
pub struct Run {
    /// The stream, ordered by time; - is standard input. Only process 0 reads it
    pub input: PathBuf,
    /// The toll history, as VID,Day,XWay,Tolls. Every process reads it
    #[arg(long, value_name = "FILE")]
    pub history: Option<PathBuf>,
    #[command(flatten)]
    pub indexes: Indexes,
    /// Run as several processes: the address of each, in order
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',')]
    pub peers: Vec<String>,
    /// Which of the peers this process is, from 0
    #[arg(long, value_name = "N", default_value_t = 0, requires = "peers")]
    pub process: u16,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub load: Load,
    /// Also write a toll history for the stream's vehicles
    #[arg(long, value_name = "FILE")]
    pub history: Option<PathBuf>,
}

#[derive(Args)]
pub struct Rate {
    #[command(flatten)]
    pub load: Load,
    /// Start at this second, with its traffic already on the road
    #[arg(long, value_name = "SECOND", default_value_t = 0)]
    pub from: u32,
    /// Release each tuple at its time, and not as soon as the second before is answered
    #[arg(long)]
    pub paced: bool,
    /// Plot the response times in an SVG file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub indexes: Indexes,
}

#[derive(Args, Clone, Copy)]
pub struct Load {
    /// The number of expressways
    #[arg(short = 'L', long, value_name = "L", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u16).range(1..=i64::from(MAX_EXPRESSWAYS)))]
    pub expressways: u16,
    /// Stop before this second
    #[arg(long, value_name = "SECOND", default_value_t = RUN)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(RUN)))]
    pub until: u32,
    /// The same seed gives the same traffic
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Indexes {
    /// The ordered engine under every index [default: the plug-in's, or btree]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// Load an engine from a shared object
    #[arg(long, value_name = "PATH")]
    plugin: Option<PathBuf>,
    /// How the window gets rid of old minutes
    #[arg(long, value_enum, default_value = "bulk")]
    pub expiry: ExpiryMethod,
    /// How a toll gets its segment's statistics
    #[arg(long, value_enum, default_value = "grouped")]
    pub stats: StatsMethod,
    /// The worker threads in each process
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub workers: u16,
}

impl Indexes {
    pub fn load_plugin(&mut self) -> Result<()> {
        if let Some(path) = &self.plugin {
            // SAFETY: by naming a plug-in, the user vouches for it.
            let name = unsafe { plugin::load(path) }?;
            self.engine.get_or_insert_with(|| name.to_owned());
        }
        Ok(())
    }

    pub fn engine(&self) -> &str {
        self.engine.as_deref().unwrap_or("btree")
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum ExpiryMethod {
    /// An index for each minute, dropped whole
    Bulk,
    /// One index, with the minute in the key
    Incremental,
    /// As bulk, but freed on a helper thread
    Background,
}

impl From<ExpiryMethod> for Expiry {
    fn from(method: ExpiryMethod) -> Self {
        match method {
            ExpiryMethod::Bulk => Self::Bulk,
            ExpiryMethod::Incremental => Self::Incremental,
            ExpiryMethod::Background => Self::Background,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum StatsMethod {
    /// Search the segment's keys for every toll, and cache nothing
    Range,
    /// Read the aggregates that the window keeps for each segment
    Grouped,
}
