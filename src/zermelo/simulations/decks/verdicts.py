"""Run a showdown's judge on every hand that can be dealt, and deal one hand for each result that it gives."""

import copy
import math
from collections.abc import Callable
from enum import Enum, auto
from itertools import combinations
from typing import Any, NamedTuple

from zermelo.model.reading import known
from zermelo.rules.card_kinds import CardReading, Kinds, NoValue, text_of, value_key
from zermelo.rules.cards import Card, Pile
from zermelo.simulations.decks.looks import may_be_reordered, parts_of
from zermelo.simulations.stand_ins import without_turn
from zermelo.support.tuning import DEFAULT_TUNING

_MOST_REMEMBERED = 1 << 10
_Hand = tuple[int, ...]  # the kind of each card
_Lottery = tuple[tuple[str, ...], tuple[int, ...], tuple[_Hand, ...]]  # the outcomes, their weights and their hands
_remembered: dict[Any, _Lottery | None] = {}


class Order(Enum):
    """What a judge does with the order of a hand."""

    READ = auto()
    UNREAD = auto()
    SORTED = auto()  # before anything else, with no key


def judged(t: Any, hand: Any, judge: Any, others: tuple[Any, ...], order: Order, reading: CardReading) -> Any:
    """The hand, turned up all at once if that is quicker than a card at a time."""
    lottery = _lottery(hand, judge, others, order, reading)
    if lottery is not None:
        _turn_up(hand, lottery, t.chance(lottery[0], lottery[1]))
    return hand


def _turn_up(hand: list[Card], lottery: _Lottery, outcome: str) -> None:
    for card, kind in zip(hand, lottery[2][lottery[0].index(outcome)], strict=True):
        card.turn_up_as(kind)


def _lottery(hand: Any, judge: Any, others: tuple[Any, ...], order: Order, reading: CardReading) -> _Lottery | None:
    """None unless the hand is of different face-down cards of one pile, and no other argument hides a change."""
    if type(hand) not in (list, tuple) or {*map(type, hand)} != {Card} or len({*map(id, hand)}) < len(hand):
        return None
    pile = hand[0].pile
    if pile is None or not isinstance(pile.kinds, Kinds) or any(each.pile is not pile for each in hand):
        return None
    tables = [id(each) for each in others if type(each) in (list, dict)]
    try:
        keys = tuple([(type(each), value_key(_contents(each), reading)) for each in others])
    except (NoValue, RecursionError):
        return None
    if len({*tables}) < len(tables):
        return None
    if (asked := (judge, type(hand), len(hand), pile.kinds, pile.left, keys)) not in _remembered:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        if reading.changing:  # a caller might set an attribute of one of two equal objects
            reading = reading._replace(changing=None)

        def verdict(cards: list[Any]) -> Any:
            """The result, and of each list or dict, which a caller may hold too: its items, and if it is returned."""
            given = [copy.copy(each) if id(each) in tables else each for each in others] if tables else others
            key = _result_key(result := judge(cards if type(hand) is list else tuple(cards), *given), reading)
            if not tables:
                return key
            return key, *[(_result_key(x, reading), x is result) for x in given if type(x) in (list, dict)]

        is_blind = without_turn(_have_one_order, pile.cards) if order is Order.SORTED else order is Order.UNREAD
        deal = _Deal(pile, len(hand), is_blind and may_be_reordered(pile.cards))
        _remembered[asked] = without_turn(deal.lottery, verdict) if deal.is_worth_trying() else None
    return _remembered.get(asked)


_lottery.has_no_events = _turn_up.has_no_events = True  # type: ignore[attr-defined]


def _have_one_order(cards: tuple[Any, ...]) -> bool:
    """Whether a sort of any of these cards leaves no trace of the order that they were in."""
    try:
        return all(low < high and not high < low for low, high in combinations(sorted(cards), 2))
    except Exception:
        return False


def _contents(value: Any) -> Any:
    return tuple(value.items()) if type(value) is dict else tuple(value) if type(value) is list else value


def _result_key(result: Any, reading: CardReading) -> Any:
    if type(result) in (bool, int, str):
        return type(result), result
    items = (*result, *result.values()) if type(result) is dict else result
    if type(result) in (list, dict) and {*map(type, items)} <= {int, str} and not reading.tests_identity:
        return type(result), len(result), *items
    if any(map(known.is_inexact, parts_of([result]))):  # a tally may add up the same terms with no rounding
        raise NoValue
    return type(result), value_key(_contents(result), reading)


class _Deal(NamedTuple):
    """So many cards from a pile. If the judge `is_blind` to their order, it is given each set of them once."""

    pile: Pile
    size: int
    is_blind: bool

    def is_worth_trying(self) -> bool:
        tuning, sets, orders = DEFAULT_TUNING, self._hands(False), self._hands(True)
        tried = sets if self.is_blind else orders
        return orders >= tuning.fewest_judged_hands and tried <= min(
            tuning.most_judged_hands, sets * tuning.judged_hands_per_point
        )

    def _hands(self, is_ordered: bool) -> int:
        ways = [1] + [0] * self.size  # by the number of cards, of the kinds so far
        for left in self.pile.left:
            ways = [
                sum(ways[size - n] * (math.comb(size, n) if is_ordered else 1) for n in range(min(left, size) + 1))
                for size in range(self.size + 1)
            ]
        return ways[-1]

    def lottery(self, verdict: Callable[[list[Any]], Any]) -> _Lottery | None:
        """None if the judge fails for some hand, or draws. The rules then meet that in the usual way."""
        cards, left, size, is_blind = self.pile.cards, self.pile.left, self.size, self.is_blind
        free, weights, hands = list(left), dict[Any, int](), list[_Hand]()

        def deal(kinds: _Hand, held: list[Any], ways: int) -> None:
            is_last = len(kinds) + 1 == size
            for kind in range(kinds[-1] if kinds and is_blind else 0, len(cards)):
                if not (count := free[kind]):
                    continue
                weight = ways * count // (left[kind] - count + 1) if is_blind else ways * count
                if not is_last:
                    free[kind] = count - 1
                    deal((*kinds, kind), [*held, cards[kind]], weight)
                    free[kind] = count
                elif (result := verdict([*held, cards[kind]])) in weights:
                    weights[result] += weight
                elif len(hands) == DEFAULT_TUNING.most_verdicts:
                    raise NoValue
                else:
                    weights[result] = weight
                    hands.append((*kinds, kind))

        try:
            deal((), [], 1)
        except Exception:
            return None
        texts = [", ".join([text_of(cards[kind]) for kind in each]) for each in hands]
        names = tuple([f"any hand with the same result as cards like {each}" for each in texts])
        return (names, tuple(weights.values()), tuple(hands)) if len({*names}) == len(names) else None
