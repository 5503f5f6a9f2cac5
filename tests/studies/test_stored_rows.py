"""`sweep` and `smallest` keep a store for each row."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from reopening import files_in

from zermelo import SettingError, game, games, smallest, solve, sweep


@game
def best_of(t, left=1, *, sides=2):
    die = t.roll(sides)
    return t.end(die) if left == 1 or t.choose(("keep", "again")) == "keep" else t.again(left - 1)


def rows_in(folder):
    return {each.name: files_in(each) for each in folder.iterdir()}


def test_a_sweep_opens_the_rows_that_are_there(tmp_path):
    over = {"left": [1, 2], "sides": [2, 3]}
    assert sweep(best_of, "value", over, store=tmp_path) == sweep(best_of, "value", over)
    kept, more = rows_in(tmp_path), over | {"left": [3, 2, 1]}
    with ThreadPoolExecutor(2) as pool:
        assert sweep(best_of, "value", more, store=tmp_path, executor=pool) == sweep(best_of, "value", more)
    now = rows_in(tmp_path)
    assert (len(kept), len(now)) == (4, 6) and kept.items() <= now.items()


def test_values_that_print_alike_have_stores_of_their_own(tmp_path):
    over = {"p": [Fraction(1, 2), 0.5, Fraction(1, 3)]}
    assert sweep(games.tennis_game, "win", over, store=tmp_path) == sweep(games.tennis_game, "win", over)
    assert len(rows_in(tmp_path)) == 3


def test_smallest_shares_its_rows_with_a_sweep(tmp_path):
    assert smallest(best_of, "left", lambda solution: solution.value > 1.9, store=tmp_path) == 4
    kept = rows_in(tmp_path)
    assert sweep(best_of, "value", {"left": range(1, 5)}, store=tmp_path)["value"][-1] == Fraction(31, 16)
    assert len(kept) == 4 and rows_in(tmp_path) == kept


def test_a_row_of_another_game_stops_the_sweep(tmp_path):
    sweep(best_of, "value", {"left": [1]}, store=tmp_path)
    with pytest.raises(SettingError, match=r"With left=1: .*another game.*setting sides"):
        sweep(best_of(sides=3), "value", {"left": [2, 1]}, store=tmp_path)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    solve(best_of, store=tmp_path)
    before = files_in(tmp_path)
    with pytest.raises(SettingError, match="not a folder with a store for each row"):
        sweep(best_of, "value", {"left": [1, 2]}, store=tmp_path)
    assert files_in(tmp_path) == before
