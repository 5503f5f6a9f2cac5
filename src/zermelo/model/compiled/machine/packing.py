"""Positions packed into a few words each, and the hash table that numbers them.

Each number, atom and tuple length is a six-bit header, which gives its kind and size, and then its bits after the
leading 1. True packs as 1 does, because Python holds them equal; a separate mask records which of the zeros and ones
are booleans. Positions that differ only in their masks are twins, and each has its own number if the rules could tell
them apart. In a search of chunks the mask follows the other bits, so that twins are simply two positions.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.fields import is_container, may_share
from zermelo.model.compiled.machine.layout import ATOM, BOOL, LIST, NONE, OBJECT, TUPLE
from zermelo.model.compiled.machine.sequences import extra, items, kind_of, length, new_box, new_sequence, new_tuple
from zermelo.support.native.pointers import bit_length, get, inlined, mix, prefetch, put, put32, shift_right

FITS, TOO_WIDE, CANNOT_PACK = range(3)
# The first header of each kind. Past a kind's last header comes _LONG, then six bits of size and six of kind.
_NATURAL, _NEGATIVE, _ATOM, _TUPLE, _LONG = 0, 37, 45, 55, 63
_OBJECT, _BOX, _CONTAINER = 1, 2, 3  # these kinds are always long; a container is a list, a set or a dict
_NOT_SHORT = ~((1 << _NEGATIVE + 2) - 8)  # no such bit is set in a natural number that has a short header
_AHEAD = 12  # how many positions before its turn a slot is fetched; its key follows half way
_EDGE, _REPEATS, _HASH, _MASK, STAGE, WORDS = range(6)


@inlined
def waiting(m: int, index: int) -> int:
    """The address of an entry in the batch of positions that wait to be looked up."""
    return m + 8 * (at.BATCH + index * (WORDS + get(m, at.WIDTH) + 2))


@inlined
def _write(words: int, width: int, used: int, bits: int, size: int) -> int:
    """Add bits after those `used`, whose last word is zero above them. What does not fit goes to two spare words."""
    index, offset = min(used >> 6, width), used & 63
    put(words, index, get(words, index) | bits << offset)
    put(words, index + 1, shift_right(shift_right(bits, 1), 63 - offset))
    return used + size


@inlined
def _read(words: int, used: int, size: int) -> int:
    if not size:
        return 0
    index, offset = used >> 6, used & 63
    bits = shift_right(get(words, index), offset)
    if offset + size > 64:
        bits |= get(words, index + 1) << 64 - offset
    return bits & shift_right(-1, 64 - size)


@inlined
def _from(words: int, used: int, last: int) -> int:
    """The next 64 bits. Any past the `last` word mean nothing."""
    index, offset = used >> 6, used & 63
    return shift_right(get(words, index), offset) | get(words, min(index + 1, last)) << 1 << 63 - offset


@inlined
def _hash(words: int, width: int) -> int:
    """32 bits that do not change when keys are widened with zeros."""
    hashed = 0
    for index in range(width - 1, -1, -1):
        hashed = mix(hashed, get(words, index))
    return shift_right(hashed, 32)


@inlined
def _has_class(kind: int) -> bool:
    return at.NAMED <= kind <= at.RECORD


@inlined
def _is_field(m: int, value: int) -> bool:
    """Whether a value is a box that a position can hold. Notes the kinds that only Python can compare."""
    kind = kind_of(value)
    if at.FRACTION <= kind <= at.RECORD:
        put(m, at.HOLDS_OBJECTS, 1)
        return get(m, at.ROOT) != 0
    return 0 <= kind <= at.FROZENSET


@inlined
def _object_in(value: int) -> int:
    return value >> 4 if value & 7 < TUPLE else extra(value) >> 4 if _has_class(kind_of(value)) else 0


@inlined
def _put_aside(m: int, depth: int, values: int, index: int, count: int) -> None:
    """Note that the items at the address `values` are still to be packed, from `index` up to `count`."""
    frame = m + 8 * (at.STACK + 3 * depth)
    put(frame, 0, values)
    put(frame, 1, index)
    put(frame, 2, count)


def pack(m: int, position: int, player: int, entry: int, is_from_rules: bool) -> int:
    """Pack a position, and the player if it is not negative, into an entry of the batch.

    Listed moves are packed after the last one is made, so a list in one must have been copied as it was yielded.
    """
    width, words = get(m, at.WIDTH), entry + 8 * WORDS
    for index in range(width):
        put(words, index, 0)
    values, count = items(position), length(position)
    used, mask, flag, depth, index = 0, 0, 1, 0, 0
    new_objects = 0 if get(entry, STAGE) == at.AT_POINT else get(m, at.NEW_OBJECTS)  # a point stays in its process
    while True:
        while index < count and not get(values, index) & _NOT_SHORT:  # most are, and they need no branch
            number = get(values, index) >> 3
            size = bit_length(number)
            used = _write(words, width, used, (number ^ 1 << size >> 1) << 6 | size, 5 + max(1, size))
            flag, index = flag << (size <= 1), index + 1
        if index < count:
            value = get(values, index)
            index += 1
        elif depth:
            depth -= 1
            frame = m + 8 * (at.STACK + 3 * depth)
            values, index, count = get(frame, 0), get(frame, 1), get(frame, 2)
            continue
        elif player >= 0:
            value, player = player << 3, -1
        else:
            break
        if not value & 6:
            number = value >> 3
            code, kind, room = (number, _NATURAL, _NEGATIVE) if number >= 0 else (~number, _NEGATIVE, _ATOM)
            if value & 7 == BOOL and not flag:
                return CANNOT_PACK
            mask |= flag if value & 7 == BOOL else 0
            flag <<= 0 <= number <= 1
        elif value & 7 == ATOM:
            code, kind, room = value >> 3, _ATOM, _TUPLE
        elif value & 15 == 8 | OBJECT and get(m, at.ROOT):  # once the search is over, no position has one
            code, kind, room = value >> 4, _OBJECT, 0
            put(m, at.HOLDS_OBJECTS, 1)
        elif (value & 7 == TUPLE or _is_field(m, value)) and depth < at.MAX_NESTING:
            _put_aside(m, depth, values, index, count)
            depth, values, index, count = depth + 1, items(value), 0, length(value)
            code, kind, room = count, _TUPLE, _LONG
            if value & 7 != TUPLE:
                code, kind, room = (extra(value) >> 4 << 16 if _has_class(kind_of(value)) else 0) | count << 3, _BOX, 0
                code |= kind_of(value)
        elif is_container(value) and depth < at.MAX_NESTING and (get(m, at.HAS_CONTAINERS) or not get(m, at.LISTS)):
            if is_from_rules and may_share(m, position):
                return CANNOT_PACK
            is_from_rules = False  # once is enough
            _put_aside(m, depth, values, index, count)
            depth, values, index, count = depth + 1, items(value), 0, length(value)
            code, kind, room = count << 3 | max(0, kind_of(value) - at.FROZENSET), _CONTAINER, 0
            if kind_of(value) >= at.DICT:  # its values follow its keys
                _put_aside(m, depth, items(extra(value)), 0, count)
                depth += 1
        else:
            return CANNOT_PACK
        if value & 6 and 0 < new_objects <= _object_in(value):
            return CANNOT_PACK
        size = bit_length(code)
        code ^= 1 << size >> 1
        if kind + size < room:
            used = _write(words, width, used, code << 6 | kind + size, 6 + max(0, size - 1))
        else:
            used = _write(words, width, used, kind << 12 | size << 6 | _LONG, 18)
            used = _write(words, width, used, code, max(0, size - 1))
    if get(m, at.SOURCES):
        used, mask = _write(words, width, used, mask, bit_length(mask)) if mask else used, 0
        put(m, at.WIDEST, max(get(m, at.WIDEST), used))
    if used > 64 * width or (mask and not get(m, at.MASKS)):
        put(m, at.WANTS_WIDTH, (used + 63) >> 6)
        put(m, at.WANTS_MASKS, mask)
        return TOO_WIDE if used <= 64 * at.MAX_WIDTH else CANNOT_PACK
    put(entry, _MASK, mask)
    return FITS


def unpack(m: int, number: int) -> int:
    """The key of a numbered position, as a new tuple."""
    words = get(m, at.KEYS) + 8 * number * get(m, at.WIDTH)
    if not get(m, at.SOURCES):
        return _unpacked(m, words, get(get(m, at.MASKS), number) if get(m, at.MASKS) else 0, number)
    key = _unpacked(m, words, 0, 0)
    mask = _read(words, get(m, at.MASK_AT), min(64, 64 * get(m, at.WIDTH) - get(m, at.MASK_AT)))
    return _unpacked(m, words, mask, 0) if mask else key


@inlined
def _container(m: int, form: int, parts: int) -> int:
    """The list, set or dict whose items, or whose keys and then values, will be put into `parts`."""
    put(m, at.HAS_CONTAINERS, 1)
    if at.FROZENSET + form < at.DICT:
        return new_box(m, at.SET, parts, NONE) if form else parts
    count, values = length(parts) >> 1, new_sequence(m, LIST, 0)
    made = new_box(m, at.FROZENSET + form, parts, values)
    put(made & -8, 0, count)
    put(values & -8, 0, count)
    put(values & -8, 1, items(parts) + 8 * count)
    return made


def _unpacked(m: int, words: int, mask: int, number: int) -> int:
    key = new_sequence(m, TUPLE, get(m, at.FIELDS) + get(m, at.TRACKS))
    filling, index, depth, used, last = key, 0, 0, 0, get(m, at.WIDTH) - 1
    while index < length(filling) or depth:
        if index == length(filling):
            depth -= 1
            filling, index = get(m, at.STACK + 2 * depth), get(m, at.STACK + 2 * depth + 1)
            continue
        bits = _from(words, used, last)
        header = bits & 63
        if header < _NEGATIVE:  # most are, and they need no further branch
            is_small, size = header <= 1, max(1, header) - 1
            code = 1 << header >> 1 | bits >> 6 & (1 << size) - 1
            put(items(filling), index, code << 3 | mask & is_small)
            mask, used, index = shift_right(mask, is_small), used + 6 + size, index + 1
            continue
        if header == _LONG:
            size, kind, used = _read(words, used + 6, 6), _read(words, used + 12, 6), used + 18
        else:
            kind = _NEGATIVE if header < _ATOM else _ATOM if header < _TUPLE else _TUPLE
            size, used = header - kind, used + 6
        code = 1 << size >> 1 | _read(words, used, max(0, size - 1))
        used += max(0, size - 1)
        parts = 0
        if kind == _NATURAL:
            value = code << 3
        elif kind == _CONTAINER:
            parts = new_sequence(m, LIST, code >> 3 << (code & 7 > at.SET - at.FROZENSET))
            value = _container(m, code & 7, parts)
        elif kind == _NEGATIVE:
            value = ~code << 3
        elif kind == _BOX:
            value = new_sequence(m, TUPLE, code >> 3 & 0x1FFF)
            more = code >> 16 << 4 | OBJECT if _has_class(code & 7) else NONE
            if code & 7 == at.FROZENSET:
                more = new_tuple(m, 3, at.FROM_FIELD << 3, number << 3, value)
            value = new_box(m, code & 7, value, more)
        elif kind == _OBJECT:
            value = code << 4 | 8 | OBJECT
        else:
            value = code << 3 | ATOM if kind == _ATOM else new_sequence(m, TUPLE, code)
        put(items(filling), index, value)
        index += 1
        if value & 7 >= TUPLE:
            put(m, at.STACK + 2 * depth, filling)
            put(m, at.STACK + 2 * depth + 1, index)
            filling, index, depth = parts or value, 0, depth + 1
    put(m, at.MASK_AT, used)
    return key


@inlined
def _home(m: int, entry: int) -> int:
    return get(entry, _HASH) >> 32 - get(m, at.TABLE_BITS)


@inlined
def hash_of(m: int, entry: int) -> None:
    """Give a packed position the hash that the table goes by."""
    put(entry, _HASH, _hash(entry + 8 * WORDS, get(m, at.WIDTH)))


@inlined
def _matches(m: int, number: int, entry: int) -> bool:
    width, difference = get(m, at.WIDTH), 0
    for index in range(width):
        difference |= get(get(m, at.KEYS), number * width + index) ^ get(entry, WORDS + index)
    return not difference


def scan(m: int, entry: int) -> int:
    """The number of a packed position, or -1, without the table."""
    for number in range(get(m, at.COUNT)):
        if _matches(m, number, entry):
            return number
    return -1


@inlined
def number_of(m: int, entry: int, adds: bool) -> int:
    """The number of a hashed position, or if it is new and not to be added, that of its first twin or -1.

    A slot holds 32 bits of hash above the number plus 1, so the table can grow without reading a key.
    """
    table, last, width = get(m, at.TABLE), (1 << get(m, at.TABLE_BITS)) - 1, get(m, at.WIDTH)
    slot, hashed, twin = _home(m, entry), get(entry, _HASH), -1
    while get(table, slot):
        held = get(table, slot)
        if shift_right(held, 32) == hashed:
            number = (held & 0xFFFFFFFF) - 1
            if _matches(m, number, entry):
                if not get(m, at.MASKS) or get(get(m, at.MASKS), number) == get(entry, _MASK):
                    return number
                if adds and not get(m, at.PARTS_TWINS):
                    put(m, at.TWINS, 1)
                    return number
                twin = number if twin < 0 else min(twin, number)
        slot = (slot + 1) & last
    if not adds:
        return twin
    if twin >= 0:
        put(m, at.TWINS, 1)
    number = get(m, at.COUNT)
    for index in range(width):
        put(get(m, at.KEYS), number * width + index, get(entry, WORDS + index))
    if get(entry, _MASK):
        put(get(m, at.MASKS), number, get(entry, _MASK))
    if get(m, at.STAGES):
        put(get(m, at.STAGES), number, get(entry, STAGE))
    put(table, slot, hashed << 32 | number + 1)
    put(m, at.COUNT, number + 1)
    return number


@inlined
def enqueue(m: int, entry: int, edge: int, repeats: int) -> None:
    """Leave a packed position to be looked up for an edge, and for those after it that have a bit in `repeats`."""
    put(entry, _EDGE, edge)
    put(entry, _REPEATS, repeats)
    put(m, at.WAITING, get(m, at.WAITING) + 1)


def flush(m: int) -> None:
    """Look up the waiting positions, in order, and point their edges at them."""
    count = get(m, at.WAITING)
    for index in range(count):
        hash_of(m, waiting(m, index))
    for index in range(-_AHEAD, count):
        if index + _AHEAD < count:
            prefetch(get(m, at.TABLE), _home(m, waiting(m, index + _AHEAD)))
        if 0 <= index + _AHEAD // 2 < count:
            entry = waiting(m, index + _AHEAD // 2)
            held = get(get(m, at.TABLE), _home(m, entry))
            number = held - 1 & 0xFFFFFFFF & -(shift_right(held, 32) == get(entry, _HASH))
            prefetch(get(m, at.KEYS), number * get(m, at.WIDTH))
        if index >= 0:
            entry = waiting(m, index)
            target, left = ~number_of(m, entry, True), get(entry, _REPEATS) | 1
            while left:
                put32(get(m, at.TARGET), get(entry, _EDGE) + bit_length(left & -left) - 1, target)
                left &= left - 1
    put(m, at.WAITING, 0)


@inlined
def _insert(m: int, held: int) -> None:
    table, bits = get(m, at.TABLE), get(m, at.TABLE_BITS)
    slot = shift_right(held, 64 - bits)
    while get(table, slot):
        slot = (slot + 1) & ((1 << bits) - 1)
    put(table, slot, held)


def rehash(m: int, old: int, slots: int) -> None:
    """Fill an empty table from an old one."""
    for index in range(slots):
        if get(old, index):
            _insert(m, get(old, index))


def reindex(m: int) -> None:
    """Fill an empty table from the keys."""
    width = get(m, at.WIDTH)
    for number in range(get(m, at.COUNT)):
        _insert(m, _hash(get(m, at.KEYS) + 8 * number * width, width) << 32 | number + 1)
