"""Steps in the form that the kernels work out, and the blocks of a layer whose positions lead to each other."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zermelo.graph.effects import NOTHING, Label
from zermelo.model.compiled.chunks import ChunkMoves
from zermelo.model.marks import TABLE, passed_over, unmarked
from zermelo.model.obstacles import CannotStage, LongStep
from zermelo.model.points.parts import Part
from zermelo.stages.native import blocks, steps
from zermelo.stages.native.calling import record, run
from zermelo.support.kernel import Array
from zermelo.support.tuning import DEFAULT_TUNING, Tuning


class Steps(NamedTuple):
    """The steps of some positions, as `native/steps.py` describes them."""

    edges: Array
    starts: Array  # the address of each step
    nodes: int  # the most nodes that any one step has
    slot: Array  # where there is one step: for each node of the moves, 1 more than its index in the step


def part_edges(
    labels: list[Label], parts: dict[int, Part], tables: Sequence[Array] = ()
) -> Callable[[ChunkMoves], int]:
    """A function that counts the edges that shared parts add to a chunk's moves. `labels` and `tables` may grow.

    A table's edges count in place of those to its cases, so the count is the same with tables as without.
    """
    sizes = np.zeros(0, np.int64)

    def size(label: Label) -> int:
        edges = sum(len(part.target) for entry, part in parts.items() if label.effect.count(passed_over(entry)))
        table = _table_of(label, tables)
        return edges if table is None else edges + int(table[steps.PART_EDGES] - table[steps.INPUTS] - 1)

    def count(moves: ChunkMoves) -> int:
        nonlocal sizes
        if len(sizes) < len(labels):
            sizes = np.append(sizes, [*map(size, labels[len(sizes) :])])
        return int(sizes[moves.label[moves.first[1:-1]]].sum())

    return count if parts else lambda _: 0


def _table_of(label: Label, tables: Sequence[Array]) -> Array | None:
    return tables[int(number) - 1] if (number := label.effect.count(TABLE)) else None


def table_record(moves: ChunkMoves, is_opposed: bool) -> Array:
    """The record of a table of cases (see model/cases.py). Its inputs are the cases, and its outputs the exits."""
    exits = int(moves.first[2] - moves.first[1])
    written = _laid_out(moves, is_opposed, _no_records(moves), len(moves.target))
    written.edges[-exits:] |= steps.LAST  # each edge of the first event becomes a node
    return _record(written.edges, written.nodes - 1 + exits, len(moves.onward) - 1, exits)


def _part_record(part: Part, first_label: int, is_opposed: bool) -> Array:
    nodes = len(part.chooser)
    target = np.where(part.target < nodes, part.target + 1, ~(part.target - nodes))
    arrays = [1], [0, *part.first], [0, *part.chooser], target, part.label + first_label, ~np.arange(len(part.exits))
    moves = ChunkMoves(*(np.array(each, np.int32) for each in arrays))
    moves = moves._replace(chooser=moves.chooser.astype(np.int16))
    written = _laid_out(moves, is_opposed, _no_records(moves), len(target))
    return _record(written.edges, written.nodes, len(part.exits), 1)


def _record(edges: Array, nodes: int, inputs: int, outputs: int) -> Array:
    """A step as a record, in which the positions that the step leads to are the inputs."""
    ends = edges >> 32
    ends = np.where(ends > 0, -ends, ends - inputs)
    return np.concatenate([[inputs, outputs, nodes, len(edges)], ends << 32 | edges & 0xFFFFFFFF])


def _no_records(moves: ChunkMoves) -> Array:
    return np.zeros((2, 1 + moves.label.max()), np.int64)


def _laid_out(
    moves: ChunkMoves, is_opposed: bool, records: Array, room: int, most_room: float = math.inf, copies: bool = False
) -> Steps:
    """`records` has two rows, with the addresses of the part and of the table that each label marks."""
    starts = np.empty(len(moves.root), np.int64)
    while room < most_room:
        edges, slot = np.empty(room, np.int64), np.zeros(len(moves.chooser), np.int32)
        context = record(*moves[1:], slot, *records, copies, is_opposed, edges, edges.ctypes.data + 8 * room, 1, 1)
        nodes = run(steps.lay_out, context, moves.root, len(starts), starts)
        if nodes == steps.GOES_ROUND:
            raise LongStep("play can go round within one step")
        if nodes != steps.NO_ROOM:
            used = (context[steps.TOP] - edges.ctypes.data) // 8
            return Steps(edges[:used], starts, nodes, slot if len(starts) == 1 else slot[:0].copy())
        room *= 4
    raise LongStep("its steps share too many points")


class StepWriter:
    """Turns moves into `Steps`. Its `labels` are the given ones without their marks of merging, then the parts'.

    Seat 1 minimises if the game `is_opposed`. `tables` are the records of the tables of cases, in order.
    """

    def __init__(
        self,
        labels: list[Label],
        is_opposed: bool,
        parts: dict[int, Part] | None = None,
        tables: Sequence[Array] = (),
        tuning: Tuning = DEFAULT_TUNING,
    ) -> None:
        self.tuning, self._is_opposed, parts = tuning, is_opposed, parts or {}
        self.labels = unmarked(labels)
        self._held, self._part_edges = [*tables], part_edges(labels, parts, tables)
        self._records = np.zeros((2, len(labels)), np.int64)
        for entry, part in parts.items():
            self._held.append(_part_record(part, len(self.labels), is_opposed))
            self.labels += unmarked(part.labels)
            for index, label in enumerate(labels):
                if label.effect.count(passed_over(entry)):
                    table, self.labels[index] = _table_of(label, tables), Label(1, NOTHING)
                    self._records[:, index] = record(self._held[-1], 0 if table is None else table)
        if len(self.labels) > steps.MAX_LABELS:
            raise CannotStage("it has too many different chances and scores")
        # The most nodes that one shared part or table has, with its inputs.
        self.shared_nodes = max((int(each[steps.INPUTS] + each[steps.PART_NODES]) for each in self._held), default=0)

    def write(self, moves: ChunkMoves, copies: bool = True) -> Steps:
        """The steps of a chunk's positions. Unless it `copies` the shared parts in, they are for `native/lanes.py`."""
        room = len(moves.target)
        if self.shared_nodes:
            room += room + (self._part_edges(moves) if copies else 0)
        return _laid_out(moves, self._is_opposed, self._records, room, room + self.tuning.copied_point_edges, copies)


class Runs(NamedTuple):
    """The blocks of a layer cut into runs. A run is some consecutive blocks, which one thread takes at once."""

    cuts: Array  # each run's first block, and then how many blocks there are
    needs: Array  # how many runs must be done before it
    largest: Array  # the size of its largest block


class Blocks:
    """A layer's positions, sorted into blocks: sets of positions that can each be reached from the others.

    A block leads only to itself and to blocks of lower levels, which come before it. An *end* is what an edge leads to:
    the end of the game, or a position. There are `ends` of them, and `place` has for each 1 more than its index in
    the sorted positions, or 0 if it is outside the layer.
    """

    def __init__(
        self, chunks: list[Steps], numbers: Array, ends: int, stop: Array, tuning: Tuning = DEFAULT_TUNING
    ) -> None:
        self._chunks, self._run_positions, count = chunks, tuning.run_positions, len(numbers)
        self.nodes, self.edges = max(each.nodes for each in chunks), sum(len(each.edges) for each in chunks)
        marks, path = np.zeros(ends, np.int64), np.empty((count, blocks.FRAME_WORDS), np.int64)  # pages come on use
        self._scatter_starts(numbers, 0, marks)
        left, order, bounds, levels = (np.zeros(count + 1, np.int32) for _ in range(4))
        context = record(marks, numbers, count, stop, path, left, order, bounds, levels, 0)
        found = run(blocks.components, context)
        if stop[0]:
            raise CancelledError
        self.has_cycles = bool(context[blocks.LOOPS]) or found < count
        del marks, path, left
        sizes, levels = np.diff(bounds[: found + 1]), levels[:found]
        for block in np.flatnonzero(sizes > tuning.sorted_block_positions).tolist():
            order[bounds[block] : bounds[block + 1]][::-1].sort()  # last found first, to read memory in order
        by_level = np.argsort(levels, kind="stable").astype(np.int64, copy=False)
        self.bounds, self._levels = np.append(0, np.cumsum(sizes[by_level])).astype(np.int32), levels[by_level]
        self.numbers, self.place = np.empty(count, np.int32), np.zeros(ends, np.int32)
        run(blocks.arrange, context, by_level, found, self.numbers, self.place)
        self.starts = np.empty(count, np.int64)
        self._scatter_starts(numbers, self.place, self.starts)

    def _scatter_starts(self, numbers: Array, place: Array | int, onto: Array) -> None:
        for chunk in self._chunks:
            run(blocks.scatter, chunk.starts, numbers, len(chunk.starts), place, onto)
            numbers = numbers[len(chunk.starts) :]

    def levels(self) -> list[slice]:
        """The sorted positions, a level at a time. Without cycles, those of one level do not lead to each other."""
        firsts = self.bounds[np.flatnonzero(np.diff(self._levels, prepend=-1, append=-1))]
        return [slice(*each) for each in pairwise(firsts.tolist())]

    def runs(self) -> Runs:
        """Cut the blocks into runs. The runs of one level may be solved at the same time by different threads."""
        firsts, size = np.flatnonzero(np.diff(self._levels, prepend=-1, append=-1)), self._run_positions
        is_shared = (np.diff(self.bounds[firsts]) >= 2 * size) & (np.diff(firsts) > 1)
        waits = np.zeros(len(self._levels), np.bool_)  # whether a block begins a run that needs all before it
        waits[firsts[:-1]] = is_shared | np.append(True, is_shared[:-1])
        is_cut = np.repeat(is_shared, np.diff(firsts)) & (np.diff(self.bounds[:-1] // size, prepend=0) > 0)
        cuts = np.flatnonzero(waits | is_cut)
        needs = np.maximum.accumulate(np.where(waits[cuts], np.arange(len(cuts)), 0))
        largest = np.maximum.reduceat(np.diff(self.bounds), cuts)
        return Runs(*(each.astype(np.int64) for each in (np.append(cuts, len(waits)), needs, largest)))

    @cached_property
    def longest(self) -> int:
        """The most edges in one step."""
        ends = (np.diff(each.starts, append=each.starts[0] + each.edges.nbytes) for each in self._chunks)
        return max(int(each.max()) for each in ends) // 8
