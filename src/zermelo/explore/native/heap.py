"""Python's values as the machine's words, and back."""

import ctypes
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from zermelo.explore.native.layout import ATOM, BOOL, INT, LARGEST, LIST, OBJECT, TUPLE
from zermelo.support.kernel import Array

_CHUNK_WORDS = 1 << 16


class NoWord(Exception):
    """A value that the machine cannot hold, or a word that Python cannot read."""


class Heap:
    """Constants, in memory that never moves, and the objects that words refer to by index."""

    def __init__(self, atoms: Sequence[Any] = (None,)) -> None:
        self._objects = list(atoms)
        self._words = {_identity(atom): _atom_word(index, atom) for index, atom in reversed([*enumerate(atoms)])}
        self._chunks: list[Array] = []
        self._address = self._used = 0

    def atoms(self) -> list[Any]:
        """The objects that a position can hold, at their indices, with None for each of the others."""
        return [each if _is_atom(each) else None for each in self._objects]

    def place(self, words: Sequence[int]) -> int:
        """Keep some words, and return their address."""
        address = self._reserve(len(words))
        self._chunks[-1][self._used - len(words) : self._used] = words
        return address

    def mark(self) -> tuple[int, int]:
        """A point to `release` back to."""
        return len(self._chunks), self._used

    def release(self, mark: tuple[int, int]) -> None:
        """Reuse the memory taken since `mark`."""
        self._used = mark[1] if mark[0] == len(self._chunks) else 0

    def encode(self, value: Any) -> int:
        """A value's word. A list becomes one that cannot change."""
        kind = type(value)
        if kind is int and -LARGEST - 1 <= value <= LARGEST:
            return value << 3
        if kind is bool:
            return value << 3 | BOOL
        if kind is tuple or kind is list:
            items = [self.encode(item) for item in value]
            address = self._reserve(3 + len(items))
            self._chunks[-1][self._used - 3 - len(items) : self._used] = [len(items), address + 24, -1, *items]
            return address | (TUPLE if kind is tuple else LIST)
        key = _identity(value)
        if key not in self._words:
            index = len(self._objects)
            self._objects.append(value)
            self._words[key] = _atom_word(index, value) if _is_atom(value) else index << 3 | OBJECT
        return self._words[key]

    def decode(self, word: int) -> Any:
        """A word's value."""
        tag = word & 7
        if tag == INT:
            return word >> 3
        if tag == ATOM:
            return self._objects[word >> 4]
        if tag in (TUPLE, LIST):
            count, address = (ctypes.c_int64 * 2).from_address(word & -8)
            items = [self.decode(item) for item in (ctypes.c_int64 * count).from_address(address)[:]]
            return tuple(items) if tag == TUPLE else items
        if tag == BOOL:
            return bool(word >> 3)
        if tag == OBJECT:
            return self._objects[word >> 3]
        raise NoWord

    def decode_flat(self, word: int, following: Iterator[int], lists: list[list[Any]]) -> Any:
        """A value from a question, where a sequence is its length and then its items. Its lists go into `lists`."""
        if word & 7 not in (TUPLE, LIST):
            return self.decode(word)
        items = [self.decode_flat(next(following), following, lists) for _ in range(word >> 3)]
        if word & 7 == TUPLE:
            return tuple(items)
        lists.append(items)
        return items

    def _reserve(self, count: int) -> int:
        if not self._chunks or self._used + count > len(self._chunks[-1]):
            self._chunks.append(np.zeros(max(count, _CHUNK_WORDS), np.int64))
            self._address, self._used = self._chunks[-1].ctypes.data, 0
        self._used += count
        return self._address + 8 * (self._used - count)


def _atom_word(index: int, atom: Any) -> int:
    return (index << 1 | bool(atom)) << 3 | ATOM


def _is_atom(value: Any) -> bool:
    """Whether a value equals no other word's value, but for an object's."""
    kind = type(value)
    return value is None or kind in (str, int) or (isinstance(value, Enum) and kind.__eq__ is object.__eq__)


def _identity(value: Any) -> Any:
    """A key that is the same only for values that no rules could tell apart."""
    kind = type(value)
    if kind in (float, Decimal, range):
        if value != value:
            raise NoWord  # NaN equals itself only inside a container, and there only by identity
        return kind, repr(value)
    return (kind, value) if kind in (str, int, Fraction) else id(value)
