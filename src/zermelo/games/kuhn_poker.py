"""Kuhn poker (Harold Kuhn, 1950): the smallest poker in which it pays to bluff."""

from zermelo import Ending, Turn, game

CARDS = ("J", "Q", "K")


@game(players=2)
def kuhn_poker(t: Turn, *, bet: float = 1) -> Ending:
    """Each antes 1 and gets one card of J, Q, K. There is one bet at most, and the higher card takes the pot.

    K is high. Check to bet nothing. After a bet, call to match it, or fold and lose your ante.
    """
    my_card = t.chance(CARDS)
    their_card = t.chance([card for card in CARDS if card != my_card])
    showdown = 1 if CARDS.index(my_card) > CARDS.index(their_card) else -1
    if t.choose(("check", "bet"), seeing=my_card) == "bet":
        calls = t.choose(("fold", "call"), by=1, seeing=(their_card, "bet")) == "call"
        return t.end(showdown * (1 + bet) if calls else 1)
    if t.choose(("check", "bet"), by=1, seeing=(their_card, "check")) == "check":
        return t.end(showdown)
    calls = t.choose(("fold", "call"), seeing=(my_card, "bet")) == "call"
    return t.end(showdown * (1 + bet) if calls else -1)
