"""The outcomes of coins, dice and weighted lists, with exact chances."""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement
from numbers import Integral
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number, Symbolic, is_nearly_one, is_residue, not_simple, read_number, two_readings
from zermelo.errors import RulesError, RunawayStep
from zermelo.rules.text import value_text

MAX_WAYS = 1_000_000
# At this many ways, a step whose events multiply out to ten times the limit is refused without going on to it.
WAYS_BEFORE_ESTIMATE = 100_000
_MOST_DIGITS = 100_000_000  # in all the chances of one event
_MOST_DICE_LISTED = 40_000_000
_SUM_TOLERANCE = Fraction(1, 10**14)
_WEIGHTS_PER_TOLERANCE = 5  # longer lists come from longer calculations, such as p**k * (1 - p) ** (n - k)


class Lottery(NamedTuple):
    """Outcomes that can happen and their chances, which sum to exactly 1."""

    outcomes: tuple[Any, ...]
    chances: tuple[Number, ...]
    rounded: bool = False  # whether a chance stands in for a float that is no simple fraction


@lru_cache(maxsize=1 << 14, typed=True)
def coin(p: Any, verb: str = "t.flip") -> Lottery:
    """A lottery that gives True with chance `p`. An error names `verb`."""
    chance, rounded = (0, False) if is_residue(p) and p < 0 else read_number(p, f"The chance in {verb}")
    if isinstance(chance, Symbolic):
        chance.check_positive(f"The chance in {verb}")
        rest: Any = 1 - chance  # type: ignore[operator]
        rest.check_positive(f"The chance that {verb} is false")
    elif not 0 <= chance.numerator <= chance.denominator:
        raise RulesError(f"The chance in {verb} must lie between 0 and 1, not {p}.")
    if (is_residue(p) and p > 0) or is_nearly_one(p):
        raise two_readings(p)
    return _possible((True, False), [chance, 1 - chance], rounded)


@lru_cache(maxsize=1 << 10, typed=True)
def total_of(sides: Any, dice: Any) -> Lottery:
    """The lottery for the sum of fair dice."""
    sides, dice = _whole(sides, "sides", 1), _whole(dice, "dice", 0)
    totals = range(dice, dice * sides + 1)
    _check_ways(totals.stop - totals.start)
    _check_digits(len(totals), dice, sides)
    ways = [1] * sides if dice == 1 else [1] if sides == 1 or not dice else _ways_to_total(sides, dice)
    whole = sides**dice
    return Lottery(tuple(totals), tuple(Fraction(count, whole) for count in ways))


def _ways_to_total(sides: int, dice: int) -> list[int]:
    """The coefficients of a power of a polynomial, each from three earlier ones."""
    ways = [0] * (sides + 1) + [1]
    for total in range(1, dice * (sides - 1) + 1):
        near = (total - 1 + dice) * ways[-1] + (total - sides - dice * sides) * ways[-sides]
        ways.append((near + (dice * (sides - 1) - total + sides + 1) * ways[-sides - 1]) // total)
    return ways[sides + 1 :]


@lru_cache(maxsize=1 << 8, typed=True)
def sorted_dice(dice: Any, sides: Any) -> Lottery:
    """The lottery for fair dice, sorted low to high."""
    sides, dice = _whole(sides, "sides", 1), _whole(dice, "dice", 0)
    # There are at least as many throws as totals, and that is quicker to tell.
    if dice * (sides - 1) >= MAX_WAYS or (count := math.comb(dice + sides - 1, dice)) > MAX_WAYS:
        raise RunawayStep(f"This event has more than {MAX_WAYS:,} outcomes. {by_faces(dice, sides)}")
    if count * dice > _MOST_DICE_LISTED:
        raise RunawayStep(f"The throws of {dice:,} dice are too long to list. {by_faces(dice, sides)}")
    throws = tuple(combinations_with_replacement(range(1, sides + 1), dice))
    factorial = lru_cache(None)(math.factorial)
    orders = [factorial(dice) // math.prod(map(factorial, Counter(throw).values())) for throw in throws]
    return Lottery(throws, tuple(Fraction(count, sides**dice) for count in orders))


def by_faces(dice: int, sides: int) -> str:
    """How to write a throw of too many dice."""
    return (
        f"Take the dice a face at a time, with `for face, (count,) in t.faces([{sides}] * {dice}):`, and keep only "
        "what matters of the counts. For their sum, use t.roll(dice=...)."
    )


@lru_cache(maxsize=1 << 10)
def evenly(count: int) -> tuple[Number, ...]:
    """`count` equal chances."""
    _check_ways(count)
    return (Fraction(1, count),) * count


@lru_cache(maxsize=1 << 14, typed=True)
def by_weight(*weights: Any) -> Lottery:
    """A lottery over the indices of `weights`, which are all counts or else chances."""
    if all(type(weight) is int or isinstance(weight, Integral) for weight in weights) and min(weights, default=0) >= 0:
        counts = list(map(int, weights))
        if not (total := sum(counts)):
            raise RulesError("Every weight is 0, so nothing can happen. Give at least one outcome a weight.")
        return _possible(tuple(range(len(counts))), [Fraction(count, total) for count in counts], False)
    lottery = _by_chance(weights)
    # A tiny weight that makes the others up to exactly 1 has only one reading.
    is_whole = not any(map(is_residue, weights)) or sum(read_number(each, "A weight")[0] for each in weights) == 1
    if not is_whole and (doubted := [weight for weight in weights if is_residue(weight) and weight > 0]):
        raise two_readings(doubted[0])
    return lottery


def _by_chance(weights: tuple[Any, ...]) -> Lottery:
    indices = tuple(range(len(weights)))
    read = [read_number(weight, "A weight") for weight in weights]
    chances = [chance for chance, _ in read]
    vague = [index for index, (_, rounded) in enumerate(read) if rounded]
    symbolic = any(isinstance(chance, Symbolic) for chance in chances)
    if (
        not symbolic
        and chances.count(1) == 1
        and all(each in (0, 1) or is_residue(weight) for each, weight in zip(chances, weights, strict=True))
    ):
        # Taking one weight from 1 leaves no error, so tiny ones beside it are meant, as in (1 - p, p).
        chances = [max(0, chance) for chance in chances]
        chances[chances.index(1)] -= sum(chances) - 1
    elif symbolic or sum(chances) != 1:
        chances = [0 if is_residue(weight) else chance for weight, chance in zip(weights, chances, strict=True)]
        vague = [index for index in vague if chances[index]]
    for weight, chance in zip(weights, chances, strict=True):
        if isinstance(chance, Symbolic):
            chance.check_positive("A weight")
        elif chance < 0:
            raise RulesError(f"A weight cannot be negative, but one is {weight}.")
    if symbolic and vague:
        raise not_simple(weights[vague[0]])
    total = sum(chances)
    if not total - 1:
        return _possible(indices, chances, bool(vague))
    has_floats = any(isinstance(weight, float) for weight in weights)
    tolerance = _SUM_TOLERANCE * math.ceil(len(weights) / _WEIGHTS_PER_TOLERANCE)
    if symbolic or not has_floats or abs(total - 1) > tolerance:
        shown = float(total) if vague else total
        if symbolic:
            listed = ", ".join(map(value_text, weights[:6])) + ", ..." * (len(weights) > 6)
            raise RulesError(
                f"The weights {listed} hold a symbol, so they are read as chances, but they sum to {shown}, not 1. "
                "A symbol can stand for a chance or a score, not for a whole number that counts things: to vary one "
                "of those, use sweep."
            )
        raise RulesError(
            f"The chances sum to {shown}, not 1. Mend them, or give whole numbers, which are read as counts."
        )
    if len(vague) == 1 and abs(total - 1) <= chances[vague[0]] * _SUM_TOLERANCE:
        # The one unreadable float is what the others leave, as in (p, 1 - p).
        chances[vague[0]] += 1 - total
        return _possible(indices, chances, False)
    return _possible(indices, [chance / total for chance in chances], True)


def _possible(outcomes: tuple[Any, ...], chances: list[Number], rounded: bool) -> Lottery:
    if all(chances):
        return Lottery(outcomes, tuple(chances), rounded)
    kept = [index for index, chance in enumerate(chances) if chance]
    return Lottery(tuple(outcomes[index] for index in kept), tuple(chances[index] for index in kept), rounded)


def _whole(value: Any, what: str, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise RulesError(f"The number of {what} must be a whole number, at least {least}, not {value!r}.")
    return int(value)


def _check_ways(count: int) -> None:
    if count > MAX_WAYS:
        raise RunawayStep(f"This event has more than {MAX_WAYS:,} outcomes. Split it over several steps with t.again.")


def _check_digits(outcomes: int, dice: int, sides: int) -> None:
    digits = math.ceil(dice * math.log10(sides))
    if outcomes * digits > _MOST_DIGITS:
        raise RunawayStep(
            f"The sum of {dice:,} dice has {outcomes:,} outcomes, each with a chance of some {digits:,} digits, which "
            "is too much to hold. Roll one die in each step, and add it up with t.score or t.count."
        )
