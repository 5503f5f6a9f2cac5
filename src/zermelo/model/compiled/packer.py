"""Pack single positions into the rows of 64-bit words that compiled rules work on, and unpack them."""

from collections.abc import Iterator
from threading import Lock
from typing import Any

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing, search
from zermelo.model.compiled.machine.heap import Heap, NoWord
from zermelo.model.compiled.machine.keys import KeyReader, with_plain_numbers
from zermelo.support.kernel import Array


class Packer:
    """Turns keys into rows of words, as a search of chunks packs them, and back.

    Rules cut at points have one more field, at `gap`, which is None at every position.
    """

    def __init__(self, heap: Heap | list[Any], start: Key, gap: int | None) -> None:
        self._reader = reader = KeyReader(heap, 0)
        self.heap, self._start, self._gap, self._lock = reader.heap, start, gap, Lock()
        if heap is not self.heap:
            self.heap.close_vocabulary()
        reader.install(at.KEYS, np.zeros(at.MAX_WIDTH, np.int64))
        reader.registers[[at.FIELDS, at.WIDTH, at.SOURCES, at.ROOT]] = (
            len(start) + (gap is not None),
            at.MAX_WIDTH,
            1,
            1,
        )

    def words(self, key: Key) -> Array | None:
        """A key as one row, if it packs."""
        reader, gap = self._reader, self._gap
        with self._lock:
            mark = self.heap.mark()
            try:
                word = self.heap.encode(key if gap is None else (*key[:gap], None, *key[gap:]), as_key=True)
                if reader.run(search.PACK, word) != -1 - packing.FITS:
                    return None
            except NoWord:
                return None
            finally:
                self.heap.release(mark)
            return reader.registers[None, at.BATCH + packing.WORDS :][:, : max(1, self.width)].copy()

    @property
    def bits(self) -> int:
        """How many bits the longest key so far has taken, counting any zeros at its end, which unpacking reads."""
        return int(self._reader.registers[at.WIDEST])

    @property
    def width(self) -> int:
        """How many words the longest key so far has taken."""
        return (self.bits + 63) // 64

    def key(self, words: Array) -> Key:
        """The key that a row stands for."""
        with self._lock:
            row = self._reader.arrays[at.KEYS]
            row[: len(words)], row[len(words) :] = words, 0
            key = self._reader[0]
        return key if self._gap is None else key[: self._gap] + key[self._gap + 1 :]

    def readings(self, key: Key) -> Iterator[Array]:
        """The rows of a key and then of equal ones, such as False for 0 where the game starts with a boolean."""
        plain = with_plain_numbers(key)
        pairs = zip(plain, self._start, strict=True)
        for each in (
            key,
            plain,
            tuple(bool(new) if type(old) is bool and new in (0, 1) else new for new, old in pairs),
        ):
            if (words := self.words(each)) is not None:
                yield words
