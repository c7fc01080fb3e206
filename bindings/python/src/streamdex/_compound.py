"""Compound keys."""

import numpy as np
from numpy.typing import NDArray

from ._arrays import Batch, common_length
from ._handle import UINT64_POINTER, Functions, Handle
from ._library import c_string
from ._native import ffi
from ._numbers import UINT64

COMPOUND = Functions("compound")


class CompoundKey(Handle):
    """Unsigned fields in one integer that sorts as the fields do: CompoundKey(road=4, car=28).

    The widths are in bits, most significant first, and add up to 64 at most.
    """

    def __init__(self, /, **widths: int) -> None:
        self._widths = {name: UINT64.exact(width, "width") for name, width in widths.items()}
        names = [ffi.new("char[]", c_string(name, "a name")) for name in widths]
        super().__init__(COMPOUND, names, list(self._widths.values()), len(widths))

    def _describe(self) -> str:
        return " ".join(f"{name}={width}" for name, width in self._widths.items())

    def pack(self, *fields: int) -> int:
        """The key with these fields."""
        return self._query(COMPOUND.pack, _checked(fields), len(fields))

    def unpack(self, key: int) -> tuple[int, ...]:
        """The fields of a key."""
        fields = ffi.new("uint64_t[]", len(self._widths))
        self._call(COMPOUND.unpack, UINT64.exact(key, "key"), fields, len(fields))
        return tuple(fields)

    def range(self, *prefix: int) -> tuple[int, int]:
        """The least and the greatest key whose first fields are these."""
        low, high = ffi.new(UINT64_POINTER), ffi.new(UINT64_POINTER)
        self._call(COMPOUND.range, _checked(prefix), len(prefix), low, high)
        return low[0], high[0]

    def pack_batch(self, *columns: Batch) -> NDArray[np.uint64]:
        """The keys of many rows, given a column for each field."""
        fields = [UINT64.array(column, "field") for column in columns]
        # If the greatest of each column fits, they all do.
        self.pack(*(field.max(initial=0) for field in fields))
        keys = np.zeros(common_length(**dict(zip(self._widths, fields, strict=True))), np.uint64)
        for field, width in zip(fields, self._widths.values(), strict=True):
            keys <<= np.uint64(width)
            keys |= field
        return keys

    def unpack_batch(self, keys: Batch) -> tuple[NDArray[np.uint64], ...]:
        """A column for each field of many keys."""
        rest = UINT64.array(keys, "key")
        self.unpack(rest.max(initial=0))
        columns = []
        for width in reversed(self._widths.values()):
            columns.append(rest & np.uint64((1 << width) - 1))
            rest = rest >> np.uint64(width)
        return tuple(reversed(columns))


def _checked(fields: tuple[int, ...]) -> list[int]:
    return [UINT64.exact(field, "field") for field in fields]
