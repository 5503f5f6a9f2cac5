"""Uniform draws, against closed forms, sums over a grid and simulation."""

import ast
import math
from fractions import Fraction as F
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest
from both_explorers import game_from
from feature_games import source_of
from feature_oracle import Betting
from merging import is_merged
from staged_games import staged

from zermelo import SettingError, Unsupported, game, simulate, solve, symbol
from zermelo.algebra.regions.polytopes import over_polytope
from zermelo.algebra.regions.slabs import as_slab, over_slab
from zermelo.support.tuning import Tuning


@game
def stick(t, *, cuts=2):
    ends = [0, *sorted(t.uniform() for _ in range(cuts)), 1]
    longest = max(b - a for a, b in pairwise(ends))
    t.count("longest", longest)
    t.count("first", ends[1])
    return t.win() if longest < 0.5 else t.lose()


@game
def wins_if(t, *, holds):
    return t.win() if holds(t.uniform) else t.lose()


@game
def pays(t, *, amount):
    return t.end(amount(t.uniform))


@pytest.mark.parametrize("pieces", [2, 3, 4])
def test_a_broken_stick(pieces):
    solution = solve(stick(cuts=pieces - 1))
    assert solution.win == 1 - F(pieces, 2 ** (pieces - 1))
    assert solution.expected("longest") == sum(F(1, k) for k in range(1, pieces + 1)) / pieces
    assert solution.expected("first") == F(1, pieces)
    assert solution.variance("first") == F(pieces - 1, pieces**2 * (pieces + 1))  # of a beta distribution


def no_triangle(u):
    sticks = sorted(u() for _ in range(5))
    return all(a + b < c for a, b, c in zip(sticks, sticks[1:], sticks[2:], strict=False))


@pytest.mark.parametrize(
    ("holds", "chance"),
    [
        (lambda u: abs(u(0, 60) - u(0, 60)) <= 15, F(7, 16)),
        (no_triangle, F(1, 1 * 1 * 2 * 3 * 5)),  # one over a product of Fibonacci numbers
        (lambda u: sum(u() for _ in range(9)) < 1, F(1, math.factorial(9))),
        (lambda u: sum(u() for _ in range(40)) > 20, F(1, 2)),
        (lambda u: int(u() + u() + u() + u()) == 1, F(11, 24)),  # an Eulerian number
        (lambda u: int(u(-2, 1)) == 0, F(2, 3)),
        (lambda u: math.ceil(u(-2, 1)) == 0, F(1, 3)),
        (lambda u: round(u(), 1) == 0.3, F(1, 10)),
        (lambda u: round(u(0, 3)) == 3, F(1, 6)),
        (lambda u: u(0, 2.5) % 1 < 0.5, F(3, 5)),
        (lambda u: u(1, 0) // 0.3 == 3, F(1, 10)),
        (lambda u: (x := u()) <= x and x == x + 0 and x != u() and not x < x, 1),
        (lambda u: u(x := u(), x + 1) < 1, F(1, 2)),
        (lambda u: min(math.inf, u(), u()) > F(1, 3), F(4, 9)),
        (lambda u: np.float64(0.25) > u() and isinstance(u(), float), F(1, 4)),
        (lambda u: u() < 1.5 and u() > -1, 1),
    ],
)
def test_chances_with_closed_forms(holds, chance):
    assert solve(wins_if(holds=holds)).win == chance


@pytest.mark.parametrize(
    ("amount", "mean", "variance"),
    [
        (lambda u: u(2, 8), 5, 3),
        (lambda u: sum(u() for _ in range(300)), 150, 25),
        (lambda u: abs(u() - u()), F(1, 3), F(1, 18)),
        (lambda u: max(u(), u(), u()), F(3, 4), F(3, 80)),
        (lambda u: (u() + u() + u()) % 1, F(1, 2), F(1, 12)),
    ],
)
def test_means_and_variances_with_closed_forms(amount, mean, variance):
    solution = solve(pays(amount=amount))
    assert (solution.value, solution.variance("payoff"), solution.expected("steps")) == (mean, variance, 1)


def random_program(seed, draws):
    """A function of some numbers, made of sums, abs, min, max and int, and another that it is compared with."""
    random = Random(seed)

    def made(depth):
        if not depth:
            factors, constant = [random.randint(-2, 2) for _ in range(draws)], random.randint(-2, 2) / 2
            return lambda x: constant + sum(factor * each for factor, each in zip(factors, x, strict=True))
        a, b = made(depth - 1), made(random.randrange(depth))
        join = random.choice([min, max, lambda a, b: abs(a) - b, lambda a, b: int(a) + b, lambda a, b: a * (b > 0)])
        return lambda x: join(a(x), b(x))

    return made(2), made(1)


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_agree_with_a_grid(seed):
    total, other = random_program(seed, 3)

    @game
    def program(t):
        x = [t.uniform() for _ in range(3)]
        t.count("total", total(x))  # before the comparison, which must still move its mean
        return t.win() if total(x) > other(x) else t.lose()

    jitter = Random(seed).random
    grid = [[(cell + jitter()) / 20 for cell in cells] for cells in product(range(20), repeat=3)]
    totals, wins = np.array([total(x) for x in grid], float), np.array([total(x) > other(x) for x in grid])
    solution = solve(program)
    assert solution.win == pytest.approx(wins.mean(), abs=0.01)
    assert solution.expected("total") == pytest.approx(totals.mean(), abs=0.015)
    assert solution.variance("total") == pytest.approx(totals.var(), abs=0.01, rel=0.02)
    if solution.win > 0.1:
        assert solution.expected("total", given="win") == pytest.approx(totals[wins].mean(), abs=0.03)
        assert solution.variance("total", given="win") == pytest.approx(totals[wins].var(), abs=0.02, rel=0.04)


@pytest.mark.parametrize("seed", range(30))
def test_the_two_ways_to_integrate_agree(seed):
    random = Random(seed)
    slopes = [random.choice([-3, -1, 1, 2]) for _ in range(4)]
    region = ((random.randint(-2, 3), *slopes), (random.randint(0, 3), *[-each for each in slopes]), (2, 0, -3))
    form = tuple(random.randint(-3, 3) for _ in range(6))
    assert over_slab(as_slab(region, 5), form) == over_polytope(region, 5, form)


@game
def match(t, *, games=12):
    lead = 0
    for _ in range(games):
        r = t.uniform()
        if r < 0.2:
            lead += 1
        elif r < 0.35:
            lead -= 1
    return t.win() if lead > 0 else t.lose()


@game
def race(t, x=0, y=0):
    if max(x, y) >= 6:
        return t.win() if x >= 6 else t.lose()
    r = t.uniform(0, 100)
    if x == y == 5:
        return t.draw()
    if 30 <= r < 65 + x:
        return t.again(x, y + 1)
    return t.again(x + 1, y) if r / 10 > 7 else t.again(x + int(3 * t.uniform()), y + (t.uniform() < y / 4))


@game
def race_with_flips(t, x=0, y=0):
    if max(x, y) >= 6:
        return t.win() if x >= 6 else t.lose()
    if x == y == 5:
        t.flip()
        return t.draw()
    band = t.chance(("middle", "high", "low"), (35 + x, 30, 35 - x))
    if band == "middle":
        return t.again(x, y + 1)
    return t.again(x + 1, y) if band == "high" else t.again(x + t.roll(3) - 1, y + t.flip(min(1, F(y, 4))))


@pytest.mark.parametrize("compiles", [False, True])
def test_comparisons_with_constants_are_flips(compiles):
    assert solve(match, compile=compiles).win == F(5322843587061, 10240000000000)
    drawn, flipped = solve(race, compile=compiles), solve(race_with_flips)
    assert (drawn.win, drawn.expected("steps")) == (flipped.win, flipped.expected("steps"))
    assert not compiles or "exact volumes" in str(drawn.verify())


def test_compiled_looks_stay_out_of_python():
    explanation = solve(match(games=40), compile=True).explain()
    assert "points" in explanation
    assert "run again in Python" not in explanation


@game
def rounds(t):
    while True:
        a = t.uniform()
        die = t.roll(2)
        b = t.uniform()
        t.count("paid", a)
        if abs(a - b) < 0.25 and die == 1:
            return t.win()


def test_draws_are_carried_from_point_to_point_of_an_endless_loop():
    solution = solve(rounds)
    assert solution.expected("paid") == F(32, 7) / 2  # Wald's identity
    estimate = simulate(rounds, 1_500, seed=1)
    assert solution.variance("paid") == pytest.approx(float(estimate.variance("paid")), rel=0.15)
    solution.verify()


@game
def keep_or_redraw(t):
    x = t.uniform()
    t.count("first", x)
    worth = int(4 * x)
    return t.end(worth if t.choose(("keep", "redraw")) == "keep" else 4 * t.uniform())


def test_a_choice_may_follow_a_draw_that_is_done_with():
    solution = solve(keep_or_redraw)
    assert (solution.value, solution.after(3).move, solution.after(1).move) == (F(9, 4), "keep", "redraw")
    estimate = simulate(keep_or_redraw, 2_000, seed=1)
    assert float(estimate.value) == pytest.approx(9 / 4, abs=0.1)
    assert float(estimate.variance("payoff")) == pytest.approx(solution.variance("payoff"), rel=0.1)


@game
def guess(t, *, is_seen):
    x = t.uniform()
    high = t.choose((True, False)) if is_seen else t.choose((True, False), seeing=t.uniform() < x)
    return t.win() if (x > 0.5) == high else t.lose()


@game
def guess_openly(t):
    x = t.uniform()
    high = t.choose((True, False))
    return t.win() if (x > 0.5) == high else t.lose()


def test_a_chooser_must_not_see_a_draw_that_is_used_later():
    assert solve(guess(is_seen=False)).win == F(3, 4)
    for options in ({}, {"compile": True}, {"strategies": {0: lambda _: True}}):
        with pytest.raises(Unsupported, match=r"line \d+: .*after a choice"):
            solve(guess_openly, **options)
    assert simulate(guess_openly, 100, strategies={0: lambda decision: decision.variables.x > 0.5}).win.mean == 1


def swallowed(u):
    try:
        return math.sqrt(u()) < 0.5
    except Exception:
        return True


@pytest.mark.parametrize(
    "holds",
    [
        lambda u: u() * u() < 0.5,
        lambda u: u() ** 2 < 0.5,
        lambda u: 1 / (1 + u()) < 0.75,
        lambda u: float(u()) < 0.5,
        lambda u: np.sqrt(u()) < 0.5,
        lambda u: f"{u():.1f}" == "0.5",
        lambda u: "7" in str([u()]),
        lambda u: len({u(), u()}) == 2,
        swallowed,
    ],
)
def test_other_uses_are_refused_by_line_and_can_be_simulated(holds):
    with pytest.raises(Unsupported, match=r"test_uniform.py, line \d+: .*`simulate`"):
        solve(wins_if(holds=holds))
    assert simulate(wins_if(holds=holds), 100, seed=1).win.mean > 0


@game
def walk(t, x=0.0):
    return t.again(x + t.uniform()) if x < 1 else t.end()


@game
def until_one(t):
    total = 0
    while total < 1:
        total += t.uniform()
    return t.end()


def test_draws_without_bound_are_refused():
    with pytest.raises(Unsupported, match="kept in a field"):
        solve(walk)
    with pytest.raises(Unsupported, match="bounded number"):
        solve(until_one)
    assert float(simulate(walk, 2_000, seed=1).expected("steps")) == pytest.approx(math.e, abs=0.1)


@game(players=2)
def told(t, *, is_opposed=True):
    x = t.uniform()
    t.say(f"The dart lands at {x:.2f}.")
    return t.end(x, -x if is_opposed else 2 * x)


def test_totals_that_hold_draws_have_no_distribution(tmp_path):
    solve(stick, store=tmp_path / "store")
    for solution in (solve(stick), solve(stick, compile=True), solve(stick, store=tmp_path / "store")):
        with pytest.raises(Unsupported, match="endlessly many values"):
            solution.distribution(("steps", "longest"))
        with pytest.raises(Unsupported, match="within a step"):
            solution.after(True).variance("longest")
        with pytest.raises(SettingError, match="Choose from: first, longest, steps, payoff"):
            solution.expected("shortest")
        assert solution.variance("longest") == F(13, 648)
    assert solve(told).variance("payoff") == F(1, 12)
    assert solve(told(is_opposed=False)).payoffs == (F(1, 2), 1)
    with pytest.raises(Unsupported, match="not opposed"):
        solve(told(is_opposed=False)).variance("payoff")


@game
def two_in_a_row(t, *, p=0.5, looks_again=False):
    r = t.uniform()
    return t.win() if r < p and t.uniform() >= p and (not looks_again or r < 0.1) else t.lose()


def test_a_symbol_may_be_compared_with_a_new_draw():
    p = symbol("p")
    assert (solve(two_in_a_row(p=p)).win - p * (1 - p)).expand() == 0
    with pytest.raises(Unsupported, match="symbol"):
        solve(two_in_a_row(p=p, looks_again=True))


def test_a_constant_that_is_no_simple_fraction_makes_the_answer_bounded():
    for compiles in (False, True):
        assert not solve(two_in_a_row(p=1 / math.pi), compile=compiles).exact


@game
def narrated(t):
    total = 0
    for _ in range(12):
        r = t.uniform()
        t.count("throws")
        t.say("A bull's eye." if r < 0.01 else "A miss.")
        total += r < 0.5
    return t.end(total * t.choose((1, -1)) - 6)


def test_a_comparison_in_narration_is_an_event_at_points_too():
    solution = solve(narrated)
    assert is_merged(solution)
    assert solution.outcomes == {True: F(1, 100), False: F(99, 100)}
    assert (solution.value, solution.after(False).expected("throws")) == (0, 11)


@game
def sums_of_three(t):
    return t.end(sum(sum([t.uniform() for _ in range(3)]) > 1 for _ in range(20)))


def test_independent_rounds_of_draws_merge():
    assert solve(sums_of_three).value == 20 * F(5, 6)


class _AsDraws(ast.NodeTransformer):
    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "attr", "") != "flip":
            return node
        return ast.parse(f"t.uniform() < ({ast.unparse(node.args[0]) if node.args else 0.5})", mode="eval").body


@pytest.mark.parametrize("features", ["HIDDEN SEEING", "AT_ONCE", "MIXING SEEING", "POINTS", "CANONICAL", "AVERAGE"])
def test_draws_in_place_of_flips_work_beside_other_features(features, tmp_path):
    source, is_average = source_of(set(features.split()), 2), "AVERAGE" in features
    rules = game_from(ast.unparse(_AsDraws().visit(ast.parse(source))))(p=F(2, 5))
    solution = staged(rules, Tuning(merge_after_ways=0), average=is_average, compile=None, store=tmp_path / "store")
    oracle = Betting(source, F(2, 5), [])
    assert solution.payoffs == pytest.approx(list(oracle.means() if is_average else oracle.totals()), abs=1e-9)
    assert list((tmp_path / "store").glob("*.entry"))
