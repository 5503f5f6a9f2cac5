"""Strategy iteration for the long-run mean, over fractions or floats (Howard's, for chains with several classes).

Each state has a gain, the mean a step from there, and a bias, what is won on the way beyond that mean. An edge is
better if it leads to a higher gain, or to the same gain with a higher bias. When nobody has a better edge, the gains
are the values, also between two opposed players. Each round costs a few solves of one linear system.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows
from zermelo.errors import Unsupported
from zermelo.graph.network import Network
from zermelo.solvers.bounded.approximate import Factors, Unproven, to_floats
from zermelo.solvers.problem import Arena, played_edges
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

_SAME_GAIN, _SAME_BIAS = 1e-11, 1e-13

Solve = Callable[[Array], Array]


class Means(NamedTuple):
    """Each state's gain and bias, when the edges of the mask `played` are played."""

    gain: Array
    bias: Array
    played: Array


class Iteration:
    """An arena in which the edges of `time` 1 finish a step. It works exactly if it has a `budget`."""

    def __init__(self, arena: Arena, time: Array, context: Context, budget: Budget | None = None) -> None:
        self.arena, self.network, self.time = arena, arena.network, time
        self.context, self.budget = context, budget
        self.weight, self.reward = (self._numbers(each)[arena.label] for each in (arena.weights, arena.rewards))

    def best_play(self, choice: Array) -> tuple[Means, Array]:
        """The values, and the edges that keep them, by improving on `choice`."""
        network, side, choice = self.network, self.arena.side, choice.copy()
        edges = np.flatnonzero(self.arena.decides[network.source])
        owner = network.source[edges]
        tried: set[int] = set()
        while True:
            means = self.evaluate(played_edges(network, self.arena.decides, choice))
            self.context.report(f"Solving for the best mean: round {len(tried) + 1:,}")
            rise, advantage, same_gain, same_bias = self.advantages(means, edges)
            level = abs(rise) <= same_gain
            best = network.every_edge()
            best[edges] = level & (advantage >= -same_bias)
            # The minimiser replies as well as it can before the maximiser moves, and gains come before biases.
            offers = [
                (better & (side[owner] == who), amount)
                for who in (-1, 1)
                for better, amount in ((rise > same_gain, rise), (level & (advantage > same_bias), advantage))
            ]
            better, amount = next((offer for offer in offers if offer[0].any()), (None, rise))
            if better is None:
                return means, best
            floats_circle = self.budget is None and len(tried) > self.context.tuning.average_float_rounds
            if floats_circle or hash(choice.tobytes()) in tried:
                if self.budget is None:
                    raise Unproven
                raise Unsupported("The search for the best mean goes in circles. Fix one player with strategies=.")
            tried.add(hash(choice.tobytes()))
            ranked = np.flatnonzero(better)[np.argsort(-amount[better], kind="stable")]
            switching, top = np.unique(owner[ranked], return_index=True)
            choice[switching] = edges[ranked[top]]

    def advantages(self, means: Means, edges: Array) -> tuple[Array, Array, float, Array]:
        """What each of some edges adds to its chooser's gain and bias, and how much of each is only rounding."""
        source, target = self.network.source[edges], self.network.target[edges]
        side, gain = self.arena.side[source], means.gain
        rise, advantage = (gain[target] - gain[source]) * side, self.residuals(means, edges) * side
        if self.budget is not None:
            return rise, advantage, 0, np.zeros(len(edges), np.int8)
        scale = abs(gain).max()
        noise = self.rounding(means, edges) + abs(means.bias[source]) * np.finfo(means.bias.dtype).eps
        return rise, advantage, _SAME_GAIN * scale, _SAME_BIAS * scale + 16 * noise

    def residuals(self, means: Means, edges: Array) -> Array:
        """By how much each edge beats the bias of its state."""
        source, target = self.network.source[edges], self.network.target[edges]
        change = (means.bias[target] - means.bias[source]).astype(self.reward.dtype)
        return self.reward[edges] - means.gain[target] * self.time[edges] + change

    def rounding(self, means: Means, edges: Array) -> Array:
        """At least the error of one rounding in each of the `residuals`."""
        here, there = means.bias[self.network.source[edges]], means.bias[self.network.target[edges]]
        size = abs(self.reward[edges]) + abs(means.gain[self.network.target[edges]]) + abs(there - here)
        return (size * 2.0**-52).astype(np.float64)

    def evaluate(self, played: Array) -> Means:
        """The means when just these edges are played. The bias has a mean of 0 in each closed class."""
        edges, nodes = np.flatnonzero(played), self.network.nodes
        source, target = self.network.source[edges], self.network.target[edges]
        weight, time = self.weight[edges], self.time[edges]

        def expected(amounts: Array) -> Array:
            totals = self._numbers([0]).repeat(nodes)
            np.add.at(totals, source, weight * amounts)
            return totals

        homes = self._homes(played)
        is_home = np.isin(target, homes)
        solve = self._solver(source[~is_home], target[~is_home], weight[~is_home])
        lengths = solve(expected(time))[homes]
        if not all(lengths):
            raise Unsupported(
                "Play can go on for ever within one step, so it has no mean a step. A step is one call of the rules: "
                "end each round with `return t.again(...)` instead of going round a loop."
            )

        def gain_of(earned: Array) -> Array:
            gains = self._numbers([0]).repeat(nodes)
            gains[homes] = solve(earned)[homes] / lengths
            if len(homes) == 1:
                return gains[homes].repeat(nodes)
            return solve(expected(gains[target]))

        def means_of(earned: Array) -> Means:
            gain = gain_of(earned)
            return Means(gain, solve(earned - expected(gain[target] * time)), played)

        gain, bias, _ = means_of(expected(self.reward[edges]))
        bias = bias - gain_of(expected(bias[target] * time))
        if self.budget is None:
            # Where play mixes slowly biases are large, and their differences need more digits than a float has.
            bias = bias.astype(np.longdouble)
            for _ in range(2):
                more = means_of(expected(self.residuals(Means(gain, bias, played), edges)))
                gain, bias = gain + more.gain, bias + more.bias
            if not np.isfinite(bias).all():
                raise Unproven
        return Means(gain, bias, played)

    def _numbers(self, numbers: list[Any]) -> Array:
        if self.budget is None:
            return to_floats(numbers)
        return np.fromiter(map(RATIONALS.lift, numbers), object, len(numbers))

    def _homes(self, played: Array) -> Array:
        """One state of each closed class. Floats need one that is visited often, or the returns take too long."""
        block, states = closed_classes(self.network, played)
        if self.budget is None:
            edges = np.flatnonzero(played & np.isin(self.network.source, states))
            source, target = self.network.source[edges], self.network.target[edges]
            visits = self._solver(target, source, self.weight[edges] * (1 - 1e-9))(np.ones(len(block)))
            states = states[np.argsort(-visits[states], kind="stable")]
        return states[np.unique(block[states], return_index=True)[1]]

    def _solver(self, rows: Array, columns: Array, weights: Array) -> Solve:
        """A function from constants to the x with `x[row] = constants[row] + sum(weight * x[column])`."""
        size, budget = self.network.nodes, self.budget
        if budget is None:
            return float_solver(size, rows, columns, weights, self.context)
        system: Rows = [{} for _ in range(size)]
        for row, column, weight in zip(rows.tolist(), columns.tolist(), weights, strict=True):
            system[row][column] = system[row].get(column, fmpq()) + weight

        def solve(constants: Array) -> Array:
            found = RATIONALS.solve(system, list(constants), budget)
            budget.spend(self.network.edges * max(map(RATIONALS.cost, found)))  # for the sums that are made of them
            return np.fromiter(found, object, size)

        return solve


def closed_classes(network: Network, played: Array) -> tuple[Array, Array]:
    """Each state's block under these edges, and the states of the blocks that play stays in for ever."""
    block = network.blocks_of(played).numbers()
    here, there = block[network.source[played]], block[network.target[played]]
    return block, np.flatnonzero(np.isin(block, np.setdiff1d(here, here[here != there])))


def float_solver(size: int, rows: Array, columns: Array, weights: Array, context: Context) -> Solve:
    """A function from constants to the x with `x[row] = constants[row] + sum(weight * x[column])`, unproven."""
    each = np.arange(size)
    try:
        return Factors(context).of(
            size, np.append(rows, each), np.append(columns, each), np.append(-weights, np.ones(size))
        )
    except (RuntimeError, np.linalg.LinAlgError):
        raise Unproven from None
