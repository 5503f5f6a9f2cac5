"""Solve a game in each of the ways that must give the same answer."""

import math
from fractions import Fraction
from typing import NamedTuple

import pytest

from zermelo import solve


class Mode(NamedTuple):
    exact: bool
    compile: bool
    order: int  # 1 or -1: rules that take it list their options forwards or backwards

    def solve(self, game, **request):
        game = game(order=self.order) if "order" in game.parameters else game
        solution = solve(game, **{"exact": self.exact, "compile": self.compile} | request)
        assert solution.engine == ("compiled" if self.compile else "plain")
        return solution

    def about(self, truth):
        """What an answer must equal."""
        if self.exact or not math.isfinite(truth):
            return _Exactly(truth)
        return pytest.approx(float(truth), rel=1e-9, abs=1e-9)


class _Exactly(NamedTuple):
    truth: object

    def __eq__(self, answer):
        return answer == self.truth and (type(answer) is Fraction or math.isinf(answer))


MODES = [Mode(exact, compile, order) for compile in (False, True) for exact in (True, False) for order in (1, -1)]


def name_of(mode):
    return "-".join(names[index] for names, index in zip(_NAMES, (*mode[:2], mode.order > 0), strict=True))


_NAMES = ("bounded", "exact"), ("plain", "compiled"), ("backwards", "forwards")
in_every_mode = pytest.mark.parametrize("mode", MODES, ids=name_of)
in_every_mode_forwards = pytest.mark.parametrize("mode", MODES[::2], ids=name_of)
