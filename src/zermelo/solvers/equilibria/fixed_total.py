"""Two players whose payoffs add up to one total however they play, though single steps do not show it.

Each then wants the greatest lead over the other, which is a game between opposed players and always has a solution.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.graph.graph import END, Graph
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.exact.layered import LayeredValues
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.optimise import Optimiser
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Context


class SharedOut(Optimiser):
    """Play for the lead. The lead's values are not payoffs, so they are left out of the play."""

    def __init__(self, graph: Graph, totals: Array, arithmetic: Arithmetic, context: Context) -> None:
        leads = [(effect.payoff(0) - effect.payoff(1)) * Fraction(1, 2) for _, effect in graph.labels]
        rewards = [leads, [-lead for lead in leads]] if graph.turns else [leads]
        super().__init__(Problem(graph, rewards, opposed=True), arithmetic, context)
        self._totals = totals

    def exact(self, values: LayeredValues | ExactValues) -> Play:
        return replace(super().exact(values), values=None)

    def bounded(self) -> Play:
        """Best play to within the error bound of the smaller payoff."""
        play = super().bounded()
        if not play.is_certain:
            assert isinstance(play.values, BoundedValues)
            lead, radius = play.values.middle[: len(self._totals)], play.values.radius[: len(self._totals)]
            if (radius > ERROR_BOUND / 20 * np.maximum(1, abs(abs(self._totals) / 2 - abs(lead)))).any():
                raise Unproven
        return replace(play, values=None)


def shared_out(graph: Graph, arithmetic: Arithmetic, context: Context) -> SharedOut | None:
    """The game as one of opposed players, if every play from each node, endless or not, has one total."""
    if graph.players != 2:
        return None
    network = graph.network
    sums = [effect.payoff(0) + effect.payoff(1) for _, effect in graph.labels]
    if not all(isinstance(each, int | Fraction) for each in sums):
        return None
    scale = math.lcm(*{each.denominator for each in sums})
    if max(1, *map(abs, sums)) * scale * network.nodes >= 2**62:
        return None
    amount = np.array([int(each * scale) for each in sums], np.int64)[graph.label]
    finished = np.zeros(network.nodes, np.bool_)
    if graph.can_stall:
        finished = network.any_edge(graph.stalling_edges)
    finished[END] = True
    totals = _totals(network.source, *network.incoming, amount, finished)
    if (totals[network.source] != amount + totals[network.target]).any():
        return None
    return SharedOut(graph, totals / scale, arithmetic, context)


@kernel()
def _totals(source: Array, first_in: Array, edge_in: Array, amount: Array, reached: Array) -> Array:
    """Each node's total along some one way to a node that starts out `reached`."""
    totals = np.zeros(len(reached), np.int64)
    queue = np.empty(len(reached), np.int32)
    head = tail = 0
    for node in range(len(reached)):
        if reached[node]:
            queue[tail] = node
            tail += 1
    while head < tail:
        node = queue[head]
        head += 1
        for place in range(first_in[node], first_in[node + 1]):
            edge = edge_in[place]
            if not reached[source[edge]]:
                reached[source[edge]], totals[source[edge]] = True, amount[edge] + totals[node]
                queue[tail] = source[edge]
                tail += 1
    return totals
