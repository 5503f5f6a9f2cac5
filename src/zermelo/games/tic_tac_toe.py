"""Tic-tac-toe, or noughts and crosses."""

from zermelo import Board, Ending, SettingError, Turn, game

Squares = tuple[str, ...]

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def picture(board: Squares) -> Board:
    """Three rows. To the rules, the squares are 0 to 8, row by row."""
    return Board([board[row : row + 3] for row in (0, 3, 6)], {divmod(square, 3): square for square in range(9)})


@game(players=2, show=picture)
def tic_tac_toe(t: Turn, board: Squares = (".",) * 9) -> Ending:
    """Take turns to mark a square, X first. Three in a row wins."""
    crosses, noughts = board.count("X"), board.count("O")
    if len(board) != 9 or crosses + noughts + board.count(".") != 9 or crosses - noughts not in (0, 1):
        raise SettingError("A board is nine squares, each X, O or a dot, and X moves first, as in 'XO..X....'.")
    if any(board[a] == board[b] == board[c] != "." for a, b, c in LINES):
        return t.lose()  # the other player has just made a line
    if "." not in board:
        return t.draw()
    square = t.choose([square for square in range(9) if board[square] == "."])
    return t.pass_turn((*board[:square], "X" if crosses == noughts else "O", *board[square + 1 :]))
