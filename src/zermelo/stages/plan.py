"""Decide whether a game is solved in stages.

A compiled search of the whole graph begins, and is looked at as it grows. Stages take over once they would give the
same kind of answer sooner, or once the graph is too large for exact work. If they fail, the search carries on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.model.compiled.listing import CompiledSearch
from zermelo.model.compiled.machine import layout as at
from zermelo.model.obstacles import CannotStage, LongStep, Staged
from zermelo.stages.in_memory import solve_in_memory
from zermelo.stages.job import Job, Runner, Stages
from zermelo.stages.outline import Totals
from zermelo.stages.steps import Blocks, StepWriter, part_edges
from zermelo.support.progress import Report

# Solves a job in a store, given the search so far and whether that has met a cycle; or gives None, if it cannot.
InStore = Callable[[Job, CompiledSearch, bool, Report], Stages | None]


@dataclass
class Stager:
    """Watches the search of a job's whole graph."""

    job: Job
    report: Report
    in_store: InStore | None = None
    _next_look: float = 0
    _has_cycles: bool = False

    def __call__(self, search: CompiledSearch) -> None:
        job = replace(self.job, merges=search.stepper.game is not self.job.game)
        tuning, edges = job.tuning, int(search.machine.registers[at.EDGES])
        if edges < self._next_look or not search.machine.registers[at.CURSOR]:
            return
        in_all = edges + (part_edges(search.labels.table, job.parts)(_moves_of(search)) if job.parts else 0)
        is_late = in_all >= tuning.whole_edges
        if not is_late and (job.parts or edges < tuning.staged_edges):
            self._next_look = 1.25 * edges if job.parts else tuning.staged_edges
            return
        self._next_look = math.inf if is_late else tuning.whole_edges
        try:
            if not is_late:
                job = replace(job, lists_points=job.merges)
            if is_late or self._is_worth_it(job, search):
                raise Staged(self._solve(job, search))
        except CannotStage as obstacle:
            search.limits.effort.not_staged = str(obstacle)

    def _is_worth_it(self, job: Job, search: CompiledSearch) -> bool:
        """Whether stages will be quicker than the whole graph, and give just the same kind of answer."""
        registers = search.machine.registers
        if (
            (job.merges and (self.in_store or job.game.stage))  # points have no stage, and no meaning in a store
            or search.stepper.uses_symmetry
            or not search.has_plain_keys
            or registers[at.EDGES] < job.tuning.edges_per_round * registers[at.LAYERS]
            or registers[at.BRANCHING] < 2  # with no choices, a factorisation may beat any sweeps
        ):
            return False
        moves = _moves_of(search)
        steps = StepWriter(search.labels.table, {}).write(moves, is_opposed=False)
        numbers = np.arange(len(moves.root), dtype=np.int32)
        self._has_cycles = Blocks([steps], numbers, len(search.machine) + 1, np.zeros(1, np.int64)).has_cycles
        if not registers[at.BRANCHING] & 1:
            return not self._has_cycles
        hoped_for = job.tuning.cyclic_edges + 1  # which is checked once all the positions are found
        return job.is_bounded(Totals(hoped_for, rounded=search.rounded, has_cycles=self._has_cycles))

    def _solve(self, job: Job, search: CompiledSearch) -> Stages:
        if at.WEIGHTS in search.machine.arrays:
            raise CannotStage("its chances are new at most positions")
        effects = [effect for _, effect in StepWriter(search.labels.table, job.parts).labels]
        job.goal((), effects, Totals(branching=int(search.machine.registers[at.BRANCHING])))
        if self.in_store and (stages := self.in_store(job, search, self._has_cycles, self.report)):
            return stages
        try:
            stages = solve_in_memory(Runner(job, search), self._has_cycles, self.report)
        except LongStep:
            if job.parts or not job.merges:
                raise
            stages = solve_in_memory(Runner(replace(job, lists_points=True), search), self._has_cycles, self.report)
        search.machine.drop_graph()
        return stages


def _moves_of(search: CompiledSearch) -> ChunkMoves:
    """The moves from the positions that a search is done with. Its points, if any, are taken for positions."""
    arrays, (done, count, nodes) = search.machine.arrays, search.machine.registers[[at.CURSOR, at.COUNT, at.NODES]]
    if done < count and search.machine.registers[at.START]:
        nodes = arrays[at.ROOT][done]
    first = arrays[at.FIRST][: nodes + 1]
    shape = arrays[at.ROOT][:done], first, arrays[at.CHOOSER][:nodes], arrays[at.TARGET][: first[-1]]
    return ChunkMoves(*shape, arrays[at.LABEL][: first[-1]].astype(np.int32), ~np.arange(count, dtype=np.int32))
