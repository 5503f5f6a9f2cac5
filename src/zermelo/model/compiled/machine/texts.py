"""Kernels for strings.

Single characters, and the strings that were known before a kernel first made a string, are atoms: words that equal only
themselves. Every other string is a box that holds its characters. So each string has just one form.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import ATOM, LIST, NONE, TRAP, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import (
    as_tuple,
    enlarge,
    item,
    items,
    joined,
    kind_of,
    length,
    new_box,
    new_sequence,
)
from zermelo.support.native.pointers import copy, get, inlined, put


@inlined
def spelled(m: int, value: int) -> int:
    """A string's characters as a tuple, or 0 for any other value."""
    if value & 7 == ATOM:
        return get(get(m, at.SPELLINGS), value >> 4)
    return as_tuple(value) if kind_of(value) == at.TEXT else 0


@inlined
def with_character(hashed: int, character: int) -> int:
    """The hash of a string that is one character longer. Python runs this too."""
    return (hashed * 8_191 + (character >> 4) + 1) & 0xFFFFFFF


@inlined
def occurs_at(whole: int, part: int, start: int) -> bool:
    """Whether one tuple of characters goes on with another, for which it has room."""
    same = 0
    while same < length(part) and item(whole, start + same) == item(part, same):
        same += 1
    return same == length(part)


def text_of(m: int, characters: int) -> int:
    """The string with these characters."""
    if characters == TRAP:
        return TRAP
    if length(characters) == 1:
        return item(characters, 0)
    if not get(m, at.VOCABULARY):
        return ask_pair(m, at.CLOSE_VOCABULARY, NONE, NONE)
    slot = 0
    for index in range(length(characters)):
        slot = with_character(slot, item(characters, index))
    while get(get(m, at.VOCABULARY), slot & get(m, at.VOCABULARY_MASK)):
        atom = get(get(m, at.VOCABULARY), slot & get(m, at.VOCABULARY_MASK))
        if length(spelled(m, atom)) == length(characters) and occurs_at(spelled(m, atom), characters, 0):
            return atom
        slot += 1
    return new_box(m, at.TEXT, characters, NONE)


def concatenated(m: int, a: int, b: int) -> int:
    """The string with the characters of two tuples."""
    return text_of(m, joined(m, TUPLE, a, b))


def find(whole: int, part: int, start: int) -> int:
    """Where one tuple of characters first occurs in another, or -1."""
    for index in range(start, length(whole) - length(part) + 1):
        if occurs_at(whole, part, index):
            return index
    return -1


def join(m: int, separator: int, parts: int) -> int:
    """`separator.join(parts)`, for a sequence of parts; or NONE if one of them is no string."""
    characters = new_sequence(m, LIST, 0)
    for index in range(2 * length(parts) - 1 if characters != TRAP else 0):
        more = spelled(m, separator if index & 1 else item(parts, index >> 1))
        if not more:
            return NONE
        if enlarge(m, characters, length(characters) + length(more)) == TRAP:
            return TRAP
        copy(items(more), items(characters) + 8 * length(characters), length(more))
        put(characters & -8, 0, length(characters) + length(more))
    return text_of(m, characters)
