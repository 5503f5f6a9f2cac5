"""The hash table that numbers positions. Keys lie in rows of as few bytes as they need.

A slot is 32 bits: the number plus 1, which is less than the count of slots, below as many bits of the hash as fit.
"""

from zermelo.support.native.pointers import (
    get,
    get32,
    get_unaligned,
    inlined,
    mix,
    prefetch,
    put,
    put32,
    put_unaligned,
    shift_right,
)

(ROWS, ROW_BYTES, COUNT, SLOTS, BITS) = range(5)
_AHEAD = 16  # how many keys before its turn a slot is fetched; its row follows half way


@inlined
def _word(table: int, number: int, index: int) -> int:
    spare = 8 * index + 8 - get(table, ROW_BYTES)
    word = get_unaligned(get(table, ROWS) + number * get(table, ROW_BYTES), index)
    return word if spare <= 0 else word & shift_right(-1, 8 * spare)


@inlined
def _home(table: int, hashed: int) -> int:
    return shift_right(hashed, 64 - get(table, BITS))


@inlined
def _tag(table: int, hashed: int) -> int:
    return (hashed & 0xFFFFFFFF) >> get(table, BITS) << get(table, BITS)


@inlined
def _candidate(table: int, slot: int, tag: int) -> int:
    """The first slot from this one on that is empty or has the tag."""
    last = (1 << get(table, BITS)) - 1
    while get32(get(table, SLOTS), slot) and (get32(get(table, SLOTS), slot) & 0xFFFFFFFF ^ tag) > last:
        slot = (slot + 1) & last
    return slot


@inlined
def _held(table: int, slot: int) -> int:
    return (get32(get(table, SLOTS), slot) & (1 << get(table, BITS)) - 1) - 1


@inlined
def _number_of(table: int, key: int, width: int, hashed: int, adds: int) -> int:
    tag = _tag(table, hashed)
    slot = _candidate(table, _home(table, hashed), tag)
    while _held(table, slot) >= 0:
        difference = 0
        for index in range(width):
            difference |= _word(table, _held(table, slot), index) ^ get(key, index)
        if not difference:
            return _held(table, slot)
        slot = _candidate(table, (slot + 1) & (1 << get(table, BITS)) - 1, tag)
    if not adds:
        return -1
    new = get(table, COUNT)
    for index in range(width):  # the last word's spare zeros fall on a row that is not yet used
        put_unaligned(get(table, ROWS) + new * get(table, ROW_BYTES), index, get(key, index))
    put32(get(table, SLOTS), slot, tag | new + 1)
    put(table, COUNT, new + 1)
    return new


@inlined
def _hash(key: int, width: int) -> int:
    hashed = 0
    for index in range(width - 1, -1, -1):  # from the last, so that zeros which widen a key change nothing
        hashed = mix(hashed, get(key, index))
    return hashed


def hash_all(keys: int, count: int, width: int, hashes: int) -> None:
    """Give each key's hash."""
    for turn in range(count):
        put(hashes, turn, _hash(keys + 8 * width * turn, width))


def number(table: int, keys: int, count: int, adds: int, hashes: int, numbers: int) -> None:
    """Give each key's number, or -1 for a new one unless it `adds`. Keys have just the words that a row needs."""
    width = (get(table, ROW_BYTES) + 7) >> 3
    for turn in range(count + _AHEAD):
        if turn < count:
            put(hashes, turn, _hash(keys + 8 * width * turn, width))
            prefetch(get(table, SLOTS) + 4 * _home(table, get(hashes, turn)), 0)
        if 0 <= turn - _AHEAD // 2 < count:
            hashed = get(hashes, turn - _AHEAD // 2)
            held = _held(table, _candidate(table, _home(table, hashed), _tag(table, hashed)))
            prefetch(get(table, ROWS) + held * get(table, ROW_BYTES), 0)
        if turn >= _AHEAD:
            due = turn - _AHEAD
            put32(numbers, due, _number_of(table, keys + 8 * width * due, width, get(hashes, due), adds))


def reindex(table: int, start: int, stop: int, hashes: int) -> None:
    """Give slots to some rows. `hashes` is scratch memory."""
    last = (1 << get(table, BITS)) - 1
    for turn in range(start, stop + _AHEAD):
        if turn >= start + _AHEAD:
            hashed = get(hashes, turn % _AHEAD)
            slot = _home(table, hashed)
            while get32(get(table, SLOTS), slot):
                slot = (slot + 1) & last
            put32(get(table, SLOTS), slot, _tag(table, hashed) | turn - _AHEAD + 1)
        if turn < stop:
            hashed = 0
            for index in range((get(table, ROW_BYTES) - 1) >> 3, -1, -1):
                hashed = mix(hashed, _word(table, turn, index))
            put(hashes, turn % _AHEAD, hashed)
            prefetch(get(table, SLOTS) + 4 * _home(table, hashed), 0)


def gather(table: int, numbers: int, count: int, keys: int) -> None:
    """Give the keys of some numbers, in words."""
    width = (get(table, ROW_BYTES) + 7) >> 3
    for turn in range(count):
        for index in range(width):
            put(keys, turn * width + index, _word(table, get32(numbers, turn), index))
