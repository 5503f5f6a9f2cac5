"""Kernels for a loop through a set or a dict that has a point inside it, as `Listed` in `points/cutting/loops.py`."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.comparing import compare
from zermelo.model.compiled.machine.layout import NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import as_tuple, can_change, copied, extra, kind_of, length, new_box
from zermelo.support.native.pointers import inlined


@inlined
def _can_be_listed(container: int) -> bool:
    return at.SET <= kind_of(container) < at.KEYS_VIEW and can_change(container)


def _in_order(m: int, container: int) -> int:
    """A dict's keys or a set's members, to be used at once."""
    is_known = kind_of(container) != at.SET or length(container) < 2
    return as_tuple(container) if is_known else ask_pair(m, at.SEQUENCE, container, NONE)


def over(m: int, container: int, values: int) -> int:
    """A loop through the tuple `values`, which a set or a dict held when the loop began."""
    return new_box(m, at.LOOP, values, container) if _can_be_listed(container) and values & 7 == TUPLE else TRAP


def begun(m: int, container: int) -> int:
    """A new loop through a set or a dict that this run has made; NONE for any other value."""
    if not _can_be_listed(container):
        return NONE
    values = _in_order(m, container)
    return TRAP if values == TRAP else over(m, container, copied(m, TUPLE, values))


def checked(m: int, loop: int) -> int:
    """A loop's items, or TRAP if its set or dict no longer has just those."""
    now = _in_order(m, extra(loop))
    return copied(m, TUPLE, now) if now != TRAP and compare(m, at.EQ, now, as_tuple(loop), 0) == TRUE else TRAP
