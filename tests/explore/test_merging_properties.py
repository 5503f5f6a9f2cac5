"""Merging never changes an answer, on random simulations. ZERMELO_RANDOM_GAMES says how many to try."""

import os
from random import Random

import pytest
from both_explorers import game_from, listed_compiled, listed_plainly
from merging import is_merged, merged, unmerged
from random_simulations import random_simulation

from zermelo.explore.merging import checks
from zermelo.model import compile_model
from zermelo.solution.queries import facts_of, following, in_play
from zermelo.solution.request import Request

GAMES = int(os.environ.get("ZERMELO_RANDOM_GAMES", "30"))
FIRST = int(os.environ.get("ZERMELO_FIRST_GAME", "0"))


@pytest.fixture(autouse=True)
def _no_guard(monkeypatch):
    """The guard would hide a fault in the pass, by falling back to the rules as they are."""
    monkeypatch.setattr(checks, "check_plays_alike", lambda *_: None)


def answers(solution):
    tallies = facts_of(solution).tallies
    totals = [(name, solution.expected(name), solution.variance(name)) for name in ("payoff", *tallies)]
    return solution.payoffs, totals, repr((solution.moves, solution.best, solution.move, solution.outcomes))


def rows(columns):
    return sorted(map(repr, zip(*columns.values(), strict=True))), list(columns)


def assert_same(one, other, seed):
    assert one.positions == other.positions
    assert rows(one.table()) == rows(other.table())
    assert rows(one.policy()) == rows(other.policy())
    assert one.distribution("payoff") == other.distribution("payoff")
    random = Random(seed)
    for _ in range(8):
        assert answers(one) == answers(other)
        if not (options := getattr(in_play(one).point(), "options", ())):
            break
        way = random.randrange(len(options))
        one, other = following(one, way), following(other, way)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + GAMES))
def test_merged_and_unmerged_agree(seed):
    game = game_from(random_simulation(seed))
    solution = merged(game, compile=False)
    assert is_merged(solution), solution.explain()
    assert_same(solution, unmerged(game, compile=False), seed)
    if not seed % 10:
        solution.verify()


@pytest.mark.parametrize("seed", range(FIRST, FIRST + GAMES // 10))
def test_compiled_points_agree(seed):
    game = game_from(random_simulation(seed, is_simple=True))
    solution = merged(game, compile=True)
    assert is_merged(solution)
    assert solution.engine == "compiled"
    assert_same(solution, unmerged(game, compile=False), seed)


NESTED = """
@game
def rules(t):
    inner = [0, False]
    deep = ((([inner, (True, None, "text", 0.5, 2**59)],),),)
    same, other = inner, [0, False]
    for _ in range(3):
        (same if t.flip() else other)[0] += t.roll(2)
        inner[1] = not inner[1]
        if t.choose(("on", "stop")) == "stop":
            break
    [[[(held, rest)]]] = deep
    return t.end(held[0] * (held[1] is True) + other[0] * rest[3] * (rest[0] is True) + rest[4] % 7)
"""


@pytest.mark.parametrize("marks_are_atoms", [True, False])
def test_kernels_freeze_deep_and_shared_lists_as_python_does(marks_are_atoms):
    models = Request(game_from(NESTED)).models()
    objects = () if marks_are_atoms else (None, None)  # which leaves no new string an atom
    model = compile_model(models.points(skips_parts=True), objects=objects)
    compiled, plain = listed_compiled(model), listed_plainly(models.points(skips_parts=True))
    assert not model.redone_at and list(compiled.keys) == list(plain.keys)
    assert compiled.network.target.tolist() == plain.network.target.tolist()
    assert [compiled.labels[each] for each in compiled.label] == [plain.labels[each] for each in plain.label]
