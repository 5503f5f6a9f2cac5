"""Exact expected payoffs over the first so many steps of a small game in which nobody decides and the seats stay.

The chance of each position is carried forward as integers over one denominator, so a step costs one product of a vector
and a matrix, and the graph needs no copy of each position for each step.
"""

from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpz_mat

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.graph.graph import END, Graph


def payoffs_within(graph: Graph, steps: int) -> list[Fraction]:
    """Each seat's expected payoff from the first position."""
    size = len(graph.root)
    matrix, scale = _one_step(graph).numer_denom()
    state = fmpz_mat(1, size + graph.players)
    state[0, 0] = 1
    for _ in range(steps):
        state *= matrix
    return [Fraction(int(total), int(scale) ** steps) for total in state.entries()[size:]]


def _one_step(graph: Graph) -> fmpq_mat:
    """Takes the chance of each position, followed by each seat's payoff so far, to the same a step later."""
    size, number_of = len(graph.root), {node: number for number, node in enumerate(graph.root.tolist())}
    lift, matrix = RATIONALS.lift, fmpq_mat(size + graph.players, size + graph.players)
    labels = [(lift(weight), [*map(lift, effect.payoffs)]) for weight, effect in graph.labels]
    for root, row in number_of.items():
        pending = [(root, fmpq(1))]
        while pending:
            node, before = pending.pop()
            for edge in graph.edges(node):
                (weight, payoffs), target = labels[graph.label[edge]], int(graph.network.target[edge])
                chance = before * weight
                for seat, payoff in enumerate(payoffs):
                    matrix[row, size + seat] += chance * payoff
                if target in number_of:
                    matrix[row, number_of[target]] += chance
                elif target != END:
                    pending.append((target, chance))
    for total in range(size, size + graph.players):
        matrix[total, total] = 1
    return matrix
