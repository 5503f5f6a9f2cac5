"""Number the parts of a graph's steps, alike for those which differ only in the order of their branches."""

from collections import Counter
from typing import Any

import numpy as np

from zermelo.graph.effects import NOTHING
from zermelo.graph.graph import CHANCE, Graph
from zermelo.support.kernel import Array


class Branchings:
    """For a graph without points. If it keeps options `in_order`, only outcomes may be reordered."""

    def __init__(self, graph: Graph, in_order: bool = False) -> None:
        self.graph, self.in_order = graph, in_order
        self.numbers: dict[Any, int] = {}

    def of_node(self, node: int) -> int:
        graph = self.graph
        branches = [(graph.labels[graph.label[edge]].weight, self.of_edge(edge)) for edge in graph.edges(node)]
        return self.branching(int(graph.chooser[node]), branches)

    def of_edge(self, edge: int) -> int:
        effect, target = self.graph.labels[self.graph.label[edge]].effect, int(self.graph.network.target[edge])
        return self.of_node(target) if effect == NOTHING else self.number((effect, target))

    def branching(self, seat: int, branches: list[tuple[Any, int]]) -> int:
        if self.in_order and seat != CHANCE:
            return self.number((seat, *(number for _, number in branches)))
        weights: Any = Counter()
        for weight, number in branches:
            weights[number] = weights[number] + weight if seat == CHANCE else 1
        return self.number((seat, frozenset(weights.items())))

    def number(self, description: Any) -> int:
        return self.numbers.setdefault(description, len(self.numbers))


def has_unlike_ties(graph: Graph, best: Array) -> bool:
    """Whether some decision has two `best` edges that are not mirror images, so that their order may matter."""
    branchings, source, first = Branchings(graph), graph.network.source, dict[int, int]()
    edges = np.flatnonzero(best & graph.decides[source]).tolist()
    numbers = ((int(source[edge]), branchings.of_edge(edge)) for edge in edges)
    return any(first.setdefault(node, number) != number for node, number in numbers)
