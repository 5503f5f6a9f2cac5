"""Distributions in a game with no last position. Each is that of the explored part, in which the frontier ends play.

It is bounded if play is all but sure to meet neither the frontier nor a decision whose best option is in doubt. A
value that only such play comes to may be impossible, so it is not listed unless its chance is past the error bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from typing import Any

from flint import arb

from zermelo.algebra.conjecture import MARK, Conjecture
from zermelo.errors import SettingError, Unprovable, Unsupported
from zermelo.solution.distributions.chain import chain_of
from zermelo.solution.distributions.distribution import Cut, Distribution, Subject, from_chances
from zermelo.solution.distributions.totals import Found, find_chances
from zermelo.solution.frontier.answers import Inquiry, Outlooks, Question, Span
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solution.graphs.view import View
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.frontier import Total
from zermelo.solvers.quantities import PAYOFF, Quantity
from zermelo.solvers.solved import Solved


class _ToFrontier(Distribution):
    """Its values may go on past those that were found, so its mean is the solution's."""

    _mend = "Ask for below(...) or above(...) of the values on either side."
    _for_exact = "The game has no last position, so it has no exact answer unless you write it with finitely many."

    def _mean_of(self, index: int, name: str) -> tuple[Any, float]:
        mean, doubt = self._mean_from_solution(name)
        return mean, 0.0 if isinstance(mean, Conjecture) else doubt

    def quantile(self, q: Any) -> Any:
        if q in (0, 1):
            raise Unsupported("In a game with no last position, the least and the greatest value are not known.")
        return super().quantile(q)


class _Conjectured(_ToFrontier):
    """Each chance is a `Conjecture`. What would be no number, and so could not be marked, is refused."""

    _is_conjectured = True

    @property
    def _label(self) -> str:
        return super()._label + MARK

    def _chance(self, low: int, high: int) -> Any:
        return Conjecture(super()._chance(low, high), 0, 1)

    def quantile(self, q: Any) -> Any:
        raise Unsupported("These chances are conjectured, so no quantile is proven. Ask for below(...) or above(...).")

    def repeated(self, n: int) -> Distribution:
        raise Unsupported("These chances are conjectured, so they are not repeated. Play the copies in the rules.")


def distribution_by(inquire: Callable[[Question], Inquiry], subject: Subject, limits: tuple[Any, ...]) -> Distribution:
    """A distribution that is bounded, or else conjectured, or else refused. `inquire` puts a question to a region."""

    def found_in(seen: Outlooks) -> Found:
        part = seen.part
        has_end = [name == "payoff" and part.limits(PAYOFF)[1] < math.inf for name in subject.names]
        for name, limit, ends in zip(subject.names, limits, has_end, strict=True):
            if limit is None and not ends and _goes_on(seen):
                raise SettingError(f"{name!r} may have no greatest value. Say how far with upto= (--upto).")
        return _chances(_view_of(seen, part.played), subject, limits)

    def witnessed(seen: Outlooks, only_settled: bool) -> Collection[Any]:
        """The values that some play comes to without meeting the frontier, which ends no real game."""
        view = _view_of(seen, seen.part.witnessed(only_settled))
        if not (chain := chain_of(view.expectations, subject.names, subject.given).kept()).network.edges:
            return ()
        return _chances(view, subject._replace(given=None, chain=lambda _: chain), limits).chances

    def span(seen: Outlooks) -> Span:
        """Four times the most that any sum of chances can be off by."""
        try:
            doubt = seen.chance_by(seen.part.doubt())
            if any(seen.part.is_unsettled[node] for _, node in seen.ahead(seen.part.choice, seen.part.moment).decided):
                return Span(0, 1)
            if subject.given:
                doubt /= seen.figure(Total(Quantity(subject.given), seen.spot.player))
            return Span(0, min(1.0, 16 * float(doubt.upper())))
        except Unproven:
            return Span(0, 1)

    def fingerprint(seen: Outlooks) -> Any:
        """A number that moves whenever one of the chances does."""
        chances = found_in(seen).chances
        return arb(sum(float(chance) * (2 + math.sin(hash(value))) for value, chance in chances.items()), 1e-15)

    name = f"the distribution of {', '.join(map(repr, subject.names))}"
    inquiry = inquire(Question(name, Total(PAYOFF, 0), span, fingerprint, is_number=False))
    if not inquiry.span.is_closed:
        inquiry.check_conjecture()
    chances, rest, cut, doubt = found_in(seen := inquiry.seen(1))
    if min(map(float, chances.values()), default=1) <= ERROR_BOUND:
        possible = witnessed(seen, only_settled=inquiry.span.is_closed)
        chances = {value: each for value, each in chances.items() if value in possible or float(each) > ERROR_BOUND}
    if cut is None and _goes_on(seen) and any(limit is not None for limit in limits):
        cut = Cut(limits if subject.is_joint else limits[0], math.inf)
    doubt = (doubt or 0) + min(inquiry.span.high, ERROR_BOUND) / 4
    made = from_chances(subject, chances, rest, cut, doubt)
    kind = _ToFrontier if inquiry.span.is_closed else _Conjectured
    return kind(subject, made._values, made._weights, made._denominator, cut, made._doubt)


def _chances(view: View, subject: Subject, limits: tuple[Any, ...]) -> Found:
    try:
        return find_chances(view, subject, limits)
    except Unprovable:
        raise Unprovable(f"Floats cannot prove this distribution to 1e-9. {_ToFrontier._for_exact}") from None


def _view_of(seen: Outlooks, played: Solved) -> View:
    """The view from the spot onto the part, as it is `played`."""
    part = seen.part
    view = seen.spot.view(seen.region.holding(part, part.choice, part.moment))
    branches = [each._replace(solved=played, node=min(each.node, part.frontier)) for each in view.expectations.branches]
    view.expectations = Expectations(played, branches, view.seat, view._describe)
    return view


def _goes_on(seen: Outlooks) -> bool:
    """Whether play can come to the frontier, however small the chance."""
    return type(seen.chance_by(seen.part.escape(math.inf))) is float
