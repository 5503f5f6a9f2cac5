"""An argument with two readings is refused, and its plain forms are taken."""

from collections import Counter
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

from zermelo import RulesError, game, solve

ODDS = pd.Series([0.9, 0.1], index=[0, 10])
TABLE = pd.DataFrame({"prize": [0, 10], "chance": [0.9, 0.1]})
GRID = np.array([[1, 2], [3, 4]])


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (lambda t: t.end(t.chance(ODDS)), "Series"),
        (lambda t: t.end(t.chance(TABLE.chance)), "Series"),
        (lambda t: t.end(t.choose(ODDS)), "Series"),
        (lambda t: t.end(sum(t.deal(ODDS, 1))), "Series"),
        (lambda t: t.end(t.chance([10, 0], ODDS)), "another order"),
        (lambda t: t.end(len(t.chance(TABLE))), "rows or its columns"),
        (lambda t: t.end(len(t.choose(TABLE))), "rows or its columns"),
        (lambda t: t.end(t.chance(GRID).sum()), "rows or its cells"),
        (lambda t: t.end(t.choose(Counter({1: 2, 5: 0}))), "run out"),
    ],
)
def test_two_readings_are_refused(rules, cause, compile):
    with pytest.raises(RulesError, match=cause):
        solve(game(rules), compile=compile)


@pytest.mark.parametrize(
    ("rules", "value"),
    [
        (lambda t: t.end(t.chance(ODDS.to_dict())), 1),
        (lambda t: t.end(t.chance(list(ODDS))), F(1, 2)),
        (lambda t: t.end(t.chance(ODDS.index, ODDS)), 1),
        (lambda t: t.end(t.chance(TABLE.prize, TABLE.chance)), 1),
        (lambda t: t.end(t.choose(TABLE.prize)), 10),
        (lambda t: t.end(t.chance(GRID.ravel())), F(5, 2)),
        (lambda t: t.end(t.chance(Counter({1: 2, 4: 1, 9: 0}))), 2),
        (lambda t: t.end(t.choose(+Counter({1: 2, 5: 0}))), 1),
    ],
)
def test_one_reading_is_taken(rules, value):
    assert solve(game(rules)).value == value
