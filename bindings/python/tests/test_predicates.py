"""PredicateIndex against Python's own comparisons."""

import math
import random
from decimal import Decimal
from typing import Any

import numpy as np
import pytest

from streamdex import Predicate, PredicateIndex, predicate_engines

MEANINGS = {
    "<": lambda x, a, b: x < a,
    "<=": lambda x, a, b: x <= a,
    ">": lambda x, a, b: x > a,
    ">=": lambda x, a, b: x >= a,
    "==": lambda x, a, b: x == a,
    "!=": lambda x, a, b: x != a,
    "[]": lambda x, a, b: a <= x <= b,
    "()": lambda x, a, b: a < x < b,
    "[)": lambda x, a, b: a <= x < b,
    "(]": lambda x, a, b: a < x <= b,
}
NUMBERS = {
    int: [-(2**63), 2**53, 2**53 + 1, 2**63 - 1, *range(-9, 9)],
    float: [-math.inf, -0.0, math.inf, *(n / 2 for n in range(-9, 9))],
}


@pytest.mark.parametrize("engine", predicate_engines())
@pytest.mark.parametrize("attribute_type", NUMBERS)
def test_matches_agree_with_a_scan(engine: str, attribute_type: type) -> None:
    rng, numbers = random.Random(3), NUMBERS[attribute_type]
    index, model = PredicateIndex(attribute_type, engine=engine), {}
    rows = [
        (id, rng.choice(list(MEANINGS)), *sorted(rng.choices(numbers, k=2)))
        for id in [2**64 - 1, *range(1500)]
    ]
    for id, op, a, b in rows:
        model[id] = Predicate(op, a, b if op[0] in "[(" else None)
    index.insert_batch(*zip(*rows[:1000], strict=True))
    for id, *_ in rows[1000:]:
        index.insert(id, *model[id])
    deleted = rng.sample(list(model), 200)
    for id in deleted[:100]:
        index.delete(id)
    assert index.delete_batch(deleted) == 100
    model = {id: predicate for id, predicate in model.items() if id not in deleted}
    assert index == model

    expected = [
        sorted(i for i, (op, a, b) in model.items() if MEANINGS[op](x, a, b)) for x in numbers
    ]
    matches = index.match_batch(numbers)
    assert [sorted(ids) for ids in np.split(matches.ids, matches.offsets[1:-1])] == expected
    assert matches.rows.tolist() == [row for row, ids in enumerate(expected) for _ in ids]
    assert [sorted(index.match(x)) for x in numbers] == expected
    assert [index.count(x) for x in numbers] == list(map(len, expected))


def test_an_answer_of_any_size_follows_any_other() -> None:
    index = PredicateIndex(int)
    index.insert_batch(np.arange(5000), "<", np.arange(5000))
    for x in (5000, -1, 4990, 0):
        assert sorted(index.match(x)) == list(range(x + 1, 5000))
    for x in (5000, -1, 4990, 0):
        assert sorted(index.match_batch([x]).ids) == list(range(x + 1, 5000))


@pytest.mark.parametrize("attribute_type", NUMBERS)
def test_a_domain_and_a_segment_size_reach_the_library(attribute_type: type) -> None:
    index = PredicateIndex(attribute_type, engine="cei", domain=(-64, 64), segment_size=8)
    index.insert(1, "[]", 0, 100)
    assert [index.match(x) for x in (-1, 5, 99)] == [[], [1], [1]]
    with pytest.raises(ValueError, match="domain"):
        PredicateIndex(attribute_type, engine="cei", domain=(64, -64))
    with pytest.raises(ValueError, match="segment"):
        PredicateIndex(attribute_type, engine="cei", domain=(-64, 64), segment_size=-8)


def test_ranges_and_nan() -> None:
    index = PredicateIndex()
    index.insert_batch([1, 2, 3], np.array(["()", "!=", ">"]), [0, 7, 9], [5, math.nan, 0])
    assert sorted(index.match_range(5, 9.5)) == [2, 3]
    assert index.match_range(7, 7) == index.match(math.nan) == []


def test_an_id_in_use_or_unknown() -> None:
    index = PredicateIndex()
    index.insert(1, "<", 5)
    with pytest.raises(ValueError, match="id 1 is already in use"):
        index.insert(1, ">", 5)
    with pytest.raises(ValueError, match="id 1 is already in use") as caught:
        index.insert_batch([2, 1, 3], "<", [0, 0, 0])
    assert caught.value.applied == 1
    assert sorted(index) == [1, 2]
    for id in (9, -1, "1"):
        assert id not in index
        with pytest.raises(KeyError):
            del index[id]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ((1, "~", 5), ValueError, "operator must be one of '<'"),
        ((1, "[]", 5), TypeError, "two bounds"),
        ((1, "[]", 5, 4), ValueError, "."),
        ((1, "<", math.nan), ValueError, "NaN"),
        ((1, "<", 2**53 + 1), ValueError, "exactly"),
        ((-1, "<", 5), OverflowError, "id -1"),
    ],
)
def test_bad_predicates(arguments: tuple[Any, ...], error: type, cause: str) -> None:
    index = PredicateIndex()
    with pytest.raises(error, match=cause):
        index.insert(*arguments)
    with pytest.raises(error, match=cause):
        index.insert_batch(*([argument] for argument in arguments))
    assert not index


def test_a_spare_bound_is_refused() -> None:
    with pytest.raises(TypeError, match="one bound"):
        PredicateIndex().insert(1, "<", 5, 6)


def test_deleting_while_iterating() -> None:
    index, seen = PredicateIndex(), []
    index.insert_batch(range(100), "<", range(100))
    for id, predicate in index.items():
        seen.append(predicate.a // 2)
        del index[id], index[id ^ 1]
    assert sorted(seen) == list(range(50))


def test_a_batch_of_ranges_is_each_range_in_turn() -> None:
    index, lows = PredicateIndex(int), np.arange(-5, 1000)
    index.insert_batch(range(300), "[)", range(0, 900, 3), range(7, 907, 3))
    matches = index.match_range_batch(lows, lows + 4)
    found = [sorted(ids) for ids in np.split(matches.ids, matches.offsets[1:-1])]
    assert found == [[i for i in range(300) if low - 7 < 3 * i <= low + 4] for low in lows]


def test_replacing_and_decimals() -> None:
    index = PredicateIndex()
    assert (index.replace(1, "<", 5), index.replace(1, "==", 19.99)) == (False, True)
    assert (index.match(4), index.match(Decimal("19.99"))) == ([], [1])


@pytest.mark.parametrize("attribute_type", NUMBERS)
def test_an_operator_with_one_bound_skips_a_gap(attribute_type: type) -> None:
    for highs in ([None, 5], np.array([math.nan, 5]), np.ma.array([0, 5], mask=[1, 0])):
        index = PredicateIndex(attribute_type)
        index.insert_batch([1, 2], [">", "[]"], [0, 3], highs)
        assert index == {1: Predicate(">", 0), 2: Predicate("[]", 3, 5)}
