"""Short rules."""

import math
import pickle
from enum import Enum
from fractions import Fraction

import pytest
from advice_games import blackjack, stop_or_roll, take_away
from command_line import zermelo
from random_games import sample

from zermelo import Rule, RulesError, SettingError, Unsupported, ZermeloError, game, solve
from zermelo.games import beer_pong_aim, coins, craps, monty_hall, pig, solitaire_pig, truel

pytestmark = pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")


def from_source(rule):
    exec(rule.source, names := {})
    return names["rule"]


def test_a_threshold_is_best_play():
    solution = solve(stop_or_roll)
    rule = solution.rule()
    assert str(rule) in [f"If total is at least {n}, stop.\nOtherwise roll." for n in (20, 21)]
    assert (rule.value, rule.cost) == (solution.value, 0)
    assert isinstance(rule, Rule)
    assert [name for name in dir(rule) if not name.startswith("_")] == ["cost", "source", "value"]
    assert solve(stop_or_roll, strategies={0: pickle.loads(pickle.dumps(rule))}).value == solution.value
    assert "as best play does" in rule._repr_html_()


@pytest.mark.parametrize("rules", [monty_hall, beer_pong_aim, truel, solitaire_pig(goal=20), coins(pile=9)])
def test_the_source_plays_best(rules):
    solution = solve(rules)
    rule = solution.rule()
    assert rule.cost == 0
    assert solve(rules, strategies={0: from_source(rule)}).value == solution.value


def test_sums_differences_and_events_are_tested():
    @game
    def swap(t, a=0, b=0):
        if not a:
            return t.again(t.roll(9), t.roll(9))
        die = t.roll(4)
        return t.end(a + die if t.choose(("keep", "swap")) == "keep" else b + Fraction(1, 2))

    rule = solve(swap).rule(size=2)
    assert rule.cost == 0
    assert "a + the outcome - b" in str(rule)


@pytest.mark.parametrize("player", [0, 1])
def test_features(player):
    rules = take_away(pile=61 - player)
    rule = solve(rules).rule(size=2, player=player, features={"left over": lambda d: d.position.pile % 4})
    assert rule.value == 1
    assert "left over" in str(rule)
    assert solve(rules, strategies={player: from_source(rule)}).payoffs[player] == 1


def test_a_feature_that_needs_more_is_asked_for():
    period = 4
    rule = solve(take_away(pile=61)).rule(size=2, features={"left": lambda d: d.position.pile % period})
    assert rule.cost == 0
    assert "# Define left(decision)" in rule.source


def test_options_that_are_no_literals():
    Move = Enum("Move", "LOW HIGH")

    @game
    def bet(t, card=None):
        if card is None:
            return t.again(t.chance([Fraction(n, 7) for n in range(7)]))
        return t.end(card if t.choose(Move) is Move.HIGH else Fraction(1, 2))

    rule = solve(bet).rule(size=2)
    assert solve(bet, strategies={0: from_source(rule)}).value == rule.value == solve(bet).value


def test_a_rule_that_cannot_be_best_is_solved_against_its_best_reply():
    rules = pig(goal=40)
    solution = solve(rules, exact=False)
    rule = solution.rule(size=1)
    assert str(rule) == "Always roll."
    assert rule.value == pytest.approx(solve(rules, strategies={0: from_source(rule)}, exact=False).value, abs=1e-9)
    assert rule.cost == pytest.approx(solution.value - rule.value)
    assert rule.cost > 1e-4


def test_blackjack_in_a_few_lines():
    rule = solve(blackjack, exact=False).rule(size=4)
    assert len(str(rule).splitlines()) <= 4
    assert 0 < rule.cost < 0.015


def test_random_games(seeds=range(80)):
    tried = 0
    for seed in seeds:
        drawn = sample(seed)
        player = int(drawn.fixed == 0)
        try:
            solution = solve(drawn.game, **drawn.request)
        except ZermeloError:
            continue
        try:
            rule = solution.rule(player=player)
        except Unsupported as refusal:
            assert "never has a choice" in str(refusal) or math.isinf(solution.value), seed
            continue
        tried += 1
        assert rule.cost == 0 or (drawn.players == 2 and drawn.scored), seed
        solution.rule(size=1, player=player)
    assert tried > 20


def test_refusals():
    with pytest.raises(Unsupported, match="never has a choice"):
        solve(craps).rule()
    with pytest.raises(SettingError, match="size="):
        solve(stop_or_roll).rule(size=0)
    with pytest.raises(SettingError, match="features="):
        solve(stop_or_roll).rule(features=[len])
    with pytest.raises(RulesError, match="feature 'bad' raised"):
        solve(stop_or_roll).rule(features={"bad": lambda decision: decision.total})


def test_the_commands(tmp_path):
    spec, out = f"{stop_or_roll.rules.__code__.co_filename}:stop_or_roll", tmp_path / "found.py"
    assert "Best play: if total is at least 2" in zermelo("solve", spec).out
    assert "Best play: always roll." in zermelo("solve pig goal=10").out
    assert "Best play" not in zermelo("solve", spec.replace("stop_or_roll", "take_away")).out
    found = zermelo("rule --json", spec, "--out", out).json
    assert found["cost"]["exact"] == "0"
    assert zermelo("solve --json", spec, "--strategy", f"0={out}:rule").json["value"] == found["value"]
    for path, reason in [(out, "would be lost"), (tmp_path / "mine.py", "holds Python that Zermelo did not write")]:
        path.write_text("# my game")
        assert reason in zermelo("rule", spec, "--out", path).err
        assert path.read_text() == "# my game"
