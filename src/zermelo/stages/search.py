"""The first pass: find every position, a stage at a time, and the layers that they fall into.

Each stage is searched breadth first, a round at a time. When a move leads back to an earlier round, that round and all
the rounds since become one layer.
"""

import heapq
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from zermelo.errors import RulesError
from zermelo.explore.limits import Limits
from zermelo.graph.keys import Key
from zermelo.model.compiled.chunks import ChunkMoves, Expanded, Expander
from zermelo.model.obstacles import CannotStage
from zermelo.rules.game import Game
from zermelo.rules.stage import falling_stage, stage_of
from zermelo.rules.titles import exploring_text
from zermelo.stages.frontier import Frontier
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.table import MAX_POSITIONS, Numbers, PositionTable
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.threads import Threads

# The memory that the second pass takes, as measured, for a layer whose positions lead to each other.
_BYTES_PER_HELD_EDGE, _BYTES_PER_HELD_POSITION = 13, 70
_EDGES_BETWEEN_CHECKS = 2_000_000


@dataclass
class Chunk:
    """The numbers of some positions and, if their moves were cached, the function that reads the moves back."""

    numbers: Numbers
    moves: Callable[[], ChunkMoves] | None = None


@dataclass
class Layer:
    """Positions whose moves lead only to later layers or, unless it `is_flat`, to each other."""

    stage: float
    chunks: list[Chunk] = field(default_factory=list)
    positions: int = 0
    edges: int = 0
    is_flat: bool = True

    def take_in(self, later: "Layer") -> None:
        """Merge the next layer into this one."""
        self.chunks += later.chunks
        self.positions, self.edges, self.is_flat = self.positions + later.positions, self.edges + later.edges, False


class LayerSearch:
    """Numbers positions in `table` and lists the `layers`. `part_edges` counts the edges that shared parts add."""

    def __init__(
        self,
        expander: Expander,
        table: PositionTable,
        move_cache: MoveCache,
        limits: Limits,
        part_edges: Callable[[ChunkMoves], int],
    ) -> None:
        self.expander, self.table, self.move_cache, self.limits = expander, table, move_cache, limits
        self.game, self._part_edges = expander.game, part_edges
        self.layers: list[Layer] = []
        self.on_chunk: Callable[[Numbers, ChunkMoves], None] = lambda *_: None
        self.edges = self.points = self.branching = self.rounds = self.done = 0
        self.waiting: dict[float, list[Array]] = {}  # the positions of each later stage that have been found
        self._stages: list[float] = []  # those with positions waiting, as a heap
        self._next_check = self._most_held = 0
        self._caching: deque[Future[None]] = deque()

    def run(self, starts: list[Key], threads: Threads, report: Report) -> None:
        """Find every position that can be reached from the starts."""
        for key in starts:
            words: Any = self.table.packer.words(key)
            before, numbers = len(self.table), self.table.numbers(words, self.table.packer.bits, adds=True)
            self._wait(stage_of(self.game, key[: len(self.game.fields)]), numbers[numbers >= before])
        while self._stages:
            stage = heapq.heappop(self._stages)
            self.run_stage(stage, np.concatenate(self.waiting.pop(stage)), threads, report)
        self._check(report)
        self.expander.rest()

    def _wait(self, stage: float, numbers: Array) -> None:
        if stage not in self.waiting:
            heapq.heappush(self._stages, stage)
        self.waiting.setdefault(stage, []).append(numbers)

    def run_stage(self, stage: float, first: Numbers, threads: Threads, report: Report, once: bool = False) -> Numbers:
        """Search a stage from its `first` positions, for one round if `once`. Gives the positions found but not run."""
        table, layers, ends = self.table, list[Layer](), list[int]()  # each layer's positions are below its end
        frontier = Frontier(first, partial(self.expander.chunk_size, threads=threads), once)
        chunks = self.expander.each(frontier.take, table.keys_of, threads)
        while len(first) and (not layers or frontier.next_round()):
            layer, end = Layer(stage), len(table)
            lowest = end  # of the positions of this stage that the round leads to
            while layer.positions < frontier.positions:
                lowest = min(lowest, self._add(next(chunks), layer, frontier, threads))
                if self.edges >= self._next_check:
                    self._check(report)
            layers.append(layer)
            if lowest < end:
                back = bisect_right(ends, lowest)
                layers[back].is_flat = False
                for later in layers[back + 1 :]:
                    layers[back].take_in(later)
                del layers[back + 1 :], ends[back:]
                held = _BYTES_PER_HELD_EDGE * layers[back].edges + _BYTES_PER_HELD_POSITION * layers[back].positions
                self._most_held = max(self._most_held, held)
            ends.append(end)
            self.rounds += 1
        while self._caching:
            self._caching.popleft().result()
        self.layers += layers
        return frontier.rest() if layers else first

    def _add(self, chunk: Expanded, layer: Layer, frontier: Frontier, threads: Threads) -> int:
        """Number the positions that a chunk leads to, and cache its moves. Gives the lowest number in this stage."""
        before, numbers = len(self.table), self.table.numbers(chunk.keys, chunk.bits, adds=True)
        moves = chunk.numbered(numbers)
        if self.game.stage is None:
            frontier.add(range(before, len(self.table)))
        else:
            numbers = self._sort_out(layer.stage, chunk, numbers, before)
            frontier.add(numbers[numbers >= before])
        self.on_chunk(chunk.sources, moves)
        layer.chunks.append(Chunk(chunk.sources))
        self._cache(layer.chunks[-1], moves, threads)
        edges, positions = len(moves.target) + self._part_edges(moves), len(moves.root)
        layer.edges, layer.positions = layer.edges + edges, layer.positions + positions
        self.edges, self.done = self.edges + edges, self.done + positions
        self.points, self.branching = self.points + chunk.points, self.branching | chunk.branching
        return int(numbers.min(initial=before))

    def _cache(self, chunk: Chunk, moves: ChunkMoves, threads: Threads) -> None:
        def put() -> None:
            chunk.moves = self.move_cache.put(moves)

        if threads.count == 1 or len(moves.target) < self.move_cache.tuning.background_cache_edges:
            put()
            return
        self._caching.append(threads.submit(put))
        while self._caching and self._caching[0].done():
            self._caching.popleft().result()

    def _sort_out(self, stage: float, chunk: Expanded, numbers: Array, before: int) -> Array:
        """Queue the new positions of later stages, and give the numbers of the positions in this stage."""
        own = np.zeros(len(numbers), np.bool_)
        for word, its_stage, among in by_stage(self.expander, chunk):
            if its_stage < stage:
                raise fallen(self.game, chunk, word, self.table)
            if its_stage == stage:
                own |= among
            elif len(new := numbers[among & (numbers >= before)]):
                self._wait(its_stage, new)
        return numbers[own]

    def _check(self, report: Report) -> None:
        table, model = self.table, self.expander.model
        self._next_check = self.edges + min(_EDGES_BETWEEN_CHECKS, self.edges // 4)
        if model.has_many_lotteries(self.edges):
            raise CannotStage("its chances are new at most positions")
        if len(table) > MAX_POSITIONS - 2**24:
            raise self.limits.refusal(table, f"has more than {MAX_POSITIONS - 2**24:,} positions", can_raise=False)
        self.limits.check_reach(table, model.labels.table, self.rounds)
        advice = ""
        if self._most_held > 16 * len(table):
            advice = (
                "Its moves must be held all at once. Give @game(stage=...) a number that never falls during play"
                if self.game.stage is None
                else "One stage's moves must be held all at once. Make stage= finer"
            )
        values = (16 if self.branching & 1 else 8) * len(table)
        self.limits.check_room(table, values + self._most_held, advice)
        report(f"{exploring_text(self.game, len(table))} so far")


def by_stage(expander: Expander, chunk: Expanded) -> list[tuple[int, float, Array]]:
    """For each stage that a chunk leads to: its machine word, its number, and a mask of the positions in it."""
    words = chunk.stages
    runs = words[np.append(True, words[1:] != words[:-1])[: len(words)]]
    return [(word, expander.heap.decode(word), words == word) for word in dict.fromkeys(runs.tolist())]


def fallen(game: Game, chunk: Expanded, word: int, table: PositionTable) -> RulesError:
    """The error for a chunk with a move to an earlier stage, which is given as a machine word."""
    moves, fields, wanted = chunk.moves, len(game.fields), np.argmax(chunk.stages == word)
    places = np.arange(len(moves.onward))[chunk.places]
    points = np.setdiff1d(np.arange(len(moves.root), len(moves.onward)), places)
    roots, end = np.concatenate([moves.root, moves.onward[points]]), ~places[wanted]
    while True:  # back along the first way to it, through any points
        node = np.searchsorted(moves.first, np.argmax(moves.target == end), side="right") - 1
        if (step := np.searchsorted(roots, node, side="right") - 1) < len(moves.root):
            before, after = table[chunk.sources[step]], table.packer.key(chunk.keys[wanted])
            return falling_stage(game, before[:fields], after[:fields])
        end = ~points[step - len(moves.root)]
