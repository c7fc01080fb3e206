"""Statistics of the values in a range, which the library computes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ._native import ffi, lib
from ._numbers import NumberType

if TYPE_CHECKING:
    from typing_extensions import TypeVar as DefaultedTypeVar

    V = DefaultedTypeVar("V", bound=float, default=int)
else:
    V = TypeVar("V")

STATS_POINTER = ffi.typeof("sdx_stats *")
EVERY_STATISTIC = 0


@dataclass(frozen=True)
class Stats(Generic[V]):
    """NaN values are left out of all five. Of no values, min, max and mean are None."""

    count: int
    sum: V
    min: V | None
    max: V | None
    mean: float | None


def stats_from(struct: Any, values: NumberType) -> Stats[Any]:
    total, least, greatest = (
        getattr(number, values.member) for number in (struct.sum, struct.min, struct.max)
    )
    if struct.count == 0:
        return Stats(0, total, None, None, None)
    return Stats(struct.count, total, least, greatest, struct.mean)


class Aggregates(ABC, Generic[V]):
    _values: NumberType

    @abstractmethod
    def _compute(self, wanted: int, out: Any) -> None: ...

    def _struct(self, wanted: int) -> Any:
        out = ffi.new(STATS_POINTER)
        self._compute(wanted, out)
        return out

    def stats(self) -> Stats[V]:
        """The count, sum, extremes and mean of the values, in one pass."""
        return stats_from(self._struct(EVERY_STATISTIC), self._values)

    def sum(self) -> V:
        """The sum of the values. One of integers is exact, or raises LimitError."""
        struct = self._struct(lib.SDX_STATS_SUM)
        total: V = getattr(struct.sum, self._values.member)
        return total

    def min(self) -> V | None:
        """The least value, or None if there are none."""
        return stats_from(self._struct(lib.SDX_STATS_MIN), self._values).min

    def max(self) -> V | None:
        """The greatest value, or None if there are none."""
        return stats_from(self._struct(lib.SDX_STATS_MAX), self._values).max

    def mean(self) -> float | None:
        """The mean of the values, or None if there are none."""
        return stats_from(self._struct(lib.SDX_STATS_MEAN), self._values).mean
