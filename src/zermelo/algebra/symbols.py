"""Symbols as users write them, in SymPy, and the way between those and the formulas that the engine computes with."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise
from typing import Any

import sympy
from flint import fmpz_poly

from zermelo.algebra.formula import Formula, Quotient, expression_of
from zermelo.algebra.numbers import mapped, not_simple, read_number
from zermelo.algebra.roots import End, Point, rational_between, roots_between
from zermelo.algebra.space import Space
from zermelo.errors import SettingError, Unsupported, ZermeloError, unknown


class RangedSymbol(sympy.Symbol):
    """A symbol that carries its range, so that every answer in it does too."""

    __slots__ = ("high", "low")
    low: End
    high: End

    def __new__(cls, name: str, low: End, high: End) -> RangedSymbol:
        made = sympy.Symbol.__xnew__(cls, name)
        made.low, made.high = low, high
        return made

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.low, self.high), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.low, self.high)

    def _eval_subs(self, old: Any, new: Any) -> Any:
        """So that `subs("q", 2)` works, as it does for a plain symbol."""
        return new if old == sympy.Symbol(self.name) else None


def symbol(name: str, low: Any = 0, high: Any = 1) -> sympy.Symbol:
    """An unknown number strictly between `low` and `high`, which may be infinite. Use it as a game's parameter."""
    if not isinstance(name, str) or not name:
        raise SettingError(f'A symbol\'s name is text, as in symbol("p"), not {name!r}.')
    low, high = _end(low), _end(high)
    if not low < high:
        raise SettingError(f"The range of {name} is empty: {low} is not below {high}.")
    return sympy.Symbol(name) if (low, high) == (0, 1) else RangedSymbol(name, low, high)


def _end(value: Any) -> End:
    return float(value) if value in (math.inf, -math.inf) else _exactly(value, "An end of a symbol's range")


def _exactly(value: Any, what: str) -> Fraction:
    try:
        number, rounded = read_number(value, what)
    except ZermeloError as error:
        raise SettingError(str(error)) from None
    if rounded:
        raise not_simple(value)
    return Fraction(number)


def range_of(of: sympy.Symbol) -> tuple[End, End]:
    """The ends of a symbol's open interval."""
    return (of.low, of.high) if isinstance(of, RangedSymbol) else (Fraction(0), Fraction(1))


def space_of(symbols: Iterable[sympy.Symbol]) -> Space:
    """The one space of these symbols."""
    return _space(tuple(sorted(symbols, key=str)))


@cache
def _space(symbols: tuple[sympy.Symbol, ...]) -> Space:
    names = [str(each) for each in symbols]
    for each, name in zip(symbols, names, strict=True):
        if names.count(name) > 1:
            raise SettingError(f"Two different symbols are called {name}. Make one, and use it throughout.")
        if not isinstance(each, sympy.Symbol):
            raise SettingError(f"{name} is not a plain symbol. Make one with zermelo.symbol.")
        # SymPy would simplify the answers by these assumptions.
        if each.is_positive is False or each.is_integer:
            raise SettingError(
                f"The SymPy assumptions of {name} rule out 0 < {name} < 1. "
                f'Give it a range with zermelo.symbol("{name}", low, high) instead.'
            )
    return Space(symbols, tuple(map(range_of, symbols)))


def symbols_in(value: Any) -> set[sympy.Symbol]:
    """The symbols anywhere in a setting. A plain one is just the name of one with a range, if there is such."""
    found: set[sympy.Symbol] = set()
    mapped(in_sympy(value), lambda each: found.update(getattr(each, "free_symbols", ())))
    return found - {sympy.Symbol(each.name) for each in found if isinstance(each, RangedSymbol)}


def in_sympy(value: Any) -> Any:
    """A setting or an option with its formulas as a user writes them."""
    return mapped(value, lambda each: expression_of(each) if isinstance(each, Quotient) else each)


def in_formulas(value: Any, space: Space) -> Any:
    """A setting or an option with its formulas as the engine computes with them."""
    return mapped(in_sympy(value), lambda each: formula_of(each, space) if hasattr(each, "free_symbols") else each)


def formula_of(expression: Any, space: Space) -> Any:
    """A SymPy expression as a Formula, or as an exact number where it is constant."""
    if isinstance(expression, sympy.Integer):
        return int(expression)
    if isinstance(expression, sympy.Symbol):
        names = [str(each) for each in space.symbols]
        if str(expression) not in names:
            raise unknown("symbol", str(expression), names)
        return Formula(space.ring.gen(names.index(str(expression))), space.one, space)
    if isinstance(expression, sympy.Rational | sympy.Float):
        return _exactly(expression if expression.is_Rational else float(expression), "A number in a formula")
    if isinstance(expression, sympy.Add | sympy.Mul):
        parts = [formula_of(part, space) for part in expression.args]
        return reduce(operator.add if expression.is_Add else operator.mul, parts)
    if isinstance(expression, sympy.Pow) and expression.exp.is_Number and (expression.exp % 1).is_zero:
        return (formula_of(expression.base, space) * Fraction(1)) ** int(expression.exp)
    raise Unsupported(
        f"{expression} is not a quotient of polynomials with rational coefficients. "
        "Write it with + - * / and whole powers, or let a symbol of its own stand for it."
    )


def number_of(point: Point) -> sympy.Expr:
    """A point in SymPy: a fraction, a square root, or the numbered root of its minimal polynomial."""
    if point.polynomial is None:
        return sympy.sympify(point.low)
    index = roots_between(point.polynomial, -math.inf, math.inf).index(point)
    coefficients = [int(each) for each in reversed(point.polynomial.coeffs())]
    if len(coefficients) == 3:
        a, b, c = coefficients
        return (-b + (1 if (index == 1) == (a > 0) else -1) * sympy.sqrt(b * b - 4 * a * c)) / (2 * a)
    return sympy.CRootOf(sympy.Poly(coefficients, sympy.Symbol("x")), index)


def point_of(number: sympy.Expr) -> Point:
    """A real algebraic number from SymPy."""
    if number.is_Number:
        return Point(_end(number if number.is_Rational else float(number)))
    if not (number.is_real and number.is_algebraic):
        raise Unsupported(f"{number} is not a real algebraic number.")
    is_numbered = isinstance(number, sympy.CRootOf)
    minimal = number.poly if is_numbered else sympy.minimal_polynomial(number, polys=True)
    roots = roots_between(fmpz_poly([int(each) for each in reversed(minimal.all_coeffs())]), -math.inf, math.inf)
    return roots[
        number.index if is_numbered else sum(bool(number > rational_between(*pair)) for pair in pairwise(roots))
    ]
