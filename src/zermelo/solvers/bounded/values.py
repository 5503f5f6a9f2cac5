"""Values in floats, each with a proven bound, and the strategy that attains them."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from zermelo.solvers.bounded import proof
from zermelo.solvers.bounded.approximate import FloatArena, Unproven, approximate, rounded, to_floats
from zermelo.solvers.endless import infinities
from zermelo.solvers.problem import Arena, Problem
from zermelo.solvers.ties import break_ties
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Context

# How close an option must be to count as tied, and to take part in the proof, and the least value that the first is
# relative to. The first to succeed is used.
_CLOSENESS = ((1e-13, 1e-11, 1e-15), (1e-13, 1e-11, 1.0), (1e-13, 3e-9, 1.0), (2e-15, 3e-9, 1.0), (2e-15, 1e-13, 1.0))


class BoundedValues:
    """For each state a float, and the most that it can be off by."""

    def __init__(self, arena: Arena, middle: Array, radius: Array, limits: list[proof.Limit] | None = None) -> None:
        self.arena, self.middle, self.radius = arena, middle, radius
        self._limits = limits  # where the proof's own are not the middle and the radius

    def range(self, node: int, seat: int) -> tuple[fmpq, fmpq]:
        """The lower and upper limit of a finite value, just as the proof has them."""
        state, sign = self.arena.state(node, seat)
        if self._limits is None:
            middle, radius = _exactly(sign * self.middle.item(state)), _exactly(self.radius.item(state))
            return middle - radius, middle + radius
        high, low = (_exactly(level[state]) + _exactly(margin[state]) for level, margin in self._limits)
        return low, high

    def at(self, node: int, seat: int) -> Any:
        """A ball that holds the value at a node for the viewer in `seat`."""
        state, sign = self.arena.state(node, seat)
        middle = sign * self.middle.item(state)
        return arb(middle, self.radius.item(state)) if math.isfinite(middle) else middle


def _exactly(number: float) -> fmpq:
    return fmpq(*number.as_integer_ratio())


class BoundedPlay(NamedTuple):
    """Best play as floats can tell it."""

    values: BoundedValues
    choice: Array
    best: Array  # the edges that are not provably worse


def bounded_play(problem: Problem, context: Context) -> BoundedPlay:
    """Solve a problem with finite values. The quickest way goes first, and raises `Unproven` if the surest fails."""
    if not any(problem.rewards[0]):
        arena = problem.arena()
        zeros = np.zeros(arena.network.nodes)
        return BoundedPlay(BoundedValues(arena, zeros, zeros), break_ties(problem.graph, arena.allowed), arena.allowed)
    ways = [(True, False)]
    if problem.seats > 1:
        ways.append((False, False))
    if problem.graph.can_stall:
        ways.append((False, True))
    for folded, careful in ways:
        arena = problem.arena(folded)
        floats = rounded(arena, arena.network.blocks, problem.must_finish, context)
        stalling = None
        if careful:
            stalling = arena.network.any_edge(arena.network.end_components(arena.allowed, arena.decides)[0])
        try:
            value = approximate(floats, stalling=stalling, may_stall=problem.graph.can_stall)
            return _proven_play(problem, arena, floats, value)
        except Unproven:
            continue
    raise Unproven


def _proven_play(problem: Problem, arena: Arena, floats: FloatArena, value: Array) -> BoundedPlay:
    graph, network = problem.graph, arena.network
    nodes, edges = graph.network.nodes, graph.network.edges
    advantage = proof.advantages(floats, value, np.full(network.nodes, -1, np.int32))
    # Where rewards cannot cancel, small values keep all their digits, so that long shots can be told apart.
    cancels = problem.opposed or floats.reward.min() < 0 < floats.reward.max()
    for tied, near, least in _CLOSENESS[int(cancels) :]:
        outlook = None
        if problem.opposed:
            outlook = (np.sign(value) * (abs(value) > tied) * arena.side)[:nodes]
        choice = break_ties(graph, proof.nearly_best(floats, value, advantage, tied, least)[:edges], outlook)
        copied = np.concatenate([np.where(choice < 0, -1, choice + copy * edges) for copy in range(arena.copies)])
        if ((copied < 0) & network.any_edge(arena.allowed)).any():
            continue
        close = proof.nearly_best(floats, value, advantage, near)
        stalls = graph.can_stall and network.end_components(arena.allowed, arena.decides, close)[0].any()
        if stalls and arena.is_folded:
            break
        limits = None
        try:
            if stalls:
                limits = proof.limits_with_stalling(floats, value, copied, near, arena.quiet)
                error = np.maximum(*(abs(margin) + abs(level - value) for level, margin in limits)) * (1 + 1e-15)
            else:
                error = proof.errors(floats, value, copied, near)
        except Unproven:
            continue
        # Half the bound is left for what is worked out from these values.
        if (error <= proof.ERROR_BOUND / 2 * np.maximum(1, abs(value))).all():
            best = not_worse(network.first, network.target, arena.allowed, advantage, error)[:edges]
            return BoundedPlay(BoundedValues(arena, value, error, limits), choice, best)
    raise Unproven


def bounded_chain(problem: Problem, context: Context, least: float = 1.0) -> BoundedValues:
    """The values of a problem whose choices are all made, with errors relative above `least`. Some may be too wide."""
    arena = problem.arena()
    network = arena.network
    limit = None
    if problem.graph.can_stall:
        signs = np.array([(reward > 0) - (reward < 0) for reward in arena.rewards], np.int8)[arena.label]
        found = infinities(network, arena.allowed, arena.decides, signs, must_finish=False)
        limit = found.value
        arena.allowed = arena.allowed & ~found.resting & (limit == 0)[network.source]
    blocks = network.blocks if network.is_acyclic else network.blocks_of(arena.allowed)
    floats = replace(rounded(arena, blocks, False, context), least=least)
    doubt = _carry(problem, arena, floats) if problem.carried else None
    value = approximate(floats)
    error = proof.errors(floats, value, network.first_edge(arena.allowed), 1 / least, doubt)
    return BoundedValues(arena, value if limit is None else value + limit, error)


def _carry(problem: Problem, arena: Arena, floats: FloatArena) -> Array:
    """Put the carried values into the bonuses, and return a bound on the error of each bonus."""
    network = arena.network
    edges = np.flatnonzero(arena.allowed)
    source, target, label = network.source[edges], network.target[edges], arena.label[edges]
    roundings = (np.diff(network.first)[source] + 10) * 2.0**-52
    doubt = np.zeros(network.nodes)
    for factors, values in problem.carried:
        assert isinstance(values, BoundedValues)
        factor = floats.weight[label] * to_floats([each for row in factors for each in row])[label]
        middle = values.middle[target]
        floats.bonus += np.bincount(source, factor * middle, network.nodes)
        doubt += np.bincount(source, abs(factor) * (values.radius[target] + roundings * abs(middle)), network.nodes)
    return doubt * (1 + 1e-9)


@kernel()
def not_worse(first: Array, target: Array, allowed: Array, advantage: Array, error: Array) -> Array:
    """The allowed edges that are not provably worse than their state's value."""
    best = np.zeros(len(target), np.bool_)
    for node in range(len(error)):
        for edge in range(first[node], first[node + 1]):
            best[edge] = allowed[edge] and advantage[edge] + 1.001 * (error[node] + error[target[edge]]) >= 0
    return best
