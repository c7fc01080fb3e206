"""Asks a column of pandas, Polars or Arrow for a form that the native module reads.

None of those is imported: a column's own methods do the converting. pandas shows labels as
attributes, so a name that it lacks is looked for on the class.
"""

import numbers
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.ma import MaskedArray, masked
from numpy.typing import NDArray

_WIDEST = {"b": np.int64, "i": np.int64, "u": np.uint64, "f": np.float64}


def plain(batch: Any, what: str) -> tuple[NDArray[Any] | list[Any], bool, bool]:
    """A list, or an array of times or of a widest type; whether it has gaps, and a zone."""
    # Polars would drop nanoseconds from a list. In an array of its times, a gap is NaT.
    if _has_gaps(batch) and not hasattr(_dtype(batch), "time_zone"):
        return items(batch, what), True, False
    array = _array(batch, what)
    if array is None or array.size == 0:
        return items(batch, what), False, False
    if array.dtype.kind == "M":
        return np.require(array, array.dtype.newbyteorder("="), ["C", "A"]), False, _has_zone(batch)
    if array.dtype.kind in _WIDEST and array.dtype.itemsize <= 8:
        return np.require(array, _WIDEST[array.dtype.kind], ["C", "A"]), False, False
    return _items_of_array(array), False, False


def items(batch: Any, what: str) -> list[Any]:
    """A list of the items. A gap is None."""
    dtype = _dtype(batch)
    if "map<" in str(getattr(dtype, "pyarrow_dtype", dtype)):
        arrow: Any = as_arrow(batch)
        return list(arrow.to_pylist(maps_as_pydicts="strict"))
    if isinstance(batch, str | bytes | Mapping) or not isinstance(batch, Iterable):
        raise TypeError(f"expected a batch of {what}s, not one {type(batch).__name__}")
    if hasattr(batch, "to_list") and not hasattr(batch, "isna"):
        # By way of NumPy, Polars would pad each string to the length of the longest.
        return list(batch.to_list())
    if _has_gaps(batch) or _has_zone(batch):
        # NumPy would round integers with gaps, misread Arrow's dictionaries, and drop zones.
        column: Any = batch
        listed = column.to_pylist() if hasattr(type(column), "to_pylist") else list(column)
        return [None if item is masked or _is_pandas_null(item) else item for item in listed]
    array = _array(batch, what)
    return list(batch) if array is None else _items_of_array(array)


def as_arrow(column: Any) -> object:
    """The column with Arrow's interface, unless it is better read another way."""
    dtype = getattr(column, "dtype", None)
    if isinstance(dtype, np.dtype) or _is_polars_object(dtype):
        return None
    if not hasattr(column, "isna"):
        return column
    try:
        if hasattr(values := getattr(column, "array", column), "__arrow_array__"):
            return values.__arrow_array__()
        capsule = column.__arrow_c_stream__()
    except (AttributeError, ImportError, TypeError, ValueError, NotImplementedError):
        # pandas needs pyarrow for it, which lacks some of its types, such as mixed categories.
        return None
    return SimpleNamespace(__arrow_c_stream__=lambda: capsule)


def as_table(frame: Any) -> object:
    """The frame, unless it is better read a column at a time than through Arrow's interface."""
    # pandas would convert every column, and needs pyarrow even for those that are NumPy's.
    if hasattr(frame, "items"):
        return None
    # Polars would give pointers for objects.
    has_objects = hasattr(frame, "get_columns") and any(map(_is_polars_object, frame.dtypes))
    return None if has_objects else frame


def by_name(frame: Any) -> object:
    """Its columns, as something with items(). A pandas index adds those that it lacks."""
    kind = type(frame)
    if hasattr(kind, "column_names"):
        pairs = list(zip(frame.column_names, frame.columns, strict=True))
    elif hasattr(kind, "get_columns"):
        pairs = [(column.name, column) for column in frame.get_columns()]
    elif hasattr(kind, "reset_index") and not isinstance(frame, Mapping):
        pairs = list(frame.items())
        taken = {_folded(name) for name, _ in pairs}
        for level, name in enumerate(frame.index.names):
            if isinstance(name, str) and _folded(name) not in taken:
                pairs.append((name, frame.index.get_level_values(level)))
    else:
        return frame
    return SimpleNamespace(items=lambda: pairs)


def is_missing(value: object) -> bool:
    # NaN and NaT differ from themselves.
    can_differ = isinstance(value, numbers.Real | Decimal | np.datetime64)
    return value is None or _is_pandas_null(value) or (can_differ and value != value)


def lengths(columns: Any) -> list[tuple[str, int]]:
    """The name and length of each column, and of each in the mappings among them."""
    found: list[tuple[str, int]] = []
    for name, column in columns.items():
        found += lengths(column) if isinstance(column, Mapping) else [(str(name), len(column))]
    return found


def _array(batch: Any, what: str) -> NDArray[Any] | None:
    if type(batch) is list:
        return None
    if hasattr(batch, "__array__"):
        # pandas would make an object of each time that has a zone.
        dtype = getattr(batch, "dtype", None)
        array = np.asarray(batch, dtype.base if dtype and hasattr(dtype, "tz") else None)
    else:
        try:
            array = np.asarray(memoryview(batch))
        except TypeError:
            return None
    if array.ndim != 1:
        raise ValueError(f"a batch of {what}s must have one dimension, not {array.ndim}")
    return array


def _items_of_array(array: NDArray[Any]) -> list[Any]:
    # tolist() would turn nanoseconds into plain integers.
    return list(array) if array.dtype.kind in "mM" else list(array.tolist())


def _has_gaps(batch: Any) -> bool:
    if isinstance(batch, np.ndarray):
        return isinstance(batch, MaskedArray) and bool(np.any(batch.mask))
    if hasattr(type(batch), "null_count"):
        if hasattr(_dtype(batch), "index_type"):
            # Arrow does not count the nulls that are in a dictionary.
            chunks = getattr(batch, "chunks", [batch])
            return any(chunk.null_count or chunk.dictionary.null_count for chunk in chunks)
        return bool(batch.null_count() if callable(batch.null_count) else batch.null_count)
    # With one of NumPy's plain types, a gap is a NaN or NaT already.
    dtype = getattr(batch, "dtype", None)
    is_plain = dtype is None or (isinstance(dtype, np.dtype) and dtype.kind != "O")
    return hasattr(batch, "isna") and not is_plain and bool(batch.isna().any())


def _folded(name: object) -> bytes | None:
    # Unlike str.lower, bytes.lower folds only ASCII, as the library does.
    return name.encode(errors="surrogatepass").lower() if isinstance(name, str) else None


def _dtype(batch: Any) -> Any:
    return batch.dtype if hasattr(batch, "dtype") else getattr(batch, "type", None)


def _has_zone(batch: Any) -> bool:
    dtype = getattr(_dtype(batch), "value_type", _dtype(batch))
    return any(getattr(dtype, name, None) is not None for name in ("tz", "time_zone"))


def _is_polars_object(dtype: object) -> bool:
    return type(dtype).__name__ == "Object"


def _is_pandas_null(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)
