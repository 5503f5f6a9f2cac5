"""A verb that play never reaches counts only if it is really called on the turn."""

from fractions import Fraction

import pytest
from both_explorers import game_from

from zermelo import SettingError, game, solve, sweep

HELPERS = """
NAME = "bonus"
def reward(amount, turn): turn.count("bonus", amount)
def tally_of(log): return log.count("bonus")
ACTIONS = {"reward": lambda t: t.count("bonus")}
"""


def with_unreached(line):
    return game_from(f"{HELPERS}\n@game\ndef rules(t, log=()):\n    if log:\n        {line}\n    return t.end(3)\n")


@pytest.mark.parametrize(
    "line",
    [
        't.count("bonus")',
        "t.count(name=NAME, n=2)",
        't.count("fine" if log else "bonus")',
        "reward(1, t)",
        "reward(turn=t, amount=1)",
        "ACTIONS[log[0]](t)",
        'count = t.count; count("bonus")',
        '[t.count("bonus") for _ in log]',
    ],
)
def test_a_real_count_that_is_never_reached_gives_0(line):
    assert solve(with_unreached(line)).expected("bonus") == 0


@pytest.mark.parametrize(
    "line",
    [
        'pass  # t.count("bonus")',
        """print('t.count("bonus")')""",
        'log.count("bonus")',
        "tally_of(log)",
        '[t.count("bonus") for t in log]',
        '(lambda t: t.count("bonus"))(log)',
    ],
)
def test_anything_else_is_no_tally(line):
    with pytest.raises(SettingError, match="no tally 'bonus'"):
        solve(with_unreached(line)).expected("bonus")


def test_a_count_on_a_tuple_does_not_hide_a_member():
    assert sweep(with_unreached('log.count("value")'), ["value"], {"log": [()]})["value"] == [3]


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(("ending", "value"), [("t.again(house.score, house.end)", Fraction(1, 2)), ("t.end(1)", 0)])
def test_endless_play_goes_by_the_turns_own_verbs(ending, value, has_source):
    text = f"@game(players=2)\ndef rules(t, house=None):\n    return {ending} if house else t.pass_turn(None)\n"
    if has_source:
        rules = game_from(text)
    else:
        exec(text, names := {"game": game})
        rules = names["rules"]
    assert solve(rules).value == value
