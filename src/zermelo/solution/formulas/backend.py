"""Solve a game whose parameters hold symbols, so that every answer is a formula."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.algebra.opaque import opaque
from zermelo.algebra.symbols import in_formulas, space_of, symbols_in
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.at_once import NeedsMixing
from zermelo.rules.game import Position
from zermelo.solution.backend import Backend
from zermelo.solution.formulas.in_cells import AtPoint, InCells
from zermelo.solution.formulas.pieces import NO_SYMBOL_IN_POSITION, CellGraphs, GuardedRequest, Partition
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request

if TYPE_CHECKING:
    from zermelo.verify import Verified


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
            return [FormulaBackend(partition, start, ()) for start in starts]
    return in_cells(guarded, space, [(start, 0) for start in starts])


class FormulaBackend(InCells[CellGraphs, View], FromViews):
    """The formulas of a game with pure strategies."""

    def _view_from_start(self, piece: CellGraphs) -> View:
        return View(piece, *piece.find(self._start, 0), self._start, 0)

    def whole(self) -> View:
        return self.view

    def at(self, changes: Mapping[str, Any]) -> Backend:
        if holds_symbol(changes):
            raise SettingError(NO_SYMBOL_IN_POSITION)
        return super().at(changes)

    def _check(self, piece: CellGraphs, number: AtPoint) -> Verified:
        from zermelo.solution.formulas.spot_checks import check_with_numbers

        return check_with_numbers(self._view_in(piece), number, self._cells.report)
