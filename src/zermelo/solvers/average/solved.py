"""A graph with the play that has the best long-run mean. Every expectation under it is a mean a step."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget, OverBudget
from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import Effect
from zermelo.graph.graph import Graph
from zermelo.solvers.average.iteration import Iteration, Means
from zermelo.solvers.average.limits import Limit
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.false_ties import tied_decisions
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.methods import check_can_be_exact, unprovable
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem, played_edges
from zermelo.solvers.quantities import ONLY_MEANS, Objective, Quantity
from zermelo.solvers.solved import Goal, Moment, Solved
from zermelo.solvers.ties import step_lengths
from zermelo.support.kernel import Array
from zermelo.support.progress import silent
from zermelo.support.tuning import Context, Method


class Gains:
    """One quantity's means at every state: exact, or else between two limits."""

    def __init__(
        self, work: Iteration, means: Means, limits: tuple[Limit, Limit] | None, is_shared: bool = False
    ) -> None:
        self.arena, self.means, self.limits = work.arena, means, limits
        self.is_shared = is_shared  # by two opposed players who take turns, each of whom has only a floor proven

    def at(self, node: int, seat: int) -> Any:
        """The mean at a node, as an exact element or a ball."""
        state, sign = self.arena.state(node, seat)
        gain = sign * self.means.gain[state]
        if self.limits is None:
            return gain
        return arb(gain, max(abs(limit.floats[state] - sign * gain) for limit in self.limits) + 1e-15 * abs(gain))

    def proof(self, node: int, seat: int) -> tuple[Any, Any, Any, Any]:
        """A lower and an upper limit of the mean at a node, and the bias that goes with each."""
        state, sign = self.arena.state(node, seat)
        bias = self.means.bias
        biases = [
            sign * bias[state],
            -bias[self.arena.state(node, 1 - seat)[0]] if self.is_shared else sign * bias[state],
        ]
        if self.limits is None:
            return sign * self.means.gain[state], sign * self.means.gain[state], biases[0], biases[1]
        low, high = sorted(sign * limit.at(state) for limit in self.limits)
        return low, high, Fraction(*biases[0].as_integer_ratio()), Fraction(*biases[1].as_integer_ratio())


class _MeanGoal(Goal):
    def amount(self, quantity: Quantity, effect: Effect, seat: int) -> Number:
        """What one step adds is lost in the long run."""
        return 0


class AverageSolved(Solved):
    """Made by `solve_average`."""

    def __init__(self, objective: Objective, graph: Graph, context: Context) -> None:
        goal, every = _MeanGoal(graph, objective), graph.network.every_edge()
        super().__init__(goal, Play(graph.network.first_edge(every), every), RATIONALS, True, Budget(context))
        if goal.is_general and graph.deciders and (graph.turns or len(graph.deciders) > 1):
            raise Unsupported(
                f"average=True needs one player who decides, or two whose scores add up to 0, unlike those of "
                f"{graph.origin.name}. Fix the others' play with strategies=."
            )
        self._seat = graph.deciders[0] if goal.is_general and graph.deciders else 0 if goal.is_opposed else goal.seat
        self._best: Gains | None = None
        self._gains: dict[tuple[Quantity, int | None, bool], Gains] = {}

    def is_unsettled(self, node: int | None = None) -> bool:
        return bool(self._false_ties.any() if node is None else self._false_ties[node])

    def sway(self, moment: Moment | None, node: int, seat: int) -> float:
        """A move that is made once can change every later step, so a false tie has no limit on its effect."""
        is_goal = moment is not None and self._is_goal(moment, seat)
        return 0.0 if is_goal or not self._before_false_ties[node] else math.inf

    @cached_property
    def _false_ties(self) -> Array:
        """A mask of the decisions at which floats tie options that exact arithmetic does not, or cannot afford to."""
        graph, network = self.graph, self.graph.network
        if self._best is None or self._best.limits is None or self.play.is_certain:
            return np.zeros(network.nodes, np.bool_)
        problem = self._best_means()
        tied = tied_decisions(graph, self.play.best, problem.rewards[0])
        if not tied.any():
            return tied
        work = self._work(problem, self._rescue)
        played = self._best.means.played  # another best play may have other biases, and so other ties
        edges = np.flatnonzero(np.tile(self.play.best & tied[network.source], work.arena.copies))
        try:
            rise, advantage, _, _ = work.advantages(work.evaluate(played), edges)
        except OverBudget:
            return tied
        tied[:] = False
        tied[network.source[edges[(rise != 0) | (advantage != 0)] % network.edges]] = True
        return tied

    @cached_property
    def _before_false_ties(self) -> Array:
        """A mask of the nodes from which best play may come to a false tie."""
        network, false = self.graph.network, self._false_ties
        allowed = self.play.best | ~self.graph.decides[network.source]
        return false | network.attract(allowed, false[network.target])[0] if false.any() else false

    def worth(self, node: int, seat: int, precise: bool = False) -> Any:
        return self.mean(Moment(self.goal.quantity), node, seat, precise)

    def mean(self, moment: Moment, node: int, seat: int, precise: bool = False) -> Any:
        if moment.power != 1 or moment.given is not None:
            raise Unsupported(ONLY_MEANS)
        gains, seat = self.gains(moment.quantity, seat, precise)
        return gains.at(node, seat)

    def under_play(self, moment: Moment, node: int, seat: int, precise: bool) -> Any:
        return self.mean(moment, node, seat, precise)

    def gains(self, quantity: Quantity, seat: int, precise: bool = False) -> tuple[Gains, int]:
        """What holds a quantity's means for the viewer in `seat`, and the seat to read them with."""
        goal, best = self.goal, self._best
        exactly = precise or self.exact
        if best is not None and quantity == goal.quantity and (best.limits is None or not exactly):
            if goal.is_opposed:
                return best, seat
            if not self.graph.turns and (seat == self._seat or not quantity.depends_on_seat):
                return best, int(goal.objective.minimize)
        turns = self.graph.turns and quantity.depends_on_seat
        key = quantity, None if turns else seat, exactly
        if key not in self._gains:
            rewards = [self._rewards(quantity, each) for each in (range(self.graph.players) if turns else (seat,))]
            budget = self.budget if self.exact else self._rescue if exactly else None
            work = self._work(Problem(self.graph, rewards, choice=self.play.choice), budget)
            with np.errstate(all="ignore"):
                means = work.evaluate(work.arena.allowed)
            self._gains[key] = Gains(work, means, None if exactly else self._limits(work, means, work.arena.allowed))
        return self._gains[key], seat if turns else 0

    def _rewards(self, quantity: Quantity, seat: int, sign: int = 1) -> list[Number]:
        return [sign * quantity.amount(effect, seat, self.graph.players, 0) for _, effect in self.graph.labels]

    @property
    def _seats(self) -> tuple[int, ...]:
        """The seats whose means are optimised."""
        return (0, 1) if self.goal.is_opposed and self.graph.turns else (self._seat,)

    def _best_means(self) -> Problem:
        goal, sign = self.goal, -1 if self.goal.objective.minimize else 1
        return Problem(self.graph, [self._rewards(goal.quantity, seat, sign) for seat in self._seats], goal.is_opposed)

    def _for_all_seats(self, choice: Array) -> Array:
        """Each node's chosen edge, in each seat's copy of the graph."""
        offsets = (copy * self.graph.network.edges for copy in range(len(self._seats)))
        return np.concatenate([np.where(choice < 0, -1, choice + offset) for offset in offsets])

    def _work(self, problem: Problem, budget: Budget | None) -> Iteration:
        arena = problem.arena(folded=False)
        self.context.methods.add(Method.FLOATS if budget is None else Method.BLOCKS)
        return Iteration(arena, np.tile(step_lengths(self.graph), arena.copies)[arena.label], self.context, budget)

    def _limits(self, work: Iteration, means: Means, played: Array, is_shared: bool = False) -> tuple[Limit, Limit]:
        """Each side in turn is free, while the other keeps to its play."""
        side, allowed = work.arena.side[work.network.source], work.arena.allowed
        low = Limit(self.graph, work, means, played | (allowed & (side < 0)), -1)
        return low, low.for_opponent() if is_shared else Limit(
            self.graph, work, means, played | (allowed & (side > 0)), 1
        )

    def resume(self, budget: Budget | None, gain: Array, bias: Array, played: Array | None) -> None:
        """Take the means of best play from a store. One that does not say what was `played` for them gets `play`."""
        if played is None:
            work = self._work(self._best_means(), budget)
            played = played_edges(work.network, work.arena.decides, self._for_all_seats(self.play.choice))
        self.optimise(budget, Means(gain, bias, played))

    def optimise(self, budget: Budget | None, known: Means | None = None) -> None:
        """Improve the play to the best: exactly within a budget, or in floats, which may raise `Unproven`.

        With `known` means the play is best already, and only its proof is made again.
        """
        goal, graph, network = self.goal, self.graph, self.graph.network
        if goal.is_general and graph.turns:
            return
        work = self._work(self._best_means(), budget)
        with np.errstate(all="ignore"):
            means, best = (known, self.play.best) if known else work.best_play(self._for_all_seats(self.play.choice))
        # Biases are not unique, so each decision is read from its chooser's own side, whose guarantee then holds.
        is_shared = len(self._seats) > 1
        best = np.where(is_shared & (graph.chooser == 1)[network.source], best[-network.edges :], best[: network.edges])
        self.play = play = Play(network.first_edge(best), best)
        if ((play.choice < 0) & graph.decides).any():
            raise Unproven
        if budget is not None:
            self._best = Gains(work, means, None, is_shared)
            return
        played = played_edges(work.network, work.arena.decides, self._for_all_seats(play.choice))
        limits = self._limits(work, means, played, is_shared)
        states = work.network.source
        if (
            (limits[1].floats - limits[0].floats)[states] > ERROR_BOUND / 2 * np.maximum(1, abs(means.gain[states]))
        ).any():
            raise Unproven
        play.is_certain = bool(np.count_nonzero(play.best[graph.decides[network.source]]) == graph.decides.sum())
        self._best = Gains(work, means, limits, is_shared)


def solve_average(graph: Graph, objective: Objective, exact: bool | None, context: Context) -> AverageSolved:
    """Best play for the mean. `exact=None` is exact within a budget of work, and bounded past it."""
    check_can_be_exact(graph, exact)
    solved, tuning, edges = AverageSolved(objective, graph, context), context.tuning, graph.network.edges
    tries_exactly = exact or (exact is None and not graph.rounded and edges <= tuning.cyclic_edges)

    def succeeds(attempt: Callable[[], None]) -> bool:
        with suppress(Unproven, OverBudget):
            attempt()
            return True
        return False

    in_floats = (not tries_exactly or edges > tuning.unguided_average_edges) and succeeds(lambda: solved.optimise(None))
    budget = Budget(context, math.inf if exact else tuning.exact_work)
    solved.exact = bool(tries_exactly) and succeeds(lambda: solved.optimise(budget))
    if not (solved.exact or in_floats or succeeds(lambda: solved.optimise(None))):
        context.methods.add(Method.RESCUE)
        if not succeeds(lambda: solved.optimise(Budget(context, tuning.rescue_work))):
            raise unprovable()
    context.report = silent
    return solved
