"""Formulas as text for a person: `3p^2 - 2p^3`, with a line for each piece."""

from typing import Any

import sympy
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from zermelo.algebra.number_text import number_text, short_text
from zermelo.algebra.symbols import point_of, range_of

_MOST_TERMS = 8
_KEPT_FIRST, _KEPT_LAST = 4, 2
_WIDEST_ALIGNED = 60


def formula_lines(answer: Any) -> list[str]:
    """An answer on one line, or on one for each piece of its symbol's range. Long sums lose their middle."""
    if not isinstance(answer, sympy.Piecewise):
        return [formula_text(answer)]
    (unknown,) = answer.free_symbols
    low, high = range_of(unknown)
    since, pieces = f"{low} < {unknown}", []
    for formula, condition in answer.args:
        if condition is sympy.true:
            where = f"{since} < {high}"
        else:
            point, sign = point_of(condition.rhs), condition.rel_op
            where = f"{unknown} = {point}" if sign == "==" else f"{since} {sign} {point}"
            since = f"{point} {'<=' if sign == '<' else '<'} {unknown}"
        pieces.append((formula_text(formula), where))
    width = min(_WIDEST_ALIGNED, max(len(text) for text, _ in pieces))
    return [f"{text:<{width}}   for {where}" for text, where in pieces]


def formula_text(formula: Any) -> str:
    """A formula with one piece, its lowest powers first."""
    if not getattr(formula, "free_symbols", None):
        return number_text(formula)
    return _Printer().doprint(formula)


class _Printer(StrPrinter):
    def _print_Add(self, expr: sympy.Add, order: Any = None) -> str:
        terms = expr.as_ordered_terms("rev-grlex")
        count = len(terms)
        if count > _MOST_TERMS:
            terms = terms[:_KEPT_FIRST] + terms[-_KEPT_LAST:]
        signed = [
            f"- {self._print(-each)}" if each.as_coeff_Mul()[0] < 0 else f"+ {self._print(each)}" for each in terms
        ]
        if count > _MOST_TERMS:
            signed.insert(_KEPT_FIRST, f"+ [{count - len(terms)} more terms]")
        text = " ".join(signed)
        return text[2:] if text.startswith("+") else "-" + text[2:]

    def _print_Mul(self, expr: sympy.Expr) -> str:
        number, factors = expr.as_coeff_mul()
        numer: list[str] = []
        denom = [] if number.q == 1 else [short_text(number.q)]
        for base, exponent in (factor.as_base_exp() for factor in factors):
            text = self.parenthesize(base, PRECEDENCE["Mul"]) + (f"^{abs(exponent)}" if abs(exponent) != 1 else "")
            (numer if exponent > 0 else denom).append(text)
        gap = " " * any(len(str(each)) > 1 for each in expr.free_symbols)  # 3p, but 3 skill
        top = " ".join(numer)
        if abs(number.p) != 1 or not numer:
            top = f"{short_text(abs(number.p))}{gap}{top}".rstrip()
        bottom = " ".join(denom)
        if bottom:
            slash = " / " if "(" in top + bottom else "/"
            top += slash + (f"({bottom})" if len(denom) > 1 else bottom)
        return "-" * bool(number < 0) + top

    _print_Pow = _print_Mul

    def _print_Rational(self, expr: sympy.Rational) -> str:
        return short_text(expr)
