"""In-memory indexes for data streams.

OrderedIndex is a sorted mapping with ranges and aggregates, and Window is one over sliding time.
PredicateIndex finds the standing conditions that a value satisfies, and Rules does so for SQL
conditions on many attributes.
"""

from ._aggregates import Stats
from ._compound import CompoundKey
from ._errors import LimitError
from ._library import library_version, load_plugin, ordered_engines, predicate_engines
from ._matcher import Matches
from ._ordered import OrderedIndex
from ._predicates import Predicate, PredicateIndex
from ._ranges import Range
from ._rules import Rules
from ._window import Window, WindowRange

__version__ = library_version()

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
