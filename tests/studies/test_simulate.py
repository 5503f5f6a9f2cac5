"""Simulation, against published values and solutions."""

import math
from fractions import Fraction as F

import pytest

from zermelo import RulesError, SettingError, TooLarge, Unsupported, game, impartial, simulate, solve
from zermelo.games import beer_pong_aim, code_set, craps, monty_hall, pig, tic_tac_toe, truel


def near(estimate, truth):
    """Within twice the interval's reach, about four standard errors, so that no seed is special."""
    reach = estimate.high - estimate.low
    assert abs(estimate.mean - truth) <= reach < 0.3 * max(1, abs(truth))


def at_random(decision):
    return dict.fromkeys(decision.options, 1)


@pytest.mark.parametrize(
    ("played", "win"),
    [(craps, F(244, 495)), (pig(goal=10), F(7776, 10961)), (monty_hall, F(2, 3)), (code_set(level=3), F(4, 5))],
)
def test_the_solved_strategy_wins_as_often_as_published(played, win):
    near(simulate(played, 4000, seed=1).win, win)


def test_three_players():
    for estimate, truth in zip(simulate(truel, 4000, seed=1).payoffs, (F(25, 63), F(8, 21), F(2, 9)), strict=True):
        near(estimate, truth)


def test_objectives():
    near(simulate(beer_pong_aim(cups=3), 2000, seed=1).value, F(55, 6))
    near(simulate(beer_pong_aim(cups=3), 2000, seed=1, minimize="rounds").value, F(465, 266))


def test_given_strategies():
    played = simulate(tic_tac_toe, 3000, seed=1, strategies={0: at_random, 1: at_random})
    for estimate, truth in ((played.win, F(737, 1260)), (played.lose, F(121, 420)), (played.draw, F(8, 63))):
        near(estimate, truth)
    near(played.value, F(737, 1260) + F(4, 63))


def test_conditions_and_players_agree_with_the_solution():
    strategies = {1: lambda decision: "hold"}
    played, solved = (
        simulate(pig(goal=12), 4000, seed=1, strategies=strategies),
        solve(pig(goal=12), strategies=strategies),
    )
    for arguments in ({}, {"given": "lose"}, {"player": 1}, {"given": "win", "player": 0}):
        for name in ("steps", "payoff"):
            near(played.expected(name, **arguments), solved.expected(name, **arguments))
    near(played.variance("steps"), solved.variance("steps"))


def test_scores_follow_the_seats():
    @game(players=2)
    def tolls(t, left=3):
        t.score(t.roll(4), left)
        return t.pass_turn(left - 1) if left > 1 else t.end()

    played = simulate(tolls, 2000, seed=1)
    near(played.value, 7)
    near(played.payoffs[1], 6.5)
    with pytest.raises(Unsupported, match="ends in payoffs"):
        _ = played.win


def test_play_speaks_of_the_real_position_under_a_symmetry():
    @game(canonical=lambda x: abs(x), minimize="steps")
    def homeward(t, x=0):
        if x == 0:
            return t.again(t.chance((-4, 4)))
        x = max(-4, min(4, x + t.choose((-1, 1))))
        return t.again(x) if x else t.end()

    assert simulate(homeward, 200, seed=1).expected("steps").mean == 5


def test_impartial_games_and_sums():
    @impartial
    def pile(coins=6):
        yield from range(max(0, coins - 3), coins)

    assert simulate(pile, 3).win.low == 1
    assert simulate(2 * pile, 3).win.high == 0
    assert simulate(pile + pile(coins=3), 50, seed=1, strategies={1: at_random}).win.mean == 1


def test_no_solve_is_needed_where_nobody_is_free():
    @game
    def drift(t, x=0):
        t.choose(["forced"])
        return t.end(x) if t.flip(0.1) else t.again(x + t.roll(10**4))

    near(simulate(drift, 3000, seed=1, max_positions=1).value, 9 * 5000.5)


def test_the_solvers_refusal_comes_through_whole():
    with pytest.raises(TooLarge, match="more than 5 positions") as raised:
        simulate(pig, 10, max_positions=5)
    assert "events so far" not in str(raised.value)


def test_a_seed_repeats_the_games():
    first = simulate(craps, 300)
    assert simulate(craps, 300, seed=first.seed).expected("rolls") == first.expected("rolls")
    assert simulate(craps, 300, seed=1).expected("rolls") != simulate(craps, 300, seed=2).expected("rolls")


@game
def coin(t, *, p):
    if t.flip(p):
        t.count("jackpots")
        return t.win()
    return t.lose()


def test_no_successes_still_leaves_room():
    played = simulate(coin(p=1e-9), 1000, seed=1)
    assert (played.win.mean, played.win.low, played.lose.high) == (0, 0, 1)
    assert played.win.high == pytest.approx(1 - 0.025 ** (1 / 1000))
    assert 1e-9 in played.win and 1 - 1e-9 in played.lose and 1e-9 in played.expected("jackpots")
    assert simulate(craps, 1, seed=1).expected("rolls").high == math.inf


@pytest.mark.parametrize("p", [0.02, 0.5])
def test_intervals_hold_about_95_times_in_100(p):
    runs = [simulate(coin(p=p), 100, seed=seed) for seed in range(200)]
    assert sum(p in run.win for run in runs) >= 184
    assert sum(p in run.expected("jackpots") for run in runs) >= 184


def test_games_that_are_cut_off_are_reported_and_bias_nothing():
    with pytest.warns(UserWarning, match="cut off after 2 steps"):
        played = simulate(craps, 2000, seed=1, max_steps=2)
    assert 800 < played.cut_off < 1100 and "cut off" in repr(played)
    assert F(244, 495) in played.win and F(244, 495) in played.value and 0 in played.endless
    with pytest.raises(Unsupported, match="would be biased"):
        played.expected("rolls")


def test_a_game_of_exactly_the_limit_is_not_cut_off():
    @game
    def countdown(t, left=5):
        return t.again(left - 1) if left else t.win()

    assert simulate(countdown, 1, max_steps=5).expected("steps").mean == 5


def test_endless_games_do_not_hang(monkeypatch):
    @game
    def trap(t, caught=False, *, rattles=False):
        if caught and rattles:
            t.flip()
        return t.again(True) if caught or t.flip() else t.win()

    with pytest.warns(UserWarning, match="cut off"):
        assert 1 / 2 in simulate(trap, 2000, seed=1).endless
    monkeypatch.setattr("zermelo.studies.simulate.MAX_STEPS", 50)
    with pytest.raises(TooLarge, match="max_steps="):
        simulate(trap(rattles=True), 2000, seed=1)


def test_wrong_rules_are_refused():
    @game
    def mixed(t):
        return t.win() if t.flip() else t.end(1)

    @game
    def spinning(t):
        while True:
            t.flip()

    with pytest.raises(RulesError, match="mixes results"):
        simulate(mixed, 100, seed=1)
    with pytest.warns(UserWarning, match="cut off"):
        simulate(spinning, 1, max_steps=2_000)


@pytest.mark.parametrize(
    "arguments",
    [{"n": 0}, {"n": 2.5}, {"n": "9"}, {"seed": "x"}, {"max_steps": 0}, {"strategies": {3: min}}, {"executor": 4}],
)
def test_bad_arguments(arguments):
    with pytest.raises(SettingError):
        simulate(craps, **{"n": 10} | arguments)
