"""Kuhn poker (Harold Kuhn, 1950): the smallest poker in which it pays to bluff."""

from zermelo import Board, Ending, Turn, game

CARDS = ("J", "Q", "K")


def pot(bets: int, bet: float) -> Board:
    """The two antes, and so many bets."""
    return Board([[f"pot: {2 + bets * bet}"]])


def payout(is_showdown: bool, bets: int, bet: float) -> str:
    """Who takes the pot."""
    return f"The {'higher card' if is_showdown else 'player who bet'} takes the pot of {2 + bets * bet}."


@game(players=2)
def kuhn_poker(t: Turn, *, bet: float = 1) -> Ending:
    """Each antes 1 and gets one card of J, Q, K. There is one bet at most, and the higher card takes the pot.

    K is high. Check to bet nothing. After a bet of {bet}, call to match it, or fold and lose your ante.
    """
    my_card = t.chance(CARDS)
    their_card = t.chance([card for card in CARDS if card != my_card])
    showdown = 1 if CARDS.index(my_card) > CARDS.index(their_card) else -1
    t.say(pot(0, bet))
    if t.choose(("check", "bet"), seeing=my_card) == "bet":
        t.say(pot(1, bet))
        calls = t.choose(("fold", "call"), by=1, seeing=(their_card, "bet")) == "call"
        t.say(payout(calls, 1 + calls, bet))
        return t.end(showdown * (1 + bet) if calls else 1)
    if t.choose(("check", "bet"), by=1, seeing=(their_card, "check")) == "check":
        t.say(payout(True, 0, bet))
        return t.end(showdown)
    t.say(pot(1, bet))
    calls = t.choose(("fold", "call"), seeing=(my_card, "bet")) == "call"
    t.say(payout(calls, 1 + calls, bet))
    return t.end(showdown * (1 + bet) if calls else -1)
