"""Judge whether the ways through a game's steps should be merged at points, where their variables are equal.

A game starts out with whole steps, so a small step costs nothing more. Once a step turns out crowded, the first of its
points are searched, and merging pays if they stand for several times as many ways.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from zermelo.errors import RulesError, TooLarge
from zermelo.model.model import Progress
from zermelo.model.models import Models
from zermelo.model.obstacles import CannotMerge
from zermelo.rules.lotteries import MAX_WAYS, WAYS_BEFORE_ESTIMATE
from zermelo.rules.turn import CHANCE, MAX_EVENTS
from zermelo.support.tuning import Tuning

if TYPE_CHECKING:
    from zermelo.explore.merging.walk import PointWalk

_FAR_TOO_MANY = 10 * MAX_WAYS


class CrowdWatch:
    """Gives up on a step that is better merged. `are_affordable` then says whether whole steps would also do."""

    def __init__(self, models: Models, tuning: Tuning) -> None:
        self._models, self._tuning = models, tuning
        self._is_symmetric = models.game.canonical is not None and not models.strategies
        self.ways, self.events = tuning.merge_after_ways or math.inf, tuning.merge_after_events
        self.are_affordable, self.has_hope = False, True
        self.walk: PointWalk | None = None  # the last survey, which a longer one of the same step goes on with

    def gives_up(self, progress: Progress) -> bool:
        models, tuning, path = self._models, self._tuning, progress.path
        if progress.lists_again and models.point_game is not None and not self._is_symmetric:
            self.are_affordable = math.prod(len(each.options) for each in path) <= MAX_WAYS
            return True
        if self._is_whole_board_game(progress) and models.point_game is not None:
            self.are_affordable = False
            return True
        is_long = len(path) >= self.events
        is_last = self.events >= MAX_EVENTS if is_long else self.ways >= WAYS_BEFORE_ESTIMATE
        if is_long:
            edges = tuning.surveyed_per_event * self.events
            self.events = math.inf if is_last else min(8 * self.events, MAX_EVENTS)
        elif len(path) > 1:
            # Points that take more edges than this save too little of the ways that the step seems to have.
            edges = self.ways * min(
                tuning.surveyed_per_way, 1 / max(_share_done(progress) * tuning.merge_gain / 2, 1e-9)
            )
            self.ways = math.inf if is_last else min(8 * self.ways, WAYS_BEFORE_ESTIMATE)
        else:
            return False
        if models.point_game is None:
            self.has_hope = False
            return False
        if models.game._decks.lie_face_down and not self._is_symmetric:  # each whole way would shuffle again
            self.are_affordable = not is_long and math.prod(len(x.options) for x in path) <= tuning.affordable_ways
            return True
        if models.game._is_simulation and self.walk and _is_too_wide(progress):
            self.are_affordable = False  # its points at least show soon whether it is too large
            return True
        try:
            if _is_too_wide(progress) and self._has_hoards(progress):
                self.are_affordable = False  # its points are refused at once, and whole steps only after a wait
                return True
            ways, edges = self._survey(progress, min(edges, tuning.most_surveyed))
        except CannotMerge as obstacle:
            models.obstacle = str(obstacle)
            return False
        except TooLarge:
            return True
        except RulesError:  # the search of whole steps says where, unless it never gets there
            return is_last and is_long
        # Merging gives up canonical=, so there it is only for steps that could not be searched whole.
        enough = WAYS_BEFORE_ESTIMATE if self._is_symmetric else 0
        self.are_affordable = ways <= tuning.affordable_ways and not is_last
        if is_last and not is_long and self._is_last_hope(progress):
            return True
        self.has_hope = not self._has_too_many_first_points()
        return (is_long and is_last) or ways > max(tuning.merge_gain * edges, enough)

    def _is_whole_board_game(self, progress: Progress) -> bool:
        """Whether a step is a game between two, without chance, that has far too many ways to be listed whole.

        If half of all random ways have a chance below 1/n, there are at least n/2 ways. Only points can then serve,
        however few of the first ones merge.
        """
        path = progress.path
        is_wide = math.prod(len(each.options) for each in path) >= WAYS_BEFORE_ESTIMATE
        if self._models.strategies or not is_wide or {each.seat for each in path} != {0, 1}:
            return False
        widths = []
        for way in self._models.whole().random_ways(progress.position):
            if any(offer.seat == CHANCE for offer in way):
                return False
            widths.append(math.prod(len(offer.options) for offer in way))
        return sorted(widths)[len(widths) // 2] >= _FAR_TOO_MANY

    def _has_hoards(self, progress: Progress) -> bool:
        from zermelo.explore.merging.hoards import refusal_of_hoards

        start, most = (*progress.position, None), self._tuning.most_hoarded_points
        return refusal_of_hoards(self._models.points(), start, most) is not None

    def _has_too_many_first_points(self) -> bool:
        """Whether the outcomes of a step's first event hardly merge, and the next event has too many after them all."""
        assert self.walk is not None
        if len(self.walk.onward) < 3:
            return False
        _, first, *later = self.walk.onward  # a step's position only leads to the point before its first event
        points, tuning = len(set(first)), self._tuning
        return len(first) < 2 * points and points * min(map(len, later)) > tuning.most_unsurveyed

    def _is_last_hope(self, progress: Progress) -> bool:
        """Whether a step is too wide to be listed whole, while the points that were surveyed look few enough."""
        walk = self.walk
        assert walk is not None
        edges = len(walk.found) * walk.edges / len(walk.onward)
        return _is_too_wide(progress) and edges < self._tuning.most_unsurveyed

    def _survey(self, progress: Progress, most_edges: float) -> tuple[float, int]:
        """The ways and the edges among the first points of a step."""
        from zermelo.explore.merging.walk import PointWalk, Reached

        tuning, next_look = self._tuning, 64
        enough = tuning.affordable_ways if self._models.game.canonical is None else WAYS_BEFORE_ESTIMATE
        self.are_affordable = False
        start, walk = Reached((*progress.position, None), progress.player), self.walk
        if walk is None or walk.found[0] != start:
            walk = self.walk = PointWalk(self._models.points(), start)
        for _ in walk if walk.edges <= most_edges else ():
            if walk.edges > most_edges:
                break
            if walk.edges > next_look:
                next_look = walk.edges + walk.edges // 8  # a look costs a hundredth of what its edges did
                if walk.ways() > max(tuning.merge_gain * walk.edges, enough):
                    break
        return walk.ways(), walk.edges


def _is_too_wide(progress: Progress) -> bool:
    return math.prod(len(each.ways) for each in progress.path) > 10 * MAX_WAYS


def _share_done(progress: Progress) -> float:
    """A guess at how much of a step has been gone through."""
    done, share = 0.0, 1.0
    for event in progress.path:
        share /= len(event.options)
        done += len(event.children) * share
    return done + share
