"""Where a strategy loses."""

import math
import pickle
import random
from fractions import Fraction

import pytest
from advice_games import hold_at, stop_or_roll, take_away
from command_line import zermelo
from random_games import sample

from zermelo import Mistakes, RulesError, SettingError, Unsupported, ZermeloError, game, solve, symbol
from zermelo.games import monty_hall, nim, pig, solitaire_pig, tennis_game, tic_tac_toe, truel
from zermelo.rules.strategies import at_random

pytestmark = pytest.mark.filterwarnings("ignore::zermelo.ZermeloWarning")


def as_solved(solution):
    """The solution's own play, as a strategy."""
    return lambda decision: solution.at(**decision.position._asdict()).after(*decision.events).move


def first(decision):
    return decision.options[0]


def test_each_row_by_hand():
    found = solve(stop_or_roll).mistakes(lambda decision: "stop")
    best = solve(stop_or_roll).value
    assert found == {
        **{"total": [0], "seen": [()], "played": ["stop"], "best": ["roll"]},
        **{"cost": [best], "visits": [1], "loss": [best]},
    }
    assert isinstance(found, Mistakes)
    assert pickle.loads(pickle.dumps(found)) == found
    assert "gives away" in repr(found)
    assert "<td" in found._repr_html_()


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize(
    ("rules", "strategy"),
    [(pig(goal=12), hold_at(4)), (pig(goal=10), at_random), (take_away, at_random), (nim, first)],
)
def test_losses_add_up_to_the_gap(rules, strategy, player):
    solution = solve(rules)
    played = solve(rules, strategies={player: strategy, 1 - player: as_solved(solution)})
    found = solution.mistakes(strategy, player=player)
    assert sum(found["loss"]) == solution.payoffs[player] - played.payoffs[player]
    assert found["loss"] == sorted(found["loss"], reverse=True)
    assert found["loss"] == [cost * visits for cost, visits in zip(found["cost"], found["visits"], strict=True)]
    bounded = solve(rules, exact=False).mistakes(strategy, player=player)
    assert bounded["loss"] == pytest.approx(found["loss"], abs=1e-9)


def test_a_strategy_need_not_respect_symmetry():
    rules = tic_tac_toe(board=tic_tac_toe.start[0])
    solution = solve(rules)
    played = solve(rules, strategies={1: first, 0: as_solved(solution)})
    assert sum(solution.mistakes(first, player=1)["loss"]) == solution.payoffs[1] - played.payoffs[1] > 0


def test_three_players_secrets_and_a_tally_to_minimise():
    solution = solve(monty_hall)
    assert sum(solution.mistakes(first)["loss"]) == Fraction(1, 3)
    assert solution.mistakes(first)["seen"] == [(1, 2), (1, 3)]
    solution, rules = solve(truel), truel
    gap = solution.value - solve(rules, strategies={0: lambda d: d.options[0]}).value
    assert sum(solution.mistakes(first)["loss"]) == gap
    rules = solitaire_pig(goal=15)
    gap = solve(rules, strategies={0: hold_at(3)}).value - solve(rules).value
    assert sum(solve(rules).mistakes(hold_at(3))["loss"]) == gap > 0


def test_random_games_of_one_player(seeds=range(200)):
    compared = 0
    for seed in seeds:
        drawn = sample(seed)
        if drawn.players > 1:
            continue

        def strategy(decision, seed=seed):
            rng = random.Random(f"{seed} {decision.position} {decision.events}")
            return rng.choice(decision.options) if rng.random() < 0.8 else dict.fromkeys(decision.options, 1)

        try:
            solution = solve(drawn.game, **drawn.request)
            played = solve(drawn.game, **drawn.request | {"strategies": {0: strategy}})
        except ZermeloError:
            continue
        if math.isfinite(solution.value):
            assert sum(solution.mistakes(strategy)["loss"]) == abs(solution.value - played.value), seed
            compared += solution.value != played.value
    assert compared > 5


def test_waiting_for_ever_is_charged_once():
    @game
    def prize(t, waited=False):
        return t.end(5) if t.choose(("wait", "take")) == "take" else t.again(True)

    found = solve(prize).mistakes(first)
    assert (found["played"], found["best"], found["loss"]) == (["wait"], ["take"], [5])
    assert "for ever" in repr(found)


def test_rules_that_changed_are_refused():
    prizes = [1, 2]

    @game
    def pick(t):
        return t.end(t.choose(prizes))

    solution = solve(pick)
    prizes.reverse()
    with pytest.raises(ZermeloError, match="prizes"):
        solution.mistakes(first)


def test_best_play_makes_none():
    solution = solve(pig(goal=8))
    assert solution.mistakes(as_solved(solution))["loss"] == []


def test_refusals():
    solution = solve(pig(goal=8))
    with pytest.raises(RulesError, match="played 'fold'"):
        solution.mistakes(lambda decision: "fold")
    with pytest.raises(RulesError, match="strategy raised AttributeError"):
        solution.mistakes(lambda decision: decision.pot)
    with pytest.raises(SettingError, match="no player 2"):
        solution.mistakes(first, player=2)
    with pytest.raises(SettingError, match="is fixed"):
        solve(pig(goal=8), strategies={0: first}).mistakes(first)
    with pytest.raises(Unsupported, match="symbol"):
        solve(tennis_game(p=symbol("p"))).mistakes(first)


def test_the_command(tmp_path):
    (tmp_path / "mine.py").write_text("def timid(decision):\n    return 'hold'\n")
    line, strategy = "mistakes pig goal=10 --top 2 --strategy", f"1={tmp_path / 'mine.py'}:timid"
    total = sum(solve(pig(goal=10)).mistakes(hold_at(0), player=1)["loss"])
    assert zermelo(line, strategy, "--json").json["loss"]["exact"] == str(total)
    assert "more, which lose" in zermelo(line, strategy, "--out", tmp_path / "all.csv").out
    assert (tmp_path / "all.csv").read_text(encoding="utf-8-sig").startswith("mine,theirs,pot,seen,played,best,cost")
    assert "--strategy 0=" in zermelo("mistakes pig").err
