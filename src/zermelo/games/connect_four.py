"""Connect Four on small boards.

A set of discs is a number with one bit for each square, column by column from the bottom up. One more bit above each
column stays 0, so that no line runs over an edge.
"""

from zermelo import Board, Ending, SettingError, Turn, game


def has_four(discs: int, height: int) -> bool:
    """Whether four discs lie in a column, a row or a diagonal."""
    for step in (1, height, height + 1, height + 2):
        pairs = discs & discs >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


def square(column: int, row: int, height: int) -> int:
    """A square's bit."""
    return 1 << column * (height + 1) + row


def empty_board(width: int, height: int) -> dict[str, int]:
    """The start."""
    if width < 1 or height < 1:
        raise SettingError("The board needs a width and a height of 1 or more.")
    return {"mine": 0, "filled": 0}


def picture(mine: int, filled: int, *, width: int, height: int) -> Board:
    """The board, with X for the first player. Any empty square of a column drops a disc there."""
    first = mine if filled.bit_count() % 2 == 0 else filled ^ mine
    rows = [[square(column, row, height) for column in range(width)] for row in reversed(range(height))]
    lines = [["X" if first & bit else "O" if filled & bit else "." for bit in row] for row in rows]
    moves = {(row, at): at for row in range(height) for at in range(width) if lines[row][at] == "."}
    return Board(lines, moves)


@game(players=2, start=empty_board, show=picture, name_move=lambda column: f"column {column + 1}")
def connect_four(t: Turn, mine: int, filled: int, *, width: int = 4, height: int = 4) -> Ending:
    """Take turns to drop a disc into a column. Four in a line wins.

    The board is {width} wide and {height} high.
    """
    if filled.bit_count() == width * height:
        return t.draw()
    column = t.choose([column for column in range(width) if not filled & square(column, height - 1, height)])
    disc = filled + square(column, 0, height) & ~filled
    if has_four(mine | disc, height):
        return t.win(final=(mine ^ filled, filled | disc))
    return t.pass_turn(mine ^ filled, filled | disc)
