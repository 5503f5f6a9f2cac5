"""Exact pivoting on sparse rows, over any ordered field."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from flint import fmpq, fmpq_mat

from zermelo.algebra.arithmetic import Arithmetic, Element
from zermelo.algebra.budget import Budget

Row = dict[int, Element]  # by variable, without zeros
RIGHT = -1  # in place of a variable: the right-hand side


def subtract(row: Row, factor: Element, other: Row) -> None:
    """Take a multiple of another row from a row."""
    for column, entry in other.items():
        if column not in row:
            row[column] = -(factor * entry)
        elif rest := row[column] - factor * entry:
            row[column] = rest
        else:
            del row[column]


class Tableau:
    """Equations in variables that are at least 0. Each row has its `basis` variable to itself, with coefficient 1.

    The rows in `costs` are kept up with the others, and hold no basic variable.
    """

    def __init__(self, rows: list[Row], basis: list[int], arithmetic: Arithmetic, budget: Budget) -> None:
        self.rows, self.basis, self.arithmetic, self.budget = rows, basis, arithmetic, budget
        self.costs: list[Row] = []
        self.zero = arithmetic.lift(0)

    def copy(self) -> Tableau:
        """One with the same rows, to pivot apart from this."""
        return Tableau([dict(row) for row in self.rows], list(self.basis), self.arithmetic, self.budget)

    def values(self, count: int) -> list[Element]:
        """The first variables, with all outside the basis at 0."""
        basic = {variable: row.get(RIGHT, self.zero) for variable, row in zip(self.basis, self.rows, strict=True)}
        return [basic.get(variable, self.zero) for variable in range(count)]

    def pivot(self, index: int, column: int) -> int:
        """Bring a variable into the basis at a row, and return the one that leaves."""
        scale = self.rows[index][column]
        own = self.rows[index] = {variable: entry / scale for variable, entry in self.rows[index].items()}
        touched = [row for row in (*self.rows, *self.costs) if column in row and row is not own]
        cost = max(self.arithmetic.cost(scale), self.arithmetic.cost(own.get(RIGHT, scale)))
        self.budget.spend(len(self.rows) / 10 + len(own) * (1 + len(touched)) * cost / 2)
        for row in touched:
            subtract(row, row[column], own)
        left, self.basis[index] = self.basis[index], column
        return left

    def leaving(self, column: int, order: Iterable[int]) -> int | None:
        """The row that first stops a variable from rising. Ties go by the columns in `order`, so no basis recurs."""
        rows = self.rows
        tied = [index for index, row in enumerate(rows) if column in row and row[column] > 0]
        for key in (RIGHT, *order):
            if len(tied) <= 1:
                break
            if any(key in rows[index] for index in tied):
                ratios = [rows[index].get(key, self.zero) / rows[index][column] for index in tied]
                least = min(ratios)
                tied = [index for index, ratio in zip(tied, ratios, strict=True) if ratio == least]
        return tied[0] if tied else None

    def maximise(self, wanted: Sequence[int] = ()) -> None:
        """Pivot until no entry of the one cost row is negative, starting as near to the `wanted` basis as can be."""
        self._move_to(wanted)
        self._make_feasible()
        order, (costs,) = list(self.basis), self.costs
        while rising := [column for column, cost in costs.items() if column != RIGHT and cost < 0]:
            column = min(rising, key=costs.__getitem__)
            index = self.leaving(column, order)
            assert index is not None, "a game's program is bounded"
            self.pivot(index, column)

    def _move_to(self, wanted: Sequence[int]) -> None:
        kept = set(wanted)
        for column in sorted(kept.difference(self.basis)):
            free = [index for index, row in enumerate(self.rows) if column in row and self.basis[index] not in kept]
            if free:
                self.pivot(min(free, key=lambda index: len(self.rows[index])), column)

    def _make_feasible(self) -> None:
        """The dual simplex method by Bland's rule, on costs that are raised to suit it."""
        rows = self.rows
        if not any(RIGHT in row and row[RIGHT] < 0 for row in rows):
            return
        costs = {column: cost for column, cost in self.costs[0].items() if cost > 0}
        self.costs.append(costs)
        while short := [index for index, row in enumerate(rows) if RIGHT in row and row[RIGHT] < 0]:
            row = rows[index := min(short, key=self.basis.__getitem__)]
            falling = [column for column, entry in row.items() if column != RIGHT and entry < 0]
            self.pivot(index, min((costs.get(column, self.zero) / -row[column], column) for column in falling)[1])
        self.costs.pop()


def solve_sparse(rows: list[Row], arithmetic: Arithmetic, budget: Budget) -> Row | None:
    """The one solution of a square system of fractions, without its zeros, or None. The rows are used up.

    The shortest row goes first, on its rarest unknown, which keeps a game's basis nearly as sparse as it starts.
    """
    users: dict[int, set[int]] = {}
    for index, row in enumerate(rows):
        for column in row:
            users.setdefault(column, set()).add(index)
    queue = sorted((len(row), index) for index, row in enumerate(rows))
    left, done = set(range(len(rows))), []
    found: Row | None = {}
    while queue:
        length, index = heappop(queue)
        own = rows[index]
        if index not in left or length != len(own):
            continue
        if length > budget.context.tuning.dense_row_entries and 3 * length > len(left):
            found = _solve_dense([rows[each] for each in left], arithmetic, budget)
            break
        pivot = min(own.keys() - {RIGHT}, key=lambda column: len(users[column]), default=None)
        if pivot is None:
            return None
        left.remove(index)
        done.append((pivot, own))
        for column in own:
            users[column].discard(index)
        for user in list(users[pivot]):
            row = rows[user]
            subtract(row, factor := row[pivot] / own[pivot], own)
            for column in own:
                (users[column].add if column in row else users[column].discard)(user)
            heappush(queue, (len(row), user))
            budget.spend(len(own) * arithmetic.cost(factor) / 2)
    if found is not None:
        for pivot, row in reversed(done):
            rest = sum((entry * found[column] for column, entry in row.items() if column in found), fmpq(0))
            if value := (row.get(RIGHT, 0) - rest) / row[pivot]:
                found[pivot] = value
    return found


def _solve_dense(rows: list[Row], arithmetic: Arithmetic, budget: Budget) -> Row | None:
    columns = sorted({column for row in rows for column in row} - {RIGHT})
    if (size := len(rows)) != len(columns):
        return None
    budget.spend(size**3 * max(map(arithmetic.cost, rows[0].values())) / 20)
    matrix = fmpq_mat(size, size, [row.get(column, 0) for row in rows for column in columns])
    try:
        solved = matrix.solve(fmpq_mat(size, 1, [row.get(RIGHT, 0) for row in rows]))
    except ZeroDivisionError:
        return None
    return {column: value for column, value in zip(columns, solved.entries(), strict=True) if value}
