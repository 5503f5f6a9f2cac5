"""The solved graphs behind one call of `solve`. A position that none of them holds is solved on demand."""

from __future__ import annotations

import gc
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from threading import RLock
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from zermelo.errors import SettingError, Unsupported, ZermeloError, unknown
from zermelo.explore.limits import Limits
from zermelo.explore.plain import one_step
from zermelo.explore.stage_check import check_stages
from zermelo.graph.effects import PAYS
from zermelo.graph.graph import Graph, Outline
from zermelo.model import Model
from zermelo.model.features import Feature, Status
from zermelo.model.inputs import Inputs
from zermelo.model.model import Patience
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotMerge
from zermelo.model.reading.verb_calls import mentions_only_payoffs, mentions_tally
from zermelo.model.tree import Tree
from zermelo.model.watchdog import watching_loops
from zermelo.rules.game import Position
from zermelo.rules.lotteries import WAYS_BEFORE_ESTIMATE
from zermelo.rules.symmetry import representative
from zermelo.solution.graphs.explanation import offer
from zermelo.solution.graphs.exploring import Explorer, Places, Takeover
from zermelo.solution.graphs.safeguards import check_found, check_like_ties
from zermelo.solution.plan import Met, plan_for
from zermelo.solution.request import Request
from zermelo.solvers.average.hints import remark_on_infinite_total
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.solved import Solved
from zermelo.support.notes import gathering
from zermelo.support.progress import Report, reporting, silent
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.stages.job import Job, Stages

_REMEMBERED_POINTS = 1 << 12
Known = TypeVar("Known", bound=Outline)


class SolvedGraphs:
    """Graphs of one game, the first of them from its start."""

    def __init__(
        self, request: Request, inputs: Inputs | None = None, may_stage: bool = False, keeps_position: bool = False
    ) -> None:
        self.request, self.game, self.may_stage = request, request.game, may_stage
        self.explorer = Explorer(request, keeps_position)
        self.model = self.models.whole()
        free = [player for player in range(self.game.players) if player not in self.model.fixed.by_player]
        self._name_player(free[0] if free else 0)
        self.inputs = inputs or Inputs(self.game, request.strategies, request.tuning)
        self.solved: list[Solved] = []  # the first graph, and as many of the latest others as are kept
        self.starts: WeakKeyDictionary[Solved, Places] = WeakKeyDictionary()  # of those, and of any that a view holds
        self.tallies: dict[str, None] = {}  # of them all
        self.notes: list[str] = []
        self.most_starts = 0  # in any one graph, where they have the first numbers
        self.opened: Graph | None = None  # one that another process may have explored
        self._lock, self._dropped_edges = RLock(), 0
        remembered = lru_cache(_REMEMBERED_POINTS)(self._tree_at)
        # Equal positions may list their options in other orders, so only points are remembered.
        self.tree_at = lambda player, place: (self._tree_at if place[-1] is None else remembered)(player, place)

    @property
    def models(self) -> Models:
        return self.explorer.models

    @property
    def merges(self) -> bool:
        """Whether the ways through a step are merged at points."""
        return self.explorer.merges

    def add(self, starts: Places, exact: bool | None, point: Any = None) -> Solved:
        """Explore and solve from some positions, and from a point of the first."""
        if isinstance(solved := self.try_add(starts, exact, point), frozenset):
            raise self.model.refusal()
        return solved

    def try_add(self, starts: Places, exact: bool | None, point: Any = None) -> Solved | Met:
        """The same, or the features that play has met, if no graph of plain decisions takes them."""
        self.check_unchanged()
        with reporting(self.request.progress) as report:
            if isinstance(found := self.explore(starts, exact, point, report), frozenset):
                return found
            with gathering(self.notes, self.game.source):
                if not isinstance(found, Graph):
                    return self.take(starts, self.in_stages(found, exact))
                self.may_stage &= bool(self.solved)  # only a solution that began in stages can answer from them
                began = perf_counter()
                solved = self.solve(found, exact, report)
                found.effort.solving_seconds = perf_counter() - began
        return self.take(starts, solved)

    def reaches(self, position: Position, player: int) -> bool:
        """Whether a graph holds a position, once it has been solved from there if need be."""
        alike = representative(self.game, position) if self.uses_symmetry else position
        if any(
            solved.outline.node_of(each, player) is not None for solved in self.solved for each in (alike, position)
        ):
            return True
        return not isinstance(self.try_add([(position, player)], self.request.exact), frozenset)

    def take(self, starts: Places, solved: Solved) -> Solved:
        """Answer from what has been solved from some positions."""
        if self.game._alike.needs_like_ties and self.uses_symmetry:
            check_like_ties(self.game, solved)
        self.starts[solved] = starts
        self.solved.append(solved)
        self._drop_oldest()
        offer(solved, self.models)
        self.tallies.update(dict.fromkeys(solved.outline.tallies))
        self.most_starts = max(self.most_starts, len(starts))
        self._name_player(self.solved[0].goal.seat)
        return solved

    def _drop_oldest(self) -> None:
        """Keep the graphs that were solved on demand within a bound. One that is needed again is solved again."""
        tuning = self.request.tuning
        excess = sum(each.outline.size for each in self.solved[1:-1]) - tuning.kept_edges
        while excess > 0:
            size = self.solved.pop(1).outline.size
            excess, self._dropped_edges = excess - size, self._dropped_edges + size
        if self._dropped_edges > tuning.kept_edges:
            self._dropped_edges = 0
            gc.collect()  # solved graphs hold cycles, and their arrays do not prompt Python to look for those

    def explore(self, starts: Places, exact: bool | None, point: Any, report: Report) -> Graph | Stages | Met:
        """The game from some positions, checked against the objective."""
        takeover = self._takeover(starts, exact, report) if self.may_stage and point is None else None
        with (
            self.inputs.running(),
            gathering(self.notes, self.game.source),
            watching_loops(self.game, self.request.max_positions),
        ):
            found = self.explorer.explore(starts, Context(self.request.tuning, report), point, takeover)
            self.model.features.update(self.explorer.features)
            if isinstance(found, Graph):
                self._checked(found)
            if not isinstance(found, Status):
                check_found(self.request, self.explorer, starts, found, is_first=not self.solved)
        return Met(self.explorer.features) if isinstance(found, Status) else found

    def job(self, starts: Places, exact: bool | None) -> Job:
        """What the staged solver is asked."""
        from zermelo.stages.job import Job

        request, keys = self.request, [self.model.key(*place) for place in starts]
        limits = request.max_positions, request.threads
        return Job(self.game, self.models, keys, request.objective, exact, *limits, request.tuning)

    def _takeover(self, starts: Places, exact: bool | None, report: Report) -> Takeover:
        @cache
        def stager(_: Limits) -> Takeover:  # one for each search; a small game never imports it
            from zermelo.stages.takeover import Stager

            if in_store := None if self.solved else self.request.in_store:
                in_store.notes = self.notes
            return Stager(self.job(starts, exact), report, in_store)

        return lambda listing, limits: stager(limits)(listing, limits)

    def in_stages(self, stages: Stages, exact: bool | None) -> Solved:
        """Best play, from the values that stages have found."""
        from zermelo.explore.merging.assembly import merged_step_graph, place_graph
        from zermelo.solution.graphs.staged import StagedSolved

        self._checked(stages.goal.outline)
        self.explorer.merges |= stages.job.merges
        points = cache(partial(self.models.points, skips_parts=True))

        def step_graph(key: Any) -> Graph:
            with self._lock:
                self.check_unchanged()
                if not stages.job.merges:
                    return one_step(self.model, key)
                return (place_graph if stages.job.lists_points else merged_step_graph)(points(), key)

        @contextmanager
        def working() -> Iterator[Report]:
            with self._lock, reporting(self.request.progress) as report:
                self.check_unchanged()
                with self.inputs.running():
                    yield report

        return StagedSolved(stages, exact, Context(self.request.tuning), step_graph, working)

    def _checked(self, graph: Known) -> Known:
        request = self.request
        plan_for(request, self.explorer.features | ({Feature.FLOATS} if graph.rounded else set()))
        if isinstance(graph, Graph):
            check_stages(self.game, graph)
        if not graph.has_payoffs and not graph.results:
            graph.has_payoffs = self.solved[0].outline.has_payoffs if self.solved else mentions_only_payoffs(self.game)
        if not self.solved:
            self._check_objective(graph)
            if graph.deciders:
                from zermelo.explore.secrets.slips import slips_in

                self.notes += slips_in(self.game, len(graph.keys))
        if request.objective != OWN_PAYOFF and len(graph.deciders) > 1:
            raise SettingError(
                f"maximize= and minimize= need a game in which one player decides, but in {self.game.name} "
                f"{len(graph.deciders)} do. Fix the others' play with strategies=."
            )
        return graph

    def solve(self, graph: Graph, exact: bool | None, report: Report) -> Solved:
        """Best play on a graph."""
        solved = solve_graph(graph, self.request.objective, exact, Context(self.request.tuning, report))
        remark_on_infinite_total(solved)
        return solved

    def find(self, position: Position, player: int, like: Solved | None = None) -> tuple[Solved, int]:
        """The graph and node that hold a position or its representative; as exact as `like`, if that is given."""
        alike = representative(self.game, position) if self.uses_symmetry else position
        # A graph may hold its start as well as the start's representative, but its edges lead only to the latter.
        return self._find((alike, position), player, like)

    @property
    def uses_symmetry(self) -> bool:
        """Whether positions stand for their mirror images, as they do not where ways are merged."""
        return self.model.uses_symmetry and not self.merges

    def find_point(self, place: Any, position: Position, player: int, like: Solved) -> tuple[Solved, int]:
        """The graph and node that hold a point of the step at a position."""
        key = self.model.key(place, player)
        if like.outer.outline.points is not None:
            like = like.outer
        elif like.is_staged and (root := like.outline.node_of(position, player)):
            like, _ = like.around(root, self.model.key(position, player))
        for solved in (like, *(each for each in self.solved if each.exact == like.exact)):
            if solved.outline.points is not None and (node := solved.outline.points.node_of(key)) is not None:
                return solved, node
        self.add([(position, player)], like.exact, place)
        return self.find_point(place, position, player, like)

    def find_itself(self, position: Position, player: int, like: Solved) -> tuple[Solved, int]:
        """The graph and node that hold a position itself."""
        return self._find((position,), player, like)

    def _find(self, candidates: tuple[Position, ...], player: int, like: Solved | None) -> tuple[Solved, int]:
        known = (
            self.solved if like is None else [like.outer, *(each for each in self.solved if each.exact == like.exact)]
        )
        for solved in known:
            for candidate in candidates:
                if (node := solved.outline.node_of(candidate, player)) is not None:
                    return solved, node
        solved = self.add([(candidates[-1], player)], self.request.exact if like is None else like.exact)
        return solved, solved.outline.root_of(0)

    def tree(self, position: Position, player: int) -> Tree:
        """The real step at a position, with the moves that fixed strategies never play."""
        with self._lock:
            self.check_unchanged()
            return self.model.step(self.model.key(position, player), every_option=True)

    def tree_unless_crowded(self, position: Position, player: int) -> Tree | None:
        """The same; or None if the moves that are never played lead into a loop, whose ways should be merged."""
        if self.request.strategies:
            with self._lock:
                self.check_unchanged()
                watch = Patience(WAYS_BEFORE_ESTIMATE, self.request.tuning.mixed_merge_after_events)
                tree = self.model.try_step(self.model.key(position, player), watch, every_option=True)
            if not isinstance(tree, Status):
                return tree
            if tree is Status.CROWDED and self.models.point_game is not None and not self.models.obstacle:
                return None
        return self.tree(position, player)

    def find_merged(self, position: Position, player: int, like: Solved) -> tuple[Solved, int]:
        """A graph with points that holds a position, and its node. The graph has none if the ways cannot be merged."""
        for solved in self.solved:
            node = solved.outline.node_of(position, player)
            if solved.outline.points is not None and solved.exact == like.exact and node is not None:
                return solved.around(node)
        merged_before, self.explorer.merges = self.merges, True
        solved = self.add([(position, player)], like.exact)
        self.explorer.merges = merged_before or solved.outline.points is not None
        return solved.around(solved.outline.root_of(0))

    def merged_tree(self, position: Position, player: int, point: Any = None) -> Tree:
        """The same where ways are merged; or the rest of it from a point."""
        from zermelo.model.points.unfolding import PointEvent, unfolded

        tree_at = partial(self.tree_at, player if self.model.tracks_players else 0)
        return PointEvent(point, (), tree_at) if point else unfolded(tree_at((*position, None)), tree_at)

    @cached_property
    def point_model(self) -> Model:
        return self.models.points()

    def _tree_at(self, player: int, place: Any) -> Tree:
        """The ways from a position or a point to the next."""
        with self._lock:
            try:
                return self.point_model.step(self.point_model.key(place, player), every_option=True)
            except CannotMerge as obstacle:
                raise Unsupported(f"Play cannot be followed past a move that is never played: {obstacle}.") from None

    def check_unchanged(self) -> None:
        """Refuse to run the rules again if what they read has changed, unless they still give the same graphs."""
        if changed := self.inputs.changed():
            try:
                is_alike = all(self.explores_alike(starts, solved) for solved, starts in list(self.starts.items()))
            except ZermeloError:
                is_alike = False
            if not is_alike:
                raise self.inputs.refusal(changed)
            self.inputs.record()

    def explores_alike(self, starts: Places, solved: Solved) -> bool:
        """Whether the rules, run again from some positions, give the graph that was solved."""
        if solved.is_staged:
            return False
        old = solved.graph
        again = SolvedGraphs(replace(self.request, max_positions=old.network.nodes + len(starts)))
        if not isinstance(new := again.explore(starts, None, None, silent), Graph):
            return False
        shapes = [(each.network.first, each.network.target, each.chooser) for each in (old, new)]
        if not all(map(np.array_equal, *shapes)) or any(map(operator.ne, old.keys, new.keys)):
            return False
        pairs = np.unique(old.label.astype(np.int64) << 32 | new.label).tolist()
        return all(old.labels[pair >> 32] == new.labels[pair & 0xFFFFFFFF] for pair in pairs)

    def _name_player(self, player: int) -> None:
        """Keep a named objective with one player, also at positions from which they have no choice left."""
        if self.request.objective != OWN_PAYOFF:
            self.request = replace(self.request, objective=self.request.objective._replace(player=player))

    def _check_objective(self, graph: Outline) -> None:
        name = self.request.objective.name
        if name in PAYS and graph.has_payoffs:
            raise SettingError(f"{self.game.name} ends in payoffs, so there is no {name!r} to play for.")
        if name not in PAYS and name != "payoff" and name not in graph.tallies and not mentions_tally(self.game, name):
            raise unknown(
                "objective", name, ["payoff", *([] if graph.has_payoffs else ["win", "lose"]), *graph.tallies]
            )
