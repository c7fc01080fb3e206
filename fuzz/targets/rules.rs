//! Sequences of calls on a set of rules, against SQLite.
#![no_main]

extern crate driver as fastrand;

#[allow(dead_code, unused_imports)]
#[path = "../../tests/rules/main.rs"]
mod suite;

use driver::{Rng, Subject, on_any_path, starved};
use streamdex::Result;
use streamdex::rules::Rules;
use suite::generator::{Generator, SCHEMA};
use suite::sqlite::Judge;
use suite::*;

/// Enough, with their alternatives and lists, to split a branch.
const MOST_RULES: usize = 1000;

const KINDS: [fn(&mut Generator) -> String; 7] = [
    |it| it.rule(0),
    |it| it.rule(2),
    Generator::conjunction,
    Generator::crowding_rule,
    |it| it.expressive_rule(0),
    |it| it.expressive_rule(2),
    Generator::needle_rule,
];

struct Court {
    rules: Rules,
    judge: Judge,
    kind: fn(&mut Generator) -> String,
}

impl Court {
    fn new() -> Box<Self> {
        let attributes = Vec::from_iter(SCHEMA.split(','));
        let (declared, added) = attributes.split_at(Rng.usize(1..=attributes.len()));
        let mut rules = on_any_path(|| rules_for(&declared.join(",")));
        added.iter().for_each(|it| _ = starved(|| rules.add_attribute(it)).unwrap());
        let kind = Rng.pick(KINDS);
        let event = |_| Generator(Rng).wordy_event();
        let judge = Judge::new(SCHEMA, (0..8).map(event).collect());
        Box::new(Self { rules, judge, kind })
    }
}

impl Subject for Court {
    fn try_insert(&mut self) -> Result<()> {
        if self.judge.verdicts.len() < MOST_RULES {
            let text = (self.kind)(&mut Generator(Rng));
            let held = Rng.choice(self.judge.verdicts.keys()).filter(|_| Rng.u8(..4) == 0);
            let id = held.copied().unwrap_or(Rng.i16(..) as u64);
            let is_new = !self.judge.verdicts.contains_key(&id);
            let replaces = Rng.bool();
            match replaces {
                true => assert_eq!(self.rules.replace(id, &text)?, !is_new),
                false => assert_eq!(self.rules.insert(id, &text)?, is_new),
            }
            if (is_new || replaces) && self.judge.insert(id, text).is_err() {
                assert!(self.rules.delete(id));
                self.judge.verdicts.remove(&id);
            }
        }
        Ok(())
    }

    fn delete(&mut self) {
        let id = Rng.choice(self.judge.verdicts.keys()).copied().unwrap_or(0);
        assert_eq!(self.rules.delete(id), self.judge.verdicts.remove(&id).is_some());
    }

    /// Also changes the kind of rule, so that one set holds several, and may add an attribute.
    fn query(&mut self) {
        if Rng.u8(..4) == 0 {
            let position = self.rules.attributes().len();
            let declaration = format!("added{position} {}", Rng.pick(["TEXT", "REAL", "INT[]"]));
            assert_eq!(starved(|| self.rules.add_attribute(&declaration)), Ok(position));
        }
        self.kind = Rng.pick(KINDS);
        self.compare_all();
    }

    fn compare_all(&mut self) {
        self.judge.check(&self.rules);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| driver::run(input, Court::new));
