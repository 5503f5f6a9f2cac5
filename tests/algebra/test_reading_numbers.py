"""A float means what its author meant, and no other float becomes a fraction."""

import math
import random
from collections import UserDict
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from zermelo import RulesError, game, solve
from zermelo.algebra.numbers import meant_by


@game
def toss(t, *, p=0.5):
    return t.win() if t.flip(p) else t.lose()


@game
def first_of(t, *, weights=()):
    return t.lose() if t.chance(range(len(weights)), weights) else t.win()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (0.2, "1/5"),
        (1 / 3, "1/3"),
        (1 - 0.9999, "1/10000"),
        (1 / 292201338, "1/292201338"),
        (0.1 + 0.2, "3/10"),
        (1 - 0.9 - 0.1, "0"),
        (1e-9, "1/1000000000"),
        (1 - 1e-12, "999999999999/1000000000000"),
        (0.5**200, f"1/{2**200}"),
        (0.5**20, f"1/{2**20}"),
        (0.5**40, f"1/{2**40}"),
        ((5 / 6) ** 4, "625/1296"),
        (1 - (35 / 36) ** 2, "71/1296"),
        (18 / 37, "18/37"),
        (0.1234567891, "0.1234567891"),
        (np.float64(0.7), "7/10"),
        (np.float32(0.7), "7/10"),
        (Decimal("0.1234567890123456789"), "0.1234567890123456789"),
        (Fraction(1, 3**50), f"1/{3**50}"),
        (True, "1"),
    ],
)
def test_a_number_means_what_its_author_meant(typed, meant):
    solution = solve(toss(p=typed))
    assert (solution.win, solution.exact) == (Fraction(meant), True)


def misread(pairs):
    return [(value, meant) for value, meant in pairs if meant_by(value) != meant]


def test_typed_fractions_and_what_they_leave():
    fractions = [(top, bottom) for bottom in range(2, 120) for top in range(1, bottom)]
    assert not misread((top / bottom, Fraction(top, bottom)) for top, bottom in fractions)
    assert not misread((1 - top / bottom, 1 - Fraction(top, bottom)) for top, bottom in fractions)


def test_sums_and_products_of_percentages():
    pairs = [(a, b) for a in range(1, 100) for b in range(1, 100)]
    assert not misread((a / 100 * (b / 100), Fraction(a * b, 10_000)) for a, b in pairs)
    assert not misread(((1 - a / 100) * (1 - b / 100), Fraction((100 - a) * (100 - b), 10_000)) for a, b in pairs)
    assert not misread((1 - a / 100 - b / 100, Fraction(100 - a - b, 100)) for a, b in pairs if a + b < 100)
    assert not misread((a / 100 / (a / 100 + b / 100), Fraction(a, a + b)) for a, b in pairs)


def test_a_float_that_has_drifted_is_read_rightly_or_not_at_all():
    pairs = [(a, b) for a in range(1, 1000, 7) for b in range(a, 1000, 11)]
    unread = misread(((1 - a / 1000) * (1 - b / 1000), Fraction((1000 - a) * (1000 - b), 10**6)) for a, b in pairs)
    assert len(unread) < len(pairs) / 20
    assert {meant_by(value) for value, _ in unread} <= {None}


@pytest.mark.parametrize("chance", [1 - math.exp(-1e-13), 1 - (1 - 1e-14), 1 - 1 / 292201338, np.float32(1 / math.e)])
def test_a_float_with_too_few_digits_left_gives_no_fraction(chance):
    assert not solve(toss(p=chance)).exact


def test_irrational_floats_never_become_fractions():
    rng = random.Random(1)
    values = [rng.random() * 10 ** rng.randint(-12, 4) for _ in range(1_500)]
    for n in range(1, 600):
        values += [math.exp(-n / 100), 1 - math.exp(-n / 100), math.log(1 + n), math.sin(n), n / math.pi]
        values += [1 / (1 + 10 ** (n / 400))] * bool(n % 400) + [n**-0.5] * (math.isqrt(n) ** 2 != n)
    assert [value for value in values if meant_by(value) is not None] == []


def test_an_irrational_chance_gives_a_bounded_answer():
    chance = math.exp(-0.05)
    for solution in (solve(toss(p=chance)), solve(first_of(weights=(chance, 1 - chance)))):
        assert not solution.exact
        assert type(solution.win) is float
        assert solution.win == pytest.approx(chance, abs=1e-15)


@pytest.mark.parametrize(
    ("weights", "first"),
    [
        ((0.1,) * 10, "1/10"),
        ((0.06, 0.94), "3/50"),
        ((1 / 3,) * 3, "1/3"),
        ((0.9, 0.1, 1 - 0.9 - 0.1), "9/10"),
        ((2, 0, 3), "2/5"),
        (np.array([2, 3]), "2/5"),
        ((1 - 1 / 292201338, 1 / 292201338), "292201337/292201338"),
    ],
)
def test_weights(weights, first):
    assert solve(first_of(weights=weights)).win == Fraction(first)


@pytest.mark.parametrize(
    "weights", [(0.5, 0.25), (0.333, 0.333, 0.333), (2.0, 3.0), (1.5, -0.5), (math.nan, 1), (0, 0), ("1", "2")]
)
def test_weights_that_are_refused(weights):
    with pytest.raises(RulesError):
        solve(first_of(weights=weights))


@pytest.mark.parametrize("chance", [1.000001, -1e-9, math.nan, math.inf, "0.5", None, [0.5]])
def test_chances_that_are_refused(chance):
    with pytest.raises(RulesError):
        solve(toss(p=chance))


@pytest.mark.parametrize("tries", [200, 1000])
def test_a_long_list_of_computed_chances_may_miss_1_by_more_rounding(tries):
    chances = [math.comb(tries, hits) * 0.3**hits * (1 - 0.3) ** (tries - hits) for hits in range(tries + 1)]
    solution = solve(game(lambda t: t.end(t.chance(range(tries + 1), chances))))
    assert not solution.exact
    assert solution.value == pytest.approx(0.3 * tries, rel=1e-9)
    with pytest.raises(RulesError, match="sum to"):
        solve(game(lambda t: t.end(t.chance(range(tries + 2), [*chances, 1e-10]))))


def test_no_kind_of_mapping_has_its_keys_taken_for_weights():
    with pytest.raises(RulesError, match="sequence of numbers"):
        solve(game(lambda t: t.end(t.chance((1, 2), UserDict({1: 0.8, 2: 0.2})))))


@pytest.mark.parametrize("bits", range(50, 58))
def test_a_tiny_chance_is_worked_out_exactly_or_else_its_two_readings_are_named(bits):
    @game
    def jackpot(t):
        return t.end(2**bits) if t.flip(0.5**bits) else t.end(0)

    assert solve(jackpot).value == 1
    line = jackpot.rules.__code__.co_firstlineno + 2
    with pytest.raises(RulesError, match=rf"line {line}: .* may mean 1/2\*\*{bits}, or 0 with a rounding"):
        solve(jackpot, compile=True)


@pytest.mark.parametrize(
    "rules",
    [first_of(weights=(0.7, 0.3, 1 - 0.7 - 0.3)), first_of(weights=(0.5**52, 1 - 0.5**52)), toss(p=0.7 + 0.2 + 0.1)],
)
def test_a_float_with_two_readings_is_refused(rules):
    with pytest.raises(RulesError, match="Write it with Fraction to say which"):
        solve(rules)


def test_tiny_weights_that_make_up_the_whole_need_no_note():
    halves = (*(0.5**k for k in range(1, 56)), 0.5**55)
    assert solve(first_of(weights=halves[::-1])).win == Fraction(1, 2**55)


@pytest.mark.parametrize("base", [0.75, 0.9, 5 / 6, 0.99, 0.6])
def test_a_chance_near_1_is_not_taken_for_a_short_decimal(base):
    near = [1 - base**power for power in range(1, 4_000) if 2e-15 < base**power < 1e-9]
    assert near
    assert [value for value in near if meant_by(value) is not None] == []


def test_going_again_almost_surely_is_not_marked_exact():
    solution = solve(game(lambda t: t.again() if t.flip(1 - 0.75**85) else t.end()))
    assert not solution.exact
    assert solution.expected("steps") == pytest.approx(41_667_036_369.17, rel=1e-5)
