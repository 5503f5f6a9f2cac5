"""Decide whether a game is solved in stages, and solve it so.

A compiled search of the whole graph begins, and is looked at as it grows. Stages take over once they would give the
same kind of answer sooner, or once the graph is too large for exact work. If they fail, the search carries on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from time import perf_counter
from typing import Any

import numpy as np

from zermelo.explore.chunks import Expander, Moves
from zermelo.explore.compiled import CompiledSearch
from zermelo.explore.limits import Limits
from zermelo.explore.merging.assembly import Part, passed_over
from zermelo.explore.merging.merger import Merger
from zermelo.explore.native import layout as at
from zermelo.explore.obstacles import CannotStage, Staged
from zermelo.graph.effects import Label
from zermelo.graph.graph import Origin
from zermelo.graph.keys import Key
from zermelo.rules.game import Game
from zermelo.solvers.problem import Problem
from zermelo.solvers.quantities import Objective
from zermelo.solvers.solved import Goal
from zermelo.stages.outline import Outline, Totals, goal_in
from zermelo.stages.search import Search
from zermelo.stages.shelf import Shelf
from zermelo.stages.solving import Layers
from zermelo.stages.steps import Blocks, StepWriter
from zermelo.stages.table import Packer, PositionTable
from zermelo.stages.values import Floats, Scores, ScoreTooLarge
from zermelo.support.progress import Report
from zermelo.support.threads import Threads
from zermelo.support.tuning import Context

_PATIENCE = 2_000  # passes without progress that a block may take, where there is no whole graph to turn to


@dataclass
class Stages:
    """A game solved in stages. `total` works out a problem whose choices are those of best play."""

    goal: Goal
    values: Scores | Floats
    has_points: bool
    total: Callable[[Problem, Report], Floats]
    layers: int


@dataclass
class Stager:
    """Watches the search from some `starts`."""

    game: Game
    merger: Merger
    starts: list[Key]
    objective: Objective
    exact: bool | None
    threads: int | None
    context: Context
    _next_look: float = 0
    _has_cycles: bool = False

    def __call__(self, search: CompiledSearch) -> None:
        tuning, registers = self.context.tuning, search.machine.registers
        if registers[at.EDGES] < self._next_look:
            return
        edges = registers[at.EDGES] + self._part_edges(search)(_moves_of(search))
        is_late = edges >= tuning.whole_edges
        if not is_late and (edges < tuning.staged_edges or self._parts(search)):
            self._next_look = min(
                1.25 * registers[at.EDGES], tuning.staged_edges if edges < tuning.staged_edges else math.inf
            )
            return
        self._next_look = math.inf if is_late else tuning.whole_edges
        try:
            if is_late or self._is_worth_it(search):
                raise Staged(self._solve(search, is_late))
        except CannotStage as obstacle:
            search.limits.effort.not_staged = str(obstacle)

    def _is_worth_it(self, search: CompiledSearch) -> bool:
        """Whether stages will be quicker than the whole graph, and give just the same kind of answer."""
        registers, stepper = search.machine.registers, search.stepper
        if (
            stepper.game is not self.game
            or stepper.uses_symmetry
            or not search.has_plain_keys
            or registers[at.EDGES] < self.context.tuning.edges_per_round * registers[at.LAYERS]
            or registers[at.BRANCHING] < 2  # with no choices, a factorisation may beat any sweeps
        ):
            return False
        moves = _moves_of(search)
        steps = StepWriter(search.labels.table, {}).write(moves, is_opposed=False)
        numbers, place = np.arange(len(moves.root), dtype=np.int32), np.zeros(len(search.machine) + 1, np.int32)
        self._has_cycles = Blocks([steps], numbers, place, np.zeros(1, np.int64)).has_cycles
        return not self._has_cycles if not registers[at.BRANCHING] & 1 else self._is_bounded(search.rounded, 0)

    def _is_bounded(self, rounded: bool, edges: int) -> bool:
        """Whether the whole graph of a game of chance would be solved in floats."""
        is_beyond = self._has_cycles or rounded or edges >= self.context.tuning.whole_edges
        return self.exact is False or (self.exact is None and is_beyond)

    def _parts(self, search: CompiledSearch) -> dict[int, Part]:
        return self.merger.parts if getattr(search.stepper.game, "jumps", None) else {}

    def _part_edges(self, search: CompiledSearch) -> Callable[[Moves], int]:
        """What counts the edges of the shared parts among some moves."""
        parts, labels, sizes = self._parts(search), search.labels.table, list[int]()

        def size(label: Label) -> int:
            return sum(len(part.target) for entry, part in parts.items() if label.effect.count(passed_over(entry)))

        def count(moves: Moves) -> int:
            sizes.extend(map(size, labels[len(sizes) :]))
            return int(np.array(sizes)[moves.label[moves.first[1:-1]]].sum())

        return count if parts else lambda _: 0

    def _solve(self, search: CompiledSearch, is_late: bool) -> Stages:
        game, tuning, began = self.game, self.context.tuning, perf_counter()
        parts, registers = self._parts(search), search.machine.registers
        if at.WEIGHTS in search.machine.arrays:
            raise CannotStage("its chances are new at most positions")
        self._goal(search, StepWriter(search.labels.table, parts), [], Totals(0, 0, registers[at.BRANCHING], False))
        expander, limits = Expander(search, game, tuning.edges_per_chunk), Limits(game, self.merger.max_positions)
        limits.effort = effort = search.limits.effort
        table = PositionTable(Packer(expander.heap, self.starts[0], len(game.fields) if expander.has_points else None))
        found = Search(expander, table, Shelf(tuning), limits, self._part_edges(search))
        with Threads(self.threads) as threads:
            try:
                found.run(self.starts, threads, self.context.report)
                expander.rest()
                effort.seconds, writer = perf_counter() - began, StepWriter(search.labels.table, parts)
                rounded = search.rounded or any(part.rounded for part in parts.values())
                branching = reduce(or_, (part.branching for part in parts.values()), found.branching)
                totals = Totals(found.edges, found.points, branching, rounded)
                goal = self._goal(search, writer, table, totals)
                if goal.graph.has_chance and not (is_late or self._is_bounded(rounded, found.edges)):
                    raise CannotStage("it may be small enough for exact answers")
                layers = Layers(found, writer, goal.is_opposed)
                patience = _PATIENCE if found.edges > tuning.whole_edges else 0
                values = best_values(goal, lambda each: layers.fill(each, threads, self.context.report), patience)
            except MemoryError:
                raise limits.refusal(table, "does not fit in memory", can_raise=False) from None
        totals = totals._replace(has_cycles=layers.has_cycles, can_stall=getattr(values, "can_stall", False))
        goal = self._goal(search, writer, table, totals)
        goal.graph.effort, effort.solving_seconds = effort, perf_counter() - began - effort.seconds
        search.machine.drop_graph()

        def total(problem: Problem, report: Report) -> Floats:
            assert isinstance(values, Floats)
            floats = values.of_total(problem, lambda _: np.zeros((len(table) + 1, 2)))
            with Threads(self.threads) as threads:
                layers.fill(floats, threads, report)
            return floats

        return Stages(goal, values, expander.has_points, total, len(found.layers))

    def _goal(self, search: CompiledSearch, writer: StepWriter, keys: Any, totals: Totals) -> Goal:
        outline = Outline(Origin.of(self.game), keys, writer.labels, search.stepper.tracks_players, totals)
        if outline.has_chance and self.exact:
            raise CannotStage("exact=True needs every move at once")
        return goal_in(outline, self.objective)


def best_values(goal: Goal, fill: Callable[[Any], None], patience: int) -> Scores | Floats:
    """Every position's value, given what works them out."""
    problem, ends = goal.problem(), len(goal.graph.keys) + 1
    if not any(effect.ends for _, effect in goal.graph.labels) or (
        goal.graph.has_chance and not any(problem.rewards[0])
    ):
        raise CannotStage("nothing in it is played for")
    if goal.graph.has_chance:
        floats = Floats.of_objective(problem, np.zeros((ends, 2)))
        floats.patience = patience
        fill(floats)
        floats.check()
        return floats
    try:
        fill(scores := Scores(goal, np.zeros(ends, np.int8)))
    except ScoreTooLarge:
        fill(scores := Scores(goal, np.zeros(ends, np.int64)))
    return scores


def _moves_of(search: CompiledSearch) -> Moves:
    """The moves from the positions that a search is done with, if it has no points."""
    arrays, (done, count, nodes) = search.machine.arrays, search.machine.registers[[at.CURSOR, at.COUNT, at.NODES]]
    if done < count and search.machine.registers[at.START]:
        nodes = arrays[at.ROOT][done]
    first = arrays[at.FIRST][: nodes + 1]
    shape = arrays[at.ROOT][:done], first, arrays[at.CHOOSER][:nodes], arrays[at.TARGET][: first[-1]]
    return Moves(*shape, arrays[at.LABEL][: first[-1]].astype(np.int32), ~np.arange(count, dtype=np.int32))
