"""The life of a C handle, and the lock around it.

cffi releases the GIL for each call and a handle takes no lock, so each call here holds the
handle's. No call passes a callback: user code never runs under a C frame, and its exceptions
travel as usual. A closed handle's pointer is NULL, which the library refuses, so the hot paths
need no check of their own.
"""

import functools
import threading
from typing import TYPE_CHECKING, Any, NoReturn

from ._errors import check, last_error, partly_applied
from ._native import ffi, lib
from ._numbers import UINT64, NumberType

if TYPE_CHECKING:
    from typing_extensions import Self

UINT64_POINTER = ffi.typeof("uint64_t *")
SIZE_POINTER = ffi.typeof("size_t *")
STATS_POINTER = ffi.typeof("sdx_stats *")


class Functions:
    """The functions sdx_NOUN_VERB_SUFFIX, by their verbs."""

    def __init__(self, noun: str, suffix: str = "") -> None:
        self.noun, self._suffix = noun, suffix

    def __getattr__(self, verb: str) -> Any:
        function = getattr(lib, f"sdx_{self.noun}_{verb}{self._suffix}")
        setattr(self, verb, function)
        return function

    def new_options(self, max_bytes: int | None, **fields: object) -> Any:
        if max_bytes is not None:
            fields["max_bytes"] = UINT64.exact(max_bytes, "max_bytes")
            if max_bytes == 0:
                raise ValueError("max_bytes must be positive, or None for no cap")
        struct = f"sdx_{self.noun}_options"
        return ffi.new(f"{struct} *", {"struct_size": ffi.sizeof(struct), **fields})


class Output:
    """Room for the result of a call, as any of the forms in which a number is returned.

    A handle keeps one, since making it costs more than most calls. A call takes it from the handle
    and puts it back, so that a signal handler which uses the handle meanwhile gets another.
    """

    __slots__ = ("bits", "number", "stats")

    def __init__(self, numbers: NumberType) -> None:
        self.stats = ffi.new(STATS_POINTER)
        # Both of these point to the sum.
        self.bits = ffi.addressof(self.stats.sum, UINT64.member)
        self.number = ffi.addressof(self.stats.sum, numbers.member)


class Handle:
    """Owns a C handle until it is closed or collected."""

    _values: NumberType = UINT64

    def __init__(self, functions: Functions, *arguments: Any) -> None:
        # Re-entrant, since a signal handler or a finalizer may use the handle between two calls.
        self._lock = threading.RLock()
        self._c = functions
        self._changes = 0
        self._output: Output | None = None
        out = ffi.new(f"sdx_{functions.noun} **")
        check(functions.create(*arguments, out))
        # The destructor runs no Python code, in which an interrupt would be lost. It holds `lib`,
        # which could otherwise be unloaded before it when Python exits.
        destructor = functools.partial(functions.free)
        vars(destructor)["library"] = lib
        self._pointer = ffi.gc(out[0], destructor)

    def close(self) -> None:
        """Frees the memory, after any call that another thread is making. It may be repeated."""
        with self._lock:
            self._changes += 1
            # Dropping the one lasting reference frees the handle, and never under a call.
            self._pointer = ffi.NULL

    @property
    def closed(self) -> bool:
        return self._pointer is ffi.NULL

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} cannot be copied or pickled")

    def __repr__(self) -> str:
        with self._lock:
            return f"<{type(self).__name__} {'closed' if self.closed else self._describe()}>"

    def _describe(self) -> str:
        raise NotImplementedError

    def _error(self, status: int) -> Exception:
        if self.closed:
            return ValueError(f"the {type(self).__name__} is closed")
        return last_error(status)

    def _call(self, function: Any, *arguments: Any) -> int:
        """Makes a call, and returns any status that is not an error."""
        with self._lock:
            status: int = function(self._pointer, *arguments)
        if status < 0:
            raise self._error(status)
        return status

    def _change(self, function: Any, *arguments: Any) -> int:
        """As _call, for a call after which iterators must read their page again."""
        with self._lock:
            self._changes += 1
            status: int = function(self._pointer, *arguments)
        if status < 0:
            raise self._error(status)
        return status

    def _change_batch(self, function: Any, *arguments: Any) -> tuple[int, int]:
        """The status of a call that ends in `applied`, and that number."""
        applied = ffi.new(SIZE_POINTER)
        with self._lock:
            self._changes += 1
            status: int = function(self._pointer, *arguments, applied)
        if status < 0:
            error = self._error(status)
            raise error if self.closed else partly_applied(error, applied[0])
        return status, applied[0]

    def _query(self, function: Any, *arguments: Any) -> int:
        """The result of a call that ends in a uint64_t output."""
        with self._lock:
            out, self._output = self._output or Output(self._values), None
            status = function(self._pointer, *arguments, out.bits)
            result: int = out.bits[0]
            self._output = out
        if status < 0:
            raise self._error(status)
        return result


class Index(Handle):
    """A handle that holds items."""

    def __len__(self) -> int:
        return self._query(self._c.length)

    @property
    def nbytes(self) -> int:
        """The memory held, which is what max_bytes caps."""
        out = ffi.new(SIZE_POINTER)
        self._call(self._c.bytes, out)
        return int(out[0])

    def clear(self) -> None:
        """Deletes everything and gives the memory back."""
        self._change(self._c.clear)

    def _delete(self, function: Any, *arguments: Any) -> int:
        """The result of a change that ends in `deleted`."""
        with self._lock:
            self._changes += 1
            return self._query(function, *arguments)
