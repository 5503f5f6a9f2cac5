"""A solved graph read edge by edge, for whoever must visit all of a large game and cannot afford a view at each."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from zermelo.algebra.budget import Budget, OverBudget
from zermelo.graph.effects import Effect
from zermelo.graph.graph import END
from zermelo.solution.graphs.expectations import Branch, Expectations
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.quantities import PAYOFF, STEPS
from zermelo.solvers.solved import Moment, Solved
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context


class Edges:
    """The edges of a node are in the order of the options or outcomes that can happen there.

    Edges with the same `label` have the same chance and effect.
    """

    def __init__(self, view: View) -> None:
        self._solved = solved = view.solved
        graph = self._graph = solved.graph
        self.keys, self.tracks_players, self.fixed = graph.keys, graph.tracks_players, view.graphs.model.fixed
        self.number = np.full(graph.network.nodes, -1)  # of the position whose step starts at each node
        self.number[graph.root] = np.arange(len(graph.root))
        self.start = int(self.number[view.node])
        arrays = (
            graph.root,
            graph.network.first,
            graph.network.target,
            graph.label,
            solved.play.choice,
            solved.play.best,
        )
        # One item of a memoryview is far quicker to read than one of an array.
        self.root, self.first, self.target, self.label, self.choice, self.best = (each.data for each in arrays)

    def choosers(self, edges: Array) -> Array:
        """The seat that decides at the node of each of some edges."""
        return self._graph.chooser[self._graph.network.source[edges]]

    def effect(self, label: int) -> Effect:
        """What an edge does, which on the last one of a step is all that the step did."""
        return self._graph.labels[label].effect

    def value(self, label: int, target: int, seat: int) -> Any:
        """What a seat plays for, from the start of the step on, if it takes such an edge."""
        return self._after(label, target).value(seat)

    def float_values(self, seat: int) -> tuple[Array, Array]:
        """Some edges of a seat's decisions, and `value` for each: those that two opposed players' floats prove."""
        network = self._graph.network
        if (values := self._floats) is None:
            return np.zeros(0, np.int64), np.zeros(0)
        edges = np.flatnonzero((self._graph.chooser == seat)[network.source] & (network.target != END))
        labels = self._graph.label[edges]
        states, sign = values.arena.state(network.target[edges], 0)
        middle, is_other = sign * values.middle[states], (self._graph.turn[labels] - seat) % 2 == 1
        is_narrow = values.radius[states] <= 0.99 * ERROR_BOUND * np.maximum(1, abs(middle))
        paid = np.array([self._payoff(label, seat) for label in range(len(self._graph.labels))])
        is_proven = is_narrow & np.isfinite(middle)
        return edges[is_proven], (np.where(is_other, -middle, middle) + paid[labels])[is_proven]

    @cached_property
    def _floats(self) -> BoundedValues | None:
        """Seat 0's payoff from each node on. For an exact solution it is found anew, far sooner than every fraction."""
        solved = self._solved
        if not solved.goal.is_opposed or solved.play.infinite is not None:
            return None
        if isinstance(solved.play.values, BoundedValues):
            return solved.play.values
        budget = Budget(Context(solved.context.tuning))
        with suppress(Unproven, OverBudget):
            values, _ = Solved(solved.goal, solved.play, solved.arithmetic, False, budget).chain_for(
                Moment(PAYOFF), 0, False
            )
            return values if isinstance(values, BoundedValues) else None
        return None

    def shape(self, number: int) -> bytes:
        """Equal for two positions whose steps have the same tree, labels and played moves, wherever they lead."""
        return self._shapes[self._bounds[number] : self._bounds[number + 1]].tobytes()

    @cached_property
    def _bounds(self) -> memoryview:
        """Each step's first edge, and the end of the last step's."""
        return np.append(self._graph.network.first[self._graph.root], len(self.target)).data

    @cached_property
    def _shapes(self) -> memoryview:
        """For each edge one number, which packs its label, where it leads in the step, and its place at its node."""
        network, edges = self._graph.network, np.arange(len(self.target))
        source, target = network.source, network.target
        within = (2 * (target - source).astype(np.int64) + 1) % (1 << 30)
        leads = np.where(target == END, 0, np.where(self.number[target] < 0, within, 2))
        is_first, is_played = network.first[source] == edges, self._solved.play.choice[source] == edges
        return (self._graph.label.astype(np.int64) << 32 | leads << 2 | is_first << 1 | is_played).data

    def _payoff(self, label: int, seat: int) -> float:
        goal = self._solved.goal
        return float(goal.amount(PAYOFF, self.effect(label), seat) + goal.base)

    def steps(self, label: int, target: int) -> Any:
        """Without chance, the steps to the end by such an edge, with its own."""
        steps = self._after(label, target).expected(STEPS, None)
        return steps if steps == float("inf") else round(steps)

    def _after(self, label: int, target: int) -> Expectations:
        branch = Branch(1, self.effect(label), self._solved, target)
        return Expectations(self._solved, [branch], 0, lambda: self._graph.describe(target))


def edges_of(view: View) -> Edges | None:
    """None unless the graph has each real step just as the rules play it, and the view stands at the start of one."""
    is_real = view.solved.graph.points is None and not view.graphs.model.uses_symmetry
    return Edges(view) if is_real and not view.has_begun else None
