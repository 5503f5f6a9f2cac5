"""Test that a game with points among its positions plays as the rules that were written, along seeded events."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

from zermelo.rules.at_once import is_midway
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.running import run_step
from zermelo.rules.turn import Log, Turn
from zermelo.verify.claims import Refuted

_EVENTS_TRIED = 200


class _Enough(BaseException):
    """Leaves the rules, which may go on for ever."""


class _Trial(Turn):
    def transcript(self, position: Position | None, seed: int, fields: int) -> list[Any]:
        """Every offer and event of one play, and what each whole step scores and ends in."""
        self._random, self._heard = Random(seed), list[Any]()
        log: Log = ()
        with suppress(_Enough):
            while position is not None:
                verb, seat, position = run_step(self, position)
                log += self._log
                if not is_midway(position):
                    self._hear((verb, seat, position and position[:fields], log))
                    log = ()
        return self._heard

    def _hear(self, what: Any) -> None:
        if len(self._heard) == _EVENTS_TRIED:
            raise _Enough
        self._heard.append(what)

    def _happen(self, outcomes: tuple[Any, ...], chances: Any) -> Any:
        self._hear((len(outcomes), chances))
        self._events.append(self._random.choice(outcomes))
        return self._events[-1]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        return self._happen(options, seat)

    def _at_once(self, options: Sequence[tuple[Any, ...]], seeing: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([self._happen(own, "at once") for own in options])


def check_plays_alike(real: Game, merged: Game, start: Position, plays: int) -> None:
    """Raise `Refuted` if the two differ in some play from a position of the real game."""
    for seed in range(plays):
        one = (trial := _Trial(real)).transcript(start, seed, len(start))
        if one != _Trial(merged).transcript((*start, None), seed, len(start)):
            raise Refuted(
                f"The solution fails its check: where its ways are merged, {real.name} plays differently along "
                f"{brief(trial._events)}."
            )
