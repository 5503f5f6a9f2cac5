"""Break-even points, and the command that finds them."""

import math
import random
from fractions import Fraction

import pytest
import sympy
from command_line import zermelo
from sympy import Eq, Piecewise, Rational, oo, sqrt

from zermelo import SettingError, Unsupported, break_even, symbol
from zermelo.cli.symbols import read_formula
from zermelo.display.text.formulas import formula_lines

p, q = symbol("p"), symbol("q")
HALF, THIRD = Rational(1, 2), Rational(1, 3)
BEST = Piecewise((p, p <= HALF), (3 * p**2 - 2 * p**3, True))


@pytest.mark.parametrize("half", [0.5, Fraction(1, 2), HALF])
def test_crossing_and_touching(half):
    assert break_even(half, p**2) == [1 / sqrt(2)]
    assert break_even(2 * p * (1 - p), half) == [HALF]


def test_only_points_inside_the_range_count():
    assert break_even(p, p**2) == []
    assert break_even(p, 2) == break_even(p, math.inf) == break_even(1, 2) == []
    x = symbol("x", -math.inf, math.inf)
    assert break_even(x**3, 2 * x) == [-sqrt(2), 0, sqrt(2)]
    assert break_even(symbol("x", 1, 2) ** 2, 2) == [sqrt(2)]


def test_roots_that_floats_cannot_part():
    tiny = Rational(1, 10**40)
    assert break_even((p - THIRD) ** 2, tiny**2) == [THIRD - tiny, THIRD + tiny]
    assert len(break_even((p - THIRD) ** 2, 2 * tiny**2)) == 2
    assert break_even((p - THIRD) ** 2, -(tiny**2)) == []


@pytest.mark.parametrize("seed", range(25))
def test_random_polynomials_against_sympy(seed):
    rng = random.Random(seed)
    factors = [sum(rng.randint(-9, 9) * p**power for power in range(rng.randint(1, 4))) + 9 * p**4 for _ in range(3)]
    polynomial = sympy.expand(factors[0] ** 2 * factors[1] * factors[2])
    expected = [float(root) for root, _ in sympy.Poly(polynomial, p).real_roots(multiple=False) if 0 < root < 1]
    assert [float(root) for root in break_even(polynomial, 0)] == pytest.approx(expected, abs=1e-14)


def test_piecewise_answers():
    assert break_even(BEST, 0.25) == [Rational(1, 4)]
    assert break_even(BEST, 0.5) == [HALF]
    assert break_even(BEST, Fraction(27, 32)) == [Rational(3, 4)]
    assert break_even(2 * BEST - 1, 1 - 2 * BEST) == [HALF]


def test_a_jump_is_no_break_even_unless_it_lands():
    assert break_even(Piecewise((0, p <= HALF), (1, True)), p) == []
    assert break_even(Piecewise((p, p < HALF), (oo, True)), HALF) == []
    assert break_even(Piecewise((p, p <= HALF), (oo, True)), HALF) == [HALF]
    for root in (sqrt(2) / 2, (sqrt(5) - 1) / 2, sympy.CRootOf(p**3 + p**2 - 1, 0)):
        assert break_even(Piecewise((1, p < root), (0, Eq(p, root)), (1, True)), 0) == [root]


def test_a_pole_is_no_break_even():
    assert break_even(1 / (2 * p - 1) + p, 1 / (2 * p - 1) + HALF) == []


def test_agreeing_on_an_interval_is_refused():
    with pytest.raises(Unsupported, match="equal for 0 < p < 1/2"):
        break_even(BEST, p)
    for a, b in [(p * (1 + p), p + p**2), (0.5, HALF)]:
        with pytest.raises(Unsupported, match="equal everywhere"):
            break_even(a, b)


def test_what_cannot_be_compared():
    with pytest.raises(Unsupported, match="one symbol"):
        break_even(p, q)
    with pytest.raises(Unsupported, match="no simple fraction"):
        break_even(p, math.exp(-1))
    with pytest.raises(SettingError, match="two answers or numbers"):
        break_even(p, "p**2")


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("?", p),
        ("?q", q),
        ("?0..1/2", symbol("p", 0, 0.5)),
        ("?x:-inf..25%", symbol("x", -math.inf, 0.25)),
        ("0.35-?q", Rational(7, 20) - q),
        ("70%*(1-?)^2/3", 7 * (1 - p) ** 2 / 30),
    ],
)
def test_typed_formulas(text, formula):
    assert read_formula(text, "p") == formula


@pytest.mark.parametrize("text", ["??", "?2", "1-p?", "?^?", "?^0.5", "abs(?)", "?+_0", "?1..0", "?a..b", "?/0"])
def test_typed_formulas_that_cannot_be_read(text):
    with pytest.raises(SettingError):
        read_formula(text, "p")


def test_formulas_as_text():
    assert formula_lines(BEST) == ["p             for 0 < p <= 1/2", "3p^2 - 2p^3   for 1/2 < p < 1"]
    assert formula_lines(-2 * p / 3 - 1) == ["-1 - 2p/3"]
    assert formula_lines((1 - p) / (p**2 * (2 - p) ** 3)) == ["(1 - p) / (p^2 (2 - p)^3)"]
    assert formula_lines(sum(p**power for power in range(20))) == ["1 + p + p^2 + p^3 + [14 more terms] + p^18 + p^19"]


def test_the_command_says_which_side_is_better():
    ran = zermelo("break-even the-code p=? --between found=1,guesses=1 --and found=0,guesses=1")
    assert [" ".join(line.split()) for line in ran.out.splitlines()[-3:]] == [
        "0 < p < 0.678980604666 found=1, guesses=1 is better",
        "p = 0.678980604666 they break even",
        "0.678980604666 < p < 1 found=0, guesses=1 is better",
    ]


def test_the_command_compares_with_a_number(tmp_path):
    picture = tmp_path / "even.svg"
    document = zermelo("break-even code-set level=3 p=? --and 50% --ask lose --json --plot", picture).json
    assert document["points"] == [{"exact": "1/4", "float": 0.25}]
    assert [(each["higher"], each["better"]) for each in document["ranges"]] == [
        ("first", "second"),
        ("equal", "equal"),
        ("second", "first"),
    ]
    assert "p = 0.25" in picture.read_text()


def test_the_command_compares_parameters_and_tallies():
    assert "never break even" in zermelo("break-even code-set p=? --between level=1 --and level=3").out
    assert "is higher" in zermelo("break-even tennis-game p=? --ask points --and 6").out


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("code-set --and 0.5", 2, "a symbol"),
        ("code-set p=? --and half", 2, "Give a number"),
        ("code-set p=? --and levl=2", 2, "level"),
        ("code-set p=? --and 0.5 --ask wins", 2, "wins"),
        ("code-set p=? --between level=1 --and level=2", 1, "equal everywhere"),
    ],
)
def test_the_command_refuses(words, status, message):
    ran = zermelo(f"break-even {words}")
    assert (ran.status, message in ran.err) == (status, True)
