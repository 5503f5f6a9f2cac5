"""Distributions of totals, against following every play by hand and against known laws."""

import math
from collections import Counter
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from zermelo import SettingError, TooLarge, Unsupported, game, impartial, solve, symbol
from zermelo.games import craps, grid_walk, monty_hall, pig, tennis_game

both_modes = pytest.mark.parametrize("exact", [True, False])


def same(distribution, expected):
    assert list(distribution) == sorted(expected)
    assert dict(distribution) == (expected if distribution.exact else pytest.approx(expected, abs=1e-12))


@game(players=2)
def tabled(t, state=0, *, table):
    """Each state lists lotteries to choose from. An outcome is a weight, two counts, and a state or an ending."""
    lottery = table[state][t.choose(range(len(table[state])))]
    _, a, b, then, passes = t.chance(lottery, [outcome[0] for outcome in lottery])
    t.count("a", a)
    t.count("b", b)
    if isinstance(then, str):
        return getattr(t, then)()
    return t.pass_turn(then) if passes else t.again(then)


@st.composite
def tables(draw, cyclic):
    """With cycles, "a" is negative only by a difference of two states' heights, so it has a least value."""
    size = draw(st.integers(1, 4))
    height = draw(st.lists(st.integers(-3, 3), min_size=size, max_size=size))
    amounts = st.sampled_from([0, 0, 0, 1, 2] if cyclic else [0, 1, -2, F(1, 2), F(-1, 3), 10**20])
    endings = st.sampled_from(["win", "lose", "draw"])

    def lottery(state):
        outcomes = [(6, draw(amounts), draw(amounts), draw(endings), False)]
        for _ in range(draw(st.integers(0, 3)) if cyclic or state + 1 < size else 0):
            then = draw(st.integers(0 if cyclic else state + 1, size - 1))
            a = draw(amounts) + height[then] - height[state]
            outcomes.append((draw(st.integers(1, 2)), a, draw(amounts), then, draw(st.booleans())))
        return tuple(outcomes)

    return tuple(tuple(lottery(state) for _ in range(draw(st.integers(1, 2)))) for state in range(size))


def every_play(table, solution, one):
    """The chance of each result for the first player with each total, following plays until next to none go on."""
    played = [table[state][solution.at(state=state).move] for state in range(len(table))]
    going, ended = Counter({(0, 0, 0, 0): one}), Counter()
    while going:
        earlier, going = going, Counter()
        for (state, mover, a, b), chance in earlier.items():
            for weight, more_a, more_b, then, passes in played[state]:
                share = chance * weight / sum(outcome[0] for outcome in played[state])
                if isinstance(then, str):
                    result = {"win": "lose", "lose": "win"}.get(then, then) if mover else then
                    ended[result, a + more_a, b + more_b] += share
                elif share > 1e-15:
                    going[then, mover ^ passes, a + more_a, b + more_b] += share
    return ended


def marginal(ended, names, result):
    pays, chances = {"win": 1, "draw": F(1, 2), "lose": 0}, Counter()
    whole = sum(chance for (end, _, _), chance in ended.items() if result in (None, end))
    for (end, a, b), chance in ended.items():
        if result in (None, end):
            totals = {"a": a, "b": b, "payoff": pays[end]}
            chances[totals[names] if isinstance(names, str) else tuple(map(totals.get, names))] += chance / whole
    return chances


NAMES = st.sampled_from(["a", "payoff", ("a", "b"), ("payoff", "a")])
RESULTS = st.sampled_from([None, "win", "lose", "draw"])


@settings(max_examples=120)
@given(tables(cyclic=False), NAMES, RESULTS, st.booleans())
def test_games_without_cycles_agree_with_every_play(table, names, result, exact):
    solution = solve(tabled(table=table), exact=exact)
    expected = marginal(every_play(table, solution, F(1)), names, result)
    if not expected:
        with pytest.raises(Unsupported, match="no chance"):
            solution.distribution(names, given=result)
        return
    found = solution.distribution(names, given=result)
    same(found, expected)
    assert found.rest == 0 and found.exact == exact


@settings(max_examples=120)
@given(tables(cyclic=True), NAMES, RESULTS, st.booleans(), st.integers(-2, 5))
def test_games_with_cycles_agree_with_every_play(table, names, result, exact, upto):
    solution = solve(tabled(table=table), exact=exact)
    expected = marginal(every_play(table, solution, 1.0), names, result)
    if not expected:
        return
    found = solution.distribution(names, given=result, upto=upto)
    listed = {key: chance for key, chance in expected.items() if max(key if type(key) is tuple else (key,)) <= upto}
    assert dict(found) == pytest.approx(listed, abs=1e-9)
    assert found.rest == pytest.approx(1 - sum(listed.values()), abs=1e-9)
    assert (found.rest > 0) == (len(listed) < len(expected))
    if isinstance(names, str):
        assert found.mean == pytest.approx(sum(key * chance for key, chance in expected.items()), abs=1e-8)


@game
def until_six(t, *, cost=-1):
    t.score(-cost)
    return t.end() if t.roll(6) == 6 else t.again()


@both_modes
def test_infinite_support_needs_upto(exact):
    solution = solve(until_six, exact=exact)
    with pytest.raises(SettingError, match="upto="):
        solution.distribution("steps")
    found = solution.distribution("payoff", upto=4.5)
    same(found, {k: F(5, 6) ** (k - 1) / 6 for k in range(1, 5)})
    assert found.rest == pytest.approx(F(5, 6) ** 4, abs=1e-14)
    assert found.mean == pytest.approx(6, abs=1e-9)
    with pytest.raises(TooLarge, match="1,000,000 values"):
        solution.distribution("steps", upto=10**12)


@both_modes
def test_a_total_with_no_least_value_is_refused(exact):
    with pytest.raises(Unsupported, match="no least"):
        solve(until_six(cost=3), exact=exact).distribution("payoff", upto=0)


@game
def ruin(t, coins=3, *, goal=10):
    if coins in (0, goal):
        return t.win() if coins else t.lose()
    change = t.chance((1, -1))
    t.count("profit", change)
    return t.again(coins + change)


@both_modes
@pytest.mark.parametrize("goal", [10, 300])
def test_cycles_that_net_to_nothing_have_finite_support(exact, goal):
    solution = solve(ruin(goal=goal), exact=exact)
    assert dict(solution.distribution("profit")) == pytest.approx({-3: 1 - F(3, goal), goal - 3: F(3, goal)}, abs=1e-9)
    # Plays that go above 0 and come back down count too.
    assert dict(solution.distribution("profit", upto=0)) == pytest.approx({-3: 1 - F(3, goal)}, abs=1e-9)


@game(players=2)
def pit(t, fallen=False, *, counts=0):
    if fallen:
        t.count("echoes", counts)
        return t.pass_turn(True)
    t.count("echoes", 2)
    return t.win() if t.flip(0.25) else t.again(True)


@both_modes
def test_endless_play_keeps_what_it_has_scored(exact):
    solution = solve(pit, exact=exact)
    same(solution.distribution("echoes"), {2: 1})
    same(solution.distribution("payoff"), {F(1, 2): F(3, 4), 1: F(1, 4)})
    same(solution.distribution("steps"), {1: F(1, 4), math.inf: F(3, 4)})
    same(solution.distribution("steps", given="win"), {1: 1})
    same(solution.distribution(("steps", "echoes")), {(1, 2): F(1, 4), (math.inf, 2): F(3, 4)})
    cut = solution.distribution("steps", upto=5)
    assert (list(cut), cut.rest, cut.mean, cut.above(10**9)) == ([1], 0.75, math.inf, 0.75)
    falling = solve(pit(counts=-1), exact=exact)
    same(falling.distribution("echoes", upto=0), {-math.inf: F(3, 4)})
    same(falling.distribution("echoes").repeated(2), {-math.inf: F(15, 16), 4: F(1, 16)})
    same(solution.distribution("steps").repeated(2), {2: F(1, 16), math.inf: F(15, 16)})


def test_endless_play_that_goes_up_and_down_has_no_total():
    @game
    def seesaw(t, up=True):
        t.count("height", 1 if up else -1)
        return t.again(not up)

    with pytest.raises(Unsupported, match="up and down"):
        solve(seesaw).distribution("height")


@both_modes
def test_cycles_that_only_lead_to_other_results_leave_the_support_finite(exact):
    @game
    def doomed(t, lost=False):
        if t.flip():
            return t.lose() if lost else t.win()
        return t.again(True)

    same(solve(doomed, exact=exact).distribution("steps", given="win"), {1: 1})


@both_modes
def test_one_limit_can_bound_a_joint_distribution(exact):
    solution = solve(until_six, exact=exact)
    same(solution.distribution(("payoff", "steps"), upto=(None, 2)), {(1, 1): F(1, 6), (2, 2): F(5, 36)})


@both_modes
def test_views_in_the_middle_of_a_step(exact):
    same(solve(monty_hall, exact=exact).after(1, 1, 2).distribution("payoff"), {0: F(1, 3), 1: F(2, 3)})
    same(solve(craps, exact=exact).after(7).distribution(("payoff", "steps")), {(1, 0): 1})
    holding = solve(pig(goal=10), exact=exact).at(pot=5).after("roll")
    assert holding.distribution("payoff")[1] == pytest.approx(holding.win, abs=1e-9)


@both_modes
def test_fixed_strategies_and_three_seats(exact):
    @game(players=3)
    def pass_the_coin(t, left=3):
        t.score(t.choose((1, 2)), 0, -10)
        return t.end() if left == 1 else t.pass_turn(left - 1)

    same(solve(pass_the_coin, exact=exact).distribution("payoff"), {-8: 1})
    mixed = solve(pass_the_coin, exact=exact, strategies={0: lambda decision: {1: 1, 2: 3}})
    same(mixed.distribution("payoff"), {-9: F(1, 4), -8: F(3, 4)})


def test_floats_hand_over_to_fractions_when_a_cycle_is_too_sticky():
    @game
    def sticky(t, side=0):
        if t.flip(F(1, 10**12)):
            return t.win() if side else t.lose()
        return t.again(1 - side)

    found = solve(sticky, exact=False).distribution("payoff")
    assert not found.exact and found[0] == pytest.approx(1 / (2 - 1e-12), abs=1e-15)


def test_a_long_bounded_distribution_has_the_published_mean():
    found = solve(grid_walk, exact=False).distribution("steps", upto=3000)
    assert min(found) == 10 and found[10] == pytest.approx(4 / 4**10)
    assert 0 < found.rest < 1e-15
    assert math.fsum(steps * chance for steps, chance in found.items()) == pytest.approx(117.642734773, abs=1e-8)


def test_a_rounded_score_is_never_a_false_fraction():
    @game
    def pie(t):
        return t.end(math.pi if t.flip() else 1)

    found = solve(pie).distribution("payoff")
    assert list(found) == [1, math.pi] and type(list(found)[1]) is float and not found.exact


def test_impartial_games():
    @impartial
    def countdown(pile=5):
        if pile:
            yield pile - 1

    assert solve(countdown).distribution(("steps", "payoff")) == {(5, 1): 1}
    assert solve(2 * countdown).distribution(("steps", "payoff")) == {(10, 0): 1}


def test_symbols_give_formulas():
    p = symbol("p")
    found = solve(tennis_game(p=p)).distribution("points", upto=5)
    assert list(found) == [4, 5]
    assert sympy.expand(found[4] - p**4 - (1 - p) ** 4) == 0
    assert sympy.expand(found.above(4) + found[4]) == 1
    assert sympy.expand(found.repeated(2)[9] - 2 * found[4] * found[5]) == 0
    assert found.mean.subs(p, F(1, 2)) == F(27, 4)


def test_a_value_that_only_some_strategies_reach_has_chance_0_elsewhere():
    @game
    def dare(t, *, p):
        if t.choose(("safe", "bold")) == "safe":
            return t.end(1)
        return t.end(2 if t.flip(p) else 0)

    p = symbol("p")
    found = solve(dare(p=p)).distribution("payoff")
    assert [found[value].subs(p, F(1, 4)) for value in found] == [0, 1, 0]
    assert [found[value].subs(p, F(3, 4)) for value in found] == [F(1, 4), 0, F(3, 4)]
    with pytest.raises(Unsupported, match="symbol"):
        found.quantile(0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "roll"}, "Did you mean 'rolls'"),
        ({"name": ()}, "takes the name"),
        ({"name": "rolls", "given": "won"}, "Did you mean 'win'"),
        ({"name": "rolls", "upto": "ten"}, "upto must be a finite number"),
        ({"name": "rolls", "upto": (1, 2)}, "one for each"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(SettingError, match=message):
        solve(craps).distribution(**arguments)
