"""The tasks of a solve in a store. Any process can do one, any number of times, with the same result.

A task reads entries and writes entries. The last entry that it writes holds its result, so a task that is already done
costs only a read. A *shard* is the positions whose hashes end in the same few bits.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from zermelo.graph.effects import Effect
from zermelo.model.compiled.packer import Packer
from zermelo.model.sharing import judging_shared
from zermelo.stages.job import Job, Runner, unfilled
from zermelo.stages.kept.parts import LostEntry, StoredPart, opened_part, part_entry
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.outline import Totals
from zermelo.stages.search import LayerSearch
from zermelo.stages.solving import not_repeated
from zermelo.stages.table import Numbers, PositionTable, as_array, as_words, hashes_of, shards_of
from zermelo.store.codec import Codec
from zermelo.store.entries import Entry
from zermelo.store.folder import WORK, Store
from zermelo.support.kernel import Array
from zermelo.support.progress import Report, silent
from zermelo.support.threads import Threads

_MOST_BITS = 10
_AT_ONCE = 1 << 16  # positions, whose keys and hashes stay in the processor's cache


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
    batch_positions: float  # about the most in each batch that it writes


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
    # Each such search, with the positions that it left for the next round, and what reads its table's keys back.
    _held: dict[str, tuple[LayerSearch, Numbers, Callable[[], list[Array]]]] = field(default_factory=dict, init=False)

    def __call__(self, task: Explore | Count | Solve) -> Any:
        with Threads(self.job.threads) as threads, judging_shared(self.job.game, self.job.tuning):
            if isinstance(task, Count):
                return self._once(f"count.{task.name}", lambda: self._count(task, threads))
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

    def _rows(self, batch: Batch) -> Array:
        if (entry := self.store.read(self._entry(batch.name))) is None:
            raise LostEntry(batch.name)
        return entry.arrays["keys"]

    def _gathered(self, batches: list[Batch], bits: int, shard: int) -> PositionTable:
        """A table of one shard's positions among some batches, with room for as many more."""
        own = [batch for batch in batches if batch.overlaps(bits, shard)]
        if len(own) == 1 and own[0].bits >= bits:
            return PositionTable.of_distinct(self.packer, rows := self._rows(own[0]), room=len(rows))
        pieces = (
            some if batch.bits >= bits else some[shards_of(as_words(some), bits) == shard]
            for batch in own
            for some in _in_pieces(self._rows(batch))
        )
        return PositionTable.of(self.packer, pieces)

    def _sources(self, shard: Shard) -> PositionTable:
        return self._gathered([Batch(f"keys.{shard.name}", 0)], 0, 0)

    def _count(self, task: Count, threads: Threads) -> int:
        """Positions differ if their hashes do, so they are compared only if two hashes are equal."""

        def own_hashes(rows: Array) -> Array:
            found = hashes_of(as_words(rows))
            return found.compress(found & (1 << task.bits) - 1 == task.shard) if task.bits else found

        own = [batch for batch in task.batches if batch.overlaps(task.bits, task.shard)]
        hashes, count = np.empty(sum(batch.positions for batch in own), np.int64), 0  # pages come on use
        for found in threads.map(own_hashes, (some for batch in own for some in _in_pieces(self._rows(batch)))):
            hashes[count : count + len(found)], count = found, count + len(found)
        (hashes := hashes[:count]).sort()
        return len(self._gathered(own, task.bits, task.shard)) if (hashes[1:] == hashes[:-1]).any() else count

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
        holding = threads.submit(move_cache.put_arrays, [table.arrays()["keys"]])
        for stage, numbers in _onward(shard, search, left).items():
            bits = max(shard.bits, bits_for(len(numbers) / task.batch_positions))
            for each, own in _by_shard(table, numbers, bits):
                batches.append((stage, self.write(f"to.{shard.name}.{len(batches)}", table.rows_of(own), bits, each)))
        if read_keys := holding.result():
            self.room -= 4 * len(table)
            self._held[shard.name], search.table = (search, left, read_keys), PositionTable(self.packer)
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
            search, left, read_keys = self._held.pop(shard.name)
            search.table = PositionTable.unindexed(self.packer, *read_keys())
        else:
            search, left = self._search(shard, self._sources(shard), MoveCache(job.tuning), threads)
        table, goal = search.table, job.goal(task.effects, task.totals)
        values = job.values(goal, held := unfilled(goal, len(table), task.is_wide))
        onward = _onward(shard, search, left)
        own: Numbers = range(search.done)
        if shard.is_whole and onward:
            own = np.delete(as_array(range(len(table))), np.concatenate([*map(as_array, onward.values())]))
        indexing = threads.submit(PositionTable.of_distinct, self.packer, table.rows_of(own))
        for stage, numbers in onward.items():
            self._fetch(task.onward.get(stage, []), table, numbers, held[1:], threads)
        if (totals := self._runner.layers(search).fill(values, threads, silent)) is None:
            return None
        values.check()
        return part_entry(indexing.result(), held[1:].take(as_array(own), 0), totals)

    def _fetch(
        self, parts: list[StoredPart], table: PositionTable, numbers: Numbers, values: Array, threads: Threads
    ) -> None:
        """Copy the values of some of a table's positions from the `parts` of a later layer into `values`."""

        def copy(part: tuple[PositionTable, Array], some: Array) -> None:
            keys = table.keys_of(some)
            if (found := part[0].numbers(keys, 8 * table.rows.shape[1])).min(initial=0) < 0:
                raise not_repeated(self.job.game)
            values[some] = part[1].take(found, 0)

        if not parts:
            raise not_repeated(self.job.game)
        for shard, own in _by_shard(table, numbers, parts[0].bits):
            opened = opened_part(self.packer, parts[shard], self.store.read)
            list(threads.map(partial(copy, opened), _in_pieces(as_array(own))))


def has_met_points(store: Store) -> bool:
    """Whether any `Explore` task whose result is in a store has merged ways at a point."""
    results = filter(None, (store.read(name) for name in store.names(WORK) if ".found." in name))
    return any(Totals(*Explored(*each.facts).totals).points for each in results)


def _in_pieces(array: Array) -> list[Array]:
    return np.array_split(array, 1 + len(array) // _AT_ONCE)


def _by_shard(table: PositionTable, numbers: Numbers, bits: int) -> list[tuple[int, Numbers]]:
    """Each shard that holds any of some positions of a table, with those positions."""
    if not bits:
        return [(0, numbers)]
    numbers = as_array(numbers)
    shards = np.concatenate([shards_of(table.keys_of(some), bits).astype(np.int16) for some in _in_pieces(numbers)])
    groups = np.split(numbers[np.argsort(shards, kind="stable")], np.cumsum(np.bincount(shards))[:-1])
    return [(shard, own) for shard, own in enumerate(groups) if len(own)]


def _onward(shard: Shard, search: LayerSearch, left: Numbers) -> dict[float, Numbers]:
    """The positions that a shard leads to, by stage."""
    later = {stage: np.concatenate(numbers) for stage, numbers in sorted(search.waiting.items())}
    return {stage: numbers for stage, numbers in ({shard.stage: left} | later).items() if len(numbers)}


def bits_for(shards: float) -> int:
    """How many bits of a hash it takes to tell so many shards apart, up to `_MOST_BITS`."""
    return min(_MOST_BITS, max(0, int(np.ceil(shards)) - 1).bit_length())
