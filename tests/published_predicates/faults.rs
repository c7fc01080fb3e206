//! Inputs on which the hybrid paper's algorithms, as printed, give wrong answers.

use streamdex::predicates::{Op, Predicate, engine_names};

use super::empty;
use super::model::{holds, matches};

fn x(op: Op, a: i64) -> Predicate<i64> {
    Predicate::comparison(op, a)
}

/// Inserts the predicates in order, with ids from 0, and expects `ids` at `value`. The mirror
/// image and the values nearby are checked too, since each rule has a symmetric twin.
fn check(predicates: &[Predicate<i64>], value: i64, ids: &[u64]) {
    let mirrored: Vec<_> = predicates.iter().copied().map(mirror).collect();
    for engine in engine_names() {
        for (predicates, value) in [(predicates, value), (&mirrored, -value)] {
            let mut index = empty(engine);
            assert_eq!(index.insert_batch((0..).zip(predicates.to_vec())), Ok(predicates.len()));
            index.validate();
            assert_eq!(matches(&index, value), ids, "{engine} at {value}");
            for near in -30..=30 {
                let holding = (0..).zip(predicates).filter(|(_, test)| holds(**test, near));
                let expected: Vec<_> = holding.map(|(id, _)| id).collect();
                assert_eq!(matches(&index, near), expected, "{engine} at {near}");
            }
        }
    }
}

fn mirror(Predicate { op, a, b }: Predicate<i64>) -> Predicate<i64> {
    match op {
        Op::Lt => x(Op::Gt, -a),
        Op::Le => x(Op::Ge, -a),
        Op::Gt => x(Op::Lt, -a),
        Op::Eq => x(Op::Eq, -a),
        Op::GeLt => Predicate::new(Op::GtLe, -b, -a),
        Op::GtLt | Op::Between => Predicate::new(op, -b, -a),
        _ => unreachable!("no test uses {op:?}"),
    }
}

#[test]
fn a_rotation_does_not_stretch_a_range() {
    check(&[x(Op::Eq, 20), Predicate::new(Op::GtLt, 10, 20), x(Op::Eq, 5)], 25, &[]);
    // A strict bound is stored as its neighbour, so it takes this to give the paper's very tree.
    check(&[x(Op::Eq, 20), Predicate::new(Op::Between, 10, 20), x(Op::Eq, 5)], 25, &[]);
}

#[test]
fn an_empty_range_does_not_match_its_end() {
    check(&[Predicate::new(Op::GeLt, 5, 5)], 5, &[]);
}

#[test]
fn the_equality_slot_is_not_returned_for_another_value() {
    check(&[x(Op::Le, 10)], 11, &[]);
}

#[test]
fn a_strict_bound_does_not_match_itself() {
    check(&[x(Op::Lt, 10)], 10, &[]);
}

#[test]
fn a_new_node_sees_predicates_between_it_and_its_valid_predecessor() {
    check(&[x(Op::Lt, 10), x(Op::Gt, 12), x(Op::Lt, 17)], 15, &[1, 2]);
}

#[test]
fn a_node_of_the_other_origin_splits_a_group() {
    check(&[x(Op::Gt, 1), x(Op::Gt, 9), x(Op::Lt, 5)], 10, &[0, 1]);
}

#[test]
fn one_node_can_have_both_origins() {
    check(&[x(Op::Lt, 5), x(Op::Gt, 5)], 4, &[0]);
    // These two share their stored bound as well.
    check(&[x(Op::Le, 5), x(Op::Gt, 4)], 4, &[0]);
}

#[test]
fn equal_endpoints_keep_the_list_in_order() {
    check(&[x(Op::Lt, 5), x(Op::Lt, 5), x(Op::Lt, 7)], 6, &[2]);
}
