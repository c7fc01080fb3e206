//! The expected domain and the segment size.

use streamdex::ErrorKind::{Argument, Type};
use streamdex::predicates::AttributeType::{F64, I64};
use streamdex::predicates::{Op, Options, Predicate, PredicateIndex};

use super::model::{DOUBLE_BOUNDS, INTEGER_BOUNDS, Trial, matches};

fn cei() -> Options<'static> {
    Options::new().engine("cei")
}

#[test]
fn integers_inside_and_outside_the_domain_get_right_answers() {
    let grids = [
        cei().domain(-3, 4).segment_size(1),
        cei().domain(-7, 1000).segment_size(100),
        cei().domain(0, 1_000_000),
        cei().domain(5, 6).segment_size(i64::MAX),
        cei().domain(i64::MAX - 1, i64::MAX),
        cei().domain(i64::MIN, i64::MAX).segment_size(i64::MAX),
    ];
    for (seed, options) in (0..).zip(grids) {
        INTEGER_BOUNDS.into_iter().for_each(|bounds| Trial::new(&options, bounds, seed).run(90));
    }
}

#[test]
fn doubles_inside_and_outside_the_domain_get_right_answers() {
    let grids = [
        cei().domain(-1.0, 1.0),
        cei().domain(-0.0, 50.0).segment_size(3.3),
        cei().domain(-1e300, 1e300),
        cei().domain(0.5, 0.5_f64.next_up()),
        cei().domain(-1.0, 0.0).segment_size(1e9),
    ];
    for (seed, options) in (0..).zip(grids) {
        DOUBLE_BOUNDS.into_iter().for_each(|bounds| Trial::new(&options, bounds, seed).run(90));
    }
}

#[test]
fn both_halves_of_a_not_equal_may_share_a_cell() {
    for excluded in [-7.0_f64, 0.3, 7.0] {
        let mut index = PredicateIndex::new(F64, &cei().domain(0.0, 1.0)).unwrap();
        let copies = (0..600).map(|id| (id, Predicate::comparison(Op::Ne, excluded)));
        assert_eq!(index.insert_batch(copies), Ok(600));
        assert!((1..600).all(|id| index.delete(id)));
        index.validate();
        let near = [excluded.next_down(), excluded, excluded.next_up()];
        assert_eq!(near.map(|x| matches(&index, x)), [vec![0], vec![], vec![0]]);
    }
}

#[test]
fn a_wide_predicate_costs_a_list_for_each_segment() {
    let bytes = |options: Options| {
        let mut index = PredicateIndex::new(I64, &options.domain(0, 1 << 20)).unwrap();
        assert_eq!(index.insert(1, Predicate::comparison(Op::Ge, 0)), Ok(true));
        index.bytes()
    };
    assert!(bytes(cei().segment_size(1 << 8)) > 4096 * 8 + bytes(cei().segment_size(1 << 18)));
}

#[test]
fn bad_options_are_refused_by_every_engine() {
    let refusals = [
        (I64, cei().domain(0.0, 1.0), Type, "domain"),
        (F64, cei().domain(0.0, 1.0).segment_size(1), Type, "segment size"),
        (I64, cei().segment_size(8), Argument, "needs a domain"),
        (I64, cei().domain(5, 5), Argument, "less than"),
        (F64, cei().domain(-0.0, 0.0), Argument, "less than"),
        (F64, cei().domain(0.0, f64::NAN), Argument, "NaN"),
        (F64, cei().domain(0.0, f64::INFINITY), Argument, "finite"),
        (F64, cei().domain(f64::MIN, f64::MAX), Argument, "finite"),
        (I64, cei().domain(0, 9).segment_size(0), Argument, "positive"),
        (I64, cei().domain(0, 9).segment_size(-1), Argument, "positive"),
        (F64, cei().domain(0.0, 1.0).segment_size(f64::NAN), Argument, "positive"),
        (F64, cei().domain(0.0, 1.0).segment_size(f64::INFINITY), Argument, "too large"),
        (F64, cei().domain(0.0, 5e-324), Argument, "too small"),
        (I64, cei().domain(0, 65_537).segment_size(1), Argument, "65536 segments"),
        (F64, cei().domain(0.0, 1e30).segment_size(1.0), Argument, "65536 segments"),
    ];
    for (attribute, options, kind, cause) in refusals {
        for engine in ["cei", "packed"] {
            let error = PredicateIndex::new(attribute, &options.engine(engine)).unwrap_err();
            assert!(error.kind() == kind && error.to_string().contains(cause), "{cause}: {error}");
        }
    }
    assert!(PredicateIndex::new(I64, &cei().domain(0, 65_536).segment_size(1)).is_ok());
    assert!(PredicateIndex::new(F64, &cei().domain(0.0, 65_536.0).segment_size(1.0)).is_ok());
}
