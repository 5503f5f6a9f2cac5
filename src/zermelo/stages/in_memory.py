"""Solve a game in stages in one process, with one table of all its positions."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter

import numpy as np

from zermelo.graph.effects import Label
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.model.marks import RESUMED, marked
from zermelo.solvers.problem import Total
from zermelo.stages.job import Runner, Stages, unfilled
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.table import Numbers, as_array
from zermelo.stages.values import Floats
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.threads import Threads

_POSITIONS_IN_A_PIECE = 1 << 22


def solve_in_memory(runner: Runner, has_cycles: bool, report: Report) -> Stages:
    """Run both passes. `has_cycles` says that a cycle has already been met. May raise `CannotStage`."""
    job, effort, began = runner.job, runner.limits.effort, perf_counter()
    search = runner.search(MoveCache(job.tuning))
    table, positions = search.table, list[Array]()
    if job.lists_points:
        search.on_chunk = partial(_note_positions, positions, runner.compiled.labels.table)
    with Threads(job.threads) as threads:
        try:
            search.run(job.first_keys, threads, report)
            effort.seconds, totals = perf_counter() - began, runner.totals(search)
            effects = [effect for _, effect in runner.writer().labels]
            goal = job.goal(effects, totals, table)
            job.check_found(goal, has_cycles)
            layers = runner.layers(search)
            found = layers.fill(values := job.values(goal, unfilled(goal, len(table), False)), threads, report)
            if found is None:
                found = layers.fill(values := job.values(goal, unfilled(goal, len(table), True)), threads, report)
            assert found is not None
        except MemoryError:
            raise runner.limits.refusal(table, "does not fit in memory", can_raise=False) from None
    values.check()
    goal = job.goal(effects, totals.plus(found), table)
    if job.lists_points:
        goal.outline.list_points(np.concatenate(positions))
    goal.outline.effort, effort.solving_seconds = effort, perf_counter() - began - effort.seconds

    def total(wanted: Total, report: Report) -> Floats:
        assert isinstance(values, Floats)
        with Threads(job.threads) as threads:
            layers.fill(floats := values.of_total(wanted), threads, report)
        return floats

    def pieces() -> Iterator[tuple[Array, Array]]:
        for start in range(0, len(table), _POSITIONS_IN_A_PIECE):
            some = slice(start, start + _POSITIONS_IN_A_PIECE)
            yield table.rows[some], values.held[1:][some]

    return Stages(job, goal, values, total, runner.expander.objects, pieces)


def _note_positions(positions: list[Array], labels: list[Label], numbers: Numbers, moves: ChunkMoves) -> None:
    is_point = marked(RESUMED, labels, moves.first, moves.label, moves.root, len(moves.chooser))
    positions.append(as_array(numbers)[~is_point])
