"""Solutions for the best long-run mean a step."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from zermelo.errors import SettingError, Unsupported
from zermelo.graph.effects import PAYS
from zermelo.graph.graph import END, Graph
from zermelo.rules.game import Position
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Columns, Facts
from zermelo.solution.graph_backend import GraphBackend, try_one_graph
from zermelo.solution.graphs import tables
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.plan import Met
from zermelo.solution.request import Request
from zermelo.solvers.average.solved import AverageSolved, solve_average
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.quantities import Quantity
from zermelo.solvers.solved import Solved
from zermelo.support.progress import Report, reporting
from zermelo.support.tuning import Context

if TYPE_CHECKING:
    from zermelo.verify import Place, Verified


def solve_for_average(request: Request, starts: list[Position]) -> list[Backend] | Met:
    """The solution from each of several positions, which share one graph and one solve."""
    if request.objective.name in PAYS:
        raise SettingError("average=True plays for the mean payoff or tally a step, not for a win or a loss.")
    views = try_one_graph(_AverageGraphs(request), starts)
    return views if isinstance(views, frozenset) else list(map(AverageBackend, views))


class _AverageGraphs(SolvedGraphs):
    def solve(self, graph: Graph, exact: bool | None, report: Report) -> Solved:
        if (ends := graph.network.target == END).any():
            raise Unsupported(
                f"average=True is for games that never end, but {self.game.name} can end at "
                f"{graph.describe(graph.network.source[ends.argmax()])}. Start it again there with t.again(...)."
            )
        graph.has_payoffs = True
        return solve_average(graph, self.request.objective, exact, Context(self.request.tuning, report))


class AverageBackend(GraphBackend):
    """A graph whose expectations are means a step."""

    kind = plan.AVERAGE

    def facts(self) -> Facts:
        return super().facts()._replace(is_average=True, has_value=True)

    def remoteness(self) -> int | float:
        return float("inf")

    def table(self) -> Columns:
        views = list(tables.views(self.view))
        rows = [tables.fields_of(view) | {"value": view.expectations.value()} for view in views]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def verify(self) -> Verified:
        from zermelo.solution.graphs.claims import claims_of, view_at
        from zermelo.verify import Replay
        from zermelo.verify.average import Mean, check_means

        start, graphs = self.view, self.view.graphs

        def mean_at(place: Place, player: int, seat: int, name: str) -> Mean:
            view = view_at(start, place, player)
            solved, seat = view.solved, (view.seat + seat) % view.game.players
            assert isinstance(solved, AverageSolved)
            try:
                gains, own = solved.gains(Quantity(name), seat)
            except Unproven:
                gains, own = solved.gains(Quantity(name), seat, precise=True)
            return Mean(view.expectations.for_seat(seat).expected(Quantity(name), None), *gains.proof(view.node, own))

        claims = replace(claims_of(start), totals=["payoff", *start.solved.graph.tallies])
        with reporting(graphs.request.progress) as report:
            return check_means(claims, mean_at, Replay(claims, report))
