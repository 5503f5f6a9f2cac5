"""Values as people type them."""

from collections import Counter, defaultdict
from enum import Enum
from fractions import Fraction

import pytest

from zermelo import SettingError, games, symbol
from zermelo.cli.settings import parse_joined_settings, parse_settings, parse_swept_settings
from zermelo.cli.values import parse_range, parse_value
from zermelo.rules.frozen import frozen

SEVEN_TENTHS = Fraction(7, 10)
Suit = Enum("Suit", ["hearts", "spades"])


@pytest.mark.parametrize(
    ("text", "like", "value"),
    [
        *[(text, 0.5, SEVEN_TENTHS) for text in ("0.7", ".7", "70%", "70 %", "7/10", " 7 / 10 ", "7e-1", "+0.70")],
        ("0.1234567890123456789", 0.5, Fraction(1234567890123456789, 10**19)),
        ("\N{MINUS SIGN}3", 0, -3),
        ("1e3", 0, 1000),
        ("1_000", 0, 1000),
        ("5.0", 0, 5),
        ("100%", 0.5, 1),
        ("none", 3, None),
        ("Yes", False, True),
        ("0", True, False),
        ("TRUE", None, True),
        ("007", "a", "007"),
        ("a,b", "a", "a,b"),
        ("'12'", None, "12"),
        ("hold", None, "hold"),
        ("__import__('os')", None, "__import__('os')"),
        ("spades", Suit.hearts, Suit.spades),
        *[
            (text, (1,), (2, 3, 4))
            for text in ("2,3,4", "2, 3, 4,", "(2,3,4)", "[2, 3, 4]", "{2,3,4}", "2..4", "2,3..4")
        ],
        ("3", (1, 2), (3,)),
        ("()", (1, 2), ()),
        ("2,3", frozenset({1}), frozenset({2, 3})),
        ("2,3", [1], [2, 3]),
        ("1/3,50%", (0.5, 1), (Fraction(1, 3), Fraction(1, 2))),
        ("(1,2),(3,4)", ((0, 0),), ((1, 2), (3, 4))),
        ("((1,2),(3,4))", ((0, 0),), ((1, 2), (3, 4))),
        ("(1,2)", ((0, 0),), ((1, 2),)),
        ("X..", (".",) * 3, ("X", ".", ".")),
        ("X,.,.", (".",) * 3, ("X", ".", ".")),
        ("0.9,0.8,0.7", 0.5, (Fraction(9, 10), Fraction(4, 5), SEVEN_TENTHS)),
        ("(0,7)", 0.5, (0, 7)),
        ("3:11, 6:17", {1: 2}, {3: 11, 6: 17}),
        ("name:7, hp:3, gold:2", {"name": "Ann", "hp": 5}, {"name": "7", "hp": 3, "gold": 2}),
        ("a:2", Counter("b"), Counter("aa")),
        ("a:2", frozen(defaultdict(int)), defaultdict(int, a=2)),
    ],
)
def test_a_value_is_read_exactly(text, like, value):
    read = parse_value(text, "x", like)
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "like", "message"),
    [
        *[(text, 1, "more than one way") for text in ("0,7", "1,000", "1,000,000", "12,5%", "1.000,5")],
        *[(text, 1, "Give a number") for text in ("ten", "", "1/0", "nan", "2**3", "1e999999999", "1 000")],
        ("1..5", 1, "zermelo sweep"),
        ("maybe", True, "true or false"),
        ("1,,2", (1,), "empty item"),
        ("1,two", (1,), "Give a number"),
        ("clubs", Suit.hearts, "hearts, spades"),
        ("3,11", {1: 2}, "pairs"),
    ],
)
def test_a_doubtful_value_gets_a_message(text, like, message):
    with pytest.raises(SettingError, match=message):
        parse_value(text, "x", like)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1..4", [1, 2, 3, 4]),
        ("-1...1", [-1, 0, 1]),
        ("3..1", [3, 2, 1]),
        ("1..10/4", [1, 5, 9]),
        ("0..1/0.05", [Fraction(n, 20) for n in range(21)]),
        ("0%..100%/50%", [0, Fraction(1, 2), 1]),
        ("1/3..1:1/3", [Fraction(1, 3), Fraction(2, 3), 1]),
    ],
)
def test_ranges_hold_both_ends(text, values):
    assert parse_range(text) == values


@pytest.mark.parametrize("text", ["0..1/2", "0.1..0.9", "0..1/1/3", "1/4..9/2", "0..1/0", "1..", "1..1e9"])
def test_a_doubtful_range_is_refused(text):
    with pytest.raises(SettingError):
        parse_range(text)


def test_a_question_mark_is_a_symbol():
    assert parse_value("?", "p", 0.5) == symbol("p")
    assert parse_value("?,0.7,?", "p", 0.5) == (symbol("p1"), SEVEN_TENTHS, symbol("p3"))


@pytest.mark.parametrize("words", [["goal=5"], ["goal", "=", "5"], ["goal=", "5"], ["goal", "=5"], ["goal = 5"]])
def test_spaces_may_split_a_pair(words):
    assert parse_settings(games.pig, ["pot=2", *words, "mine=1"]) == {"pot": 2, "goal": 5, "mine": 1}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gaol=5"], "Did you mean 'goal'"),
        (["5"], "name=value.*mine, theirs, pot, goal"),
        (["goal=5", "goal=6"], "twice"),
        (["goal=5.5"], "whole number"),
        (["goal=1,2,3"], "whole number"),
    ],
)
def test_a_wrong_setting_gets_a_message(words, message):
    with pytest.raises(SettingError, match=message):
        parse_settings(games.pig, words)


def test_settings_in_one_word():
    assert parse_joined_settings(games.the_code, "p=1,1,0.7,found=1, guesses=2") == {
        "p": (1, 1, SEVEN_TENTHS),
        "found": 1,
        "guesses": 2,
    }


def test_several_values_are_swept_unless_the_setting_is_a_tuple():
    fixed, swept = parse_swept_settings(games.truel, ["shooter=0,1..2", "aims=1,1,1", "alive=(0,1),(0,2)"])
    assert (fixed, swept) == ({"aims": (1, 1, 1)}, {"shooter": [0, 1, 2], "alive": [(0, 1), (0, 2)]})
    with pytest.raises(SettingError, match="thousands"):
        parse_swept_settings(games.pig, ["goal=1,000"])
