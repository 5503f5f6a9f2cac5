"""Liar's dice, with one die each."""

from zermelo import Board, Ending, Turn, game

Bid = tuple[int, int]  # at least so many dice show this face


def bid_name(bid: Bid | str) -> str:
    """Such as "two 3s"."""
    return bid if isinstance(bid, str) else f"{('one', 'two')[bid[0] - 1]} {bid[1]}{'s' * (bid[0] > 1)}"


def picture(mine: int, theirs: int, bid: Bid | None, *, sides: int) -> Board:
    """The bids that are left."""
    bids = {(count - 1, face - 1): (count, face) for count in (1, 2) for face in range(1, sides + 1)}
    names = {each: bid_name(each) for each in bids.values()}
    rows = [
        [names[count, face] if (count, face) > (bid or ()) else "." for face in range(1, sides + 1)] for count in (1, 2)
    ]
    caption = f"The bid is at least {names[bid]}." if bid else "Nobody has bid."
    return Board(rows, bids, caption=caption, name=f"a bid of {names[bid]}" if bid else "no bid")


@game(players=2, hidden=("mine", "theirs"), show=picture, name_move=bid_name)
def liars_dice(t: Turn, mine: int = 0, theirs: int = 0, bid: Bid | None = None, *, sides: int = 4) -> Ending:
    """Each rolls a die in secret. In turn, raise the bid (how many, of which face), or call it a lie.

    The dice have {sides} faces. A bid counts both dice, and the top face is wild. The caller wins if the bid was false.
    """
    if bid is None:
        mine, theirs = t.roll(sides), t.roll(sides)
    higher = [(count, face) for count in (1, 2) for face in range(1, sides + 1) if bid is None or (count, face) > bid]
    move = t.choose([*higher, "liar"] if bid else higher, seeing=mine)
    if bid and move == "liar":
        return t.win() if sum(die in (bid[1], sides) for die in (mine, theirs)) < bid[0] else t.lose()
    return t.pass_turn(theirs, mine, move)
