"""Rules that change after solving give the answers as solved, or a refusal that names what changed."""

import numpy as np
import pytest
from both_explorers import game_from

from zermelo import Sum, Unsupported, game, impartial, solve, symbol

RULES = """
import types
import numpy as np
PRIZES, TOP, TABLE, ODDS = [1, 5], 2, {"deep": [0]}, np.zeros(1, int)
class Config:
    bonus = 0
house = types.SimpleNamespace(edge=0)
def prize(index):
    return PRIZES[index] + index * (TABLE["deep"][0] + Config.bonus + house.edge + int(ODDS[0]))
@game
def rules(t, left=1, *, p=1):
    t.score(p * prize(t.choose(range(TOP))))
    return t.again(left - 1) if left else t.end()
"""
CHANGES = {
    "PRIZES": "PRIZES.reverse()",
    "TOP": "TOP = 1",
    "TABLE": "TABLE['deep'][0] = -9",
    "Config.bonus": "Config.bonus = -9",
    "house.edge": "house.edge = -9",
    "ODDS": "ODDS[0] = -9",
    "prize": "prize = lambda index: -index",
}
QUESTIONS = [
    lambda solution: solution.best,
    lambda solution: solution.moves,
    lambda solution: solution.policy(),
    lambda solution: solution.at(left=5).value,
    lambda solution: solution.verify(),
]


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("p", [1, symbol("p")])
def test_what_changed_is_named(name, p):
    rules = game_from(RULES)
    solution = solve(rules(p=p))
    exec(CHANGES[name], rules.rules.__globals__)
    assert solution.value == 10 * p
    for question in QUESTIONS:
        with pytest.raises(Unsupported, match=f"^{name} changed after rules was solved"):
            question(solution)


def test_a_list_parameter_that_is_put_back():
    faces = [1, 2]
    solution = solve(game(lambda t, *, faces: t.end(t.chance(faces)))(faces=faces))
    faces.append(3)
    with pytest.raises(Unsupported, match=r"^faces changed"):
        _ = solution.outcomes
    faces.pop()
    assert list(solution.outcomes) == [1, 2]


def test_a_change_that_makes_no_difference_is_no_refusal():
    rules = game_from(RULES)
    solution = solve(rules)
    rules.rules.__globals__["PRIZES"].append(7)
    rules.rules.__globals__["ODDS"] = np.zeros(3, int)
    assert solution.best == (1,)


def test_rules_may_keep_a_cache_and_a_log():
    squares, calls = {}, []

    @game
    def climb(t, height=0, *, goal):
        calls.append(height)
        t.score(squares.setdefault(height, height**2))
        return t.end() if height >= goal else t.again(height + t.choose((1, 2)))

    first = solve(climb(goal=2))
    solve(climb(goal=9))
    assert (first.best, first.at(height=20).value) == ((1,), 400)


def test_a_sum_whose_moves_change():
    takes = [1, 2]

    @impartial
    def heap(size=4):
        yield from (size - take for take in takes if take <= size)

    solution = solve(heap(size=Sum(4, 5)))
    takes.append(3)
    with pytest.raises(Unsupported, match=r"^takes changed"):
        _ = solution.moves
