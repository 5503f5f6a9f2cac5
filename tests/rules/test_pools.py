"""t.flips, t.deal, highest= and lowest=, against listing every order."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import comb

import pytest
import sympy

from zermelo import RulesError, TooLarge, game, solve, symbol


def outcomes(draw):
    return solve(game(lambda t: (draw(t), t.end())[1])).outcomes


def shares(items):
    counts = Counter(items)
    return {item: Fraction(count, counts.total()) for item, count in sorted(counts.items())}


@pytest.mark.parametrize(("n", "sides", "kept"), [(4, 6, 3), (5, 3, 1), (3, 4, 3), (2, 5, 3), (4, 1, 2), (3, 3, 0)])
def test_kept_dice(n, sides, kept):
    rolls = [tuple(sorted(roll)) for roll in product(range(1, sides + 1), repeat=n)]
    assert outcomes(lambda t: t.dice(n, sides=sides, lowest=kept)) == shares(roll[:kept] for roll in rolls)
    assert outcomes(lambda t: t.dice(n, sides=sides, highest=kept)) == shares(
        roll[max(0, n - kept) :] for roll in rolls
    )


def test_the_highest_three_of_twelve():
    assert solve(game(lambda t: t.end(sum(t.dice(12, sides=12, highest=3))))).value == Fraction(
        15790497185641, 495338913792
    )


@pytest.mark.parametrize("n", range(7))
def test_hands(n):
    expected = shares(tuple(sorted(hand)) for hand in permutations("KAAQKA", n))
    assert list(outcomes(lambda t: t.deal("KAAQKA", n)).items()) == list(expected.items())
    assert outcomes(lambda t: t.deal({"Q": 1, "A": 3, "J": 0, "K": 2}, n)) == expected


def test_a_hand_may_be_named_in_any_order_and_may_mix_types():
    solution = solve(game(lambda t: t.end(t.deal([10, "J", 2, "A"], 2).count(10))))
    assert (solution.after(("J", 10)).value, solution.value) == (1, Fraction(1, 2))


@pytest.mark.parametrize(("n", "p"), [(0, 0.5), (5, 0.3), (4, 0), (4, 1)])
def test_flips(n, p):
    chance = Fraction(str(p))
    expected = {k: comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in range(n + 1)}
    assert outcomes(lambda t: t.flips(n, p)) == {k: each for k, each in expected.items() if each}


def test_flips_with_a_symbol():
    @game
    def heads(t, *, p):
        return t.end(t.flips(3, p) ** 2)

    p = symbol("p")
    assert sympy.expand(solve(heads(p=p)).value) == 6 * p**2 + 3 * p


def test_the_verbs_compile():
    @game
    def rules(t, n=3):
        t.score(sum(t.deal({1: n, 2: 2}, 2)) + sum(t.deal(range(n + 2), 1)) + t.dice(n + 1, lowest=1)[0])
        return t.again(t.flips(n, 0.4)) if n else t.end()

    assert solve(rules, compile=True).value == solve(rules, compile=False).value


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda t: t.deal("AB", 3), RulesError, "cannot draw 3 from 2"),
        (lambda t: t.deal({"A": 0.5}, 1), RulesError, "whole number"),
        (lambda t: t.deal([[1], [2]], 1), RulesError, "numbers, text or tuples"),
        (lambda t: t.deal(range(52), 13), TooLarge, "1,000,000 outcomes"),
        (lambda t: t.flips(3, 2), RulesError, "t.flips must lie between"),
        (lambda t: t.flips(-1), RulesError, "at least 0"),
        (lambda t: t.flips(500_000), TooLarge, "too long"),
        (lambda t: t.dice(3, highest=1, lowest=1), RulesError, "not both"),
    ],
)
def test_refusals(draw, error, message):
    with pytest.raises(error, match=message):
        outcomes(draw)
