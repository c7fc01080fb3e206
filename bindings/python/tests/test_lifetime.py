"""Closing, threads, interrupts and exit: none may corrupt a handle or end the process."""

import gc
import itertools
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

from streamdex import CompoundKey, LimitError, OrderedIndex, PredicateIndex, Rules, Window

KEYS = np.arange(20_000)

# Each kind of handle, with a call that lasts.
HANDLES: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]] = {
    "ordered": (OrderedIndex, lambda index: index.insert_batch(KEYS, KEYS)),
    "strings": (lambda: OrderedIndex(key_type=str), lambda index: index.add("a", 1)),
    "predicates": (PredicateIndex, lambda index: index.match_batch(KEYS)),
    "rules": (lambda: Rules("x REAL"), lambda rules: rules.match_batch({"x": KEYS})),
    "window": (
        lambda: Window(1000, 100, expiry="background"),
        lambda window: window.add_batch(KEYS, KEYS, KEYS),
    ),
    "compound": (lambda: CompoundKey(a=32), lambda layout: layout.pack_batch(KEYS)),
}
every_handle = pytest.mark.parametrize(("make", "use"), HANDLES.values(), ids=HANDLES)


@every_handle
def test_a_closed_handle_refuses(make: Callable, use: Callable) -> None:
    with make() as handle:
        use(handle)
        assert not handle.closed
        assert "closed" not in repr(handle)
    handle.close()
    assert handle.closed
    assert repr(handle) == f"<{type(handle).__name__} closed>"
    with pytest.raises(ValueError, match=r"is closed$"):
        use(handle)


@every_handle
def test_dropping_frees_at_once(make: Callable, use: Callable) -> None:
    gc.disable()
    try:
        handle = make()
        use(handle)
        reference = weakref.ref(handle)
        del handle
        assert reference() is None
    finally:
        gc.enable()


def test_views_and_iterators_keep_an_index_and_notice_its_closing() -> None:
    assert list(OrderedIndex({1: 2}).range()) == [1]
    index = OrderedIndex({1: 1, 2: 2})
    view, keys = index.range(), iter(index)
    next(keys)
    index.close()
    assert repr(view) == "<Range closed>"
    for use in (lambda: next(keys), view.sum, view.delete, lambda: 1 in index, lambda: len(index)):
        with pytest.raises(ValueError, match="closed"):
            use()


@every_handle
def test_closing_under_other_threads(make: Callable, use: Callable) -> None:
    def work(handle: Any, started: threading.Barrier) -> None:
        use(handle)
        started.wait()
        while True:
            use(handle)

    with ThreadPoolExecutor(3) as pool:
        for _ in range(5):
            with make() as handle:
                started = threading.Barrier(4, timeout=60)
                workers = [pool.submit(work, handle, started) for _ in range(3)]
                started.wait()
            assert all("is closed" in str(worker.exception()) for worker in workers)


def test_threads_share_an_index() -> None:
    index = OrderedIndex()

    def work(thread: int) -> None:
        keys = KEYS * 4 + thread
        for _ in range(10):
            index.delete_batch(keys)
            index.insert_batch(keys, KEYS)
            assert np.array_equal(index.get_batch(keys)[0], KEYS)
            seen = list(itertools.islice(index, 50))
            assert seen == sorted(set(seen))
            for _ in range(50):
                index.add(-1, 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert (index.pop(-1), len(index), index.sum()) == (2000, 4 * len(KEYS), 4 * KEYS.sum())


def test_an_exception_in_a_batch_reaches_the_caller() -> None:
    def interrupted() -> Any:
        yield 5
        raise KeyboardInterrupt

    index = OrderedIndex({1: 1, 2: 2})
    with pytest.raises(KeyboardInterrupt):
        index.insert_batch(interrupted(), [0, 0])
    index[3] = 3
    assert list(index) == [1, 2, 3]


def run(program: str) -> str:
    prelude = "import signal, threading, numpy as np\nfrom streamdex import *\n"
    command = [sys.executable, "-c", prelude + program]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


def test_interrupts_arrive_and_leave_the_lock_free() -> None:
    program = """
index, keys = OrderedIndex(), np.arange(500)
def interrupt(*_):
    len(index)
    raise KeyboardInterrupt
signal.signal(signal.SIGALRM, interrupt)
for attempt in range(500):
    try:
        signal.setitimer(signal.ITIMER_REAL, 1e-5 + attempt * 1e-6)
        while True:
            index.insert_batch(keys, keys)
            index.popitem(), index.pop(3), index.range(9, 99).delete(), index.to_arrays()
    except KeyboardInterrupt:
        pass
other = threading.Thread(target=index.insert_batch, args=(keys, keys))
other.start()
other.join()
print(index == {key: key for key in range(500)})
"""
    assert run(program) == "True"


@pytest.mark.parametrize(
    ("make", "condition"),
    [
        (lambda: PredicateIndex(max_bytes=50_000), lambda id: (">", id)),
        (lambda: Rules("x REAL", max_bytes=50_000), lambda id: (f"x > {id}",)),
    ],
)
def test_a_condition_is_never_lost_to_its_replacement(make: Callable, condition: Callable) -> None:
    matcher = make()
    with pytest.raises(LimitError):
        any(matcher.insert(id, *condition(id)) for id in itertools.count())
    before = dict(matcher)
    with pytest.raises(ValueError, match="in use"):
        matcher.insert(0, *condition(99))
    with pytest.raises(TypeError, match="replace"):
        matcher[0] = before[1]
    with pytest.raises(ValueError, match=r"NaN|nan"):
        matcher.replace(0, *condition("nan" if isinstance(matcher, Rules) else np.nan))
    assert dict(matcher) == before


def test_python_exits_with_handles_open_and_in_use() -> None:
    program = """
keys = np.arange(200_000)
window, cycle = Window(1000, 100, expiry="background"), OrderedIndex(value_type=object)
cycle[1] = np.kept = cycle
def work():
    while True:
        window.clear()
        window.add_batch(keys, keys, keys)
        started.set()
started = threading.Event()
threading.Thread(target=work, daemon=True).start()
print(started.wait())
"""
    assert run(program) == "True"


def test_the_child_of_a_fork_can_use_what_other_threads_were_using() -> None:
    program = """
import os, warnings
warnings.simplefilter("ignore", DeprecationWarning)
keys, index, rules = np.arange(50_000), OrderedIndex(), Rules("x INTEGER")
rules.insert(1, "x < 5")
def repeat(work):
    while True:
        work()
        started.release()
def rewrite():
    index.delete_batch(keys), index.insert_batch(keys, keys)
started = threading.Semaphore(0)
for work in (rewrite, lambda: rules.match_batch({"x": keys}), lambda: rules.replace(2, "x > 9")):
    threading.Thread(target=repeat, args=(work,), daemon=True).start()
statuses = []
for _ in range(20):
    if (child := os.fork()) == 0:
        signal.alarm(100)
        index[-1] = 1
        rules.insert(3, "x = 4")
        rules.match_batch({"x": keys}), index.get_batch(keys)
        os._exit(len(index) not in (1, 50_001) or sorted(rules.match({"x": 4})) != [1, 3])
    statuses.append(os.waitpid(child, 0)[1])
    started.acquire()
print(set(statuses))
"""
    assert run(program) == "{0}"


def test_only_long_calls_release_the_gil() -> None:
    program = """
import sys, time
# The other thread can now run only when a call lets it.
sys.setswitchinterval(1000)
index, rules, turns = OrderedIndex(), Rules("x INTEGER"), []
rules.insert_batch(range(200_000), [f"x > {id}" for id in range(200_000)])
def take_turns():
    while True:
        turns.append(None)
        time.sleep(0)
threading.Thread(target=take_turns, daemon=True).start()
before = len(turns)
for key in range(100_000):
    index[key] = index.get(key, 0)
assert len(turns) == before
for call in (index.sum, lambda: rules.match({"x": 10**6}), lambda: index.get_batch(range(999))):
    before = len(turns)
    while len(turns) == before:
        call()
"""
    assert run(program) == ""


def test_a_match_sees_one_form_of_a_rule_that_is_being_replaced() -> None:
    rules, is_over = Rules("x INTEGER"), threading.Event()
    rules.insert(1, "x < 10000")

    def edit() -> None:
        for text in itertools.cycle(["x >= 10000", "x < 10000"]):
            if rules.replace(1, text) and is_over.is_set():
                return

    with ThreadPoolExecutor(3) as pool:
        editor = pool.submit(edit)
        try:
            counts = set(pool.map(lambda _: len(rules.match_batch({"x": KEYS}).ids), range(60)))
        finally:
            is_over.set()
        editor.result()
    assert counts == {10_000}
