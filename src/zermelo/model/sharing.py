"""Refuse rules to which it matters that a position holds one list, set or dict twice, as `[[0] * 3] * 3` does.

A position is a value, so the next step gets two lists, where a simulation would still have one. The two readings are
the same game if every way through the step goes alike under both, and likewise at each later position that still holds
something twice. A position also holds only a copy of a global's list, so rules that use `is` may not put one there.
"""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cached_property
from itertools import chain, repeat
from types import FunctionType, ModuleType
from typing import Any

from zermelo.errors import RulesError, ZermeloError
from zermelo.model.reading import known
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.tree import across_runs
from zermelo.rules.faults import located
from zermelo.rules.following import Ways
from zermelo.rules.frozen import containers_in, frozen, thawed, with_copies
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.lookout import LOOKOUT, SHARING
from zermelo.rules.running import follow
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.tuning import Tuning

_SHARED = type | ModuleType | Enum  # which no step makes


@contextmanager
def judging_shared(game: Game, tuning: Tuning, reach: Reach | None = None) -> Iterator[None]:
    """A context in which rules run. Raises `RulesError` at a position that the two readings may play differently."""
    trial = _Trial(game, tuning, reach)
    token = SHARING.set(trial.judge)
    try:
        if thawed(game.start) is not game.start:
            try:
                trial.judge(game, game._given_start())
            except RulesError as error:
                raise located(error, game, game.start, ()) from None
        yield
    finally:
        SHARING.reset(token)


class _Trial:
    def __init__(self, game: Game, tuning: Tuning, reach: Reach | None) -> None:
        self._game, self._runs_left, self._given_reach = game, tuning.state_trial_runs, reach
        self._tried: set[tuple[Game, Position, tuple[int, ...]]] = set()

    def judge(self, game: Game, position: Position) -> None:
        """`position` is as the rules gave it, before it is frozen."""
        game, reach = getattr(game, "real", game), self._reach
        found, others = containers_in(position := position[: len(game.fields)])
        for each in found if reach.tests_identity else ():
            if id(each) in reach.found and not reach.only_starts(game, each):
                raise RulesError(
                    f"{_holders(game, position, each)} {reach.found[id(each)].name}, a {type(each).__name__} from "
                    "outside the step, and the rules use `is`. The next step gets a copy, which `is` tells apart. "
                    "Compare with ==, or put a name or an index in the field."
                )
        if (shared := self._held_by(others, found)) is not None and self._may_tell:
            raise _refusal(game, position, shared)
        if _has_repeats(found) and self._may_tell and not self._plays_alike(game, position):
            counts = Counter(map(id, found))
            raise _refusal(game, position, next(each for each in found if counts[id(each)] > 1))

    def _held_by(self, objects: list[Any], containers: list[Any]) -> Any:
        """One of a position's containers that an object in it holds too, and will go on holding in place of a copy."""
        pending, seen, wanted = objects, set[int](), {*map(id, containers)} if objects else set()
        for each in pending:  # grows as it goes
            if id(each) in wanted:
                return each
            if not (
                known.is_atom(each) or id(each) in seen or id(each) in self._reach.objects or isinstance(each, _SHARED)
            ):
                seen.add(id(each))
                pending += each.__closure__ or () if isinstance(each, FunctionType) else gc.get_referents(each)
        return None

    @cached_property
    def _reach(self) -> Reach:
        return self._given_reach or Reach.of(self._game)

    @cached_property
    def _may_tell(self) -> bool:
        return self._reach.tests_identity or StateReading(self._reach).may_write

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
        """Whether one step is the same under both readings. Adds the positions that follow to `onward`."""
        if not _has_repeats(found := containers_in(position)[0]):
            return True
        places: dict[int, int] = {}
        pattern = tuple(places.setdefault(id(each), len(places)) for each in found)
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
    """All that a way shows, or None if it is too long; and how many options each event has."""
    ending, log, _ = follow(game, position, guide := Ways(chain(indices, repeat(0, MAX_EVENTS))))
    shown = ending and (across_runs([*map(tuple, guide.taken)]), ending, log)
    return shown, [len(each.options) for each in guide.taken]


def _has_repeats(containers: list[Any]) -> bool:
    return len(containers) > 1 and len({*map(id, containers)}) < len(containers)


def _holders(game: Game, position: Position, shared: Any) -> str:
    holds = [any(each is shared for each in containers_in(value)[0]) for value in position]
    names = [repr(name) for name, is_holder in zip(game.fields, holds, strict=True) if is_holder]
    return f"The fields {' and '.join(names)} hold" if len(names) > 1 else f"The field {names[0]} holds"


def _refusal(game: Game, position: Position, shared: Any) -> RulesError:
    return RulesError(
        f"{_holders(game, position, shared)} one and the same {type(shared).__name__}, {brief(shared)}, in two places. "
        "A position cannot record that the two are one, and the rules may go on to show it, as by changing one. Give "
        "each place its own copy, as in hand.copy() or [[0] * 3 for _ in range(3)]. If they are meant to be one, keep "
        "it in one place, and its index in the other."
    )
