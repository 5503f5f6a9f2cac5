"""The symbols of one game with their ranges, and proofs that a polynomial keeps its sign over them."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

from zermelo.algebra.roots import End, Point, as_fmpq, rational_between, roots_between

Box = tuple[tuple[End, End], ...]  # for each symbol an open interval, or one point as both ends

_MOST_BOXES = 1_000


class Doubt(NamedTuple):
    """Why a polynomial may be 0 in the range: it is 0 at `place`, or changes sign on the way there, or is unproven."""

    place: str | None


class Space:
    """Symbols, each over an open interval."""

    def __init__(self, symbols: tuple[Any, ...], box: Box) -> None:
        self.symbols, self.box = symbols, box
        self.ring = fmpq_mpoly_ctx.get(("x", len(symbols)))
        self.one = self.ring.constant(1)
        self.centre = _centre(box)

    def __str__(self) -> str:
        pairs = zip(self.symbols, self.box, strict=True)
        return " and ".join(f"{low} < {symbol} < {high}" for symbol, (low, high) in pairs)

    def describe(self, values: tuple[Any, ...]) -> str:
        """A value for each symbol."""
        return ", ".join(f"{symbol} = {value}" for symbol, value in zip(self.symbols, values, strict=True))

    def doubt(self, polynomial: fmpq_mpoly) -> Doubt | None:
        """None if a polynomial is proven never to be 0 in the range."""
        for factor, _ in polynomial.factor()[1]:
            used = [index for index, degree in enumerate(factor.degrees()) if degree > 0]
            if len(used) > 1:
                if doubt := self._doubt_by_halving(factor):
                    return doubt
            elif roots := roots_between(in_one_symbol(factor), *self.box[used[0]]):
                return Doubt(f"at {self.symbols[used[0]]} = {roots[0]}")
        return None

    def _doubt_by_halving(self, polynomial: fmpq_mpoly) -> Doubt | None:
        """Cut the range into boxes, and the walls between them, until the coefficients on each show one sign."""
        sign, boxes = sign_in(polynomial, self.centre), [self.box]
        used = [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]
        for box in boxes:
            centre = _centre(box)
            here = sign_in(polynomial, centre)
            if not here:
                return Doubt(f"at {self.describe(centre)}")
            if here != sign:
                return Doubt(f"between {self.describe(self.centre)} and {self.describe(centre)}")
            if not self._shows_one_sign(polynomial, box):
                if len(boxes) > _MOST_BOXES:
                    return Doubt(None)
                widest = max(used, key=lambda index: _width(*box[index]))
                (low, high), cut = box[widest], centre[widest]
                boxes += [(*box[:widest], part, *box[widest + 1 :]) for part in ((low, cut), (cut, cut), (cut, high))]
        return None

    def _shows_one_sign(self, polynomial: fmpq_mpoly, box: Box) -> bool:
        """Write each symbol as a function of one that runs over the positives, and look at the coefficients."""
        powers = []
        for x, (low, high), degree in zip(self.ring.gens(), box, polynomial.degrees(), strict=True):
            if high == math.inf and low == -math.inf:
                if degree:
                    return False
                numer = denom = self.one
            elif high == math.inf:
                numer, denom = as_fmpq(low) + x, self.one
            elif low == -math.inf:
                numer, denom = as_fmpq(high) - x, self.one
            else:
                numer, denom = as_fmpq(low) + as_fmpq(high) * x, 1 + x
            powers.append([numer**power * denom ** (degree - power) for power in range(degree + 1)])
        moved: Any = sum(
            coefficient * math.prod(row[power] for row, power in zip(powers, exponents, strict=True))
            for exponents, coefficient in polynomial.terms()
        )
        return len({coefficient > 0 for coefficient in moved.coeffs()}) == 1


def in_one_symbol(polynomial: fmpq_mpoly) -> fmpz_poly:
    """A positive multiple, with whole coefficients, of a polynomial that uses one symbol."""
    coefficients: list[Any] = [0] * (polynomial.total_degree() + 1)
    for exponents, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        coefficients[int(max(exponents))] = coefficient
    return fmpq_poly(coefficients).numer()


def sign_in(polynomial: fmpq_mpoly, values: tuple[Fraction, ...]) -> int:
    """A polynomial's sign at a value for each symbol."""
    value = polynomial(*map(as_fmpq, values))
    return (value > 0) - (value < 0)


def _centre(box: Box) -> tuple[Fraction, ...]:
    return tuple(low if low == high else rational_between(Point(low), Point(high)) for low, high in box)


def _width(low: End, high: End) -> float:
    """A length that is finite for a half line too, so that every symbol is cut in its turn."""
    return math.atan(high) - math.atan(low)
