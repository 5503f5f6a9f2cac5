# mypy: ignore-errors
"""What rewritten code calls to shuffle and to look at cards. It is written so that it can be cut at each draw."""

import operator
from collections import deque
from collections.abc import Iterator, Sequence, Set
from itertools import combinations, islice
from numbers import Number

from zermelo.errors import RulesError, Unsupported
from zermelo.rules.card_kinds import has_operators, sort_key
from zermelo.rules.cards import SEQUENCES, Card, Passing, attributes_of, cards_in, face_of, with_faces, without_order
from zermelo.rules.turn import Turn, cards_listed
from zermelo.simulations import draws, numpy_draws
from zermelo.simulations.stand_ins import Generator
from zermelo.support.notes import remark

_TESTING = {bool: ("__bool__", "__len__"), operator.eq: ("__eq__", "__ne__")}  # the methods that each test may run


def shuffled(t, cards, reading):
    """Stands for `t.shuffle(cards)`."""
    listed = cards_listed(cards)
    return t._face_down(listed, len(listed), reading)


def shuffle(t, generator, cards, reading):
    if type(generator) is not Generator:
        return _not_a_generator(generator).shuffle(cards)
    if type(cards) not in (list, deque):
        return (draws if generator is Generator.PYTHON else numpy_draws).shuffle(t, cards)
    order = t._face_down(cards, len(cards), reading)
    cards.clear()
    cards.extend(order)
    return None


def sample(t, generator, cards, k, reading):
    if generator is not Generator.PYTHON:
        return _not_a_generator(generator).sample(cards, k)
    if not isinstance(cards, Sequence) or not 0 <= k <= len(cards):
        return draws.sample(t, cards, k)  # which raises the error
    return t._face_down(cards, k, reading)


def picked(t, cards, reading):
    """Takes a card from a random place in a list whose order nothing reads. Only this puts face-down cards there."""
    if not all(type(each) is Card for each in cards):
        real = [each for each in cards if type(each) is not Card]
        if _are_mixed(parts_of(real)) and any(a == b and repr(a) != repr(b) for a, b in combinations(real, 2)):
            raise Unsupported("Some of these cards are equal and yet differ, as 1 and True do. Make them of one type.")
        order = t._face_down(cards, len(cards), reading)
        cards.clear()
        cards.extend(order)
    return cards.pop()


def _not_a_generator(owner):
    if isinstance(owner, Turn):
        raise Unsupported("The t of this t.shuffle could not be followed here. Hand t down as a plain argument.")
    return owner


for _each in (shuffled, shuffle, sample, picked):
    _each.has_no_events = True  # so they stay calls when rules are cut


def look(t, card):
    """The real card. Any other value is given back as it is."""
    while type(card := face_of(card)) is Card:
        t._turn_up(card)
    return card


def glance(t, card, refusal, test, *others):
    """What stands for a card in a test such as `if card`. The card stays face down if any card would pass alike."""
    if type(card := face_of(card)) is Card and _all_agree(card.pile.cards, test, others):
        return card.pile.cards[0]
    return look(t, none_face_down(card, refusal) if refusal else card)


def _all_agree(cards, test, others):
    if any(type(each) is Card or has_operators(each, _TESTING.get(test, ())) for each in cards):
        return False
    return len({test(each, *others) for each in cards}) == 1


def look_into(t, value):
    """A value in which no card is face down any more."""
    while (card := next(cards_in(value), None)) is not None:
        t._turn_up(card)
    return _with_faces(t, value)


def _with_faces(t, value):
    is_opaque = isinstance(value, Iterator) and not attributes_of(value)
    return (look_into(t, each) for each in value) if is_opaque else with_faces(value)


_with_faces.has_no_events = True


def passing(cards):
    """What a loop goes through in place of a list that it does not change."""
    return Passing(cards) if type(cards) in SEQUENCES else cards


def in_any_order(cards):
    """What is gone through in place of a list whose order makes no difference."""
    return listed if type(cards) in SEQUENCES and may_be_reordered(listed := without_order(cards)) else cards


def once_found(cards, item, sought):
    """Let a loop take the rest of a deck with no draw, if it has come to what is sought. This is always true."""
    if type(cards) is Passing and type(item) is type(sought) and item == sought:
        places = [at for at, each in enumerate(cards.items) if type(each) is Card]
        for at, card in zip(places, without_order([cards.items[at] for at in places]), strict=True):
            cards.items[at] = card
    return True


def may_be_reordered(cards):
    """Whether `max` is blind to the order of these and their parts. Sets are partly ranked, and 1 ties with 1.0."""
    parts = parts_of(cards)
    return not _are_mixed(parts) and not any(isinstance(x, Set) for x in parts if type(x) not in (int, str, tuple))


def parts_of(cards):
    parts, met = list(cards), set()
    for part in parts:  # grows as it goes
        if type(part) not in (int, str, Card) and id(part) not in met:
            met.add(id(part))
            parts += part.values() if isinstance(part, dict) else part if isinstance(part, SEQUENCES) else ()
            parts += attributes_of(part).values()
    return parts


def _are_mixed(parts):
    numbers = {(type(each), each) for each in parts if type(each) is not str and isinstance(each, Number)}
    return len(numbers) > len({each for _, each in numbers})


def arrange(hand):
    """Sort a hand whose order nothing reads, if all its cards are face up. Any one order will do."""
    if (
        type(hand) is list
        and Card not in map(type, faces := [face_of(each) for each in hand])
        and may_be_reordered(faces)
    ):
        hand[:] = sorted(faces, key=sort_key)


def keep_only(cards, places, result=True):
    """Let a loop's own copy of a list go of all but the items at some indices and slices. Gives back `result`."""
    if type(cards) is list and places is not None:
        kept = [None] * (size := len(cards))
        for place in places:
            if (-size <= place < size) if type(place) is not slice else place.step != 0:  # else that round fails
                kept[place] = cards[place]
        cards[:] = kept
    return result


def rounds_left(rounds, current, is_over):
    return rounds[rounds.index(current) + is_over :]


def are_whole(*numbers):
    return all(type(each) is int for each in numbers)


def own_copy(cards, is_sliced):
    """A slice of the copy must be what a slice of the original would be."""
    return list(cards) if type(cards) in ((list,) if is_sliced else SEQUENCES) else cards


def contains(t, wanted, cards):
    if type(cards) not in SEQUENCES:
        return wanted in cards
    return any(wanted in [look_into(t, card)] for card in passing(without_order(cards)))


def count(t, cards, wanted):
    if type(cards) not in SEQUENCES:
        return cards.count(wanted)
    total = 0
    for card in passing(without_order(cards)):
        total += wanted in [look_into(t, card)]
    return total


def index(t, cards, wanted):
    if type(cards) not in SEQUENCES:
        return cards.index(wanted)
    for place, card in enumerate(passing(cards)):
        if wanted in [look_into(t, card)]:
            return place
    return [].index(wanted)


def remove(t, cards, wanted):
    if type(cards) not in (list, deque):
        return cards.remove(wanted)
    place = index(t, cards, wanted)
    del cards[place]
    return None


def not_seen_through(cards, ignores_order, refusal):
    """Refuse to draw several cards of a deck at once, in front of a chooser who would then know their order."""
    if len(list(islice(cards_in(in_any_order(cards) if ignores_order else cards), 2))) > 1:
        raise Unsupported(refusal)
    return cards


def none_face_down(cards, refusal):
    if isinstance(cards, Iterator):
        return (none_face_down(each, refusal) for each in cards)
    if next(cards_in(cards), None) is not None:
        raise Unsupported(refusal)
    return cards


def check_settled(value, may_be_hand, text, is_refused):
    """Note or refuse a card, or a hand of which no card has been looked at, that has been dealt before a choice."""
    is_hand = may_be_hand and type(value) in SEQUENCES and len(value) > 0
    if all(type(face_of(each)) is Card for each in (value if is_hand else [value])):
        if is_refused:
            raise RulesError(text)
        remark(text, lambda: text)
