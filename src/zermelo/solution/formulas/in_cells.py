"""Answers as formulas: each question is put to a view in every cell, and the answers are joined in SymPy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Generic

from zermelo.algebra.formula import Quotient
from zermelo.algebra.numbers import holds_symbol
from zermelo.algebra.roots import Point, rational_between
from zermelo.algebra.sampled import Cell
from zermelo.algebra.symbols import in_formulas, in_sympy
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.faults import NO_SYMBOL_IN_POSITION
from zermelo.rules.game import brief
from zermelo.solution.backend import Backend, V
from zermelo.solution.formulas.cells import Cells, P
from zermelo.solution.formulas.piecewise import joined, runs

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

AtPoint = Callable[[Any], Any]  # gives a formula's value at one rational point, and anything else as it is

_OFF_CENTRE = Fraction(37, 101)  # simple points are where different formulas meet


class InCells(Backend[V], Generic[P, V]):
    """The point in play that `moves` lead to from `start`. They are made again in each cell that is split off later."""

    def __init__(
        self, cells: Cells[P], start: Any, moves: tuple[Callable[[V], V], ...], views: dict[P, V] | None = None
    ) -> None:
        self._cells, self._start, self._moves = cells, start, moves
        self._views = views or dict(cells.ask(self._view_from_start))
        self.view = next(iter(self._views.values()))  # all cells have the same steps, so any says where play stands

    def _view_from_start(self, piece: P) -> V:
        raise NotImplementedError

    def _check(self, piece: P, number: AtPoint) -> Verified:
        """Check one piece against the plain rules, at one point of its cell."""
        raise NotImplementedError

    def ask(self, question: Callable[[V], Any]) -> Any:
        return joined(*self._by_cell(question))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.distributions.totals import find_chances
        from zermelo.solution.formulas.distribution import FormulaDistribution

        return FormulaDistribution(subject, self.ask, partial(find_chances, subject=subject, limits=limits))

    def best(self) -> tuple[Any, ...]:
        return self._throughout(lambda view: view.best(), "The best options depend")

    def best_by_range(self) -> list[tuple[str, tuple[Any, ...]]]:
        return self._by_range(lambda view: view.best())

    def move(self) -> Any:
        return self._throughout(lambda view: view.move(), "The move depends")

    def ties_matter(self) -> bool:
        """Whether a tie matters anywhere in the range."""
        return any(self._by_cell(self._ties_matter)[1])

    def after(self, event: Any) -> Backend:
        return super().after(in_formulas(event, self._cells.space) if holds_symbol(event) else event)

    def at(self, changes: Mapping[str, Any]) -> Backend:
        if holds_symbol(changes):
            raise SettingError(NO_SYMBOL_IN_POSITION)
        return super().at(changes)  # type: ignore[safe-super]

    def verify(self) -> Verified:
        from zermelo.verify import Refuted, Verified

        space = self._cells.space

        def spot_check(piece: P) -> Verified | None:
            if (point := _point_in(piece.cell)) is None:
                return None
            try:
                return self._check(piece, lambda value: value.at(point) if isinstance(value, Quotient) else value)
            except Refuted as refusal:
                raise Refuted(f"At {space.describe(point)}: {refusal}") from None

        checks = [verified for _, verified in self._cells.ask(spot_check) if verified is not None]
        count = "one rational point" if len(checks) == 1 else f"{len(checks):,} rational points"
        return Verified(
            f"Checked the formulas against the plain rules at {count}, with one inside each piece of {space}. "
            f"At the first: {checks[0]}",
            checks[0]._positions,
        )

    def _view_in(self, piece: P) -> V:
        if piece not in self._views:
            view = self._view_from_start(piece)
            for move in self._moves:
                view = move(view)
            self._views[piece] = view
        return self._views[piece]

    def _moved(self, move: Callable[[V], V]) -> Backend:
        views = dict(self._cells.ask(lambda piece: move(self._view_in(piece))))
        return type(self)(self._cells, self._start, (*self._moves, move), views)

    def _by_cell(self, question: Callable[[V], Any]) -> tuple[list[Cell], list[Any]]:
        answers = self._cells.ask(lambda piece: question(self._view_in(piece)))
        return [piece.cell for piece, _ in answers], [answer for _, answer in answers]

    def _by_range(self, question: Callable[[V], Any]) -> list[tuple[str, Any]]:
        found = runs(*self._by_cell(question))
        return [(run.where() if len(found) > 1 else "", in_sympy(run.answer)) for run in found]

    def _throughout(self, question: Callable[[V], Any], what: str) -> Any:
        """The answer, if it is the same over the whole range."""
        if len(answers := self._by_range(question)) > 1:
            listed = "; ".join(f"{brief(answer)} where {where}" for where, answer in answers)
            raise Unsupported(
                f"{what} on {self._cells.space.symbols[0]}: {listed}. Narrow the symbol's range or give it a value, "
                f"or see {'mix' if self.facts().is_mixed else 'moves'} and policy()."
            )
        return answers[0][1]


def _point_in(cell: Any) -> tuple[Fraction, ...] | None:
    """A rational value for each symbol, within a cell; None for a cell that is one irrational point."""
    if cell.is_point:
        return (cell.low.low,) if cell.low.polynomial is None else None
    ends = [Point(high) for _, high in cell.space.box] if len(cell.sample) > 1 else [cell.high]
    return tuple(
        sample + (rational_between(Point(sample), end) - sample) * _OFF_CENTRE**power
        for power, (sample, end) in enumerate(zip(cell.sample, ends, strict=True), 1)
    )
