"""The library's statuses as exceptions."""

from ._native import ffi, lib


class LimitError(OverflowError):
    """max_bytes or a stated limit was reached, or an integer sum does not fit 64 bits."""


_CLASSES: dict[int, type[Exception]] = {
    lib.SDX_ERR_ARGUMENT: ValueError,
    lib.SDX_ERR_TYPE: TypeError,
    lib.SDX_ERR_NO_MEMORY: MemoryError,
    lib.SDX_ERR_LIMIT: LimitError,
    lib.SDX_ERR_UNSUPPORTED: NotImplementedError,
    lib.SDX_ERR_PLUGIN: OSError,
    lib.SDX_ERR_SYNTAX: ValueError,
}


def last_error(status: int) -> Exception:
    """The exception for the status of this thread's latest failed call."""
    cause = ffi.string(lib.sdx_last_error()).decode(errors="replace")
    return _CLASSES.get(status, RuntimeError)(cause)


def check(status: int) -> int:
    if status < 0:
        raise last_error(status)
    return status


def partly_applied(error: Exception, applied: int) -> Exception:
    """Records on a batch's error how many items went in before it."""
    error.args = (f"{error} (at item {applied}; those before it were applied)",)
    vars(error)["applied"] = applied
    return error
