"""Freeze the variables of rules that have stopped inside a step into one hashable state, and thaw them again.

Two states are equal only if no rules could tell their variables apart: `0` is not `False`, a list is not a tuple, and
two names for one list are not two equal lists. A state holds only whole numbers, text, None and tuples, so that Python
and kernels can both store it. Any other value that cannot change is replaced by a token: text that begins with NUL.
"""

import copy
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Container, Iterator
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from zermelo.algebra.numbers import Symbolic
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.cutting import layouts
from zermelo.model.points.cutting.loops import Listed
from zermelo.model.reading.links import remembers
from zermelo.model.reading.traits import Traits
from zermelo.rules.card_kinds import Kinds
from zermelo.rules.cards import Card, Passing, Pile
from zermelo.rules.turn import Turn

State = tuple[Any, ...]
Met = dict[int, tuple[int, bool]]  # by an object's id: its number, and whether it has been met twice

# The first item of a tuple that stands for something else. SAME is followed by which of the earlier objects it is.
LIST, SAME, _TUPLE, MAPPING, SET, _DEQUE, _ARRAY, OBJECT, GAPPED = _MARKS = tuple(f"\0{c}" for c in "LSTMEDAOG")
_CARD, _DECK = "\0C", "\0K"  # a face-down card, and a list that ends in such cards
_METHOD = "\0B"  # followed by a function and the object that it is bound to
TRUE, FALSE, THE_TURN = "\0true", "\0false", "\0turn"
LARGEST = 2**59
_MOST_BITS = 1 << 22
_REMEMBERED = 1 << 16
_HEAP_TYPE = 1 << 9


class Changeable(Exception):
    """A value holds something that may change."""


class Overgrown(BaseException):
    """A number is so long that going on would take for ever. Its argument is the variable's index."""


class States:
    """Freezes and thaws the states of one game."""

    def __init__(self, traits: Traits) -> None:
        surroundings, self._traits = traits.reach, traits
        self._surroundings, self._by_identity = surroundings, surroundings.tests_identity
        self._tokens: dict[Any, str] = {(bool, True): TRUE, (bool, False): FALSE}
        self.values: dict[str, Any] = {TRUE: True, FALSE: False}
        self._recent: dict[int, tuple[str, Any]] = {}
        self._kinds_met: set[type] = set()
        self._changeable: set[type] = {Pile, Passing}  # the classes of the objects that steps have made

    def apart(self) -> "States":
        """A copy whose new tokens are its own."""
        other = copy.copy(self)
        other._tokens, other.values, other._recent = dict(self._tokens), dict(self.values), {}
        return other

    def freeze(self, values: tuple[Any, ...], in_any_order: Container[int] = ()) -> State:
        """The hashable state for `values`. Sets and dicts at the indices `in_any_order` are sorted."""
        if Listed not in map(type, values):
            return self._state(values, in_any_order, {})
        # What a loop goes through can only change while some other variable leads to it. Else its items are enough.
        met: Met = {}
        state = self._state(tuple([each.checked() if type(each) is Listed else each for each in values]), (), met)
        kept = [each.checked() if type(each) is Listed and id(each.container) not in met else each for each in values]
        return self._state(tuple(kept), in_any_order, {}) if in_any_order or Listed in map(type, kept) else state

    def _state(self, values: tuple[Any, ...], in_any_order: Container[int], met: Met) -> State:
        state = list(values)
        was_sorted = []
        for index, value in enumerate(values):
            if type(value) is not int or not -LARGEST < value < LARGEST:
                sorts = index in in_any_order and isinstance(value, set | dict)
                was_sorted += [value] * sorts
                try:
                    state[index] = self._frozen(value, met, sorts)
                except Overgrown:
                    raise Overgrown(index) from None
        if any(
            met.get(id(each), (0, 0))[1] for each in was_sorted
        ):  # a sorted value has another name, under which its order may be seen
            return self._state(values, (), {})
        return tuple(state)

    def thaw(self, state: State) -> tuple[list[Any], list[Any]]:
        """New values like those that were frozen, and all the objects in them that can change."""
        made: list[Any] = []
        return [each if type(each) is int else self._thawed(each, made) for each in state], made

    def token(self, value: Any) -> Any:
        """The token for a value, or the value itself if a state can hold it. Raises `Changeable` if it may change."""
        kind = type(value)
        if value is None or (kind is str and value[:1] != "\0") or (kind is int and -LARGEST < value < LARGEST):
            return value
        if (known := self._recent.get(id(value))) is not None:
            return known[0]
        token = self._tokens.setdefault(self._identity(value), f"\0{len(self._tokens)}")
        self.values.setdefault(token, value)
        if len(self._recent) > _REMEMBERED:
            self._recent.clear()
        self._recent[id(value)] = token, value  # holding it keeps its id from being reused
        return token

    def rank_as_key(self, key: Any) -> str:
        """What the keys of a dict are sorted by, where nothing reads their order."""
        return repr(self._frozen(key, {}))

    def rank_as_member(self, member: Any) -> str:
        """What the members of a set are sorted by, where nothing reads their order."""
        return repr(self._identity(member))

    def _frozen(self, value: Any, met: Met, sorts: bool = False) -> Any:
        kind = type(value)
        if value is None or (kind is str and value[:1] != "\0"):
            return value
        if kind is Card:
            return self._card(value, met)
        if kind is tuple and not self._by_identity:
            return value if _has_only_numbers(value) else tuple(self._each(value, met))
        is_new = kind is Listed or (kind in self._changeable and id(value) not in self._surroundings.objects)
        if (kind is not list or self._by_identity) and not is_new:
            try:
                return self.token(value)
            except Changeable:
                pass
        if kind is MethodType and isinstance(value.__func__, FunctionType) and not self._by_identity:
            return _METHOD, self._frozen(value.__func__, met), self._frozen(value.__self__, met)
        if id(value) in met:
            met[id(value)] = (number := met[id(value)][0]), True
            return SAME, number
        met[id(value)] = len(met), False
        if kind is list and value and type(value[-1]) is Card and value[-1].pile:
            return _DECK, self._face_down(value, met)
        if kind is list:
            return LIST, *self._each(value, met)
        if kind in (dict, Counter, defaultdict, OrderedDict) and not getattr(value, "__dict__", None):
            pairs = list(value.items())
            if sorts and kind is not OrderedDict:
                pairs.sort(key=lambda pair: self.rank_as_key(pair[0]))
            flat = [getattr(value, "default_factory", None), *(each for pair in pairs for each in pair)]
            return MAPPING, self.token(kind), *self._each(flat, met)
        if kind is set:
            gaps, members = self._members(value, sorts)
            return *((GAPPED, gaps) if gaps else (SET,)), *self._each(members, met)
        if kind is deque:
            return _DEQUE, value.maxlen, *self._each(value, met)
        if kind is np.ndarray and value.base is None and value.flags.c_contiguous and value.dtype.kind in "biufU":
            return _ARRAY, self.token(value.tobytes()), value.dtype.str, *value.shape
        if _is_plain_tuple(value):
            return _TUPLE, self.token(kind), *self._each(value, met)
        items, turn = [OBJECT, self.token(kind)], self.values.get(THE_TURN, met)
        for name, each in _attributes(value):
            is_number = type(each) is int and -LARGEST < each < LARGEST
            items += name, each if is_number else THE_TURN if each is turn else self._frozen(each, met)
        if not self._is_frozen(kind):
            self._changeable.add(kind)
        return tuple(items)

    def _card(self, card: Card, met: Met) -> Any:
        """A card that has been looked at is only its face."""
        if card.pile is None:
            return self._frozen(card.face, met)
        return (SAME, met[id(card)][0]) if id(card) in met else (_CARD, self._face_down([card], met))

    def _face_down(self, items: list[Any], met: Met) -> State:
        """How many new face-down cards of one pile a list ends in, the pile, and then the list's other items."""
        pile, start = items[-1].pile, len(items)
        while start and type(card := items[start - 1]) is Card and card.pile is pile and id(card) not in met:
            met[id(card)], start = (len(met), False), start - 1
        return len(items) - start, self._frozen(pile, met), *self._each(items[:start], met)

    def _thawed_face_down(self, frozen: State, made: list[Any]) -> list[Any]:
        made += (cards := [Card(None) for _ in range(frozen[0])])
        pile = self._thawed(frozen[1], made)
        for card in cards:
            card.pile = pile
        return [each if each is None else self._thawed(each, made) for each in frozen[2:]] + cards[::-1]

    def _each(self, items: Any, met: Met) -> list[Any]:
        return [each if type(each) is int and -LARGEST < each < LARGEST else self._frozen(each, met) for each in items]

    def _members(self, value: set[Any], sorts: bool) -> tuple[tuple[int, ...], list[Any]]:
        """The gaps and the order of members from which a set is built that the rules cannot tell from it."""
        try:
            members = sorted(value, key=self.rank_as_member)
        except Changeable:
            raise CannotMerge("a set holds objects that can change") from None
        return ((), members) if sorts or layouts.has_no_fixed_order(members) else layouts.recipe(value, members)

    def _thawed(self, frozen: Any, made: list[Any]) -> Any:
        if type(frozen) is not tuple:
            return self.values.get(frozen, frozen)
        mark = frozen[0] if frozen else None
        if mark == _CARD:
            return self._thawed_face_down(frozen[1], made)[0]
        if mark == _DECK:
            made.append(deck := list[Any]())
            deck += self._thawed_face_down(frozen[1], made)
            return deck
        if mark == _METHOD:
            return MethodType(self._thawed(frozen[1], made), self._thawed(frozen[2], made))
        if type(mark) is not str or mark not in _MARKS:
            return tuple([each if type(each) is int else self._thawed(each, made) for each in frozen])
        if mark == SAME:
            if made[frozen[1]] is None:
                raise CannotMerge("a tuple holds itself")
            return made[frozen[1]]
        place, second = len(made), self.values.get(frozen[1]) if mark in (_TUPLE, MAPPING, _ARRAY, OBJECT) else None
        made.append(value := _empty(mark, frozen, second))
        items = [
            self._thawed(each, made) if type(each) is tuple else self.values.get(each, each)
            for each in frozen[1 + (mark not in (LIST, SET)) :]
        ]
        if mark in (LIST, _DEQUE):
            value.extend(items)
        elif mark in (SET, GAPPED):
            layouts.filled(value, frozen[1] if mark == GAPPED else (), items)
        elif mark == _TUPLE:
            value = made[place] = tuple.__new__(second, items)  # type: ignore[arg-type]
        elif mark == MAPPING:
            if second is defaultdict:
                value.default_factory = items[0]
            for key, item in zip(items[1::2], items[2::2], strict=True):
                value[key] = item
        elif mark == OBJECT:
            for name, item in zip(items[::2], items[1::2], strict=True):
                object.__setattr__(value, str(name), item)
        return value

    def _identity(self, value: Any) -> Any:
        """A key that is the same only for values that no rules could tell apart."""
        kind = type(value)
        if kind is int and value.bit_length() > _MOST_BITS:
            raise Overgrown
        if kind in (int, str, bool, bytes) or value is None:
            return kind, value
        if kind is Fraction:
            return kind, self._identity(value.numerator), self._identity(value.denominator)
        if kind in (float, complex, Decimal, range, slice) or isinstance(value, np.number | np.bool_ | np.str_):
            if value != value or (kind is slice and {type(value.start), type(value.stop)} - {int, type(None)}):
                raise CannotMerge(f"a variable holds {value!r}")
            return kind, value.hex() if kind is float and math.isfinite(value) else repr(value)
        if kind is Kinds:
            return value
        if isinstance(value, Symbolic):
            return kind, value.comparable()
        if kind is object or isinstance(value, Enum | type | ModuleType) or _is_named_function(value):
            return id(value)
        if kind is frozenset:
            members = [self._identity(each) for each in value]
            return kind, frozenset(members) if layouts.has_no_fixed_order(value) else tuple(members)
        if not self._by_identity:
            if _is_plain_tuple(value):
                return kind, *map(self._identity, value)
            if self._is_frozen(kind) and kind.__dataclass_params__.eq:
                return kind, *((name, self._identity(each)) for name, each in _attributes(value))
        if (kind is not list or self._by_identity) and self._was_there(value):
            return id(value)
        raise Changeable

    def _is_frozen(self, kind: type) -> bool:
        """Whether a class is a dataclass whose objects stay as they were made. A plain subclass of one is not."""
        if not getattr(vars(kind).get("__dataclass_params__"), "frozen", False):
            return False
        return not remembers(kind) and not self._traits.sets_any_attribute

    def _was_there(self, value: Any) -> bool:
        kind = type(value)
        if kind not in self._kinds_met and kind.__eq__ is object.__eq__:
            self._kinds_met.add(kind)
            self._surroundings.look_again()
        if id(value) in self._surroundings.objects:
            return True
        if not self._surroundings.is_whole and (self._by_identity or kind.__eq__ is object.__eq__):
            raise CannotMerge("the rules use too many objects to tell which of them a step makes")
        return False


def _has_only_numbers(items: tuple[Any, ...]) -> bool:
    """Whether a tuple holds only small whole numbers, at any depth, and so is its own frozen form."""
    for each in items:
        if not (-LARGEST < each < LARGEST if type(each) is int else type(each) is tuple and _has_only_numbers(each)):
            return False
    return True


def _empty(mark: str, frozen: State, second: Any) -> Any:
    if mark == _ARRAY:
        return np.frombuffer(second, frozen[2]).reshape(frozen[3:]).copy()
    if mark == _DEQUE:
        return deque(maxlen=frozen[1])
    if mark == OBJECT:
        return object.__new__(second)
    return [] if mark == LIST else set() if mark in (SET, GAPPED) else second() if mark == MAPPING else None


def _is_plain_tuple(value: Any) -> bool:
    return (
        isinstance(value, tuple)
        and not hasattr(value, "__dict__")
        and (type(value) is tuple or hasattr(value, "_fields"))
    )


def _is_named_function(value: Any) -> bool:
    if isinstance(value, BuiltinFunctionType):
        return value.__self__ is None or isinstance(value.__self__, ModuleType)
    return isinstance(value, FunctionType) and value.__globals__.get(value.__name__) is value


@lru_cache(maxsize=256)
def _is_ordinary(kind: type) -> bool:
    is_plain = all(each.__flags__ & _HEAP_TYPE and "__new__" not in vars(each) for each in kind.__mro__[:-1])
    return is_plain and not issubclass(kind, Turn) and not hasattr(kind, "__del__")


def piles_in(state: State) -> Iterator[tuple[Any, tuple[int, ...]]]:
    match state:
        case (mark, (_, (_, _, "kinds", kinds, "left", left), *_)) if mark in (_CARD, _DECK):
            yield kinds, left
    for each in state:
        if type(each) is tuple:
            yield from piles_in(each)


def _attributes(value: Any) -> list[tuple[str, Any]]:
    """All that an instance of an ordinary class holds."""
    kind = type(value)
    if not _is_ordinary(kind):  # type: ignore[arg-type]
        raise CannotMerge(f"a variable holds a {kind.__name__} across a chance or a choice")
    state = object.__getstate__(value)
    parts = state if isinstance(state, tuple) else (state,)
    return [pair for part in parts for pair in (part or {}).items()]
