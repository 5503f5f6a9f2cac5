"""Read a game's drawing of a position as a board of squares."""

import re
from collections.abc import Sequence
from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.board import Board, Square
from zermelo.rules.game import Game, Position
from zermelo.rules.pieces import Sum

UNSEEN = "?"  # what `show` gets for a hidden field

_LARGEST_GRID = 20
_LONGEST_LINE = 36  # characters, in a board that is written in a sentence
_EMPTY = ("", ".", " ", "_", "-", "\N{MIDDLE DOT}")
BOARD_FIELDS = ("board", "grid")


def as_board(drawing: Board | str) -> Board | None:
    """A drawing as squares, if it is a `Board` or text that is plainly a grid of marks."""
    if isinstance(drawing, Board):
        return drawing
    lines = drawing.strip("\n").splitlines()
    rows = [line.split() if " " in drawing else list(line) for line in lines]
    return Board(rows) if _is_grid(rows) and all(mark not in "|+" for row in rows for mark in row) else None


def _is_grid(rows: list[list[str]]) -> bool:
    is_rectangle = 1 < len(rows) <= _LARGEST_GRID and len(set(map(len, rows))) == 1
    return is_rectangle and 1 < len(rows[0]) <= _LARGEST_GRID and all(len(mark) < 3 for row in rows for mark in row)


def board_in_field(game: Game, position: Position) -> tuple[str, Board] | None:
    """For a game with no `show`: a public field called `board` or `grid` that holds rows of marks, and its drawing."""
    for name, value in zip(game.fields, position, strict=True):
        if name in BOARD_FIELDS and name not in (game.hidden or ()) and (board := _rows_as_board(value)):
            return name, board
    return None


def _rows_as_board(value: Any) -> Board | None:
    """A tuple or list of equally long rows of short marks as a board, in which 0, None and a blank are empty."""
    if not (type(value) is tuple or isinstance(value, list)) or not all(
        isinstance(row, tuple | list | str) for row in value
    ):
        return None
    rows = [[*map(_mark, row)] for row in value]
    return Board(rows) if _is_grid(rows) else None


def in_a_line(board: Board) -> str:
    """A small board of one-letter marks row by row, as in `X../.O./...`; else nothing."""
    text = "/".join("".join(row).replace(" ", ".") for row in board.rows)
    return text if len(text) <= _LONGEST_LINE and all(len(mark) == 1 for row in board.rows for mark in row) else ""


def _mark(value: Any) -> str:
    return "." if not value or value in _EMPTY else "X" if value is True else str(value)


def board_at(game: Game, position: Position, player: int = 0) -> Board | None:
    """The board that every player sees at a position, if it has at least two rows and two columns."""
    if Sum in map(type, position):
        return None
    if game.show is None:
        found = board_in_field(game, position)
        return found and found[1]
    board = as_board(_public_drawing(game, position, player))
    return board if board and len(board.rows) > 1 and width_of(board) > 1 else None


def board_name(game: Game, position: Position, player: int = 0) -> str:
    """The `name` of the `Board` that every player sees at a position; empty if there is none."""
    drawing = _public_drawing(game, position, player) if game.show and Sum not in map(type, position) else ""
    return drawing.name if isinstance(drawing, Board) else ""


def _public_drawing(game: Game, position: Position, player: int) -> Board | str:
    public = [UNSEEN if name in (game.hidden or ()) else each for name, each in zip(game.fields, position, strict=True)]
    try:
        drawing = game._shown(tuple(public), player)
    except RulesError:  # whoever draws the position reports that
        return ""
    return drawing if isinstance(drawing, Board) else str(drawing)


def width_of(board: Board) -> int:
    """The length of the longest row."""
    return max(map(len, board.rows), default=0)


def marked(board: Board) -> dict[Square, str]:
    """The mark on each square that is not empty."""
    return {
        (row, column): mark
        for row, marks in enumerate(board.rows)
        for column, mark in enumerate(marks)
        if mark not in _EMPTY
    }


def with_axes(drawing: Board | str, labels: Sequence[str]) -> str:
    """A drawing as text. A board gets the numbers of its rows and columns, from 1, if some moves' labels use them."""
    has_rows, has_columns = (any(re.search(rf"\b{word} \d", each) for each in labels) for word in ("row", "column"))
    if not (has_rows or has_columns) or (board := as_board(drawing)) is None:
        return str(drawing)
    numbers = [str(column + 1) for column in range(width_of(board))]
    lines = str(Board([numbers, *board.rows])).splitlines()
    if has_rows:
        sides = ["", *(str(row + 1) for row in range(len(board.rows)))]
        lines = [f"{side:>{len(sides[-1])}}  {line}" for side, line in zip(sides, lines, strict=False)]
    return "\n".join([*lines, *filter(None, [board.caption])])
