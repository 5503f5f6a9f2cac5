"""Views from other points of play, under symmetry and under fixed strategies."""

import copy
import math
from fractions import Fraction as F

import pytest
from brute_force import BruteForce
from comparison import agrees
from random_games import from_table, sample

from zermelo import SettingError, Turn, game, solve
from zermelo.games import pig
from zermelo.rules.strategies import at_random


class Mirror:
    """Lists every option and outcome backwards on one side of a mirror, and crosses it on each step."""

    def __init__(self, t: Turn, side: int):
        self.t, self.side, self.order = t, side, -1 if side else 1

    def __getattr__(self, verb):
        return getattr(self.t, verb)

    def chance(self, options, weights):
        return self.t.chance(options[:: self.order], weights[:: self.order])

    def choose(self, options, by):
        return self.t.choose(options[:: self.order], by=by)

    def again(self, at):
        return self.t.again(at, 1 - self.side)

    def pass_turn(self, at):
        return self.t.pass_turn(at, 1 - self.side)


@game(players=lambda players: players, canonical=lambda at, side: (at, 0))
def mirrored(t, at=0, side=0, *, table=(), players=1, scored=False):
    return from_table(Mirror(t, side), at, table=table, players=players, scored=scored)


@pytest.mark.parametrize("exact", [True, False])
def test_play_in_mirror_images_gives_the_reported_numbers(exact):
    for seed in range(80):
        drawn = sample(seed)
        if drawn.fixed is None and not (truth := BruteForce(drawn)).refused:
            rules = mirrored(side=seed % 2, **drawn.game.parameters)
            solution = solve(rules, exact=exact, **drawn.request)
            assert agrees(solution, solution.value, truth.sign * truth.value[0, 0]), seed
            assert solution.verify()


def test_without_chance_a_mirror_image_plays_its_own_first_option():
    @game(players=2, canonical=lambda a, b: (min(a, b), max(a, b)))
    def piles(t, a=1, b=2):
        if a == b == 0:
            return t.lose()
        side = t.choose(["a"] * (a > 0) + ["b"] * (b > 0))
        return t.pass_turn(a - (side == "a"), b - (side == "b"))

    solution = solve(piles)
    assert (solution.move, solution.at(a=2, b=1).move, solution.at(a=1, b=0).best) == ("a", "a", ("a",))


def test_a_position_off_the_graph_is_solved_on_demand():
    solution = solve(pig(goal=8))
    assert solution.at(mine=1, pot=1).moves == solve(pig(goal=8, mine=1, pot=1)).moves
    assert solution.at(mine=1).at(pot=1).verify()
    assert solution.after(3, "hold").win == solution.at(theirs=3).win


def test_a_named_objective_stays_with_its_player():
    @game(players=2, maximize="win")
    def second_decides(t, stage=0):
        if stage == 0:
            return t.again(t.choose((1, 2), by=1))
        return t.win(seat=1) if t.flip(F(stage, 4)) else t.win()

    solution = solve(second_decides)
    assert (solution.value, solution.move, solution.at(stage=3).value) == (F(1, 2), 2, F(3, 4))


def test_a_strategy_may_mix_and_options_may_be_lists():
    @game
    def pick(t):
        return t.end(sum(t.choose([[1], [2, 3]])))

    assert solve(pick, strategies={0: at_random}).value == 3
    mixed = solve(pig(goal=4, pot=2), strategies={0: lambda decision: {"roll": 0.25, "hold": 0.75}})
    assert mixed.outcomes == {"roll": F(1, 4), "hold": F(3, 4)}
    assert mixed.value == mixed.moves["roll"] / 4 + 3 * mixed.moves["hold"] / 4


def test_floats_tell_long_shots_apart():
    @game
    def lottery(t):
        return t.win() if t.flip(t.choose((1e-20, 2e-20)) * math.exp(-0.05)) else t.lose()

    assert solve(lottery).best == (solve(lottery).move,) == (2e-20,)


def test_a_tie_does_not_give_up_the_only_way_to_end():
    @game
    def drifting(t, sunk=False):
        if not sunk and t.choose(("drift", "resign")) == "resign":
            return t.lose()
        return t.again(sunk or t.flip())

    assert (solve(drifting).move, solve(drifting).endless) == ("resign", 0)


def test_a_game_of_payoffs_stays_one_when_fixed_strategies_never_end_it():
    def settle(t):
        t.count("offers")
        return t.end(5)

    @game(players=2)
    def haggle(t):
        return settle(t) if t.choose(("pass", "settle")) == "settle" else t.pass_turn()

    solution = solve(haggle, strategies=dict.fromkeys((0, 1), lambda decision: "pass"))
    assert (solution.payoffs, solution.endless, solution.expected("offers")) == ((0, 0), 1, 0)
    assert solution.moves == {"pass": 0, "settle": 5}


def test_dice_may_be_named_in_the_order_that_they_fell():
    dice = solve(game(lambda t: t.end(t.dice(3)[1])))
    assert dice.after((6, 1, 4)).value == 4
    with pytest.raises(SettingError, match="no outcome"):
        solve(game(lambda t: t.end(t.chance([(1, 2), (2, 3)])[0]))).after((2, 1))


def test_a_solution_survives_being_copied():
    solution = solve(pig(goal=4))
    assert copy.copy(solution).win == copy.deepcopy([solution])[0].win == solution.win


def test_a_computed_float_may_be_named_as_it_was_meant():
    assert solve(game(lambda t: t.end(t.choose((0.1, 0.1 + 0.2))))).after(0.3).value == F(3, 10)


def test_a_set_of_sets_is_listed_in_one_order():
    hands = [frozenset(pair) for pair in ("ab", "ac", "bc", "cd", "de", "ef")]
    assert solve(game(lambda t: t.end(len(t.choose(set(hands)))))).best == tuple(hands)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(("other", "value"), [("lose", F(1, 3)), ("draw", F(2, 3))])
def test_a_lone_players_chance_to_win_is_the_value_only_without_draws(other, value, exact):
    @game
    def lone(t):
        return t.win() if t.roll(t.choose((3, 4))) == 1 else getattr(t, other)()

    solution = solve(lone, exact=exact)
    assert (solution.win, solution.value) == pytest.approx((F(1, 3), value), abs=1e-9)
