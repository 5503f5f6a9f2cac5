"""Where two formulas are equal, and which is higher in between, by exact isolation of the roots of their difference."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import sympy
from sympy.core.relational import Relational

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.formula import Quotient
from zermelo.algebra.numbers import not_simple, read_number
from zermelo.algebra.roots import Point, rational_between, roots_between
from zermelo.algebra.space import Space, in_one_symbol
from zermelo.algebra.symbols import formula_of, number_of, point_of, space_of
from zermelo.errors import RulesError, SettingError, Unsupported
from zermelo.rules.game import brief

_ANY_SYMBOL = sympy.Symbol("p")


class Part(NamedTuple):
    """A part of the range, and the sign there of one answer less the other; None where either has no value."""

    low: Point
    high: Point
    sign: int | None
    holds_low: bool
    holds_high: bool


def break_even(a: Any, b: Any) -> list[sympy.Expr]:
    """The points in a symbol's range where two answers, or one and a number, are equal: exact, and ascending.

    Points where they only touch count too. It raises if they agree on an interval.
    """
    return [number_of(part.low) for part in compared(a, b) if part.sign == 0]


def compared(a: Any, b: Any, over: sympy.Symbol = _ANY_SYMBOL) -> list[Part]:
    """The range in parts, in order, over each of which one answer is above the other or they are equal.

    The range is that of the answers' symbol, or if both are constant that of `over`.
    """
    sides = _expression(a), _expression(b)
    space = space_of(sides[0].free_symbols | sides[1].free_symbols or [over])
    if len(space.symbols) > 1:
        raise Unsupported(
            f"break_even needs one symbol, but these have {', '.join(map(str, space.symbols))}. "
            "Give the others values with subs."
        )
    conditions = [_Condition(each, space) for each in sides[0].atoms(Relational) | sides[1].atoms(Relational)]
    ends, parts = [Point(end) for end in space.box[0]], []
    for low, high, within in _cells(ends[0], ends[1], [cut for each in conditions for cut in each.cuts]):
        truths = {each.relation: each.holds(within) for each in conditions}
        first, second = (_piece(side.xreplace(truths), space) for side in sides)
        gap = _gap(first, second)
        poles = [each.denom for each in (first, second) if isinstance(each, Quotient)]
        for start, stop, point in _cells(low, high, _turning_points([first, second, gap], gap, space)):
            is_defined = all(point.sign_of(in_one_symbol(each)) for each in poles)
            parts.append(Part(start, stop, _sign(gap, point) if is_defined else None, start is stop, start is stop))
    parts = [_spanning(list(run)) for _, run in groupby(parts, key=lambda part: part.sign)]
    for part in parts:
        if part.sign == 0 and part.low < part.high:
            where = "everywhere" if len(parts) == 1 else f"for {part.low} < {space.symbols[0]} < {part.high}"
            raise Unsupported(f"The two are equal {where}, so they have no list of break-even points.")
    return parts


class _Condition:
    """A condition of a Piecewise, and the points at which it may change."""

    def __init__(self, relation: Relational, space: Space) -> None:
        self.relation, self._canonical = relation, relation.canonical
        left, right = self._canonical.args
        self._gap = None if left.is_Symbol and right.is_number else formula_of(left - right, space)
        self.cuts = [point_of(right)] if self._gap is None else _turning_points([self._gap], self._gap, space)

    def holds(self, point: Point) -> Any:
        sign = point.compare(self.cuts[0]) if self._gap is None else _sign(self._gap, point)
        return self._canonical.func(sign, 0)


def _expression(answer: Any) -> sympy.Expr:
    if isinstance(answer, sympy.Expr):
        return answer
    if isinstance(answer, Conjecture):
        raise Unsupported(f"break_even needs exact answers, not {answer}.")
    if isinstance(answer, float) and math.isinf(answer):
        return sympy.sympify(answer)
    try:
        number, rounded = read_number(answer, "An answer")
    except RulesError:
        raise SettingError(
            f"break_even compares two answers or numbers, such as solve(...).win and 0.5, not {brief(answer)}."
        ) from None
    if rounded:
        raise not_simple(answer)
    return sympy.Rational(number)


def _piece(expression: sympy.Expr, space: Space) -> Any:
    """A formula, an exact number or an infinite float."""
    if expression is sympy.nan:
        raise Unsupported(f"One of the two has no value in part of the range {space}.")
    return float(expression) if expression in (sympy.oo, -sympy.oo) else formula_of(expression, space)


def _gap(first: Any, second: Any) -> Any:
    """The difference, or where either is infinite a number with its sign."""
    if isinstance(first, float) or isinstance(second, float):
        first, second = ((1 if each > 0 else -1) if isinstance(each, float) else 0 for each in (first, second))
    return first - second


def _turning_points(formulas: list[Any], gap: Any, space: Space) -> list[Point]:
    """Where one of the formulas has a pole, or the gap is 0."""
    polynomials = [each.denom for each in formulas if isinstance(each, Quotient)]
    polynomials += [gap.numer] if isinstance(gap, Quotient) else []
    return [root for each in polynomials for root in roots_between(in_one_symbol(each), *space.box[0])]


def _sign(gap: Any, point: Point) -> int:
    if isinstance(gap, Quotient):
        return point.sign_of(in_one_symbol(gap.numer)) * point.sign_of(in_one_symbol(gap.denom))
    return (gap > 0) - (gap < 0)


def _cells(low: Point, high: Point, cuts: list[Point]) -> Iterator[tuple[Point, Point, Point]]:
    """The open intervals between the cuts, and the cuts themselves, each with a point in it."""
    if low is high:
        yield low, low, low
        return
    inner = [cut for cut, _ in groupby(sorted(cut for cut in cuts if low < cut < high))]
    for start, stop in pairwise([low, *inner, high]):
        yield start, stop, Point(rational_between(start, stop))
        if stop is not high:
            yield stop, stop, stop


def _spanning(run: list[Part]) -> Part:
    return run[0]._replace(high=run[-1].high, holds_high=run[-1].holds_high)
