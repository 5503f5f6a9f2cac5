"""Counting labels and alike lists changes no answer, and is done only where the rules cannot tell them apart."""

import importlib.util

import alike_programs
import pytest
import random_alike
from alike_tunings import ALWAYS, NEVER, is_counted, payoffs
from every_draw import chances
from insides import tuned

from zermelo import from_simulation


@pytest.mark.parametrize("function", alike_programs.ALIKE, ids=lambda each: each.__name__)
def test_the_usual_ways_to_write_it(function):
    solution = tuned(from_simulation(function), ALWAYS)
    assert payoffs(solution) == chances(function)
    assert is_counted(solution)


@pytest.mark.parametrize("function", alike_programs.NEAR_MISSES, ids=lambda each: each.__name__)
def test_near_misses(function):
    assert payoffs(tuned(from_simulation(function), ALWAYS)) == chances(function)


def test_random_programs(tmp_path):
    counted = 0
    for seed in range(400, 408):
        (path := tmp_path / f"alike_{seed}.py").write_text(random_alike.program(seed))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        solution = tuned(game := from_simulation(module.play), ALWAYS)
        if is_counted(solution):
            assert payoffs(solution) == payoffs(tuned(game, NEVER)), seed
            counted += 1
    assert counted >= 4
