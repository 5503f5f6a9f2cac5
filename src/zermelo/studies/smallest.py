"""The least value of a setting at which a test holds.

Every value is tried in order. Values of a field share a graph in batches, each aimed at a few times the size of the one
before. Large games of chance are solved in floats, and again exactly wherever floats cannot decide the test.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, Unsupported, ZermeloError
from zermelo.rules.game import Game
from zermelo.solution.queries import facts_of
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.studies.guarded import NeedsOwnGraph, TooClose, guard
from zermelo.studies.settings import Settings, moves_only_the_start, request_for, solve_together, with_settings
from zermelo.support.progress import reporting

VALUES_TRIED = 1_000

_SMALL = 1_000  # positions, up to which exact arithmetic costs next to nothing
_LARGE = 100_000  # positions, past which overshooting the answer costs more than one more batch does
_GROWTH = 4
_LARGEST_GUESS = 4_000_000  # positions, past which the limits that go by memory are the safer ones


def smallest(
    game: Game, name: str, until: Callable[[Solution], Any], *, start: int = 1, stop: int | None = None, **options: Any
) -> int | None:
    """The least whole value of a setting, from `start` to `stop` inclusive, whose solution satisfies `until`; or None.

    stop: by default, 1,000 values are tried.
    options: as for `solve`. The folder `store` gets a store for each value.
    """
    found = first_passing(game, name, until, start, stop, options)
    return None if found is None else found[0]


def first_passing(
    game: Game, name: str, until: Callable[[Solution], Any], start: int, stop: int | None, options: dict[str, Any]
) -> tuple[int, Solution] | None:
    """What `smallest` finds, with its solution."""
    request = request_for(game, options)
    if not isinstance(name, str) or not callable(until):
        raise SettingError('Give a setting and a test, as in smallest(game, "games", lambda s: s.win >= 0.75).')
    if not isinstance(start, Integral) or not isinstance(stop, Integral | None):
        raise SettingError(f"start and stop are whole numbers, not {start!r} and {stop!r}.")
    if holds_symbol(game(**{name: start}).parameters):
        raise Unsupported("smallest needs numbers, not symbols. For where two formulas meet, use break_even.")
    value, last = int(start), int(start) + VALUES_TRIED - 1 if stop is None else int(stop)
    search = _SettingSearch(replace(request, progress=False), name, until)
    with reporting(request.progress) as report:
        while value <= last:
            report(f"Trying {name}={value:,}")
            batch = search.next_batch(range(value, last + 1))
            found = search.first_in(batch)
            if found is not None:
                return found, batch[found]
            value += len(batch)
    return None


class _SettingSearch:
    def __init__(self, request: Request, name: str, until: Callable[[Solution], Any]) -> None:
        self.request, self.name, self.until = request, name, until
        self.shares = moves_only_the_start(request, name)
        self.size, self.positions = 1, 0  # of the next batch, and of the last one's graph
        self.tried = 0
        self.prefers_floats = self.expects_many = False
        self.may_compile = request.compile is None
        self.doubts = 0  # how often floats have failed to decide

    def next_batch(self, values: range) -> dict[int, Solution]:
        """The solutions at the first few values. Only a failure at the very first is an error."""
        exact = False if self.prefers_floats and self.request.exact is None else self.request.exact
        guess = 2 * _GROWTH * self.positions + 20 * _SMALL
        limit = min(guess, self.request.max_positions or guess) if guess < _LARGEST_GUESS else None
        while self.size > 1 and len(values) > 1:
            with suppress(ZermeloError):
                return self._noted(self._solve(values[: self.size], exact, limit))
            self.size = min(self.size, len(values[: self.size])) // 2
        return self._noted(self._alone(values[0], exact))

    def first_in(self, batch: dict[int, Solution]) -> int | None:
        """The first value of a batch that passes the test."""
        for value in batch:
            try:
                if self._passes(value, batch):
                    return value
            except ZermeloError as error:
                raise with_settings(error, {self.name: value}) from error.__cause__
        return None

    def _passes(self, value: int, batch: dict[int, Solution]) -> bool:
        verdict = self._verdict(value, batch, len(batch) > 1)
        if verdict is not None:
            return verdict
        self.doubts += 1
        facts = facts_of(batch[value])
        # With cycles an exact solve can take for ever, so it keeps to its budget unless the user insists.
        exact = None if facts.has_cycles or facts.rounded else True
        # A test that floats have failed more than once is likely to need all the rest exactly too.
        values = range(value, max(batch) + 1 if self.doubts > 2 else value + 1)
        try:
            batch.update(self._solve(values, exact))
        except ZermeloError:
            batch.update(self._solve(values[:1], exact))
        verdict = self._verdict(value, batch, len(values) > 1)
        if verdict is None and len(values) > 1:
            verdict = self._verdict_alone(value, batch, exact)
        if verdict is None:
            mend = "Write the game's floats as Fractions" if facts.rounded else "Pass exact=True (--exact) to wait"
            mend = "Write the game with finitely many positions" if facts.is_endless else mend
            raise Unsupported(
                "Floats cannot decide the test: an answer is within 1e-9 of what it is compared with, or is used in "
                f"more than arithmetic and comparisons. {mend}."
            )
        return verdict

    def _verdict(self, value: int, batch: dict[int, Solution], is_shared: bool) -> bool | None:
        """Whether the test holds, or None if that takes exact numbers."""
        try:
            return bool(self.until(guard(batch[value], is_shared)))
        except NeedsOwnGraph:
            self.shares, self.size = False, 1
            return self._verdict_alone(value, batch, self.request.exact)
        except TooClose:
            return None
        except ZermeloError:
            if is_shared:
                return self._verdict_alone(value, batch, self.request.exact)
            raise
        except (TypeError, AttributeError):
            # A ball lacks much that a fraction has. If the fault is the test's own, fractions will show it too.
            if batch[value].exact:
                raise
            return None

    def _verdict_alone(self, value: int, batch: dict[int, Solution], exact: bool | None) -> bool | None:
        batch.update(self._solve(range(value, value + 1), exact))
        return self._verdict(value, batch, False)

    def _solve(self, values: range, exact: bool | None, limit: int | None = None) -> dict[int, Solution]:
        request = replace(self.request, exact=exact, max_positions=limit or self.request.max_positions)
        rows: list[Settings] = [{self.name: value} for value in values]
        if self.expects_many and self.may_compile:
            # A graph that is going to be compiled gains nothing by starting in plain Python.
            try:
                return dict(zip(values, solve_together(replace(request, compile=True), rows), strict=True))
            except Unsupported:
                self.may_compile = False
        return dict(zip(values, solve_together(request, rows), strict=True))

    def _alone(self, value: int, exact: bool | None) -> dict[int, Solution]:
        try:
            return self._solve(range(value, value + 1), exact)
        except ZermeloError as error:
            raise with_settings(error, {self.name: value}) from error.__cause__

    def _noted(self, batch: dict[int, Solution]) -> dict[int, Solution]:
        """Plan the next batch, taking the positions to grow as a power of the number of values tried."""
        solution, earlier = next(iter(batch.values())), self.tried
        growth = solution.positions / max(self.positions, _SMALL)
        self.positions, self.tried = solution.positions, earlier + len(batch)
        if self.shares:
            exponent = math.log(growth, self.tried / earlier) if earlier and growth > 1 else 0
            aim = _GROWTH if self.positions < _LARGE else math.e
            self.size = max(1, min(2 * len(batch), round(self.tried * (aim ** (1 / max(1, exponent)) - 1))))
        facts = facts_of(solution)
        # Stored floats would be opened again just where they have failed to decide the test.
        self.prefers_floats = self.positions > _SMALL and facts.has_chance and self.request.store is None
        edges = (facts.edges or 0) * min(growth, _GROWTH)
        self.expects_many = self.shares and edges > self.request.tuning.compile_after_edges
        return batch
