"""Values of every type of attribute give the same answers from dicts, frames and JSON."""

import json
import math
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from ipaddress import ip_address, ip_network
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow.dataset import Scanner

from streamdex import Rules

SCHEMA = "on_call BOOLEAN, at TIMESTAMP, peer.ip INET, peer.geo.zip INT, tags TEXT[], price REAL"
RULES = [
    "on_call",
    "NOT on_call",
    "at = '2026-03-29T03:00:00+02:00'",
    "peer.ip <<= '10.0.0.0/8'",
    "peer.geo.zip = 7",
    "'a' = ANY(tags)",
    "price = 19.99",
    "on_call IS NULL AND at IS NULL AND peer.ip IS NULL AND tags IS NULL AND price IS NULL",
]
THEN = datetime(2026, 3, 29, 3, tzinfo=timezone(timedelta(hours=2)))
EVENTS = [
    {
        "on_call": True,
        "at": THEN,
        "peer": {"ip": "10.1.2.3", "geo": {"zip": 7}},
        "tags": ["b", "a"],
        "price": Decimal("19.99"),
    },
    dict.fromkeys(["on_call", "at", "peer", "tags", "price"]),
    {
        "on_call": False,
        "at": THEN + timedelta(microseconds=1),
        "peer": {"ip": "::1", "geo": None},
        "tags": [],
        "price": Decimal("19.98"),
    },
]
EXPECTED = [[0, 2, 3, 4, 5, 6], [7], [1]]


@pytest.fixture
def rules() -> Rules:
    rules = Rules(SCHEMA)
    rules.insert_batch(range(len(RULES)), RULES)
    return rules


def by_row(rules: Rules, frame: Any) -> list[list[int]]:
    matches = rules.match_batch(frame)
    return [sorted(ids.tolist()) for ids in np.split(matches.ids, matches.offsets[1:-1])]


def test_dicts_and_json(rules: Rules) -> None:
    def encode(value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else float(value)

    rows = [row for _, row in pd.DataFrame(EVENTS).iterrows()]
    assert [sorted(rules.match(event)) for event in EVENTS + rows] == 2 * EXPECTED
    assert [sorted(rules.match_json(json.dumps(it, default=encode))) for it in EVENTS] == EXPECTED
    assert (rules.schema["tags"], rules.schema["at"]) == (list[str], datetime)


@pytest.mark.parametrize(
    "form",
    [
        pd.DataFrame,
        pd.json_normalize,
        pl.DataFrame,
        pa.Table.from_pylist,
        pa.array,
        lambda events: pa.Table.from_pylist(events).to_pandas(),
        lambda events: pa.Table.from_pylist(events).to_pandas(types_mapper=pd.ArrowDtype),
        lambda events: pa.Table.from_pylist(events).to_pydict(),
        lambda events: pl.DataFrame(events).to_dict(),
    ],
)
def test_frames(rules: Rules, form: Callable) -> None:
    assert by_row(rules, form(EVENTS)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "value", "id"),
    [
        ("on_call", np.True_, 0),
        ("on_call", 0.0, 1),
        ("at", datetime(2026, 3, 29, 1), 2),
        ("at", "2026-03-29 01:00:00Z", 2),
        ("at", pd.Timestamp("2026-03-29 03:00:00.0000005", tz="Europe/Paris"), 2),
        ("at", np.datetime64("2026-03-29T00:59:59.9999995"), 2),
        ("at", np.datetime64("2026-03-29T01"), 2),
        ("peer.ip", ip_address("10.0.0.1"), 3),
        ("PEER", {"IP": ip_address("10.0.0.1").packed}, 3),
        ("tags", ("a", None), 5),
        ("tags", {"a"}, 5),
        ("tags", np.array(["a"]), 5),
        ("price", Decimal("19.990"), 6),
    ],
)
def test_other_forms_of_a_value(rules: Rules, name: str, value: Any, id: int) -> None:
    assert rules.match({name: value}) == [id]
    column = {"IP": list(value.values())} if isinstance(value, dict) else [value]
    for frame in ({name: column}, pd.DataFrame({name: [value]})):
        assert by_row(rules, frame) == [[id]]


@pytest.mark.parametrize(
    "null", [None, math.nan, np.float32("nan"), Decimal("NaN"), pd.NA, pd.NaT, np.datetime64("NaT")]
)
def test_every_null_suits_every_attribute(rules: Rules, null: Any) -> None:
    event = dict.fromkeys(rules.schema, null)
    assert rules.match(event) == [7]
    for form in (list, np.array, pd.Series):
        assert by_row(rules, {name: form([null]) for name in event}) == [[7]]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("on_call", 2, ValueError),
        ("on_call", "yes", TypeError),
        ("at", 1_700_000_000, TypeError),
        ("at", "noon", TypeError),
        ("peer.ip", ip_network("10.0.0.0/8"), TypeError),
        ("tags", "a", TypeError),
        ("tags", [["a"]], TypeError),
        ("price", date(2026, 1, 1), TypeError),
    ],
)
def test_a_bad_value_names_its_attribute(rules: Rules, name: str, value: Any, error: type) -> None:
    with pytest.raises(error, match=rf"\b{name}\b"):
        rules.match({name: value})
    with pytest.raises(error, match=rf"\b{name}\b"):
        rules.match_batch(pd.DataFrame({name: [value]}))


@pytest.mark.parametrize("column", [list, pa.array, pl.Series])
def test_an_attribute_cannot_come_both_nested_and_dotted(rules: Rules, column: Callable) -> None:
    with pytest.raises(ValueError, match="twice"):
        rules.match({"peer": {"ip": "::1"}, "peer.ip": "::2"})
    with pytest.raises(ValueError, match="twice"):
        rules.match_batch({"peer": column([{"ip": "::1"}]), "peer.ip": column(["::2"])})


def test_a_null_in_a_dictionary() -> None:
    rules = Rules("symbol TEXT")
    rules.insert_batch([1, 2], ["symbol = 'ACME'", "symbol IS NULL"])
    for nulls in ("mask", "encode"):
        column = pa.array(["ACME", None]).dictionary_encode(nulls)
        for frame in ({"symbol": column}, pa.table({"symbol": column})):
            assert by_row(rules, frame) == [[1], [2]]


def test_arrow_is_released(rules: Rules) -> None:
    before = pa.total_allocated_bytes()
    table = pa.table({"price": pa.array([19.99] * 1000), "at": pa.array([1] * 1000)})
    held = pa.total_allocated_bytes()
    assert len(rules.match_batch(table.select(["price"])).ids) == 1000
    with pytest.raises(TypeError, match=r"\bat\b"):
        rules.match_batch(table)
    assert pa.total_allocated_bytes() == held > before
    del table
    assert pa.total_allocated_bytes() == before


def test_a_stream_that_fails_says_why(rules: Rules) -> None:
    def batches() -> Any:
        yield pa.record_batch({"price": [1.0]})
        raise OSError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"price": pa.float64()}), batches())
    with pytest.raises(ValueError, match="the disk is gone"):
        rules.match_batch(reader)


def test_columns_that_arrow_cannot_give_are_converted() -> None:
    rules = Rules("flag INTEGER, symbol TEXT")
    rules.insert_batch([1, 2], ["flag = 1", "symbol = 'ACME'"])
    frame = pd.DataFrame({"flag": pd.array([True, None], "boolean"), "symbol": [None, None]})
    assert by_row(rules, frame.astype({"symbol": "Float64"})) == [[1], []]
    objects = pl.DataFrame([pl.Series("symbol", ["ACME", "X"], dtype=pl.Object)])
    assert by_row(rules, objects) == [[2], []]


def test_an_event_that_changes_as_it_is_read(rules: Rules) -> None:
    class Meddler(Fraction):
        def __float__(self) -> float:
            event["more"] = None
            return 1.0

    event = {"price": Meddler(1), "tags": None}
    with pytest.raises(RuntimeError, match="changed size"):
        rules.match(event)


def test_a_stream_may_need_the_gil_on_another_thread(rules: Rules) -> None:
    batch = pa.record_batch({"price": [19.99]})
    scanner = Scanner.from_batches((batch for _ in range(3)), schema=batch.schema)
    assert by_row(rules, scanner.to_reader()) == [[6]] * 3


def test_a_whole_frame_takes_what_its_columns_do() -> None:
    rules = Rules("price REAL, flag INTEGER, v.x INTEGER")
    rules.insert_batch([1, 2, 3], ["price IS NULL", "flag = 1", "v.x = 1"])
    assert by_row(rules, pl.read_csv(b"price,flag\n,true\n,false\n")) == [[1, 2], [1]]
    maps = pa.table({"v": pa.array([[("x", 1)], None], pa.map_(pa.string(), pa.int64()))})
    for frame in (maps, maps.to_pandas(types_mapper=pd.ArrowDtype)):
        assert by_row(rules, frame) == [[1, 3], [1]]
    with pytest.raises(TypeError, match="a map was given"):
        rules.match_batch(maps.to_reader())


def test_a_named_index_is_a_column(rules: Rules) -> None:
    for names in ("at", ["at", "price"]):
        assert by_row(rules, pd.DataFrame(EVENTS).set_index(names)) == EXPECTED


def test_an_index_gives_way_to_a_column_and_may_repeat_other_names(rules: Rules) -> None:
    index = pd.MultiIndex.from_tuples([(0.0, 1, 2)], names=["PRICE", "other", "other"])
    assert by_row(rules, pd.DataFrame({"price": [19.99]}, index)) == [[6]]


def test_a_frame_is_not_mistaken_for_another_kind(rules: Rules) -> None:
    class WithAttributes(dict):
        __getattr__ = dict.get

    class LikeXarray(dict):
        def reset_index(self) -> None: ...

    for form in (pd.DataFrame, WithAttributes, LikeXarray):
        frame = form({"price": [19.99], "column_names": [0], "get_columns": [0]})
        assert by_row(rules, frame) == [[6]]
