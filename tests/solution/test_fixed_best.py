"""`best` under a fixed strategy, and moves that are named in another order."""

import pytest

from zermelo import SettingError, game, solve, symbol
from zermelo.rules.strategies import at_random


@game
def pick(t):
    return t.end(t.choose((1, 9)))


def test_best_is_best_whatever_is_played():
    solution = solve(pick, strategies={0: lambda _: 1})
    assert (solution.best, solution.move, solution.value) == ((9,), 1, 1)
    assert solve(pick, strategies={0: lambda _: 9}, minimize="payoff").best == (1,)
    assert (solve(pick, strategies={0: at_random}).best, solve(pick, strategies={0: at_random}).move) == ((9,), None)


def test_best_is_the_choosers_own_and_keeps_secrets():
    @game(players=2)
    def guess(t):
        coin = t.flip(0.25)
        return t.lose() if t.choose((True, False), by=1, seeing=None) == coin else t.win()

    assert solve(guess, strategies={1: lambda _: True}).after(True).best == (False,)


def test_best_beside_a_symbol():
    @game
    def bet(t, *, p):
        return t.end(t.flip(p) if t.choose(("flip", "pass")) == "flip" else 0)

    solution = solve(bet(p=symbol("p")), strategies={0: lambda _: "pass"})
    assert (solution.best, solution.move) == (("flip",), "pass")


def test_a_move_in_another_order_is_pointed_to():
    solution = solve(game(lambda t: t.end(t.choose([(3, 5), (1, 7), (8,)])[0])))
    with pytest.raises(SettingError, match=r"Did you mean \(1, 7\), in that order"):
        solution.after((7, 1))
