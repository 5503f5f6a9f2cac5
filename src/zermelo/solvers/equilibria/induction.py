"""Backward induction over any field, with a payoff for each seat at each node, found on demand and kept.

Blocks are taken last first. A node on no cycle costs one backup; any other block goes to `stationary`.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.algebra.budget import Budget
from zermelo.errors import Unsupported
from zermelo.graph.graph import END, Graph
from zermelo.solvers.equilibria.stationary import Cycle, Move, Payoffs, onward
from zermelo.solvers.tie_rule import preferred
from zermelo.support.kernel import Array


class Induction:
    """An equilibrium as it is built. Edges that are struck from `best` beforehand are never looked at."""

    def __init__(self, graph: Graph, arithmetic: Arithmetic, budget: Budget) -> None:
        self.graph, self.arithmetic, self.budget = graph, arithmetic, budget
        network, lift = graph.network, arithmetic.lift
        self.best = network.every_edge()
        self.choice = network.first_edge(self.best)
        self.contested = np.zeros(network.nodes, np.bool_)  # where best options pay someone else differently
        # The steps to the end where the winner hurries, and else 0; infinite where play cannot end.
        self.length = np.zeros(network.nodes)
        self.is_timed = not (graph.has_chance or graph.has_payoffs)
        self.steps = [effect.count("steps") if self.is_timed else 0 for _, effect in graph.labels]
        self.values: dict[int, Payoffs] = {END: (lift(0),) * graph.players}
        self.block = network.blocks.numbers()
        self._labels = [
            (lift(weight), tuple(lift(effect.payoff(seat)) for seat in range(graph.players)), effect.turn, steps)
            for (weight, effect), steps in zip(graph.labels, self.steps, strict=True)
        ]
        self._first, self._target, self._label = network.first.data, network.target.data, graph.label.data
        self._best = self.best.data

    @cached_property
    def on_cycle(self) -> Array:
        """The nodes that play can come back to."""
        network = self.graph.network
        if network.is_acyclic:
            return np.zeros(network.nodes, np.bool_)
        return network.any_edge(self.block[network.source] == self.block[network.target])

    def decides_on_cycles(self) -> bool:
        """Whether play can come back to a decision with several options."""
        return bool((self.on_cycle & self.graph.decides & (np.diff(self.graph.network.first) > 1)).any())

    def move(self, edge: int) -> Move:
        """What an edge does."""
        return Move(edge, self._target[edge], *self._labels[self._label[edge]])

    def solve(self, starts: Iterable[int]) -> None:
        """Settle these nodes, and all that they lead to."""
        pending = [node for node in starts if node not in self.values]
        unsolved = set(pending)
        while pending:
            for edge in self._edges(pending.pop()):
                target = self._target[edge]
                if target not in unsolved and target not in self.values:
                    self.budget.spend(2)
                    unsolved.add(target)
                    pending.append(target)
        block_of = self.block.data.__getitem__
        for _, members in groupby(sorted(unsolved, key=block_of), block_of):
            nodes = sorted(members)
            if self.on_cycle[nodes[0]]:
                self._iterate(nodes)
            else:
                self._back_up(nodes[0])
            if len(nodes) > 1 or not len(self.values) & 1023:
                self.budget.context.report(f"Solving exactly: {len(self.values):,} values")

    def _edges(self, node: int) -> list[int]:
        return [edge for edge in range(self._first[node], self._first[node + 1]) if self._best[edge]]

    def _back_up(self, node: int) -> None:
        seat, moves = int(self.graph.chooser[node]), list(map(self.move, self._edges(node)))
        outcomes = [onward(move, self.values[move.target]) for move in moves]
        lengths = [move.steps + self.length[move.target] for move in moves]
        if seat < 0:
            value = tuple(
                sum((move.weight * each for move, each in zip(moves, column, strict=True) if each), zero)
                for zero, column in zip(self.values[END], zip(*outcomes, strict=True), strict=True)
            )
            self.length[node] = min(lengths)
        else:
            top = max(outcome[seat] for outcome in outcomes)
            tied = [index for index, outcome in enumerate(outcomes) if outcome[seat] == top]
            played = preferred({index: lengths[index] for index in tied}, top if self.is_timed else None)
            value, self.choice[node], self.length[node] = outcomes[played], moves[played].edge, lengths[played]
            self.contested[node] = any(outcomes[index] != value for index in tied)
            for move, outcome in zip(moves, outcomes, strict=True):
                self._best[move.edge] = outcome[seat] == top
        self.values[node] = value
        self.budget.spend(8 + len(moves) * sum(map(self.arithmetic.cost, value)))

    def _iterate(self, nodes: list[int]) -> None:
        graph = self.graph
        moves = {node: list(map(self.move, self._edges(node))) for node in nodes}
        cycle = Cycle(
            moves, graph.chooser[nodes], self.values, self.length, self.is_timed, self.arithmetic, self.budget
        )
        if not (found := cycle.equilibrium()).is_equilibrium:
            raise self._refusal(nodes[int((found.wanted != found.choice).argmax())])
        edges = np.array([move.edge for move in cycle.moves])
        self.best[edges], self.choice[nodes] = found.best, edges[found.choice[:-1]]
        self.contested[nodes], self.length[nodes] = cycle.contested(found), cycle.lengths(found.choice)
        self.values.update(zip(nodes, found.values, strict=True))

    def _refusal(self, node: int) -> Unsupported:
        alike = ", whoever is on turn" if self.graph.turns else ""
        apart = " To let players differ, keep whose turn it is in the position and use by=." if alike else ""
        return Unsupported(
            f"From {self.graph.describe(node)}, the players' best replies to one another go round in circles. "
            f"There may be no equilibrium in which each position always gets the same move{alike}. Limit the rounds "
            f"in the position, or fix a player's play with strategies=.{apart}"
        )
