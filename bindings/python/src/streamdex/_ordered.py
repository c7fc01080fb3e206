"""The ordered index."""

import operator
from collections.abc import Iterable, Mapping, MutableMapping
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._aggregates import V
from ._arrays import Array, Batch, common_length, pointer
from ._errors import LimitError
from ._handle import Index, Output
from ._keys import KEY_TYPES, ORDERED, STRINGS, Arguments, StringKeys
from ._library import choose, engine_argument, name_of
from ._native import lib
from ._numbers import NUMBER_TYPES
from ._ranges import K, Range, SortedMapping

T = TypeVar("T")

_ABSENT: Any = object()
_BOTH = (True, True)

# What converting an impossible key raises. As in a dict, such a key is simply not there.
_NOT_A_KEY = (TypeError, ValueError, OverflowError)


class OrderedIndex(Index, SortedMapping[K, V], MutableMapping[K, V]):
    """A mapping to 64-bit numbers that keeps its keys in order. It may change during iteration.

    key_type is int (signed), "uint64", float, bytes or str, and value_type is one of the first
    three. With number keys, engine is one of ordered_engines(), and summaries makes aggregates
    O(log n) and changes slower. A change that would pass max_bytes raises LimitError.
    """

    def __init__(
        self,
        items: Mapping[K, V] | Iterable[tuple[K, V]] = (),
        *,
        key_type: type[K] | Literal["uint64"] = int,  # type: ignore[assignment]
        value_type: type[V] | Literal["uint64"] = int,  # type: ignore[assignment]
        engine: str | None = None,
        summaries: bool = False,
        max_bytes: int | None = None,
    ) -> None:
        self._keys = choose(KEY_TYPES, key_type, "key_type")
        self._values = choose(NUMBER_TYPES, value_type, "value_type")
        self._span = self._keys.everything
        self._types = f"{name_of(key_type)} -> {name_of(value_type)}"
        self._least, self._greatest = self._keys.least, self._keys.greatest
        functions = STRINGS if isinstance(self._keys, StringKeys) else ORDERED
        fields = {"value_type": self._values.code, "summaries": bool(summaries)}
        options = functions.new_options(max_bytes, **fields)
        super().__init__(functions, engine_argument(engine), options)
        self.update(items)

    @property
    def _owner(self) -> "OrderedIndex[K, V]":
        return self

    def _describe(self) -> str:
        return f"{self._types} {self._preview()}"

    def _find(self, function: Any, key: Any) -> Any:
        """The value that sdx_*_get or sdx_*_take gives, or _ABSENT."""
        with self._lock:
            out, self._output = self._output or Output(self._values), None
            if type(key) is int and self._least <= key <= self._greatest:
                status = function(self._pointer, key - self._least, out.bits)
            elif arguments := self._possible(key):
                status = function(self._pointer, *arguments, out.bits)
            else:
                status = lib.SDX_NOT_FOUND
            value = out.number[0]
            self._output = out
        if not status:
            return value
        # The only limit in a search is on the length of a key.
        if status > 0 or status == lib.SDX_ERR_LIMIT:
            return _ABSENT
        raise self._error(status)

    def _possible(self, key: Any) -> Arguments | None:
        try:
            return self._keys.one(key)
        except _NOT_A_KEY:
            return None

    def __getitem__(self, key: K) -> V:
        value: V = self._find(self._c.get, key)
        if value is _ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return self._find(self._c.get, key) is not _ABSENT

    @overload
    def get(self, key: K, /) -> V | None: ...
    @overload
    def get(self, key: K, /, default: V | T) -> V | T: ...
    def get(self, key: K, /, default: Any = None) -> Any:
        value = self._find(self._c.get, key)
        return default if value is _ABSENT else value

    def __setitem__(self, key: K, value: V) -> None:
        self._change(self._c.insert, *self._keys.one(key), self._values.to_value(value))

    def __delitem__(self, key: K) -> None:
        self.pop(key)

    @overload
    def pop(self, key: K, /) -> V: ...
    @overload
    def pop(self, key: K, /, default: V | T) -> V | T: ...
    def pop(self, key: K, /, default: Any = _ABSENT) -> Any:
        with self._lock:
            self._changes += 1
            value = self._find(self._c.take, key)
        if value is _ABSENT and default is _ABSENT:
            raise KeyError(key)
        return default if value is _ABSENT else value

    def popitem(self, last: bool = True) -> tuple[K, V]:
        """Deletes and returns the item with the greatest key, or else the least."""
        with self._lock:
            item = self.last() if last else self.first()
            if item is None:
                raise KeyError("the OrderedIndex is empty")
            del self[item[0]]
        return item

    def setdefault(self, key: K, default: V, /) -> V:
        return self._store(self._c.insert_new, key, default)

    def add(self, key: K, amount: V) -> V:
        """Adds to a key's value, or stores amount if it has none, and returns the result."""
        return self._store(self._c.add, key, amount)

    def _store(self, function: Any, key: K, value: V) -> V:
        """Makes a change that reports the key's value wherever that differs from the given one."""
        arguments, bits = self._keys.one(key), self._values.to_value(value)
        with self._lock:
            out, self._output = self._output or Output(self._values), None
            out.bits[0] = bits
            self._change(function, *arguments, bits, out.bits)
            result: V = out.number[0]
            self._output = out
        return result

    def range(
        self,
        low: K | float | None = None,
        high: K | float | None = None,
        *,
        inclusive: tuple[bool, bool] = _BOTH,
    ) -> Range[K, V]:
        """A view of the keys from low to high. An end of None is open."""
        if type(low) is int and type(high) is int and inclusive is _BOTH:
            least = self._least
            if least <= low <= high <= self._greatest:
                return Range(self, (low - least, high - least))
        return Range(self, self._keys.span(low, high, *inclusive))

    def prefix(self, prefix: K) -> Range[K, V]:
        """A view of the bytes or str keys that start with prefix."""
        return Range(self, self._keys.prefix(prefix))

    def rank(self, key: K) -> int:
        """The number of keys less than key, which need not be stored."""
        return self._query(self._c.rank, *self._keys.one(key))

    def select(self, rank: int) -> tuple[K, V]:
        """The item that has rank keys below it. A negative rank counts from the end."""
        rank, out = operator.index(rank), Output(self._values)
        with self._lock:
            length = len(self)
            if not -length <= rank < length:
                raise IndexError(f"there is no rank {rank} among {length} keys")
            key = self._keys.select(self, rank % length, out.bits)
        return key, out.number[0]

    def insert_batch(self, keys: Batch, values: Batch) -> None:
        """Stores each key with its value, in order."""
        batch, numbers = self._keys.batch(keys), self._values.array(values, "value")
        common_length(keys=range(batch[-1]), values=numbers)
        with self._lock:
            # A failure must leave the start of the caller's batch, so only an empty index, where
            # one can be undone, takes the batch in another order.
            if not self:
                try:
                    if rearranged := self._keys.in_key_order(batch, numbers):
                        return self._insert(*rearranged)
                except (MemoryError, LimitError, OSError):
                    self.clear()
            return self._insert(batch, numbers)

    def _insert(self, batch: Arguments, values: Array) -> None:
        self._change_batch(self._c.insert_batch, *batch[:-1], pointer(values), len(values))

    def get_batch(self, keys: Batch, default: float = 0) -> tuple[Array, NDArray[np.bool_]]:
        """The value of each key or else default, and whether each was found."""
        *arguments, count = self._keys.batch(keys)
        values = np.full(count, self._values.exact(default, "default"), self._values.dtype)
        found = np.empty(count, np.bool_)
        outputs = pointer(values), pointer(found, "uint8_t[]")
        self._call(self._c.get_batch, *arguments, count, *outputs)
        return values, found

    def delete_batch(self, keys: Batch) -> int:
        """Deletes those of the keys that are stored, and returns how many they were."""
        return self._delete(self._c.delete_batch, *self._keys.batch(keys))
