"""In-memory indexes for data streams.

OrderedIndex is a sorted mapping with ranges and aggregates, and Window is one over sliding time.
PredicateIndex finds the standing conditions that a value satisfies, and Rules does so for SQL
conditions on many attributes.
"""

import sys
from collections.abc import Mapping, MutableMapping

from ._native import (
    CompoundKey,
    LimitError,
    OrderedIndex,
    PredicateIndex,
    Range,
    Rules,
    Window,
    WindowRange,
    load_plugin,
    ordered_engines,
    predicate_engines,
)
from ._native import __version__ as __version__
from ._results import Matches, Predicate, Stats

# A free-threaded Python turns the GIL on for this package, unless it is told not to.
if not getattr(sys, "_is_gil_enabled", lambda: True)():
    raise ImportError("streamdex needs the GIL, and this Python was told to run without it")

# These are native, so they cannot inherit from an abstract class.
MutableMapping.register(OrderedIndex)
Mapping.register(Range)
Mapping.register(PredicateIndex)
Mapping.register(Rules)

del Mapping, MutableMapping, sys

__all__ = [
    "CompoundKey",
    "LimitError",
    "Matches",
    "OrderedIndex",
    "Predicate",
    "PredicateIndex",
    "Range",
    "Rules",
    "Stats",
    "Window",
    "WindowRange",
    "load_plugin",
    "ordered_engines",
    "predicate_engines",
]
