"""The values of an event, and the columns of a batch of them, as the C structs."""

import operator
import sys
from itertools import repeat
from typing import Any

import numpy as np

from ._arrays import Array, Batch, as_array, end_to_end, pointer
from ._native import ffi, lib
from ._numbers import FLOAT64, INT64

_FLOATS = (float, np.floating)
_NEVER_NULL = (str, int)
_INTEGERS = (int, np.integer)


class Attribute:
    def __init__(self, name: str, position: int, type: int) -> None:
        self.name, self.position, self.type = name, position, type
        self.what = f"{name} value"


def set_value(struct: Any, attribute: Attribute, value: Any) -> object:
    """Fills a zeroed sdx_rules_value, and returns what must be kept while it is used."""
    kind, text = attribute.type, None
    if isinstance(value, _FLOATS):
        if value != value:
            return None
    elif not isinstance(value, _NEVER_NULL) and (value is None or value is _pandas_na()):
        return None
    if kind == lib.SDX_I64:
        struct.number.i64 = INT64.exact(value, attribute.what)
    elif kind == lib.SDX_F64:
        struct.number.f64 = _real(value, attribute.what)
    else:
        encoded = _text(value, attribute.what)
        struct.text = text = ffi.from_buffer(encoded)
        struct.text_length = len(encoded)
    struct.type = kind
    return text


def set_column(struct: Any, attribute: Attribute, column: Array) -> object:
    """Fills a zeroed sdx_rules_column, and returns what must be kept while it is used."""
    missing = _missing(column)
    present = column[~missing] if missing.any() else column
    if attribute.type == lib.SDX_TEXT:
        text, lengths = end_to_end(_texts(present.tolist(), attribute.what))
        offsets = np.zeros(len(column) + 1, np.uintp)
        np.cumsum(_spread(lengths, missing), out=offsets[1:])
        pointers = {"values": ffi.from_buffer(text), "offsets": pointer(offsets, "size_t[]")}
    else:
        convert = INT64.array if attribute.type == lib.SDX_I64 else _reals
        numbers = convert(present.tolist() if present.dtype == object else present, attribute.what)
        pointers = {"values": pointer(_spread(numbers, missing))}
    pointers["nulls"] = pointer(missing, "uint8_t[]")
    for field, memory in pointers.items():
        setattr(struct, field, memory)
    struct.type = attribute.type
    return pointers


def _pandas_na() -> object:
    """pandas.NA, which can only turn up if the caller has imported pandas."""
    return getattr(sys.modules.get("pandas"), "NA", None)


def _missing(column: Array) -> Array:
    if column.dtype != object:
        return np.isnan(column) if column.dtype.kind == "f" else np.zeros(len(column), np.bool_)
    items, missing = column.tolist(), np.zeros(len(column), np.bool_)
    if set(map(type, items)) <= {str}:
        return missing
    for marker in (None, _pandas_na()):
        missing |= np.fromiter(map(operator.is_, items, repeat(marker)), np.bool_, len(items))
    rest = column[~missing]
    missing[~missing] = rest != rest
    return missing


def _spread(present: Array, missing: Array) -> Array:
    """Puts a zero at each missing place."""
    if len(present) == len(missing):
        return present
    full = np.zeros(len(missing), present.dtype)
    full[~missing] = present
    return full


def _real(value: Any, what: str) -> float:
    # As in SQLite, a REAL attribute holds an integer as the nearest float.
    return float((INT64 if isinstance(value, _INTEGERS) else FLOAT64).exact(value, what))


def _reals(batch: Batch, what: str) -> Array:
    array = as_array(batch, what)
    if array.dtype == object:
        return np.fromiter(map(_real, array, repeat(what)), np.float64, len(array))
    if array.dtype.kind in "iu":
        return INT64.array(array, what).astype(np.float64)
    return FLOAT64.array(array, what)


def _text(value: Any, what: str) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, bytes):
        return value
    raise TypeError(f"the {what} must be str or bytes, not {type(value).__name__}")


def _texts(items: list[Any], what: str) -> list[bytes]:
    try:
        return list(map(str.encode, items))
    except TypeError:
        return list(map(_text, items, repeat(what)))
