"""The outcomes of many coins, of a hand of cards, and of the best or worst few dice, without listing every order."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from operator import is_
from typing import Any

from zermelo.algebra.numbers import Symbolic
from zermelo.errors import RulesError, RunawayStep, TooLarge
from zermelo.rules.game import brief, is_hashable
from zermelo.rules.lotteries import MAX_WAYS, Lottery, _check_ways, _whole, by_faces, coin
from zermelo.rules.printed import Printed, may_hide_parts
from zermelo.support.notes import remark, rule_out

_LISTS_ORDERS = ContextVar("lists_orders", default=True)
_MOST_ORDERS = 1_000_000  # of a shuffle or a sample that is drawn at once; nine different cards have 362,880
_WHOLE_DECK = (
    "t.deal gives its cards sorted, so dealing the whole deck always gives the same order. For a random order, use "
    "t.shuffle(cards)."
)
_MOST_BITS = 1 << 28  # in all the chances of one event


def flips(n: Any, p: Any) -> Lottery:
    """The lottery for how many of `n` flips are true."""
    p = p.comparable() if isinstance(p, Symbolic) else p
    if not is_hashable(p):
        raise RulesError(f"The chance in t.flips must be a number, not {brief(p)}.")
    return _flips(_whole(n, "flips", 0), p)


@lru_cache(maxsize=1 << 10, typed=True)
def _flips(n: int, p: Any) -> Lottery:
    outcomes, chances, rounded = coin(p, "t.flips")
    if len(outcomes) == 1 or not n:
        return Lottery((n * outcomes[0],), (1,), rounded)
    _check_size(n + 1, n * getattr(chances[0], "denominator", 2).bit_length())
    true, false = chances
    terms, odds = [false**n], true / false
    for count in range(n):
        terms.append(terms[-1] * (odds * Fraction(n - count, count + 1)))
    return Lottery(tuple(range(n + 1)), tuple(terms), rounded)


@lru_cache(maxsize=1 << 12)
def showing(dice: int, faces: int) -> Lottery:
    """The lottery for how many of some dice show one of their faces."""
    return _flips(dice, Fraction(1, faces))


def kept_dice(dice: Any, sides: Any, highest: Any, lowest: Any) -> Lottery:
    """The highest or the lowest few of some fair dice, low to high. Fewer dice than that are all kept."""
    if highest is not None and lowest is not None:
        raise RulesError("t.dice takes highest= or lowest=, not both.")
    kept = _whole(lowest if highest is None else highest, "dice to keep", 0)
    dice = _whole(dice, "dice", 0)
    return _kept_dice(dice, _whole(sides, "sides", 1), min(kept, dice), highest is not None)


@lru_cache(maxsize=1 << 8)
def _kept_dice(dice: int, sides: int, kept: int, is_highest: bool) -> Lottery:
    if not kept:
        return Lottery(((),), (1,))
    if math.comb(kept + sides - 1, kept) > MAX_WAYS:
        raise RunawayStep(f"This event has more than {MAX_WAYS:,} outcomes. {by_faces(dice, sides)}")
    _check_size(math.comb(kept + sides - 1, kept), dice * sides.bit_length())

    @cache
    def at_least(count: int, left: int, worse: int) -> int:
        """The ways for `left` dice to show the last kept face `count` times or more, and otherwise a `worse` face."""
        return (worse + 1) ** left - sum(math.comb(left, fewer) * worse ** (left - fewer) for fewer in range(count))

    throws, chances, total = tuple(combinations_with_replacement(range(1, sides + 1), kept)), [], sides**dice
    for throw in throws:
        last, ways, left = throw[0 if is_highest else -1], 1, dice
        for face, count in Counter(throw).items():
            if face != last:
                ways, left = ways * math.comb(left, count), left - count
        chances.append(
            Fraction(ways * at_least(throw.count(last), left, last - 1 if is_highest else sides - last), total)
        )
    return Lottery(throws, tuple(chances))


def hands(cards: Mapping[Any, Any] | tuple[Any, ...], n: Any) -> Lottery:
    """The lottery for `n` cards drawn without replacement, sorted."""
    pairs = tuple(cards.items()) if isinstance(cards, Mapping) else cards
    if not is_hashable(pairs):
        raise RulesError(f"t.deal takes cards that are numbers, text or tuples, and whole counts, not {brief(cards)}.")
    first, form = _first_equal(pairs)
    if not all(map(is_, first, pairs)):
        form = _form_of(pairs)
    lottery = _hands(pairs, isinstance(cards, Mapping), _whole(n, "cards to deal", 0), form)
    if len(lottery.outcomes) > 1:
        rule_out(_WHOLE_DECK)  # rules that deal hands will come to the last one
    elif len(set(lottery.outcomes[0])) > 1:
        remark(_WHOLE_DECK, lambda: _WHOLE_DECK)
    return lottery


def _form_of(cards: tuple[object, ...]) -> str:
    """What tells equal decks apart, so that cards such as 1 and 1.0 are not answered from each other's entry."""
    examples = dict(zip(map(type, cards), cards, strict=True)).values()
    return Printed.of(cards) if any(map(may_hide_parts, examples)) else repr(cards)


@lru_cache(maxsize=1 << 12)
def _first_equal(cards: tuple[object, ...]) -> tuple[tuple[object, ...], str]:
    """The first deck that equalled this one, and its form. Most runs deal from those very cards again."""
    return cards, _form_of(cards)


@lru_cache(maxsize=1 << 12)
def _hands(cards: tuple[Any, ...], is_counted: bool, n: int, _: str) -> Lottery:
    if is_counted:
        held = {(card, ""): _whole(count, f"cards like {brief(card)}", 0) for card, count in cards}
    else:  # equal cards may still differ, as when their == leaves out the suit
        held = Counter((card, "" if type(card) in (int, str) else Printed.of(card)) for card in cards)
    present = [kind for kind in held if held[kind]]
    places = {card: place for place, card in enumerate(_sorted([card for card, _ in present]))}
    in_order = sorted(present, key=lambda kind: places[kind[0]])
    kinds, counts = [card for card, _ in in_order], [held[kind] for kind in in_order]
    if (size := sum(counts)) < n:
        raise RulesError(
            f"t.deal cannot draw {n} from {size} card(s). End the game, or deal fewer, before it comes to this."
        )
    if _count_hands(counts, n) > MAX_WAYS:
        deck = "Counter(cards).elements()" if is_counted else "cards"
        raise RunawayStep(
            f"This event has more than {MAX_WAYS:,} outcomes. Write `hand = t.shuffle({deck})[:{n}]`, and read only "
            "what matters of each card, such as its suit. Cards that are alike in that are then counted together."
        )
    later = [size]  # for each kind, the cards of that and later kinds
    for count in counts:
        later.append(later[-1] - count)
    found, total = [], math.comb(size, n)
    pending: list[tuple[tuple[Any, ...], int, int]] = [((), 1, 0)]  # a hand so far, its ways, and the next kind
    while pending:
        hand, ways, start = pending.pop()
        if not (wanted := n - len(hand)):
            found.append((hand, Fraction(ways, total)))
        onward = []
        for index in range(start, len(kinds) if wanted else 0):
            if later[index] < wanted:
                break
            count = counts[index]
            for taken in range(min(count, wanted), max(0, wanted - later[index + 1] - 1), -1):
                onward.append((hand + (kinds[index],) * taken, ways * math.comb(count, taken), index + 1))
        pending += reversed(onward)
    return Lottery(*zip(*found, strict=True))


def _count_hands(counts: list[int], n: int) -> int:
    """How many different hands there are, or some number past the limit."""
    n = min(n, sum(counts) - n)
    _check_size(1, n * 1_000)
    ways = [1] + [0] * n
    for count in counts:
        window, before = 0, list(ways)
        for size in range(n + 1):
            window += before[size] - (before[size - count - 1] if size > count else 0)
            ways[size] = window
        if max(ways) > MAX_WAYS:  # they only rise on the way to the middle
            return max(ways)
    return ways[n]


def _sorted(cards: list[Any]) -> list[Any]:
    """Cards that cannot be compared, such as 10 and "J", go by their types and then by their text."""
    for key in (lambda card: card, lambda card: (type(card).__name__, card)):
        try:
            if not any(isinstance(card, frozenset) for card in cards):
                return sorted(cards, key=key)
        except TypeError:
            continue
    return sorted(cards, key=repr)


@contextmanager
def allowing_any_orders() -> Iterator[None]:
    """For rules that are only played, so that their orders are not listed."""
    token = _LISTS_ORDERS.set(False)
    try:
        yield
    finally:
        _LISTS_ORDERS.reset(token)
        check_few_orders.cache_clear()


@lru_cache(maxsize=1 << 10)
def check_few_orders(pool: tuple[int | str | None, ...], k: int) -> bool:
    """Refuse to list too many orders of `k` items. None stands for an item that may differ from all the others."""
    counts = Counter(pool)
    orders = [1] + [0] * min(k, 64)  # by their length, of the kinds of item so far
    for count in [1] * min(counts.pop(None, 0), 4_000) + list(counts.values())[:4_000]:
        orders = [
            sum(orders[size - more] * math.comb(size, more) for more in range(min(count, size) + 1))
            for size in range(len(orders))
        ]
    if orders[-1] > _MOST_ORDERS and _LISTS_ORDERS.get():
        raise TooLarge(
            f"Drawing {k:,} of {len(pool):,} items in order can go more than {_MOST_ORDERS:,} ways, which are too many "
            "to list. Put them in a plain list, shuffle that with t.shuffle or random.shuffle, and look at only the "
            "items that matter."
        )
    return True


def _check_size(outcomes: int, bits_each: int) -> None:
    _check_ways(outcomes)
    if outcomes * bits_each > _MOST_BITS:
        raise RunawayStep("The exact chances of this event are too long to hold. Use fewer coins, dice or cards.")
