"""Games of one or two players with results and no chance, solved in time linear in the edges.

A grade is 1 for a win, 0 for a draw and -1 for a loss, to seat 0. Endless play is a draw between two, and a loss alone.
"""

from typing import Any

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.graph.graph import END, Graph
from zermelo.solvers.problem import Problem
from zermelo.solvers.ties import break_ties, hurry, step_lengths
from zermelo.support.kernel import Array, kernel

GRADES = {"win": 1, "draw": 0, "lose": -1}


class GradedValues:
    """Payoffs read from grades, counted from the base payoff."""

    def __init__(self, graph: Graph, grade: Array, arithmetic: Arithmetic) -> None:
        self.grade = grade
        self._zero = arithmetic.lift(0)
        self.payoffs = [arithmetic.lift(each + (graph.players == 1)) / 2 for each in (0, 1, -1)]  # by grade

    def at(self, node: int, seat: int) -> Any:
        """The value at a node for the viewer in `seat`."""
        return self._zero if node == END else self.payoffs[-self.grade[node] if seat else self.grade[node]]


def retrograde(problem: Problem, arithmetic: Arithmetic) -> tuple[GradedValues, Array, Array]:
    """The values, each node's edge and the mask of best edges. The winner hurries and the loser stalls."""
    graph, network = problem.graph, problem.graph.network
    ending = np.array([GRADES[effect.results[0]] if effect.ends else 0 for _, effect in graph.labels], np.int8)
    sign = np.where(graph.turn, -1, 1).astype(np.int8)
    if network.is_acyclic:
        shape = network.acyclic_order, network.first, network.target, graph.label, graph.chooser
        grade, choice, best = _back_up(*shape, ending, sign, step_lengths(graph))
        return GradedValues(graph, grade, arithmetic), choice, best
    grade = _grades_with_cycles(problem, ending)
    best = ending[graph.label] + sign[graph.label] * grade[network.target] == grade[network.source]
    outlook = np.where(graph.chooser == 1, -grade, grade)
    timely = hurry(graph, best, outlook > 0, outlook < 0)
    choice = break_ties(graph, timely, outlook if problem.opposed else None)
    return GradedValues(graph, grade, arithmetic), choice, best


def _grades_with_cycles(problem: Problem, ending: Array) -> Array:
    arena, nodes = problem.arena(folded=False), problem.graph.network.nodes
    result = np.concatenate([ending, -ending])[arena.label]

    def can_force(goals: Array, side: int) -> Array:
        return arena.network.attract(arena.allowed, goals, arena.side == -side)[0][:nodes]

    wins = can_force(result > 0, 1)
    if problem.opposed:
        return wins.astype(np.int8) - can_force(result < 0, -1)
    grade = wins.astype(np.int8) - ~can_force((result >= 0) & (arena.network.target == END), 1)
    grade[END] = 0
    return grade


@kernel()
def _back_up(
    order: Array, first: Array, target: Array, label: Array, chooser: Array, ending: Array, sign: Array, length: Array
) -> tuple[Array, Array, Array]:
    # A score is the grade times `far`, less the steps to a win or plus the steps to a loss: one read for each edge.
    far = 1 << 30
    score = np.zeros(len(chooser), np.int32)
    grade = np.zeros(len(chooser), np.int8)
    choice = np.full(len(chooser), -1, np.int32)
    best = np.zeros(len(target), np.bool_)
    for place in range(len(chooser)):
        node = order[place] if len(order) else len(chooser) - 1 - place
        side, top, top_grade, since = -1 if chooser[node] == 1 else 1, -2 * far, -2, first[node]
        for edge in range(first[node], first[node + 1]):
            kind = label[edge]
            outcome = side * (ending[kind] * far + sign[kind] * int(score[target[edge]]))
            outcome_grade = (outcome > 0) - (outcome < 0)
            outcome -= outcome_grade * length[kind]
            if outcome_grade > top_grade:
                top_grade, since = outcome_grade, edge
            best[edge] = outcome_grade == top_grade
            if outcome > top:
                top, choice[node] = outcome, edge
        for edge in range(first[node], since):
            best[edge] = False
        if choice[node] >= 0:
            score[node], grade[node] = side * top, side * top_grade
    return grade, choice, best
