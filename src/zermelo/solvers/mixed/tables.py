"""Solve a large game of moves made at once in floats, one table at a time, from the last to the first.

The simplex method here is only a guide. Each table's strategies are rounded to fractions that sum to exactly 1, and
each side's best reply to the other's gives a range that holds the table's value. Those widths and the rounding add up
along the way to the error bound. A table that the floats get wrong is solved exactly instead.
"""

from typing import Any

import numpy as np
from flint import arb, fmpq

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.budget import Budget
from zermelo.graph.graph import CHANCE
from zermelo.graph.rounds import Round
from zermelo.graph.tables import AT_ONCE, Tables
from zermelo.solvers.mixed.induction import MOST_ERROR
from zermelo.solvers.mixed.opposed import table_candidates
from zermelo.support.kernel import Array, kernel
from zermelo.support.tuning import Context, Method

_GRID = 2.0**52
_TINY = 1e-13
_ROUNDING = 2.0**-52


class TableProfile:
    """Both strategies, and player 0's value at each node to within its error."""

    is_exact = has_cycles = can_stall = False
    is_opposed = True

    def __init__(self, tables: Tables, value: Array, error: Array) -> None:
        self._tables, self._value, self._error = tables, value, error

    def mixes_in(self, number: int, tree: Round) -> list[Any]:
        """The chance of each way, in each situation of a state's step."""
        tables, mixes = self._tables, []
        first, target = tables.network.first, tables.network.target
        own = range(tables.root[number - 1] + 1 if number else 1, tables.root[number] + 1)
        pending = [own[-1]]
        while pending:
            node = pending.pop()
            kind, rows, start = tables.kind[node], int(tables.rows[node]), tables.first_share[node]
            targets = target[first[node] : first[node + 1]].tolist()
            sizes = [] if kind == CHANCE else [rows] if kind < AT_ONCE else [rows, len(targets) // rows]
            for size in sizes:
                mixes.append(tuple([fmpq(*each.as_integer_ratio()) for each in tables.shares[start : start + size]]))
                start += size
            pending += [each for each in reversed(targets) if each in own]
        return mixes

    def worth(self, number: int, player: int) -> Any:
        """What a player gets from a state, as a ball."""
        node = self._tables.root[number]
        value = arb(float(self._value[node]), float(self._error[node]))
        return RATIONALS.lift(self._tables.total) - value if player else value


def solve_tables(tables: Tables, context: Context) -> TableProfile | None:
    """Best play, or None where the game has cycles or floats cannot prove the bound."""
    network = tables.network
    if not network.is_acyclic:
        return None
    context.report(f"Solving: {len(tables.root):,} positions")
    value, error = np.zeros(network.nodes), np.zeros(network.nodes)
    sizes, rows = np.diff(network.first), np.maximum(tables.rows, 1)
    work, names = np.zeros(2 * int(((rows + 1) * (sizes // rows + 1)).max())), np.zeros(sizes.max() + 1, np.int32)
    arrays = network.blocks.order, network.first, network.target, *tables[3:], value, error, work, names
    place, given = 0, -1
    while (place := _back_up(place, given, *arrays)) < network.nodes:
        _solve_exactly(tables, given := int(network.blocks.order[place]), value, context)
    if not error.max() <= MOST_ERROR:
        return None
    context.methods.add(Method.TABLES)
    return TableProfile(tables, value, error)


def _solve_exactly(tables: Tables, node: int, value: Array, context: Context) -> None:
    edges = slice(*tables.network.first[node : node + 2])
    entries = (tables.reward[edges] + value[tables.network.target[edges]]) * (1 if tables.kind[node] == AT_ONCE else -1)
    shift = 1 - fmpq(*entries.min().as_integer_ratio())
    table = [[fmpq(*each.as_integer_ratio()) + shift for each in row] for row in entries.reshape(tables.rows[node], -1)]
    *_, sides = table_candidates(table, RATIONALS, Budget(context), roughly=False)
    shares = [float(weight / sum(side)) for side in sides for weight in side]
    tables.shares[tables.first_share[node] : tables.first_share[node] + len(shares)] = shares


def _simplex(work: Any, names: Any, rows: int, columns: int, shares: Any, start: int) -> None:
    """Weights for the rows, then the columns, of the table at the start of `work`. The row's player maximises."""
    size, width = rows * columns, columns + 1
    least = most = work[0]
    for at in range(size):
        least, most = min(least, work[at]), max(most, work[at])
    costs = size + rows * width
    for row in range(rows):
        for column in range(columns):
            work[size + row * width + column] = 1 + (work[row * columns + column] - least) / max(most - least, 1e-300)
        work[size + row * width + columns] = 1.0
    for column in range(width):
        work[costs + column] = -1.0
    for at in range(rows + columns):
        names[at], shares[start + at] = at, 0.0
    for _ in range(20 * (rows + columns)):
        entering, leaving, ratio = 0, -1, 1e300
        for column in range(columns):
            if work[costs + column] < work[costs + entering]:
                entering = column
        for row in range(rows if work[costs + entering] < -_TINY / 10 else 0):
            entry = work[size + row * width + entering]
            room = abs(work[size + row * width + columns]) + 1e-16
            if entry > 1e-11 and room < ratio * entry:
                leaving = row
                ratio = room / entry
        if leaving < 0:
            break
        top = size + leaving * width
        scale, work[top + entering] = work[top + entering], 1.0
        for column in range(width):
            work[top + column] /= scale
        for row in range(rows + 1):
            if row != leaving:
                factor, work[size + row * width + entering] = work[size + row * width + entering], 0.0
                for column in range(width):
                    work[size + row * width + column] -= factor * work[top + column]
        names[leaving], names[rows + entering] = names[rows + entering], names[leaving]
    for row in range(rows):
        if names[row] >= rows:
            shares[start + names[row]] = work[size + row * width + columns]
    for column in range(columns):
        if names[rows + column] < rows:
            shares[start + names[rows + column]] = work[costs + column]


def _to_chances(shares: Any, start: int, count: int) -> None:
    """Scale weights to multiples of 2**-52 that sum to exactly 1."""
    total, largest, rest = 1e-300, start, 1.0
    for at in range(start, start + count):
        shares[at] = shares[at] if _TINY < shares[at] < 1e100 else 0.0
        total += shares[at]
        largest = at if shares[at] > shares[largest] else largest
    for at in range(start, start + count):
        shares[at] = int(shares[at] / total * _GRID) / _GRID
        rest -= shares[at]
    shares[largest] += rest


@kernel(helpers=(_simplex, _to_chances))
def _back_up(
    place: int,
    given: int,
    order: Array,
    first: Array,
    target: Array,
    kind: Array,
    heights: Array,
    reward: Array,
    first_share: Array,
    shares: Array,
    value: Array,
    error: Array,
    work: Array,
    names: Array,
) -> int:
    """Go on from a place in the order, as far as a table that floats get wrong. That of the `given` node is solved."""
    for at in range(place, len(order)):
        node = order[at]
        size, start, rows = first[node + 1] - first[node], first_share[node], heights[node]
        if not size:
            continue
        sign = -1.0 if kind[node] == 1 or kind[node] == AT_ONCE + 1 else 1.0
        inherited = scale = 0.0
        for way in range(size):
            edge = first[node] + way
            work[way] = sign * (reward[edge] + value[target[edge]])
            inherited = max(inherited, error[target[edge]])
            scale = max(scale, abs(reward[edge]) + abs(value[target[edge]]))
        columns = size // rows
        low, high = 1e300, -1e300
        if kind[node] == CHANCE:
            low = 0.0
            for way in range(size):
                low += shares[start + way] * work[way]
            high = low
        elif kind[node] < AT_ONCE:
            best = 0
            for way in range(size):
                best = way if work[way] > work[best] else best
            shares[start + best], low, high = 1.0, work[best], work[best]
        else:
            if node != given:
                _simplex(work, names, rows, columns, shares, start)
            _to_chances(shares, start, rows)
            _to_chances(shares, start + rows, columns)
            for column in range(columns):
                total = 0.0
                for row in range(rows):
                    total += shares[start + row] * work[row * columns + column]
                low = min(low, total)
            for row in range(rows):
                total = 0.0
                for column in range(columns):
                    total += shares[start + rows + column] * work[row * columns + column]
                high = max(high, total)
            if node != given and high - low > 10 * _TINY * max(scale, 1.0):
                return at
        value[node] = sign * (low + high) / 2
        error[node] = (inherited + abs(high - low) + (rows + columns + 4) * _ROUNDING * scale) * (1 + 1e-12)
    return len(order)
