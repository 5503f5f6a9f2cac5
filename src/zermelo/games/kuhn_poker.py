"""Kuhn poker (Harold Kuhn, 1950): the smallest poker in which it pays to bluff."""

from zermelo import Ending, Turn, game

CARDS = ("J", "Q", "K")


@game(players=2)
def kuhn_poker(t: Turn, *, bet: float = 1) -> Ending:
    """Each antes 1 and gets one card of J, Q, K. There is one bet at most, and the higher card takes the pot."""
    mine = t.chance(CARDS)
    theirs = t.chance([card for card in CARDS if card != mine])
    showdown = 1 if CARDS.index(mine) > CARDS.index(theirs) else -1
    if t.choose(("check", "bet"), seeing=mine) == "bet":
        calls = t.choose(("fold", "call"), by=1, seeing=(theirs, "bet")) == "call"
        return t.end(showdown * (1 + bet) if calls else 1)
    if t.choose(("check", "bet"), by=1, seeing=(theirs, "check")) == "check":
        return t.end(showdown)
    calls = t.choose(("fold", "call"), seeing=(mine, "bet")) == "call"
    return t.end(showdown * (1 + bet) if calls else -1)
