//! Particular rules, events and faults.

use streamdex::ErrorKind::{self, Argument, Syntax, Type as WrongType};
use streamdex::Flow;
use streamdex::rules::Value::{Integer, Null, Real, Text};
use streamdex::rules::{Column, Options, Rules, Type, Value};

use crate::{TRADES, matches, rules_for};

/// Whether 600 copies of a rule match, which fill several leaves.
fn holds(text: &str, event: [Value; 3]) -> bool {
    let mut rules = rules_for(TRADES);
    (0..600).for_each(|id| assert_eq!(rules.insert(id, text), Ok(true)));
    let found = matches(&rules, &event);
    assert!(found.is_empty() || found.iter().copied().eq(0..600), "{text}: {found:?}");
    !found.is_empty()
}

fn volume(volume: i64) -> [Value<'static>; 3] {
    [Null, Null, Integer(volume)]
}

#[test]
fn two_conditions_on_one_attribute_must_both_hold() {
    for text in
        ["volume > 1 AND volume < 5 AND volume != 3", "volume IN (2,3,9) AND volume IN (2,4)"]
    {
        assert!(holds(text, volume(2)));
        assert!([0, 3, 9].iter().all(|&other| !holds(text, volume(other))));
    }
    assert!(!holds("symbol = 'A' AND symbol = 'B'", [Text(b"A"), Null, Null]));
}

#[test]
fn alternatives_that_both_match_report_once() {
    let event = [Text(b"A"), Real(1.0), Integer(2)];
    assert!(holds("symbol = 'A' OR volume = 2 OR price < 3 OR volume = 2", event));
    assert!(holds("symbol IN ('A', 'A') AND (volume > 0 OR volume > 1)", event));
    assert!(holds("(symbol = 'A' AND price > 5) OR (symbol = 'A' AND volume = 2)", event));
}

#[test]
fn a_missing_attribute_is_unknown() {
    for text in ["price != 1", "NOT price = 1", "price NOT IN (1)", "NOT (price < 1 AND price > 2)"]
    {
        assert!(holds(text, [Null, Real(5.0), Null]));
        assert!(!holds(text, [Null; 3]) && !holds(text, [Null, Real(f64::NAN), Null]));
    }
    assert!(holds("price IS NULL", [Null, Real(f64::NAN), Null]));
    assert!(holds("NOT (price = 1 AND volume = 1)", volume(2)));
    assert!(!holds("volume IS NULL", volume(i64::MIN)));
    assert!(!holds("volume = -9223372036854775808", [Null; 3]));
}

#[test]
fn integers_compare_exactly_with_reals() {
    assert!(holds("volume > 2.5", volume(3)) && !holds("volume > 2.5", volume(2)));
    let event = [Null, Real(9007199254740992.0), Integer(9007199254740993)];
    assert!(!holds("price = 9007199254740993", event));
    assert!(holds("price < 9007199254740993 AND volume > 9007199254740992.0", event));
}

#[test]
fn text_is_compared_byte_for_byte() {
    let mut rules = rules_for(TRADES);
    rules.insert(1, b"symbol = '\xff\0'").unwrap();
    rules.insert(2, b"symbol = '\0\xff\0'").unwrap();
    rules.insert(3, "symbol = 'O''Reilly & Sons'").unwrap();
    let texts: [&[u8]; 5] =
        [b"\xff\0", b"\0\xff\0", b"O'Reilly & Sons", b"o'reilly & sons", b"\xff"];
    let found = texts.map(|text| matches(&rules, &[Text(text), Null, Null]));
    assert_eq!(found, [&[1][..], &[2], &[3], &[], &[]]);
}

#[test]
fn a_fault_gives_its_offset_and_cause_and_changes_nothing() {
    let faults: &[(&str, ErrorKind, &str)] = &[
        ("", Syntax, "0: expected an expression, found the end"),
        ("price >", Syntax, "7: expected an expression, found the end"),
        ("price > 1 AND prise < 2", Syntax, "14: unknown attribute `prise`"),
        ("(price > 1", Syntax, "10: expected an operator or `)`, found the end"),
        ("price > 1)", Syntax, "9: expected an operator or the end, found `)`"),
        ("price NOT = 1", Syntax, "10: expected BETWEEN, IN, LIKE, GLOB or NULL, found `=`"),
        ("price BETWEEN 1 OR 2", Syntax, "16: expected AND, found `OR`"),
        ("price IN (1 2)", Syntax, "12: expected a comma or `)`, found `2`"),
        ("price IN (1,)", Syntax, "12: expected an expression, found `)`"),
        ("price = --1", Syntax, "11: expected an expression, found the end"),
        ("price = 1e", Syntax, "8: malformed number"),
        ("price = 0x10", Syntax, "8: malformed number"),
        ("price = .", Syntax, "8: malformed number"),
        ("prise ;", Syntax, "0: unknown attribute `prise`"),
        ("price = 1;", Syntax, "9: unexpected `;`"),
        ("symbol = 'ACME", Syntax, "9: the quote is never closed"),
        ("symbol 'A'", Syntax, "7: expected an operator, found `'A'`"),
        ("symbol = \"A\"", Syntax, "9: unknown attribute `\"A\"` (text takes single quotes)"),
        ("sqrt(price) > 1", Syntax, "0: unknown function `sqrt`"),
        ("coalesce(price) > 1", Syntax, "14: expected a comma, found `)`"),
        ("symbol = 'a' COLLATE RTRIM", Syntax, "21: expected NOCASE or BINARY, found `RTRIM`"),
        ("CASE WHEN price THEN 1", Syntax, "22: expected END, found the end"),
        (
            "CAST(price AS BLOB)",
            Syntax,
            "14: expected a type of number, TEXT, TIMESTAMP or INET, found `BLOB`",
        ),
        ("symbol", WrongType, "0: `symbol` is TEXT, which cannot be a condition"),
        ("symbol = -'A'", WrongType, "10: text cannot be used in arithmetic"),
        ("symbol = -1", WrongType, "9: `symbol` is TEXT, which cannot be compared with a number"),
        (
            "volume IN (1, '2')",
            WrongType,
            "14: `volume` is INTEGER, which cannot be compared with text",
        ),
        (
            "volume LIKE '1%'",
            WrongType,
            "0: `volume` is INTEGER, which cannot be matched with a pattern",
        ),
        (
            "volume LIKE 1",
            WrongType,
            "0: `volume` is INTEGER, which cannot be matched with a pattern",
        ),
        ("length(price) > 1", WrongType, "7: `price` is REAL, which cannot be given to length"),
        ("volume << 2", WrongType, "0: `volume` is INTEGER, which cannot be a network"),
        ("symbol LIKE 'a' ESCAPE 'ab'", WrongType, "23: ESCAPE takes a literal of one character"),
    ];
    let mut rules = rules_for(TRADES);
    rules.insert(1, "price > 0").unwrap();
    let bytes = rules.bytes();
    for &(text, kind, cause) in faults {
        let fault = rules.insert(2, text).unwrap_err();
        assert_eq!((fault.kind(), fault.to_string()), (kind, format!("at offset {cause}")));
        assert_eq!(fault.offset(), cause.split(':').next().unwrap().parse().ok());
        assert_eq!((rules.len(), rules.bytes(), rules.get(2)), (1, bytes, None));
    }
}

#[test]
fn every_prefix_and_suffix_of_a_rule_is_stored_or_refused() {
    let text =
        "NOT (\"symbol\" IN ('é''s', NULL) OR -1.5e3 <> price) and volume not between .5 and 2.";
    let mut rules = rules_for(TRADES);
    let cuts = (0..text.len()).flat_map(|cut| <[_; 2]>::from(text.as_bytes().split_at(cut)));
    for (id, piece) in (0..).zip(cuts) {
        match rules.insert(id, piece) {
            Ok(is_new) => assert!(is_new && rules.get(id) == Some(piece)),
            Err(fault) => assert!(fault.to_string().starts_with("at offset ")),
        }
    }
    assert!(rules.len() > 2);
}

#[test]
fn the_schema_reads_back() {
    let rules = rules_for(" Größe real,\"in \"\"EU\"\"\" Text , text INTEGER");
    let expected = [("Größe", Type::Real), ("in \"EU\"", Type::Text), ("text", Type::Integer)];
    assert!(rules.attributes().eq(expected));
    let names = ["gRößE", "IN \"eu\"", "TEXT", "tex"];
    assert_eq!(names.map(|name| rules.attribute_position(name)), [Some(0), Some(1), Some(2), None]);
}

#[test]
fn types_have_their_usual_names() {
    let schema =
        "a INT, b bigint, c DOUBLE PRECISION, d FLOAT(24), e DECIMAL(10, 2), f VARCHAR(20), -- note
        g CHARACTER VARYING(3)[], h BOOL, i TIMESTAMP(3) WITH TIME ZONE, peer.ip INET, in.k INT []";
    let types = "INTEGER INTEGER REAL REAL REAL TEXT TEXT[] BOOLEAN TIMESTAMP INET INTEGER[]";
    assert!(rules_for(schema).attributes().map(|(_, kind)| kind.to_string()).eq(types.split(' ')));
}

#[test]
fn a_text_may_be_declared_caseless() {
    let mut rules = rules_for("host TEXT COLLATE NOCASE");
    let texts = [
        "host = 'DB1'",
        "host IN ('DB1', 'x')",
        "host > 'DB0'",
        "host = 'DB1' COLLATE BINARY",
        "host GLOB 'D*'",
    ];
    rules.insert_batch((0..).zip(texts)).unwrap();
    assert_eq!(matches(&rules, &[Text(b"db1")]), [0, 1, 2]);
}

#[test]
fn no_new_word_is_reserved() {
    let words = "like glob escape collate nocase true false any some all array cast as case when then else end \
        isnull notnull distinct from lower abs coalesce timestamp inet boolean";
    for word in words.split(' ') {
        let mut rules = rules_for(&format!("{word} INTEGER"));
        let forms = [
            "_ = 2",
            "2 = _",
            "NOT _ IN (1)",
            "_ NOT BETWEEN 3 AND 4 AND _ IS NOT NULL",
            "2 IS _",
            "(_) > 1 OR _ < 0",
        ];
        rules.insert_batch((0..).zip(forms.map(|form| form.replace('_', word)))).unwrap();
        assert_eq!([2, 1].map(|value| matches(&rules, &[Integer(value)]).len()), [6, 1], "{word}");
    }
    let mut rules = rules_for("like TEXT, lower TEXT");
    rules.insert(1, "like NOT LIKE lower(lower) AND like like 'a%'").unwrap();
    assert_eq!(matches(&rules, &[Text(b"ab"), Text(b"B")]), [1]);
}

#[test]
fn blanks_may_be_comments_or_nothing() {
    assert!(holds(
        "\u{feff}/* a */volume/**/BETWEEN.5 AND.2e1 -- b\r\nAND 1 /* never closed",
        volume(1)
    ));
}

#[test]
fn the_least_integer_has_no_absolute_value() {
    assert!(holds("abs(volume) IS NULL AND -volume = 9223372036854775808.0", volume(i64::MIN)));
}

#[test]
fn a_bad_schema_is_refused() {
    for (schema, cause) in [
        ("", "0: expected an attribute's name, found the end"),
        ("a TEXT,", "7: expected an attribute's name, found the end"),
        ("in TEXT", "0: expected an attribute's name, found `in`"),
        ("\"\" TEXT", "0: expected an attribute's name, found `\"\"`"),
        (
            "a BLOB",
            "2: expected a type, such as INTEGER, REAL, TEXT, BOOLEAN, TIMESTAMP or INET, found `BLOB`",
        ),
        ("a TEXT b REAL", "7: expected a comma or the end, found `b`"),
        ("a TEXT, \"A\" REAL", "8: `\"A\"` is declared twice"),
    ] {
        let fault = Rules::new(schema, &Options::new()).unwrap_err();
        assert_eq!((fault.kind(), fault.to_string()), (Syntax, format!("at offset {cause}")));
        assert_eq!(fault.offset(), cause.split(':').next().unwrap().parse().ok());
    }
}

#[test]
fn a_bad_event_is_refused() {
    let rules = rules_for(TRADES);
    let faults: [(&[Value], _, _); 6] = [
        (&[Null; 2], Argument, "2 values were given for 3 attributes"),
        (&[Integer(1), Null, Null], WrongType, "`symbol`: a number was given for TEXT"),
        (&[Null, Text(b"1"), Null], WrongType, "`price`: text was given for REAL"),
        (&[Null, Null, Real(2.5)], WrongType, "`volume`: 2.5 was given for INTEGER"),
        (&[Null, Null, Real(f64::INFINITY)], WrongType, "`volume`: inf was given for INTEGER"),
        (&[Null, Null, Real(1e19)], WrongType, "`volume`: 1e19 was given for INTEGER"),
    ];
    for (event, kind, cause) in faults {
        let fault = rules.match_into(event, &mut []).unwrap_err();
        assert_eq!((fault.kind(), fault.to_string().as_str()), (kind, cause));
    }
}

#[test]
fn a_visitor_stops_the_match_and_a_short_buffer_is_filled() {
    let mut rules = rules_for(TRADES);
    (1..=1000).for_each(|id| assert_eq!(rules.insert(id, "volume > 0"), Ok(true)));
    let mut calls = 0;
    let flow = rules.match_each(&volume(1), |_| {
        calls += 1;
        Flow::Break(())
    });
    assert_eq!((flow, calls), (Ok(Flow::Break(())), 1));
    let mut ids = [0; 100];
    assert_eq!(rules.match_into(&volume(1), &mut ids), Ok(1000));
    assert!(!ids.contains(&0));
}

#[test]
fn a_batch_agrees_with_its_events_one_by_one() {
    let mut rules = rules_for(TRADES);
    for id in 0..2000 {
        let text =
            format!("symbol = 'long symbol {}' AND volume > {} OR price = {id}", id % 7, id % 90);
        rules.insert(id, text).unwrap();
    }
    let rows = 101;
    let symbols: String = (0..rows).map(|row| format!("long symbol {}", row % 9)).collect();
    let starts: Vec<usize> = (0..=rows).map(|row| row * 13).collect();
    let nulls: Vec<u8> = (0..rows).map(|row| if row % 5 == 0 { 7 } else { 0 }).collect();
    let numbers: Vec<i64> = (0..rows as i64).collect();
    let symbol = Column::texts(symbols.as_bytes(), &starts);
    let columns = [symbol, Column::integers(&numbers), Column::integers(&numbers).nulls(&nulls)];

    let mut offsets = vec![9; rows + 1];
    let total = rules.match_batch(&columns, &mut [], &mut offsets).unwrap();
    let mut ids = vec![0; total];
    assert_eq!(rules.match_batch(&columns, &mut ids, &mut offsets), Ok(total));
    for row in 0..rows {
        let number = Integer(numbers[row]);
        let volume = if nulls[row] == 0 { number } else { Null };
        let event = [Text(&symbols.as_bytes()[starts[row]..starts[row + 1]]), number, volume];
        let found = &mut ids[offsets[row]..offsets[row + 1]];
        found.sort_unstable();
        assert_eq!(found, matches(&rules, &event));
    }
}

#[test]
fn a_bad_batch_names_the_column_and_the_row() {
    let rules = rules_for(TRADES);
    let cause = |symbol, volume| {
        let fault = rules.match_batch(&[symbol, Column::null(), volume], &mut [], &mut [0; 3]);
        fault.unwrap_err().to_string()
    };
    let (none, short) = (Column::null(), "`volume`: the column does not have 2 rows");
    assert_eq!(cause(none, Column::integers(&[1])), short);
    assert_eq!(cause(none, Column::integers(&[1, 2]).nulls(&[0])), short);
    assert_eq!(
        cause(none, Column::reals(&[1.0, 1.5])),
        "`volume`, row 1: 1.5 was given for INTEGER"
    );
    let backwards = Column::texts(b"abc", &[0, 3, 2]);
    assert_eq!(cause(backwards, none), "`symbol`, row 1: the offsets 3..2 are not in the text");
}

#[test]
fn names_that_resemble_keywords_or_each_other_are_told_apart() {
    let names =
        ["an", "ands", "o_", "i", "nul", "nulll", "betwee", "betwxeen", "a$", "a_", "é", "É"];
    let mut rules = rules_for(&names.map(|name| format!("{name} INTEGER")).join(","));
    for (position, name) in names.into_iter().enumerate() {
        let name = name.to_ascii_uppercase();
        assert_eq!(rules.attribute_position(&name), Some(position));
        assert_eq!(rules.insert(position as u64, format!("{name} iS nUlL")), Ok(true));
    }
    assert_eq!(rules.attribute_position("a\x7f"), None);
}

#[test]
fn iteration_gives_each_rule_once() {
    let mut rules = rules_for(TRADES);
    rules.insert_batch([(1, "price > 1"), (2, "price > 2"), (3, "price > 3")]).unwrap();
    assert!(rules.delete(1));
    let mut all = Vec::from_iter(&rules);
    all.sort_unstable();
    assert_eq!(all, [(2, &b"price > 2"[..]), (3, b"price > 3")]);
    assert_eq!(rules.iter().len(), 2);
    assert!(rules.delete(2));
    assert_eq!(format!("{:?}", rules.iter()), r#"[(3, "price > 3")]"#);
}
