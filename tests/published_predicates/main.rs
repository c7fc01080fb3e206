//! The predicate engines from the literature, beyond what `tests/predicates` asks of every engine.
#![cfg(feature = "published")]

mod cei;
mod faults;
#[expect(dead_code, reason = "the rest serves the tests of every engine")]
#[path = "../predicates/model.rs"]
mod model;
mod structures;

use streamdex::ErrorKind;
use streamdex::predicates::{AttributeType, Options, PredicateIndex, engine_names};

const PUBLISHED: [&str; 6] = ["hybrid", "ibs", "pb-tree", "grouped-filter", "cei", "is-list"];

fn empty(engine: &str) -> PredicateIndex {
    PredicateIndex::new(AttributeType::I64, &Options::new().engine(engine)).unwrap()
}

#[test]
fn the_engines_are_listed_after_the_default() {
    assert_eq!(engine_names().skip(1).collect::<Vec<_>>(), PUBLISHED);
    let error = PredicateIndex::new(AttributeType::I64, &Options::new().engine("avl")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Argument);
    assert!(error.to_string().ends_with(&PUBLISHED.join(", ")), "{error}");
}
