"""The Royal Game of Ur, under the rules that Irving Finkel worked out for the British Museum's board.

Each side's track has the squares 1 to 14. A piece at 0 waits to enter, and one at 15 is home. Both tracks run along the
middle row, 5 to 12.
"""

from zermelo import Board, Ending, SettingError, Turn, game

HOME, ROSETTES, REFUGE = 15, (4, 8, 14), 8

OWN_ROW, MIDDLE_ROW = (4, 3, 2, 1, 0, HOME, 14, 13), range(5, 13)  # the squares, from the left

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
    """The first player's X go by the top row, and the second's O by the bottom one."""
    first, second = (theirs, mine) if player else (mine, theirs)

    def mark(square: int, crosses: Side, noughts: Side) -> str:
        if square in (0, HOME):
            return f"({(crosses + noughts).count(square)} {'home' if square else 'waiting'})"
        return "X" if square in crosses else "O" if square in noughts else "*" if square in ROSETTES else "."

    rows = [[mark(each, first, ()) for each in OWN_ROW], [mark(each, first, second) for each in MIDDLE_ROW]]
    rows.append([mark(each, (), second) for each in OWN_ROW])
    moves = {(2 * player, at): each for at, each in enumerate(OWN_ROW)}
    moves |= {(1, at): each for at, each in enumerate(MIDDLE_ROW)}
    sides = ("X", first), ("O", second)
    name = ", ".join(f"{who} {' and '.join(map(str, side))} squares along" for who, side in sides)
    return Board(rows, moves, name=name)


def piece_on(square: int) -> str:
    """A move is known by the piece that makes it."""
    if square in MIDDLE_ROW:
        return f"the middle-row piece in column {MIDDLE_ROW.index(square) + 1}"
    return f"the side-row piece in column {OWN_ROW.index(square) + 1}" if square else "a new piece"


@game(players=2, start=all_waiting, stage=pieces_home, show=picture, name_move=piece_on)
def ur(t: Turn, mine: Side, theirs: Side, *, pieces: int = 2) -> Ending:
    """Throw 0 to 4, and move one piece that far. The first to bring every piece home wins; the real game has 7.

    A piece enters its own side row at the gap and goes left. It runs right along the middle row, and comes back along
    its side row to the gap, which is home and needs the exact throw. Landing on a star gives another throw. Landing on
    an enemy sends it back to wait, but a piece on the middle star is safe.
    """
    throw = t.flips(4)
    squares = [each for at, each in enumerate(mine) if each not in mine[:at] and is_open(each + throw, mine, theirs)]
    if not throw or not squares:
        t.say(f"No piece can move {throw}, so the turn passes." if throw else "A throw of 0 loses the turn.")
        return t.pass_turn(theirs, mine)
    square = t.choose(squares)
    stop = square + throw
    mine = shifted(mine, square, stop)
    if stop == HOME:
        t.say("The piece is home.")
    if mine[0] == HOME:
        return t.win(final=(mine, theirs))
    if 5 <= stop <= 12 and stop in theirs:
        t.say("A capture: the enemy piece goes back to wait.")
        theirs = shifted(theirs, stop, 0)
    if stop in ROSETTES:
        t.say("The piece lands on a star, which gives another throw.")
    return t.again(mine, theirs) if stop in ROSETTES else t.pass_turn(theirs, mine)
