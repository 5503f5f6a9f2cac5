"""Let go of long exact values once every state that leads to them is solved.

Along a chain the values grow in step with its length, so keeping them all takes memory as its square. A value that is
asked for again is worked out again, and is then kept, which at most doubles the work.
"""

from collections import deque
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.solvers.problem import Problem
from zermelo.support.kernel import Array

LONG_BITS = 10_000
_SPARE_BITS = 400_000_000  # of values that no unsolved state needs, the newest so many are kept


class LongValues:
    """Counts the edges still to be solved into each long value of `known`."""

    def __init__(self, problem: Problem, known: dict[int, Any]) -> None:
        self._problem, self._known, self._seats = problem, known, problem.seats
        self._mirror = int(problem.seats == 2 and problem.opposed)  # two states that are solved together count as one
        self._waiting: dict[int, int] = {}
        self._spare: deque[tuple[int, int]] = deque()
        self._spare_bits = 0
        self._solved: set[int] = set()
        self.is_in_use = False

    def settle(self, block: list[tuple[int, list[int]]]) -> None:
        """Note that a block is solved. It lists each of its states with the states that the state's moves lead to."""
        self.is_in_use = True
        new = {state | self._mirror: onward for state, onward in block if state | self._mirror not in self._solved}
        self._solved.update(new)
        for state in new:
            value = self._known[state]
            if type(value) is fmpq and value.height_bits() > LONG_BITS:
                self._waiting[state] = int(self._edges_in[state // self._seats])
        for state in (each | self._mirror for onward in new.values() for each in onward):
            if state in self._waiting:
                self._waiting[state] -= 1
                if not self._waiting[state]:
                    del self._waiting[state]
                    self._spare.append((state, self._known[state].height_bits()))
                    self._spare_bits += self._spare[-1][1]
        while self._spare_bits > _SPARE_BITS:
            state, bits = self._spare.popleft()
            self._spare_bits -= bits
            for each in {state, state ^ self._mirror}:
                del self._known[each]

    @cached_property
    def _edges_in(self) -> Array:
        network = self._problem.graph.network
        return np.bincount(network.target[self._problem.edge_mask()], minlength=network.nodes)
