"""Recast a chain's totals as levels that only ever go up, so that they can be worked out lowest first.

With h(s) the least that a total can still gain from state s, an edge from s to t that adds a is made to add
a + h(t) - h(s). That is never negative, it is 0 all round a cycle that nets to nothing, and along a whole play it adds
up to the total less h(START). So a play that has passed a level never comes back under it. There is no such h only
where a cycle lowers the total, which then has no least value.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import SettingError, TooLarge, Unsupported
from zermelo.graph.network import Network
from zermelo.solution.distributions.chain import Chain, Fate, is_rational
from zermelo.solution.distributions.played import SINK, START, network_of
from zermelo.support.kernel import Array, kernel

MAX_LEVELS = 1_000_000

Level = tuple[int, ...]


class Jump(NamedTuple):
    """What an edge adds to the level, and the fate of the totals if it ends the play."""

    rise: Level
    fate: Fate | None


class Scale(NamedTuple):
    """At level n a total is `(least + n) / unit`. Levels past `top` are not worked out."""

    unit: int
    least: int
    top: int | float

    def total(self, level: int) -> Number:
        """The total at a level."""
        whole, part = divmod(self.least + level, self.unit)
        return Fraction(self.least + level, self.unit) if part else whole


class LevelChain(NamedTuple):
    """A chain whose states are numbered so that an edge of jump 0, which keeps the level, never leads to an earlier
    block. A block is the states `bounds[i]` up to `bounds[i + 1]`, which such edges connect strongly."""

    network: Network
    bounds: Array
    start: int
    kind: Array  # for each edge, its index in `weights`
    weights: list[Number]
    jump: Array  # for each edge, its index in `jumps`
    jumps: list[Jump]
    scales: list[Scale]


def levels_of(chain: Chain, names: tuple[str, ...], limits: tuple[Number | None, ...]) -> LevelChain:
    """The levels of the named totals, each up to its limit. With no names it gives only the chance of the plays."""
    network, kinds = chain.network, chain.kinds
    if not all(is_rational(amount) for each in kinds for amount in each.amounts):
        raise Unsupported("A total that holds a symbol has no distribution. Ask for its mean or variance.")
    rises, scales = [], []
    for index, (name, limit) in enumerate(zip(names, limits, strict=True)):
        unit, least, rise = _rise(chain, index, name)
        can_sink = any(each.fate is not None and each.fate[index] < 0 for each in kinds)
        rises.append(rise)
        scales.append(Scale(unit, least, math.inf if limit is None or can_sink else math.floor(limit * unit) - least))
    _check_finite(network, names, limits, rises, scales)
    fates = list(dict.fromkeys([None, *(each.fate for each in kinds)]))
    fate = np.array([fates.index(each.fate) for each in kinds])[chain.kind]
    jump, examples = _numbered([fate, *rises])
    jumps = [Jump((0,) * len(names), None)]
    jumps += [Jump(tuple(int(rise[edge]) for rise in rises), fates[fate[edge]]) for edge in examples]

    order, bounds = network.blocks_of(jump == 0)
    place = np.empty(network.nodes, np.int32)
    place[order[::-1]] = np.arange(network.nodes)
    edges = np.argsort(place[network.source], kind="stable")
    ordered = network_of(network.nodes, place[network.source[edges]], place[network.target[edges]])
    weights = [each.weight for each in kinds]
    start, kind = int(place[START]), chain.kind[edges].astype(np.int32)
    return LevelChain(ordered, network.nodes - bounds[::-1], start, kind, weights, jump[edges], jumps, scales)


def too_many_values() -> TooLarge:
    """The error for a distribution that is too long."""
    return TooLarge(f"The distribution has more than {MAX_LEVELS:,} values. Ask for fewer with upto= (--upto).")


def _rise(chain: Chain, index: int, name: str) -> tuple[int, int, Array]:
    """A total's unit, the least that it can be in those units, and what each edge adds to its level."""
    network, kinds = chain.network, chain.kinds
    unit = math.lcm(*{each.amounts[index].denominator for each in kinds})
    amounts = [int(each.amounts[index] * unit) for each in kinds]
    fits = max(map(abs, amounts)) * network.edges < 2**56
    amount = np.array(amounts, np.int64 if fits else object)[chain.kind]
    # What is added on the way to a total that is sure to be infinite makes no difference.
    matters = network.every_edge()
    if any(each.fate is not None and each.fate[index] for each in kinds):
        matters = np.array([each.fate is not None and not each.fate[index] for each in kinds])[chain.kind]
        matters |= network.attract(network.every_edge(), matters)[0][network.target]
    amount[~matters] = 0
    if not (amount < 0).any():
        return unit, 0, amount
    if (least := least_totals(network, matters, amount, [SINK])) is None:
        raise Unsupported(
            f"Play can go round and round, lowering {name!r} each time, so its values have no least one to list "
            "them from. Count gains and losses in two tallies that only go up, or ask for its mean and variance."
        )
    return unit, int(least[START]), np.where(matters, amount + least[network.target] - least[network.source], 0)


def least_totals(network: Network, allowed: Array, amount: Array, ends: list[int]) -> Array | None:
    """Shortest paths to any of the `ends`, by Bellman and Ford's method in each block; None if a cycle is negative."""
    order, bounds = network.blocks
    least, via = np.zeros(network.nodes, amount.dtype), np.full(network.nodes, -1, np.int32)
    via[ends] = SINK
    shorten = _shorten.function if amount.dtype == object else _shorten
    block = 0
    while block < len(bounds) - 1:
        block = shorten(order, bounds, block, network.first, network.target, allowed, amount, least, via)
        if block < len(bounds) - 1 and _goes_round(via):
            return None
    return least


def _goes_round(via: Array) -> bool:
    """Whether the shortest paths found so far hold a cycle, which must then be a negative one."""
    onward = np.maximum(via, SINK)
    for _ in range(len(via).bit_length()):
        onward = onward[onward]
    return bool(onward.any())


@kernel()
def _shorten(
    order: Array,
    bounds: Array,
    block: int,
    first: Array,
    target: Array,
    allowed: Array,
    amount: Array,
    least: Array,
    via: Array,
) -> int:
    """Settle blocks from `block` on. Returns the first that is still changing after a few passes."""
    while block < len(bounds) - 1:
        changed, passes = True, 0
        while changed:
            if passes == 32:
                return block
            changed, passes = False, passes + 1
            for place in range(bounds[block], bounds[block + 1]):
                node = order[place]
                for edge in range(first[node], first[node + 1]):
                    if allowed[edge] and via[target[edge]] >= 0:
                        total = amount[edge] + least[target[edge]]
                        if via[node] < 0 or total < least[node]:
                            least[node], via[node], changed = total, target[edge], True
        block += 1
    return block


def _check_finite(
    network: Network, names: tuple[str, ...], limits: tuple[Any, ...], rises: list[Array], scales: list[Scale]
) -> None:
    """Refuse totals that can grow without passing any top, and tops that are sure to be too far off."""
    if network.is_acyclic:
        return
    free = network.every_edge()
    for rise, scale in zip(rises, scales, strict=True):
        if scale.top < math.inf:
            free &= rise == 0
    for name, limit, rise, scale in zip(names, limits, rises, scales, strict=True):
        if scale.top < math.inf:
            if scale.top > MAX_LEVELS * int(rise.max()) and _on_cycle(network, network.every_edge(), rise != 0):
                raise too_many_values()
        elif _on_cycle(network, free, rise != 0):
            if limit is not None:
                raise Unsupported(f"{name!r} can pass any limit and then fall for ever. Ask with given=.")
            raise SettingError(f"{name!r} has no greatest value. Say how far to go with upto= (--upto).")


def _on_cycle(network: Network, allowed: Array, marked: Array) -> bool:
    block = network.blocks_of(allowed).numbers()
    return bool((allowed & marked & (block[network.source] == block[network.target])).any())


def _numbered(columns: list[Array]) -> tuple[Array, list[int]]:
    """A number for each distinct row, 0 for the row of zeros, and a row that has each of the other numbers."""
    code = np.zeros(len(columns[0]) + 1, np.int64)
    for column in columns:
        values, part = np.unique(np.append(0, column), return_inverse=True)
        _, examples, code = np.unique(code * len(values) + part, return_index=True, return_inverse=True)
    return code[1:].astype(np.int32), (examples[1:] - 1).tolist()
