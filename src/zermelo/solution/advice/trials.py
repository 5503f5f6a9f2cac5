"""Try a strategy in floats, to guide the search for a rule. Nothing here is reported as an answer."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zermelo.solution.advice.decisions import Side, edges_of
from zermelo.solution.advice.visits import Chain
from zermelo.solvers.bounded.approximate import Unproven, approximate, rounded, to_floats
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

_GOES_ON = 1 - 1e-4  # keeps the visits finite where play never ends
_SHUNNED = 1e3  # times the largest value, in place of an infinite loss


class Trial(NamedTuple):
    """A strategy's value against the best reply, each edge's value, and the visits to each state."""

    value: float
    ahead: Array | None  # None where floats found no values
    visits: Array


def reached(side: Side, allowed: Array) -> Array:
    """The states that play can come to by these edges, the start first."""
    network = side.arena.network
    is_met, found = np.zeros(network.nodes, np.bool_), [np.array([side.start])]
    while len(found[-1]):
        is_met[found[-1]] = True
        edges = edges_of(network.first, found[-1])
        following = network.target[edges[allowed[edges]]]
        found.append(np.unique(following[~is_met[following]]))
    return np.concatenate(found)


def allowed_by(side: Side, choice: Array) -> Array:
    """The player's edges of `choice`, with all that an opponent may do. Players who are not opposed keep to theirs."""
    arena = side.arena
    return side.played(choice) | ((arena.side < 0)[arena.network.source] & side.solved.goal.is_opposed)


def tried(side: Side, choice: Array) -> Trial:
    """How the player does with `choice`."""
    arena, network, goal = side.arena, side.arena.network, side.solved.goal
    allowed, stalling = allowed_by(side, choice), None
    is_infinite = np.zeros(network.nodes, np.bool_)
    if side.solved.play.infinite is not None:
        is_infinite = np.tile(side.solved.play.infinite != 0, arena.copies)
    if side.graph.can_stall:
        # Off the path best play takes over, so that a loop which play never comes to spoils nothing.
        on_path = reached(side, allowed)
        allowed = allowed_by(side, np.where(np.isin(np.arange(network.nodes), on_path), choice, side.choice))
        allowed &= ~is_infinite[network.source]
        inside, _ = network.end_components(allowed, arena.decides)
        if is_infinite[on_path].any() or (inside & (goal.objective.must_finish | ~arena.quiet)).any():
            return Trial(-np.inf, None, _visits(side, choice))
        stalling = network.any_edge(inside)
    blocks = network.blocks if side.graph.network.is_acyclic else network.blocks_of(allowed)
    floats = rounded(replace(arena, allowed=allowed), blocks, False, Context(side.solved.context.tuning))
    try:
        value = approximate(floats, stalling=stalling, may_stall=side.graph.can_stall)
    except Unproven:
        return Trial(-np.inf, None, _visits(side, choice))
    value[is_infinite] = -_SHUNNED * (1 + abs(value).max())
    ahead = floats.reward[arena.label] + value[network.target]
    if goal.is_opposed:
        replies = network.first_edge(ahead <= value[network.source] + 1e-12)
        choice = np.where((arena.side < 0) & (replies >= 0), replies, choice)
    return Trial(float(value[side.start]), ahead, _visits(side, choice))


def _visits(side: Side, choice: Array) -> Array:
    arena, network, played = side.arena, side.arena.network, side.played(choice)
    states, number = reached(side, played), np.full(network.nodes, -1, np.int32)
    number[states] = np.arange(len(states))
    edges = np.flatnonzero(played & (number >= 0)[network.source])
    source, target = number[network.source[edges]], number[network.target[edges]]
    chance = to_floats(arena.weights)[arena.label[edges]] * _GOES_ON
    visits = np.zeros(network.nodes)
    visits[states] = Chain(len(states), source, target, chance, Context(side.solved.context.tuning)).visits(1e-7)
    return np.maximum(visits, 0)
