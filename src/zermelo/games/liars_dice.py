"""Liar's dice, with one die each."""

from zermelo import Ending, Turn, game

Bid = tuple[int, int]  # at least so many dice show this face


@game(players=2, hidden=("mine", "theirs"))
def liars_dice(t: Turn, mine: int = 0, theirs: int = 0, bid: Bid | None = None, *, sides: int = 4) -> Ending:
    """Each rolls a die in secret. In turn, raise the bid (how many, of which face), or call it a lie.

    The top face is wild. The caller wins if the bid was false.
    """
    if bid is None:
        mine, theirs = t.roll(sides), t.roll(sides)
    higher = [(count, face) for count in (1, 2) for face in range(1, sides + 1) if bid is None or (count, face) > bid]
    move = t.choose([*higher, "liar"] if bid else higher, seeing=mine)
    if bid and move == "liar":
        return t.win() if sum(die in (bid[1], sides) for die in (mine, theirs)) < bid[0] else t.lose()
    return t.pass_turn(theirs, mine, move)
