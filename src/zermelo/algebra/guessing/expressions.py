"""Formulas in n for a sequence: each family is fitted to all but the last terms, which must then agree."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import Any

import sympy
from flint import fmpq, fmpz_poly
from sympy import Expr, Rational, Symbol

from zermelo.algebra.guessing.recurrences import Recurrence, recurrence_of
from zermelo.algebra.guessing.relations import CONFIRMED, Column, relations, whole_roots

_HIGHEST_DEGREE = 16
_LONGEST_PERIOD = 12
_CONFIRMED_IN_EACH_CASE = 3


def expression_of(n: Symbol, first: int, terms: Column) -> Expr | None:
    """The plainest formula for terms that start at `first`."""
    places = range(first, first + len(terms))
    for family in (_rational, _powers, _with_sums, _ratio_of_powers, _product, _by_remainder):
        found = family(n, places, terms, CONFIRMED)
        if found is not None and all(value_at(found, n, at) == term for at, term in zip(places, terms, strict=True)):
            return found
    return None


def value_at(expression: Expr, n: Symbol, place: int) -> fmpq | None:
    """A formula at a whole number, if it is a fraction there."""
    sums = {
        each: _fraction(fmpq.harmonic(int(each.args[0].subs(n, place))))
        for each in expression.atoms(sympy.harmonic)
        if len(each.args) == 1  # SymPy would work out every one before it
    }
    value = expression.xreplace(sums).subs(n, place)
    if not value.is_Rational:
        value = sympy.expand(value)
    return fmpq(value.p, value.q) if value.is_Rational else None


def polynomial(coefficients: fmpz_poly, n: Expr) -> Expr:
    """FLINT's polynomial in SymPy."""
    return sympy.Add(*(int(each) * n**power for power, each in enumerate(coefficients.coeffs())))


def _fraction(number: fmpq) -> Expr:
    return Rational(int(number.p), int(number.q))


def _rational(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    for found in relations(places, [terms, [fmpq(1)] * len(terms)], product(range(_HIGHEST_DEGREE), repeat=2), spare):
        if _never_zero(found[0], places):
            return sympy.factor(-polynomial(found[1], n) / polynomial(found[0], n))
    return None


def _never_zero(denom: fmpz_poly, places: range) -> bool:
    return not denom.is_zero() and all(root < places.start for root in whole_roots(denom))


def _powers(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    """A sum of polynomials times powers, of fractions or of the roots of quadratics."""
    recurrence = recurrence_of(places.start, terms, True, spare)
    if recurrence is None:
        return None
    x, parts = Symbol("x"), []
    for factor, times in fmpz_poly([each(0) for each in recurrence.factors]).factor()[1]:
        if factor.degree() == 1 and factor != fmpz_poly([1, 1]):
            bases = [(Rational(-int(factor[0]), int(factor[1])) ** (1 / Rational(places.step))) ** n]
        elif factor.degree() == 2 and places.step == 1 and factor[1] ** 2 > 4 * factor[0] * factor[2] and factor[1]:
            one, other = sympy.solve(polynomial(factor, x))
            bases = [one**n + other**n, (one**n - other**n) * sympy.sqrt(sympy.expand((one - other) ** 2))]
        else:
            return None  # what goes round is plainer by remainder
        parts += [base * n**power for base in bases for power in range(times)]
    if places.step > 1:
        parts = [part.subs(n, n - places.start % places.step) for part in parts]
    matrix = sympy.Matrix([[sympy.expand(part.subs(n, at)) for part in parts] for at in places[: len(parts)]])
    if not all(each.is_Rational for each in matrix):
        return None
    weights = matrix.solve(sympy.Matrix([_fraction(each) for each in terms[: len(parts)]]))
    total = sympy.Add(*(weight * part for weight, part in zip(weights, parts, strict=True)))
    return sympy.collect(
        total, list(total.atoms(sympy.Pow) - {n**power for power in range(len(parts))}), sympy.factor_terms
    )


def _by_remainder(n: Symbol, places: range, terms: Column, _: int) -> Expr | None:
    for period in range(2, _LONGEST_PERIOD + 1):
        cases: dict[Expr, list[int]] = {}
        for remainder in range(period):
            offset = (remainder - places.start) % period
            own = places[offset::period], terms[offset::period]
            spare = _CONFIRMED_IN_EACH_CASE if period < CONFIRMED else 2
            found = next(
                (each for family in (_rational, _powers) if (each := family(n, *own, spare)) is not None), None
            )
            if found is None and period == 2:
                found = _halves(n, *own, spare)
            if found is None:
                break
            cases.setdefault(found, []).append(remainder)
        else:
            *some, last = sorted(cases, key=lambda each: len(cases[each]))
            tests = [sympy.Or(*(sympy.Eq(sympy.Mod(n, period), each) for each in cases[case])) for case in some]
            return sympy.Piecewise(*zip(some, tests, strict=True), (last, True))
    return None


def _halves(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    """Every other term, as a formula in half of n."""
    found = _with_sums(n, range(places.start // 2, places.start // 2 + len(places)), terms, spare)
    return None if found is None else found.subs(n, (n - places.start % 2) / 2)


def _known_sums(n: Symbol) -> Iterator[list[Expr]]:
    harmonic, middle = sympy.harmonic(n), sympy.binomial(2 * n, n)
    yield from ([harmonic], [middle / 4**n], [sympy.subfactorial(n) / sympy.factorial(n)], [sympy.harmonic(n, 2)])
    yield from ([1 / sympy.factorial(n)], [4**n / middle], [2**n], [2**-n], [sympy.harmonic(2 * n)])
    yield from ([harmonic, sympy.harmonic(n, 2)], [harmonic, sympy.harmonic(2 * n)])


@lru_cache(1 << 12)
def _known(expression: Expr, n: Symbol, place: int) -> Any:
    return value_at(expression, n, place)


def _with_sums(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    """Rational functions times the sums that games of chance keep coming to, such as the harmonic numbers."""
    if places.start < 0:
        return None
    for sums in _known_sums(n):
        columns = [terms, [fmpq(1)] * len(terms), *([_known(each, n, at) for at in places] for each in sums)]
        shapes = [(denom, *[numer] * (len(sums) + 1)) for denom, numer in product(range(5), range(7))]
        for found in relations(places, columns, shapes, spare):
            if _never_zero(found[0], places):
                ratios = (sympy.factor(-polynomial(each, n) / polynomial(found[0], n)) for each in found[1:])
                return sympy.Add(*(ratio * each for ratio, each in zip(ratios, (1, *sums), strict=True)))
    return None


def _ratio_of_powers(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    """`(a + b r**n) / (c + d r**n)`, as in the gambler's ruin. Each term is then a ratio of lines in the last."""
    old, new = terms[:-1], terms[1:]
    columns = [[a * b for a, b in zip(old, new, strict=True)], new, old, [fmpq(1)] * len(old)]
    found = next(relations(places[:-1], columns, [(0,) * 4], spare), None)
    if found is None:
        return None
    both, after, before, rest = (int(each(0)) for each in found)
    x = Symbol("x")
    fixed = list(sympy.roots(both * x**2 + (after + before) * x + rest, x))
    if (
        len(fixed) != 2
        or not all(each.is_Rational for each in fixed)
        or any(_fraction(each) in fixed for each in terms)
    ):
        return None
    start, second = ((_fraction(each) - fixed[0]) / (_fraction(each) - fixed[1]) for each in terms[:2])
    if abs(second) < abs(start):
        fixed, start, second = fixed[::-1], 1 / start, 1 / second
    power = start / (second / start) ** places.start * (second / start) ** n
    return sympy.factor_terms(fixed[1] * power - fixed[0]) / sympy.factor_terms(power - 1)


def _product(n: Symbol, places: range, terms: Column, spare: int) -> Expr | None:
    """A term whose ratio to the last is a rational function with rational roots, as in factorials and binomials."""
    if not all(terms):
        return None
    ratio = _rational(n, places[:-1], [new / old for old, new in pairwise(terms)], spare)
    if ratio is None:
        return None
    total, count = _fraction(terms[0]), n - places.start
    for side, sign in zip(sympy.fraction(sympy.together(ratio)), (1, -1), strict=True):
        line = sympy.Poly(side, n)
        roots = sympy.roots(line, filter="Q")
        if sum(roots.values()) < line.degree():
            return None
        total *= line.LC() ** (sign * count)
        for root, times in roots.items():
            low = places.start - root
            is_whole = low.is_Integer and low > 0
            rising = sympy.factorial(n - root - 1) / sympy.factorial(low - 1) if is_whole else sympy.rf(low, count)
            total *= rising ** (sign * times)
    return total


def equation(recurrence: Recurrence, n: Symbol) -> sympy.Eq:
    """A recurrence in SymPy, for a function called `a`."""
    a = sympy.Function("a")
    *earlier, last = (sympy.factor(polynomial(each, n)) * a(n + shift) for shift, each in enumerate(recurrence.factors))
    return sympy.Eq(last, sympy.Add(*(-each for each in earlier)) + sympy.factor(-polynomial(recurrence.extra, n)))
