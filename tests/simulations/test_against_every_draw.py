"""Simulations are solved as an enumerator of their draws solves them, and as their real generators play them."""

import importlib.util
from random import Random

import awkward_simulations
import pytest
from every_draw import chances
from insides import tuned

from zermelo import from_simulation, simulate, solve
from zermelo.support.tuning import Tuning

AT_POINTS = Tuning(merge_after_ways=0)


def payoffs(game, **options):
    return {total: chance for total, chance in solve(game, **options).distribution("payoff").items() if chance}


@pytest.mark.parametrize("function", awkward_simulations.ALL, ids=lambda each: each.__name__)
def test_awkward_simulations(function):
    expected, game = chances(function), from_simulation(function)
    assert payoffs(game) == expected
    assert {x: p for x, p in tuned(game, AT_POINTS).distribution("payoff").items() if p} == expected


DRAWS = (
    *("random.randint(0, 2)", "random.randrange(2)", "random.choice((0, 1, 1))", "(random.random() < 0.25)"),
    *("(random.randrange(5) <= a % 5)", "random.choices([0, 2], [1, 2])[0]", "random.sample([0, 1, 2], 2)[1]"),
    *("helper(b)", "Die(2).roll()", "die.roll()", "TABLE[a % 2](1)", "max(random.getrandbits(1) for _ in 'ab')"),
)
STATEMENTS = (
    *("a += {0}", "b = {0}", "total += {0}", "total -= {0} * a", "log.append({0})", "print(a, total, {0})"),
    *("print(f'{{total}}')", "hand.append({0})", "total = total + 1", "b += sum(hand)", "a, b = b, {0}"),
    *("if {0}:\n    return total + a", "if a > b:\n    total += {0}\nelse:\n    b += 1", "b += die.last"),
    *("for _ in range(2):\n    total += 1\n    if {0}:\n        break", "if total > 1:\n    a += 1"),
    *("r = random.randint(1, 4)\nb += 1 if r <= 1 else 2 if r == 3 else 0", "a += 1 in hand", "if {0}:\n    return b"),
)
PROGRAM = """
import random


class Die:
    def __init__(self, sides):
        self.sides, self.last, self.rolls = sides, 0, []

    def roll(self):
        self.last = random.randint(1, self.sides)
        self.rolls.append(self.last)
        return self.last


def helper(bonus):
    return bonus % 2 if random.getrandbits(1) else 2


TABLE = [helper, abs]


def play():
    total, a, b = 1, 0, 0
    log = []
    hand = []
    die = Die(2)
{}
    return total + {}
"""


@pytest.mark.parametrize("seed", range(40))
def test_random_simulations(seed, tmp_path):
    random = Random(seed)
    lines = [line for each in random.choices(STATEMENTS, k=4) for line in each.format(random.choice(DRAWS)).split("\n")]
    (file := tmp_path / "made.py").write_text(
        PROGRAM.format("\n".join(f"    {x}" for x in lines), random.choice("ab0"))
    )
    spec = importlib.util.spec_from_file_location("made", file)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    game, expected = from_simulation(module.play), chances(module.play)
    solution = tuned(game, AT_POINTS) if seed % 2 else solve(game)
    assert {x: p for x, p in solution.distribution("payoff").items() if p} == expected
    estimate = simulate(game, 400, seed=seed).value
    assert abs(estimate.mean - solution.value) <= estimate.high - estimate.low
