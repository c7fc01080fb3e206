"""What PredicateIndex and Rules have in common: conditions under ids, and matches."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import pointer
from ._handle import SIZE_POINTER, Index
from ._native import ffi, lib
from ._numbers import UINT64

Condition = TypeVar("Condition")

_IDS = ffi.typeof("uint64_t[]")
_new_unzeroed = ffi.new_allocator(should_clear_after_alloc=False)

# The most ids to make room for before their number is known.
_LARGEST_GUESS = 1 << 26


class Matches(NamedTuple):
    """The answer to a batch: the ids for row i are ids[offsets[i]:offsets[i + 1]]."""

    ids: NDArray[np.uint64]
    offsets: NDArray[np.intp]

    @property
    def rows(self) -> NDArray[np.intp]:
        """The row that each of ids belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


class Matcher(Index, Mapping[int, Condition]):
    """A mapping from ids to conditions, in no promised order. It may change during iteration."""

    # A query whose answer does not fit runs twice, so room is guessed from the latest answer.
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
            changes, ids = self._changes, self._collect(self._c.ids, capacity=len(self))
        return (id for id in ids if self._changes == changes or id in self)

    def delete(self, id: int) -> None:
        """Deletes the condition that has an id, or raises KeyError."""
        checked = _possible_id(id)
        if checked is None or self._change(self._c.delete, checked) == lib.SDX_NOT_FOUND:
            raise KeyError(id)

    __delitem__ = delete

    def _guess(self, rows: int) -> int:
        return min(int(self._ids_per_row * rows * 1.5) + 256, _LARGEST_GUESS)

    def _collect(self, function: Any, *arguments: Any, capacity: int) -> list[int]:
        """The ids from a call that ends in (ids, capacity, count)."""
        count = ffi.new(SIZE_POINTER)
        while True:
            ids = _new_unzeroed(_IDS, capacity)
            if self._call(function, *arguments, ids, capacity, count) != lib.SDX_TRUNCATED:
                found: list[int] = ffi.unpack(ids, count[0])
                return found
            capacity = count[0]

    def _match(self, function: Any, *arguments: Any) -> list[int]:
        ids = self._collect(function, *arguments, capacity=self._guess(1))
        self._ids_per_row = len(ids)
        return ids

    def _match_batch(self, function: Any, *arguments: Any, rows: int) -> Matches:
        offsets, capacity = np.empty(rows + 1, np.intp), self._guess(rows)
        with self._lock:
            status = lib.SDX_TRUNCATED
            while status == lib.SDX_TRUNCATED:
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
