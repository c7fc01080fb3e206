"""The three 64-bit number types. A number is converted to one exactly, or refused."""

import math
import numbers
import sys
from abc import ABC, abstractmethod
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ._arrays import Array, Batch, as_array
from ._native import lib

SIGN = np.uint64(1 << 63)
MASK = (1 << 64) - 1


def plain(number: Any, what: str) -> Any:
    """The same number as an int, a float or a fraction, which Python compares exactly."""
    if isinstance(number, np.generic) and number.dtype.kind in "biuf":
        number = number.item()
    if isinstance(number, float):
        return float(number)
    if isinstance(number, numbers.Real | Decimal) and not isinstance(number, np.timedelta64):
        return int(number) if isinstance(number, numbers.Integral) else _fraction(number)
    raise TypeError(f"the {what} must be a number, not {type(number).__name__}")


def _fraction(number: Any) -> Any:
    try:
        return Fraction(*number.as_integer_ratio())
    except (OverflowError, ValueError):
        return float(number)


class NumberType(ABC):
    """One of the C types, which holds a number as a value (its bits) or as a key (in order)."""

    code: int
    member: str
    dtype: np.dtype[Any]

    @abstractmethod
    def exact(self, number: Any, what: str) -> Any: ...

    @abstractmethod
    def bound(self, number: Any, *, upward: bool, inclusive: bool) -> int | None:
        """The key of the nearest number of this type on one side of any number, if there is one."""

    @abstractmethod
    def to_value(self, number: Any) -> int: ...

    @abstractmethod
    def to_key(self, number: Any) -> int: ...

    @abstractmethod
    def to_keys(self, batch: Batch) -> Array: ...

    @abstractmethod
    def from_keys(self, keys: Array) -> Array: ...

    @abstractmethod
    def _surely_exact(self, array: Array) -> bool:
        """Whether a cast keeps every item of a numeric array that is not empty."""

    def array(self, batch: Batch, what: str) -> Array:
        """A contiguous array of this type, which is the caller's own if that will do."""
        array = as_array(batch, what)
        if array.size == 0:
            return np.empty(0, self.dtype)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"each {what} must be a number, not {array.dtype}")
        if array.dtype.kind == "O" or not (array.dtype == self.dtype or self._surely_exact(array)):
            # Mixed types need a look at each item, and so does naming the one that does not fit.
            return np.fromiter((self.exact(item, what) for item in array), self.dtype, len(array))
        return np.require(array, self.dtype, ("C_CONTIGUOUS", "ALIGNED"))


class Integers(NumberType):
    def __init__(self, code: int, member: str, dtype: type[np.int64 | np.uint64]) -> None:
        self.code, self.member, self.dtype = code, member, np.dtype(dtype)
        self.least, self.greatest = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)

    def exact(self, number: Any, what: str) -> int:
        if type(number) is int and self.least <= number <= self.greatest:
            return number
        number = plain(number, what)
        if number < self.least or number > self.greatest:
            raise OverflowError(f"the {what} {_shown(number)} does not fit {self.dtype}")
        if number != number or number != int(number):
            raise ValueError(f"the {what} {number} is not a whole number")
        return int(number)

    def bound(self, number: Any, *, upward: bool, inclusive: bool) -> int | None:
        if type(number) is int and inclusive and self.least <= number <= self.greatest:
            return number - self.least
        number = min(max(_comparable(number), self.least - 1), self.greatest + 1)
        whole: int
        if upward:
            whole = max(math.ceil(number) if inclusive else math.floor(number) + 1, self.least)
        else:
            whole = min(math.floor(number) if inclusive else math.ceil(number) - 1, self.greatest)
        return whole - self.least if self.least <= whole <= self.greatest else None

    def to_value(self, number: Any) -> int:
        return self.exact(number, "value") & MASK

    def to_key(self, number: Any) -> int:
        return self.exact(number, "key") - self.least

    def to_keys(self, batch: Batch) -> Array:
        keys = self.array(batch, "key").view(np.uint64)
        return keys ^ SIGN if self.least else keys

    def from_keys(self, keys: Array) -> Array:
        return (keys ^ np.uint64(-self.least)).view(self.dtype)

    def _surely_exact(self, array: Array) -> bool:
        if np.can_cast(array.dtype, self.dtype):
            return True
        if array.dtype.kind == "f" and not np.array_equal(array, np.trunc(array)):
            return False
        least, greatest = plain(array.min(), "item"), plain(array.max(), "item")
        return bool(self.least <= least and greatest <= self.greatest)


class Floats(NumberType):
    code = lib.SDX_F64
    member = "f64"
    dtype = np.dtype(np.float64)

    def exact(self, number: Any, what: str) -> float:
        if type(number) is float:
            return number
        number = plain(number, what)
        nearest = _nearest_float(number)
        if nearest != number and number == number:
            raise ValueError(f"the {what} {_shown(number)} is not exactly a float")
        return nearest

    def bound(self, number: Any, *, upward: bool, inclusive: bool) -> int | None:
        number = _comparable(number)
        nearest, away = _nearest_float(number), math.inf if upward else -math.inf
        outside = not inclusive if nearest == number else (nearest < number) == upward
        if outside:
            if nearest == away:
                return None
            nearest = math.nextafter(nearest, away)
        return self.to_key(nearest)

    def to_value(self, number: Any) -> int:
        return int(lib.sdx_value_from_f64(self.exact(number, "value")))

    def to_key(self, number: Any) -> int:
        key: int = lib.sdx_key_from_f64(self.exact(number, "key"))
        if key == MASK:
            raise ValueError("NaN cannot be a key")
        return key

    def to_keys(self, batch: Batch) -> Array:
        floats = self.array(batch, "key")
        if np.isnan(floats).any():
            raise ValueError("NaN cannot be a key")
        # sdx_key_from_f64 for a whole array: keys lie on both sides of that of zero.
        magnitudes = np.abs(floats).view(np.uint64)
        return np.where(np.signbit(floats), SIGN - magnitudes, SIGN + magnitudes)

    def from_keys(self, keys: Array) -> Array:
        return np.where(keys >= SIGN, keys - SIGN, (SIGN - keys) | SIGN).view(np.float64)

    def _surely_exact(self, array: Array) -> bool:
        if array.dtype.kind == "f":
            return array.dtype.itemsize <= self.dtype.itemsize
        if array.dtype.itemsize < self.dtype.itemsize:
            return True
        floats = array.astype(np.float64)
        in_range = float(floats.max()) <= int(np.iinfo(array.dtype).max)
        return in_range and np.array_equal(floats.astype(array.dtype), array)


def _nearest_float(number: Any) -> float:
    if abs(number) > sys.float_info.max:
        return math.inf if number > 0 else -math.inf
    return float(number)


def _comparable(number: Any) -> Any:
    number = plain(number, "end of a range")
    if number != number:
        raise ValueError("NaN cannot be the end of a range")
    return number


def _shown(number: Any) -> str:
    # Python refuses to print an integer of thousands of digits.
    return str(number) if abs(number) < 1e40 else f"{_nearest_float(number):g}"


INT64 = Integers(lib.SDX_I64, "i64", np.int64)
UINT64 = Integers(lib.SDX_U64, "u64", np.uint64)
FLOAT64 = Floats()

NUMBER_TYPES: dict[Any, NumberType] = {int: INT64, float: FLOAT64, "uint64": UINT64}
