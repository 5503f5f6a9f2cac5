"""Rounding that only a rare roll brings to light, which no sample of plays would find."""

import math
import random
from dataclasses import dataclass, replace
from fractions import Fraction as F

import pytest
from both_explorers import game_from
from insides import tuned

from zermelo import RulesError, from_simulation, game, solve
from zermelo.explore.rounding import may_steer_by_rounding
from zermelo.support.tuning import Tuning

RARE = 77
# What comes first, and a test that holds as it was meant and fails in floats. The variable n is 3.
SLIPS = {
    "a product": ("", "n * .1 <= .3"),
    "a chain": ("", "0 < n * .1 <= .3"),
    "a helper": ("def cost(k, each=.1):\n return k * each", "cost(n) == .3"),
    "a whole part": ("", "int((n + 54) / 100 * 100) == 57"),
    "a ceiling": ("", "math.ceil(n * .1 * 10) == 3"),
    "a floor division": ("", "n / 10 // .1 == 3"),
    "a truth value": ("", "not n * .1 - .3"),
    "a key": ("", "max([1, n], key=lambda k: .3 if k == 1 else k * .1) == 1"),
    "a lookup": ("PRICES = {.3: True}", "n * .1 in PRICES"),
    "a list": ("def add(into, k):\n into.append(k * .1)\n return into", "add([], n)[0] <= .3"),
    "a sum": ("", "sum(.1 for _ in range(n)) <= .3"),
    "a method": ("class Till:\n dime = .1\n def is_low(self, k):\n  return k * self.dime <= .3", "Till().is_low(n)"),
    "a picked function": ("def low(x):\n return x <= .3\nTESTS = [low]", "TESTS[0](n * .1)"),
    "a bisection": ("import bisect", "bisect.bisect_left([.3], n * .1) == 0"),
    "an array": ("", "(np.array([n, 1]) * .1 <= .3).all()"),
}


def unsampled(rules):
    return tuned(rules, Tuning(rounding_events=1))


def behind_a_rare_roll(before, test):
    body = f" n = 3\n return t.win() if t.roll(100) == {RARE} and ({test}) else t.lose()"
    return game_from(f"import math, numpy as np\n{before}\n@game\ndef rules(t):\n{body}\n")


@pytest.mark.parametrize("case", SLIPS)
def test_the_answer_is_as_meant_or_refused(case):
    try:
        assert unsampled(behind_a_rare_roll(*SLIPS[case])).win == F(1, 100)
    except RulesError as refusal:
        assert case == "a whole part" and "line" in str(refusal) and "whole units" in str(refusal)


@pytest.mark.parametrize("test", ["n / 30 + n / 15 == 3 * n / 30", "math.sqrt(n) * math.sqrt(n) == 3"])
def test_what_cannot_be_worked_out_as_meant_is_refused(test):
    with pytest.raises(RulesError, match=r"line \d+: Rounding changes the game: this line compares"):
        unsampled(behind_a_rare_roll("", test))


@dataclass(frozen=True)
class Knight:
    blows: int = 0

    def is_fresh(self):
        return self.blows * 0.1 <= 0.3


def test_a_method_of_a_record_in_a_field():
    @game
    def joust(t, knight=Knight()):
        if knight.blows:
            return t.win() if knight.is_fresh() else t.lose()
        return t.again(replace(knight, blows=3)) if t.roll(100) == RARE else t.lose()

    assert unsampled(joust).win == F(1, 100)


def test_a_simulation():
    def play():
        roll = random.randrange(100)
        return roll % 90 == RARE and (roll - RARE + 3) * 0.1 <= 0.3

    assert unsampled(from_simulation(play)).win == F(1, 100)


@pytest.mark.parametrize("compile", [None, True])
def test_rounding_that_decides_nothing_leaves_a_loop_merged(compile):
    @game
    def wear(t):
        left = 7
        while left * 0.3 > 0.5:
            left = math.floor(left * 0.55) if t.flip() else left
            t.count("tosses")
        return t.end()

    assert solve(wear, compile=compile).expected("tosses") == 4


def test_floats_that_only_come_to_verbs_need_no_guard():
    @game
    def duel(t, health=9, *, skill=0.6):
        miss = 1 - skill * 0.9
        blow = t.chance([1, 2], [miss, 1 - miss]) * (2 if t.flip(min(0.9, miss * 1.1)) else 1)
        t.count("cost", blow * 0.1)
        return t.end() if health / 9 < 0.3 else t.again(health - int(blow * 1.5))

    assert not may_steer_by_rounding(duel, [duel.start])
