"""Numbers and batches are converted exactly or refused."""

import array
import ctypes
import math
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from streamdex import CompoundKey, OrderedIndex, PredicateIndex, Rules, Window


def stored(batch: Any, count: int, value_type: Any) -> list[Any]:
    index = OrderedIndex(value_type=value_type)
    index.insert_batch(range(count), batch)
    return list(index.values())


def read_only(values: list[int]) -> np.ndarray:
    return np.frombuffer(np.array(values).tobytes(), np.int64)


def unaligned(values: list[int]) -> np.ndarray:
    return np.frombuffer(b"\0" + np.array(values).tobytes(), np.int64, offset=1)


FORMS: list[Callable[[list[int]], Any]] = [
    *(lambda v, t=t: np.array(v, t) for t in [*"bBiqQefdgO", ">i8", ">f8"]),
    lambda v: np.repeat(v, 2)[::2],
    lambda v: np.array(v[::-1])[::-1],
    lambda v: np.array([v, v]).T.copy()[:, 0],
    lambda v: array.array("h", v),
    lambda v: memoryview(array.array("q", np.repeat(v, 2)))[::2],
    lambda v: (ctypes.c_int32 * len(v))(*v),
    lambda v: pd.Series(v, dtype="Int64"),
    lambda v: pd.Series(v, dtype="int16[pyarrow]"),
    lambda v: pd.Series(v, dtype="category"),
    lambda v: pa.chunked_array([v[:1], v[1:]]),
    lambda v: pa.array([9, *v]).dictionary_encode()[1:],
    lambda v: pl.Series(v, dtype=pl.Decimal(9, 2)),
    pl.Series,
    lambda v: [float(v[0]), np.int8(v[1]), Fraction(v[2])],
    *(read_only, unaligned, bytearray, list, tuple, iter, pd.Series, pd.Index, np.ma.array),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("number_type", [int, "uint64", float])
def test_every_form_of_batch_gives_the_same_numbers(form: Callable, number_type: Any) -> None:
    index = OrderedIndex(key_type=number_type, value_type=number_type)
    index.insert_batch(form([3, 0, 120]), form([7, 8, 9]))
    assert dict(index) == {0: 8, 3: 7, 120: 9}


@pytest.mark.parametrize(
    ("values", "value_type"),
    [
        ([2**53 + 1, 2.0], int),
        ([1, 2**64 - 1], "uint64"),
        ([np.int64(-1), np.uint64(2**53 + 1)], int),
        (np.array([1 - 2.0**53, 2.0**53 - 1]), int),
        (np.array([2**63 - 1, 0], np.uint64), int),
        (np.array([2**60, -(2**63)]), float),
        (np.array([0.1, math.inf], np.float32), float),
        ([True, Decimal(5)], int),
    ],
)
def test_extremes_are_exact(values: Any, value_type: Any) -> None:
    expected = [v.item() if isinstance(v, np.generic) else v for v in values]
    assert stored(values, 2, value_type) == expected


@pytest.mark.parametrize(
    ("number", "value_type", "error"),
    [
        (2**63, int, OverflowError),
        (2.0**63, int, OverflowError),
        (-(2**63) - 1, int, OverflowError),
        pytest.param(10**5000, int, OverflowError, id="huge-int"),
        (math.inf, int, OverflowError),
        (-1, "uint64", OverflowError),
        (2.0**64, "uint64", OverflowError),
        (0.5, int, ValueError),
        (2.0**53, int, ValueError),
        (-(2.0**62), int, ValueError),
        (Fraction(1, 10**400), int, ValueError),
        (math.nan, int, ValueError),
        (2**53 + 1, float, ValueError),
        (2**63 - 1, float, ValueError),
        (2**64 - 1, float, ValueError),
        pytest.param(10**5000, float, ValueError, id="huge-float"),
        (Decimal("0.1"), float, ValueError),
        ("1", int, TypeError),
        (None, float, TypeError),
        (1j, float, TypeError),
        (np.timedelta64(1, "ns"), int, TypeError),
        (np.datetime64(1, "ns"), int, TypeError),
    ],
)
def test_what_does_not_fit_is_refused(number: Any, value_type: Any, error: type) -> None:
    index, as_array = OrderedIndex(value_type=value_type), np.array([number, number])
    for scalar in (number, as_array[0]):
        with pytest.raises(error, match="value"):
            index[0] = scalar
    for batch in ([1, number], [number, number], as_array):
        with pytest.raises(error, match="value"):
            index.insert_batch([0, 1], batch)
    assert not index


@pytest.mark.parametrize(
    ("batch", "error"),
    [
        (np.zeros((2, 1), np.int64), ValueError),
        (np.int64(2), ValueError),
        ([1, 2, 3], ValueError),
        ([[1], [2]], TypeError),
        (2, TypeError),
        ("12", TypeError),
        ({1: 1, 2: 2}, TypeError),
        (np.ma.array([1, 2], mask=[0, 1]), TypeError),
        (pd.Series([1, None], dtype="Int64"), TypeError),
        (pl.Series([1, None]), TypeError),
        (pa.chunked_array([pa.array([1, None]).dictionary_encode()]), TypeError),
    ],
)
def test_a_batch_of_the_wrong_shape_or_with_gaps_is_refused(batch: Any, error: type) -> None:
    with pytest.raises(error):
        stored(batch, 2, int)


@pytest.mark.parametrize(
    "column", [pl.Series, pa.array, lambda v: pd.Series(v, dtype="Int64"), pd.Categorical]
)
def test_a_gap_in_a_column_of_floats_is_a_missing_value(column: Callable) -> None:
    index = OrderedIndex(value_type=float)
    index.insert_batch([0, 1], column([None, 7]))
    assert (math.isnan(index[0]), index.stats().count, index.sum()) == (True, 1, 7)


@pytest.mark.parametrize(
    "column",
    [
        lambda v: pa.array(v).dictionary_encode("encode"),
        lambda v: pa.chunked_array([pa.array(v).dictionary_encode("encode")]),
        lambda v: pd.Series(pd.array(v[::-1], "Int64"), ["to_pylist", "null_count"]),
    ],
)
def test_a_gap_that_is_not_counted_rounds_nothing(column: Callable) -> None:
    with pytest.raises(ValueError, match="not exactly a float"):
        stored(column([None, 2**53 + 1]), 2, float)


def test_a_rounded_integer_is_refused_wherever_it_goes() -> None:
    _, row = next(pd.DataFrame({"id": [1700000000123456789], "price": [1.5]}).iterrows())
    rounded, rules = row["id"], Rules("id INTEGER, price REAL")
    for use in [
        lambda: rules.match(row),
        lambda: rules.match_batch({"id": np.array([rounded, math.nan])}),
        lambda: rules.match_batch(pl.DataFrame({"id": [rounded]})),
        lambda: rules.insert(rounded, "id = 1"),
        lambda: rounded in OrderedIndex(),
        lambda: PredicateIndex(int).match(rounded),
        lambda: Window(10, 1).add(rounded, 0, 0),
    ]:
        with pytest.raises(ValueError, match="rounded integer"):
            use()


def test_string_batches() -> None:
    text, raw = OrderedIndex(key_type=str), OrderedIndex(key_type=bytes)
    text.insert_batch(np.array(["é", "ab"]), [1, 2])
    for column in (pd.Series, pl.Series, pa.array, pd.Categorical):
        text.insert_batch(column(["c"]), [3])
        with pytest.raises(TypeError, match="must be str"):
            text.insert_batch(column(["d", None]), [4, 5])
    raw.insert_batch(np.array([b"a", b"bc"]), [1, 2])
    assert (dict(text), dict(raw)) == ({"ab": 2, "c": 3, "é": 1}, {b"a": 1, b"bc": 2})
    for index, batch in [(text, "ab"), (text, [b"a", b"b"]), (raw, [1, 2]), (raw, b"ab")]:
        with pytest.raises(TypeError, match="key"):
            index.insert_batch(batch, [1, 2])


def test_empty_batches() -> None:
    for index in (OrderedIndex(), OrderedIndex(key_type=float), OrderedIndex(key_type=str)):
        index.insert_batch([], [])
        assert (len(index.get_batch([])[0]), index.delete_batch([])) == (0, 0)
    assert len(Window(1, 1).add_batch([], [], [])) == 0
    assert len(CompoundKey(a=1).pack_batch([])) == 0
    assert PredicateIndex().match_batch([]).offsets.tolist() == [0]
    assert Rules("x TEXT").match_batch({"x": []}).offsets.tolist() == [0]


def test_the_caller_s_array_is_left_alone() -> None:
    keys = np.array([-1, 5])
    OrderedIndex().insert_batch(keys, keys)
    assert keys.tolist() == [-1, 5]


def test_batches_run_no_python_code_for_each_item() -> None:
    def lines_run(count: int) -> int:
        numbers, words, lines = np.arange(count), np.arange(count).astype(str), []

        def trace(*_: object) -> Callable:
            lines.append(None)
            return trace

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            OrderedIndex(key_type=float).insert_batch(numbers, numbers.astype(np.float32))
            OrderedIndex(key_type=str).insert_batch(words, numbers.tolist())
            Window(10, 1).add_batch(numbers, CompoundKey(a=20).pack_batch(numbers), numbers)
            PredicateIndex().insert_batch(numbers, ["<"] * count, numbers)
            PredicateIndex(int).match_batch(numbers[::-1])
            columns = {"s": [None, *words[1:].tolist()], "x": numbers, "n": numbers * 1.0}
            Rules("s TEXT, x REAL, n INTEGER").match_batch(columns)
        finally:
            sys.settrace(previous)
        return len(lines)

    assert lines_run(20_000) < 10_000
