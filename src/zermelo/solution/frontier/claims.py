"""Hand the checker the finite games that give the two ends of a range."""

from __future__ import annotations

import math
from dataclasses import replace
from random import Random
from typing import Any

from zermelo.algebra.conjecture import Conjecture, range_text
from zermelo.graph.effects import PAYS, Effect, effect_of
from zermelo.model.tree import is_point
from zermelo.rules.text import counted
from zermelo.solution.frontier.answers import Outlooks
from zermelo.solution.frontier.regions import Region
from zermelo.solution.graphs.claims import claims_of, view_at
from zermelo.solution.graphs.view import View
from zermelo.solvers.frontier import Total
from zermelo.solvers.quantities import Quantity
from zermelo.support.progress import reporting
from zermelo.verify import Claims, Figure, Place, Replay, Verified, Within, check, check_sample
from zermelo.verify.claims import Stop, position_of
from zermelo.verify.frontier import check_range, extreme_stops, stays_within

_SAMPLED = 1_000


def verify(region: Region, total: Total, value: float) -> Verified:
    """Check the range of the `value` at the position that a region lies round."""
    reported = (value.low, value.high) if isinstance(value, Conjecture) else (value, value)
    region = _smallest(region, total, reported)
    graph, name = region.graph, str(total.quantity.name)
    is_sampled, count = graph.size > region.tuning.verified_edges, 0
    has_results = not graph.has_payoffs and bool(graph.results)
    is_limited = has_results and name in ("payoff", *PAYS)
    nothing = Stop("win", 0) if has_results else Stop("end", 0, ((None, (region.part.goal.base,) * graph.players),))
    ends = []
    with reporting(region.graphs.request.progress) as report:
        for stop in extreme_stops(name, total.seat, graph.players) if is_limited else (nothing,):
            effect = effect_of(stop.log, stop.verb, stop.player, False, graph.players, 0)
            view = region.solved_with(effect)
            claims, replay = _claims(view, stop, effect), None
            if is_sampled:
                count = check_sample(claims, _sample(view), report)._positions
            else:
                view.solved.allow_for_check()
                count = check(claims, replay := Replay(claims, report), report)._positions
            ends.append(view.value())
    if is_limited:
        check_range(claims, reported, (ends[0], ends[1]))
        found = f"{range_text(*reported)}, with the rest valued as badly and as well as the rules allow"
    else:
        check_range(claims, (float(value), float(value)), (ends[0], ends[0]))
        found = f"{ends[0]:.10g} if the rest adds nothing"
        if replay is not None and stays_within(claims, replay):
            found += ", and play gets that without leaving those positions"
    where = f"a seeded sample of {count:,} near positions" if is_sampled else counted(count, "near position")
    unchecked = "No other number was checked" + ", and a conjecture cannot be" * isinstance(value, Conjecture)
    return Verified(f"Checked against the rules at {where}: the value is {found}. {unchecked}.", count, is_sampled)


def _smallest(region: Region, total: Total, reported: tuple[float, float]) -> Region:
    """A smaller region if that has the same range and figure, since it is quicker to check."""
    small = Region(region.graphs, region.spot)
    seen, wide = (Outlooks(each, each.part, each.spot) for each in (small, region))
    pairs = [*zip(seen.span(total), reported, strict=True)]
    if reported[1] - reported[0] == math.inf:
        pairs.append((float(seen.figure(total)), float(wide.figure(total))))
    return small if all(math.isclose(*pair, rel_tol=1e-9, abs_tol=1e-9) for pair in pairs) else region


def _claims(view: View, stop: Stop, effect: Effect) -> Claims:
    """What a view says of the finite game in which play comes to a `stop`, with its `effect`, at the frontier."""
    claims, graphs, graph = claims_of(view), view.graphs, view.solved.graph

    def beyond(place: Place, player: int) -> Stop | None:
        if isinstance(place, Within):
            _, node = graphs.find_point(place.name, place.position, player, view.solved)
        else:
            _, node = graphs.find(place, player)
        return stop if node >= (graph.frontier or math.inf) else None

    def figure(place: Place, player: int, seat: int, name: str) -> Figure:
        if not beyond(place, player):
            return claims.figure(place, player, seat, name)
        amount = Quantity(name).amount(effect, (player + seat) % graph.players, graph.players, 0)
        return Figure(amount, amount, amount)

    def value(place: Place, player: int, seat: int) -> Figure:
        if beyond(place, player):
            return figure(place, player, seat, claims.objective)
        if graph.size > graphs.request.tuning.verified_edges:
            return Figure(view_at(view, place, player).expectations.value(seat), None, None)
        return claims.value(place, player, seat)

    def point(place: Place, player: int, path: tuple[int, ...]) -> Any:
        event: Any = graphs.merged_tree(position_of(place), player, place.name if isinstance(place, Within) else None)
        for way in path:
            event = event.children[way]
        return event.place if is_point(event) else None

    totals = [name for name in claims.totals if name in ("payoff", "win", claims.objective)]
    return replace(claims, beyond=beyond, figure=figure, value=value, point=claims.point and point, totals=totals)


def _sample(view: View) -> list[tuple[Place, int]]:
    graph = view.solved.graph
    explored = range(int((graph.root < (graph.frontier or math.inf)).sum()))
    numbers = [0, *Random(0).sample(explored, min(_SAMPLED, len(explored)))]
    return [view.graphs.model.split(graph.keys[number]) for number in dict.fromkeys(numbers)]
