"""The plain explorer: a breadth-first search that runs the rules as ordinary Python."""

from array import array
from collections.abc import Callable
from time import perf_counter

import numpy as np

from zermelo.explore.limits import Limits
from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.graph import CHANCE, END, Graph, Origin
from zermelo.graph.keys import Key, ListedKeys
from zermelo.graph.network import Network
from zermelo.graph.twins import without_twins
from zermelo.model.moves import ends_in_payoffs, lay_out
from zermelo.model.python.enumerator import Stepper
from zermelo.support.progress import Report, silent

_EDGES_BETWEEN_CHECKS = 4_096
_ALWAYS_LOOKED_AT, _BETWEEN_LOOKS = 256, 16  # positions
_SECONDS_TO_JUDGE, _SECONDS_WORTH_COMPILING = 0.03, 1.0


class PlainSearch:
    """A search that can pause, so that the compiled explorer may take over."""

    def __init__(self, stepper: Stepper, starts: list[Key], limits: Limits, report: Report) -> None:
        self.stepper, self.limits, self.report = stepper, limits, report
        self.keys = ListedKeys(starts)
        self.labels = Labels()
        self.root, self.target, self.label = array("i"), array("i"), array("i")
        self.chooser, self.degree = array("h", [CHANCE]), array("i", [0])
        self.depth, self.layer_end = 0, len(self.keys)

    def run(self, edges: float = float("inf"), looks_ahead: bool = False) -> bool:
        """Explore until the graph is whole, which returns True, or has more than `edges` edges.

        If it `looks_ahead`, it also stops once the positions already found are on course to have that many.
        """
        keys, root, target = self.keys, self.root, self.target
        arrays = self.chooser, self.degree, target, self.label
        next_check, began = 0, perf_counter()
        while (number := len(root)) < len(keys) and len(target) <= edges:
            looks = looks_ahead and number and (number < _ALWAYS_LOOKED_AT or not number % _BETWEEN_LOOKS)
            if looks and (self._looks_large(edges) or self._looks_slow(perf_counter() - began)):
                break
            if number == self.layer_end:
                self.depth, self.layer_end = self.depth + 1, len(keys)
            root.append(len(self.chooser))
            lay_out(self.stepper, keys[number], self.labels, keys.add, root[-1], *arrays)
            if len(target) >= next_check:
                next_check = len(target) + _EDGES_BETWEEN_CHECKS
                self.limits.check("plain", keys, self.labels.table, len(target), self.depth)
                self.report(f"Exploring: {len(keys):,} positions")
        self.limits.check("plain", keys, self.labels.table, len(target), self.depth)
        return len(root) == len(keys)

    def _looks_large(self, edges: float) -> bool:
        """A search with a narrow front shows little ahead, but new chances at every step make it slow."""
        found, explored = len(self.target), len(self.root)
        on_course = found * min(explored, 50) > edges / 20 and 50 * found > edges < found * len(self.keys) / explored
        return on_course or (len(self.labels.table) > edges / 20 and len(self.keys) > explored + 20)

    def _looks_slow(self, seconds: float) -> bool:
        """The clock only brings the try forward: a graph that proves small is still found plainly."""
        explored = len(self.root)
        ahead = seconds * (len(self.keys) - explored) / explored
        return explored > 1 and seconds > _SECONDS_TO_JUDGE and ahead > _SECONDS_WORTH_COMPILING

    def graph(self) -> Graph:
        """The finished graph."""
        graph = self._graph()
        if not (twins := self.keys.twins()):
            return graph
        first_met = np.array([twins.get(number, number) for number in range(len(self.root))])
        return without_twins(graph, self.stepper.game, self.keys, first_met, ListedKeys(self.keys))

    def _graph(self) -> Graph:
        root, target = np.array(self.root, np.int32), np.array(self.target, np.int32)
        onward = target < 0
        target[onward] = root[~target[onward]]
        first = np.zeros(len(self.degree) + 1, np.int32)
        np.cumsum(self.degree, out=first[1:])
        stepper = self.stepper
        return Graph(
            origin=Origin.of(stepper.game),
            network=Network(first, target),
            chooser=np.array(self.chooser, np.int16),
            label=np.array(self.label, np.int32),
            labels=self.labels.table,
            keys=self.keys,
            root=root,
            tracks_players=stepper.tracks_players,
            rounded=stepper.rounded,
            has_payoffs=ends_in_payoffs(stepper, self.labels, self.keys),
            engine="plain",
        )


def one_step(stepper: Stepper, start: Key, is_point: Callable[[Key], bool]) -> Graph:
    """The graph of the step at a position and of its points. Each other position ends at once."""
    search = PlainSearch(stepper, [start], Limits(stepper.game, None), silent)
    keys, arrays = search.keys, (search.chooser, search.degree, search.target, search.label)
    while (number := len(search.root)) < len(keys):
        search.root.append(len(search.chooser))
        if not number or is_point(keys[number]):
            lay_out(stepper, keys[number], search.labels, keys.add, search.root[-1], *arrays)
        else:
            for each, entry in zip(arrays, (CHANCE, 1, END, search.labels.index(1, NOTHING)), strict=True):
                each.append(entry)
    return search._graph()
