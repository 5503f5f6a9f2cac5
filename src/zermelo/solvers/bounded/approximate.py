"""Approximate values in floats. Nothing here is trusted: `proof` bounds the error of whatever comes out.

Blocks are taken last first. Each gets Gauss-Seidel sweeps while they converge quickly, and otherwise strategy iteration
with a direct solve.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from zermelo.graph.network import Blocks, Network
from zermelo.solvers.bounded.sweeps import sweep
from zermelo.solvers.improve import Block, best_values
from zermelo.solvers.problem import Arena
from zermelo.support.kernel import Array
from zermelo.support.tuning import Context, Method

_REFINEMENTS = 5
FINEST = 1e-260  # as `least`, it leaves room for rounding above the numbers that underflow


class Unproven(Exception):
    """Floats could not reach an answer with a proof."""


class Factors:
    """Keeps the last factorisation, since a proof solves the same chain as the values did."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.slow_blocks: tuple[Blocks | None, list[int]] = None, []  # those that sweeps were last too slow for
        self._matrix: tuple[Array, ...] = ()
        self._solve: Callable[[Array], Array] = np.asarray

    def of(self, size: int, rows: Array, columns: Array, entries: Array) -> Callable[[Array], Array]:
        """A function that solves the system with these entries, which add up where they repeat."""
        if size <= self.context.tuning.dense_states:
            matrix = np.zeros((size, size))
            np.add.at(matrix, (rows, columns), entries)
            return np.linalg.inv(matrix).dot
        if not self._matrix or not all(map(np.array_equal, self._matrix, (rows, columns, entries))):
            from scipy.sparse import coo_array

            from zermelo.algebra.factor import factorise

            self.context.methods.add(Method.SPARSE)
            self._solve = factorise(coo_array((entries, (rows, columns)), (size, size)), self.context.tuning)
            self._matrix = rows, columns, entries
        return self._solve


@dataclass(eq=False, repr=False)
class FloatArena:
    """An arena with its numbers rounded, and a `bonus` added at each state."""

    network: Network
    blocks: Blocks
    label: Array
    side: Array
    allowed: Array
    weight: Array
    reward: Array
    sign: Array
    bonus: Array
    context: Context
    must_finish: bool
    factors: Factors
    least: float = 1.0  # errors are relative to values of at least this size

    @property
    def arrays(self) -> tuple[Array, ...]:
        """What the kernels take, in their order."""
        shape = self.network.first, self.network.target, self.label, self.side, self.allowed
        return *shape, self.weight, self.reward, self.sign, self.bonus


def rounded(arena: Arena, blocks: Blocks, must_finish: bool, context: Context) -> FloatArena:
    """An arena in floats."""
    context.methods.add(Method.FLOATS)
    weight, reward = to_floats(arena.weights), to_floats(arena.rewards)
    shape = arena.network, blocks, arena.label, arena.side, arena.allowed
    bonus = np.zeros(arena.network.nodes)
    return FloatArena(*shape, weight, reward, arena.signs, bonus, context, must_finish, Factors(context))


def to_floats(numbers: list[Any]) -> Array:
    """Each number's nearest float."""
    try:
        return np.array([float(number) for number in numbers], np.float64)
    except OverflowError:
        raise Unproven from None


def approximate(
    arena: FloatArena, roughly: float = 0.0, stalling: Array | None = None, may_stall: bool = False
) -> Array:
    """The value of each state: to rounding, or to `roughly` times the least bonus in its block.

    Sweeps can settle on a wrong value where play can stall, so a block with a `stalling` state gets none. Where it
    `may_stall` they take no leaps, since a value that overshoots would stay.
    """
    order, bounds = arena.blocks
    value, place = np.zeros(arena.network.nodes), np.full(arena.network.nodes, -1, np.int32)
    swept = np.ones(len(bounds) - 1, np.bool_)
    if stalling is not None:
        swept = ~np.logical_or.reduceat(stalling[order], bounds[:-1])
    if arena.factors.slow_blocks[0] is arena.blocks:
        swept[arena.factors.slow_blocks[1]] = False
    arena.factors.slow_blocks = arena.blocks, []
    block = 0
    while block < len(swept):
        block, is_slow = sweep(
            order, bounds, swept, block, *arena.arrays, roughly, 1e-30 * arena.least, not may_stall, place, value
        )
        arena.context.report(f"Solving: {bounds[block] / len(order):.0%}")
        if is_slow:
            arena.factors.slow_blocks[1].append(block)
            states = np.sort(order[bounds[block] : bounds[block + 1]])
            place[states] = np.arange(bounds[block], bounds[block + 1])
            with np.errstate(all="ignore"):
                value[states] = _solve_directly(arena, states, place, value)
            block += 1
    if not np.isfinite(value).all():
        raise Unproven
    return value


def _solve_directly(arena: FloatArena, states: Array, place: Array, value: Array) -> Array:
    """`place` numbers the block's states in a row, after all that they lead out to."""
    first, size = arena.network.first, len(states)
    degree = first[states + 1] - first[states]
    source = np.repeat(np.arange(size), degree)
    edges = np.arange(len(source)) + (first[states] - (np.cumsum(degree) - degree))[source]
    source, edges = source[arena.allowed[edges]], edges[arena.allowed[edges]]
    label, onward = arena.label[edges], arena.network.target[edges]
    target = place[onward] - place[states[0]]
    inside = target >= 0
    target[~inside] = size
    if (arena.sign[label[inside]] < 0).any():
        raise Unproven  # strategy iteration needs each seat's states apart
    weight = arena.weight[label]
    gain = arena.reward[label] + arena.bonus[states][source] + np.where(inside, 0, arena.sign[label] * value[onward])
    network = Network(np.bincount(source + 1, minlength=size + 2).cumsum(dtype=np.int32), target)
    side = np.append(np.where(np.diff(network.first[:-1]) > 1, arena.side[states], 0), 0).astype(np.int8)

    def evaluate(played: Array) -> Array:
        rows, columns, chances, gains = source[played], target[played], weight[played], gain[played]
        # Adding up the chances of leaving keeps the digits that 1 minus the chance of staying would lose.
        diagonal = np.bincount(rows, chances * (rows != columns), size) + (np.bincount(rows, minlength=size) == 0)
        between, each = (rows != columns) & (columns < size), np.arange(size)
        entries = np.append(rows[between], each), np.append(columns[between], each)
        try:
            solve = arena.factors.of(size, *entries, np.append(-chances[between], diagonal))
        except (RuntimeError, np.linalg.LinAlgError):
            raise Unproven from None
        values = np.zeros(size + 1)
        for _ in range(_REFINEMENTS):
            correction = solve(np.bincount(rows, chances * (gains + (values[columns] - values[rows])), size))
            values[:-1] += correction
            if (abs(correction) <= 1e-11 * (abs(values).max() if arena.least == 1 else abs(values[:-1]))).all():
                break
        return values

    return best_values(Block(network, side, weight, gain, arena.must_finish), evaluate, tolerance=2e-15)[:-1]
