"""Sums of dice against plain counting, and events too large to list."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest
from command_line import zermelo

from zermelo import RulesError, SettingError, TooLarge, game, solve
from zermelo.games import chess_match
from zermelo.rules.lotteries import total_of


@pytest.mark.parametrize(("sides", "dice"), list(itertools.product((1, 2, 3, 6), range(6))))
def test_sums_of_dice(sides, dice):
    ways = Counter(map(sum, itertools.product(range(1, sides + 1), repeat=dice)))
    lottery = total_of(sides, dice)
    assert dict(zip(*lottery[:2], strict=True)) == {total: Fraction(n, sides**dice) for total, n in ways.items()}


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (lambda t: t.roll(6, dice=100_000), "sum of 100,000 dice"),
        (lambda t: t.dice(100_000, sides=2), "throws of 100,000 dice"),
        (lambda t: t.dice(10**6, sides=10**6), "more than 1,000,000 outcomes"),
        (lambda t: t.chance(itertools.permutations(range(5_000))), "t.chance was given more than 9,990 options"),
        (lambda t: t.choose(itertools.count()), "t.choose was given more than 1,000,000 options"),
        (lambda t: t.choose(range(10**30)), "t.choose was given more than 1,000,000 options"),
    ],
)
def test_an_event_too_large_to_list_is_refused_for_that(event, cause):
    with pytest.raises(TooLarge, match=cause):
        solve(game(lambda t: t.end(bool(event(t)))))


def test_a_forgotten_star_is_pointed_to():
    @game
    def climb(t, height=0, goal=5):
        return t.win() if height == goal else t.again(height + 1)

    with pytest.raises(RulesError, match=r"If goal never changes, .*def climb\(t, height, \*, goal\)"):
        solve(climb)


def test_a_roll_from_low_to_high_is_mended_in_our_words():
    with pytest.raises(RulesError, match=r"t.roll\(6\) for one die from 1 to 6") as refusal:
        solve(game(lambda t: t.end(t.roll(1, 6))))
    assert "positional" not in str(refusal.value)


def test_a_setting_that_breaks_a_ready_game_is_blamed():
    with pytest.raises(SettingError, match=r"win=0.3. The chances sum to 11/10.*draw=0.65, lose=0.15") as refusal:
        solve(chess_match(win=0.3))
    assert isinstance(refusal.value, RulesError)
    assert ".py" not in str(refusal.value)
    assert "not for a whole number that counts things" in zermelo("solve beer-pong cups=?1..inf").err
