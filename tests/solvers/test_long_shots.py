"""Small chances keep their digits in a bounded solution, and tell moves apart."""

import math
from fractions import Fraction

import pytest
from command_line import zermelo
from insides import NO_EXACT_WORK, tuned

from zermelo import game, solve

LONG_SHOT = """
import math
from zermelo import game
@game
def shot(t, left=None):
    if left is None:
        return t.again(t.choose((100, 99)))
    return t.win() if not left else t.again(left - 1) if t.flip(math.exp(-1)) else t.lose()
"""


@game(players=lambda seats: seats)
def shot(t, left=None, *, seats, by=0, result="win", passes=False, order=1):
    """The chooser picks how many hurdles lie before `result` for the first player."""
    if left is None:
        left = t.choose((100, 99)[::order], by=by)
        return t.pass_turn(left) if passes else t.again(left)
    if left and t.flip(math.exp(-1)):
        return t.again(left - 1)
    return t.win() if (result == "win") ^ bool(left) ^ passes else t.lose()


@pytest.mark.filterwarnings("ignore:.*never moves")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("result", ["win", "lose"])
@pytest.mark.parametrize(("seats", "by", "passes"), [(1, 0, False), (2, 0, False), (2, 1, False), (2, 0, True)])
def test_the_better_long_shot_is_played_and_keeps_its_digits(seats, by, passes, result, order):
    solution = solve(shot(seats=seats, by=by, result=result, passes=passes, order=order))
    best = 99 if (result == "win") == (by == 0) else 100
    assert (solution.exact, solution.best, solution.move) == (False, (best,), best)
    assert getattr(solution, result) == pytest.approx(math.exp(-best), rel=1e-9, abs=0)
    assert result == "lose" or solution.value == pytest.approx(math.exp(-best), rel=1e-9, abs=0)
    assert solution.verify()


def test_the_command_prints_the_digits(tmp_path):
    (file := tmp_path / "shot.py").write_text(LONG_SHOT)
    out = zermelo("solve", file).out
    assert out.count(f"{math.exp(-99):.9e}") == 2
    assert f"{math.exp(-100):.9e}" in out
    assert "about 0" not in out


@pytest.mark.parametrize("goal", [40, 300])
def test_a_small_chance_on_cycles(goal):
    @game
    def ruin(t, purse=1):
        if purse in (0, goal):
            return t.win() if purse else t.lose()
        return t.again(purse + 1 if t.flip(t.choose((0.2, 0.25))) else purse - 1)

    solution = tuned(ruin, NO_EXACT_WORK)
    assert solution.win == pytest.approx(float(Fraction(2, 3**goal - 1)), rel=1e-9, abs=0)
    assert set(solution.policy()["move"]) == {0.25}
