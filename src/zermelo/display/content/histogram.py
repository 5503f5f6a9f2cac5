"""A distribution as floats, ready to be drawn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from numbers import Real
from typing import Any

from zermelo.algebra.conjecture import MARK, Conjecture
from zermelo.algebra.number_text import is_formula, percent_text
from zermelo.errors import Unsupported
from zermelo.rules.text import value_text

_UNSEEN_TAIL = 5e-5


@dataclass(frozen=True)
class Histogram:
    """Values with their chances, and a sentence for each part that is not among them."""

    name: str
    values: list[Any]
    chances: list[float]
    notes: list[str]

    @property
    def is_numeric(self) -> bool:
        """Whether the values lie on a number line."""
        return all(_is_number(value) for value in self.values)


def histogram_of(distribution: Mapping[Any, Any], name: str | None, most: int) -> Histogram:
    """The drawable part of a distribution. Past `most` values, tails too thin to see are left out."""
    name = name or getattr(distribution, "_label", "value")
    values = list(distribution)
    if values and isinstance(distribution[values[0]], Conjecture) and MARK not in name:
        name += MARK
    if values and is_formula(distribution[values[0]]):
        raise Unsupported("These chances are formulas. Give each symbol a value to draw them.")
    try:
        chances = getattr(distribution, "_floats", lambda: [float(each) for each in distribution.values()])()
    except TypeError:
        raise Unsupported("Only chances that are numbers can be drawn. Give each symbol a value.") from None
    pairs, notes, rest = list(zip(values, chances, strict=True)), [], getattr(distribution, "rest", 0)
    if all(_is_number(value) for value in values):
        notes += [
            f"{value_text(value)}: {percent_text(distribution[value])}" for value in values if abs(value) == math.inf
        ]
        pairs = sorted(pair for pair in pairs if abs(pair[0]) != math.inf)
        if len(pairs) > most:
            low, high = _tails([chance for _, chance in pairs])
            high = 0 if rest else high
            pairs = pairs[low : len(pairs) - high]
            ends = [f"less than {value_text(pairs[0][0])}"] * bool(low)
            ends += [f"more than {value_text(pairs[-1][0])}"] * bool(high)
            notes += [f"{' or '.join(ends)}: <0.01%"] * bool(ends)
    if rest:
        upto = getattr(distribution, "_upto", None)
        notes.append(f"{'the rest' if upto is None else 'more than ' + value_text(upto)}: {percent_text(rest)}")
    return Histogram(name, [value for value, _ in pairs], [chance for _, chance in pairs], notes)


def as_float(number: Any) -> float:
    """A number as a place in a picture."""
    try:
        return float(number)
    except OverflowError:
        raise Unsupported("A number here is too large to draw.") from None


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _tails(chances: list[float]) -> list[int]:
    """How many values at each end are together too unlikely to see."""
    least = _UNSEEN_TAIL * sum(chances)
    return [sum(total < least for total in accumulate(side)) for side in (chances, chances[::-1])]
