"""compare.py EXTENSION SHRINK [PART ...]: the tables beside SQLite's own, in one run.

Every database is a file, with a page cache that holds all of it. Rivals must give one answer.
"""

import itertools
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

EXTENSION, SHRINK = sys.argv[1], int(sys.argv[2])
RUNS = 5

Work = Callable[[], object]


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(EXTENSION)
    db.executescript("""PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                        PRAGMA cache_size = -1000000; PRAGMA temp_store = MEMORY""")
    return db


def fill(db: sqlite3.Connection, table: str, columns: str, rows: Iterable[tuple]) -> None:
    db.execute(f"CREATE TABLE {table}({columns})")
    db.execute("BEGIN")
    db.executemany(f"INSERT INTO {table} VALUES (?{', ?' * columns.count(',')})", rows)
    db.execute("COMMIT")


def race(title: str, count: int, rivals: dict[str, Work], runs: int = RUNS) -> None:
    """Prints the median time for each of `count` items, and its ratio to the first rival's."""
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    answers = set()
    for _, (name, work) in itertools.product(range(runs), rivals.items()):
        start = time.perf_counter()
        answers.add(repr(work()))
        seconds[name].append(time.perf_counter() - start)
    assert len(answers) == 1, (title, answers)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    ours = next(iter(medians.values()))
    each = (f"{name} {it / count * 1e6:,.2f} µs ({it / ours:.1f}x)" for name, it in medians.items())
    print(f"{title}: {', '.join(each)}", flush=True)


def queries(db: sqlite3.Connection, **sqls: str) -> dict[str, Work]:
    return {name: lambda sql=sql: db.execute(sql).fetchall() for name, sql in sqls.items()}


def intervals(folder: Path) -> None:
    count, domain, rng = 1_000_000 // SHRINK, 2**30, random.Random(1)
    tables = ["streamdex", "rtree"]
    for matches in [1, 20]:
        path = folder / f"intervals-{matches}.db"
        db, widest = connect(path), 2 * matches * domain // count
        lows = [rng.randrange(domain) for _ in range(count)]
        fill(db, "source", "low, high", ((low, low + rng.randrange(widest)) for low in lows))
        points = [(rng.randrange(domain),) for _ in range(count // 20)]
        fill(db, "points", "x", points)
        # The R*Tree of integers is exact here, so it needs no second check.
        db.executescript("""CREATE VIRTUAL TABLE streamdex USING streamdex_intervals(INTEGER);
                            CREATE VIRTUAL TABLE rtree USING rtree_i32(id, low, high)""")
        print(f"\n{count:,} intervals, about {matches} at a point")
        insert = "INSERT INTO {}(low, high) SELECT * FROM source"
        race("insert", count, queries(db, **{it: insert.format(it) for it in tables}), runs=1)
        db.close()

        def reopen(table: str, path: Path = path) -> object:
            return connect(path).execute(f"SELECT count(*) FROM {table} {holding('9')}").fetchall()

        race("reopen and query", 1, {it: lambda it=it: reopen(it) for it in tables}, runs=3)
        db = connect(path)
        join = "SELECT count(*), sum(t.rowid{}) FROM points CROSS JOIN {} t " + holding("x")
        for title, more in [("join, for rowids", ""), ("join, for bounds too", " + low + high")]:
            race(title, len(points), queries(db, **{it: join.format(more, it) for it in tables}))

        def one_by_one(table: str, db: sqlite3.Connection = db, points: list = points) -> int:
            sql = f"SELECT count(*) FROM {table} {holding('?')}"
            return sum(db.execute(sql, point).fetchone()[0] for point in points)

        singly = {it: lambda it=it: one_by_one(it) for it in tables}
        race("a statement from Python, in its own transaction", len(points), singly)
        db.execute("BEGIN")
        race("a statement from Python, all in one", len(points), singly)


def holding(point: str) -> str:
    return f"WHERE {point} BETWEEN low AND high"


def rules(folder: Path) -> None:
    count, events, rng = 100_000 // SHRINK, 20_000 // SHRINK, random.Random(2)
    db = connect(folder / "rules.db")

    def span(domain: int, widest: int) -> tuple[int, int]:
        low = rng.randrange(domain)
        return low, low + rng.randrange(widest)

    # Symbols are numbers, and prices are in cents, so that an R*Tree can hold them exactly.
    alerts = ((rng.randrange(500), *span(10**5, 2000), rng.randrange(1000)) for _ in range(count))
    fill(db, "alerts", "s INT, low INT, high INT, least INT", alerts)
    trades = (tuple(map(rng.randrange, [500, 10**5, 1000])) for _ in range(events))
    fill(db, "trades", "symbol INT, price INT, volume INT", trades)
    fences = ((*span(10**6, 10**4), *span(10**6, 10**4)) for _ in range(count))
    fill(db, "fences", "west INT, east INT, south INT, north INT", fences)
    places = (tuple(map(rng.randrange, [10**6] * 2)) for _ in range(events // 10))
    fill(db, "places", "x INT, y INT", places)
    db.executescript("""
        CREATE INDEX alerts_index ON alerts(s, low, high, least);
        CREATE INDEX fences_index ON fences(west, east, south, north);
        CREATE VIRTUAL TABLE alerts_tree USING rtree_i32(id, s, s2, low, high, least, least2);
        INSERT INTO alerts_tree SELECT rowid, s, s + 1, low, high, least, 1000 FROM alerts;
        CREATE VIRTUAL TABLE fences_tree USING rtree_i32(id, west, east, south, north);
        INSERT INTO fences_tree SELECT rowid, * FROM fences;
        CREATE VIRTUAL TABLE alerts_rules USING streamdex_rules(symbol INT, price INT, volume INT);
        CREATE VIRTUAL TABLE fences_rules USING streamdex_rules(x INT, y INT);
        ANALYZE;
    """)
    shapes = [
        (
            "alerts",
            "format('symbol = %d AND price BETWEEN %d AND %d AND volume >= %d', "
            "s, low, high, least)",
            "trades",
            "e.symbol, e.price, e.volume",
            "s = symbol AND price BETWEEN low AND high AND volume >= least",
        ),
        (
            "fences",
            "format('x BETWEEN %d AND %d AND y BETWEEN %d AND %d', west, east, south, north)",
            "places",
            "e.x, e.y",
            "x BETWEEN west AND east AND y BETWEEN south AND north",
        ),
    ]
    for shape, text, source, event, test in shapes:
        print(f"\n{count:,} {shape}")
        insert = f"INSERT INTO {shape}_rules(rowid, rule) SELECT rowid, {text} FROM {shape}"
        race("insert", count, queries(db, streamdex=insert), runs=1)
        join = f"SELECT count(*), sum(r.rowid) FROM {source} e CROSS JOIN {shape}"
        ours = f"{join}_rules({event}) r"
        race("first query", 1, queries(db, streamdex=f"{ours} WHERE e.rowid = 1"), runs=1)
        rivals = queries(
            db, streamdex=ours, btree=f"{join} r ON {test}", rtree=f"{join}_tree r ON {test}"
        )
        race(
            "join, for each event",
            db.execute(f"SELECT count(*) FROM {source}").fetchone()[0],
            rivals,
        )


def summaries(folder: Path) -> None:
    count, probes, rng = 1_000_000 // SHRINK, 1000, random.Random(3)
    db = connect(folder / "statistics.db")
    readings = ((at, at // 1000, rng.randrange(1000), rng.randrange(100)) for at in range(count))
    fill(db, "source", "id, time, key, value", readings)
    fill(db, "probes", "x", ((rng.randrange(count - 1000),) for _ in range(probes)))
    duration = count // 2000
    db.executescript(f"""
        CREATE VIRTUAL TABLE ordered USING streamdex_ordered(INT, INT);
        CREATE TABLE plain(key INTEGER PRIMARY KEY, value INT);
        CREATE VIRTUAL TABLE recent USING streamdex_window(INT, INT, INT, duration = {duration});
        CREATE TABLE kept(time INT, key INT, value INT);
        CREATE INDEX kept_by_time ON kept(time);
        CREATE INDEX kept_by_key ON kept(key, time, value);
        CREATE TRIGGER expiry AFTER INSERT ON kept
            BEGIN DELETE FROM kept WHERE time <= new.time - {duration}; END;
    """)
    ours = "SELECT sum(sum + max) FROM probes, streamdex_stats({})"
    plain = "SELECT sum((SELECT sum(value) + max(value) FROM {} WHERE {})) FROM probes"

    print(f"\n{count:,} keys in order")
    insert = "INSERT INTO {} SELECT id, value FROM source"
    race(
        "insert",
        count,
        queries(db, streamdex=insert.format("ordered"), plain=insert.format("plain")),
        runs=1,
    )
    race("first query", 1, queries(db, streamdex="SELECT * FROM ordered LIMIT 1"), runs=1)
    find = "SELECT sum(value) FROM source_sample CROSS JOIN {} ON key = x"
    fill(db, "source_sample", "x", ((rng.randrange(count),) for _ in range(count // 10)))
    race(
        "join on a key",
        count // 10,
        queries(db, streamdex=find.format("ordered"), plain=find.format("plain")),
    )
    rivals = queries(
        db,
        streamdex=ours.format("'ordered', x, x + 999"),
        plain=plain.format("plain", "key BETWEEN x AND x + 999"),
    )
    race("sum and maximum of 1,000 keys", probes, rivals)

    print(f"\n{count:,} readings of 1,000 keys, through a window that holds half")
    insert = "INSERT INTO {} SELECT time, key, value FROM source"
    race(
        "insert",
        count,
        queries(db, streamdex=insert.format("recent"), plain=insert.format("kept")),
        runs=1,
    )
    race("first query", 1, queries(db, streamdex="SELECT * FROM recent LIMIT 1"), runs=1)
    rivals = queries(
        db,
        streamdex=ours.format("'recent', x % 1000"),
        plain=plain.format("kept", "key = x % 1000"),
    )
    race("sum and maximum of a key", probes, rivals)
    by_key = "SELECT key, sum(value), max(value) FROM kept GROUP BY key"
    race(
        "those of every key",
        1,
        queries(
            db, streamdex="SELECT key, sum, max FROM streamdex_key_stats('recent')", plain=by_key
        ),
    )


if __name__ == "__main__":
    parts = {"intervals": intervals, "rules": rules, "statistics": summaries}
    print(f"SQLite {sqlite3.sqlite_version}")
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[3:] or parts:
            parts[part](Path(folder))
