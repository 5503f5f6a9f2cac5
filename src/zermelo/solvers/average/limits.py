"""Prove how high or low a long-run mean can be, from gains and biases in floats that are not trusted.

Whatever the free side does, play ends up staying in some region. There each node of a step earns at most its gain and
its residual, since the biases cancel along the way. What remains is the choice of a region to stay in, which is an
ordinary total, with an ordinary proof.
"""

from copy import copy
from dataclasses import replace
from fractions import Fraction

import numpy as np

from zermelo.graph.effects import NOTHING, Label
from zermelo.graph.graph import CHANCE, END, Graph
from zermelo.graph.network import Network
from zermelo.solvers.average.iteration import Iteration, Means
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.values import BoundedValues, bounded_play
from zermelo.solvers.problem import Problem
from zermelo.support.kernel import Array

_ONE_GAIN = 1e-11  # gains this close are bounded together
_LONGEST_STEP = 10_000


class Limit:
    """For each state, a number that `sign` times the mean cannot pass while only the `allowed` edges are played."""

    def __init__(self, graph: Graph, floats: Iteration, means: Means, allowed: Array, sign: int) -> None:
        network, gain = floats.network, sign * means.gain
        self.sign, self._node = sign, np.arange(network.nodes)
        self._regions: BoundedValues | None = None
        own = gain[network.source]
        if np.ptp(own) <= _ONE_GAIN * max(1, abs(own).max()):
            self._top = _ceilings(floats, means, allowed, sign).max()
            self.floats = sign * np.full(network.nodes, self._top)
            return
        inside, region = network.end_components(allowed, floats.arena.decides)
        stays = np.full(network.nodes, -np.inf)
        np.maximum.at(stays, region, _ceilings(floats, means, inside, sign))
        self._node = region + 1
        problem = _choice_of_region(graph, floats, allowed & ~inside, region, stays)
        self._regions = bounded_play(problem, floats.context).values
        self.floats = sign * (self._regions.middle + self._regions.radius)[self._node]

    def for_opponent(self) -> "Limit":
        """The opposite limit, for opposed players who take turns and play alike: one's floor caps the other."""
        other, half = copy(self), len(self.floats) // 2
        other.sign, other.floats, other._node = -self.sign, -np.roll(self.floats, half), np.roll(self._node, half)
        return other

    def at(self, state: int) -> Fraction:
        """The limit of the mean, just as the proof has it."""
        if self._regions is None:
            return self.sign * Fraction(self._top)
        high = self._regions.range(self._node[state], 0)[1]
        return self.sign * Fraction(int(high.p), int(high.q))


def _ceilings(floats: Iteration, means: Means, allowed: Array, sign: int) -> Array:
    """For each state with one of these edges, a number. The highest bounds the mean of any play that keeps to them."""
    network, edges = floats.network, np.flatnonzero(allowed)
    source, decides = network.source[edges], floats.arena.decides
    roundings = np.diff(network.first)[source] + 4
    excess = floats.weight[edges] * (sign * floats.residuals(means, edges) + roundings * floats.rounding(means, edges))
    residual, gain = np.zeros(network.nodes), np.full(network.nodes, -np.inf)
    np.add.at(residual, source[~decides[source]], excess[~decides[source]])
    np.maximum.at(residual, source[decides[source]], excess[decides[source]])
    np.maximum.at(gain, source, sign * means.gain[network.target[edges]])
    return gain + 1.01 * _longest_step(network, allowed & (floats.time == 0)) * max(0.0, residual.max())


def _longest_step(network: Network, within_steps: Array) -> int:
    """The most nodes that one step passes."""
    edges = np.flatnonzero(within_steps)
    for nodes in range(1, _LONGEST_STEP):
        if not len(edges):
            return nodes
        onward = edges[np.isin(network.source[edges], network.target[edges])]
        if len(onward) == len(edges):
            break
        edges = onward
    raise Unproven


def _choice_of_region(graph: Graph, floats: Iteration, leaving: Array, region: Array, stays: Array) -> Problem:
    """The game in which region r is node r + 1, where play may leave it or end with what staying is worth."""
    network, arena = floats.network, floats.arena
    edges, regions = np.flatnonzero(leaving), np.flatnonzero(np.isfinite(stays))
    source = np.append(region[network.source[edges]], regions) + 1
    target = np.append(region[network.target[edges]] + 1, np.full(len(regions), END))
    label = np.append(arena.label[edges], len(arena.weights) + np.arange(len(regions)))
    order = np.argsort(source, kind="stable")
    chooser = np.full(network.nodes + 1, CHANCE, np.int16)
    chooser[source[np.append(arena.decides[network.source[edges]], np.ones(len(regions), np.bool_))]] = 0
    first = np.searchsorted(source[order], np.arange(network.nodes + 2)).astype(np.int32)
    merged = replace(
        graph,
        network=Network(first, target[order].astype(np.int32)),
        chooser=chooser,
        label=label[order].astype(np.int32),
        labels=[Label(weight, NOTHING) for weight in [*arena.weights, *[1] * len(regions)]],
    )
    return Problem(merged, [[*[0] * len(arena.weights), *map(Fraction, stays[regions].tolist())]])
