"""The fields that exact solvers work over."""

from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, Protocol

from flint import fmpq

from zermelo.algebra.budget import Budget, cost_of_arithmetic
from zermelo.algebra.elimination import Rows
from zermelo.algebra.linear import solve_rational
from zermelo.algebra.number_text import exact_text
from zermelo.algebra.numbers import Number

_BITS_THAT_PRINT = 14_285

Element = Any  # has + - * /, comparisons with its own kind and with ints, and is false when it is zero


class Arithmetic(Protocol):
    """An ordered field with a linear solve."""

    def lift(self, number: Number) -> Element:
        """A number from the rules as an element."""

    def lower(self, element: Element) -> Any:
        """An element as the answer that a user gets."""

    def cost(self, element: Element) -> float:
        """The work of a multiplication and an addition on elements of this size."""

    def solve(self, rows: Rows, constants: list[Element], budget: Budget) -> list[Element]:
        """The one x with `x[i] = constants[i] + sum(weight * x[j] for j, weight in rows[i].items())`."""


@Rational.register
class _Reduced(NamedTuple):
    """`Fraction` trusts another rational to be in lowest terms, which spares a slow greatest common divisor."""

    numerator: int
    denominator: int


class _LongFraction(Fraction):
    """Prints in full, where Python's own would refuse to write a number of more than 4,300 digits."""

    __slots__ = ()

    def __str__(self) -> str:
        return exact_text(self)

    def __repr__(self) -> str:
        return f"Fraction({exact_text(self.numerator)}, {exact_text(self.denominator)})"


class Rationals:
    """Fractions, on FLINT."""

    def lift(self, number: Number) -> fmpq:
        return fmpq(number.numerator, number.denominator)

    def lower(self, element: fmpq) -> Fraction:
        kind = Fraction if element.height_bits() < _BITS_THAT_PRINT else _LongFraction
        return kind(_Reduced(int(element.p), int(element.q)))  # type: ignore[call-overload]

    def cost(self, element: fmpq) -> float:
        return cost_of_arithmetic(element.height_bits())

    def solve(self, rows: Rows, constants: list[fmpq], budget: Budget) -> list[fmpq]:
        return solve_rational(rows, constants, budget)


RATIONALS = Rationals()
