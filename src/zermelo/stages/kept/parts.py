"""A staged solution in a store: parts, each some positions with their values, and an index that lists the parts."""

import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from zermelo.graph.effects import Effect
from zermelo.graph.keys import Key
from zermelo.model.compiled.packer import Packer
from zermelo.model.obstacles import CannotStage
from zermelo.solvers.problem import Total
from zermelo.stages.job import Job, Runner, Stages
from zermelo.stages.move_cache import MoveCache
from zermelo.stages.outline import StagedGoal, Totals
from zermelo.stages.table import PositionTable, bits_in, shards_of
from zermelo.stages.values import ByEnd, Column, Floats, in_memory
from zermelo.store.codec import Codec, NotData
from zermelo.store.entries import Entry, Read, Write
from zermelo.store.syntax import digest
from zermelo.support.kernel import Array
from zermelo.support.progress import Report
from zermelo.support.threads import Threads

INDEX = "stages"
FORM = 1  # to be raised with any change to how a position is packed or hashed
_OPEN_PARTS = 128  # cached at once; each may hold a file open


@dataclass(eq=False)
class LostEntry(Exception):
    """The store's entry of this name is missing or damaged. A worker's task raises it to have the entry made again."""

    name: str


class StoredPart(NamedTuple):
    """The index's record of one part, whose positions all have `shard` as the lowest `bits` of their hashes."""

    name: str
    checksum: str
    positions: int
    bits: int = 0
    shard: int = 0


def writable(objects: Iterable[Any], codec: Codec) -> list[Any]:
    """The objects, with None in place of each class that the rules never name, since no position can hold one."""
    named = set(map(id, codec.objects.values()))
    return [None if isinstance(each, type) and id(each) not in named else each for each in objects]


def part_entry(table: PositionTable, values: Array, facts: Any = None) -> Entry:
    """The entry of a part, given its positions and their values."""
    return Entry(facts, table.arrays() | {"values": values})


def opened_part(
    packer: Packer, part: StoredPart, read: Read, lost: Callable[[str], Exception] = LostEntry
) -> tuple[PositionTable, Array]:
    """A part's positions and their values. `lost` gives the error for a part that is damaged."""
    if (entry := read(part.name)) is None or entry.checksum != part.checksum:
        raise lost(part.name)
    return PositionTable.from_arrays(packer, entry.arrays["keys"], entry.arrays["slots"]), entry.arrays["values"]


def index_entry(
    job: Job, codec: Codec, objects: list[Any], goal: StagedGoal, parts: list[StoredPart], notes: list[str]
) -> Entry:
    """The index: the list of the parts, and the game's outline. May raise `NotData`."""
    outline = goal.outline
    facts = {"form": FORM, "parts": parts, "totals": outline.totals._asdict(), "merges": job.merges, "notes": notes}
    facts["effects"] = [codec.encode(tuple(effect)) for effect in outline.effects]
    facts["seconds"] = outline.effort.seconds, outline.effort.solving_seconds
    return Entry(facts | {"objects": list(map(codec.encode, objects))}, {})


def keep_stages(stages: Stages, codec: Codec, write: Write, notes: list[str]) -> None:
    """Write a solution's entries. May raise `NotData`."""
    objects, parts = writable(stages.objects(), codec), list[StoredPart]()
    packer, mark = stages.job.packer(objects), digest(str(list(map(codec.encode, objects))))[:8]
    for rows, values in stages.pieces():
        name = f"part.{mark}.{len(parts)}"
        entry = part_entry(PositionTable.of_distinct(packer, rows), values)
        parts.append(StoredPart(name, write(name, entry), len(rows)))
    write(INDEX, index_entry(stages.job, codec, objects, stages.goal, parts, notes))


class StoredParts:
    """The positions of some parts, numbered one part after another. A part is read only when it is needed."""

    def __init__(self, packer: Packer, parts: list[StoredPart], read: Read) -> None:
        self.packer, self.parts, self._read = packer, parts, read
        self.lost: Callable[[str], Exception] = LostEntry  # gives the error for a part that is damaged
        self._starts = np.cumsum([0, *(part.positions for part in parts)])
        self._recent = 0  # the last part that had a position; the next is likely in it, or soon after it
        # With no circle of references, the files are unmapped as soon as this is dropped.
        self.opened = lru_cache(_OPEN_PARTS)(partial(StoredParts._open, weakref.proxy(self)))

    def _open(self, index: int) -> tuple[PositionTable, Array]:
        return opened_part(self.packer, self.parts[index], self._read, self.lost)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Key:
        index = int(np.searchsorted(self._starts, number, side="right")) - 1
        return self.opened(index)[0][number - int(self._starts[index])]

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        numbers = (int(self.numbers(words)[0]) for words in self.packer.readings(key))
        return next((number for number in numbers if number >= 0), None)

    def numbers(self, keys: Array) -> Array:
        """The number of each packed position, given as a row of words, or -1 if no part holds it."""
        numbers, left, shards, bits = np.full(len(keys), -1), len(keys), shards_of(keys, 62), bits_in(keys)
        for index in (*range(self._recent, len(self.parts)), *range(self._recent)):
            if not left:
                break
            part = self.parts[index]
            if len(own := np.flatnonzero((shards & (1 << part.bits) - 1 == part.shard) & (numbers < 0))):
                found = self.opened(index)[0].numbers(keys[own], bits)
                numbers[own] = np.where(found < 0, -1, found + self._starts[index])
                if count := int(np.count_nonzero(found >= 0)):
                    self._recent, left = max(0, index - part.shard), left - count
        return numbers

    def values_at(self, numbers: Array, values: Array) -> Array:
        """Fill an array with the values of some positions, and leave it as it is for a negative number."""
        indices = np.searchsorted(self._starts, numbers, side="right") - 1
        for index in np.unique(indices[indices >= 0]).tolist():
            values[indices == index] = self.opened(index)[1][numbers[indices == index] - self._starts[index]]
        return values


class _StoredValues(ByEnd):
    """The values in some parts, indexed by end as `values.py` describes, and read only when they are asked for."""

    def __init__(self, parts: StoredParts) -> None:
        self._parts, first = parts, parts.opened(0)[1]
        self._dtype, self._row = first.dtype, first.shape[1:]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def __len__(self) -> int:
        return len(self._parts) + 1

    def __getitem__(self, ends: int | Array, /) -> Any:
        numbers = np.atleast_1d(ends) - 1
        values = self._parts.values_at(numbers, np.zeros((len(numbers), *self._row), self.dtype))
        return values if np.ndim(ends) else values[0]


def opened_stages(job: Job, codec: Codec, index: Entry, read: Read, lost: Callable[[str], Exception]) -> Stages | None:
    """The solution that an index lists, unless it is not of the kind that is asked for or a part is plainly lost."""
    with suppress(CannotStage, NotData, LostEntry):
        if index.facts.get("form") == FORM:
            return _opened(job, codec, index.facts, read, lost)
    return None


def _opened(job: Job, codec: Codec, facts: Any, read: Read, lost: Callable[[str], Exception]) -> Stages:
    job, objects = replace(job, merges=facts["merges"]), list(map(codec.decode, facts["objects"]))
    parts = StoredParts(job.packer(objects), [StoredPart(*each) for each in facts["parts"]], read)
    totals = Totals(**facts["totals"])
    goal = job.goal([Effect(*codec.decode(each)) for each in facts["effects"]], totals, parts)
    goal.outline.effort.seconds, goal.outline.effort.solving_seconds = facts["seconds"]
    values = job.values(goal, _StoredValues(parts))

    # A small store is checked at once, so that a damaged part is solved again and not refused later.
    for index in range(min(len(parts.parts), _OPEN_PARTS) if len(parts) <= job.tuning.checked_store_positions else 0):
        parts.opened(index)
    parts.lost, explored = lost, list[Any]()

    def total(wanted: Total, report: Report) -> Floats:
        """The moves are not stored, so the game is searched again, once."""
        assert isinstance(values, Floats)
        with Threads(job.threads) as threads:
            if not explored:
                runner = Runner.afresh(job, objects)
                (search := runner.search(MoveCache(job.tuning))).run(job.starts, threads, report)
                numbers = parts.numbers(search.table.keys_of(range(len(search.table))))
                if len(numbers) != len(parts) or numbers.min() < 0:
                    raise CannotStage("the rules lead to other positions than those stored")
                explored.extend([runner.layers(search), np.append(0, numbers + 1)])
            (layers, ends), floats = explored, values.of_total(wanted)
            own = floats.with_columns([Column(pairs[ends], table) for pairs, table in floats.columns])
            layers.fill(own, threads, report)
        for column, found in zip(floats.columns[-floats.own :], own.columns[-floats.own :], strict=True):
            in_memory(column.pairs)[ends] = in_memory(found.pairs)
        return floats

    def pieces() -> Iterator[tuple[Array, Array]]:
        return ((table.rows, held) for table, held in map(parts.opened, range(len(parts.parts))))

    return Stages(job, goal, values, total, lambda: objects, pieces, has_moves=False)
