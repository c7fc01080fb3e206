"""Iteration by pages, over a handle that may change at any step."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ._handle import Handle

Item = TypeVar("Item")

FIRST_PAGE = 16
LARGEST_PAGE = 2048


def walk(
    handle: Handle, read: Callable[[Item | None, int], tuple[list[Item], bool]]
) -> Iterator[Item]:
    """Yields items from read(previous, size), which gives those after one and whether more remain.

    A change discards the rest of the page, so nothing stale is yielded. Pages then start small
    again, so a loop that changes the handle at every step wastes no reading.
    """
    previous: Item | None = None
    size = FIRST_PAGE
    while True:
        changes = handle._changes
        page, more = read(previous, size)
        size = min(size * 4, LARGEST_PAGE)
        for previous in page:
            yield previous
            if handle._changes != changes:
                more, size = True, 1
                break
        if not more:
            return
