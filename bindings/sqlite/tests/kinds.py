"""A small table of each kind, for what they all must do."""

from dataclasses import dataclass

import pytest


@dataclass
class Kind:
    using: str
    #: Stores row `?1`, which `find` then finds through the index.
    inserting: str
    finding: str
    id: str = "rowid"

    def create(self, db, ids=(1, 2, 3), table="t"):
        db.execute(f"CREATE VIRTUAL TABLE {table} USING {self.using}")
        db.executemany(self.insert(table), [(id,) for id in ids])

    def insert(self, table="t"):
        return f"INSERT INTO {table}{self.inserting}"

    def find(self, db, table="t"):
        return sorted(column(db, f"SELECT {self.id} FROM {table}{self.finding}"))


KINDS = {
    "rules": Kind("streamdex_rules(x REAL)", "(rowid, rule) VALUES (?1, 'x < 1 + ' || ?1)", "(0)"),
    "intervals": Kind(
        "streamdex_intervals(INTEGER)",
        "(rowid, low, high) VALUES (?1, 0, ?1)",
        " WHERE 0 BETWEEN low AND high",
    ),
    "ordered": Kind("streamdex_ordered", " VALUES (?1, ?1)", " WHERE key > 0", id="key"),
    "window": Kind(
        "streamdex_window(duration = 1000000)",
        "(rowid, time, key, value) VALUES (?1, 5, 7, ?1)",
        " WHERE key = 7",
    ),
}

each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def rows(db, sql, *parameters):
    return db.execute(sql, parameters).fetchall()


def column(db, sql, *parameters):
    return [row[0] for row in rows(db, sql, *parameters)]


def plan(db, sql):
    return " / ".join(row[3] for row in rows(db, f"EXPLAIN QUERY PLAN {sql}"))


def count_builds(db):
    """A list that grows each time an index is built."""
    builds = []
    db.set_trace_callback(
        lambda sql: sql.rstrip().endswith('_rows"') and "count" not in sql and builds.append(sql)
    )
    return builds
