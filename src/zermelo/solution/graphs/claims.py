"""Hand a solution to the independent checker, with the ranges that prove its floats."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from random import Random
from typing import Any

from zermelo.algebra.budget import OverBudget
from zermelo.errors import UndefinedTotal
from zermelo.graph.effects import PAYS
from zermelo.model.tree import is_point
from zermelo.solution.graphs.placing import Step
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.methods import unprovable
from zermelo.solvers.quantities import ENDING, OWN_PAYOFF, PAYOFF, Quantity
from zermelo.support.progress import reporting
from zermelo.verify import Claims, Figure, Place, Refuted, Replay, Verified, Within, check, check_sample
from zermelo.verify.claims import position_of

_MOST_SAMPLED, _SAMPLED_EDGES = 2_000, 400_000


def verify(view: View) -> Verified:
    """Check a solution from its position on. Where the ranges from floats prove too little, exact ones are offered."""
    if view.solved.outline.size > view.graphs.request.tuning.verified_edges:
        return verify_sample(view)
    claims = claims_of(view)
    view.solved.allow_for_check()
    with reporting(view.graphs.request.progress) as report:
        replay = Replay(claims, report)
        try:
            return check(claims, replay, report)
        except Refuted as refusal:
            if view.solved.exact:
                raise
            precise = _Witness(view, precise=True)
            try:
                return check(replace(claims, figure=precise.figure, value=precise.value), replay, report)
            except OverBudget:
                raise refusal from None
        except OverBudget:
            raise unprovable() from None


def verify_sample(view: View) -> Verified:
    """Check a solution at its own position and at a seeded sample of the others."""
    graph, view_of = view.solved.outline, lru_cache(maxsize=1)(partial(view_at, view))
    count = len(graph.keys)
    size = min(count, _MOST_SAMPLED, 1 + _SAMPLED_EDGES * count // graph.size)
    sample = [view.graphs.model.split(graph.keys[number]) for number in Random(0).sample(range(count), size)]

    def value(place: Place, player: int, seat: int) -> Figure:
        return Figure(view_of(place, player).expectations.value(seat), None, None)

    with reporting(view.graphs.request.progress) as report:
        places = dict.fromkeys([(view.position, view.player), *sample])
        return check_sample(replace(claims_of(view), value=value), places, report)


def claims_of(view: View) -> Claims:
    """All that a view says of the positions ahead of it."""
    view.graphs.check_unchanged()
    graph, request, witness = view.solved.outline, view.graphs.request, _Witness(view, precise=False)
    objective = request.objective
    return Claims(
        game=view.game,
        start=view.position,
        player=view.player,
        positions=len(graph.keys),
        move=witness.move,
        figure=witness.figure,
        totals=["payoff", *(() if graph.has_payoffs else PAYS), "endless", *graph.tallies],
        value=witness.value,
        objective=objective.name,
        minimize=objective.minimize,
        plays_for_it=None if objective == OWN_PAYOFF else view.solved.goal.seat,
        strategies=request.strategies,
        point=witness.point if view.graphs.merges else None,
        early=witness.early,
        live=view.graphs.models.live_names,
        error_bound=0.0 if view.solved.exact else ERROR_BOUND,
    )


def view_at(start: View, place: Place, player: int) -> View:
    """The view from a position or a point that the checker names."""
    graphs = start.graphs
    if not isinstance(place, Within):
        return View(graphs, *graphs.find(place, player, start.solved), place, player)
    point: Any = place.name
    solved, node = graphs.find_point(point, place.position, player, start.solved)
    view = View(graphs, solved, node, place.position, player)
    view.step = Step(graphs, solved, node, place.position, player, graphs.merged_tree(place.position, player, point))
    return view


def _compare_with_representative(view: View) -> None:
    """A step that is no mirror image of its representative's is solved afresh. Stop at once if that shows a fault."""
    own = View(view.graphs, view.step.solved, view.step.node, view.position, view.player).expectations.value()
    shared, bound = view.expectations.value(), 0 if view.solved.exact else 2 * ERROR_BOUND
    if own != shared and not abs(own - shared) <= bound * max(1, min(abs(own), abs(shared))):
        raise Refuted(
            f"The solution fails its check at {view.game.describe(view.position)}: canonical= merges it with "
            f"{view.solved.outline.describe(view.node)}, but they have different values."
        )


class _Witness:
    """Reads each number as a user would. Ranges come from floats, or if `precise` from exact arithmetic."""

    def __init__(self, view: View, precise: bool) -> None:
        self.start, self.precise = view, precise
        self.view = lru_cache(maxsize=1)(partial(view_at, view))

    def move(self, place: Place, player: int, path: tuple[int, ...]) -> int:
        view = self.view(place, player)
        step = view.step
        if not path and step.solved is not view.solved:
            _compare_with_representative(view)
        return step.played(step.event_after(path))

    def point(self, place: Place, player: int, path: tuple[int, ...]) -> Any:
        try:
            event: Any = self.view(place, player).step.event_after(path)
        except (AttributeError, IndexError):
            raise Refuted(
                f"At {self.start.game.describe(position_of(place))}, the rules have events that the solution lacks."
            ) from None
        return event.place if is_point(event) else None

    def early(self, place: Place, player: int, path: tuple[int, ...]) -> int:
        """A point at a uniform draw comes before the first look at the draw, and the rules may count in between."""
        game = self.start.graphs.models.point_game
        if game is None or not game.draws_uniformly:
            return 0
        point: Any = self.view(place, player).step.event_after(path)
        return len(point.log) - len(point.before)

    def figure(self, place: Place, player: int, seat: int, name: str) -> Figure:
        view = self.view(place, player)
        seat = (view.seat + seat) % view.game.players
        expectations, solved = view.expectations.for_seat(seat), view.solved
        expectations.is_as_played = True
        try:
            if name in PAYS or name == "endless":
                reported = expectations.chance(name if name in PAYS else None)
            else:
                reported = expectations.expected(Quantity(name), None)
        except UndefinedTotal:
            reported = math.nan
        if solved.exact or not math.isfinite(reported):
            return Figure(reported, reported, reported)
        quantity = ENDING if name == "endless" else Quantity(name)
        try:
            low, high = solved.range_under_play(quantity, view.node, seat, self.precise)
        except Unproven:
            low, high = solved.range_under_play(quantity, view.node, seat, True)
        return (
            Figure(reported, 1 - high, 1 - low)
            if name == "endless"
            else self._based(view, quantity, reported, low, high)
        )

    def value(self, place: Place, player: int, seat: int) -> Figure:
        view = self.view(place, player)
        reported, solved = view.expectations.value(seat), view.solved
        if solved.exact or not math.isfinite(reported):
            return Figure(reported, reported, reported)
        low, high = solved.range_of_best(view.node, (view.seat + seat) % view.game.players, self.precise)
        return self._based(view, solved.goal.quantity, reported, low, high)

    @staticmethod
    def _based(view: View, quantity: Quantity, reported: float, low: Any, high: Any) -> Figure:
        """The figure for a range from a solver, which counts payoffs from `goal.base` and not from 0."""
        if quantity == PAYOFF:
            low, high = low + view.solved.base, high + view.solved.base
        return Figure(reported, low, high)
