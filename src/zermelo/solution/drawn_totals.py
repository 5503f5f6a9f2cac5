"""Questions on totals that hold uniform draws, of which a graph has only the means and spreads (rules/spreads.py)."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from zermelo.errors import InexactDraw
from zermelo.model.reading.reach import Reach
from zermelo.rules.spreads import UNEVEN, spread_of
from zermelo.solution.backend import Facts
from zermelo.solvers.quantities import Quantity

if TYPE_CHECKING:
    from zermelo.verify import Verified


class Moments(Protocol):
    """What answers for the means and variances of the totals that a graph logs."""

    def facts(self) -> Facts: ...
    def mean(self, quantity: Quantity, given: Any) -> Any: ...
    def variance(self, quantity: Quantity, given: Any) -> Any: ...


def holds_draws(facts: Facts, name: str | None) -> bool:
    """Whether a uniform draw is ever added to a tally or to "payoff"."""
    return spread_of(str(name)) in facts.spreads or (name == "payoff" and UNEVEN in facts.spreads)


def check_has_distribution(facts: Facts, name: str) -> None:
    """Refuse to give the chances of a total's values, if it holds draws."""
    if holds_draws(facts, name):
        raise InexactDraw(
            f"{name!r} holds a uniform draw, so it has endlessly many values, and only its mean and variance are "
            "known. Count what you want the chance of, as in t.count('short', x < 0.5), or use `simulate`."
        )


def check_from_start_of_step(facts: Facts, name: str | None) -> None:
    """Within a step, a draw that was scored earlier may be tied to what is still to come."""
    if facts.events and holds_draws(facts, name):
        raise InexactDraw(f"{name!r} holds a uniform draw, so within a step only its plain mean is known.")


def variance_of(backend: Moments, quantity: Quantity, given: str | None) -> Any:
    """By the law of total variance: the variance of the means that were logged, plus the mean of the spreads."""
    facts, name = backend.facts(), quantity.name
    if not holds_draws(facts, name):
        return backend.variance(quantity, given)
    check_from_start_of_step(facts, name)
    if name == "payoff" and UNEVEN in facts.spreads:
        raise InexactDraw(
            "The payoffs hold uniform draws and are not opposed, so their variance is not known. "
            "Count one seat's payoff in a tally too, or use `simulate`."
        )
    if not facts.exact:
        raise InexactDraw(f"{name!r} holds a uniform draw, so its variance needs exact=True. Or use `simulate`.")
    return backend.variance(quantity, given) + backend.mean(quantity._replace(name=spread_of(str(name))), given)


def with_caveat(verified: Verified, facts: Facts) -> Verified:
    """A check's result, with what it leaves out if the rules may call `t.uniform`."""
    if not facts.spreads and (facts.game.is_from_file or "uniform" not in Reach.of(facts.game).names):
        return verified
    means = ", and the mean of each draw that is scored or counted," * bool(facts.spreads)
    caveat = (
        f"The chance of each comparison of uniform draws{means} came from the same exact volumes as in the solve, and "
        "was not checked again; `simulate` tests those."
    )
    return replace(verified, _caveat=caveat)
