"""Test a solution's word that rules with stand-ins for labels or for hands play as the written rules do.

Both are played with seeded draws and random moves, and each total must have about the same distribution in both. The
Dvoretzky-Kiefer-Wolfowitz inequality says how far apart two samples of one distribution can be, whatever its tails.
Chernoff's bound does so for each single value, and is far tighter for a rare one. So the test can refute a reduction,
almost never a true one, and is no proof.
"""

import math
from bisect import bisect, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from random import Random
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import ZermeloError
from zermelo.rules.card_kinds import CardReading
from zermelo.rules.decks import Dealing
from zermelo.rules.game import Game, Position
from zermelo.rules.pools import allowing_any_orders
from zermelo.rules.running import run_step
from zermelo.rules.turn import Turn, added_up
from zermelo.verify.claims import Refuted

_MOST_PLAYS = 4_000
_EVENTS_AS_WRITTEN, _EVENTS_AS_COUNTED = 200_000, 30_000  # a few seconds each
_LONGEST_PLAY, _MOST_STEPS = 20_000, 200  # in events and in steps, since rules may go on for ever
_CHANCE_OF_FALSE_ALARM = 1e-7

Totals = dict[str, Any]


class _TooLong(BaseException):
    """Leaves the rules at once, past any `except Exception` of theirs."""


class _Player(Turn):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._random, self.events = Random(0), 0
        self._thresholds: tuple[Any, list[float]] = (), []

    def play(self) -> Totals:
        """What one game scores and counts in its first steps, and how it ends."""
        totals: Totals = defaultdict(int)
        position: Position | None = self._game.start
        player, self._last = 0, self.events + _LONGEST_PLAY
        for _ in range(_MOST_STEPS):
            assert position is not None
            verb, seat, position = run_step(self, position)
            for name, amount in self._log:
                totals[name or "payoff"] += amount if name else amount[-player]
            player, self.events = (player + seat) % self._players, self.events + 1
            if position is None:
                totals[f"{verb} by player {player}" if verb in ("win", "lose") else verb] += 1
                break
        return totals

    def _face_down(self, cards: Iterable[Any], count: int, reading: CardReading) -> list[Any]:
        if self._game._decks.dealing is not Dealing.FOR_A_CHECK:
            return super()._face_down(cards, count, reading)
        return self._random.sample(list(cards), count)

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        if self._thresholds[0] is not chances:
            self._thresholds = chances, [*accumulate(map(float, chances[:-1]))]
        return self._take(outcomes[bisect(self._thresholds[1], self._random.random())])

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        return self._take(self._random.choice(options))

    def _take(self, option: Any) -> Any:
        self.events += 1
        if self.events > self._last:
            raise _TooLong
        self._log = added_up(self._log)
        self._events.append(option)
        return option


def _sample(game: Game, events: int) -> list[Totals]:
    """The totals of some games; none if one cannot be finished, since the others would be no fair sample."""
    player, found = _Player(game), list[Totals]()
    try:
        while player.events < events and len(found) < _MOST_PLAYS:
            found.append(player.play())
    except (_TooLong, ZermeloError):
        return []
    return found


def check_same_frequencies(written: Game, counted: Game) -> int:
    """Raise `Refuted` if a total is distributed differently in two games. Returns the size of the smaller sample."""
    with allowing_any_orders():
        samples = _sample(written, _EVENTS_AS_WRITTEN), _sample(counted, _EVENTS_AS_COUNTED)
    if not all(samples):
        return 0
    allowed = sum(math.sqrt(math.log(2 / _CHANCE_OF_FALSE_ALARM) / 2 / len(each)) for each in samples)
    for name in sorted({name for each in samples for totals in each for name in totals}):
        one, other = (sorted(round(float(totals[name]), 9) for totals in each) for each in samples)
        counts, values = (Counter(one), Counter(other)), sorted({*one, *other})
        for total in values:
            real, claimed = (bisect_right(each, total) / len(each) for each in (one, other))
            if abs(real - claimed) > allowed:
                raise _refutation(written, f"{name!r} is at most {total:g}", real, claimed)
            times = counts[0][total], counts[1][total]
            if _surprise(times, (len(one), len(other))) > math.log(2 * len(values) / _CHANCE_OF_FALSE_ALARM):
                raise _refutation(written, f"{name!r} is {total:g}", times[0] / len(one), times[1] / len(other))
    return min(map(len, samples))


def _surprise(times: tuple[int, int], sizes: tuple[int, int]) -> float:
    """The x for which two samples of one distribution share out a value so unevenly with a chance below 2 / e^x."""
    rate = sum(times) / sum(sizes)
    return sum(count * math.log(count / size / rate) for count, size in zip(times, sizes, strict=True) if count)


def _refutation(written: Game, event: str, real: float, claimed: float) -> Refuted:
    return Refuted(
        f"The solution fails its check: {event} in {real:.1%} of the games of {written.name} as it was written, but in "
        f"{claimed:.1%} where things that are alike are counted."
    )
