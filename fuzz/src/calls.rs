//! Turns an input into a sequence of calls.

use std::cell::RefCell;

use streamdex::testing::{on_each_path, with_allocations};
use streamdex::{ErrorKind, Result};

use crate::{Rng, tape};

/// The most calls that one input may make in bursts.
const BURST_CALLS: usize = 4096;

/// An index beside its model. Each method chooses its own arguments, and panics if the two differ.
pub trait Subject {
    /// One insertion, which the model follows only if it succeeds.
    fn try_insert(&mut self) -> Result<()>;

    /// Any call that adds.
    fn insert(&mut self) {
        self.try_insert().unwrap();
    }

    fn delete(&mut self);

    fn query(&mut self);

    /// Runs the validator, and compares all of the contents.
    fn compare_all(&mut self);
}

/// Makes a subject and then calls it, as `input` directs.
pub fn run<S: Subject + ?Sized>(input: &[u8], make: impl FnOnce() -> Box<S>) {
    tape::play(input, 0, || {
        let (mut subject, mut allowance) = (make(), BURST_CALLS);
        while !tape::is_used_up() {
            let action = Rng.u8(..16);
            if action < 13 {
                act(&mut *subject, action, 1);
                continue;
            }
            // Seeded calls in bulk, by which a short input reaches a deep structure.
            let times = (1 << Rng.u8(2..12)).min(allowance);
            allowance -= times;
            let action = Rng.u8(..CHANGES);
            tape::play(&[], Rng.u16(..).into(), || act(&mut *subject, action, times));
        }
        subject.compare_all();
    });
}

/// The actions below this change the subject.
const CHANGES: u8 = 10;

fn act(subject: &mut (impl Subject + ?Sized), action: u8, times: usize) {
    match action {
        0..4 => (0..times).for_each(|_| subject.insert()),
        4..6 => {
            let insertions = || (0..times).try_for_each(|_| subject.try_insert());
            if let (Err(error), refused) = with_allocations(Rng.usize(..8), insertions) {
                assert!(refused && error.kind() == ErrorKind::NoMemory, "{error}");
                subject.compare_all();
            }
        }
        6..9 => (0..times).for_each(|_| subject.delete()),
        9 => _ = with_allocations(Rng.usize(..3), || (0..times).for_each(|_| subject.delete())),
        CHANGES..12 => subject.query(),
        _ => subject.compare_all(),
    }
}

/// What `make` gives on one of the vector paths, or on the scalar one.
pub fn on_any_path<R>(make: impl Fn() -> R) -> R {
    let made = RefCell::new(Vec::new());
    on_each_path(|| made.borrow_mut().push(make()));
    Rng.pick(made.into_inner())
}

/// The outcome of a call, once it has been refused each of its allocations in turn.
pub fn starved<R>(mut call: impl FnMut() -> Result<R>) -> Result<R> {
    for allowed in 0.. {
        match with_allocations(allowed, &mut call) {
            (Err(error), true) if error.kind() == ErrorKind::NoMemory => {}
            (outcome, _) => return outcome,
        }
    }
    unreachable!()
}
