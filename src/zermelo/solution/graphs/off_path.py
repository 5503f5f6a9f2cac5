"""Best play at a decision that the graph lacks, because it follows a move that a fixed strategy never plays.

Play never comes back to such a decision, so its options need only be compared, by the values of where they lead.
"""

import math
from collections.abc import Callable
from typing import Any

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.errors import Unsupported
from zermelo.model.tree import Event
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.quantities import OWN_PAYOFF, STEPS
from zermelo.solvers.tie_rule import haste, preferred

_TIED = 1e-13  # playing an option this much worse keeps every value within its bound


def decide_off_path(decision: Event, expectations_of: Callable[[int], Expectations]) -> tuple[int, list[int]]:
    """The index of the option that is played, and those of all the best."""
    if decision.seeing is not EVERYTHING:
        raise no_belief()
    ahead = [expectations_of(index) for index in range(len(decision.options))]
    solved, seat = ahead[0].solved, decision.seat
    goal, outline = solved.goal, solved.outline
    values, best = compared(ahead, seat)
    if goal.is_general and not solved.exact and len(best) > 1:
        raise _not_solved("floats cannot tell its options apart. Solve with exact=True")
    tied = _highest(values, 0 if solved.exact else _TIED)
    if len(tied) > 1 and not (solved.exact or outline.rounded) and math.isfinite(values[tied[0]]):
        sign = -1 if _minimizes(ahead[0], seat) else 1
        tied = [tied[at] for at in _highest([sign * ahead[index].exactly_as_played(seat) for index in tied], 0)]
    if len(tied) == 1:
        return tied[0], best
    is_timed = not (outline.has_payoffs or outline.has_chance)
    is_timed = is_timed and (goal.objective == OWN_PAYOFF or goal.objective.plays_to_win)
    result = values[tied[0]] if is_timed and (values[tied[0]] == 1 or goal.is_opposed) else None

    def length(each: Expectations) -> Any:
        return each.expected(STEPS, None) if haste(result) else math.inf if each.chance(None) == 1 else 0

    return preferred({index: length(ahead[index]) for index in tied}, result), best


def compared(ahead: list[Expectations], seat: int) -> tuple[list[Any], list[int]]:
    """What a seat's options are worth, with more as better, and the indices of the best."""
    solved, minimizes = ahead[0].solved, _minimizes(ahead[0], seat)
    if solved.arithmetic is not RATIONALS:
        ahead = [_Unlowered(each.solved, each.branches, each.seat, each._place) for each in ahead]
    values = [-each.value(seat) if minimizes else each.value(seat) for each in ahead]
    return values, _highest(values, 0 if solved.exact else 2 * ERROR_BOUND)


def _minimizes(ahead: Expectations, seat: int) -> bool:
    goal = ahead.solved.goal
    return goal.objective.minimize and (ahead.seat + seat) % ahead.players == goal.seat


class _Unlowered(Expectations):
    """Answers as elements of a cell's field, which can be compared, as finished formulas cannot."""

    def _answer(self, compute: Callable[[bool], Any]) -> Any:
        return compute(True)


def payoffs_differ(ahead: list[Expectations], chooser: int) -> bool:
    """Whether anyone but the chooser gets more from one of these than from another."""
    slack = 0 if ahead[0].solved.exact else 2 * ERROR_BOUND
    others = (seat for seat in range(ahead[0].players) if seat != chooser)
    return any(len(_highest([each.payoff(seat) for each in ahead], slack)) < len(ahead) for seat in others)


def _highest(values: list[Any], slack: float) -> list[int]:
    top = max(values)
    least = top - slack * max(1, abs(top)) if slack and math.isfinite(top) else top
    return [index for index, value in enumerate(values) if value >= least]


def no_belief() -> Unsupported:
    """The error for such a decision with secrets."""
    return _not_solved("what the chooser should believe there is unknown")


def _not_solved(reason: str) -> Unsupported:
    return Unsupported(f"This decision comes after a move that a fixed strategy never plays, and {reason}.")
