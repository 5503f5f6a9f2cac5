"""Test the solution's word that two ways through a step have come to the same point.

The checker knows nothing of variables or of which are live. It runs the rules as they were written along both ways,
goes on with the same seeded events, and requires the same offers, scores and ending.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from zermelo.rules.game import Position, brief
from zermelo.rules.lotteries import Lottery
from zermelo.rules.running import run_step
from zermelo.rules.strategies import FixedStrategies, events_seen
from zermelo.rules.turn import EVERYTHING, Log, Turn
from zermelo.verify.claims import Claims, Refuted, Within

NOBODY = -1
_TRIALS_IN_ALL, _MOST_TRIALS_EACH, _EVENTS_TRIED = 10_000, 40, 100


class Scripted(Turn):
    """Runs a step from its start, and along the way to a point if it is given one."""

    def __init__(self, claims: Claims) -> None:
        super().__init__(claims.game)
        self.claims, self.fixed = claims, FixedStrategies(claims.game, claims.strategies)
        self.fixed.live = claims.live or self.fixed.live

    def begin(self, place: Position, player: int) -> None:
        """Get ready to play from a place."""
        self.place, self.position, self.player = place, tuple(place), player
        self.script = place.path if isinstance(place, Within) else ()
        self._decisions: list[tuple[int, int, Any]] = []
        self._behind = 0

    def log(self) -> Log:
        """What was scored and counted since the point."""
        return self._log[self._behind :]

    def fixed_play(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Lottery | None:
        """What a chooser plays, if their strategy is fixed."""
        if (chooser := (self.player + seat) % self._players) not in self.fixed.by_player:
            return None
        return self.fixed.ask(
            chooser, self.position, options, events_seen(self._events, self._decisions, seat, seeing), seeing
        )


class _Enough(BaseException):
    """Leaves the rules, which may go on for ever."""


class _Trial(Scripted):
    def transcript(self, place: Within, player: int, seed: int) -> list[Any]:
        """All that the rules do from a point on, along a seeded way."""
        self._random, self._heard = Random(seed), list[Any]()
        self.begin(place, player)
        with suppress(_Enough):
            self._heard.append(run_step(self, self.position))
        return [*self._heard, self.log()]

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Any, ...]) -> Any:
        return self._take(outcomes, chances, NOBODY, EVERYTHING)

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        option = self._take(options, None, seat, seeing)
        self._decisions.append((len(self._events) - 1, seat, seeing))
        return option

    def _take(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> Any:
        depth = len(self._events) - len(self.script)
        if not depth and isinstance(self.place, Within):
            self._behind = len(self._log)
        index = self.script[depth] if depth < 0 else self._pick(depth, options, chances, seat, seeing)
        self._events.append(options[index])
        return options[index]

    def _pick(self, depth: int, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> int:
        if depth == _EVENTS_TRIED:
            raise _Enough
        lottery = self.fixed_play(options, seat, seeing) if chances is None else None
        self._heard.append((seat, chances, lottery, len(self.log()), options))
        return self._random.choice(lottery.outcomes if lottery else range(len(options)))


def check_merges(claims: Claims, merges: list[tuple[Within, Within, int]], report: Callable[[str], None]) -> int:
    """Raise `Refuted` if a way plays unlike the first that was found to its point. Returns the number of trials."""
    trial, each = _Trial(claims), max(1, min(_MOST_TRIALS_EACH, _TRIALS_IN_ALL // (len(merges) or 1)))
    for number, (first, other, player) in enumerate(merges):
        if number % 1_000 == 999:
            report(f"Checking: {number + 1:,} merged ways")
        for seed in range(number * each, (number + 1) * each):
            one, events = trial.transcript(first, player, seed), trial._events
            two = trial.transcript(other, player, seed)
            if len(one) != len(two) or not all(map(_is_same, one, two)):
                describe = claims.game.describe
                raise Refuted(
                    f"The solution fails its check: it merges the events {brief(events[: len(first.path)])} from "
                    f"{describe(first)} with {brief(trial._events[: len(other.path)])} from {describe(other)}, "
                    f"but they play differently when {brief(events[len(first.path) :])} follow."
                )
    return each * len(merges)


def _is_same(one: Any, other: Any) -> bool:
    """Objects that each run makes anew are unequal, so they are compared as text without their addresses."""
    with suppress(ValueError):  # arrays have no one truth
        if one == other:
            return True
    return re.sub("0x[0-9a-fA-F]+", "", repr(one)) == re.sub("0x[0-9a-fA-F]+", "", repr(other))
