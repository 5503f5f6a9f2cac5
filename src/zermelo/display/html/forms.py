"""A form is a record with blanks, which many steps of a large game can share. A block of forms is filled in at once."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from zermelo.support.kernel import Array

SCENES, WORTH, NEXT_STEP, LAST_SCENES = range(4)  # what goes in a blank


class Form(NamedTuple):
    """The numbers that are the same for every step, and the blanks among them."""

    numbers: Array
    blanks: Array  # a row for each: how many numbers come before it, its kind, and its edge, from the step's first
    details: list[Any]  # of scenes, any board that was said; of the last scenes, the path to them


class Draft:
    """A form that is being written."""

    def __init__(self, first_edge: int) -> None:
        self.numbers: list[int] = []
        self._first_edge, self._blanks, self._details = first_edge, list[tuple[int, int, int]](), list[Any]()

    def leave_blank(self, kind: int, edge: int, detail: Any = None) -> None:
        """Put a blank after the numbers so far."""
        self._blanks.append((len(self.numbers), kind, edge - self._first_edge))
        self._details.append(detail)

    def form(self) -> Form:
        """The finished form."""
        return Form(np.array(self.numbers, np.int64), np.array(self._blanks, np.int64), self._details)


class Block:
    """The forms of some steps, one after another. Each kind of blank is filled in turn."""

    def __init__(self, forms: Sequence[Form], first_edges: Array) -> None:
        numbers, blanks, details = zip(*forms, strict=True)
        self._numbers, self._lengths = np.concatenate(numbers), _lengths(numbers)
        self._steps, self._details = np.repeat(np.arange(len(forms)), _lengths(blanks)), list(chain(*details))
        places, self._kinds, edges = np.concatenate(blanks).T
        self._places = places + (np.cumsum(self._lengths) - self._lengths)[self._steps]
        self._edges = edges + first_edges[self._steps]
        self._filled: list[tuple[Array, Array]] = []  # numbers, each with the index of its blank

    def edges(self, kind: int) -> Array:
        """The edge of each blank of a kind."""
        return self._edges[self._kinds == kind]

    def blanks(self, kind: int) -> Iterator[tuple[int, Any]]:
        """For each blank of a kind, its step's place in the block, and its detail."""
        own = np.flatnonzero(self._kinds == kind)
        return zip(self._steps[own].tolist(), map(self._details.__getitem__, own.tolist()), strict=True)

    def fill(self, kind: int, numbers: Array, counts: Array | int = 1) -> None:
        """Share out some numbers among the blanks of a kind, with so many for each."""
        self._filled.append((numbers, np.repeat(np.flatnonzero(self._kinds == kind), counts)))

    def records(self) -> tuple[Array, Array]:
        """The numbers of all the records, and the length of each record."""
        numbers, blanks = map(np.concatenate, zip(*self._filled, strict=True))
        order = np.argsort(blanks, kind="stable")
        added = np.bincount(self._steps[blanks], minlength=len(self._lengths))
        return np.insert(self._numbers, self._places[blanks[order]], numbers[order]), self._lengths + added


def _lengths(arrays: Sequence[Array]) -> Array:
    return np.fromiter(map(len, arrays), np.int64, len(arrays))
