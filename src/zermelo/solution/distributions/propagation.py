"""Propagate a chance of 1 through a chain's levels, lowest level first, and note where it comes to rest.

The cost is the edges of every state at every level that it can be met on. In floats each rounding, and whatever a cycle
is left holding, counts as chance put in or taken out at some state. Play only moves chance about, so the sum of those
amounts bounds the sum of the errors of all the answers.
"""

import heapq
import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic
from zermelo.algebra.budget import Budget
from zermelo.solution.distributions.chain import Fate
from zermelo.solution.distributions.levels import MAX_LEVELS, Level, LevelChain, too_many_values
from zermelo.solvers.bounded.approximate import Factors, Unproven, to_floats
from zermelo.support.kernel import Array, Kernel, kernel
from zermelo.support.tuning import Context

_ULP = 2.0**-52
_TRACE = 1e-290  # no chance is let fall below this, so that what can happen is never taken for what cannot


@dataclass
class LevelChances:
    """The chance of ending at each level with each fate."""

    ended: dict[tuple[Level, Fate], Any] = field(default_factory=dict)
    past: Any = 0  # the chance that went over a top
    beyond: Level | None = None  # the lowest level over a top that any of it reached
    doubt: float = 0.0  # a bound on the sum of all the errors


class _Propagator:
    """Takes the levels in order. A parcel is the chance that some edges bring to some states."""

    def __init__(self, levelled: LevelChain, context: Context) -> None:
        self.levelled, self.context, self.reached = levelled, context, LevelChances()

    def run(self, parcel: Any) -> LevelChances:
        """Follow the start's parcel to the end."""
        levelled, reached = self.levelled, self.reached
        tops = [scale.top for scale in levelled.scales]
        levels = [(0,) * len(tops)]
        waiting, done = {levels[0]: [parcel]}, 0
        while levels:
            level = heapq.heappop(levels)
            for jump, parcel in self.cross(waiting.pop(level)):
                rise, fate = levelled.jumps[jump]
                higher = tuple(map(operator.add, level, rise))
                if any(map(operator.gt, higher, tops)):
                    reached.past = self.add(reached.past, parcel)
                    reached.beyond = min(higher, reached.beyond or higher)
                elif fate is not None:
                    reached.ended[higher, fate] = self.add(reached.ended.get((higher, fate), 0), parcel)
                elif higher in waiting:
                    waiting[higher].append(parcel)
                else:
                    waiting[higher] = [parcel]
                    heapq.heappush(levels, higher)
            done += 1
            if max(done + len(levels), len(reached.ended)) > MAX_LEVELS + 1:
                raise too_many_values()
            self.context.report(f"Distribution: {done:,} totals")
        return reached

    def cross(self, parcels: list[Any]) -> Iterable[tuple[int, Any]]:
        """Play out one level, and return the parcel that leaves it by each jump."""
        raise NotImplementedError

    def add(self, chance: Any, parcel: Any) -> Any:
        """A chance with all of a parcel's added."""
        raise NotImplementedError


def propagate_exactly(levelled: LevelChain, arithmetic: Arithmetic, budget: Budget) -> LevelChances:
    """The chance of each level, in the elements of a field."""
    return _Exact(levelled, arithmetic, budget).run({levelled.start: arithmetic.lift(1)})


def propagate_in_floats(levelled: LevelChain, context: Context) -> LevelChances:
    """The chance of each level in floats, with its doubt."""
    return _Bounded(levelled, context).run((np.array([levelled.start], np.int32), np.ones(1)))


class _Exact(_Propagator):
    """A parcel is a dict from state to chance."""

    def __init__(self, levelled: LevelChain, arithmetic: Arithmetic, budget: Budget) -> None:
        super().__init__(levelled, budget.context)
        self.arithmetic, self.budget = arithmetic, budget
        self.zero, self.weights = arithmetic.lift(0), [arithmetic.lift(weight) for weight in levelled.weights]
        self.block = np.repeat(np.arange(len(levelled.bounds) - 1), np.diff(levelled.bounds)).data
        self.arrays = levelled.network.first.data, levelled.network.target.data, levelled.kind.data, levelled.jump.data

    def add(self, chance: Any, parcel: dict[int, Any]) -> Any:
        return sum(parcel.values(), chance or self.zero)

    def cross(self, parcels: list[dict[int, Any]]) -> Iterable[tuple[int, Any]]:
        first, target, kind, jump = self.arrays
        held, weights, bounds = parcels.pop(), self.weights, self.levelled.bounds.data
        for parcel in parcels:
            for state, chance in parcel.items():
                held[state] = held[state] + chance if state in held else chance
        leaving, queue = {0: held}, sorted(held)
        while queue:
            if (lowest := heapq.heappop(queue)) not in held:
                continue
            block = range(bounds[self.block[lowest]], bounds[self.block[lowest] + 1])
            for state, visits in zip(block, self._visits(block, held), strict=True):
                for edge in range(first[state], first[state + 1]):
                    onward, way = target[edge], jump[edge]
                    if not way and onward in block:
                        continue
                    parcel = leaving[way] if way in leaving else leaving.setdefault(way, {})
                    if onward in parcel:
                        parcel[onward] = parcel[onward] + visits * weights[kind[edge]]
                    else:
                        parcel[onward] = visits * weights[kind[edge]]
                        if not way:
                            heapq.heappush(queue, onward)
                self.budget.spend((1 + first[state + 1] - first[state]) * self.arithmetic.cost(visits))
        del leaving[0]
        return leaving.items()

    def _visits(self, block: range, held: dict[int, Any]) -> list[Any]:
        """How often play is expected at each state of a block, whose chance is taken out of `held`."""
        first, target, kind, jump = self.arrays
        arriving = [held.pop(state, self.zero) for state in block]
        rows: list[dict[int, Any]] = [{} for _ in block]
        for column, state in enumerate(block):
            for edge in range(first[state], first[state + 1]):
                if not jump[edge] and target[edge] in block:
                    row = rows[target[edge] - block.start]
                    row[column] = row.get(column, self.zero) + self.weights[kind[edge]]
        if len(block) > 1:
            return self.arithmetic.solve(rows, arriving, self.budget)
        return [arriving[0] / (1 - rows[0][0])] if rows[0] else arriving


class _Bounded(_Propagator):
    """A parcel is an array of states and one of chances."""

    def __init__(self, levelled: LevelChain, context: Context) -> None:
        super().__init__(levelled, context)
        network, sizes = levelled.network, np.diff(levelled.bounds)
        self.weight = to_floats(levelled.weights)[levelled.kind]
        self.block = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.inner = (levelled.jump == 0) & (self.block[network.source] == self.block[network.target])
        self.method = np.zeros(len(sizes), np.int8)  # 0 without a cycle, 1 by sweeps, 2 by a direct solve
        self.method[self.block[network.source[self.inner]]] = 1
        self.held, self.visits, self.scratch = np.zeros((3, network.nodes))
        # Each jump has room for what all its edges carry, and `filled` says how much of that is in use.
        self.room = np.append(0, np.cumsum(np.bincount(levelled.jump, minlength=len(levelled.jumps))))
        self.filled = self.room[:-1].copy()
        self.states, self.chances = np.empty(network.edges, np.int32), np.empty(network.edges)
        self.solvers: dict[int, Callable[[Array], Array]] = {}
        self.work = 0

    def add(self, chance: float, parcel: tuple[Array, Array]) -> float:
        part = math.fsum(parcel[1].tolist())
        self.reached.doubt += _ULP * (chance + 2 * part)
        return chance + part

    def cross(self, parcels: list[tuple[Array, Array]]) -> Iterable[tuple[int, Any]]:
        levelled, network = self.levelled, self.levelled.network
        states, chances = parcels[0] if len(parcels) == 1 else map(np.concatenate, zip(*parcels, strict=True))
        self.work += 20 + len(states) * network.edges // network.nodes
        flow = _flow if self.work < self.context.tuning.compile_after_flow_edges else _flow_compiled
        shape = network.first, network.target, self.weight, levelled.jump, self.inner, levelled.bounds, self.block
        stores = self.method, self.held, self.visits, self.scratch, self.filled, self.states, self.chances
        stopped, highest, doubt = flow(*shape, *stores, states, chances, -1, 0)
        while stopped >= 0:
            self._solve_directly(stopped)
            stopped, highest, more = flow(*shape, *stores, states[:0], chances[:0], stopped, highest)
            doubt += more
        self.reached.doubt += doubt
        for jump in np.flatnonzero(self.filled > self.room[:-1]).tolist():
            used = slice(self.room[jump], self.filled[jump])
            self.filled[jump] = used.start
            yield jump, (self.states[used].copy(), self.chances[used].copy())

    def _solve_directly(self, block: int) -> None:
        network = self.levelled.network
        low, high = self.levelled.bounds[block : block + 2].tolist()
        if block not in self.solvers:
            edges = np.arange(network.first[low], network.first[high])
            edges, each = edges[self.inner[edges]], np.arange(high - low)
            rows, columns = np.append(network.target[edges] - low, each), np.append(network.source[edges] - low, each)
            try:
                entries = np.append(-self.weight[edges], np.ones(high - low))
                self.solvers[block] = Factors(self.context).of(high - low, rows, columns, entries)
            except (RuntimeError, np.linalg.LinAlgError):
                raise Unproven from None
        self.visits[low:high] = self.solvers[block](self.held[low:high])


@kernel(small=20_000)
def _flow(
    first: Array,
    target: Array,
    weight: Array,
    jump: Array,
    inner: Array,
    bounds: Array,
    block_of: Array,
    method: Array,
    held: Array,
    visits: Array,
    scratch: Array,
    filled: Array,
    states_out: Array,
    chances_out: Array,
    states_in: Array,
    chances_in: Array,
    solved: int,
    highest: int,
) -> tuple[int, int, float]:
    """Play out a level from the chances that come in, or go on from the block whose visits have just been `solved`.

    Returns the block that needs a direct solve or else -1, the highest state that holds chance, and the doubt added.
    """
    state = bounds[solved] if solved >= 0 else len(held)
    rounded = left = 0.0
    for index in range(len(states_in)):
        held[states_in[index]] += chances_in[index]
        rounded += held[states_in[index]]
        state, highest = min(state, states_in[index]), max(highest, states_in[index])
    while state <= highest:
        if not held[state]:
            state += 1
            continue
        block = block_of[state]
        low, high = bounds[block], bounds[block + 1]
        if not method[block]:
            visits[state] = held[state]
        elif block != solved:
            # These sweeps are not trusted: what they miss is still held afterwards, and goes into the doubt.
            arrived = 0.0
            for each in range(low, high):
                visits[each], scratch[each] = 0.0, held[each]
                arrived += held[each]
            sweeps, earlier, moved = 0, arrived * (high - low), arrived
            while method[block] == 1 and moved > 1e-17 * arrived:
                sweeps, moved = sweeps + 1, 0.0
                for each in range(low, high):
                    chance, scratch[each] = scratch[each], 0.0
                    visits[each] += chance
                    moved += chance
                    for edge in range(first[each], first[each + 1]):
                        if inner[edge]:
                            scratch[target[edge]] += chance * weight[edge]
                if sweeps % 32 == 0:
                    if moved > earlier / 4:
                        method[block] = 2
                    earlier = moved
            if method[block] == 2:
                return block, highest, _ULP * rounded + left
        for each in range(low, high):
            held[each] -= visits[each]
            rounded += abs(held[each])
            for edge in range(first[each], first[each + 1]):
                chance = max(visits[each] * weight[edge], _TRACE)
                rounded += chance - 2**53 * min(visits[each] * weight[edge], 0.0)
                if jump[edge]:
                    states_out[filled[jump[edge]]], chances_out[filled[jump[edge]]] = target[edge], chance
                    filled[jump[edge]] += 1
                else:
                    held[target[edge]] += chance
                    rounded += abs(held[target[edge]])
                    highest = max(highest, target[edge])
        for each in range(low, high):
            left += abs(held[each])
            held[each] = 0.0
        state = high
    return -1, highest, _ULP * rounded + left


_flow_compiled = Kernel(_flow.function, small=0)
