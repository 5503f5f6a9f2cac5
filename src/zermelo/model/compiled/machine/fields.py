"""Kernels for the lists, sets and dicts in a position, which do what `rules/frozen.py` does in Python."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import BOX, LIST, OBJECT, TRAP, TUPLE
from zermelo.model.compiled.machine.sequences import copied, extra, item, items, kind_of, length, new_box, new_tuple
from zermelo.support.native.pointers import get, inlined, put


@inlined
def is_container(value: int) -> bool:
    """Whether a value is a list, a set or a dict."""
    return value & 7 == LIST or at.SET <= kind_of(value) < at.KEYS_VIEW


def may_share(m: int, position: int) -> bool:
    """Whether a position may share a list, set or dict in a way that `model/sharing.py` must judge."""
    put(m, at.MET, 0)
    return _meets_again(m, position, 0)


def _meets_again(m: int, value: int, depth: int) -> bool:
    """A constant has a copy for each place that holds it, so two constants of one length may be one object."""
    if value & 7 < TUPLE or at.TEXT <= kind_of(value) <= at.QUOTIENT or kind_of(value) == at.FROZENSET:
        return False
    if depth > at.MAX_NESTING or (value & 7 == BOX and not at.NAMED <= kind_of(value) < at.KEYS_VIEW):
        return True
    if is_container(value):
        count, mark = get(m, at.MET), value if get(value & -8, at.ROOM) != -1 else length(value) << 3
        for index in range(count):
            if get(m, at.MET + 1 + index) == mark:
                return True
        if count == at.MOST_MET or (mark != value and get(m, at.TESTS_IDENTITY)):
            return True
        put(m, at.MET + 1 + count, mark)
        put(m, at.MET, count + 1)
    parts = extra(value) if kind_of(value) >= at.DICT else value
    for index in range(length(parts)):
        if item(parts, index) & 7 >= TUPLE and _meets_again(m, item(parts, index), depth + 1):
            return True
    return False


def renewed(m: int, value: int, depth: int) -> int:
    """A value with a new list, set or dict in place of each one in it; or TRAP if no field could hold it."""
    kind = kind_of(value)
    if value & 7 < TUPLE or at.TEXT <= kind <= at.QUOTIENT or kind == at.FROZENSET:
        return TRAP if value & 15 == OBJECT else value
    if depth > at.MAX_NESTING or (value & 7 == BOX and not at.NAMED <= kind < at.KEYS_VIEW):
        return TRAP
    if kind == at.SET:
        return new_box(m, kind, copied(m, LIST, value), new_tuple(m, 3, at.THAWED_SET << 3, 0, copied(m, TUPLE, value)))
    parts = copied(m, TUPLE if value & 7 == TUPLE else LIST, extra(value) if kind >= at.DICT else value)
    for index in range(length(parts) if parts != TRAP else 0):
        if item(parts, index) & 7 > at.ATOM:
            put(items(parts), index, renewed(m, item(parts, index), depth + 1))
            if item(parts, index) == TRAP:
                return TRAP
    if kind >= at.DICT:
        return new_box(m, kind, copied(m, LIST, value), parts)
    return new_box(m, kind, parts, extra(value)) if value & 7 == BOX else parts
