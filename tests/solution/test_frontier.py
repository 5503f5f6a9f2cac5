"""Games with no last position get a proven bound, a conjecture or a refusal. Finite games never go that way."""

import math
import os
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
import unbounded
from insides import tuned
from random_games import sample

from zermelo import Conjecture, SettingError, TooLarge, Unsupported, ZermeloError, game, simulate, solve, symbol
from zermelo.solution.frontier import answers
from zermelo.solution.frontier.answers import Outlooks
from zermelo.solution.frontier.backend import FrontierBackend, Regions
from zermelo.solution.frontier.regions import Region, RegionGraphs, Spot, Unexplored
from zermelo.solvers.frontier import Total
from zermelo.solvers.methods import unprovable
from zermelo.solvers.quantities import ENDING, Quantity
from zermelo.studies.settings import request_for
from zermelo.support.tuning import Tuning

QUICK = Tuning(steer_after_edges=1, early_steering=300, horizons=(1_000, 2_500), conjecture_edges=2_500)
FURTHER = {"doubles": 16_000, "far_jackpot": 19_000, "exploding_duel": 5_000, "tails": 8_000}  # in edges


def quickly(rules, **options):
    return tuned(rules, QUICK, **options)


@cache
def known(name, **settings):
    tuning = replace(QUICK, horizons=(FURTHER[name],)) if name in FURTHER else QUICK
    return tuned(getattr(unbounded, name)(**settings), tuning)


def is_bounded(answer, truth):
    return type(answer) is float and answer == pytest.approx(float(truth), abs=1e-9)


def is_conjectured(answer, truth):
    is_near = float(answer) == pytest.approx(float(truth), rel=1e-11)
    return type(answer) is Conjecture and is_near and answer.low <= truth <= answer.high


# Known answers.


def test_with_the_usual_tuning():
    solution = solve(unbounded.deuce)
    assert is_bounded(solution.win, Fraction(208, 243)) and not solution.exact
    assert is_conjectured(solution.expected("steps"), Fraction(164, 27)) and solution.engine == "compiled"


def test_chances_are_bounded_where_play_seldom_goes_far():
    assert is_bounded(known("ruin").lose, 1)
    assert is_bounded(known("exploding_duel").win, 0.329135909683)


def test_chances_are_conjectured_where_play_escapes():
    assert is_conjectured(known("ruin", p=0.6).lose, Fraction(8, 27))
    assert is_conjectured(known("ruin", p=0.6).endless, Fraction(19, 27))
    assert is_conjectured(known("amoeba").lose, math.sqrt(2) - 1)
    with pytest.raises(TooLarge, match="'steps' is proven to be at least"):
        known("amoeba").expected("steps")


def test_means_are_conjectured():
    assert is_conjectured(known("tails").value, 1) and is_conjectured(known("tails").variance("payoff"), 2)
    assert is_conjectured(known("far_jackpot").value, 513)
    assert is_conjectured(known("ruin").expected("steps", given="lose"), 15)


def test_a_figure_that_keeps_moving_is_refused_with_its_range():
    with pytest.raises(TooLarge, match=r"between 0 and 0\.00\d+.*Still growing: coins"):
        known("ruin", p=0.5)
    with pytest.raises(TooLarge, match=r"-inf to inf.*goes [\d.]+, [\d.]+, [\d.]+"):
        known("petersburg")


def test_a_steady_mean_that_rests_on_a_huge_far_loss_is_refused():
    @game
    def martingale(t, stake=1):
        """Every play gains 1, though every part of the game is fair."""
        if t.flip():
            return t.end(stake)
        t.score(-stake)
        return t.again(2 * stake)

    with pytest.raises(TooLarge, match="gains and losses cancel"):
        quickly(martingale)


def test_exact_never_gives_a_conjecture():
    with pytest.raises(TooLarge, match="no exact answer"):
        quickly(unbounded.deuce, exact=True)
    bounded = quickly(unbounded.deuce, exact=False)
    assert is_bounded(bounded.win, Fraction(208, 243))
    with pytest.raises(TooLarge, match="exact=False"):
        bounded.expected("steps")


# Choices, and other places in play.


def test_when_to_stop():
    solution = known("doubles")
    assert [solution.at(purse=purse).best for purse in (34, 35, 36)] == [("roll",), ("roll", "stop"), ("stop",)]
    assert solution.after("roll", (5, 6)).move == "roll"
    far = solution.at(purse=10**6)
    assert far.move == "stop" and is_conjectured(far.moves["roll"], Fraction(5, 6) * (10**6 + 7))
    rule = solution.rule()
    assert str(rule) in (
        "If purse is at least 35, stop.\nOtherwise roll.",
        "If purse is at most 34, roll.\nOtherwise stop.",
    )
    assert is_bounded(rule.value, solution.value) and type(rule.cost) is Conjecture
    assert float(solution.value) in simulate(unbounded.doubles, 2_000, strategies={0: rule}, seed=1).expected("payoff")


def test_two_opposed_players():
    @cache
    def chase(need, pot=0):
        """The second player's chance of passing `need`, who has no reason to stop before that."""
        return 1 if pot > need else sum(chase(need, pot + die) for die in (1, 2)) / 3

    @cache
    def lead(pot):
        return 0 if pot > 60 else max(1 - chase(pot), sum(lead(pot + die) for die in (1, 2)) / 3 + (1 - chase(0)) / 3)

    @game(players=2)
    def one_turn_each(t, pot=0, theirs=None):
        if t.choose(("roll", "stop")) == "roll":
            if (die := t.roll(3)) < 3:
                return t.again(pot + die, theirs)
            pot = 0
        if theirs is None:
            return t.pass_turn(0, pot)
        return t.win() if pot > theirs else t.lose()

    solution = tuned(one_turn_each, replace(QUICK, horizons=(5_000,)))
    assert is_bounded(solution.win, lead(0)) and is_bounded(solution.lose, 1 - lead(0))
    assert is_bounded(solution.after("roll", 2, "stop").win, chase(2))
    assert "between" in repr(solution.verify())


def test_far_positions_and_far_points_are_explored_when_asked_for():
    assert is_bounded(known("deuce").at(mine=10**9, theirs=10**9).win, Fraction(4, 5))
    duel = known("exploding_duel")
    assert is_bounded(duel.after(*[4] * 60).win, 1)
    assert is_bounded(duel.after(*[4] * 60, 1, *[6] * 40).win, 0)


def test_tied_waiting_is_not_played_for_ever():
    @game
    def dither(t, waited=0):
        if t.choose(("wait", "toss")) == "wait":
            return t.again(waited + 1)
        return t.win() if t.flip() else t.lose()

    solution = quickly(dither)
    assert solution.move == solution.at(waited=5).move == "toss"
    assert is_conjectured(solution.value, 0.5)


def test_distributions():
    steps = known("deuce").distribution("steps", upto=6)
    assert list(steps) == [4, 5, 6] and is_bounded(steps[4], Fraction(17, 81))
    assert is_bounded(steps.rest, Fraction(160, 729)) and type(steps.mean) is Conjecture
    with pytest.raises(SettingError, match="upto="):
        known("tails").distribution("payoff")
    purses = known("doubles").distribution("payoff")
    assert all(type(chance) is Conjecture for chance in purses.values()) and "conjectured" in repr(purses)
    assert float(sum(purse * chance for purse, chance in purses.items())) == pytest.approx(float(purses.mean))


def test_a_distribution_lists_no_total_that_only_the_frontier_gives():
    assert list(known("deuce").distribution("payoff")) == [0, 1]

    @game
    def evens(t, flips=0):
        return t.end(2 + 2 * (flips % 3)) if t.flip() else t.again(flips + 1)

    payoffs = quickly(evens).distribution("payoff", upto=9)
    assert list(payoffs) == [2, 4, 6] and is_bounded(payoffs[2], Fraction(4, 7))
    assert list(quickly(evens).distribution("steps", upto=80)) == list(range(1, 81))


@pytest.mark.parametrize("question", ["table()", "policy()", "long_run('purse')", "remoteness", "mistakes(max)"])
def test_what_needs_every_position_is_refused(question):
    with pytest.raises((TooLarge, Unsupported), match="last"):
        eval(f"known('doubles').{question}")


# A bound is a proof.


def test_the_truth_lies_in_the_range_when_the_far_part_of_a_finite_game_is_hidden():
    narrowed = 0
    for drawn in map(sample, range(int(os.environ.get("ZERMELO_RANDOM_GAMES", "30")))):
        try:
            whole = solve(drawn.game, exact=True, **drawn.request)
        except ZermeloError:
            continue
        for horizon in (1, 4, 7):
            request = replace(request_for(drawn.game, drawn.request), tuning=Tuning(horizons=(horizon,)))
            with suppress(Unsupported, SettingError):
                region = Region(RegionGraphs(request), Spot(drawn.game.start, 0))
                for truth, (low, high) in truths_and_ranges(whole, region):
                    assert low <= truth <= high, (drawn, horizon)
                    narrowed += not region.is_complete and 0 < high - low < 1
    assert narrowed > 5


def truths_and_ranges(whole, region):
    seen, backend = Outlooks(region, region.part, region.spot), FrontierBackend(Regions(region), region.spot)
    yield whole.value, seen.span(backend.value_total())
    yield 1 - whole.endless, seen.span(Total(ENDING, 0))
    for name in ("win", "draw", "lose", "steps", "marks"):
        with suppress(Unsupported):
            truth = whole.expected(name) if name in ("steps", "marks") else getattr(whole, name)
            yield truth, seen.span(Total(Quantity(name), 0))
    for index, truth in enumerate(whole.moves.values()):
        with suppress(Unexplored):
            total = backend.value_total(backend.point().seat)
            yield truth, Outlooks(region, region.part, region.spot, index).span(total)


@pytest.mark.parametrize("name", ["deuce", "exploding_duel", "amoeba", "tails"])
def test_verify(name):
    assert "near position" in repr(known(name).verify())


def test_verify_refutes_a_range_that_is_too_narrow(monkeypatch):
    monkeypatch.setattr(answers.Span, "is_closed", True)
    with pytest.raises(ZermeloError, match="fails its check"):
        quickly(unbounded.amoeba).verify()


# Which games go this way.


@pytest.mark.parametrize(
    "has_ended",
    [
        lambda n: n == 3 * 200,
        lambda n: n * n > 360_000,
        lambda n: n in {599 + 1},
        lambda n: n // 200 == 3,
        lambda n: n % 601 == 600,
        lambda n: len(f"{2 * n}") > 3,
        lambda n: isinstance(n, int) and n > 600,
        lambda n: math.sqrt(n) > 25,
        lambda n: n * 0.1 == 60,
    ],
)
def test_a_finite_game_that_looks_endless_is_solved_exactly(has_ended):
    rules = game(lambda t, n=0: t.win() if has_ended(n) or t.choose((True, False)) else t.again(n + 1))
    assert quickly(rules).exact


@pytest.mark.parametrize(
    ("rules", "mean"),
    [
        (lambda t, n=1: t.again(n + 1) if t.flip(Fraction(1, n + 1)) else t.end(n), math.e - 1),
        (lambda t, n=1: t.again(n + 1) if t.roll(n) == 1 else t.end(n), math.e),
        (lambda t, purse=0.0: t.again(purse + 0.1) if t.flip() else t.end(purse), 0.1),
        (lambda t, pair=(0, 0): t.again((pair[1] + 1, pair[0])) if t.flip() else t.end(sum(pair)), 1),
    ],
)
def test_endless_play_is_recognised_before_any_limit(rules, mean):
    with pytest.raises(TooLarge, match="has no last position"):
        quickly(game(rules), exact=True)
    assert is_conjectured(tuned(game(rules), replace(QUICK, horizons=(4_000,))).value, mean)


def test_a_chance_that_falls_to_nothing_or_a_strategy_that_stops_makes_a_game_finite():
    fading = game(lambda t, n=0: t.again(n + 1) if t.flip(Fraction(600 - n, 600)) else t.end())
    assert quickly(fading, exact=False).positions == 601
    plan = {0: lambda decision: "roll" if decision.position.purse < 600 else "stop"}
    assert not isinstance(quickly(unbounded.doubles, strategies=plan, exact=False).value, Conjecture)


# Beside other features.


def ruin_with(t, coins=1):
    return t.lose() if not coins else t.win() if t.flip(0.25) else t.again(coins + t.chance((-1, 1)))


RUIN_WINS = 1 - (4 - math.sqrt(7)) / 3  # the chance of ruin is the lesser root of x = 3/8 (1 + x * x)


@pytest.mark.parametrize("declared", [{}, {"canonical": lambda coins: (abs(coins),)}, {"stage": lambda coins: 0}])
@pytest.mark.parametrize("options", [{}, {"compile": True}, {"store": "store"}])
def test_features_that_only_save_work(declared, options, tmp_path):
    if not (declared and options):
        options = options | {"store": tmp_path / "store"} if "store" in options else options
        for _ in range(1 + ("store" in options)):
            assert is_bounded(quickly(game(**declared)(ruin_with), **options).win, RUIN_WINS)


def test_three_players_without_choices_and_floats():
    @game(players=3)
    def round_robin(t, turns=0, *, p=math.pi / 10):
        return t.win() if t.flip(p) else t.pass_turn(turns + 1)

    miss = 1 - math.pi / 10
    assert all(map(is_bounded, quickly(round_robin).payoffs, [(1 - miss) * miss**n / (1 - miss**3) for n in range(3)]))


def test_seeing_and_fixed_strategies():
    @game(hidden=())
    def guess(t, tries=0):
        secret = t.chance("aab")
        return t.win() if t.choose("ab", seeing=None) == secret else t.again(tries + 1) if t.flip() else t.lose()

    assert is_bounded(quickly(guess).win, Fraction(4, 5))
    rules = game(lambda t, n=0: t.again(n + t.choose((1, 10**6))) if t.flip(0.2) else t.end(n))
    stubborn = tuned(rules, replace(QUICK, horizons=(8_000,)), strategies={0: lambda _: 1})
    assert is_conjectured(stubborn.value, 0.25) and is_conjectured(stubborn.after(True).moves[10**6], 10**6 + 0.25)


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        (unbounded.ruin(p=symbol("p")), {}),
        (unbounded.tails, {"average": True}),
        (unbounded.tails, {"max_positions": 500}),
        (game(players=3)(lambda t, n=0: t.win() if t.choose((0, 1)) and t.flip() else t.pass_turn(n + 1)), {}),
    ],
)
def test_features_that_need_a_last_position(rules, options):
    with pytest.raises((TooLarge, Unsupported), match=r"no last position|Still growing"):
        quickly(rules, **options)


def test_no_refusal_advises_the_exact_answer_that_an_endless_game_lacks(monkeypatch):
    def give_up(*_):  # as a full-sized region does after some seconds
        raise unprovable()

    @game
    def ruin(t, money=2):
        return t.again(money + (1 if t.flip(2 / 3) else -1)) if money else t.lose()

    monkeypatch.setattr("zermelo.solution.frontier.distributions.find_chances", give_up)
    with pytest.raises(Unsupported, match="no exact answer") as refusal:
        quickly(ruin).distribution("steps", given="lose", upto=4)
    assert "exact=True" not in str(refusal.value)
