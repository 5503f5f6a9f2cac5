"""A chess match (The Riddler, FiveThirtyEight, 16 November 2018)."""

from zermelo import Ending, Turn, game


def picture(games: int, margin: int) -> str:
    """How the match stands."""
    standing = f"you lead by {margin}" if margin > 0 else f"you trail by {-margin}" if margin < 0 else "level"
    return f"{games} game{'s' * (games != 1)} to go, {standing}"


@game(show=picture)
def chess_match(
    t: Turn, games: int = 12, margin: int = 0, *, win: float = 0.20, draw: float = 0.65, lose: float = 0.15
) -> Ending:
    """The better player wins, draws or loses each game by chance, and needs more points than the other.

    You are the better player. You win a game with chance {win}, draw with {draw} and lose with {lose}.
    """
    if games <= 0:
        return t.win() if margin > 0 else t.lose() if margin < 0 else t.draw()
    change = t.chance((1, 0, -1), (win, draw, lose))
    t.say("You win a game." if change > 0 else "You lose a game." if change < 0 else "A game is drawn.")
    t.count("margin", change)
    return t.again(games - 1, margin + change)
