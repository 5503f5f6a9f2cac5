"""The steps of some positions, laid out flat as nodes and edges."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import NOTHING, Effect, Labels
from zermelo.graph.graph import END
from zermelo.graph.keys import Key, ListedKeys
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.turn import CHANCE


class Edge(NamedTuple):
    """An option or outcome. It leads to a `node` of its step, to the position `key`, or with neither to the end."""

    weight: Number
    effect: Effect
    node: int | None
    key: Key | None


class Moves:
    """The steps at the first `len(root)` of the `keys`. The other keys are the positions that those steps lead to.

    The nodes of each step are numbered depth first, and node 0 is the end of the game. The order of the edges is that
    of the options. It decides ties and what a store holds, so every model must keep it.
    """

    def __init__(self, keys: Iterable[Key], labels: Labels | None = None) -> None:
        self.keys, self.labels = ListedKeys(keys), labels or Labels()
        self.root = array("i")  # for each step, its first node
        self.chooser = array("h", [CHANCE])  # for each node, the seat that decides there
        self.first = array("i", [0, 0])  # for each node, its first edge; then the number of edges
        self.target = array("i")  # for each edge: a node, or ~n for the nth key
        self.label = array("i")  # for each edge, an index into `labels`

    def edges(self, node: int) -> Iterator[Edge]:
        """The edges of a node, in order."""
        for edge in range(self.first[node], self.first[node + 1]):
            target = self.target[edge]
            key = self.keys[~target] if target < 0 else None
            yield Edge(*self.labels.table[self.label[edge]], target if target > 0 else None, key)

    def add_step(self, tree: Tree, players: int, player: int, end: Callable[[Leaf], tuple[Effect, Key | None]]) -> None:
        """Lay out the step at the next key, with `player` on turn. `end` says what a leaf does and where it leads."""
        chooser, first, target, label, label_of = self.chooser, self.first, self.target, self.label, self.labels.index

        def begin(seat: int, branches: list[tuple[Tree, Number]]) -> Iterator[tuple[int, tuple[Tree, Number]]]:
            unset = [END] * len(branches)
            target.extend(unset)
            label.extend(unset)
            chooser.append(seat)
            first.append(len(target))
            return enumerate(branches, first[-2])

        def begin_event(event: Event) -> Iterator[tuple[int, tuple[Tree, Number]]]:
            if event.chances is None:
                return begin((event.seat + player) % players, [(child, 1) for child in event.children if child])
            return begin(CHANCE, [(child, p) for child, p in zip(event.children, event.chances, strict=True) if child])

        self.root.append(len(chooser))
        path = [begin_event(tree) if isinstance(tree, Event) else begin(CHANCE, [(tree, 1)])]
        while path:
            for edge, (child, weight) in path[-1]:
                if isinstance(child, Event):
                    target[edge], label[edge] = len(chooser), label_of(weight, NOTHING)
                    path.append(begin_event(child))
                    break
                effect, following = end(child)
                label[edge] = label_of(weight, effect)
                if following is not None:
                    target[edge] = ~self.keys.add(following)
            else:
                path.pop()

    def add_stub(self) -> None:
        """Give the next key a step that ends the game at once and does nothing."""
        self.root.append(len(self.chooser))
        self.chooser.append(CHANCE)
        self.target.append(END)
        self.label.append(self.labels.index(1, NOTHING))
        self.first.append(len(self.target))
