"""The distribution of a solution's totals: the chain, its levels, the chance of each level, and so of each value."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from zermelo.algebra.budget import Budget, OverBudget
from zermelo.errors import TooLarge, Unsupported
from zermelo.solution.distributions.chain import Chain, chain_of
from zermelo.solution.distributions.distribution import Cut, Distribution, Subject, from_chances
from zermelo.solution.distributions.levels import LevelChain, levels_of
from zermelo.solution.distributions.propagation import LevelChances, propagate_exactly, propagate_in_floats
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.methods import floats_first
from zermelo.support.progress import reporting
from zermelo.support.tuning import Context

_NEGLIGIBLE = 1e-270  # floats below this are only marks that a value can happen
_FINEST_MEANT_UNIT = 2**32


class Found(NamedTuple):
    """The chance of each value, as floats with a `doubt` or else as elements of the solution's field."""

    chances: dict[Any, Any]
    rest: Any
    cut: Cut | None
    doubt: float | None


def distribution_of(view: BaseView, subject: Subject, limits: tuple[Any, ...]) -> Distribution:
    """The distribution of a tally or "payoff", or the joint one of several, each up to its limit."""
    found = find_chances(view, subject, limits)
    if view.expectations.solved.graph.rounded:
        parts = (part for value in found.chances for part in (value if subject.is_joint else (value,)))
        subject = subject._replace(
            is_rounded=any(getattr(part, "denominator", 1) > _FINEST_MEANT_UNIT for part in parts)
        )
    return from_chances(subject, *found)


def find_chances(view: BaseView, subject: Subject, limits: tuple[Any, ...]) -> Found:
    """The chance of each value, in the view's arithmetic."""
    request, solved = view.request, view.expectations.solved
    chain = subject.chain(view) if subject.chain else chain_of(view.expectations, subject.names, subject.given)
    if not chain.network.edges:
        raise Unsupported(f"There is no chance of a {subject.given} from here, so nothing can be given it.")
    levelled = levels_of(chain, subject.names, limits)

    def exactly(_: Budget) -> Found:
        budget = Budget(context, math.inf if request.exact else request.tuning.rescue_work)
        reached = propagate_exactly(levelled, solved.arithmetic, budget)
        one = whole = solved.arithmetic.lift(1)
        if subject.given is not None:
            ended = reached if reached.beyond is None else propagate_exactly(_flat(chain), solved.arithmetic, budget)
            whole = sum(ended.ended.values(), one - one)
        chances, _past, cut = _by_value(levelled, reached, subject, limits)
        totals = {value: sum(parts[1:], parts[0]) / whole for value, parts in chances.items()}
        return Found(totals, one - sum(totals.values(), one - one), cut, None if solved.exact else 0.0)

    with reporting(request.progress) as report:
        context = replace(solved.context, report=report)
        try:
            return floats_first(solved, partial(_in_floats, chain, levelled, subject, limits, context), exactly)
        except OverBudget:
            raise TooLarge(
                "Finding this distribution exactly is a long job. Ask for fewer values with upto= (--upto), solve with "
                "exact=False (--bounded) for floats, or with exact=True (--exact) to wait for it."
            ) from None


def _in_floats(
    chain: Chain, levelled: LevelChain, subject: Subject, limits: tuple[Any, ...], context: Context
) -> Found:
    reached = propagate_in_floats(levelled, context)
    parts, past, cut = _by_value(levelled, reached, subject, limits)
    whole, doubt = 1.0, reached.doubt
    if subject.given is not None:
        ended = reached if reached.beyond is None else propagate_in_floats(_flat(chain), context)
        whole = math.fsum(ended.ended.values())
        doubt = 2 * (doubt + ended.doubt + _NEGLIGIBLE) / whole
    doubt = doubt * 1.001 + 2.0**-50
    if not doubt <= ERROR_BOUND / 2:
        raise Unproven
    chances = {value: math.fsum(each) / whole for value, each in parts.items()}
    rest = math.fsum([reached.past, *past])
    if subject.given is not None and cut:
        # What went past the limit may yet end otherwise, so it only bounds the rest.
        rest = min(rest / whole, max(1 - math.fsum(chances.values()), 2.0**-53))
    return Found({value: chance * (chance > _NEGLIGIBLE) for value, chance in chances.items()}, rest, cut, doubt)


def _flat(chain: Chain) -> LevelChain:
    """The chain with no totals, in which all of its plays end at one level."""
    return levels_of(chain, (), ())


def _by_value(
    levelled: LevelChain, reached: LevelChances, subject: Subject, limits: tuple[Any, ...]
) -> tuple[dict[Any, list[Any]], list[Any], Cut | None]:
    """The parts of each value's chance, those that ended past a limit, and where the list was cut if it was."""
    parts: dict[Any, list[Any]] = {}
    past = []
    beyond = None if reached.beyond is None else levelled.scales[0].total(reached.beyond[0])
    for (level, fate), chance in reached.ended.items():
        point = tuple(
            end or scale.total(height) for scale, height, end in zip(levelled.scales, level, fate, strict=True)
        )
        if any(limit is not None and total > limit for total, limit in zip(point, limits, strict=True)):
            past.append(chance)
            beyond = point[0] if beyond is None else min(beyond, point[0])
        else:
            parts.setdefault(point if subject.is_joint else point[0], []).append(chance)
    return parts, past, None if beyond is None else Cut(limits if subject.is_joint else limits[0], beyond)
