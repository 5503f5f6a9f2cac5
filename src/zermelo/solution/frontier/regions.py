"""The explored region round one place in play, which grows when a question needs that, and the views onto it."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.errors import TooLarge, Unsupported
from zermelo.graph.effects import Effect, Label
from zermelo.graph.graph import Graph
from zermelo.graph.keys import Key
from zermelo.rules.game import Position
from zermelo.solution.graphs.exploring import Places
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request
from zermelo.solvers.endless import refuse_endless_scoring
from zermelo.solvers.frontier import Part, layers_of
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.play import Play
from zermelo.solvers.solved import Moment, Solved
from zermelo.support.kernel import Array
from zermelo.support.progress import reporting
from zermelo.support.tuning import Context

_DEEP = 1_000  # layers, past which their number is of no interest


class Unexplored(Exception):
    """A view needs a step that its region lacks. `places` are any positions to which the region does not lead."""

    def __init__(self, places: Places | None = None) -> None:
        self.places = places or []


class RegionGraphs(SolvedGraphs):
    """Holds the one graph of a region, and solves nothing on demand."""

    def __init__(self, request: Request) -> None:
        game = copy.copy(request.game)
        game.canonical, game._symmetry_sample = None, 0
        # A long step may be a loop without end, so it is merged at once, whatever that saves.
        tuning = replace(request.tuning, rescue_work=request.tuning.exact_work, merge_gain=0, affordable_ways=0)
        super().__init__(replace(request, game=game, tuning=tuning, horizon=tuning.horizons[0], in_store=None))

    def holding(self, solved: Solved) -> RegionGraphs:
        """A copy that answers from `solved`."""
        graphs = copy.copy(self)
        graphs.solved = [solved]
        return graphs

    def add(self, starts: Places, exact: bool | None, point: Any = None) -> NoReturn:
        raise Unexplored(starts)

    def check_unchanged(self) -> None:
        if changed := self.inputs.changed():
            raise self.inputs.refusal(changed)


class Reading(Solved):
    """A region's graph for a view to walk on, with some choices and a function that reads a moment at a node."""

    def __init__(self, graph: Graph, part: Part, choice: Array, read: Callable[[Moment, int, int], Any]) -> None:
        super().__init__(
            part.goal, Play(choice, part.graph.network.every_edge()), RATIONALS, False, Budget(part.context)
        )
        self.outline, self._frontier, self._read = graph, part.frontier, read

    def around(self, node: int, key: Key | None = None) -> tuple[Solved, int]:
        if node >= self._frontier:
            raise Unexplored
        return self, node

    def mean(self, moment: Moment, node: int, seat: int, precise: bool = False) -> Any:
        return self._read(moment, min(node, self._frontier), seat)

    def worth(self, node: int, seat: int, precise: bool = False) -> NoReturn:
        raise Unsupported("In a game with no last position, no decision is solved past a move that is never played.")


class Spot(NamedTuple):
    """A place in play, in terms that any region can follow.

    It is the start of the step at a position, or else the merged point at which `anchor` stands; and then some moves.
    """

    position: Position
    player: int
    anchor: View | None = None
    moves: tuple[Callable[[View], View], ...] = ()

    def after(self, move: Callable[[View], View], view: View) -> Spot:
        """The spot of the `view` that a move from here has led to."""
        if view.has_begun and view._merged_at is None:
            return self._replace(moves=(*self.moves, move))
        return Spot(view.position, view.player, view if view.has_begun else None)

    @property
    def origin(self) -> tuple[Position, int, Any]:
        """The position, the player and any point that a search for this spot starts from."""
        return self.position, self.player, self.anchor and self.anchor._merged_at.place

    def view(self, graphs: SolvedGraphs) -> View:
        """The view from here. Raises `Unexplored`."""
        view = View(graphs, *graphs.find(self.position, self.player), self.position, self.player)
        if (anchor := self.anchor) is not None:
            view._merged_at = view.point = anchor.point
            view.events, view.has_begun, view._behind = anchor.events, True, anchor._behind
        for move in self.moves:
            view = move(view)
        return view


class Region:
    """All that lies within a horizon of a spot, and of any `others`: positions that its unplayed moves lead to."""

    def __init__(self, graphs: RegionGraphs, spot: Spot, others: Places | None = None) -> None:
        self.graphs, self.spot, self.others = graphs, spot, others or []
        self.tuning = graphs.request.tuning
        self._horizons = list(self.tuning.horizons)
        self._explore()

    @property
    def part(self) -> Part:
        """All that has been explored."""
        return self.share(1)

    def share(self, divisor: int) -> Part:
        """The nearest part of the region, with its edges divided by `divisor`."""
        if divisor not in self._parts:
            edges = self.graph.network.first[self.graph.frontier or -1] / divisor
            part = self._parts[divisor] = Part(self.graph, edges, self.graphs.request.objective, Context(self.tuning))
            part.plays_safe = self.part.plays_safe
            if part.goal.is_general and part.graph.deciders:
                raise Unsupported(
                    f"{self.graph.origin.source}: {self.graph.origin.name} has no last position, and then best play is "
                    "found only for one player or two opposed ones. Fix the players' strategies, or cap what grows."
                )
        return self._parts[divisor]

    @property
    def is_complete(self) -> bool:
        """Whether there turned out to be no frontier."""
        return self.graph.frontier is None

    @property
    def can_grow(self) -> bool:
        return bool(self._horizons)

    @property
    def is_within_budget(self) -> bool:
        """Whether more is to be explored before a conjecture is made."""
        return self.can_grow and self._horizon < self.tuning.conjecture_edges

    def layers(self, divisor: int = 1) -> int:
        """How many steps from the spot a share of the region reaches, up to a thousand."""
        return layers_of(self.share(divisor), _DEEP)

    def grow(self) -> None:
        """Explore as far as the next horizon, unless a limit comes first."""
        self._parts = {1: self.part}  # the others would only take room meanwhile
        try:
            self._explore()
        except TooLarge as refusal:
            self.graph.effort.limit_met = str(refusal)
            self._horizons.clear()

    def holding(self, part: Part, choice: Array, read: Callable[[Moment, int, int], Any]) -> RegionGraphs:
        """Graphs whose views play `choice` in a part of the region, and `read` their numbers."""
        return self.graphs.holding(Reading(self.graph, part, choice, read))

    def solved_with(self, effect: Effect) -> View:
        """The view from the spot's position onto the finite game in which each unexplored position has this effect."""
        graph, (position, player, _) = self.graph, self.spot.origin
        label = graph.label.astype(np.int32)
        label[graph.network.first[graph.frontier or -1] :] = len(graph.labels)
        graph = replace(graph, label=label, labels=[*graph.labels, Label(1, effect)])
        graphs = self.graphs.holding(solve_graph(graph, self.graphs.request.objective, False, Context(self.tuning)))
        graphs.request = replace(graphs.request, horizon=self._horizon)
        return Spot(position, player).view(graphs)

    def _explore(self) -> None:
        graphs, (position, player, point) = self.graphs, self.spot.origin
        self._horizon = graphs.explorer.horizon = self._horizons.pop(0)
        graphs.check_unchanged()
        with reporting(graphs.request.progress) as report:
            graph = graphs.explore([(position, player), *self.others], False, point, report)
        if not isinstance(graph, Graph):
            raise Unsupported(
                f"{graphs.game.name} has no last position, and its players may have to mix. Cap what grows."
            )
        if graph.players > 1 and graphs.request.objective.name == "payoff":
            refuse_endless_scoring(graph)
        self.graph, self._parts = graph, dict[int, Part]()
        graphs.tallies.update(dict.fromkeys(graph.tallies))
        if self.is_complete or graph.effort.limit_met:
            self._horizons.clear()
        self.walk = self.holding(self.part, self.part.graph.network.first, lambda *_: math.nan)  # for the shape alone
        graphs.solved = graphs.solved or self.walk.solved  # which marks later searches as not the first
