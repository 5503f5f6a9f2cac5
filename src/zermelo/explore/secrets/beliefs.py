"""Beliefs: the chances of the states that play may be in, when nobody knows more than anyone else."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from zermelo.algebra.numbers import Symbolic
from zermelo.errors import TooLarge
from zermelo.explore.secrets.steps import Steps

Belief = tuple[tuple[int, Any], ...]  # states in order, with weights in lowest terms

MOST_BELIEFS = 1_000_000
_MOST_LENGTHENINGS = 150  # times that the odds between the same states may need more digits than ever before
_MOST_LENGTHENINGS_OF_FORMULAS = 25


class Beliefs:
    """Numbers each belief, so that equal ones merge. Without hidden fields, a belief's number is its one state's."""

    def __init__(self, steps: Steps) -> None:
        self.steps, self._is_public = steps, not steps.game.hidden
        self._beliefs: list[Belief] = []
        self._numbers: dict[Belief, int] = {}
        self._longest: dict[tuple[int, ...], tuple[int, int]] = {}

    def __len__(self) -> int:
        return len(self.steps.states if self._is_public else self._beliefs)

    def __getitem__(self, number: int) -> Belief:
        return ((number, 1),) if self._is_public else self._beliefs[number]

    def member(self, state: int) -> int:
        """The state that stands for `state` in beliefs."""
        return state if self._is_public else self.steps.alike(state)

    def certain(self, state: int) -> int:
        """The number of the belief that play is surely in a state."""
        return state if self._is_public else self.number(((self.member(state), 1),))

    def of(self, weighted: Iterable[tuple[int, Any]]) -> Belief:
        """The belief that gives states these weights."""
        totals: dict[int, Any] = {}
        for state, weight in weighted:
            member = self.member(state)
            totals[member] = totals[member] + weight if member in totals else weight
        states = sorted(totals)
        return tuple(zip(states, _lowest_terms([totals[state] for state in states]), strict=True))

    def number(self, belief: Belief) -> int:
        """A belief's number, adding it if it is new."""
        if self._is_public:
            return belief[0][0]
        number = self._numbers.setdefault(belief, len(self._beliefs))
        if number == len(self._beliefs):
            self._beliefs.append(belief)
            self._check_growth(belief)
        return number

    def _check_growth(self, belief: Belief) -> None:
        game, limit = self.steps.game, self.steps.limits.max_positions
        hidden = ", ".join(game.hidden or ())
        if len(self._beliefs) > (most := limit or MOST_BELIEFS):
            raise TooLarge(
                f"{game.source}: In {game.name} there are more than {int(most):,} different beliefs about {hidden}. "
                "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
            )
        states, total = tuple([state for state, _ in belief]), sum(weight for _, weight in belief)
        is_formula = isinstance(total, Symbolic)
        length = len(str(total)) if is_formula else total.bit_length()
        longest, times = self._longest.get(states, (0, 0))
        if length > longest:
            self._longest[states] = length, times + 1
            if times > (_MOST_LENGTHENINGS_OF_FORMULAS if is_formula else _MOST_LENGTHENINGS) and limit is None:
                raise TooLarge(
                    f"{game.source}: In {game.name} the beliefs about {hidden} grow for ever: play keeps coming back "
                    "to the same positions with new odds between them. Limit the rounds in the position."
                )


def _lowest_terms(weights: list[Any]) -> list[Any]:
    if any(isinstance(weight, Symbolic) for weight in weights):
        weights = [Fraction(1) * weight / weights[0] for weight in weights]
        if any(isinstance(weight, Symbolic) for weight in weights):
            return weights
    scale = math.lcm(*[weight.denominator for weight in weights])
    whole = [weight.numerator * (scale // weight.denominator) for weight in weights]
    common = math.gcd(*whole)
    return [weight // common for weight in whole]
