"""One step of a game without chance, as rows of words that a kernel can read.

Row 0 stands for the position, and each other row for a branch: one option of a decision. A branch leads to a further
decision of the step, whose own branches are `ARITY` rows from row `FIRST` on. Or else `FIRST` is 0, and the branch
finishes the step: `LABEL` is then its index among the labels, and the next position's key fills the rest of the row.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from zermelo.graph.effects import NOTHING, Labels
from zermelo.graph.keys import Key, ListedKeys
from zermelo.model.features import Feature, Status
from zermelo.model.model import Model, Watch
from zermelo.model.obstacles import CannotSearch, CrowdedSearch
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.following import Ways
from zermelo.rules.game import as_key
from zermelo.rules.turn import CHANCE, EVERYTHING
from zermelo.support.kernel import Array

# The words of a row. `NAME` is alike for options that are alike, at any position, and only ever orders the moves.
LABEL, NAME, FIRST, ARITY, SEAT, KEY = range(6)
# The words of an order for the rows of a step: the addresses of the key, of the room for the rows and of that room's
# end; and the answer, which is the number of rows.
SOURCE, ROWS, END_OF_ROOM, COUNT = range(4)
# What the kernel that takes such an order says.
LAID_OUT, NEEDS_HELP, NEEDS_ROOM = range(3)

_REMEMBERED_STEPS = 1 << 16


def ways_on(event: Event) -> list[int]:
    """The indices of an event's options. Raises `CannotSearch` where chance has more than one."""
    if event.chances is not None and len(event.ways) > 1:
        raise CannotSearch("it has chance")
    return list(event.ways)


def checked_step(model: Model, key: Key, watch: Watch | None) -> Tree:
    """The step at a key. Raises `CannotSearch` if it keeps a secret, or if the model was not made for it."""
    tree = model.try_step(key, watch)
    if tree is Status.CROWDED:
        raise CrowdedSearch("one of its steps has too many ways")
    if isinstance(tree, Status) or Feature.SEEING in model.features:
        met = [each.value for each in Feature if each in model.features]
        raise CannotSearch(f"it has {' and '.join(met)}")
    return tree


class Brancher:
    """Lays out steps by running a plain model. A key is one word, its number among the positions that have been met."""

    engine = "plain"
    width = 1  # the words in a key
    code = machine = 0  # the addresses of a kernel that takes orders and of its first argument, if there is one

    def __init__(self, model: Model, watch: Watch | None, check_growth: Callable[[Key], None]) -> None:
        self.model, self._watch, self._check_growth = model, watch, check_growth
        self.labels, self.keys = Labels(), ListedKeys(())
        self._told = 0
        self._names: dict[Hashable, int] = {}
        self._rows_at = lru_cache(_REMEMBERED_STEPS)(lambda number: self.rows(self.keys[number]))

    def words(self, key: Key) -> Sequence[int]:
        """A key as a kernel holds it. This may add to the `width`."""
        return (self.keys.add(key),)

    def key(self, words: Array) -> Key:
        """The key that these words stand for."""
        return self.keys[max(number := int(words[0]), ~number)]

    def rows_of_one(self, number: int, way: int) -> Array | None:
        """Rows for a step of one decision that take only one run of the rules, or None for any other step.

        The first branch is the option numbered `way`. The second does nothing, and leads to the key `~number`, which
        stands for the same position with all its options. So the score is the same, and seldom needs those.
        """
        model = self.model
        if model.game._lists_moves:
            return None
        run = model.follow(self.keys[number], guide := Ways([way]))
        if run.ending is None or len(guide.taken) != 1:
            return None
        if (offer := guide.taken[0]).seat == CHANCE or offer.seeing is not EVERYTHING:
            return None
        label = self.labels.index(1, model.effect(Leaf(run.ending, run.log), 0, True))
        onward = 0 if (following := model.key_after(run.ending, 0)) is None else self.keys.add(following)
        rest = [self.labels.index(1, NOTHING), 0, 0, 0, 0, ~number]
        return np.array([[0, 0, 1, 2, offer.seat, 0], [label, 0, 0, 0, 0, onward], rest], np.int64)

    def help(self, source: Array) -> Array | None:
        """The rows at the key with these words; or None, if `code` can now do better than it did."""
        return self._rows_at(max(number := int(source[0]), ~number))

    def pause(self, ways: int) -> None:
        """Do what is due now and then, after so many ways in all."""

    def twin(self) -> Brancher:
        """A brancher with the same keys and labels, whose `code` may run beside this one's. It may add to `width`."""
        return self

    def rest(self) -> None:
        """Leave nothing running."""

    @property
    def rounded(self) -> bool:
        """Whether any number so far has stood in for a float that is no simple fraction."""
        return self.model.rounded

    def new_objects(self) -> Iterable[Any]:
        """Values that hold every float in the positions that have been met since the last call."""
        first, self._told = self._told, len(self.keys)
        return map(self.keys.__getitem__, range(first, self._told))

    def rows(self, key: Key) -> Array:
        """The rows of the step at a key, by plain Python."""
        self._check_growth(key)
        model, tree = self.model, checked_step(self.model, key, self._watch)
        rows: list[list[int]] = [[0] * KEY]

        def fill(row: list[int], part: Tree | None) -> None:
            if isinstance(part, Leaf):
                row[LABEL] = self.labels.index(1, model.effect(part, 0, part is not tree))
                if (following := model.key_after(part.ending, 0)) is not None:
                    row += self.words(following)
            elif part is not None:
                ways = ways_on(part)
                row[FIRST:] = len(rows), len(ways), max(0, part.seat)
                rows.extend(own := [[0, self._name(part, way), 0, 0, 0] for way in ways])
                for each, way in zip(own, ways, strict=True):
                    fill(each, part.children[way])

        if isinstance(tree, Leaf):
            rows = [[0, 0, 1, 1, 0], [0] * KEY]
        fill(rows[-1], tree)
        size = KEY + self.width
        return np.array([row + [0] * (size - len(row)) for row in rows], np.int64)

    def _name(self, event: Event, way: int) -> int:
        if self.model.game._lists_moves or len(self._names) > _REMEMBERED_STEPS:  # whole positions seldom come again
            return way
        return self._names.setdefault(as_key(event.options[way]), len(self._names))
