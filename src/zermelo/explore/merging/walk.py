"""Go through the points of a step, the places at which its ways merge, and keep a shortest way to each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from zermelo.explore.limits import limits_for
from zermelo.model.points.model import Place, PointModel
from zermelo.model.tree import Tree, leaves


class Reached(NamedTuple):
    """A position or point, and the shortest way to it: the place before, and the indices of the events between."""

    place: Place
    player: int
    before: Reached | None = None
    ways: tuple[int, ...] = ()

    def whole_way(self) -> tuple[Reached, list[int]]:
        """The position at which the step began, and the indices of all the events from there to this place."""
        here, ways = self, list[int]()
        while here.before is not None and here.place[-1] is not None:
            ways += reversed(here.ways)
            here = here.before
        return here, ways[::-1]


class PointWalk:
    """Goes breadth first through the points of one step, or with `past_step` of the whole game."""

    def __init__(self, model: PointModel, start: Reached, past_step: bool = False) -> None:
        self.model, self.past_step = model, past_step
        self.found, self._numbers = [start], {start[:2]: 0}
        self.onward: list[list[int]] = []  # for each place gone through, where its ways lead; -1 is the step's end
        self.edges = 0
        self._limits = limits_for(model.game, math.inf)  # the widest, since the user may have raised them

    def __iter__(self) -> Iterator[tuple[Reached, Tree]]:
        model, found = self.model, self.found
        while len(self.onward) < len(found):
            here = found[len(self.onward)]
            self._limits.check_growth(here.place)
            tree, onward = model.step(model.key(here.place, here.player)), []
            for leaf, ways in leaves(tree):
                _, seat, place = leaf.ending
                if place is None or (place[-1] is None and not self.past_step):
                    onward.append(-1)
                    continue
                player = (here.player + seat) % model.game.players if model.tracks_players else 0
                onward.append(self._numbers.setdefault((place, player), len(found)))
                if onward[-1] == len(found):
                    found.append(Reached(place, player, here, ways))
            self.onward.append(onward)
            self.edges += len(onward)
            yield here, tree

    def ways(self) -> float:
        """How many ways lead through what has been searched; infinite if some go round."""
        missing = [0] * len(self.found)
        for target in (each for onward in self.onward for each in onward if each >= 0):
            missing[target] += 1
        counts, ready, total = [1] + [0] * (len(self.found) - 1), [0], 0
        for number in ready:
            for target in self.onward[number] if number < len(self.onward) else [-1]:
                if target < 0:
                    total += counts[number]
                    continue
                counts[target] += counts[number]
                missing[target] -= 1
                if not missing[target]:
                    ready.append(target)
        return total if len(ready) == len(self.found) else float("inf")
