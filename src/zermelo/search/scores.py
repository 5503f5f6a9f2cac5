"""Payoffs and results as the whole-number scores that a search compares, and how tests narrow a score down."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import Effect
from zermelo.model.obstacles import CannotSearch
from zermelo.search.layout import FAR

Test = Callable[[int], int]  # from a goal to a bound that decides it, as `layout.py` describes

_GAINS = {"win": FAR, "draw": 0, "lose": -FAR}
TOO_FINE = "its payoffs are too large, or have too many different denominators"


class Edge(NamedTuple):
    """What a branch does to a score, in the order of the words of `layout.py`."""

    gain: int
    sign: int
    length: int
    ends: bool


class Rescaled(Exception):
    """Scores have changed their meaning, so whatever has been worked out in them must be worked out again."""


class Scoring:
    """The meaning of scores, as far as the steps that have been run show it.

    With payoffs, a score is seat 0's payoff less its share of the `total` of all seats' payoffs, times `scale`.
    """

    def __init__(self, players: int, has_payoffs: bool) -> None:
        self.players, self.has_payoffs, self.scale = players, has_payoffs, 1
        self.total: Number | None = None
        self.scores_on_the_way = False  # whether a step scores without ending the game
        self._is_settled = False  # whether a step has shown that the game has payoffs, or that it has results

    @property
    def endless(self) -> int:
        """The score of endless play. Alone it is a loss, and the slowest there is."""
        return -1 if self.players == 1 and not self.has_payoffs else 0

    def edge(self, effect: Effect) -> Edge:
        """Raises `Rescaled` if the effect does not fit the present scores, and `CannotSearch` if it fits none."""
        sign = -1 if effect.turn else 1
        if effect.payoffs or effect.results:
            if bool(effect.results) == self.has_payoffs or (effect.payoffs and effect.results):
                if self._is_settled or (effect.payoffs and effect.results):
                    raise CannotSearch("it mixes results (t.win, t.lose, t.draw) with payoffs (t.score, t.end)")
                self.has_payoffs, self._is_settled = not self.has_payoffs, True
                raise Rescaled
            self._is_settled = True
        if not self.has_payoffs:
            return Edge(_GAINS[effect.results[0]] if effect.ends else 0, sign, int(effect.count("steps")), effect.ends)
        return Edge(self._gain(effect), sign, 0, effect.ends)

    def _gain(self, effect: Effect) -> int:
        total = sum(effect.payoffs) if self.players == 2 else 0
        if effect.ends and self.total is None:
            self.total = total
        if total != (self.total if effect.ends else 0):
            raise CannotSearch("its players' payoffs have no constant sum")
        gain = (effect.payoff(0) - Fraction(total) / 2) * self.scale
        self.scores_on_the_way |= bool(gain) and not effect.ends
        if abs(gain) > FAR >> 3 or self.scale * gain.denominator > FAR >> 3:
            raise CannotSearch(TOO_FINE)
        if gain.denominator > 1:
            self.scale *= gain.denominator
            raise Rescaled
        return int(gain)

    def payoff(self, score: int, seat: int) -> Fraction:
        """A seat's payoff. With results, any score of the same sign as the true one will do."""
        own = -score if seat else score
        if not self.has_payoffs:
            return Fraction(1 + (own > 0) - (own < 0), 2)
        return Fraction(own, self.scale) + Fraction(self.total or 0) / 2

    def rough_score(self, test: Test) -> int:
        """The score; with results only its sign, since how long a win takes is much harder to prove."""
        if self.has_payoffs:
            return _narrowed(test, -FAR, FAR, 1)
        return 1 if (bound := test(1)) >= 1 else 0 if bound == 0 and test(0) >= 0 else -1

    def exact_score(self, test: Test) -> int:
        """The score, with the steps to a win or a loss."""
        rough = self.rough_score(test)
        if self.has_payoffs or not rough:
            return rough
        if rough > 0:
            return _narrowed(test, test(1), FAR, FAR)
        return -1 if (bound := test(self.endless)) >= self.endless else _narrowed(test, -FAR, bound, 1 - FAR)


def _narrowed(test: Test, low: int, high: int, goal: int) -> int:
    """The score between two bounds. Goals move away from the first in growing strides, and then halve the gap."""
    stride, directions = 1.0, set()
    while low < high:
        if (bound := test(goal := min(max(goal, low + 1), high))) >= goal:
            low, goal = bound, bound + math.floor(stride)
        else:
            high, goal = bound, bound + 1 - math.floor(stride)
        directions.add(low == bound)
        stride *= 1.3
        goal = (low + high + 1) // 2 if len(directions) == 2 else goal
    return low
