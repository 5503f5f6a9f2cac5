"""Formulas as an ordered field, over one cell of a symbol's range.

A sign is taken at a sample point, and the cell then shrinks to where that sign holds. So a solver that ran on these
would have done just the same at every point that is left, and its answer is proven for all of them.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from flint import fmpq_mpoly

from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows, eliminate
from zermelo.algebra.formula import Quotient
from zermelo.algebra.numbers import Number
from zermelo.algebra.roots import Point, as_fmpq, rational_between, roots_between
from zermelo.algebra.space import Space, in_one_symbol, sign_in
from zermelo.errors import TooLarge, Unsupported


def _comparison(holds: Callable[[Any, int], bool]) -> Callable[[Any, Any], Any]:
    def compare(self: Sampled, other: Any) -> Any:
        if isinstance(other, float) and not math.isfinite(other):
            return holds(-other, 0)
        difference = self if type(other) is int and not other else self.__sub__(other)
        return difference if difference is NotImplemented else holds(self.cell.sign(difference), 0)

    return compare


class Sampled(Quotient):
    """A formula that compares as it does throughout its cell."""

    __slots__ = ("cell",)

    def __init__(self, numer: fmpq_mpoly, denom: fmpq_mpoly, cell: Cell) -> None:
        self.numer, self.denom, self.space, self.cell = numer, denom, cell.space, cell

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __hash__(self) -> int:
        """Different formulas can be equal in a cell of one point."""
        return 0

    def __bool__(self) -> bool:
        """Solvers ask this to skip a term or before a sign, so it need not shrink the cell."""
        return not self.cell.vanishes(self.numer)

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __round__(self) -> int:
        """Only for a count of steps without chance, which holds no symbol."""
        return round(self.at(self.space.centre))

    def _like(self, numer: fmpq_mpoly, denom: fmpq_mpoly) -> Sampled:
        self.cell.work.spend(numer, denom)
        return Sampled(numer, denom, self.cell)


class Work:
    """What the cells of one game share: the roots found so far, and a limit on the work of each question."""

    def __init__(self, space: Space, most: float) -> None:
        self.space, self.most = space, most
        self.left = math.inf
        self._roots: dict[str, list[Point]] = {}

    @contextmanager
    def limit(self) -> Iterator[None]:
        """Allow for one question."""
        self.left = self.most
        try:
            yield
        finally:
            self.left = math.inf

    def spend(self, numer: fmpq_mpoly, denom: fmpq_mpoly) -> None:
        """Count the making of a formula. Its coefficients grow with its degree, and a denominator needs gcds."""
        terms, degree = len(numer), int(numer.total_degree())
        self.charge(6 + terms * (0.1 + degree / 2_000) * (1 if len(denom) == 1 else 6))

    def charge(self, work: float) -> None:
        """Count work, and refuse once it is past the limit."""
        self.left -= work
        if self.left < 0:
            raise TooLarge(
                "The formula is a long job: it is very large, or best play changes at very many points. Try smaller "
                "settings or a narrower range, sweep over values, or solve with exact=True (--exact) to wait for it."
            )

    def roots(self, polynomial: fmpq_mpoly) -> list[Point]:
        """A polynomial's roots in the range of the one symbol."""
        key = str(polynomial / polynomial.leading_coefficient())
        self.charge(10 + len(key) / 30)
        if key not in self._roots:
            self.charge(50 + len(key) * (0.3 + len(polynomial) / 400))
            self._roots[key] = roots_between(in_one_symbol(polynomial), *self.space.box[0])
        return self._roots[key]


class Cell:
    """The arithmetic of formulas over a whole space. A sign must be proven for all of it."""

    is_point = False

    def __init__(self, work: Work) -> None:
        self.work, self.space = work, work.space
        self.sample = self.space.centre

    def __str__(self) -> str:
        return str(self.space)

    @property
    def is_whole_space(self) -> bool:
        """Whether the cell holds every value that the symbols may take."""
        return True

    def lift(self, number: Number) -> Sampled:
        if isinstance(number, Quotient):
            return Sampled(number.numer, number.denom, self)
        return Sampled(self.space.ring.constant(as_fmpq(number)), self.space.one, self)

    def lower(self, element: Sampled) -> Sampled:
        """It becomes SymPy only once every cell has answered."""
        return element

    def cost(self, element: Sampled) -> float:
        """Formulas count their own work, as they are made."""
        return 0

    def solve(self, rows: Rows, constants: list[Sampled], budget: Budget) -> list[Sampled]:
        return eliminate(rows, constants, self.cost, budget)

    def vanishes(self, polynomial: fmpq_mpoly) -> bool:
        """Whether a polynomial is 0 throughout the cell."""
        return polynomial.is_zero()

    def sign(self, formula: Quotient) -> int:
        """The sign that a formula has throughout the cell."""
        numer, denom = formula.numer, formula.denom
        if numer.is_zero():
            return 0
        sign = sign_in(numer, self.sample) if numer.is_constant() else self._sign(numer)
        return sign if denom.is_one() else sign * self._sign(denom)

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        if self.space.doubt(polynomial):
            raise Unsupported(
                f"The answer depends on the sign of {Quotient(polynomial, self.space.one, self.space)}, which is not "
                f"proven the same for all {self.space}. Narrow the ranges, or give all but one symbol a value."
            )
        return sign_in(polynomial, self.sample)


class Interval(Cell):
    """An open interval of one symbol's range. Signs are taken just above its sample, which may be a root."""

    def __init__(self, work: Work, low: Point, high: Point) -> None:
        super().__init__(work)
        self.low, self.high = low, high
        self.sample = (rational_between(low, high),)
        self.shrinks = True  # False while the signs only guide a search whose result is proven afterwards

    def __str__(self) -> str:
        return f"{self.low} < {self.space.symbols[0]} < {self.high}"

    @property
    def is_whole_space(self) -> bool:
        return [self.low, self.high] == [*map(Point, self.space.box[0])]

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        sample = Point(self.sample[0])
        for root in self.work.roots(polynomial) if self.shrinks else ():
            if sample < root:
                self.high = min(self.high, root)
            else:
                self.low = max(self.low, root)
        while not (sign := sign_in(polynomial, self.sample)):
            polynomial = polynomial.derivative(0)
        return sign


class Boundary(Cell):
    """One point of a symbol's range. Formulas stay formulas, and stand for their values there."""

    is_point, is_whole_space = True, False

    def __init__(self, work: Work, point: Point) -> None:
        super().__init__(work)
        self.low = self.high = point
        coefficients: Any = [-as_fmpq(point.low), 1] if point.polynomial is None else point.polynomial.coeffs()
        self._minimal = self.space.ring.from_dict({(power,): each for power, each in enumerate(coefficients)})

    def __str__(self) -> str:
        return f"{self.space.symbols[0]} = {self.low}"

    def vanishes(self, polynomial: fmpq_mpoly) -> bool:
        return polynomial.is_zero() or polynomial.gcd(self._minimal).total_degree() > 0

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        return self.low.sign_of(in_one_symbol(polynomial))
