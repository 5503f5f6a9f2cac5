"""Small random games against brute force, along every path through the solvers.

ZERMELO_RANDOM_GAMES sets how many are tried. One in twenty is also compiled.
"""

import os
from collections import Counter

import pytest
from comparison import PATHS, compare

from zermelo.support import kernel

GAMES = int(os.environ.get("ZERMELO_RANDOM_GAMES", "100"))
BATCH = 50


@pytest.mark.parametrize("first", range(0, GAMES, BATCH))
def test_every_path_agrees_with_brute_force(first):
    counts = Counter()
    for seed in range(first, min(first + BATCH, GAMES)):
        counts += compare(seed, PATHS)
    assert counts["exact"] > counts["refused"] / len(PATHS)
    assert counts["unproven"] <= 0.1 * counts["exact"]


@pytest.mark.parametrize("path", PATHS)
def test_each_tuning_leads_to_the_methods_that_it_is_for(path):
    counts = sum((compare(seed, [path]) for seed in range(BATCH)), Counter())
    assert [method for method in PATHS[path][2] if not counts[path, method]] == []


def test_a_variance_is_that_of_the_strategy_played_where_floats_chose_it():
    assert compare(10_360, ["sparse floats"])["sparse floats"] == 1


def test_a_player_who_has_just_scored_still_prefers_a_way_that_ends():
    assert compare(1_002_845, PATHS)["exact"] == 1


@pytest.mark.parametrize("seed", [1_093_301, 1_156_313])
def test_against_a_fixed_strategy_a_tied_move_that_ends_is_played(seed):
    assert compare(seed, PATHS)["exact"] == 1


@pytest.mark.parametrize("seed", range(0, GAMES, 20))
def test_compiled_rules_agree_with_brute_force(seed):
    assert compare(seed, ["exact", "bounded"], compile=True)


def test_compiled_kernels_agree_with_brute_force(monkeypatch):
    run = kernel.Kernel.__call__

    def compiled(self, *arguments):
        monkeypatch.setattr(self, "small", -1)
        return run(self, *arguments)

    monkeypatch.setattr(kernel.Kernel, "__call__", compiled)
    for seed in range(GAMES, GAMES + GAMES // 6):
        assert compare(seed, PATHS)
