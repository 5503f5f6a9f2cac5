"""A graph with its best play, and any expectation under that play."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from operator import mul
from typing import Any, NamedTuple

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic
from zermelo.algebra.budget import Budget
from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import Effect, for_effects
from zermelo.graph.graph import Graph, Outline
from zermelo.graph.keys import Key
from zermelo.solvers.bounded.approximate import FINEST, Unproven
from zermelo.solvers.bounded.values import BoundedValues, bounded_chain
from zermelo.solvers.exact.layered import in_layers
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.play import Play
from zermelo.solvers.problem import BySeat, Problem, Total, Values
from zermelo.solvers.quantities import OWN_PAYOFF, Objective, Quantity, base_payoff, constant_sum
from zermelo.solvers.unsettled import Unsettled, depends_on_a_false_tie


class Moment(NamedTuple):
    """The mean of a power of a quantity's total, counting plays that do not end in the `given` result as 0."""

    quantity: Quantity
    power: int = 1
    given: str | None = None

    def lower(self, power: int) -> Moment:
        """The same moment of a lower power."""
        return self._replace(power=power)


class Goal:
    """An objective as it applies to one game."""

    def __init__(self, outline: Outline, objective: Objective) -> None:
        self.outline, self.objective = outline, objective
        self.quantity = Quantity(objective.name)
        self.base = base_payoff(outline)
        self.is_opposed = objective == OWN_PAYOFF and constant_sum(outline) is not None
        # Several players, each after their own payoff, with no constant sum.
        self.is_general = objective == OWN_PAYOFF and outline.players > 1 and not self.is_opposed
        # Who plays for an objective other than the default.
        self.seat = outline.deciders[0] if objective != OWN_PAYOFF and outline.deciders else objective.player

    def is_measured_by(self, quantity: Quantity) -> bool:
        """Whether a total is what is played for. The payoff of a lone player who cannot draw is the win."""
        outline = self.outline
        if quantity == Quantity("win") and self.objective == OWN_PAYOFF and outline.players == 1:
            return not outline.has_payoffs and "draw" not in outline.results
        return quantity == self.quantity

    def amount(self, quantity: Quantity, effect: Effect, seat: int) -> Number:
        """What an effect adds to a quantity for a seat."""
        return quantity.amount(effect, seat, self.outline.players, self.base)

    def amounts(self, quantity: Quantity, seat: int) -> list[Number]:
        """What each label adds to a quantity for a seat."""
        return for_effects(lambda effect: self.amount(quantity, effect, seat), self.outline.labels)

    def rewards(self) -> BySeat:
        """What each label adds to the objective, with the sign that makes more better."""
        sign, seats = -1 if self.objective.minimize else 1, (0, 1) if self.outline.turns else (self.seat,)
        return [[sign * amount for amount in self.amounts(self.quantity, seat)] for seat in seats]

    def problem(self, graph: Graph) -> Problem:
        """The objective as a total to maximise on the game's graph."""
        return Problem(graph, self.rewards(), self.is_opposed, self.objective.must_finish)


class Nothing:
    """The values of a problem with no rewards."""

    def __init__(self, zero: Any) -> None:
        self.zero = zero

    def at(self, node: int, seat: int) -> Any:
        """The value at any node."""
        return self.zero


class Solved:
    """Numbers come as exact elements or, unless `exact`, as balls. Payoffs are counted from `goal.base`."""

    def __init__(self, goal: Goal, play: Play, arithmetic: Arithmetic, exact: bool, budget: Budget) -> None:
        self.goal, self.outline, self.play = goal, goal.outline, play
        self.arithmetic, self.exact, self.budget = arithmetic, exact, budget
        self.context = budget.context
        self.with_digits: set[float] = set()  # the small answers so far whose bound is relative
        self._is_read_whole = False
        self._fine: dict[tuple[Moment, int | None], Values] = {}
        self._values: dict[tuple[Moment, int | None, bool], Values] = {}

    @property
    def is_staged(self) -> bool:
        """Whether the game was solved in stages, so that there is an `outline` but no `graph`."""
        return not isinstance(self.outline, Graph)

    @cached_property
    def graph(self) -> Graph:
        """The outline with its edges. Code that may meet a staged solution reads `outline`, or asks `around`."""
        assert isinstance(self.outline, Graph)
        return self.outline

    @cached_property
    def zero(self) -> Any:
        return self.arithmetic.lift(0)

    @cached_property
    def base(self) -> Any:
        """`goal.base` as an element of the arithmetic."""
        return self.arithmetic.lift(self.goal.base)

    @property
    def outer(self) -> Solved:
        """What holds all the positions that play can come to."""
        return self

    def around(self, node: int, key: Key | None = None) -> tuple[Solved, int]:
        """What holds the edges of a node, and the node there. `key` is the real position, where it is one's first."""
        return self, node

    @cached_property
    def _unsettled(self) -> Unsettled | None:
        """None if the play is known to be exactly best."""
        goal, graph = self.goal, self.graph
        if self.exact or self.play.is_certain:
            return None
        aims: list[tuple[int | None, BySeat]] = [(None, goal.rewards())]
        if goal.is_general:
            payoffs = [goal.amounts(goal.quantity, seat) for seat in range(graph.players)]
            aims = [(seat, payoffs if graph.turns else [payoffs[seat]]) for seat in graph.deciders]
        found = Unsettled(graph, self.play, aims, goal.is_opposed, self.context, self._payoff_values)
        return found if found.exist else None

    def _payoff_values(self, seat: int) -> tuple[Values, int]:
        return self.chain_for(Moment(self.goal.quantity), seat, False)

    def is_unsettled(self, node: int | None = None) -> bool:
        """Whether floats tie options that are not truly tied, at this decision or else at any."""
        return self._unsettled is not None and (node is None or bool(self._unsettled.nodes[node]))

    def sway(self, moment: Moment | None, node: int, seat: int) -> float:
        """The most that unsettled decisions from a node on can change a mean, or with None the chance of anything."""
        if (moment is not None and self._is_goal(moment, seat)) or self._unsettled is None:
            return 0.0
        if moment is not None:
            with suppress(Unproven):
                values, own = self.chain_for(moment, seat, False)
                return 0.0 if isinstance(values, Nothing) else self._unsettled.sway(node, values, own)
        return self._unsettled.sway(node)

    def unsettled_error(self) -> Exception:
        """What to raise for an answer that an unsettled decision can change."""
        return depends_on_a_false_tie()

    def worth(self, node: int, seat: int, precise: bool = False) -> Any:
        """The objective's value at a node, for a seat that plays for it."""
        infinite = self.play.infinite
        if infinite is not None and infinite[node]:
            return float(-infinite[node] if self.goal.objective.minimize else infinite[node])
        if precise and not self.play.is_certain:
            raise Unsupported("This value is a difference too fine for floats to prove. Solve with exact=True.")
        values = self.play.values
        if values is None or (precise and isinstance(values, BoundedValues)):
            return self.under_play(Moment(self.goal.quantity), node, seat, precise)
        return -values.at(node, 0) if self._is_negated(seat) else values.at(node, 0)

    def mean(self, moment: Moment, node: int, seat: int, precise: bool = False) -> Any:
        """A moment from a node on, for the viewer in `seat`. If `precise` it is exact, even in a bounded solution."""
        if self._is_goal(moment, seat):
            return self.worth(node, seat, precise)
        return self.under_play(moment, node, seat, precise)

    def _is_goal(self, moment: Moment, seat: int) -> bool:
        goal = self.goal
        if moment.power != 1 or moment.given is not None or self.play.infinite is not None:
            return False
        return goal.is_measured_by(moment.quantity) and (
            goal.is_opposed or seat == goal.seat or not goal.quantity.depends_on_seat
        )

    def range_under_play(self, quantity: Quantity, node: int, seat: int, precise: bool) -> tuple[Any, Any]:
        """Fractions below and above a finite mean, which one step of play keeps within."""
        values, seat = self.chain_for(Moment(quantity), seat, precise)
        return values.range(node, seat) if isinstance(values, BoundedValues) else (values.at(node, seat),) * 2

    def range_of_best(self, node: int, seat: int, precise: bool) -> tuple[Any, Any]:
        """Fractions below and above a finite value, which no step of the seat that plays for it can beat."""
        values = self.play.values
        # The exact values of a strategy that is best only to within the bound are no ceiling on the others.
        if (precise and self.play.is_certain) or not isinstance(values, BoundedValues):
            return self.range_under_play(self.goal.quantity, node, seat, precise or values is not None)
        if self.outline.turns:
            return values.range(node, seat)
        low, high = values.range(node, 0)
        return (-high, -low) if self._is_negated(seat) else (low, high)

    def chain_for(self, moment: Moment, seat: int, precise: bool) -> tuple[Values, int]:
        """The values that hold a moment for the viewer in `seat`, and the seat to read them with."""
        viewer, own = self._viewer(moment, seat)
        return self._chain(moment, viewer, precise), own

    def finely(self, moment: Moment, node: int, seat: int, precise: bool) -> Any:
        """A mean under play as a ball whose radius is relative to it, however small, if its terms have one sign."""
        viewer, own = self._viewer(moment, seat)
        if (moment, viewer) not in self._fine:
            self._fine[moment, viewer] = self._solve(self._total(moment, viewer, precise), False, FINEST)
        return self._fine[moment, viewer].at(node, own)

    def _viewer(self, moment: Moment, seat: int) -> tuple[int | None, int]:
        if not moment.quantity.depends_on_seat and moment.given is None:
            return 0, 0
        return (None, seat) if self.outline.turns else (seat, 0)

    def allow_for_check(self) -> None:
        """Expect every node to be read, and renew the exact work that may be needed for ranges that floats lack."""
        self._is_read_whole = True
        self._rescue.left = max(self._rescue.left, self.context.tuning.check_work)

    def _is_negated(self, seat: int) -> bool:
        return seat == 1 if self.goal.is_opposed else self.goal.objective.minimize

    def under_play(self, moment: Moment, node: int, seat: int, precise: bool) -> Any:
        """A moment under the strategy that is played, which may be best only to within the bound."""
        values, seat = self.chain_for(moment, seat, precise)
        return values.at(node, seat)

    def _chain(self, moment: Moment, seat: int | None, precise: bool) -> Values:
        """A moment at every state, for a viewer who stays in `seat`, or for every seat."""
        key = moment, seat, precise or self.exact
        if key not in self._values:
            self._values[key] = self._solve(self._total(moment, seat, precise), key[2])
        return self._values[key]

    def _problem(self, total: Total) -> Problem:
        return Problem(self.graph, total.rewards, choice=self.play.choice, carried=total.carried)

    def _total(self, moment: Moment, viewer: int | None, precise: bool) -> Total:
        """With r an edge's amount and X the total after it, the mean of (r + X)**n comes from lower moments of X."""
        quantity, power, given = moment
        seats = range(self.outline.players) if viewer is None else (viewer,)
        amounts = [self.goal.amounts(quantity, seat) for seat in seats]

        def powers(exponent: int, factor: int = 1) -> BySeat:
            return [[factor * amount**exponent if exponent else 1 for amount in row] for row in amounts]

        rewards = powers(power)
        if given is not None:
            for seat, row in zip(seats, rewards, strict=True):
                row[:] = map(mul, row, self.goal.amounts(Quantity(given), seat))
        carried = []
        for lower in range(given is None, power):
            values = self._chain(moment.lower(lower), viewer, precise)
            if not isinstance(values, Nothing):
                carried.append((powers(power - lower, math.comb(power, lower)), values))
        return Total(rewards, tuple(carried))

    def _solve(self, total: Total, exactly: bool, least: float = 1.0) -> Values:
        if total.is_zero:
            return Nothing(self.arithmetic.lift(0))
        problem = self._problem(total)
        if not exactly:
            return bounded_chain(problem, self.context, least)
        budget = self.budget if self.exact else self._rescue
        # Without chance a question follows one path, which is less than any layer.
        is_wide = self.graph.has_chance or self._is_read_whole
        layered = in_layers(problem, budget) if self.arithmetic is RATIONALS and is_wide else None
        return layered or ExactValues(problem, self.arithmetic, budget)

    @cached_property
    def _rescue(self) -> Budget:
        return Budget(self.context, self.context.tuning.rescue_work)
