"""The Code, against figures that were worked out independently."""

from fractions import Fraction
from itertools import combinations

import pytest
import sympy

from zermelo import break_even, game, solve, symbol
from zermelo.games import code_set, the_code
from zermelo.games.the_code import survives_set

p = symbol("p")
EASY, HARD = (1 + 3 * p - p**3) / 3, (1 + 2 * p) / 3
# The sets played at each level, for each way that three digits can lie among ten guesses.
PATHS = [(a, b - a, c - b) for a, b, c in combinations(range(1, 11), 3)]


@pytest.fixture(scope="module")
def show():
    return solve(the_code(p=p))


@pytest.mark.parametrize(("level", "formula"), [(1, EASY), (2, EASY), (3, HARD)])
def test_each_level_has_its_formula(level, formula):
    assert solve(code_set(level=level, p=p)).win == sympy.expand(formula)


def test_at_level_three_an_unknown_first_pair_is_rejected():
    solution = solve(code_set(level=3, p=p))
    for right in (1, 2, 3):
        assert solution.after(right, False).best == ("reject",)
    policy = solution.policy()
    assert policy["move"][policy["seen"].index(("unknown",))] == "reject"


def test_the_chance_of_winning_is_the_mean_over_the_paths(show):
    assert sympy.degree(show.win, p) == 28
    easy, hard = sympy.Poly(EASY, p), sympy.Poly(HARD, p)
    assert sympy.Poly(show.win, p) * 120 == sum(easy ** (a + b) * hard**c for a, b, c in PATHS)


@pytest.mark.parametrize(("skill", "win"), [("0.9", 0.7885481164), ("0.7", 0.3566961979), ("0.4", 0.0507474714)])
def test_the_chance_of_winning(show, skill, win):
    exact = solve(the_code(p=float(skill))).win
    assert exact == show.win.subs(p, Fraction(skill))
    assert exact == pytest.approx(win, abs=5e-11)
    assert solve(the_code(p=float(skill)), exact=False).win == pytest.approx(win, abs=1e-9)


def test_a_contestant_who_knows_everything():
    solution = solve(the_code(p=1))
    assert dict(solution.distribution(("level1", "level2", "level3"))) == dict.fromkeys(PATHS, Fraction(1, 120))
    assert solution.expected("sets") == Fraction(33, 4)
    sets = solution.distribution("sets")
    assert (sets[9] + sets[10], sets[10]) == (Fraction(8, 15), Fraction(3, 10))


@pytest.mark.parametrize(("path", "chance"), [((1, 1, 1), 0.6756488), ((2, 4, 3), 0.3084345562)])
def test_surviving_a_path(path, chance):
    levels = [level for level, sets in enumerate(path, 1) for _ in range(sets)]

    @game
    def along(t, done=0):
        if not survives_set(t, levels[done], 0.7):
            return t.lose()
        return t.win() if done + 1 == len(levels) else t.again(done + 1)

    show = solve(the_code(p=0.7))
    assert solve(along).win == pytest.approx(chance, abs=5e-11)
    assert show.distribution(("level1", "level2", "level3"), given="win")[path] * show.win * 120 == solve(along).win


def test_a_lucky_first_guess_hurts_a_strong_contestant():
    start = solve(the_code(p=0.9))
    hit, miss = start.at(found=1, guesses=1), start.at(found=0, guesses=1)
    assert hit.win == pytest.approx(0.7753741552, abs=5e-11)
    assert miss.win == pytest.approx(0.8051898661, abs=5e-11)
    assert hit.win < start.win < miss.win
    assert hit.expected("sets", given="win") < miss.expected("sets", given="win")
    assert hit.expected("level3", given="win") > miss.expected("level3", given="win")


@pytest.mark.parametrize(
    ("more", "fewer", "point"),
    [
        ((1, 1), (0, 1), 0.678980604666),
        ((2, 2), (0, 2), 0.684204139969),
        ((1, 2), (0, 2), 0.670766070732),
        ((2, 2), (1, 2), 0.690504061683),
        ((2, 3), (0, 3), 0.674997501499),
    ],
)
def test_break_even_points(show, more, fewer, point):
    more, fewer = (show.at(found=found, guesses=guesses).win for found, guesses in (more, fewer))
    (found,) = break_even(more, fewer)
    assert float(found) == pytest.approx(point, abs=5e-13)
    assert sympy.rem(more - fewer, found.poly.as_expr(p), p) == 0
    assert (more - fewer).subs(p, Fraction(7, 10)) < 0 < (more - fewer).subs(p, Fraction(2, 3))


def test_one_hit_in_two_can_be_worse_than_none_and_than_two():
    solution = solve(the_code(p=0.68))
    none, one, two = (solution.at(found=found, guesses=2).win for found in range(3))
    assert one < min(none, two)


def test_a_skill_for_each_level():
    mixed = solve(the_code(p=(0.9, 0.8, p))).win
    first, second = EASY.subs(p, Fraction(9, 10)), EASY.subs(p, Fraction(4, 5))
    assert mixed == sympy.expand(sum(first**a * second**b * HARD**c for a, b, c in PATHS) / 120)


def test_the_formulas_pass_the_check(show):
    assert show.verify()._positions == 24
