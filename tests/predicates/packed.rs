//! What the default engine promises beyond the others, at sizes that fill many pages of blocks.

use fastrand::Rng;
use streamdex::predicates::{AttributeType, Op, Options, Predicate, PredicateIndex};
use streamdex::testing::{examined_by, on_each_path};

use super::model::{Bounds, DOUBLE_BOUNDS, INTEGER_BOUNDS, Trial, holds, matches, sorted};

#[test]
fn large_integer_indexes_agree_with_the_model() {
    for (seed, bounds) in INTEGER_BOUNDS.into_iter().enumerate() {
        Trial::new(&Options::new(), bounds, 100 + seed as u64).run(if seed % 4 == 1 {
            60_000
        } else {
            9000
        });
    }
}

#[test]
fn large_double_indexes_agree_with_the_model() {
    for (seed, bounds) in DOUBLE_BOUNDS.into_iter().enumerate() {
        Trial::new(&Options::new(), bounds, 100 + seed as u64).run(9000);
    }
}

#[test]
fn narrow_ranges_of_doubles_under_random_ids_are_found_in_one_bucket() {
    let mut index = PredicateIndex::new(AttributeType::F64, &Options::new()).unwrap();
    let mut rng = Rng::with_seed(1);
    // About ten hold a value.
    for _ in 0..50_000 {
        let low = rng.f64() * 50_000.0;
        index
            .insert(rng.u64(..), Predicate::new(Op::Between, low, low + rng.f64() * 20.0))
            .unwrap();
    }
    let lists = examined_by(|| (0..1000).for_each(|x| _ = matches(&index, f64::from(x) * 50.0)));
    assert!(lists < 100, "{lists} lists were searched");
}

#[test]
fn space_is_linear_on_awkward_input_and_goes_back() {
    const COUNT: i64 = 300_000;
    let shapes: [Bounds<i64>; 4] = [
        |_, step| (-step - 1, step),
        |_, _| (5, 9),
        |_, step| (step * 10, step * 10 + 95),
        |rng, _| (rng.i64(-1_000_000..0), rng.i64(0..1_000_000)),
    ];
    for (shape, bounds) in shapes.into_iter().enumerate() {
        let mut index = PredicateIndex::new(AttributeType::I64, &Options::new()).unwrap();
        let mut rng = Rng::with_seed(1);
        for step in 0..COUNT {
            let (a, b) = bounds(&mut rng, step);
            index.insert(step as u64, Predicate::new(Op::Between, a, b)).unwrap();
        }
        let full = index.bytes();
        assert!(full < 75 * COUNT as usize, "shape {shape} takes {full} bytes");
        (0..COUNT as u64).filter(|id| id % 100 > 0).for_each(|id| assert!(index.delete(id)));
        index.validate();
        assert!(index.bytes() < full / 15, "shape {shape} keeps {} of {full} bytes", index.bytes());
    }
}

#[test]
fn a_deleted_predicate_is_gone_at_once_from_a_large_index() {
    const COUNT: u64 = 40_000;
    let kinds: [fn(i64) -> Predicate<i64>; 5] = [
        |at| Predicate::new(Op::Between, at * 10, at * 10 + 15),
        |at| Predicate::new(Op::Between, at * 10, at * 10 + 100_000),
        |at| Predicate::comparison(Op::Le, at * 10),
        |at| Predicate::comparison(Op::Eq, at / 3 * 10),
        |at| Predicate::comparison(Op::Ge, at * 10),
    ];
    on_each_path(|| {
        for (kind, upper_half) in kinds.into_iter().zip([0, 0, 1, 1, 0]) {
            let id_of = |at: u64| at | (at % 2 * upper_half) << 40;
            let mut index = PredicateIndex::new(AttributeType::I64, &Options::new()).unwrap();
            index.insert_batch((0..COUNT).map(|at| (id_of(at), kind(at as i64)))).unwrap();
            let (mut ids, mut offsets) = (vec![0; COUNT as usize], [0; 2]);
            for at in (1..COUNT).step_by(9973) {
                let (id, predicate) = (id_of(at), kind(at as i64));
                let (x, before) = (predicate.a, matches(&index, predicate.a));
                let overlapping = index.overlap_into(x, x + 5000, &mut ids).unwrap();
                let after: Vec<_> = before.iter().copied().filter(|&other| other != id).collect();
                assert!(index.delete(id));
                assert_eq!(matches(&index, x), after);
                assert_eq!(index.count(x), Ok(before.len() as u64 - 1));
                assert_eq!(index.match_batch(&[x], &mut ids, &mut offsets), Ok(after.len()));
                assert_eq!(index.overlap_into(x, x + 5000, &mut ids), Ok(overlapping - 1));
                assert!(!ids[..overlapping - 1].contains(&id));
                assert_eq!(index.insert(id, predicate), Ok(true));
                assert_eq!(matches(&index, x), before);
            }
            index.validate();
        }
    });
}

fn index_of(predicates: impl Iterator<Item = (u64, Predicate<i64>)>) -> PredicateIndex {
    let mut index = PredicateIndex::new(AttributeType::I64, &Options::new()).unwrap();
    index.insert_batch(predicates).unwrap();
    index
}

#[test]
fn a_deleted_id_hides_no_other_with_its_lower_half() {
    on_each_path(|| {
        let mut index = index_of((0..60_000).map(|id| (id, Predicate::comparison(Op::Le, 10))));
        let twin = 1 << 32 | 7;
        assert_eq!(index.insert(twin, Predicate::comparison(Op::Ge, 0)), Ok(true));
        assert!(index.delete(twin));
        assert!(matches(&index, 5).into_iter().eq(0..60_000));
    });
}

/// Each size up to a full block and beyond meets an id, a key or both of another upper half.
#[test]
fn a_block_of_any_length_can_be_widened() {
    let kinds: [fn(i64) -> Predicate<i64>; 2] =
        [|at| Predicate::comparison(Op::Eq, at), |at| Predicate::new(Op::Between, at, at + 1)];
    on_each_path(|| {
        for (kind, len) in kinds.into_iter().flat_map(|kind| (1..220).map(move |len| (kind, len))) {
            for (id, at) in [(1 << 32, 30), (1000, 1 << 32), (1 << 32, -9)] {
                let stored = (0..len).map(|at| (at as u64, kind(at * 3))).chain([(id, kind(at))]);
                let index = index_of(stored.clone());
                index.validate();
                for x in [at, 0, 3 * (len - 1)] {
                    let holding = stored.clone().filter(|&(_, predicate)| holds(predicate, x));
                    assert_eq!(matches(&index, x), sorted(holding.map(|it| it.0).collect()));
                }
            }
        }
    });
}

#[test]
fn a_match_writes_nothing_past_its_ids() {
    on_each_path(|| {
        for first_id in [0, (1 << 32) - 5] {
            let at_least = |at: u64| (first_id + at, Predicate::comparison(Op::Ge, at as i64));
            let index = index_of((0..400).map(at_least));
            for (x, start) in (0..400).zip((0..8).cycle()) {
                let mut ids = [u64::MAX; 440];
                assert_eq!(index.match_into(x, &mut ids[start..]), Ok(x as usize + 1));
                assert_eq!(ids.iter().filter(|&&id| id != u64::MAX).count(), x as usize + 1);
            }
        }
    });
}

#[test]
fn ranges_of_small_integers_take_little_room_at_every_size() {
    let shapes: [Bounds<i64>; 2] = [
        |rng, _| (rng.i64(0..1_000_000), rng.i64(0..1_000_000)),
        |rng, _| {
            let low = rng.i64(0..200_000_000);
            (low, low + rng.i64(1..20_000))
        },
    ];
    for bounds in shapes {
        let (mut index, mut rng) = (index_of(std::iter::empty()), Rng::with_seed(1));
        for id in 0..400_000 {
            let (a, b) = bounds(&mut rng, 0);
            index.insert(id, Predicate::new(Op::Between, a.min(b), a.max(b))).unwrap();
            // Until then the arrays are on the heap, and grow by half.
            let is_mapped = cfg!(target_os = "linux") && id > 110_000;
            assert!(!is_mapped || index.bytes() as u64 <= 66 * id, "{} for {id}", index.bytes());
        }
    }
}

#[test]
fn a_few_ranges_on_many_levels_take_little_room() {
    let narrow = (0..400).map(|at| Predicate::new(Op::Between, at * 10, at * 10 + 5));
    let mut index = index_of((0..).zip(narrow));
    let before = index.bytes();
    for bit in 13..40 {
        assert_eq!(index.insert(1000 + bit, Predicate::new(Op::Between, 0, 1 << bit)), Ok(true));
    }
    assert!(index.bytes() - before < 12 << 10, "{} bytes more", index.bytes() - before);
    assert!(matches(&index, 1 << 20).into_iter().eq(1020..1040));
}

#[test]
fn no_one_array_takes_the_rest_of_the_cap() {
    for cap in [6_000_000, 6_500_000, 7_000_000] {
        let mut index =
            PredicateIndex::new(AttributeType::I64, &Options::new().max_bytes(cap)).unwrap();
        let equalities = (0..).map(|id| (id, Predicate::comparison(Op::Eq, id as i64)));
        let held = index.insert_batch(equalities).unwrap_err().applied;
        assert!(cap / held < 50, "a cap of {cap} holds {held}");
    }
}
