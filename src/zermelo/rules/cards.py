"""Cards that lie face down. A shuffle gives a list of them, and each is drawn only when the rules first look at it.

The cards of one shuffle share a `Pile`, which counts those that nobody has looked at. Whichever card is looked at next
is equally likely to be any of those, so the order of the others never has to be listed.
"""

from collections import Counter, deque
from collections.abc import Callable, ItemsView, Iterable, Iterator, Sequence, ValuesView
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from types import MemberDescriptorType
from typing import Any, NamedTuple, NoReturn

from zermelo.errors import Unsupported
from zermelo.rules.card_kinds import CardReading, Kinds, sorted_into_kinds

SEQUENCES = (list, tuple, deque)
_HEAP_TYPE = 1 << 9


class Pile:
    """How many cards of each kind are `left`. Cards that have no kinds are listed in a tuple, one of each."""

    __slots__ = ("kinds", "left")

    def __init__(self, kinds: Kinds | tuple[Any, ...], left: tuple[int, ...]) -> None:
        self.kinds, self.left = kinds, left

    @property
    def cards(self) -> tuple[Any, ...]:
        """The card that is dealt for each kind."""
        return self.kinds.cards if isinstance(self.kinds, Kinds) else self.kinds

    def lottery(self) -> tuple[tuple[int, ...], tuple[Any, ...], tuple[Any, ...]]:
        """The numbers of the kinds that the next card may have, the outcomes that name them, and their chances."""
        numbers, chances = _chances(self.left)
        if not isinstance(self.kinds, Kinds):
            return numbers, numbers, chances
        outcomes = self.kinds.outcomes
        return numbers, outcomes if len(numbers) == len(outcomes) else tuple([outcomes[at] for at in numbers]), chances


@lru_cache(maxsize=1 << 16)
def _chances(left: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[Any, ...]]:
    numbers, total = tuple([at for at, count in enumerate(left) if count]), sum(left)
    return numbers, tuple([_share(left[at], total) for at in numbers])


@lru_cache(maxsize=1 << 12)
def _share(count: int, total: int) -> Fraction | int:
    return 1 if count == total else Fraction(count, total)


class Card:
    """One card of a shuffle. It has a `pile` while it is face down, and a `face` once it has been looked at."""

    __slots__ = ("face", "pile")
    face: Any

    def __init__(self, pile: Pile | None) -> None:
        self.pile = pile

    def turn_up(self, happen: Callable[[tuple[Any, ...], tuple[Any, ...]], Any]) -> None:
        """Give the card a face. `happen` picks one of some outcomes, given their chances."""
        pile = self.pile
        assert pile is not None
        kinds, outcomes, chances = pile.lottery()
        outcome = happen(outcomes, chances)
        same = [at for at, each in enumerate(outcomes) if each is outcome]  # since 1 and 1.0 are equal, yet two kinds
        self.turn_up_as(kinds[same[0] if same else outcomes.index(outcome)])

    def turn_up_as(self, kind: int) -> None:
        pile = self.pile
        assert pile is not None
        pile.left = (*pile.left[:kind], pile.left[kind] - 1, *pile.left[kind + 1 :])
        self.pile, self.face = None, pile.cards[kind]

    def __repr__(self) -> str:
        return "?" if self.pile else repr(self.face)

    def _refuse(self, *_: Any) -> NoReturn:
        raise Unsupported(
            "This card is face down, and came here by a way that Zermelo could not follow, as to a strategy or "
            "through a library's object. Keep the cards in plain lists, and look at each in the rules."
        )

    __eq__ = __ne__ = __bool__ = __str__ = __format__ = _refuse  # and so it has no hash


def face_of(card: Any) -> Any:
    """The real card if it has been looked at. Any other value is its own face."""
    while type(card) is Card and card.pile is None:
        card = card.face
    return card


def without_order(cards: Iterable[Any]) -> list[Any]:
    """The same cards in some order. Where all that are left of a pile are among them, they are real, with no draw."""
    faces = [face_of(each) for each in cards]
    down = [each for each in faces if type(each) is Card]
    if len(set(map(id, down))) == len(down):
        for pile, count in Counter([each.pile for each in down]).items():
            if pile is not None and count == sum(pile.left):
                faces = [each for each in faces if type(each) is not Card or each.pile is not pile]
                faces += [face_of(card) for card, left in zip(pile.cards, pile.left, strict=True) for _ in range(left)]
    return faces


def face_down(cards: Iterable[Any], count: int, reading: CardReading) -> list[Card]:
    """So many of some cards, in a random order."""
    listed = without_order(cards)
    if found := sorted_into_kinds(listed, reading):
        counts = Counter(found[1])
        pile = Pile(found[0], tuple([counts[at] for at in range(len(found[0].cards))]))
    else:
        pile = Pile(tuple(listed), (1,) * len(listed))
    return [Card(pile) for _ in range(count)]


def attributes_of(value: Any) -> dict[str, Any]:
    """What an object of one of the user's classes holds."""
    kind = type(value)
    if not kind.__flags__ & _HEAP_TYPE or isinstance(value, type | Enum) or kind.__module__.startswith("zermelo."):
        return {}
    slots = [name for base in kind.__mro__ for name, x in vars(base).items() if type(x) is MemberDescriptorType]
    return getattr(value, "__dict__", {}) | {name: getattr(value, name) for name in slots if hasattr(value, name)}


def cards_in(value: Any, met: set[int] | None = None) -> Iterator[Card]:
    """Each face-down card that a value holds, however deep."""
    met = set() if met is None else met
    if type(value := face_of(value)) is Card:
        yield value
    elif type(value) not in (int, str) and id(value) not in met:
        met.add(id(value))
        held = value.values() if isinstance(value, dict) else value if isinstance(value, _HOLDERS) else ()
        for each in [*held, *attributes_of(value).values()]:
            yield from cards_in(each, met)


def with_faces(value: Any, met: dict[int, Any] | None = None) -> Any:
    """A value with its face in place of each card that has been looked at. Whatever can change is changed in place."""
    met = {} if met is None else met
    if type(value := face_of(value)) in (int, str, Card):
        return value
    if isinstance(value, tuple | ValuesView | ItemsView):
        faces = [with_faces(each, met) for each in value]
        if all(new is old for new, old in zip(faces, value, strict=True)) or _is_view_of_real(value, faces):
            return value
        return tuple.__new__(type(value), faces) if isinstance(value, tuple) else faces
    if id(value) not in met:
        met[id(value)] = value
        places = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, _HOLDERS) else ()
        for place, old in list(places):
            if (new := with_faces(old, met)) is not old:
                value[place] = new
        for name, old in attributes_of(value).items():
            if (new := with_faces(old, met)) is not old:
                object.__setattr__(value, name, new)
    return value


def _is_view_of_real(view: Any, faces: list[Any]) -> bool:
    """Whether a value is a dict's `items()` with no card in it. Such a view makes new pairs each time it is read."""
    return isinstance(view, ItemsView) and all(
        type(new) is tuple is type(old) and new[1:] and new[1] is old[1] for new, old in zip(faces, view, strict=True)
    )


_HOLDERS = (list, tuple, deque, ValuesView, ItemsView)


class Passing:
    """A copy of a sequence for one loop. It lets go of each item that the loop has taken, so no point keeps it."""

    __slots__ = ("items",)

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        item, self.items[index] = self.items[index], None
        return item


class InField(NamedTuple):
    """A face-down card as a position holds it. Piles, and the cards of each, are numbered as the fields list them."""

    pile: int
    number: int
    kinds: Kinds
    left: tuple[int, ...]

    def __repr__(self) -> str:
        return "?" if self.number else f"? of {counts_text(self.kinds, self.left)}"


def put_away(*fields: Any) -> tuple[Any, ...]:
    """Fields that are equal whenever the same cards are left, and lie face down in the same places."""
    piles: dict[Pile, dict[int, InField]] = {}

    def kept(card: Card) -> InField:
        pile = card.pile
        if pile is None or not isinstance(pile.kinds, Kinds):
            raise Unsupported(
                "A field can hold a shuffled deck only if its cards are numbers, text or tuples, and were all known "
                "when they were shuffled."
            )
        own = piles.setdefault(pile, {})
        return own.setdefault(id(card), InField(list(piles).index(pile), len(own), pile.kinds, pile.left))

    return _mapped(fields, Card, kept)


def taken_up(*fields: Any) -> tuple[Any, ...]:
    """The fields that `put_away` gave, with cards that can be looked at."""
    piles: dict[tuple[Any, ...], Pile] = {}
    cards: dict[InField, Card] = {}

    def card(kept: InField) -> Card:
        pile = piles.setdefault((kept.pile, kept.kinds, kept.left), Pile(kept.kinds, kept.left))
        return cards.setdefault(kept, Card(pile))

    return _mapped(fields, InField, card)


def as_seen(value: Any) -> Any:
    """A value with its face in place of each card that has been looked at, in any list or tuple. Nothing is changed."""
    return _mapped(value, Card, lambda card: card)


def counts_text(kinds: Kinds, left: tuple[int, ...]) -> str:
    counts = [f"{name!r}: {count}" for name, count in zip(kinds.outcomes, left, strict=True) if count]
    return f"{{{', '.join(counts)}}}"


def _mapped(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if type(value := face_of(value)) is kind:
        return change(value)
    if not isinstance(value, tuple | list):
        return value
    items: Sequence[Any] = [_mapped(each, kind, change) for each in value]
    if all(new is old for new, old in zip(items, value, strict=True)):
        return value
    return tuple.__new__(type(value), items) if isinstance(value, tuple) else items
