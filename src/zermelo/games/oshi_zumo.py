"""Oshi-Zumo (Michael Buro, "Solving the Oshi-Zumo Game", 2003)."""

from zermelo import Board, Ending, Turn, game


def picture(mine: int, theirs: int, wrestler: int, *, reach: int) -> Board:
    """The ring, with room for the wrestler beyond each edge."""
    ring = ["W" if at == wrestler else "." if abs(at) <= reach else " " for at in range(-reach - 1, reach + 2)]
    return Board([ring], caption=f"The first player has {mine} coins and pushes right. The second has {theirs}.")


@game(players=2, show=picture)
def oshi_zumo(t: Turn, mine: int = 8, theirs: int = 7, wrestler: int = 0, *, reach: int = 1) -> Ending:
    """Both bid coins at once, and pay. The higher bid pushes the wrestler a square towards the other's edge.

    A player who has coins must bid one. Pushing him off pays 1; with no coins left, so does having him on that side.
    """
    if abs(wrestler) > reach or not (mine or theirs):
        return t.end((wrestler > 0) - (wrestler < 0))
    my_bid, their_bid = t.simultaneous(range(min(mine, 1), mine + 1), range(min(theirs, 1), theirs + 1))
    return t.again(mine - my_bid, theirs - their_bid, wrestler + (my_bid > their_bid) - (my_bid < their_bid))
