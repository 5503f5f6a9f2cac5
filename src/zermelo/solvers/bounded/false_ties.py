"""Find the decisions at which floats leave options tied that are not, and bound what those can change.

Values are worked out again modulo a large prime, where no digit is lost. Options that are truly tied have one residue,
and any others have the same by a chance of one in two billion. A decision whose tied options differ is *unsettled*:
its value is within the bound, but its best move is unknown. It then takes an arbitrary residue, so that an earlier tie
stands only if it would whatever that decision is really worth.

Residues say nothing where a chance was rounded, or past a block that is too large to eliminate. There a tie is
unsettled if its value is on a *plateau*: a level, such as a sure win, that values come closer to than floats can tell.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.graph import Graph
from zermelo.solvers.bounded.approximate import Unproven, approximate, rounded, to_floats
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.problem import Arena
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Context, Tuning

_PRIME = 2_147_483_587  # the product of two residues fits a word
_WIDTH = 1e-7  # of a plateau, relative to its level; farther off, tied options agree to five digits of the distance
_UNDERFLOW = 1e-12  # sums of one sign keep their digits down to about here
EVERY_VALUE = np.array([[-math.inf, math.inf]])


def tied_decisions(graph: Graph, best: Array, rewards: list[Number]) -> Array:
    """The decisions whose best edges differ in where they lead or in their reward, which is given for each label."""
    network = graph.network
    edges = np.flatnonzero(best & np.repeat(graph.decides, np.diff(network.first)))
    numbers: dict[tuple[Number, int], int] = {}
    kind = np.array([numbers.setdefault(each, len(numbers)) for each in zip(rewards, graph.turn.tolist(), strict=True)])
    source = network.source[edges]
    differs = (np.diff(network.target[edges]) != 0) | (np.diff(kind[graph.label[edges]]) != 0)
    tied = np.zeros(network.nodes, np.bool_)
    tied[source[1:][differs & (np.diff(source) == 0)]] = True
    return tied


def plateaus(rewards: Iterable[Number], ends: Iterable[bool], is_opposed: bool, sample: Array, tuning: Tuning) -> Array:
    """The plateaus, as rows of a lowest and a highest value. `sample` has rows of a position's value and its error.

    They are the payoffs of endings that some values come very near, any level that many values crowd round, and all
    the values that dwarf the differences between rewards.
    """
    pairs = set(zip(rewards, ends, strict=True))
    pairs |= {(-reward, end) for reward, end in pairs if is_opposed}
    paid = sorted({0, *(reward for reward, _ in pairs)})
    value, error = sample[np.isfinite(sample[:, 0])].T
    levels = _crowded(value, error, tuning)
    if not any(reward and not end for reward, end in pairs):
        endings = to_floats([reward for reward, end in pairs if end])
        distinct = np.unique(value)
        for level in endings.tolist():
            width = _WIDTH * max(1, abs(level))
            low, high = np.searchsorted(distinct, [level - 10 * width, level + 10 * width])
            if (abs(distinct[low:high] - level) > 1e-5 * width).any():
                levels.append(level)
    if len(levels) > tuning.most_plateaus:
        return EVERY_VALUE
    ranges = [(level - _WIDTH * max(1, abs(level)), level + _WIDTH * max(1, abs(level))) for level in levels]
    if (paid[0] == 0 or paid[-1] == 0) and ((value != 0) & (abs(value) < _UNDERFLOW)).any():
        ranges.append((-_UNDERFLOW, _UNDERFLOW))
    large = float(min((high - low for low, high in pairwise(paid)), default=1)) / _WIDTH
    if (abs(value) > large).any():
        ranges += [(-math.inf, -large), (large, math.inf)]
    return np.array(ranges, np.float64).reshape(-1, 2)


def _crowded(value: Array, error: Array, tuning: Tuning) -> list[float]:
    """The levels that a share of all values lie very near, and some of those by more than rounding could explain."""
    order = np.argsort(value)
    value, error, levels = value[order], error[order], list[float]()
    for level in np.unique(value[:: max(2, int(len(value) * tuning.plateau_share))]).tolist():
        width = _WIDTH * max(1, abs(level))
        near = slice(*np.searchsorted(value, [level - width, level + width]))
        is_crowded = near.stop - near.start > len(value) * tuning.plateau_share
        is_new = not levels or level - levels[-1] > width / 10
        if is_crowded and is_new and np.ptp(value[near]) > 4 * error[near].max():
            levels.append(level)
    return levels


def on_plateau(value: Array, ranges: Array) -> Array:
    """Which values lie in one of the ranges."""
    found = np.zeros(len(value), np.bool_)
    for low, high in ranges:
        found |= (low <= value) & (value <= high)
    return found


def unsettled_states(arena: Arena, best: Array, tied: Array, doubted: Array, is_rounded: bool, tuning: Tuning) -> Array:
    """Which of the `tied` states are unsettled, in an arena whose allowed edges are those played.

    Where residues say nothing, only a `doubted` state is.
    """
    network = arena.network
    blocks = network.blocks if network.is_acyclic else network.blocks_of(arena.allowed | (best & tied[network.source]))
    weight, reward = (
        np.array([each.numerator * pow(each.denominator, _PRIME - 2, _PRIME) % _PRIME for each in numbers], np.int64)
        for numbers in (arena.weights, arena.rewards)
    )
    unsettled, unknown = np.zeros(network.nodes, np.bool_), np.full(network.nodes, is_rounded)
    shape = *blocks, network.first, network.target, arena.label, arena.allowed, best, tied, doubted
    limits = tuning.residue_block, tuning.residue_work
    _compare(*shape, weight, reward, arena.signs.astype(np.int64), *limits, unknown, unsettled)
    return unsettled


def most_swayed(arena: Arena, best: Array, unsettled: Array, values: BoundedValues | None, context: Context) -> Array:
    """For each state, the most that other best edges at unsettled states can change a total with these `values`.

    That is the largest sum, along a play, of what each such edge changes in one step. Without `values` each counts as
    1, which bounds the change in any chance. The arena's allowed edges are those played.
    """
    network = arena.network
    is_open = best & unsettled[network.source]
    bonus = unsettled.astype(np.float64)
    if values is not None:
        edges = np.flatnonzero(is_open)
        source, here = network.source[edges], values.middle[network.source[edges]]
        there = to_floats(arena.rewards)[arena.label[edges]] + values.middle[network.target[edges]]
        with np.errstate(invalid="ignore"):
            change = np.nan_to_num(np.where(here == there, 0, abs(there - here)), nan=1e100, posinf=1e100)
        bonus[:] = 0
        np.maximum.at(bonus, source, change)
    allowed = arena.allowed | is_open
    reaches = (bonus > 0) | network.attract(allowed, (bonus > 0)[network.target])[0]
    search = replace(
        arena, side=abs(arena.side), allowed=allowed & reaches[network.source], rewards=[0] * len(arena.rewards)
    )
    blocks = network.blocks if network.is_acyclic else network.blocks_of(search.allowed)
    floats = replace(rounded(search, blocks, False, context), sign=abs(arena.signs), bonus=bonus)
    try:
        return 2 * abs(approximate(floats, may_stall=True))  # doubled, to cover the rounding of this estimate
    except Unproven:
        return np.where(reaches, math.inf, 0)


def _inverse(number: int) -> int:
    result, exponent = 1, _PRIME - 2
    while exponent:
        if exponent & 1:
            result = result * number % _PRIME
        number, exponent = number * number % _PRIME, exponent >> 1
    return result


def _eliminate(rows: Array, size: int) -> int:
    """Solve `size` equations in place, leaving each unknown in the last column. Returns the work done.

    The last state of a set that play never leaves has no pivot, and is worth 0.
    """
    width, work = size + 1, size * size
    for pivot in range(size):
        own = pivot * width
        scale = _inverse(rows[own + pivot])
        for column in range(pivot, width):
            rows[own + column] = rows[own + column] * scale % _PRIME
        for row in range(pivot + 1, size):
            factor = rows[row * width + pivot]
            if factor:
                work += width - pivot
                for column in range(pivot, width):
                    if rows[own + column]:
                        rows[row * width + column] = (rows[row * width + column] - factor * rows[own + column]) % _PRIME
    for row in range(size - 2, -1, -1):
        for column in range(row + 1, size):
            known = rows[row * width + column] * rows[column * width + size]
            rows[row * width + size] = (rows[row * width + size] - known) % _PRIME
    return work


@kernel(small=2_000, helpers=(_inverse, _eliminate))
def _compare(
    order: Array,
    bounds: Array,
    first: Array,
    target: Array,
    label: Array,
    played: Array,
    best: Array,
    tied: Array,
    doubted: Array,
    weight: Array,
    reward: Array,
    sign: Array,
    largest: int,
    work: int,
    unknown: Array,
    unsettled: Array,
) -> None:
    """Fill in `unsettled`, last block first. `unknown` marks the states whose residues say nothing."""
    residue, place = np.zeros(len(tied), np.int64), np.full(len(tied), -1, np.int32)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        for index in range(low, low + size):
            place[order[index]] = index
        is_unknown, loops = False, False
        for index in range(low, low + size):
            node = order[index]
            for edge in range(first[node], first[node + 1]):
                if played[edge] or (tied[node] and best[edge]):
                    is_unknown, loops = is_unknown or unknown[target[edge]], loops or place[target[edge]] >= low
        is_solved = False
        while not is_solved:
            is_skipped = loops and (size > largest or work < 0)
            rows = np.zeros(size * (size + 1) if loops and not is_skipped else 0, np.int64)
            for index in range(size):
                node = order[low + index]
                unknown[node], total = is_unknown or is_skipped, 0
                if is_skipped or unsettled[node]:
                    total = _inverse(int(node) + 40_503) * 1_664_525 % _PRIME  # arbitrary, and another for each state
                else:
                    for edge in range(first[node], first[node + 1]):
                        if played[edge]:
                            kind, onward = label[edge], target[edge]
                            total += weight[kind] * reward[kind] % _PRIME
                            if place[onward] < low:
                                total += weight[kind] * sign[kind] * residue[onward] % _PRIME
                            else:
                                cell = index * (size + 1) + place[onward] - low
                                rows[cell] = (rows[cell] - weight[kind] * sign[kind]) % _PRIME
                residue[node] = total % _PRIME
                if len(rows):
                    rows[index * (size + 2)] = (rows[index * (size + 2)] + 1) % _PRIME
                    rows[index * (size + 1) + size] = residue[node]
            if len(rows):
                work -= _eliminate(rows, int(size))
                for index in range(size):
                    residue[order[low + index]] = rows[index * (size + 1) + size]
            is_solved = True
            for index in range(low, low + size):
                node = order[index]
                if tied[node] and not unsettled[node] and (doubted[node] or not unknown[node]):
                    for edge in range(first[node], first[node + 1]):
                        kind = label[edge]
                        if best[edge] and (reward[kind] + sign[kind] * residue[target[edge]] - residue[node]) % _PRIME:
                            unsettled[node], is_solved = True, is_skipped
