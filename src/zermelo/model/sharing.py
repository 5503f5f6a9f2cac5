"""Refuse rules to which it matters that a position holds one list, set or dict twice, as `[[0] * 3] * 3` does.

A position is a value, so the next step gets two lists, where a simulation would still have one. The two readings are
the same game if every way through the step goes alike under both, and likewise at each later position that still holds
something twice.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from zermelo.errors import RulesError, ZermeloError
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.tree import across_runs
from zermelo.rules.faults import located
from zermelo.rules.following import Ways
from zermelo.rules.frozen import containers_in, frozen, held_twice, with_copies
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.lookout import LOOKOUT, SHARING
from zermelo.rules.running import follow
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.tuning import Tuning


@contextmanager
def judging_shared(game: Game, tuning: Tuning) -> Iterator[None]:
    """A context in which rules run. Raises `RulesError` at a position that the two readings may play differently."""
    trial = _Trial(game, tuning)
    token = SHARING.set(trial.judge)
    try:
        if (start := game._shared_start) is not None:
            try:
                trial.judge(game, start)
            except RulesError as error:
                raise located(error, game, game.start, ()) from None
        yield
    finally:
        SHARING.reset(token)


class _Trial:
    def __init__(self, game: Game, tuning: Tuning) -> None:
        self._game, self._runs_left = game, tuning.state_trial_runs
        self._tried: set[tuple[Game, Position, tuple[int, ...]]] = set()

    def judge(self, game: Game, position: Position) -> None:
        """`position` is as the rules gave it, and holds something twice."""
        game = getattr(game, "real", game)
        position = position[: len(game.fields)]
        if self._may_tell and not self._plays_alike(game, position):
            raise _refusal(game, position)

    @cached_property
    def _may_tell(self) -> bool:
        reach = Reach.of(self._game)
        return reach.tests_identity or StateReading(reach).may_write

    def _plays_alike(self, game: Game, start: Position) -> bool:
        pending, tokens = [start], (LOOKOUT.set(None), SHARING.set(None))
        try:
            with suppress(ZermeloError, TypeError, ValueError):  # the last two come from comparing arrays
                return all(self._steps_alike(game, position, pending) for position in pending)  # grows as it goes
            return False
        finally:
            LOOKOUT.reset(tokens[0])
            SHARING.reset(tokens[1])

    def _steps_alike(self, game: Game, position: Position, onward: list[Position]) -> bool:
        """Whether one step is the same under both readings. Adds the next positions that hold something twice."""
        places: dict[int, int] = {}
        pattern = tuple(places.setdefault(id(each), len(places)) for each in containers_in(position))
        if (key := (game, value := frozen(position), pattern)) in self._tried:
            return True
        self._tried.add(key)
        pending: list[tuple[int, ...]] = [()]
        while pending:
            indices = pending.pop()
            self._runs_left -= 1
            SHARING.set(None)
            as_two, widths = _run(game, value, indices)
            SHARING.set(lambda _, following: onward.append(following))
            as_one, _ = _run(game, with_copies(position, {}), indices)
            if as_one is None or as_one != as_two or len(pending) > self._runs_left:
                return False
            for depth in range(len(indices), len(widths)):
                pending += [(*indices, *[0] * (depth - len(indices)), index) for index in range(1, widths[depth])]
        return True


def _run(game: Game, position: Position, indices: tuple[int, ...]) -> tuple[Any, list[int]]:
    """All that a way shows, or None if it is too long; and how many options each event has. Later events go first."""
    ending, log, _ = follow(game, position, guide := Ways(chain(indices, repeat(0, MAX_EVENTS))))
    shown = ending and (across_runs([*map(tuple, guide.taken)]), ending, log)
    return shown, [len(each.options) for each in guide.taken]


def _refusal(game: Game, position: Position) -> RulesError:
    shared = held_twice(position)
    holds = [any(each is shared for each in containers_in(value)) for value in position]
    names = [repr(name) for name, is_holder in zip(game.fields, holds, strict=True) if is_holder]
    holders = f"The fields {' and '.join(names)} hold" if len(names) > 1 else f"The field {names[0]} holds, twice,"
    return RulesError(
        f"{holders} one and the same {type(shared).__name__}, {brief(shared)}, which the rules may go on to change. "
        "A simulation would see that change in both places, but a position cannot record that the two are one. Give "
        "each place its own copy, as in hand.copy() or [[0] * 3 for _ in range(3)]. If they are meant to be one, keep "
        "it in one place, and its index in the other."
    )
