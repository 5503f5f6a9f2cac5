"""What Storm's doubles stood for. Storm prints ten digits, so 1/3 is 0.3333333333, and 1 - 1e-12 is 1."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import isqrt

from zermelo.algebra.numbers import Number, meant_by

_PRINTED_DIGITS = 10
_FLOAT_DIGITS = 16
_COINCIDENCE = Fraction(1, 1_000)  # about the share of arbitrary decimals that lie as near to so simple a fraction


@lru_cache(maxsize=1 << 14)
def double_meant(number: Number, text: str) -> Number:
    """The simple fraction that is printed as `text`, or else `number`, which is the text as it stands."""
    if number.denominator == 1 or "/" in text or not 1e-300 < abs(number) < 1e300:
        return number
    if len(Decimal(text).as_tuple().digits) >= _FLOAT_DIGITS:
        return meant_by(float(number)) or number
    error = _error(text)
    near = Fraction(number).limit_denominator(max(1, isqrt(int(_COINCIDENCE / error))))
    return near if abs(near - number) <= error else number


def chances_meant(numbers: Sequence[Number], texts: Sequence[str]) -> list[Number]:
    """Chances that add up to 1, if they miss it by no more than printing explains. The largest make up the rest."""
    miss = 1 - sum(numbers)
    if not miss or abs(miss) > sum(map(_error, texts)):
        return list(numbers)
    most = max(numbers)
    share = Fraction(miss, numbers.count(most))
    return [number + share if number == most else number for number in numbers]


def may_be_rounded(meant: Number, text: str) -> bool:
    """Whether a number was taken as it stands, though it has as many digits as Storm prints."""
    return "/" not in text and len(Decimal(text).as_tuple().digits) >= _PRINTED_DIGITS and meant == Fraction(text)


def _error(text: str) -> Fraction:
    """The most that printing has changed a number by."""
    if "/" in text or not (decimal := Decimal(text)):
        return Fraction(0)
    return Fraction(10) ** (decimal.adjusted() + 1 - max(_PRINTED_DIGITS, len(decimal.as_tuple().digits))) / 2
