"""Answers from solved graphs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import TYPE_CHECKING, Any

from zermelo.model.revealing import Possibility
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Columns, Facts, Policy
from zermelo.solution.graphs import tables
from zermelo.solution.graphs.explanation import explanation_of
from zermelo.solution.graphs.placing import Step
from zermelo.solution.graphs.points import PointPolicy
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.knowledge import LookAlikes
from zermelo.solution.plan import Met
from zermelo.solution.request import Request

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

_REMEMBERED_STEPS = 1 << 8


class FromViews(Backend[View]):
    """Answers from views onto graphs, where strategies are pure. A subclass says which view, or views."""

    kind = plan.GRAPH

    def ask(self, question: Callable[[View], Any]) -> Any:
        return question(self.whole())

    def facts(self) -> Facts:
        view = self.standing()
        solved, outline, goal = view.solved, view.solved.outline, view.solved.goal
        return Facts(
            view.game,
            view.position,
            view.player,
            solved.exact,
            len(outline.keys),
            outline.engine,
            events=view.events,
            edges=outline.size,
            objective=goal.objective,
            plays_for_it=goal.seat,
            fixed=tuple(view.graphs.request.strategies or ()),
            deciders=outline.deciders,
            tallies=outline.tallies,
            known_tallies=view.graphs.tallies,
            spreads=outline.spreads,
            results=outline.results,
            has_payoffs=outline.has_payoffs,
            has_scores=outline.has_scores,
            has_chance=outline.has_chance,
            has_cycles=outline.has_cycles,
            can_stall=outline.can_stall,
            turns=outline.turns,
            rounded=outline.rounded,
            is_general=goal.is_general,
            may_not_be_unique=solved.play.may_not_be_unique,
            is_certain=solved.play.is_certain,
            has_value=solved.play.values is not None,
            has_digits=lambda number: any(number in each.with_digits for each in view.graphs.starts),
            notes=view.graphs.notes,
            methods=solved.context.methods,
        )

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.distributions.totals import distribution_of

        (view := self.whole()).expectations.require_settled()
        return distribution_of(view, subject, limits)

    def long_run(self, field: str) -> dict[Any, Any]:
        from zermelo.solution.graphs.long_run import long_run

        def settled_long_run(view: View) -> dict[Any, Any]:
            view.expectations.require_settled()
            return long_run(view, field)

        return self.ask(settled_long_run)

    def remoteness(self) -> int | float:
        return self.ask(tables.remoteness)

    def point(self) -> Tree:
        return self.standing().point

    def look_alikes(self) -> LookAlikes | None:
        view, possible = self.standing(), self._possibilities()
        if len(possible) < 2:
            return None
        here = next(each for each in possible if each.part is view.point)
        return LookAlikes(
            (view.position, view.player, repr(possible[0].events)),
            lambda: [(view.position, view.player, each.events) for each in possible],
            here.chance / sum(each.chance for each in possible),
        )

    def believed(self) -> list[tuple[Backend, Any]]:
        start = self.at({})
        return [
            (reduce(lambda backend, event: backend.after(event), each.events, start), each.chance)
            for each in self._possibilities()
        ]

    def _possibilities(self) -> list[Possibility]:
        view = self.standing()
        return situation.possibilities if (situation := view.step.situations.get(id(view.point))) else []

    def _moved(self, move: Callable[[View], View]) -> Backend:
        return GraphBackend(move(self.whole()))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        return self._moved(lambda view: view.at(changes))

    def table(self) -> Columns:
        return self.ask(tables.table)

    def policy(self) -> Columns:
        return self.ask(tables.policy)

    def player(self) -> Policy:
        graphs = self.whole().graphs
        step_at = lru_cache(_REMEMBERED_STEPS)(lambda *place: Step(graphs, *graphs.find(*place), *place))
        merged = PointPolicy(graphs)

        def played(position: Position, player: int, ways: tuple[int, ...]) -> int:
            if merged.holds(position, player):
                return merged.played(position, player, ways)
            step = step_at(position, player)
            return step.played(step.event_after(ways))

        return played

    def explain(self) -> str:
        return explanation_of(self.standing().solved, self.standing().graphs.models)

    def verify(self) -> Verified:
        from zermelo.solution.graphs.claims import verify

        return verify(self.whole())


class GraphBackend(FromViews):
    """One view, onto a graph that holds every position that play can reach."""

    def __init__(self, view: View) -> None:
        self.view = view

    def whole(self) -> View:
        return self.view

    def _moved(self, move: Callable[[View], View]) -> Backend:
        return type(self)(move(self.view))

    def shares(self) -> dict[int, Any]:
        view = self.view
        if view.solved.exact or view.decision is None or not view.is_unsettled():
            return super().shares()
        return {view.step.played(view.decision): 1}  # play goes on, by a move that is best to within the bound


def try_one_graph(graphs: SolvedGraphs, starts: list[Position]) -> list[View] | Met:
    """The view from each of several positions, which share one graph and one solve."""
    found = graphs.try_add([(start, 0) for start in starts], graphs.request.exact)
    return found if isinstance(found, frozenset) else [View(graphs, *graphs.find(at, 0), at, 0) for at in starts]


def on_one_graph(request: Request, starts: list[Position]) -> list[View]:
    """The same, for a game that is known to need no other kind of solution."""
    graphs = SolvedGraphs(request)
    if isinstance(views := try_one_graph(graphs, starts), frozenset):
        raise graphs.model.refusal()
    return views
