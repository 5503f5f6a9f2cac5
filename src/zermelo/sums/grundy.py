"""Grundy values, which decide every sum in normal play (Sprague and Grundy), and tame sums in misère play (Conway)."""

from itertools import count, filterfalse
from operator import xor
from weakref import WeakKeyDictionary

import numpy as np

from zermelo.graph.graph import END, Graph
from zermelo.rules.impartial import Impartial
from zermelo.sums.piece_values import PieceValues, cycle
from zermelo.support.kernel import Array, kernel

_on_graphs: WeakKeyDictionary[Graph, Array] = WeakKeyDictionary()


def mex(values: set[int]) -> int:
    """The least whole number that is not among the values."""
    if 2 * sum(values) == len(values) * (len(values) - 1):
        return len(values)  # they are 0, 1, 2 and so on, as for a heap of Nim, and adding is quicker than looking
    return next(filterfalse(values.__contains__, count()))


def grundy_values(game: Impartial) -> PieceValues:
    """An empty table of Grundy values."""
    return PieceValues(game, mex, xor, 0)


# A piece is "tame" if it plays like a position of misère Nim, in one of two ways.
# It is "firm", and has its Grundy value g in both conventions; or it is "fickle", and has g = 0 or 1 in
# normal play and the other in misère play. A sum is firm if any piece is. Firm values are g, and fickle ones ~g.
FICKLE_0, FICKLE_1 = ~0, ~1


def tame_sum(one: int, other: int) -> int:
    """The tame value of a sum."""
    total = max(one, ~one) ^ max(other, ~other)
    return ~total if one < 0 and other < 0 else total


def tame_wins(value: int) -> bool:
    """Whether the mover wins a sum of this tame value in misère play."""
    return value not in (0, FICKLE_1)


def _tame(options: set[int]) -> int | None:
    """A piece's tame value, from those of its options; None if it is wild, which is to say not tame."""
    if not options:
        return FICKLE_0
    large = next(filterfalse(options.__contains__, count(2)))
    normal = next((value for value in (0, 1) if value not in options and ~value not in options), large)
    misere = next((value for value in (0, 1) if value not in options and ~(1 - value) not in options), large)
    if normal == misere:
        return normal
    return ~normal if normal + misere == 1 else None


def tame_values(game: Impartial) -> PieceValues:
    """An empty table of tame values. Its `find` gives None for a piece that is wild or leads to a wild one."""
    return PieceValues(game, _tame, tame_sum, FICKLE_0)


def grundy_at(game: Impartial, graph: Graph, node: int) -> int:
    """The Grundy value at a position's node, in a game that never splits. Refuses where play can go round a cycle."""
    network, met = graph.network, set()
    if graph not in _on_graphs:
        _on_graphs[graph] = _back_up(network.blocks.order, network.first, network.target)
    values = _on_graphs[graph]
    while values[node] < 0:
        if node in met:
            raise cycle(game, game._pieces(graph.position_of(node))[0])
        met.add(node)
        node = next(each for each in network.target[graph.edges(node)].tolist() if values[each] < 0)
    return int(values[node])


@kernel()
def _back_up(order: Array, first: Array, target: Array) -> Array:
    """Each node's value, or -1 where a cycle can be reached."""
    values = np.full(len(order), -1, np.int32)
    seen = np.full(len(order) + 1, -1, np.int32)
    values[END] = 0
    for node in order:
        ends = True
        for edge in range(first[node], first[node + 1]):
            if values[target[edge]] < 0:
                ends = False
            elif target[edge] != END:
                seen[values[target[edge]]] = node
        if ends:
            value = 0
            while seen[value] == node:
                value += 1
            values[node] = value
    return values
