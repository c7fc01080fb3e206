"""The caller's batches as NumPy arrays, and arrays as C pointers."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any, TypeAlias

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import NDArray

from ._native import ffi

Array: TypeAlias = NDArray[Any]

# An array, a pandas column, a buffer or an iterable. No one static type covers them all.
Batch: TypeAlias = Any


def as_array(batch: Batch, what: str) -> Array:
    """One dimension of numbers or of objects, with nothing rounded, padded or unmasked."""
    array: Array
    if isinstance(batch, MaskedArray):
        array = _from_items(batch.tolist()) if batch.ndim == 1 and batch.mask.any() else batch.data
    elif hasattr(batch, "__array__"):
        array = np.asarray(batch)
        # A data frame hands over a column of integers that has gaps as floats.
        declared = getattr(getattr(batch, "dtype", None), "kind", None)
        if array.dtype.kind == "f" and declared != "f" and np.isnan(array).any():
            array = _from_items(batch.tolist() if hasattr(batch, "tolist") else list(batch))
    else:
        try:
            array = np.asarray(memoryview(batch))
        except TypeError:
            array = _from_items(items_of(batch, what))
    if array.ndim != 1:
        raise ValueError(f"a batch of {what}s must have one dimension, not {array.ndim}")
    return np.asarray(array)


def items_of(batch: Batch, what: str) -> list[Any]:
    if hasattr(batch, "__array__"):
        return list(as_array(batch, what).tolist())
    if isinstance(batch, str | bytes | Mapping) or not isinstance(batch, Iterable):
        raise TypeError(f"expected a batch of {what}s, not one {type(batch).__name__}")
    return list(batch)


def _from_items(items: list[Any]) -> Array:
    # Left to itself NumPy would round [2**53 + 1, 0.5] and [-1, 2**63] to floats.
    types = set(map(type, items))
    if len(types) == 1 and issubclass(item_type := types.pop(), int | float | np.number):
        array = np.array(items)
        if not (issubclass(item_type, int) and array.dtype.kind == "f"):
            return array
    return np.fromiter(items, object, len(items))


def common_length(**batches: Sized) -> int:
    lengths = {name: len(batch) for name, batch in batches.items()}
    if len(set(lengths.values())) > 1:
        described = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"the batches differ in length: {described}")
    return next(iter(lengths.values()), 0)


def pointer(array: Array, c_type: str = "uint64_t[]") -> Any:
    """The memory of a contiguous array, which the result keeps alive."""
    return ffi.from_buffer(c_type, array)


def end_to_end(strings: list[bytes]) -> tuple[bytes, Array]:
    """The bytes of all the strings, and the length of each."""
    return b"".join(strings), np.fromiter(map(len, strings), np.uintp, len(strings))


def all_of_type(items: list[Any], expected: type, what: str) -> list[Any]:
    for found in set(map(type, items)):
        if not issubclass(found, expected):
            raise TypeError(f"each {what} must be {expected.__name__}, not {found.__name__}")
    return items
