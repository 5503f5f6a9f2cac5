"""Solve a game whose parameters hold symbols, so that every answer is a formula."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.algebra.numbers import holds_symbol, mapped
from zermelo.rules.game import Position
from zermelo.solution import plan
from zermelo.solution.backend import Backend
from zermelo.solution.formulas.cells import with_formulas
from zermelo.solution.formulas.in_cells import AtPoint, InCells
from zermelo.solution.formulas.pieces import CellGraphs, Partition
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs.view import View
from zermelo.solution.plan import Met
from zermelo.solution.request import Request

if TYPE_CHECKING:
    from zermelo.verify import Verified


def solve_with_symbols(request: Request, starts: list[Position]) -> list[Backend] | Met:
    """The solution from each of several positions, over the symbols' whole range."""
    partition = Partition(*with_formulas(request, starts), starts)
    return partition.explore_first() or [FormulaBackend(partition, start, ()) for start in starts]


class FormulaBackend(InCells[CellGraphs, View], FromViews):
    """The formulas of a game with pure strategies."""

    kind = plan.FORMULAS

    def _view_from_start(self, piece: CellGraphs) -> View:
        return View(piece, *piece.find(self._start, 0), self._start, 0)

    def whole(self) -> View:
        return self.view

    def _check(self, piece: CellGraphs, number: AtPoint) -> Verified:
        """Hand the piece's strategy and answers to the independent checker, with `number(formula)` for each formula."""
        from zermelo.solution.graphs.claims import claims_of
        from zermelo.verify import Figure, Replay, check

        def with_numbers(figure: Callable[..., Figure]) -> Callable[..., Figure]:
            return lambda *where: Figure(*map(number, figure(*where)))

        claims, game, report = claims_of(self._view_in(piece)), piece.game, self._cells.report
        changed = {name: mapped(value, number) for name, value in game.parameters.items() if holds_symbol(value)}
        claims = replace(
            claims, game=game(**changed), figure=with_numbers(claims.figure), value=with_numbers(claims.value)
        )
        return check(claims, Replay(claims, report), report)
