"""Real algebraic numbers, found by Descartes' rule of signs and compared exactly."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import total_ordering
from itertools import pairwise
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly, fmpz_poly

End = Any  # a Fraction, or an infinite float

_SHIFT = fmpz_poly([1, 1])


@total_ordering
class Point:
    """A rational or infinite point, or else the one root of an irreducible polynomial between `low` and `high`."""

    __slots__ = ("high", "low", "polynomial")

    def __init__(self, low: End, high: End | None = None, polynomial: fmpz_poly | None = None) -> None:
        self.low, self.high, self.polynomial = low, low if high is None else high, polynomial

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self.compare(other) == 0

    def __lt__(self, other: Point) -> bool:
        return self.compare(other) < 0

    def __float__(self) -> float:
        while self.polynomial is not None and self.high - self.low > abs(self.low) / 2**60:
            self.refine()
        return float(self.low)

    def __str__(self) -> str:
        return str(self.low) if self.polynomial is None else f"{float(self):.12g}"

    def refine(self) -> None:
        """Halve the interval around an irrational point."""
        if self.polynomial is not None:
            low, high = self.low, self.high
            middle = (low + high) / 2
            if sign_at(self.polynomial, middle) == sign_at(self.polynomial, low):
                self.low = middle
            else:
                self.high = middle

    def compare(self, other: Point) -> int:
        """The sign of this point less another."""
        if self.polynomial is None and other.polynomial is None:
            return (self.low > other.low) - (self.low < other.low)
        while self.high > other.low and other.high > self.low:
            if self.polynomial is not None and self.polynomial == other.polynomial:
                low, high = max(self.low, other.low), min(self.high, other.high)
                if sign_at(self.polynomial, low) != sign_at(self.polynomial, high):
                    return 0
            (self if self.high - self.low > other.high - other.low else other).refine()
        return -1 if self.high <= other.low else 1

    def sign_of(self, polynomial: fmpz_poly) -> int:
        """A polynomial's sign here."""
        if self.polynomial is None:
            return sign_at(polynomial, self.low)
        if not fmpq_poly(polynomial) % fmpq_poly(self.polynomial):
            return 0
        while True:
            # FLINT takes a precision only as a setting of the process, so that is changed for this one evaluation.
            with ctx.workprec(64 + polynomial.height_bits() + 2 * (self.high - self.low).denominator.bit_length()):
                ball = polynomial(arb(as_fmpq(self.low)).union(arb(as_fmpq(self.high))))
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
            for _ in range(16):
                self.refine()


def sign_at(polynomial: fmpz_poly, point: Fraction) -> int:
    """A polynomial's sign at a rational point."""
    value = polynomial(as_fmpq(point))
    return (value > 0) - (value < 0)


def as_fmpq(number: Fraction | int) -> fmpq:
    """A fraction in FLINT's form."""
    return fmpq(number.numerator, number.denominator)


def roots_between(polynomial: fmpz_poly, low: End, high: End) -> list[Point]:
    """The distinct roots of a polynomial other than 0 in an open interval, ascending."""
    if polynomial.degree() < 1:
        return []
    if math.inf in (-low, high):
        bound = Fraction(2 << polynomial.height_bits())  # past Cauchy's
        low, high = max(low, -bound), min(high, bound)
    if low >= high or not _most_roots(polynomial, low, high):
        return []
    return sorted(root for factor, _ in polynomial.factor()[1] for root in _isolate(factor, low, high))


def rational_between(low: Point, high: Point) -> Fraction:
    """A simple fraction strictly between two different points."""
    while low.high >= high.low:
        low.refine()
        high.refine()
    if low.high == -math.inf:
        return Fraction(0 if high.low == math.inf else math.floor(high.low) - 1)
    if high.low == math.inf:
        return Fraction(math.ceil(low.high) + 1)
    middle, denominator = Fraction(low.high + high.low) / 2, 1
    while not low.high < (simple := middle.limit_denominator(denominator)) < high.low:
        denominator *= 2
    return simple


def _isolate(irreducible: fmpz_poly, low: Fraction, high: Fraction) -> list[Point]:
    if irreducible.degree() == 1:
        root = Fraction(-int(irreducible[0]), int(irreducible[1]))
        return [Point(root)] if low < root < high else []
    # It has no rational root, so none lies where an interval is cut.
    roots, pending = [], [(low, high)]
    while pending:
        low, high = pending.pop()
        count = _most_roots(irreducible, low, high)
        if count == 1:
            roots.append(Point(low, high, irreducible))
        elif count:
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return roots


def _most_roots(polynomial: fmpz_poly, low: Fraction, high: Fraction) -> int:
    """Descartes' bound on the roots in an open interval. It is exact when it is 0 or 1."""
    on_unit = fmpq_poly(polynomial)(fmpq_poly([as_fmpq(low), as_fmpq(high - low)])).numer()
    on_positives = fmpz_poly(on_unit.coeffs()[::-1])(_SHIFT)
    return sum(a != b for a, b in pairwise(each > 0 for each in on_positives.coeffs() if each))
