"""Lists, sets and dicts in fields. A position holds each one frozen, and the user's code gets a thawed copy of it.

A position is a value. Two names for one list come back as two lists, and `model/sharing.py` refuses rules that could
tell. A set comes back in an order that depends only on its members, and `explore/set_orders.py` refuses rules that this
changes. A dict keeps its order, which rules can read, so dicts in different orders are different positions.
"""

import copy
import dataclasses
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum
from functools import lru_cache, partial
from itertools import chain
from numbers import Number
from operator import is_
from types import ModuleType
from typing import Any, NoReturn

WITHOUT_PARTS = frozenset({int, bool, str, type(None)})
_DICTS = (dict, Counter, OrderedDict, defaultdict)
_CONTAINERS = frozenset({list, set, *_DICTS})
_SETS = set, frozenset
_HOLDERS = tuple, list, dict, *_SETS
_WHOLE = Number, Enum, ModuleType  # which are not looked into


class Frozen:
    """A list, set or dict that cannot change and can be hashed. It prints as the plain one does, and equals that."""

    __slots__ = ()
    any_made = False  # until this process makes one, no position needs to be looked through

    def __init__(self, items: Iterable[Any]) -> None:
        Frozen.any_made = True
        super().__init__(items)  # type: ignore[call-arg]

    def _contents(self) -> Any:
        """All that tells this value from another of its class, as a value that can be hashed."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Frozen):
            return type(other) is type(self) and self._contents() == other._contents()
        return not isinstance(other, frozenset) and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return ~hash(self._contents())

    def __repr__(self) -> str:
        return repr(thawed(self))

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"{self!r} is part of a position, which cannot change. Change a copy of it.")


class FrozenList(Frozen, list[Any]):  # type: ignore[misc]
    __slots__ = ()
    append = clear = extend = insert = pop = remove = reverse = sort = Frozen._refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = Frozen._refuse

    def _contents(self) -> Any:
        return tuple(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (tuple(self),)


class FrozenSet(Frozen, set[Any]):  # type: ignore[misc]
    __slots__ = ()
    add = clear = discard = pop = remove = update = Frozen._refuse
    difference_update = intersection_update = symmetric_difference_update = Frozen._refuse
    __ior__ = __iand__ = __isub__ = __ixor__ = Frozen._refuse

    def _contents(self) -> Any:
        return frozenset(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenSet, (tuple(self),)


class FrozenDict(Frozen, dict[Any, Any]):  # type: ignore[misc]
    """`kind` is the class of dict that it stands for, and `factory` makes the missing values of a defaultdict."""

    __slots__ = ("factory", "kind")
    clear = pop = popitem = setdefault = update = __setitem__ = __delitem__ = __ior__ = Frozen._refuse

    def __init__(self, items: Iterable[tuple[Any, Any]], kind: type = dict, factory: type | None = None) -> None:
        super().__init__(items)
        self.kind, self.factory = kind, factory

    def _contents(self) -> Any:
        return self.kind, self.factory, *self.items()

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (tuple(self.items()), self.kind, self.factory)


def frozen(value: Any) -> Any:
    """A value with each list, set and dict in it frozen. What can be hashed, or cannot be frozen, is given back."""
    return _unless_hashable(value, frozen_unhashed)


def _unless_hashable(value: Any, change: Callable[[Any], Any]) -> Any:
    try:
        hash(value)
    except TypeError:
        try:
            return change(value)
        except RecursionError:  # it holds itself
            pass
    return value


def frozen_unhashed(value: Any) -> Any:
    """As `frozen`, for a value with parts that must not be hashed."""
    kind = type(value)
    if kind is list:
        return FrozenList(_each(value, frozen_unhashed))
    if kind is set:
        return FrozenSet(value)
    if kind not in _DICTS:
        return with_parts(value, frozen_unhashed)
    factory = getattr(value, "default_factory", None)
    if getattr(value, "__dict__", None) or not isinstance(factory, type | None):
        return value
    return FrozenDict(zip(value, _each(value.values(), frozen_unhashed), strict=True), kind, factory)


def thawed(value: Any) -> Any:
    """A value with a new list, set or dict in place of each frozen one in it."""
    if not Frozen.any_made or (kind := type(value)) in WITHOUT_PARTS:
        return value
    if kind is FrozenList:
        return list(_each(value, thawed))
    if kind is FrozenSet:
        return set_of(value)
    if kind is FrozenDict:
        return _dict_of(value.kind, value.factory, zip(value, _each(value.values(), thawed), strict=True))
    return value if kind is frozenset else with_parts(value, thawed)


def as_now(value: Any) -> Any:
    """A value that equals this one, and still will after a list, set, dict or dataclass in this one has changed."""
    return _unless_hashable(value, _copied)


def _copied(value: Any) -> Any:
    if type(value).__hash__ is not None or not dataclasses.is_dataclass(value):
        return with_items(value, _copied)
    made = copy.copy(value)
    for field in dataclasses.fields(value):
        if hasattr(value, field.name):
            object.__setattr__(made, field.name, _copied(getattr(value, field.name)))
    return made


def containers_in(value: Any) -> tuple[list[Any], list[Any]]:
    """Each list, set and dict that freezing a value meets, as often as it is met; and the objects that it leaves."""
    found, others, pending = [], list[Any](), [value]
    for each in pending:  # grows as it goes
        kind: type = type(each)
        if kind in WITHOUT_PARTS:
            continue
        parts: Iterable[Any] = ()
        if kind in _CONTAINERS:
            found.append(each)
            parts = each if kind is list else () if kind is set else each.values()
        elif isinstance(each, tuple):
            parts = each
        elif names := _record_fields(kind):
            others += [held for name, held in getattr(each, "__dict__", {}).items() if name not in names]
            parts = [getattr(each, name, None) for name in names]
        else:
            others.append(each)
        if not WITHOUT_PARTS.issuperset(map(type, parts)):
            pending += parts
    return found, others


def sets_in(value: Any) -> list[tuple[int, Any]]:
    """Each set and frozenset in a value, in the order that loops meet them, with how many objects are around it."""
    found, seen, pending = [], set[int](), [(0, value)]
    for depth, each in pending:  # grows as it goes
        if isinstance(each, _SETS):
            found.append((depth, each))
        if isinstance(each, _HOLDERS):
            parts = [*each, *each.values()] if isinstance(each, dict) else each
        elif type(each) in WITHOUT_PARTS or isinstance(each, _WHOLE) or callable(each) or id(each) in seen:
            continue
        else:
            seen.add(id(each))
            state: Any = object.__getstate__(each)  # None, a dict, or a dict and the slots
            parts = [part for held in (state if type(state) is tuple else [state]) if held for part in held.values()]
        if not WITHOUT_PARTS.issuperset(map(type, parts)):
            is_flat = {*map(type, parts)} == {tuple} and WITHOUT_PARTS.issuperset(map(type, chain(*parts)))
            pending += [(depth + 1, part) for part in (() if is_flat else parts)]
    return found


def with_copies(value: Any, made: dict[int, Any]) -> Any:
    """As `thawed` of `frozen`, but what is held twice gets only one copy. `made` has the copies so far, by id."""
    if isinstance(value, Frozen):
        return thawed(value)
    if id(value) not in made:
        made[id(value)] = set_of(value) if type(value) is set else with_items(value, partial(with_copies, made=made))
    return made[id(value)]


def set_of(members: Iterable[Any]) -> set[Any]:
    """The set that a field with these members is thawed to."""
    return set(sorted(members, key=lambda each: (hash(each), repr(each))))  # noqa: C414


def parts_in(value: Any) -> list[Any]:
    """The items of a frozen list or set, or the keys and values of a frozen dict; nothing for any other value."""
    return [*value, *value.values()] if type(value) is FrozenDict else [*value] if isinstance(value, Frozen) else []  # type: ignore[misc]


def with_items(value: Any, change: Callable[[Any], Any]) -> Any:
    """As `with_parts`, but a list, set or dict is also copied with `change` applied to all that it holds."""
    kind = type(value)
    if kind in (list, set):
        return kind(_each(value, change))
    if kind in _DICTS:
        pairs = zip(_each(value, change), _each(value.values(), change), strict=True)
        return _dict_of(kind, getattr(value, "default_factory", None), pairs)
    return frozen(with_items(thawed(value), change)) if isinstance(value, Frozen) else with_parts(value, change)


def with_parts(value: Any, change: Callable[[Any], Any]) -> Any:
    """A tuple, frozenset or frozen dataclass with `change` applied to each part. Anything else is given back."""
    kind: Any = type(value)
    if kind in (tuple, frozenset) or (isinstance(value, tuple) and hasattr(kind, "_make")):
        if WITHOUT_PARTS.issuperset(map(type, value)) or all(map(is_, parts := [*map(change, value)], value)):
            return value
        return getattr(kind, "_make", kind)(parts)
    changed = value
    for name in _record_fields(kind):
        if (new := change(old := getattr(value, name, None))) is not old:
            changed = copy.copy(value) if changed is value else changed
            object.__setattr__(changed, name, new)
    return changed


@lru_cache(maxsize=256)
def _record_fields(kind: type) -> tuple[str, ...]:
    """The names of the fields of a frozen dataclass. Any other class has none."""
    is_record = dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return tuple(field.name for field in dataclasses.fields(kind)) if is_record else ()


def _each(items: Iterable[Any], change: Callable[[Any], Any]) -> Iterable[Any]:
    return items if WITHOUT_PARTS.issuperset(map(type, items)) else map(change, items)


def _dict_of(kind: type, factory: Any, pairs: Iterable[tuple[Any, Any]]) -> Any:
    return defaultdict(factory, pairs) if kind is defaultdict else dict(pairs) if kind is dict else kind(dict(pairs))
