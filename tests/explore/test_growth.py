"""Games that grow without end are told from those that are only large, and a refusal names what grows."""

from dataclasses import replace

import pytest
from both_explorers import game_from
from insides import tuned

from zermelo import Conjecture, TooLarge, game, solve
from zermelo.explore.limits import Limits
from zermelo.graph.keys import ListedKeys
from zermelo.support.tuning import Tuning

STEERS_AT_ONCE = Tuning(steer_after_edges=1)


@pytest.mark.parametrize("compile", [None, True])
def test_growth_in_one_branch_of_many(compile):
    @game
    def rules(t, lane=0, x=2):
        return t.again(lane, x**3 if lane == 30 else x + 1) if lane else t.again(t.roll(60), x)

    with pytest.raises(TooLarge, match=r"Still growing: x \(now about [\d,]+ digits long\)"):
        solve(rules, compile=compile)


@pytest.mark.parametrize(
    ("start", "grown"), [("2", "x ** 3"), ("Fraction(2, 3)", "x ** 3"), ("'a'", "x * 3"), ("[1]", "x + x + x")]
)
def test_a_variable_that_multiplies_in_a_loop(start, grown):
    source = f"@game\ndef rules(t):\n    x = {start}\n    while t.flip():\n        x = {grown}\n    return t.end()"
    with pytest.raises(TooLarge, match="Still growing: x"):
        solve(game_from(source))


def test_a_large_table_in_a_variable_is_no_growth():
    @game
    def rules(t, *, table=tuple(range(600_000))):
        return t.end(table[sum(t.flip() for _ in range(6))])

    assert solve(rules).value == 3


@game(hidden=("secret",))
def cubed_in_secret(t, x=2, secret=0):
    secret = secret or t.roll(2)
    return t.end(1) if t.choose((1, 2), seeing=None) == secret and t.flip() else t.again(x**3, secret)


@game(players=2)
def cubed_at_once(t, x=2):
    mine, theirs = t.simultaneous((0, 1), (0, 1))
    return t.win() if mine == theirs else t.again(x**3)


@pytest.mark.parametrize("rules", [cubed_in_secret, cubed_at_once], ids=repr)
def test_growth_under_mixed_play(rules):
    with pytest.raises(TooLarge, match="Still growing: x"):
        solve(rules)


@game
def logged(t, log="", *, longest=None):
    if len(log) == longest or t.choose(("stop", "go")) == "stop":
        return t.end()
    return t.again(log + t.chance("HT") * 10)


def test_a_history_stops_the_search_though_that_is_nowhere_near_its_limit():
    with pytest.raises(TooLarge, match=r"grown by more than 5,000 items.*Still growing: log"):
        tuned(logged, STEERS_AT_ONCE, exact=True)
    value = tuned(logged, replace(STEERS_AT_ONCE, horizons=(500,))).value
    assert type(value) is Conjecture and value == 0


def test_steering_keeps_to_the_fixed_strategies():
    plan = {0: lambda decision: "go" if len(decision.position.log) < 50 else "stop"}
    assert tuned(logged, STEERS_AT_ONCE, strategies=plan).positions == 2**6 - 1


@game
def long_march(t, at=0, *, goal=20_000):
    return t.end() if at == goal else t.again(at + 1)


def test_a_game_that_only_looks_endless_is_solved():
    assert Limits(long_march, None).growth(ListedKeys([long_march.start]), 1_500).fields == ("at",)
    assert tuned(long_march, STEERS_AT_ONCE).expected("steps") == 20_000


@pytest.mark.parametrize("rules", [long_march(goal=3_000), long_march(goal=10**6), logged(longest=2_000)], ids=repr)
def test_a_field_with_a_distant_bound_is_not_said_to_grow(rules):
    with pytest.raises(TooLarge, match="Try smaller settings"):
        solve(rules, max_positions=100)


def test_a_field_that_is_filled_once_is_not_said_to_grow():
    rules = game(lambda t, deck=(): t.end() if deck else t.again(tuple(range(6_000))))
    with pytest.raises(TooLarge, match="Too large: deck"):
        solve(rules)


def test_a_history_of_moves_made_at_once():
    @game(players=2)
    def rules(t, log=""):
        mine, theirs = t.simultaneous("HT", "HT")
        return t.win() if mine == theirs else t.again(log + mine * 10)

    with pytest.raises(TooLarge, match="Still growing: log"):
        solve(rules, max_positions=100)
