"""Window against lists of values, and CompoundKey."""

import math
import random
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

from streamdex import CompoundKey, LimitError, Window

COMBINATIONS = {
    "replace": lambda values: values[-1],
    "sum": sum,
    "min": min,
    "max": max,
    "count": len,
    "mean": fmean,
}


@pytest.mark.parametrize("expiry", ["bulk", "incremental", "background"])
@pytest.mark.parametrize("combine", COMBINATIONS)
def test_a_stream_agrees_with_a_model(combine: Any, expiry: Any) -> None:
    rng, window = random.Random(5), Window(50, 10, combine=combine, expiry=expiry, group_bits=2)
    added: dict[tuple[int, int], list[int]] = {}
    latest, late = -100, 0
    assert window.span is None
    window.advance(latest)
    for now in range(-100, 100, 7):
        rows = [(now - rng.randrange(70), rng.randrange(12), rng.randint(-9, 9)) for _ in range(40)]
        in_time = []
        for time, key, value in rows:
            latest = max(latest, time)
            start = latest // 10 * 10 - 40
            in_time.append(time >= start)
            added.setdefault((time // 10 * 10, key), []).append(value)
        if now % 2:
            assert [window.add(*row) for row in rows] == in_time
        else:
            assert window.add_batch(*zip(*rows, strict=True)).tolist() == in_time
        late += in_time.count(False)

        live = [(*at, COMBINATIONS[combine](added[at])) for at in sorted(added) if at[0] >= start]
        assert (window.span, window.late, len(window)) == ((start, start + 49), late, len(live))
        assert np.allclose(list(window), live)
        view = window.range(4, 7, first=start + 15)
        part = [entry for entry in live if entry[0] >= start + 10 and 4 <= entry[1] <= 7]
        assert np.allclose(np.column_stack(view.to_arrays()), part)
        assert (len(view), view.sum()) == (len(part), pytest.approx(sum(e[2] for e in part)))
        greatest = {time: max(e[2] for e in part if e[0] == time) for time, _, _ in part}
        assert {time: stats.max for time, stats in view.slides().items()} == pytest.approx(greatest)


@pytest.mark.parametrize("expiry", ["bulk", "incremental", "background"])
def test_every_value_is_kept_with_its_time(expiry: Any) -> None:
    window = Window(20, 10, expiry=expiry)
    window.add_batch([3, 1, 3, 12], [7, 7, 7, 5], [10, 20, 30, 40])
    assert list(window) == [(1, 7, 20), (3, 7, 10), (3, 7, 30), (12, 5, 40)]
    assert (len(window), window.sum(), window.range(first=2, last=11).sum()) == (4, 100, 40)
    assert {time: stats.sum for time, stats in window.slides().items()} == {0: 60, 10: 40}
    window.advance(20)
    assert list(window) == [(12, 5, 40)]


def test_a_stray_loses_nothing() -> None:
    window = Window(3600, 60)
    times = [*range(1000, 1020), 1_020_000, *range(1020, 1040)]
    assert window.add_batch(times, [0] * 41, [1] * 41).all()
    assert (window.sum(), window.strays, window.late) == (40, 1, 0)


def window_with_runs() -> Window:
    """It holds 0 to 14999 in the order of iteration, 5,000 under each of three times."""
    window = Window(20, 10)
    window.add_batch(np.repeat([5, 6, 15], 5000), [7] * 15_000, range(15_000))
    return window


@pytest.mark.parametrize("period", [1, 2, 16, 17, 3000, 20_000])
def test_values_that_share_a_time_and_key_come_once_each(period: int) -> None:
    window, seen = window_with_runs(), []
    assert window.to_arrays()[2].tolist() == list(range(15_000))
    for _, _, value in window:
        seen.append(value)
        if len(seen) % period == 0:
            window.add(0, 0, -1)  # Behind the iterator.
    assert seen == list(range(15_000))


def test_iteration_sees_what_is_added_to_a_run_and_skips_one_that_expires() -> None:
    window, seen = window_with_runs(), []
    for _, _, value in window:
        seen.append(value)
        if value == 4999:
            window.add(5, 7, -1)
        elif value == 7000:
            window.advance(20)
        elif value == 12_000:
            window.clear()
    assert seen == [*range(5000), -1, *range(5000, 7001), *range(10_000, 12_001)]


def test_many_slides_and_the_greatest_key() -> None:
    window = Window(1000, 1, value_type=float)
    window.add_batch(range(200), [2**64 - 1] * 200, np.arange(200) / 2)
    assert list(window) == [(time, 2**64 - 1, time / 2) for time in range(200)]
    assert [stats.sum for stats in window.slides().values()] == [time / 2 for time in range(200)]
    assert repr(window.range(last=9)) == "<WindowRange len=10>"
    window.clear()
    assert (list(window), window.slides(), window.span, window.mean()) == ([], {}, None, None)


def test_advancing_while_iterating_skips_what_expired() -> None:
    window, seen = Window(3, 1), []
    window.add_batch([0, 0, 1, 2, 2], [1, 2, 1, 1, 2], [0] * 5)
    for time, key, _ in window:
        seen.append((time, key))
        window.advance(4)
    assert seen == [(0, 1), (2, 1), (2, 2)]


def test_errors() -> None:
    with pytest.raises(ValueError, match="multiple"):
        Window(10, 3)
    with pytest.raises(ValueError, match="combine must be one of"):
        Window(10, 5, combine="median")
    with pytest.raises(NotImplementedError, match="incremental"):
        Window(10, 5, key_type=int, combine="sum", expiry="incremental")
    window = Window(10, 5, combine="sum")
    with pytest.raises(OverflowError, match="key -1"):
        window.add(0, -1, 0)
    with pytest.raises(ValueError, match="times has 1, keys has 2"):
        window.add_batch([0], [0, 0], [0, 0])
    with pytest.raises(LimitError) as caught:
        window.add_batch([0, 0], [0, 0], [2**62, 2**62])
    assert (caught.value.applied, window.sum()) == (1, 2**62)


@pytest.mark.parametrize("widths", [{"a": 64}, {"a": 1, "b": 63}, {"a": 3, "b": 5, "c": 7}])
def test_compound_keys_are_the_same_singly_and_in_batches(widths: dict[str, int]) -> None:
    rng, layout = random.Random(6), CompoundKey(**widths)
    rows = sorted(tuple(map(rng.getrandbits, widths.values())) for _ in range(100))
    keys = [layout.pack(*row) for row in rows]
    assert keys == sorted(keys)
    assert [layout.unpack(key) for key in keys] == rows
    assert layout.pack_batch(*zip(*rows, strict=True)).tolist() == keys
    assert list(zip(*layout.unpack_batch(keys), strict=True)) == rows


def test_compound_ranges_and_errors() -> None:
    layout = CompoundKey(road=4, car=8)
    assert repr(layout) == "<CompoundKey road=4 car=8>"
    assert (layout.range(), layout.range(1)) == ((0, 4095), (256, 511))
    for refused, cause in [
        (lambda: layout.pack(1, 256), "car"),
        (lambda: layout.pack_batch([1, 16], [0, 0]), "road"),
        (lambda: layout.pack_batch([1, 1], [0]), "length"),
        (lambda: layout.pack(1), "fields"),
        (lambda: layout.unpack_batch([4096]), "key"),
        (lambda: CompoundKey(a=60, b=5), "64"),
    ]:
        with pytest.raises(ValueError, match=cause):
            refused()


def test_a_mean_of_huge_values_is_finite() -> None:
    window = Window(60, 60, value_type=float, combine="mean")
    window.add_batch([0, 0, 0], [1, 1, 2], [1.5e308] * 3)
    assert window.mean() == 1.5e308


def test_opposite_infinities_under_one_key_are_not_missing() -> None:
    window = Window(60, 60, value_type=float, combine="sum")
    window.add_batch([0, 0, 0], [1, 1, 2], [math.inf, -math.inf, 5.0])
    assert math.isnan(window.sum())
    assert window.stats().count == 2


@pytest.mark.parametrize("key_type", [str, bytes, int, float])
def test_each_key_s_statistics_are_those_of_pandas(key_type: type) -> None:
    rng = np.random.default_rng(9)
    make = {bytes: lambda n: bytes([n + 10]), float: lambda n: n / 2}.get(key_type, key_type)
    keys = [make(n) for n in rng.integers(-10, 10, 500).tolist()] + [make(99)]
    rows = pd.DataFrame({"time": range(501), "key": keys, "value": rng.normal(size=501)})
    window = Window(300, 10, key_type=key_type, value_type=float)
    window.add_batch(rows["time"], rows["key"], rows["value"])
    live = rows[rows["time"] >= 210]
    names = ["count", "sum", "min", "max", "mean", "var", "std"]
    expected = live.groupby("key")["value"].agg(names).reset_index()
    pd.testing.assert_frame_equal(pd.DataFrame(window.groups()), expected)
    assert pl.DataFrame(window.groups())["key"].to_list() == expected["key"].tolist()
    assert sorted(window) == sorted(live.itertuples(index=False, name=None))

    values, view = live["value"][live["key"] == make(3)], window[make(3)]
    figures = view.mean(), view.var(), view.std(), view.quantile(0.9), window.quantile(0.5)
    wanted = values.mean(), values.var(), values.std(), values.quantile(0.9), live["value"].median()
    assert figures == pytest.approx(wanted)
    for by in names[:5]:
        for lowest in (False, True):
            top = expected.sort_values([by, "key"], ascending=[lowest, True]).head(3)
            pairs = zip(top["key"], map(pytest.approx, top[by]), strict=True)
            assert window.top(3, by, lowest=lowest) == list(pairs)


def test_the_view_of_a_key_is_live_and_is_of_that_key_alone() -> None:
    window = Window(10, 1, key_type=str)
    view = window["a"]
    assert (len(view), view.mean(), view.var(), view.quantile(0.5)) == (0, None, None, None)
    window.add_batch([0, 1, 2], ["a", "ab", "a"], [1, 10, 3])
    assert (list(view), view.sum(), window.prefix("a").sum()) == ([(0, "a", 1), (2, "a", 3)], 4, 14)
    assert [it in window for it in ("ab", "b", 5, (1, "ab", 10))] == [True, False, False, True]
    assert [it in view for it in ("a", "ab", 5, (2, "a", 3))] == [True, False, False, True]
    assert [key in window.range(first=2) for key in ("a", "ab")] == [True, False]
    assert window.range("a", "a", first=1).sum() == 3
    window.advance(10)
    assert (view.sum(), view.var()) == (3, None)
    with pytest.raises(ValueError, match="from 0 to 1"):
        view.quantile(2)
    with pytest.raises(TypeError, match="key must be str"):
        window[1]


def test_only_advancing_moves_time_if_asked() -> None:
    window = Window(10, 1, advance_only=True)
    window.add_batch(range(100), [0] * 100, [1] * 100)
    window.advance(50)
    assert window.sum() == 59


def test_groups_outlive_a_sum_that_is_too_large() -> None:
    window = Window(10, 1)
    window.add_batch([0] * 5, [1, 1, 1, 1, 2], [2**62] * 4 + [3])
    assert [window.groups()[name].tolist() for name in ("sum", "max")] == [[2**64, 3], [2**62, 3]]
