"""Sweeps and thresholds over a setting."""

import math
from fractions import Fraction as F

import numpy as np
import pandas
import pytest

from zermelo import RulesError, SettingError, TooLarge, Unsupported, game, impartial, smallest, solve, sweep
from zermelo.games import beer_pong, chess_match, pig, tennis_game


def test_a_row_for_each_combination():
    table = sweep(chess_match, ["win", "margin"], {"games": range(3), "margin": (0, 1)})
    assert table == {
        "games": [0, 0, 1, 1, 2, 2],
        "margin_": [0, 1, 0, 1, 0, 1],
        "win": [0, 1, F(1, 5), F(17, 20), F(3, 10), F(313, 400)],
        "margin": [0, 0, F(1, 20), F(1, 20), F(1, 10), F(1, 10)],
    }
    assert pandas.DataFrame(table).shape == (6, 4)
    assert repr(table) == "<Sweep of chess_match: 6 rows of games, margin_, win, margin>"
    assert "<table" in table._repr_html_()


def test_fields_and_parameters_together_agree_with_single_solves():
    table = sweep(pig, ["win", "move", "positions"], {"pot": [2, 5], "goal": np.array([6, 8])})
    assert all(type(goal) is int for goal in table["goal"])
    for pot, goal, *answers in zip(*table.values(), strict=True):
        alone = solve(pig(pot=pot, goal=goal))
        assert answers == [alone.win, alone.move, alone.positions]


def test_starts_share_one_graph():
    runs = []

    @game
    def countdown(t, left=0):
        runs.append(left)
        return t.again(left - 1) if left else t.end()

    assert sweep(countdown, "steps", {"left": range(300)})["steps"] == list(range(300))
    assert len(runs) < 5_000  # a graph for each would take 45,000
    runs.clear()
    assert smallest(countdown, "left", lambda s: s.expected("steps") >= 300) == 300
    assert len(runs) < 5_000


def test_a_strategy_that_reads_the_start_sees_its_own_row():
    @game
    def echo(t, number=0):
        return t.end(t.choose(range(5)))

    strategies = {0: lambda decision: decision.settings.number}
    assert sweep(echo, "value", {"number": range(5)}, strategies=strategies)["value"] == [0, 1, 2, 3, 4]


def test_a_tally_that_some_rows_never_count_is_0_there():
    def bonus(t):
        t.count("bonuses")

    @game
    def lucky(t, *, level=0):
        if level:
            bonus(t)
        return t.end()

    assert sweep(lucky, ["bonuses"], {"level": [0, 1]})["bonuses"] == [0, 1]
    with pytest.raises(SettingError, match="Did you mean 'bonuses'"):
        sweep(lucky, ["bonus"], {"level": [0, 1]})


def test_functions_as_questions_and_options_of_solve():
    table = sweep(tennis_game, {"spread": lambda s: s.variance("points"), "w": "win"}, {"p": [1]}, exact=False)
    assert table == {"p": [1], "spread": [pytest.approx(0, abs=1e-9)], "w": [pytest.approx(1)]}
    assert type(table["w"][0]) is float


@game
def brittle(t, size=1):
    if size == 7:
        return t.chance([])
    return t.end(size)


@pytest.mark.parametrize(
    ("ask", "over", "error", "message"),
    [
        ("value", {"size": [7]}, RulesError, "With size=7: "),
        ("value", {"sise": [1]}, SettingError, "Did you mean 'size'"),
        ("value", {"size": 3}, SettingError, "list of values"),
        ("value", ["size"], SettingError, "dict from setting"),
        ([], {"size": [1]}, SettingError, "ask lists"),
        ("win", {"size": [1]}, Unsupported, "ends in payoffs"),
        ("value", {"size": range(10**12)}, TooLarge, "1,000,000 rows"),
    ],
)
def test_refusals(ask, over, error, message):
    with pytest.raises(error, match=message):
        sweep(brittle, ask, over)


def test_impartial_games():
    @impartial
    def pile(coins=0):
        yield from range(max(0, coins - 3), coins)

    assert sweep(pile, ["grundy"], {"coins": range(9)})["grundy"] == [0, 1, 2, 3, 0, 1, 2, 3, 0]
    assert smallest(pile, "coins", lambda s: s.lose == 1, start=5) == 8


def test_smallest_assumes_no_monotonicity_and_stop_is_inclusive():
    @game
    def blip(t, n=0):
        return t.win() if n in (37, 1000, 1001) else t.lose()

    def wins(solution):
        return solution.win == 1

    assert smallest(blip, "n", wins) == smallest(blip, "n", wins, stop=37) == 37
    assert smallest(blip, "n", wins, stop=36) is None
    assert smallest(blip, "n", wins, start=38) == 1000
    assert smallest(blip, "n", wins, start=1002) is None


def test_smallest_over_a_parameter():
    assert smallest(beer_pong, "cups", lambda s: s.expected("throws") > 100) == 7  # 49 (1 + ... + 1/7) is 127.05


def test_a_setting_past_the_answer_cannot_hide_it():
    @game
    def cliff(t, n=1):
        return t.end(n) if n < 6 else t.again(n + 1)

    assert smallest(brittle, "size", lambda s: s.value >= 6) == 6
    assert smallest(cliff, "n", lambda s: s.value == 5, compile=False) == 5
    with pytest.raises(RulesError, match="With size=7: "):
        smallest(brittle, "size", lambda s: s.value >= 8)


@game
def tenths(t, n=1, *, nudge=0):
    return t.win() if t.flip(min(1, F(n, 10) + nudge)) else t.lose()


@pytest.mark.parametrize("exact", [None, False])
@pytest.mark.parametrize(
    ("until", "least"),
    [
        (lambda s: s.win >= 0.9, 9),  # the float 0.9 is above nine tenths
        (lambda s: s.win > 0.3, 4),  # and 0.3 is below three
        (lambda s: s.win == 0.7, 7),
        (lambda s: F(9, 10) <= s.win, 9),
        (lambda s: s.win - s.lose >= 0.2, 6),
        (lambda s: 100 * s.win + 0.1 > 30.1, 4),
        (lambda s: abs(-s.payoffs[0]) ** 2 >= 0.81, 9),
        (lambda s: not s.lose, 10),
        (lambda s: float(s.win) >= 0.9, 9),
        (lambda s: math.log(s.win) >= 0, 10),
        (lambda s: round(s.win, 1) >= F(1, 2), 5),
        (lambda s: s.win.denominator == 2, 5),
        (lambda s: s.at().distribution("payoff").above(0) >= 0.9, 9),
        (lambda s: s.distribution("payoff")[1] >= 0.9, 9),
        (lambda s: s.outcomes[True] >= 0.9, 9),
        (lambda s: s.positions == 1 and s.win >= 0.9, 9),
    ],
)
def test_a_threshold_means_what_was_typed(until, least, exact):
    assert smallest(tenths, "n", until, exact=exact) == least


def test_a_difference_finer_than_floats_is_decided_exactly():
    assert smallest(tenths(nudge=-F(1, 10**30)), "n", lambda s: s.win >= 0.5, exact=False) == 6
    assert smallest(tenths(nudge=F(1, 10**30)), "n", lambda s: s.win > 0.5, exact=False) == 5


def test_a_close_call_with_no_exact_answer_is_refused():
    @game
    def decay(t, n=1):
        return t.lose() if t.flip(math.exp(-n / 20)) else t.win()

    assert smallest(decay, "n", lambda s: s.win > 0.5) == 14
    with pytest.raises(Unsupported, match="With n=3: Floats cannot decide"):
        smallest(decay, "n", lambda s: s.lose <= math.exp(-3 / 20))


def test_a_fault_in_the_test_is_the_users_to_see():
    with pytest.raises(AttributeError, match="wins"):
        smallest(tenths, "n", lambda s: s.wins > 0, exact=False)
    with pytest.raises(SettingError, match="Did you mean 'games'"):
        smallest(chess_match, "game", lambda s: True)
