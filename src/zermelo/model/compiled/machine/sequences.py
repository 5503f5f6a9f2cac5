"""Kernels that make and read tuples, lists and boxes, which hold sets, dicts, records and the like (see layout.py).

`m` is the machine's address, and a result of TRAP means that there is no room.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import BOX, LIST, NONE, TRAP, TUPLE
from zermelo.support.native.pointers import copy, get, inlined, put


@inlined
def is_sequence(value: int) -> bool:
    """Whether a value is a tuple or a list."""
    return value & 6 == 4


@inlined
def length(sequence: int) -> int:
    """How many items a tuple, list or box has."""
    return get(sequence & -8, 0)


@inlined
def items(sequence: int) -> int:
    """The address of the items of a tuple, list or box."""
    return get(sequence & -8, 1)


@inlined
def item(sequence: int, index: int) -> int:
    """The item at `index` in a tuple, list or box."""
    return get(items(sequence), index)


@inlined
def kind_of(value: int) -> int:
    """A box's kind, or -1 for any other value."""
    return get(value & -8, at.KIND) if value & 7 == BOX else -1


@inlined
def extra(box: int) -> int:
    """A box's extra word."""
    return get(box & -8, at.EXTRA)


@inlined
def as_tuple(value: int) -> int:
    """A tuple that shares the items of `value`."""
    return value & -8 | TUPLE


@inlined
def can_change(value: int) -> bool:
    """Whether a value is a list, set, dict or instance that this run has made."""
    return (value & 7 == LIST or not -1 <= kind_of(value) < at.SET) and get(value & -8, at.ROOM) != -1


@inlined
def new_sequence(m: int, tag: int, count: int) -> int:
    """A tuple or list with its items still to be filled in."""
    top = get(m, at.TOP)
    if count + 3 > (get(m, at.LIMIT) - top) >> 3:
        return TRAP
    put(m, at.TOP, top + 8 * (count + 3))
    put(top, 0, count)
    put(top, 1, top + 24)
    put(top, 2, count)
    return top | tag


def new_tuple(m: int, count: int, a: int, b: int, c: int) -> int:
    """A tuple of the first `count` of `a`, `b` and `c`."""
    made = new_sequence(m, TUPLE, 3)
    if made == TRAP or a == TRAP or b == TRAP or c == TRAP:
        return TRAP
    put(made & -8, 0, count)
    put(items(made), 0, a)
    put(items(made), 1, b)
    put(items(made), 2, c)
    return made


def copied(m: int, tag: int, values: int) -> int:
    """A new tuple or list with the items of any sequence or box."""
    made = new_sequence(m, tag, length(values))
    if made != TRAP:
        copy(items(values), items(made), length(values))
    return made


@inlined
def new_box(m: int, kind: int, values: int, more: int) -> int:
    """A box that takes over the items of a sequence."""
    made = new_sequence(m, BOX, at.BOX_WORDS - 3)
    if made == TRAP or values == TRAP or more == TRAP:
        return TRAP
    put(made & -8, 0, length(values))
    put(made & -8, 1, items(values))
    put(made & -8, at.ROOM, length(values))
    put(made & -8, at.KIND, kind)
    put(made & -8, at.EXTRA, more)
    put(made & -8, at.KEY_READERS, 0)
    put(made & -8, at.VALUE_READERS, 0)
    return made


def duplicate(m: int, value: int) -> int:
    """A copy, which may be changed, of a list, set or dict."""
    if get(value & -8, at.ROOM) < 0 and kind_of(value) < at.DICT:  # its items stay as they are, so can be shared
        made = new_box(m, at.SET, value, extra(value) if value & 7 == BOX else NONE)
        if made == TRAP:
            return TRAP
        put(made & -8, at.ROOM, at.SHARED)
        return made & -8 | value & 7
    if value & 7 == LIST:
        return copied(m, LIST, value)
    more = copied(m, LIST, extra(value)) if kind_of(value) >= at.DICT else extra(value)
    return new_box(m, kind_of(value), copied(m, LIST, value), more)


def enlarge(m: int, values: int, room: int) -> int:
    """Make room for at least `room` items in a list, set or dict that may change."""
    if not can_change(values):
        return TRAP
    if room > get(values & -8, at.ROOM):
        room = max(room, length(values))
        larger = new_sequence(m, LIST, 2 * room + 2)
        if larger == TRAP:
            return TRAP
        copy(items(values), items(larger), length(values))
        put(values & -8, 1, items(larger))
        put(values & -8, at.ROOM, 2 * room + 2)
    return values


def insert(m: int, values: int, place: int, value: int) -> int:
    """Put `value` among the items of `values`, at the index `place`."""
    if enlarge(m, values, length(values) + 1) == TRAP:
        return TRAP
    for index in range(length(values), place, -1):
        put(items(values), index, item(values, index - 1))
    put(items(values), place, value)
    put(values & -8, 0, length(values) + 1)
    return NONE


def take_out(values: int, place: int) -> None:
    """Remove the item at `place` from a list, set or dict that may change."""
    copy(items(values) + 8 * place + 8, items(values) + 8 * place, length(values) - place - 1)
    put(values & -8, 0, length(values) - 1)


def popped(m: int, values: int, index: int) -> int:
    """`values.pop(index)`, for a list."""
    if values & 7 != LIST or index & 6 or enlarge(m, values, 0) == TRAP:
        return TRAP
    place = (index >> 3) + length(values) if index < 0 else index >> 3
    if not 0 <= place < length(values):
        return TRAP
    value = item(values, place)
    take_out(values, place)
    return value


@inlined
def repeats(values: int, index: int) -> int:
    """A mask whose bit k, from 1 to 62, says that the item k after the one at `index` is the very same word."""
    mask, first = 0, items(values) + 8 * index
    for offset in range(1, min(63, length(values) - index)):
        mask |= (get(first, offset) == get(first, 0)) << offset
    return mask


@inlined
def joined(m: int, tag: int, a: int, b: int) -> int:
    """The items of one sequence and then another's."""
    made = new_sequence(m, tag, length(a) + length(b))
    if made != TRAP:
        copy(items(a), items(made), length(a))
        copy(items(b), items(made) + 8 * length(a), length(b))
    return made


def repeated(m: int, values: int, times: int) -> int:
    """`values * times`."""
    made = new_sequence(m, values & 7, length(values) * max(0, times)) if times < 1 << 24 else TRAP
    for index in range(times if made != TRAP else 0):
        copy(items(values), items(made) + 8 * index * length(values), length(values))
    return made


@inlined
def _clipped(bound: int, default: int, size: int, step: int) -> int:
    if bound == NONE:
        return default
    index = (bound >> 3) + size if bound < 0 else bound >> 3
    return max(0, min(index, size)) if step > 0 else max(-1, min(index, size - 1))


def sliced(m: int, values: int, bounds: int) -> int:
    """`values[start:stop:step]`, or NONE for bounds that only Python can read."""
    start, stop, stride = item(bounds, 0), item(bounds, 1), item(bounds, 2)
    whole = (start == NONE or not start & 6) and (stop == NONE or not stop & 6) and (stride == NONE or not stride & 6)
    step = 1 if stride == NONE else stride >> 3
    if not (whole and step):
        return NONE
    size = length(values)
    start = _clipped(start, 0 if step > 0 else size - 1, size, step)
    stop = _clipped(stop, size if step > 0 else -1, size, step)
    part = new_sequence(m, values & 7, max(0, stop - start if step == 1 else -((start - stop) // step)))
    for index in range(length(part) if part != TRAP else 0):
        put(items(part), index, item(values, start + index * step))
    return part


def add_reader(box: int, readers: int, snapshot: int) -> int:
    """Note a new tuple of a box's items that a loop is to go through."""
    if snapshot != TRAP and can_change(box):
        put(snapshot & -8, at.ROOM, get(box & -8, readers))
        put(box & -8, readers, snapshot & -8)
    return snapshot


def stop_readers(box: int, readers: int) -> None:
    """Give the length -1 to each tuple by which a loop is reading a box, so that the loop traps."""
    reader = get(box & -8, readers)
    while reader:
        put(reader, 0, -1)
        reader = get(reader, at.ROOM)
    put(box & -8, readers, 0)
