"""Measures the package beside its Python peers, and prints the tables of its performance page."""

import gc
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd
from intervaltree import IntervalTree
from sortedcontainers import SortedDict

from streamdex import OrderedIndex, PredicateIndex, Rules

ROUNDS = 5
KEYS = 1_000_000
INTERVALS = 100_000
RULES = 100_000
SYMBOLS = 5000
CALLS = 20_000

rng = np.random.default_rng(1)


def race(items: int, *contenders: Callable[[], Any]) -> tuple[list[float], list[Any]]:
    """The median seconds per item of each contender, taking turns, and its last answer."""
    times: list[list[float]] = [[] for _ in contenders]
    answers: list[Any] = [None] * len(contenders)
    for _ in range(ROUNDS):
        for i, contender in enumerate(contenders):
            answers[i] = None
            start = time.perf_counter()
            answers[i] = contender()
            times[i].append((time.perf_counter() - start) / items)
    return list(map(statistics.median, times)), answers


def agree(ours: object, *peers: object) -> None:
    if any(peer != ours for peer in peers):
        raise SystemExit("the answers differ")


def duration(seconds: float) -> str:
    unit, scale = ("ns", 1e9) if seconds < 1e-6 else ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3)
    return f"{figure(seconds * scale)} {unit}"


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"


def compared(ours: float, *peers: float) -> list[str]:
    return [duration(ours), *(f"{duration(peer)} ({figure(peer / ours)}x)" for peer in peers)]


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"### {title}\n")
    for cells in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


class Intervals:
    """The same half-open intervals in all three, with their positions as ids."""

    def __init__(self, lows: np.ndarray, highs: np.ndarray) -> None:
        self.ours = PredicateIndex()
        self.ours.insert_batch(np.arange(len(lows)), "[)", lows, highs)
        self.tree = IntervalTree.from_tuples(
            zip(lows.tolist(), highs.tolist(), range(len(lows)), strict=True)
        )
        self.frame = pd.IntervalIndex.from_arrays(lows, highs, closed="left")

    @classmethod
    def overlapping(cls, matches: int) -> "Intervals":
        lows = rng.uniform(0, INTERVALS, INTERVALS)
        return cls(lows, lows + rng.uniform(0, 2 * matches, INTERVALS))

    @classmethod
    def bins(cls) -> "Intervals":
        edges = np.sort(rng.uniform(0, INTERVALS, INTERVALS + 1))
        return cls(edges[:-1], edges[1:])


def batch_match(name: str, intervals: Intervals) -> list[str]:
    values = rng.uniform(0, INTERVALS, CALLS)
    listed = values.tolist()
    times, (matches, sets, positions) = race(
        CALLS,
        lambda: intervals.ours.match_batch(values),
        lambda: list(map(intervals.tree.at, listed)),
        lambda: intervals.frame.get_indexer_for(values),
    )
    by_value = [set(ids.tolist()) for ids in np.split(matches.ids, matches.offsets[1:-1])]
    agree(by_value, [{interval.data for interval in found} for found in sets])
    by_position = np.split(positions[positions >= 0], matches.offsets[1:-1])
    agree(by_value, [set(ids.tolist()) for ids in by_position])
    return [name, *compared(*times)]


def batch_insert(name: str, keys: np.ndarray, batches: int = 1) -> list[str]:
    values = rng.integers(1000, size=len(keys))
    arrays = list(zip(np.split(keys, batches), np.split(values, batches), strict=True))
    lists = [(keys.tolist(), values.tolist()) for keys, values in arrays]

    def ours() -> OrderedIndex:
        index = OrderedIndex()
        for batch in arrays:
            index.insert_batch(*batch)
        return index

    def theirs() -> SortedDict:
        peer = SortedDict()
        for batch in lists:
            peer.update(zip(*batch, strict=True))
        return peer

    times, (index, peer) = race(len(keys), ours, theirs)
    agree(list(index.items()), list(peer.items()))
    return [name, *compared(*times)]


def range_sum(width: int, index: OrderedIndex, peer: SortedDict) -> list[str]:
    keys, count = peer.keys(), min(KEYS // width, 2000)
    starts = rng.integers(len(keys) - width, size=count).tolist()
    ranges = [(keys[start], keys[start + width - 1]) for start in starts]
    times, answers = race(
        count,
        lambda: [index.range(low, high).sum() for low, high in ranges],
        lambda: [sum(map(peer.__getitem__, peer.irange(low, high))) for low, high in ranges],
    )
    agree(*answers)
    return [f"{width:,}", *compared(*times)]


def single_ordered_calls(index: OrderedIndex, peer: SortedDict) -> Iterable[list[str]]:
    stored = rng.choice(index.to_arrays()[0], CALLS).tolist()
    fresh = [key + 1 for key in set(stored)]

    def insert_and_delete(mapping: Any) -> int:
        for key in fresh:
            mapping[key] = 1
        return sum(mapping.pop(key) for key in fresh)

    for name, items, work in [
        ("`index[key]`", CALLS, lambda mapping: [mapping[key] for key in stored]),
        ("Insert a key and pop it", len(fresh), insert_and_delete),
        ("One step of `items()`", len(index), lambda mapping: deque(mapping.items(), 1)),
    ]:
        times, answers = race(items, lambda work=work: work(index), lambda work=work: work(peer))
        agree(*answers)
        yield [name, *compared(*times)]


def single_predicate_calls(intervals: Intervals) -> Iterable[list[str]]:
    values = rng.uniform(0, INTERVALS, 2000).tolist()
    ours, tree, frame = intervals.ours, intervals.tree, intervals.frame
    times, answers = race(
        len(values),
        lambda: [len(ours.match(x)) for x in values],
        lambda: [len(tree.at(x)) for x in values],
        lambda: [np.count_nonzero(frame.contains(x)) for x in values],
    )
    agree(*answers)
    yield ["Match a value", *compared(*times)]

    def change_ours() -> None:
        for x in values:
            ours.insert(INTERVALS, "[)", x, x + 10)
            ours.delete(INTERVALS)

    def change_tree() -> None:
        for x in values:
            tree.addi(x, x + 10)
            tree.removei(x, x + 10)

    times, _ = race(len(values), change_ours, change_tree)
    agree(len(ours), len(tree))
    yield ["Insert an interval and delete it", *compared(*times), "immutable"]


def rule_calls() -> Iterable[list[str]]:
    symbols, lows = rng.integers(SYMBOLS, size=RULES), rng.uniform(0, 50, RULES)
    texts = [
        f"symbol = 'S{symbol}' AND price BETWEEN {low:.2f} AND {low + 50:.2f}"
        for symbol, low in zip(symbols, lows, strict=True)
    ]

    def insert() -> Rules:
        rules = Rules("symbol TEXT, price REAL")
        for id, text in enumerate(texts):
            rules.insert(id, text)
        return rules

    (seconds,), (rules,) = race(RULES, insert)
    yield ["`insert`", duration(seconds)]

    names = [f"S{symbol}" for symbol in rng.integers(SYMBOLS, size=CALLS)]
    frame = pd.DataFrame({"symbol": names, "price": rng.uniform(0, 100, CALLS)})
    events = frame.to_dict("records")
    times, (singly, matches) = race(
        CALLS, lambda: list(map(rules.match, events)), lambda: rules.match_batch(frame)
    )
    agree(list(map(len, singly)), np.diff(matches.offsets).tolist())
    yield ["`match`", duration(times[0])]
    yield ["`match_batch`, per row of a `DataFrame`", duration(times[1])]


def main() -> None:
    # As timeit does. Collections would otherwise fall mostly on the peers.
    gc.disable()
    packages = ("cffi", "numpy", "pandas", "intervaltree", "sortedcontainers")
    print(f"Python {python_version()}, {', '.join(f'{p} {version(p)}' for p in packages)}.\n")

    workloads = {f"About {n}": Intervals.overlapping(n) for n in (1, 10, 100)}
    workloads["1, from sorted disjoint bins"] = Intervals.bins()
    peers = ["streamdex", "intervaltree", "pandas"]
    rows = (batch_match(*workload) for workload in workloads.items())
    table("Batch match, per value", ["Matches per value", *peers], rows)
    table("Single predicate calls", ["Call", *peers], single_predicate_calls(workloads["About 10"]))

    keys, values = 2 * rng.integers(2**60, size=KEYS), rng.integers(1000, size=KEYS)
    peers = ["streamdex", "sortedcontainers"]
    rows = [
        batch_insert("Random, one batch", keys),
        batch_insert("Random, 100 batches", keys, 100),
        batch_insert("Ascending, one batch", np.sort(keys)),
    ]
    table("Batch insert, per key", ["Keys", *peers], rows)

    index, peer = OrderedIndex(), SortedDict(zip(keys.tolist(), values.tolist(), strict=True))
    index.insert_batch(keys, values)
    rows = (range_sum(width, index, peer) for width in (10, 100, 1000, 10_000, 100_000))
    table("Range sum", ["Keys in the range", *peers], rows)
    table("Single ordered calls", ["Call", *peers], single_ordered_calls(index, peer))
    table("Rules", ["Call", "streamdex"], rule_calls())


if __name__ == "__main__":
    main()
