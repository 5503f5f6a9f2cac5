"""What a simulation's games say of the true answers, with 95% intervals."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import MixedEndings, Unsupported, unknown
from zermelo.graph.effects import PAYS
from zermelo.model.reading.verb_calls import mentions_tally
from zermelo.rules.faults import mixed_endings
from zermelo.rules.spreads import shown_tallies
from zermelo.solution.events.language import Events
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.studies.playouts import CUT, Finish, Record, result_for
from zermelo.support.notebook import drawn_by

_TAIL = 0.025
# Something that n games never showed may still happen in this many of every n.
_UNSEEN = -math.log(_TAIL)

Sample = Counter[Number]  # how many games had each value


@dataclass(frozen=True)
class Estimate:
    """The mean over the games played, and a 95% interval for the true answer. `x in estimate` tests the interval."""

    mean: float
    low: float
    high: float

    def __contains__(self, number: Any) -> bool:
        return self.low <= float(number) <= self.high

    def __float__(self) -> float:
        return self.mean

    def __repr__(self) -> str:
        return f"Estimate(mean={self.mean:.6g}, low={self.low:.6g}, high={self.high:.6g})"


class Simulation:
    """The games played by `simulate`, as seen by player 0.

    A game that was `cut_off` might have gone any way. It widens the interval of each chance, and leaves no means.
    """

    def __init__(
        self,
        request: Request,
        record: Record,
        seed: int,
        max_steps: int,
        solution: Solution | None,
        replay: Callable[[Solution | None, Events], Record],
    ) -> None:
        self._replay, self._given = replay, dict[str, Record]()
        self._solution = solution  # if this process had to find it
        self._game, self._objective, self._record = request.game, request.objective, record
        self._free = set(range(self._game.players)) - set(request.strategies or ())
        self.games, self.cut_off = record.endings.total(), record.endings[CUT]
        self.seed, self.max_steps = seed, max_steps
        names = {name for (name, _, _), _, _ in record.totals}
        self.tallies = tuple(shown_tallies(names - {"payoff"}))
        verbs = {verb for verb, _, _ in record.endings}
        self._has_payoffs = "payoff" in names or "end" in verbs
        if self._has_payoffs and verbs & PAYS.keys():
            raise MixedEndings(f"{self._game.source}: {mixed_endings(self._game)}")
        if self._objective.name not in PAYS:
            self._check_tally(self._objective.name)

    def __repr__(self) -> str:
        cut = f", {self.cut_off:,} cut off after {self.max_steps:,} steps" if self.cut_off else ""
        return f"<Simulation of {self._game.name}: {self.games:,} games, seed {self.seed}{cut}>"

    def _repr_html_(self) -> str:
        return drawn_by("simulation_html", self)

    @property
    def win(self) -> Estimate:
        """The chance that player 0 wins."""
        return self._chance("win")

    @property
    def draw(self) -> Estimate:
        """The chance of a draw."""
        return self._chance("draw")

    @property
    def lose(self) -> Estimate:
        """The chance that player 0 loses."""
        return self._chance("lose")

    @property
    def endless(self) -> Estimate:
        """The chance that play never ends. No simulation can show that it is more than 0."""
        return Estimate(self.cut_off / self.games, 0.0, self._share(self.cut_off, self.games).high)

    @property
    def value(self) -> Estimate:
        """The mean of what is played for."""
        name, player = self._objective.name, min(self._record.deciders or self._free, default=0)
        if name in PAYS:
            return self._chance(name, player)
        if name == "payoff":
            return self._payoff(player if self._objective.minimize else 0)
        return self.expected(name)

    @property
    def payoffs(self) -> tuple[Estimate, ...]:
        """Each player's expected payoff."""
        return tuple(map(self._payoff, range(self._game.players)))

    def expected(self, name: str, *, given: str | None = None, player: int | None = None) -> Estimate:
        """The mean of a tally or "payoff": `given` an event, and over the steps with `player` on turn."""
        if name == "payoff" and given is None and player is None:
            return self._payoff(0)
        return self._mean(self._sample(name, 0, given, player))

    def variance(self, name: str, *, given: str | None = None, player: int | None = None) -> Estimate:
        """The variance of a tally or "payoff", with the arguments of `expected`."""
        sample, squares = self._sample(name, 0, given, player), Sample()
        mean, correction = _average(sample), Fraction(sample.total(), max(1, sample.total() - 1))
        for value, count in sample.items():
            squares[(value - mean) ** 2 * correction] += count
        found = self._mean(squares)
        return Estimate(found.mean, max(0.0, found.low), found.high)

    @property
    def _has_own_value(self) -> bool:
        """Whether the value says more than the chances and tallies do."""
        is_scored = any(name == "payoff" for (name, _, _), _, _ in self._record.totals)
        return self._objective.name == "payoff" and (is_scored or any(end[0] == "draw" for end in self._record.endings))

    def _summary(self) -> dict[str, Estimate]:
        """Every estimate that there is, by name."""
        found = {} if self._has_payoffs else {result: self._chance(result) for result in PAYS}
        shown = self.tallies[:-1] if self._game._is_simulation else self.tallies  # whose one step is the whole game
        if not self.cut_off:
            found = {"value": self.value} | found | {f"mean {name}": self.expected(name) for name in shown}
        return found

    def _chance(self, result: str, player: int = 0) -> Estimate:
        self._check_has_results(result)
        count = sum(games for finish, games in self._record.endings.items() if result_for(finish, player) == result)
        least = self._share(count, self.games)
        return Estimate(least.mean, least.low, self._share(count + self.cut_off, self.games).high)

    def _payoff(self, player: int) -> Estimate:
        if self._has_payoffs or self.cut_off == self.games:
            return self._mean(self._sample("payoff", player, None, None))

        def with_cut_off_paying(pay: int) -> Estimate:
            sample = _tabulated(self._record, lambda finish: PAYS.get(result_for(finish, player), pay), None)
            found = self._mean(sample) if PAYS["draw"] in sample else self._share(sample[1], self.games)
            return Estimate(found.mean, max(0.0, found.low), min(1.0, found.high))

        least, most = with_cut_off_paying(0), with_cut_off_paying(1)
        # As in a solution, endless play pays two players a half each, and others nothing.
        return Estimate((least.mean + most.mean) / 2 if self._game.players == 2 else least.mean, least.low, most.high)

    def _sample(self, name: str, player: int, given: str | None, mover: int | None) -> Sample:
        """A total in each game in which the `given` event held."""
        self._check_tally(name)
        event = None
        if given is not None and given not in list(PAYS):
            event, given = Events([given], self._game, self.tallies, self._has_payoffs), None
        elif given is not None:
            self._check_has_results(given)
        if mover is not None:
            self._game._check_player(mover)
        if self.cut_off:
            raise Unsupported(
                f"{self.cut_off:,} of {self.games:,} games were cut off after {self.max_steps:,} steps, so a mean of "
                f"{name!r} would be biased. If the games do end, raise max_steps= (--max-steps)."
            )
        record = self._record if event is None else self._record_given(event)
        if name == "payoff" and not self._has_payoffs:
            sample = _tabulated(
                record, lambda end: PAYS[result_for(end, player)] if mover in (None, end[2]) else 0, given
            )
        else:
            sample = _tabulated(record, lambda _: 0, given)
            wanted = name, player, mover if self._game.players > 1 else None
            for (total, finish, amount), games in record.totals.items():
                if total == wanted and given in (None, result_for(finish, 0)):
                    sample[amount] += games
                    sample[0] -= games
        if not sample.total():
            raise Unsupported(f"None of the {self.games:,} games ended in a {given}, so nothing can be given it.")
        return +sample

    def _record_given(self, event: Events) -> Record:
        (text,) = event.texts
        if text not in self._given:
            record = self._replay(self._solution, event)
            if record.endings + record.left_out != self._record.endings:
                raise Unsupported("The rules no longer play the same games, so simulate them again.")
            if not record.endings:
                raise Unsupported(f"{text!r} held in none of the {self.games:,} games, so nothing can be given it.")
            self._given[text] = record
        return self._given[text]

    def _share(self, count: int, games: int) -> Estimate:
        """Clopper and Pearson's interval, which holds at least 95% of the time for any chance."""
        from scipy.special import betaincinv

        if not self._record.has_chance:
            return Estimate(*[count / games] * 3)
        low = betaincinv(count, games - count + 1, _TAIL) if count else 0
        high = betaincinv(count + 1, games - count, 1 - _TAIL) if count < games else 1
        return Estimate(count / games, float(low), float(high))

    def _mean(self, sample: Sample) -> Estimate:
        """Student's interval, widened by what a few games as far off as any seen could add."""
        from scipy.special import stdtrit

        games, mean = sample.total(), _average(sample)
        try:
            if not self._record.has_chance:
                return Estimate(*[float(mean)] * 3)
            if games == 1:
                return Estimate(float(mean), -math.inf, math.inf)
            squares = math.fsum(float(value - mean) ** 2 * count for value, count in sample.items())
            spread = float(max(sample) - min(sample)) or max(1.0, abs(float(mean)))
        except OverflowError:
            raise Unsupported("The totals are too large for floats.") from None
        half = stdtrit(games - 1, 1 - _TAIL) * math.sqrt(squares / (games - 1) / games) + _UNSEEN * spread / games
        return Estimate(float(mean), float(mean - half), float(mean + half))

    def _check_tally(self, name: str) -> None:
        if name != "payoff" and name not in self.tallies and not mentions_tally(self._game, name):
            raise unknown("tally", name, [*self.tallies, "payoff"])

    def _check_has_results(self, result: str) -> None:
        if self._has_payoffs:
            raise Unsupported(f"{self._game.name} ends in payoffs, so it has no {result!r}. Ask for value or payoffs.")


def _tabulated(record: Record, value: Callable[[Finish], Number], given: str | None) -> Sample:
    sample = Sample()
    for finish, games in record.endings.items():
        if given in (None, result_for(finish, 0)):
            sample[value(finish)] += games
    return sample


def _average(sample: Sample) -> Fraction:
    return Fraction(sum(value * count for value, count in sample.items()), sample.total())
