"""A game with secrets whose parameters hold a symbol: it is explored once, and solved in each cell of the range."""

from __future__ import annotations

from itertools import compress
from typing import Any

from zermelo.algebra.numbers import mapped
from zermelo.algebra.sampled import Cell
from zermelo.algebra.space import Space
from zermelo.rules.game import Position
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Columns
from zermelo.solution.formulas.cells import Cells, check_one_symbol, with_formulas
from zermelo.solution.formulas.in_cells import AtPoint, InCells
from zermelo.solution.mixed import tables
from zermelo.solution.mixed.backend import MixedBackend
from zermelo.solution.mixed.claims import verify
from zermelo.solution.mixed.explored import Explored
from zermelo.solution.mixed.solved import SolvedGame
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.support.tuning import Context
from zermelo.verify import Verified


def solve_mixed_with_symbols(request: Request, starts: list[Position]) -> list[Backend]:
    """The solution from each of several positions that all players know, over the symbols' whole range."""
    return _solve_in_cells(*with_formulas(request, starts), [(start, 0) for start in starts])


def _solve_in_cells(request: Request, space: Space, starts: list[tuple[Position, int]]) -> list[Backend]:
    """The solution from each of several positions. The request's game holds formulas in place of its symbols."""
    partition = _Partition(request, space, starts)
    return [_Formulas(partition, state, ()) for state in partition.explored.starts]


class _SolvedInCell(SolvedGame):
    def __init__(self, explored: Explored, cell: Cell) -> None:
        super().__init__(explored, Context(explored.request.tuning), cell)
        self.cell = cell


class _Partition(Cells[_SolvedInCell]):
    def __init__(self, request: Request, space: Space, starts: list[tuple[Position, int]]) -> None:
        super().__init__(request, space)
        self.explored = Explored(self.request, starts, Context(request.tuning))
        if self.explored.deciders:
            check_one_symbol(space)

    def _solve_over(self, cell: Cell) -> _SolvedInCell:
        return _SolvedInCell(self.explored, cell)


class _Formulas(InCells[_SolvedInCell, MixedView], MixedBackend):
    """The formulas of a game with secrets."""

    kind = plan.MIXED_FORMULAS

    def __init__(self, *point_in_play: Any) -> None:
        InCells.__init__(self, *point_in_play)
        MixedBackend.__init__(self, self.view)

    def _view_from_start(self, piece: _SolvedInCell) -> MixedView:
        return MixedView.from_state(piece, self._start)

    def mix(self) -> dict[Any, Any]:
        return {key: each for key, each in self.ask(lambda view: view.mix(with_zeros=True)).items() if each != 0}

    def _at(self, position: Position) -> Backend:
        self.view.solved.explored.check_unchanged()
        return _solve_in_cells(self._cells.request, self._cells.space, [(position, self.view.player)])[0]

    def policy(self) -> Columns:
        columns = self.ask(lambda view: tables.as_columns(tables.policy_rows(self.first(view), True), view))
        kept = [chance != 0 for chance in columns.get("chance", columns["value"])]
        return {name: list(compress(cells, kept)) if "chance" in columns else cells for name, cells in columns.items()}

    def _check(self, piece: _SolvedInCell, number: AtPoint) -> Verified:
        game = piece.game(**{name: mapped(each, number) for name, each in piece.game.parameters.items()})
        return verify(self._view_from_start(piece), game, number)
