"""Each solver that applies the tie rule to whole arrays plays what `preferred` does."""

import math
import random
from functools import cache

import pytest
from insides import methods_of, tuned

from zermelo import Sum, game, impartial, solve
from zermelo.solvers.tie_rule import preferred
from zermelo.support.tuning import Tuning


def test_the_rule():
    lengths = {0: math.inf, 1: 3, 2: 1, 3: 5, 4: 1}
    assert [preferred(lengths, result) for result in (1, 0, 0.5, None)] == [2, 3, 1, 1]


def random_moves(seed):
    """From each place, some lower ones in any order."""
    lot = random.Random(seed)
    return tuple(tuple(lot.sample(range(at), lot.randint(at > 1, min(at, 4)))) for at in range(14))


@game(players=lambda seats: seats)
def race(t, at=13, *, moves, seats):
    """Who cannot move loses to the player before."""
    if not moves[at]:
        return t.win(seat=seats - 1)
    return t.pass_turn(t.choose(moves[at]))


@game(players=2)
def race_with_a_cycle(t, at=14, *, moves):
    if at == 14:
        return t.pass_turn(t.choose((14, 13)))
    return t.pass_turn(t.choose(moves[at])) if moves[at] else t.lose()


@impartial
def heap(at=13, *, moves):
    yield from moves[at]


def by_the_rule(moves, seats):
    @cache
    def outcome(at):
        """The winner's seat, the steps to the end, and the move."""
        if not moves[at]:
            return seats - 1, 0, None
        wins = [(outcome(to)[0] + 1) % seats == 0 for to in moves[at]]
        lengths = {to: outcome(to)[1] + 1 for to, won in zip(moves[at], wins, strict=True) if won or not any(wins)}
        move = preferred(lengths, int(any(wins)))
        return (outcome(move)[0] + 1) % seats, lengths[move], move

    return outcome


SOLVERS = {
    "retrograde": (2, "RETROGRADE", lambda moves: solve(race(moves=moves, seats=2))),
    "retrograde with a cycle": (2, "RETROGRADE", lambda moves: solve(race_with_a_cycle(moves=moves))),
    "induction": (3, "INDUCTION", lambda moves: solve(race(moves=moves, seats=3))),
    "screened": (3, "SCREENED", lambda moves: tuned(race(moves=moves, seats=3), Tuning(unscreened_edges=0))),
}


@pytest.mark.parametrize(("seats", "method", "solver"), SOLVERS.values(), ids=SOLVERS)
def test_solvers_of_graphs(seats, method, solver):
    used = set()
    for moves in map(random_moves, range(25)):
        solution, outcome = solver(moves), by_the_rule(moves, seats)
        used |= methods_of(solution)
        for at in range(14):
            assert (solution.at(at=at).remoteness, solution.at(at=at).move) == outcome(at)[1:]
    assert method in used


def test_the_search_through_a_sum():
    for moves in map(random_moves, range(25)):
        solution = solve(heap(moves=moves, at=Sum(13, 0)))
        _, steps, move = by_the_rule(moves, 2)(13)
        assert (solution.remoteness, solution.move) == (steps, Sum(move, 0))
