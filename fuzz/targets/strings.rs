//! Sequences of calls on the string index, against a `BTreeMap`.
#![no_main]

extern crate driver as fastrand;

#[allow(dead_code, unused_imports)]
#[path = "../../tests/strings/main.rs"]
mod suite;

use driver::{Rng, Subject, on_any_path};
use streamdex::strings::KeyRange;
use streamdex::{Order, Result};
use suite::model::Pair;
use suite::*;

const SHAPES: [Shape; 4] = [short, paths, long, any_bytes];

fn any_bytes(random: &mut Rng) -> Vec<u8> {
    (0..random.u8(..20)).map(|_| random.u8(..)).collect()
}

fn new_pair() -> Box<Pair> {
    let index = on_any_path(|| index_of([""; 0]));
    Box::new(Pair { index, model: Default::default(), random: Rng, shape: Rng.pick(SHAPES) })
}

impl Subject for Pair {
    fn try_insert(&mut self) -> Result<()> {
        let (key, value) = (self.key(), Rng.u8(..).into());
        assert_eq!(self.index.replace(&key, value)?, self.model.insert(key, value));
        Ok(())
    }

    fn insert(&mut self) {
        self.grow();
    }

    fn delete(&mut self) {
        self.shrink();
    }

    /// Also changes the kind of key, so that one index holds several.
    fn query(&mut self) {
        match Rng.u8(..5) {
            0 => self.shape = Rng.pick(SHAPES),
            1 => self.check_key(),
            2 => self.check_batches(),
            kind => self.check_range(kind == 3),
        }
    }

    fn compare_all(&mut self) {
        self.index.validate();
        let stored = entries(&self.index, KeyRange::ALL, Order::Ascending);
        assert!(stored.iter().map(|(key, value)| (key, value)).eq(&self.model));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| driver::run(input, new_pair));
