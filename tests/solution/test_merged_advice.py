"""Mistakes, rules, tables of options and means a step, in games whose ways are merged at points."""

from fractions import Fraction

import pytest
from as_simulated import pig
from merging import is_merged, merged, unmerged

from zermelo import Unsupported, game, solve
from zermelo.display.content.strategy import strategy_line
from zermelo.games import kuhn_poker
from zermelo.games import pig as stepwise_pig


@game
def greed(t):
    total = 0
    while total < 40 and t.choose(("roll", "stop")) == "roll":
        while (die := t.roll(7)) == 7:
            pass
        if die == 1:
            return t.end(0)
        total += die
    return t.end(total)


@game
def rounds(t, left=2, luck=0):
    """The choice reads no field, so the steps share its points."""
    if not left:
        return t.end()
    left -= 1
    die = t.roll(2) + t.roll(2)
    t.score(die if t.choose(("keep", "swap")) == "keep" else Fraction(5, 2))
    return t.again(left, t.roll(2))


def hold_at_three(decision):
    return "hold" if decision.variables.pot >= 3 else "roll"


def test_mistakes_in_a_loop_are_those_of_the_stepwise_game():
    found = solve(pig(goal=10)).mistakes(hold_at_three)
    known = solve(stepwise_pig(goal=10)).mistakes(lambda each: "hold" if each.position.pot >= 3 else "roll")
    assert found["loss"] == known["loss"] != []
    assert (found["pot"][0], found["scores"][0]) == (known["pot"][0], [known["mine"][0], known["theirs"][0]])


@pytest.mark.parametrize(
    "keeps",
    [lambda each: each.position.luck == 1, lambda each: each.events[0] == 1, lambda each: each.variables.die > 3],
)
def test_the_losses_add_up_whatever_a_strategy_reads(keeps):
    def strategy(decision):
        return "keep" if keeps(decision) else "swap"

    loss = solve(rounds).value - unmerged(rounds, strategies={0: strategy}).value
    assert sum(merged(rounds).mistakes(strategy)["loss"]) == sum(unmerged(rounds).mistakes(strategy)["loss"]) == loss
    assert merged(rounds, strategies={0: strategy}).value == solve(rounds).value - loss


def test_events_are_refused_where_they_are_endless():
    with pytest.raises(Unsupported, match=r"use decision\.variables"):
        solve(greed).mistakes(lambda decision: decision.options[len(decision.events) % 2])


def test_a_rule_tests_live_variables():
    solution = solve(greed)
    rule = solution.rule()
    assert (str(rule), rule.cost) == ("If total is at least 20, stop.\nOtherwise roll.", 0)
    assert strategy_line(solution) == "if total is at least 20, stop; otherwise roll"
    assert "twice is" in str(solution.rule(features={"twice": lambda each: 2 * each.variables.total}))


@pytest.mark.parametrize("read", [lambda each: each.variables.pot, lambda each: each.variables["pot"]])
def test_a_strategy_that_reads_variables_compiles(read):
    strategies = {0: lambda decision: "hold" if read(decision) >= 3 else "roll"}
    solution = solve(pig(goal=10), strategies=strategies, compile=True)
    assert solution.win == solve(pig(goal=10), strategies=strategies, compile=False).win
    assert "run again in Python" not in solution.explain()


def test_every_option_at_every_point():
    solution = solve(pig(goal=6))
    table = solution.policy(options=True)
    assert len(table["move"]) == 2 * len(solution.policy()["move"])
    for seen, move, value, best, played in zip(*list(table.values())[-5:], strict=True):
        there = solution.after(*seen)
        assert (value, best, played) == (there.moves[move], move in there.best, move == there.move)


@pytest.mark.parametrize("exact", [True, False])
def test_the_best_mean_of_steps_that_loop(exact):
    @game
    def orchard(t, age=0):
        if t.choose(("fell", "leave")) == "fell":
            t.score(age)
            return t.again(0)
        t.score(2 * (age == 3))
        while (die := t.roll(6)) == 6:
            t.count("rerolls")
        return t.again(0 if die == 1 else min(age + 1, 3))

    solution = solve(orchard, average=True, exact=exact)
    assert is_merged(solution)
    assert (solution.value, solution.expected("rerolls")) == pytest.approx((128 / 125, 1 / 5))
    assert solution.policy()["move"] == ["leave"] * 4
    assert solution.verify()._positions == 4


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("is_cut", [True, False])
def test_an_equal_frozenset_in_another_order(compile, is_cut):
    @game
    def cut(t, held=frozenset()):
        if not held:
            return t.again(frozenset((0, 8) if t.flip() else (8, 0)))
        return t.end(t.choose(list(held)) + t.flip())

    @game
    def uncut(t, held=frozenset()):
        if not held:
            return t.again(frozenset((0, 8) if t.flip() else (8, 0)))
        return t.end(sum(map(lambda _: t.choose(list(held)), "a")) + t.flip())  # noqa: C417

    solution = merged(cut if is_cut else uncut, compile=compile)
    for heads in (False, True):
        there = solution.after(heads)
        assert (there.best, there.move, there.moves) == ((8,), 8, {0: 0.5, 8: 8.5})
    assert solution.policy()["move"] == [8]
    played = solution._backend.player()
    for order in ((0, 8), (8, 0)):
        assert list(held := frozenset(order))[played((held,), 0, ())] == 8


def test_a_game_with_secrets_explains_itself():
    text = solve(kuhn_poker).explain()
    assert "30 ways through the game" in text
    assert "plain Python" in text
