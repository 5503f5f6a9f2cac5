"""Decide whether to merge the ways through a game's steps, and explore it so.

A game starts out unmerged, so a small step costs nothing more. Once a step turns out crowded, the first of its points
are searched, and if they stand for several times as many ways, the whole game is explored again from point to point.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from zermelo.errors import RulesError, RunawayStep, TooLarge
from zermelo.explore.limits import Limits
from zermelo.explore.plain import one_step
from zermelo.explore.search import explore_within
from zermelo.graph.graph import Graph, Outline
from zermelo.graph.keys import Key
from zermelo.model.moves import split
from zermelo.model.obstacles import CannotCompile, CannotMerge
from zermelo.model.python.enumerator import Stepper
from zermelo.rules.game import Position
from zermelo.rules.lotteries import MAX_WAYS, WAYS_BEFORE_ESTIMATE
from zermelo.rules.strategies import at_random
from zermelo.rules.turn import MAX_EVENTS
from zermelo.support.progress import silent
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.explore.merging.assembly import Part
    from zermelo.model.points.game import PointGame
    from zermelo.model.points.model import Place

_SEARCHED_PER_WAY, _SEARCHED_PER_EVENT, _MOST_SEARCHED = 40, 50, 150_000
_SEARCHED_FOR_LOOPS = 2_000
_AFFORDABLE_WAYS = 20_000


class _Crowded(BaseException):
    """Leaves an unmerged search. Its argument is whether it might have been finished."""


class _PointLimits(Limits):
    part, holder, places = "variable", "variables", "positions and points"
    game: PointGame
    whole_steps: Stepper | None = None  # if the game can be explored without merging

    def values_of(self, key: Key) -> dict[str, Any]:
        return self.game.values_of(key)

    def on_obstacle(self) -> None:
        """Whole steps that compile are quicker than somewhat fewer points that do not."""
        if self.whole_steps is not None:
            from zermelo.model.compiled.listing import CompiledSearch

            with suppress(CannotCompile):
                CompiledSearch(self.whole_steps, self, silent)
                raise CannotMerge("its points do not compile, and its whole steps do")


class Merger:
    """Explores one game, from any starts. Its steppers come from `new_stepper`."""

    def __init__(self, new_stepper: Callable[[], Stepper], compile: bool | None, max_positions: int | None) -> None:
        self._new_stepper, self.compile, self.max_positions = new_stepper, compile, max_positions
        self.merges = False  # whether the last graph was explored so
        self.obstacle = ""
        self.keeps_position = False  # whether steps must not share points, even with no strategy that is shown fields

    @cached_property
    def game(self) -> PointGame | None:
        """The game taken apart, if it can be."""
        from zermelo.model.points.game import PointGame

        plain = self._new_stepper()
        is_shown = any(each is not at_random for each in plain.fixed.by_player.values())
        try:
            return PointGame(plain.game, is_shown or self.keeps_position)
        except CannotMerge as obstacle:
            self.obstacle = str(obstacle)
            return None

    def unused(self) -> Merger:
        """A merger of the same game that has worked nothing out, to be sent to a worker."""
        return Merger(self._new_stepper, self.compile, self.max_positions)

    def live_names(self, line: int) -> dict[str, bool] | None:
        """The variables that are live at the choices on a line, where that is known."""
        return self.game.names_at(line) if self.game else None

    def stepper(self) -> Stepper:
        """A new runner of whole steps."""
        stepper = self._new_stepper()
        stepper.fixed.live = self.live_names
        return stepper

    def point_stepper(self) -> Stepper:
        """A new runner from point to point."""
        from zermelo.model.points.model import point_stepper

        assert self.game is not None
        return point_stepper(self.game, self._new_stepper())

    @cached_property
    def parts(self) -> dict[int, Part]:
        """The parts that all steps share, by the cuts at which they begin."""
        from zermelo.explore.merging.assembly import explore_part

        assert self.game is not None
        stepper = self.point_stepper()
        entries = () if stepper.tracks_players else self.game.shared
        return {entry: part for entry in entries if (part := explore_part(stepper, entry))}

    def _jumping(self, parts: dict[int, Part]) -> Stepper:
        from zermelo.model.marks import passed_over

        assert self.game is not None
        stepper, jumps = (
            self.point_stepper(),
            {entry: (passed_over(entry), part.exits) for entry, part in parts.items()},
        )
        stepper.game = stepper._game = self.game.jumping(jumps)
        return stepper

    def searcher(self, merges: bool) -> Stepper:
        """A new runner of the rules as a search goes through them: whole steps, or points and shared parts."""
        return self._jumping(self.parts) if merges else self.stepper()

    def compiled(self, merges: bool, objects: Sequence[Any]) -> Any:
        """A compiled search that has not begun, which numbers these objects first."""
        from zermelo.model.compiled.listing import CompiledSearch

        searcher = self.searcher(merges)
        limits = (_PointLimits if merges else Limits)(searcher.game, self.max_positions)
        return (_compiled if merges else CompiledSearch)(searcher, limits, silent, objects)

    def step_graph(self, searcher: Stepper, key: Key) -> Graph:
        """The graph of one position's step, in which the positions that it leads to end at once."""
        from zermelo.explore.merging.assembly import assembled

        game, limits = searcher.game, Limits(searcher.game, math.inf)  # type: ignore[arg-type]
        if not hasattr(game, "jumps"):
            return one_step(searcher, key, lambda _: False)
        gap = len(game.fields) - 1
        graph = one_step(searcher, (*key[:gap], None, *key[gap:]), lambda place: place[gap] is not None)
        return assembled(graph, game, self.parts, limits)  # type: ignore[arg-type]

    def place_graph(self, searcher: Stepper, key: Key) -> Graph:
        """The same from a position or a point, only as far as the next ones. Its keys are those of the points."""
        from zermelo.explore.merging.assembly import PointTable
        from zermelo.model.marks import unmarked

        graph = one_step(searcher, key, lambda _: False)
        return replace(graph, labels=[*map(unmarked, graph.labels)], points=PointTable(graph.keys, graph.root, {}, 0))

    def values_of(self, graph: Outline) -> Callable[[Key], dict[str, Any]]:
        """What tells the user's names and values in a key of a graph's positions and points."""
        if graph.points is None or self.game is None:
            return lambda key: dict(zip(graph.origin.fields, key, strict=False))
        return self.game.values_of

    def explore(self, starts: list[tuple[Position, int]], context: Context, point: Place | None = None) -> Graph:
        """The graph from some positions, each with its player on turn, and from any `point` of the first."""
        is_affordable = False
        if not self.merges and (context.tuning.merge_after_ways or self.game is None):
            try:
                return self._unmerged(starts, context, watches=True)
            except _Crowded as crowded:
                is_affordable = crowded.args[0]
        try:
            graph = self._merged(starts, context, point, is_affordable)
            if not is_affordable or not _may_be_solved_otherwise(graph):
                self.merges = True
                return graph
        except CannotMerge as obstacle:
            if point is not None:
                raise TooLarge(f"Play cannot be followed from this point: {obstacle}.") from None
            self.obstacle = str(obstacle)
        except TooLarge:
            if not is_affordable or self.max_positions is None:  # which need not allow for points
                raise
        except RulesError:  # whole steps may be free of it, as where a field is now 0 and now False
            if not is_affordable:
                raise
        return self._unmerged(starts, context, watches=False)

    def _unmerged(self, starts: list[tuple[Position, int]], context: Context, watches: bool) -> Graph:
        stepper, tuning = self.stepper(), context.tuning
        if watches:
            stepper.crowded_ways, stepper.crowded_events = (
                tuning.merge_after_ways or math.inf,
                tuning.merge_after_events,
            )
            stepper.on_crowded = partial(self._consider, stepper, gain=tuning.merge_gain)
        limits = Limits(stepper.game, self.max_positions)
        keys = [(*position, player) if stepper.tracks_players else position for position, player in starts]
        try:
            graph = explore_within(limits, stepper, keys, self.compile, context)
        except RunawayStep as runaway:
            if self.obstacle and "This step" in str(runaway):
                raise RunawayStep(f"{runaway}\n  Its ways cannot be merged: {self.obstacle}.") from None
            raise
        graph.effort.not_merged = self.obstacle
        return graph

    def _consider(self, stepper: Stepper, position: Position, player: int, gain: float) -> None:
        """Raise `_Crowded` if a step should be merged, or else say when to ask again."""
        if stepper.lists_again and self.game is not None and not stepper.uses_symmetry:
            raise _Crowded(math.prod(len(each.options) for each in stepper._path) <= MAX_WAYS)
        is_long = len(stepper._path) >= stepper.crowded_events
        is_last = stepper.crowded_events >= MAX_EVENTS if is_long else stepper.crowded_ways >= WAYS_BEFORE_ESTIMATE
        if is_long:
            edges = _SEARCHED_PER_EVENT * stepper.crowded_events
            stepper.crowded_events = math.inf if is_last else min(8 * stepper.crowded_events, MAX_EVENTS)
        elif len(stepper._path) > 1:
            # Points that take more edges than this save too little of the ways that the step seems to have.
            edges = stepper.crowded_ways * min(_SEARCHED_PER_WAY, 1 / max(stepper.share_done() * gain / 2, 1e-9))
            stepper.crowded_ways = math.inf if is_last else min(8 * stepper.crowded_ways, WAYS_BEFORE_ESTIMATE)
        else:
            return
        if self.game is None:
            return
        try:
            ways, edges = self._survey(
                position, player, min(edges, _MOST_SEARCHED), gain, stepper.game.canonical is not None
            )
        except CannotMerge as obstacle:
            self.obstacle = str(obstacle)
            return
        except RulesError as error:  # the unmerged search says where, unless it never gets there
            if is_last and is_long and not isinstance(error, RunawayStep):
                raise _Crowded(False) from None
            return
        # Merging gives up canonical=, so there it is only for steps that could not be searched whole.
        enough = WAYS_BEFORE_ESTIMATE if stepper.uses_symmetry else 0
        if (is_long and is_last) or ways > max(gain * edges, enough):
            raise _Crowded(ways <= _AFFORDABLE_WAYS and not is_last)

    def _survey(
        self, position: Position, player: int, most: float, gain: float, is_thorough: bool
    ) -> tuple[float, int]:
        """The ways and the edges among the first points of a step."""
        from zermelo.model.points.model import Reached, Search

        search = Search(self.point_stepper(), Reached((*position, None), player))
        next_look = 64
        try:
            for _ in search:
                if search.edges > most:
                    break
                if search.edges > next_look:
                    next_look = 2 * search.edges
                    if search.ways() > max(
                        gain * search.edges, WAYS_BEFORE_ESTIMATE if is_thorough else _AFFORDABLE_WAYS
                    ):
                        break
        except TooLarge as refusal:
            raise _Crowded(False) from refusal
        return search.ways(), search.edges

    def _merged(
        self, starts: list[tuple[Position, int]], context: Context, point: Place | None, is_affordable: bool
    ) -> Graph:
        from zermelo.explore.merging import checks
        from zermelo.explore.merging.assembly import assembled
        from zermelo.model.points.model import Reached, Search

        game, stepper = self.game, self.point_stepper()
        assert game is not None
        places = [((*position, None), player) for position, player in starts] + [(point, starts[0][1])] * bool(point)
        keys = [(*place, player) if stepper.tracks_players else place for place, player in places]  # type: ignore[misc]
        start, limits = Reached(*split(stepper, keys[0])), _PointLimits(game, self.max_positions)  # type: ignore[arg-type]
        limits.whole_steps = self.stepper() if is_affordable else None
        try:
            if not self.merges:
                search = Search(stepper, start, past_step=True)
                next((None for _ in search if search.edges > _SEARCHED_FOR_LOOPS), None)
                if self.max_positions is None:
                    checks.check_loops_repeat(search, limits)
                checks.check_plays_alike(game, start.place)
            parts = {} if point else self.parts
            graph = explore_within(limits, self._jumping(parts), keys, self.compile, context, _compiled)  # type: ignore[arg-type]
        except RulesError as error:
            real = error if isinstance(error, TooLarge) else checks.as_in_real_rules(error, stepper, start)
            raise real from real.__cause__
        graph.rounded |= stepper.rounded or any(part.rounded for part in parts.values())
        return assembled(graph, game, parts, limits)


def _compiled(*arguments: Any) -> Any:
    from zermelo.model.points.compiled import CompiledPoints

    return CompiledPoints(*arguments)


def _may_be_solved_otherwise(graph: Graph) -> bool:
    """Whether the solvers might break a tie in another way than without merging, or see the payoffs differently.

    They look at the sum and the sign of what each edge scores, and a point may split a step's score in two.
    """
    has_loose_scores = graph.players > 1 and any(sum(each.payoffs) and not each.ends for _, each in graph.labels)
    return has_loose_scores or graph.can_stall
