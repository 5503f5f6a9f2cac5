"""Prove how far approximate values can be from the truth, rounding included.

Given values v and a strategy, look for errors e >= 0 such that v + e is strictly above its own backup and v - e is
strictly below. Then no strategy gains more than e on v, and the given one loses no more. Errors are found as the
largest total of the residuals along nearly best edges, and the inequalities are then checked with every rounding
accounted for.

Where play can stay for ever on nearly best edges there is no strict inequality. Then each side is bounded in turn,
with the other's strategy fixed: such a region gets one value, at least the 0 that staying pays, and so needs no check
inside.
"""

from dataclasses import replace

import numpy as np

from zermelo.solvers.bounded.approximate import FloatArena, Unproven, approximate
from zermelo.solvers.problem import collapse, played_edges
from zermelo.support.kernel import Array, kernel

ERROR_BOUND = 1e-9

Limit = tuple[Array, Array]  # for each state, the exact sum of two floats


def advantages(arena: FloatArena, value: Array, choice: Array) -> Array:
    """For each edge, at least what its chooser gains on `value` by it in one step.

    For a chosen edge it is at least the size of the gain or loss, and at chance that of the whole state's residual.
    """
    return _advantages(*arena.arrays, value, choice)


def errors(arena: FloatArena, value: Array, choice: Array, near: float, doubt: Array | None = None) -> Array:
    """A proven bound on each value's error, where play cannot stay for ever on edges within `near` of the best.

    `doubt` bounds the error of each state's bonus.
    """
    return _errors(arena, value, choice, near, doubt, None)


def limits_with_stalling(arena: FloatArena, value: Array, choice: Array, near: float, quiet: Array) -> list[Limit]:
    """The proven upper and lower limit of the values in an arena that is not folded, given the edges with no reward."""
    network, decides = arena.network, arena.side != 0
    played = played_edges(network, decides, choice) & arena.allowed
    close = nearly_best(arena, value, advantages(arena, value, choice), near)
    limits = []
    for side in (1, -1):
        allowed = np.where(arena.side[network.source] == side, arena.allowed, played)
        inside, region = network.end_components(allowed, decides, quiet & close)
        if arena.must_finish and side < 0 and inside.any():
            raise Unproven
        members = np.flatnonzero(network.any_edge(inside))
        level = np.full(network.nodes, -np.inf if arena.must_finish else 0.0)
        np.maximum.at(level, region[members], side * value[members])
        levelled = value.copy()
        levelled[members] = side * level[region[members]]
        found = _errors(replace(arena, allowed=allowed & ~inside), levelled, choice, near, None, region)
        limits.append((levelled, side * found))
    return limits


def nearly_best(arena: FloatArena, value: Array, advantage: Array, near: float, least: float = 1.0) -> Array:
    """The allowed edges that lose at most `near`, relative to the value or to `least` if that is more."""
    return _nearly_best(arena.network.first, arena.allowed, advantage, value, near, least)


def _errors(
    arena: FloatArena, value: Array, choice: Array, near: float, doubt: Array | None, region: Array | None
) -> Array:
    network = arena.network
    advantage = advantages(arena, value, choice)
    if doubt is not None:
        advantage += doubt[network.source]
    close = nearly_best(arena, value, advantage, near, arena.least)
    residual = _largest(network.first, close, advantage)
    search = replace(
        arena,
        side=abs(arena.side),
        allowed=close,
        reward=np.zeros_like(arena.reward),
        sign=np.ones_like(arena.sign),
        bonus=np.where(network.any_edge(arena.allowed), 1.5 * residual + 3e-17 * abs(value) + 1e-24 * arena.least, 0),
        must_finish=True,
    )
    if region is None:
        error = approximate(search, roughly=0.1)
    else:
        error = approximate(_collapsed(search, region), roughly=0.1)[region]
    if not (error >= 0).all() or not _holds(*arena.arrays[:6], advantage, error):
        raise Unproven
    return error


def _collapsed(arena: FloatArena, region: Array) -> FloatArena:
    """The arena with each region as one state, which has all of the region's allowed edges."""
    merged, edges = collapse(arena.network, arena.allowed, region)
    side, bonus = np.zeros_like(arena.side), np.zeros_like(arena.bonus)
    np.maximum.at(side, region, arena.side)
    np.maximum.at(bonus, region, arena.bonus)
    shape = {"network": merged, "blocks": merged.blocks, "label": arena.label[edges], "allowed": merged.every_edge()}
    return replace(arena, side=side, bonus=bonus, **shape)  # type: ignore[arg-type]


@kernel()
def _advantages(
    first: Array,
    target: Array,
    label: Array,
    side: Array,
    allowed: Array,
    weight: Array,
    reward: Array,
    sign: Array,
    bonus: Array,
    value: Array,
    choice: Array,
) -> Array:
    # Chances sum to exactly 1, so the residual can be taken over differences, whose rounding is far smaller.
    # Each rounding errs by at most 2**-53 of `size`, or by 2**-1075 of a factor where it underflows.
    advantage = np.zeros(len(target))
    for node in range(len(side)):
        residual, size = 0.0, 0.0
        for edge in range(first[node], first[node + 1]):
            if allowed[edge]:
                kind = label[edge]
                difference = sign[kind] * value[target[edge]] - value[node]
                gain = reward[kind] + difference + bonus[node]
                terms = abs(reward[kind]) + abs(difference) + abs(bonus[node])
                if side[node]:
                    gain = abs(gain) if edge == choice[node] else side[node] * gain
                    advantage[edge] = gain + 8 * 2.0**-53 * terms + 1e-300
                else:
                    residual += weight[kind] * gain
                    size += (weight[kind] + 1e-290) * terms
        if not side[node]:
            roundings = first[node + 1] - first[node] + 10
            for edge in range(first[node], first[node + 1]):
                advantage[edge] = abs(residual) + roundings * 2.0**-53 * size + 1e-290
    return advantage


@kernel()
def _nearly_best(first: Array, allowed: Array, advantage: Array, value: Array, near: float, least: float) -> Array:
    close = np.zeros(len(allowed), np.bool_)
    for node in range(len(value)):
        for edge in range(first[node], first[node + 1]):
            close[edge] = allowed[edge] and advantage[edge] >= -near * max(least, abs(value[node]))
    return close


@kernel()
def _largest(first: Array, allowed: Array, advantage: Array) -> Array:
    largest = np.zeros(len(first) - 1)
    for node in range(len(largest)):
        for edge in range(first[node], first[node + 1]):
            if allowed[edge] and advantage[edge] > largest[node]:
                largest[node] = advantage[edge]
    return largest


@kernel()
def _holds(
    first: Array,
    target: Array,
    label: Array,
    side: Array,
    allowed: Array,
    weight: Array,
    advantage: Array,
    error: Array,
) -> bool:
    """Whether each state's error is strictly more than its residual plus the error that follows."""
    for node in range(len(side)):
        total, margin = 0.0, 1 + (first[node + 1] - first[node] + 6) * 2.0**-52
        for edge in range(first[node], first[node + 1]):
            if allowed[edge]:
                needed = advantage[edge] + error[target[edge]] * margin
                if side[node]:
                    if not needed < error[node]:
                        return False
                else:
                    total += (weight[label[edge]] + 1e-290) * needed
        if total and not total * margin < error[node]:
            return False
    return True
