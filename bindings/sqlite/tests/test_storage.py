"""What every kind of table does as a real one."""

import contextlib
import shutil
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest
from kinds import column, count_builds, each_kind, rows


@each_kind
def test_rows_outlast_reopening_vacuum_and_backups(connect, extension, kind, path, tmp_path):
    db = connect()
    kind.create(db, [1, 2, 5, 9])
    db.execute(f"DELETE FROM t WHERE {kind.id} = 2")
    db.execute("VACUUM")
    db.execute("VACUUM INTO ?", [str(tmp_path / "vacuumed.db")])
    db.backup(connect(tmp_path / "backup.db"))
    dump = subprocess.check_output(["sqlite3", path, f".load {extension}", ".dump"])
    subprocess.run(["sqlite3", "-bail", tmp_path / "dumped.db"], input=dump, check=True)
    assert kind.find(db) == [1, 5, 9]
    for name in [path.name, "vacuumed.db", "backup.db", "dumped.db"]:
        assert kind.find(connect(tmp_path / name)) == [1, 5, 9]


@each_kind
def test_a_backup_restored_under_an_open_connection_is_seen(connect, db, kind, tmp_path):
    kind.create(db)
    backup = connect(tmp_path / "backup.db")
    db.backup(backup)
    db.execute(kind.insert(), [4])
    backup.execute(kind.insert(), [5])
    assert kind.find(db) == [1, 2, 3, 4]
    backup.backup(db)
    assert kind.find(db) == [1, 2, 3, 5]


@each_kind
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_killed_process_leaves_what_it_committed(connect, extension, journal, kind, path):
    inserts = "".join(f"{kind.insert().replace('?1', str(id))};\n" for id in range(1, 2000))
    first, rest = inserts.split("\n", 1)
    script = f"""PRAGMA journal_mode = {journal}; PRAGMA cache_size = 2;
        CREATE VIRTUAL TABLE t USING {kind.using}; {first} BEGIN; {rest}.shell kill -9 $PPID\n"""
    shell = ["sqlite3", "-bail", "-cmd", f".load {extension}", path]
    assert subprocess.run(shell, input=script.encode(), check=False).returncode == -signal.SIGKILL
    assert kind.find(connect()) == [1]


@each_kind
def test_any_name_can_be_made_renamed_and_dropped(db, kind):
    schema, odd, odder = '"a ""b"', '"t; DROP --"', '"\'é""?1 %s"'
    db.execute(f"ATTACH ':memory:' AS {schema}")
    kind.create(db, [7], table=f"main.{odd}")
    kind.create(db, table=f"{schema}.{odd}")
    db.execute(f"ALTER TABLE {schema}.{odd} RENAME TO {odder}")
    db.execute(kind.insert(odder), [4])
    assert (kind.find(db, odder), kind.find(db, odd)) == ([1, 2, 3, 4], [7])
    db.execute(f"DROP TABLE {odder}")
    assert rows(db, f"SELECT name FROM {schema}.sqlite_master") == []


@each_kind
def test_a_rollback_undoes_creating_renaming_and_dropping(db, kind):
    kind.create(db)
    for change in ["ALTER TABLE t RENAME TO u", "DROP TABLE t"]:
        db.executescript("BEGIN; SAVEPOINT before")
        db.execute(kind.insert(), [4])
        assert kind.find(db) == [1, 2, 3, 4]
        db.execute(change)
        kind.create(db, [8])
        assert kind.find(db) == [8]
        db.execute("ROLLBACK TO before")
        db.execute("COMMIT")
        assert kind.find(db) == [1, 2, 3]


@each_kind
def test_an_index_is_built_once_and_only_for_a_query(connect, db, kind):
    builds, other = count_builds(db), connect()
    kind.create(db)
    assert builds == []

    db.execute("BEGIN")
    db.execute(kind.insert(), [4])
    assert kind.find(db) == [1, 2, 3, 4]
    # Many times what the log keeps.
    db.executemany(kind.insert(), [(id,) for id in range(5, 20_000)])
    assert len(kind.find(db)) == 19_999
    db.execute("ROLLBACK")
    assert kind.find(db) == [1, 2, 3]

    other.execute(kind.insert(), [4])
    assert kind.find(db) == [1, 2, 3, 4]
    assert len(builds) == 1


@each_kind
def test_an_index_outlasts_changes_of_the_schema(connect, db, kind):
    kind.create(db)
    builds, other = count_builds(db), connect()
    for by, sql in [
        (db, "BEGIN"),
        (db, "CREATE TABLE a(a)"),
        (db, "ROLLBACK"),
        (other, "CREATE TABLE a(a)"),
        (other, "VACUUM"),
    ]:
        by.execute(sql)
        assert kind.find(db) == [1, 2, 3]
    assert len(builds) == 1
    other.execute("DROP TABLE t")
    kind.create(other, [4, 5, 6])
    assert kind.find(db) == [4, 5, 6]


@each_kind
def test_a_host_may_have_its_own_random(db, kind):
    db.create_function("random", 0, lambda: 0.5)
    kind.create(db)
    assert kind.find(db) == [1, 2, 3]


@each_kind
def test_a_reader_that_falls_off_the_log_rebuilds(connect, db, kind):
    kind.create(db)
    builds, other = count_builds(db), connect()
    assert kind.find(db) == [1, 2, 3]
    other.execute("BEGIN")
    other.executemany(kind.insert(), [(id,) for id in range(4, 13_000)])
    other.execute(f"DELETE FROM t WHERE {kind.id} > 2")
    other.execute("COMMIT")
    assert (kind.find(db), len(builds)) == ([1, 2], 2)
    assert column(db, "SELECT count(*) FROM t_changes")[0] <= 2 * 4096


@each_kind
def test_rows_may_change_under_an_open_query(db, kind):
    kind.create(db, range(1, 1001))
    for sql in [f"SELECT {kind.id}, * FROM t{kind.finding}", f"SELECT {kind.id}, * FROM t"]:
        db.execute("BEGIN")
        seen = []
        for id, *_ in db.execute(sql):
            seen.append(id)
            db.execute(f"DELETE FROM t WHERE {kind.id} = ?", [id])
            if len(seen) == 1:
                db.execute(f"DELETE FROM t WHERE {kind.id} % 2 = 0")
        assert len(seen) == len(set(seen))
        # Python has read one row ahead.
        assert [id for id in seen[2:] if id % 2 == 0] == []
        assert kind.find(db) == []
        db.execute("ROLLBACK")


@each_kind
def test_an_open_query_sees_changes_after_the_schema_is_reread(db, kind):
    kind.create(db, range(1, 50))
    db.execute("CREATE TABLE other(a)")
    query = db.execute(f"SELECT {kind.id} FROM t{kind.finding}")
    db.execute("ALTER TABLE other ADD COLUMN b")
    db.execute("DELETE FROM t")
    # Python has read one row ahead.
    assert len(query.fetchall()) == 1


@each_kind
def test_an_open_query_never_moves_to_a_table_that_takes_its_name(db, kind):
    kind.create(db, range(1, 50))
    query = db.execute(f"SELECT {kind.id} FROM t{kind.finding}")
    db.execute("ALTER TABLE t RENAME TO old")
    kind.create(db, [100])
    assert kind.find(db) == [100]
    with pytest.raises(sqlite3.OperationalError, match="renamed or dropped during the query"):
        query.fetchall()


@each_kind
def test_a_query_goes_on_after_a_rollback_without_the_rows_that_it_undid(db, kind):
    kind.create(db, range(1, 50))
    db.execute("BEGIN")
    db.executemany(kind.insert(), [(id,) for id in range(50, 100)])
    query = db.execute(f"SELECT {kind.id} FROM t{kind.finding}")
    db.execute("ROLLBACK")
    first, *rest = (id for (id,) in query)
    assert {first, *rest} == {first, *range(1, 50)}


@each_kind
def test_the_last_rowid_and_the_count_of_changes_are_the_users(db, kind):
    kind.create(db, [5, 6])
    db.executescript("CREATE TABLE plain(a); INSERT INTO plain(rowid) VALUES (77)")
    db.execute("DELETE FROM t")
    assert rows(db, "SELECT last_insert_rowid(), changes()") == [(77, 2)]
    db.execute(kind.insert(), [9])
    assert rows(db, "SELECT last_insert_rowid(), changes()") == [
        (9 if kind.id == "rowid" else 77, 1)
    ]


@each_kind
def test_a_defensive_connection_writes_the_table_but_not_its_shadows(extension, kind):
    script = f""".dbconfig defensive on\n.dbconfig trusted_schema off
        CREATE VIRTUAL TABLE t USING {kind.using}; {kind.insert().replace("?1", "4")};
        CREATE VIEW v AS SELECT 'found ' || {kind.id} FROM t{kind.finding}; SELECT * FROM v;
        DELETE FROM t_rows;
        DELETE FROM t_changes;
        DELETE FROM t_config;
        ALTER TABLE t RENAME TO u; DROP TABLE u;"""
    shell = ["sqlite3", "-cmd", f".load {extension}"]
    result = subprocess.run(shell, input=script, capture_output=True, text=True, check=False)
    assert "found 4" in result.stdout
    assert [line.endswith("may not be modified") for line in result.stderr.splitlines()] == [
        True
    ] * 3


@each_kind
def test_a_read_only_database_is_queried(connect, db, kind, path):
    kind.create(db)
    assert kind.find(connect(f"file:{path}?mode=ro", uri=True)) == [1, 2, 3]


@each_kind
def test_an_interrupt_at_any_step_leaves_the_index_right(db, kind):
    kind.create(db)
    for id, steps in enumerate(range(1, 150), start=4):
        left = iter(range(steps, -(10**6), -1))
        db.set_progress_handler(lambda left=left: next(left) == 0, 1)
        with contextlib.suppress(sqlite3.OperationalError):
            db.execute(kind.insert(), [id])
            kind.find(db)
        db.set_progress_handler(None, 1)
        assert kind.find(db) == column(db, "SELECT id FROM t_rows ORDER BY id")
    assert 3 < len(kind.find(db)) < 152


@each_kind
def test_a_full_disk_loses_only_the_statement(db, kind):
    kind.create(db)
    db.execute("PRAGMA max_page_count = 20")
    with pytest.raises(sqlite3.OperationalError, match="full"):
        db.executemany(kind.insert(), ((id,) for id in range(4, 10**5) if kind.find(db)))
    assert kind.find(db) == column(db, "SELECT id FROM t_rows ORDER BY id")


DAMAGE = [
    ("UPDATE t_rows SET {last} = x'00'", "t_rows is damaged: row 1: its .* is a blob"),
    ("UPDATE t_changes SET stamp = 'x'", "t_changes is damaged"),
    ("INSERT INTO t_changes VALUES (9223372036854775807, 1, 1)", "t_changes is damaged"),
    ("DELETE FROM t_changes", "t_changes is damaged: it is empty"),
    ("DELETE FROM t_config", "t_config is damaged: it names no format"),
    ("UPDATE t_config SET value = 2 WHERE name = 'format'", "t has format 2, which needs a later"),
    ("DROP TABLE t_rows", "no such table: main.t_rows"),
    ("DROP TABLE t_changes", "no such table: main.t_changes"),
]


@each_kind
@pytest.mark.parametrize(("damage", "message"), DAMAGE)
def test_damage_is_an_error_and_the_table_can_be_dropped(connect, damage, db, kind, message):
    kind.create(db)
    db.execute(damage.format(last=rows(db, "PRAGMA table_info(t_rows)")[-1][1]))
    again = connect()
    with pytest.raises(sqlite3.DatabaseError, match=message):
        kind.find(again)
    again.execute("DROP TABLE t")
    assert rows(again, "SELECT name FROM sqlite_master") == []


@each_kind
def test_a_shadow_that_leads_back_to_its_table_is_an_error(connect, db, kind):
    kind.create(db)
    names = ", ".join(f"1 AS {row[1]}" for row in rows(db, "PRAGMA table_info(t_rows)"))
    db.executescript(f"DROP TABLE t_rows; CREATE VIEW t_rows AS SELECT {names} FROM t")
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        kind.find(connect())


@each_kind
def test_a_gap_in_the_log_hides_no_change(connect, db, kind):
    kind.create(db)
    assert kind.find(db) == [1, 2, 3]
    other = connect()
    other.executemany(kind.insert(), [(4,), (5,)])
    other.execute("DELETE FROM t_changes WHERE id = 4")
    assert kind.find(db) == [1, 2, 3, 4, 5]


def test_format_1_opens_whole(connect, path):
    shutil.copy(Path(__file__).parent / "databases" / "format-1.db", path)
    db = connect()
    assert column(db, "SELECT rowid FROM alerts('ACME', 99.5, '[\"new\"]') ORDER BY 1") == [-3, 17]
    assert rows(db, "SELECT rowid, * FROM spans WHERE high > 15") == [(2, 10, 2**63 - 1)]
    assert rows(db, "SELECT rowid, * FROM ranges WHERE low < 0") == [(1, -float("inf"), 0.1)]
    assert rows(db, "SELECT * FROM prices") == [(-1, 99.5), (7, None)]
    assert rows(db, "SELECT * FROM levels") == [(0.25, 4)]
    assert rows(db, "SELECT * FROM stock") == [("", 1), ("pear", 2), ("é", 3)]
    # The window was saved just after a stray, with its other rows set aside.
    assert rows(db, "SELECT * FROM load") == [(615_000, "db", 9.0)]
    db.execute("INSERT INTO load VALUES (620, 'web', 4), (10, 'db', 0)")
    assert rows(db, "SELECT * FROM load") == [(600, "db", 1.0), (610, "web", None), (620, "web", 4)]
    counts = "SELECT value FROM load_config WHERE name IN ('late', 'strays') ORDER BY name"
    assert column(db, counts) == [2, 1]
