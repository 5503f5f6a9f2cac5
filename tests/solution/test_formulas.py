"""Solving with symbols, against formulas worked by hand and against solving with numbers."""

import math
import pickle
import random
from fractions import Fraction

import pytest
import sympy
from insides import tuned
from sympy import Eq, Piecewise, Rational, oo

from zermelo import TooLarge, Unsupported, game, solve, symbol
from zermelo.algebra import sampled
from zermelo.games import chess_match, tennis_game, tennis_set
from zermelo.support.tuning import Tuning
from zermelo.verify import Refuted

p, q = symbol("p"), symbol("q")
HALF = Rational(1, 2)


def same(one, other):
    return sympy.cancel(one - other) == 0


@game
def one_or_three(t, *, p=0.5, options=("one", "three")):
    games = 1 if t.choose(options) == "one" else 3
    t.count("games", games)
    return t.win() if 2 * sum(t.flip(p) for _ in range(games)) > games else t.lose()


@game
def pick(t, *, prizes=()):
    index = t.choose(range(len(prizes)))
    t.count("index", index)
    return t.end(prizes[index])


@pytest.mark.parametrize("exact", [None, True, False])
@pytest.mark.parametrize("options", [("one", "three"), ("three", "one")])
def test_one_game_or_best_of_three(options, exact):
    solution = solve(one_or_three(p=p, options=options), exact=exact)
    assert solution.win == Piecewise((p, p <= HALF), (3 * p**2 - 2 * p**3, True))
    assert solution.moves == {"one": p, "three": 3 * p**2 - 2 * p**3}
    assert solution.exact


def test_a_tie_at_the_boundary_goes_to_the_first_option():
    assert solve(one_or_three(p=p)).expected("games") == Piecewise((1, p <= HALF), (3, True))
    assert solve(one_or_three(p=p, options=("three", "one"))).expected("games") == Piecewise((1, p < HALF), (3, True))


def test_a_move_that_depends_on_the_symbol_is_not_given_as_one():
    solution = solve(one_or_three(p=p))
    with pytest.raises(Unsupported, match="'one' where 0 < p <= 1/2; 'three' where 1/2 < p < 1"):
        _ = solution.move
    with pytest.raises(Unsupported, match=r"\('one', 'three'\) where p = 1/2"):
        _ = solution.best
    assert solution.policy()["move"] == [{p <= HALF: "one", p > HALF: "three"}]
    assert solve(one_or_three(p=symbol("p", 0.5, 1))).best == ("three",)


def test_moves_that_are_floats_stay_moves():
    @game
    def stake(t, *, p=0.5):
        return t.end(t.choose((0.25, 0.5)) * (2 * p - 1))

    assert solve(stake(p=p)).policy()["move"] == [{p <= HALF: 0.25, p > HALF: 0.5}]


def test_an_option_that_only_touches_the_best_changes_one_point():
    solution = solve(pick(prizes=(2 * p * (1 - p), 0.5)))
    assert solution.value == HALF
    assert solution.expected("index") == Piecewise((1, p < HALF), (0, Eq(p, HALF)), (1, True))


def test_boundaries_are_exact_algebraic_numbers():
    root = sympy.sqrt(2) / 2
    assert solve(pick(prizes=(0.5, p**2))).value == Piecewise((HALF, p <= root), (p**2, True))
    touching = solve(pick(prizes=(-((2 * p**2 - 1) ** 2), 0))).expected("index")
    assert touching == Piecewise((1, p < root), (0, Eq(p, root)), (1, True))
    boundary = solve(pick(prizes=(1 - p, p**5))).value.args[0].cond.rhs
    assert sympy.minimal_polynomial(boundary, p) == p**3 + p**2 - 1


def test_a_very_narrow_piece_is_found():
    third, width = Rational(1, 3), Rational(1, 10**30)
    index = solve(pick(prizes=(0, (p - third) * (third + width - p)))).expected("index")
    assert index == Piecewise((0, p <= third), (1, p < third + width), (0, True))


def test_crossings_of_options_that_are_never_best_leave_one_formula():
    assert solve(pick(prizes=(p, 1 - p, 1 + p))).value == 1 + p


def test_endless_play_makes_the_value_jump():
    @game
    def pump(t, *, x=0):
        if t.choose(("stop", "go")) == "stop":
            return t.end(1)
        t.score(x)
        return t.again()

    x = symbol("x", -math.inf, math.inf)
    solution = solve(pump(x=x))
    assert solution.value == Piecewise((1, x <= 0), (oo, True))
    assert solution.endless == Piecewise((0, x <= 0), (1, True))
    assert solve(pump(x=p)).value == math.inf


def test_a_tally_can_split_the_range_after_the_solve():
    @game
    def forever(t, *, p=0.5):
        t.count("drift", 3 * p - 1)
        return t.again()

    third = Rational(1, 3)
    assert solve(forever(p=p)).expected("drift") == Piecewise((-oo, p < third), (0, Eq(p, third)), (oo, True))


def test_another_position_can_split_the_range_further():
    @game
    def offer(t, cash=0, *, p=0.5):
        return t.end(cash / 10 if t.choose(("cash", "bet")) == "cash" else t.flip(p))

    solution = solve(offer(p=p))
    seven = solution.at(cash=7)
    assert solution.at(cash=3).value == Piecewise((Rational(3, 10), p <= Rational(3, 10)), (p, True))
    assert seven.value == Piecewise((Rational(7, 10), p <= Rational(7, 10)), (p, True))
    assert seven.table() == {"cash": [7], "value": [seven.value]}
    assert (solution.value, solution.move) == (p, "bet")


def test_a_refusal_names_the_part_of_the_range():
    @game
    def gamble(t, *, p=0.5):
        return t.draw() if t.choose(("settle", "play")) == "settle" else t.win() if t.flip(p) else t.lose()

    with pytest.raises(Unsupported, match="Where 0 < p < 1/2: There is no chance of a win"):
        solve(gamble(p=p)).expected("steps", given="win")


def test_tennis_through_its_cycles():
    solution, miss = solve(tennis_game(p=p)), 1 - p
    deuce = p**2 / (1 - 2 * p * miss)
    assert same(solution.win, p**4 * (1 + 4 * miss + 10 * miss**2) + 20 * p**3 * miss**3 * deuce)
    assert same(solution.at(mine=3, theirs=3).win, deuce)
    assert solution.after(True, True).outcomes == {True: p, False: miss}
    assert solve(tennis_set(p=p)).win.subs(p, Rational(11, 20)) == solve(tennis_set(p=0.55)).win


def test_moments_of_a_geometric_wait():
    @game
    def wait(t, *, p=0.5):
        if not t.flip(p):
            return t.again()
        return t.win() if t.flip(p) else t.lose()

    solution = solve(wait(p=p))
    assert solution.expected("steps") == solution.expected("steps", given="win") == 1 / p
    assert solution.variance("steps") == (1 - p) / p**2
    assert dict(solution.distribution("steps", upto=2)) == {1: p, 2: p - p**2}


def test_answers_are_in_the_form_that_sympy_builds():
    several = solve(chess_match(games=3, win=p * q, draw=1 - p, lose=p * (1 - q))).win
    for answer in (several, solve(tennis_game(p=p)).win, solve(tennis_game(p=p)).variance("points")):
        assert answer == sympy.sympify(str(answer))


def test_several_symbols_where_nobody_decides():
    win, lose = symbol("w", 0, 0.5), symbol("l", 0, 0.5)
    solution = solve(chess_match(games=2, win=win, draw=1 - win - lose, lose=lose))
    assert same(solution.win, win**2 + 2 * win * (1 - win - lose))
    assert solution.verify()


def test_several_symbols_need_the_play_fixed():
    with pytest.raises(Unsupported, match="nobody decides"):
        solve(pick(prizes=(p, q)))
    assert solve(pick(prizes=(p, q)), strategies={0: lambda decision: {0: 1, 1: 1}}).value == p / 2 + q / 2


def test_a_fixed_strategy_can_mix_by_a_symbol():
    def mixed(decision):
        return {0: decision.settings.prizes[0], 1: 1 - decision.settings.prizes[0]}

    assert solve(pick(prizes=(p, 2)), strategies={0: mixed}).value == p**2 - 2 * p + 2


def test_options_can_be_formulas():
    @game
    def coins(t, *, p=0.5):
        return t.win() if t.flip(t.choose((p * p, p, 0))) else t.lose()

    solution = solve(coins(p=p))
    assert (solution.moves, solution.move) == ({p**2: p**2, p: p, 0: 0}, p)
    assert solution.after(p**2).win == p**2


def test_an_equilibrium_changes_with_the_symbol():
    @game(players=2)
    def entry(t, *, p=0.5):
        if t.choose(("out", "in")) == "out":
            return t.end(1, 1)
        return t.end(2, p) if t.choose(("share", "fight"), by=1) == "share" else t.end(0, 0.25)

    solution, quarter = solve(entry(p=p)), Rational(1, 4)
    assert solution.payoffs == (Piecewise((1, p < quarter), (2, True)), Piecewise((1, p < quarter), (p, True)))
    assert solution.ties_matter
    assert not solve(entry(p=symbol("p", 0.25, 1))).ties_matter


def test_a_symbol_with_a_range_survives_subs_and_pickle():
    x = symbol("x", 2, 5)
    value = pickle.loads(pickle.dumps(solve(pick(prizes=(3, x))).value))
    assert [value.subs(name, 4) for name in (x, "x", symbol("x", 2, 5))] == [4, 4, 4]
    assert x != symbol("x", 2, 6)


@pytest.mark.parametrize("own", [sympy.Symbol("s"), sympy.Symbol("s", positive=True), sympy.Dummy("s", real=True)])
def test_answers_come_in_the_users_own_symbol(own):
    assert solve(one_or_three(p=1 - own)).moves["one"] == 1 - own


def test_a_long_job_is_refused_unless_it_is_insisted_on():
    tuning = Tuning(formula_work=100)
    with pytest.raises(TooLarge, match="exact=True"):
        _ = tuned(tennis_game(p=p), tuning).win
    assert tuned(tennis_game(p=p), tuning, exact=True).win.subs(p, Rational(2, 3)) == Rational(208, 243)


def test_the_check_catches_a_wrong_formula(monkeypatch):
    solution = solve(one_or_three(p=p))
    assert "3 rational points" in str(solution.verify())
    monkeypatch.setattr(sampled.Cell, "lower", lambda cell, element: element * element)
    with pytest.raises(Refuted, match="At p = "):
        solution.verify()


def random_game(seed):
    """A few positions, each with a few options, which may stall, score by the symbol, or pass the turn."""
    rng = random.Random(seed)
    players, scores = rng.choice([(1, False), (1, True), (2, False), (2, True)])
    chances = [lambda p: p, lambda p: 1 - p * p, lambda p: (1 + p) / 3, lambda p: 0.5, lambda p: 1, lambda p: 1]
    amounts = [lambda p: 0, lambda p: 0, lambda p: 1, lambda p: -1, lambda p: 2 * p - 1, lambda p: 1 - 3 * p * p]

    def way():
        return rng.choice([0, 1, 2, 0, 1, 2, "win", "lose", "draw"]), rng.random() < 0.5, rng.choice(amounts)

    table = [[(rng.choice(chances), way(), way()) for _ in range(rng.randint(1, 3))] for _ in range(3)]

    @game(players=players)
    def wander(t, spot=0, *, p=0.5):
        option = t.choose(range(len(table[spot])))
        t.count("options", option)
        chance, heads, tails = table[spot][option]
        target, passes, amount = heads if t.flip(chance(p)) else tails
        if isinstance(target, str):
            return t.end(amount(p)) if scores else getattr(t, target)()
        if scores and players == 1 and passes:
            t.score(amount(p))
        return t.pass_turn(target) if passes and players == 2 else t.again(target)

    return wander


def answers(solution):
    return [solution.value, solution.endless, solution.expected("options"), solution.variance("steps")]


@pytest.mark.parametrize("seed", range(24))
def test_random_games_against_numbers_at_boundaries_and_between(seed):
    wander = random_game(seed)
    points = {Fraction(top, 12) for top in (1, 3, 4, 6, 7, 8, 9, 11)}
    try:
        formulas = [sympy.sympify(each) for each in answers(solve(wander(p=p)))]
    except Unsupported as refusal:
        with pytest.raises(Unsupported, match=str(refusal)[-60:-40]):
            [answers(solve(wander(p=point))) for point in points]
        return
    for condition in set().union(*(each.atoms(sympy.Rel) for each in formulas)):
        near = Fraction(condition.rhs if condition.rhs.is_Rational else float(condition.rhs))
        points |= {near - Fraction(1, 10**9), near, near + Fraction(1, 10**9)}
    for point in points:
        assert [each.subs(p, point) for each in formulas] == answers(solve(wander(p=point)))


def test_remoteness_stays_a_whole_number_beside_a_symbol():
    solution = solve(game(lambda t, *, x: t.end(t.choose((1, 2)) * x))(x=symbol("x")))
    assert type(solution.remoteness) is int
    assert solution.remoteness == 1
    assert "2*x" in repr(solution).replace("2x", "2*x")
