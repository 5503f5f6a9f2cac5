"""Read a number as its author meant it."""

import math
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Rational, Real
from typing import Any

from zermelo.errors import Drifted, RulesError, Unsupported

Number = Any  # an int, a Fraction or a Symbolic
Ratio = tuple[int, int]  # a numerator and a denominator, which are far quicker than a Fraction

_CONTAINERS = (dict, list, tuple)
_PLAIN = frozenset({int, bool, float, str, Fraction, type(None)})
_ULP = 2.0**-52
# Each reading below admits so few fractions that an arbitrary float matches one about once in a million.
_TYPED_DIGITS = 10
_TYPED_TERMS = 10**10
_COMPUTED_PLACES = 9
_SHORT_PLACES = 4
_COMPUTED_TERMS = 10**9
_CANCELLED_DENOMINATOR = 20_000
_FINEST_DIFFERENCE = Fraction(1, 10**12)


class Symbolic:
    """The base of formulas that stand in for numbers in the rules. They are exact as they are."""

    __slots__ = ()

    def comparable(self) -> "Symbolic":
        """The same formula, as one that can be compared and hashed."""
        raise NotImplementedError

    def check_finite(self, what: str) -> None:
        """Refuse a formula that divides by 0 somewhere in its range."""
        raise NotImplementedError

    def check_positive(self, what: str) -> None:
        """Refuse a formula that is not above 0 throughout its range."""
        raise NotImplementedError


class Exactly(float):
    """The base of floats that know the fraction which they stand for."""

    __slots__ = ("exact",)
    exact: Fraction


def holds_symbol(value: Any) -> bool:
    """Whether a value, or anything in it, is a formula with a symbol. There is none until SymPy is loaded."""
    if type(value) in _PLAIN or "sympy" not in sys.modules:
        return False
    if isinstance(value, _CONTAINERS):
        items = value.values() if isinstance(value, dict) else value
        return not _PLAIN.issuperset(map(type, items)) and any(map(holds_symbol, items))
    return isinstance(value, Symbolic) or bool(getattr(value, "free_symbols", None))


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A setting with `change` applied to it, or to each thing in it if it is a tuple, a list or a dict."""
    if isinstance(value, dict):
        return {key: mapped(each, change) for key, each in value.items()}
    if isinstance(value, tuple | list):
        items = [mapped(each, change) for each in value]
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return change(value)


def comparable(value: Any) -> Any:
    """A value from the rules, with each formula in it as one that can be compared and hashed."""
    if not holds_symbol(value):
        return value
    return mapped(value, lambda each: each.comparable() if isinstance(each, Symbolic) else each)


def read_number(value: Any, what: str) -> tuple[Number, bool]:
    """The exact number that `value` stands for, and whether it is only a rounded stand-in for it."""
    if type(value) is int or type(value) is Fraction:
        return value, False
    if type(value) is float and math.isfinite(value):
        return _read_float(value, meant_by(value))
    if isinstance(value, Symbolic):
        value.check_finite(what)
        return value.comparable(), False
    if isinstance(value, Integral):
        return int(value), False
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator)), False
    if isinstance(value, Decimal) and value.is_finite():
        return Fraction(value), False
    if isinstance(value, Real) and math.isfinite(value):
        meant = meant_by(float(value)) if getattr(value, "itemsize", 8) >= 8 else _meant_by_narrow(value)
        return _read_float(float(value), meant)
    if getattr(value, "dtype", None) == "bool" and value.ndim == 0:
        return int(value), False
    if holds_symbol(value):
        raise RulesError(
            f"{what} is {value}, whose symbol did not come from a setting. Make it a keyword-only parameter of the "
            'rules, and solve the game with it set, as in my_game(p=symbol("p")).'
        )
    raise RulesError(f"{what} must be a finite number, not {value!r}.")


def _read_float(value: float, meant: Fraction | None) -> tuple[Fraction, bool]:
    return (Fraction(value), True) if meant is None else (meant, False)


def not_simple(value: Any) -> Unsupported:
    """The error for a float that is no simple fraction, where a formula needs one."""
    return Unsupported(
        f"The float {value} is no simple fraction, so a formula with it would not be exact. "
        "Write it as a Fraction, or let a symbol of its own stand for it."
    )


def two_readings(value: Any) -> Drifted:
    """The error for a float within rounding of 0 or 1, which may have been meant either as that or as it is stored."""
    whole = round(value)
    gap = abs(Fraction(value) - whole)
    stored = f"{'1 - ' * whole}{'-' * (value < 0)}{gap.numerator}/2**{gap.denominator.bit_length() - 1}"
    rounding = f"{whole} with a rounding error, as in {'0.7 + 0.2 + 0.1' if whole else '1 - 0.7 - 0.3'}"
    return Drifted(f"The float {value!r} may mean {stored}, or {rounding}. Write it with Fraction to say which.")


def is_nearly_one(value: Any) -> bool:
    """Whether a float is short of 1 by no more than rounding could have lost."""
    return isinstance(value, float) and 0 < 1 - value <= 4 * _ULP and not isinstance(value, Exactly)


def is_residue(value: Any) -> bool:
    """Whether a float may be what rounding leaves of a difference that should be 0, such as `1 - 0.7 - 0.3`."""
    is_tiny = isinstance(value, float) and 0 < abs(value) <= 4 * _ULP
    return is_tiny and not isinstance(value, Exactly) and _is_difference(value)


@lru_cache(maxsize=1 << 16)
def meant_by(value: float) -> Fraction | None:
    """The simple fraction that a float was typed or computed as, or None if there is none."""
    if value < 0:
        meant = meant_by(-value)
        return None if meant is None else -meant
    if value.is_integer() and value < 2**53:
        return Fraction(int(value))
    if len(repr(value).partition("e")[0].replace(".", "").strip("0")) <= _TYPED_DIGITS:
        return Fraction(Decimal(repr(value)))
    numer, denom = _simple(value, _TYPED_TERMS)
    if numer / denom == value:
        return Fraction(numer, denom)
    for ratio, error in _computed_from(value):
        if ratio[0] and _is_within(ratio, value, error):
            return Fraction(*ratio)
    stored = Fraction(value)
    if stored.numerator == 1 or (stored.denominator <= 2**32 and stored.numerator < 2**32):
        return stored
    # A tiny difference has few bits only because the others cancelled.
    return stored if stored.numerator < 2**12 and not (value < 1 and _is_difference(value)) else None


def _meant_by_narrow(value: Any) -> Fraction | None:
    """The same for NumPy's float32 and float16, which have too few digits to show more than a short decimal."""
    typed, stored = Decimal(str(value)).normalize(), Fraction(float(value))
    is_short = len(typed.as_tuple().digits) < value.itemsize
    return Fraction(typed) if is_short else stored if abs(stored.numerator) < 4**value.itemsize else None


def _computed_from(value: float) -> Iterator[tuple[Ratio, float]]:
    """The fractions that a little arithmetic may have aimed at, each with the error that it would leave."""
    yield Decimal(f"{value:.{_COMPUTED_PLACES - 1}e}").as_integer_ratio(), 4 * _ULP * value
    yield _simple(value, _COMPUTED_TERMS), 4 * _ULP * value
    yield _to_places(value, _SHORT_PLACES), _ULP  # as in 1 - 0.96 - 0.01
    if value < 1 and _is_difference(value):  # such as 1 - 0.9999, whose error is that of its larger terms
        yield _to_places(value, _COMPUTED_PLACES), _ULP
        yield _convergent(value, _CANCELLED_DENOMINATOR), _ULP
        # So few digits are left this near to 0 or 1 that only a difference of one digit can be told from luck.
        if (gap := min(value, 1 - value)) < 10**-_COMPUTED_PLACES:
            meant = Fraction(f"{gap:.0e}")
            if meant >= _FINEST_DIFFERENCE and 1 - float(1 - meant) == gap:
                yield (meant if gap == value else 1 - meant).as_integer_ratio(), _ULP


def _is_within(ratio: Ratio, value: float, error: float) -> bool:
    (numer, denom), (top, bottom), (most, unit) = ratio, value.as_integer_ratio(), error.as_integer_ratio()
    return abs(numer * bottom - top * denom) * unit <= most * denom * bottom


def _to_places(value: float, places: int) -> Ratio:
    return Decimal(f"{value:.{places}f}").as_integer_ratio()


def _simple(value: float, terms: int) -> Ratio:
    """A close fraction whose numerator times its denominator is at most about `terms`."""
    top, bottom = value.as_integer_ratio()
    return _convergent(value, max(1, min(terms, math.isqrt(terms * bottom // top))))


def _convergent(value: float, most: int) -> Ratio:
    """The last convergent with a denominator up to `most`. No other such fraction can be within rounding of it."""
    top, bottom = value.as_integer_ratio()
    old_numer, old_denom, numer, denom = 0, 1, 1, 0
    while bottom and old_denom + (whole := top // bottom) * denom <= most:
        old_numer, old_denom, numer, denom = numer, denom, old_numer + whole * numer, old_denom + whole * denom
        top, bottom = bottom, top - whole * bottom
    return numer, denom


def _is_difference(value: float) -> bool:
    """Subtracting numbers near 1 leaves no bits below their last ones."""
    return (value * 2**57).is_integer()
