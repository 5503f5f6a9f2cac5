"""The value of every position: whole-number scores without chance, and else floats with a bound on each error."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from zermelo.explore.obstacles import CannotStage
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.problem import Problem
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.retrograde import GRADES
from zermelo.solvers.solved import Goal
from zermelo.stages.native import backups, cycles
from zermelo.stages.native.calling import record, run
from zermelo.stages.steps import Blocks, Steps
from zermelo.support.kernel import Array
from zermelo.support.threads import Threads

_LARGEST, _SMALLEST = 1e100, 1e-280  # past these, floats might overflow or lose digits
_CHECKED_AT_ONCE = 1 << 20
_UNPROVEN = "floats cannot prove its values by sweeps"


class ScoreTooLarge(Exception):
    """A score does not fit in a byte."""


class Scores:
    """Exact values for each end of an edge. Where play is timed, a score is the grade times `far`, less the steps."""

    def __init__(self, goal: Goal, scores: Array, denominator: int = 1) -> None:
        graph, self.goal, self.scores = goal.graph, goal, scores
        self._is_graded = goal.objective == OWN_PAYOFF and not graph.has_payoffs
        self.is_timed, self._is_wide = self._is_graded or goal.objective.plays_to_win, scores.dtype != np.int8
        effects, rewards = [effect for _, effect in graph.labels], goal.problem().rewards[0]
        if self._is_graded:
            rewards = [GRADES[effect.results[0]] if effect.ends else 0 for effect in effects]
        self.denominator = math.lcm(denominator, *(reward.denominator for reward in rewards))  # type: ignore[union-attr]
        scale = (1 << 40 if self._is_wide else 127) if self.is_timed else self.denominator
        if scale * max(map(abs, rewards)) > 1 << 60:
            raise CannotStage("its scores have too many digits")
        rows = [
            (int(reward * scale), -1 if effect.turn else 1, self.is_timed and effect.count("steps"))
            for reward, effect in zip(rewards, effects, strict=True)
        ]
        self.table = np.array(rows, np.int64)

    def at(self, node: int, seat: int) -> fmpq:
        """The value at a node for the viewer in `seat`."""
        score = int(self.scores[node]) * (-1 if seat else 1)
        grade = (score > 0) - (score < 0)
        if self._is_graded and node:
            return fmpq(grade + (self.goal.graph.players == 1), 2)
        return fmpq(grade if self.is_timed else score, self.denominator)

    def back_up(self, starts: Array, numbers: Array, nodes: int) -> Array:
        """Score positions that lead only to earlier ones, or to ones that are done. Gives the last one's nodes."""
        at_nodes = np.empty(nodes, np.int64)
        if not run(backups.score, self.scores, self._is_wide, at_nodes, self.table, starts, numbers, len(starts)):
            raise CannotStage("its scores have too many digits") if self._is_wide else ScoreTooLarge
        return at_nodes

    def solve(self, blocks: Blocks, threads: Threads, advance: Callable[[float], None]) -> None:
        """Score a layer whose positions lead to each other."""
        if blocks.has_cycles:
            raise CannotStage("play can go round with no chance on the way")
        for start in range(0, len(blocks.starts), _CHECKED_AT_ONCE):
            some = slice(start, start + _CHECKED_AT_ONCE)
            self.back_up(blocks.starts[some], blocks.numbers[some], blocks.nodes)
            advance(start / len(blocks.starts))


class Column(NamedTuple):
    """A value and a bound on its error for each end of an edge, and a row of floats for each label."""

    pairs: Array
    table: Array


class Floats:
    """One problem's values, in the last `own` columns. The first column is the objective, and any between are carried.

    Two seats have two columns, half the sum of their values and half the difference, so that each depends only on
    itself and those before it.
    """

    around: Floats  # in a window, the same at the positions that it leads to
    patience = 0  # how many passes without progress a block may take, beyond a few

    def __init__(self, columns: list[Column], own: int) -> None:
        self.columns, self.own, self.can_stall = columns, own, False
        rewards = columns[0].table[:, backups.REWARD]
        # Where rewards cannot cancel, small values keep their digits, so that long shots can be told apart.
        cancels = rewards.min() < 0 < rewards.max() or (columns[0].table[:, backups.FACTORS] < 0).any()
        self.least = 1.0 if cancels else 1e-15

    @staticmethod
    def of_objective(problem: Problem, pairs: Array) -> Floats:
        """Best play's values, which are to be filled in."""
        return Floats([Column(pairs, _table(problem, problem.rewards[0], _signs(problem)))], 1)

    def of_total(self, problem: Problem, pairs: Callable[[int], Array]) -> Floats:
        """The same for a total under that play. `pairs` gives the array for each new column's index."""
        columns = problem.carried[-1][1].columns if problem.carried else self.columns[:1]  # type: ignore[attr-defined]
        signs, count = _signs(problem), len(problem.graph.labels)
        if problem.seats == 1:
            tables = [_table(problem, problem.rewards[0], *(each[0] for each, _ in problem.carried), [1] * count)]
        else:
            halves = [_halves(each) for each, _ in problem.carried]
            rewards = _halves(problem.rewards)
            sums = [each for same, other in halves for each in (same, other * signs)]
            differences = [each for same, other in halves for each in (other, same * signs)]
            tables = [
                _table(problem, rewards[0], *sums, [1] * count),
                _table(problem, rewards[1], *differences, [0] * count, signs),
            ]
        total = Floats(
            [*columns, *(Column(pairs(len(columns) + at), each) for at, each in enumerate(tables))], len(tables)
        )
        total.least, total.patience = self.least, self.patience
        return total

    def at(self, node: int, seat: int) -> Any:
        """A ball that holds the value at a node for the viewer in `seat`."""
        *shared, own = (arb(*map(float, each.pairs[node])) for each in self.columns[-self.own :])
        return sum(shared, -own if seat else own)

    def check(self) -> None:
        """Raise `CannotStage` unless every error leaves half of the bound for what is worked out from it."""
        pairs = self.columns[0].pairs
        for start in range(0, len(pairs), _CHECKED_AT_ONCE):
            value, error = pairs[start : start + _CHECKED_AT_ONCE].T
            if not (np.isfinite(value) & (error <= ERROR_BOUND / 2 * np.maximum(1, abs(value)))).all():
                raise CannotStage(_UNPROVEN)

    def back_up(self, starts: Array, numbers: Array, nodes: int) -> tuple[Array, Array]:
        """Fill in positions that lead only to ones that are done. Gives the last one's nodes, and its edges played."""
        context, at_nodes, played = self._context(nodes)
        run(backups.back_up, context, starts, numbers, len(starts), *self._filled)
        return at_nodes, played

    def solve(self, blocks: Blocks, threads: Threads, advance: Callable[[float], None]) -> None:
        """Fill in a layer whose positions lead to each other."""
        values, *_scratch = self._context(blocks.nodes)
        size = int(np.diff(blocks.bounds).max())
        room = blocks.edges if 8 * size > len(blocks.starts) else min(blocks.edges, size * _longest(blocks.parts))
        rows = np.zeros(size + 1, np.int64), np.empty(room, np.int32), np.empty(room), *np.zeros((3, size))
        shape = blocks.starts, blocks.numbers, blocks.place, blocks.bounds, len(blocks.bounds) - 1
        mass = np.zeros(blocks.nodes)
        context = record(*shape, threads.stop, self.patience, 0, 0, 0, 0, self.can_stall, *rows, mass)

        def look() -> None:
            scale, change = context.view(float)[[cycles.SCALE, cycles.CHANGE]]
            settled = min(0.9, math.log10(scale / change) / 16) if 0 < change < scale else 0
            advance((context[cycles.LOW] + settled * context[cycles.SIZE]) / len(blocks.starts))

        def work(held: Any = (rows, mass, _scratch, blocks)) -> int:  # which must outlive an interrupted caller
            return run(cycles.solve_blocks, context, values, *self._filled)

        if not threads.watch(work, look):
            raise CannotStage(_UNPROVEN)
        self.can_stall = bool(context[cycles.CAN_STALL])

    @property
    def _filled(self) -> tuple[int, int]:
        return len(self.columns) - self.own, len(self.columns) - 1

    def _context(self, nodes: int) -> tuple[Array, Array, Array]:
        at_nodes, played = np.empty((len(self.columns), nodes, 2)), np.empty(nodes, np.int64)
        words = [
            word
            for (pairs, table), own in zip(self.columns, at_nodes, strict=True)
            for word in (pairs, own, table, table.strides[0])
        ]
        return record(played, np.array(self.least).view(np.int64).item(), *words), at_nodes, played


def _longest(parts: list[Steps]) -> int:
    """The most edges in one step."""
    return max(int(np.diff(each.starts, append=each.starts[0] + each.edges.nbytes).max()) for each in parts) // 8


def _signs(problem: Problem) -> Array:
    return np.where(problem.graph.turn, -1, 1).astype(object)


def _halves(by_seat: list[list[Any]]) -> tuple[Array, Array]:
    first, second = (np.array(each, object) for each in by_seat)
    return (first + second) * Fraction(1, 2), (first - second) * Fraction(1, 2)


def _table(problem: Problem, *columns: Any) -> Array:
    numbers = [[weight for weight, _ in problem.graph.labels], *columns]
    if not all(_SMALLEST < abs(each) < _LARGEST for column in numbers for each in set(column) if each):
        raise CannotStage("a chance or a score is too large or too small for floats")
    return np.array(numbers, object).T.astype(float, order="C")
