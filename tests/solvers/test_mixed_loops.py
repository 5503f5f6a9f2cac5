"""Moves made at once in the loops of one step, whose ways are merged."""

from fractions import Fraction as F

import pytest
from with_secrets import goofspiel

from zermelo import TooLarge, ZermeloError, game, simulate, solve
from zermelo.model.points.public import MergedGame
from zermelo.rules.strategies import at_random
from zermelo.verify.merges import check_plays_alike


def duel(t):
    """Played until the fingers differ; then 1 against 2 pays 1, and 2 against 1 pays 3."""
    while True:
        a, b = t.simultaneous((1, 2), (1, 2))
        t.count("throws")
        if a != b:
            return 1 if a == 1 else 3
        if t.flip():
            return 0


@game(players=2)
def duels(t, left=2):
    t.score(duel(t))
    return t.again(left - 1) if left > 1 else t.end(0)


@game(players=2)
def duel_by_steps(t):
    a, b = t.simultaneous((1, 2), (1, 2))
    t.count("throws")
    return t.end(1 if a == 1 else 3) if a != b else t.end(0) if t.flip() else t.again()


def test_a_loop_without_bound_in_a_helper():
    solution, one = solve(duels), solve(duel_by_steps)
    assert solution.value == pytest.approx(2 * one.value, abs=1e-8)
    assert solution.expected("throws") == pytest.approx(2 * one.expected("throws"), abs=1e-6)
    assert solution.expected("steps") == pytest.approx(2)
    assert solution.after(1, 1, False, 2).expected("steps") == pytest.approx(2)
    assert solution.at(left=1).value == pytest.approx(one.value, abs=1e-8)
    assert "seeded plays" in str(solution.verify())
    assert simulate(duels, 2000, seed=1).value.mean == pytest.approx(solution.value, abs=0.2)


@game(players=2)
def whole_goofspiel(t, *, n=4):
    mine, theirs, prizes = (list(range(1, n + 1)) for _ in range(3))
    while prizes:
        prizes.remove(prize := t.chance(prizes))
        a, b = t.simultaneous(mine, theirs)
        mine.remove(a)
        theirs.remove(b)
        t.score(prize * ((a > b) - (a < b)))
    return t.end(0)


def test_a_whole_game_in_one_step():
    solution = solve(whole_goofspiel)
    assert solution.positions < 2000 and solution.value == 0
    assert solution.after(3).mix[1] == F(1127175, 4194439)
    assert solve(whole_goofspiel, strategies={1: at_random}).value == solve(goofspiel, strategies={1: at_random}).value


def test_a_variable_that_grows_for_ever_is_named():
    @game(players=2)
    def growing(t):
        throws = 1
        while len(set(t.simultaneous("HT", "HT"))) == 1:
            throws += 1
        return t.end(throws)

    with pytest.raises(TooLarge, match="with throws=3"):
        solve(growing)


def test_the_check_notices_points_that_play_otherwise():
    check_plays_alike(whole_goofspiel, MergedGame(whole_goofspiel), (), 3)
    with pytest.raises(ZermeloError, match="plays differently"):
        check_plays_alike(whole_goofspiel, MergedGame(whole_goofspiel(n=3)), (), 3)
