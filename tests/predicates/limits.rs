//! Memory: the cap, failed allocations, and giving it back.

use streamdex::ErrorKind;
use streamdex::predicates::{AttributeType, Op, Options, Predicate, PredicateIndex};
use streamdex::testing::with_allocations;

use super::model::{INTEGER_BOUNDS, Trial};

pub fn the_cap_refuses_and_changes_nothing(engine: &str) {
    const CAP: usize = 400_000;
    let mut trial = Trial::new(&Options::new().engine(engine).max_bytes(CAP), INTEGER_BOUNDS[1], 1);
    let mut refusals = 0;
    while refusals < 20 {
        let (id, predicate) = trial.draw();
        match trial.index.insert(id, predicate) {
            Ok(_) => trial.model.push((id, predicate)),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Limit);
                refusals += 1;
            }
        }
        assert!(trial.index.bytes() <= CAP);
    }
    trial.compare_all();

    let first = trial.model[0];
    (0..trial.model.len()).for_each(|_| trial.delete_one());
    trial.compare_all();
    assert_eq!(trial.index.insert(first.0, first.1), Ok(true));
}

#[test]
fn at_any_cap_a_few_deletions_make_room() {
    for cap in (580_000..900_000).step_by(8000) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut index =
            PredicateIndex::new(AttributeType::I64, &Options::new().max_bytes(cap)).unwrap();
        let ranges = std::iter::repeat_with(|| {
            let (a, b) = (rng.i64(0..1_000_000), rng.i64(0..1_000_000));
            Predicate::new(Op::Between, a.min(b), a.max(b))
        });
        let fits = |&(id, range): &(u64, _)| index.insert(id, range).is_ok();
        let stored = Vec::from_iter((0..).zip(ranges).take_while(fits));
        let goes_back =
            |&(id, range): &(u64, _)| index.delete(id) && index.insert(id, range).is_ok();
        assert!(stored[..20].iter().any(goes_back), "at {cap}");
        index.validate();
    }
}

pub fn a_failed_allocation_changes_nothing(engine: &str) {
    for bounds in [INTEGER_BOUNDS[1], INTEGER_BOUNDS[4]] {
        let (mut trial, mut refusals) = (Trial::new(&Options::new().engine(engine), bounds, 2), 0);
        for _ in 0..600 {
            let (id, predicate) = trial.draw();
            for allowed in 0.. {
                let outcome = with_allocations(allowed, || trial.index.insert(id, predicate)).0;
                let Err(error) = outcome else { break };
                assert_eq!(error.kind(), ErrorKind::NoMemory);
                refusals += 1;
                if refusals < 200 || refusals % 50 == 0 {
                    trial.compare_all();
                }
            }
            trial.model.push((id, predicate));
        }
        assert!(refusals > 0);
        while !trial.model.is_empty() {
            with_allocations(0, || (0..100).for_each(|_| trial.delete_one()));
            trial.compare_all();
        }
    }
}

pub fn memory_follows_the_live_predicates(engine: &str) {
    const LIVE: i64 = 500;
    let mut index =
        PredicateIndex::new(AttributeType::I64, &Options::new().engine(engine)).unwrap();
    let (empty, mut full) = (index.bytes(), 0);
    for step in 0..30 * LIVE {
        let range = Predicate::new(Op::Between, step * 10, step * 10 + step % 7 * 200);
        assert_eq!(index.insert(step as u64, range), Ok(true));
        assert_eq!(index.delete((step - LIVE) as u64), step >= LIVE);
        if step < 2 * LIVE {
            full = full.max(index.bytes());
        }
    }
    assert!(index.bytes() <= 3 * full, "{} bytes, against {full} at first", index.bytes());
    index.clear();
    assert_eq!(index.bytes(), empty);
}
