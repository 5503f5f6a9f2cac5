"""Numbers as text. A float is a bounded answer, unless it is a `Conjecture`; anything else is exact."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

from zermelo.algebra.conjecture import MARK, Conjecture

DIGITS = 10
_LONGEST_FRACTION = 60
_KEPT_AT_EACH_END = 6


class Relative(float):
    """A bounded answer whose bound is relative to its own size, so that its digits can be shown however small it is."""

    __slots__ = ()


def number_text(number: Any) -> str:
    """An answer for a person: `0.4929292929 (244/495)`, `0.5305927253`, `3`, `infinite`, or a formula."""
    number = plain_number(number)
    if isinstance(number, float):
        return decimal_text(number)
    exact = short_text(number)
    if is_formula(number) or exact.lstrip("-").isdecimal():
        return exact
    return f"{decimal_text(number)} ({fraction_text(number)})"


def fraction_text(number: Any) -> str:
    """The exact form to set beside a decimal: `244/495`, or for a long one `a fraction of 199 digits`."""
    number = plain_number(number)
    if isinstance(number, Fraction) and number.denominator > 1 and len(whole := exact_text(number)) > _LONGEST_FRACTION:
        return f"a fraction of {sum(map(str.isdecimal, whole)):,} digits"
    return short_text(number)


def exact_text(number: Any) -> str:
    """An exact number in full, however long: `685/12`."""
    number = plain_number(number)
    if not isinstance(number, Fraction):
        return str(number)
    return _digits(number.numerator) + ("" if number.denominator == 1 else f"/{_digits(number.denominator)}")


def short_text(number: Any) -> str:
    """An exact number alone, with the middle of a long numerator or denominator left out; a float as a decimal."""
    number = plain_number(number)
    if isinstance(number, float):
        return decimal_text(number)
    text = exact_text(number)
    if not isinstance(number, Fraction) or len(text) <= _LONGEST_FRACTION:
        return text
    return "/".join(map(_shortened, text.split("/")))


def decimal_text(number: Any, digits: int = DIGITS) -> str:
    """A decimal alone. Only a whole number is shown as one: a chance just short of certain is `1 - 6.2e-61`."""
    number = plain_number(number)
    if is_formula(number):
        return str(number)
    if isinstance(number, float):
        return _bounded_text(number, digits)
    if not isinstance(number, Fraction):
        return decimal_text(Fraction(str(number.evalf(3 * digits))), digits)
    rounded = _rounded(number, digits)
    if rounded == rounded.to_integral_value() and rounded.adjusted() < digits and rounded != number:
        if rounded.adjusted() >= digits - 3:
            return decimal_text(number, digits + 3) if digits <= DIGITS else f"about {rounded:f}"
        rest = number - int(rounded)
        return f"{int(rounded)} {'+' if rest > 0 else '-'} {_rounded(abs(rest), 4):e}"
    if not -5 <= rounded.adjusted() < digits:
        return f"{rounded:e}"
    return f"{rounded.normalize(_context(digits)) if rounded == number else rounded:f}"


def percent_text(chance: Any, places: int = 2) -> str:
    """A chance as a percentage. Only an exact 0 or 1 is shown as 0% or 100%."""
    chance = plain_number(chance)
    if isinstance(chance, Conjecture):
        return percent_text(float(chance), places) + MARK
    if is_formula(chance):
        return str(chance)
    if isinstance(chance, Fraction) and chance in (0, 1):
        return f"{100 * chance}%"
    percent, least = round(100 * float(chance), places), 10.0**-places
    if isinstance(chance, Relative):
        return f"{100 * chance:.{places}e}%"
    if percent <= 0:
        return f"<{least:.{places}f}%"
    return f">{100 - least:.{places}f}%" if percent >= 100 else f"{percent:.{places}f}%"


def is_formula(number: Any) -> bool:
    """Whether an answer holds a symbol."""
    return bool(getattr(number, "free_symbols", None))


def plain_number(number: Any) -> Any:
    """A Fraction for any rational number, and a float for any infinity."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator)) if not isinstance(number, Fraction) else number
    if isinstance(number, Decimal):
        return Fraction(number)
    return float(number) if getattr(number, "is_infinite", False) and not is_formula(number) else number


def _bounded_text(number: float, digits: int) -> str:
    """Only the places that the bound speaks for, trailing zeros included."""
    if isinstance(number, Conjecture):
        return _bounded_text(float(number), digits) + MARK
    if math.isinf(number):
        return "infinite" if number > 0 else "-infinite"
    if isinstance(number, Relative):
        return f"{number:.{digits - 1}e}"
    text = f"{number:.{digits}f}" if abs(number) < 1 else f"{number:#.{digits}g}".rstrip(".")
    return f"about {round(number)}" if abs(float(text)) in (0, 1) else text


def _context(digits: int) -> Context:
    return Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)


def _rounded(number: Fraction, digits: int) -> Decimal:
    return _context(digits).divide(Decimal(_digits(number.numerator)), Decimal(_digits(number.denominator)))


def _digits(whole: int) -> str:
    """Python refuses to write more than 4,300 digits, and is slow to."""
    if whole.bit_length() < 2_000:
        return str(whole)
    from flint import fmpz

    return str(fmpz(whole))


def _shortened(digits: str) -> str:
    count = len(digits.lstrip("-"))
    if count <= _LONGEST_FRACTION // 2:
        return digits
    return f"{digits[:_KEPT_AT_EACH_END]}...{digits[-_KEPT_AT_EACH_END:]}[{count:,} digits]"
