"""Steps in the form that the kernels work out, and the blocks of a layer whose positions lead to each other."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zermelo.explore.chunks import Moves
from zermelo.explore.merging.assembly import Part, passed_over, unmarked
from zermelo.explore.obstacles import CannotStage, LongStep
from zermelo.graph.effects import Label
from zermelo.stages.native import blocks, steps
from zermelo.stages.native.calling import record, run
from zermelo.support.kernel import Array

_LARGEST_IN_CACHE = 50_000  # positions in a block
_FEWEST_SHARED = 500  # positions in a level, below which handing them to threads costs more
_MOST_EDGES_OF_POINTS = 1 << 27  # in one chunk, where steps share their points and each gets a copy


class Steps(NamedTuple):
    """The steps of some positions, as `native/steps.py` describes them."""

    edges: Array
    starts: Array  # the address of each step
    nodes: int  # the most that one has
    slot: Array  # where there is one step: for each node of the moves, 1 more than its index in the step


def part_edges(labels: list[Label], parts: dict[int, Part]) -> Callable[[Moves], int]:
    """What counts the edges of the shared parts among some moves. `labels` may go on growing."""
    sizes = np.zeros(0, np.int64)

    def size(label: Label) -> int:
        return sum(len(part.target) for entry, part in parts.items() if label.effect.count(passed_over(entry)))

    def count(moves: Moves) -> int:
        nonlocal sizes
        if len(sizes) < len(labels):
            sizes = np.array([*sizes, *map(size, labels[len(sizes) :])])
        return int(sizes[moves.label[moves.first[1:-1]]].sum())

    return count if parts else lambda _: 0


class StepWriter:
    """For moves with these labels. Its own `labels` are the real game's, with those of the shared parts."""

    def __init__(self, labels: list[Label], parts: dict[int, Part]) -> None:
        self.labels = [*map(unmarked, labels), *(unmarked(each) for part in parts.values() for each in part.labels)]
        if len(self.labels) > steps.MAX_LABELS:
            raise CannotStage("it has too many different chances and scores")
        self._records: list[Array] = []
        self._parts, self._part_edges = np.zeros(len(self.labels), np.int64), part_edges(labels, parts)
        offset = len(labels)
        for entry, part in parts.items():
            self._records.append(self._record(part, offset))
            marks = [index for index, (_, effect) in enumerate(labels) if effect.count(passed_over(entry))]
            self._parts[marks] = self._records[-1].ctypes.data
            offset += len(part.labels)

    def _record(self, part: Part, offset: int) -> Array:
        nodes = len(part.chooser)
        target = np.where(part.target < nodes, part.target + 1, ~(part.target - nodes))
        arrays = [1], [0, *part.first], [0, *part.chooser], target, part.label + offset, ~np.arange(len(part.exits))
        moves = Moves(*(np.array(each, np.int32) for each in arrays))
        written = self._written(moves._replace(chooser=moves.chooser.astype(np.int16)), True, len(target))
        return np.concatenate([[written.nodes, len(written.edges)], written.edges])

    def write(self, moves: Moves, is_opposed: bool) -> Steps:
        """The steps, in which seat 1 minimises if the game `is_opposed`."""
        return self._written(moves, is_opposed, len(moves.target) + self._part_edges(moves))

    def _written(self, moves: Moves, is_opposed: bool, room: int) -> Steps:
        starts = np.empty(len(moves.root), np.int64)
        while room < _MOST_EDGES_OF_POINTS + len(moves.target):
            edges, slot = np.empty(room, np.int64), np.zeros(len(moves.chooser), np.int32)
            context = record(*moves[1:], slot, self._parts, is_opposed, edges, edges.ctypes.data + 8 * room, 1, 1)
            nodes = run(steps.lay_out, context, moves.root, len(starts), starts)
            if nodes == steps.GOES_ROUND:
                raise LongStep("play can go round within one step")
            if nodes != steps.NO_ROOM:
                used = (context[steps.TOP] - edges.ctypes.data) // 8
                return Steps(edges[:used], starts, nodes, slot if len(starts) == 1 else slot[:0].copy())
            room *= 4
        raise LongStep("its steps share too many points")


class Blocks:
    """Positions in an order in which each leads only to its own block and those of earlier levels.

    `place` has a 0 for each end of an edge, and is given 1 more than the index of each of these.
    """

    def __init__(self, parts: list[Steps], numbers: Array, place: Array, stop: Array) -> None:
        self.parts, self.place, count = parts, place, len(numbers)
        self.nodes, self.edges = max(each.nodes for each in parts), sum(len(each.edges) for each in parts)
        starts, indices = np.concatenate([each.starts for each in parts]), np.arange(1, count + 1, dtype=np.int32)
        place[1:][numbers] = indices
        low, path, index, left, order, bounds, levels = (np.zeros(count + 1, np.int32) for _ in range(7))
        cursor = np.empty(count, np.int64)
        context = record(starts, place, count, stop, low, path, cursor, index, left, order, bounds, levels, 0)
        bounds = bounds[: 1 + run(blocks.components, context)]
        self.has_cycles = bool(context[blocks.LOOPS]) or len(bounds) <= count
        del path, index, left, cursor, levels
        sizes, levels = np.diff(bounds), ~low[order[bounds[:-1]]]
        for block in np.flatnonzero(sizes > _LARGEST_IN_CACHE).tolist():
            order[bounds[block] : bounds[block + 1]][::-1].sort()  # last found first, to read memory in order
        by_level = np.argsort(levels, kind="stable")
        self.bounds, self._levels = np.append(0, np.cumsum(sizes[by_level])).astype(np.int32), levels[by_level]
        order = order[np.repeat(bounds[by_level] - self.bounds[:-1], sizes[by_level]) + indices[: bounds[-1]] - 1]
        self.starts, self.numbers = starts[order], numbers[order]
        place[1:][self.numbers] = indices[: len(order)]

    def turns(self, threads: int) -> Iterator[list[Array]]:
        """The blocks in turns. Each has the bounds of a few runs of blocks, none of which leads to another run."""
        firsts = np.flatnonzero(np.diff(self._levels, prepend=-1, append=-1))
        is_shared = (np.diff(self.bounds[firsts]) >= _FEWEST_SHARED) & (np.diff(firsts) > 1) & (threads > 1)
        done = 0
        for level in np.flatnonzero(is_shared).tolist():
            first, last = firsts[level : level + 2]
            yield from [[self.bounds[done : first + 1]]] * bool(done < first)
            shares = np.searchsorted(self.bounds, np.linspace(self.bounds[first], self.bounds[last], threads + 1))
            cuts = np.unique([*np.minimum(shares[:-1], last - 1), last]).tolist()
            yield [self.bounds[low : high + 1] for low, high in pairwise(cuts)]
            done = last
        yield from [[self.bounds[done:]]] * bool(done < len(self._levels))

    @cached_property
    def longest(self) -> int:
        """The most edges in one step."""
        ends = (np.diff(each.starts, append=each.starts[0] + each.edges.nbytes) for each in self.parts)
        return max(int(each.max()) for each in ends) // 8
