"""The heights of a formula's curve. They are worked out exactly, since floats cancel in a long polynomial."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy

from zermelo.algebra.symbols import range_of
from zermelo.errors import SettingError

_OPEN_SPAN = 10
_SAMPLES = 160


def drawn_range(symbol: sympy.Symbol, low: Any, high: Any, marked: Sequence[Fraction]) -> tuple[Fraction, Fraction]:
    """The ends that were given, or else the symbol's own. An infinite end comes in to just past the marked points."""
    own = range_of(symbol)
    low, high = own[0] if low is None else low, own[1] if high is None else high
    if not low < high:
        raise SettingError(f"The range to draw is empty: {low} is not below {high}.")
    known = [Fraction(each) for each in (low, high, *marked) if math.isfinite(each)] or [Fraction(0)]
    room = max(known) - min(known) or _OPEN_SPAN
    return (
        Fraction(low) if math.isfinite(low) else min(known) - room,
        Fraction(high) if math.isfinite(high) else max(known) + room,
    )


def sampled(formula: Any, symbol: sympy.Symbol, places: Sequence[Fraction]) -> list[float]:
    """A formula at each place; NaN where it has no finite value."""
    if not isinstance(formula, sympy.Basic):
        return [float(formula)] * len(places)
    formula = formula.xreplace({root: sympy.Rational(root.evalf(20)) for root in formula.atoms(sympy.CRootOf)})
    heights = (formula.xreplace({symbol: sympy.Rational(place)}) for place in places)
    return [float(height) if height.is_real else math.nan for height in heights]


def places_between(low: Fraction, high: Fraction) -> list[Fraction]:
    """Evenly spaced places at which to work out a curve, the ends included."""
    return [low + (high - low) * Fraction(at, _SAMPLES) for at in range(_SAMPLES + 1)]
