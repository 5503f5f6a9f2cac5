"""What can be added up along a play, and which of those things a player plays for."""

from fractions import Fraction
from typing import NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import PAYS, Effect
from zermelo.graph.graph import Outline

ONLY_MEANS = (
    "With average=True the answers are means a step, and the totals never stop growing. "
    "Ask for value, expected(...) or long_run(...)."
)


class Quantity(NamedTuple):
    """A total over the rest of a play, as one seat sees it."""

    name: str | None  # "payoff", a result, a tally, or None for whether play ends
    mover: int | None = None  # count only the steps on which the seat this far past the viewer's is on turn

    @property
    def depends_on_seat(self) -> bool:
        """Whether two seats can see it differently."""
        return self.name in ("payoff", "win", "lose") or self.mover is not None

    def amount(self, effect: Effect, seat: int, players: int, base: Number) -> Number:
        """What an effect adds. A payoff is counted from `base`, so that endless play adds nothing."""
        if self.mover is not None and effect.mover != (seat + self.mover) % players:
            return 0
        if self.name is None:
            return int(effect.ends)
        if self.name == "payoff":
            return effect.payoff(seat) - base if effect.ends and self.mover is None else effect.payoff(seat)
        if self.name in PAYS:
            return int(bool(effect.results) and effect.results[seat] == self.name)
        return effect.count(self.name)


PAYOFF = Quantity("payoff")
STEPS = Quantity("steps")
ENDING = Quantity(None)


class Objective(NamedTuple):
    """What is played for. By default each player maximises their own payoff."""

    name: str = "payoff"
    minimize: bool = False
    player: int = 0  # who plays for another objective in a graph where nobody has a choice

    @property
    def must_finish(self) -> bool:
        """Whether endless play costs infinity."""
        return self.minimize and self.name not in PAYS

    @property
    def plays_to_win(self) -> bool:
        """Whether the chance of a win is named as what to maximise."""
        return self.name == "win" and not self.minimize


OWN_PAYOFF = Objective()


def constant_sum(outline: Outline) -> Number | None:
    """What the payoffs of two players add up to however they play, or None if the steps do not show one sum."""
    if outline.players != 2:
        return None
    if not outline.has_payoffs:
        return 1
    sums = [(effect.ends, sum(effect.payoffs)) for effect in outline.effects]
    total = next((each for ends, each in sums if ends), 0)
    if any(each - total if ends else each for ends, each in sums) or (total and outline.can_stall):
        return None
    return total


def base_payoff(outline: Outline) -> Number:
    """The payoff that totals are counted from: half a constant sum, which is also what endless play pays."""
    return (constant_sum(outline) or 0) * Fraction(1, 2)
