//! The Linear Road Benchmark, on streamdex's public interface. `docs/linear-road.md` is its manual,
//! and [`dataflow`] shows how the parts fit together.

mod accidents;
mod accounts;
mod cli;
mod cluster;
mod dataflow;
mod generate;
mod input;
mod lav;
mod output;
mod plot;
mod rate;
mod road;
mod rows;
mod run;
mod segments;
mod traffic;
mod trips;

use std::{io, panic, process};

use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use cli::Command;

fn main() {
    // Workers wait for one another, so the loss of any thread or peer must end the process.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::exit(101);
    }));

    let outcome = match Command::parse() {
        Command::Run(arguments) => run::run(arguments),
        Command::Generate(arguments) => generate::generate(&arguments),
        Command::Rate(arguments) => rate::rate(arguments),
    };
    outcome.unwrap_or_else(|error| exit_with(&error));
}

fn exit_with(error: &anyhow::Error) -> ! {
    // A reader such as `head` has had enough, and needs no message.
    if error.downcast_ref().is_none_or(|io: &io::Error| io.kind() != io::ErrorKind::BrokenPipe) {
        eprintln!("linear-road: {error:#}");
    }
    process::exit(1)
}

/// A bar of the stream's seconds, shown only if standard error is a terminal.
fn progress(seconds: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} s of the stream in {elapsed}");
    let bar = ProgressBar::new(seconds.into()).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.expect("a valid template"))
}
