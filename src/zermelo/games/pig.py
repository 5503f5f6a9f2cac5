"""Pig, the dice game of pushing one's luck (John Scarne, 1945)."""

from zermelo import Ending, Turn, game


@game(players=2)
def pig(t: Turn, mine: int = 0, theirs: int = 0, pot: int = 0, *, goal: int = 100) -> Ending:
    """Roll to grow the pot or hold to bank it. A 1 loses the pot. The first to reach {goal} wins."""
    if pot and t.choose(("roll", "hold")) == "hold":
        return t.pass_turn(theirs, mine + pot, 0)
    die = t.roll(6)
    if die == 1:
        t.say(f"A 1: the pot of {pot} is lost, and the turn passes." if pot else "A 1: the turn passes.")
        return t.pass_turn(theirs, mine, 0)
    if mine + pot + die >= goal:
        return t.win(final=(mine + pot + die, theirs, 0))
    return t.again(mine, theirs, pot + die)


@game(minimize="turns")
def solitaire_pig(t: Turn, banked: int = 0, pot: int = 0, *, goal: int = 100) -> Ending:
    """Pig alone: reach {goal} in as few turns as you can.

    Roll to grow the pot, or hold to bank it and end the turn. A 1 loses the pot.
    """
    if not pot:
        t.count("turns")
    elif t.choose(("roll", "hold")) == "hold":
        return t.again(banked + pot, 0)
    die = t.roll(6)
    if die == 1:
        t.say(f"A 1: the pot of {pot} is lost, and the turn ends." if pot else "A 1: the turn ends.")
        return t.again(banked, 0)
    if banked + pot + die >= goal:
        return t.end(final=(banked + pot + die, 0))
    return t.again(banked, pot + die)
