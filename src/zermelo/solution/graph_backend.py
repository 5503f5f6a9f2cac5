"""Answers from solved graphs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from zermelo.errors import Unsupported
from zermelo.model.revealing import Situation
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.solution.backend import Backend, Columns, Facts, Policy
from zermelo.solution.graphs.explanation import explanation_of
from zermelo.solution.graphs.placing import Step
from zermelo.solution.graphs.points import PointPolicy
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request
from zermelo.solvers.quantities import Quantity

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

_REMEMBERED_STEPS = 1 << 8


class FromViews(Backend):
    """Each answer is a question put to a view. A subclass says which view, or views, `ask` puts it to."""

    def ask(self, question: Callable[[View], Any]) -> Any:
        """A view's answer."""
        return question(self.whole())

    def facts(self) -> Facts:
        view = self.standing()
        solved, graph, goal = view.solved, view.solved.graph, view.solved.goal
        return Facts(
            view.game,
            view.position,
            view.player,
            solved.exact,
            len(graph.keys),
            graph.engine,
            events=view.events,
            edges=graph.network.edges,
            objective=goal.objective,
            plays_for_it=goal.seat,
            fixed=tuple(view.graphs.request.strategies or ()),
            deciders=graph.deciders,
            tallies=graph.tallies,
            known_tallies=view.graphs.tallies,
            results=graph.results,
            has_payoffs=graph.has_payoffs,
            has_scores=graph.has_scores,
            has_chance=graph.has_chance,
            has_cycles=not graph.network.is_acyclic,
            can_stall=graph.can_stall,
            turns=graph.turns,
            rounded=graph.rounded,
            is_general=goal.is_general,
            may_not_be_unique=solved.play.may_not_be_unique,
            is_certain=solved.play.is_certain,
            has_value=solved.play.values is not None,
            has_digits=lambda number: any(number in each.with_digits for each in view.graphs.solved),
            notes=view.graphs.notes,
            methods=solved.context.methods,
        )

    def value(self) -> Any:
        return self.ask(lambda view: view.expectations.value())

    def payoff(self, seat: int) -> Any:
        return self.ask(lambda view: view.expectations.payoff(seat))

    def chance(self, result: str | None) -> Any:
        return self.ask(lambda view: view.expectations.chance(result))

    def mean(self, quantity: Quantity, given: str | None) -> Any:
        return self.ask(lambda view: view.expectations.expected(quantity, given))

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        return self.ask(lambda view: view.expectations.variance(quantity, given))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.distributions.totals import distribution_of

        return distribution_of(self.whole(), subject, limits)

    def long_run(self, field: str) -> dict[Any, Any]:
        from zermelo.solution.graphs.long_run import long_run

        return self.ask(lambda view: long_run(view, field))

    def remoteness(self) -> int | float:
        from zermelo.solution.graphs import tables

        return self.ask(tables.remoteness)

    def grundy(self) -> int:
        raise Unsupported(
            f"Only impartial games have Grundy values, and {self.standing().game.name} is not declared so."
        )

    def point(self) -> Tree:
        return self.standing().point

    def situation(self) -> Situation | None:
        view = self.standing()
        return view.step.situations.get(id(view.point))

    def outcomes(self) -> dict[Any, Any]:
        return self.ask(View.outcomes)

    def moves(self) -> dict[Any, Any]:
        return self.ask(View.moves)

    def move_value(self, index: int) -> Any:
        return self.ask(lambda view: view.move_value(index))

    def best(self) -> tuple[Any, ...]:
        return self.ask(View.best)

    def move(self) -> Any:
        return self.ask(View.move)

    def ties_matter(self) -> bool:
        return self.ask(View.ties_matter)

    def table(self) -> Columns:
        from zermelo.solution.graphs import tables

        return self.ask(tables.table)

    def policy(self) -> Columns:
        from zermelo.solution.graphs import tables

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
        return explanation_of(self.standing().solved, self.standing().graphs.merger)

    def verify(self) -> Verified:
        from zermelo.solution.graphs.claims import verify

        return verify(self.whole())


class GraphBackend(FromViews):
    """One view, onto a graph that holds every position that play can reach."""

    def __init__(self, view: View) -> None:
        self.view = view

    def whole(self) -> View:
        return self.view

    def follow(self, index: int) -> Backend:
        return type(self)(self.view.follow(index))

    def after(self, event: Any) -> Backend:
        return type(self)(self.view.after(event))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        return type(self)(self.view.at(changes))


def on_one_graph(request: Request, starts: list[Position], may_stage: bool = False) -> list[View]:
    """The view from each of several positions, which share one graph and one solve."""
    graphs = SolvedGraphs(request, may_stage=may_stage)
    graphs.add([(start, 0) for start in starts], request.exact)
    return [View(graphs, *graphs.find(start, 0), start, 0) for start in starts]
