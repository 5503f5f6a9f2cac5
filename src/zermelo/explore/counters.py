"""A number that stands for a whole run of numbers, one for each k = 0, 1, 2 and so on, such as `purse + 7 * k`.

Rules can compute with it. Whatever would not come out alike for every k raises `Undecided`.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn

from flint import fmpq, fmpq_poly

from zermelo.algebra.meant import fraction_of
from zermelo.algebra.numbers import Symbolic

_ONE = fmpq_poly([1])
_HIGHEST_DEGREE = 16


class Undecided(BaseException):
    """The rules have used a counter in a way that is not followed. It passes any `except Exception` of theirs."""


class BoundAhead(Undecided):
    """A comparison may come out otherwise for a larger k."""


class Counter(Symbolic):
    """A ratio of two polynomials in k, which is not constant."""

    __array_ufunc__ = None

    def __init__(self, numerator: fmpq_poly, denominator: fmpq_poly = _ONE) -> None:
        self.numerator_in_k, self.denominator_in_k = numerator, denominator

    def comparable(self) -> Any:
        return str(self.numerator_in_k), str(self.denominator_in_k)

    def is_whole(self) -> bool:
        """Whether it is a polynomial with whole coefficients."""
        return bool(self.denominator_in_k == _ONE and self.numerator_in_k.denom() == 1)

    def __neg__(self) -> Any:
        return 0 - self  # type: ignore[operator]

    def __pos__(self) -> Counter:
        return self

    def __abs__(self) -> Any:
        return self if _sign(self) > 0 else -self

    def __bool__(self) -> bool:
        return bool(_sign(self))

    def __pow__(self, power: Any) -> Any:
        if type(power) is not int or not 0 <= power <= _HIGHEST_DEGREE:
            raise Undecided
        return _ratio(self.numerator_in_k**power, self.denominator_in_k**power)

    def __mod__(self, modulus: Any) -> int:
        if type(modulus) is not int or not self.is_whole():
            raise Undecided
        constant, *others = (int(each) % modulus for each in self.numerator_in_k.numer().coeffs())
        if any(others):
            raise Undecided
        return constant

    def __floordiv__(self, divisor: Any) -> Any:
        return (self - self % divisor) / divisor

    def __format__(self, form: str) -> str:
        return "?"  # for what the rules say to a player

    def __repr__(self) -> str:
        return "?"

    def _undecided(self, *_: Any) -> NoReturn:
        raise Undecided

    __hash__ = __index__ = __int__ = __float__ = __round__ = __rpow__ = _undecided


K = Counter(fmpq_poly([0, 1]))


def as_meant(number: Any) -> Any:
    """A counter as it is, and a number as the fraction that it stands for."""
    if isinstance(number, Counter):
        return number
    if (meant := fraction_of(number)) is None:
        if not isinstance(number, float) or not math.isfinite(number):
            raise Undecided
        return Fraction(number)
    return meant


def fraction(*terms: Any) -> Any:
    """Stands in for `Fraction`, which takes no counter."""
    if Counter not in map(type, terms):
        return Fraction(*terms)
    return terms[0] / terms[1] if terms[1:] else terms[0]


def _parts(value: Any) -> tuple[fmpq_poly, fmpq_poly]:
    if isinstance(value, Counter):
        return value.numerator_in_k, value.denominator_in_k
    return fmpq_poly([fmpq(*as_meant(value).as_integer_ratio())]), _ONE


def _ratio(numerator: fmpq_poly, denominator: fmpq_poly) -> Any:
    _sign_for_all(denominator)  # which must never be 0
    common = numerator.gcd(denominator) * denominator.leading_coefficient()
    numerator, denominator = numerator // common, denominator // common
    if (degree := max(numerator.degree(), denominator.degree())) > _HIGHEST_DEGREE:
        raise Undecided
    if degree > 0:
        return Counter(numerator, denominator)
    return int(numerator[0].p) if numerator[0].q == 1 else Fraction(int(numerator[0].p), int(numerator[0].q))


def _sign_for_all(polynomial: fmpq_poly) -> int:
    """The sign at every k, which shows where no coefficient differs in sign from the constant."""
    sign = 1 if polynomial[0] > 0 else -1
    if not polynomial[0] or any(sign * each < 0 for each in polynomial.coeffs()):
        raise BoundAhead
    return sign


def _sign(value: Any) -> int:
    if isinstance(value, Counter):
        return _sign_for_all(value.numerator_in_k) * _sign_for_all(value.denominator_in_k)
    return int(value > 0) - int(value < 0)


_ARITHMETIC: dict[str, Callable[..., tuple[fmpq_poly, fmpq_poly]]] = {  # of a/b and c/d
    "add": lambda a, b, c, d: (a * d + c * b, b * d),
    "sub": lambda a, b, c, d: (a * d - c * b, b * d),
    "mul": lambda a, b, c, d: (a * c, b * d),
    "truediv": lambda a, b, c, d: (a * d, b * c),
}


def _arithmetic(name: str, is_swapped: bool) -> Callable[[Counter, Any], Any]:
    def method(self: Counter, other: Any) -> Any:
        left, right = (other, self) if is_swapped else (self, other)
        return _ratio(*_ARITHMETIC[name](*_parts(left), *_parts(right)))

    return method


def _comparison(name: str) -> Callable[[Any, Any], bool]:
    def method(self: Any, other: Any) -> bool:
        if name in ("eq", "ne") and (other is None or type(other) in (str, tuple)):
            return name == "ne"
        is_infinite = type(other) is float and math.isinf(other)
        return bool(getattr(operator, name)(_sign(-other if is_infinite else self - other), 0))

    return method


for _name in _ARITHMETIC:
    setattr(Counter, f"__{_name}__", _arithmetic(_name, False))
    setattr(Counter, f"__r{_name}__", _arithmetic(_name, True))
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Counter, f"__{_name}__", _comparison(_name))
