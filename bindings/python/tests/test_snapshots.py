"""Saving, loading, pickling and copying."""

import copy
import io
import pickle
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import pytest

from streamdex import CompoundKey, LimitError, OrderedIndex, PredicateIndex, Rules, Window

RELEASED = Path(__file__).parents[3] / "tests/snapshots/version-1"
NOON = datetime(2026, 1, 1, 12, tzinfo=timezone.utc)


def after(handle: Any, method: str, *arguments: Any) -> Any:
    getattr(handle, method)(*arguments)
    return handle


def window_of_times() -> Window:
    window = Window(timedelta(hours=1), timedelta(minutes=1), key_type=str, combine="mean")
    return after(window, "add_batch", [NOON] * 3, ["é", "é", "b"], [1, 2, 5])


HANDLES = [
    lambda: OrderedIndex({-1: 0.5}, value_type=float, engine="trie"),
    lambda: OrderedIndex({2**63: 2**63}, key_type="uint64", value_type="uint64"),
    *(lambda k=k: OrderedIndex({k: 1}, key_type=type(k)) for k in (0.5, "é", b"\xff", NOON)),
    lambda: OrderedIndex({NOON.replace(tzinfo=None): 1}, key_type=datetime),
    lambda: after(PredicateIndex(int, engine="cei", domain=(0, 99)), "insert", 1, "[)", 2, 3),
    lambda: after(PredicateIndex(datetime), "insert", 1, "<", NOON),
    lambda: after(Rules("at TIMESTAMP, tags TEXT[]"), "insert", 1, "'é' = ANY(tags)"),
    lambda: after(Window(10, 5, key_type=int, expiry="background"), "add", 3, -7, 1),
    window_of_times,
    lambda: CompoundKey(road=4, car=60),
]


def contents(handle: Any) -> object:
    if isinstance(handle, CompoundKey):
        return repr(handle)
    return repr(handle), repr(list(handle.items() if hasattr(handle, "items") else handle))


@pytest.mark.parametrize("make", HANDLES)
def test_every_copy_has_the_types_and_the_contents(make: Callable, tmp_path: Path) -> None:
    handle, buffer = make(), io.BytesIO()
    handle.save(tmp_path / "saved")
    handle.save(buffer)
    assert buffer.getvalue() == (tmp_path / "saved").read_bytes()
    copies = [handle.copy(), copy.copy(handle), copy.deepcopy(handle)]
    copies += [pickle.loads(pickle.dumps(handle, protocol)) for protocol in (0, 5)]
    copies += [handle.load(str(tmp_path / "saved")), handle.load(io.BytesIO(buffer.getvalue()))]
    expected = contents(handle)
    handle.close()
    assert [contents(other) for other in copies] == [expected] * 7
    with pytest.raises(ValueError, match="is closed"):
        handle.save(tmp_path / "saved")
    assert contents(handle.load(tmp_path / "saved")) == expected


@pytest.mark.parametrize("make", HANDLES)
def test_a_damaged_file_is_a_value_error(make: Callable) -> None:
    handle, buffer = make(), io.BytesIO()
    handle.save(buffer)
    whole = buffer.getvalue()
    changed = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for damaged in [*changed, *(whole[:at] for at in range(len(whole))), whole + b"\0"]:
        with pytest.raises(ValueError, match="snapshot"):
            handle.load(io.BytesIO(damaged))


def test_a_missing_file_and_one_of_another_kind(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="absent"):
        Rules.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        Rules("x REAL").save(tmp_path / "absent/rules")
    with pytest.raises(ValueError, match="rules"):
        OrderedIndex.load(io.BytesIO((RELEASED / "rules.sdx").read_bytes()))


def test_a_copy_keeps_its_cap_and_a_window_goes_on() -> None:
    with pytest.raises(LimitError):
        OrderedIndex(max_bytes=10_000).copy().insert_batch(range(9999), range(9999))
    window = window_of_times().copy()
    window.add(NOON, "é", 6)
    assert window["é"].mean() == 3


def test_what_other_languages_saved_loads() -> None:
    classes = {"rules": Rules, "predicates": PredicateIndex, "window": Window}
    classes |= {"compound": CompoundKey, "ordered": OrderedIndex, "strings": OrderedIndex}
    files = list(RELEASED.glob("*.sdx"))
    assert len(files) > 10
    for file in files:
        loaded = next(kind for name, kind in classes.items() if name in file.name).load(file)
        buffer = io.BytesIO()
        loaded.save(buffer)
        assert contents(loaded.load(io.BytesIO(buffer.getvalue()))) == contents(loaded)
