"""Tell apart options whose values are too small, or too near certainty, for an absolute bound to do it.

A sum of terms of one sign loses no digits, so its error is relative to its own size. The problem is therefore solved
again on the options that are left, as each such sum that it can be written as: the chance of what the chooser wants,
and that of what they do not. An option that either one proves worse is struck out. It costs two more solves, and is
done only where such options are still tied.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zermelo.solvers.bounded import proof
from zermelo.solvers.bounded.approximate import FINEST, Unproven, approximate, rounded
from zermelo.solvers.bounded.values import BoundedValues, not_worse
from zermelo.solvers.play import Play
from zermelo.solvers.problem import Problem
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

SMALL = 1e-3  # above this, options that an absolute bound leaves tied agree to 1e-10 of their value
_TIED, _NEAR = 1e-13, 1e-11


def tell_apart(problem: Problem, play: Play, tied: Array, context: Context) -> bool:
    """Mend a bounded play's moves, and return whether they are now best to within a relative bound."""
    assert isinstance(play.values, BoundedValues)
    graph, network = problem.graph, problem.graph.network
    sums, middle = _one_signed(problem), play.values.middle[: network.nodes][tied]
    zeros = [zero for zero, _ in sums] or [0.0]
    small = SMALL * max(1, *map(abs, zeros))  # payoffs may have a large common part
    if not any((abs(middle - zero) < small).any() for zero in zeros):
        return True
    if not sums or (graph.can_stall and network.end_components(play.best, graph.decides)[0].any()):
        return False
    try:
        found = [_solved(each.restricted(play.best), context) for _, each in sums]
    except Unproven:
        return False
    kept = np.logical_and.reduce([edges for each in found for edges in each.not_worse])
    values = np.array([abs(values) for each in found for values in each.values])
    choices = np.array([choice for each in found for choice in each.choices])
    # The smallest of the sums has the most digits.
    choice = np.take_along_axis(choices, values.argmin(0)[None], 0)[0]
    is_small = tied & (values.min(0) < small) & (choice >= 0)
    play.choice = np.where(is_small, choice, play.choice)
    play.best = play.best & (kept | ~is_small[network.source])
    play.best[play.choice[is_small]] = True
    return True


class _Solved(NamedTuple):
    """For each copy of the graph."""

    values: Array
    choices: Array
    not_worse: Array


def _one_signed(problem: Problem) -> list[tuple[float, Problem]]:
    """The problem as totals of one sign, each after the value of the problem itself at which it is 0."""
    rewards = problem.rewards
    ends = [effect.ends for _, effect in problem.graph.labels]
    if not any(reward and not end for row in rewards for reward, end in zip(row, ends, strict=True)):
        # Play surely ends, so taking the same amount off every ending changes no move.
        paid = [reward for row in rewards for reward, end in zip(row, ends, strict=True) if end]
        shifted = [
            (float(zero), [[reward - zero * end for reward, end in zip(row, ends, strict=True)] for row in rewards])
            for zero in {min(paid, default=0), max(paid, default=0)}
        ]
        return [(zero, replace(problem, rewards=rows)) for zero, rows in sorted(shifted, key=lambda pair: pair[0])]
    signs = {reward > 0 for row in rewards for reward in row if reward}
    return [(0.0, problem)] if len(signs) == 1 else []


def _solved(problem: Problem, context: Context) -> _Solved:
    arena, nodes, edges = problem.arena(folded=False), problem.graph.network.nodes, problem.graph.network.edges
    network = arena.network
    blocks = network.blocks if network.is_acyclic else network.blocks_of(arena.allowed)
    floats = replace(rounded(arena, blocks, problem.must_finish, context), least=FINEST)
    value = approximate(floats)
    advantage = proof.advantages(floats, value, np.full(network.nodes, -1, np.int32))
    choice = network.first_edge(proof.nearly_best(floats, value, advantage, _TIED, FINEST))
    if ((choice < 0) & network.any_edge(arena.allowed)).any():
        raise Unproven
    error = proof.errors(floats, value, choice, _NEAR)
    if (error > proof.ERROR_BOUND / 2 * np.maximum(FINEST, abs(value))).any():
        raise Unproven
    kept = not_worse(network.first, network.target, arena.allowed, advantage, error)
    own = np.where(choice < 0, -1, choice % edges).astype(np.int32)
    return _Solved(value.reshape(-1, nodes), own.reshape(-1, nodes), kept.reshape(-1, edges))
