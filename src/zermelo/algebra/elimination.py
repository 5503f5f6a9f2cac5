"""Sparse Gaussian elimination over any field, cheapest unknown first.

The systems are those of chains that end, so every pivot is positive and no row is ever exchanged.
"""

import heapq
from collections.abc import Callable
from typing import Any

from zermelo.algebra.budget import Budget

Rows = list[dict[int, Any]]


class Elimination:
    """The system `x[i] = constants[i] + sum(weight * x[j] for j, weight in rows[i].items())`, partly eliminated."""

    def __init__(self, rows: Rows, constants: list[Any], cost: Callable[[Any], float], budget: Budget) -> None:
        self.rows = [dict(row) for row in rows]
        self.constants = list(constants)
        self.cost, self.budget, self._is_counted = cost, budget, budget.is_counted
        self.users: list[set[int]] = [set() for _ in rows]
        for index, row in enumerate(rows):
            for column in row:
                self.users[column].add(index)
        self.eliminated: dict[int, None] = {}

    def remaining(self) -> list[int]:
        """The unknowns that are left."""
        return [index for index in range(len(self.rows)) if index not in self.eliminated]

    def run(self, most_fill: float = float("inf")) -> None:
        """Eliminate unknowns for as long as one can go that adds at most `most_fill` entries."""
        queue = [(fill, index) for index in self.remaining() if (fill := self._fill(index)) <= most_fill]
        heapq.heapify(queue)
        while queue:
            fill, index = heapq.heappop(queue)
            if index in self.eliminated or fill != self._fill(index):
                continue
            for neighbour in self._eliminate(index):
                if (fill := self._fill(neighbour)) <= most_fill:
                    heapq.heappush(queue, (fill, neighbour))

    def finish(self, known: dict[int, Any]) -> list[Any]:
        """Every unknown, given those that are left."""
        for index in reversed(self.eliminated):
            value = self.constants[index]
            for column, weight in self.rows[index].items():
                value = value + weight * known[column]
            known[index] = value
            if self._is_counted:
                self.budget.spend((1 + len(self.rows[index])) * self.cost(value))
        return [known[index] for index in range(len(self.rows))]

    def _fill(self, index: int) -> int:
        row = self.rows[index]
        own = 2 if index in row else 1
        return (len(row) - own) * (len(self.users[index]) - own) - 1

    def _eliminate(self, index: int) -> set[int]:
        row, users, constants = self.rows[index], self.users[index], self.constants
        if index in row:
            leaving = 1 - row.pop(index)
            users.remove(index)
            constants[index] = constants[index] / leaving
            for column in row:
                row[column] = row[column] / leaving
        for column in row:
            self.users[column].remove(index)
        for user in users:
            into = self.rows[user]
            factor = into.pop(index)
            if constants[index]:
                constants[user] = constants[user] + factor * constants[index]
            for column, weight in row.items():
                if column in into:
                    into[column] = into[column] + factor * weight
                else:
                    into[column] = factor * weight
                    self.users[column].add(user)
            if self._is_counted:
                self.budget.spend(5 + len(row) * self.cost(factor) + self.cost(constants[user]))
        self.eliminated[index] = None
        return users | row.keys()


def eliminate(rows: Rows, constants: list[Any], cost: Callable[[Any], float], budget: Budget) -> list[Any]:
    """Solve a system by elimination alone."""
    system = Elimination(rows, constants, cost, budget)
    system.run()
    return system.finish({})
