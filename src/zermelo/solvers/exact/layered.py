"""Exact values of a large game with no cycles, as integers over one denominator for each layer.

A state's layer is its longest distance from the end. Sharing a denominator saves the greatest common divisor that a
fraction takes at every step, and lets NumPy do a whole layer at once. It costs one multiplication for each edge.
"""

import math
from functools import cached_property

import numpy as np
from flint import fmpq

from zermelo.algebra.budget import Budget
from zermelo.solvers.problem import Arena, Problem
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Method

_ZERO = fmpq()
_LEAST_WORK_AN_EDGE = 0.2


class LayeredValues:
    """The values of an acyclic problem with rational numbers. They are paid for at once, and found when read."""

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
            labels = arena.label[each]
            used = np.unique(labels) if len(each) < len(denominators) else np.flatnonzero(np.bincount(labels))
            self._denominators.append(self._denominators[-1] * math.lcm(*denominators[used]))
            bits = self._denominators[-1].bit_length()  # each edge costs a product, and each label a long division
            budget.spend(100 + len(each) * (_LEAST_WORK_AN_EDGE + bits / 6_000) + len(used) * (bits / 3_000) ** 2)
        self._layers, self._context, self._weight_denominators = layers, budget.context, denominators

    def at(self, node: int, seat: int) -> fmpq:
        """The value at a node for the viewer in `seat`."""
        state, sign = self._arena.state(node, seat)
        numerator = self._numerators.item(state)
        return fmpq(sign * numerator, self._denominators[self._layer.item(state)]) if numerator else _ZERO

    def best_edges(self) -> Array:
        """A mask of the edges that are best for their chooser, and of those of chance."""
        return self._solution[1]

    @property
    def _numerators(self) -> Array:
        return self._solution[0]

    @cached_property
    def _solution(self) -> tuple[Array, Array]:
        arena, layers = self._arena, self._layers
        numerators, best = np.zeros(arena.network.nodes, object), arena.allowed.copy()
        signs = arena.signs.astype(np.int64).astype(object)
        weights = np.array([weight.numerator for weight in arena.weights], object) * signs
        rewards = np.array(arena.rewards, object) * signs
        for height, edges in enumerate(layers, 1):
            self._combine(edges, self._terms(height, edges, numerators, weights, rewards), numerators, best)
            self._context.report(f"Solving exactly: layer {height:,} of {len(layers):,}")
        return numerators, best

    def _terms(self, height: int, edges: Array, numerators: Array, weights: Array, rewards: Array) -> Array:
        """What each edge gives, over its layer's denominator. `weights` (numerators) and `rewards` are signed."""
        arena, denominators, target = self._arena, self._denominators, self._arena.network.target[edges]
        kinds, kind = _different(arena.label[edges].astype(np.int64) * height + self._layer[target])
        labels, (lower, which) = kinds // height, _different(kinds % height)
        ratios = np.array([denominators[height] // denominators[each] for each in lower.tolist()], object)
        onward = numerators[target]
        if rewards[labels].any():
            pairs = list(zip(rewards[labels].tolist(), lower[which].tolist(), strict=True))
            scaled = {pair: denominators[pair[1]] // pair[0].denominator * pair[0].numerator for pair in set(pairs)}
            onward += np.array([*map(scaled.__getitem__, pairs)], object)[kind]
        return (ratios[which] // self._weight_denominators[labels] * weights[labels])[kind] * onward

    def _combine(self, edges: Array, terms: Array, numerators: Array, best: Array) -> None:
        arena = self._arena
        source = arena.network.source[edges]
        sides = arena.side[source]
        for side, combine in ((0, np.add), (1, np.maximum), (-1, np.minimum)):
            chosen = np.flatnonzero(sides == side)
            if len(chosen):
                owner, own = (source, terms) if len(chosen) == len(source) else (source[chosen], terms[chosen])
                starts = np.flatnonzero(np.diff(owner, prepend=-1))
                numerators[owner[starts]] = combine.reduceat(own, starts)
                if side:
                    best[edges[chosen]] = own == numerators[owner]


def _different(codes: Array) -> tuple[Array, Array]:
    """The different ones among some natural numbers, and which of them each is. Counting beats sorting small ones."""
    if codes.max() > 8 * len(codes) + 1_000:
        return np.unique(codes, return_inverse=True)
    different = np.flatnonzero(table := np.bincount(codes))
    table[different] = np.arange(len(different))
    return different, table[codes]


def in_layers(problem: Problem, budget: Budget) -> LayeredValues | None:
    """The values of a rational problem, if it is large, acyclic and wide enough for layers to pay."""
    network, tuning = problem.graph.network, budget.context.tuning
    if network.edges < tuning.layered_edges or problem.carried or not network.is_acyclic:
        return None
    if network.edges * _LEAST_WORK_AN_EDGE > budget.left and problem.allowed is None and problem.choice is None:
        budget.spend(network.edges)  # which sorting the edges would only come to later
    arena = problem.arena()
    network = arena.network
    layer = np.zeros(network.nodes, np.int32)
    _find_layers(network.blocks.order, network.first, network.target, arena.allowed, layer)
    return LayeredValues(arena, layer, budget) if network.edges >= tuning.edges_per_layer * layer.max() else None


@kernel()
def _find_layers(order: Array, first: Array, target: Array, allowed: Array, layer: Array) -> None:
    for node in order:
        highest = -1
        for edge in range(first[node], first[node + 1]):
            if allowed[edge] and layer[target[edge]] > highest:
                highest = layer[target[edge]]
        layer[node] = highest + 1
