"""The positions of a graph, by number."""

import dataclasses
import marshal
from collections.abc import Iterable, Iterator
from decimal import Decimal
from operator import is_
from typing import Any, Protocol

# A position, followed by the player on turn in a graph that tracks players.
Key = tuple[object, ...]

_SIMPLE = frozenset({int, bool, str, type(None)})


class Keys(Protocol):
    """The positions of a graph, numbered in the order that they were found."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Key]: ...
    def __getitem__(self, number: int) -> Key: ...
    def find(self, key: Key) -> int | None: ...


class ListedKeys:
    """Positions in a list, and a dict to find them by."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self._keys = list(dict.fromkeys(keys))
        self._numbers = {key: number for number, key in enumerate(self._keys)}
        self._twins: dict[tuple[int, Any], int] = {}

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __getitem__(self, number: int) -> Key:
        return self._keys[number]

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        return self._numbers.get(key)

    def add(self, key: Key) -> int:
        """A position's number, adding it if it is new. One that equals another only as False does 0 is new too."""
        count = len(self._keys)
        number = self._numbers.setdefault(key, count)
        is_same = number == count or all(map(is_, key, old := self._keys[number]))
        if not is_same and (form := signature(key)) != signature(old):
            number = self._twins.setdefault((number, form), count)
        if number == count:
            self._keys.append(key)
        return number

    def twins(self) -> dict[int, int]:
        """For each position that equals an earlier one, the number of the first such."""
        return {twin: first for (first, _), twin in self._twins.items()}


def signature(value: Any) -> Any:
    """A hashable that tells equal values apart if they or their parts differ in type, and 0.0 from -0.0."""
    try:
        return marshal.dumps(value, 2)  # quick, for values that are built in throughout
    except ValueError:
        kind = type(value)
    if kind.__eq__ is tuple.__eq__:
        return kind, *map(signature, value)
    if kind.__eq__ is frozenset.__eq__:
        return kind, frozenset((each, signature(each)) for each in value)
    if is_generated(kind.__eq__):
        return kind, *(signature(getattr(value, each.name)) for each in dataclasses.fields(value) if each.compare)
    return repr(value) if kind is Decimal else kind


def is_reordered(a: Any, b: Any) -> bool:
    """Whether two equal values hold a frozenset that Python goes through in different orders."""
    if type(a) is tuple and _SIMPLE.issuperset(map(type, a)):
        return False
    if is_generated(type(a).__eq__) and type(a) is type(b):
        a, b = (tuple(getattr(value, each.name) for each in dataclasses.fields(value)) for value in (a, b))
    if a is b or not (isinstance(a, tuple | frozenset) and isinstance(b, tuple | frozenset)):
        return False
    return (isinstance(a, frozenset) and list(a) != list(b)) or any(map(is_reordered, a, b))


def is_generated(method: Any) -> bool:
    """Whether a method is one that `@dataclass` wrote."""
    return hasattr(method, "__code__") and method.__code__.co_qualname.startswith("__create_fn__")
