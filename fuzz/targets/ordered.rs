//! Sequences of calls on each ordered engine, against a `BTreeMap`.
#![no_main]

extern crate driver as fastrand;

#[allow(dead_code)]
#[path = "../../tests/ordered/model.rs"]
mod model;

use driver::{Rng, Subject, on_any_path};
use model::{Keys, Trial};
use streamdex::ordered::{Options, engine_names};
use streamdex::{Result, ValueType};

struct Ordered {
    trial: Trial,
    keys: Keys,
    step: u64,
}

impl Ordered {
    fn new() -> Box<Self> {
        // The default engines are the ones to wear out.
        let engine = Rng.pick(engine_names().chain(["btree", "btree", "trie", "trie"]));
        let value_type = Rng.pick([ValueType::U64, ValueType::I64, ValueType::F64]);
        let options = Options::new().engine(engine).value_type(value_type).summaries(Rng.bool());
        let trial = on_any_path(|| Trial::new(&options, 0));
        Box::new(Self { trial, keys: Rng.pick(Keys::ALL), step: 0 })
    }

    fn key(&mut self) -> u64 {
        self.step += 1;
        self.keys.draw(&mut Rng, self.step, 4096)
    }
}

impl Subject for Ordered {
    fn try_insert(&mut self) -> Result<()> {
        let (key, value) = (self.key(), self.trial.value());
        assert_eq!(self.trial.index.replace(key, value)?, self.trial.model.insert(key, value));
        Ok(())
    }

    fn insert(&mut self) {
        let key = self.key();
        self.trial.insert(key);
    }

    fn delete(&mut self) {
        let key = self.key();
        self.trial.delete(key, Rng.bool());
    }

    /// Also changes the kind of key, so that one index holds several.
    fn query(&mut self) {
        self.keys = Rng.pick(Keys::ALL);
        let key = self.key();
        self.trial.query(key);
    }

    fn compare_all(&mut self) {
        self.trial.compare_all();
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| driver::run(input, Ordered::new));
