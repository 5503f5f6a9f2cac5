"""The kernel that copies the lists, sets and dicts in a position, as `rules/frozen.py` does by freezing and thawing."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import BOX, LIST, OBJECT, TRAP, TUPLE
from zermelo.model.compiled.machine.sequences import copied, extra, item, items, kind_of, length, new_box, new_tuple
from zermelo.support.native.pointers import inlined, put


@inlined
def is_container(value: int) -> bool:
    """Whether a value is a list, a set or a dict."""
    return value & 7 == LIST or at.SET <= kind_of(value) < at.KEYS_VIEW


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
