"""A search gives the very answers of a listing, whatever the game's shape and however small its table."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import boards
import numpy as np
import pytest
from insides import methods_of, tuned
from searched_games import check_alike, random_games

from zermelo import SettingError, TooLarge, Unsupported, game, games, impartial, solve
from zermelo.explore.estimate import estimated
from zermelo.model import branches, compile_model, model_of
from zermelo.model.compiled.brancher import CompiledBrancher
from zermelo.support.tuning import Tuning

TINY_TABLE = Tuning(search_table_bytes=128, sample_from_ways=1)
EAGER = Tuning(compile_after_edges=300, search_look_edges=300, searched_edges=1_000, searched_solo_edges=1_000)


def is_searched(solution):
    return methods_of(solution) == {"SEARCH"}


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(("players", "has_payoffs", "has_cycles"), list(product((1, 2), (False, True), (False, True))))
def test_random_games_get_the_answers_of_a_listing(players, has_payoffs, has_cycles, compile):
    rules, starts = random_games(int(compile), 6, 14, players, has_payoffs, has_cycles)
    listed = solve(rules, search=False)
    searched = tuned(rules, Tuning() if compile and has_payoffs else TINY_TABLE, search=True, compile=compile)
    assert is_searched(searched)
    assert searched.engine == ("compiled" if compile else "plain")
    for start in starts:
        check_alike(searched.at(at=start), listed.at(at=start), has_payoffs, events=2, seed=start)
    verified = repr(searched.verify())
    assert "a proof through" in verified or (has_payoffs and has_cycles and "no free player can do better" in verified)


@pytest.mark.parametrize(
    ("rules", "has_payoffs"),
    [
        (boards.hex_game(n=2), False),
        (boards.domineering(n=3), False),
        (boards.kalah(pits=2, seeds=2), False),
        (boards.boxes(rows=2, cols=1), True),
        (games.connect_four(width=4, height=2), False),
    ],
    ids=["hex", "domineering", "kalah", "boxes", "connect four"],
)
def test_board_games_get_the_answers_of_a_listing(rules, has_payoffs):
    searched = solve(rules, search=True)
    check_alike(searched, solve(rules, search=False), has_payoffs, events=6)
    assert "a proof through" in repr(searched.verify())


@pytest.mark.parametrize("compile", [False, True])
def test_a_game_written_as_one_loop_is_searched_from_point_to_point(compile):
    rules, tuning = boards.inarow(rows=2, cols=3, k=2 + compile), Tuning(merge_after_ways=20, merge_gain=0)
    searched = tuned(rules, tuning, search=True, compile=compile)
    assert "and points" in searched.explain()
    check_alike(searched, solve(rules, search=False), False, events=6)
    assert searched.verify()
    assert searched.after((0, 0)).verify()


@game(players=2, canonical=lambda a, b: (min(a, b), max(a, b)))
def two_heaps(t, a=7, b=5):
    if not a + b:
        return t.lose()
    x, y = t.choose([(x, y) for x, y in ((1, 0), (2, 0), (0, 1), (0, 2), (1, 1)) if x <= a and y <= b])
    return t.pass_turn(a - x, b - y)


@pytest.mark.parametrize("compile", [False, True])
def test_canonical_is_used_and_moves_are_those_of_the_real_position(compile):
    searched, listed = solve(two_heaps, search=True, compile=compile), solve(two_heaps)
    check_alike(searched, listed, False, events=8)
    check_alike(searched.at(a=2, b=9), listed.at(a=2, b=9), False)
    assert searched.verify()


@impartial
def squares(n=30):
    yield from (n - root * root for root in range(1, 7) if root * root <= n)


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("rules", [squares, squares.misere()], ids=["normal", "misere"])
def test_impartial_games(rules, compile):
    searched = solve(rules, search=True, compile=compile)
    check_alike(searched, solve(rules), False, events=5)
    assert searched.verify()


def test_a_sum_is_searched_whole_and_its_grundy_value_is_listed():
    searched = solve(squares(n=6) + squares(n=9), search=True)
    assert searched.grundy == solve(squares(n=6)).grundy ^ solve(squares(n=9)).grundy
    assert searched.win == (searched.grundy != 0)


def test_a_quick_win_is_found_among_endless_positions():
    @game(players=2)
    def climb(t, height=0):
        step = t.choose((2, 1))
        return t.win() if height + step == 4 else t.pass_turn(height + step)

    solution = solve(climb, search=True)
    assert (solution.value, solution.remoteness, solution.move) == (1, 3, 1)


def test_the_planner_searches_only_a_game_that_looks_large():
    rules = games.connect_four(width=4, height=3)
    listed, searched = solve(rules), tuned(rules, EAGER)
    assert not is_searched(listed)
    assert is_searched(searched)
    assert not is_searched(tuned(rules, EAGER, search=False))
    assert searched.positions < listed.positions
    assert searched.after(0, 0, 1, 1, 2, 2).policy() == solve(rules(mine=0x111, filled=0x333)).policy()


def test_the_planner_lists_a_game_whose_rules_may_hide_chance_or_a_shared_gain():
    @game(players=2)
    def rarely(t, a=20, b=20):
        if a + b == 1:
            return t.win() if t.flip() else t.lose()
        return t.pass_turn(*t.choose([(x, y) for x in range(a + 1) for y in range(b + 1) if 0 < a + b - x - y <= 1]))

    @game(players=2)
    def sharing(t, a=20, b=20):
        if not a * b:
            return t.end(a, b)
        return t.pass_turn(*t.choose([(a - 1, b), (a, b - 1)]))

    for rules in (rarely, sharing):
        assert not is_searched(tuned(rules, replace(EAGER, searched_edges=0, compile_after_edges=50), compile=None))


def test_a_constant_sum_is_searched():
    @game(players=2)
    def ends(t, row=(3, 9, 1, 2), mine=0, theirs=0):
        if not row:
            return t.end(mine, theirs)
        if t.choose("LR") == "L":
            return t.pass_turn(row[1:], theirs, mine + row[0])
        return t.pass_turn(row[:-1], theirs, mine + row[-1])

    check_alike(solve(ends, search=True), solve(ends), True, events=5)
    assert solve(ends, search=True, exact=False).payoffs == (11.0, 4.0)


def test_tallies_follow_the_play():
    rules, starts = random_games(5, 4, 10, 2, False, False)
    searched, listed = solve(rules, search=True), solve(rules)
    for start, player in product(starts, (None, 0, 1)):
        one, other = searched.at(at=start), listed.at(at=start)
        assert one.expected("left", player=player) == other.expected("left", player=player)
    assert dict(searched.distribution("steps")) == dict(listed.distribution("steps"))


def test_what_a_search_does_not_take_is_refused(tmp_path):
    @game
    def treadmill(t, at=0):
        t.score(Fraction(-1))
        return t.end(5) if at == 2 else t.again(t.choose((0, at + 1)))

    with pytest.raises(Unsupported, match="cannot be searched: it has chance"):
        solve(games.pig(goal=5), search=True)
    with pytest.raises(Unsupported, match="go round for ever, and it scores on the way"):
        solve(treadmill, search=True)
    with pytest.raises(Unsupported, match="played for 'steps'"):
        solve(treadmill, search=True, minimize="steps")
    with pytest.raises(SettingError, match="A store keeps every position"):
        solve(squares, search=True, store=tmp_path / "store")
    with pytest.raises(SettingError, match="search= must be"):
        solve(squares, search="yes")
    with pytest.raises(TooLarge, match="has passed 100 positions"):
        solve(games.connect_four, search=True, max_positions=100)


def test_a_hopeless_search_is_refused_early():
    with pytest.raises(TooLarge, match=r"about 10\^\d+ positions, and no quick win"):
        tuned(boards.domineering(n=12), Tuning(hopeless_after_ways=3_000, estimate_ways=100), search=True)


@game(players=2)
def first_of_a_set(t, pile=frozenset(), left=9):
    """Which number comes first in the pile depends on its order, which compiled rules do not keep."""
    if not left:
        return t.win() if [each for each in pile][0] % 3 else t.lose()  # noqa: C416, RUF015
    return t.pass_turn(pile | {left * 8 + t.choose((0, 1, 2)) * 73}, left - 1)


@pytest.mark.parametrize("rules", [boards.hex_game(n=3), first_of_a_set(left=7)], ids=["hex", "order"])
def test_rules_that_see_the_order_of_a_set_are_searched_as_python_with_advice(rules):
    searched = tuned(rules, Tuning(compile_after_edges=100), search=True)
    assert "the order of a frozenset" in searched.explain()
    check_alike(searched, solve(rules, search=False, compile=False), False)
    assert searched.verify()


def test_a_late_position_of_a_huge_game_is_answered_without_its_start():
    solution = tuned(games.connect_four(width=8, height=7), Tuning(hopeless_after_ways=1e4, search_look_edges=1e4))
    late = solution.after(3, 3, 4, 4)
    assert (late.value, late.remoteness, late.move) == (1, 3, 2)
    with pytest.raises(TooLarge, match="needs every position"):
        solution.table()


def test_guessing_the_size_of_a_game_does_not_follow_a_field_that_explodes():
    @game(players=2)
    def squaring(t, n=2):
        return t.pass_turn(n * n + t.choose(range(3)))

    model = model_of(squaring)
    assert estimated(model, model.start, [], Tuning()) is None


def test_the_rows_of_a_step_stay_within_their_room():
    model = model_of(games.connect_four(width=3, height=2))
    brancher = CompiledBrancher(compile_model(model, Tuning()), None, lambda _: None, insist=True, any_order=False)
    source = np.array(brancher.words(model.start), np.int64)
    for room in range(30, -1, -1):  # in words
        rows = np.full(100, -1, np.int64)
        order = np.array([source.ctypes.data, rows.ctypes.data, rows.ctypes.data + 8 * room, 0])
        while (status := brancher._lay_out(brancher.machine, order.ctypes.data)) == branches.NEEDS_HELP:
            brancher.help(source)
        assert (status == branches.LAID_OUT) == (room >= 4 * (branches.KEY + brancher.width))
        assert (rows[room:] == -1).all()
