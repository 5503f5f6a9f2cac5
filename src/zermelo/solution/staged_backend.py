"""Answers from a game that was solved in stages. A question that needs every move at once solves the whole graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from zermelo.errors import TooLarge
from zermelo.explore.limits import Limits
from zermelo.model.obstacles import CannotStage
from zermelo.model.tree import Leaf
from zermelo.rules.game import Position
from zermelo.solution.backend import Backend, Columns, Facts, Policy
from zermelo.solution.graph_backend import GraphBackend
from zermelo.solution.graphs.expectations import SMALL
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.plan import Met
from zermelo.solution.request import Request
from zermelo.solution.searching import listed_or_searched
from zermelo.solvers.quantities import OWN_PAYOFF

if TYPE_CHECKING:
    from zermelo.verify import Verified

_REMEMBERED_VIEWS = 1 << 8


def solve_pure(request: Request, starts: list[Position]) -> Sequence[Backend] | Met:
    """The solution from each of several positions: from one graph, or in stages or by a search if that is better."""
    return listed_or_searched(SolvedGraphs(request, may_stage=True), starts, backend_for)


def backend_for(view: View) -> GraphBackend:
    """The backend for a view from a game's start."""
    return StagedBackend(view, _WholeGraph(view)) if view.solved.is_staged else GraphBackend(view)


class _WholeGraph:
    """The same game from the same start, solved with all its moves once that is asked for."""

    def __init__(self, start: View) -> None:
        self._start, self.graphs = start, SolvedGraphs(start.graphs.request, start.graphs.inputs)
        self.graphs.explorer.staged = start.graphs.explorer.staged
        self.is_affordable = start.solved.outline.size <= start.graphs.request.tuning.whole_edges

    def view(self, position: Position, player: int, why: str) -> View:
        """The view from a position. `why` begins the refusal if the graph does not fit, as in "This needs"."""
        start, graphs = self._start, self.graphs
        if not graphs.solved:
            edges = start.solved.outline.size
            if not Limits(start.game, None).holds_graph(edges):
                raise TooLarge(
                    f"{why} every move of {start.game.name} at once, and its {edges:,} moves and outcomes do not fit "
                    "in memory. Ask at(...) or after(...) for the positions that matter, or try smaller settings."
                )
            graphs.add([(start.position, start.player)], start.solved.exact)
        return View(graphs, *graphs.find(position, player), position, player)


class StagedBackend(GraphBackend):
    """For a view from inside a step, `before(why)` gives the view from the same place on the whole graph."""

    def __init__(self, view: View, whole: _WholeGraph, before: Callable[[str], View] | None = None) -> None:
        self.view, self._whole = view, whole
        self._on_whole = (
            before if before and view.has_begun else lambda why: whole.view(view.position, view.player, why)
        )

    def standing(self) -> View:
        return self.view

    def whole(self) -> View:
        return self._on_whole("This needs") if self.view.solved.is_staged else self.view

    def ask(self, question: Callable[[View], Any]) -> Any:
        try:
            answer = question(self.view)
            # Only the whole graph proves the digits of a long shot, and tells the moves towards one apart.
            if not (self._whole.is_affordable and self.view.solved.is_staged and self._is_long_shot(answer)):
                return answer
            why = "A long shot needs"
        except CannotStage:
            why = "Stages cannot prove this answer, so it needs"
        return question(self._on_whole(why))

    def ask_of_play(self, question: Callable[[View], Any]) -> Any:
        return question(self.whole())

    def _is_long_shot(self, answer: Any) -> bool:
        solved = self.view.solved
        if solved.exact or not solved.outline.has_chance:
            return False
        numbers = [
            *(answer.values() if isinstance(answer, dict) else [answer]),
            value := self.view.expectations.value(),
        ]
        is_shared = solved.goal.objective == OWN_PAYOFF and solved.goal.base and not solved.outline.has_payoffs
        return any(type(each) is float and 0 < abs(each) < SMALL for each in numbers) or bool(
            is_shared and self.view.decision is not None and min(value, 1 - value) < SMALL and not self._ends_at_once()
        )

    def _ends_at_once(self) -> bool:
        """Whether each option that is nearly best ends the game with no further event, so that it is no long shot."""
        view = self.view
        assert view.decision is not None
        values = [view.move_value(index) for index in range(len(view.decision.options))]
        following = [view.follow(index).point for index, value in enumerate(values) if value > max(values) - SMALL]
        return all(isinstance(point, Leaf) and point.ending.position is None for point in following)

    def facts(self) -> Facts:
        solved = self._whole.graphs.solved
        stages = getattr(self.view.solved, "stages", None)
        return (
            super()
            .facts()
            ._replace(
                has_digits=lambda number: any(number in each.with_digits for each in solved),
                has_slow_means=stages is not None and not (stages.has_moves or self._whole.is_affordable),
            )
        )

    def _moved(self, move: Callable[[View], View]) -> Backend:
        before = self._on_whole
        with suppress(CannotStage):
            return StagedBackend(move(self.view), self._whole, cache(lambda why: move(before(why))))
        return GraphBackend(move(self.whole()))

    def long_run(self, field: str) -> dict[Any, Any]:
        return GraphBackend(self.whole()).long_run(field)

    def table(self) -> Columns:
        return GraphBackend(self.whole()).table()

    def policy(self) -> Columns:
        return GraphBackend(self.whole()).policy()

    def player(self) -> Policy:
        if self._whole.is_affordable and self.view.solved.is_staged:
            return super().player()
        graphs = self.view.graphs

        @lru_cache(_REMEMBERED_VIEWS)
        def view_at(position: Position, player: int, ways: tuple[int, ...]) -> View:
            if ways:
                return view_at(position, player, ways[:-1]).follow(ways[-1])
            return View(graphs, *graphs.find(position, player), position, player)

        def played(position: Position, player: int, ways: tuple[int, ...]) -> int:
            view: Any = view_at(position, player, ways)
            return view.step.played(view.decision)

        return played

    def verify(self) -> Verified:
        from zermelo.solution.graphs.claims import verify_sample

        if not self.view.solved.is_staged:
            return super().verify()
        sampled = verify_sample(self.view)
        if self.view.solved.outline.size > self.view.graphs.request.tuning.verified_edges:
            return sampled
        whole = super().verify()
        more = f" That is the solution on the whole graph; the one in stages was checked at {sampled._positions:,}."
        return replace(whole, _sentence=whole._sentence + more)
