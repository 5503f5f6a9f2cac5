"""Twins: positions that Python holds equal, but whose values differ in type, as 0 and False or 1 and 1.0 do.

A search keeps them apart, since rules can tell them apart, at once or many steps later. If every twin's step turns out
like that of the first one met, they are one position after all. Otherwise the game is refused.
"""

from dataclasses import replace

import numpy as np

from zermelo.errors import RulesError
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, Keys, signature
from zermelo.graph.network import Network
from zermelo.rules.game import brief, described
from zermelo.support.kernel import Array


def without_twins(graph: Graph, found: Keys | list[Key], first_met: Array, keys: Keys) -> Graph:
    """The graph with each position `found` merged into the one that `first_met` names, which leaves `keys`."""
    first, target, root = graph.network.first, graph.network.target, graph.root
    degree, size = np.diff(first), np.diff(root, append=np.int32(len(graph.chooser)))
    owner = np.repeat(np.arange(len(root), dtype=np.int32), size)
    like = np.arange(len(graph.chooser), dtype=np.int32)  # for each node, its counterpart in the first twin's step
    is_kept = np.append(True, first_met[owner] == owner)
    like[1:] += (root[first_met] - root)[owner]
    differs = size != size[first_met]
    differs[owner[((degree != degree[like]) | (graph.chooser != graph.chooser[like]))[1:]]] = True
    source = np.repeat(np.arange(len(like), dtype=np.int32), degree)
    edges = np.flatnonzero(np.append(False, ~differs[owner] & ~is_kept[1:])[source])
    others = edges + (first[like] - first[:-1])[source[edges]]
    unlike = (graph.label[edges] != graph.label[others]) | (like[target[edges]] != like[target[others]])
    differs[owner[source[edges[unlike]] - 1]] = True
    if differs.any():
        twin = int(differs.argmax())
        raise _told_apart(graph.origin, found[int(first_met[twin])], found[twin])
    number = np.cumsum(is_kept, dtype=np.int32) - 1
    network = Network(np.append(0, np.cumsum(degree[is_kept])).astype(np.int32), number[like[target[is_kept[source]]]])
    root, label = number[root[is_kept[root]]], graph.label[is_kept[source]]
    return replace(graph, network=network, chooser=graph.chooser[is_kept], label=label, root=root, keys=keys)


def _told_apart(origin: Origin, first: Key, twin: Key) -> RulesError:
    values = zip(origin.fields, first, twin, strict=False)
    pairs = [f"{name}={brief(a)} and {name}={brief(b)}" for name, a, b in values if signature(a) != signature(b)]
    return RulesError(
        f"{origin.source}: the rules tell apart {', or '.join(pairs)}, but Python holds these equal, so they "
        "are one position. Keep each field to one type, or use values that differ, such as None or a string.\n"
        f"  position: {described(origin.fields, twin)}"
    )
