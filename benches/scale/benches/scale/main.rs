//! Handles that are large, numerous, emptied, given awkward ids, or shared between readers.
//!
//! An argument names a part to run, or is a word in the subjects to run it on, or is a number by
//! which to divide the sizes.

mod crowd;
mod handle;
mod pauses;
mod process;
mod readers;
mod release;
mod size;
mod strides;
mod subject;

use harness::{Table, publish};

use subject::{SUBJECTS, Subject};

type Part = fn(&Choice) -> Vec<Table>;

const PARTS: [(&str, Part); 5] = [
    ("size", size::run),
    ("release", release::run),
    ("crowd", crowd::run),
    ("strides", strides::run),
    ("readers", readers::run),
];

struct Choice {
    words: Vec<String>,
    divisor: u64,
}

impl Choice {
    fn among(&self, subjects: &'static [Subject]) -> impl Iterator<Item = &'static Subject> {
        subjects.iter().filter(|subject| {
            self.words.is_empty() || self.words.iter().any(|word| subject.name.contains(word))
        })
    }

    fn subjects(&self) -> impl Iterator<Item = &'static Subject> {
        self.among(&SUBJECTS)
    }
}

fn add_row<const N: usize>(table: &mut Table, label: &str, cells: [(&str, String); N]) {
    table.row(label, cells.map(|(column, cell)| (column.into(), cell)));
}

fn main() {
    let (mut parts, mut choice) = (Vec::new(), Choice { words: Vec::new(), divisor: 1 });
    for argument in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        if let Some(&part) = PARTS.iter().find(|(name, _)| *name == argument) {
            parts.push(part);
        } else if let Ok(divisor @ 1..=1000) = argument.parse() {
            choice.divisor = divisor;
        } else {
            let is_known = |subject: &Subject| subject.name.contains(&argument);
            assert!(
                SUBJECTS.iter().chain(&strides::HASHED).any(is_known),
                "`{argument}` is no part, subject, or divisor up to 1000"
            );
            choice.words.push(argument);
        }
    }
    for (name, run) in if parts.is_empty() { PARTS.to_vec() } else { parts } {
        publish(&format!("scale-{name}"), &run(&choice).iter().collect::<Vec<_>>());
    }
}
