"""Every number of a game with no last position is made here: bounded by proof, or a `Conjecture`, or refused."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb

from zermelo.algebra.conjecture import Conjecture, range_text
from zermelo.errors import TooLarge, Unsupported
from zermelo.explore.growth import Growth
from zermelo.explore.limits import Limits, limits_for
from zermelo.explore.outlook import Outlook
from zermelo.rules.text import counted
from zermelo.solution.frontier.regions import Region, Spot, Unexplored
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.frontier import HIGH, LOW, NEGLIGIBLE, Part, Total, Valuation
from zermelo.solvers.quantities import ENDING, OWN_PAYOFF, PAYOFF, Quantity
from zermelo.solvers.solved import Moment

SHARES = (4, 2, 1)  # a figure is watched on a quarter of a region, on a half and on all of it
STEADY = 1e-12


class Span(NamedTuple):
    """A range that is proven to hold a number."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def middle(self) -> float:
        return self.low if self.low == self.high else (self.low + self.high) / 2

    @property
    def is_closed(self) -> bool:
        """Whether its middle is a bounded answer."""
        width = self.high - self.low
        return self.low == self.high or (width < math.inf and width <= ERROR_BOUND * max(1, abs(self.middle)))

    def within(self, other: Span) -> Span:
        """The range that the two prove together."""
        return Span(max(self.low, other.low), min(self.high, other.high))


class Outlooks:
    """What one part of a region says of what lies ahead of a spot, or of one `option` of the decision there."""

    def __init__(self, region: Region, part: Part, spot: Spot, option: int | None = None) -> None:
        self.region, self.part, self.spot, self._option = region, part, spot, option

    def ahead(self, choice: Any, read: Callable[[Moment, int, int], Any]) -> Expectations:
        """What lies ahead if `choice` is played."""
        view: View = self.spot.view(self.region.holding(self.part, choice, read))
        return view.expectations if self._option is None else view._after_move(self._option)

    def under(self, valuation: Valuation, total: Total) -> Any:
        """A total by one valuation, as a ball or an infinity."""
        ahead = self.ahead(valuation.choice, lambda _, node, __: valuation.at(node))
        if type(number := ahead.unrounded(Moment(total.quantity), total.seat)) is float:
            return number
        # A move that floats chose in the rest of this step may fall short of the best by twice its error.
        return arb(number) + arb(0, 2 * sum(valuation.radius(node) for _, node in ahead.decided))

    def chance_by(self, valuation: Valuation) -> Any:
        """The chance that a valuation holds, to which no edge adds."""
        return self.under(valuation, Total(Quantity(""), 0))

    def moment(self, moment: Moment, seat: int) -> Any:
        """A moment under the strategy that is played, as a ball or an infinity."""
        number = self.ahead(self.part.choice, self.part.moment).unrounded(moment, seat)
        return number if type(number) is float else arb(number)

    def figure(self, total: Total) -> Any:
        return self.under(self.part.figure(total), total)

    def end(self, total: Total, end: int) -> float:
        """One end of a total's range. It is infinite where nothing can be proven."""
        with suppress(Unproven, Unsupported):
            number = self.under(self.part.bound(total, end), total)
            if isinstance(number, arb):
                number = _outwards(number, end)
            if not math.isnan(number):
                return float(number)
        return end * math.inf

    def span(self, total: Total) -> Span:
        """The range of a total. For a chance, one end is often enough."""
        quantity = total.quantity
        is_result = quantity == PAYOFF and self.part.limits(PAYOFF)[1] < math.inf
        span = Span(0.0, 1.0) if is_result or self.part.limits(quantity) == (0, 1) else Span()
        if quantity.name in ("win", "lose") and quantity.mover is None and self._plays_for_results:
            span = span.within(self._from_value(total))
        for end in (LOW, HIGH) if quantity == ENDING else (HIGH, LOW):
            if span.high - span.low > NEGLIGIBLE and not (quantity.name in ("win", "lose") and span.is_closed):
                found = self.end(total, end)
                span = span.within(Span(high=found) if end == HIGH else Span(low=found))
        return span

    @property
    def _plays_for_results(self) -> bool:
        goal = self.part.goal
        return goal.objective == OWN_PAYOFF and not goal.is_general and bool(self.part.graph.deciders)

    def _from_value(self, total: Total) -> Span:
        """A win is the value less what draws and endless play pay, whichever best options are played."""
        value = self.span(Total(PAYOFF, total.seat, is_value=True))
        draw, ending = (self.span(Total(each, 0)) for each in (Quantity("draw"), ENDING))
        is_win, is_shared = total.quantity.name == "win", self.part.graph.players == 2
        share = 0.5 if is_shared else 0 if is_win else 1  # of endless play, in the value or in what it lacks of 1
        low, high = value if is_win else (1 - value.high, 1 - value.low)
        low, high = low - draw.high / 2 - share * (1 - ending.low), high - draw.low / 2 - share * (1 - ending.high)
        return Span(low - 1e-15, high + 1e-15)


def _outwards(ball: arb, end: int) -> float:
    edge = ball.upper() if end == HIGH else ball.lower()
    near = float(edge)
    if not math.isfinite(near):
        return end * math.inf
    return near if arb(near) == edge else math.nextafter(near, end * math.inf)


class Question(NamedTuple):
    """A number that is asked for."""

    name: str  # for a refusal, as in "the chance to win"
    total: Total  # that it is worked out from
    span: Callable[[Outlooks], Span]
    figure: Callable[[Outlooks], Any]  # a ball or an infinity
    option: int | None = None  # the move that it is asked after
    is_number: bool = True  # if not, the span and the figure only stand for the answer, and are never shown


def of_total(name: str, total: Total, option: int | None = None) -> Question:
    """The question for the mean of a total."""
    return Question(name, total, lambda seen: seen.span(total), lambda seen: seen.figure(total), option)


class Inquiry:
    """One question, put to a region as it now is. A smaller region has proven the `known` range."""

    def __init__(self, region: Region, spot: Spot, question: Question, known: Span) -> None:
        self.region, self.spot, self.question = region, spot, question
        self.span = question.span(self.seen(1)).within(known)

    def seen(self, share: int) -> Outlooks:
        """What a share of the region says."""
        return Outlooks(self.region, self.region.share(share), self.spot, self.question.option)

    def trend(self, figure: Callable[[Outlooks], Any]) -> list[Any]:
        """A figure on each of the `SHARES` of the region, or nothing if one of them cannot give it."""
        try:
            return [figure(self.seen(1 if self.region.is_complete else share)) for share in SHARES]
        except (Unexplored, Unproven):
            return []

    @cached_property
    def figures(self) -> list[Any]:
        return self.trend(self.question.figure)

    @cached_property
    def escapes(self) -> list[Any]:
        """The trend of the chance that play comes to the frontier."""
        return self.trend(lambda seen: seen.chance_by(seen.part.escape()))

    @cached_property
    def flaw(self) -> str:
        """Why the figure is no conjecture, if it is not."""
        if not self.figures:
            return "Floats cannot follow it as more is explored"
        if not is_steady(self.figures):
            return f"As the explored part doubles it goes {_course(self.figures)}"
        steady = f"It stays at {_text(self.figures[-1])} as the explored part doubles, but"
        if not self.escapes or not (self.escapes[-1] < NEGLIGIBLE or self._escapes_for_good()):
            return f"{steady} the chance that play leaves that part goes {_course(self.escapes)}"
        total = self.question.total
        turnovers = self.trend(lambda seen: (made := seen.part.turnover(total)) and seen.chance_by(made))
        if not turnovers or (all(each is not None for each in turnovers) and not is_steady(turnovers)):
            return f"{steady} only since gains and losses cancel, and their sizes go {_course(turnovers)}"
        return ""

    def _escapes_for_good(self) -> bool:
        """Whether the plays that leave the region seem never to end."""
        region = self.region
        if not is_steady(self.escapes) or region.layers() < region.tuning.shallow_layers:
            return False
        if region.part.goal.objective.must_finish or self.question.total.quantity.name == "steps":
            return False
        _, growth = _growth(region)
        return bool(growth.fields) and growth.outlook is not Outlook.BOUND_AHEAD

    def is_worth_more(self) -> bool:
        """Whether a larger region is likely to prove the answer, or to settle a figure that is still moving."""
        region, width = self.region, self.span.high - self.span.low
        if width < math.inf:
            with suppress(Unexplored):
                before = self.question.span(self.seen(SHARES[0]))
                if width < 0.999 * min(1, before.high - before.low) ** 1.25:  # it narrows faster than a power
                    return True
        layers = region.layers()
        # A game that branches out gains only a few layers from many more edges.
        is_shallow = 1.25 * region.layers(SHARES[0]) <= layers < region.tuning.shallow_layers
        is_hopeful = is_shallow and region.graph.size < region.tuning.hopeful_edges
        if is_hopeful and (width < math.inf or self.question.total.is_value):
            return bool(self.flaw)
        return bool(self.flaw) and any(map(_converges, (self.figures, self.escapes)))

    def check_conjecture(self) -> None:
        """Refuse an answer that is not proven, unless it may be given as a conjecture."""
        if self.flaw:
            raise self.refusal(
                self.flaw if self.question.is_number else "It does not settle as the explored part doubles"
            )
        if self.region.graphs.request.exact is False:
            raise self.refusal("Leave out exact=False (--bounded) to accept a conjecture")

    def conjecture(self) -> Conjecture:
        self.check_conjecture()
        figure = float(self.figures[-1])
        return Conjecture(min(max(figure, self.span.low), self.span.high) + 0.0, *self.span)

    def refusal(self, reason: str) -> TooLarge:
        game, (limits, growth) = self.region.graphs.game, _growth(self.region)
        advice = f" {limits.bounding(growth.fields, growth.largest)}." if growth.fields else ""
        if limit := self.region.graph.effort.limit_met:
            advice = f" No more can be explored:\n{limit}"
        proven = range_text(*self.span) if self.question.is_number else "not proven"
        return TooLarge(
            f"{game.source}: {game.name} seems to have no last position. From the nearest "
            f"{counted(len(self.region.graph.keys), 'position')}, {self.question.name} is {proven}. "
            f"{reason}.{advice}"
        )


def settled(region: Region, spot: Spot, question: Question) -> Inquiry:
    """Ask again and again as a region grows. Past its budget, it grows only for the spot that it lies round."""
    known = Span()
    while True:
        choose_play(region)
        inquiry = Inquiry(region, spot, question, known)
        known = inquiry.span if question.is_number else known
        if inquiry.span.is_closed or not region.can_grow:
            return inquiry
        if not region.is_within_budget and not (spot.origin == region.spot.origin and inquiry.is_worth_more()):
            return inquiry
        region.grow()


def choose_play(region: Region) -> None:
    """Where the value is bounded, each player must play safe, so as to get it against any reply."""
    part, spot = region.part, region.spot._replace(moves=())
    if part.graph.deciders and "choice" not in vars(part):
        part.plays_safe = Outlooks(region, part, spot).span(Total(part.goal.quantity, part.goal.seat, True)).is_closed


def number_from(inquiry: Inquiry) -> float:
    """A bounded float, or else a conjecture, or else a refusal."""
    return inquiry.span.middle + 0.0 if inquiry.span.is_closed else inquiry.conjecture()


def is_steady(figures: list[Any]) -> bool:
    """Whether some balls agree to 12 digits."""
    if any(type(each) is float for each in figures):
        return all(type(each) is float and each == figures[0] for each in figures)
    return all(
        abs(float(one) - float(other))
        <= STEADY * abs(float(other)) + min(STEADY, float(one.rad()) + float(other.rad()))
        and math.isfinite(float(other))
        for one, other in pairwise(figures)
    )


def _converges(figures: list[Any]) -> bool:
    changes = [abs(float(one) - float(other)) for one, other in pairwise(figures)]
    return bool(changes) and not is_steady(figures) and changes[1] < changes[0] / 5


def _growth(region: Region) -> tuple[Limits, Growth]:
    graph, graphs = region.graph, region.graphs
    model = graphs.point_model if graph.points else graphs.model
    limits = limits_for(model.game, None)
    limits.follow(model, region.tuning)
    return limits, limits.growth((graph.points or graph).keys, region.tuning.early_steering)


def _text(figure: Any) -> str:
    return f"{float(figure):.13g}"


def _course(figures: list[Any]) -> str:
    return ", ".join(map(_text, figures)) or "past what floats can follow"
