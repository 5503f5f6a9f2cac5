"""Turn Python's values into the machine's 64-bit words, and back. layout.py says what atoms and boxes are."""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import records, search
from zermelo.model.compiled.machine.kernels import kernels
from zermelo.model.compiled.machine.layout import ATOM, BOOL, BOX, INT, LARGEST, LIST, NONE, OBJECT, TUPLE
from zermelo.model.compiled.machine.texts import with_character
from zermelo.rules.frozen import FrozenDict, FrozenList, FrozenSet
from zermelo.support.kernel import Array

_CHUNK_WORDS = 1 << 16
_MOST_MEMBERS = 2_000  # a larger set stays an object
# The class and the default factory of each kind of box that is a dict.
DICTS: dict[int, tuple[type, type | None]] = {at.DICT: (dict, None), at.COUNTER: (Counter, None)}
DICTS |= {at.DEFAULT_INT: (defaultdict, int), at.DEFAULT_LIST: (defaultdict, list), at.DEFAULT_SET: (defaultdict, set)}
DICT_KINDS = {form: kind for kind, form in DICTS.items()}
_THAWED = {FrozenList: list, FrozenSet: set}


class NoWord(Exception):
    """A value that the machine cannot hold, or a word that Python cannot read."""


class Heap:
    """Constants, in memory that never moves, and the objects that words refer to by index."""

    def __init__(self, registers: Array, atoms: Sequence[Any] = (None, None)) -> None:
        self.classes: dict[type, int] = {}  # the word of each class of record, and of each plain class
        self._registers, self._objects = registers, list(atoms)
        self._words = {_identity(atom): _word_of(index, atom) for index, atom in reversed([*enumerate(atoms)])}
        self._chunks: list[Array] = []
        self._address = self._used = 0
        self._spellings, self._spelled = np.zeros(0, np.int64), list[Array]()
        self._vocabulary: Array | None = None
        for index, atom in enumerate(atoms):
            self._spell(index, atom)

    def close_vocabulary(self) -> None:
        """From now on a new string is a box, unless it is one character."""
        if self._vocabulary is not None:
            return
        self.encode("")
        longer = [each for each in self._objects if type(each) is str and len(each) != 1]
        self._vocabulary = table = np.zeros(4 << len(longer).bit_length(), np.int64)
        for text in longer:
            slot = 0
            for character in text:
                slot = with_character(slot, self.encode(character))
            while table[slot % len(table)]:
                slot += 1
            table[slot % len(table)] = self.encode(text)
        self._registers[[at.VOCABULARY, at.VOCABULARY_MASK]] = table.ctypes.data, len(table) - 1

    def atoms(self) -> list[Any]:
        """The objects that are atoms, at their indices, with None for each of the others."""
        return [each if _is_atom(each) else None for each in self._objects]

    def field_objects(self) -> list[Any]:
        """The objects that a packed position may refer to, by index: atoms, floats and the like, and record classes."""
        classes = {id(each) for each in self.classes if records.fields_of(each) is not None}
        return [each if _can_be_field(each) or id(each) in classes else None for each in self._objects]

    def objects_from(self, index: int, word: int) -> list[Any]:
        """The objects in a position's word that have at least this index."""
        if word & 7 < TUPLE:
            return [self._objects[word >> 4]] if word & 6 and word >> 4 >= index else []
        parts = _items(word)
        if at.NAMED <= self.kind_of(word) <= at.RECORD or self.kind_of(word) in DICTS:
            parts.append(ctypes.c_int64.from_address((word & -8) + 8 * at.EXTRA).value)
        return [each for part in parts for each in self.objects_from(index, part)]

    def place(self, words: Sequence[int]) -> int:
        """Keep some words, and return their address."""
        address = self._reserve(len(words))
        self._chunks[-1][self._used - len(words) : self._used] = words
        return address

    def mark(self) -> tuple[int, int]:
        """How much memory is taken now, for `release` to go back to."""
        return len(self._chunks), self._used

    def release(self, mark: tuple[int, int]) -> None:
        """Reuse the memory taken since `mark`."""
        self._used = mark[1] if mark[0] == len(self._chunks) else 0

    def encode(self, value: Any, as_key: bool = False) -> int:
        """A value's word. A list or a set becomes one that cannot change. The sets in a key get no recipe."""
        kind = _THAWED.get(type(value), type(value)) if as_key else type(value)
        if kind is int and -LARGEST - 1 <= value <= LARGEST:
            return value << 3
        if kind is bool:
            return value << 3 | BOOL
        if kind is tuple or kind is list:
            return self._sequence([self.encode(item, as_key) for item in value], TUPLE if kind is tuple else LIST)
        if kind is str:
            if len(value) == 1 or self._vocabulary is None or (kind, value) in self._words:
                return self._object(value)
            return self._sequence([*map(self._object, value)], BOX, at.TEXT, NONE, 0, 0)
        if kind is Fraction and max(abs(value.numerator), value.denominator) <= at.LARGEST_TERM:
            return self._sequence([value.numerator << 3, value.denominator << 3], BOX, at.FRACTION, NONE, 0, 0)
        if kind in (set, frozenset) and len(value) <= _MOST_MEMBERS:
            members = kernels().command(self._registers.ctypes.data, search.MEMBERS, self.encode((*value,), as_key), 0)
            if members & 7 == LIST:
                recipe = NONE if as_key else self._object(value)
                return self._sequence(_items(members), BOX, at.SET if kind is set else at.FROZENSET, recipe, 0, 0)
        elif as_key and kind is FrozenDict and (box := DICT_KINDS.get((value.kind, value.factory))):
            values = self.encode([*value.values()], as_key)
            return self._sequence([self.encode(key, as_key) for key in value], BOX, box, values, 0, 0)
        elif (parts := records.parts_of(value)) is not None:
            form = at.NAMED if isinstance(value, tuple) else at.RECORD
            return self._sequence([self.encode(part, as_key) for part in parts], BOX, form, self.class_word(kind), 0, 0)
        return self._object(value)

    def class_word(self, kind: type) -> int:
        """The word of a class of record or a plain class, which is known from then on."""
        return self.classes.setdefault(kind, self._object(kind))

    def decode(self, word: int) -> Any:
        """The value of a word that is no sequence, or of one in a position."""
        tag = word & 7
        if tag == INT:
            return word >> 3
        if tag == BOOL:
            return bool(word >> 3)
        if tag == at.TRAP or word == at.ENDED:
            raise NoWord
        if tag <= OBJECT:
            return self._objects[word >> 4]
        items = [item >> 3 if item & 7 == INT else self.decode(item) for item in _items(word)]
        if tag != BOX:
            return tuple(items) if tag == TUPLE else FrozenList(items)
        kind, extra = (ctypes.c_int64 * at.BOX_WORDS).from_address(word & -8)[at.KIND : at.EXTRA + 1]
        if kind in DICTS:
            return FrozenDict(zip(items, self.decode(extra), strict=True), *DICTS[kind])
        if kind >= at.FROZENSET:
            return frozenset(items) if kind == at.FROZENSET else FrozenSet(items)
        return unboxed(kind, items, self.decode(extra))

    def kind_of(self, word: int) -> int:
        """A constant's kind of box, or -1."""
        return ctypes.c_int64.from_address((word & -8) + 8 * at.KIND).value if word & 7 == BOX else -1

    def _object(self, value: Any) -> int:
        key = _identity(value)
        if key not in self._words:
            self._words[key] = _word_of(len(self._objects), value)
            self._objects.append(value)
            self._spell(len(self._objects) - 1, value)
        return self._words[key]

    def _spell(self, index: int, value: Any) -> None:
        if index >= len(self._spellings):
            self._spelled.append(self._spellings)  # another thread may still be reading them
            self._spellings = np.concatenate([self._spellings, np.zeros(index + 256, np.int64)])
            self._registers[at.SPELLINGS] = self._spellings.ctypes.data
        if type(value) is str:  # in memory of its own, which `release` leaves alone
            self._spelled.append(words := np.array([len(value), 0, -1, *map(self._object, value)], np.int64))
            words[1] = words.ctypes.data + 24
            self._spellings[index] = words.ctypes.data | TUPLE

    def _sequence(self, items: list[int], tag: int, *more: int) -> int:
        size = 3 + len(more) + len(items)
        address = self._reserve(size)
        header = len(items), address + 8 * (size - len(items)), -1, *more
        self._chunks[-1][self._used - size : self._used] = [*header, *items]
        return address | tag

    def _reserve(self, count: int) -> int:
        if not self._chunks or self._used + count > len(self._chunks[-1]):
            self._chunks.append(np.zeros(max(count, _CHUNK_WORDS), np.int64))
            self._address, self._used = self._chunks[-1].ctypes.data, 0
        self._used += count
        return self._address + 8 * (self._used - count)


def unboxed(kind: int, items: list[Any], extra: Any) -> Any:
    """The string, number or record that a box holds."""
    if kind == at.TEXT:
        return "".join(items)
    if kind == at.FRACTION:
        return Fraction(*items)
    if kind == at.QUOTIENT:
        return items[0] / items[1] if items[1] > 0 else 1 - (items[1] - items[0]) / items[1]
    return records.record(extra, items)


@lru_cache(maxsize=256)
def _words(count: int) -> Any:
    """A function that reads `count` words at an address."""
    return (ctypes.c_int64 * count).from_address


def _items(sequence: int) -> list[int]:
    count, address = _words(2)(sequence & -8)[:]
    return _words(count)(address)[:]


def _word_of(index: int, value: Any) -> int:
    return index << 4 | (bool(value) << 3 | ATOM if _is_atom(value) else _can_be_field(value) << 3 | OBJECT)


def _can_be_field(value: Any) -> bool:
    return type(_identity(value)) is tuple or isinstance(value, Enum)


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
    return (kind, value) if kind in (str, int, Fraction, bytes) else id(value)
