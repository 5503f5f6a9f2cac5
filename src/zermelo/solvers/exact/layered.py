"""Exact values of a large game with no cycles, as integers over one denominator for each layer.

A state's layer is its longest distance from the end. Sharing a denominator saves the greatest common divisor that a
fraction takes at every step, and lets NumPy do a whole layer at once. It costs one multiplication for each edge.
"""

import math

import numpy as np
from flint import fmpq

from zermelo.algebra.budget import Budget
from zermelo.solvers.problem import Arena, Problem
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Method

_LEAST_WORK_AN_EDGE = 0.2


class LayeredValues:
    """The values of an acyclic problem with rational numbers, all found at once."""

    def __init__(self, arena: Arena, layer: Array, budget: Budget) -> None:
        budget.context.methods.add(Method.LAYERS)
        self._arena, self._layer = arena, layer
        network = arena.network
        edges = np.flatnonzero(arena.allowed)
        heights = layer[network.source[edges]]
        edges = edges[np.argsort(heights.astype(np.min_scalar_type(heights.max())), kind="stable")]
        layers = np.split(edges, np.cumsum(np.bincount(heights))[1:-1])
        self._denominators = [math.lcm(*{reward.denominator for reward in arena.rewards})]
        denominators = np.array([weight.denominator for weight in arena.weights], object)
        for each in layers:
            used = np.flatnonzero(np.bincount(arena.label[each]))
            self._denominators.append(self._denominators[-1] * math.lcm(*denominators[used]))
            bits = self._denominators[-1].bit_length()  # each edge costs a product, and each label a long division
            budget.spend(100 + len(each) * (_LEAST_WORK_AN_EDGE + bits / 6_000) + len(used) * (bits / 3_000) ** 2)
        self._numerators = np.zeros(network.nodes, object)
        self._best = arena.allowed.copy()
        for height, each in enumerate(layers, 1):
            self._back_up(height, each)
            budget.context.report(f"Solving exactly: layer {height:,} of {len(layers):,}")

    def at(self, node: int, seat: int) -> fmpq:
        """The value at a node for the viewer in `seat`."""
        state, sign = self._arena.state(node, seat)
        return fmpq(sign * self._numerators[state], self._denominators[self._layer[state]])

    def best_edges(self) -> Array:
        """A mask of the edges that are best for their chooser, and of those of chance."""
        return self._best

    def _back_up(self, height: int, edges: Array) -> None:
        arena, denominator = self._arena, self._denominators[height]
        source, target = arena.network.source[edges], arena.network.target[edges]
        kinds, kind = np.unique(arena.label[edges].astype(np.int64) * height + self._layer[target], return_inverse=True)
        factors, constants = np.empty(len(kinds), object), np.empty(len(kinds), object)
        for index, code in enumerate(kinds.tolist()):
            label, below = divmod(code, height)
            weight, reward = arena.weights[label], arena.rewards[label]
            scaled = denominator // weight.denominator * weight.numerator
            factors[index] = scaled // self._denominators[below] * int(arena.signs[label])
            constants[index] = scaled // reward.denominator * reward.numerator
        terms = factors[kind] * self._numerators[target]
        if constants.any():
            terms += constants[kind]
        sides = arena.side[source]
        for side, combine in ((0, np.add), (1, np.maximum), (-1, np.minimum)):
            chosen = np.flatnonzero(sides == side)
            if len(chosen):
                owner, own = (source, terms) if len(chosen) == len(source) else (source[chosen], terms[chosen])
                starts = np.flatnonzero(np.diff(owner, prepend=-1))
                self._numerators[owner[starts]] = combine.reduceat(own, starts)
                if side:
                    self._best[edges[chosen]] = own == self._numerators[owner]


def in_layers(problem: Problem, budget: Budget) -> LayeredValues | None:
    """The values of a rational problem, if it is large, acyclic and wide enough for layers to pay."""
    network, tuning = problem.graph.network, budget.context.tuning
    if network.edges < tuning.layered_edges or problem.carried or not network.is_acyclic:
        return None
    if network.edges * _LEAST_WORK_AN_EDGE > budget.left and problem.allowed is None and problem.choice is None:
        budget.spend(network.edges)  # which sorting the edges would only come to later
    arena = problem.arena()
    network = arena.network
    layer = _layers(network.blocks.order, network.first, network.target, arena.allowed)
    return LayeredValues(arena, layer, budget) if network.edges >= tuning.edges_per_layer * layer.max() else None


@kernel()
def _layers(order: Array, first: Array, target: Array, allowed: Array) -> Array:
    layer = np.zeros(len(order), np.int32)
    for node in order:
        for edge in range(first[node], first[node + 1]):
            if allowed[edge]:
                layer[node] = max(layer[node], layer[target[edge]] + 1)
    return layer
