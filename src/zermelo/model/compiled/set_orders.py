"""The very objects that the plain explorer would hold for a position of a compiled search.

A packed frozenset has lost its order, which depends on how it was built. Where rules could see that order, Python
builds the position again along the way that first led to it.
"""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from typing import Any

import numpy as np

from zermelo.graph.effects import Labels
from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records
from zermelo.model.compiled.machine.machine import Machine
from zermelo.model.moves import lay_out, split
from zermelo.model.obstacles import CannotCompile, OnlyInPython
from zermelo.model.python.enumerator import Stepper
from zermelo.rules.running import run_step
from zermelo.rules.turn import EVERYTHING, Turn


class _Hidden(BaseException):
    """The step has secrets, so its edges are not its events."""


class _Follower(Turn):
    """Takes each event by its index."""

    indices: list[int]

    def _happen(self, outcomes: tuple[Any, ...], chances: Any) -> Any:
        self._events.append(outcomes[self.indices.pop()])
        return self._events[-1]

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        if seeing is not EVERYTHING:
            raise _Hidden
        return self._happen(options, None)


class Replay:
    """Positions by number, up to the one whose step is under way."""

    def __init__(self, stepper: Stepper, machine: Machine, starts: list[Key]) -> None:
        self._stepper, self._machine, self._follower = stepper, machine, _Follower(stepper.game)
        self._keys = dict(enumerate(starts))
        self._highest = [len(starts) - 1]  # each new highest number among the edges' targets, and its edge
        self._edges, self._scanned = [-1], 0
        self.seen: dict[int, Key] = {}  # the positions whose steps may depend on the order of a frozenset in them

    def key(self, number: int) -> Key:
        """A position, for rules that may look at it in any way."""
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
            pending += value if isinstance(value, tuple | frozenset) else records.parts_of(value) or ()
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
            raise CannotCompile(f"{self._stepper.game.source}: the order of a frozenset in a field cannot be kept.")
        return self._edges[place]

    def _node_of(self, edge: int) -> int:
        return bisect_right(self._machine.arrays[at.FIRST].data, edge, 0, self._machine.registers[at.NODES]) - 1

    def _position_of(self, edge: int) -> int:
        roots = self._machine.arrays[at.ROOT].data
        return bisect_right(roots, self._node_of(edge), 0, self._machine.registers[at.CURSOR]) - 1

    def _follow(self, parent: int, edge: int) -> Any:
        stepper, arrays = self._stepper, self._machine.arrays
        first, target, root = arrays[at.FIRST].data, arrays[at.TARGET], arrays[at.ROOT].data[parent]
        if not stepper.fixed.by_player and not stepper.game.lists_moves:
            node = self._node_of(edge)
            self._follower.indices = indices = [edge - first[node]]
            while node != root:
                above = first[root] + int((target[first[root] : first[node]] == node).argmax())
                node = self._node_of(above)
                indices.append(above - first[node])
            position, player = split(stepper, self._keys[parent])
            with suppress(_Hidden):
                return stepper.key(run_step(self._follower, position), player)
        following: list[Key] = []
        targets: list[int] = []

        def number_of(key: Key) -> int:
            following.append(key)
            return len(following) - 1

        lay_out(stepper, self._keys[parent], Labels(), number_of, root, [], [], targets, [])
        return following[~targets[edge - first[root]]]
