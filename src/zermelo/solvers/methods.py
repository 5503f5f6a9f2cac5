"""Which method solves a graph, and whether each answer is found exactly or in floats.

The choice goes by the thresholds in `Tuning`, and each method that runs is recorded in the `Context` of the solve.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic
from zermelo.algebra.budget import Budget, OverBudget
from zermelo.errors import Unprovable, Unsupported
from zermelo.graph.graph import Graph
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.endless import refuse_endless_scoring
from zermelo.solvers.exact.layered import LayeredValues, in_layers
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.optimise import Optimiser
from zermelo.solvers.play import Play
from zermelo.solvers.quantities import OWN_PAYOFF, STEPS, Objective
from zermelo.solvers.retrograde import retrograde
from zermelo.solvers.solved import Goal, Moment, Solved
from zermelo.support.progress import silent
from zermelo.support.tuning import Context, Method

Answer = TypeVar("Answer")


def solve_graph(
    graph: Graph, objective: Objective, exact: bool | None, context: Context, arithmetic: Arithmetic = RATIONALS
) -> Solved:
    """Best play on a graph. `exact=None` is exact within a budget of work, and bounded past it."""
    check_can_be_exact(graph, exact)
    if graph.players > 1 and objective.name == "payoff":
        refuse_endless_scoring(graph)
    solved = _MethodChooser(graph, objective, arithmetic, context).solve(exact)
    context.report = silent  # later questions come after the progress line has gone
    return solved


def check_can_be_exact(graph: Graph, exact: bool | None) -> None:
    """Refuse to insist on fractions where a number was rounded."""
    if exact and graph.rounded:
        raise Unsupported(
            f"{graph.origin.name} uses a float that is no simple fraction, so it has no exact answer. "
            "Write that number as a Fraction, or accept a bounded answer."
        )


def floats_first(solved: Solved, in_floats: Callable[[], Answer], exactly: Callable[[Budget], Answer]) -> Answer:
    """The answer to a later question. A bounded solution turns to exact arithmetic only where floats are `Unproven`."""
    context = solved.context
    if solved.exact:
        return exactly(Budget(context))
    try:
        return in_floats()
    except Unproven:
        context.methods.add(Method.RESCUE)
    except OverBudget:
        raise unprovable() from None
    try:
        return exactly(Budget(context, context.tuning.rescue_work))
    except OverBudget:
        raise unprovable() from None


class _MethodChooser:
    def __init__(self, graph: Graph, objective: Objective, arithmetic: Arithmetic, context: Context) -> None:
        self.goal, self.graph, self.arithmetic = Goal(graph, objective), graph, arithmetic
        self.context, self.tuning = context, context.tuning

    def solve(self, exact: bool | None) -> Solved:
        goal, graph, network = self.goal, self.graph, self.graph.network
        if goal.objective == OWN_PAYOFF and not (goal.is_general or graph.has_chance or graph.has_payoffs):
            self.context.methods.add(Method.RETROGRADE)
            values, choice, best = retrograde(goal.problem(graph), self.arithmetic)
            return self._solved(Play(choice, best, values), exact is not False and not graph.rounded)
        affordable = not graph.rounded and (
            network.edges <= self.tuning.cyclic_edges or network.is_acyclic or not graph.has_chance
        )
        if exact or (exact is None and affordable):
            # Without chance numbers stay small, so the work is allowed to grow with the graph.
            allowance = self.tuning.exact_work + (0 if graph.has_chance else network.edges)
            with suppress(OverBudget):
                return self._exactly(Budget(self.context, math.inf if exact else allowance))
        play = self._bounded_play(tried_exactly=affordable and exact is None)
        if affordable and exact is False and not play.is_certain:
            with suppress(OverBudget):
                play = replace(self._finished(self.tuning.exact_work), values=play.values)
                self.context.methods.add(Method.CLOSE_CALLS)
        return self._solved(play, False)

    @cached_property
    def _optimiser(self) -> Optimiser | None:
        """The solver for one player or two opposed ones, as two who share out a fixed total are."""
        goal = self.goal
        if goal.is_general:
            from zermelo.solvers.equilibria.fixed_total import shared_out

            return shared_out(self.graph, self.arithmetic, self.context) if self.graph.deciders else None
        return Optimiser(goal.problem(self.graph), self.arithmetic, self.context, hurries=goal.objective.plays_to_win)

    @property
    def _is_worth_screening(self) -> bool:
        return self.arithmetic is RATIONALS and self.graph.network.edges > self.tuning.unscreened_edges

    @property
    def _is_worth_guiding(self) -> bool:
        network, tuning = self.graph.network, self.tuning
        large = network.edges > tuning.unguided_edges or np.diff(network.blocks.bounds).max() > tuning.unguided_block
        return bool(self.graph.deciders and large)

    def _solved(self, play: Play, exact: bool) -> Solved:
        return Solved(self.goal, play, self.arithmetic, exact, Budget(self.context))

    def _exactly(self, budget: Budget) -> Solved:
        solved = Solved(self.goal, self._exact_play(budget), self.arithmetic, True, budget)
        start = int(self.graph.root[0])
        solved.worth(start, self.goal.seat)
        if budget.is_counted:
            # The value alone can be trivial in a game whose other answers are not.
            steps = Moment(STEPS)
            if self.goal.quantity == STEPS or not isinstance(solved.chain_for(steps, 0, False)[0], LayeredValues):
                solved.mean(steps, start, 0)  # layers pay for their work in advance
        budget.left = math.inf  # the answers are now promised as exact
        return solved

    def _exact_play(self, budget: Budget) -> Play:
        graph, arithmetic, optimiser = self.graph, self.arithmetic, self._optimiser
        if optimiser is None:
            if not graph.deciders:
                every = graph.network.every_edge()
                return Play(graph.network.first_edge(every), every)
            from zermelo.solvers.equilibria.equilibrium import by_induction, screened

            if self._is_worth_screening:
                with suppress(Unproven):
                    return screened(graph, arithmetic, budget, strict=True)
            return by_induction(graph, arithmetic, budget)
        if arithmetic is RATIONALS:
            if not any(optimiser.problem.rewards[0]):
                return optimiser.indifferent()
            if layers := in_layers(optimiser.problem, budget):
                return optimiser.exact(layers)
            if optimiser.has_floats or self._is_worth_guiding:
                with suppress(Unproven):
                    return optimiser.guided(budget)
        return optimiser.exact(ExactValues(optimiser.problem, arithmetic, budget))

    def _bounded_play(self, tried_exactly: bool) -> Play:
        try:
            with suppress(Unproven):
                return self._optimiser.bounded() if self._optimiser else self._bounded_equilibrium(tried_exactly)
            self.context.methods.add(Method.RESCUE)
            return self._finished(self.tuning.rescue_work)
        except OverBudget:
            raise unprovable() from None

    def _bounded_equilibrium(self, tried_exactly: bool) -> Play:
        from zermelo.solvers.equilibria.equilibrium import screened

        graph = self.graph
        if not graph.deciders or not (self._is_worth_screening or tried_exactly or graph.network.is_acyclic):
            # Cycles can allow several equilibria, and asking for floats should not change which one is found.
            with suppress(OverBudget):
                return self._exact_play(Budget(self.context, self.tuning.exact_work))
        return screened(graph, self.arithmetic, Budget(self.context, self.tuning.rescue_work), strict=False)

    def _finished(self, work: float) -> Play:
        """Exact play for a bounded solution, whose later questions may take as much as a rescue."""
        budget = Budget(self.context, work)
        play = self._exact_play(budget)
        budget.left = self.tuning.rescue_work
        return play


def unprovable() -> Unprovable:
    """The error for an answer that is neither provable in floats nor affordable exactly."""
    return Unprovable(
        "Floats cannot prove this answer to 1e-9, and finding it exactly is a long job. "
        "Solve with exact=True (--exact) to wait for it, or try smaller settings."
    )
