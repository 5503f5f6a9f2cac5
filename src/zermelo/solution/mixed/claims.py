"""Hand a solution with secrets to the independent checker."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from zermelo.errors import UndefinedTotal
from zermelo.graph.effects import PAYS
from zermelo.model.points.public import MergedGame
from zermelo.rules.game import Game
from zermelo.solution.graph_backend import GraphBackend, on_one_graph
from zermelo.solution.mixed.view import MixedView
from zermelo.solution.request import Request
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.quantities import OWN_PAYOFF, Objective, Quantity
from zermelo.support.progress import reporting
from zermelo.verify import Verified
from zermelo.verify.histories import MixedClaims
from zermelo.verify.merges import check_plays_alike
from zermelo.verify.mixed import check_mixed

_PLAYS = 300


class _Cursor:
    def __init__(self, view: MixedView, number: Callable[[Any], Any]) -> None:
        self.view, self.number = view, number

    def follow(self, index: int) -> "_Cursor":
        return _Cursor(self.view.follow(index), self.number)

    def shares(self) -> dict[int, Any]:
        return {index: self.number(share) for index, share in self.view.shares().items()}

    def afresh(self) -> Hashable | None:
        return self.view.played.number if self.view.starts_round else None


def verify(view: MixedView, game: Game | None = None, number: Callable[[Any], Any] = lambda each: each) -> Verified:
    """Check a solution from a position that all know. With symbols, `game` and `number` put numbers in their place."""
    with reporting(view.solved.request.progress) as report:
        checked = check_mixed(claims_of(view, game or view.game, number), report)
    if not isinstance(merged := view.game, MergedGame):
        return checked
    start = view.solved.explored.steps.place(view.solved.explored.starts[0])[0]
    check_plays_alike(merged.real, merged, start[:-1], _PLAYS)
    tested = f"That the ways through a step merge was tested by {_PLAYS} seeded plays, which is no proof."
    return Verified(f"{checked._sentence} {tested}", checked._positions)


def claims_of(view: MixedView, game: Game, number: Callable[[Any], Any]) -> MixedClaims:
    """The totals and the strategies that a view reports, as the checker takes them."""
    solved, explored, ahead = view.solved, view.solved.explored, view.expectations
    seats = range(game.players)
    totals = {("payoff", (view.player + seat) % game.players): view.payoff(seat) for seat in seats}
    totals |= {(name, view.player): ahead.chance(name) for name in ([] if explored.has_payoffs else PAYS)}
    totals["endless", view.player] = ahead.chance(None)
    for name in explored.tallies:
        with suppress(UndefinedTotal):
            totals[name, view.player] = ahead.expected(Quantity(name), None)

    def settle(derived: Game, minimize: bool) -> Any:
        request = Request(derived, Objective(minimize=minimize), exact=solved.exact or None, compile=False)
        backend = GraphBackend(on_one_graph(request, [derived.start])[0])
        backend.verify()
        return backend.value()

    objective = explored.objective
    return MixedClaims(
        game=game,
        start=view.position,
        player=view.player,
        cursor=_Cursor(view, number),
        deciders=explored.deciders,
        totals={key: number(total) for key, total in totals.items()},
        objective=None if objective == OWN_PAYOFF else (objective.name, objective.player, objective.minimize),
        value=number(view.value()),
        strategies=solved.request.strategies,
        remember=bool(explored.steps.model.shown.blank),
        has_results=not explored.has_payoffs,
        error_bound=0.0 if solved.exact else ERROR_BOUND,
        settle=settle,
    )
