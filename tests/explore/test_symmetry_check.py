"""A false canonical= is found out, and a true one is used."""

from fractions import Fraction as F

import pytest
from insides import tuned

from zermelo import RulesError, Sum, ZermeloError, ZermeloWarning, game, impartial, solve, symbol
from zermelo.explore.symmetry_check import SymmetryTest, tried_symmetry
from zermelo.solution import as_meant
from zermelo.support.tuning import Tuning

pytestmark = pytest.mark.filterwarnings("error::zermelo.ZermeloWarning")


def swapped(a, b):
    return sorted((a, b))


def lamps(t, a=0, b=0, *, p=0.9):
    if a == b == 2:
        return t.end()
    t.score(1)
    return t.again(min(a + 1, 2), b) if t.flip(p) else t.again(a, min(b + 1, 2))


def walk(t, a=0, b=0, *, score=lambda a, b: 0, size=3):
    t.score(score(a, b))
    if a + b >= size:
        return t.end()
    return t.again(a + 1, b) if t.flip() else t.again(a, b + 1)


def chosen(t, a=0, b=0):
    return t.end(a) if a + b == 2 else t.again(*t.choose([(a + 1, b), (a, b + 1)]))


def counted(t, a=0, b=0):
    t.count("leads", int(a > b))
    return walk(t, a, b)


def last_word(t, a=0, b=0):
    return t.end(t.choose((1, -1), by=int(a > b))) if a + b == 1 else walk(t, a, b)


def turning(t, a=0, b=0):
    return t.end(1) if a + b == 2 else t.pass_turn(a + 1, b) if a > b else walk(t, a, b)


def told(rules, tuning):
    return tuned(rules, tuning)._repr_html_()


def solved_despite(flawed, **options):
    with pytest.warns(ZermeloWarning, match="canonical= is not used"):
        return solve(flawed, **options)


@pytest.mark.parametrize("options", [{}, {"compile": True}])
def test_unequal_lamps(options):
    assert solved_despite(game(canonical=swapped)(lamps), **options).value == F(9019, 450)


def test_a_symbol_breaks_the_symmetry():
    p = symbol("p")
    assert solved_despite(game(canonical=swapped)(lamps)(p=p)).value.subs(p, F(9, 10)) == F(9019, 450)


@pytest.mark.parametrize(
    ("rules", "players", "settings"),
    [
        (walk, 1, {"score": lambda a, b: a}),
        (walk, 1, {"score": lambda a, b: int((a, b) == (3, 0))}),  # no representative leads to this position
        (walk, 1, {"score": lambda a, b: int((a, b) == (20, 9)), "size": 30}),
        (chosen, 1, {}),
        (counted, 1, {}),
        (last_word, 2, {}),
        (turning, 2, {}),
    ],
)
def test_each_kind_of_difference_is_seen(rules, players, settings):
    right = solve(game(players=players)(rules)(**settings))
    found = solved_despite(game(players=players, canonical=swapped)(rules)(**settings))
    assert (found.value, found.positions) == (right.value, right.positions)


def test_verify_rejects_the_answer_of_a_false_symmetry(monkeypatch):
    monkeypatch.setattr(as_meant, "tried_symmetry", lambda *_: SymmetryTest())
    wrong = solve(game(canonical=swapped)(lamps))
    assert wrong.value == F(371, 90)
    with pytest.raises(ZermeloError, match="canonical="):
        wrong.verify()


def test_events_in_another_order_still_mirror():
    def both(t, a=0, b=0):
        if a + b >= 3:
            return t.end(max(a, b))
        t.score(t.choose(range(a + 1)) * t.choose(range(b + 1)))
        return t.again(a + t.flip(F(1, a + 2)), b + t.flip(F(1, b + 2)))

    mirrored, plain = solve(game(canonical=swapped)(both), maximize="steps"), solve(game(both), maximize="steps")
    assert mirrored.value == plain.value and mirrored.positions < plain.positions


def test_impartial_games_and_their_sums():
    def uneven(a=2, b=2):
        yield from ((less, b) for less in range(a))
        yield from [(a, b - 1)] * (b > 0)

    def splitting(n=7):
        yield from (Sum(left, n - 1 - left) for left in range(n))

    for rules, canonical in ((uneven, swapped), (splitting, lambda n: min(n, 2))):
        flawed, right = impartial(canonical=canonical)(rules), impartial(rules)
        assert solved_despite(flawed).grundy == solve(right).grundy
        assert solved_despite(3 * flawed).grundy == solve(3 * right).grundy


def test_a_large_game_is_sampled_to_its_depths_and_says_so():
    small = Tuning(symmetry_ways=50, symmetry_sampled_ways=2_000)
    deep = game(canonical=swapped)(walk)(size=60)
    assert tried_symmetry(deep(score=lambda a, b: a * (a + b == 60)), [(0, 0)], small).flaw
    assert "tested at a sample of" in told(deep(size=20), small)
    assert "sample" not in told(deep(size=3), small)


def test_a_game_too_large_without_it_is_refused_for_the_flaw():
    with pytest.warns(ZermeloWarning), pytest.raises(RulesError, match="Mend canonical="):
        solve(game(canonical=swapped)(lamps), max_positions=6)


def test_a_position_outside_the_first_solve_is_tested_too():
    solution = solve(game(canonical=swapped)(walk)(score=lambda a, b: int(a < 0)))
    with pytest.raises(RulesError, match="From here on"):
        solution.at(a=-3, b=-1)
