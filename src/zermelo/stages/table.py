"""The positions of a staged game, packed and numbered."""

from collections.abc import Iterable, Iterator

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.packer import Packer
from zermelo.stages.native import hashing
from zermelo.stages.native.calling import record, run
from zermelo.support.growing import enlarged, shrink
from zermelo.support.kernel import Array

MAX_POSITIONS = 2**31 - 2**24
_FULLEST, _AT_ONCE = 0.8, 1 << 18

Numbers = range | Array


def bits_in(keys: Array) -> int:
    """How many bits the longest of some packed keys needs. Each key is a row of 64-bit words."""
    used = np.flatnonzero(keys.any(axis=0)).max(initial=0)
    return 64 * int(used) + int(keys[:, used].view(np.uint64).max(initial=1)).bit_length()


def as_words(rows: Array) -> Array:
    """Packed keys as rows of 64-bit words, given them as rows of bytes."""
    keys = np.zeros((len(rows), (rows.shape[1] + 7) // 8), "<i8")
    keys.view(np.uint8)[:, : rows.shape[1]] = rows
    return keys


def as_array(numbers: Numbers) -> Array:
    """Positions' numbers as the kernels take them."""
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop, dtype=np.int32)
    return np.ascontiguousarray(numbers, np.int32)


def hashes_of(keys: Array) -> Array:
    """The hash of each packed key, given as a row of words."""
    hashes = np.empty(len(keys), np.int64)
    run(hashing.hash_all, keys, *keys.shape, hashes)
    return hashes


def shards_of(keys: Array, bits: int) -> Array:
    """Each packed key's shard: the lowest `bits` of its hash, which a table does not use to pick a slot."""
    return hashes_of(keys) & (1 << bits) - 1


class PositionTable:
    """Numbers positions in the order in which they are added. Any thread may read it once none is adding."""

    def __init__(self, packer: Packer) -> None:
        self.packer = packer
        self._rows, self._slots = np.zeros((0, 1), np.uint8), np.zeros(0, np.int32)
        self._table = np.array([0, 1, 0, 0, 0], np.int64)
        self._make_room(0, 1)

    @staticmethod
    def of(packer: Packer, rows: Iterable[Array]) -> "PositionTable":
        """The table of the different keys among some arrays of rows of bytes."""
        table = PositionTable(packer)
        for some in rows:
            table._make_room(len(some), some.shape[1])
            for start in range(0, len(some), _AT_ONCE):
                table.numbers(as_words(some[start : start + _AT_ONCE]), 8 * some.shape[1], adds=True)
        return table

    @staticmethod
    def of_distinct(packer: Packer, rows: Array, room: int = 0) -> "PositionTable":
        """The table of keys that are known to differ, given as rows of bytes. `room` more are expected."""
        table = PositionTable(packer)
        table._make_room(len(rows) + room, rows.shape[1])
        table._rows[: len(rows)], table._table[hashing.COUNT] = rows, len(rows)
        table._index_all()
        return table

    @staticmethod
    def unindexed(packer: Packer, keys: Array) -> "PositionTable":
        """A table that takes over the "keys" that `arrays` gave, and indexes them only if one is looked up."""
        return PositionTable.from_arrays(packer, keys, np.zeros(0, np.int32))

    def arrays(self) -> dict[str, Array]:
        """The table as arrays to store. The keys end in 8 rows of zeros, since the kernels read whole words."""
        return {"keys": self._rows[: len(self) + 8], "slots": self._slots}

    @staticmethod
    def from_arrays(packer: Packer, keys: Array, slots: Array) -> "PositionTable":
        """A read-only table over what `arrays` gave."""
        table = PositionTable(packer)
        table._rows, table._slots = keys, slots
        table._table = record(keys, keys.shape[1], len(keys) - 8, slots, len(slots).bit_length() - 1)
        return table

    def __len__(self) -> int:
        return int(self._table[hashing.COUNT])

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Key:
        return self.packer.key(as_words(self.rows[number : number + 1])[0])

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        numbers = (int(self.numbers(words, bits_in(words))[0]) for words in self.packer.readings(key))
        return next((number for number in numbers if number >= 0), None)

    @property
    def rows(self) -> Array:
        """The packed keys as rows of bytes. The array is valid only until more keys are added."""
        return self._rows[: len(self)]

    def rows_of(self, numbers: Numbers) -> Array:
        """The `rows` of the positions with these numbers."""
        return self.rows[numbers.start : numbers.stop] if isinstance(numbers, range) else self.rows.take(numbers, 0)

    def keys_of(self, numbers: Numbers) -> Array:
        """The packed keys of the positions with these numbers, as rows of words."""
        keys = np.empty((len(numbers), (self._table[hashing.ROW_BYTES] + 7) // 8), np.int64)
        run(hashing.gather, self._table, as_array(numbers), len(keys), keys)
        return keys

    def numbers(self, keys: Array, bits: int, adds: bool = False) -> Array:
        """The number of each packed key, none longer than `bits`. A new key is added if it `adds`, else gets -1."""
        if adds:
            self._make_room(len(keys), (bits + 7) // 8)
        elif not len(self._slots):
            self._make_room(0, 0)
        width = int(self._table[hashing.ROW_BYTES])
        numbers, words = np.empty(len(keys), np.int32), (width + 7) // 8
        is_long = keys.view(np.uint8)[:, width:].any(axis=1) if bits > 8 * width else None
        if keys.shape[1] != words:
            keys = as_words(np.pad(keys, ((0, 0), (0, words))).view(np.uint8)[:, :width])
        run(hashing.number, self._table, keys, len(keys), adds, np.empty(len(keys), np.int64), numbers)
        if is_long is not None:
            numbers[is_long] = -1
        return numbers

    def _make_room(self, more: int, width: int) -> None:
        table, count, size = self._table, len(self), len(self._slots)
        if is_full := count + more >= _FULLEST * size:
            bits = max(12, int((count + more) / _FULLEST).bit_length())
            if count and bits < 26:  # while a growing table is small, skipping sizes saves more than it costs
                bits += bits % 2
            size = 1 << bits
            shrink(self._slots)
        if is_full or width > table[hashing.ROW_BYTES]:
            self._rows = enlarged(self._rows, count, int(_FULLEST * size) + 8, max(width, self._rows.shape[1]))
            table[[hashing.ROWS, hashing.ROW_BYTES]] = self._rows.ctypes.data, self._rows.shape[1]
        if is_full:
            self._slots = np.zeros(size, np.int32)
            table[[hashing.SLOTS, hashing.BITS]] = self._slots.ctypes.data, bits
            self._index_all()

    def _index_all(self) -> None:
        for start in range(0, len(self), _AT_ONCE):
            run(hashing.reindex, self._table, start, min(len(self), start + _AT_ONCE), np.empty(64, np.int64))
