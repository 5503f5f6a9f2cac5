"""Turn the graph of rules cut at points, the places inside a step where ways merge, into a graph of the real game.

A step is counted once, as it leaves its position. The points are kept apart from the positions. A shared part, a
stretch of the step that is the same at every position, was one event in the search. It is now copied in wherever that
event is.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from zermelo.explore.limits import Limits
from zermelo.explore.plain import one_step
from zermelo.graph.effects import Label
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, Keys
from zermelo.graph.network import Network
from zermelo.model.marks import RESUMED, marked, passed_over, unmarked
from zermelo.support.kernel import Array

if TYPE_CHECKING:
    from zermelo.model.points.model import PointModel
    from zermelo.model.points.parts import Part


class PointTable:
    """Finds the nodes of a graph's points."""

    def __init__(self, keys: Keys, root: Array, parts: dict[int, Part], count: int) -> None:
        self.keys, self.root, self._parts, self.count = keys, root, parts, count

    @property
    def are_all_listed(self) -> bool:
        """Whether every point has a key. The points inside a shared part have none."""
        return not self._parts

    def node_of(self, key: Key) -> int | None:
        """A point's node, if it was reached."""
        offset: int | None = 0
        for entry, part in self._parts.items():
            if (state := key[-1])[0] in part.cuts:  # type: ignore[index]
                offset = part.nodes.get(state[: -part.carried])  # type: ignore[index]
                key = (*key[:-1], (entry, *state[-part.carried :]))  # type: ignore[index]
                break
        number = self.keys.find(key)
        return None if number is None or offset is None else int(self.root[number]) + offset


class Positions:
    """The real positions among the keys of rules cut at points."""

    def __init__(self, keys: Keys, numbers: Array, fields: int) -> None:
        self._keys, self._numbers, self._fields = keys, numbers, fields

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Key:
        key = self._keys[int(self._numbers[number])]
        return key[: self._fields] + key[self._fields + 1 :]

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        number = self._keys.find((*key[: self._fields], None, *key[self._fields :]))
        return None if number is None else int(np.searchsorted(self._numbers, number))


def merged_step_graph(model: PointModel, key: Key) -> Graph:
    """The graph of the real step at a key, in which the positions that it leads to end at once."""
    gap = len(model.game.blank)
    graph = one_step(model, (*key[:gap], None, *key[gap:]), lambda place: place[gap] is not None)
    return assembled(graph, model, Limits(model.game, math.inf))


def place_graph(model: PointModel, key: Key) -> Graph:
    """The graph from a position or a point as far as the next positions and points, under the model's own keys."""
    graph = one_step(model, key)
    return replace(graph, labels=unmarked(graph.labels), points=PointTable(graph.keys, graph.root, {}, 0))


def assembled(graph: Graph, model: PointModel, limits: Limits) -> Graph:
    """The graph of the real game, from the graph of a model of its points."""
    game, parts = model.game, model.parts
    labels, root = list(graph.labels), graph.root
    shape = graph.labels, graph.network.first, graph.label, root, graph.network.nodes
    is_point = marked(RESUMED, *shape)
    for number in np.flatnonzero(root >= (graph.frontier or graph.network.nodes)).tolist():
        is_point[number] = graph.keys[number][len(game.blank)] is not None  # it is unexplored, so no edge is marked
    numbers = np.flatnonzero(~is_point)
    entries = {int(node): part for entry, part in parts.items() for node in root[marked(passed_over(entry), *shape)]}
    count = len(root) - len(numbers) + sum(len(part.nodes) - 1 for part in entries.values())
    if entries:
        graph = _with_parts(graph, dict(sorted(entries.items())), labels, limits)
    return replace(
        graph,
        origin=Origin.of(game.real),
        labels=unmarked(labels),
        rounded=graph.rounded or any(part.rounded for part in parts.values()),
        keys=Positions(graph.keys, numbers, len(game.blank)),
        root=graph.root[numbers],
        points=PointTable(graph.keys, graph.root, parts, count),
    )


def _with_parts(graph: Graph, entries: dict[int, Part], labels: list[Label], limits: Limits) -> Graph:
    """The graph with a copy of a shared part in place of each node in `entries`. Adds the parts' labels to `labels`."""
    old, nodes = graph.network, graph.network.nodes
    added = np.zeros(nodes + 1, np.int64)
    added[np.array(list(entries)) + 1] = [len(part.chooser) - 1 for part in entries.values()]
    moved = np.arange(nodes + 1) + np.cumsum(added)
    edges = old.edges + sum(len(part.target) - len(part.exits) for part in entries.values())
    limits.check("compiled", graph.keys, labels, edges, 0)
    part: Any
    own_labels: dict[int, Any] = {}
    for part in entries.values():
        if id(part) not in own_labels:
            own_labels[id(part)] = part.label + len(labels)
            labels += part.labels
    is_narrow = graph.label.dtype == np.int8 and len(labels) * graph.players <= 127
    target, label = np.empty(edges, np.int32), np.empty(edges, np.int8 if is_narrow else np.int32)
    first, chooser = np.empty(moved[-1] + 1, np.int32), np.empty(moved[-1], np.int16)
    onward, node, edge = moved[old.target].astype(np.int32), 0, 0
    for entry, part in (*entries.items(), (nodes, None)):
        low, high, here = int(old.first[node]), int(old.first[entry]), moved[entry]
        first[moved[node] : here] = old.first[node:entry] + (edge - low)
        chooser[moved[node] : here] = graph.chooser[node:entry]
        target[edge : edge + high - low], label[edge : edge + high - low] = onward[low:high], graph.label[low:high]
        node, edge = entry + 1, edge + high - low
        if part is not None:
            places = np.concatenate([np.arange(here, moved[node], dtype=np.int32), onward[high : old.first[node]]])
            first[here : moved[node]], chooser[here : moved[node]] = part.first[:-1] + edge, part.chooser
            target[edge : edge + len(part.target)] = places[part.target]
            label[edge : edge + len(part.target)] = own_labels[id(part)]
            edge += len(part.target)
    first[-1] = edges
    root = moved[graph.root].astype(np.int32)
    return replace(graph, network=Network(first, target), chooser=chooser, label=label, root=root)
