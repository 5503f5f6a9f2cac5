"""Rebuild a position of a compiled listing as plain Python would hold it, with its frozensets in their true order.

A packed frozenset has lost its order, which depends on how it was built. Where rules could see that order, Python
builds the position again along the way that first led to it.
"""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.features import Feature
from zermelo.model.model import Model
from zermelo.model.obstacles import CannotCompile, OnlyInPython
from zermelo.rules.following import Ways


class SetOrders:
    """Gives the positions of a listing by number, up to the position whose step is under way."""

    def __init__(self, model: Model, machine: Machine, starts: list[Key]) -> None:
        self._model, self._machine = model, machine
        self._keys = dict(enumerate(starts))
        self._highest = [len(starts) - 1]  # each new highest number among the edges' targets, and its edge
        self._edges, self._scanned = [-1], 0
        self.seen: dict[int, Key] = {}  # the positions whose steps may depend on the order of a frozenset in them

    def key(self, number: int) -> Key:
        """The position with this number, fit for rules that may look at the order of its frozensets."""
        if frozenset not in records.types_in(unpacked := self._machine[number]):
            return unpacked
        line = []
        while number not in self._keys:
            edge = self._first_edge(number)
            parent = self._position_of(edge)
            line.append((number, parent, edge))
            number = parent
        for number, parent, edge in reversed(line):
            self._keys[number] = self._follow(parent, edge)
        return self.seen.setdefault(number, self._keys[number])

    def field_set(self, number: int, members: tuple[Any, ...]) -> frozenset[Any]:
        """The frozenset with these members in a position."""
        wanted, found, pending = frozenset(members), dict[int, Any](), list[Any]([self.key(number)])
        for value in pending:
            if isinstance(value, frozenset) and value == wanted:
                found[id(value)] = value
            pending += value if isinstance(value, frozenset) else records.held_in(value)
        if len(found) != 1 and wanted:
            raise OnlyInPython
        return found.popitem()[1]

    def _first_edge(self, number: int) -> int:
        arrays, registers = self._machine.arrays, self._machine.registers
        if number > self._highest[-1]:
            cursor = registers[at.CURSOR]
            end = arrays[at.FIRST][arrays[at.ROOT][cursor]] if cursor < len(self._machine) else registers[at.EDGES]
            highest = np.maximum.accumulate(np.append(self._highest[-1], ~arrays[at.TARGET][self._scanned : end]))
            rises = np.flatnonzero(np.diff(highest))
            self._highest += highest[rises + 1].tolist()
            self._edges += (rises + self._scanned).tolist()
            self._scanned = int(end)
        place = bisect_left(self._highest, number)
        if self._highest[place : place + 1] != [number]:
            raise CannotCompile(f"{self._model.game.source}: the order of a frozenset in a field cannot be kept.")
        return self._edges[place]

    def _node_of(self, edge: int) -> int:
        return bisect_right(self._machine.arrays[at.FIRST].data, edge, 0, self._machine.registers[at.NODES]) - 1

    def _position_of(self, edge: int) -> int:
        roots = self._machine.arrays[at.ROOT].data
        return bisect_right(roots, self._node_of(edge), 0, self._machine.registers[at.CURSOR]) - 1

    def _follow(self, parent: int, edge: int) -> Key:
        """The position that an edge of a parent's step leads to. Under `seeing=` edges are not the step's events."""
        model, arrays = self._model, self._machine.arrays
        first, target, root = arrays[at.FIRST].data, arrays[at.TARGET], arrays[at.ROOT].data[parent]
        if model.fixed.by_player or model.game._lists_moves or Feature.SEEING in model.features:
            step = model.expand([self._keys[parent]])
            return step.keys[~step.target[edge - first[root]]]
        node = self._node_of(edge)
        indices = [edge - first[node]]
        while node != root:
            entering = first[root] + int((target[first[root] : first[node]] == node).argmax())
            node = self._node_of(entering)
            indices.append(entering - first[node])
        position, player = model.split(self._keys[parent])
        ending = model.follow(position, Ways(reversed(indices))).ending
        if ending is None or (key := model.key_after(ending, player)) is None:
            raise CannotCompile(
                f"{model.game.source}: compiled and plain rules disagree at {model.game.describe(position)}."
            )
        return key
