//! Every predicate engine, on the vector and the scalar path, against a plain model.

mod cases;
mod limits;
mod model;
mod packed;

use streamdex::predicates::engine_names;
use streamdex::testing::on_each_path;

macro_rules! for_every_engine {
    ($($module:ident :: $check:ident,)*) => {$(
        #[test]
        fn $check() {
            for engine in engine_names() {
                println!("engine {engine}");
                match engine {
                    "packed" => on_each_path(|| $module::$check(engine)),
                    _ => $module::$check(engine),
                }
            }
        }
    )*};
}

for_every_engine! {
    model::random_integer_calls_agree_with_the_model,
    model::random_double_calls_agree_with_the_model,
    cases::integers_are_exact_and_never_wrap,
    cases::zeros_are_equal_and_nan_matches_nothing,
    cases::copies_of_a_predicate_are_separate,
    cases::bad_predicates_are_refused,
    limits::the_cap_refuses_and_changes_nothing,
    limits::a_failed_allocation_changes_nothing,
    limits::memory_follows_the_live_predicates,
}
