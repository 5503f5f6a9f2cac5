"""The values and the play inside one step of a staged game, from the values of the positions that it leads to."""

import numpy as np

from zermelo.graph.graph import Graph
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.solvers.play import Play
from zermelo.stages.native import backups, steps
from zermelo.stages.steps import StepWriter
from zermelo.stages.values import ByEnd, Column, Floats, Scores, in_memory
from zermelo.support.kernel import Array


class StepSolver:
    """Works on the graph of one step: its position 0 is where the step starts, and the others are where it leads.

    `nodes` gives each of those positions' nodes in the outline of the whole game.
    """

    def __init__(self, graph: Graph, nodes: Array, is_opposed: bool) -> None:
        self.graph, network, count = graph, graph.network, len(nodes)
        # The step's result goes to a spare end, since its own position may be one that it leads to.
        self._ends, self._spare = np.array([0, *nodes, 0]), np.array([count], np.int32)
        position = np.full(network.nodes, -1)
        position[graph.root] = np.arange(count)
        target = np.where(position[network.target] < 0, network.target, ~position[network.target]).astype(np.int32)
        shape = graph.root[:1], network.first, graph.chooser, target, graph.label.astype(np.int32)
        self._steps = StepWriter(graph.labels, is_opposed).write(ChunkMoves(*shape, ~np.arange(count, dtype=np.int32)))
        self._inner = np.flatnonzero(self._steps.slot)
        self._slots = self._steps.slot[self._inner] - 1
        self._side = np.where((graph.chooser == 1) & is_opposed, -1, 1)[network.source]

    def play(self, values: Scores | Floats) -> Play:
        """Best play within the step, given the value of every position of the game."""
        if isinstance(values, Scores):
            return self._by_scores(values)
        graph, network, edges = self.graph, self.graph.network, self._steps.edges
        floats, played = self._worked_out(values)
        begins = np.append(0, np.flatnonzero(edges & steps.LAST) + 1)[:-1]
        choice = np.full(network.nodes, -1, np.int32)
        choice[self._inner] = network.first[self._inner] + ((played - edges.ctypes.data) // 8 - begins)[self._slots]
        (value, error), (_, reward, sign) = floats.held.T, floats.columns[0].table[graph.label].T
        outcome = reward + sign * value[network.target]
        doubt = error[network.target] + error[network.source] + 2.0**-50 * (abs(reward) + abs(outcome))
        best = self._side * (outcome - value[network.source]) + 1.001 * doubt >= 0
        return Play(choice, best | ~graph.decides[network.source], floats, is_certain=not graph.deciders)

    def total(self, values: Floats) -> Floats:
        """A total under best play at every node of the step, given that total at every position of the game."""
        return self._worked_out(values)[0]

    def _at_nodes(self, values: ByEnd, inner: Array) -> Array:
        at_ends = in_memory(values)
        found = np.zeros((self.graph.network.nodes, *at_ends.shape[1:]), at_ends.dtype)
        found[self._inner], found[self.graph.root[1:]] = inner[self._slots], at_ends[2:-1]
        return found

    def _worked_out(self, values: Floats) -> tuple[Floats, Array]:
        floats = values.relabelled(self.graph.labels, self._ends)
        inner, played = floats.back_up(self._steps.starts, self._spare, self._steps.nodes)
        pairs = zip(floats.columns, inner, strict=True)
        return floats.with_columns([Column(self._at_nodes(each.pairs, own), each.table) for each, own in pairs]), played

    def _by_scores(self, values: Scores) -> Play:
        graph, network, scores = self.graph, self.graph.network, values.relabelled(self.graph.labels, self._ends)
        inner = scores.back_up(self._steps.starts, self._spare, self._steps.nodes)
        assert inner is not None  # the second pass stored this very score
        scores.scores = self._at_nodes(scores.scores, inner)
        gain, sign, haste = scores.table[graph.label].T[[backups.GAIN, backups.SIGN, backups.HASTE]]
        outcome, own = gain + sign * scores.scores[network.target], scores.scores[network.source]
        is_played = outcome - np.sign(outcome) * haste == own
        best = np.sign(outcome) == np.sign(own) if scores.is_timed else is_played
        return Play(network.first_edge(is_played), best, scores)
