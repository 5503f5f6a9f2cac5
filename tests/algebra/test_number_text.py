"""Numbers for people and for JSON."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from zermelo.algebra.number_text import decimal_text, number_text, percent_text
from zermelo.display.text.json import json_text, number_json
from zermelo.display.text.layout import columns
from zermelo.rules.text import value_text

TINY = Fraction(1, 2**200)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Fraction(244, 495), "0.4929292929 (244/495)"),
        (Fraction(-1, 2), "-0.5 (-1/2)"),
        (Fraction(6), "6"),
        (0.5305927252737, "0.5305927253"),
        (12.5, "12.50000000"),
        (1.0, "about 1"),
        (-1e-14, "about 0"),
        (math.inf, "infinite"),
        (1 - TINY, "1 - 6.223e-61 (a fraction of 122 digits)"),
        (TINY, "6.223015278e-61 (a fraction of 62 digits)"),
        (sympy.Rational(1, 3), "0.3333333333 (1/3)"),
        (sympy.sqrt(2) / 2, "0.7071067812 (sqrt(2)/2)"),
        (sympy.Symbol("p") ** 2, "p**2"),
    ],
)
def test_text(number, text):
    assert number_text(number) == text


@given(st.integers(1, 400), st.booleans())
def test_a_doubtful_chance_never_looks_certain(bits, near_one):
    chance = abs(near_one - Fraction(1, 2**bits))
    for number in (chance, float(chance)):
        assert percent_text(number).removesuffix("%").removesuffix(".00") not in ("0", "100")
        assert decimal_text(number).rstrip("0").rstrip(".") not in ("", "0", "1")


def test_only_exact_certainty_is_shown_as_such():
    assert [percent_text(each) for each in (0, Fraction(1), 0.0, 1.0)] == ["0%", "100%", "<0.01%", ">99.99%"]


def test_ten_thousand_digits_are_short_for_people_and_whole_in_json():
    number = Fraction(3**21000, 2**33000)
    assert len(number_text(number)) < 100
    assert number_text(number) == "3.601572831e+85 (a fraction of 19,954 digits)"
    numerator, denominator = json.loads(json_text(number_json(number)))["exact"].split("/")
    assert (int(Decimal(numerator)), int(Decimal(denominator))) == (3**21000, 2**33000)


@pytest.mark.parametrize(
    ("number", "exact", "near"),
    [
        (Fraction(685, 12), "685/12", 57.083333333333336),
        (0.25, None, 0.25),
        (-math.inf, "-inf", None),
        (10**400, "1" + "0" * 400, None),
        (sympy.Symbol("p") / 2, "p/2", None),
        (sympy.Integer(2), "2", 2.0),
    ],
)
def test_json(number, exact, near):
    assert json.loads(json_text(number_json(number))) == {"exact": exact, "float": near}


def test_any_move_has_a_json_form():
    assert json.loads(json_text([(1, "a"), frozenset({2}), None, math.inf, {1: 2j}])) == [
        [1, "a"],
        [2],
        None,
        {"exact": "inf", "float": None},
        {"1": "2j"},
    ]


def test_values_are_shown_as_one_would_type_them():
    assert value_text((1 / 3, 0.2, Fraction(7, 10), "hold", "", "\x1b[2J")) == r"(1/3, 0.2, 0.7, hold, '', '\x1b[2J')"


def test_columns_line_up():
    assert columns([("1", "a", "x"), ("10", "bcd")], ("n", "name"), right=1) == " n  name\n 1  a     x\n10  bcd"
