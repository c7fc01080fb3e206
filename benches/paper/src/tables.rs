//! The results as Markdown.

use harness::{Table, figure};

use crate::data::Mix;
use crate::experiment::{Measure, Results, TIME_LIMIT};

pub fn count(size: usize) -> String {
    if size < 100 { size.to_string() } else { figure(size as f64) }
}

fn cell(number: Option<f64>, suffix: &str) -> String {
    number.map_or_else(|| format!("over {TIME_LIMIT:?}"), |number| figure(number) + suffix)
}

/// Every engine's figures at one size, with the best of each row in bold.
pub fn engines(results: &Results, size: usize) -> Table {
    let mut table = Table::new(&format!("{} predicates", count(size)));
    for measure in Measure::ALL {
        for mix in Mix::ALL {
            let of = |engine: &str| results.get(mix, size, engine, measure);
            let best = results.engines.iter().filter_map(|engine| of(engine)).reduce(f64::min);
            let cells = results.engines.iter().map(|&engine| {
                let bold = if of(engine) == best { "**" } else { "" };
                (engine.to_owned(), format!("{bold}{}{bold}", cell(of(engine), "")))
            });
            table.row(&format!("{}, {} ({})", measure.name(), mix.label(), measure.unit()), cells);
        }
    }
    table
}

/// How many times faster `hybrid` is than `ibs`, beside what the paper reports.
pub fn claims(results: &Results) -> Table {
    let mut table = Table::new("Time of ibs / time of hybrid");
    for (measure, claims) in [(Measure::Insert, [1, 3, 12]), (Measure::Search, [1, 1, 1])] {
        for (mix, claim) in Mix::ALL.into_iter().zip(claims) {
            let ratios = results.sizes.iter().map(|&size| {
                let of = |engine| results.get(mix, size, engine, measure);
                (count(size), cell(of("ibs").zip(of("hybrid")).map(|(ibs, ours)| ibs / ours), "x"))
            });
            let paper = ("The paper".to_owned(), format!("{claim}x"));
            let label = format!("{}, {}", measure.name(), mix.label());
            table.row(&label, [paper].into_iter().chain(ratios));
        }
    }
    table
}
