"""OrderedIndex against a dict."""

import math
import operator
import random
from collections.abc import Callable, MutableMapping
from typing import Any

import numpy as np
import pytest

from streamdex import LimitError, OrderedIndex, Range, Stats, ordered_engines

FLOATS = [-math.inf, -1.7e308, -5e-324, 0.0, 5e-324, 2.0**53, 1.7e308, math.inf]
KEYS: dict[Any, list[Any]] = {
    int: [-(2**63), 2**63 - 1, *range(-60, 60)],
    "uint64": [2**63 - 1, 2**63, 2**64 - 1, *range(120)],
    float: [*FLOATS, *(n / 4 for n in range(-60, 60))],
    bytes: [b"", b"\0", b"\xff\xff", *(bytes([n % 3, n, 0][: n % 4]) for n in range(256))],
    str: ["", "\0", "é", "\uffff", "\U0001f600", "z" * 5000, *(f"{n:b}" for n in range(120))],
}
SETUPS = [{"key_type": key_type} for key_type in KEYS]
SETUPS += [{"engine": engine} for engine in ordered_engines()[1:]] + [{"summaries": True}]


def assert_same(view: Range | OrderedIndex, model: dict[Any, int]) -> None:
    items, values = sorted(model.items()), list(model.values())
    assert len(view) == len(model)
    assert list(view.items()) == items
    assert list(zip(reversed(view), reversed(view.values()), strict=True)) == items[::-1]
    assert list(zip(*(array.tolist() for array in view.to_arrays()), strict=True)) == items
    assert (view.first(), view.last()) == ((items[0], items[-1]) if items else (None, None))
    mean = pytest.approx(sum(values) / len(values)) if values else None
    expected = sum(values), min(values, default=None), max(values, default=None), mean
    assert (view.sum(), view.min(), view.max(), view.mean()) == expected
    assert view.stats() == Stats(len(values), *expected)


def between(key: Any, low: Any, high: Any, inclusive: tuple[bool, bool]) -> bool:
    above, below = (operator.le if included else operator.lt for included in inclusive)
    return (low is None or above(low, key)) and (high is None or below(key, high))


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_random_calls_agree_with_a_dict(setup: dict[str, Any]) -> None:
    rng, keys = random.Random(1), KEYS[setup.get("key_type", int)]
    index, model = OrderedIndex(**setup), {}
    for _ in range(150):
        batch, values = rng.choices(keys, k=8), rng.choices(range(-99, 99), k=8)
        index.insert_batch(batch, values)
        model.update(zip(batch, values, strict=True))

        a, b, c, d, e = rng.choices(keys, k=5)
        index[a] = model[a] = values[0]
        assert index.pop(b, None) == model.pop(b, None)
        assert index.setdefault(c, 7) == model.setdefault(c, 7)
        model[d] = model.get(d, 0) - 3
        assert index.add(d, -3) == model[d]
        assert (index.get(e), e in index) == (model.get(e), e in model)
        assert index.select(index.rank(d)) == (d, model[d])
        assert index.rank(e) == sum(key < e for key in model)

        batch = rng.choices(keys, k=4)
        found_values, found = index.get_batch(batch, default=-1)
        assert found_values.tolist() == [model.get(key, -1) for key in batch]
        assert found.tolist() == [key in model for key in batch]
        assert index.delete_batch(batch) == sum(model.pop(key, None) is not None for key in batch)

        low, high = (rng.choice([None, *rng.choices(keys, k=3)]) for _ in range(2))
        inclusive = rng.random() < 0.5, rng.random() < 0.5
        view = index.range(low, high, inclusive=inclusive)
        inside = {key: model[key] for key in model if between(key, low, high, inclusive)}
        assert_same(view, inside)
        assert all((key in view) == (key in inside) for key in (low, high, a, c))
        if rng.random() < 0.1:
            assert view.delete() == len(inside)
            model = {key: value for key, value in model.items() if key not in inside}
    assert_same(index, model)


@pytest.mark.parametrize("key_type", [int, "uint64", float])
def test_any_number_may_end_a_range(key_type: Any) -> None:
    keys = sorted(set(KEYS[key_type]))
    index = OrderedIndex(dict.fromkeys(keys, 0), key_type=key_type)
    ends = [*FLOATS, -2.5, -0.0, 3, 3.1, 2**53 - 1, 2**53 + 1, 2**63, 2**64, 10**400, -(10**400)]
    for end in ends:
        for inclusive in [(True, True), (False, False)]:
            for low, high in [(end, None), (None, end)]:
                expected = [key for key in keys if between(key, low, high, inclusive)]
                assert list(index.range(low, high, inclusive=inclusive)) == expected
    with pytest.raises(ValueError, match="NaN"):
        index.range(math.nan)


@pytest.mark.parametrize("key_type", [bytes, str])
def test_prefixes(key_type: type) -> None:
    keys = KEYS[key_type]
    index = OrderedIndex(dict.fromkeys(keys, 1), key_type=key_type)
    for prefix in keys[:12]:
        view = index.prefix(prefix)
        assert_same(view, {key: 1 for key in keys if key.startswith(prefix)})
        assert all((key in view) == key.startswith(prefix) for key in keys)
    with pytest.raises(TypeError, match="prefixes"):
        OrderedIndex().prefix(1)


def test_the_longest_keys_are_read_back_and_longer_ones_refused() -> None:
    model = {bytes([n]) * 65_535: n for n in range(5)}
    index = OrderedIndex(model, key_type=bytes)
    assert_same(index, model)
    assert index.select(-1) == max(model.items())
    assert b"x" * 65_536 not in index
    with pytest.raises(LimitError):
        index[b"x" * 65_536] = 1


def test_it_is_a_mutable_mapping() -> None:
    index = OrderedIndex([(3, 30), (1, 10), (2, 20), (4, 40)])
    assert isinstance(index, MutableMapping)
    assert index == {1: 10, 2: 20, 3: 30, 4: 40}
    assert index.keys() & {1, 9} == {1}
    assert list(reversed(index.keys())) == [4, 3, 2, 1]
    assert next(reversed(index.items())) == (4, 40)
    assert (index.popitem(), index.popitem(0)) == ((4, 40), (1, 10))
    assert repr(index.range(3)) == "<Range len=1 {3: 30}>"
    with pytest.raises(IndexError):
        index.select(2)
    index.clear()
    assert not index
    with pytest.raises(KeyError):
        index.popitem()


@pytest.mark.parametrize("key", [2, "1", None, 1.5, 2**64 + 1, math.nan, [1]])
def test_an_absent_or_impossible_key_is_a_key_error(key: Any) -> None:
    index = OrderedIndex({1: 1})
    assert key not in index
    for call in (index.__getitem__, index.__delitem__, index.pop, index.range().__getitem__):
        with pytest.raises(KeyError):
            call(key)


def test_float_keys_are_the_same_singly_and_in_batches() -> None:
    keys = np.random.default_rng(2).integers(2**64, size=2000, dtype=np.uint64).view(np.float64)
    keys = np.unique(np.append(keys[~np.isnan(keys)], FLOATS))
    index = OrderedIndex(dict.fromkeys(keys.tolist(), 1), key_type=float)
    assert index.get_batch(keys)[1].all()
    assert index.get_batch([-0.0])[1].all()
    assert np.array_equal(index.to_arrays()[0], keys)
    for store in (lambda: index.add(math.nan, 1), lambda: index.insert_batch([math.nan], [1])):
        with pytest.raises(ValueError, match="NaN"):
            store()


def test_values_keep_their_type() -> None:
    floats = OrderedIndex({1: 0.5, 2: math.nan, 3: 2}, value_type=float)
    assert floats.stats() == Stats(2, 2.5, 0.5, 2.0, 1.25)
    assert math.isnan(floats[2])
    assert OrderedIndex({0: 2**64 - 1}, value_type="uint64")[0] == 2**64 - 1
    large = OrderedIndex({0: 2**63 - 1, 1: 2**63 - 1})
    assert (large.max(), large.mean()) == (2**63 - 1, 2.0**63)
    with pytest.raises(LimitError):
        large.sum()


@pytest.mark.parametrize("make_key", [int, "{:05}".format])
@pytest.mark.parametrize("direction", [iter, reversed])
def test_iterators_see_deletions_ahead_and_behind(make_key: Callable, direction: Callable) -> None:
    keys = list(direction([make_key(n) for n in range(6000)]))
    index = OrderedIndex(dict.fromkeys(keys, 0), key_type=type(keys[0]))
    assert list(direction(index)) == keys
    following, seen = dict(zip(keys[::2], keys[1::2], strict=True)), []
    for key in direction(index):
        seen.append(key)
        del index[key], index[following[key]]
    assert seen == keys[::2]
    assert not index


def test_iterators_see_insertions_and_new_values() -> None:
    index, seen = OrderedIndex({0: 0, 10: 0}), []
    for key, value in index.items():
        seen.append((key, value))
        index.update({-1: 1, 5: 1, 10: 1, 11: 1})
    assert seen == [(0, 0), (5, 1), (10, 1), (11, 1)]


@pytest.mark.parametrize("spread", [100, 2**20, 2**63])
def test_the_last_of_equal_keys_wins_in_a_large_batch(spread: int) -> None:
    rng = np.random.default_rng(7)
    keys = rng.choice(rng.integers(-spread, spread - 3, 3000), 20_000) + rng.integers(
        3, size=20_000
    )
    index = OrderedIndex()
    index.insert_batch(keys, np.arange(len(keys)))
    assert index == {key: position for position, key in enumerate(keys.tolist())}


def test_a_batch_that_reaches_the_cap_says_how_far_it_got() -> None:
    index, keys = OrderedIndex(max_bytes=100_000), np.random.default_rng(8).permutation(100_000)
    with pytest.raises(LimitError) as caught:
        index.insert_batch(keys, keys)
    assert 0 < caught.value.applied == len(index)
    assert list(index) == sorted(keys[: len(index)])
    assert 0 < index.nbytes <= 100_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"key_type": list}, "key_type must be one of int, float"),
        ({"value_type": str}, "value_type"),
        ({"engine": "heap"}, "btree"),
        ({"engine": "btree\0x"}, "NUL"),
        ({"key_type": str, "engine": "trie"}, "unknown engine"),
        ({"max_bytes": 0}, "positive"),
    ],
)
def test_bad_options_are_named(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        OrderedIndex(**options)
