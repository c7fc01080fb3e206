//! Section 4 of the hybrid paper, repeated for every predicate engine.
//!
//! `paper FOLDER [SIZE...]` prints the main tables, and writes the plots and a table for each size
//! into the folder.

mod data;
mod experiment;
mod index;
mod plots;
mod tables;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use experiment::Measure;

const PAPER_SIZES: [usize; 5] = [8000, 16_000, 32_000, 64_000, 128_000];

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("paper: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: paper FOLDER [SIZE...]")?);
    let mut sizes = arguments.map(|text| size(&text)).collect::<Result<Vec<_>, _>>()?;
    if sizes.is_empty() {
        sizes = PAPER_SIZES.into();
    }
    sizes.sort_unstable();
    sizes.dedup();
    fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;

    let results = experiment::run(&index::engines(), sizes);
    let by_size: Vec<_> =
        results.sizes.iter().map(|&size| tables::engines(&results, size)).collect();
    harness::publish("paper", &[&tables::claims(&results), &by_size[by_size.len() - 1]]);
    let text: Vec<_> = by_size.iter().map(ToString::to_string).collect();
    fs::write(folder.join("tables.md"), text.join("\n"))?;
    for measure in Measure::ALL {
        plots::draw(&results, measure, &folder.join(measure.name()).with_extension("svg"))?;
    }
    eprintln!("The plots and the tables for each size are in {}", folder.display());
    Ok(())
}

fn size(text: &str) -> Result<usize, String> {
    let size = text.parse().ok().filter(|size| (1..=10_000_000).contains(size));
    size.ok_or_else(|| format!("the size {text:?} is not a whole number from 1 to 10000000"))
}
