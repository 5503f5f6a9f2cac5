"""The tasks of a solve in a store. Any process can do one, any number of times, with the same result.

A task reads entries and writes entries. The last entry that it writes holds its result, so a task that is already done
costs only a read. A *shard* is the positions whose hashes end in the same few bits.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from zermelo.graph.effects import Effect
from zermelo.model.compiled.packer import Packer
from zermelo.stages.job import Job, Runner, unfilled
from zermelo.stages.kept.parts import LostEntry, StoredPart, StoredParts, part_entry
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.outline import Totals
from zermelo.stages.search import LayerSearch
from zermelo.stages.solving import not_repeated
from zermelo.stages.table import Numbers, PositionTable, as_array, as_words, shards_of
from zermelo.store.codec import Codec
from zermelo.store.entries import Entry
from zermelo.store.folder import WORK, Store
from zermelo.support.kernel import Array
from zermelo.support.progress import Report, silent
from zermelo.support.threads import Threads

_MOST_BITS = 10
_AT_ONCE = 1 << 20


class Batch(NamedTuple):
    """An entry that lists positions whose hashes have `shard` as their lowest `bits`. Batches may overlap."""

    name: str
    positions: int
    bits: int = 0
    shard: int = 0

    def overlaps(self, bits: int, shard: int) -> bool:
        """Whether the batch may hold positions of the given shard."""
        return not (self.shard ^ shard) & (1 << min(bits, self.bits)) - 1


class Shard(NamedTuple):
    """The positions of one task: a shard of one round of a stage or, if it `is_whole`, the whole stage."""

    name: str
    stage: float
    bits: int
    shard: int
    is_whole: bool


class Explore(NamedTuple):
    """A task: gather a shard's positions from batches, and write batches of the positions that they lead to."""

    shard: Shard
    batches: list[Batch]


class Explored(NamedTuple):
    """The result of an `Explore` task. `effects` are as the codec writes them."""

    sources: int
    positions: int
    is_flat: bool
    batches: list[tuple[float, Batch]]  # each with its stage
    totals: Totals
    effects: list[Any]


class Count(NamedTuple):
    """A task: count the distinct positions of one shard among some batches."""

    name: str
    bits: int
    shard: int
    batches: list[Batch]


class Solve(NamedTuple):
    """A task: work out a shard's values. `onward` has, for each stage that it leads to, the parts with the values."""

    shard: Shard
    onward: dict[float, list[StoredPart]]
    effects: list[Effect]
    totals: Totals
    is_wide: bool


@dataclass
class Worker:
    """Does tasks. The names of its entries hold `mark`, a digest of everything that their meaning depends on."""

    job: Job
    objects: list[Any]
    store: Store
    codec_objects: dict[str, Any]
    mark: str
    room: float = 0  # how many more bytes of searches it may keep in memory, from a shard's Explore until its Solve
    report: Report = silent
    _held: dict[str, tuple[LayerSearch, Numbers]] = field(default_factory=dict, init=False)

    def __call__(self, task: Explore | Count | Solve) -> Any:
        if isinstance(task, Count):
            return self._once(f"count.{task.name}", lambda: len(self._gathered(task.batches, task.bits, task.shard)))
        with Threads(self.job.threads) as threads:
            if isinstance(task, Solve):
                return self._solve(task, threads)
            found = Explored(*self._once(f"found.{task.shard.name}", lambda: self._explore(task, threads)))
        batches = [(stage, Batch(*batch)) for stage, batch in found.batches]
        return found._replace(batches=batches, totals=Totals(*found.totals))

    def remove(self, name: str) -> None:
        """Delete a batch, or a task's result."""
        self.store.remove(self._entry(name))

    def _entry(self, name: str) -> str:
        return f"{WORK}{self.mark}.{name}"

    def _once(self, name: str, work: Callable[[], Any]) -> Any:
        if entry := self.store.read(name := self._entry(name)):
            return entry.facts
        self.store.write(name, facts := work(), {})
        return facts

    @cached_property
    def packer(self) -> Packer:
        """Packs a position to the same bytes in every worker."""
        return self.job.packer(self.objects)

    @cached_property
    def _runner(self) -> Runner:
        return Runner.afresh(self.job, self.objects)

    @cached_property
    def _move_cache(self) -> MoveCache:
        return MoveCache(self.job.tuning)

    def write(self, name: str, rows: Array, bits: int = 0, shard: int = 0) -> Batch:
        """Write a batch of packed positions, given as rows of bytes."""
        self.store.write(self._entry(name), None, {"keys": rows})
        return Batch(name, len(rows), bits, shard)

    def _rows(self, batch: Batch, bits: int, shard: int) -> Iterator[Array]:
        if (entry := self.store.read(self._entry(batch.name))) is None:
            raise LostEntry(batch.name)
        for some in _in_pieces(entry.arrays["keys"]):
            yield some if batch.bits >= bits else some[shards_of(as_words(some), bits) == shard]

    def _gathered(self, batches: list[Batch], bits: int, shard: int) -> PositionTable:
        own = (batch for batch in batches if batch.overlaps(bits, shard))
        return PositionTable.of(self.packer, (rows for batch in own for rows in self._rows(batch, bits, shard)))

    def _sources(self, shard: Shard) -> PositionTable:
        return self._gathered([Batch(f"keys.{shard.name}", 0)], 0, 0)

    def _search(
        self, shard: Shard, table: PositionTable, move_cache: MoveCache, threads: Threads
    ) -> tuple[LayerSearch, Numbers]:
        search = self._runner.search(move_cache, table)
        return search, search.run_stage(shard.stage, range(len(table)), threads, self.report, once=not shard.is_whole)

    def _explore(self, task: Explore, threads: Threads) -> Explored:
        shard, tuning = task.shard, self.job.tuning
        try:
            table = self._sources(shard)
        except LostEntry:
            table = self._gathered(task.batches, shard.bits, shard.shard)
            self.write(f"keys.{shard.name}", table.rows)
        sources, batches = len(table), list[tuple[float, Batch]]()
        move_cache = self._move_cache if self.room > 0 else MoveCache(replace(tuning, held_bytes=0, spilled_bytes=0))
        search, left = self._search(shard, table, move_cache, threads)
        for stage, numbers in _onward(shard, search, left).items():
            bits, rows = max(shard.bits, bits_for(len(numbers) / tuning.shard_positions)), table.rows[numbers]
            shards = np.concatenate([shards_of(as_words(some), bits).astype(np.int16) for some in _in_pieces(rows)])
            for each in np.flatnonzero(np.bincount(shards)).tolist():
                batches.append((stage, self.write(f"to.{shard.name}.{len(batches)}", rows[shards == each], bits, each)))
        self.room -= table.rows.nbytes + 8 * len(table)
        if self.room > 0:
            self._held[shard.name] = search, left
        effects = dict.fromkeys(tuple(effect) for _, effect in self._runner.writer().labels)
        is_flat, totals = all(layer.is_flat for layer in search.layers), self._runner.totals(search)
        return Explored(
            sources, search.done, is_flat, batches, totals, [*map(Codec(self.codec_objects).encode, effects)]
        )

    def _solve(self, task: Solve, threads: Threads) -> tuple[StoredPart, Totals] | None:
        shard = task.shard
        if (entry := self.store.read(name := f"part.{self.mark}.{shard.name}{'.wide' * task.is_wide}")) is None:
            if (entry := self._worked_out(task, threads)) is None:
                return None
            entry = entry._replace(checksum=self.store.write(name, entry.facts, entry.arrays))
        return StoredPart(name, entry.checksum, len(entry.arrays["values"]), shard.bits, shard.shard), Totals(
            *entry.facts
        )

    def _worked_out(self, task: Solve, threads: Threads) -> Entry | None:
        shard, job = task.shard, self.job
        if shard.name in self._held:
            search, left = self._held.pop(shard.name)
        else:
            search, left = self._search(shard, self._sources(shard), MoveCache(job.tuning), threads)
        table, goal = search.table, job.goal(task.effects, task.totals)
        values = job.values(goal, held := unfilled(goal, len(table), task.is_wide))
        is_own = np.ones(len(table), np.bool_)
        for stage, numbers in _onward(shard, search, left).items():
            parts, is_own[numbers] = StoredParts(self.packer, task.onward.get(stage, []), self.store.read), False
            for some in _in_pieces(numbers):
                if (found := parts.numbers(table.keys_of(some))).min() < 0:
                    raise not_repeated(job.game)
                held[some + 1] = parts.values_at(found, held[some + 1])
        if (totals := self._runner.layers(search).fill(values, threads, silent)) is None:
            return None
        values.check()
        return part_entry(self.packer, table.rows[is_own], held[1:][is_own], totals)


def _in_pieces(array: Array) -> list[Array]:
    return np.array_split(array, 1 + len(array) // _AT_ONCE)


def _onward(shard: Shard, search: LayerSearch, left: Numbers) -> dict[float, Array]:
    """The positions that a shard leads to, by stage."""
    later = {stage: np.concatenate(numbers) for stage, numbers in sorted(search.waiting.items())}
    return ({shard.stage: as_array(left)} if len(left) else {}) | later


def bits_for(shards: float) -> int:
    """How many bits of a hash it takes to tell so many shards apart, up to `_MOST_BITS`."""
    return min(_MOST_BITS, max(0, int(np.ceil(shards)) - 1).bit_length())
