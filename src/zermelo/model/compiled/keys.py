"""The positions that a compiled listing has found, as plain data that any thread can read."""

import threading
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import search
from zermelo.model.compiled.machine.keys import KeyReader
from zermelo.support.kernel import Array

_SCANS_WORTH_A_TABLE = 20
_READ_AT_ONCE = 1_024


class PackedKeys:
    """A row of `words` for each position of so many `items`. `masks` marks booleans, and `atoms` holds texts.

    Lookups scan the rows until there have been enough of them to pay for a hash table.
    """

    def __init__(self, words: Array, masks: Array | None, atoms: list[Any], items: int) -> None:
        self.words, self.masks, self.atoms, self.items = words, masks, atoms, items
        self._local = threading.local()
        self._table: Array | None = None
        self._scanned = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedKeys, (self.words, self.masks, self.atoms, self.items)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Key]:
        firsts = range(0, len(self), _READ_AT_ONCE)
        return chain.from_iterable(self._rows(first, min(_READ_AT_ONCE, len(self) - first)) for first in firsts)

    def __getitem__(self, number: int) -> Key:
        return self._reader()[number]

    def _rows(self, first: int, count: int) -> Iterator[Key]:
        """`count` keys, from number `first` on. If no key holds a sequence, they are read a field at a time."""
        reader, words = self._reader(), np.full(1 + count * self.items, count, np.int64)
        reader.run(search.UNPACK_ROWS, first, words.ctypes.data)
        if not self.items or (words[1:] & 7 > at.OBJECT).any():
            return map(self.__getitem__, range(first, first + count))
        fields, decode = words[1:].reshape(count, self.items).T, reader.heap.decode
        columns = [map(decode, each.tolist()) if (each & 7).any() else (each >> 3).tolist() for each in fields]
        return zip(*columns, strict=True)

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        reader = self._reader()
        if at.TABLE not in reader.arrays and self._scanned > _SCANS_WORTH_A_TABLE * len(self):
            table, bits = self._table, (len(self) * 4 // 3).bit_length()
            reader.registers[at.TABLE_BITS] = bits
            reader.install(at.TABLE, np.zeros(1 << bits, np.int64) if table is None else table)
            if table is None:
                reader.run(search.REINDEX)
                self._table = reader.arrays[at.TABLE]  # other threads see it only once it is full
        number = reader.find(key)
        self._scanned += len(self) if number is None else number
        return number

    def _reader(self) -> KeyReader:
        try:
            return self._local.reader
        except AttributeError:
            reader = self._local.reader = KeyReader(self.atoms, 0)
        reader.heap.close_vocabulary()
        reader.registers[[at.FIELDS, at.COUNT, at.WIDTH]] = self.items, *self.words.shape
        reader.install(at.KEYS, self.words)
        if self.masks is not None:
            reader.install(at.MASKS, self.masks)
        return reader
