import os
import sqlite3

import pytest


@pytest.fixture
def extension():
    return os.environ["SQLITE_EXTENSION"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def connect(extension, path):
    opened = []

    def connect(database=path, **options):
        db = sqlite3.connect(database, isolation_level=None, timeout=0, **options)
        opened.append(db)
        db.enable_load_extension(True)
        db.load_extension(extension)
        db.execute("PRAGMA synchronous = OFF")
        return db

    yield connect
    for db in opened:
        db.close()


@pytest.fixture
def db(connect):
    return connect()
