"""A position drawn as squares, which prints as text and is clicked on a page."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import Any

from zermelo.errors import RulesError

Square = tuple[int, int]

_COUNT = re.compile(r"\(\d+( .+)?\)")


def is_count(mark: str) -> bool:
    """Whether a mark such as `(2 home)` counts pieces that are off the board, and so is no square."""
    return _COUNT.fullmatch(mark) is not None


class Board:
    """Rows of marks, from the top. A row is a string of one-letter marks or a sequence, where "." or None is empty.

    moves: the option that a click on a square makes, by `(row, column)`. One that is not on offer is passed over.
    caption: a line of text under the board.
    name: the position in a few words, for sentences that have no room for the board.
    """

    def __init__(
        self,
        rows: Iterable[Iterable[Any]],
        moves: Mapping[Square, Any] | None = None,
        *,
        caption: str = "",
        name: str = "",
    ) -> None:
        try:
            lines = rows.splitlines() if isinstance(rows, str) else rows
            self.rows = tuple([tuple(["." if mark is None else str(mark) for mark in row]) for row in lines])
            self.moves = dict(moves or {})
        except (TypeError, ValueError):
            raise RulesError(
                'A Board takes a list of rows and a dict of moves, as in Board(["X.", ".O"], moves={(0, 1): "left"}).'
            ) from None
        self.caption, self.name = str(caption), str(name)
        for square in self.moves:
            match square:
                case (int(row), int(column)) if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row]):
                    continue
            raise RulesError(f"The Board has no square {square!r}. A square is (row, column), both counted from 0.")

    def __str__(self) -> str:
        width = max((len(mark) for row in self.rows for mark in row if not is_count(mark)), default=0)
        columns = zip_longest(*self.rows, fillvalue="")
        widths = [max(width, *map(len, column)) for column in columns]  # a count widens only its own column
        lines = [(" | " if width > 3 else " ").join(map(str.ljust, row, widths)).rstrip() for row in self.rows]
        return "\n".join([*lines, *filter(None, [self.caption])])

    def __repr__(self) -> str:
        return f"Board({list(map(list, self.rows))!r})"
