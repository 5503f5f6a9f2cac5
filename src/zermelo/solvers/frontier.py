"""Value the explored part of a game with no last position. Its *frontier* is the positions that have no step yet.

The part is a finite game once the frontier is given a value, so the usual solvers and their proofs apply. A player who
plays as if the frontier were the worst that the rules allow gets at least that game's value in the real one, against
any reply; play that stays in the part for ever pays the same in both. So the objective lies between the values of the
part with the worst frontier and with the best.

An option is *open* unless its upper value is below its decision's lower one. Best play takes only open options, so
any other total lies between the least and the most that they can make of it. Each bound costs one solve of the part.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget, OverBudget
from zermelo.algebra.numbers import Number
from zermelo.graph.effects import NOTHING, PAYS, Effect, Label
from zermelo.graph.graph import CHANCE, END, Graph
from zermelo.graph.network import Network
from zermelo.solvers.bounded.approximate import Unproven, to_floats
from zermelo.solvers.bounded.values import BoundedValues, bounded_chain
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.optimise import Optimiser
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem, Values, played_edges
from zermelo.solvers.quantities import OWN_PAYOFF, Objective, Quantity
from zermelo.solvers.retrograde import retrograde
from zermelo.solvers.solved import Goal, Moment, Solved
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

LOW, HIGH = -1, 1  # the two ends of a range
NEGLIGIBLE = 1e-10  # a chance that leaves room for rounding within the error bound
_DRIFT = 1e-3  # a chance of coming halfway to the frontier, past which ties are taken to be the cause


class Total(NamedTuple):
    """A quantity for one seat. If it `is_value`, it is what best play gets, and not the mean under one strategy."""

    quantity: Quantity
    seat: int
    is_value: bool = False


class Balls(NamedTuple):
    """Values in floats, without the arrays that they were found on, which are many times larger."""

    middle: Array
    radius: Array

    def at(self, node: int, seat: int) -> arb:
        return arb(self.middle.item(node), self.radius.item(node))


@dataclass(eq=False, repr=False)
class Valuation:
    """The most that some options can make of a total, at each node of a part, times `sign`."""

    choice: Array  # for each decision, the edge that is played
    best: Array  # a mask of the edges that may be as good
    values: Values
    infinite: Array  # for each node, its value where that is infinite, and else 0
    sign: int = 1

    def at(self, node: int) -> Any:
        """A ball, or an infinity."""
        if self.infinite[node]:
            return self.sign * float(self.infinite[node])
        return self.sign * arb(self.values.at(node, 0))

    def radius(self, node: int) -> float:
        """The most that the value at a node can be off by."""
        return float(self.values.radius[node]) if isinstance(self.values, Balls) else 0.0

    def ends(self, end: int) -> Array:
        """For each node, one end of the range of its value, without the sign."""
        if not isinstance(self.values, Balls):
            return np.full(len(self.infinite), end * math.inf)
        return np.where(self.infinite, self.infinite, self.values.middle + end * self.values.radius)


class Part:
    """The first steps of a graph, with about so many `edges`. One last node, `frontier`, stands for all the others.

    The graph tracks its players. A valuation raises `Unproven` if neither floats nor affordable exact work can find it.
    """

    def __init__(self, whole: Graph, edges: float, objective: Objective, context: Context) -> None:
        roots, first = (whole.points or whole).root, whole.network.first
        later = roots[first[roots] >= max(edges, 1)]
        self.frontier = int(min(later[0] if len(later) else math.inf, whole.frontier or whole.network.nodes))
        self.graph = _with_frontier(whole, self.frontier)
        self.goal, self.context = Goal(self.graph, objective), context
        self.plays_safe = False  # whether each player takes the frontier for the worst, and not for the end of scoring
        self._valuations: dict[Any, Valuation | None] = {}

    def limits(self, quantity: Quantity) -> tuple[Any, Any]:
        """The least and the most that the rules allow play to add to a quantity from any position."""
        if quantity.name is None or quantity.name in PAYS:
            return 0, 1
        if quantity.name == "payoff" and not self.graph.has_payoffs and self.graph.results:
            base = self.goal.base if quantity.mover is None else 0
            return -base, 1 - base
        return 0 if quantity.name == "steps" else -math.inf, math.inf

    def bound(self, total: Total, end: int) -> Valuation:
        """A valuation that is at one end of all that a total can be."""
        if total.is_value:
            return replace(self._objective(end * (sign := self._sign(total))), sign=sign)
        sign = end if self.graph.deciders else 1
        rewards = [sign * each for each in self.goal.amounts(total.quantity, total.seat)]
        return replace(self._optimum(rewards, sign * self.limits(total.quantity)[end > 0], "open"), sign=sign)

    def figure(self, total: Total) -> Valuation:
        """A total, if play adds nothing more once it comes to the frontier."""
        if total.is_value:
            return replace(self._objective(0), sign=self._sign(total))
        return self._optimum(self.goal.amounts(total.quantity, total.seat), 0, "played")

    def turnover(self, total: Total) -> Valuation | None:
        """The gains and the losses of a total added up alike, if it has both and nothing limits them."""
        amounts = self.goal.amounts(total.quantity, total.seat)
        if self.limits(total.quantity)[0] > -math.inf or not min(amounts) < 0 < max(amounts):
            return None
        return self._optimum(list(map(abs, amounts)), 0, "played")

    def escape(self, worth: float = 1) -> Valuation:
        """The chance that play comes to the frontier, times what that is `worth`."""
        return self._optimum([0] * len(self.graph.labels), worth, "played")

    def doubt(self) -> Valuation:
        """The chance that play comes to the frontier, or to a decision with several open options."""
        network = self.graph.network
        return self._chance_of_taking(self.is_unsettled[network.source], self._edges("played"))

    def _chance_of_taking(self, marked: Array, played: Array) -> Valuation:
        """The chance that play comes to the frontier, or takes a `marked` edge."""
        return self._solve(self._cut_at(marked), [0] * (len(self.graph.labels) - 1) + [1], played)

    def _cut_at(self, marked: Array) -> Graph:
        """The part, with each `marked` edge leading to the frontier."""
        network = self.graph.network
        target = np.where(marked & (network.source != self.frontier), self.frontier, network.target).astype(np.int32)
        return replace(self.graph, network=Network(network.first, target))

    @cached_property
    def is_unsettled(self) -> Array:
        """The decisions with several open options."""
        network = self.graph.network
        return self.graph.decides & (np.bincount(network.source[self._open], minlength=network.nodes) > 1)

    @cached_property
    def played(self) -> Solved:
        """The part under the strategy that is played, for moments and distributions. It ends at the frontier."""
        return self._under_play(self.graph, NOTHING._replace(payoffs=(self.goal.base,) * self.graph.players, ends=True))

    def witnessed(self, only_settled: bool) -> Solved:
        """As `played`, but play breaks off with no ending at the frontier, and perhaps at each unsettled decision."""
        return self._under_play(self._cut_at(self.is_unsettled[self.graph.network.source] & only_settled), NOTHING)

    def _under_play(self, graph: Graph, at_frontier: Effect) -> Solved:
        goal = Goal(replace(graph, labels=[*graph.labels[:-1], Label(1, at_frontier)]), self.goal.objective)
        return Solved(goal, Play(self.choice, self._open), RATIONALS, False, Budget(self.context))

    def moment(self, moment: Moment, node: int, seat: int) -> Any:
        """A moment under the strategy that is played, as a ball."""
        return self.played.under_play(moment, node, seat, False)

    @cached_property
    def choice(self) -> Array:
        """The edge that is played at each decision."""
        graph, network = self.graph, self.graph.network
        if not graph.deciders:
            return network.first[:-1]
        own, other = (self._objective(end * self.plays_safe) for end in (LOW, HIGH))
        is_other = (graph.chooser == 1) & self.goal.is_opposed
        if not graph.has_chance and not graph.has_payoffs and self.goal.objective == OWN_PAYOFF:
            return np.where(is_other, *(self._quickest(end * self.plays_safe) for end in (HIGH, LOW)))
        best = np.where(is_other[network.source], other.best, own.best)
        return self._without_drift(np.where(is_other, other.choice, own.choice), best)

    def _quickest(self, end: int) -> Array:
        """The tie rule of games without chance. At the frontier the first seat loses, wins or, with 0, draws."""
        alone = self.graph.players == 1
        results = {LOW: ("lose", "win"), HIGH: ("win", "lose"), 0: ("lose",) if alone else ("draw", "draw")}[end]
        last = Label(1, NOTHING._replace(results=results[: self.graph.players], ends=True))
        graph = replace(self.graph, labels=[*self.graph.labels[:-1], last])
        return retrograde(Goal(graph, OWN_PAYOFF).problem(graph), RATIONALS)[1]

    def _without_drift(self, choice: Array, best: Array) -> Array:
        """Tied options may put off the end until just before the frontier, which in the real game is for ever.

        If the first-listed ones take play that far, each player takes the tied option that is nearest to an ending.
        """
        graph, network = self.graph, self.graph.network
        played = played_edges(network, graph.decides, choice)
        if not (best & ~played).any():
            return choice
        if self._chance_of_taking(network.source >= self.frontier // 2, played).at(int(graph.root[0])) < _DRIFT:
            return choice
        endings = (network.target == END) & (network.source != self.frontier)
        for seat in graph.deciders:
            is_own = graph.chooser == seat
            joins, way = network.attract(best | played, endings, graph.decides & ~is_own)
            choice = np.where(is_own & joins, way, choice)
        return choice

    def _sign(self, total: Total) -> int:
        return -1 if (total.seat == 1 if self.goal.is_opposed else self.goal.objective.minimize) else 1

    def _objective(self, end: int) -> Valuation:
        """Best play where the frontier is the worst for the first seat, the best, or with 0 worth nothing."""
        sign = -1 if self.goal.objective.minimize else 1
        beyond = end and sign * self.limits(self.goal.quantity)[end * sign > 0]
        return self._optimum(self.goal.rewards()[0], beyond, "all")

    @cached_property
    def _open(self) -> Array:
        graph, network = self.graph, self.graph.network
        is_open = network.every_edge()
        if not graph.deciders:
            return is_open
        low, high = (self._objective(end).ends(end) for end in (LOW, HIGH))
        edges = np.flatnonzero(graph.decides[network.source]).astype(np.int32)
        source, target = network.source[edges], network.target[edges]
        reward = to_floats(self.goal.rewards()[0])[graph.label[edges]]
        minimises = (graph.chooser[source] == 1) & self.goal.is_opposed
        most, least = np.where(minimises, -low[target], high[target]), np.where(minimises, -high[source], low[source])
        with np.errstate(invalid="ignore"):
            rounding = 1e-15 * (abs(reward) + abs(most) + abs(least))
            is_open[edges] = ~(np.where(minimises, -reward, reward) + most + rounding < least)
        return is_open

    def _edges(self, kind: str) -> Array:
        if kind == "played":
            return played_edges(self.graph.network, self.graph.decides, self.choice)
        return self._open if kind == "open" else self.graph.network.every_edge()

    def _optimum(self, rewards: list[Number], beyond: Any, kind: str) -> Valuation:
        """The most that a `kind` of edges make of some rewards, where the frontier is worth `beyond`."""
        is_objective = kind == "all" and bool(self.graph.deciders or self.goal.objective.must_finish)
        key = (*rewards[:-1], beyond), (kind if self.graph.deciders else is_objective)
        if key not in self._valuations:
            self._valuations[key] = None
            solve = self._unlimited if beyond in (math.inf, -math.inf) else self._solve
            self._valuations[key] = solve(self.graph, list(key[0]), self._edges(kind), is_objective)
        if (found := self._valuations[key]) is None:
            raise Unproven
        return found

    def _unlimited(self, graph: Graph, rewards: list[Number], edges: Array, is_objective: bool) -> Valuation:
        """An infinite frontier is the value of each node from which play may come to it, unless it can be avoided."""
        network, beyond = graph.network, rewards[-1]
        # Beyond the frontier two players' scores need not be opposed, so neither is trusted to keep away from it.
        avoids = graph.decides & (beyond < 0 and not (is_objective and self.goal.is_opposed))
        reaches, way = network.attract(edges, network.source == self.frontier, avoids)
        kept = edges & ~reaches[network.source] & ~reaches[network.target]
        found = self._solve(graph, [*rewards[:-1], 0], kept, is_objective)
        found.infinite, found.choice = np.where(reaches, beyond, found.infinite), np.where(reaches, way, found.choice)
        return found

    def _solve(self, graph: Graph, rewards: list[Number], edges: Array, is_objective: bool = False) -> Valuation:
        network, numbers = graph.network, None
        if not edges.all():
            numbers = np.flatnonzero(edges).astype(np.int32)
            first = np.searchsorted(numbers, network.first).astype(np.int32)
            graph = replace(graph, network=Network(first, network.target[numbers]), label=graph.label[numbers])
            is_used = np.bincount(graph.label, minlength=len(rewards)) > 0
            rewards = [reward if used else 0 for reward, used in zip(rewards, is_used.tolist(), strict=True)]
        if not any(rewards) and not is_objective:
            nothing = np.zeros(network.nodes)
            return Valuation(network.first_edge(edges), edges, Balls(nothing, nothing), nothing)
        goal = self.goal
        problem = Problem(
            graph, [rewards], is_objective and goal.is_opposed, is_objective and goal.objective.must_finish
        )
        play = self._best_play(problem, is_objective and goal.objective.plays_to_win)
        choice, best = play.choice, play.best
        if numbers is not None:
            choice, best = np.append(numbers, -1)[choice], np.zeros(network.edges, np.bool_)
            best[numbers] = play.best
        values: Any = play.values
        values = Balls(values.middle, values.radius) if isinstance(values, BoundedValues) else values
        return Valuation(choice, best, values, np.zeros(network.nodes) if play.infinite is None else play.infinite)

    def _best_play(self, problem: Problem, hurries: bool) -> Play:
        graph, optimiser = problem.graph, Optimiser(problem, RATIONALS, self.context, hurries)
        try:
            if graph.deciders or problem.must_finish or problem.opposed:
                return optimiser.bounded_roughly()
            values, every = bounded_chain(problem, self.context), graph.network.every_edge()  # with errors of any size
            infinite = np.where(np.isfinite(values.middle), 0, values.middle)
            return Play(graph.network.first_edge(every), every, values, infinite)
        except Unproven:
            if problem.graph.size > self.context.tuning.exact_part_edges:
                raise
        try:
            budget = Budget(self.context, self.context.tuning.exact_work)
            return optimiser.exact(_in_full(ExactValues(optimiser.problem, RATIONALS, budget), problem.graph))
        except OverBudget:
            raise Unproven from None


def _in_full(values: ExactValues, graph: Graph) -> ExactValues:
    """Exact values are found on demand. Find them all while the budget is being watched."""
    for node in range(graph.network.nodes):
        values.at(node, 0)
    return values


def _with_frontier(whole: Graph, frontier: int) -> Graph:
    """The nodes before `frontier`, and one for all the others. Its edge ends the game, and has the last label."""
    network = whole.network
    edges = int(network.first[frontier])
    is_used = np.bincount(whole.label[:edges], minlength=len(whole.labels)) > 0
    labels = [whole.labels[index] for index in np.flatnonzero(is_used).tolist()]
    first = np.append(network.first[: frontier + 1], edges + 1).astype(np.int32)
    target = np.append(np.minimum(network.target[:edges], frontier), END).astype(np.int32)
    return replace(
        whole,
        network=Network(first, target),
        chooser=np.append(whole.chooser[:frontier], CHANCE).astype(np.int16),
        label=np.append((np.cumsum(is_used, dtype=np.int32) - 1)[whole.label[:edges]], len(labels)).astype(np.int32),
        labels=[*labels, Label(1, NOTHING)],
        root=whole.root[whole.root < frontier],
    )


def steady_decisions(whole: Graph, objective: Objective, context: Context) -> Array:
    """A mask of the nodes whose options are worth the same in a graph with a frontier as in its nearer half."""
    is_steady = np.zeros(whole.network.nodes, np.bool_)
    full, half = (Part(whole, edges, objective, context) for edges in (math.inf, whole.size / 2))
    with suppress(Unproven):
        wide, near = (part.figure(Total(part.goal.quantity, 0, True)).ends(HIGH) for part in (full, half))
        agrees = np.isclose(wide[: len(near)], near, rtol=1e-9, atol=1e-9) & np.isfinite(near)
        agrees[half.frontier] = False
        is_steady[: len(near)] = ~half.graph.network.any_edge(~agrees[half.graph.network.target])
    return is_steady


def layers_of(part: Part, most: int) -> int:
    """How many layers of a breadth-first search a part holds, or `most` if it has more."""
    graph = part.graph
    roots, network = (graph.points or graph).root, graph.network
    begin, end = 1, int(roots[min(1, len(roots) - 1)])
    for layers in range(most):
        if not begin < end < part.frontier:
            return layers
        furthest = network.target[network.first[begin] : network.first[end]].max()
        begin, end = end, int(roots[min(np.searchsorted(roots, furthest, side="right"), len(roots) - 1)])
    return most
