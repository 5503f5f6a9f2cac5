"""Check a game that is too large to replay whole, one step at a time, at some of its positions.

At each of those positions, the value that is reported must be what one step of play makes of the values reported after
it, and no option may be worth more than the one played. Where ways are merged, one seeded way is followed from point
to point.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache
from random import Random
from typing import Any

from zermelo.rules.turn import EVERYTHING
from zermelo.verify.claims import Claims, Place, Refuted, Verified, Within, how_closely, rational
from zermelo.verify.steps import Fork, Steps, Way
from zermelo.verify.totals import amount_of, shown

_POINTS_FOLLOWED = 30

State = tuple[Place, int]  # with the player on turn


def check_sample(claims: Claims, sample: Iterable[State], report: Callable[[str], None]) -> Verified:
    """Raise `Refuted` at the first position whose step does not fit the claims. Only reported values are read."""
    steps, random, count = Steps(claims), Random(0), 0
    for count, state in enumerate(sample, 1):
        for _ in range(_POINTS_FOLLOWED):
            if not (points := [each for each in _Step(claims, steps, state).check() if isinstance(each[0], Within)]):
                break
            state = random.choice(points)
        report(f"Checking: {count:,} positions of a sample")
    how = how_closely(claims.error_bound)
    sentence = (
        f"Checked against the rules at a seeded sample of {count:,} of the {claims.positions:,} positions: at each, "
        f"the value follows {how} from those one step on, and no move does better. The others were not checked."
    )
    return Verified(sentence, count, _sampled=True)


class _Step:
    def __init__(self, claims: Claims, steps: Steps, state: State) -> None:
        self.claims, self.state, self.players = claims, state, claims.game.players
        self.onward: list[State] = []
        self.tree = steps.tree(*state, self._number)
        self._reported = cache(lambda state, seat: rational(claims.value(state[0], state[1], seat).reported))

    def _number(self, place: Place, player: int) -> int:
        self.onward.append((place, player % self.players))
        return len(self.onward) - 1

    def check(self) -> list[State]:
        """Raise `Refuted` unless the step fits the claims. Returns the states that it leads to."""
        only = self.claims.plays_for_it
        for seat in range(self.players) if only is None else [(only - self.state[1]) % self.players]:
            found, reported = self._value(self.tree, seat), self._reported(self.state, seat)
            if self._exceeds(found, reported) or self._exceeds(reported, found):
                self._refute(f"its value is reported as {shown(reported)}, but one step of play gives {shown(found)}")
        return self.onward

    def _value(self, point: Fork | Way, seat: int) -> Any:
        if isinstance(point, Way):
            rest = (
                0
                if point.state is None
                else self._reported(self.onward[point.state], (seat - point.seat) % self.players)
            )
            return rest if type(rest) is float else rest + amount_of(self.claims.objective, point, seat)
        values = [self._value(branch, seat) for branch in point.branches]
        if point.chances is not None:
            infinite = [each for each in values if type(each) is float]
            return sum(infinite or [chance * each for chance, each in zip(point.chances, values, strict=True)])
        played, sign = values[point.played], -1 if self.claims.minimize else 1
        if point.seat == seat and point.seeing is EVERYTHING:  # with secrets, an option's worth depends on others
            for value in values:
                if self._exceeds(sign * value, sign * played):
                    self._refute(f"the move played is worth {shown(played)}, and another {shown(value)}")
        return played

    def _exceeds(self, one: Any, other: Any) -> bool:
        if type(one) is float or type(other) is float:
            return float(one) > float(other) or math.isnan(one) != math.isnan(other)
        return one - other > 2 * rational(self.claims.error_bound) * max(1, abs(one), abs(other))

    def _refute(self, fault: str) -> None:
        raise Refuted(f"The solution fails its check at {self.claims.describe(self.state[0])}: {fault}.")
