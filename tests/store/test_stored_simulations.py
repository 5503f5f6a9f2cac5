"""A simulation's store goes by the code as it was written, and is never read under another translation."""

import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from reopening import SolvedAgain, files_in, opened

from zermelo import SettingError, from_simulation, game, solve
from zermelo.simulations import translated

SIDES, TOTALS, PLAYED, GENERATOR = 4, [], 0, np.random.default_rng()


def logged_total(dice=3):
    global PLAYED
    PLAYED += 1
    rolls = [random.randint(1, SIDES) for _ in range(dice)]
    TOTALS.append(sum(rolls))
    return sum(rolls) + GENERATOR.integers(2)


@game
def push(t, total=0):
    if t.choose(("roll", "stop")) == "stop" or total > 4:
        return t.end(total * (total <= 4))
    return t.again(total + random.randint(1, SIDES))


def test_playing_the_simulation_between_solves_keeps_the_store(tmp_path):
    simulation = from_simulation(logged_total)
    assert solve(simulation, store=tmp_path).value == 8
    before = files_in(tmp_path)
    logged_total()
    assert opened(tmp_path, partial(solve, simulation)).value == 8
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("rules", [from_simulation(logged_total), push])
def test_an_edit_is_named(rules, tmp_path, monkeypatch):
    solve(rules, store=tmp_path)
    monkeypatch.setitem(globals(), "SIDES", 6)
    with pytest.raises(SettingError, match=r"variable SIDES \(4 there, 6 here\)"):
        solve(rules, store=tmp_path)


def test_the_arguments_of_a_partial_count(tmp_path):
    solve(from_simulation(partial(logged_total, 1)), store=tmp_path)
    with pytest.raises(SettingError, match="another game"):
        solve(from_simulation(partial(logged_total, 2)), store=tmp_path)


def test_a_simulation_with_no_variables(tmp_path):
    simulation = from_simulation(lambda: random.randint(1, 2))
    assert (
        solve(simulation, store=tmp_path).value == opened(tmp_path, partial(solve, simulation)).value == Fraction(3, 2)
    )


def test_another_translation_solves_again_into_the_same_store(tmp_path, monkeypatch):
    def total(dice=3):
        return GENERATOR.integers(1, 5, size=dice).sum()

    simulation = from_simulation(total)
    solve(simulation, store=tmp_path)
    manifest = files_in(tmp_path)["zermelo.json"]
    monkeypatch.setattr(translated, "reduce_as_drawn", lambda source: None)
    with pytest.raises(SolvedAgain):
        opened(tmp_path, lambda store, **_: solve(simulation, store=store))
    assert solve(simulation, store=tmp_path).value == opened(tmp_path, partial(solve, simulation)).value == 7.5
    assert files_in(tmp_path)["zermelo.json"] == manifest
