"""Work out steps that share a part, several at once, each in one lane of a vector.

Each lane has a step of its own, and works it out alone until it comes to a shared part. All the lanes that wait at the
same part then go through the part together. A lane does the very operations of `backups.py`, in the same order, so its
values and the bounds on their errors are the same to the last bit as if the part had been copied into the step. They
cannot depend on which steps are in the other lanes.
"""

from zermelo.stages.native import backups
from zermelo.stages.native.backups import AT_NODES, DOUBTED, DOUBTED_COUNT, NODES_DONE, NUMBER, WAITS_AT, column_of
from zermelo.stages.native.steps import (
    CHANCE,
    FINAL,
    INPUTS,
    KIND,
    LAST,
    LEAST,
    OUTPUTS,
    PART_EDGES,
    PART_NODES,
    PART_WORDS,
    record_of,
)
from zermelo.support.native.pointers import LANES, get, get32, get_float, get_lanes, in_lanes, inlined, put, put_lanes


@inlined
def _decide(e: int, first: int, node: int, is_total: int) -> int:
    """Fill in the objective at a decision, and for a total note the edge that each lane plays. Gives the next edge."""
    column, least, at, edge = column_of(e, 0), get_float(e, backups.LEAST_SIZE), first, 0
    side = -1.0 if get(first, 0) & KIND == LEAST else 1.0
    value, highest, to_beat, lowest, played = -1e308, -1e308, -1e308, 0.0, 0.0
    while not edge & LAST:
        edge = get(at, 0)
        outcome, margin = side * backups.outcome_of(column, edge), backups.margin_of(column, edge)
        value, highest = max(value, outcome), max(highest, outcome + margin)
        lowest = outcome - margin if outcome > to_beat else lowest
        played = float(at - first) if outcome > to_beat else played
        to_beat = backups.clearly_above(least, outcome) if outcome > to_beat else to_beat
        at += 8
    backups.keep(column, node, side * value, 0.0 if is_total else max(highest - value, value - lowest))
    if is_total:
        put_lanes(get(e, backups.PLAYED), 0, played)
    return at


@inlined
def _carry_played(e: int, first: int, edges: int, node: int, index: int) -> None:
    """Fill in a total at a decision, from the edge that each lane plays."""
    own, played = backups.pair_at(column_of(e, index), ~node), get_lanes(get(e, backups.PLAYED), 0)
    value, error = 0.0, 0.0
    for place in range(edges):
        if played == float(8 * place):
            backups.carry(e, first + 8 * place, node, index)
            value = get_lanes(own, 0) if played == float(8 * place) else value
            error = get_lanes(own, 1) if played == float(8 * place) else error
    backups.keep(column_of(e, index), node, value, error)


@inlined
def _cover_ties(e: int, first: int, edges: int, node: int, index: int) -> None:
    """Widen a total's error in the lanes where a tie may be false, so that it holds whichever tied option is best."""
    best, own = get_lanes(get(column_of(e, 0), AT_NODES), 2 * node), backups.pair_at(column_of(e, index), ~node)
    reach = -1.0  # which no option lies within
    for each in range(get(e, DOUBTED_COUNT)):
        low, high = get_float(get(e, DOUBTED), 2 * each), get_float(get(e, DOUBTED), 2 * each + 1)
        reach = backups.may_be_best_within(e, best) if min(high, max(low, best)) == best else reach
    for place in range(edges):
        gap = abs(backups.outcome_of(column_of(e, 0), get(first, place)) - best)
        if gap <= reach:
            needed = backups.error_to_cover(e, get(first, place), index, get_lanes(own, 0))
            put_lanes(own, 1, max(get_lanes(own, 1), needed if gap <= reach else 0.0))


@inlined
def _totals(e: int, first: int, edges: int, node: int, index: int) -> None:
    if get(first, 0) & KIND == CHANCE:
        backups.carry(e, first, node, index)
    else:
        _carry_played(e, first, edges, node, index)
        if backups.is_doubted(e, node):
            _cover_ties(e, first, edges, node, index)


@inlined
def _each_node(e: int, record: int, last: int, is_total: int) -> None:
    at = record + 8 * PART_WORDS
    for node in range(get(record, INPUTS), get(record, INPUTS) + get(record, PART_NODES)):
        first = at
        if get(at, 0) & KIND == CHANCE:
            at = backups.average(column_of(e, 0), at, node, not is_total)
        else:
            at = _decide(e, at, node, is_total)
        if is_total:
            _totals(e, first, at - first >> 3, node, 1)  # written out for the one column that most totals have
            for index in range(2, last + 1):
                _totals(e, first, at - first >> 3, node, index)


@in_lanes
def _work_out_part(e: int, record: int, last: int) -> None:
    if last:
        _each_node(e, record, last, 1)
    else:
        _each_node(e, record, 0, 0)


@inlined
def _copy_floats(source: int, source_gap: int, onto: int, gap: int, count: int) -> None:
    for index in range(count):
        put(onto, gap * index, get(source, source_gap * index))


@inlined
def _waits_for(e: int) -> int:
    """The record of the part at which a lane's step waits, or 0."""
    return get(e, WAITS_AT) and record_of(get(get(e, WAITS_AT), 0))


def _go_on(e: int, at: int, first: int, last: int) -> None:
    """Work on a lane's step from an edge, until it waits or is done. An `at` of 0 says that no edge is left."""
    put(e, WAITS_AT, 0)
    if at:
        put(e, NODES_DONE, backups.work_on(e, at, get(e, NODES_DONE), last, 1, 1))
    if not get(e, WAITS_AT):
        backups.settle(e, get(e, NUMBER), get(e, NODES_DONE), first, last)


def _share(wide: int, lanes: int, record: int, first: int, last: int) -> None:
    """Take through a part all the lanes that wait at it."""
    inputs, outputs = get(record, INPUTS), get(record, OUTPUTS)
    for lane in range(LANES):
        e = get(lanes, lane)
        for index in range(last + 1 if _waits_for(e) == record else 0):
            own = get(column_of(e, index), AT_NODES) + 16 * (get(e, NODES_DONE) - inputs)
            _copy_floats(own, 1, get(column_of(wide, index), AT_NODES) + 8 * lane, LANES, 2 * inputs)
    _work_out_part(wide, record, last)
    offset = 16 * LANES * (inputs + get(record, PART_NODES) - outputs)
    for lane in range(LANES):
        e = get(lanes, lane)
        if _waits_for(e) == record:
            for index in range(last + 1):
                own = get(column_of(e, index), AT_NODES) + 16 * get(e, NODES_DONE)
                _copy_floats(get(column_of(wide, index), AT_NODES) + offset + 8 * lane, LANES, own, 1, 2 * outputs)
            put(e, NODES_DONE, get(e, NODES_DONE) + outputs)
            _go_on(e, 0 if get(get(e, WAITS_AT), 0) & FINAL else get(e, WAITS_AT) + 8, first, last)


def back_up(wide: int, lanes: int, starts: int, numbers: int, count: int, first: int, last: int) -> None:
    """Fill in some columns for positions that lead only to ones that are done.

    `lanes` lists a context of `backups.py` for each lane, and `wide` is one whose nodes hold vectors.
    """
    turn = 0
    while True:
        smallest = 0  # goes first, so that the most lanes gather at the largest part
        for lane in range(LANES):
            e = get(lanes, lane)
            while turn < count and not get(e, WAITS_AT):
                put(e, NUMBER, get32(numbers, turn))
                put(e, NODES_DONE, 0)
                _go_on(e, get(starts, turn), first, last)
                turn += 1
            record = _waits_for(e)
            if record and (not smallest or get(record, PART_EDGES) < get(smallest, PART_EDGES)):
                smallest = record
        if not smallest:
            return
        _share(wide, lanes, smallest, first, last)
