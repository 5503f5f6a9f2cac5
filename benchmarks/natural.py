"""Rules as people first write them, solved compiled and as plain Python."""

from fractions import Fraction
from itertools import combinations

from zermelo import game, solve

CELLS = {(x, y): 4 * y + x for x in range(4) for y in range(3)}
RUNS = [[(x + n * dx, y + n * dy) for n in range(3)] for x, y in CELLS for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))]
LINES = [tuple(CELLS[cell] for cell in run) for run in RUNS if all(cell in CELLS for cell in run)]


@game(players=2)
def string_board(t, board="." * 12):
    """Three in a row on four by three, with the board as one string."""
    mark = "O" if board.count(".") % 2 else "X"
    i = t.choose([i for i, cell in enumerate(board) if cell == "."])
    board = board[:i] + mark + board[i + 1 :]
    if any(board[a] + board[b] + board[c] == mark * 3 for a, b, c in LINES):
        return t.win()
    return t.pass_turn(board) if "." in board else t.draw()


@game
def urn(t, red=300, blue=300):
    """Draw until one colour is gone. How many balls are left?"""
    if not red or not blue:
        return t.end(red + blue)
    return t.again(red - 1, blue) if t.flip(Fraction(red, red + blue)) else t.again(red, blue - 1)


@game
def shut_the_box(t, up=frozenset(range(1, 17))):
    """Sixteen tiles. How many can be shut?"""
    roll = t.roll(6, dice=2)
    ways = [tiles for n in range(1, 5) for tiles in combinations(sorted(up), n) if sum(tiles) == roll]
    if not ways:
        return t.end(16 - len(up))
    return t.again(up - set(t.choose(ways)))


def string_board_compiled() -> object:
    return solve(string_board).value


def string_board_plain() -> object:
    return solve(string_board, compile=False).value


def urn_compiled() -> object:
    return float(solve(urn).value)


def urn_plain() -> object:
    return float(solve(urn, compile=False).value)


def shut_the_box_compiled() -> object:
    return float(solve(shut_the_box).value)


def shut_the_box_plain() -> object:
    return float(solve(shut_the_box, compile=False).value)
