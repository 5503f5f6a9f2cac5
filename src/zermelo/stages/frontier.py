"""The positions of a stage that wait for their moves to be found."""

from collections.abc import Callable

import numpy as np

from zermelo.stages.table import Numbers


class Frontier:
    """Gives out one round after another, in chunks. `size` says how large for a round of so many positions.

    The first chunks of a round go out while the last of the one before are being run, unless it `stops` after that.
    """

    def __init__(self, first: Numbers, size: Callable[[int], int], stops: bool) -> None:
        self.positions, self._size, self._stops = len(first), size, stops
        self._left, self._found = first, list[Numbers]()
        self._waiting = self._in_all = 0  # of the next round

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
        """Note positions of the next round. Ranges follow each other."""
        self._found.append(numbers)
        self._waiting, self._in_all = self._waiting + len(numbers), self._in_all + len(numbers)

    def turn(self) -> bool:
        """Go on to the next round, if there is to be one."""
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
