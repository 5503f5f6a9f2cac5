"""Carry out the plan for a graph: run searches, and after each status that they return decide what comes next.

A game is explored in whole steps until one is crowded, and then from point to point. If the points fail where whole
steps can be afforded, it is explored in whole steps after all. Stages may take over from any compiled search.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.errors import CrowdedStep, RulesError, TooLarge
from zermelo.explore.limits import Limits, limits_for
from zermelo.explore.merging.crowding import CrowdWatch
from zermelo.explore.repeats import REPEATED_WAYS
from zermelo.explore.search import Search
from zermelo.graph.graph import Graph
from zermelo.graph.keys import Key
from zermelo.model import Model, compile_model
from zermelo.model.features import Feature, Status
from zermelo.model.model import Watch
from zermelo.model.obstacles import CannotCompile, CannotMerge
from zermelo.rules.game import Position
from zermelo.solution.request import Request
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.model.compiled.listing import CompiledListing
    from zermelo.model.points.model import Place
    from zermelo.stages.job import Stages

Places = list[tuple[Position, int]]  # positions, each with its player on turn
Takeover = Callable[
    ["CompiledListing", Limits], "Stages | None"
]  # may solve the game in stages, given a paused listing


class Explorer:
    """Explores one game, from any starts. With `keeps_position`, no two steps share a point."""

    def __init__(self, request: Request, keeps_position: bool = False) -> None:
        self._request, self.models = request, request.models(keeps_position)
        self.horizon = request.horizon  # the edges after which a search stops
        self.merges = False  # whether ways are merged at points, as they then are in every later graph
        self.rival: Callable[[Search], bool] | None = None  # may solve the game without a listing that has paused
        self.features: set[Feature] = set()  # that the searches have met
        self.staged: set[tuple[Key, ...]] = set()  # the starts from which stages have taken over, so the game is large

    def explore(
        self, starts: Places, context: Context, point: Place | None = None, takeover: Takeover | None = None
    ) -> Graph | Stages | Status:
        """The game from some positions and from any `point` of the first; or `NEW_FEATURE`."""
        models, watch = self.models, CrowdWatch(self.models, context.tuning)
        if not self.merges and (context.tuning.merge_after_ways or models.point_game is None):
            found = self._whole(starts, context, takeover, watch)
            if found is not Status.CROWDED:
                return found
        try:
            found = self._merged(starts, context, takeover, point, watch)
            if found is Status.NOT_COMPILED:
                models.obstacle = "its points do not compile, and its whole steps do"
            elif not (watch.are_affordable and isinstance(found, Graph) and _may_be_solved_otherwise(found)):
                self.merges |= found is not Status.NEW_FEATURE
                return found
        except CannotMerge as obstacle:
            if point is not None:
                raise TooLarge(f"Play cannot be followed from this point: {obstacle}.") from None
            models.obstacle = str(obstacle)
        except TooLarge:
            if not watch.are_affordable or self._request.max_positions is None:  # which need not allow for points
                raise
        except RulesError:  # whole steps may be free of it, as where a field is now 0 and now False
            if not watch.are_affordable:
                raise
        return self._whole(starts, context, takeover, None)

    def _whole(
        self, starts: Places, context: Context, takeover: Takeover | None, watch: Watch | None
    ) -> Graph | Stages | Status:
        try:
            found = self._search(self.models.whole(), starts, context, takeover, watch)
        except CrowdedStep as refusal:
            if not self.models.obstacle:
                raise
            raise CrowdedStep(f"{refusal}\n  Its ways cannot be merged: {self.models.obstacle}.") from None
        if isinstance(found, Graph):
            found.effort.not_merged = self.models.obstacle
        return found

    def _merged(
        self, starts: Places, context: Context, takeover: Takeover | None, point: Place | None, watch: CrowdWatch
    ) -> Graph | Stages | Status:
        """This gives `NOT_COMPILED` if the points do not compile, while whole steps are affordable and do."""
        from zermelo.explore.merging import checks
        from zermelo.explore.merging.assembly import assembled
        from zermelo.explore.merging.hoards import refusal_of_hoards
        from zermelo.explore.merging.piles import refusal_of_piles
        from zermelo.explore.merging.walk import Reached

        whole, points = self.models.whole(), self.models.points()
        places = [((*position, None), player) for position, player in starts]
        start = Reached(*points.split(points.key(*places[0])))
        limits = limits_for(points.game, self._request.max_positions)
        try:
            if not self.merges:
                if self._request.max_positions is None and self.horizon == math.inf:
                    checks.check_loops_repeat(points, start, limits, watch.walk)
                    if refusal := refusal_of_hoards(points, start.place, context.tuning.most_hoarded_points):
                        raise refusal
                    if refusal := refusal_of_piles(points, start.place, context.tuning):
                        raise refusal
                checks.check_plays_alike(whole, points, starts[0][0])
            searched = self.models.points(skips_parts=point is None and self.horizon == math.inf)
            places += [] if point is None else [(point, starts[0][1])]
            is_large = watch.walk is not None and watch.walk.edges > context.tuning.large_survey_edges
            if is_large and not watch.are_affordable and self.horizon == math.inf:
                context = _compiling_after(REPEATED_WAYS, context)
            found = self._search(searched, places, context, takeover, other_way=whole if watch.are_affordable else None)
        except RulesError as error:
            real = error if isinstance(error, TooLarge) else checks.as_in_real_rules(error, whole, points, start)
            raise real from real.__cause__
        return assembled(found, searched, limits) if isinstance(found, Graph) else found

    def _search(
        self,
        model: Model,
        starts: Places,
        context: Context,
        takeover: Takeover | None,
        watch: Watch | None = None,
        other_way: Model | None = None,
    ) -> Graph | Stages | Status:
        request, keys = self._request, [model.key(*place) for place in starts]
        limits = limits_for(model.game, request.max_positions, self.horizon)
        if request.max_positions is None and request.in_store is None and self.horizon == math.inf:
            # Stages keep no points but those of a game that is one long step.
            played, (position, player) = self.models.whole() if request.game.fields else model, starts[0]
            limits.sampled = played, played.key(position[: len(played.game.fields)], player), context.report
        if tuple(keys) in self.staged:  # so nothing is gained by trying plain Python first
            context = _compiling_after(0, context)
        with closing(Search(model, keys, limits, request.compile, context, watch)) as search:
            while (status := search.run()) in (Status.PAUSED, Status.NOT_COMPILED):
                if self.rival and not (other_way and status is Status.NOT_COMPILED) and self.rival(search):
                    return Status.SEARCHED
                if status is Status.PAUSED and takeover and (stages := takeover(search.listing, limits)):
                    self.staged.add(tuple(keys))
                    return stages
                if status is Status.NOT_COMPILED and other_way:
                    with suppress(CannotCompile):  # whole steps that compile are quicker than somewhat fewer points
                        compile_model(other_way, context.tuning)
                        return status
        self.features |= model.features
        return search.graph if status is Status.DONE else status


def _compiling_after(edges: int, context: Context) -> Context:
    """The context, with the rules compiled after at most so many edges."""
    sooner = min(edges, context.tuning.compile_after_edges)
    return replace(context, tuning=replace(context.tuning, compile_after_edges=sooner))


def _may_be_solved_otherwise(graph: Graph) -> bool:
    """Whether the solvers might break a tie in another way than without merging, or see the payoffs differently.

    They look at the sum and the sign of what each edge scores, and a point may split a step's score in two.
    """
    has_loose_scores = graph.players > 1 and any(sum(each.payoffs) and not each.ends for _, each in graph.labels)
    return has_loose_scores or graph.can_stall
