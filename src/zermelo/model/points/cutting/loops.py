"""What a `for` loop with a chance or a choice in it goes through, in a form that can be indexed and frozen."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Container, Iterable
from enum import EnumType
from types import MappingProxyType
from typing import Any

from zermelo.model.obstacles import CannotMerge
from zermelo.rules.cards import Passing

_MAPPINGS = (dict, Counter, defaultdict, OrderedDict)


class Listed:
    """The items that a set, a dict or a deque had when a loop began. Each read checks that it has them still."""

    def __init__(self, container: Any) -> None:
        self.container, self.items = container, tuple(container)

    def checked(self) -> tuple[Any, ...]:
        now = tuple(self.container)
        if now != self.items:
            kind = type(self.container).__name__
            raise CannotMerge(f"a loop with a chance or a choice in it goes through a {kind} that changes; copy it")
        return now

    def __len__(self) -> int:
        return len(self.checked())

    def __getitem__(self, index: int) -> Any:
        return self.checked()[index]


class Loops:
    """The helpers for loops. `outside` has the id of each object that was there before the step, and cannot change."""

    def __init__(self, outside: Container[int]) -> None:
        self._outside = outside

    def sequence(self, items: Any) -> Any:
        """What a `for` loop indexes. A list stays itself, since Python too reads a list by index as it goes."""
        kind = type(items)
        if kind in (list, tuple, str, range, Passing):
            return items
        if isinstance(items, tuple) and kind.__iter__ is tuple.__iter__ and not hasattr(kind, "__reversed__"):
            return tuple(items)
        if kind in (frozenset, EnumType):
            return tuple(items)
        if kind in (set, deque, *_MAPPINGS):
            return tuple(items) if id(items) in self._outside else Listed(items)
        if not isinstance(items, Iterable):
            iter(items)
        raise _goes_through(items)

    def unchanging(self, items: Any) -> tuple[Any, ...]:
        """The items for a loop over `itertools.cycle`, which copies items as it first meets them."""
        if isinstance(listed := self.sequence(items), list | Listed):
            kind = type(items).__name__
            raise CannotMerge(f"a loop with a chance or a choice in it cycles through a {kind}; use a tuple")
        return tuple(listed)

    def keys(self, mapping: Any) -> Any:
        """The keys by which a loop goes through a mapping's keys, items or values."""
        if type(mapping) is MappingProxyType and id(mapping) in self._outside:
            return tuple(mapping)
        if type(mapping) not in _MAPPINGS:
            raise _goes_through(mapping)
        return self.sequence(mapping)


def _goes_through(items: Any) -> CannotMerge:
    return CannotMerge(f"a loop with a chance or a choice in it goes through a {type(items).__name__}")
