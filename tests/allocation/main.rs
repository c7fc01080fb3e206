//! Every handle and engine, from creation to drop, with each allocation refused in turn.

mod handles;
mod heap;
mod trial;

use std::sync::{Arc, RwLock, mpsc};
use std::thread;

use streamdex::compound::Layout;
use streamdex::ordered::{self, OrderedIndex};
use streamdex::predicates::{self, AttributeType, PredicateIndex};
use streamdex::rules::{self, Rules};
use streamdex::strings::{self, StringIndex};
use streamdex::window::{self, Combine, Expiry, StringWindow, Window};
use streamdex::{ErrorKind, Snapshot, ValueType};

use handles::SCHEMA;
use heap::{ALL, Account};
use trial::{create, survives};

#[test]
fn ordered_indexes() {
    for engine in ordered::engine_names() {
        println!("engine {engine}");
        let options = ordered::Options::new().engine(engine);
        survives(3000, || OrderedIndex::new(&options));
        survives(3000, || OrderedIndex::new(&options.value_type(ValueType::I64).summaries(true)));
    }
}

#[test]
fn iterators_go_on_when_they_are_refused_memory() {
    let entries = || (0..1500_u64).map(|number| (number * 7, number));
    for engine in ordered::engine_names() {
        let mut index = OrderedIndex::new(&ordered::Options::new().engine(engine)).unwrap();
        index.try_extend(entries()).unwrap();
        for refused in [ALL, 0..1, 1..2, 2..usize::MAX] {
            let iterate = || {
                let mut rest = index.iter();
                rest.next();
                rest.clone().eq(entries().skip(1)) && rest.rev().eq(entries().rev().take(1499))
            };
            assert!(Account::new().run(refused, iterate).0, "{engine}");
        }
    }
}

#[test]
fn a_windows_iterator_is_cloned_with_no_memory() {
    let entries = || (0..1500_u64).map(|value| (value as i64 / 700, 0, value));
    let mut window = Window::new(9, 1, &window::Options::new()).unwrap();
    entries().for_each(|(time, key, value)| _ = window.add(time, key, value).unwrap());
    // The two ends' pages lie apart, then meet, and then only one is left.
    for (front, back) in [(1, 1), (740, 740), (1, 1490), (1490, 1), (750, 750)] {
        let mut rest = window.iter();
        assert!(rest.nth(front - 1).and(rest.nth_back(back - 1)).is_some());
        let iterate = || rest.clone().eq(entries().take(1500 - back).skip(front));
        assert!(Account::new().run(ALL, iterate).0);
    }
}

#[test]
fn a_clone_of_a_windows_iterator_repeats_nothing_where_pages_meet() {
    let mut window = Window::new(9, 1, &window::Options::new()).unwrap();
    (0..512).for_each(|value| _ = window.add(0, 0, value).unwrap());
    let mut rest = window.iter();
    assert!(rest.next().and(rest.next_back()).is_some());
    for first in 1..=511 {
        assert!(rest.clone().map(|(_, _, value)| value).eq(first..511));
        rest.next();
    }
}

#[test]
fn quantiles_need_no_copy_of_their_fractions() {
    let mut window = Window::new(9, 1, &window::Options::new()).unwrap();
    window.add_batch(&[0, 0], &[0, 0], &[10, 20], |_| ()).unwrap();
    let fractions = vec![0.5, 1.0];
    let start = fractions.as_ptr();
    let quantiles = window.quantiles(.., .., fractions).unwrap().unwrap();
    assert!(quantiles == [15.0, 20.0] && quantiles.as_ptr() == start);
}

#[test]
fn string_indexes() {
    survives(1000, || StringIndex::new(&strings::Options::new()));
}

#[test]
fn windows() {
    for engine in ordered::engine_names() {
        for expiry in [Expiry::Bulk, Expiry::Incremental, Expiry::Background] {
            println!("engine {engine}, {expiry:?}");
            let options = window::Options::new().engine(engine).expiry(expiry);
            for options in [
                options,
                options.combine(Combine::Replace),
                options.combine(Combine::Mean).group_bits(4),
            ] {
                survives(400, || Window::new(210, 70, &options));
            }
        }
    }
}

#[test]
fn string_windows() {
    for combine in [Combine::Keep, Combine::Replace, Combine::Mean] {
        survives(400, || StringWindow::new(210, 70, &window::Options::new().combine(combine)));
    }
}

#[test]
fn memory_is_reported_until_it_is_freed() {
    let account = Account::new();
    let options = window::Options::new().expiry(Expiry::Background).combine(Combine::Mean);
    let (window, _) = account.run(0..0, || {
        let mut window = Window::new(10, 1, &options.group_bits(4)).unwrap();
        // These slides stay, so that the list of slides keeps its size.
        (5..7).for_each(|time| _ = window.add(time, 0, 0).unwrap());
        window
    });
    let (mut window, bytes_of_the_rest) = (window, account.bytes());
    account.run(0..0, || (0..200).for_each(|key| _ = window.add(0, key / 2, key).unwrap()));
    let unaccounted = window.bytes() - account.bytes();
    let window = Arc::new(RwLock::new(window));

    let (sender, sightings) = mpsc::channel();
    let (seen, caller) = (Arc::downgrade(&window), thread::current().id());
    account.before_each_free(move || {
        if let Some(window) = seen.upgrade().filter(|_| thread::current().id() != caller) {
            let reported = window.read().unwrap().bytes() - unaccounted;
            drop(window);
            _ = sender.send((account.bytes(), reported));
        }
    });
    window.write().unwrap().advance(10);
    let start = std::time::Instant::now();
    while account.bytes() > bytes_of_the_rest {
        assert!(start.elapsed().as_secs() < 300, "the helper kept some memory");
        thread::yield_now();
    }
    let sightings = Vec::from_iter(sightings.try_iter());
    assert!(sightings.len() > 3 && sightings.iter().all(|(held, reported)| held == reported));
}

#[test]
fn predicate_indexes() {
    for (position, engine) in predicates::engine_names().enumerate() {
        println!("engine {engine}");
        let options = predicates::Options::new().engine(engine).domain(0_i64, 8000);
        // The published engines allocate for every insertion, and their validators are slow.
        let count = if position == 0 { 4000 } else { 120 };
        survives(count, || PredicateIndex::new(AttributeType::I64, &options));
    }
}

#[test]
fn sets_of_rules() {
    survives(400, || Rules::new(SCHEMA, &rules::Options::new()));
}

/// Saves and loads one of the committed snapshots.
fn restores<T: Snapshot<Options<'static>: Default>>(name: &str) {
    let saved = format!("{}/tests/snapshots/version-1/{name}.sdx", env!("CARGO_MANIFEST_DIR"));
    let (copy, account) = (format!("{}/{name}.sdx", env!("CARGO_TARGET_TMPDIR")), Account::new());
    let handle = create(account, || T::load(&saved, &Default::default()));
    create(Account::new(), || handle.save(&copy));
    assert!(T::load(&copy, &Default::default()).is_ok());
}

#[test]
fn snapshots() {
    restores::<OrderedIndex>("ordered");
    restores::<StringIndex>("strings");
    restores::<Window>("window-keep");
    restores::<Window>("window-mean");
    restores::<StringWindow>("string-window");
    restores::<PredicateIndex>("predicates-f64");
    restores::<Rules>("rules");
}

#[test]
fn a_compound_layout_needs_no_memory() {
    let pack = || Layout::new(&[("road", 8), ("lane", 3)])?.pack(&[1, 2]);
    assert_eq!(Account::new().run(ALL, pack), (Ok(10), false));
}

#[test]
fn an_error_keeps_its_kind_when_there_is_no_memory_for_its_text() {
    let rules = Rules::new(SCHEMA, &rules::Options::new()).unwrap();
    let event = [rules::Value::Integer(1); 3];
    let (outcome, refused) = Account::new().run(ALL, || rules.match_into(&event, &mut []));
    assert!(refused);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Type);
}

#[test]
fn collecting_matches_fails_when_there_is_no_memory() {
    let mut index = PredicateIndex::new(AttributeType::I64, &predicates::Options::new()).unwrap();
    let positive = predicates::Predicate::comparison(predicates::Op::Gt, 0);
    index.insert_batch([(7, positive)]).unwrap();
    let (outcome, _) = Account::new().run(ALL, || index.matches(1));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::NoMemory);
    assert_eq!([index.matches(1), index.matches(0)], [Ok(vec![7]), Ok(vec![])]);
}
