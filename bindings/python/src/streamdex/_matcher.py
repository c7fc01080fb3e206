"""What PredicateIndex and Rules have in common: conditions under ids, and matches."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, Batch, pointer
from ._errors import partly_applied
from ._handle import SIZE_POINTER, Index
from ._native import ffi, lib
from ._numbers import UINT64

Condition = TypeVar("Condition")

_IDS = ffi.typeof("uint64_t[]")
_new_unzeroed = ffi.new_allocator(should_clear_after_alloc=False)

# The most ids to make room for before their number is known.
_LARGEST_GUESS = 1 << 26
_LEAST_ROOM = 256
_TRUNCATED = lib.SDX_TRUNCATED


class Matches(NamedTuple):
    """The answer to a batch: the ids for row i are ids[offsets[i]:offsets[i + 1]]."""

    ids: NDArray[np.uint64]
    offsets: NDArray[np.intp]

    @property
    def rows(self) -> NDArray[np.intp]:
        """The row that each of ids belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


class _Room:
    """The outputs of a call that ends in (ids, capacity, count). It is kept as an Output is."""

    __slots__ = ("capacity", "count", "ids")

    def __init__(self, capacity: int) -> None:
        self.ids, self.capacity = _new_unzeroed(_IDS, capacity), capacity
        self.count = ffi.new(SIZE_POINTER)


class Matcher(Index, Mapping[int, Condition]):
    """A mapping from ids to conditions, in no promised order. It may change during iteration."""

    # A query whose answer does not fit runs twice, so room is guessed from the latest answer.
    _room: _Room | None = None
    _ids_per_row = 16.0

    @abstractmethod
    def _get(self, id: int) -> Condition | None: ...

    def __getitem__(self, id: int) -> Condition:
        checked = _possible_id(id)
        condition = None if checked is None else self._get(checked)
        if condition is None:
            raise KeyError(id)
        return condition

    def __iter__(self) -> Iterator[int]:
        with self._lock:
            self._room = _Room(len(self))
            changes, ids, self._room = self._changes, self._collect(self._c.ids), None
        return (id for id in ids if self._changes == changes or id in self)

    def delete(self, id: int) -> None:
        """Deletes the condition that has an id, or raises KeyError."""
        checked = _possible_id(id)
        if checked is None or self._change(self._c.delete, checked) == lib.SDX_NOT_FOUND:
            raise KeyError(id)

    __delitem__ = delete

    if not TYPE_CHECKING:
        # With __delitem__ alone, Python would raise an AttributeError that names no cause.
        def __setitem__(self, id: int, condition: object) -> None:
            raise TypeError("a condition cannot be replaced: delete it, and insert another")

    def delete_batch(self, ids: Batch) -> int:
        """Deletes the conditions that have any of the ids, and returns how many they were."""
        array = UINT64.array(ids, "id")
        return self._delete(self._c.delete_batch, pointer(array), len(array))

    def close(self) -> None:
        super().close()
        self._room = None

    def _collect(self, function: Any, *arguments: Any) -> list[int]:
        """The ids from a call that ends in (ids, capacity, count)."""
        with self._lock:
            room, self._room = self._room or _Room(_LEAST_ROOM), None
            while True:
                status = function(self._pointer, *arguments, room.ids, room.capacity, room.count)
                count = room.count[0]
                if status != _TRUNCATED:
                    break
                room = _Room(2 * count)
            if status < 0:
                raise self._error(status)
            ids: list[int] = ffi.unpack(room.ids, count)
            if room.capacity <= 16 * (count + _LEAST_ROOM):
                self._room = room
        return ids

    def _insert_batch(self, function: Any, ids: Array, *conditions: Any) -> None:
        status, applied = self._change_batch(function, pointer(ids), *conditions, len(ids))
        if status == lib.SDX_EXISTS:
            raise partly_applied(id_in_use(ids[applied]), applied)

    def _match_batch(self, function: Any, *arguments: Any, rows: int) -> Matches:
        offsets = np.empty(rows + 1, np.intp)
        capacity = min(int(self._ids_per_row * rows * 1.5) + _LEAST_ROOM, _LARGEST_GUESS)
        with self._lock:
            status = _TRUNCATED
            while status == _TRUNCATED:
                ids = np.empty(capacity, np.uint64)
                outputs = capacity, pointer(offsets, "size_t[]")
                status = self._call(function, *arguments, rows, pointer(ids), *outputs)
                capacity = int(offsets[-1])
        self._ids_per_row = capacity / max(rows, 1)
        # A view would keep all the spare room alive, and a copy of most of it would be slow.
        return Matches(
            ids[:capacity].copy() if 2 * capacity < len(ids) else ids[:capacity], offsets
        )


def id_in_use(id: int) -> ValueError:
    return ValueError(f"the id {id} is already in use")


def _possible_id(id: object) -> int | None:
    try:
        return UINT64.exact(id, "id")
    except (TypeError, ValueError, OverflowError):
        return None
