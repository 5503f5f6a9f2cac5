"""Equilibria of seeded random games, against backward induction and against every deviation."""

from functools import partial

import pytest
from general_games import (
    backward_induction,
    equilibrium_payoffs,
    leaky,
    nobody_gains,
    players_of,
    random_spots,
    reachable,
    strategies,
    tabled,
    worth,
)
from insides import tuned

from zermelo import Unsupported
from zermelo.support.tuning import Tuning

KINDS = {
    "payoffs": {},
    "payoffs without chance": {"chance": False},
    "results": {"results": True},
    "results without chance": {"results": True, "chance": False},
}
every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(params=["exact", "exact after floats", "bounded"])
def path(request):
    return request.param


@pytest.fixture
def exact(path):
    return path != "bounded"


@pytest.fixture
def solve(path):
    """Floats go first in two of the ways, as they do in a large game."""
    return partial(tuned, tuning=Tuning() if path == "exact" else Tuning(unscreened_edges=0))


def about(payoffs, exact):
    return tuple(payoffs) if exact else pytest.approx([float(each) for each in payoffs], abs=1e-9)


def game_of(spots, kind):
    return tabled(spots=spots, results=kind.get("results", False))


@every_kind
def test_acyclic_games_agree_with_backward_induction(kind, exact, solve):
    for seed in range(30):
        spots = random_spots(seed, cycles=False, size=8, **kind)
        among = reachable(spots)
        has_chance = any(spots[at].seat is None and len(spots[at].ways) > 1 for at in among)
        truth = backward_induction(spots, timed=kind.get("results") and not has_chance)
        solution = solve(game_of(spots, kind), exact=exact)
        for at in among:
            payoffs, _, move, best = truth(at)
            view = solution.at(at=at)
            assert view.payoffs == about(payoffs, exact), seed
            assert not exact or (view.move, view.best) == (move, best), seed
            assert set(best) <= set(view.best), seed


@every_kind
def test_ties_matter_just_where_equilibria_differ(kind, exact, solve):
    answers = set()
    for seed in range(30):
        spots = random_spots(seed, cycles=False, size=7, **kind)
        solution = solve(game_of(spots, kind), exact=exact)
        for at in reachable(spots):
            differ = len(equilibrium_payoffs(spots, at)) > 1
            assert solution.at(at=at).ties_matter is differ, seed
            answers.add(differ)
    assert answers == {True, False}


@pytest.mark.parametrize("kind", [*KINDS.values(), {"leaky": True}], ids=[*KINDS, "scoring on cycles"])
def test_with_cycles_nobody_gains_by_deviating_or_there_is_no_equilibrium(kind, exact, solve):
    for seed in range(15):
        if "leaky" in kind:
            spots = leaky(random_spots(seed, cycles=True, size=3), seed)
        else:
            spots = random_spots(seed, cycles=True, size=4, **kind)
        among = reachable(spots)
        try:
            solution = solve(game_of(spots, kind), exact=exact)
        except Unsupported as refusal:
            assert "round in circles" in str(refusal)
            assert not any(nobody_gains(spots, moves) for moves in strategies(spots, among)), seed
            continue
        moves = [solution.at(at=at).move or 0 if at in among else 0 for at in range(len(spots))]
        assert nobody_gains(spots, moves), seed
        truth = worth(spots, moves, moves)
        assert solution.payoffs == about([truth[0, seat] for seat in range(players_of(spots))], exact), seed
        solution.verify()
