"""Turn the graph of a game that was taken apart into a graph of the real game.

A step is counted once, as it leaves its position. The points are kept apart from the positions. A part that all
positions share was passed over in the search, as one event that leads to its exits, and is now put in at each place.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zermelo.errors import ZermeloError
from zermelo.explore.limits import Limits
from zermelo.graph.effects import Label, Labels
from zermelo.graph.graph import Graph, Origin
from zermelo.graph.keys import Key, Keys, ListedKeys
from zermelo.graph.network import Network
from zermelo.model.marks import RESUMED, marked, passed_over, unmarked
from zermelo.model.moves import lay_out
from zermelo.model.python.enumerator import Stepper
from zermelo.support.kernel import Array

if TYPE_CHECKING:
    from zermelo.model.points.cutting.states import State
    from zermelo.model.points.game import PointGame

_MOST_SHARED_EDGES = 300_000


class Part(NamedTuple):
    """A shared part as arrays. A target is one of its own nodes or, past those, one of its exits."""

    cuts: set[int]
    carried: int
    chooser: Array
    first: Array
    target: Array
    label: Array
    labels: list[Label]
    nodes: dict[State, int]  # of its points, whose states here lack the carried variables
    exits: tuple[State, ...]
    rounded: bool

    @property
    def branching(self) -> int:
        """A bit for chance, and then for each seat, if it has a choice here."""
        return sum({1 << min(62, seat + 1) for seat in self.chooser[np.diff(self.first) > 1].tolist()})


def explore_part(stepper: Stepper, entry: int) -> Part | None:
    """The shared part that begins at a cut, unless it is too large or its exits hold something that can change."""
    game: PointGame = stepper.game  # type: ignore[assignment]
    cuts, carried = game.shared[entry], game.cuts[entry].carried
    keys, labels, roots = ListedKeys([(*game.blank, (entry, *[0] * carried))]), Labels(), {}
    chooser, degree, target, label = arrays = list[int](), list[int](), list[int](), list[int]()
    states: list[State] = []
    try:
        for key in keys:  # grows as it goes
            states.append(key[-1][:-carried])  # type: ignore[index]
            if states[-1][0] in cuts:
                roots[states[-1]] = len(chooser)
                lay_out(stepper, key, labels, keys.add, len(chooser), *arrays)
            if len(target) > _MOST_SHARED_EDGES:
                return None
    except ZermeloError:  # play may never come to it
        return None
    exits = tuple(state for state in states if state not in roots)
    if not exits or any(game.states.thaw(state)[1] for state in exits):
        return None
    places = roots | {state: len(chooser) + index for index, state in enumerate(exits)}
    targets = np.array([each if each >= 0 else places[states[~each]] for each in target], np.int32)
    first = np.concatenate([[0], np.cumsum(degree)]).astype(np.int32)
    shape = np.array(chooser, np.int16), first, targets, np.array(label)
    return Part(cuts, carried, *shape, labels.table, roots, exits, stepper.rounded)


class PointTable:
    """Finds the nodes of a graph's points."""

    def __init__(self, keys: Keys, root: Array, parts: dict[int, Part], count: int) -> None:
        self.keys, self.root, self._parts, self.count = keys, root, parts, count

    @property
    def are_all_listed(self) -> bool:
        """Whether each point has a key, as those inside a shared part do not."""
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
    """The real positions among the keys of a game that was taken apart."""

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


def assembled(graph: Graph, game: PointGame, parts: dict[int, Part], limits: Limits) -> Graph:
    """The real game's graph."""
    labels, root = list(graph.labels), graph.root
    shape = graph.labels, graph.network.first, graph.label, root, graph.network.nodes
    numbers = np.flatnonzero(~marked(RESUMED, *shape))
    entries = {int(node): part for entry, part in parts.items() for node in root[marked(passed_over(entry), *shape)]}
    count = len(root) - len(numbers) + sum(len(part.nodes) - 1 for part in entries.values())
    if entries:
        graph = _with_parts(graph, dict(sorted(entries.items())), labels, limits)
    return replace(
        graph,
        origin=Origin.of(game.real),
        labels=list(map(unmarked, labels)),
        keys=Positions(graph.keys, numbers, len(game.blank)),
        root=graph.root[numbers],
        points=PointTable(graph.keys, graph.root, parts, count),
    )


def _with_parts(graph: Graph, entries: dict[int, Part], labels: list[Label], limits: Limits) -> Graph:
    """The graph with a copy of a part in place of each of some nodes. Adds the parts' labels to `labels`."""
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
