"""Leduc hold'em (Southey and others, "Bayes' Bluff", 2005)."""

from zermelo import Board, Ending, Turn, game

RANKS = ("J", "Q", "K")


def betting(t: Turn, hands: tuple[str, str], public: list[str], staked: list[int], bet: int) -> int | None:
    """Play a round of at most a bet and a raise, adding to what is public and staked. Say who folds, if anyone does."""
    bets = 0
    for turn in range(4):
        seat = turn % 2
        options = (("check", "bet"), ("fold", "call", "raise"), ("fold", "call"))[bets]
        card, table = hands[seat], [each for each in public if each in RANKS]
        t.say(Board([table or ["?"]], caption=f"On the table. The players have staked {staked[0]} and {staked[1]}."))
        public.append(move := t.choose(options, by=seat, seeing=(card, *public)))
        if move == "fold":
            return seat
        raises = move in ("bet", "raise")
        staked[seat], bets = staked[1 - seat] + bet * raises, bets + raises
        if turn and not raises:
            break
    return None


@game(players=2)
def leduc_poker(t: Turn) -> Ending:
    """Of two each of J, Q and K, both get a card and bet in 2s. Then one is turned up, and they bet in 4s.

    Each antes 1. A round has at most a bet and a raise. A pair with the table wins, or else the higher card.
    """
    deck, staked, public = [*RANKS, *RANKS], [1, 1], list[str]()

    def deal() -> str:
        deck.remove(card := t.chance(deck))
        return card

    my_card, their_card = deal(), deal()
    hands = my_card, their_card
    loser = betting(t, hands, public, staked, 2)
    if loser is None:
        public.append(table := deal())
        loser = betting(t, hands, public, staked, 4)
    if loser is None:
        mine, theirs = [(card == table, RANKS.index(card)) for card in hands]
        return t.end(staked[0] * ((mine > theirs) - (mine < theirs)))
    return t.end(staked[1] if loser else -staked[0])
