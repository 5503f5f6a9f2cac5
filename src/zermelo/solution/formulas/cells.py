"""Cut the range of a game's symbols into cells, in each of which one strategy is best and answers have one formula."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import RLock
from typing import Any, Generic, Protocol, TypeVar

from zermelo.algebra.numbers import holds_symbol
from zermelo.algebra.opaque import opaque
from zermelo.algebra.roots import Point
from zermelo.algebra.sampled import Boundary, Cell, Interval, Work
from zermelo.algebra.space import Space
from zermelo.algebra.symbols import in_formulas, space_of, symbols_in
from zermelo.errors import SettingError, Unsupported
from zermelo.rules.faults import NO_SYMBOL_IN_POSITION
from zermelo.rules.game import Position
from zermelo.solution.request import Request
from zermelo.support.progress import Report, reporting, silent


class Piece(Protocol):
    """The game solved over one cell."""

    cell: Cell


P = TypeVar("P", bound=Piece)


class Cells(ABC, Generic[P]):
    """Pieces, in order, whose cells make up the range. A question may shrink a cell, and the gap is then filled."""

    def __init__(self, request: Request, space: Space) -> None:
        self.request, self.space, self._progress = replace(request, progress=False), space, request.progress
        self.pieces: list[P] = []
        self.report: Report = silent
        self._work = Work(space, math.inf if request.exact else request.tuning.formula_work)
        self._lock = RLock()

    @abstractmethod
    def _solve_over(self, cell: Cell) -> P: ...

    def ask(self, question: Callable[[P], Any]) -> list[tuple[P, Any]]:
        """Each piece's answer. With one symbol, intervals and the boundaries between them take turns."""
        with self._lock, reporting(self._progress) as self.report, self._work.limit():
            self._fill()
            return self._answers(question)

    def _answers(self, question: Callable[[P], Any]) -> list[tuple[P, Any]]:
        answers: dict[P, Any] = {}
        while waiting := [piece for piece in self.pieces if piece not in answers]:
            for piece in waiting:
                with self._placing_refusals(piece.cell):
                    answers[piece] = question(piece)
            self._fill()
        return [(piece, answers[piece]) for piece in self.pieces]

    def _fill(self) -> None:
        if len(self.space.symbols) > 1:
            self.pieces = self.pieces or [self._piece(Cell(self._work))]
            return
        pieces: list[Any] = list(self.pieces)
        reached, end = map(Point, self.space.box[0])
        index = 0
        while index < len(pieces) or reached < end:
            following = pieces[index].cell if index < len(pieces) else None
            if index % 2:
                if following is None or not following.is_point or reached < following.low:
                    pieces.insert(index, self._piece(Boundary(self._work, reached)))
            elif following is None or reached < following.low:
                self.report(f"Finding the formula: {len(pieces) // 2:,} intervals, up to {reached}")
                gap = Interval(self._work, reached, end if following is None else following.low)
                pieces.insert(index, self._piece(gap))
                continue
            reached = pieces[index].cell.high
            index += 1
        self.pieces = pieces

    def _piece(self, cell: Cell) -> P:
        with self._placing_refusals(cell):
            return self._solve_over(cell)

    @contextmanager
    def _placing_refusals(self, cell: Cell) -> Iterator[None]:
        """A refusal that may hold for part of the range alone says for which."""
        try:
            yield
        except Unsupported as refusal:
            if cell.is_whole_space:
                raise
            raise Unsupported(f"Where {cell}: {refusal}") from None


def with_formulas(request: Request, starts: list[Position]) -> tuple[Request, Space]:
    """The request for the game with opaque formulas in place of its symbols, and the range of those symbols."""
    if holds_symbol(starts):
        raise SettingError(NO_SYMBOL_IN_POSITION)
    space = space_of(symbols_in(request.game.parameters))
    changed = {
        name: opaque(in_formulas(value, space))
        for name, value in request.game.parameters.items()
        if holds_symbol(value) or getattr(value, "is_Number", False)
    }
    return replace(request, game=request.game(**changed), compile=False), space


def check_one_symbol(space: Space) -> None:
    """Refuse several symbols in a game where someone decides: only the range of one can be cut into cells."""
    if len(space.symbols) > 1:
        raise Unsupported(
            f"Several symbols ({', '.join(map(str, space.symbols))}) need a game in which nobody decides. "
            "Give all but one a value, or fix the play with strategies=."
        )
