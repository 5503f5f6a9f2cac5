"""Write each position's step out as a list of its edges, in an order in which it can be worked out.

An edge is one word: its end in the high half, then its label, and four flags. A node's edges lie together, after those
of every node that they lead to. An end is 0 where the game ends, 1 more than a position's number, or ~n for the step's
nth node. Points belong to the step.

A part that many steps share has a *record*: a list of edges in the same form, whose first nodes are its inputs and
whose last nodes are its outputs. In a step the inputs are the nodes just before the part, and the outputs come next.
The part is either copied in, or left to `lanes.py` as one word of the kind SHARED, which holds its record's address.
"""

from zermelo.support.native.pointers import get, get16, get32, inlined, put, put32

CHANCE, MOST, LEAST, SHARED, KIND = 0, 1, 2, 3, 3  # who picks among a node's edges
LAST, FINAL = 4, 8  # the last edge of its node, and of its step
MAX_LABELS = 1 << 28

# The arrays of `Moves`; for each node its place among those written; for each label, the records that it marks.
(FIRST, CHOOSER, TARGET, LABEL, ONWARD, SLOT, PARTS, TABLES, COPIES, OPPOSED, TOP, LIMIT, BASE, NEXT) = range(14)
(INPUTS, OUTPUTS, PART_NODES, PART_EDGES, PART_WORDS) = range(5)  # of a record, whose inputs are not among its nodes
NO_ROOM, GOES_ROUND = -1, -2
_MAX_DEPTH = 2_000  # which the smallest stack of a thread holds


@inlined
def end_of(edge: int) -> int:
    """Where an edge leads."""
    return edge >> 32


@inlined
def label_of(edge: int) -> int:
    """An edge's label."""
    return edge >> 4 & MAX_LABELS - 1


@inlined
def record_of(word: int) -> int:
    """The address of the record that a word of the kind SHARED stands for."""
    return -(word >> 4)


@inlined
def _onward(c: int, edge: int) -> int:
    target = get32(get(c, TARGET), edge)
    return target if target >= 0 else get32(get(c, ONWARD), ~target)


@inlined
def _end(c: int, edge: int) -> int:
    onward = _onward(c, edge)
    return ~(get32(get(c, SLOT), onward) - get(c, BASE)) if onward > 0 else -onward


@inlined
def _kind(c: int, node: int) -> int:
    seat = get16(get(c, CHOOSER), node)
    return CHANCE if seat < 0 else LEAST if (seat == 1) & get(c, OPPOSED) else MOST


@inlined
def _wrote_last_event(c: int, node: int, low: int, high: int) -> bool:
    """Write a node as if all its edges left the step, as most do, and say whether they do."""
    top, kind, highest = get(c, TOP), _kind(c, node), 0
    target, label, ends = get(c, TARGET), get(c, LABEL), get(c, ONWARD)
    if top + 8 * (high - low) > get(c, LIMIT):
        return False
    for edge in range(low, high):
        given = get32(target, edge)
        onward = get32(ends, ~given & given >> 63) & given >> 63 | max(0, given)
        highest = max(highest, onward)
        put(top, edge - low, -onward << 32 | get32(label, edge) << 4 | LAST * (edge + 1 == high) | kind)
    return highest == 0


@inlined
def _note(c: int, node: int, edges: int, nodes: int) -> int:
    put(c, TOP, get(c, TOP) + 8 * edges)
    put(c, NEXT, get(c, NEXT) + nodes)
    put32(get(c, SLOT), node, get(c, NEXT) - 1)
    return 0


def _write_record(c: int, node: int, record: int) -> int:
    top, size = get(c, TOP), get(record, PART_EDGES) if get(c, COPIES) else 1
    if top + 8 * size > get(c, LIMIT):
        return NO_ROOM
    if not get(c, COPIES):
        put(top, 0, -record << 4 | LAST | SHARED)
        return _note(c, node, 1, get(record, OUTPUTS))
    before = get(c, NEXT) - get(c, BASE) - get(record, INPUTS)
    for index in range(size):
        put(top, index, get(record, PART_WORDS + index) - (before << 32) & ~FINAL)
    return _note(c, node, size, get(record, PART_NODES))


def _write_part(c: int, node: int, part: int, table: int) -> int:
    """Write a node whose last edges lead to the exits of a shared part or, if it has a table of cases, to the cases."""
    top, high, inputs = get(c, TOP), get32(get(c, FIRST), node + 1), get(table or part, INPUTS)
    if top + 8 * inputs > get(c, LIMIT):
        return NO_ROOM
    for edge in range(high - inputs, high):
        put(top, edge - high + inputs, _end(c, edge) << 32 | get32(get(c, LABEL), edge) << 4 | LAST | CHANCE)
    _note(c, node, inputs, inputs)
    return (table and _write_record(c, node, table)) or _write_record(c, node, part)


def _write(c: int, node: int, depth: int) -> int:
    low, high, slot = get32(get(c, FIRST), node), get32(get(c, FIRST), node + 1), get(c, SLOT)
    mark = get32(get(c, LABEL), low)
    part = get(get(c, PARTS), mark)
    if not part and _wrote_last_event(c, node, low, high):
        return _note(c, node, high - low, 1)
    put32(slot, node, -1)
    table = get(get(c, TABLES), mark)
    for edge in range(low + (table != 0), high):  # the edge that names a table leads nowhere new
        onward = _onward(c, edge)
        if onward > 0 and get32(slot, onward) < get(c, BASE):
            status = GOES_ROUND if get32(slot, onward) < 0 or depth > _MAX_DEPTH else _write(c, onward, depth + 1)
            if status:
                return status
    if part:
        return _write_part(c, node, part, table)
    top, kind = get(c, TOP), _kind(c, node)
    if top + 8 * (high - low) > get(c, LIMIT):
        return NO_ROOM
    for edge in range(low, high):
        put(top, edge - low, _end(c, edge) << 32 | get32(get(c, LABEL), edge) << 4 | LAST * (edge + 1 == high) | kind)
    return _note(c, node, high - low, 1)


def lay_out(c: int, root: int, count: int, starts: int) -> int:
    """Write some steps, and the address of each. Gives the most nodes that one has, or what went wrong."""
    most = 0
    for index in range(count):
        put(starts, index, get(c, TOP))
        put(c, BASE, get(c, NEXT))
        status = _write(c, get32(root, index), 0)
        if status:
            return status
        put(get(c, TOP), -1, get(get(c, TOP), -1) | FINAL)
        most = max(most, get(c, NEXT) - get(c, BASE))
    return most
