"""The rook and the queen on their way to a corner (CEMC Math Circles, "Game Theory", 2021)."""

from collections.abc import Callable, Iterator

from zermelo import Board, impartial

Square = tuple[int, int]  # how far the corner is: up, and to the left


def board_with(piece: str) -> Callable[..., Board | str]:
    """Draws a piece on the board that it started on, whose corner is starred."""

    def picture(up: int, left: int, *, start: Square = (0, 0)) -> Board | str:
        rows, columns = range(max(up, start[0]) + 1), range(max(left, start[1]) + 1)
        if max(len(rows), len(columns)) > 31:
            return f"{piece} is {up} up and {left} left from the corner"
        marks = {(0, 0): "*", (up, left): piece}
        moves = {(row, at): (row, at) for row in rows for at in columns}
        return Board([[marks.get((row, at), ".") for at in columns] for row in rows], moves)

    return picture


@impartial(show=board_with("R"))
def rook(up: int = 7, left: int = 7) -> Iterator[Square]:
    """Slide the rook any distance up or to the left. Whoever reaches the starred corner wins."""
    for rest in range(up):
        yield rest, left
    for rest in range(left):
        yield up, rest


@impartial(show=board_with("Q"))
def queen(up: int = 7, left: int = 6) -> Iterator[Square]:
    """Slide the queen any distance up, to the left or diagonally between. Whoever reaches the starred corner wins."""
    for distance in range(1, min(up, left) + 1):
        yield up - distance, left - distance
    for rest in range(up):
        yield rest, left
    for rest in range(left):
        yield up, rest
