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
from zermelo.model.cases import Cases
from zermelo.model.compiled.chunks import ChunkMoves, Expander
from zermelo.model.compiled.model import CompiledModel
from zermelo.model.compiled.packer import Packer
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotStage
from zermelo.model.points.parts import Part
from zermelo.rules.game import Game
from zermelo.solvers.problem import Total
from zermelo.solvers.quantities import OWN_PAYOFF, Objective
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.outline import StagedGoal, StagedOutline, Totals
from zermelo.stages.search import LayerSearch
from zermelo.stages.solving import Layers
from zermelo.stages.steps import StepWriter, part_edges, table_record
from zermelo.stages.table import PositionTable
from zermelo.stages.values import ByEnd, Floats, Scores
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.tuning import Tuning


@dataclass(frozen=True)
class Job:
    """A game to solve from some `starts`, each a position followed, if players are tracked, by the player on turn."""

    game: Game
    models: Models
    starts: list[Key]
    objective: Objective
    exact: bool | None
    max_positions: int | None
    threads: int | None
    tuning: Tuning
    merges: bool = False  # whether ways through a step are merged at points
    lists_points: bool = False  # whether points are numbered and valued as positions are; needed if a step has a cycle
    tabled: tuple[int, ...] = ()  # the shared parts that lead to tables of cases, by the cuts at which they begin

    @property
    def is_opposed(self) -> bool:
        """Whether seat 1 minimises. Stages take players who each want their own payoff only if the sum is constant."""
        return self.objective == OWN_PAYOFF

    @property
    def parts(self) -> dict[int, Part]:
        """The shared parts: stretches of a step that are alike at every position, and so are explored only once."""
        return self.models.parts if self.merges else {}

    @property
    def first_keys(self) -> list[Key]:
        """The starts as keys of the table of positions, which have a field for a point if points are listed."""
        gap = len(self.game.fields)
        return [(*key[:gap], None, *key[gap:]) for key in self.starts] if self.lists_points else self.starts

    def packer(self, heap: Any) -> Packer:
        """The packer of the game's positions, given the heap of the compiled rules or the objects to make one from."""
        gap = len(self.game.fields) if self.merges and not self.lists_points else None
        return Packer(heap, self.first_keys[0], gap)

    def goal(self, effects: Iterable[Effect], totals: Totals, keys: Keys | None = None) -> StagedGoal:
        """The job's objective in a game with these effects, totals and, if known, keys. May raise `CannotStage`."""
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

    def values(self, goal: StagedGoal, held: ByEnd) -> Scores | Floats:
        """Wrap `held`, which holds or will hold the value of each position under best play."""
        return Floats(goal, held, self.tuning) if goal.outline.has_chance else Scores(goal, held)


def unfilled(goal: StagedGoal, positions: int, is_wide: bool) -> Array:
    """A zeroed array of values: a row for the end, then one for each position. Scores take a byte unless `is_wide`."""
    if goal.outline.has_chance:
        return np.zeros((positions + 1, 2))
    return np.zeros(positions + 1, np.int64 if is_wide else np.int8)


class Runner:
    """A job's compiled rules, ready for chunks of positions.

    The rules are compiled anew unless they are given. All runners that compile them with the same `objects` pack a
    position to the same bytes.
    """

    def __init__(
        self, job: Job, compiled: CompiledModel | None = None, limits: Limits | None = None, objects: Sequence[Any] = ()
    ) -> None:
        self._tables: list[Array] = []
        self._cases = None
        if job.tabled:
            self._cases = Cases(job.models, job.tabled, job.tuning, objects, self._keep_table)
            compiled = self._cases.compiled
        compiled = compiled or compile_model(job.models.searched(job.merges), job.tuning, objects)
        limits = limits or limits_for(compiled.game, job.max_positions)
        self.job, self.compiled, game = job, compiled, compiled.game if job.lists_points else job.game
        self.expander = Expander(compiled, game, limits.check_growth)
        self.packer, self.limits = job.packer(self.expander.heap), limits
        if job.merges and not job.lists_points:  # the table's keys have no field for a point
            self.limits = Limits(job.game, job.max_positions)
            self.limits.effort, self.limits.sampled = limits.effort, limits.sampled

    @staticmethod
    def afresh(job: Job, objects: Sequence[Any]) -> "Runner":
        return Runner(job, objects=objects)

    def _keep_table(self, moves: ChunkMoves) -> int:
        self._tables.append(table_record(moves, self.job.is_opposed))
        return len(self._tables)

    def search(self, move_cache: MoveCache, table: PositionTable | None = None) -> LayerSearch:
        """A first pass that has not begun, which starts from an empty table of positions unless it is given one."""
        counter: Callable[[ChunkMoves], int] = part_edges(self.compiled.labels.table, self.job.parts, self._tables)
        return LayerSearch(
            self.expander, PositionTable(self.packer) if table is None else table, move_cache, self.limits, counter
        )

    def writer(self) -> StepWriter:
        """A writer of steps that knows every label that the compiled rules have made so far."""
        return StepWriter(
            self.compiled.labels.table, self.job.is_opposed, self.job.parts, self._tables, self.job.tuning
        )

    def totals(self, search: LayerSearch) -> Totals:
        """The counts and features of all that a search has found, with those of the shared parts."""
        totals = Totals(search.edges, search.points, len(search.layers), search.branching, self.compiled.rounded)
        shared: list[Part | Cases] = [*self.job.parts.values()]
        for part in [*shared, self._cases] if self._cases else shared:
            totals = totals.plus(Totals(branching=part.branching, rounded=part.rounded))
        return totals

    def layers(self, search: LayerSearch) -> Layers:
        """The second pass over the layers that a search has found."""
        return Layers(search, self.writer())


@dataclass
class Stages:
    """A game solved in stages."""

    job: Job
    goal: StagedGoal
    values: Scores | Floats
    total: Callable[[Total, Report], Floats]  # works out a total at every position, under best play
    objects: Callable[[], list[Any]]  # gives the Python objects that the packed positions refer to by number
    pieces: Callable[[], Iterator[tuple[Array, Array]]]  # gives packed positions and their values, some at a time
    has_moves: bool = True  # whether the moves are cached; if not, `total` runs the rules at every position again
