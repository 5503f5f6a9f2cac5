"""The values and the play inside one step of a staged game, from the values of the positions that it leads to."""

from dataclasses import replace

import numpy as np

from zermelo.explore.chunks import Moves
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem
from zermelo.solvers.solved import Goal
from zermelo.stages.native import backups, steps
from zermelo.stages.steps import StepWriter
from zermelo.stages.values import Column, Floats, Scores
from zermelo.support.kernel import Array


class Window:
    """The graph of a step, whose first position is its own. `nodes` has each position's node in the whole game."""

    def __init__(self, goal: Goal, nodes: Array) -> None:
        self.goal, self.graph, self._nodes = goal, goal.graph, np.append(0, nodes)
        graph, count = self.graph, len(nodes)
        position = np.full(graph.network.nodes, -1)
        position[graph.root] = np.arange(count)
        target = np.where(position[graph.network.target] < 0, graph.network.target, ~position[graph.network.target])
        onward = ~np.arange(count, dtype=np.int32)
        shape = (
            graph.root[:1],
            graph.network.first,
            graph.chooser,
            target.astype(np.int32),
            graph.label.astype(np.int32),
        )
        self._steps = StepWriter(graph.labels, {}).write(Moves(*shape, onward), goal.is_opposed)
        self._inner = np.flatnonzero(self._steps.slot)
        self._slots = self._steps.slot[self._inner] - 1
        self._spare = np.array([count], np.int32)  # the step's result goes past the positions, which keep their own
        self._side = np.where((graph.chooser == 1) & goal.is_opposed, -1, 1)[graph.network.source]

    def play(self, values: Scores | Floats) -> Play:
        """Best play, with its values at every node."""
        if isinstance(values, Scores):
            return self._by_scores(values)
        graph, network, edges = self.graph, self.graph.network, self._steps.edges
        self._floats = floats = Floats.of_objective(self.goal.problem(), self._around(values.columns[0].pairs))
        floats.least = values.least
        spread, played = self._spread(floats)
        begins = np.append(0, np.flatnonzero(edges & steps.LAST) + 1)
        choice = np.full(network.nodes, -1, np.int32)
        choice[self._inner] = (
            network.first[self._inner] + ((played - edges.ctypes.data) // 8 - begins[:-1])[self._slots]
        )
        (value, error), (_, reward, sign) = spread.columns[0].pairs.T, floats.columns[0].table[graph.label].T
        outcome = reward + sign * value[network.target]
        doubt = error[network.target] + error[network.source] + 2.0**-50 * (abs(reward) + abs(outcome))
        best = self._side * (outcome - value[network.source]) + 1.001 * doubt >= 0
        return Play(choice, best | ~graph.decides[network.source], spread, is_certain=not graph.deciders)

    def total(self, problem: Problem, values: Floats) -> Floats:
        """A total under that play at every node, given it at every position."""
        carried = tuple((factors, each.around) for factors, each in problem.carried)  # type: ignore[attr-defined]
        floats = self._floats.of_total(
            replace(problem, carried=carried), lambda at: self._around(values.columns[at].pairs)
        )
        return self._spread(floats)[0]

    def _around(self, whole: Array) -> Array:
        return whole[np.append(self._nodes, 0)]

    def _at_nodes(self, around: Array, inner: Array) -> Array:
        found = np.zeros((self.graph.network.nodes, *around.shape[1:]), around.dtype)
        found[self._inner] = inner[self._slots]
        found[self.graph.root[1:]] = around[2:-1]
        return found

    def _spread(self, floats: Floats) -> tuple[Floats, Array]:
        inner, played = floats.back_up(self._steps.starts, self._spare, self._steps.nodes)
        pairs = zip(floats.columns, inner, strict=True)
        spread = Floats([Column(self._at_nodes(column.pairs, own), column.table) for column, own in pairs], floats.own)
        spread.around = floats
        return spread, played

    def _by_scores(self, values: Scores) -> Play:
        graph, network = self.graph, self.graph.network
        scores = Scores(self.goal, self._around(values.scores), values.denominator)
        scores.scores = self._at_nodes(
            scores.scores, scores.back_up(self._steps.starts, self._spare, self._steps.nodes)
        )
        gain, sign, haste = scores.table[graph.label].T[[backups.GAIN, backups.SIGN, backups.HASTE]]
        outcome, own = gain + sign * scores.scores[network.target], scores.scores[network.source]
        is_played = outcome - np.sign(outcome) * haste == own
        best = np.sign(outcome) == np.sign(own) if scores.is_timed else is_played
        return Play(network.first_edge(is_played), best, scores)
