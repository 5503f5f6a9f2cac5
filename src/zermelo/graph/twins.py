"""Twins: positions that Python holds equal, but that differ in a type, as 0 and False do, or in a part that `==` omits.

A search keeps them apart, since rules can tell them apart, at once or many steps later. If every twin's step turns out
like that of the first one met, they are one position after all. Otherwise the game is refused.
"""

from dataclasses import replace

import numpy as np

from zermelo.errors import RulesError
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, Keys, signature
from zermelo.graph.network import Network
from zermelo.rules.game import Game, brief, described
from zermelo.support.kernel import Array


def without_twins(graph: Graph, game: Game, found: Keys | list[Key], first_met: Array, keys: Keys) -> Graph:
    """Merge twins. `first_met` has the first twin's number for each key `found`, and `keys` are those that remain."""
    _check_alike(graph, game, found, first_met)
    first, target, root = graph.network.first, graph.network.target, graph.root
    degree, stays = np.diff(first), first_met == np.arange(len(root))
    is_kept = np.append(True, np.repeat(stays, np.diff(root, append=len(degree))))
    number = np.cumsum(is_kept, dtype=np.int32) - 1
    number[root] = number[root[first_met]]
    edges = np.repeat(is_kept, degree)
    network = Network(np.append(0, np.cumsum(degree[is_kept])).astype(np.int32), number[target[edges]])
    chooser, label = graph.chooser[is_kept], graph.label[edges]
    root, frontier = number[root[stays]], graph.frontier and int(is_kept[: graph.frontier].sum())
    return replace(graph, network=network, chooser=chooser, label=label, root=root, keys=keys, frontier=frontier)


def _check_alike(graph: Graph, game: Game, found: Keys | list[Key], first_met: Array) -> None:
    """Refuse unless twins' steps are alike, and lead to equal positions or to merged points that are alike in turn."""
    fields = len(getattr(game, "real", game).fields)
    causes = b = np.flatnonzero(first_met != np.arange(len(first_met)))
    a, compared = first_met[b], set[tuple[int, int]]()
    while len(a):
        differs, pair, next_a, next_b = _compared(graph, a, b)
        next_a, next_b, onward = first_met[next_a], first_met[next_b], []
        for index in np.flatnonzero(next_a != next_b).tolist():
            numbers = int(next_a[index]), int(next_b[index])
            if len(game.fields) == fields or any(found[number][fields] is None for number in numbers):
                differs[pair[index]] = True
            elif numbers not in compared:
                compared.add(numbers)
                onward.append(index)
        if differs.any():
            twin = int(causes[differs].min())
            raise _told_apart(Origin.of(getattr(game, "real", game)), found[int(first_met[twin])], found[twin])
        a, b, causes = next_a[onward], next_b[onward], causes[pair[onward]]


def _compared(graph: Graph, a: Array, b: Array) -> tuple[Array, Array, Array, Array]:
    """Compare the step of each position in `a` with that of its partner in `b`.

    Gives a mask of the pairs whose steps differ and, for each edge that leaves the step of another pair, that pair's
    index and the two positions that the edge leads to.
    """
    first, target, root = graph.network.first, graph.network.target, graph.root
    end = np.append(root[1:], len(graph.chooser))
    differs = end[a] - root[a] != end[b] - root[b]
    pair, x, y = _side_by_side(root[a], root[b], (end[a] - root[a]) * ~differs)
    differs[pair[(graph.chooser[x] != graph.chooser[y]) | (first[x + 1] - first[x] != first[y + 1] - first[y])]] = True
    pair, x, y = _side_by_side(first[root[a]], first[root[b]], (first[end[a]] - first[root[a]]) * ~differs)
    next_a, next_b = (np.searchsorted(root, target[edges], side="right") - 1 for edges in (x, y))
    # How far into a position's step each edge leads; at the end of the game, less than nothing.
    offset_a, offset_b = (np.where(each < 0, -1, target[e] - root[each]) for each, e in ((next_a, x), (next_b, y)))
    differs[pair[(graph.label[x] != graph.label[y]) | (offset_a != offset_b)]] = True
    leaves = (offset_a == 0) & ~differs[pair]
    if graph.frontier is not None:  # an unexplored position has no step to compare
        differs &= np.maximum(root[a], root[b]) < graph.frontier
    return differs, pair[leaves], next_a[leaves], next_b[leaves]


def _side_by_side(a: Array, b: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Walk `counts[i]` numbers from `a[i]` and from `b[i]`. Gives, for each number walked, i and the two numbers."""
    pair = np.repeat(np.arange(len(a)), counts)
    step = np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair]
    return pair, a[pair] + step, b[pair] + step


def _told_apart(origin: Origin, first: Key, twin: Key) -> RulesError:
    values = zip(origin.fields, first, twin, strict=False)
    pairs = [f"{name}={brief(a)} and {name}={brief(b)}" for name, a, b in values if signature(a) != signature(b)]
    values_told = ", or ".join(pairs) or "two objects, by `is`"
    return RulesError(
        f"{origin.source}: the rules tell apart {values_told}, but Python holds these equal, so they "
        "are one position. Keep each field to one type, or use values that differ, such as None or a string. "
        "An object's == must compare all that the rules read of it.\n"
        f"  position: {described(origin.fields, twin)}"
    )
