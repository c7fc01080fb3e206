//! Flags, times, networks and lists, whose meaning is PostgreSQL's. The tables say what that is, and
//! random rules compare the index with the checks.

use fastrand::Rng;
use streamdex::ErrorKind;
use streamdex::rules::Value::{self, Boolean, Inet, Integer, List, Null, Real, Text, Timestamp};

use crate::json_writer::to_json;
use crate::{matches, rules_for};

const SCHEMA: &str =
    "on_call BOOL, at TIMESTAMP, ip INET, tags TEXT[], ports INT[], hops INET[], name TEXT";

/// SQL's three values, as the rule and its negation tell them. Each is asked of the index, and then
/// within an expression, which only a check can answer.
fn truth(rule: &str, json: &str) -> Option<bool> {
    let mut rules = rules_for(SCHEMA);
    for (id, form) in (0..).zip(["_", "(_) + 0", "NOT (_)", "NOT (_) + 0"]) {
        assert_eq!(rules.insert(id, form.replace('_', rule)), Ok(true), "{rule}");
    }
    let mut ids = rules.matches_json(json).unwrap();
    ids.sort_unstable();
    assert!([&[0, 1][..], &[2, 3], &[]].contains(&&ids[..]), "{rule} on {json}: {ids:?}");
    ids.first().map(|&id| id == 0)
}

/// Each rule has `T`, `F` or `?` for each value of one attribute.
fn assert_table(attribute: &str, values: &[&str], table: &[(&str, &str)]) {
    for &(rule, expected) in table {
        let sign = |value| match truth(rule, &format!("{{\"{attribute}\": {value}}}")) {
            Some(truth) => ['F', 'T'][usize::from(truth)],
            None => '?',
        };
        assert_eq!(String::from_iter(values.iter().map(sign)), expected, "{rule}");
    }
}

#[test]
fn flags() {
    let table = [
        ("on_call", "TF?"),
        ("on_call = FALSE", "FT?"),
        ("on_call IS TRUE", "TFF"),
        ("on_call IS NOT FALSE", "TFT"),
        ("coalesce(on_call, TRUE)", "TFT"),
        ("on_call OR TRUE", "TTT"),
    ];
    assert_table("on_call", &["true", "false", "null"], &table);
}

#[test]
fn times_are_instants() {
    let values =
        [r#""2026-03-29T00:59:59.999999Z""#, r#""2026-03-28 20:00-05""#, r#""9999-12-31""#, "null"];
    let table = [
        ("at >= '2026-03-29T03:00:00+02:00'", "FTT?"),
        ("at = TIMESTAMP '2026-03-29 01:00'", "FTF?"),
        ("at BETWEEN '2026-03-29' AND CAST('2026-03-30' AS TIMESTAMP)", "TTF?"),
        ("at IN ('20260329T010000Z', '9999-12-31T00:00')", "FTT?"),
        ("coalesce(at, '0001-01-01') < '2026-03-29T01:00Z'", "TFFT"),
    ];
    assert_table("at", &values, &table);
}

#[test]
fn times_are_read_to_the_microsecond() {
    let mut rules = rules_for("at TIMESTAMP");
    for (text, microseconds) in [
        ("1970-01-01", 0),
        ("1969-12-31T23:59:59,5", -500_000),
        ("2000-02-29t12:00:00.25 UTC", 951_825_600_250_000),
        ("2026-12-31T24:00:00z", 1_798_761_600_000_000),
        ("2016-12-31T23:59:60Z", 1_483_228_800_000_000),
        ("1970-01-01T02+01", 3_600_000_000),
        ("1970-01-01 05:30:00 +0530", 0),
        ("1970-01-01T00:00:00.0000005", 0),
        ("1970-01-01T00:00:00.0000015", 2),
        ("1970-01-01T00:00:00.00000050001", 1),
        ("1970-01-01T00:00:00.999999999", 1_000_000),
        ("0001-01-01", -62_135_596_800_000_000),
    ] {
        assert_eq!(rules.insert(1, format!("at = '{text}'")), Ok(true));
        let found = [-1, 0, 1].map(|step| matches(&rules, &[Timestamp(microseconds + step)]).len());
        assert!(found == [0, 1, 0] && rules.delete(1), "{text}");
    }
    let bad = "|2026|2026-02-29|1900-02-29|2026-13-01|2026-00-01|2026-01-00|2026-0101|26-01-01|2026-01-01T\
        |2026-01-01T1|2026-01-01T24:01|2026-01-01T10:60|2026-01-01T10:00:61|2026-01-01T10:00:00.\
        |2026-01-01T10:00+2|2026-01-01T10:00+02:|2026-01-01T10:00 CET|2026-01-01T10:00Zx|01/02/2026";
    for text in bad.split('|') {
        let cause = format!("at offset 5: \"{text}\" is not a time in ISO 8601");
        assert_eq!(rules.insert(1, format!("at = '{text}'")).unwrap_err().to_string(), cause);
    }
}

#[test]
fn a_network_holds_only_its_own_family() {
    let values = [
        r#""10.0.0.0""#,
        r#""11.0.0.0""#,
        r#""::a00:1""#,
        r#""::ffff:10.0.0.1""#,
        r#""2001:DB8::1""#,
        "null",
    ];
    let table = [
        ("ip <<= '10.0.0.0/8'", "TFFFF?"),
        ("'10.9.9.9/8' >>= ip", "TFFFF?"),
        ("ip <<= '0.0.0.0/0'", "TTFFF?"),
        ("ip <<= '::/0'", "FFTTT?"),
        ("ip && '::ffff:0:0/96'", "FFFTF?"),
        ("ip >>= '10.0.0.0'::inet", "TFFFF?"),
        ("ip >>= '10.0.0.0/8'", "FFFFF?"),
        ("ip << '10.0.0.0'", "FFFFF?"),
        ("ip = '10.0.0.0/32'", "TFFFF?"),
        ("ip = '10.0.0.0/8'", "FFFFF?"),
        ("ip > '10.0.0.0/8'", "TTTTT?"),
        ("ip < '::'", "TTFFF?"),
        ("ip > '255.255.255.255'", "FFTTT?"),
        ("ip BETWEEN '2001:db8::1' AND '2001:db8::2'", "FFFFT?"),
        ("ip IN ('11.0.0.0', '2001:db8:0::1')", "FTFFT?"),
        ("ip <<= ANY (ARRAY['11.0.0.0/8', '2000::/3'])", "FTFFT?"),
    ];
    assert_table("ip", &values, &table);
}

#[test]
fn lists_and_their_nulls() {
    let table = [
        ("'a' = ANY(tags)", "TTFT??"),
        ("'c' = ANY(tags)", "FFF???"),
        ("'c' <> ALL(tags)", "TTT???"),
        ("'a' = ALL(tags)", "FTT???"),
        ("NULL = ANY(tags)", "??F???"),
        ("'A' = ANY(tags)", "FFF???"),
        ("tags && ARRAY['b', 'c', NULL]", "TFFFF?"),
        ("tags && ARRAY['a', 'b']", "TTFTF?"),
        ("tags && ARRAY['B'] COLLATE NOCASE", "TFFFF?"),
        ("ARRAY['A'] <@ tags COLLATE NOCASE", "TTFTF?"),
        ("tags && ARRAY[]", "FFFFF?"),
        ("tags @> ARRAY['a', 'b']", "TFFFF?"),
        ("tags @> ARRAY['a', 'a']", "TTFTF?"),
        ("tags @> ARRAY[NULL]", "FFFFF?"),
        ("tags @> ARRAY[]", "TTTTT?"),
        ("tags <@ ARRAY['a', 'c']", "FTTFF?"),
        ("cardinality(tags) = 2", "TTFTF?"),
        ("tags IS NULL", "FFFFFT"),
    ];
    assert_table(
        "tags",
        &[r#"["b","a"]"#, r#"["a","a"]"#, "[]", r#"["a",null]"#, "[null]", "null"],
        &table,
    );
    let table = [
        ("name LIKE ANY (ARRAY['a%', '%z'])", "TTF?"),
        ("name NOT LIKE ALL (ARRAY['a%', '%z'])", "FFT?"),
    ];
    assert_table("name", &[r#""Ab""#, r#""az""#, r#""b""#, "null"], &table);
    assert_eq!(
        truth("name = ANY(tags)", r#"{"name": "no rule names it", "tags": ["no rule names it"]}"#),
        Some(true)
    );
    assert_eq!(
        truth("name = ANY(tags)", r#"{"name": "no rule names it", "tags": ["nor does one this"]}"#),
        Some(false)
    );
    assert_eq!(
        truth("22.0 = ANY(ports) AND 1000 < ANY(ports)", r#"{"ports": [22, 8080]}"#),
        Some(true)
    );
    assert_eq!(
        truth(
            "'10.0.0.0/8' >>= ANY(hops) AND hops && ARRAY['::1']",
            r#"{"hops": ["10.1.1.1", "::1"]}"#
        ),
        Some(true)
    );
}

#[test]
fn types_are_not_mixed() {
    let mut rules = rules_for(SCHEMA);
    for (rule, cause) in [
        ("at > 5", "5: `at` is TIMESTAMP, which cannot be compared with a number"),
        ("at + 1 > at", "0: `at` is TIMESTAMP, which cannot be used in arithmetic"),
        ("at = name", "5: `at` is TIMESTAMP, which cannot be compared with text"),
        ("ip <<= '10.0.0.0/33'", "7: \"10.0.0.0/33\" is not an IP address or network"),
        ("ip LIKE '10.%'", "0: `ip` is INET, which cannot be matched with a pattern"),
        ("name <<= '10.0.0.0/8'", "0: `name` is TEXT, which cannot be a network"),
        ("on_call = 'true'", "10: `on_call` is BOOLEAN, which cannot be compared with text"),
        ("tags = 'a'", "0: `tags` is TEXT[], which cannot be compared whole: use ANY, && or @>"),
        ("tags @> 'a'", "8: `tags` is TEXT[], which cannot be compared with text"),
        (
            "tags && ARRAY[1]",
            "8: `tags` is TEXT[], which cannot be compared with a list of numbers",
        ),
        ("tags && ARRAY['a', 1]", "19: a number cannot be in a list of texts"),
        ("tags && ARRAY['a' COLLATE NOCASE]", "14: COLLATE goes after the whole ARRAY"),
        ("tags && ARRAY[name]", "14: ARRAY takes only single constants"),
        ("'a' = ANY(name)", "9: `name` is TEXT, which cannot be the list of ANY or ALL"),
        ("CAST(name AS INET) = ip", "5: only a text literal can be cast to a time or an address"),
    ] {
        let fault = rules.insert(1, rule).unwrap_err();
        assert_eq!(
            (fault.kind(), fault.to_string()),
            (ErrorKind::Type, format!("at offset {cause}"))
        );
    }
    for (attribute, value, cause) in [
        (0, Integer(2), "`on_call`: a number was given for BOOLEAN"),
        (1, Integer(0), "`at`: a number was given for TIMESTAMP"),
        (2, Text(b"10.0.0.0/8"), "`ip`: \"10.0.0.0/8\" is not one IP address"),
        (3, Text(b"a"), "`tags`: text was given for TEXT[]"),
        (3, List(&[List(&[])]), "`tags`: a list was given for TEXT"),
        (4, List(&[Real(0.5)]), "`ports`: 0.5 was given for INTEGER"),
        (6, List(&[]), "`name`: a list was given for TEXT"),
    ] {
        let mut event = [Null; 7];
        event[attribute] = value;
        assert_eq!(rules.matches(&event).unwrap_err().to_string(), cause);
    }
}

/// Addresses that lie at the edges of each other's networks, and of the words that the index has.
const ADDRESSES: [&str; 14] = [
    "0.0.0.0",
    "10.0.0.0",
    "10.0.0.1",
    "10.255.255.255",
    "255.255.255.255",
    "::",
    "::1",
    "::ffff:10.0.0.1",
    "2001:db8::",
    "2001:db8::1",
    "2001:db8::2",
    "2001:db8::ffff:ffff:ffff:ffff",
    "2001:db8:0:1::",
    "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
];
const TAGS: [&str; 5] = ["a", "b", "c", "a longer tag", "A"];

fn condition(rng: &mut Rng) -> String {
    let mut pick = |items: &[&'static str]| rng.choice(items).copied().unwrap();
    let [address, other] = [pick(&ADDRESSES), pick(&ADDRESSES)];
    let prefixes: &[_] = if address.contains(':') {
        &["", "/0", "/32", "/63", "/64", "/127"]
    } else {
        &["", "/0", "/8", "/31"]
    };
    let (network, order) =
        (format!("'{address}{}'", pick(prefixes)), pick(&["=", "<>", "<", "<=", ">", ">="]));
    let (containment, overlap) =
        (pick(&["<<=", "<<=", "<<", ">>=", "&&"]), pick(&["&&", "&&", "@>", "<@"]));
    let quantifier = pick(&["ANY", "ANY", "ALL"]);
    let [tag, second, third] = [(); 3].map(|()| pick(&TAGS));
    let forms = [
        format!("ip {order} {network}"),
        format!("ip {containment} {network}"),
        format!("ip BETWEEN {network} AND '{other}'"),
        format!("ip IN ({network}, '{other}')"),
        format!("hops {overlap} ARRAY[{network}, '{other}']"),
        format!("'{tag}' {order} {}(tags)", pick(&["ANY", "ALL"])),
        format!("'{tag}' = ANY(tags)"),
        format!("tags {overlap} ARRAY['{tag}', '{second}', '{third}']"),
        format!("ports {overlap} ARRAY[1, {}]", pick(&["2", "2.5", "3.0", "NULL"])),
        format!(
            "name {order} {}(ARRAY['{tag}', {}])",
            pick(&["ANY", "ALL"]),
            pick(&["'b'", "NULL"])
        ),
        format!("at {order} '2026-01-0{}'", pick(&["1", "2", "3"])),
        format!("{network} {} {quantifier}(hops)", pick(&[">>=", ">>", "<<=", "&&", order])),
        format!(
            "{} {order} {quantifier}(ports)",
            pick(&["1", "2", "2.5", "NULL", "9223372036854775807", "-1e99"])
        ),
        format!("'{tag}' COLLATE NOCASE {order} {quantifier}(tags)"),
        format!("tags COLLATE NOCASE {overlap} ARRAY['{tag}', '{second}']"),
        "on_call".into(),
    ];
    rng.choice(forms).unwrap()
}

fn rule(rng: &mut Rng, depth: u8) -> String {
    if depth == 0 || rng.u8(..4) == 0 {
        return condition(rng);
    }
    let (not, junction) =
        (if rng.u8(..5) == 0 { "NOT " } else { "" }, if rng.bool() { "AND" } else { "OR" });
    format!("{not}({} {junction} {})", rule(rng, depth - 1), rule(rng, depth - 1))
}

/// The members of its three lists are put in `lists`.
fn event<'a>(rng: &mut Rng, lists: &'a mut [Vec<Value<'static>>; 3]) -> Vec<Value<'a>> {
    let mut value = |attribute: usize| match (attribute, rng.u8(..8)) {
        (_, 0) => Null,
        (0, _) => Boolean(rng.bool()),
        (1, _) => Text(rng.choice([b"2026-01-01", b"2026-01-02"]).unwrap()),
        (2 | 5, _) => Inet(rng.choice(ADDRESSES).unwrap().parse().unwrap()),
        (4, _) => Integer(rng.i64(1..4)),
        _ => Text(rng.choice(TAGS).unwrap().as_bytes()),
    };
    let mut event: Vec<_> = (0..7).map(&mut value).collect();
    for (attribute, list) in (3..6).zip(lists) {
        if event[attribute] != Null {
            let len = if let Integer(len) = value(4) { len } else { 0 };
            *list = Vec::from_iter((0..len).map(|_| value(attribute)));
            event[attribute] = List(list);
        }
    }
    event
}

#[test]
fn the_index_agrees_with_the_checks() {
    let mut rng = Rng::with_seed(1);
    let [mut indexed, mut checked] = [(); 2].map(|()| rules_for(SCHEMA));
    for id in 0..3000 {
        let text = rule(&mut rng, 3);
        assert_eq!(
            [indexed.insert(id, &text), checked.insert(id, format!("({text}) + 0"))],
            [Ok(true), Ok(true)]
        );
        let gone = rng.u64(..3000);
        assert_eq!(indexed.delete(gone), checked.delete(gone));
    }
    indexed.validate();
    for round in 0..150 {
        let mut lists = Default::default();
        let event = event(&mut rng, &mut lists);
        let expected = matches(&checked, &event);
        assert_eq!(matches(&indexed, &event), expected, "{event:?}");
        let mut ids = indexed.matches_json(to_json(&indexed, &event, round % 2 == 0)).unwrap();
        ids.sort_unstable();
        assert_eq!(ids, expected);
    }
}
