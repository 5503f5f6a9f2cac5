"""Notakto: tic-tac-toe in which both players mark X (Plambeck and Whitehead, "The Secrets of Notakto", 2013)."""

from collections.abc import Iterator

from zermelo import Board, SettingError, impartial

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def picture(board: str) -> Board:
    """Three rows of squares."""
    moves = {divmod(at, 3): board[:at] + "X" + board[at + 1 :] for at in range(9) if board[at : at + 1] == "."}
    return Board([board[row : row + 3] for row in (0, 3, 6)], moves)


def least_image(board: str) -> str:
    """The same board however it is turned or flipped."""
    images = []
    for _ in range(4):
        board = board[6::-3] + board[7::-3] + board[8::-3]
        images += [board, board[6:] + board[3:6] + board[:3]]
    return min(images)


@impartial(misere=True, canonical=least_image, show=picture)
def notakto(board: str = ".........") -> Iterator[str]:
    """Both players mark X. Three in a row kills a board, and whoever kills the last board loses."""
    if len(board) != 9 or set(board) - {".", "X"}:
        raise SettingError("A board is nine squares, each . or X, such as '....X....'.")
    if not any(board[a] == board[b] == board[c] == "X" for a, b, c in LINES):
        for square in range(9):
            if board[square] == ".":
                yield board[:square] + "X" + board[square + 1 :]
