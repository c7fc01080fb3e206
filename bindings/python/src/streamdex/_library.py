"""What belongs to the library as a whole: its version, its engines and its plain arguments."""

import itertools
import os
from collections.abc import Mapping
from typing import Any, TypeVar

from ._errors import check
from ._native import ffi, lib

T = TypeVar("T")


def library_version() -> str:
    number = lib.sdx_version()
    return f"{number // 1_000_000}.{number // 1000 % 1000}.{number % 1000}"


def ordered_engines() -> list[str]:
    """The engines of OrderedIndex and Window. The first is the default."""
    return _engines(lib.sdx_ordered_engine_name)


def predicate_engines() -> list[str]:
    """The engines of PredicateIndex. The first is the default."""
    return _engines(lib.sdx_predicates_engine_name)


def load_plugin(path: str | os.PathLike[str]) -> str:
    """Loads a shared object, which runs its code, and returns the name of its ordered engine."""
    name = ffi.new("char **")
    check(lib.sdx_plugin_load(c_string(os.fsdecode(path), "the path"), name))
    return from_c_string(name[0])


def _engines(engine_name: Any) -> list[str]:
    name = ffi.new("char **")
    positions = itertools.takewhile(
        lambda position: check(engine_name(position, name)) == lib.SDX_OK, itertools.count()
    )
    return [from_c_string(name[0]) for _ in positions]


def c_string(text: str, what: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{what} contains a NUL character")
    return text.encode()


def from_c_string(pointer: Any) -> str:
    return str(ffi.string(pointer), "utf-8")


def engine_argument(engine: str | None) -> Any:
    return ffi.NULL if engine is None else c_string(engine, "the engine")


def choose(choices: Mapping[Any, T], choice: object, what: str) -> T:
    try:
        return choices[choice]
    except (KeyError, TypeError):
        names = ", ".join(map(name_of, choices))
        raise ValueError(f"{what} must be one of {names}; not {name_of(choice)}") from None


def name_of(choice: object) -> str:
    """A type or an option as it is written in a call."""
    return choice.__name__ if isinstance(choice, type) else repr(choice)
