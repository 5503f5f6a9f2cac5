"""A solved graph read edge by edge, for whoever must visit all of a large game and cannot afford a view at each."""

from functools import cache
from typing import Any

import numpy as np
from flint import arb

from zermelo.graph.effects import Effect
from zermelo.solution.graphs.expectations import Branch, Expectations, is_narrow
from zermelo.solution.graphs.view import View
from zermelo.solvers.quantities import PAYOFF, STEPS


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
        self._paid = cache(self._payoff)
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

    def effect(self, label: int) -> Effect:
        """What an edge does, which on the last one of a step is all that the step did."""
        return self._graph.labels[label].effect

    def value(self, label: int, target: int, seat: int) -> Any:
        """What a seat plays for, from the start of the step on, if it takes such an edge."""
        solved, effect = self._solved, self.effect(label)
        if solved.goal.is_opposed and not solved.exact and not effect.ends:  # the usual case, with less to ask
            rest = solved.worth(target, (seat - effect.turn) % 2)
            if isinstance(rest, arb) and is_narrow(rest):
                return float(rest) + self._paid(label, seat)
        return self._after(label, target).value(seat)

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
