"""What one run of the rules knows about its uniform draws.

A draw has no value. Draws that have been compared with each other form a group, and lie anywhere in the group's region
of the unit cube. A comparison is a chance event, whose chances are the shares of the region's volume on either side.

A score or a count of draws is logged as its mean over the region, and each later comparison logs the change in that
mean. So at the end of any way through the step, the log holds the mean given all of the way's events. The variance
that is left around that mean is logged likewise, under the tally that `spread_of` names.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import lcm
from typing import TYPE_CHECKING, Any, NoReturn

from zermelo.algebra.regions.chances import Split, by_sign, by_whole_part, mean_and_variance
from zermelo.algebra.regions.forms import Form, Region, TooIntricate
from zermelo.errors import InexactDraw
from zermelo.rules.frozen import frozen
from zermelo.rules.spreads import spread_of

if TYPE_CHECKING:
    from zermelo.rules.turn import Turn

Exact = int | Fraction
Terms = Mapping["Unit", Exact]  # the factor of each unit in a sum
Account = str | int  # a tally's name, or the seat that a payoff goes to

_MOST_UNITS = 100_000
_MOST_IN_GROUP = 200
_UNLOOKED = ("uniform",), (1,)


class Unit:
    """One draw between 0 and 1. It is coordinate `axis` of its group's region, counted from 1."""

    __slots__ = ("axis", "group", "sample", "scored")

    def __init__(self, turn: Turn, sample: Fraction | None) -> None:
        self.group, self.axis = Group(turn, self), 1
        self.sample = sample  # its true value, which only a simulation has
        self.scored: dict[Account, Exact] = {}  # its factor in each total


class Group:
    """Units that depend on each other, and on no others."""

    __slots__ = ("is_new", "is_open", "logged", "region", "turn", "units")

    def __init__(self, turn: Turn, unit: Unit) -> None:
        self.turn, self.units = turn, [unit]
        self.region: Region = ()
        self.is_new = True  # whether no event has been about it
        self.is_open = True  # whether it may still be used
        self.logged: dict[Account, tuple[Exact, Exact]] = {}  # the mean and variance of its part of each total

    def absorb(self, other: Group) -> None:
        gap = (0,) * len(self.units)
        self.region += tuple([(form[0], *gap, *form[1:]) for form in other.region])
        for unit in other.units:
            unit.group, unit.axis = self, unit.axis + len(gap)
        self.units += other.units
        self.is_new |= other.is_new
        for account, (mean, variance) in other.logged.items():
            own = self.logged.get(account, (0, 0))
            self.logged[account] = own[0] + mean, own[1] + variance

    def form(self, constant: Exact, terms: Terms) -> tuple[Form, int]:
        """A sum of this group's units, as a form and the whole number that it must be divided by."""
        divisor = lcm(constant.denominator, *[factor.denominator for factor in terms.values()])
        form = [constant.numerator * divisor // constant.denominator] + [0] * len(self.units)
        for unit, factor in terms.items():
            form[unit.axis] = factor.numerator * divisor // factor.denominator
        return tuple(form), divisor


class Ledger:
    """The draws of one run. `groups` are those that the rules may still look at."""

    def __init__(self, turn: Turn, groups: set[Group]) -> None:
        self._turn, self.groups = turn, groups
        self._events_at_last_draw = -1
        self._has_scored = False
        self._refusal: InexactDraw | None = None

    def new_unit(self, sample: float | None) -> Unit:
        if len(self.groups) > _MOST_UNITS:
            self.refuse(f"This step makes more than {_MOST_UNITS:,} uniform draws")
        unit = Unit(self._turn, None if sample is None else Fraction(sample))
        self.groups.add(unit.group)
        self._events_at_last_draw = len(self._turn._events)
        return unit

    def show_to_chooser(self) -> None:
        """A chooser who sees a draw could play by its exact value. That is harmless only if it is never used again."""
        while self.groups:
            self.groups.pop().is_open = False

    def before_ending(self, position: tuple[Any, ...] | None) -> None:
        """Make sure that some event follows the last draw, so that a step with a draw counts as one with a chance."""
        if self._refusal is not None:  # which the rules have caught
            raise self._refusal
        try:  # noqa: SIM105 (a draw in a field refuses to be hashed here, where the rules' line is known)
            hash(frozen(position))
        except TypeError:
            pass
        if self._events_at_last_draw == len(self._turn._events):
            self._turn._happen(*_UNLOOKED)

    def refuse(self, cause: str, mend: str = "") -> NoReturn:
        self._refusal = inexact(cause, mend)
        raise self._refusal

    def behind(self, error: Exception) -> Exception:
        """The refusal that has led to an error, as where NumPy has replaced it with its own; or else the error."""
        return error if self._refusal is None else self._refusal.with_traceback(error.__traceback__)

    def is_alone(self, unit: Unit) -> bool:
        """Whether a unit may be looked at, depends on no other, and has no value."""
        return unit.group in self.groups and len(unit.group.units) == 1 and unit.sample is None

    def is_positive(self, constant: Exact, terms: Terms) -> bool:
        group = self._joined(terms)
        split = self._measured(by_sign, group.region, group.form(constant, terms)[0])
        sample = _sample(constant, terms)
        return bool(self.look(group, split, None if sample is None else sample > 0))

    def whole_part(self, constant: Exact, terms: Terms) -> int:
        group = self._joined(terms)
        split = self._measured(by_whole_part, group.region, *group.form(constant, terms))
        sample = _sample(constant, terms)
        return self.look(group, split, None if sample is None else sample // 1)

    def flip(self, unit: Unit, chance: Any) -> bool:
        """Compare a new unit with a formula. No region can say how that went, so the unit cannot be used again."""
        group = self._joined({unit: 1})
        if not group.is_new or group.logged:
            self.refuse("A uniform draw is compared with a symbol, and is also used in another way")
        self.groups.remove(group)
        group.is_open = False
        return self._turn.flip(chance)

    def add(self, account: Account, constant: Exact, terms: Terms) -> None:
        """Add a sum of units to a tally or to a seat's payoff."""
        groups = self._groups(terms)
        if (sample := _sample(constant, terms)) is not None:
            self._note(account, sample, None)
            return
        if not self._has_scored:
            self._has_scored = True
            self._turn.say("A uniform draw counts here at its average.")
        for unit, factor in terms.items():
            unit.scored[account] = unit.scored.get(account, 0) + factor
        changes = [self._updated(group, account) for group in groups]
        self._note(account, constant + sum(mean for mean, _ in changes), sum(variance for _, variance in changes))

    def _groups(self, terms: Terms) -> list[Group]:
        groups = list(dict.fromkeys([unit.group for unit in terms]))
        if not self.groups.issuperset(groups):
            self.refuse(
                "A uniform draw is used after a choice that sees it, in a later step, or after a symbol was compared "
                "with it",
                "Draw it after the choice, or first turn it into what the chooser needs, as in `is_high = x > 0.5`.",
            )
        return groups

    def _joined(self, terms: Terms) -> Group:
        group, *others = self._groups(terms)
        if others:
            group, *others = sorted([group, *others], key=lambda each: -len(each.units))
            for other in others:
                group.absorb(other)
            self.groups.difference_update(others)
            if len(group.units) > _MOST_IN_GROUP:
                self._too_intricate()
        return group

    def look(self, group: Group, split: Split, sampled: int | None) -> int:
        """Make the event that picks an outcome. What earlier events have settled makes none."""
        outcomes = split.outcomes
        if len(outcomes) == 1 and not group.is_new:
            return outcomes[0]
        if sampled in outcomes:
            self._turn._foresee(outcomes.index(sampled))
        outcome: int = self._turn._happen(outcomes, split.chances)
        group.region, group.is_new = split.regions[outcomes.index(outcome)], False
        for account in group.logged:
            self._note(account, *self._updated(group, account))
        return outcome

    def _updated(self, group: Group, account: Account) -> tuple[Exact, Exact]:
        """How far the mean and the variance of a group's part of a total have moved since they were last logged."""
        form, divisor = group.form(0, {unit: unit.scored.get(account, 0) for unit in group.units})
        mean, variance = self._measured(mean_and_variance, group.region, form)
        old, new = group.logged.get(account, (0, 0)), (mean / divisor, variance / divisor**2)
        group.logged[account] = new
        return new[0] - old[0], new[1] - old[1]

    def _note(self, account: Account, mean: Exact, variance: Exact | None) -> None:
        turn = self._turn
        if isinstance(account, str):
            turn._note(account, mean)
        else:
            turn._note(None, tuple([mean if seat == account else 0 for seat in range(turn._players)]))
        if variance is not None and (isinstance(account, str) or account == 0):
            turn._note(spread_of(account if isinstance(account, str) else "payoff"), variance)

    def _measured(self, measure: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return measure(*arguments)
        except TooIntricate:
            self._too_intricate()

    def _too_intricate(self) -> NoReturn:
        self.refuse(
            "Too many uniform draws depend on each other here, or they have too many outcomes",
            "Only a bounded number can be added up or compared with each other, and about seven can be sorted.",
        )


def inexact(cause: str, mend: str = "") -> InexactDraw:
    """The error for a use of a draw that has no exact answer."""
    return InexactDraw(
        f"{cause}, so there is no exact answer. {mend}{' ' * bool(mend)}"
        "`simulate` estimates the answer, and takes any use of a draw."
    )


def _sample(constant: Exact, terms: Terms) -> Exact | None:
    if next(iter(terms)).sample is None:
        return None
    return constant + sum([factor * (unit.sample or 0) for unit, factor in terms.items()])
