"""Join the answers of the cells of a range into one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from zermelo.algebra.formula import Quotient, expression_of
from zermelo.algebra.sampled import Sampled
from zermelo.algebra.symbols import in_sympy, number_of

Cells = Sequence[Any]  # intervals and the boundaries between them, or one cell that is the whole range


@dataclass
class Run:
    """Neighbouring cells with one answer."""

    first: Any
    last: Any
    answer: Any

    def where(self) -> str:
        """The run's part of the range, for a person."""
        if self.first is self.last:
            return str(self.first)
        start, stop = ("<=" if cell.is_point else "<" for cell in (self.first, self.last))
        return f"{self.first.low} {start} {self.first.space.symbols[0]} {stop} {self.last.high}"

    def condition(self, is_first: bool, is_last: bool) -> Any:
        """The run's part of the range, in SymPy, leaving out the ends of the range itself."""
        unknown, first, last = self.first.space.symbols[0], self.first, self.last
        if first is last and first.is_point:
            return sympy.Eq(unknown, number_of(first.low), evaluate=False)
        limits = [] if is_first else [(first.low, ">=" if first.is_point else ">")]
        limits += [] if is_last else [(last.high, "<=" if last.is_point else "<")]
        return sympy.And(*(sympy.Rel(unknown, number_of(point), sign, evaluate=False) for point, sign in limits))


def joined(cells: Cells, answers: Sequence[Any], in_column: bool = False) -> Any:
    """One answer for the whole range. Anything but a number that varies becomes a dict from condition to answer."""
    model = answers[0]
    if any(isinstance(each, Sampled) for each in answers) or all(map(_is_infinite, answers)):
        return _formula(cells, answers)
    is_alike = all(type(each) is type(model) for each in answers)
    if is_alike and type(model) is dict and not in_column and all(list(each) == list(model) for each in answers):
        return {in_sympy(key): joined(cells, [each[key] for each in answers]) for key in model}
    if is_alike and type(model) in (list, tuple) and not in_column and len(set(map(len, answers))) == 1:
        return type(model)(joined(cells, parts, in_column=True) for parts in zip(*answers, strict=True))
    found = runs(cells, answers)
    if len(found) == 1:
        return in_sympy(model)
    return {run.condition(run is found[0], run is found[-1]): in_sympy(run.answer) for run in found}


def runs(cells: Cells, answers: Sequence[Any], alike: Callable[[Any, Any], bool] | None = None) -> list[Run]:
    """The longest runs of cells whose answers are alike."""
    found: list[Run] = []
    for cell, answer in zip(cells, answers, strict=True):
        if found and (alike(found[-1].answer, answer) if alike else found[-1].answer == answer):
            found[-1].last = cell
        else:
            found.append(Run(cell, cell, answer))
    return found


def _formula(cells: Cells, answers: Sequence[Any]) -> Any:
    numbers = [
        each if isinstance(each, float | Sampled) else cell.lift(each)
        for cell, each in zip(cells, answers, strict=True)
    ]
    for index in range(1, len(cells), 2):
        # A boundary goes with a neighbour whose formula has the same value there.
        fitting = (each for each in (numbers[index - 1], numbers[index + 1]) if _fits(each, numbers[index]))
        numbers[index] = next(fitting, numbers[index])
    found = runs(cells, numbers, _is_same)
    if len(found) == 1:
        return numbers[0] if isinstance(numbers[0], float) else expression_of(numbers[0])
    branches = [(_expression(run), run.condition(True, run is found[-1])) for run in found]
    return sympy.Piecewise(*branches, evaluate=False)


def _expression(run: Run) -> Any:
    if isinstance(run.answer, float):
        return sympy.oo if run.answer == math.inf else -sympy.oo
    if run.first is run.last and run.first.is_point and run.first.low.polynomial is None:
        return sympy.Rational(run.answer.at((run.first.low.low,)))
    return expression_of(run.answer)


def _fits(formula: Any, at_boundary: Any) -> bool:
    if _is_same(formula, at_boundary):
        return True
    if isinstance(formula, float) or isinstance(at_boundary, float):
        return False
    cell = at_boundary.cell
    return not cell.vanishes(formula.denom) and not at_boundary - formula


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, Quotient) and isinstance(other, Quotient):
        return one.is_same(other)
    return isinstance(one, float) and isinstance(other, float) and one == other


def _is_infinite(answer: Any) -> bool:
    return isinstance(answer, float) and math.isinf(answer)
