"""Floats mean the fractions that their author meant, or else the game is refused."""

import math
import pickle
import sys
from dataclasses import dataclass
from fractions import Fraction as F
from functools import cache
from typing import NamedTuple

import pytest
from both_explorers import game_from

from zermelo import RulesError, TooLarge, game, impartial, simulate, solve
from zermelo.cli.settings import parse_settings

RUIN = F(32, 275)  # (r**5 - 1) / (r**10 - 1), where r = 3/2
DIME, STAKES = 0.1, {True: 0.1, False: -0.1}


class Purse(NamedTuple):
    money: float


@dataclass(frozen=True)
class Account:
    money: float


def settled(t, money):
    return t.lose() if money <= 0 else t.win() if money >= 1 else None


def by_setting(t, money=0.5, *, stake=0.1):
    return settled(t, money) or t.again(money + stake if t.flip(0.4) else money - stake)


def by_literal(t, money=None):
    return t.again(0.5) if money is None else settled(t, money) or t.again(money + (0.1 if t.flip(0.4) else -0.1))


def by_global(t, money=0.5):
    return settled(t, money) or t.again(money + STAKES[t.flip(0.4)])


def by_outcome(t, money=F(1, 2)):
    return settled(t, money) or t.again(money + t.chance({DIME: 2, -DIME: 3}))


def by_division(t, money=0.5, *, parts=10):
    return settled(t, money) or t.again(money + (1 if t.flip(0.4) else -1) / parts)


def before_the_position(t, money=0.5):
    money += 0.1 if t.flip(0.4) else -0.1
    return settled(t, money) or t.again(money)


def in_a_tuple(t, both=((0.5,), "me")):
    return settled(t, both[0][0]) or t.again(((both[0][0] + STAKES[t.flip(0.4)],), "me"))


def in_a_named_tuple(t, purse=Purse(0.5)):  # noqa: B008
    return settled(t, purse.money) or t.again(Purse(purse.money + STAKES[t.flip(0.4)]))


def in_a_record(t, account=Account(0.5)):
    return settled(t, account.money) or t.again(Account(account.money + STAKES[t.flip(0.4)]))


def in_a_set(t, coins=frozenset({0.5})):
    return settled(t, min(coins)) or t.again(frozenset({min(coins) + STAKES[t.flip(0.4)]}))


@cache
def worth(dimes):
    return sum([0.1] * dimes)


def in_no_position(t, dimes=5):
    return settled(t, worth(dimes)) or t.again(dimes + (1 if t.flip(0.4) else -1))


RUINS = [by_setting, by_literal, by_global, by_outcome, by_division, before_the_position, in_a_tuple]
RUINS += [in_a_named_tuple, in_a_record, in_a_set, in_no_position]


@pytest.mark.parametrize("rules", RUINS)
def test_gamblers_ruin_in_dimes(rules):
    solution = solve(game(rules))
    assert solution.win == RUIN and solution.exact
    solution.verify()


@pytest.mark.parametrize("typed", [["stake=0.1"], ["money=0.5"], ["money=0.5", "stake=0.1"]])
def test_typed_settings_mean_the_same(typed):
    ruin = game(by_setting)
    assert solve(ruin(**parse_settings(ruin, typed))).win == RUIN


def test_later_questions_go_by_the_same_game(tmp_path):
    solution = solve(game(by_setting), store=tmp_path / "kept")
    assert solution.at(money=0.3).win == (F(3, 2) ** 3 - 1) / (F(3, 2) ** 10 - 1)
    assert solution.after(True, True, True).win == solution.at(money=0.8).win
    assert solve(game(by_setting), store=tmp_path / "kept").win == pickle.loads(pickle.dumps(solution)).win == RUIN


def test_a_short_loop_in_one_step():
    @game
    def three_dimes(t):
        money = 0
        for _ in range(3):
            money += 0.1 * t.flip()
        return t.win() if money <= 0.3 else t.lose()

    assert solve(three_dimes).win == 1
    assert simulate(three_dimes, 100, seed=1).win.mean == 1


def test_drift_that_only_the_search_meets():
    @game
    def late(t, left=3_000, money=0.1):
        if left:
            return t.again(left - 1, money + 0.2 * (left == 1))
        return t.win() if money <= 0.3 else t.lose()

    assert solve(late).win == 1
    with pytest.raises(RulesError, match="whole units"):
        solve(late, compile=True)


def test_moves_made_at_once():
    @game(players=2)
    def pennies(t, pot=0.1, left=2):
        if not left:
            return t.end(int(pot <= 0.3))
        t.simultaneous("HT", "HT")
        return t.again(pot + 0.1, left - 1)

    assert solve(pennies).value == 1


@pytest.mark.parametrize("stake", [0.1, 0.01])
@pytest.mark.parametrize("compile", [None, True])
def test_an_endless_loop_is_refused(stake, compile):
    @game
    def whole(t):
        money = 0.5
        while 0 < money < 1:
            money += stake if t.flip(0.4) else -stake
        return t.win() if money >= 1 else t.lose()

    with pytest.raises(RulesError, match="whole units"):
        solve(whole, compile=compile)


def test_a_field_that_outgrows_floats_is_named():
    @game
    def bankroll(t, wealth=1.0):
        return t.end() if not 0.1 < wealth < 10 else t.again(wealth * (1.1 if t.flip() else 0.9))

    with pytest.raises(TooLarge, match=r"'wealth'.*Fraction"):
        solve(bankroll)


def test_an_impartial_game_is_refused():
    @impartial
    def pour(litres=1.0):
        yield from (litres - cup for cup in (0.1, 0.2) if litres >= cup)

    with pytest.raises(RulesError, match=r"'litres'.*whole units"):
        solve(pour)


def test_exact_and_carried_floats_still_compile():
    @game
    def quarters(t, money=0.5, skill=0.4, root=2**0.5, limit=math.inf):
        won = t.chance({True: skill, False: 1 - skill})
        return settled(t, money) or t.again(money + (0.25 if won else -0.25), skill, root, limit)

    solution = solve(quarters, compile=True)
    assert solution.win == F(4, 13) and solution.engine == "compiled"


@pytest.mark.parametrize("compile", [None, True])
def test_a_chance_that_is_live_in_a_loop_is_no_drift(compile):
    @game
    def deuce(t, *, p=0.7):
        lead, q = 0, 1 - p
        while abs(lead) < 2:
            lead += -1 if t.flip(q) else 1
        return t.win() if lead > 0 else t.lose()

    assert solve(deuce, compile=compile).win == F(49, 58)


def test_a_chance_within_rounding_of_0_or_1_is_worked_out_or_refused():
    @game
    def rest(t, *, p=0.7, q=0.3):
        return t.win() if t.flip(1 - p - q) else t.lose()

    @game
    def tail(t, *, heads=54):
        return t.win() if t.flip(0.5**heads) else t.lose()

    assert solve(rest).win == 0 and solve(tail).win == F(1, 2**54)
    with pytest.raises(RulesError, match="Write it with Fraction to say which"):
        solve(game(lambda t, *, p=1 - 0.7 - 0.3: t.end(t.flip(p))))


def test_a_float_beside_a_fraction():
    @game
    def climb(t, money=0.0, *, goal=F(3, 10)):
        return t.end() if goal <= money else t.again(round(money + 0.1, 1))

    assert solve(climb).expected("steps") == 3


# What comes before the rules, and a test that three rolls of two sides, in dimes, come to at most 0.3.
OUT_OF_SIGHT = {
    "method": (
        "class Till:\n x = 0\n def add(self, k):\n  self.x += k * .1\n  return self\n"
        " @property\n def is_low(self):\n  return self.x <= .3",
        "Till().add(a).add(b).add(c).is_low",
    ),
    "base class": (
        "class Base:\n DIME, CAP = .1, .3\nclass Till(Base):\n @classmethod\n def is_low(cls, k):\n"
        "  return k * cls.DIME <= cls.CAP",
        "Till.is_low(a + b + c)",
    ),
    "object": (
        "class Till:\n __slots__ = 'dime', 'cap'\nT = Till()\nT.dime, T.cap = .1, .3",
        "(a + b + c) * T.dime <= T.cap",
    ),
    "enum": ("class Coin(enum.Enum):\n DIME, CAP = .1, .3", "(a + b + c) * Coin.DIME.value <= Coin.CAP.value"),
    "array": ("S = np.array([0, .1, .2, .3])", "S[a] + S[b] + S[c] <= S[3]"),
    "whole arrays": ("S = np.array([0, .1, .2, .3])", "(S[[a, b, c]].cumsum() <= S[3]).all() and np.exp(S).any()"),
    "new array": ("", "(np.array([a, b, c]) * .1).sum() <= .3"),
    "text": ("", "(a + b + c) * float('0.1') <= float('0.3')"),
    "mapped text": ("", "(a + b + c) * min(map(float, ['0.1'])) <= max(map(float, ['0.3']))"),
}


def three_rolls(before, test):
    body = f" a, b, c = t.roll(2), t.roll(2), t.roll(2)\n return t.win() if {test} else t.lose()"
    return game_from(f"import enum, numpy as np\n{before}\n@game\ndef rules(t):\n{body}\n")


@pytest.mark.parametrize("case", OUT_OF_SIGHT)
def test_floats_outside_the_functions_of_the_rules(case):
    solution = solve(three_rolls(*OUT_OF_SIGHT[case]))
    assert solution.win == F(1, 8) and solution.after(1, 1, 1).win == 1
    solution.verify()


def test_floats_in_another_module_are_put_back(tmp_path, monkeypatch):
    (tmp_path / "dimes_module.py").write_text("DIME = .1\ndef is_low(k):\n return k * DIME <= .3\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert solve(three_rolls("import dimes_module", "dimes_module.is_low(a + b + c)")).win == F(1, 8)
    assert not sys.modules.pop("dimes_module").is_low(3)


def test_state_in_a_method_with_floats_is_still_refused():
    before = "SEEN = []\nclass Till:\n def is_low(self, k):\n  SEEN.append(k)\n  return k * .1 <= .3 and len(SEEN) % 7"
    with pytest.raises(RulesError, match="outlives"):
        solve(three_rolls(before, "Till().is_low(a + b + c)"))


def test_compound_interest(tmp_path):
    @game
    def invest(t, year=0, money=1.0):
        return t.end(money) if year == 9 else t.again(year + 1, money * (1.07 if t.flip(0.6) else 0.93))

    for store in (None, tmp_path / "kept", tmp_path / "kept"):
        solution = solve(invest, store=store)
        assert (solution.value, solution.positions) == (F(1014, 1000) ** 9, 55)
        assert solution.after(*[True] * 8).value == F(107, 100) ** 8 * F(1014, 1000)
        solution.verify()
