"""Check steps against a graph that another process explored.

A graph holds no options, only edges in their order. Rules that go through a set of texts list their options in another
order in each process, so each step is compared with the real one before an edge is taken for an option.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from zermelo.errors import Unsupported
from zermelo.graph.effects import Label
from zermelo.graph.graph import END, Graph
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.tree import Event, Leaf, Tree

_SAMPLED_POINTS = 40


def agrees(graph: Graph, model: Model, tree: Tree, node: int, player: int) -> bool:
    """Whether each way through a step, or from one point to the next, is the graph's in the same place."""
    from zermelo.model.marks import unmarked_effect

    pending: list[tuple[Any, int]] = [(tree, node)] if isinstance(tree, Event) else []
    for event, node in pending:  # grows as it goes
        ways = [way for way in zip(event.children, event.chances or [1] * len(event.children), strict=True) if way[1]]
        if len(ways) != len(graph.edges(node)):
            return False
        for edge, (child, weight) in zip(graph.edges(node), ways, strict=True):
            label, target = graph.labels[graph.label[edge]], int(graph.network.target[edge])
            if not isinstance(child, Leaf):
                pending.append((child, target))
                if label.weight != weight:
                    return False
            elif label != Label(weight, unmarked_effect(model.effect(child, player, True))) or not _leads_to(
                graph, target, model.key_after(child.ending, player)
            ):
                return False
    return True


def checking_points(graph: Graph, model: Model, tree_at: Callable[[int, Any], Tree]) -> Callable[[int, Any], Tree]:
    """`tree_at` for a graph with points, refusing where that does not agree. A few points are tried at once."""

    def checked(player: int, place: Any) -> Tree:
        tree, node = tree_at(player, place), _node_of(graph, (*place, player) if graph.tracks_players else place)
        if node is not None and not agrees(graph, model, tree, node, player):
            raise out_of_order(graph)
        return tree

    assert graph.points is not None
    keys = graph.points.keys
    spread = np.geomspace(1, len(keys), _SAMPLED_POINTS).astype(int) - 1
    for number in np.unique(spread).tolist():
        place, player = model.split(keys[number])
        checked(player, place)
    return checked


def out_of_order(graph: Graph) -> Unsupported:
    """The error for a step that cannot be matched."""
    return Unsupported(
        f"The rules of {graph.origin.name} list their options or outcomes in another order than when it was solved, as "
        "happens when they go through a set. Put sorted() around the set, and solve it again."
    )


def _leads_to(graph: Graph, node: int, key: Key | None) -> bool:
    if key is None or node == END:
        return key is None and node == END
    if graph.points is not None:
        return _node_of(graph, key) == node
    number = int(np.searchsorted(graph.root, np.array(node, graph.root.dtype), side="right")) - 1
    return bool(graph.root[number] == node) and graph.keys[number] == key


def _node_of(graph: Graph, key: Key) -> int | None:
    assert graph.points is not None
    place, player = (key[:-1], key[-1]) if graph.tracks_players else (key, 0)
    return graph.node_of(place[:-1], player) if place[-1] is None else graph.points.node_of(key)  # type: ignore[arg-type]
