"""What is particular to intervals, ordered tables and windows."""

import ctypes
import os
import random
import re
import sqlite3
import statistics
import subprocess

import pytest
from kinds import column, plan, rows


@pytest.fixture
def db(db):
    db.executescript("""
        CREATE VIRTUAL TABLE spans USING streamdex_intervals(INTEGER);
        CREATE VIRTUAL TABLE prices USING streamdex_ordered(at INTEGER, price REAL);
        CREATE VIRTUAL TABLE stock USING streamdex_ordered("the name" TEXT, [left] INT);
        CREATE VIRTUAL TABLE load USING streamdex_window(
            time INTEGER, host TEXT, value REAL, duration = 100, slide = 10);
        CREATE TABLE e(a, b);
    """)
    return db


@pytest.mark.parametrize(
    ("query", "way"),
    [
        ("spans x WHERE 12.5 BETWEEN low AND high", "overlap 0<= 1>="),
        ("spans x WHERE low < 9 AND high > 5", "overlap 0< 1>"),
        ("spans x WHERE rowid = 5 AND low < 9", "scan -1="),
        ("spans x ORDER BY rowid DESC", "scan"),
        ("spans x, e WHERE a BETWEEN low AND high", "overlap 0<= 1>="),
        ("e JOIN spans x ON low <= b AND high >= a", "overlap 0<= 1>="),
        ("prices x WHERE at = 5", "ascending 0="),
        ("prices x WHERE at > 5 ORDER BY at DESC", "descending 0>"),
        ("prices x, e WHERE at = a", "ascending 0="),
        ("prices x, e WHERE at BETWEEN a AND b", "ascending 0>= 0<="),
        ('stock x WHERE "the name" < \'b\' ORDER BY "the name"', "ascending 0<"),
        ("load x WHERE time > 5 ORDER BY time DESC", "time 0>"),
        ("load x WHERE host = 'a' ORDER BY time", "time 1="),
        ("load x WHERE host > 'a' ORDER BY host, time", "key 1>"),
        ("load x, e WHERE host = a AND time > b", "key 0> 1="),
        ("load x, e WHERE x.rowid = a", "rowid -1="),
    ],
)
def test_the_planner_uses_the_index_and_needs_no_sort(db, query, way):
    outer = "SCAN e / " if re.search(r"\be\b", query) else ""
    expected = f"{outer}SCAN x VIRTUAL TABLE INDEX [01]:{way}"
    assert re.fullmatch(expected, plan(db, f"SELECT * FROM {query}"))


def test_bounds_are_exact(db):
    db.execute("INSERT INTO spans VALUES (?1, ?1), ('7', 7.0)", [2**53 + 1])
    find = "SELECT low FROM spans WHERE ? BETWEEN low AND high"
    assert [column(db, find, 2**53 + n) for n in range(3)] == [[], [2**53 + 1], []]
    assert (column(db, find, 7), column(db, find, 7.5)) == ([7], [])


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("INSERT INTO spans VALUES (2, 1)", "CHECK constraint failed: spans.low <= high"),
        ("INSERT INTO spans VALUES (1, NULL)", "NOT NULL constraint failed: spans.high"),
        ("INSERT OR IGNORE INTO spans VALUES (1, 2.5)", "spans.high: INTEGER cannot hold 2.5"),
        ("INSERT INTO spans VALUES (1, 9223372036854775808)", "INTEGER cannot hold"),
        ("INSERT INTO prices VALUES (1, 9007199254740993)", "REAL cannot hold 9007199254740993"),
        ("INSERT INTO prices VALUES (1, 'n/a')", "prices.price: REAL cannot hold 'n/a'"),
        ("INSERT INTO prices VALUES (NULL, 1)", "NOT NULL constraint failed: prices.at"),
        ("INSERT INTO stock VALUES ('a', 1), ('a', 2)", "UNIQUE .* stock.the name"),
        ("INSERT INTO stock VALUES ('a', NULL)", "NOT NULL constraint failed: stock.left"),
        ("INSERT INTO stock VALUES (hex(zeroblob(32768)), 1)", "up to 65535 bytes, not 65536"),
        ("INSERT INTO load VALUES (1, hex(zeroblob(16001)), 1)", "up to 32000 bytes"),
        ("INSERT INTO load(time, advance_to) VALUES (1, 2)", "advance_to is inserted alone"),
        ("SELECT * FROM prices(1)", "for statistics, use streamdex_stats"),
        ("SELECT * FROM streamdex_stats", "need a table's name"),
        ("SELECT * FROM streamdex_stats('load') WHERE first_time > 1", "by position or by `=`"),
        ("SELECT * FROM streamdex_stats(5)", "5 is not a name"),
        ("SELECT * FROM streamdex_stats('nothing')", "no such table: nothing"),
        ("SELECT * FROM streamdex_stats('e')", "not a streamdex_ordered or streamdex_window"),
        ("SELECT * FROM streamdex_stats('spans')", "not a streamdex_ordered"),
        ("SELECT * FROM streamdex_stats('streamdex_stats')", "not a streamdex_ordered"),
        ("SELECT * FROM streamdex_stats('prices', 1, 2, 3)", "not a window"),
        ("SELECT * FROM streamdex_key_stats('prices')", "not a window"),
    ],
)
def test_mistakes_are_errors(db, message, sql):
    with pytest.raises(sqlite3.DatabaseError, match=message):
        db.execute(sql)


@pytest.mark.parametrize(
    ("using", "message"),
    [
        ("intervals", r"expected \(INTEGER\) or \(REAL\)"),
        ("intervals(TEXT)", r"expected \(INTEGER\) or \(REAL\)"),
        ("ordered(INTEGER)", r"expected columns like \(key INTEGER, value REAL\), but found 1"),
        ("ordered(a INTEGER PRIMARY KEY, b REAL)", "found `a INTEGER PRIMARY KEY`"),
        ("ordered(a INTEGER, b TEXT)", "b must be INTEGER or REAL"),
        ("ordered(a INTEGER, a REAL)", "duplicate column name"),
        ("ordered(engine = 'oak')", 'unknown engine "oak"; the engines are btree, trie'),
        ("ordered(motor = trie)", "unknown option `motor`; it has engine"),
        ("window", "needs a length"),
        ("window(duration = 1, advance_only = maybe)", "must be TRUE or FALSE"),
        ("window(duration = 1.5)", "must be an integer"),
        ("window(duration = 5, duration = 6)", "given twice"),
        ("window(duration = 100, slide = 7)", "multiple of the slide"),
        ("window(REAL, TEXT, REAL, duration = 5)", "is the time, and must be INTEGER"),
    ],
)
def test_a_bad_definition_leaves_nothing(connect, message, using):
    db = connect(":memory:")
    with pytest.raises(sqlite3.OperationalError, match=message):
        db.execute(f"CREATE VIRTUAL TABLE u USING streamdex_{using}")
    assert rows(db, "SELECT * FROM sqlite_master") == []


def test_every_engine_pages_in_both_directions(db):
    with pytest.raises(sqlite3.OperationalError) as refusal:
        db.execute("CREATE VIRTUAL TABLE u USING streamdex_ordered(engine = none)")
    engines = str(refusal.value).split("the engines are ")[1].split(", ")
    assert len(engines) > 2
    keys = list(range(-3000, 3000, 3))
    for engine in engines:
        db.execute(f"CREATE VIRTUAL TABLE u USING streamdex_ordered(engine = '{engine}')")
        db.execute("INSERT INTO u SELECT value, value FROM json_each(?)", [str(keys)])
        assert column(db, "SELECT key FROM u ORDER BY key") == keys
        assert column(db, "SELECT key FROM u WHERE key < 0 ORDER BY key DESC") == keys[999::-1]
        assert rows(db, "SELECT count, sum FROM streamdex_stats('u', -3, 6)") == [(4, 6.0)]
        db.execute("DROP TABLE u")


def test_the_longest_keys_are_stored(db):
    db.execute("INSERT INTO stock VALUES (?, 1)", ["a" * 65535])
    assert column(db, 'SELECT left FROM stock WHERE "the name" <= ?', "a" * 70000) == [1]
    db.execute("INSERT INTO load VALUES (1, ?, 1)", ["\0" * 32000])
    assert column(db, "SELECT host FROM load WHERE host < ?", "\0" * 70000) == ["\0" * 32000]


def test_utf16_has_rules_but_no_text_keys(connect):
    db = connect(":memory:")
    db.executescript("""
        PRAGMA encoding = 'UTF-16le';
        CREATE VIRTUAL TABLE u USING streamdex_rules(a TEXT);
        INSERT INTO u VALUES ('a = ''é''');
    """)
    assert rows(db, "SELECT rule, a FROM u('é')") == [("a = 'é'", "é")]
    for using in ["ordered(TEXT, REAL)", "window(INTEGER, TEXT, REAL, duration = 5)"]:
        with pytest.raises(sqlite3.OperationalError, match="TEXT keys need a database in UTF-8"):
            db.execute(f"CREATE VIRTUAL TABLE v USING streamdex_{using}")


def test_variance_and_sums_that_do_not_fit(db):
    values = [1e9 + n for n in (0, 3, 4, 9)]
    db.executemany("INSERT INTO load VALUES (?, 'a', ?)", enumerate(values))
    expected = pytest.approx((statistics.variance(values), statistics.stdev(values)))
    for function in ["streamdex_stats", "streamdex_key_stats"]:
        assert rows(db, f"SELECT variance, stddev FROM {function}('load')") == [expected]
    db.execute("INSERT INTO stock VALUES ('a', ?1), ('b', ?1)", [2**62])
    assert column(db, "SELECT mean FROM streamdex_stats('stock')") == [2.0**62]
    with pytest.raises(sqlite3.OperationalError, match="does not fit"):
        db.execute("SELECT sum FROM streamdex_stats('stock')")


def test_a_csv_file_may_have_empty_values(extension, tmp_path):
    (tmp_path / "prices.csv").write_bytes(b"\xef\xbb\xbfat,price\r\n1,2.5\r\n2,\r\n")
    steps = [
        f".load {extension}",
        "CREATE VIRTUAL TABLE u USING streamdex_ordered",
        ".import --csv --skip 1 prices.csv u",
        "SELECT key, quote(value) FROM u",
    ]
    printed = subprocess.check_output(["sqlite3", "-bail", ":memory:", *steps], cwd=tmp_path)
    assert printed == b"1|2.5\n2|NULL\n"


def test_statistics_are_narrowed_by_key_and_keep_texts(db):
    db.executescript("""INSERT INTO load VALUES (1, '007', 1), (1, '7', 2), (2, '7', 4);
                        INSERT INTO e VALUES ('7', 0)""")
    join = "SELECT sum FROM streamdex_key_stats('load') x, e WHERE key = a"
    assert column(db, join) == [6]
    assert re.fullmatch("SCAN e / SCAN x .*:totals 6= 0=", plan(db, join))
    assert column(db, "SELECT sum FROM streamdex_stats('load') WHERE first_key IN ('007')") == [1]
    outer = "SELECT a, sum FROM e FULL JOIN streamdex_key_stats('load') ON key = a"
    assert rows(db, outer) == [("7", 6), (None, 1)]
    part = "(table_name = 'load' AND first_time = {0} AND last_time = {0})"
    either = f"SELECT sum FROM streamdex_stats WHERE {part.format(1)} OR {part.format(2)}"
    assert column(db, either) == [3, 4]


def test_statistics_follow_names_and_schemas(db):
    db.executescript("""
        ATTACH ':memory:' AS other;
        CREATE VIRTUAL TABLE other.prices USING streamdex_ordered;
        INSERT INTO other.prices VALUES (1, 10);
        INSERT INTO main.prices VALUES (1, 20);
        INSERT INTO stock VALUES ('a', 30);
        INSERT INTO e VALUES ('prices', 'other'), ('PRICES', 'main'), ('stock', 'main');
        CREATE VIEW circle AS SELECT * FROM streamdex_stats('circle');
    """)
    sql = "SELECT sum FROM e, streamdex_stats(a) WHERE schema_name = b"
    assert column(db, sql) == [10, 20, 30]
    db.execute("DROP TABLE main.prices")
    assert column(db, "SELECT sum FROM streamdex_stats('prices')") == [10]
    db.execute("DETACH other")
    with pytest.raises(sqlite3.OperationalError, match="not a streamdex_ordered"):
        db.execute("SELECT * FROM circle")


def test_the_shell_closes_cleanly_after_statistics(extension):
    sql = "CREATE VIRTUAL TABLE u USING streamdex_ordered; SELECT count FROM streamdex_stats('u');"
    shell = ["sqlite3", "-cmd", f".load {extension}"]
    result = subprocess.run(shell, input=sql, capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == ("0\n", "")


def add(db, times):
    db.executemany("INSERT INTO load VALUES (?, 'a', 1)", [(time,) for time in times])


def times(db, table="load"):
    return column(db, f"SELECT time FROM {table} ORDER BY time")


def counted(db, name):
    return column(db, "SELECT value FROM load_config WHERE name = ?", name)


def test_rows_expire_from_storage_and_a_rollback_brings_them_back(db):
    add(db, range(200))
    assert times(db) == times(db, "load_rows") == list(range(100, 200))
    db.execute("BEGIN")
    db.execute("INSERT INTO load(advance_to) VALUES (285)")
    add(db, [150])
    assert (times(db), counted(db, "late")) == (list(range(190, 200)), [1])
    db.execute("ROLLBACK")
    add(db, [100])
    assert (times(db), counted(db, "late")) == ([100, *range(100, 200)], [])


def test_a_stray_time_loses_nothing_even_across_connections(connect, db):
    add(db, [*range(20), 20_000])
    assert times(db) == [20_000]
    assert column(db, "SELECT count FROM streamdex_stats('load')") == [1]
    add(connect(), range(20, 40))
    assert times(db) == times(db, "load_rows") == list(range(40))
    assert counted(db, "strays") == [1]


def test_a_real_gap_expires_what_came_before_it(db):
    add(db, [*range(20), *range(5000, 5016)])
    assert times(db) == times(db, "load_rows") == list(range(5000, 5016))


def test_an_emptied_window_takes_earlier_times(db):
    add(db, range(1000, 1020))
    db.execute("DELETE FROM load")
    add(db, range(20))
    assert times(db) == list(range(20))


def test_clearing_reaches_hidden_rows_and_a_wrong_time(db):
    add(db, [*range(100, 120), 0, 20_000])
    db.execute("INSERT INTO load(clear_all) VALUES (TRUE)")
    assert (times(db, "load_rows"), counted(db, "late")) == ([], [0])
    db.execute("INSERT INTO load(advance_to) VALUES (99999)")
    db.execute("INSERT INTO load(clear_all) VALUES (TRUE)")
    add(db, [5])
    assert times(db) == [5]


def test_a_late_time_loses_no_stored_row(db):
    add(db, range(200))
    with pytest.raises(sqlite3.IntegrityError, match="has expired from load"):
        db.execute("UPDATE load SET time = time - 50")
    db.execute("INSERT OR REPLACE INTO load(rowid, time, host, value) VALUES (150, 0, 'a', 1)")
    assert times(db) == list(range(100, 200))


def test_with_advance_only_rows_move_no_time(db):
    db.executescript("""DROP TABLE load; CREATE VIRTUAL TABLE load USING
                        streamdex_window(INT, TEXT, REAL, duration = 10, advance_only = TRUE)""")
    add(db, [1, 5000, 2, 20])
    db.execute("INSERT INTO load(advance_to) VALUES (11)")
    assert times(db) == [2, 20, 5000]
    db.execute("DELETE FROM load")
    add(db, [1, 2])
    assert times(db) == [2]


@pytest.mark.parametrize("seed", range(4))
def test_leaps_in_time_are_judged_as_by_the_library(connect, db, seed):
    library, window = ctypes.CDLL(os.environ["STREAMDEX_LIBRARY"]), ctypes.c_void_p()
    word, rng, now, other = ctypes.c_int64, random.Random(seed), 0, connect()
    assert library.sdx_window_create(None, word(100), word(10), None, ctypes.byref(window)) == 0

    def ask(name):
        answer = word()
        assert getattr(library, f"sdx_window_{name}")(window, ctypes.byref(answer)) == 0
        return answer.value

    most_strays = 0
    for _ in range(300):
        now += rng.choice([0, 3, 3, 20, 500])
        ahead = rng.choice([0, 0, -50, -150, 7000])
        run = [now + ahead] * (1 if ahead > 0 else rng.choice([1, 2, 17]))
        writer = rng.choice([db, other])
        writer.execute("BEGIN")
        add(writer, run)
        if rng.random() < 0.2:
            times(writer)
            writer.execute("ROLLBACK")
            continue
        writer.execute("COMMIT")
        for time in run:
            assert library.sdx_window_add(window, word(time), word(0), word(0)) >= 0
        counts = [len(times(db)), sum(counted(db, "late")), sum(counted(db, "strays"))]
        assert counts == [ask("length"), ask("late"), ask("strays")]
        most_strays = max(most_strays, counts[2])
    assert most_strays > 0
    library.sdx_window_free(window)


def test_moving_every_time_keeps_every_row(db):
    add(db, range(50))
    db.execute("UPDATE load SET time = time + 5000")
    assert rows(db, "SELECT rowid, time FROM load") == [(n + 1, n + 5000) for n in range(50)]


@pytest.mark.parametrize("clock", ["5", "x'00'", "substr(value, 1, 40)"])
def test_a_damaged_clock_is_an_error(clock, connect, db):
    add(db, [1])
    db.execute(f"UPDATE load_config SET value = {clock} WHERE name = 'clock'")
    for use in [times, lambda db: add(db, [2])]:
        with pytest.raises(sqlite3.DatabaseError, match="load_config is damaged: its clock"):
            use(connect())
    assert times(db, "load_rows") == [1]
