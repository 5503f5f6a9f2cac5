"""The catalogue's answers against values that were worked out elsewhere."""

from fractions import Fraction

import pytest

from zermelo import games, solve
from zermelo.rules.strategies import at_random


def harmonic(n):
    return sum(Fraction(1, k) for k in range(1, n + 1))


def test_chess_match_of_twelve_games():
    assert solve(games.chess_match).win == Fraction(5322843587061, 10240000000000)


def test_one_game_of_chess_has_the_stated_mean_and_variance():
    one = solve(games.chess_match(games=1))
    assert (one.expected("margin"), one.variance("margin")) == (Fraction("0.05"), Fraction("0.3475"))


def test_chess_match_agrees_with_a_power_of_one_game():
    margins = {0: Fraction(1)}
    for _ in range(12):
        before, margins = margins, {}
        for margin, chance in before.items():
            for change, p in ((1, "0.2"), (0, "0.65"), (-1, "0.15")):
                margins[margin + change] = margins.get(margin + change, 0) + chance * Fraction(p)
    match = solve(games.chess_match)
    assert match.draw == margins[0]
    assert match.lose == sum(chance for margin, chance in margins.items() if margin < 0)


@pytest.mark.parametrize(
    ("cups", "rounds", "throws"),
    [(2, "12/5", "6"), (3, "1485/356", "33/2"), (5, "7182252125/883999816", "685/12")],
)
def test_beer_pong(cups, rounds, throws):
    solution = solve(games.beer_pong(cups=cups))
    assert (solution.expected("rounds"), solution.expected("throws")) == (Fraction(rounds), Fraction(throws))


def test_beer_pong_with_ten_cups():
    solution = solve(games.beer_pong(cups=10))
    assert float(solution.expected("rounds")) == pytest.approx(19.031849621907917, rel=1e-15)
    assert solution.expected("throws") == Fraction(36905, 126)


@pytest.mark.parametrize("cups", range(1, 9))
def test_beer_pong_throws_are_those_of_a_coupon_collector(cups):
    assert solve(games.beer_pong(cups=cups)).expected("throws") == cups**2 * harmonic(cups)


def test_aiming_for_few_throws_and_for_few_rounds_are_different_strategies():
    few_throws = solve(games.beer_pong_aim(cups=3))
    few_rounds = solve(games.beer_pong_aim(cups=3), minimize="rounds")
    assert (few_throws.value, few_throws.expected("rounds")) == (Fraction(55, 6), Fraction(153, 83))
    assert few_rounds.value == Fraction(465, 266)
    assert few_rounds.expected("throws") > few_throws.value


def test_beer_pong_without_aim_is_plain_beer_pong():
    solution = solve(games.beer_pong_aim(cups=3, aim=0, miss=0))
    assert (solution.value, solution.expected("rounds")) == (Fraction(33, 2), Fraction(1485, 356))


def test_pig_to_ten():
    assert solve(games.pig(goal=10)).win == Fraction(7776, 10961)


def test_beer_pong_with_aiming_compiles_whole(monkeypatch):
    monkeypatch.setattr("zermelo.model.compiled.model.CompiledModel.redo", lambda *_: pytest.fail("redone"))
    assert solve(games.beer_pong_aim(cups=3), compile=True).value == Fraction(55, 6)


def test_pig_to_a_hundred_is_compiled_and_bounded():
    solution = solve(games.pig)
    assert (solution.engine, solution.exact) == ("compiled", False)
    assert solution.error_bound <= 1e-9
    assert solution.win == pytest.approx(0.5305927252737, abs=solution.error_bound + 1e-12)


def test_solitaire_pig():
    assert float(solve(games.solitaire_pig).value) == pytest.approx(12.545232351955, rel=1e-9)


@pytest.mark.parametrize("width", [4, 5])
def test_connect_four_on_four_rows_is_a_draw(width):
    solution = solve(games.connect_four(width=width, height=4))
    assert (solution.draw, solution.remoteness) == (1, 4 * width)


def test_tic_tac_toe_is_a_draw():
    assert solve(games.tic_tac_toe).draw == 1


def test_tic_tac_toe_at_random():
    solution = solve(games.tic_tac_toe, strategies={0: at_random, 1: at_random})
    assert (solution.win, solution.lose, solution.draw) == (Fraction(737, 1260), Fraction(121, 420), Fraction(8, 63))


def test_craps():
    solution = solve(games.craps)
    assert (solution.win, solution.expected("rolls")) == (Fraction(244, 495), Fraction(557, 165))


def test_tennis():
    assert solve(games.tennis_game(p=2 / 3)).win == Fraction(208, 243)
    assert float(solve(games.tennis_set(p=0.55)).win) == pytest.approx(0.815042, abs=5e-7)


@pytest.mark.parametrize(("size", "steps"), [(21, 117.642734773), (41, 471.264653654)])
def test_grid_walk(size, steps):
    assert float(solve(games.grid_walk(size=size)).expected("steps")) == pytest.approx(steps, rel=1.1e-9)
