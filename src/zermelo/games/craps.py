"""The pass line at craps."""

from zermelo import Ending, Turn, game


def call(point: int, roll: int) -> str:
    """What a roll means."""
    if not point:
        result = "wins" if roll in (7, 11) else "loses" if roll in (2, 3, 12) else ""
        return f"A first roll of {roll} {result}." if result else f"The point is {roll}: roll it again before a 7."
    if roll == point:
        return f"The point, {point}, came before a 7, which wins."
    return f"A 7 came before the point, {point}, which loses." if roll == 7 else f"Neither {point} nor 7: roll again."


@game(show=lambda point: f"the point is {point}" if point else "no point yet")
def craps(t: Turn, point: int = 0) -> Ending:
    """A first roll of 7 or 11 wins, and 2, 3 or 12 loses. Any other is the point: roll it again before a 7."""
    t.count("rolls")
    roll = t.roll(6, dice=2)
    t.say(call(point, roll))
    if roll in ((point,) if point else (7, 11)):
        return t.win(final=point)
    return t.lose(final=point) if roll in ((7,) if point else (2, 3, 12)) else t.again(point or roll)
