"""A counter is a log while it is only printed, and is state once anything else can tell its value."""

from dataclasses import dataclass
from fractions import Fraction

import pytest

from zermelo import RulesError, game, solve

calls = 0


@dataclass
class Purse:
    coins: int = 0


def test_a_counter_may_report_progress(capsys):
    @game
    def three_rolls(t, rolls=0, total=0):
        global calls
        calls += 1
        if calls % 10 == 0:
            print(f"{calls} runs")
        return t.end(total) if rolls == 3 else t.again(rolls + 1, total + t.roll(6))

    assert solve(three_rolls).value == Fraction(21, 2)
    assert "runs" in capsys.readouterr().out


def test_a_counter_that_also_steers_play_is_refused():
    @game
    def tiring(t):
        global calls
        calls += 1
        die = t.roll(6)
        if calls % 2:
            print(calls)
            die = 0
        return t.end(die)

    with pytest.raises(RulesError, match="calls"):
        solve(tiring)


def test_comparing_a_dataclass_reads_its_fields():
    purse = Purse()

    @game
    def saving(t):
        purse.coins += t.roll(2)
        return t.end(int(purse == Purse(1)))

    with pytest.raises(RulesError, match="coins"):
        solve(saving)
