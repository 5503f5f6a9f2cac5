"""The checker accepts true solutions and rejects damaged ones."""

import math
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import pytest
from brute_force import BruteForce
from flint import fmpq
from hard_games import (
    hub,
    pass_back,
    rarely_ends,
    resign_or_wait,
    shortcut,
    stay_or_try,
    stop_or_score,
    wait_or_go,
)
from insides import tuned, view_of
from random_games import sample

import zermelo.verify
from zermelo import ZermeloError, game, solve
from zermelo.explore.symmetry_check import SymmetryTest
from zermelo.games import beer_pong_aim, code_set, coins, craps, monty_hall, pig, truel
from zermelo.solution import as_meant
from zermelo.solution.graphs import safeguards
from zermelo.solution.graphs.claims import claims_of
from zermelo.support.tuning import Tuning
from zermelo.verify import Figure, Refuted, Replay, Within, check
from zermelo.verify.claims import rational
from zermelo.verify.rerun import Branching, Rerun

in_both_kinds = pytest.mark.parametrize("exact", [True, False])


def checked(solution, **lies):
    """Check what a solution claims, with some of it changed."""
    claims = replace(claims_of(view_of(solution)), **lies)
    return check(claims, Replay(claims, lambda _: None), lambda _: None)


def playing(rules, strategy, **request):
    """Check a strategy with all its own true numbers, as if it had been found best."""
    followed = solve(rules, strategies=dict.fromkeys(range(rules.players), strategy), **request)

    def move(position, player, path):
        point = view_of(followed).graphs.tree(position, player)
        for index in path:
            point = point.children[index]
        return point.chances.index(1)

    return checked(followed, strategies=None, move=move)


@in_both_kinds
@pytest.mark.parametrize(
    "rules", [pig(goal=6), craps, monty_hall, code_set(level=2), beer_pong_aim(cups=3), truel, coins], ids=repr
)
def test_true_solutions_pass(rules, exact):
    verdict = solve(rules, exact=exact).verify()
    assert verdict
    assert str(verdict).startswith("Checked ")


def test_the_sentence_says_what_was_checked():
    assert str(solve(craps, exact=False).verify()) == (
        "Checked against the rules at 7 positions: the strategy gives the reported payoff, win, draw, lose, endless, "
        "rolls and steps to within 1e-9, and no free player can do better."
    )


def test_a_damaged_value():
    solution = solve(pig(goal=6))
    view_of(solution).solved.play.values._known[2 * view_of(solution.at(pot=3)).node] *= 2
    with pytest.raises(ZermeloError, match="fails its check at mine=0, theirs=0"):
        solution.verify()


def test_a_damaged_float():
    solution = solve(pig(goal=6), exact=False)
    view_of(solution).solved.play.values.middle[view_of(solution.at(pot=3)).node] += 3e-9
    with pytest.raises(Refuted):
        solution.verify()


@in_both_kinds
@pytest.mark.parametrize(("rules", "at"), [(pig(goal=6), {"pot": 3}), (wait_or_go, {}), (stop_or_score(order=-1), {})])
def test_a_damaged_move(rules, at, exact):
    solution = solve(rules, exact=exact)
    solved, node = view_of(solution).solved, view_of(solution.at(**at)).node
    solved.play.choice[node] = sum(solved.graph.edges(node)) - solved.play.choice[node]
    with pytest.raises(Refuted):
        solution.verify()


@in_both_kinds
@pytest.mark.parametrize("name", ["win", "draw", "endless", "rolls", "steps"])
def test_a_damaged_chance_or_tally(name, exact):
    solution = solve(craps, exact=exact)
    true = claims_of(view_of(solution)).figure

    def figure(position, player, seat, total):
        reported, low, high = true(position, player, seat, total)
        wrong = reported + F(1, 10**7) * (total == name and position == (9,))
        return Figure(wrong, wrong, wrong) if exact else Figure(wrong, low, high)

    with pytest.raises(Refuted, match=repr(name)):
        checked(solution, figure=figure)


def test_a_small_residual_is_no_proof():
    """On this chain a value that is off by a thousand misses its equation by 1e-15 of itself."""
    solution = solve(rarely_ends, exact=False)
    wrong = Figure(1e9 + 1e3, 1e9 + 1e3 - 0.5, 1e9 + 1e3 + 0.5)
    with pytest.raises(Refuted, match="comes to"):
        checked(solution, totals=["payoff"], figure=lambda *_: wrong, value=lambda *_: wrong)


@pytest.mark.parametrize(("rules", "value"), [(wait_or_go, F(9, 10)), (pass_back, F(1, 2)), (wait_or_go, math.inf)])
def test_a_wrong_fixed_point(rules, value):
    """Waiting makes any high value fit the one-step equations."""

    def figure(position, player, seat, *_):
        return Figure(*[-value if seat else value] * 3)

    with pytest.raises(Refuted, match="in endless play"):
        checked(solve(rules), totals=["payoff"], figure=figure, value=figure, move=lambda *_: 0)


@game(minimize="steps")
def dawdle_or_try(t, tried=False):
    if tried:
        return t.end() if t.flip() else t.again(False)
    return t.again(t.choose((False, True)))


@game(players=2)
def entry_game(t):
    if t.choose(("out", "in")) == "out":
        return t.end(1, 1)
    return t.end(2, 1) if t.choose(("share", "fight"), by=1) == "share" else t.end(0, 0)


@in_both_kinds
@pytest.mark.parametrize(
    ("rules", "moves", "fault"),
    [
        (resign_or_wait, ("resign",), "stalling for ever"),
        (wait_or_go, ("wait",), "another move"),
        (stay_or_try, ("stay",), "kept finite"),
        (dawdle_or_try, (False,), "kept finite"),
        (shortcut, ("shortcut",), "another move"),
        (stop_or_score, ("stop",), "another move"),
        (hub(offer=True), ("take",), "another move"),
        (monty_hall, (1, "stay"), "another move"),
        (entry_game, ("out", "fight"), "not best"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_strategy_that_is_true_to_its_numbers_but_not_best(rules, moves, fault, exact):
    def strategy(decision):
        return next((move for move in moves if move in decision.options), decision.options[0])

    with pytest.raises(Refuted, match=fault):
        playing(rules, strategy, exact=exact)


def test_three_players_of_whom_one_could_do_better():
    with pytest.raises(Refuted, match=r"another move|not best"):
        playing(truel, lambda decision: decision.options[0])


def test_a_strategy_that_peeks():
    always = Figure(1, 1, 1)
    with pytest.raises(Refuted, match="look alike"):
        checked(
            solve(monty_hall),
            totals=["payoff"],
            figure=lambda *_: always,
            value=lambda *_: always,
            move=lambda position, player, path: path[0] if len(path) == 1 else 0,
        )


def test_the_checker_accepts_just_the_strategies_that_brute_force_finds_best():
    verdicts = []
    for seed in range(250):
        drawn = sample(seed)
        if drawn.players > 1 or (truth := BruteForce(drawn)).refused:
            continue
        pair = list(truth.chains)[seed % len(truth.chains)]
        options = {truth.path[state]: index for state, index in zip(truth.own[0], pair[0], strict=True)}
        request = drawn.request
        del request["strategies"]
        try:
            passed = bool(playing(drawn.game, lambda d, o=options: o[d.position.at, d.events], **request))
        except Refuted:
            passed = False
        except zermelo.Unsupported:
            continue
        assert passed == (truth.shortfall(pair) == 0), seed
        verdicts.append(passed)
    assert min(verdicts.count(True), verdicts.count(False)) > 20


def race(t, a=2, b=3):
    """Take one or two from either pile. The last to take wins."""
    if a == b == 0:
        return t.lose()
    left = t.choose([(a - k, b) for k in (1, 2) if k <= a] + [(a, b - k) for k in (1, 2) if k <= b])
    return t.pass_turn(*left)


@in_both_kinds
def test_canonical_is_tested(exact, monkeypatch):
    for guard in (as_meant, safeguards):  # or a false canonical= would not be used
        monkeypatch.setattr(guard, "tried_symmetry", lambda *_: SymmetryTest())
    true = solve(game(players=2, canonical=lambda a, b: (min(a, b), max(a, b)))(race), exact=exact)
    assert "canonical= holds" in str(true.verify())
    false = solve(game(players=2, canonical=lambda a, b: (0, a + b))(race), exact=exact)
    with pytest.raises(Refuted, match="canonical="):
        false.verify()


def test_canonical_may_stand_for_endlessly_many_positions():
    @game(canonical=lambda mine, theirs: (mine - min(mine, theirs), theirs - min(mine, theirs)))
    def lead_by_two(t, mine=0, theirs=0):
        if abs(mine - theirs) == 2:
            return t.win() if mine > theirs else t.lose()
        return t.again(mine + 1, theirs) if t.flip(0.6) else t.again(mine, theirs + 1)

    assert "further images" in str(solve(lead_by_two).verify())


def test_a_strategy_that_is_best_only_to_within_the_bound_passes():
    @game
    def faint(t, place=0):
        t.count("distance", math.pi)
        if place == 0 and t.choose(("go", "stay")) == "go":
            return t.again(1)
        rare = F(3, 10**13) if place == 0 else F(2, 10**14)
        way = t.chance(range(3), (1 - 2 * rare, rare, rare))
        if way == 2:
            return t.end(F(2, 10**20))
        return t.again(way) if place == 0 or way == 0 else t.end(0)

    assert solve(faint).verify()


@game(players=2)
def uneven_lots(t, left=3):
    t.score(F(1, 7) if t.flip(F(2, 9)) and t.roll(5) > 3 else 0)
    if not left or t.choose(("go", "stop")) == "stop":
        return t.end(t.chance((1, -2, F(1, 11)), (F(1, 2), F(1, 3), F(1, 6))))
    return t.pass_turn(left - 1)


@pytest.mark.parametrize(
    ("exact", "tuning"),
    [(True, Tuning()), (True, Tuning(layered_edges=0, edges_per_layer=0)), (False, Tuning())],
    ids=["exact", "layered", "bounded"],
)
@pytest.mark.parametrize("rules", [pig(goal=6), craps, beer_pong_aim(cups=3), coins, uneven_lots], ids=repr)
def test_the_truth_passes_and_no_figure_that_is_slightly_off(rules, exact, tuning):
    claims = claims_of(view_of(tuned(rules, tuning, exact=exact)))
    replay = Replay(claims, lambda _: None)
    assert check(claims, replay, lambda _: None)
    size = 10**60 if exact else 10**7
    for damaged, error in product([*claims.totals, "value"], (fmpq(1, size), fmpq(-1, size))):

        def wrong(place, player, seat, name="value", damaged=damaged, error=error):
            true = claims.value(place, player, seat) if name == "value" else claims.figure(place, player, seat, name)
            is_damaged = (name, seat, (place, player)) == (damaged, 0, replay.states[-1])
            return Figure(*(rational(each) + error for each in true)) if is_damaged else true

        totals = [] if damaged == "value" else [damaged]
        with pytest.raises(Refuted, match="fails its check"):
            check(replace(claims, figure=wrong, value=wrong, totals=totals), replay, lambda _: None)


def test_an_objective_that_one_of_two_plays_for():
    @game(players=2, maximize="pips")
    def watched(t):
        t.count("pips", t.roll(t.choose((4, 6))))
        return t.win(seat=1)

    solution = solve(watched)
    assert solution.verify()
    with pytest.raises(Refuted, match="a second player is free"):
        checked(solution, plays_for_it=1, value=lambda *_: Figure(*[F(7, 2)] * 3))


def test_a_tally_with_no_mean_does_not_stop_the_check():
    @game
    def two_fates(t, fate=0):
        t.count("luck", fate)
        return t.again(fate or t.chance((1, -1)))

    solution = solve(two_fates)
    with pytest.raises(zermelo.Unsupported, match="infinity minus infinity"):
        solution.expected("luck")
    assert "luck" in str(solution.verify())


def test_the_rules_are_rerun_down_just_the_branches_that_are_asked_for():
    @game(players=2)
    def duel(t):
        t.count("before")
        die = t.roll(3)
        t.count("after", die)
        return t.end(sum(t.simultaneous((10, 20), (100, 200))))

    rerun = Rerun(duel)

    def branch(offer):
        if rerun.events == [3]:
            return Branching((), lambda _: "left")
        return Branching((1,) if offer.seat == 1 else range(len(offer.options)), list)

    assert rerun.tree((), branch, lambda _: tuple(rerun.events)) == [
        [[(1, 10, 200)], [(1, 20, 200)]],
        [[(2, 10, 200)], [(2, 20, 200)]],
        "left",
    ]
    assert rerun.tree(Within("a point", (), (1, 0)), branch, lambda _: rerun.log) == [((None, (210, -210)),)]
