"""The predicate index."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Array, Batch, common_length, items_of, pointer
from ._handle import Functions
from ._library import choose, engine_argument, name_of
from ._matcher import Matcher, Matches, id_in_use
from ._native import ffi, lib
from ._numbers import FLOAT64, INT64, UINT64

Operator: TypeAlias = Literal["<", "<=", ">", ">=", "==", "!=", "[]", "()", "[)", "(]"]

PREDICATES = Functions("predicates")

_TYPES = {
    int: (INT64, "int64_t[]", Functions("predicates", "_i64")),
    float: (FLOAT64, "double[]", Functions("predicates", "_f64")),
}
_ONE_BOUND: dict[Operator, int] = {
    "<": lib.SDX_LT,
    "<=": lib.SDX_LE,
    ">": lib.SDX_GT,
    ">=": lib.SDX_GE,
    "==": lib.SDX_EQ,
    "!=": lib.SDX_NE,
}
_TWO_BOUNDS: dict[Operator, int] = {
    "[]": lib.SDX_BETWEEN,
    "()": lib.SDX_GT_LT,
    "[)": lib.SDX_GE_LT,
    "(]": lib.SDX_GT_LE,
}
_CODES = _ONE_BOUND | _TWO_BOUNDS
_OPERATORS = {code: op for op, code in _CODES.items()}


class Predicate(NamedTuple):
    """`x op a`, or x in the interval from a to b whose brackets are op."""

    op: Operator
    a: float
    b: float | None = None


class PredicateIndex(Matcher[Predicate]):
    """Standing conditions on one attribute, each under an unsigned 64-bit id.

    attribute_type is float or int, and engine is one of predicate_engines(). A query gives each
    matching id once, in no promised order. NaN matches nothing. The "cei" engine should be given
    the domain (low, high) of the values to expect, and may be given the size of its segments.
    """

    def __init__(
        self,
        attribute_type: type = float,
        *,
        engine: str | None = None,
        max_bytes: int | None = None,
        domain: tuple[float, float] | None = None,
        segment_size: float | None = None,
    ) -> None:
        self._numbers, self._array_type, self._typed = choose(
            _TYPES, attribute_type, "attribute_type"
        )
        self._type_name = name_of(attribute_type)
        low, high = (0, 0) if domain is None else domain
        given = {"domain_low": low, "domain_high": high, "segment_size": segment_size or 0}
        exact, member = self._numbers.exact, self._numbers.member
        fields = {name: {member: exact(number, name)} for name, number in given.items()}
        options = PREDICATES.new_options(max_bytes, **fields)
        super().__init__(PREDICATES, engine_argument(engine), self._numbers.code, options)

    def _describe(self) -> str:
        return f"{self._type_name} len={len(self)}"

    def _get(self, id: int) -> Predicate | None:
        code, bounds = ffi.new("sdx_op *"), ffi.new(self._array_type, 2)
        if self._call(self._typed.get, id, code, bounds, bounds + 1) == lib.SDX_NOT_FOUND:
            return None
        op = _OPERATORS[code[0]]
        return Predicate(op, bounds[0], bounds[1] if op in _TWO_BOUNDS else None)

    def insert(self, id: int, op: Operator, a: float, b: float | None = None) -> None:
        """Stores a predicate, such as (">", 5) or ("[)", 5, 10). An id in use is a ValueError."""
        code = choose(_CODES, op, "the operator")
        if (b is None) == (op in _TWO_BOUNDS):
            raise _wrong_bounds(op)
        exact = self._numbers.exact
        bounds = exact(a, "bound"), 0 if b is None else exact(b, "bound")
        if self._change(self._typed.insert, UINT64.exact(id, "id"), code, *bounds):
            raise id_in_use(id)

    def insert_batch(self, ids: Batch, op: Operator | Batch, a: Batch, b: Batch = None) -> None:
        """Stores predicates in order. op is one operator or a batch. One with one bound skips b."""
        ids, a = UINT64.array(ids, "id"), self._numbers.array(a, "bound")
        codes = _codes(op, len(ids), has_b=b is not None)
        b = a if b is None else self._numbers.array(b, "bound")
        common_length(ids=ids, op=codes, a=a, b=b)
        bounds = pointer(a, self._array_type), pointer(b, self._array_type)
        self._insert_batch(self._typed.insert_batch, ids, pointer(codes, "sdx_op[]"), *bounds)

    def match(self, x: float) -> list[int]:
        """The ids of the predicates that x satisfies."""
        return self._collect(self._typed.match_into, self._numbers.exact(x, "value"))

    def match_range(self, low: float, high: float) -> list[int]:
        """The ids of the predicates that some x from low to high satisfies."""
        ends = self._numbers.exact(low, "value"), self._numbers.exact(high, "value")
        return self._collect(self._typed.range_into, *ends)

    def match_batch(self, values: Batch) -> Matches:
        """The ids of the predicates that each value satisfies."""
        array = self._numbers.array(values, "value")
        inputs = pointer(array, self._array_type)
        return self._match_batch(self._typed.match_batch, inputs, rows=len(array))

    def count(self, x: float) -> int:
        """The number of predicates that x satisfies, without listing them."""
        return self._query(self._typed.count, self._numbers.exact(x, "value"))


def _codes(op: Operator | Batch, count: int, *, has_b: bool) -> Array:
    ops: list[Any] = [op] if isinstance(op, str) else items_of(op, "operator")
    for distinct in set(ops):
        choose(_CODES, distinct, "the operator")
        if distinct in _TWO_BOUNDS and not has_b:
            raise _wrong_bounds(distinct)
    codes = np.fromiter(map(_CODES.__getitem__, ops), np.int32, len(ops))
    return codes.repeat(count) if isinstance(op, str) else codes


def _wrong_bounds(op: Operator) -> TypeError:
    return TypeError(f"{op!r} takes {'two bounds' if op in _TWO_BOUNDS else 'one bound'}")
