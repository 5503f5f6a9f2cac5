"""What depends on the type of a uniform draw, or on a generator's state, is right or refused."""

import copy
import functools
import itertools
import operator
import random
from fractions import Fraction as F

import numpy as np
import pytest

from zermelo import Unsupported, from_simulation, solve

CHANCES = np.array([0.3, 0.6])


def inverted():
    return sum(1 for x in np.random.rand(3) if ~(x < 0.3))


def added():
    return int((random.random() < CHANCES[0]) + (random.random() < CHANCES[1]))


def added_in_place(rng):
    x = rng.random(2)
    hit = x[0] < 0.5
    hit += x[1] < 0.5
    return 1 if hit > 1 else 0


def identical():
    return (np.random.rand(1)[0] < 0.4) is True


def classed():
    return isinstance(np.random.rand(2)[0], np.floating)


def typed():
    return np.random.rand(2).dtype == np.float64


def copied():
    first = random.Random()
    second = copy.deepcopy([first])[0]
    return first.randint(1, 6) == second.randint(1, 6)


def copied_method():
    first = random.Random().randint
    return first(1, 6) == copy.deepcopy(first)(1, 6)


def accumulated():
    x = np.random.rand(2)
    return int(list(itertools.accumulate([x[0] < 0.5, x[1] < 0.5]))[-1])


def reduced():
    x = np.random.rand(2)
    return int(functools.reduce(operator.add, [x[0] < 0.5, x[1] < 0.5]))


def matched():
    match np.random.rand(1)[0] < 0.4:
        case True:
            return 1
    return 0


def at_the_ends():
    return (random.random() < 1.5) + (random.random() > -1) + (0 >= random.random()) + (0.25 < random.random())  # noqa: SIM300


def masked():
    return int((~(np.random.rand(3) < 0.3)).sum())


def counted():
    hits = 0
    for chance in CHANCES:
        hits += random.random() < chance
    return hits


def plain():
    return (type(random.random()) is float) + (random.random() < 0.5)


@pytest.mark.parametrize(
    "function",
    [inverted, added, added_in_place, identical, classed, typed, copied, copied_method, accumulated, reduced, matched],
)
def test_refused_by_its_line(function):
    with pytest.raises(Unsupported, match=r"test_draw_types.py, line \d+: (This line treats|A copy of a generator)"):
        solve(from_simulation(function))


@pytest.mark.parametrize(
    ("function", "mean"), [(masked, F(21, 10)), (counted, F(9, 10)), (plain, F(3, 2)), (at_the_ends, F(11, 4))]
)
def test_answered(function, mean):
    assert solve(from_simulation(function)).value == mean


GENERATOR = np.random.default_rng()


def with_a_global_generator():
    return GENERATOR.integers(1, 7, size=30).sum()


def with_its_own_generator(sides=6):
    rng = np.random.default_rng(1)
    return rng.integers(1, sides + 1, size=30).sum()


@pytest.mark.parametrize("function", [with_a_global_generator, with_its_own_generator])
def test_an_array_is_summed_as_it_is_drawn_from_any_generator(function):
    assert solve(from_simulation(function)).value == 105


def test_a_global_generator_alone_gives_numpys_truth_values():
    def either():
        first, second = GENERATOR.random(2)
        return int((first < 0.5) + (second < 0.5))

    with pytest.raises(Unsupported, match="NumPy"):
        solve(from_simulation(either))
