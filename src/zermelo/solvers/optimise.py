"""Best play for one player, or for two opposed ones, in exact arithmetic or in floats."""

import math

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.algebra.budget import Budget
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.values import BoundedPlay, bounded_play
from zermelo.solvers.endless import Infinities, infinities, refuse_meaningless
from zermelo.solvers.exact.layered import LayeredValues
from zermelo.solvers.exact.values import ExactValues
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem
from zermelo.solvers.ties import break_ties, hurry, steer
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context, Method


class Optimiser:
    """One problem, with the work that its exact and bounded solutions share."""

    def __init__(self, problem: Problem, arithmetic: Arithmetic, context: Context, hurries: bool = False) -> None:
        self.graph, self.arithmetic, self.context = problem.graph, arithmetic, context
        self._hurries = hurries and not self.graph.has_chance
        self._infinities = None if problem.opposed else self._find_infinities(problem)
        if self._infinities is not None:
            finite, network = self._infinities.value == 0, self.graph.network
            problem = problem.restricted(finite[network.source] & finite[network.target])
        self.problem = problem
        self._floats: BoundedPlay | None = None
        self._floats_failed = False

    def bounded(self) -> Play:
        """Best play to within the error bound. Raises `Unproven` if floats cannot show it."""
        floats = self._bounded()
        is_certain = self._is_certain(floats)
        play = Play(floats.choice, floats.best, floats.values, is_certain=is_certain)
        if not is_certain:
            from zermelo.solvers.bounded.long_shots import tell_apart

            play.is_sharp = tell_apart(self.problem, play, self._tied(play.best), self.context)
        return self._play(play)

    def bounded_roughly(self) -> Play:
        """The same, without the work of telling apart options that floats hold to be tied."""
        floats = self._bounded()
        return self._play(Play(floats.choice, floats.best, floats.values, is_certain=False))

    @property
    def has_floats(self) -> bool:
        """Whether floats have been proven already."""
        return self._floats is not None

    def indifferent(self) -> Play:
        """The play where nothing is ever gained, so that every option is best."""
        return self._play(Play(break_ties(self.graph, self.problem.edge_mask()), self.problem.edge_mask()))

    def guided(self, budget: Budget) -> Play:
        """Exactly best play among the options that floats cannot prove worse. May raise `Unproven`."""
        floats = self._bounded()
        self.context.methods.add(Method.GUIDED)
        if self._is_certain(floats):
            return self._play(Play(floats.choice, floats.best))
        return self.exact(ExactValues(self.problem.restricted(floats.best), self.arithmetic, budget))

    def exact(self, values: LayeredValues | ExactValues) -> Play:
        """Exactly best play, by exact values. Raises `OverBudget` if they take too much."""
        graph, best, outlook = self.graph, values.best_edges(), None
        if self.problem.opposed and graph.can_stall:
            outlook = np.zeros(graph.network.nodes, np.int8)
            for node in np.flatnonzero(self._tied(best)).tolist():
                own = values.at(node, 0) * (1 - 2 * int(graph.chooser[node]))
                outlook[node] = 0 if not own else 1 if own > 0 else -1
        return self._play(Play(break_ties(graph, best, outlook), best, values))

    def _bounded(self) -> BoundedPlay:
        if self._floats_failed:
            raise Unproven
        if self._floats is None:
            self._floats_failed = True
            self._floats = bounded_play(self.problem, self.context)
            self._floats_failed = False
        return self._floats

    def _tied(self, best: Array) -> Array:
        """The decisions with more than one of these edges."""
        network = self.graph.network
        later = best.copy()
        first = network.first_edge(best)
        later[first[first >= 0]] = False
        return self.graph.decides & network.any_edge(later)

    def _is_certain(self, floats: BoundedPlay) -> bool:
        """Whether the options that floats cannot tell apart are truly tied."""
        if not any(self.problem.rewards[0]) or not self._tied(floats.best).any():
            return True
        if self.graph.has_chance:
            return False
        # Without chance every value is a multiple of one grain, so a small error hides no difference.
        grains = math.lcm(*{reward.denominator for reward in self.problem.rewards[0]})
        largest = max(1.0, abs(floats.values.middle).max())
        return bool(grains < 0.1 / max(floats.values.radius.max(), 1e-12 * largest))

    def _find_infinities(self, problem: Problem) -> Infinities | None:
        graph = self.graph
        if not graph.can_stall:
            return None
        rewards = map(self.arithmetic.lift, problem.rewards[0])
        signs = np.array([0 if not reward else 1 if reward > 0 else -1 for reward in rewards], np.int8)
        found = infinities(graph.network, problem.edge_mask(), graph.decides, signs[graph.label], problem.must_finish)
        refuse_meaningless(graph, found, problem.must_finish)
        return found if found.value.any() else None

    def _play(self, play: Play) -> Play:
        """Complete a play that covers the finite values."""
        graph, network, found = self.graph, self.graph.network, self._infinities
        if self._hurries:
            wins = np.array([bool(reward) for reward in self.problem.rewards[0]], np.bool_)[graph.label]
            winning, _ = network.attract(play.best, wins)
            play.choice = break_ties(graph, hurry(graph, play.best, winning, winning & False))
        if found is None:
            return play
        here, there = found.value[network.source], found.value[network.target]
        hopeless = break_ties(graph, play.best | (here < 0))
        pumping = steer(network, found.pumping, found.gaining, graph.decides)
        play.choice = np.select([found.value > 0, found.value < 0], [pumping, hopeless], play.choice)
        play.best = play.best | (here < 0) | (there > 0)
        play.infinite = found.value
        return play
