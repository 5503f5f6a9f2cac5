"""Lay out a graph a node at a time, for games whose graph is not their steps as written."""

from collections.abc import Sequence

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import Effect, Label, Labels
from zermelo.graph.graph import CHANCE, Graph, Origin
from zermelo.graph.keys import ListedKeys
from zermelo.graph.network import Network
from zermelo.rules.game import Position

Edge = tuple[Number, Effect, int]  # its target is a node, END, or ~n for the first node of the nth step


class GraphBuilder:
    """Builds a graph whose seats are the players' own numbers. Equal labels become one if it `merges`."""

    def __init__(self, origin: Origin, has_payoffs: bool, rounded: bool = False, merges: bool = True) -> None:
        self._origin, self._has_payoffs, self._rounded = origin, has_payoffs, rounded
        self._labels, self._merges = Labels(), merges
        self._chooser = [CHANCE]
        self._edges: list[list[tuple[int, int]]] = [[]]
        self._positions: list[Position] = []
        self.roots: list[int] = []

    def step(self, position: Position) -> int:
        """The first node of a new step. The position names it in messages."""
        self._positions.append((*position, len(self.roots)))
        self.roots.append(self.node())
        return self.roots[-1]

    def node(self) -> int:
        """A new node of the latest step."""
        self._chooser.append(CHANCE)
        self._edges.append([])
        return len(self._chooser) - 1

    def fill(self, node: int, chooser: int, edges: Sequence[Edge]) -> None:
        """Say who decides at a node, and give it its edges."""
        label = self._labels.index if self._merges else self._new_label
        self._chooser[node] = chooser
        self._edges[node] = [(label(weight, effect), target) for weight, effect, target in edges]

    def graph(self, step_of: Sequence[int] | None = None) -> Graph:
        """The finished graph. `step_of` renumbers the steps that edges name."""
        root = np.array(self.roots, np.int32)
        label, target = np.array([edge for edges in self._edges for edge in edges], np.int32).T.copy()
        onward = target < 0
        target[onward] = (root if step_of is None else root[np.array(step_of)])[~target[onward]]
        first = np.cumsum([0, *map(len, self._edges)]).astype(np.int32)
        return Graph(
            origin=self._origin,
            network=Network(first, target),
            chooser=np.array(self._chooser, np.int16),
            label=label,
            labels=self._labels.table,
            keys=ListedKeys(self._positions),
            root=root,
            tracks_players=self._origin.players > 1,
            rounded=self._rounded,
            has_payoffs=self._has_payoffs,
            engine="plain",
        )

    def _new_label(self, weight: Number, effect: Effect) -> int:
        self._labels.table.append(Label(weight, effect))
        return len(self._labels.table) - 1
