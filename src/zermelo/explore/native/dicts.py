"""Kernels for the dicts and Counters that rules make. They are small, so a key is found by going through them."""

from zermelo.explore.native import layout as at
from zermelo.explore.native.comparing import index_of, is_plain
from zermelo.explore.native.layout import NONE, TRAP, TRUE, TUPLE
from zermelo.explore.native.pointers import inlined, put
from zermelo.explore.native.questions import ask_pair
from zermelo.explore.native.sequences import (
    add_reader,
    can_change,
    copied,
    extra,
    insert,
    item,
    items,
    kind_of,
    length,
    new_tuple,
    stop_readers,
    take_out,
)


@inlined
def is_dict(value: int) -> bool:
    """Whether a value is a dict or a Counter."""
    return at.DICT <= kind_of(value) <= at.COUNTER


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
