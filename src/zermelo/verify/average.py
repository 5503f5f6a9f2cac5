"""Check long-run means a step against the plain rules.

Each mean comes with a ceiling and a bias at every state. If no step raises the ceiling on average, play can lower it
only so often. If each step that keeps it earns at most the ceiling plus the fall in bias, the biases cancel, and the
mean is at most the ceiling. Floors are checked likewise. All arithmetic is exact.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.rules.turn import EVERYTHING
from zermelo.verify.claims import Claims, Place, Refuted, Verified, how_closely, rational
from zermelo.verify.replay import Replay
from zermelo.verify.steps import SURELY, Fork, Way, nodes_of


class Mean(NamedTuple):
    """The mean that a user is told, a range that should hold it, and the biases offered as proof of its ends."""

    reported: Any
    low: Any
    high: Any
    low_bias: Any
    high_bias: Any


# The mean at a place with a player on turn, for a seat, of "payoff" or a tally.
MeanAt = Callable[[Place, int, int, str], Mean]
Pair = tuple[fmpq, fmpq]  # a ceiling, and the bias with what is earned beyond that ceiling


def check_means(claims: Claims, mean_at: MeanAt, replay: Replay) -> Verified:
    """Raise `Refuted` unless the play has the reported means, and no free player can get a better one."""
    if claims.game.hidden:
        raise Refuted("The play goes by positions, but the game has hidden fields, which no chooser sees.")
    for (place, _), step in zip(replay.states, replay.steps, strict=True):
        if any(isinstance(point, Way) and point.state is None for point in nodes_of(step)):
            raise Refuted(f"Play can end at {claims.describe(place)}, so it has no mean a step.")
    for name in claims.totals:
        _Check(claims, mean_at, replay, name).run()
    count = replay.positions
    how = how_closely(claims.error_bound)
    return Verified(
        f"Checked against the rules at {count:,} position{'s' * (count != 1)}: the strategy gives the reported mean "
        f"of {', '.join(claims.totals[:-1])} and {claims.totals[-1]} a step {how}, and no free player can do better.",
        count,
    )


class _Check:
    def __init__(self, claims: Claims, mean_at: MeanAt, replay: Replay, name: str) -> None:
        self.claims, self.replay, self.name = claims, replay, name
        self.means = [
            [Mean(*map(rational, mean_at(*state, seat, name))) for seat in range(replay.players)]
            for state in replay.states
        ]

    def run(self) -> None:
        claims, replay = self.claims, self.replay
        for (place, player), step, means in zip(replay.states, replay.steps, self.means, strict=True):
            for seat, (reported, low, high, low_bias, high_bias) in enumerate(means):
                error, fault = rational(claims.error_bound) * max(1, abs(reported)), None
                if not reported - error <= low <= high <= reported + error:
                    fault = "its range is too wide"
                plays_for_it = claims.plays_for_it in (None, (player + seat) % replay.players)
                for sign, limit, bias in ((1, high, high_bias), (-1, low, low_bias)):
                    own = sign * limit, sign * bias
                    if self._ahead([(SURELY, step)], seat, sign, False) > own:
                        fault = "the strategy does not give that"
                    elif self.name == claims.objective and plays_for_it and (sign < 0) == claims.minimize:
                        fault = (
                            "another move does better"
                            if self._ahead([(SURELY, step)], seat, sign, True) > own
                            else fault
                        )
                if fault:
                    raise Refuted(
                        f"The solution fails its check at {claims.describe(place)}: the mean of "
                        f"{self.name!r} a step is reported as {reported}, but {fault}."
                    )

    def _ahead(self, starts: list[tuple[fmpq, Fork | Way]], seat: int, sign: int, is_free: bool) -> Pair:
        """The pair after the step, from points that the chooser cannot tell apart; the highest, if `seat` is free."""
        pairs, pending = [], list(starts)
        alike: dict[Any, list[tuple[fmpq, Fork]]] = {}
        while pending:
            chance, point = pending.pop()
            if isinstance(point, Way):
                assert point.state is not None
                mean = self.means[point.state][(seat - point.seat) % self.replay.players]
                limit, bias = (mean.high, mean.high_bias) if sign > 0 else (mean.low, mean.low_bias)
                earned = self._earned(point, seat) + bias
                pairs.append((sign * chance * limit, sign * chance * (earned - limit * int(point.is_step))))
            elif point.chances is not None:
                pending += [(chance * share, each) for share, each in zip(point.chances, point.branches, strict=True)]
            elif is_free and point.seat == seat:
                look = id(point) if point.seeing is EVERYTHING else (point.seeing,)
                alike.setdefault(look, []).append((chance, point))
            else:
                pending.append((chance, point.branches[point.played]))
        for forks in alike.values():
            options = range(len(forks[0][1].branches))
            following = ([(chance, fork.branches[option]) for chance, fork in forks] for option in options)
            pairs.append(max(self._ahead(each, seat, sign, is_free) for each in following))
        return sum((pair[0] for pair in pairs), fmpq()), sum((pair[1] for pair in pairs), fmpq())

    def _earned(self, way: Way, seat: int) -> fmpq:
        if self.name == "payoff":
            return sum((rational(amount[seat]) for name, amount in way.log if name is None), fmpq())
        return sum(
            (rational(amount) for name, amount in way.log if name == self.name),
            fmpq(self.name == "steps" and way.is_step),
        )
