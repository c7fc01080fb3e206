//! Sequences of calls on each predicate engine, against a list that is scanned.
#![no_main]

extern crate driver as fastrand;

#[allow(dead_code)]
#[path = "../../tests/predicates/model.rs"]
mod model;

use driver::{Rng, Subject, on_any_path};
use model::{Bounds, DOUBLE_BOUNDS, INTEGER_BOUNDS, Trial, Value};
use streamdex::Result;
use streamdex::predicates::{Options, engine_names};

/// Past this, the published engines whose memory is quadratic leave the fuzzer no time.
const MOST_PUBLISHED: usize = 300;

struct Predicates<T: 'static> {
    trial: Trial<T>,
    kinds: &'static [Bounds<T>],
    most: usize,
}

fn new_of<T: Value + 'static>(kinds: &'static [Bounds<T>], domain: [T; 2]) -> Box<dyn Subject> {
    let engine = if Rng.bool() { "packed" } else { Rng.pick(engine_names()) };
    let options = Options::new().engine(engine);
    let options = if Rng.bool() { options.domain(domain[0], domain[1]) } else { options };
    let (bounds, seed) = (Rng.pick(kinds), Rng.u64(..40));
    let trial = on_any_path(|| Trial::new(&options, *bounds, seed));
    let most = if engine == "packed" { usize::MAX } else { MOST_PUBLISHED };
    Box::new(Predicates { trial, kinds, most })
}

fn new() -> Box<dyn Subject> {
    match Rng.bool() {
        true => new_of(&INTEGER_BOUNDS, [-9, 1 << Rng.u8(..20)]),
        false => new_of(&DOUBLE_BOUNDS, [-1.0, 50.0]),
    }
}

impl<T: Value> Subject for Predicates<T> {
    fn try_insert(&mut self) -> Result<()> {
        if self.trial.model.len() < self.most {
            let (id, predicate) = self.trial.draw();
            assert!(self.trial.index.insert(id, predicate)?);
            self.trial.model.push((id, predicate));
        }
        Ok(())
    }

    fn insert(&mut self) {
        match Rng.u8(..4) {
            0 if self.trial.model.len() < self.most => self.trial.replace_one(),
            _ => self.try_insert().unwrap(),
        }
    }

    fn delete(&mut self) {
        self.trial.delete_one();
    }

    /// Also changes the kind of bounds, so that one index holds several.
    fn query(&mut self) {
        self.trial.bounds = *Rng.pick(self.kinds);
        self.trial.query();
    }

    fn compare_all(&mut self) {
        self.trial.compare_all();
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| driver::run(input, new));
