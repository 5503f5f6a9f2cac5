"""Decide whether a game is solved in stages.

A compiled search of the whole graph begins, and is looked at as it grows. Stages take over once they would give the
same kind of answer sooner, or once the graph is too large for exact work. If they fail, the search carries on.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zermelo.explore.limits import Limits
from zermelo.model.compiled.listing import CompiledListing
from zermelo.model.marks import marked, passed_over
from zermelo.model.obstacles import CannotCompile, CannotStage, LongStep
from zermelo.stages.in_memory import solve_in_memory
from zermelo.stages.job import Job, Runner, Stages
from zermelo.stages.outline import Totals
from zermelo.stages.steps import Blocks, StepWriter, part_edges
from zermelo.support.progress import Report

# Solves a job in a store, given the search so far and whether that has met a cycle; or gives None, if it cannot.
InStore = Callable[[Job, CompiledListing, bool, Report], Stages | None]


@dataclass
class Stager:
    """Watches the search of a job's whole graph."""

    job: Job
    report: Report
    in_store: InStore | None = None
    _next_look: float = 0
    _has_cycles: bool = False

    def __call__(self, listing: CompiledListing, limits: Limits) -> Stages | None:
        """The game solved in stages, if the listing so far shows that to be better and the stages succeed."""
        job = replace(self.job, merges=listing.model.has_points)
        tuning, edges, labels = job.tuning, listing.edges, listing.model.labels.table
        if edges < self._next_look or not listing.explored:
            return None
        in_all = edges + (part_edges(labels, job.parts)(listing.moves_so_far()) if job.parts else 0)
        is_late = in_all >= tuning.whole_edges
        if not is_late and (job.parts or edges < tuning.staged_edges):
            self._next_look = 1.25 * edges if job.parts else tuning.staged_edges
            return None
        self._next_look = math.inf if is_late else tuning.whole_edges
        try:
            if not is_late:
                job = replace(job, lists_points=job.merges)
            if is_late or self._is_worth_it(job, listing):
                return self._solve(job, listing, limits)
        except CannotStage as obstacle:
            limits.effort.not_staged = str(obstacle)
        except CannotCompile as obstacle:  # the listing will meet it too, and go on as plain Python
            limits.effort.not_staged = str(obstacle).rstrip(".")
        return None

    def _is_worth_it(self, job: Job, listing: CompiledListing) -> bool:
        """Whether stages will be quicker than the whole graph, and give just the same kind of answer."""
        if (
            (job.merges and (self.in_store or job.game.stage))  # points have no stage, and no meaning in a store
            or listing.model.uses_symmetry
            or not listing.has_plain_keys
            or listing.edges < job.tuning.edges_per_round * listing.depth
            or listing.branching < 2  # with no choices, a factorisation may beat any sweeps
        ):
            return False
        moves = listing.moves_so_far()
        steps = StepWriter(listing.model.labels.table, job.is_opposed).write(moves)
        numbers = np.arange(len(moves.root), dtype=np.int32)
        self._has_cycles = Blocks([steps], numbers, len(listing.keys) + 1, np.zeros(1, np.int64)).has_cycles
        if not listing.branching & 1:
            return not self._has_cycles
        hoped_for = job.tuning.cyclic_edges + 1  # which is checked once all the positions are found
        return job.is_bounded(Totals(hoped_for, rounded=listing.model.rounded, has_cycles=self._has_cycles))

    def _solve(self, job: Job, listing: CompiledListing, limits: Limits) -> Stages:
        if listing.reads_weights:
            raise CannotStage("its chances are new at most positions")
        effects = [effect for _, effect in StepWriter(listing.model.labels.table, job.is_opposed, job.parts).labels]
        job.goal(effects, Totals(branching=listing.branching))
        job = replace(job, tabled=tuple(entry for entry in job.parts if _tables_pay(job, entry, listing)))
        if self.in_store and (stages := self.in_store(job, listing, self._has_cycles, self.report)):
            return stages
        try:
            stages = solve_in_memory(Runner(job, listing.model, limits), self._has_cycles, self.report)
        except LongStep:
            if job.parts or not job.merges:
                raise
            stages = solve_in_memory(
                Runner(replace(job, lists_points=True), listing.model, limits), self._has_cycles, self.report
            )
        listing.abandon()
        return stages


def _tables_pay(job: Job, entry: int, listing: CompiledListing) -> bool:
    """Whether enough positions would share each table of the cases after a shared part, to judge by the listing."""
    if (split := job.models.splits(job.tuning).get(entry)) is None:
        return False
    moves, tuning = listing.moves_so_far(), job.tuning
    shape = listing.model.labels.table, moves.first, moves.label, moves.root, len(moves.chooser)
    entered = np.flatnonzero(marked(passed_over(entry), *shape))[-tuning.table_sample :]
    states: list[Any] = [listing.keys[number][-1] for number in entered.tolist()]
    tables = len({tuple(state[index] for index in split.read) for state in states})
    ways = len(job.parts[entry].exits) * listing.edges / listing.explored
    return tuning.table_gain * tables * (ways + tuning.table_cost_ways) <= len(states) * ways
