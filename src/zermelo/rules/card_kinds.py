"""Sort the cards of a shuffle into kinds. Cards are of one kind if the rules cannot tell them apart.

All that the rules can learn of a card is given as *views*. A view is a chain of operations, such as `[0]` and then
`== "A"`. Cards for which every view gives the same are of one kind, and one of them is dealt in place of the others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from zermelo.rules.game import is_hashable
from zermelo.support.files import installed_folders
from zermelo.support.notes import is_users

_ATOMS = frozenset({int, str, bool, bytes, Fraction, type(None)})
_HEAP_TYPE = 1 << 9
_MOST_REMEMBERED = 1 << 12
_NO_OPERATORS = frozenset(f"__{name}__" for name in ("init", "post_init", "new", "str", "repr", "format", "call"))

# Each operation comes with the special methods of its operand that it may run; None stands for any.
Methods = tuple[str, ...] | None
View = Sequence[tuple[Callable[[Any], Any], Methods]]


class CardReading(NamedTuple):
    """What is known of how the rules read cards. The default says nothing, so every card is a kind of its own."""

    views: Callable[[], Sequence[View]] | None = None  # None if a whole card may be read
    changing: frozenset[str] | None = None  # the attributes that may be set once an object is made; None for any
    tests_identity: bool = True
    reads_errors: bool = True  # whether the rules may catch an error and read its text
    takes_tables: bool = False  # whether a card that is a list or a dict surely stays as it is


class NoValue(Exception):
    """An object may change, or may be told from an equal one, so no other object can stand in for it."""


def value_key(value: Any, reading: CardReading, is_compared: bool = True) -> Any:
    """What two values share only if either can stand in for the other. Raises `NoValue`.

    is_compared: whether the rules may compare the value itself, and not only read its parts.
    """
    kind = type(value)
    if kind in _ATOMS:
        return kind, value
    if isinstance(value, Enum):
        return kind, value._name_, value_key(value._value_, reading, False) if value._name_ is None else None
    if kind is float or isinstance(value, type) or (kind.__module__ == "numpy" and is_hashable(value)):
        if value != value:
            raise NoValue
        return kind, value if isinstance(value, type) else repr(value)
    if is_compared and reading.tests_identity:
        raise NoValue
    if isinstance(value, tuple) and not hasattr(value, "__dict__"):
        return kind, *[value_key(each, reading) for each in tuple.__iter__(value)]
    is_plain = all(each.__flags__ & _HEAP_TYPE for each in kind.__mro__[:-1]) and hasattr(kind.__init__, "__code__")
    has_equality = getattr(vars(kind).get("__dataclass_params__"), "eq", False)
    if not is_plain or reading.changing is None or (is_compared and not has_equality):
        raise NoValue
    if not has_equality and not is_users(kind.__init__.__code__.co_filename):
        raise NoValue
    pairs = _attributes(value)
    if any(name in reading.changing for name, _ in pairs):
        raise NoValue
    return kind, *[(name, value_key(each, reading)) for name, each in pairs]


def _card_key(card: Any, reading: CardReading) -> Any:
    if type(card) in (list, dict) and reading.takes_tables and reading.views:
        return type(card), *[value_key(each, reading) for each in _items(card)]
    return value_key(card, reading, reading.views is None)


def _items(value: Any) -> list[Any]:
    """What a tuple, a list or a dict holds; nothing for any other value."""
    if type(value) is dict:
        return [each for pair in value.items() for each in pair]
    return [*tuple.__iter__(value)] if isinstance(value, tuple) else value if type(value) is list else []


def plain_attribute(card: Any, name: str) -> Any:
    """`card.name` for a view. A property or a method of the user's gives None: its own lines have their views."""
    member = getattr(type(card), name, None)
    return (
        None if _is_written(getattr(member, "fget", None) or getattr(member, "func", member)) else getattr(card, name)
    )


def _is_written(function: Any) -> bool:
    """Whether a function is the user's, and is neither a library's nor one that `dataclass` has generated."""
    file = getattr(getattr(function, "__code__", None), "co_filename", "<string>")
    return file != "<string>" and is_users(file) and not file.startswith(installed_folders())


def has_operators(value: Any, methods: Methods = None) -> bool:
    """Whether an operation on a value may run a special method of the user's, which a view must not do."""
    if type(value) in _ATOMS or methods == () or isinstance(value, type):
        return False
    kind: type = type(value)
    own = _special_methods(kind)
    if own - _NO_OPERATORS if methods is None else own.intersection(methods):
        return True
    if methods is not None or isinstance(value, Enum):
        return False
    return any(map(has_operators, [*_items(value), *(each for _, each in _attributes(value))]))


@lru_cache(maxsize=1 << 8)
def _special_methods(kind: type) -> frozenset[str]:
    members = (pair for base in kind.__mro__ for pair in vars(base).items())
    return frozenset(name for name, member in members if name.startswith("__") and _is_written(member))


def _attributes(value: Any) -> list[tuple[str, Any]]:
    state = object.__getstate__(value) if type(value).__flags__ & _HEAP_TYPE else None
    return [pair for part in (state if isinstance(state, tuple) else (state,)) for pair in (part or {}).items()]


def _signature(card: Any, views: Sequence[View], reading: CardReading) -> tuple[Any, ...]:
    return tuple([_seen_through(view, card, reading) for view in views])


def _seen_through(view: View, value: Any, reading: CardReading) -> tuple[Any, ...]:
    """What a view gives, or the error that it raises. It stops short at a value that has operators of its own."""
    for done, (operation, methods) in enumerate(view):
        if has_operators(value, methods):
            return done, value_key(value, reading)
        try:
            value = operation(value)
        except Exception as error:
            return done, Exception, type(error), repr(error.args) * reading.reads_errors
    return len(view), value_key(value, reading)


@dataclass(frozen=True, eq=False)
class Alike:
    """The outcome of looking at a card whose kind has several different cards. It equals each of them."""

    card: Any
    reading: CardReading
    members: tuple[Any, ...]

    def is_named_by(self, name: Any) -> bool:
        """Whether some text, or a plain tuple, spells one of the cards, as it must on a command line."""
        if type(name) is tuple:
            return any(isinstance(each, tuple) and tuple(each) == name for each in self.members)
        return isinstance(name, str) and name in map(text_of, self.members)

    def __repr__(self) -> str:
        return f"any card like {text_of(self.card)}"

    def __hash__(self) -> int:
        return hash(self.card) if is_hashable(self.card) else 0

    def __eq__(self, other: object) -> bool:
        card, reading = other.card if isinstance(other, Alike) else other, self.reading
        if reading.views is None or type(card).__name__ != type(self.card).__name__:
            return False
        views = reading.views()
        try:
            return card is self.card or _signature(card, views, reading) == _signature(self.card, views, reading)
        except NoValue:
            return False


def text_of(card: Any) -> str:
    if type(card).__repr__ is not object.__repr__:
        return repr(card)
    return f"{type(card).__name__}({', '.join(f'{name}={x!r}' for name, x in getattr(card, '__dict__', {}).items())})"


class Kinds:
    """The kinds among some cards: the card that is dealt for each, and the outcome that names it."""

    __slots__ = ("_hash", "cards", "key", "outcomes")

    def __init__(self, cards: tuple[Any, ...], outcomes: tuple[Any, ...], key: tuple[Any, ...]) -> None:
        self.cards, self.outcomes, self.key, self._hash = cards, outcomes, key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Kinds) and self.key == other.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kinds, (self.cards, self.outcomes, self.key)


_remembered: dict[Any, tuple[Kinds, dict[Any, int]] | None] = {}


def sorted_into_kinds(cards: Sequence[Any], reading: CardReading) -> tuple[Kinds, list[int]] | None:
    """The kinds, and the number of each card's kind; or None if nothing can stand in for some card."""
    try:
        keys = [_card_key(each, reading) for each in cards]
    except (NoValue, RecursionError):
        return None
    if (asked := (reading, frozenset(keys))) not in _remembered:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[asked] = _kinds(dict(zip(keys, cards, strict=True)), reading)
    found = _remembered.get(asked)
    return found and (found[0], [found[1][key] for key in keys])


def _kinds(cards: dict[Any, Any], reading: CardReading) -> tuple[Kinds, dict[Any, int]] | None:
    """Kinds come in the order of their first cards, so that the order in which cards were listed does not show."""
    groups: dict[Any, list[Any]] = {}
    views = reading.views() if reading.views else None
    try:
        for key in sorted(cards, key=_rank):
            groups.setdefault(key if views is None else _signature(cards[key], views, reading), []).append(key)
    except NoValue:
        whole = reading._replace(views=None)
        return _kinds(cards, whole) if sorted_into_kinds([*cards.values()], whole) else None
    firsts = [(keys[0], len(keys) > 1) for keys in groups.values()]
    alike = [Alike(cards[keys[0]], reading, tuple([cards[key] for key in keys])) for keys in groups.values()]
    outcomes = [each if len(each.members) > 1 else each.card for each in alike]
    if any(type(each).__eq__ is object.__eq__ and not isinstance(each, Enum) for each in outcomes) and views:
        outcomes = [*alike]  # such objects cannot be named
    kinds = Kinds(tuple([cards[key] for key, _ in firsts]), tuple(outcomes), tuple(firsts))
    return kinds, {key: number for number, keys in enumerate(groups.values()) for key in keys}


def sort_key(card: Any) -> tuple[Any, ...]:
    """Puts cards in some fixed order, with none of the user's code. Cards that hold more than plain values tie."""
    try:
        return _rank(value_key(card, CardReading(changing=frozenset(), tests_identity=False), False))
    except (NoValue, RecursionError):
        return ()


def _rank(key: Any) -> tuple[Any, ...]:
    """Puts the keys of any cards in one order, which is the usual one for numbers, text and tuples of those."""
    if type(key) is tuple:
        return 2, *map(_rank, key)
    return (0, key) if type(key) in (int, Fraction) else (1, key.__qualname__ if isinstance(key, type) else str(key))
