"""Oshi-Zumo (Michael Buro, "Solving the Oshi-Zumo Game", 2003)."""

from zermelo import Ending, Turn, game


def picture(mine: int, theirs: int, wrestler: int, *, reach: int) -> str:
    """Each player's coins, at their end of the ring."""
    ring = " ".join("W" if square == wrestler else "." for square in range(-reach, reach + 1))
    return f"first player {mine} | {ring} | {theirs} second player"


@game(players=2, show=picture)
def oshi_zumo(t: Turn, mine: int = 8, theirs: int = 7, wrestler: int = 0, *, reach: int = 1) -> Ending:
    """Both bid coins at once, and pay. The higher bid pushes the wrestler a square towards the other's edge.

    A player who has coins must bid one. Pushing him off pays 1; with no coins left, so does having him on that side.
    """
    if abs(wrestler) > reach or not (mine or theirs):
        return t.end((wrestler > 0) - (wrestler < 0))
    a, b = t.simultaneous(range(min(mine, 1), mine + 1), range(min(theirs, 1), theirs + 1))
    return t.again(mine - a, theirs - b, wrestler + (a > b) - (a < b))
