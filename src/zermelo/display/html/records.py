"""The form in which a page holds a point, its scenes and its ways. `page/book.js` reads them in the same order.

A record is a point: its head, its scenes, then for each way its head, its worth at a free decision, and what follows.
That is another point; or the number of another record, perhaps after a scene that closes a round; or the last scenes.
Seats are counted from a player that the page keeps track of, so one record can serve whoever is on turn.
"""

from collections.abc import Sequence
from typing import Any

from zermelo.display.content.boards import as_board
from zermelo.display.content.narration import Line
from zermelo.display.content.points import News
from zermelo.display.content.scenes import Scene
from zermelo.display.content.words import name_text
from zermelo.display.html.packing import Packer
from zermelo.errors import TooLarge
from zermelo.graph.effects import Effect
from zermelo.rules.board import Board
from zermelo.rules.game import key_of

Squares = tuple[tuple[int, ...], ...]  # each as drawing, row and column

WITHIN, ONWARD, OVER, ONWARD_AFTER_SCENE = range(4)  # where a way leads
MOST_BYTES = 5_000_000  # in a whole page


def too_large() -> TooLarge:
    """Why a game is left out."""
    return TooLarge(f"it has too many positions to pack into a page of {MOST_BYTES // 10**6} MB")


class Records(Packer):
    """Each method gives the numbers for one part of a record."""

    def point(
        self,
        player: int,
        chooser: int | None,
        ways: int,
        *,
        lots: tuple[tuple[int, float], ...] = (),  # by way; empty unless the decision is free
        name: str = "",
        verb: str = "",
        opening: Sequence[Line] = (),
        starts_step: bool = False,
        secrets: tuple[Any, ...] | None = None,  # the sight, the known lines, and the group of look-alikes
    ) -> tuple[int, ...]:
        """The numbers with which a point's record begins."""
        return self.piece((player, chooser, ways, lots, name, verb, tuple(opening), +starts_step, secrets))

    def scenes(self, scenes: Sequence[Scene]) -> list[int]:
        """A scene for each player that seats may be counted from, or one for all, or none to keep the last."""
        numbers = [len(scenes)]
        for scene in scenes:
            drawings = tuple(map(_drawing, scene.drawings)) if scene.drawings else ()
            numbers += self.piece((len(scene.tiles), drawings, +scene.is_stale))
            for tile in scene.tiles:  # each is a piece of its own, since tiles recur where whole scenes do not
                numbers += self.piece(tile)
        return numbers

    def way(
        self,
        leads: int,
        label: str,
        chance: Any,
        news: News,
        effect: Effect | None,
        *,
        settles: bool = True,
        squares: Squares = (),
        drawing: str = "",
    ) -> tuple[int, ...]:
        """The numbers with which the record of a move or outcome begins."""
        done = None
        if effect is not None:
            counts = tuple([(name_text(name), float(amount)) for name, amount in effect.shown_counts])
            done = effect.turn, counts, tuple(map(float, effect.payoffs)), effect.results
        share = "" if chance is None else f"{float(chance):.12g}"
        told = news.lines, news.kept, +news.reveals, +news.is_private
        return self.piece((leads, label, share, told, done, +settles, squares, drawing))

    def worth(self, grade: str, is_best: bool, outlook: str) -> tuple[int, ...]:
        """What a move is worth."""
        return self.piece((grade, +is_best, outlook))


def squares_by_option(scenes: Sequence[Scene]) -> dict[Any, Squares]:
    """The squares that make each option, by its `key_of`. Among several scenes, each also has its scene's number."""
    squares: dict[Any, Squares] = {}
    for number, scene in enumerate(scenes):
        for square, option in scene.moves.items():
            key = key_of(option)
            squares[key] = (*squares.get(key, ()), (*square, number) if len(scenes) > 1 else square)
    return squares


def _drawing(drawing: Board | str) -> Any:
    if (board := as_board(drawing)) is None:
        return drawing
    rows = [text if len(text := "".join(row)) == len(row) and all(row) else row for row in board.rows]
    return tuple(rows), board.caption
