"""Kernels for the dicts, Counters and defaultdicts that rules make. A key is found by going through them all."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.comparing import index_of, is_plain
from zermelo.model.compiled.machine.layout import LIST, NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import (
    add_reader,
    can_change,
    copied,
    extra,
    insert,
    item,
    items,
    kind_of,
    length,
    new_box,
    new_sequence,
    new_tuple,
    stop_readers,
    take_out,
)
from zermelo.model.compiled.machine.sets import built
from zermelo.support.native.pointers import copy, inlined, put


@inlined
def is_dict(value: int) -> bool:
    """Whether a value is a dict, a Counter or a defaultdict."""
    return at.DICT <= kind_of(value) < at.KEYS_VIEW


def can_be_hashed(m: int, value: int) -> bool:
    """Whether a value is known to be one that can be a key."""
    return is_plain(value, 0) or ask_pair(m, at.HASHES, value, NONE) == TRUE


def place_of(m: int, mapping: int, key: int) -> int:
    """Where a key is; -1 if it is not there, and -2 if Python must be asked."""
    return index_of(m, mapping, key) if key & 7 <= at.ATOM or can_be_hashed(m, key) else -2


def look_up(m: int, mapping: int, key: int, default: int) -> int:
    """`mapping.get(key, default)`."""
    place = place_of(m, mapping, key)
    return item(extra(mapping), place) if place >= 0 else default if place == -1 else TRAP


def set_item(m: int, mapping: int, key: int, value: int) -> int:
    """`mapping[key] = value`."""
    place = place_of(m, mapping, key) if is_dict(mapping) and can_change(mapping) else -2
    if place == -2:
        return TRAP
    stop_readers(mapping, at.VALUE_READERS)
    if place >= 0:
        put(items(extra(mapping)), place, value)
        return NONE
    stop_readers(mapping, at.KEY_READERS)
    if insert(m, extra(mapping), length(mapping), value) == TRAP:
        return TRAP
    return insert(m, mapping, length(mapping), key)


def get_item(m: int, mapping: int, key: int) -> int:
    """`mapping[key]`."""
    kind = kind_of(mapping)
    if kind <= at.COUNTER or place_of(m, mapping, key) != -1:
        return look_up(m, mapping, key, 0 if kind == at.COUNTER else TRAP)
    value = 0 if kind == at.DEFAULT_INT else new_sequence(m, LIST, 0)
    value = built(m, at.SET, value) if kind == at.DEFAULT_SET and value != TRAP else value
    return TRAP if value == TRAP or set_item(m, mapping, key, value) == TRAP else value


def combined(m: int, operation: int, a: int, b: int) -> int:
    """The sum or difference of two Counters, perhaps in place; or NONE unless the counts are small whole numbers."""
    sign = 1 if operation % at.IN_PLACE == at.ADD else -1
    made = new_box(m, at.COUNTER, new_sequence(m, LIST, 0), new_sequence(m, LIST, 0))
    for index in range(length(a) + length(b) if made != TRAP else 0):
        key = item(a, index) if index < length(a) else item(b, index - length(a))
        left, right = look_up(m, a, key, 0), look_up(m, b, key, 0)
        if (left | right) & 7 or max(abs(left), abs(right)) >> 60:
            return TRAP if left == TRAP or right == TRAP else NONE
        if left + sign * right > 0 and set_item(m, made, key, left + sign * right) == TRAP:
            return TRAP
    if operation < at.IN_PLACE or made == TRAP:
        return made
    if not can_change(a):
        return TRAP
    stop_readers(a, at.KEY_READERS)
    stop_readers(a, at.VALUE_READERS)
    copy(made & -8, a & -8, at.BOX_WORDS)
    return a


def delete_item(m: int, mapping: int, key: int) -> int:
    """`del mapping[key]`."""
    place = place_of(m, mapping, key) if can_change(mapping) else -2
    if place < 0:
        return NONE if place == -1 and kind_of(mapping) == at.COUNTER else TRAP
    stop_readers(mapping, at.KEY_READERS)
    stop_readers(mapping, at.VALUE_READERS)
    take_out(extra(mapping), place)
    take_out(mapping, place)
    return NONE


def read(m: int, mapping: int, view: int) -> int:
    """A tuple of the keys, values or items, for a loop to go through."""
    values = copied(m, TUPLE, extra(mapping) if view == at.VALUES_VIEW else mapping)
    for index in range(length(mapping) if view == at.ITEMS_VIEW and values != TRAP else 0):
        put(items(values), index, new_tuple(m, 2, item(mapping, index), item(extra(mapping), index), NONE))
        if item(values, index) == TRAP:
            return TRAP
    return add_reader(mapping, at.KEY_READERS if view == at.KEYS_VIEW else at.VALUE_READERS, values)
