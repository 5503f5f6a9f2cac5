"""The pass line at craps."""

from zermelo import Ending, Turn, game


@game(show=lambda point: f"the point is {point}" if point else "no point yet")
def craps(t: Turn, point: int = 0) -> Ending:
    """A first roll of 7 or 11 wins, and 2, 3 or 12 loses. Any other is the point: roll it again before a 7."""
    t.count("rolls")
    roll = t.roll(6, dice=2)
    if roll in ((point,) if point else (7, 11)):
        return t.win(final=point)
    return t.lose(final=point) if roll in ((7,) if point else (2, 3, 12)) else t.again(point or roll)
