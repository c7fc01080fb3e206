//! The stated limits, and running out of memory.

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::rules::Value::{Integer, Null, Text};
use streamdex::rules::{MAX_ATTRIBUTES, MAX_CONDITIONS, MAX_LENGTH, MAX_NESTING, Options, Rules};
use streamdex::testing::{examined_by, with_allocations};

use crate::generator::{Generator, SCHEMA};
use crate::{TRADES, joined, matches, rules_for};

fn assert_over_limit<T: std::fmt::Debug>(outcome: streamdex::Result<T>, cause: &str) {
    let fault = outcome.unwrap_err();
    assert_eq!(fault.kind(), ErrorKind::Limit);
    assert!(fault.to_string().contains(cause), "{fault}");
}

#[test]
fn the_deepest_rule_and_the_widest_schema_fit_a_small_stack() {
    let work = || {
        let schema = |count| joined(count, ",", |n| format!("a{n} INTEGER"));
        assert_over_limit(
            Rules::new(&schema(MAX_ATTRIBUTES + 1), &Options::new()),
            "1024 attributes",
        );
        let mut rules = rules_for(&schema(MAX_ATTRIBUTES));
        let nested =
            |depth| "a0 = 1 OR a1 > 2 AND (".repeat(depth) + "a1023 = 7" + &")".repeat(depth);
        assert_over_limit(rules.insert(0, nested(MAX_NESTING + 1)), "64 nested parentheses");
        assert_over_limit(rules.insert(0, "(".repeat(MAX_LENGTH)), "at offset 64:");
        (0..10).for_each(|id| assert_eq!(rules.insert(id, nested(MAX_NESTING)), Ok(true)));
        rules.insert(10, "NOT ".repeat(200_001) + "a1 = 3").unwrap();
        assert!(matches(&rules, &vec![Integer(7); MAX_ATTRIBUTES]).into_iter().eq(0..=10));
        assert_eq!(matches(&rules, &vec![Integer(3); MAX_ATTRIBUTES]), []);

        // Enough to split a branch and its parent in one call.
        (11..80_000).for_each(|id| assert_eq!(rules.insert(id, format!("a2 > {id}")), Ok(true)));
        assert_eq!(matches(&rules, &vec![Integer(50_000); MAX_ATTRIBUTES]).len(), 49_990);
        assert!((0..80_000).all(|id| rules.delete(id)));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_expressions_on_the_largest_json_fit_a_small_stack() {
    let work = || {
        let mut rules = rules_for(&joined(MAX_ATTRIBUTES, ",", |n| format!("a{n} TEXT")));
        rules.insert_batch((0..600).map(|n| (n, format!("a{n} LIKE '%x%'")))).unwrap();
        for (id, (open, close)) in (1000..).zip([
            ("a0 = a1 AND a0 LIKE 'x%' OR NOT a2 > 'y' AND (", ")"),
            ("abs(0 - ", ")"),
            ("CASE WHEN a0 = 'x' THEN ", " END"),
            ("length(a1) IN (0, ", ")"),
            ("coalesce(NULL, ", ")"),
        ]) {
            let nested = |depth| open.repeat(depth) + "length(a1023)" + &close.repeat(depth);
            assert_eq!(rules.insert(id, nested(MAX_NESTING - 1)), Ok(true), "{open}");
            assert_over_limit(rules.insert(0, nested(MAX_NESTING + 2)), "64 nested parentheses");
        }
        assert_over_limit(rules.insert(0, "1 BETWEEN ".repeat(1000)), "64 nested parentheses");
        assert_over_limit(rules.insert(0, "1 = NOT ".repeat(1000)), "256 unfinished operations");
        rules.insert(2000, joined(100_000, " + ", |_| "length(a0)".into()) + " = 100000").unwrap();
        let fields = joined(MAX_ATTRIBUTES, ",", |n| format!("\"a{n}\": \"x\""));
        let json = format!("{{{fields}, \"z\": {}1{}}}", "{\"z\":".repeat(63), "}".repeat(63));
        assert_eq!(rules.match_json_into(json, &mut []), Ok(606));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn length_and_conditions_are_limited() {
    let mut rules = rules_for(TRADES);
    let padded = |length: usize| "volume = -1".to_owned() + &" ".repeat(length - 11);
    assert_over_limit(rules.insert(1, padded(MAX_LENGTH + 1)), "over 67108864");
    assert_eq!(rules.insert(1, padded(MAX_LENGTH)), Ok(true));
    let widest = |count| joined(count, " OR ", |n| format!("volume = {n}"));
    let widest = widest(MAX_CONDITIONS);
    assert_over_limit(rules.insert(2, format!("{widest} OR price = 1")), "1000000 conditions");
    assert_eq!(rules.insert(2, widest), Ok(true));
    assert_eq!(matches(&rules, &[Null, Null, Integer(-1)]), [1]);
    assert_eq!(matches(&rules, &[Null, Null, Integer(20_000)]), [2]);
}

#[test]
fn lists_of_ten_thousand_add_and_do_not_multiply() {
    let mut rules = rules_for(TRADES);
    let symbols = joined(10_000, ", ", |n| format!("'{n:036}'"));
    let volumes = joined(10_000, ", ", |n| n.to_string());
    let prices = joined(100, " OR ", |n| format!("price = {n}"));
    rules
        .insert(1, format!("symbol IN ({symbols}) AND volume IN ({volumes}) AND ({prices})"))
        .unwrap();
    rules.insert(2, format!("symbol IN ({symbols}) AND volume NOT IN ({volumes})")).unwrap();
    assert!(rules.bytes() < 10 << 20, "{}", rules.bytes());
    for (symbol, volume, expected) in [(9_999, 0, &[1][..]), (0, 10_000, &[2]), (10_000, 5, &[])] {
        let symbol = format!("{symbol:036}");
        assert_eq!(
            matches(&rules, &[Text(symbol.as_bytes()), Integer(7), Integer(volume)]),
            expected
        );
    }
}

#[test]
fn thirty_pairs_of_alternatives_stay_small() {
    let mut rules = rules_for(&joined(60, ",", |n| format!("a{n} INTEGER")));
    let text = joined(30, " AND ", |n| format!("(a{} = 1 OR a{} = 1)", 2 * n, 2 * n + 1));
    (0..100).for_each(|id| assert_eq!(rules.insert(id, &text), Ok(true)));
    assert!(rules.bytes() < 100 * 5000, "{}", rules.bytes());
    let mut event = [Integer(1); 60];
    assert!(matches(&rules, &event).into_iter().eq(0..100));
    event[58..].fill(Integer(0));
    assert_eq!(matches(&rules, &event), []);
}

#[test]
fn each_allocation_can_fail() {
    let create = |allowed| with_allocations(allowed, || Rules::new(SCHEMA, &Options::new()));
    let mut rules =
        (0..).map(create).find(|(made, failed)| made.is_ok() || !failed).unwrap().0.unwrap();
    let mut model = rules_for(SCHEMA);
    let empty_bytes = rules.bytes();
    let mut generator = Generator(Rng::with_seed(7));
    for id in 0..2500 {
        let text = match id % 5 {
            0 => generator.rule(1),
            1 => generator.expressive_rule(1),
            2 => generator.needle_rule(),
            _ => generator.crowding_rule(),
        };
        for allowed in 0.. {
            let (outcome, failed) = with_allocations(allowed, || rules.insert(id, &text));
            let Err(fault) = outcome else { break };
            assert!(failed && fault.kind() == ErrorKind::NoMemory, "{fault}");
            assert_eq!((rules.len(), rules.get(id)), (id, None));
        }
        model.insert(id, text).unwrap();
        if id % 50 == 0 {
            rules.validate();
            let event = generator.event();
            assert_eq!(
                with_allocations(0, || matches(&rules, &event)),
                (matches(&model, &event), false)
            );
        }
    }
    assert!(with_allocations(0, || (0..2500).all(|id| rules.delete(id))).0);
    assert_eq!(rules.bytes(), empty_bytes);
}

#[test]
fn the_cap_refuses_and_the_rules_carry_on() {
    let cap = 300_000;
    let mut rules = Rules::new(TRADES, &Options::new().max_bytes(cap)).unwrap();
    let text = |id| format!("symbol = 'A' AND volume > {id}");
    let refused = (0..).find(|&id| rules.insert(id, text(id)).is_err()).unwrap();
    assert_over_limit(rules.insert(refused, text(refused)), "max_bytes");
    assert!(rules.bytes() <= cap && refused > 500);
    rules.validate();
    assert!(matches(&rules, &[Text(b"A"), Null, Integer(i64::MAX)]).into_iter().eq(0..refused));
    assert!((0..refused / 2).all(|id| rules.delete(id)));
    assert_eq!(rules.insert(refused, text(refused)), Ok(true));
}

#[test]
fn a_refused_rule_keeps_no_memory() {
    let joined = |count, by, each: &dyn Fn(usize) -> String| {
        (0..count).map(each).collect::<Vec<_>>().join(by)
    };
    let schema = joined(200, ", ", &|at| format!("a{at} INT")) + ", text TEXT";
    let twenty = joined(20, ", ", &|at| at.to_string());
    let lists = joined(200, " AND ", &|at| format!("a{at} IN ({twenty})"));
    let patterns = joined(1500, " OR ", &|at| format!("text LIKE '%word{at}%'"));
    for (first, refused) in [("a0 = 1", &lists), ("a199 = 1", &lists), ("a0 = 1", &patterns)] {
        let mut rules = Rules::new(&schema, &Options::new().max_bytes(300_000)).unwrap();
        assert_eq!(rules.insert(1, first), Ok(true));
        let before = rules.bytes();
        assert_over_limit(rules.insert(2, refused), "max_bytes");
        // The arrays that insertions work in stay, and are small.
        assert!(rules.bytes() < before + 12_000, "{before} became {}", rules.bytes());
        rules.validate();
    }
}

#[test]
fn a_test_of_long_constants_is_left_until_an_event_needs_it() {
    let run = "a".repeat(40);
    // Either test is FALSE, so if it were run at once an event would have nothing to examine.
    for patterns in [format!("'%{run}{run}b'"), format!("'%{run}b', '%{run}c'")] {
        let mut rules = rules_for(TRADES);
        rules.insert(1, format!("'{run}{run}' LIKE ANY(ARRAY[{patterns}])")).unwrap();
        assert!(examined_by(|| assert_eq!(matches(&rules, &[Null; 3]), [])) > 0);
    }
}

#[test]
fn deleted_rules_make_room_under_a_large_cap_at_once() {
    let text = |id: u64| format!("volume > {} {:200}", id * 7919 % 100_000, "");
    for step in [1, 20] {
        let mut rules = Rules::new(TRADES, &Options::new().max_bytes(12 << 20)).unwrap();
        let count = (0..).find(|&id| rules.insert(id, text(id)).is_err()).unwrap();
        assert!((0..count / 20).all(|nth| rules.delete(count - 1 - nth * step)));
        (count..count + count / 50).for_each(|id| assert_eq!(rules.insert(id, text(id)), Ok(true)));
        rules.validate();
    }
}

#[test]
fn memory_is_small_and_goes_back() {
    let mut rules = rules_for(TRADES);
    let mut rng = Rng::with_seed(1);
    let mut ids: Vec<u64> = (0..50_000).collect();
    for &id in &ids {
        let (symbol, price) = (rng.u32(..100), rng.u32(..1000));
        let text =
            format!("symbol = 'S{symbol}' AND price BETWEEN {price} AND {price}.5 AND volume > 10");
        rules.insert(id, text).unwrap();
    }
    let full = rules.bytes();
    assert!(full < 400 * ids.len(), "{full}");
    rng.shuffle(&mut ids);
    assert!(ids[500..].iter().all(|&id| rules.delete(id)));
    rules.validate();
    assert!(rules.bytes() < full / 20, "{} of {full}", rules.bytes());
    rules.clear();
    assert_eq!((rules.len(), rules.bytes()), (0, rules_for(TRADES).bytes()));
}

#[test]
fn a_batch_fails_at_an_id_in_use() {
    let mut rules = rules_for(TRADES);
    let batch = [(7, "price > 1"), (8, "price > 2"), (7, "price > 3"), (9, "price > 4")];
    let failure = rules.insert_batch(batch).unwrap_err();
    assert_eq!((failure.error.kind(), failure.applied), (ErrorKind::Exists, 2));
    assert_eq!(failure.to_string(), "the id 7 is in use (2 items were applied)");
    assert_eq!((rules.len(), rules.get(7)), (2, Some(&b"price > 1"[..])));
    assert_eq!(rules.insert_batch(batch[3..].iter().copied()), Ok(1));
}
