"""The value of every position: whole-number scores without chance, and else floats with a bound on each error.

Arrays of values are indexed by *end*, which is what an edge leads to: 0 is the end of the game, and n + 1 position n.
"""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from flint import arb, fmpq

from zermelo.graph.effects import Label
from zermelo.model.obstacles import CannotStage
from zermelo.solvers.bounded.false_ties import EVERY_VALUE, plateaus
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.problem import Total
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.retrograde import GRADES
from zermelo.stages.native import backups, cycles, lanes
from zermelo.stages.native.calling import record, run
from zermelo.stages.outline import StagedGoal, Totals
from zermelo.stages.steps import Blocks, Runs
from zermelo.support.kernel import Array
from zermelo.support.native.pointers import LANES
from zermelo.support.threads import Threads
from zermelo.support.tuning import Tuning

_LARGEST, _SMALLEST = 1e100, 1e-280  # past these, floats might overflow or lose digits
_CHECKED_AT_ONCE = 1 << 16
_FEW_ROWS = 100_000  # a thread that needs fewer rows allocates double, so as to allocate less often
_FIRST_SLEEP, _LONGEST_SLEEP = 0.0002, 0.01  # seconds, of a thread that waits for others
_UNPROVEN = "floats cannot prove its values by sweeps"


class ByEnd(Protocol):
    """Values that can be looked up by end: those in an array, or those in the files of a store."""

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, ends: int | Array, /) -> Any: ...


def in_memory(values: ByEnd) -> Array:
    """The array of some values, for work that needs them all at once. A store's values must be looked up first."""
    assert isinstance(values, np.ndarray)
    return values


class Scores:
    """Exact values in a game without chance, in one byte each or, if that overflows, in eight.

    Where a winner hurries (`is_timed`), a win scores a large number less the steps to the end, a loss the negative of
    that, and a draw 0. Elsewhere a score is the value times `denominator`.
    """

    def __init__(self, goal: StagedGoal, scores: ByEnd) -> None:
        self.outline, self.scores = goal.outline, scores
        self._is_graded = goal.objective == OWN_PAYOFF and not self.outline.has_payoffs
        self.is_timed, self._is_wide = self._is_graded or goal.objective.plays_to_win, scores.dtype != np.int8
        effects, rewards = self.outline.effects, goal.rewards()[0]
        if self._is_graded:
            rewards = [GRADES[effect.results[0]] if effect.ends else 0 for effect in effects]
        self.denominator = math.lcm(*(reward.denominator for reward in rewards))
        scale = (1 << 40 if self._is_wide else 127) if self.is_timed else self.denominator
        if scale * max(map(abs, rewards)) > 1 << 60:
            raise CannotStage("its scores have too many digits")
        rows = [
            (int(reward * scale), -1 if effect.turn else 1, self.is_timed and effect.count("steps"))
            for reward, effect in zip(rewards, effects, strict=True)
        ]
        self.table = np.array(rows, np.int64)

    @property
    def held(self) -> Array:
        """The score of each end, where the scores are in memory."""
        return in_memory(self.scores)

    def relabelled(self, labels: list[Label], ends: Array | None = None) -> Scores:
        """These scores, for edges whose labels index `labels`. Given `ends`, only those, numbered in that order."""
        seen = copy.copy(self)
        seen.table = self.table[self.outline.indices(labels)]
        seen.scores = self.scores if ends is None else self.scores[ends]
        return seen

    def at(self, node: int, seat: int) -> fmpq:
        """The value at a node for the viewer in `seat`."""
        score = int(self.scores[node]) * (-1 if seat else 1)
        grade = (score > 0) - (score < 0)
        if self._is_graded and node:
            return fmpq(grade + (self.outline.players == 1), 2)
        return fmpq(grade if self.is_timed else score, self.denominator)

    def check(self) -> None:
        """Scores have no error to check."""

    def back_up(self, starts: Array, numbers: Array, nodes: int) -> Array | None:
        """Score positions in order. Gives the scores at the nodes of the last step, or None if a byte overflows."""
        at_nodes = np.empty(nodes, np.int64)
        if run(backups.score, self.held, self._is_wide, at_nodes, self.table, starts, numbers, len(starts)):
            return at_nodes
        if self._is_wide:
            raise CannotStage("its scores have too many digits")
        return None

    def solve(self, blocks: Blocks, threads: Threads, advance: Callable[[float], None]) -> Totals | None:
        """Score a layer whose positions lead to each other, with no cycle. Gives None if a byte overflows."""
        if blocks.has_cycles:
            raise CannotStage("play can go round with no chance on the way")
        for start in range(0, len(blocks.starts), _CHECKED_AT_ONCE):
            some = slice(start, start + _CHECKED_AT_ONCE)
            if self.back_up(blocks.starts[some], blocks.numbers[some], blocks.nodes) is None:
                return None
            advance(start / len(blocks.starts))
        return Totals()


class Column(NamedTuple):
    """A value and a bound on its error for each end of an edge, and a row of floats for each label."""

    pairs: ByEnd
    table: Array


class Floats:
    """The values of one total in a game of chance, in the last `own` of the `columns`.

    The first column is the objective, which decides the moves. Any columns between are lower moments that the total
    is worked out from. A total that differs between two seats has two columns, half the sum of their values and half
    the difference, so that each column depends only on itself and those before it.
    """

    def __init__(self, goal: StagedGoal, pairs: ByEnd, tuning: Tuning) -> None:
        """The objective's values."""
        rewards, self.outline, self._goal, self._tuning = goal.rewards()[0], goal.outline, goal, tuning
        self._has_graph = goal.outline.size <= tuning.whole_edges  # to fall back on
        self.patience = 0 if self._has_graph else tuning.sweep_patience  # extra passes without progress, for a block
        self._covered = np.zeros((0, 2))  # the values at which a total's error covers every tied option
        self._signs = np.where(self.outline.turn, -1, 1).astype(object)
        self.columns, self.own = [Column(pairs, _table(rewards, self._signs))], 1
        # Where rewards cannot cancel, small values keep their digits, so that long shots can be told apart.
        self._least = 1.0 if goal.is_opposed or min(rewards) < 0 < max(rewards) else 1e-15

    @property
    def held(self) -> Array:
        """The objective's value and error at each end, where those are in memory."""
        return in_memory(self.columns[0].pairs)

    @cached_property
    def doubted(self) -> Array:
        """The ranges of values at which a tie may be false. That is all of them, if the whole graph can settle ties."""
        if self._has_graph:
            return EVERY_VALUE
        ends, goal, tuning = [effect.ends for effect in self.outline.effects], self._goal, self._tuning
        pairs = self.columns[0].pairs
        sample = pairs[np.arange(1, len(pairs), 1 + len(pairs) // tuning.plateau_sample)]
        return plateaus(goal.rewards()[0], ends, goal.is_opposed, sample, tuning)

    def with_columns(self, columns: list[Column]) -> Floats:
        """A copy that has other columns."""
        other = copy.copy(self)
        other.columns = columns
        return other

    def of_total(self, wanted: Total) -> Floats:
        """A copy with empty columns added for a total under best play."""
        signs, count = self._signs, len(self._signs)
        if len(wanted.rewards) == 1:
            tables = [_table(wanted.rewards[0], *(each[0] for each, _ in wanted.carried), [1] * count)]
        else:
            rewards, halves = _halves(wanted.rewards), [_halves(each) for each, _ in wanted.carried]
            sums = [each for same, other in halves for each in (same, other * signs)]
            differences = [each for same, other in halves for each in (other, same * signs)]
            tables = [_table(rewards[0], *sums, [1] * count), _table(rewards[1], *differences, [0] * count, signs)]
        lower: Any = wanted.carried[-1][1] if wanted.carried else self
        ends = len(self.columns[0].pairs)
        total = self.with_columns([*lower.columns, *(Column(np.zeros((ends, 2)), each) for each in tables)])
        total.own, total._covered = len(tables), self.doubted
        return total

    def relabelled(self, labels: list[Label], ends: Array | None = None) -> Floats:
        """These values, for edges whose labels index `labels`. Given `ends`, only those, numbered in that order."""
        indices = self.outline.indices(labels)
        columns = [Column(pairs if ends is None else pairs[ends], table[indices]) for pairs, table in self.columns]
        weights = _floats([weight for weight, _ in labels])
        for column in columns:
            column.table[:, backups.WEIGHT] = weights
        return self.with_columns(columns)

    def at(self, node: int, seat: int) -> Any:
        """A ball that holds the value at a node for the viewer in `seat`."""
        *shared, own = (arb(*map(float, each.pairs[node])) for each in self.columns[-self.own :])
        return sum(shared, -own if seat else own)

    def check(self) -> None:
        """Raise `CannotStage` unless every error leaves half of the bound for what is worked out from it."""
        pairs = self.held
        for start in range(0, len(pairs), _CHECKED_AT_ONCE):
            value, error = pairs[start : start + _CHECKED_AT_ONCE].T
            if not (np.isfinite(value) & (error <= ERROR_BOUND / 2 * np.maximum(1, abs(value)))).all():
                raise CannotStage(_UNPROVEN)

    def back_up(self, starts: Array, numbers: Array, nodes: int) -> tuple[Array, Array]:
        """Fill in positions in order. Gives the values at the nodes of the last step, and the edges that it plays."""
        context, at_nodes, played = self.context(nodes)
        run(backups.back_up, context, starts, numbers, len(starts), *self.filled)
        return at_nodes, played

    def back_up_in_lanes(self, starts: Array, numbers: Array, nodes: int, shared_nodes: int) -> None:
        """Fill in positions that lead only to ones that are done, from steps into which no shared part was copied."""
        wide, own = self.context(LANES * shared_nodes), [self.context(nodes) for _ in range(LANES)]
        wide[1].fill(0)  # an idle lane works on whatever is there
        run(lanes.back_up, wide[0], record(*(each[0] for each in own)), starts, numbers, len(starts), *self.filled)

    def solve(self, blocks: Blocks, threads: Threads, advance: Callable[[float], None]) -> Totals:
        """Fill in a layer whose positions lead to each other, and say whether play can go round or stall there."""
        runs = blocks.runs()
        queue = record(*runs, len(runs.needs), 0, 0, 0, 0)
        count = min(threads.count, np.bincount(runs.needs).max())
        solvers = [_BlockSolver(self, blocks, runs, queue, threads.stop) for _ in range(count)]

        def look() -> None:
            advance((queue[cycles.SOLVED] + sum(each.progress() for each in solvers)) / len(blocks.starts))

        threads.watch(solvers, look)
        if queue[cycles.FAILED]:
            raise CannotStage(_UNPROVEN)
        return Totals(has_cycles=blocks.has_cycles, can_stall=any(each.context[cycles.CAN_STALL] for each in solvers))

    @property
    def filled(self) -> tuple[int, int]:
        """The first and the last of the columns that are to be filled in."""
        return len(self.columns) - self.own, len(self.columns) - 1

    def context(self, nodes: int) -> tuple[Array, Array, Array]:
        """The record that the kernels take, and the arrays in it that get one step's values and the edges it plays."""
        at_nodes, played = _aligned(len(self.columns), nodes, 2), np.empty(nodes, np.int64)
        words = [
            word
            for (pairs, table), own in zip(self.columns, at_nodes, strict=True)
            for word in (in_memory(pairs), own, table, table.strides[0])
        ]
        least = np.array(self._least).view(np.int64).item()
        return record(played, least, self._covered, len(self._covered), 0, 0, 0, *words), at_nodes, played


class _BlockSolver:
    """One thread's work on a layer in floats, and all the memory that the kernel uses for it."""

    def __init__(self, floats: Floats, blocks: Blocks, runs: Runs, queue: Array, stop: Array) -> None:
        self._floats, self._blocks, self._runs, self._queue = floats, blocks, runs, queue
        self._values, self._mass = floats.context(blocks.nodes), np.zeros(blocks.nodes)
        shape = blocks.starts, blocks.numbers, blocks.place, blocks.bounds, len(blocks.starts)
        self.context = record(*shape, stop, floats.patience, *[0] * 11, self._mass, 0, -1, 0)

    def __call__(self) -> None:
        context, awaited, seconds = self.context, -1, 0.0
        while run(cycles.solve_runs, context, self._values[0], self._queue, *self._floats.filled):
            if (size := int(self._runs.largest[context[cycles.RUN]])) > context[cycles.ROOM]:
                self._make_room(size)
                continue
            seconds = min(2 * seconds, _LONGEST_SLEEP) if awaited == context[cycles.RUN] else _FIRST_SLEEP
            awaited = context[cycles.RUN]
            time.sleep(seconds)

    def _make_room(self, size: int) -> None:
        size = max(size, min(2 * size, _FEW_ROWS))
        entries = min(self._blocks.edges, size * self._blocks.longest)
        ends, onto, factor = np.zeros(size + 1, np.int64), np.empty(entries, np.int32), np.empty(entries)
        self._rows: Any = ends, onto, factor, *np.zeros((3, size))
        self.context[cycles.ENDS : cycles.MASS], self.context[cycles.ROOM] = record(*self._rows), size

    def progress(self) -> float:
        """About how much of the block in hand is done, in positions."""
        scale, change = self.context.view(float)[[cycles.SCALE, cycles.CHANGE]]
        settled = min(0.9, math.log10(scale / change) / 16) if 0 < change < scale else 0
        return settled * self.context[cycles.SIZE]


def _aligned(*shape: int) -> Array:
    """An array of floats that begins at a line of the processor's cache, so that no vector lies across two lines."""
    room = np.empty(math.prod(shape) + 7)
    return room[-room.ctypes.data % 64 // 8 :][: len(room) - 7].reshape(shape)


def _halves(by_seat: list[list[Any]]) -> tuple[Array, Array]:
    first, second = (np.array(each, object) for each in by_seat)
    return (first + second) * Fraction(1, 2), (first - second) * Fraction(1, 2)


def _table(*columns: Any) -> Array:
    return np.column_stack([np.ones(len(columns[0])), *map(_floats, columns)])


def _floats(numbers: Any) -> Array:
    with suppress(OverflowError):
        floats = np.array([float(each) or (math.inf if each else 0) for each in numbers])
        if ((abs(floats) > _SMALLEST) & (abs(floats) < _LARGEST) | (floats == 0)).all():
            return floats
    raise CannotStage("a chance or a score is too large or too small for floats")
