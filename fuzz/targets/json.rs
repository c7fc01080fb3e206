//! Any bytes, as an event in JSON.
#![no_main]

use rusqlite::Connection;
use streamdex::ErrorKind;
use streamdex::rules::{Options, Rules};

const SCHEMA: &str =
    "n INT, x REAL, s TEXT, b BOOL, at TIMESTAMP, p.ip INET, p.q.n INT, tags TEXT[], hops INET[]";

const RULES: [&str; 9] = [
    "n > 5 OR p.q.n IN (1, 2)",
    "x BETWEEN -1 AND 1e3 AND b",
    "s LIKE '%ab%' OR s LIKE '%é' OR s GLOB 'a*'",
    "lower(s) = 'a longer text' OR s >= 'm' AND length(s) < 9",
    "at >= '2026-03-29T03:00:00+02:00'",
    "p.ip <<= '10.0.0.0/8' OR p.ip > '2001:db8::1'",
    "tags && ARRAY['a', 'b', '']",
    "NOT tags @> ARRAY['a']",
    "'::1' = ANY(hops)",
];

thread_local! {
    /// Each rule under an even id, and under the next in a form that only a check can answer.
    static SET: Rules = {
        let mut rules = Rules::new(SCHEMA, &Options::new()).unwrap();
        let texts = RULES.iter().flat_map(|&rule| [rule.into(), format!("({rule}) + 0")]);
        rules.insert_batch((0..).zip(texts)).unwrap();
        rules
    };
    static SQLITE: Connection = Connection::open_in_memory().unwrap();
}

/// SQLite's opinion, for the texts that it takes.
fn is_an_object(json: &[u8]) -> Option<bool> {
    let text = str::from_utf8(json).ok().filter(|text| !text.contains('\0'))?;
    let query = "SELECT CASE WHEN json_valid(?1) THEN json_type(?1) = 'object' ELSE 0 END";
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    SQLITE.with(|sqlite| sqlite.query_row(query, [text], |row| row.get(0)).ok())
}

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let is_well_formed = match SET.with(|rules| driver::starved(|| rules.matches_json(json))) {
        Ok(mut ids) => {
            let mut few = [0; 3];
            assert_eq!(SET.with(|rules| rules.match_json_into(json, &mut few)), Ok(ids.len()));
            assert!(few.iter().take(ids.len()).all(|id| ids.contains(id)));
            ids.sort_unstable();
            assert!(ids.chunks(2).all(|pair| pair == [pair[0] & !1, pair[0] | 1]), "{ids:?}");
            true
        }
        Err(error) if error.kind() == ErrorKind::Type => {
            assert!(error.to_string().starts_with('`'), "{error}");
            true
        }
        Err(error) => {
            assert!(error.offset().is_some_and(|offset| offset <= json.len()), "{error}");
            if error.kind() == ErrorKind::Limit {
                return;
            }
            false
        }
    };
    assert!(is_an_object(json).is_none_or(|is_object| is_object == is_well_formed));
});
