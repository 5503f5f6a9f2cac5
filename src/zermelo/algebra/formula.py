"""Quotients of polynomials, which stand in for numbers where a setting is a symbol."""

from __future__ import annotations

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cmp_to_key
from numbers import Real
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly

from zermelo.algebra.numbers import Symbolic, is_residue, not_simple, read_number, two_readings
from zermelo.algebra.roots import as_fmpq
from zermelo.algebra.space import Space, sign_in
from zermelo.errors import RulesError, TooLarge, Unsupported

Pair = tuple[fmpq_mpoly, fmpq_mpoly]

MAX_POWER = 10_000

_NARROW = "Narrow the range with symbol(name, low, high), or give the symbol a value."


def _sum(a: fmpq_mpoly, b: fmpq_mpoly, c: fmpq_mpoly, d: fmpq_mpoly) -> Pair:
    """a/b + c/d in lowest terms. Only what the denominators share can cancel (Henrici)."""
    if a.is_zero() or c.is_zero():
        return (c, d) if a.is_zero() else (a, b)
    if b == d:
        numer, denom, shared = a + c, b, b
    else:
        shared = b.gcd(d)
        cofactor = d / shared
        numer, denom = a * cofactor + c * (b / shared), b * cofactor
    if shared.is_one():
        return numer, denom
    common = numer.gcd(shared)
    return (numer, denom) if common.is_one() else (numer / common, denom / common)


def _product(a: fmpq_mpoly, b: fmpq_mpoly, c: fmpq_mpoly, d: fmpq_mpoly) -> Pair:
    """a/b * c/d in lowest terms."""
    if not d.is_one() and not (common := a.gcd(d)).is_one():
        a, d = a / common, d / common
    if not b.is_one() and not (common := c.gcd(b)).is_one():
        c, b = c / common, b / common
    return a * c, b * d


def _difference(a: fmpq_mpoly, b: fmpq_mpoly, c: fmpq_mpoly, d: fmpq_mpoly) -> Pair:
    return _sum(a, b, -c, d)


def _quotient(a: fmpq_mpoly, b: fmpq_mpoly, c: fmpq_mpoly, d: fmpq_mpoly) -> Pair:
    if c.is_zero():
        raise ZeroDivisionError("division by zero")
    lead = c.leading_coefficient()
    return _product(a, b, d / lead, c / lead)


def _operators(operation: Callable[..., Pair]) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:

    def forward(self: Quotient, other: Any) -> Any:
        pair = self._pair(other)
        return NotImplemented if pair is None else self._like(*operation(self.numer, self.denom, *pair))

    def backward(self: Quotient, other: Any) -> Any:
        pair = self._pair(other)
        return NotImplemented if pair is None else self._like(*operation(*pair, self.numer, self.denom))

    return forward, backward


class Quotient:
    """One polynomial over another, in lowest terms; the lower one leads with 1."""

    __slots__ = ("denom", "numer", "space")

    def __init__(self, numer: fmpq_mpoly, denom: fmpq_mpoly, space: Space) -> None:
        self.numer, self.denom, self.space = numer, denom, space

    __add__, __radd__ = _operators(_sum)
    __sub__, __rsub__ = _operators(_difference)
    __mul__, __rmul__ = _operators(_product)
    __truediv__, __rtruediv__ = _operators(_quotient)

    def __neg__(self) -> Any:
        return self._like(-self.numer, self.denom)

    def __pos__(self) -> Any:
        return self

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, Quotient) or exponent % 1:
            raise not_a_number(self, f"raised to the power {exponent}")
        if abs(exponent) * int(max(self.numer.total_degree(), self.denom.total_degree())) > MAX_POWER:
            raise TooLarge(f"A power of a symbol in the rules can be at most {MAX_POWER:,}.")
        raised = self._like(self.numer ** abs(int(exponent)), self.denom ** abs(int(exponent)))
        return raised if exponent >= 0 else 1 / raised

    def __repr__(self) -> str:
        return str(expression_of(self))

    def is_same(self, other: Quotient) -> bool:
        """Whether two formulas are equal for every value of the symbols."""
        return self.space is other.space and self.numer == other.numer and self.denom == other.denom

    def constant(self) -> Fraction | None:
        """The formula's value, if it uses no symbol."""
        if self.numer.is_constant() and self.denom.is_one():
            return self.at(self.space.centre)
        return None

    def at(self, values: tuple[Fraction, ...]) -> Fraction:
        """The formula's value, given one for each symbol."""
        point = [as_fmpq(value) for value in values]
        value = self.numer(*point) / self.denom(*point)
        return Fraction(int(value.p), int(value.q))

    def _like(self, numer: fmpq_mpoly, denom: fmpq_mpoly) -> Any:
        return Quotient(numer, denom, self.space)

    def _pair(self, other: Any) -> Pair | None:
        if isinstance(other, Quotient):
            if other.space is not self.space:
                raise RulesError("The rules kept a symbol from another call of solve. They must have no memory.")
            return other.numer, other.denom
        if type(other) is not int and type(other) is not fmpq:
            if not isinstance(other, Real | Decimal):
                return None
            number, rounded = read_number(other, "What a symbol is combined with")
            if is_residue(other):
                raise two_readings(other)
            if rounded:
                raise not_simple(other)
            other = as_fmpq(number)
        return self.space.ring.constant(other), self.space.one


class Formula(Quotient, Symbolic):
    """A number that depends on the symbols. It equals another where they are the same throughout, and is never 0."""

    __slots__ = ("_hash",)
    _hash: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quotient) and self.is_same(other)

    def __hash__(self) -> int:
        if not hasattr(self, "_hash"):
            self._hash = hash((id(self.space), str(self.numer), str(self.denom)))
        return self._hash

    def comparable(self) -> Formula:
        return self

    def check_finite(self, what: str) -> None:
        """Refuse a formula that divides by 0 somewhere in the range."""
        if not self.denom.is_one() and (doubt := self.space.doubt(self.denom)):
            if doubt.place is None:
                raise Unsupported(f"{what} is {self}, which is not proven finite for all {self.space}. {_NARROW}")
            raise RulesError(f"{what} is {self}, which divides by 0 {doubt.place}. {_NARROW}")

    def check_positive(self, what: str) -> None:
        """Refuse a chance that is not above 0 over the whole range: where it vanishes, the game is another one."""
        space = self.space
        if doubt := space.doubt(self.numer):
            if doubt.place is None:
                raise Unsupported(f"{what} is {self}, which is not proven above 0 for all {space}. {_NARROW}")
            odd = [factor for factor, power in self.numer.factor()[1] if power % 2]
            kind = RulesError if any(map(space.doubt, odd)) else Unsupported
            raise kind(f"{what} is {self}, which vanishes {doubt.place}. It must stay above 0 for {space}. {_NARROW}")
        if sign_in(self.numer, space.centre) != sign_in(self.denom, space.centre):
            raise RulesError(f"{what} is {self}, which is negative for {space}. Mend it, or the symbol's range.")

    def _like(self, numer: fmpq_mpoly, denom: fmpq_mpoly) -> Any:
        formula = type(self)(numer, denom, self.space)
        constant = formula.constant()
        return formula if constant is None else constant


def not_a_number(formula: Quotient, done: str) -> RulesError:
    """The error for a use of a symbol that needs its value."""
    return RulesError(
        f"{formula} is symbolic, so it cannot be {done}. The rules may use a symbol with + - * / and whole powers, in "
        "chances, payoffs and counts. Let t.flip or t.choose make the decision, or give the symbol a value."
    )


def expression_of(formula: Quotient) -> sympy.Expr:
    """A formula in SymPy: a polynomial multiplied out, or one with whole coefficients over a product of factors."""
    symbols = formula.space.symbols
    if formula.denom.is_one():
        return _polynomial(formula.numer, symbols)
    scale, factors = formula.denom.factor()
    numer = formula.numer / scale
    whole = math.lcm(*(int(coefficient.q) for coefficient in numer.coeffs()))
    denom, sign = [], 1
    for factor, power in factors:
        # 1 - p reads better than p - 1 where it is the positive one.
        flip = -1 if Quotient(factor, formula.space.one, formula.space).at(formula.space.centre) < 0 else 1
        denom.append(_polynomial(factor * flip, symbols) ** -power)
        sign *= flip**power
    return sympy.Mul(sympy.Rational(1, whole), _polynomial(numer * (whole * sign), symbols), *denom)


def _polynomial(polynomial: fmpq_mpoly, symbols: tuple[sympy.Symbol, ...]) -> sympy.Expr:
    constant, terms = [], []
    for powers, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        number = sympy.Rational(int(coefficient.p), int(coefficient.q))
        factors = [each ** int(power) for each, power in zip(symbols, powers, strict=True) if power]
        if factors:
            terms.append(_as_is(sympy.Mul, [] if coefficient == 1 else [number], factors))
        else:
            constant.append(number)
    return _as_is(sympy.Add, constant, terms)


def _as_is(operation: Any, number: list[sympy.Expr], rest: list[sympy.Expr]) -> sympy.Expr:
    """A sum or product with nothing to collect, put in SymPy's own order. Letting SymPy look is far slower."""
    return operation(*number, *sorted(rest, key=cmp_to_key(sympy.Basic.compare)), evaluate=False)
