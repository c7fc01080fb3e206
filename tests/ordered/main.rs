//! Every ordered engine, on each vector path and the scalar one, against a plain model.

mod btree;
mod cases;
#[path = "../common/ends.rs"]
mod ends;
mod iterators;
mod limits;
mod model;
mod streams;
mod typed;

use streamdex::ordered::engine_names;
use streamdex::testing::on_each_path;

/// Their only vector code is the derived statistics, which `burst-trie` takes through every path.
const ON_ONE_PATH: [&str; 3] = ["naive-trie", "list-trie", "ternary-trie"];

macro_rules! for_every_engine {
    ($($module:ident :: $check:ident,)*) => {$(
        #[test]
        fn $check() {
            for engine in engine_names() {
                println!("engine {engine}");
                match ON_ONE_PATH.contains(&engine) {
                    true => $module::$check(engine),
                    false => on_each_path(|| $module::$check(engine)),
                }
            }
        }
    )*};
}

for_every_engine! {
    model::random_calls_agree_with_the_model,
    cases::extreme_keys_are_stored_found_and_walked,
    cases::a_key_below_a_loaded_minimum_is_found,
    cases::loading_refuses_disorder,
    cases::integer_sums_never_wrap,
    cases::nan_is_missing_and_removed_values_leave_no_trace,
    cases::the_destructor_runs_once_for_each_value,
    iterators::both_ends_agree_with_a_btree_map,
    iterators::owned_entries_are_not_destroyed,
    limits::the_cap_refuses_and_changes_nothing,
    limits::a_failed_allocation_changes_nothing,
    limits::memory_follows_the_live_keys,
}
