"""Rock, paper, scissors, and the French game that adds a well."""

from zermelo import Ending, Turn, game

BEATS = {"rock": ("scissors",), "paper": ("rock", "well"), "scissors": ("paper",), "well": ("rock", "scissors")}


@game(players=2)
def rock_paper_scissors(t: Turn, *, well: bool = False) -> Ending:
    """Both show a hand at once, and go again on a tie. A well swallows rock and scissors, and paper covers it."""
    hands = list(BEATS)[: 4 if well else 3]
    mine, theirs = t.simultaneous(hands, hands)
    if mine == theirs:
        return t.again()
    return t.win() if theirs in BEATS[mine] else t.lose()
