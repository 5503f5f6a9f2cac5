"""The long-run share of steps at each state of a chain that never ends.

Play comes to one of the closed classes. Within one, a state's share is in proportion to its visits between two returns
to a home state, which holds for periodic classes too. Each of those is one linear system, and so is the chance of
coming to each class.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from flint import arb, fmpq

from zermelo.algebra.elimination import Rows
from zermelo.graph.network import Network
from zermelo.solvers.bounded.approximate import Factors, Unproven
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context

# Gives the one x with `x[i] = constants[i] + sum(weight * x[j] for j, weight in rows[i].items())`.
Solve = Callable[[Rows, list[Any]], list[Any]]


def shares(chain: Rows, zero: Any, solve: Solve, pick_home: Callable[[Rows], int] = lambda _: 0) -> dict[int, Any]:
    """The share of each state that has one, starting from state 0, which nothing leads back to."""
    first = np.cumsum([0, *map(len, chain)], dtype=np.int32)
    network = Network(first, np.array([state for row in chain for state in row], np.int32))
    blocks = network.blocks_of(network.every_edge())
    block = blocks.numbers()
    is_open = np.zeros(len(blocks.bounds) - 1, np.bool_)
    is_open[block[network.source[block[network.source] != block[network.target]]]] = True
    classes = [
        blocks.order[blocks.bounds[each] : blocks.bounds[each + 1]].tolist() for each in np.flatnonzero(~is_open)
    ]
    chances = {int(block[classes[0][0]]): zero + 1}
    if len(classes) > 1:
        passing, chances = np.flatnonzero(is_open[block]).tolist(), {}
        visits = solve(_inflows(chain, passing), [zero + int(state == 0) for state in passing])
        for state, count in zip(passing, visits, strict=True):
            for target, chance in chain[state].items():
                chances[int(block[target])] = chances.get(int(block[target]), zero) + count * chance
    found = {}
    for states in classes:
        home = states.pop(pick_home(_inflows(chain, states)))
        visits = solve(_inflows(chain, states), [chain[home].get(state, zero) for state in states]) if states else []
        found[home] = chances[int(block[home])] / sum(visits, zero + 1)
        found.update((state, count * found[home]) for state, count in zip(states, visits, strict=True))
    return found


def _inflows(chain: Rows, states: list[int]) -> Rows:
    """For each of some states, the chance of coming to it from each of them."""
    index = {state: place for place, state in enumerate(states)}
    rows: Rows = [{} for _ in states]
    for place, state in enumerate(states):
        for target, chance in chain[state].items():
            if target in index:
                rows[index[target]][place] = chance
    return rows


def busiest(rows: Rows, context: Context) -> int:
    """A state that is visited often. Counting from a rare one would make the visits too large for floats."""
    return int(_float_solver(rows, 1 - 1e-9, context)(np.ones(len(rows))).argmax())


def solve_in_balls(rows: Rows, constants: list[fmpq], context: Context) -> list[arb]:
    """Balls that hold the solution: x is within w of it if `w >= |residual of x| + rows @ w`, as is checked exactly."""
    solve, middle = _float_solver(rows, 1.0, context), [fmpq()] * len(rows)
    residual = constants
    for _ in range(3):
        middle = [old + more for old, more in zip(middle, _exactly(solve(np.array(residual, float))), strict=True)]
        residual = [constant - lost for constant, lost in zip(constants, _outflow(rows, middle), strict=True)]
    sizes = abs(np.array(residual, float))
    radius = _exactly(solve(2 * sizes + sizes.max() + 1e-200))
    if any(lost < abs(each) for lost, each in zip(_outflow(rows, radius), residual, strict=True)):
        raise Unproven
    return [arb(each) + arb(0, arb(error).upper()) for each, error in zip(middle, radius, strict=True)]


def _outflow(rows: Rows, vector: list[fmpq]) -> list[fmpq]:
    return [own - sum(weight * vector[j] for j, weight in row.items()) for own, row in zip(vector, rows, strict=True)]


def _exactly(vector: Array) -> list[fmpq]:
    if not np.isfinite(vector).all():
        raise Unproven
    return [fmpq(*each.as_integer_ratio()) for each in vector.tolist()]


def _float_solver(rows: Rows, discount: float, context: Context) -> Callable[[Array], Array]:
    size, each = len(rows), np.arange(len(rows))
    owners = np.append(np.repeat(each, [len(row) for row in rows]), each)
    columns = np.array([*(column for row in rows for column in row), *each])
    entries = np.append([-discount * float(weight) for row in rows for weight in row.values()], np.ones(size))
    try:
        return Factors(context).of(size, owners, columns, entries)
    except (RuntimeError, np.linalg.LinAlgError):
        raise Unproven from None
