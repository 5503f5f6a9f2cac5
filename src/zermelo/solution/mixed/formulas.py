"""A game with secrets whose parameters hold a symbol: it is explored once, and solved in each cell of the range."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import compress
from typing import Any, cast

from zermelo.algebra.formula import Quotient
from zermelo.algebra.numbers import holds_symbol, mapped
from zermelo.algebra.sampled import Cell
from zermelo.algebra.space import Space
from zermelo.algebra.symbols import in_formulas, in_sympy
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.game import Position, brief
from zermelo.rules.text import counted
from zermelo.solution.backend import Backend, Columns
from zermelo.solution.distributions.distribution import Distribution, Subject
from zermelo.solution.distributions.totals import find_chances
from zermelo.solution.formulas.distribution import FormulaDistribution
from zermelo.solution.formulas.pieces import NO_SYMBOL_IN_POSITION, Partition
from zermelo.solution.formulas.piecewise import joined, runs
from zermelo.solution.formulas.spot_checks import _point_in as point_in
from zermelo.solution.mixed import tables
from zermelo.solution.mixed.backend import Ahead, MixedBackend, position_at, ties_matter
from zermelo.solution.mixed.claims import verify
from zermelo.solution.mixed.explored import Explored
from zermelo.solution.mixed.solved import SolvedGame
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.support.tuning import Context
from zermelo.verify import Verified

Move = Callable[[MixedView], MixedView]


def solve_in_cells(request: Request, space: Space, starts: list[tuple[Position, int]]) -> list[Backend]:
    """The solution from each of several positions. The request's game holds formulas in place of its symbols."""
    partition = _Partition(request, space, starts)
    return [_Formulas(partition, state, ()) for state in partition.explored.starts]


class _Piece(SolvedGame):
    cell: Cell


class _Partition(Partition):
    def __init__(self, request: Request, space: Space, starts: list[tuple[Position, int]]) -> None:
        super().__init__(request, space, [])
        self.explored = Explored(self.request, starts, Context(request.tuning))
        if len(space.symbols) > 1 and self.explored.deciders:
            raise Unsupported(
                f"Several symbols ({', '.join(map(str, space.symbols))}) need a game in which nobody decides. "
                "Give all but one a value, or fix the play with strategies=."
            )

    def _solved(self, cell: Cell) -> Any:
        with self._placing_refusals(cell):
            piece = _Piece(self.explored, Context(self.request.tuning), cell)
        piece.cell = cell
        return piece


class _Formulas(MixedBackend):
    """A view in each cell of the range. All have the same tree, so the first says where play stands."""

    def __init__(self, partition: _Partition, state: int, moves: tuple[Move, ...]) -> None:
        self._partition, self._state, self._moves = partition, state, moves
        self._views: dict[Any, MixedView] = {}
        super().__init__(partition.ask(self._view_in)[0][1])

    def ask(self, question: Callable[[MixedView], Any]) -> Any:
        return joined(*self._by_cell(question))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        def ask(question: Callable[[Any], Any]) -> Any:
            return self.ask(lambda view: question(ahead(view)))

        ahead = cache(Ahead)
        return FormulaDistribution(subject, ask, partial(find_chances, subject=subject, limits=limits))

    def mix(self) -> dict[Any, Any]:
        return {key: each for key, each in self.ask(lambda view: view.mix(with_zeros=True)).items() if each != 0}

    def best(self) -> tuple[Any, ...]:
        return self._throughout(MixedView.best, "The best options depend")

    def best_by_range(self) -> list[tuple[str, tuple[Any, ...]]]:
        return self._by_range(MixedView.best)

    def move(self) -> Any:
        return self._throughout(MixedView.move, "The move depends")

    def ties_matter(self) -> bool:
        return self.facts().is_general and any(self._by_cell(ties_matter)[1])

    def follow(self, index: int) -> Backend:
        return _Formulas(self._partition, self._state, (*self._moves, lambda view: view.follow(index)))

    def after(self, event: Any) -> Backend:
        meant = in_formulas(event, self._partition.space) if holds_symbol(event) else event
        return _Formulas(self._partition, self._state, (*self._moves, lambda view: view.after(meant)))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        if holds_symbol(changes):
            raise SettingError(NO_SYMBOL_IN_POSITION)
        self._partition.explored.check_unchanged()
        place = position_at(self.view, changes), self.view.player
        return solve_in_cells(self._partition.request, self._partition.space, [place])[0]

    def policy(self) -> Columns:
        columns = self.ask(lambda view: tables.as_columns(tables.policy_rows(self.first(view), True), view))
        kept = [chance != 0 for chance in columns.get("chance", columns["value"])]
        return {name: list(compress(cells, kept)) if "chance" in columns else cells for name, cells in columns.items()}

    def verify(self) -> Verified:
        def spot_check(piece: Any) -> Verified | None:
            if (values := point_in(piece.cell)) is None:
                return None

            def number(value: Any) -> Any:
                return value.at(values) if isinstance(value, Quotient) else value

            game = piece.game(**{name: mapped(each, number) for name, each in piece.game.parameters.items()})
            return verify(MixedView.from_state(piece, self._state), game, number)

        checks = [verified for _, verified in self._partition.ask(spot_check) if verified is not None]
        return Verified(
            f"Checked the formulas against the plain rules at {counted(len(checks), 'rational point')}, with one "
            f"inside each piece of {self._partition.space}. At the first: {checks[0]}",
            checks[0].positions,
        )

    def _view_in(self, piece: Any) -> MixedView:
        if piece not in self._views:
            view = MixedView.from_state(cast(SolvedGame, piece), self._state)
            for move in self._moves:
                view = move(view)
            self._views[piece] = view
        return self._views[piece]

    def _by_cell(self, question: Callable[[MixedView], Any]) -> tuple[list[Any], list[Any]]:
        answers = self._partition.ask(lambda piece: question(self._view_in(piece)))
        return [piece.cell for piece, _ in answers], [answer for _, answer in answers]

    def _by_range(self, question: Callable[[MixedView], Any]) -> list[tuple[str, Any]]:
        found = runs(*self._by_cell(question))
        return [(run.where() if len(found) > 1 else "", in_sympy(run.answer)) for run in found]

    def _throughout(self, question: Callable[[MixedView], Any], what: str) -> Any:
        if len(answers := self._by_range(question)) > 1:
            listed = "; ".join(f"{brief(answer)} where {where}" for where, answer in answers)
            raise Unsupported(f"{what} on {self._partition.space.symbols[0]}: {listed}. See mix, or give it a value.")
        return answers[0][1]
