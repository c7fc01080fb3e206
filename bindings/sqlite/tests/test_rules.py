import json
import sqlite3

import pytest
from kinds import column, plan, rows


@pytest.fixture
def db(db):
    db.executescript("""
        CREATE VIRTUAL TABLE alerts USING streamdex_rules(symbol TEXT, price REAL);
        INSERT INTO alerts VALUES ('symbol = ''ACME'' AND price > 90'), ('price IS NULL');
        CREATE TABLE trades(id INTEGER PRIMARY KEY, symbol, price, body);
        INSERT INTO trades VALUES (7, 'ACME', 99.5, '{"symbol": "ACME", "price": 99.5}'),
                                  (8, 'ACME', NULL, '{}'), (9, 'X', 1, NULL);
    """)
    return db


@pytest.mark.parametrize(
    "source",
    [
        "trades t, alerts(t.symbol, t.price) a",
        "alerts(t.symbol, t.price) a, trades t",
        "alerts a JOIN trades t USING (symbol, price)",
        "trades t, alerts(t.symbol, t.price) a WHERE a.rowid = 1 OR a.rowid > 1",
        "alerts a, trades t WHERE alerts MATCH t.body",
        "alerts a, trades t WHERE alerts = t.body",
        "alerts a, trades t WHERE alerts MATCH t.body AND (a.rowid = 1 OR a.rowid > 1)",
    ],
)
def test_a_join_matches_each_event_through_the_index(db, source):
    sql = f"SELECT t.id, a.rowid FROM {source}"
    assert sorted(rows(db, sql)) == [(7, 1), (8, 2)]
    assert plan(db, sql).startswith("SCAN t / SCAN a VIRTUAL TABLE INDEX 0:event ")


def test_an_outer_join_keeps_the_events_that_match_nothing(db):
    sql = "SELECT t.id, a.rowid, a.price FROM trades t LEFT JOIN alerts(t.symbol, t.price) a"
    assert rows(db, sql) == [(7, 1, 99.5), (8, 2, None), (9, None, None)]


def test_attributes_may_be_named_or_left_out(db):
    assert column(db, "SELECT rowid FROM alerts WHERE price = 91 AND symbol = 'ACME'") == [1]
    assert column(db, "SELECT rowid FROM alerts('ACME')") == [2]
    assert column(db, "SELECT rowid FROM alerts WHERE symbol = 'ACME' AND price IS NULL") == [2]


def test_several_events_in_one_query_keep_their_texts(db):
    db.executemany("INSERT INTO alerts VALUES (?)", [["symbol = '007'"], ["symbol = '7'"]])
    for events in ["symbol IN ('007', 'X')", "(symbol = '007' OR symbol = 'X')"]:
        assert column(db, f"SELECT rowid FROM alerts WHERE price = 1 AND {events}") == [3]
    either = "(symbol = 'ACME' AND price = 99) OR (symbol = '7' AND price = 1)"
    assert sorted(column(db, f"SELECT rowid FROM alerts WHERE {either}")) == [1, 4]
    either = "(symbol = 'ACME' AND price = 1) OR (symbol = 'ACME' AND price = 99)"
    assert column(db, f"SELECT rowid FROM alerts WHERE {either}") == [1]


def test_an_open_query_passes_over_rules_that_no_longer_match(db):
    db.executemany("INSERT INTO alerts VALUES (?)", [["price > 0"]] * 20)
    query = db.execute("SELECT rowid, rule FROM alerts('X', 1)")
    db.execute("UPDATE alerts SET rule = iif(rowid % 2, 'price < 0', 'price > 0.5')")
    (first, _), *rest = query
    assert sorted(rest) == [(id, "price > 0.5") for id in range(2, 23, 2)[1:] if id != first]


def test_the_rules_that_match_can_be_changed(db):
    db.execute(
        "UPDATE alerts SET rule = rule || ' AND price < 95' WHERE alerts MATCH ?",
        [json.dumps({"symbol": "ACME", "price": 99})],
    )
    db.execute("DELETE FROM alerts WHERE symbol = 'X'")
    db.execute("UPDATE alerts SET rowid = id FROM trades WHERE id = 7")
    assert rows(db, "SELECT rowid, * FROM alerts") == [
        (7, "symbol = 'ACME' AND price > 90 AND price < 95")
    ]


def test_a_bad_rule_names_its_offset_and_undoes_its_statement(db):
    for verb in ["INSERT", "INSERT OR IGNORE", "INSERT OR REPLACE"]:
        with pytest.raises(
            sqlite3.OperationalError, match="at offset 14: unknown attribute `prise`"
        ):
            db.execute(f"{verb} INTO alerts VALUES ('price > 0'), ('price > 1 AND prise < 2')")
    assert column(db, "SELECT rowid FROM alerts('ACME', 99)") == [1]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM alerts('ACME', 'dear')", "in the event.*price.*text was given for REAL"),
        ("SELECT * FROM alerts WHERE alerts MATCH '{'", "in the event: at offset 1"),
        ("SELECT * FROM alerts WHERE price > 5", "only if the event gives it one"),
        ("SELECT * FROM alerts WHERE price = 5 OR rule LIKE 'a%'", "only if the event"),
        ("SELECT * FROM alerts WHERE alerts MATCH '{}' AND price > 5", "only if the event"),
        ("SELECT * FROM alerts WHERE symbol = 'A' AND price > 5", "only if the event"),
        ("DELETE FROM alerts WHERE symbol = 'A' AND price > 5", "only if the event"),
        ("UPDATE alerts SET rule = 'TRUE' WHERE price != 1", "only if the event"),
        ("UPDATE alerts SET rule = 'TRUE' WHERE coalesce(price, 0) = 0", "only if the event"),
        ("UPDATE alerts SET rule = 'TRUE' WHERE abs(price) > 0", "only if the event"),
        ("SELECT * FROM alerts WHERE alerts = '{}' OR rule LIKE 'a%'", "only if the event"),
        ("SELECT * FROM alerts('A', 1, 2)", "one JSON object, or up to 2 values"),
        ("SELECT * FROM alerts('A') WHERE alerts MATCH '{}'", "one event at a time"),
        ("INSERT INTO alerts(rule, price) VALUES ('TRUE', 5)", "price belongs to events"),
        ("UPDATE alerts SET price = 5", "price belongs to events"),
        ("INSERT INTO alerts VALUES (NULL)", "NOT NULL constraint failed: alerts.rule"),
        ("INSERT INTO alerts(rowid, rule) VALUES (1, 'TRUE')", "UNIQUE .* alerts.rowid"),
        ("CREATE VIRTUAL TABLE u USING streamdex_rules(a WIBBLE)", "streamdex_rules: .*a type"),
    ],
)
def test_mistakes_are_errors(db, message, sql):
    with pytest.raises(sqlite3.DatabaseError, match=message):
        db.execute(sql)


def test_a_stored_rule_that_is_damaged_can_be_deleted(connect, db):
    db.execute("UPDATE alerts_rows SET rule = 'price >' WHERE id = 1")
    again = connect()
    with pytest.raises(sqlite3.DatabaseError, match="alerts_rows is damaged: row 1: at offset 7"):
        again.execute("SELECT * FROM alerts('A')")
    again.execute("DELETE FROM alerts WHERE rowid = 1")
    assert column(again, "SELECT rowid FROM alerts('A')") == [2]


@pytest.mark.parametrize(
    ("attribute", "rule", "value", "other"),
    [
        ("a INTEGER", "a = 5", " 5", "6"),
        ("a REAL", "a IS NULL", "", 2),
        ("a REAL", "a = 2.5", "2.5", 2),
        ("a TEXT", "a = '5'", 5, 6),
        ("a TEXT COLLATE NOCASE", "a = 'x'", b"X", "y"),
        ("a BOOLEAN", "a", 1, 0),
        ("a TIMESTAMP", "a > '2026-01-01'", "2026-01-01 00:00:01", "2025-12-31"),
        ("peer.ip INET", "peer.ip <<= '10.0.0.0/8'", "10.1.2.3", "::1"),
        ("a TEXT[]", "a @> ARRAY['é', 'b']", '["b", null, "\\u00e9"]', "[]"),
        ("a INTEGER[]", "9007199254740993 = ANY(a)", " [9007199254740993]", None),
        ("rule TEXT", "rule = 'a'", "a", "b"),
        ("rowid INTEGER", "rowid = 9", 9, 1),
        ("u INTEGER", "u = 9", 9, 1),
        ('"a"" b" INTEGER', '"a"" b" = 9', 9, 1),
    ],
)
def test_each_type_and_name_takes_what_sql_has(attribute, db, other, rule, value):
    db.execute(f"CREATE VIRTUAL TABLE u USING streamdex_rules({attribute})")
    db.execute("INSERT INTO u VALUES (?)", [rule])
    assert rows(db, "SELECT rowid, rule FROM u(?)", value) == [(1, rule)]
    assert rows(db, "SELECT rowid FROM u(?)", other) == []


@pytest.mark.parametrize("given", ["a", 5, "[[1]]", "[1"])
def test_a_list_must_be_a_flat_json_array(db, given):
    db.execute("CREATE VIRTUAL TABLE u USING streamdex_rules(tags TEXT[])")
    with pytest.raises(sqlite3.OperationalError, match="u: in the event: tags: "):
        db.execute("SELECT * FROM u(?)", [given])


def test_a_wide_event_is_right_or_refused(db):
    names = [f"a{n}" for n in range(100)]
    db.execute(f"CREATE VIRTUAL TABLE u USING streamdex_rules({' REAL, '.join(names)} REAL)")
    db.execute("INSERT INTO u VALUES ('a0 IS NULL AND a99 = 5'), ('a99 IS NULL')")
    call, event = f"SELECT rowid FROM u({', '.join('?' * 100)})", [None, *["5"] * 98]
    assert column(db, call, *event, 5) == [1]
    with pytest.raises(sqlite3.OperationalError, match="cannot pass NULL after"):
        column(db, call, *event, None)
    named = " AND ".join(f"{name} IS ?" for name in names)
    assert column(db, f"SELECT rowid FROM u WHERE {named}", *event, None) == [2]
