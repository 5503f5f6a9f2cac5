"""The answers of a game with no last position, from one spot in play."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from threading import RLock
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from zermelo.algebra.conjecture import Conjecture
from zermelo.errors import TooLarge, Unsupported
from zermelo.graph.effects import NOTHING
from zermelo.model.tree import Leaf, walk
from zermelo.rules.game import Position, as_key
from zermelo.rules.strategies import Strategy
from zermelo.solution import plan
from zermelo.solution.backend import Backend, Facts, Policy
from zermelo.solution.frontier.answers import (
    STEADY,
    Inquiry,
    Outlooks,
    Question,
    Span,
    choose_play,
    number_from,
    of_total,
    settled,
)
from zermelo.solution.frontier.regions import Region, RegionGraphs, Spot, Unexplored
from zermelo.solution.graph_backend import FromViews, GraphBackend
from zermelo.solution.graphs.explanation import Explanation, explanation_of, offer_text
from zermelo.solution.graphs.exploring import Places
from zermelo.solution.graphs.navigation import by_move
from zermelo.solution.graphs.view import View
from zermelo.solution.request import Request
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.frontier import Total
from zermelo.solvers.quantities import ENDING, OWN_PAYOFF, PAYOFF, Quantity
from zermelo.solvers.solved import Moment

if TYPE_CHECKING:
    from zermelo.solution.distributions.distribution import Distribution, Subject
    from zermelo.verify import Verified

Answer = TypeVar("Answer")
_KEPT_REGIONS = 4  # round other spots than the start
_REMEMBERED_MOVES = 1 << 16


def solve_to_frontier(request: Request, starts: list[Position]) -> list[FrontierBackend]:
    """The solution from each of several positions. A game whose value has no answer is refused at once."""
    regions = Regions(Region(RegionGraphs(request), Spot(starts[0], 0)))
    backends = [FrontierBackend(regions, Spot(start, 0)) for start in starts]
    for backend in backends:
        backend.value()
    offer_text(regions.home.graph.size, backends[0].explain)
    return backends


class Regions:
    """The region round the start of play, and the latest of those round spots that lie too far out in it."""

    def __init__(self, home: Region) -> None:
        self.home, self.lock = home, RLock()
        self._others: list[Region] = []

    def known(self) -> list[Region]:
        """The regions to try before a new one is explored."""
        return [self.home, *reversed(self._others)]

    def round(self, spot: Spot, others: Places) -> Region:
        """A region round a spot, which also holds the positions in `others`."""
        for region in self.known():
            if region.spot.origin == spot.origin and set(others) <= set(region.others):
                return region
        self._others = [*self._others[1 - _KEPT_REGIONS :], Region(self.home.graphs, spot, others)]
        return self._others[-1]


class FrontierBackend(FromViews):
    """Each number comes from `number_from`. Whatever needs a graph of the whole game is refused."""

    kind = plan.FRONTIER

    def __init__(self, regions: Regions, spot: Spot) -> None:
        self.regions, self.spot = regions, spot
        self._numbers: dict[Any, float] = {}
        self._view = self.in_region(lambda region: _stepped(spot.view(region.walk)))

    def in_region(self, ask: Callable[[Region], Answer], will_do: Callable[[Answer], bool] = lambda _: True) -> Answer:
        """The first answer from a known region that `will_do`, or else that from a region round this spot."""
        others: Places = []
        with self.regions.lock:
            for region in self.regions.known():
                with suppress(Unexplored):
                    answer = ask(region)
                    if region.spot.origin == self.spot.origin or will_do(answer):
                        return answer
            while True:
                try:
                    return ask(self.regions.round(self.spot, others))
                except Unexplored as missing:
                    if set(missing.places) <= set(others):
                        raise Unsupported(
                            f"{self.regions.home.graphs.game.name} has no last position, and play cannot be followed "
                            "this far into one step, or past a move in it that is never played."
                        ) from None
                    others = list(dict.fromkeys([*others, *missing.places, *self._next_positions()]))

    def inquiry(self, question: Question) -> Inquiry:
        """A question, put to the first region that answers it, or else to the one that comes nearest to that."""
        return self.in_region(
            lambda region: settled(region, self.spot, question), lambda found: found.span.is_closed or not found.flaw
        )

    def _number(self, question: Question) -> float:
        if (key := (question.name, question.total, question.option)) not in self._numbers:
            with self.regions.lock:
                self._numbers[key] = number_from(self.inquiry(question))
        return self._numbers[key]

    def _next_positions(self) -> Places:
        graphs, (position, player, _) = self.regions.home.graphs, self.spot.origin
        parts = () if graphs.merges else walk(graphs.tree(position, player))
        endings = [part.ending for part, _ in parts if isinstance(part, Leaf)]
        return [(onward, (player + seat) % graphs.game.players) for _, seat, onward in endings if onward is not None]

    def standing(self) -> View:
        return self._view

    def whole(self) -> NoReturn:
        raise TooLarge(
            f"This needs every position of {self._view.game.name}, which has no last one. Ask at(...) or after(...) "
            "for the positions that matter, or sweep a field."
        )

    def facts(self) -> Facts:
        home = self.regions.home
        facts = FromViews.facts(self)
        # What lies beyond the frontier is not known, so nothing may count on there being no chance or no cycle.
        return facts._replace(
            positions=len(home.graph.keys),
            engine=home.graph.engine,
            edges=None,
            has_chance=True,
            has_cycles=True,
            is_certain=False,
            has_value=True,
            is_endless=True,
        )

    # Means.

    def value_total(self, seat: int | None = None) -> Total:
        """What is played for; or what a seat, counted from the viewer's, plays for."""
        view, goal = self._view, self._view.solved.goal
        own = (view.seat + (seat or 0)) % view.game.players
        if goal.objective == OWN_PAYOFF:
            return Total(PAYOFF, own, not goal.is_general)
        return Total(goal.quantity, goal.seat, True) if seat is None or own == goal.seat else Total(PAYOFF, own)

    def value(self) -> float:
        return self._number(of_total("the value", self.value_total()))

    def payoff(self, seat: int) -> float:
        return self._number(of_total("the mean payoff", self._total(PAYOFF, seat)))

    def _total(self, quantity: Quantity, seat: int = 0) -> Total:
        view, goal = self._view, self._view.solved.goal
        own = (view.seat + seat) % view.game.players
        is_played_for = goal.is_opposed or own == goal.seat or not quantity.depends_on_seat
        return Total(
            quantity,
            own,
            quantity == goal.quantity and is_played_for and not (goal.is_general or goal.objective.must_finish),
        )

    def chance(self, result: str | None) -> float:
        if result is not None:
            return self._number(of_total(f"the chance to {result}", self._total(Quantity(result))))
        total = Total(ENDING, 0)

        def span(seen: Outlooks) -> Span:
            low, high = seen.span(total)
            return Span(max(0.0, 1 - high - 1e-16), min(1.0, 1 - low + 1e-16))

        return self._number(Question("the chance of endless play", total, span, lambda seen: 1 - seen.figure(total)))

    def mean(self, quantity: Quantity, given: str | None) -> float:
        total, name = self._total(quantity), f"the mean of {quantity.name!r}"
        if given is None:
            return self._number(of_total(name, total))
        figure = _moments(total, given, lambda moment: moment(1))
        return self._number(Question(f"{name} given {given}", total, lambda _: Span(), figure))

    def variance(self, quantity: Quantity, given: str | None) -> float:
        def spread(moment: Callable[[int], Any]) -> Any:
            return abs(mean) if type(mean := moment(1)) is float else moment(2) - mean * mean

        total, name = self._total(quantity), f"the variance of {quantity.name!r}{f' given {given}' * bool(given)}"
        return self._number(Question(name, total, lambda _: Span(0.0), _moments(total, given, spread)))

    def distribution(self, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
        from zermelo.solution.frontier.distributions import distribution_by

        with self.regions.lock:
            return distribution_by(self.inquiry, subject, limits)

    def long_run(self, field: str) -> NoReturn:
        self.whole()

    # The point in play.

    def outcomes(self) -> dict[Any, Any]:
        return self._view.outcomes()

    def moves(self) -> dict[Any, Any]:
        options = self._view.decision.options if self._view.decision else ()
        return by_move((option, self.move_value(index)) for index, option in enumerate(options))

    def move_value(self, index: int) -> float:
        decision = self._view.decision
        assert decision is not None
        name = f"the value of the move {decision.options[index]!r}"
        return self._number(of_total(name, self.value_total(decision.seat), index))

    def best(self) -> tuple[Any, ...]:
        options = self._view.decision.options if self._view.decision else ()
        return tuple({as_key(options[index]): options[index] for index in self._best()}.values())

    def _best(self) -> list[int]:
        """The options that are not worse by more than their values' bounds, or than a conjecture's digits."""
        if (decision := self._view.decision) is None:
            return []
        total, every = self.value_total(decision.seat), range(len(decision.options))
        sign = -1 if total.is_value and self._view.solved.goal.objective.minimize else 1

        def open_options(region: Region) -> list[int]:
            spans = [Outlooks(region, region.part, self.spot, index).span(total) for index in every]
            ends = spans if sign > 0 else [Span(-high, -low) for low, high in spans]
            floor = max(each.low for each in ends)
            return [index for index in every if ends[index].high >= floor]

        if len(left := self.in_region(open_options)) == 1:
            return left
        values = {index: sign * self.move_value(index) for index in left}
        left = [index for index in self.in_region(open_options) if index in values] or left
        top = max(float(values[index]) for index in left)
        slack = 10 * STEADY if any(isinstance(each, Conjecture) for each in values.values()) else ERROR_BOUND
        return [index for index in left if values[index] == top or values[index] >= top - slack * max(1, abs(top))]

    def move(self) -> Any:
        decision = self._view.decision
        if decision is None or decision.chances is not None:
            return self._view.move()
        return decision.options[self._played()]

    def _played(self) -> int:
        def chosen(region: Region) -> int | None:
            choose_play(region)
            with suppress(Unproven):
                view: Any = self.spot.view(region.holding(region.part, region.part.choice, region.part.moment))
                return view._played(view.decision)
            return None

        best = self._best()
        played = best[0] if len(best) == 1 else self.in_region(chosen, best.__contains__)
        return played if played in best else best[0]

    def ties_matter(self) -> bool:
        return False

    def player(self) -> Policy:
        @lru_cache(_REMEMBERED_MOVES)
        def played(position: Position, player: int, ways: tuple[int, ...]) -> int:
            start: Any = FrontierBackend(self.regions, Spot(position, player))
            return reduce(lambda backend, way: backend.follow(way), ways, start)._played()

        return played

    def _moved(self, move: Callable[[View], View]) -> Backend:
        view = self.in_region(lambda region: move(self.spot.view(region.walk)))
        return FrontierBackend(self.regions, self.spot.after(move, view))

    def at(self, changes: Mapping[str, Any]) -> Backend:
        game = self._view.game
        fields = {name: value for name, value in changes.items() if name in game.settings}
        there = FrontierBackend(self.regions, Spot(game.moved(self.spot.position, fields), self.spot.player))
        variables = {name: value for name, value in changes.items() if name not in fields}
        return there._moved(lambda view: view.at(variables)) if variables else there

    def explain(self) -> str:
        home = self.regions.home
        sizes, _, *rest = explanation_of(home.walk.solved[0], home.graphs.models).split("\n")
        return Explanation("\n".join([sizes, "The game has no last position, so those are only the nearest.", *rest]))

    def verify(self) -> Verified:
        from zermelo.solution.frontier.claims import verify

        start = FrontierBackend(self.regions, Spot(self.spot.position, self.spot.player))
        with self.regions.lock:
            inquiry = settled(
                self.regions.round(start.spot, []), start.spot, of_total("the value", start.value_total())
            )
            return verify(inquiry.region, start.value_total(), start.value())

    # Rules of thumb.

    def nearby(self, may_grow: bool) -> GraphBackend:
        """A small finite game that has this one's value, and so nearly the same best play, to fit a rule to."""
        value, start = self.value(), Spot(self.spot.position, self.spot.player)
        with self.regions.lock:
            region = Region(self.regions.home.graphs, start)
            while not math.isclose((view := region.solved_with(NOTHING)).value(), value, rel_tol=1e-9, abs_tol=1e-9):
                if not (may_grow and region.is_within_budget):
                    raise Unsupported(f"Too many of the endless positions of {view.game.name} matter to fit a rule.")
                region.grow()
        return GraphBackend(self.spot.view(view.graphs))

    def values_with(self, strategy: Strategy, player: int) -> tuple[float, float]:
        """What a player gets by best play, and by a strategy against the best reply."""
        request, seat = self.regions.home.graphs.request, (player - self.spot.player) % self._view.game.players
        request = replace(request, strategies={**(request.strategies or {}), player: strategy})
        fixed = FrontierBackend(Regions(Region(RegionGraphs(request), self.spot)), self.spot)
        best, own = (each._number(of_total("the value", each.value_total(seat))) for each in (self, fixed))
        return best, own


def _stepped(view: View) -> View:
    """The view, once it has been seen that its region holds its step."""
    assert view.step is not None
    return view


def _moments(total: Total, given: str | None, combine: Callable[..., Any]) -> Callable[[Outlooks], Any]:
    """The figure that `combine` makes of a total's moments, which it asks for by their powers."""

    def figure(seen: Outlooks) -> Any:
        def moment(power: int) -> Any:
            number = seen.moment(Moment(total.quantity, power, given), total.seat)
            if given is None or type(number) is float:
                return number
            if not (chance := seen.moment(Moment(total.quantity, 0, given), total.seat)) > 0:
                raise Unsupported(f"No chance of a {given} has been found from here, so nothing can be given it.")
            return number / chance

        return combine(moment)

    return figure
