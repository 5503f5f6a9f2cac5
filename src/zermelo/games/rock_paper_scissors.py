"""Rock, paper, scissors, and the French game that adds a well."""

from zermelo import Board, Ending, Turn, game

BEATS = {"rock": ("scissors",), "paper": ("rock", "well"), "scissors": ("paper",), "well": ("rock", "scissors")}


@game(players=2)
def rock_paper_scissors(t: Turn, *, well: bool = False) -> Ending:
    """Both show a hand at once, and go again on a tie.

    Rock beats scissors, scissors beat paper, and paper beats rock. Some play with a fourth hand, the well: it swallows
    rock and scissors, and paper covers it.
    """
    hands = list(BEATS)[: 4 if well else 3]
    my_hand, their_hand = t.simultaneous(hands, hands)
    t.say(Board([[my_hand, their_hand]], caption="the first player's hand, and the second's"))
    if my_hand == their_hand:
        t.say("A tie: go again.")
        return t.again()
    return t.win() if their_hand in BEATS[my_hand] else t.lose()
