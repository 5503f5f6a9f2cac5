"""Tennis between players who win each point with fixed chances, whoever serves."""

from zermelo import Ending, Turn, game


def after_point(t: Turn, mine: int, theirs: int, p: float, needed: int) -> tuple[int, int]:
    """Play a point. Each deuce is the same as the first, so the score goes back to that one."""
    t.count("points")
    mine, theirs = (mine + 1, theirs) if (your_point := t.flip(p)) else (mine, theirs + 1)
    t.say("You win the point." if your_point else "They win the point.")
    return (mine - 1, theirs - 1) if mine == theirs == needed else (mine, theirs)


def is_over(mine: int, theirs: int, needed: int) -> bool:
    """Whether someone has enough and leads by two."""
    return max(mine, theirs) >= needed and abs(mine - theirs) >= 2


def call(mine: int, theirs: int) -> str:
    """The score in a game, with yours first."""
    if is_over(mine, theirs, 4):
        return "game to you" if mine > theirs else "game to them"
    if min(mine, theirs) >= 3:
        return "deuce" if mine == theirs else f"advantage to {'you' if mine > theirs else 'them'}"
    return f"you {(0, 15, 30, 40)[mine]}, they {(0, 15, 30, 40)[theirs]}"


def set_call(won: int, lost: int, mine: int, theirs: int) -> str:
    """The score in a set."""
    points = f"tiebreak {mine}-{theirs}" if won == lost == 6 else call(mine, theirs)
    return f"games {won}-{lost}" + f"; {points}" * bool(mine or theirs)


@game(show=call)
def tennis_game(t: Turn, mine: int = 0, theirs: int = 0, *, p: float = 0.55) -> Ending:
    """One game: the first to four points who leads by two. You win each point with chance {p}."""
    mine, theirs = after_point(t, mine, theirs, p, 4)
    if is_over(mine, theirs, 4):
        return t.win() if mine > theirs else t.lose()
    return t.again(mine, theirs)


@game(show=set_call)
def tennis_set(t: Turn, won: int = 0, lost: int = 0, mine: int = 0, theirs: int = 0, *, p: float = 0.55) -> Ending:
    """One set: the first to six games who leads by two, with a tiebreak to seven points at 6-6.

    You win each point with chance {p}.
    """
    needed = 7 if won == lost == 6 else 4
    mine, theirs = after_point(t, mine, theirs, p, needed)
    if not is_over(mine, theirs, needed):
        return t.again(won, lost, mine, theirs)
    t.count("games")
    won, lost = (won + 1, lost) if mine > theirs else (won, lost + 1)
    if max(won, lost) == 7 or is_over(won, lost, 6):
        return t.win(final=(won, lost, 0, 0)) if won > lost else t.lose(final=(won, lost, 0, 0))
    return t.again(won, lost, 0, 0)
