"""Solve a game whose parameters hold symbols, so that every answer is a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.algebra.opaque import opaque
from zermelo.algebra.symbols import in_formulas, in_sympy, space_of, symbols_in
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.at_once import NeedsMixing
from zermelo.rules.game import Position, brief
from zermelo.solution.backend import Backend
from zermelo.solution.formulas.pieces import NO_SYMBOL_IN_POSITION, CellGraphs, GuardedRequest, Partition
from zermelo.solution.formulas.piecewise import joined, runs
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

Move = Callable[[View], View]


def solve_with_symbols(
    request: Request, starts: list[Position], in_cells: Callable[..., list[Backend]]
) -> list[Backend]:
    """The solution from each of several positions, over the symbols' whole range; `in_cells` where players may mix."""
    if holds_symbol(starts):
        raise SettingError(NO_SYMBOL_IN_POSITION)
    if request.compile:
        raise Unsupported(
            "The rules cannot be compiled: compiled rules compute with numbers, and a setting is a symbol."
        )
    space = space_of(symbols_in(request.game.parameters))
    changed = {
        name: opaque(in_formulas(value, space))
        for name, value in request.game.parameters.items()
        if holds_symbol(value) or getattr(value, "is_Number", False)
    }
    guarded = replace(GuardedRequest(**vars(request)), game=request.game(**changed), compile=False)
    if not request.game.hidden:
        with suppress(NeedsMixing):
            partition = Partition(guarded, space, starts)
            return [FormulaBackend(partition, start, (), partial(_view_from, start)) for start in starts]
    return in_cells(guarded, space, [(start, 0) for start in starts])


def _view_from(start: Position, piece: CellGraphs) -> View:
    return View(piece, *piece.find(start, 0), start, 0)


class FormulaBackend(FromViews):
    """A view in each cell of the range. Their answers are joined into SymPy expressions."""

    def __init__(
        self, partition: Partition, start: Position, moves: tuple[Move, ...], find: Callable[[CellGraphs], View]
    ) -> None:
        self._partition, self._start = partition, start
        self._moves = moves  # from the start to here, for cells that later questions split off
        self._views: dict[CellGraphs, View] = dict(partition.ask(find))

    def whole(self) -> View:
        """The first cell's. All cells have the same graph and the same steps."""
        return next(iter(self._views.values()))

    def ask(self, question: Callable[[View], Any]) -> Any:
        return joined(*self._by_cell(question))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.distributions.totals import find_chances
        from zermelo.solution.formulas.distribution import FormulaDistribution

        return FormulaDistribution(subject, self.ask, partial(find_chances, subject=subject, limits=limits))

    def best(self) -> tuple[Any, ...]:
        return self._throughout(View.best, "The best options depend")

    def best_by_range(self) -> list[tuple[str, tuple[Any, ...]]]:
        return self._by_range(View.best)

    def move(self) -> Any:
        return self._throughout(View.move, "The move depends")

    def ties_matter(self) -> bool:
        """Whether they do anywhere in the range."""
        return any(self._by_cell(View.ties_matter)[1])

    def follow(self, index: int) -> Backend:
        return self._moved(lambda view: view.follow(index))

    def after(self, event: Any) -> Backend:
        meant = in_formulas(event, self._partition.space) if holds_symbol(event) else event
        return self._moved(lambda view: view.after(meant))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        if holds_symbol(changes):
            raise SettingError(NO_SYMBOL_IN_POSITION)
        return self._moved(lambda view: view.at(changes))

    def verify(self) -> Verified:
        from zermelo.solution.formulas.spot_checks import verify_at_points

        return verify_at_points(self._partition, self._view_in)

    def _view_in(self, piece: CellGraphs) -> View:
        if piece not in self._views:
            view = _view_from(self._start, piece)
            for move in self._moves:
                view = move(view)
            self._views[piece] = view
        return self._views[piece]

    def _by_cell(self, question: Callable[[View], Any]) -> tuple[list[Any], list[Any]]:
        answers = self._partition.ask(lambda piece: question(self._view_in(piece)))
        return [piece.cell for piece, _ in answers], [answer for _, answer in answers]

    def _by_range(self, question: Callable[[View], Any]) -> list[tuple[str, Any]]:
        found = runs(*self._by_cell(question))
        return [(run.where() if len(found) > 1 else "", in_sympy(run.answer)) for run in found]

    def _moved(self, move: Move) -> Backend:
        moves = (*self._moves, move)
        return FormulaBackend(self._partition, self._start, moves, lambda piece: move(self._view_in(piece)))

    def _throughout(self, question: Callable[[View], Any], what: str) -> Any:
        answers = self._by_range(question)
        if len(answers) > 1:
            listed = "; ".join(f"{brief(answer)} where {where}" for where, answer in answers)
            raise Unsupported(
                f"{what} on {self._partition.space.symbols[0]}: {listed}. "
                "Narrow the symbol's range or give it a value, or see moves and policy()."
            )
        return answers[0][1]
