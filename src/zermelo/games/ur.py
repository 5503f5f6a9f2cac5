"""The Royal Game of Ur, under the rules that Irving Finkel worked out for the British Museum's board.

Each side's track has the squares 1 to 14. A piece at 0 waits to enter, and one at 15 is home. Both tracks run along the
middle lane, 5 to 12.
"""

from zermelo import Board, Ending, SettingError, Turn, game

HOME, ROSETTES, REFUGE = 15, (4, 8, 14), 8

Side = tuple[int, ...]  # the squares of its pieces, in order


def all_waiting(pieces: int) -> dict[str, Side]:
    """The start."""
    if pieces < 1:
        raise SettingError("Each side needs 1 piece or more.")
    return {"mine": (0,) * pieces, "theirs": (0,) * pieces}


def pieces_home(mine: Side, theirs: Side) -> int:
    """A piece that is home stays there."""
    return mine.count(HOME) + theirs.count(HOME)


def shifted(side: Side, start: int, stop: int) -> Side:
    """A side with one piece on another square."""
    at = side.index(start)
    return tuple(sorted((*side[:at], stop, *side[at + 1 :])))


def is_open(square: int, mine: Side, theirs: Side) -> bool:
    """Whether a piece may land here. It needs the exact throw to get home."""
    return square == HOME or not (square > HOME or square in mine or (square == REFUGE and REFUGE in theirs))


def picture(mine: Side, theirs: Side, *, player: int) -> Board:
    """The first player's X go by the top row and the second's O by the bottom one. Numbers count the others."""
    own, lane = (4, 3, 2, 1, 0, HOME, 14, 13), range(5, 13)
    first, second = (theirs, mine) if player else (mine, theirs)

    def mark(square: int, crosses: Side, noughts: Side) -> str:
        if square in (0, HOME):
            return str((crosses + noughts).count(square))
        return "X" if square in crosses else "O" if square in noughts else "*" if square in ROSETTES else "."

    rows = [[mark(each, first, ()) for each in own], [mark(each, first, second) for each in lane]]
    moves = {(2 * player, at): each for at, each in enumerate(own)} | {(1, each - 5): each for each in lane}
    return Board([*rows, [mark(each, (), second) for each in own]], moves, caption="The numbers: waiting, then home.")


@game(players=2, start=all_waiting, stage=pieces_home, show=picture)
def ur(t: Turn, mine: Side, theirs: Side, *, pieces: int = 2) -> Ending:
    """Throw 0 to 4, and move one piece that far. The first to bring every piece home wins; the real game has 7.

    Landing on an enemy in the middle lane sends it back to the start, except on square 8. Squares 4, 8 and 14 give
    another throw, and are starred. A piece enters leftwards along its own row, runs right along the middle lane, and
    comes back along its own row, where it needs the exact throw to get home.
    """
    throw = t.flips(4)
    squares = [each for at, each in enumerate(mine) if each not in mine[:at] and is_open(each + throw, mine, theirs)]
    if not throw or not squares:
        return t.pass_turn(theirs, mine)
    square = t.choose(squares)
    stop = square + throw
    mine = shifted(mine, square, stop)
    if mine[0] == HOME:
        return t.win(final=(mine, theirs))
    if 5 <= stop <= 12 and stop in theirs:
        theirs = shifted(theirs, stop, 0)
    return t.again(mine, theirs) if stop in ROSETTES else t.pass_turn(theirs, mine)
