"""The positions of a graph, by number."""

import dataclasses
import gc
import marshal
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator
from contextvars import ContextVar
from enum import Enum
from fractions import Fraction
from functools import partial
from operator import is_
from types import CellType, FunctionType, ModuleType
from typing import Any, Protocol

from zermelo.errors import RulesError
from zermelo.rules.frozen import Frozen, FrozenSet, parts_in

# A position, followed by the player on turn in a graph that tracks players.
Key = tuple[object, ...]

_SIMPLE = frozenset({int, bool, str, type(None)})
_IMMUTABLE_TYPE = 1 << 8  # the flag of a class that is written in C
_MOST_TWINS = 5_000  # of one position that holds objects

# While rules run that use `is` or `id`: the ids of the objects that were there before.
TOLD_BY_IDENTITY: ContextVar[Container[int] | None] = ContextVar("told by identity", default=None)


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
        self._twin_counts = Counter[int]()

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
        """A position's number, adding it if it is new. One with another `signature` than its equal is new too."""
        count = len(self._keys)
        number = self._numbers.setdefault(key, count)
        is_same = number == count or all(map(is_, key, old := self._keys[number]))
        try:
            if not is_same and (form := signature(key)) != signature(old):
                first, number = number, self._twins.setdefault((number, form), count)
                self._twin_counts[first] += number == count and type(form) is not bytes
                if self._twin_counts[first] > _MOST_TWINS:
                    raise _too_many_twins(key)
        except RecursionError:  # each object holds the one before it
            raise _too_many_twins(key) from None
        if number == count:
            self._keys.append(key)
        return number

    def twins(self) -> dict[int, int]:
        """For each position that equals an earlier one, the number of the first such."""
        return {twin: first for (first, _), twin in self._twins.items()}


def signature(value: Any) -> Any:
    """A hashable that tells equal values apart by all that they hold, even what their `==` leaves out.

    So it tells 0 from False and 0.0 from -0.0; and, for rules that use `is`, an object from its copy.
    """
    contents, lasting = contents_of(value), TOLD_BY_IDENTITY.get()
    return contents if lasting is None or type(contents) is bytes else (contents, _identities(value, lasting))


def _identities(value: Any, lasting: Container[int]) -> tuple[int, ...]:
    """For each object in a value: its id if that is `lasting`, or else the place where it first came."""
    found, places, pending = list[int](), dict[int, int](), [value]
    for each in pending:  # grows as it goes
        if type(each) in (tuple, frozenset):
            pending += each
        elif type(each).__module__ not in ("builtins", "fractions", "decimal"):
            if id(each) not in places and id(each) not in lasting:
                pending += (part for part in gc.get_referents(each) if not isinstance(part, type))
            found.append(id(each) if id(each) in lasting else places.setdefault(id(each), len(found)))
        elif type(each) is dict:
            pending += each.values()
    return tuple(found)


def contents_of(value: Any, around: tuple[int, ...] = ()) -> Any:
    """A hashable of all that a value holds. `around` has the ids of the objects that hold this value."""
    try:
        return marshal.dumps(value, 2)  # quick, for values that are built in throughout
    except ValueError:
        kind = type(value)
    if kind is Fraction or isinstance(value, Enum | type | ModuleType):
        return kind, value
    if id(value) in around:
        return around.index(id(value))
    inner = partial(contents_of, around=(*around, id(value)))
    if kind is FunctionType:
        return value.__code__, inner(value.__defaults__), *map(inner, value.__closure__ or ())
    attributes = object.__getstate__(value)  # None, a dict, or a dict and the slots
    if isinstance(value, set | frozenset):
        return kind, inner(attributes), frozenset((each, inner(each)) for each in value)
    if isinstance(value, dict):
        return kind, *map(inner, value.items())
    if isinstance(value, tuple | list | deque):
        return kind, inner(attributes), *map(inner, value)
    if kind is CellType:
        return inner(gc.get_referents(value))
    built_in = next(each for each in kind.__mro__ if each.__flags__ & _IMMUTABLE_TYPE)
    if built_in is object:
        return kind, inner(attributes) if attributes or kind.__eq__ is not object.__eq__ else value
    return kind, inner(attributes), built_in.__repr__(value)  # type: ignore[call-arg]


def _too_many_twins(key: Key) -> RulesError:
    kinds = " or ".join(sorted({type(each).__name__ for each in key if type(each) not in _SIMPLE}))
    return RulesError(
        f"A field's {kinds} takes ever more forms that Python holds equal, as when its == leaves out a history or a "
        "counter. The rules could read that part, so each form has to be explored. Take the part out of the position."
    )


def is_reordered(a: Any, b: Any) -> bool:
    """Whether two equal values hold a frozenset that Python goes through in different orders."""
    if type(a) is tuple and _SIMPLE.issuperset(map(type, a)):
        return False
    if isinstance(a, Frozen):  # a set's own order is not kept
        in_order = [sorted(parts_in(each), key=hash) if type(a) is FrozenSet else parts_in(each) for each in (a, b)]
        return any(map(is_reordered, *in_order))
    if is_generated(type(a).__eq__) and type(a) is type(b):
        a, b = (tuple(getattr(value, each.name) for each in dataclasses.fields(value)) for value in (a, b))
    if a is b or not (isinstance(a, tuple | frozenset) and isinstance(b, tuple | frozenset)):
        return False
    return (isinstance(a, frozenset) and list(a) != list(b)) or any(map(is_reordered, a, b))


def is_generated(method: Any) -> bool:
    """Whether a method is one that `@dataclass` wrote."""
    return hasattr(method, "__code__") and method.__code__.co_qualname.startswith("__create_fn__")
