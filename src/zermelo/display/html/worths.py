"""What each move of a large game is worth, as a page's records hold it."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from zermelo.display.content.measures import measure_of
from zermelo.display.html.records import Records
from zermelo.solution.queries import Edges, facts_of
from zermelo.solution.solution import Solution

Words = tuple[str, bool, str]  # a move's grade, whether it is best, and its outlook

_REMEMBERED = 1 << 18
_NEARLY_SURE = 1e-8  # a chance that is this close to 0 or 1 may be exactly that


class Worths:
    """Values that floats prove are put into words all at once, and any other when it is asked for."""

    def __init__(self, solution: Solution, edges: Edges) -> None:
        self.facts, self.edges = facts_of(solution), edges
        self.measures = [measure_of(solution, player) for player in range(self.facts.game.players)]
        self._words: list[Words] = []
        self._slowly = lru_cache(_REMEMBERED)(self._of_edge)
        number, best = np.full(len(edges.target), -1, np.int32), np.asarray(edges.best)
        for chooser in range(len(self.measures)):
            moves, values = self._in_floats(chooser)
            for is_best in (False, True):
                own = np.flatnonzero(best[moves] == is_best)
                own = own[np.argsort(values[own])]
                for start, stop, words in _runs(values[own], partial(self._of_value, chooser, is_best)):
                    number[moves[own[start:stop]]] = len(self._words)
                    self._words.append(words)
        self._indices = number  # for each edge, its index in `_words`, or -1

    def _in_floats(self, chooser: int) -> tuple[np.ndarray, np.ndarray]:
        """The moves whose values read the same as floats, and those floats. An exact 7/6 or 100% does not."""
        if not self.facts.has_chance or (self.facts.exact and self.measures[chooser].kind != "chance"):
            return np.zeros(0, np.int64), np.zeros(0)
        moves, values = self.edges.float_values(chooser)
        is_plain = abs(values - 0.5) < 0.5 - _NEARLY_SURE if self.facts.exact else slice(None)
        return moves[is_plain], values[is_plain]

    def written(self, records: Records, moves: np.ndarray) -> list[tuple[int, ...]]:
        """The numbers for the worth of the move along each of some edges."""
        edges, indices = self.edges, self._indices[moves].tolist()
        pieces = {index: records.worth(*self._words[index]) for index in sorted(set(indices) - {-1})}
        return [
            pieces.get(index)
            or records.worth(*self._slowly(edges.label[edge], edges.target[edge], chooser, edges.best[edge]))
            for index, edge, chooser in zip(indices, moves.tolist(), edges.choosers(moves).tolist(), strict=True)
        ]

    def _of_edge(self, label: int, target: int, chooser: int, is_best: bool) -> Words:
        steps = None if self.facts.has_chance or self.facts.is_average else self.edges.steps(label, target)
        return self._of_value(chooser, is_best, self.edges.value(label, target, chooser), steps)

    def _of_value(self, chooser: int, is_best: bool, value: float, steps: float | None = None) -> Words:
        measure = self.measures[chooser]
        return measure.grade(value, is_best), is_best, measure.outlook(value, steps, self.facts.is_average)


def _runs(values: np.ndarray, words_of: Callable[[float], Words]) -> Iterator[tuple[int, int, Words]]:
    """The stretches of some sorted values that are rounded to the same words, each found by bisection."""
    start = 0
    while start < len(values):
        words, stop, stride = words_of(values.item(start)), start + 1, 1
        is_growing = True
        while stride:
            is_same = stop + stride <= len(values) and words_of(values.item(stop + stride - 1)) == words
            stop, is_growing = stop + stride * is_same, is_growing and is_same
            stride = 2 * stride if is_growing else stride // 2
        yield start, stop, words
        start = stop
