"""Counting labels and alike lists changes no answer, and is done only where the rules cannot tell them apart."""

import math

import alike_programs
import pytest
from every_draw import chances
from insides import tuned

from zermelo import from_simulation
from zermelo.solution.queries import facts_of
from zermelo.support.tuning import Tuning

ALWAYS = Tuning(alike_in_rules=(0, 0), alike_in_simulations=(0, 0))
NEVER = Tuning(alike_in_rules=(math.inf, 0), alike_in_simulations=(math.inf, 0), alike_events_tried=0)


def is_counted(solution):
    return facts_of(solution).game._alike.listed is not None


def payoffs(solution):
    return {total: chance for total, chance in solution.distribution("payoff").items() if chance}


@pytest.mark.parametrize("function", alike_programs.ALIKE, ids=lambda each: each.__name__)
def test_the_usual_ways_to_write_it(function):
    solution = tuned(from_simulation(function), ALWAYS)
    assert payoffs(solution) == chances(function)
    assert is_counted(solution)


@pytest.mark.parametrize("function", alike_programs.NEAR_MISSES, ids=lambda each: each.__name__)
def test_near_misses(function):
    assert payoffs(tuned(from_simulation(function), ALWAYS)) == chances(function)
