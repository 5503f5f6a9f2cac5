"""What follows a move that a fixed strategy never plays."""

from fractions import Fraction as F

import pytest
import sympy

from zermelo import Unsupported, game, solve, symbol


def first(decision):
    return decision.options[0]


@game(players=2)
def race(t, left=9, *, p=1):
    """Seat 0 takes 1 or 2 and seat 1 then 1 or 3, which counts with chance p. The last to take wins."""
    left -= t.choose((1, 2))
    if left <= 0:
        return t.win()
    taken = t.choose((1, 3), by=1)
    left -= taken if t.flip(p) else 0
    return t.lose() if left <= 0 else t.again(left)


def by_recursion(left, taken, p):
    """The chance that seat 0 wins, taking this many now and 1 ever after."""
    left -= taken
    if left <= 0:
        return 1
    missed = by_recursion(left, 1, p)
    return min((p * by_recursion(left - reply, 1, p) if left > reply else 0) + (1 - p) * missed for reply in (1, 3))


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("left", range(1, 8))
def test_the_other_player_replies_best(left, exact):
    moves = solve(race(left=left, p=F(2, 3)), strategies={0: first}, exact=exact).moves
    assert moves == pytest.approx({taken: by_recursion(left, taken, F(2, 3)) for taken in (1, 2)}, abs=1e-9)


def test_so_they_do_for_every_value_of_a_symbol():
    p = symbol("p")
    formula = solve(race(left=6, p=p), strategies={0: first}).moves[2]
    for value in (sympy.Rational(1, 10), sympy.Rational(1, 2), sympy.Rational(9, 10)):
        assert formula.subs(p, value) == by_recursion(6, 2, value)


def test_the_winner_hurries_there():
    reply = solve(race(left=5), strategies={0: first}).after(2)
    assert (reply.best, reply.move) == ((1, 3), 3)


def test_a_tally_is_minimised_there():
    reply = solve(race(left=12), strategies={0: first}, minimize="steps").after(2)
    assert (reply.best, reply.value) == ((3,), 3)


def test_a_decision_with_secrets_is_refused_there():
    @game(players=2)
    def bluff(t):
        high = t.flip()
        if t.choose(("fold", "bet")) == "fold":
            return t.end(-1)
        return t.end(1 if t.choose(("fold", "call"), by=1, seeing=None) == "fold" else 2 if high else -2)

    with pytest.raises(Unsupported, match="never plays"):
        _ = solve(bluff, strategies={0: first}).after(True, "bet").moves


def test_a_chooser_who_cannot_see_the_move_plays_on_as_before():
    @game(players=2)
    def hands(t):
        mine, theirs = t.choose("rps"), t.choose("rps", by=1, seeing=None)
        return t.draw() if mine == theirs else t.win() if mine + theirs in ("rs", "sp", "pr") else t.lose()

    solution = solve(hands, strategies={0: first})
    assert solution.moves == {"r": 0, "p": F(1, 2), "s": 1}
    assert solution.after("s").moves == solution.after("r").moves


def test_ties_are_judged_there():
    @game(players=2)
    def ultimatum(t):
        kept = t.choose((1, 2, 3))
        return t.end(kept, 3 - kept) if t.choose((True, False), by=1) else t.end(0, 0)

    solution = solve(ultimatum, strategies={0: first})
    assert [solution.after(kept).ties_matter for kept in (1, 2, 3)] == [False, False, True]
