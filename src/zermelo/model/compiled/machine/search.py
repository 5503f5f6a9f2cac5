"""The search kernel: the breadth-first search of `explore/plain.py`, over compiled rules.

It knows nothing of any game, so it is compiled once and kept on disk. It returns to Python for whatever it
cannot do, with all of its state in the machine, and goes on from there when it is called again.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import packing, sets
from zermelo.model.compiled.machine.layout import TRAP
from zermelo.model.compiled.machine.sequences import items, length
from zermelo.model.compiled.machine.ways import begin_step, event_at, leaf_label, next_position, next_way, run_way
from zermelo.rules.lotteries import WAYS_BEFORE_ESTIMATE
from zermelo.support.native.pointers import bit_length, call, count_bits, get, get32, inlined, put, put8, put16, put32

SEARCH, FIND, ADD, UNPACK, REHASH, REINDEX, LINK, MEMBERS, PACK, UNPACK_ROWS = range(10)
WORK_BETWEEN_PAUSES = 3_000_000


@inlined
def _inner_label(event: int) -> int:
    """The label of the way that an event takes, or a chance in place of one. Label 0 has weight 1."""
    return 0 if get(event, at.SEAT) >= 0 else get(items(get(event, at.LABELS)), get(event, at.TAKEN)) >> 3


@inlined
def _add_node(m: int, seat: int, arity: int) -> int:
    """Append a node and return its first edge."""
    node, edge = get(m, at.NODES), get(m, at.EDGES)
    seat = seat + get(m, at.PLAYER) if seat >= 0 else -1
    seat = seat - get(m, at.PLAYERS) if seat >= get(m, at.PLAYERS) else seat
    put16(get(m, at.CHOOSER), node, seat)
    put(m, at.BRANCHING, get(m, at.BRANCHING) | (arity > 1) << min(62, seat + 1))
    put32(get(m, at.FIRST), node + 1, edge + arity)
    put(m, at.NODES, node + 1)
    put(m, at.EDGES, edge + arity)
    return edge


@inlined
def _set_label(m: int, edge: int, label: int, inner: int) -> None:
    """Label an edge. Where chances are kept apart, its chance goes beside the label, which gives only its effect."""
    if get(m, at.WEIGHTS):
        put(get(m, at.WEIGHTS), edge, -inner)
    if get(m, at.WIDE_LABELS):
        put32(get(m, at.LABEL), edge, label)
    else:
        put8(get(m, at.LABEL), edge, label)


@inlined
def _stage(m: int, position: int) -> int:
    """The word of a position's stage, or NONE if Python must work it out."""
    stage = call(get(m, at.STAGE_RULE), m, items(position)) if get(m, at.STAGE_RULE) else 0
    return at.NONE if stage == TRAP else stage


@inlined
def _one_way(m: int) -> int:
    """Run the rules along the current way and add what is new to the graph. Changes nothing unless it is DONE."""
    if not run_way(m):
        return at.NEEDS_PYTHON
    depth, known, ending = get(m, at.DEPTH), get(m, at.KNOWN), get(m, at.ENDING)
    last = _inner_label(event_at(m, depth - 1)) if depth else 0
    label = leaf_label(m, depth, 0 if get(m, at.WEIGHTS) else last)
    repeats = get(m, at.REPEATS) if depth else 0  # these ways would end just as this one has, so are not run
    if label == TRAP or get(m, at.WAYS) + 1 + count_bits(repeats) >= WAYS_BEFORE_ESTIMATE:
        return at.NEEDS_PYTHON
    edges = get(m, at.EDGES) + 1
    for level in range(known, depth):
        edges += get(event_at(m, level), at.ARITY)
    if edges > get(m, at.EDGE_ROOM) or get(m, at.NODES) + depth + 1 > get(m, at.NODE_ROOM):
        put(m, at.WANTS_EDGES, edges)
        return at.NEEDS_ROOM
    entry = packing.waiting(m, get(m, at.WAITING))
    if not ending & 7:
        position = next_position(m)
        if length(position) != get(m, at.FIELDS):
            return at.NEEDS_PYTHON
        is_point = get(m, at.HAS_POINTS) and get(items(position), length(position) - 1) != at.NONE
        put(entry, packing.STAGE, at.AT_POINT if is_point else 0)
        player = (get(m, at.PLAYER) + (ending >> 3)) % get(m, at.PLAYERS) if get(m, at.TRACKS) else -1
        packed = packing.pack(m, position, player, entry, True)
        if packed == packing.CANNOT_PACK:
            return at.NEEDS_PYTHON
        if packed == packing.TOO_WIDE or get(m, at.COUNT) + get(m, at.WAITING) >= get(m, at.KEY_ROOM):
            return at.NEEDS_ROOM
        if not is_point:  # only now that the position is packed, since stage= may change a list in it
            put(entry, packing.STAGE, _stage(m, position))
            if get(entry, packing.STAGE) == at.NONE:
                return at.NEEDS_PYTHON
    edge = -1 if depth else _add_node(m, -1, 1)
    for level in range(max(0, known - 1), depth):
        event = event_at(m, level)
        if level >= known:
            if level:
                put32(get(m, at.TARGET), edge, get(m, at.NODES))
                inner = _inner_label(event_at(m, level - 1))
                _set_label(m, edge, max(0, inner), inner)
            put(event, at.EDGE, _add_node(m, get(event, at.SEAT), get(event, at.ARITY)))
        edge = get(event, at.EDGE) + get(event, at.TAKEN)
    left = repeats | 1
    while left:
        each, left = edge + bit_length(left & -left) - 1, left & left - 1
        _set_label(m, each, label >> 3, last)
        put32(get(m, at.TARGET), each, 0)
    if not ending & 7:
        packing.enqueue(m, entry, edge, repeats)
    if repeats:
        put(event_at(m, depth - 1), at.SKIPPED, get(event_at(m, depth - 1), at.SKIPPED) | repeats)
    put(m, at.WAYS, get(m, at.WAYS) + 1 + count_bits(repeats))
    return at.DONE


def _search(m: int) -> int:
    put(m, at.WORK, 0)
    while get(m, at.WORK) < get(m, at.QUANTUM):
        cursor = get(m, at.CURSOR)
        if not get(m, at.START):
            if cursor == get(m, at.LAYER_END):
                packing.flush(m)
                if cursor == get(m, at.COUNT) or (get(m, at.SOURCES) and not get(m, at.HAS_POINTS)):
                    return at.DONE
                put(m, at.LAYERS, get(m, at.LAYERS) + 1)
                put(m, at.LAYER_END, get(m, at.COUNT))
            if 0 < get(m, at.SOURCES) <= cursor and get(get(m, at.STAGES), cursor) != at.AT_POINT:
                put(m, at.CURSOR, cursor + 1)
                continue
            begin_step(m, cursor)
            put32(get(m, at.ROOT), cursor, get(m, at.NODES))
        status = _one_way(m)
        if status != at.DONE:
            return at.NEEDS_ANSWER if get(m, at.MISSED) else status
        put(m, at.WORK, get(m, at.WORK) + 20)
        if get(m, at.WAITING) == at.BATCH_SIZE:
            packing.flush(m)
        if not next_way(m):
            put(m, at.START, 0)
            put(m, at.CURSOR, cursor + 1)
    return at.PAUSED


def _aside(m: int, order: int, a: int) -> int:
    """A key, or a set's members, in memory past what a step under way can be using. The next one overwrites it."""
    put(m, at.TOP, get(m, at.LIMIT))
    put(m, at.LIMIT, get(m, at.TOP) + 8 * at.UNPACKED_WORDS)
    made = packing.unpack(m, a) if order == UNPACK else sets.sorted_members(m, a)
    put(m, at.LIMIT, get(m, at.LIMIT) - 8 * at.UNPACKED_WORDS)
    return made


def command(m: int, order: int, a: int, b: int) -> int:
    """All that Python asks of the machine, as one entry point, because each one takes time to load."""
    if order == SEARCH:
        status = _search(m)
        packing.flush(m)
        return status
    if order == UNPACK or order == MEMBERS:  # noqa: SIM109
        return _aside(m, order, a)
    if order == REHASH:
        packing.rehash(m, a, b)
    elif order == REINDEX:
        packing.reindex(m)
    elif order == UNPACK_ROWS:  # the items of the keys from number `a` on, after their count at `b`
        for row in range(get(b, 0)):
            key = _aside(m, UNPACK, a + row)
            for index in range(length(key)):
                put(b, 1 + row * length(key) + index, get(items(key), index))
    elif order == LINK:
        for edge in range(get(m, at.EDGES)):
            target = get32(get(m, at.TARGET), edge)
            if target < 0:
                put32(get(m, at.TARGET), edge, get32(get(m, at.ROOT), ~target))
    else:  # PACK, FIND or ADD the key `a` of stage `b`. Gives -1 if it is not there, and less if it does not pack.
        put(packing.waiting(m, 0), packing.STAGE, b)
        put(m, at.HAS_CONTAINERS, 1)  # Python has frozen any that the key holds
        packed = packing.pack(m, a, -1, packing.waiting(m, 0), False)
        if packed != packing.FITS or order == PACK:
            return -1 - packed
        if not get(m, at.TABLE):
            return packing.scan(m, packing.waiting(m, 0))
        packing.hash_of(m, packing.waiting(m, 0))
        return packing.number_of(m, packing.waiting(m, 0), order == ADD)
    return 0
