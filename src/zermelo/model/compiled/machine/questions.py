"""Kernels that look up a question, a function with its arguments: among Python's answers, or the rules' own results."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import BOX, LIST, NONE, TRAP, TUPLE
from zermelo.model.compiled.machine.sequences import can_change, duplicate, item, items, kind_of, length
from zermelo.support.native.pointers import copy, get, get32, inlined, mix, put, put32, shift_right

# Remembering goes on at a place in the rules while it has credit, which counts roughly in nanoseconds.
FIRST_CREDIT = 3_000_000
PER_LOOP, PER_SERVICE, _PER_LOOKUP, _PER_WORD = 3, 12, 40, 4
_RESULT, _CAN_CHANGE, _WORTH, _SIZE, _WORDS = range(5)
_INDEX_BITS = (at.STORE_WORDS - 1).bit_length()


def _flatten(m: int, values: int, count: int, size: int, depth: int) -> int:
    """Add values to the question, which has `size` words, and give its new size, or -1.

    A sequence is its length and then its items. A box is that and its extra word, but a set is only its recipe.
    """
    for index in range(count):
        word = get(values, index)
        if not 0 <= size < at.MAX_WORDS or depth > 4 * at.MAX_NESTING:
            return -1
        if not TUPLE <= word & 7 <= BOX:
            put(m, at.QUESTION + size, word)
            size += 1
            continue
        if can_change(word):
            put(m, at.CAN_CHANGE, 1)
        kind = kind_of(word)
        if kind <= at.INSTANCE:
            return -1
        parts = 0 if at.FROZENSET <= kind <= at.SET else length(word)
        put(m, at.QUESTION + size, parts << 7 | (kind & 15) << 3 | word & 7)
        plain = 0  # most hold nothing but numbers and atoms, which spares a call
        while plain < parts and size + plain + 1 < at.MAX_WORDS and item(word, plain) & 7 < TUPLE:
            put(m, at.QUESTION + size + plain + 1, item(word, plain))
            plain += 1
        size += 1 + plain
        size = _flatten(m, items(word) + 8 * plain, parts - plain, size, depth + 1) if plain < parts else size
        if kind >= at.NAMED:
            size = _flatten(m, (word & -8) + 8 * at.EXTRA, 1, size, depth + 1)
    return size


@inlined
def _pose(m: int, function: int, arguments: int, count: int) -> int:
    """Write a question out, and its hash. Gives its size, or -1."""
    put(m, at.QUESTION, function)
    size, hashed = _flatten(m, arguments, count, 1, 0), 0
    for index in range(size):
        hashed = (hashed + get(m, at.QUESTION + index)) * 0x2545F4914F6CDD1D
    put(m, at.HASHED, shift_right(mix(0, hashed ^ shift_right(hashed, 29)), 32))
    return size


@inlined
def _is_posed(m: int, words: int, size: int) -> bool:
    same = 0
    while same < size and get(words, same) == get(m, at.QUESTION + same):
        same += 1
    return same == size


def ask(m: int, function: int, arguments: int, count: int) -> int:
    """Python's answer for a function of the values at `arguments`. If it has none yet, the question is left for it."""
    size = _pose(m, function, arguments, count)
    if size < 0:
        return TRAP
    slot = get(m, at.HASHED) & get(m, at.MEMO_MASK)
    while get(get(m, at.MEMO), slot):
        entry = get(get(m, at.MEMO), slot)  # [answer, size, words...]
        if get(entry, 1) == size and _is_posed(m, entry + 16, size):
            return get(entry, 0)
        slot = (slot + 1) & get(m, at.MEMO_MASK)
    put(m, at.MISSED, 1)
    put(m, at.MISSED_HASH, get(m, at.HASHED))
    put(m, at.MISSED_LENGTH, size)
    return TRAP


def ask_pair(m: int, operation: int, a: int, b: int) -> int:
    """Python's answer for an operation of `layout`."""
    put(m, at.PAIR, a)
    put(m, at.PAIR + 1, b)
    return ask(m, operation, m + 8 * at.PAIR, 2)


@inlined
def _slot(m: int) -> int:
    """A slot is half a word: 1 more than an entry's index in the store, below bits that spare most false looks."""
    return get(m, at.RESULTS) + 4 * (get(m, at.HASHED) >> 32 - at.RESULT_BITS)


@inlined
def _tag(m: int) -> int:
    return get(m, at.HASHED) << _INDEX_BITS & 0x7FFFFFFF


def recall(m: int, credit: int, inputs: int) -> int:
    """What the code whose credit is at this address gave for these inputs.

    It is ENDED if the result is not known, and TRAP if it cannot be kept, because an input may change.
    """
    put(m, at.CAN_CHANGE, 0)
    size = _pose(m, credit, items(inputs), length(inputs))
    put(credit, 0, get(credit, 0) - _PER_LOOKUP - _PER_WORD * (size if size > 0 else at.MAX_WORDS))
    if size < 0 or get(m, at.CAN_CHANGE):
        return TRAP
    index = (get32(_slot(m), 0) ^ _tag(m)) - 1
    entry = get(m, at.STORE) + 8 * index
    if not 0 <= index < at.STORE_WORDS - 1 or get(entry, _SIZE) != size or not _is_posed(m, entry + 8 * _WORDS, size):
        return at.ENDED
    put(credit, 0, min(FIRST_CREDIT, get(credit, 0) + get(entry, _WORTH)))
    put(m, at.WORK, get(m, at.WORK) + 1)
    return duplicate(m, get(entry, _RESULT)) if get(entry, _CAN_CHANGE) else get(entry, _RESULT)


@inlined
def _reserve(m: int, count: int) -> int:
    top = get(m, at.STORE_TOP)
    put(m, at.STORE_TOP, top + 8 * count)
    return top if top + 8 * count <= get(m, at.STORE) + 8 * at.STORE_WORDS else 0


def _stored(m: int, value: int, depth: int) -> int:
    """A lasting copy of a value, or TRAP if there is no room or a part of it may change."""
    if not (TUPLE <= value & 7 <= BOX and get(m, at.ARENA) <= value < get(m, at.LIMIT)):
        return value
    if depth > 4 * at.MAX_NESTING or (depth and can_change(value)) or not -1 <= kind_of(value) < at.KEYS_VIEW:
        return TRAP
    header = at.BOX_WORDS if value & 7 == BOX else 3
    kept = _reserve(m, header + length(value))
    if not kept:
        return TRAP
    copy(value & -8, kept, header)
    put(kept, 1, kept + 8 * header)
    put(kept, at.ROOM, -1)
    for index in range(length(value)):
        put(kept, header + index, _stored(m, item(value, index), depth + 1))
        if get(kept, header + index) == TRAP:
            return TRAP
    if value & 7 == BOX:
        more = get(kept, at.EXTRA)
        put(kept, at.EXTRA, _stored(m, more, 0 if more & 7 == LIST else depth + 1))
        if get(kept, at.EXTRA) == TRAP:
            return TRAP
    return kept | value & 7


def keep(m: int, credit: int, call: int, result: int) -> int:
    """Remember a result. `call` pairs the inputs with the work that it took."""
    top = get(m, at.STORE_TOP)
    size = _pose(m, credit, items(item(call, 0)), length(item(call, 0)))
    kept, entry = _stored(m, result, 0), _reserve(m, _WORDS + size)
    put(credit, 0, get(credit, 0) - _PER_LOOKUP - _PER_WORD * (get(m, at.STORE_TOP) - top >> 3))
    if kept != TRAP and entry:
        put(entry, _RESULT, kept)
        put(entry, _CAN_CHANGE, can_change(result))
        put(entry, _WORTH, item(call, 1) >> 3)
        put(entry, _SIZE, size)
        copy(m + 8 * at.QUESTION, entry + 8 * _WORDS, size)
        put32(_slot(m), 0, _tag(m) | (entry - get(m, at.STORE) >> 3) + 1)
    return NONE


@inlined
def forget_if_full(m: int) -> None:
    """Empty the store of results. Only between steps is none of them in use."""
    if get(m, at.STORE_TOP) >= get(m, at.STORE) + 7 * at.STORE_WORDS:
        put(m, at.STORE_TOP, get(m, at.STORE))
        put(m, at.SORTED_AT, 0)
        for index in range(1 << at.RESULT_BITS):
            put32(get(m, at.RESULTS), index, 0)
