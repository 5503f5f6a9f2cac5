"""The positions of a stage that wait for their moves to be found."""

from collections.abc import Callable

import numpy as np

from zermelo.stages.table import Numbers


class Frontier:
    """Hands out the positions of one round after another, in chunks. `size(n)` is the chunk size in a round of n.

    The first chunks of a round are handed out while the last chunks of the round before are still being expanded.
    A frontier that `stops` hands out only its first round.
    """

    def __init__(self, first: Numbers, size: Callable[[int], int], stops: bool) -> None:
        self.positions, self._size, self._stops = len(first), size, stops
        self._left, self._found = first, list[Numbers]()
        self._waiting = self._in_all = 0  # positions of the next round: those not yet handed out, and all of them

    def take(self) -> Numbers | None:
        """The next chunk, if there is one yet."""
        size = self._size(self.positions)
        if len(self._left):
            chunk, self._left = self._left[:size], self._left[size:]
            return chunk
        if self._stops or self._waiting < size:
            return None
        found = self.rest()
        self._found, self._waiting = [found[size:]], self._waiting - size
        return found[:size] if isinstance(found, range) else found[:size].copy()

    def add(self, numbers: Numbers) -> None:
        """Add positions to the next round. A range must start where the last one that was added ended."""
        self._found.append(numbers)
        self._waiting, self._in_all = self._waiting + len(numbers), self._in_all + len(numbers)

    def next_round(self) -> bool:
        """Begin the next round. Gives False if it is empty, or if the frontier stops after the first."""
        if self._stops or not self._in_all:
            return False
        self._left, self.positions = self.rest(), self._in_all
        self._found, self._waiting, self._in_all = [], 0, 0
        return True

    def rest(self) -> Numbers:
        """The positions of the next round that have not been given out."""
        if isinstance(first := self._found[0], range):
            return range(first.start, first.start + self._waiting)
        return np.concatenate(self._found)
