"""The kernel that lays out one step of compiled rules as the rows of `model/branches.py`."""

from zermelo.model import branches as row
from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing
from zermelo.model.compiled.machine.sequences import is_sequence, item, length
from zermelo.model.compiled.machine.ways import begin_step, event_at, leaf_label, next_position, next_way, run_way
from zermelo.rules.lotteries import WAYS_BEFORE_ESTIMATE
from zermelo.support.native.pointers import copy, get, inlined, mix, put

_WIN = at.VERBS.index("win")
_DEEPEST_NAME = 3


def _hashed(value: int, depth: int) -> int:
    """A word that is the same for equal options, and mostly differs for others."""
    if value & 7 < at.TUPLE or value == at.TRAP:
        return value
    hashed = length(value)
    for index in range(length(value) if depth < _DEEPEST_NAME else 0):
        part = item(value, index)
        hashed = mix(hashed, part if part & 7 < at.TUPLE else _hashed(part, depth + 1))
    return hashed


@inlined
def _name(event: int) -> int:
    """The name of the option that an event takes; its index, if the options are not at hand."""
    options, taken = get(event, at.LABELS), get(event, at.TAKEN)
    if not is_sequence(options) or taken >= length(options):
        return taken
    option = item(options, taken)
    return option if option & 7 < at.TUPLE else _hashed(option, 0)


@inlined
def _decides(branch: int, first: int, arity: int, seat: int) -> None:
    put(branch, row.FIRST, first)
    put(branch, row.ARITY, arity)
    put(branch, row.SEAT, max(0, seat))


def lay_out(m: int, order: int) -> int:
    """Carry out an order for the rows of a step.

    If the step's one decision can win at once, only that move is kept, and its name is its index.
    """
    rows, width, count = get(order, row.ROWS), get(m, at.WIDTH), 1
    size, entry = 8 * (row.KEY + width), packing.waiting(m, 0)
    if rows + 2 * size > get(order, row.END_OF_ROOM):
        return row.NEEDS_ROOM
    for level in range(max(get(m, at.KNOWN), get(m, at.DEPTH))):
        put(event_at(m, level), at.TAKEN, 0)
    put(m, at.KNOWN, 0)
    copy(get(order, row.SOURCE), get(m, at.KEYS), width)
    begin_step(m, 0)
    while True:
        if not run_way(m):
            return row.NEEDS_HELP
        depth, known, ending = get(m, at.DEPTH), get(m, at.KNOWN), get(m, at.ENDING)
        label = leaf_label(m, depth, 0)
        if label == at.TRAP or (depth > 1 and get(m, at.WAYS) >= WAYS_BEFORE_ESTIMATE):
            return row.NEEDS_HELP
        branch = rows
        if not depth or (depth == 1 and ending == get(event_at(m, 0), at.SEAT) << 3 | _WIN):
            _decides(rows, 1, 1, get(event_at(m, 0), at.SEAT) if depth else 0)
            branch, count, depth = rows + size, 2, 0
            put(branch, row.NAME, get(event_at(m, 0), at.TAKEN))
        for level in range(max(0, known - 1), depth):
            event = event_at(m, level)
            if level >= known:
                if get(event, at.SEAT) < 0 and get(event, at.ARITY) > 1:
                    return row.NEEDS_HELP
                _decides(branch, count, get(event, at.ARITY), get(event, at.SEAT))
                put(event, at.EDGE, count)
                count += get(event, at.ARITY)
                if rows + count * size > get(order, row.END_OF_ROOM):
                    return row.NEEDS_ROOM
            branch = rows + size * (get(event, at.EDGE) + get(event, at.TAKEN))
            put(branch, row.NAME, _name(event))
        put(branch, row.FIRST, 0)
        put(branch, row.LABEL, label >> 3)
        if not ending & 7:
            position = next_position(m)
            if length(position) != get(m, at.FIELDS) or packing.pack(m, position, -1, entry, True) != packing.FITS:
                return row.NEEDS_HELP
            copy(entry + 8 * packing.WORDS, branch + 8 * row.KEY, width)
        put(m, at.WAYS, get(m, at.WAYS) + 1)
        put(m, at.WORK, get(m, at.WORK) + 20)
        if not depth or not next_way(m):
            put(order, row.COUNT, count)
            return row.LAID_OUT
