"""What the staged solver is asked, the compiled rules that it works with, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zermelo.explore.limits import Limits, limits_for
from zermelo.graph.effects import Effect
from zermelo.graph.graph import Origin
from zermelo.graph.keys import Key, Keys, ListedKeys
from zermelo.model import compile_model
from zermelo.model.compiled.chunks import ChunkMoves, Expander
from zermelo.model.compiled.model import CompiledModel
from zermelo.model.compiled.packer import Packer
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotStage
from zermelo.model.points.parts import Part
from zermelo.rules.game import Game
from zermelo.solvers.problem import Total
from zermelo.solvers.quantities import Objective
from zermelo.stages.outline import StagedGoal, StagedOutline, Totals
from zermelo.stages.search import Search
from zermelo.stages.shelf import Shelf
from zermelo.stages.solving import Layers
from zermelo.stages.steps import StepWriter, part_edges
from zermelo.stages.table import PositionTable
from zermelo.stages.values import Floats, Scores
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.tuning import Tuning

_PATIENCE = 2_000  # passes without progress that a block may take, where there is no whole graph to turn to


@dataclass(frozen=True)
class Job:
    """A game from some `starts`, whose keys end in the player on turn if players are tracked."""

    game: Game
    models: Models
    starts: list[Key]
    objective: Objective
    exact: bool | None
    max_positions: int | None
    threads: int | None
    tuning: Tuning
    merges: bool = False  # whether its steps have points
    lists_points: bool = False  # whether those are kept as positions are, as they must be where a step goes round

    @property
    def parts(self) -> dict[int, Part]:
        """Those that all its steps share."""
        return self.models.parts if self.merges else {}

    @property
    def first_keys(self) -> list[Key]:
        """The starts, as the table holds them."""
        gap = len(self.game.fields)
        return [(*key[:gap], None, *key[gap:]) for key in self.starts] if self.lists_points else self.starts

    def packer(self, heap: Any) -> Packer:
        """What packs its positions, given a heap or the objects for one."""
        gap = len(self.game.fields) if self.merges and not self.lists_points else None
        return Packer(heap, self.first_keys[0], gap)

    def goal(self, keys: Keys | tuple[()], effects: Iterable[Effect], totals: Totals) -> StagedGoal:
        """The job's objective in a game with these keys, effects and totals. May raise `CannotStage`."""
        tracks = len(self.starts[0]) > len(self.game.fields)
        outline = StagedOutline(Origin.of(self.game), keys or ListedKeys(()), effects, tracks, totals)
        return StagedGoal(outline, self.objective, self.exact)

    def is_bounded(self, totals: Totals) -> bool:
        """Whether the whole graph of a game of chance would be solved in floats too."""
        most = self.tuning.cyclic_edges if totals.has_cycles else self.tuning.whole_edges
        is_beyond = totals.rounded or totals.edges > min(most, self.tuning.whole_edges)
        return self.exact is False or (self.exact is None and is_beyond)

    def check_found(self, goal: StagedGoal, has_cycles: bool) -> None:
        """Raise `CannotStage` if the whole graph is the better way for a game whose positions have all been found."""
        outline = goal.outline
        if outline.has_chance and not self.is_bounded(outline.totals._replace(has_cycles=has_cycles)):
            raise CannotStage("it may be small enough for exact answers")
        if not any(each.ends for each in outline.effects) or (outline.has_chance and not any(goal.rewards()[0])):
            raise CannotStage("nothing in it is played for")

    def values(self, goal: StagedGoal, held: Array) -> Scores | Floats:
        """Best play's values in an array."""
        patience = _PATIENCE if goal.outline.size > self.tuning.whole_edges else 0
        return Floats(goal, held, patience) if goal.outline.has_chance else Scores(goal, held)


def unfilled(goal: StagedGoal, positions: int, is_wide: bool) -> Array:
    """An array for the values of the end and of so many positions."""
    if goal.outline.has_chance:
        return np.zeros((positions + 1, 2))
    return np.zeros(positions + 1, np.int64 if is_wide else np.int8)


class Runner:
    """A job's compiled rules, ready for chunks of positions."""

    def __init__(self, job: Job, compiled: CompiledModel, limits: Limits) -> None:
        self.job, self.compiled, game = job, compiled, compiled.game if job.lists_points else job.game
        self.expander = Expander(compiled, game, limits.check_growth)
        self.packer, self.limits = job.packer(self.expander.heap), limits
        if job.merges and not job.lists_points:  # the table's keys have no field for a point
            self.limits = Limits(job.game, job.max_positions)
            self.limits.effort = limits.effort

    @staticmethod
    def afresh(job: Job, objects: Sequence[Any]) -> "Runner":
        """One that packs positions as all others do that are given these objects."""
        model = compile_model(job.models.searched(job.merges), job.tuning, objects)
        return Runner(job, model, limits_for(model.game, job.max_positions))

    def search(self, shelf: Shelf, table: PositionTable | None = None) -> Search:
        """A search that has not begun, with no positions or with those of a table."""
        counter: Callable[[ChunkMoves], int] = part_edges(self.compiled.labels.table, self.job.parts)
        return Search(
            self.expander, PositionTable(self.packer) if table is None else table, shelf, self.limits, counter
        )

    def writer(self) -> StepWriter:
        """What writes out the steps that have been met."""
        return StepWriter(self.compiled.labels.table, self.job.parts)

    def totals(self, search: Search) -> Totals:
        """What a search has met."""
        totals = Totals(search.edges, search.points, len(search.layers), search.branching, self.compiled.rounded)
        for part in self.job.parts.values():
            totals = totals.plus(Totals(branching=part.branching, rounded=part.rounded))
        return totals

    def layers(self, search: Search, goal: StagedGoal) -> Layers:
        """A search's layers, to be worked out."""
        return Layers(search, self.writer(), goal.is_opposed)


@dataclass
class Stages:
    """A game solved in stages."""

    job: Job
    goal: StagedGoal
    values: Scores | Floats
    total: Callable[[Total, Report], Floats]  # works out a total at every position, under best play
    objects: Callable[[], list[Any]]  # that its packed positions refer to
    pieces: Callable[[], Iterator[tuple[Array, Array]]]  # its keys as rows of bytes, and their values, some at a time
    has_moves: bool = True  # if not, a total runs the rules at every position again
