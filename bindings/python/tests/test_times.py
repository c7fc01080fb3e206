"""Times as keys, as bounds and in windows."""

from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from streamdex import LimitError, OrderedIndex, Predicate, PredicateIndex, Window

TIMES = [datetime(1969, 12, 31, 23, 59, 59, 999_000), datetime(2026, 3, 29, 1, 30)]
IN_UTC = [time.replace(tzinfo=timezone.utc) for time in TIMES]
IN_PARIS = pd.Series(IN_UTC).dt.tz_convert("Europe/Paris")
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        *((form(TIMES), TIMES) for form in (list, pd.Series, pd.Index, pl.Series, pa.array)),
        *((np.array(TIMES, unit), TIMES) for unit in ("M8[ms]", "M8[ns]", ">M8[us]")),
        *((form(IN_PARIS), IN_UTC) for form in (list, pd.Series, pd.Index, pl.Series, pa.array)),
        (pa.array(IN_PARIS).dictionary_encode(), IN_UTC),
        (IN_PARIS.convert_dtypes(dtype_backend="pyarrow"), IN_UTC),
    ],
)
def test_every_form_of_time_is_the_same_instant(column: Any, expected: list[datetime]) -> None:
    index = OrderedIndex(key_type=datetime)
    index.insert_batch(column, [0, 1])
    assert list(index) == expected
    assert [index[time] for time in (*TIMES, *IN_PARIS, *np.array(TIMES, "M8[ns]"))] == [0, 1] * 3
    assert np.array_equal(index.to_arrays()[0], np.array(TIMES, "M8[us]"))


def test_the_whole_range_of_datetime_and_ends_between_microseconds() -> None:
    times = [datetime.min, *TIMES, datetime.max]
    index, nano = OrderedIndex(dict.fromkeys(times, 0), key_type=datetime), pd.Timedelta(1)
    assert list(index) == times
    assert list(index.range(pd.Timestamp(TIMES[0]) + nano, date(2027, 1, 1))) == TIMES[1:]
    assert list(index.range(np.datetime64("1969"), pd.Timestamp(TIMES[1]) - nano)) == TIMES[:1]


@pytest.mark.parametrize(
    ("time", "error", "cause"),
    [
        (pd.Timestamp(1), ValueError, "nanoseconds"),
        (pd.NaT, ValueError, "NaT"),
        (np.datetime64(2**62, "s"), OverflowError, "64 bits"),
        (5, TypeError, "must be a datetime"),
    ],
)
def test_what_cannot_be_a_key(time: Any, error: type, cause: str) -> None:
    index = OrderedIndex(key_type=datetime)
    with pytest.raises(error, match=cause):
        index[time] = 1
    with pytest.raises(error, match=cause):
        index.insert_batch(np.array([time]), [1])
    assert time not in index


def test_predicates() -> None:
    index = PredicateIndex(datetime, engine="cei", domain=tuple(TIMES), segment_size=999 * HOUR)
    index.insert(1, "[)", *IN_PARIS)
    index.insert_batch([2], ">=", np.array(TIMES[1:], "M8[s]"))
    assert index == index.copy() == {1: Predicate("[)", *IN_UTC), 2: Predicate(">=", IN_UTC[1])}
    assert [index.match(time) for time in TIMES] == [[1], [2]]
    assert index.match(pd.NaT) == []
    matches = index.match_batch(pd.Series([TIMES[1], None, TIMES[0]]))
    assert (matches.rows.tolist(), matches.ids.tolist()) == ([0, 2], [2, 1])
    assert index.match_batch(pl.Series([None, TIMES[0]])).rows.tolist() == [1]


@pytest.mark.parametrize("length", [lambda length: length, pd.Timedelta, np.timedelta64])
def test_a_window(length: Callable) -> None:
    window, start = Window(length(HOUR), length(MINUTE), key_type=str), datetime(2026, 1, 1)
    times = pd.date_range(start, periods=120, freq="min") + pd.Timedelta(999)
    assert window.add_batch(times, ["a"] * 120, range(120)).all()
    assert window.span == (start + HOUR, start + 2 * HOUR - timedelta(microseconds=1))
    assert next(iter(window)) == (start + HOUR, "a", 60)
    assert window.range(first=times[118], last=times[119]).sum() == 118 + 119
    assert list(window.slides()) == [start + n * MINUTE for n in range(60, 120)]
    assert window.to_arrays()[0].dtype == "M8[us]"
    assert not window.add(np.datetime64(start), "a", 0)
    window.advance(start + 3 * HOUR)
    assert (len(window), window.late) == (0, 1)


def test_times_and_integers_do_not_mix() -> None:
    for refused in [
        lambda: Window(HOUR, 60),
        lambda: Window(HOUR, MINUTE).add(5, 0, 0),
        lambda: Window(3600, 60).add(TIMES[0], 0, 0),
        lambda: Window(3600, 60).add_batch(np.array(TIMES, "M8[ns]"), [0, 0], [0, 0]),
    ]:
        with pytest.raises(TypeError, match="must"):
            refused()


def test_a_refused_time_leaves_no_zone() -> None:
    index, alerts = OrderedIndex({TIMES[0]: 0}, key_type=datetime), PredicateIndex(datetime)
    alerts.insert(1, "<", TIMES[0])
    for refused in [
        lambda: index.update({IN_UTC[1]: 0.5}),
        lambda: index.insert_batch(IN_UTC, [1]),
        lambda: alerts.insert(1, "<", IN_UTC[1]),
        lambda: alerts.insert_batch([1], "<", IN_UTC[1:]),
    ]:
        with pytest.raises(ValueError, match=r"whole|length|in use"):
            refused()
    assert list(index) == [alerts[1].a] == TIMES[:1]


def test_a_batch_that_stores_no_zoned_time_leaves_no_zone() -> None:
    window, alerts = Window(HOUR, MINUTE), PredicateIndex(datetime)
    window.advance(TIMES[1])
    assert not window.add_batch(IN_UTC[:1], [0], [0]).any()
    alerts.insert_batch([1], "<", TIMES[:1], IN_PARIS[:1])
    assert (window.span[0].tzinfo, alerts[1].a) == (None, TIMES[0])


@pytest.mark.parametrize("value_type", [int, object])
def test_a_batch_that_a_full_index_refuses_leaves_no_zone(value_type: type) -> None:
    index = OrderedIndex(key_type=datetime, value_type=value_type, max_bytes=20_000)
    times = pd.date_range(TIMES[0], periods=9999, freq="min")
    with pytest.raises(LimitError):
        index.insert_batch(times, range(9999))
    with pytest.raises(LimitError) as caught:
        index.insert_batch(times[len(index) :][:1].tz_localize("UTC"), [0])
    assert (caught.value.applied, index.first()) == (0, (TIMES[0], 0))


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_a_gap_hides_no_nanoseconds(column: Callable) -> None:
    with pytest.raises(ValueError, match="nanoseconds"):
        PredicateIndex(datetime).match_batch(column(np.array(["NaT", 500], "M8[ns]")))


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_times_that_are_values_keep_their_zone(column: Callable) -> None:
    index = OrderedIndex(value_type=object)
    index.insert_batch([0, 1], column(IN_PARIS))
    assert [time.isoformat() for time in index.values()] == [it.isoformat() for it in IN_PARIS]


def test_a_time_that_no_datetime_can_hold_comes_back() -> None:
    far = np.datetime64("20000-01-01")
    assert OrderedIndex({far: 1}, key_type=datetime).popitem() == (far, 1)
