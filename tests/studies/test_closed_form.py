"""Conjectured formulas."""

import random
from fractions import Fraction
from math import comb, factorial

import pytest
import sympy
from command_line import zermelo

from zermelo import ClosedForm, SettingError, TooLarge, Unsupported, closed_form, game, symbol
from zermelo.games import beer_pong, coins, tennis_game


@game
def paying(t, *, n=1, amount=None):
    return t.end(amount(n))


def guess(amount, **more):
    return closed_form(paying(amount=amount), "n", **more)


def harmonic(n, power=1):
    return sum(Fraction(1, k**power) for k in range(1, n + 1))


def fibonacci(n):
    return int(sympy.fibonacci(n))


FORMULAS = {
    "nothing": lambda n: 0,
    "polynomial": lambda n: Fraction(n**5 - 3 * n, 7),
    "rational": lambda n: Fraction(n**2 + 1, 2 * n + 3),
    "powers": lambda n: 3 - Fraction(2, 3) ** n * n + 2**n,
    "negative powers": lambda n: 1 + Fraction(-1, 2) ** n,
    "fibonacci": lambda n: Fraction(fibonacci(n), 2**n),
    "remainders": lambda n: (n * n, Fraction(1, n), 5)[n % 3],
    "powers by remainder": lambda n: 2 ** (n // 2),
    "long period": lambda n: int(n % 7 < 2),
    "harmonic": lambda n: n * harmonic(n) + 2,
    "variance of a collector": lambda n: n * n * harmonic(n, 2) - n * harmonic(n),
    "ruin": lambda n: Fraction(1, 2) / (Fraction(3, 2) ** n - 1),
    "middle binomial": lambda n: Fraction(1, 2) - Fraction(comb(2 * n, n), 2 * 4**n),
    "even splits": lambda n: 0 if n % 2 else Fraction(comb(n, n // 2), 2**n),
    "derangements": lambda n: sum(Fraction((-1) ** k, factorial(k)) for k in range(n + 1)),
    "factorial": lambda n: Fraction(factorial(n), 3**n),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_holds_far_past_its_terms(name):
    found = guess(FORMULAS[name])
    assert found.checked == range(1, 41)
    for n in (90, 91, 92):
        assert found.at(n) == sympy.expand(found.expression.subs(sympy.Symbol("n"), n)) == FORMULAS[name](n)


def test_a_recurrence_with_no_formula():
    def franel(n):
        return sum(comb(n, k) ** 3 for k in range(n + 1))

    found = guess(franel)
    assert found.expression is None
    assert found.at(100) == franel(100)
    equation = found.recurrence.subs(sympy.Symbol("n"), 60)
    assert equation.replace(sympy.Function("a"), lambda n: sympy.Integer(franel(int(n)))) is sympy.true
    assert "a(1) = 2" in str(found)


def test_first_terms_may_differ():
    found = guess(lambda n: n * n if n > 2 else 7)
    assert (found.expression, found.checked, found.at(1)) == (sympy.Symbol("n") ** 2, range(3, 41), 7)
    assert "does not hold below n=3" in str(found)


@pytest.mark.parametrize(
    "amount",
    [
        lambda n: random.Random(n).randrange(2),
        lambda n: int(sympy.prime(n)),
        lambda n: min(n, 28),
        lambda n: int(n == 28),
        lambda n: n * n + (n == 30),
    ],
)
def test_nothing_false_is_found(amount):
    found = guess(amount, upto=30)
    assert found.expression is found.recurrence is None
    with pytest.raises(Unsupported, match="No formula"):
        found.at(50)


def test_five_terms_must_confirm():
    assert guess(lambda n: n * n, upto=7).expression is None
    assert guess(lambda n: n * n, upto=8).expression == sympy.Symbol("n") ** 2


def test_beer_pong():
    throws, cups = closed_form(beer_pong, "cups", of="throws", upto=20), sympy.Symbol("cups")
    assert isinstance(throws, ClosedForm)
    assert throws.expression == cups**2 * sympy.harmonic(cups)
    assert throws.at(1000) == 10**6 * harmonic(1000)
    assert "Conjecture" in str(throws) and "cups=1 to 20" in throws._repr_html_()
    with pytest.raises(TooLarge):
        throws.at(10**9)
    rounds = closed_form(beer_pong, "cups", of="rounds", upto=20)
    assert rounds.expression is rounds.recurrence is None
    assert "estimate" in str(rounds) and "cups^1." in rounds.growth


@pytest.mark.parametrize(
    ("amount", "seen"),
    [
        (lambda n: int(1.7**n * 1000), "factor of about 1.7"),
        (lambda n: int(1000 * n**1.5), "n^1.50"),
        (lambda n: 2 - Fraction(1, int(1.5**n) + 1), "levels off near 2"),
    ],
)
def test_growth(amount, seen):
    assert seen in guess(amount).growth


def test_refusals():
    with pytest.raises(SettingError, match="Did you mean 'throws'"):
        closed_form(beer_pong, "cups", of="throw", upto=6)
    with pytest.raises(SettingError, match="Did you mean 'cups'"):
        closed_form(beer_pong, "cup")
    with pytest.raises(SettingError, match="6 to 1,000"):
        closed_form(beer_pong, "cups", upto=3)
    with pytest.raises(Unsupported, match="exact numbers"):
        closed_form(tennis_game(p=symbol("p")), tennis_game.fields[0])
    with pytest.raises(Unsupported, match="not a fraction"):
        closed_form(coins, "pile", of="best")


def test_the_command():
    assert "if pile mod 4 is 0" in zermelo("closed-form coins pile").out
    found = zermelo("closed-form beer-pong cups --of throws/cups^2 --upto 14 --at 20 --json").json
    assert (found["expression"], found["checked"], found["proved"]) == ("harmonic(cups)", [1, 14], False)
    assert found["answer"]["exact"] == str(harmonic(20))
