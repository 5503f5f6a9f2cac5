"""Small games on which solvers of this kind have gone wrong."""

import math
from fractions import Fraction as F

import pytest
from hard_games import (
    hub,
    pass_back,
    pick,
    rarely_ends,
    resign_or_wait,
    shortcut,
    stay_or_try,
    stop_or_score,
    wait_or_go,
)
from modes import in_every_mode, in_every_mode_forwards

from zermelo import Unsupported, game, solve


@in_every_mode
def test_a_chain_that_converges_slowly(mode):
    solution = mode.solve(hub)
    assert solution.win == mode.about(F(7, 10))
    assert solution.expected("steps") == mode.about(3_145_726)
    offered = mode.solve(hub(offer=True))
    assert (offered.win, offered.best) == (mode.about(F(7, 10)), ("play",))
    assert offered.verify()


@in_every_mode_forwards
def test_a_stiff_chain(mode):
    solution = mode.solve(rarely_ends)
    assert solution.value == mode.about(10**9)
    assert solution.variance("payoff") == mode.about(10**18 - 10**9)
    assert solution.verify()


@in_every_mode
def test_waiting_is_as_good_but_is_not_played(mode):
    solution = mode.solve(wait_or_go)
    assert (solution.win, solution.move, solution.endless) == (mode.about(F(2, 5)), "go", mode.about(0))
    assert set(solution.best) == {"wait", "go"}


@in_every_mode
def test_endless_play_is_worth_a_half_but_is_no_draw(mode):
    solution = mode.solve(resign_or_wait)
    assert (solution.value, solution.endless, solution.draw) == tuple(map(mode.about, (F(1, 2), 1, 0)))


@in_every_mode
def test_the_least_fixed_point_between_two_players(mode):
    solution = mode.solve(pass_back)
    assert (solution.value, solution.move, solution.at(holder=1).move) == (mode.about(F(1, 3)), "stop", "pass")
    assert solution.verify()


@in_every_mode
def test_a_minimiser_avoids_any_chance_of_a_pit(mode):
    solution = mode.solve(shortcut)
    assert solution.moves == {"shortcut": math.inf, "road": mode.about(10)}
    assert (solution.value, solution.best) == (mode.about(10), ("road",))
    assert solution.verify()


@in_every_mode
def test_a_minimiser_must_finish(mode):
    solution = mode.solve(stay_or_try)
    assert (solution.value, solution.move) == (mode.about(4), "try")


@in_every_mode
def test_an_infinite_score(mode):
    solution = mode.solve(stop_or_score)
    assert (solution.value, solution.move, solution.endless) == (math.inf, "score", mode.about(1))
    assert solution.verify()


@game
def pay_until_six(t):
    t.score(-3)
    return t.end() if t.roll(6) == 6 else t.again()


@game
def unreachable_pit(t, fallen=False):
    return t.again(True) if fallen or t.chance((False, True), (1, 0)) else t.end()


@game
def fair_walk(t, x=-1):
    x += 1 if t.flip() else -1
    return t.lose() if x == -2 else t.win() if x == 2 else t.again(x)


@game
def tenths(t):
    return t.win() if t.chance(range(10), (0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)) < 3 else t.lose()


@game
def weighted(t, *, weights=(0.06, 0.94)):
    return t.win() if t.chance(range(len(weights)), weights) == 0 else t.lose()


@in_every_mode_forwards
@pytest.mark.parametrize(
    ("rules", "value", "steps"),
    [
        (pay_until_six, -18, 6),
        (unreachable_pit, 0, 1),
        (fair_walk, F(1, 4), 3),
        (tenths, F(3, 10), 1),
        (weighted, F(3, 50), 1),
        (weighted(weights=(1 / 3, 1 / 3, 1 / 3)), F(1, 3), 1),
    ],
    ids=repr,
)
def test_games_of_pure_chance(mode, rules, value, steps):
    solution = mode.solve(rules)
    assert (solution.value, solution.expected("steps")) == (mode.about(value), mode.about(steps))


@game
def countdown(t, left=4_000):
    return t.end() if left == 0 else t.again(left - 1 if t.flip() else left)


@in_every_mode_forwards
def test_a_long_game_meets_no_recursion_limit(mode):
    assert mode.solve(countdown).expected("steps") == mode.about(8_000)


@game
def tails(t, run=0, *, offer=False, order=1):
    if offer and run == 0 and pick(t, "flip", "sure", order) == "sure":
        return t.win()
    if t.flip():
        return t.win()
    return t.lose() if run == 199 else t.again(run + 1)


@in_every_mode
def test_a_sure_win_beats_a_nearly_sure_one(mode):
    assert mode.solve(tails).win == mode.about(1 - F(1, 2**200))
    offered = mode.solve(tails(offer=True))
    assert (offered.move, offered.best, offered.lose) == ("sure", ("sure",), 0)


@game
def sure_or_even(t, *, order=1):
    if pick(t, "sure", "even", order) == "sure":
        return t.end(0.3)
    return t.end(0.2 if t.flip() else 0.4)


@in_every_mode
def test_a_tie_between_decimals(mode):
    solution, listed = mode.solve(sure_or_even), ("sure", "even")[:: mode.order]
    assert (solution.value, solution.best, solution.move) == (mode.about(F(3, 10)), listed, listed[0])


DECAY = math.exp(-0.05)


@game
def decay(t):
    return t.win() if t.flip(DECAY) else t.lose()


@pytest.mark.parametrize("compile", [False, True])
def test_an_irrational_chance_gives_no_fraction(compile):
    solution = solve(decay, compile=compile)
    assert (solution.exact, solution.win) == (False, pytest.approx(math.exp(-0.05), abs=1e-9))
    assert solution.verify()
    with pytest.raises(Unsupported, match="no simple fraction"):
        solve(decay, compile=compile, exact=True)


@game(players=2)
def take_or_pass(t, *, order=1):
    return t.win() if pick(t, "take", "pass", order) == "take" else t.pass_turn()


@in_every_mode
def test_a_position_differs_by_who_holds_it(mode):
    solution = mode.solve(take_or_pass, strategies={0: lambda decision: "pass"})
    assert (solution.value, solution.after("pass").value) == (mode.about(0), mode.about(1))
    assert solution.verify()


@game
def reroll(t, *, order=1):
    die = t.roll(6)
    return t.end(die if pick(t, "keep", "roll", order) == "keep" else t.roll(6))


@in_every_mode
@pytest.mark.parametrize(("least", "value"), [(4, F(17, 4)), (6, F(47, 12))])
def test_a_fixed_strategy_sees_the_roll(mode, least, value):
    def keep_high(decision):
        return "keep" if decision.events[0] >= least else "roll"

    assert mode.solve(reroll, strategies={0: keep_high}).value == mode.about(value)


@game
def long_odds(t, left=10_000):
    return t.win() if left == 0 else t.again(left - 1) if t.flip(0.1) else t.lose()


def test_an_answer_with_ten_thousand_digits():
    solution = solve(long_odds, exact=True)
    assert solution.win == F(1, 10**10_000)
    assert len(repr(solution)) < 1_000
