"""What rules may do with a symbol, and what is refused."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

from zermelo import RulesError, SettingError, TooLarge, Unsupported, game, solve, symbol

p, q = symbol("p"), symbol("q")


@game
def toss(t, *, p=0.5, q=0.5, chance=lambda p, q: p):
    return t.win() if t.flip(chance(p, q)) else t.lose()


@game
def paid(t, *, x=0, prize=lambda x: x):
    return t.end(prize(x))


def test_a_symbol_with_the_usual_range_is_the_plain_one():
    assert symbol("p") == symbol("p", 0.0, Fraction(1)) == sympy.Symbol("p")


@pytest.mark.parametrize("arguments", [("",), (3,), ("x", 1, 1), ("x", 2), ("x", "0", 1), ("x", 0, math.nan)])
def test_a_bad_symbol_is_refused(arguments):
    with pytest.raises(SettingError):
        symbol(*arguments)


@pytest.mark.parametrize(
    ("prize", "expected"),
    [
        (lambda x: 0.1 * x + 1 / 3, p / 10 + sympy.Rational(1, 3)),
        (lambda x: Decimal("0.25") - x * Fraction(1, 2), sympy.Rational(1, 4) - p / 2),
        (lambda x: np.float64(0.5) * x + np.int64(2) * x, 5 * p / 2),
        (lambda x: (1 - x**2) / (1 - x), 1 + p),
        (lambda x: x**-2.0, p**-2),
        (lambda x: 3 / (2 - 2 * x), sympy.Rational(3, 2) * (1 - p) ** -1),
        (lambda x: sum([x, -x, +x]), p),
        (lambda x: max(x - x, 2), 2),
        (lambda x: 1 if x is None or x == "auto" else x, p),
    ],
)
def test_rules_compute_with_a_symbol(prize, expected):
    assert sympy.cancel(solve(paid(x=p, prize=prize)).value - expected) == 0


def test_a_float_with_two_readings_is_refused_beside_a_symbol():
    with pytest.raises(RulesError, match="or 0 with a rounding error"):
        solve(paid(x=p, prize=lambda x: x + (1 - 0.7 - 0.3)))


@pytest.mark.parametrize(
    "prize",
    [
        lambda x: x > 0.5,
        lambda x: Fraction(1, 2) <= x,
        lambda x: x == 0.5,
        lambda x: Fraction(1, 2) != x,
        lambda x: x == 1 - x,
        lambda x: x in (0.5, 1),
        lambda x: x in {0.5, 1},
        lambda x: {0.5: 1}.get(x, 0),
        lambda x: 1 if x else 0,
        lambda x: min(x, 0.5),
        lambda x: x**0.5,
        lambda x: 2**x,
        lambda x: x // 1,
        lambda x: x % 1,
        lambda x: [1, 2][x],
        lambda x: int(x),
        lambda x: round(x, 2),
        lambda x: abs(x),
        lambda x: math.exp(x),
        lambda x: math.floor(x),
    ],
)
def test_rules_cannot_look_at_a_symbols_value(prize):
    with pytest.raises(RulesError, match=r"test_symbols.py, line \d+: p is symbolic.*give the symbol a value"):
        solve(paid(x=p, prize=prize))


@pytest.mark.parametrize(
    ("chance", "kind", "message"),
    [
        (lambda p, q: (2 * p - 1) ** 2, Unsupported, "vanishes at p = 1/2"),
        (lambda p, q: (2 * p * p - 1) ** 2, Unsupported, "vanishes at p = 0.70710678"),
        (lambda p, q: 4 * p * (1 - p), Unsupported, "t.flip is false.*vanishes at p = 1/2"),
        (lambda p, q: 2 * p, RulesError, "t.flip is false is 1 - 2.p, which vanishes at p = 1/2"),
        (lambda p, q: -p, RulesError, "negative"),
        (lambda p, q: 1 + p, RulesError, "negative"),
        (lambda p, q: p / (3 * p - 1), RulesError, "divides by 0 at p = 1/3"),
        (lambda p, q: p + q, RulesError, "vanishes at p = 1/2, q = 1/2"),
        (lambda p, q: 0.51 * (p + q), RulesError, "vanishes between"),
        (lambda p, q: (p - q * q) ** 2, Unsupported, "vanishes"),
        (lambda p, q: (p * p - 0.5) ** 2 + (q * q - 0.5) ** 2, Unsupported, "not proven"),
    ],
)
def test_a_chance_must_stay_inside_zero_and_one(chance, kind, message):
    with pytest.raises(kind, match=message):
        solve(toss(p=p, q=q, chance=chance))


@pytest.mark.parametrize(
    "chance",
    [
        lambda p, q: p * q + (1 - p) * (1 - q),
        lambda p, q: p / (p + q),
        lambda p, q: p * (1 - q) / (p * (1 - q) + q * (1 - p)),
        lambda p, q: ((p - q) ** 2 + 0.1) / 2,
    ],
)
def test_chances_in_several_symbols_are_proven(chance):
    assert sympy.cancel(solve(toss(p=p, q=q, chance=chance)).win - sympy.nsimplify(chance(p, q))) == 0


def test_a_range_can_make_a_chance_good():
    assert solve(toss(p=2 * symbol("p", 0, 0.5))).win == 2 * symbol("p", 0, 0.5)
    a, b = symbol("a", 0, math.inf), symbol("b", -math.inf, 0)
    assert solve(toss(p=a / (a - b))).win == a / (a - b)


def test_weights_with_a_symbol():
    @game
    def draw(t, *, weights=()):
        return t.end(t.chance(range(len(weights)), weights))

    assert solve(draw(weights=(0.5 * p, 0.5, (1 - p) / 2, 0.0))).value == sympy.Rational(3, 2) - p
    with pytest.raises(RulesError, match="or 0 with a rounding error"):
        solve(draw(weights=(0.5 * p, 0.5, (1 - p) / 2, 1 - 0.7 - 0.3)))
    with pytest.raises(RulesError, match=r"sum to 2\*p, not 1"):
        solve(draw(weights=[p, p]))
    with pytest.raises(RulesError, match="vanishes at p = 7/20"):
        solve(draw(weights=(p, 0.65, 0.35 - p)))


def test_a_payoff_with_a_pole_is_refused():
    with pytest.raises(RulesError, match="divides by 0 at p = 1/2"):
        solve(paid(x=1 / (2 * p - 1)))


@pytest.mark.parametrize(
    "settings",
    [{"chance": lambda p, q: p * math.exp(-1)}, {"p": p * math.exp(-1)}, {"chance": lambda p, q: math.exp(-1)}],
)
def test_a_float_that_is_no_simple_fraction_gives_no_formula(settings):
    with pytest.raises(Unsupported, match="no simple fraction"):
        solve(toss(p=p)(**settings))


@pytest.mark.parametrize("setting", [sympy.sqrt(p), sympy.exp(-p), p / sympy.pi])
def test_a_setting_must_be_a_quotient_of_polynomials(setting):
    with pytest.raises(Unsupported, match="not a quotient of polynomials"):
        solve(toss(p=setting))


def test_symbols_that_contradict_themselves_are_refused():
    for own in (sympy.Symbol("n", integer=True), sympy.Symbol("n", negative=True)):
        with pytest.raises(SettingError, match="assumptions"):
            solve(toss(p=own))
    with pytest.raises(SettingError, match="Two different symbols are called p"):
        solve(toss(p=symbol("p", 0, 0.5), q=symbol("p", 0.5, 1)))


def test_a_symbol_in_a_position_or_a_sight_is_refused():
    @game
    def carry(t, held=(), *, p=0.5, look=False):
        if look:
            t.choose("ab", seeing=p)
        return t.end() if held else t.again((1, p))

    with pytest.raises(RulesError, match="position cannot hold a symbol"):
        solve(carry(p=p))
    with pytest.raises(RulesError, match="seeing= cannot hold a symbol"):
        solve(carry(p=p, look=True))
    with pytest.raises(SettingError, match="position cannot hold a symbol"):
        solve(carry(held=p))
    with pytest.raises(SettingError, match="position cannot hold a symbol"):
        solve(carry(held=1, p=p)).at(held=p)


def test_a_symbol_must_come_from_a_setting():
    with pytest.raises(RulesError, match="did not come from a setting"):
        solve(toss(chance=lambda *_: p))


def test_limits_say_why():
    with pytest.raises(Unsupported, match=r"cannot be compiled.*symbol"):
        solve(toss(p=p), compile=True)
    with pytest.raises(TooLarge, match="power"):
        solve(toss(p=p, chance=lambda p, q: (1 - p) ** 10**9))
