"""Exact linear solves satisfy their equations."""

import math
from random import Random

import pytest
from flint import fmpq

from zermelo.algebra.budget import Budget
from zermelo.algebra.linear import solve_rational
from zermelo.support.tuning import Context, Tuning


@pytest.mark.parametrize("tuning", [Tuning(), Tuning(dense_unknowns=0, most_fill=-math.inf)], ids=["dense", "refined"])
@pytest.mark.parametrize("bits", [3, 900])
def test_constants_with_short_and_long_denominators(tuning, bits):
    random, size = Random(bits), 12
    rows = [{column: fmpq(1, random.randint(4, 9)) for column in random.sample(range(size), 3)} for _ in range(size)]
    constants = [fmpq(random.getrandbits(bits) * (row % 3 - 1), 1 + random.getrandbits(bits)) for row in range(size)]
    found = solve_rational(rows, constants, Budget(Context(tuning)))
    for row, constant, value in zip(rows, constants, found, strict=True):
        assert value == constant + sum(weight * found[column] for column, weight in row.items())
