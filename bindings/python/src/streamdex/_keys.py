"""Keys as arguments of sdx_ordered or of sdx_strings, whose calls differ in nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Batch, all_of_type, end_to_end, items_of, pointer
from ._handle import SIZE_POINTER, Functions, Handle
from ._native import ffi, lib
from ._numbers import MASK, NUMBER_TYPES, Integers, NumberType

# The C arguments that stand for one key, for a range, or for a batch of keys and its length.
Arguments: TypeAlias = tuple[Any, ...]

# Keys, their values, and whether more of the range follows.
Page: TypeAlias = tuple[Array, Array, bool]

ORDERED = Functions("ordered")
STRINGS = Functions("strings")


class KeyType(ABC):
    everything: Arguments

    # An int from least to greatest is passed as its excess over least. Hot calls do that in line.
    least, greatest = 0, -1

    @abstractmethod
    def one(self, key: Any) -> Arguments: ...

    @abstractmethod
    def batch(self, keys: Batch) -> Arguments: ...

    def in_key_order(self, batch: Arguments, values: Array) -> tuple[Arguments, Array] | None:
        """A batch rearranged to go in faster, where that pays. Equal keys keep their order."""
        return None

    @abstractmethod
    def span(self, low: Any, high: Any, low_included: bool, high_included: bool) -> Arguments:
        """An end of None is open."""

    def prefix(self, prefix: Any) -> Arguments:
        raise TypeError("only an index of bytes or str keys has prefixes")

    @abstractmethod
    def covers(self, span: Arguments, key: Arguments) -> bool: ...

    @abstractmethod
    def after(self, span: Arguments, key: Any, order: int) -> Arguments:
        """What remains of a span once a walk has reached key."""

    @abstractmethod
    def read(self, index: Handle, span: Arguments, order: int, size: int) -> Page: ...

    @abstractmethod
    def select(self, index: Handle, rank: int, value: Any) -> Any:
        """The key that has rank keys below it. Its value goes in an output."""


class NumberKeys(KeyType):
    everything = (0, MASK)
    nothing = (1, 0)

    _WORTH_SORTING = 4096

    def __init__(self, numbers: NumberType) -> None:
        self._numbers = numbers
        if isinstance(numbers, Integers):
            self.least, self.greatest = numbers.least, numbers.greatest

    def one(self, key: Any) -> Arguments:
        return (self._numbers.to_key(key),)

    def batch(self, keys: Batch) -> Arguments:
        array = self._numbers.to_keys(keys)
        return pointer(array), len(array)

    def in_key_order(self, batch: Arguments, values: Array) -> tuple[Arguments, Array] | None:
        keys = np.frombuffer(ffi.buffer(batch[0]), np.uint64)
        if len(keys) < self._WORTH_SORTING or (keys[:-1] <= keys[1:]).all():
            return None
        # Sorting each key's leading bits joined to its position is several times faster than an
        # argsort, and an insertion needs only nearly the right order to stay in cache.
        order = keys - keys.min()
        position_bits = len(keys).bit_length()
        positions = np.uint64((1 << position_bits) - 1)
        order <<= np.uint64(64 - int(order.max()).bit_length())
        order &= ~positions
        order |= np.arange(len(keys), dtype=np.uint64)
        order.sort()
        order &= positions
        indices = order.view(np.int64)
        return (pointer(keys.take(indices)), len(keys)), values.take(indices)

    def span(self, low: Any, high: Any, low_included: bool, high_included: bool) -> Arguments:
        bound = self._numbers.bound
        least = 0 if low is None else bound(low, upward=True, inclusive=low_included)
        greatest = MASK if high is None else bound(high, upward=False, inclusive=high_included)
        return self.nothing if least is None or greatest is None else (least, greatest)

    def covers(self, span: Arguments, key: Arguments) -> bool:
        return bool(span[0] <= key[0] <= span[1])

    def after(self, span: Arguments, key: Any, order: int) -> Arguments:
        reached = self._numbers.to_key(key)
        low, high = (reached + 1, span[1]) if order == lib.SDX_ASCENDING else (span[0], reached - 1)
        return (low, high) if low <= high else self.nothing

    def read(self, index: Handle, span: Arguments, order: int, size: int) -> Page:
        keys, values = np.empty(size, np.uint64), np.empty(size, index._values.dtype)
        count = ffi.new(SIZE_POINTER)
        outputs = pointer(keys), pointer(values), size, count, ffi.NULL
        more = index._call(ORDERED.read, *span, order, *outputs) == lib.SDX_MORE
        return self._numbers.from_keys(keys[: count[0]]), values[: count[0]], more

    def select(self, index: Handle, rank: int, value: Any) -> Any:
        key = np.empty(1, np.uint64)
        index._call(ORDERED.select, rank, pointer(key), value)
        return self._numbers.from_keys(key).item()


class StringKeys(KeyType):
    """Bytes, or str as UTF-8, whose bytes sort as its code points do."""

    everything = (b"", 0, b"", 0, lib.SDX_HIGH_PREFIX)

    # A page with longer keys than this just ends early.
    _BYTES_PER_KEY = 32

    def __init__(
        self, key_type: type, encode: Callable[[Any], bytes], decode: Callable[[bytes], Any]
    ) -> None:
        self._type, self._encode, self._decode = key_type, encode, decode

    def one(self, key: Any) -> Arguments:
        if not isinstance(key, self._type):
            raise TypeError(f"the key must be {self._type.__name__}, not {type(key).__name__}")
        encoded = self._encode(key)
        return encoded, len(encoded)

    def batch(self, keys: Batch) -> Arguments:
        items = all_of_type(items_of(keys, "key"), self._type, "key")
        data, lengths = end_to_end(list(map(self._encode, items)))
        return data, pointer(lengths, "size_t[]"), len(lengths)

    def span(self, low: Any, high: Any, low_included: bool, high_included: bool) -> Arguments:
        start, end, bounds = (b"", 0), (b"", 0), lib.SDX_HIGH_PREFIX
        if high is not None:
            end, bounds = self.one(high), 0 if high_included else lib.SDX_HIGH_EXCLUDED
        if low is not None:
            start, bounds = self.one(low), bounds | (0 if low_included else lib.SDX_LOW_EXCLUDED)
        return *start, *end, bounds

    def prefix(self, prefix: Any) -> Arguments:
        return *(2 * self.one(prefix)), lib.SDX_HIGH_PREFIX

    def covers(self, span: Arguments, key: Arguments) -> bool:
        low, _, high, high_length, bounds = span
        head = key[0][:high_length] if bounds & lib.SDX_HIGH_PREFIX else key[0]
        above = key[0] > low if bounds & lib.SDX_LOW_EXCLUDED else key[0] >= low
        return bool(above and (head < high if bounds & lib.SDX_HIGH_EXCLUDED else head <= high))

    def after(self, span: Arguments, key: Any, order: int) -> Arguments:
        low, high, bounds = span[:2], span[2:4], span[4]
        if order == lib.SDX_ASCENDING:
            return *self.one(key), *high, bounds | lib.SDX_LOW_EXCLUDED
        return *low, *self.one(key), bounds & lib.SDX_LOW_EXCLUDED | lib.SDX_HIGH_EXCLUDED

    def read(self, index: Handle, span: Arguments, order: int, size: int) -> Page:
        data = np.empty(size * self._BYTES_PER_KEY + lib.SDX_STRINGS_MAX_LENGTH, np.uint8)
        lengths, values = np.empty(size, np.uintp), np.empty(size, index._values.dtype)
        count = ffi.new(SIZE_POINTER)
        outputs = pointer(data, "char[]"), len(data), pointer(lengths, "size_t[]"), pointer(values)
        more = index._call(STRINGS.read, *span, order, *outputs, size, count) == lib.SDX_MORE
        ends = lengths[: count[0]].cumsum().tolist()
        text = data[: ends[-1] if ends else 0].tobytes()
        keys = map(self._decode, map(text.__getitem__, map(slice, [0, *ends], ends)))
        return np.fromiter(keys, object, len(ends)), values[: len(ends)], more

    def select(self, index: Handle, rank: int, value: Any) -> Any:
        key, length = np.empty(lib.SDX_STRINGS_MAX_LENGTH, np.uint8), ffi.new(SIZE_POINTER)
        index._call(STRINGS.select, rank, pointer(key, "char[]"), len(key), length, value)
        return self._decode(key[: length[0]].tobytes())


KEY_TYPES: dict[Any, KeyType] = {
    **{name: NumberKeys(numbers) for name, numbers in NUMBER_TYPES.items()},
    bytes: StringKeys(bytes, bytes, bytes),
    str: StringKeys(str, str.encode, bytes.decode),
}
