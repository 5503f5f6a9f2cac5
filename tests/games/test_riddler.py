"""The chess match and beer pong, against values that were computed independently."""

import math
from fractions import Fraction as F
from statistics import NormalDist

import pytest

from zermelo import simulate, smallest, solve, sweep
from zermelo.games import beer_pong, chess_match

ONE_GAME = chess_match(games=1)


def test_twelve_games_are_the_twelfth_power_of_one():
    match, margin = solve(chess_match), solve(ONE_GAME).distribution("margin").repeated(12)
    assert match.win == margin.above(0) == F(5322843587061, 10240000000000)
    assert match.distribution("margin") == margin
    assert (margin[0], margin.below(0)) == (match.draw, match.lose)


def test_the_normal_approximation_misleads():
    one = solve(ONE_GAME)
    mean, variance = one.distribution("margin").mean, one.variance("margin")
    assert (mean, variance) == (F("0.05"), F("0.3475"))
    assert round(NormalDist().cdf(mean * math.sqrt(12 / variance)), 3) == 0.616
    assert round(NormalDist().inv_cdf(0.75) ** 2 * variance / mean**2) == 63


@pytest.mark.parametrize(("chance", "games"), [("0.75", 82), ("0.9", 248), ("0.99", 773)])
def test_the_shortest_matches(chance, games):
    assert smallest(chess_match, "games", lambda match: match.win >= float(chance)) == games
    margin = solve(ONE_GAME).distribution("margin")
    assert margin.repeated(games - 1).above(0) < F(chance) <= margin.repeated(games).above(0)


def test_five_thousand_games_exactly():
    games = 5000
    margin = solve(ONE_GAME).distribution("margin").repeated(games)
    level, term = 0, 13**games  # the ways to a level match with no wins, in twentieths
    for wins in range(games // 2 + 1):
        level += term
        term = term * (games - 2 * wins) * (games - 2 * wins - 1) * 4 * 3 // ((wins + 1) ** 2 * 13**2)
    assert margin[0] == F(level, 20**games)
    assert margin.above(0) + margin[0] + margin.below(0) == 1 and margin.mean == 250


def test_the_beer_pong_table():
    table = sweep(beer_pong, ["rounds", "throws"], {"cups": [2, 3, 5, 10]})
    assert table["rounds"][:3] == [F(12, 5), F(1485, 356), F(7182252125, 883999816)]
    assert float(table["rounds"][3]) == pytest.approx(19.031849621907917, abs=1e-13)
    assert table["throws"] == [6, F(33, 2), F(685, 12), F(36905, 126)]
    assert table["throws"] == [n * n * sum(F(1, k) for k in range(1, n + 1)) for n in table["cups"]]


def test_throws_follow_the_coupon_collectors_law():
    throws = solve(beer_pong(cups=3)).distribution("throws", upto=20)
    for count in range(21):
        done = sum((-1) ** k * math.comb(3, k) * (1 - F(k, 9)) ** count for k in range(4))
        assert throws.below(count + 1) == done


def test_simulated_beer_pong():
    played = simulate(beer_pong(cups=3), 2000, seed=1)
    assert played.expected("rounds").mean == pytest.approx(1485 / 356, rel=0.06)
    assert played.expected("throws").mean == pytest.approx(33 / 2, rel=0.06)
