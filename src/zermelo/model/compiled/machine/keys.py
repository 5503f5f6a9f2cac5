"""The scratch memory in which one thread packs, unpacks and finds positions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from zermelo.graph.keys import Key
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing, search
from zermelo.model.compiled.machine.heap import Heap, NoWord
from zermelo.model.compiled.machine.kernels import kernels
from zermelo.rules.frozen import Frozen, with_items
from zermelo.support.kernel import Array


class KeyReader:
    """Registers over a table of positions, with which the kernel packs, unpacks and finds them."""

    def __init__(self, atoms: Sequence[Any] | Heap, arena_words: int) -> None:
        self.registers = np.zeros(at.MACHINE_WORDS, np.int64)
        self.heap = atoms if isinstance(atoms, Heap) else Heap(self.registers, atoms)
        self.arrays: dict[int, Array] = {}
        self._address, self._command = self.registers.ctypes.data, kernels().command
        self.install(at.ARENA, np.empty(arena_words + at.UNPACKED_WORDS, np.int64))
        self.registers[at.LIMIT] = self.registers[at.ARENA] + 8 * arena_words

    def install(self, register: int, array: Array) -> None:
        """Point a register at an array."""
        self.arrays[register] = array
        self.registers[register] = array.ctypes.data

    def run(self, order: int, a: int = 0, b: int = 0) -> int:
        """Have the kernel `search.command` carry out an order."""
        return self._command(self._address, order, a, b)

    def __len__(self) -> int:
        return int(self.registers[at.COUNT])

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Key:
        return self.heap.decode(self.run(search.UNPACK, number))

    def find(self, key: Key) -> int | None:
        """A position's number, if it was reached."""
        number = self._look_up(search.FIND, key)
        if number < -1:
            number = self._look_up(search.FIND, with_plain_numbers(key))
        return None if number < 0 else number

    def _look_up(self, order: int, key: Key, stage: int = 0) -> int:
        mark = self.heap.mark()
        try:
            return self.run(order, self.heap.encode(tuple(key), as_key=True), stage)
        except NoWord:
            return -1 - packing.CANNOT_PACK
        finally:
            self.heap.release(mark)


def with_plain_numbers(value: Any) -> Any:
    """A value with each part replaced by the built-in one that it equals, such as 2 for 2.0."""
    if isinstance(value, tuple):
        return tuple(map(with_plain_numbers, value))
    if isinstance(value, frozenset):
        return frozenset(map(with_plain_numbers, value))
    if isinstance(value, Frozen):
        return with_items(value, with_plain_numbers)
    try:
        plain = str(value) if isinstance(value, str) else int(value)
    except (TypeError, ValueError, OverflowError):
        return value
    return plain if plain == value else value
