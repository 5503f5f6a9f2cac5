"""Exact values over any field, found on demand and kept.

A question solves only the states that it can reach, one strongly connected block at a time, last first: a backup for a
state on no cycle, a linear solve for a block with nothing to decide, and strategy iteration for any other.
"""

import math
from collections.abc import Iterable
from itertools import compress, pairwise
from typing import Any

import numpy as np
from flint import fmpq

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic, Element
from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows
from zermelo.graph.network import Network
from zermelo.solvers.exact.long_values import LONG_BITS, LongValues
from zermelo.solvers.improve import Block, best_values
from zermelo.solvers.problem import Problem
from zermelo.support.kernel import Array
from zermelo.support.tuning import Method

Move = tuple[Element, Element, int]  # an edge's weight and reward, and the state that it leads to


class ExactValues:
    """The values of a problem. Infinite ones may arise only where nobody decides."""

    def __init__(self, problem: Problem, arithmetic: Arithmetic, budget: Budget) -> None:
        budget.context.methods.add(Method.BLOCKS)
        graph, lift = problem.graph, arithmetic.lift
        self.problem, self.arithmetic, self.budget = problem, arithmetic, budget
        self._seats = problem.seats
        self._first, self._target = graph.network.first.data, graph.network.target.data
        self._label, self._chooser = graph.label.data, graph.chooser.data
        self._allowed = None if problem.allowed is None else problem.allowed.data
        self._choice = None if problem.choice is None else problem.choice.data
        weights = [lift(weight) for weight, _ in graph.labels]
        rewards = [[lift(reward) for reward in own] for own in problem.rewards]
        self._effects = [  # for each seat and label, the weight, the reward and the viewer's next seat
            list(zip(weights, own, ((seat - graph.turn.astype(int)) % self._seats).tolist(), strict=True))
            for seat, own in enumerate(rewards)
        ]
        self._carried = [([list(map(lift, row)) for row in factors], values) for factors, values in problem.carried]
        self._zero = lift(0)
        is_fixed = problem.seats == 2 and problem.choice is not None and not problem.carried
        self._seats_cancel = is_fixed and arithmetic is RATIONALS and rewards[0] == [-x for x in rewards[1]]
        self._known: dict[int, Any] = {}
        self._has_infinities = False
        self._long = LongValues(problem, self._known)

    def at(self, node: int, seat: int) -> Any:
        """The value at a node for the viewer in `seat`."""
        state = node * self._seats + seat
        if state not in self._known and not self._is_mirrored(state):
            self._search(state)
        return self._known[state]

    def _is_mirrored(self, state: int) -> bool:
        """Fill in a state's value as minus the other seat's, if that is known and the budget is not counted."""
        known = self._known
        if not (self._seats_cancel and state ^ 1 in known) or self.budget.is_counted or self._long.is_in_use:
            return False
        known[state] = -known[state ^ 1]
        return True

    def best_edges(self) -> Array:
        """A mask of the edges that are best for their chooser, and of those of chance."""
        graph, best = self.problem.graph, self.problem.edge_mask().copy()
        options = np.bincount(graph.network.source[best], minlength=graph.network.nodes)
        for node in np.flatnonzero(graph.decides & (options > 1))[::-1].tolist():
            value, state = self.at(node, 0), node * self._seats
            for edge, (_, reward, following) in zip(self._edges(node), self._moves(state), strict=True):
                onward = self.at(*divmod(following, self._seats))
                best[edge] = reward + onward == value if reward else onward is value or onward == value
        return best

    def _edges(self, node: int) -> Any:
        if self._choice is not None and self._chooser[node] >= 0:
            return (self._choice[node],)
        edges, allowed = range(self._first[node], self._first[node + 1]), self._allowed
        return edges if allowed is None else [edge for edge in edges if allowed[edge]]

    def _moves(self, state: int) -> list[Move]:
        seats = self._seats
        node, seat = divmod(state, seats)
        moves, effects, labels, targets = [], self._effects[seat], self._label, self._target
        for edge in self._edges(node):
            label, target = labels[edge], targets[edge]
            weight, reward, next_seat = effects[label]
            for factors, values in self._carried:
                # Where the carried value is infinite, this one is too, through its own rewards.
                if factors[seat][label] and type(carried := values.at(target, next_seat)) is not float:
                    reward = reward + factors[seat][label] * carried
            moves.append((weight, reward, target * seats + next_seat))
        return moves

    def _moves_past_choice(self, state: int) -> list[Move]:
        """A state's moves; but a fixed choice that only leads to a chance node has that node's, to spare an unknown."""
        moves = self._moves(state)
        if self._chooser[state // self._seats] >= 0:
            [(_, reward, following)] = moves
            if not reward and self._chooser[following // self._seats] < 0 and following not in self._known:
                return self._moves(following)
        return moves

    def _side(self, state: int) -> int:
        node, seat = divmod(state, self._seats)
        chooser = self._chooser[node] if self._choice is None else -1
        return 0 if chooser < 0 else -1 if self.problem.opposed and chooser != seat else 1

    def _search(self, start: int) -> None:
        """Tarjan's algorithm without recursion, solving each block as it is closed."""
        known = self._known
        skips = self._choice is not None and not self.budget.is_counted and not self._long.is_in_use
        moves_of = self._moves_past_choice if skips else self._moves
        place = {start: 0}  # of each unsolved state in `waiting`
        waiting = [(start, moves_of(start))]
        path = [[0, 0, iter(waiting[0][1])]]  # a state's place, the lowest place it leads back to, its other moves
        while path:
            top: Any = path[-1]
            for _, _, state in top[2]:
                if state in place:
                    top[1] = min(top[1], place[state])
                elif state not in known and not self._is_mirrored(state):
                    place[state] = len(waiting)
                    waiting.append((state, moves_of(state)))
                    path.append([place[state], place[state], iter(waiting[-1][1])])
                    break
            else:
                path.pop()
                if top[1] < top[0]:
                    path[-1][1] = min(path[-1][1], top[1])  # type: ignore[call-overload]
                    continue
                block = waiting[top[0] :]
                del waiting[top[0] :]
                for (state, _), value in zip(block, self._solve(block), strict=True):
                    known[state] = value
                    del place[state]
                    if self._seats == 2 and self.problem.opposed:
                        known[state ^ 1] = -value
                if self._long.is_in_use or (type(value) is fmpq and value.height_bits() > LONG_BITS):
                    if skips:  # long values are let go by a count of their edges, so none may be skipped
                        self._long.is_in_use = True
                        return None if start in known else self._search(start)
                    self._long.settle([(state, [move[2] for move in moves]) for state, moves in block])
                if not len(known) & 1022:
                    self.budget.context.report(f"Solving exactly: {len(known):,} values")

    def _solve(self, block: list[tuple[int, list[Move]]]) -> list[Any]:
        state, moves = block[0]
        if len(block) == 1 and not self._has_infinities and all(move[2] != state for move in moves):
            return [self._backup(state, moves)]
        index = {state: place for place, (state, _) in enumerate(block)}
        known = self._known
        outside = [known[state] for _, moves in block for _, _, state in moves if state not in index]
        if self._has_infinities and (infinite := [value for value in outside if type(value) is float]):
            return [sum(infinite)] * len(block)
        if self._choice is None and any(len(moves) > 1 and self._side(state) for state, moves in block):
            return self._iterate(block, index)
        if not outside:
            return [self._for_ever([reward for _, moves in block for _, reward, _ in moves])] * len(block)
        rows: Rows = []
        constants = []
        for _, moves in block:
            row, constant = self._equation(moves, index)
            rows.append(row)
            constants.append(constant)
            if self.budget.is_counted:
                self.budget.spend(4 + len(moves) * self.arithmetic.cost(constant))
        if len(block) == 1 and rows[0]:
            return [constants[0] / (1 - rows[0][0])]
        return self.arithmetic.solve(rows, constants, self.budget)

    def _equation(self, moves: Iterable[Move], index: dict[int, int]) -> tuple[dict[int, Element], Element]:
        """The mean over some moves, as a weight for each unknown and a constant. `index` numbers the unknown states."""
        row: dict[int, Element] = {}
        constant, known = self._zero, self._known
        for weight, reward, state in moves:
            if (column := index.get(state)) is not None:
                row[column] = row[column] + weight if column in row else weight
            else:
                reward = reward + known[state] if reward else known[state]
            if reward:
                constant = constant + weight * reward
        return row, constant

    def _backup(self, state: int, moves: list[Move]) -> Element:
        known = self._known
        if moves and (side := self._side(state)):
            outcomes = [reward + known[following] if reward else known[following] for _, reward, following in moves]
            value = max(outcomes) if side > 0 else min(outcomes)
        else:
            value = self._zero
            for weight, reward, following in moves:
                if outcome := reward + known[following] if reward else known[following]:
                    value = value + weight * outcome
        if self.budget.is_counted:
            self.budget.spend(4 + len(moves) * self.arithmetic.cost(value))
        return value

    def _for_ever(self, rewards: list[Element]) -> Any:
        """The total in a block that play never leaves."""
        signs = {1 if reward > 0 else -1 for reward in rewards if reward}
        self._has_infinities |= bool(signs)
        return sum(sign * math.inf for sign in signs) if signs else self._zero

    def _iterate(self, states: list[tuple[int, list[Move]]], index: dict[int, int]) -> list[Element]:
        size = len(states)
        moves = [move for _, own in states for move in own]
        first = np.cumsum([0, *(len(own) for _, own in states), 0], dtype=np.int32)
        network = Network(first, np.array([index.get(state, size) for _, _, state in moves], np.int32))
        weight = _objects([weight for weight, _, _ in moves])
        gain = _objects([reward if state in index else reward + self._known[state] for _, reward, state in moves])
        side = np.array([*(self._side(state) for state, _ in states), 0], np.int8)
        spans = list(pairwise(first[:-1].tolist()))  # of each state's moves among `moves`

        def evaluate(played: Array) -> Array:
            is_played = played.tolist()
            equations = [self._equation(compress(moves[a:b], is_played[a:b]), index) for a, b in spans]
            rows, constants = map(list, zip(*equations, strict=True))
            values = self.arithmetic.solve(rows, constants, self.budget)
            self.budget.spend(500 + len(moves) * (2 + self.arithmetic.cost(values[0])))
            return _objects([*values, self._zero])

        return list(best_values(Block(network, side, weight, gain, self.problem.must_finish), evaluate)[:-1])


def _objects(elements: list[Element]) -> Array:
    return np.fromiter(elements, object, len(elements))
