"""Seeded random statements from two connections, on a table `t` and its plain twin `p`."""

import contextlib
import math
import random
import sqlite3

import pytest
from kinds import rows

BIG = 2**53
INTEGERS = [*range(-4, 12), BIG, BIG + 1, 2**63 - 1, -(2**63)]
REALS = [*(n / 2 for n in range(-4, 12)), float(BIG), 2.0**63, math.inf, -math.inf, 5e-324]
TEXTS = ["", "a", "A", "a\0", "a\0b", "a\1", "ab", "b", "é", "5", "5.0", "'\""]
STORED = {"INTEGER": INTEGERS, "REAL": REALS, "TEXT": TEXTS}
ANYTHING = [*INTEGERS, *REALS, *TEXTS, -0.0, -(2.0**64), None, b"a"]


def condition(rng, columns, depth=0):
    """A WHERE clause and its parameters."""
    if depth < 2 and rng.random() < 0.55:
        (a, first), (b, second) = (condition(rng, columns, depth + 1) for _ in range(2))
        return f"({a} {rng.choice(['AND', 'AND', 'AND', 'OR'])} {b})", first + second
    name, kind = rng.choice(list(columns.items()))
    forms = ["{} = ?", "{} < ?", "{} <= ?", "{} > ?", "? <= {}", "{} BETWEEN ? AND ?"] * 2
    forms += [
        "{} IS ?",
        "{} IS NULL",
        "{} IS NOT NULL",
        "{} LIKE '%1'",
        "{} != ?",
        "{} IN (?, ?)",
        "{} >= ? COLLATE NOCASE",
        "+{} > ?",
    ]
    forms += ["{} = (SELECT n FROM probes WHERE n = ?)", "({}, 1) > (?, 0)"]
    form = rng.choice(forms).format(name)
    return form, [rng.choice(rng.choice([STORED[kind], ANYTHING])) for _ in range(form.count("?"))]


class Twins:
    """`columns` starts with the id."""

    def __init__(self, using, columns, checks=""):
        self.using, self.columns, self.checks = using, columns, checks
        self.id, self.names = next(iter(columns)), ", ".join(columns)

    def create(self, db):
        db.execute(f"CREATE VIRTUAL TABLE t USING {self.using}")
        plain = ", ".join(f"{name} {kind}" for name, kind in self.columns.items())
        db.execute(f"CREATE TABLE p({plain}, PRIMARY KEY ({self.id}){self.checks})")
        db.execute("CREATE TABLE probes(n INTEGER, w TEXT)")
        db.executemany("INSERT INTO probes VALUES (?, ?)", [(5, "5"), (2.5, "a"), (None, None)])

    def row(self, rng):
        return [rng.choice(STORED[kind]) for kind in self.columns.values()]

    def statement(self, rng):
        where, parameters = condition(rng, self.columns)
        conflict = rng.choice(["", "OR REPLACE", "OR IGNORE", "OR FAIL"])
        row, marks = self.row(rng), f"({', '.join('?' * len(self.columns))})"
        last = list(self.columns)[-1]
        match rng.randrange(11):
            case 0:
                return f"DELETE FROM {{}} WHERE {where}", parameters
            case 1:
                # Which rows come before a failure is not defined.
                conflict = conflict.replace("OR FAIL", "")
                return f"UPDATE {conflict} {{}} SET {last} = ? WHERE {where}", [
                    row[-1],
                    *parameters,
                ]
            case 2 | 3:
                sql = f"UPDATE {conflict} {{}} SET ({self.names}) = {marks} WHERE {self.id} = ?"
                return sql, [*row, self.row(rng)[0]]
            case 6:
                sql = (
                    f"UPDATE {conflict} {{}} AS x SET {last} = ? FROM probes WHERE x.{self.id} = n"
                )
                return sql.replace("OR FAIL", ""), row[-1:]
            case 4 | 5:
                sql = f"INSERT {conflict} INTO {{}}({self.names}) VALUES {marks}, {marks}"
                return sql, row + self.row(rng)
            case _:
                return f"INSERT {conflict} INTO {{}}({self.names}) VALUES {marks}", row

    def change(self, db, rng):
        sql, parameters = self.statement(rng)
        outcomes = [outcome(db, sql.format(table), parameters) for table in "tp"]
        assert outcomes[0] == outcomes[1], (sql, parameters)

    def compare(self, db, rng):
        where, parameters = condition(rng, self.columns)
        first, way = rng.choice(list(self.columns)), rng.choice(["", "DESC"])
        order = rng.choice(["", f"ORDER BY {first} {way}, {self.id} {way}"])
        assert_same(db, f"SELECT {self.names} FROM {{}} WHERE {where} {order}", parameters, order)
        test = f"x.{first} {rng.choice(['=', '<', '>='])} {rng.choice('nw')}"
        join = rng.choice(["JOIN", "LEFT JOIN", "CROSS JOIN"])
        assert_same(db, f"SELECT n, x.{self.id} FROM probes {join} {{}} x ON {test}")

    def compare_stats(self, db, rng, function, plain, inputs):
        statistics = "count(value), sum(value), avg(value), min(value), max(value)"
        ours = rows(db, f"SELECT * FROM {function}('t'{', ?' * len(inputs)})", *inputs)
        tests = [[], ["key = ?"], ["key BETWEEN ? AND ?"], ["key BETWEEN ? AND ?", "time >= ?"]]
        tests.append([*tests[-1], "time <= ?"])
        where = " AND ".join(["TRUE", *tests[len(inputs)]])
        assert ours == rows(db, plain.format(statistics, where), *inputs), inputs


def outcome(db, sql, parameters):
    try:
        return db.execute(sql, parameters).rowcount
    except sqlite3.IntegrityError:
        return "refused"


def assert_same(db, sql, parameters=(), is_ordered=False):
    ours, plain = (rows(db, sql.format(table), *parameters) for table in "tp")
    if not is_ordered:
        ours, plain = sorted(ours, key=repr), sorted(plain, key=repr)
    assert ours == plain, (sql, parameters)


class Rules(Twins):
    def __init__(self):
        super().__init__("streamdex_rules(s TEXT, x REAL)", {"rowid": "INTEGER", "rule": "TEXT"})

    def row(self, rng):
        tests = [f"x > {rng.randrange(6)}", f"s = '{rng.choice('ab')}'", "x IS NULL", "s LIKE 'a%'"]
        return [rng.choice(INTEGERS), rng.choice([" AND ", " OR "]).join(rng.sample(tests, 2))]

    def compare(self, db, rng):
        super().compare(db, rng)
        event = rng.choice([*TEXTS[:3], "ab", "b", None]), rng.choice([0, 2.5, 3, 9, None])
        expected = [
            (id, rule)
            for id, rule in rows(db, "SELECT rowid, rule FROM p ORDER BY 1")
            if rows(db, f"SELECT 1 FROM (SELECT ? AS s, ? AS x) WHERE {rule}", *event)
        ]
        for source in ["t(?, ?)", "t WHERE t MATCH json_object('s', ?, 'x', ?)"]:
            assert rows(db, f"SELECT rowid, rule FROM {source} ORDER BY 1", *event) == expected


class Intervals(Twins):
    def __init__(self, kind):
        columns = {"rowid": "INTEGER", "low": kind, "high": kind}
        super().__init__(f"streamdex_intervals({kind})", columns, ", CHECK (low <= high)")


def value(rng, kind):
    """Their sums are exact."""
    return rng.randrange(-9, 9) if kind == "INTEGER" else rng.choice([None, 0.5, -3.0, 8.25])


class Ordered(Twins):
    def __init__(self, key, value, options=""):
        super().__init__(
            f"streamdex_ordered({key}, {value}{options})", {"key": key, "value": value}
        )

    def row(self, rng):
        return [super().row(rng)[0], value(rng, self.columns["value"])]

    def compare(self, db, rng):
        super().compare(db, rng)
        inputs = rng.choices(ANYTHING, k=rng.randrange(3))
        self.compare_stats(db, rng, "streamdex_stats", "SELECT {} FROM p WHERE {}", inputs)


class Window(Twins):
    """Times never leap and are never late, so the twin's triggers can keep the clock."""

    def __init__(self, key, value):
        using = f"streamdex_window(INTEGER, {key}, {value}, duration = 12, slide = 3)"
        super().__init__(using, {"rowid": "INTEGER", "time": "INTEGER", "key": key, "value": value})
        self.now = 0

    def create(self, db):
        super().create(db)
        db.executescript("""
            CREATE TABLE clock(slide); INSERT INTO clock VALUES (0);
            CREATE TRIGGER tick AFTER UPDATE ON clock
                BEGIN DELETE FROM p WHERE time < (new.slide - 3) * 3; END;
            CREATE TRIGGER added AFTER INSERT ON p
                BEGIN UPDATE clock SET slide = max(slide, new.time / 3); END;
            CREATE TRIGGER moved AFTER UPDATE ON p
                BEGIN UPDATE clock SET slide = max(slide, new.time / 3); END;
        """)

    def row(self, rng):
        id, _, key, _ = super().row(rng)
        time = self.now + rng.choice([-6, -5, -2, 0, 0, 1, 1, 2, 3])
        return [id, time, key, value(rng, self.columns["value"])]

    def change(self, db, rng):
        # Emptying the table resets its clock.
        self.now = 3 * rows(db, "SELECT slide FROM clock")[0][0]
        db.execute("INSERT INTO t(advance_to) VALUES (?)", [self.now])
        super().change(db, rng)

    def compare(self, db, rng):
        super().compare(db, rng)
        times = [self.now - rng.randrange(12), self.now + rng.randrange(-3, 4)]
        assert_same(db, "SELECT rowid FROM {} WHERE time BETWEEN ? AND ?", times)
        keys = rng.choices(rng.choice([STORED[self.columns["key"]], ANYTHING]), k=2)
        inputs = (keys + times)[: rng.randrange(5)]
        self.compare_stats(db, rng, "streamdex_stats", "SELECT {} FROM p WHERE {}", inputs)
        by_key = "SELECT key, {} FROM p WHERE {} GROUP BY key ORDER BY key"
        self.compare_stats(db, rng, "streamdex_key_stats", by_key, inputs)


TWINS = [
    Rules(),
    Intervals("INTEGER"),
    Intervals("REAL"),
    Ordered("INTEGER", "REAL"),
    Ordered("INTEGER", "INTEGER", ", engine = trie"),
    Ordered("REAL", "INTEGER"),
    Ordered("TEXT", "REAL"),
    Window("INTEGER", "REAL"),
    Window("REAL", "INTEGER"),
    Window("TEXT", "REAL"),
]

TRANSACTIONS = ["BEGIN", "COMMIT", "COMMIT", "ROLLBACK", "CREATE TABLE z(a)", "DROP TABLE z"]
TRANSACTIONS += [
    f"{verb} {name}" for verb in ["SAVEPOINT", "RELEASE", "ROLLBACK TO"] for name in "ab"
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("twins", TWINS, ids=lambda twins: twins.using)
def test_a_table_behaves_as_its_twin(connect, twins, seed):
    rng, first = random.Random(seed), connect()
    first.execute("PRAGMA journal_mode = WAL")
    twins.create(first)
    writer, reader = first, connect()
    for _ in range(1200):
        match rng.randrange(12):
            case 0 | 1 | 2:
                # Some are out of place, such as a COMMIT with no BEGIN.
                with contextlib.suppress(sqlite3.OperationalError):
                    writer.execute(rng.choice(TRANSACTIONS))
            case 3:
                if reader.in_transaction or writer.in_transaction:
                    reader.execute("COMMIT" if reader.in_transaction else "BEGIN")
                else:
                    writer, reader = reader, writer
            case 4 | 5 | 6:
                twins.compare(rng.choice([writer, reader]), rng)
            case _:
                twins.change(writer, rng)
    assert_same(writer, f"SELECT {twins.names} FROM {{}}")
