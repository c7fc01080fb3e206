//! Replacing rules, and adding to the schema.

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::rules::Value::{Integer, Null, Real};
use streamdex::rules::{Column, MAX_ATTRIBUTES, Options, Rules, Type};
use streamdex::testing::with_allocations;

use crate::generator::{Generator, SCHEMA};
use crate::sqlite::Judge;
use crate::{joined, matches, rules_for};

fn judge_of(generator: &mut Generator) -> Judge {
    let event = |row| if row < 50 { generator.event() } else { generator.wordy_event() };
    Judge::new(SCHEMA, (0..100).map(event).collect())
}

fn any_rule(generator: &mut Generator) -> String {
    match generator.0.u8(..4) {
        0 => generator.rule(2),
        1 => generator.conjunction(),
        2 => generator.needle_rule(),
        _ => generator.expressive_rule(0),
    }
}

#[test]
fn a_replacement_is_whole_or_nothing_however_memory_fails() {
    let mut generator = Generator(Rng::with_seed(1));
    let (mut judge, mut rules, mut refusals) = (judge_of(&mut generator), rules_for(SCHEMA), 0);
    let empty_bytes = rules.bytes();
    for step in 0..9000 {
        let (id, text) = (generator.0.u64(..700), any_rule(&mut generator));
        let allowed = generator.0.usize(..8);
        match with_allocations(allowed, || rules.replace(id, &text)).0 {
            Ok(was_in_use) => {
                assert_eq!(was_in_use, judge.verdicts.remove(&id).is_some());
                // SQLite fails if `abs` overflows.
                assert!(judge.insert(id, text).is_ok() || rules.delete(id));
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::NoMemory);
                refusals += 1;
            }
        }
        if step % 1500 == 0 {
            judge.check(&rules);
        }
    }
    judge.check(&rules);
    assert!(refusals > 50, "{refusals}");
    assert!(judge.verdicts.keys().all(|&id| rules.delete(id)));
    assert_eq!(rules.bytes(), empty_bytes);
}

#[test]
fn a_long_rule_stays_if_its_successor_fails_half_way() {
    let ranges = |start: usize| {
        joined(600, " OR ", |n| format!("x BETWEEN {} AND {}", 10 * n + start, 10 * n + start + 2))
    };
    let mut rules = rules_for("x INTEGER");
    rules.insert(7, ranges(0)).unwrap();
    for (old, new) in [(0, 5), (5, 0)] {
        let answers =
            |rules: &Rules| [old, new].map(|x| matches(rules, &[Integer(5990 + x as i64)]));
        for allowed in 0.. {
            let outcome = with_allocations(allowed, || rules.replace(7, ranges(new))).0;
            if outcome == Ok(true) {
                assert!(allowed > 0);
                break;
            }
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::NoMemory);
            rules.validate();
            assert_eq!(answers(&rules), [vec![7], vec![]]);
        }
        rules.validate();
        assert_eq!(answers(&rules), [vec![], vec![7]]);
    }
}

#[test]
fn a_refused_rule_leaves_the_old_one() {
    let mut rules = Rules::new("x INTEGER", &Options::new().max_bytes(100_000)).unwrap();
    assert_eq!(rules.replace(1, "x = 1"), Ok(false));
    let too_large = format!("x IN ({})", joined(20_000, ",", |n| n.to_string()));
    for (text, kind) in
        [("x =", ErrorKind::Syntax), ("x = 'a'", ErrorKind::Type), (&too_large, ErrorKind::Limit)]
    {
        assert_eq!(rules.replace(1, text).unwrap_err().kind(), kind);
        assert_eq!((rules.get(1), matches(&rules, &[Integer(1)])), (Some(&b"x = 1"[..]), vec![1]));
    }
}

#[test]
fn a_schema_that_grows_among_the_rules_gives_sqlites_answers() {
    for seed in 0..3 {
        let mut generator = Generator(Rng::with_seed(seed));
        let (mut judge, mut declarations) = (judge_of(&mut generator), SCHEMA.split(','));
        let (mut rules, mut id) = (rules_for(declarations.next().unwrap()), 0);
        for declaration in declarations.map(Some).chain([None]) {
            for _ in 0..400 {
                let text = any_rule(&mut generator);
                if rules.insert(id, &text).is_ok() {
                    assert!(judge.insert(id, text).is_ok() || rules.delete(id));
                    id += 1;
                }
            }
            declaration.into_iter().for_each(|it| _ = rules.add_attribute(it).unwrap());
        }
        judge.check(&rules);
    }
}

#[test]
fn every_type_can_be_added_after_facets() {
    const ADDED: [&str; 6] =
        ["tags TEXT[]", "n INT[]", "p.ip INET", "at TIMESTAMP", "ok BOOL", "t TEXT COLLATE NOCASE"];
    const RULES: [&str; 16] = [
        "tags && ARRAY['a']",
        "NOT tags && ARRAY['z']",
        "tags @> ARRAY[]",
        "tags <@ ARRAY['a', 'b']",
        "tags IS NOT NULL AND cardinality(tags) = 1",
        "n <@ ARRAY[1]",
        "5 > ALL(n)",
        "p.ip <<= '10.0.0.0/8'",
        "p.ip = '10.1.1.1'",
        "at > '2026-01-01'",
        "ok",
        "ok IS NOT FALSE",
        "t = 'ABC'",
        "t LIKE '%' AND t LIKE 'a_c'",
        "t <= 'abc' AND t >= 'abc'",
        "t > s",
    ];
    let mut rules = rules_for("s TEXT");
    for (id, declaration) in (100..).zip(ADDED) {
        let facets = [
            "s LIKE 'x%'",
            "s LIKE '%x'",
            "s LIKE '%x%'",
            "length(s) = 7",
            "lower(s) = 'x'",
            "s > 'x'",
        ];
        rules.insert(id, facets[id as usize - 100]).unwrap();
        assert_eq!(rules.add_attribute(declaration), Ok(id as usize - 99));
    }
    rules.insert_batch((0..).zip(RULES)).unwrap();
    rules.validate();
    let event = r#"{"s": "a", "tags": ["a"], "n": [], "p": {"ip": "10.1.1.1"}, "at": "2026-02-02", "ok": true, "t": "abc"}"#;
    let mut ids = rules.matches_json(event).unwrap();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(0..RULES.len() as u64));
    assert_eq!(rules.matches_json(r#"{"s": "a"}"#), Ok(vec![11]));
}

#[test]
fn an_event_may_stop_short_of_the_added_attributes() {
    let mut rules = rules_for("a INTEGER, b INTEGER");
    assert_eq!([rules.add_attribute("c REAL"), rules.add_attribute("d REAL")], [Ok(2), Ok(3)]);
    rules.insert_batch([(1, "c IS NULL"), (2, "c = 1 AND d IS NULL")]).unwrap();
    let event = [Null, Null, Real(1.0), Null, Null];
    assert_eq!([2, 3, 4].map(|len| matches(&rules, &event[..len])), [[1], [2], [2]]);
    for len in [1, 5] {
        assert_eq!(rules.matches(&event[..len]).unwrap_err().kind(), ErrorKind::Argument);
    }
    assert_eq!(rules.match_batch(&[Column::null(); 2], &mut [0; 3], &mut [0; 4]), Ok(3));
}

#[test]
fn a_refused_attribute_leaves_the_schema() {
    let mut rules = rules_for("a INTEGER");
    rules.insert(1, "a = TRUE").unwrap();
    for (declaration, cause) in [
        ("A REAL", "declared twice"),
        ("b", "a type"),
        ("b REAL, c REAL", "the end"),
        ("\"true\" INT", "word of SQL"),
        ("", "name"),
    ] {
        let error = rules.add_attribute(declaration).unwrap_err();
        assert!(error.kind() == ErrorKind::Syntax && error.to_string().contains(cause), "{error}");
    }
    for n in 1..MAX_ATTRIBUTES {
        let add = |allowed| {
            with_allocations(allowed, || rules.add_attribute(&format!("a{n} TEXT"))).0.ok()
        };
        assert_eq!((0..).find_map(add), Some(n));
        rules.insert(n as u64 + 1, format!("a{n} LIKE 'x%'")).unwrap();
    }
    assert_eq!(rules.add_attribute("more INT").unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(rules.attributes().last(), Some(("a1023", Type::Text)));
    rules.validate();
    for n in [1, 512, 513, 1023] {
        assert_eq!(rules.matches_json(format!(r#"{{"a{n}": "xy"}}"#)), Ok(vec![n + 1]));
    }
}
