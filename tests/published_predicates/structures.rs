//! Sizes at which blocks split and merge and sets are indexed, with and without memory.

use streamdex::predicates::{Op, Options, Predicate};
use streamdex::testing::with_allocations;

use super::model::{Bounds, INTEGER_BOUNDS, OPS, Trial, matches};
use super::{PUBLISHED, empty};

/// Most bounds are one of three, among others that are not shared.
const CROWDED: Bounds<i64> = |rng, _| {
    let mut bound = || if rng.u32(..10) < 8 { rng.i64(1..4) * 100 } else { rng.i64(0..400) };
    (bound(), bound())
};

const SPREAD: Bounds<i64> = |rng, _| (rng.i64(0..5000), rng.i64(0..5000));

fn trial(engine: &str, bounds: Bounds<i64>) -> Trial<i64> {
    Trial::new(&Options::new().engine(engine).domain(0, 5000), bounds, 7)
}

/// Enough predicates of each kind to fill several blocks.
fn draw(trial: &mut Trial<i64>) -> (u64, Predicate<i64>) {
    let (id, mut predicate) = trial.draw();
    if trial.model.len().is_multiple_of(2) {
        let op = [Op::Le, Op::Ge, Op::Le, Op::Ge, Op::Eq, Op::Ne][trial.model.len() / 2 % 6];
        predicate = Predicate::comparison(op, predicate.a);
    }
    (id, predicate)
}

fn grow(trial: &mut Trial<i64>, count: usize) {
    for _ in 0..count {
        let (id, predicate) = draw(trial);
        assert_eq!(trial.index.insert(id, predicate), Ok(true));
        trial.model.push((id, predicate));
    }
}

#[test]
fn large_indexes_agree_with_the_model_and_give_all_memory_back() {
    for engine in PUBLISHED {
        for bounds in [SPREAD, CROWDED, INTEGER_BOUNDS[6]] {
            let mut trial = trial(engine, bounds);
            let empty = trial.index.bytes();
            for (insertions, deletions) in [(6000, 3000), (1000, 3500), (0, 500)] {
                grow(&mut trial, insertions);
                trial.compare_all();
                (0..deletions).for_each(|_| trial.delete_one());
                trial.compare_all();
            }
            assert!(trial.index.bytes() < empty + 4096, "{engine}: {}", trial.index.bytes());
        }
    }
}

/// Each call is allowed 0, 1, 2... allocations, so that it fails at each step of a split, a
/// rotation or a change of level, and then in the steps that undo it.
#[test]
fn any_step_of_a_change_may_find_no_memory() {
    for engine in PUBLISHED {
        for bounds in [SPREAD, CROWDED] {
            let mut trial = trial(engine, bounds);
            for _ in 0..3000 {
                let (id, predicate) = draw(&mut trial);
                let mut attempt =
                    |allowed| with_allocations(allowed, || trial.index.insert(id, predicate)).0;
                assert_eq!((0..).find_map(|allowed| attempt(allowed).ok()), Some(true));
                trial.model.push((id, predicate));
            }
            for step in 0..3000 {
                if step % 500 == 0 {
                    trial.compare_all();
                }
                with_allocations(step % 4, || trial.delete_one());
            }
            trial.compare_all();
        }
    }
}

#[test]
fn nodes_left_for_want_of_memory_go_later() {
    for engine in ["hybrid", "ibs", "is-list"] {
        let (mut starved, mut fed) = (trial(engine, SPREAD), trial(engine, SPREAD));
        for (trial, allowed) in [(&mut starved, 0), (&mut fed, usize::MAX)] {
            grow(trial, 2000);
            with_allocations(allowed, || (0..1500).for_each(|_| trial.delete_one()));
            (0..495).for_each(|_| trial.delete_one());
            trial.compare_all();
        }
        let (starved, fed) = (starved.index.bytes(), fed.index.bytes());
        assert!(starved < 2 * fed, "{engine}: {starved} bytes against {fed}");
    }
}

#[test]
fn many_copies_of_each_kind_are_deleted_one_by_one() {
    const COPIES: u64 = 3000;
    for engine in PUBLISHED {
        for (op, x) in OPS.into_iter().zip([9, 10, 11, 10, 10, 0, 10, 11, 10, 20]) {
            let options = Options::new().engine(engine).domain(0, 63).segment_size(32);
            let mut index = Trial::new(&options, SPREAD, 0).index;
            let copies = (0..COPIES).map(|id| (id, Predicate::new(op, 10, 20)));
            assert_eq!(index.insert_batch(copies), Ok(COPIES as usize));
            assert!((0..COPIES - 1).all(|id| index.delete(id)));
            index.validate();
            assert_eq!(matches(&index, x), [COPIES - 1], "{engine} {op:?}");
        }
    }
}

#[test]
fn predicates_that_hold_every_key_survive_growth_and_shrinking() {
    for engine in PUBLISHED {
        let mut index = empty(engine);
        let everything = [
            Predicate::comparison(Op::Le, i64::MAX),
            Predicate::comparison(Op::Ge, i64::MIN),
            Predicate::new(Op::Between, i64::MIN, i64::MAX),
        ];
        let points = (3..200).map(|key| Predicate::comparison(Op::Eq, key));
        assert_eq!(index.insert_batch((0..).zip(everything.into_iter().chain(points))), Ok(200));
        index.validate();
        assert_eq!(matches(&index, 7), [0, 1, 2, 7], "{engine}");
        assert!((3..200).all(|id| index.delete(id)));
        index.validate();
        for x in [i64::MIN, 7, i64::MAX] {
            assert_eq!(matches(&index, x), [0, 1, 2], "{engine}");
        }
    }
}
