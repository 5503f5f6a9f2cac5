"""Solve blocks with cycles in floats, and prove their errors.

A pass works out every step of a block, and notes the play that it finds as rows of a linear system. Cheap sweeps of
those rows then do most of the converging. None of that is trusted. The proof is one last pass which shows that each
error is strictly more than what the position's step leaves over plus the errors that follow. So no strategy gains more
than the error on a value, and the one that is played ends and loses no more.
"""

from zermelo.stages.native.backups import (
    FACTORS,
    LEAST_SIZE,
    PLAYED,
    WEIGHT,
    back_up,
    column_of,
    pair_at,
    row_of,
    work_out,
)
from zermelo.stages.native.steps import FINAL, KIND, LAST, end_of
from zermelo.support.native.pointers import (
    add_shared,
    get,
    get32,
    get_float,
    get_shared,
    inlined,
    prefetch,
    put,
    put32,
    put_float,
)

# The layer, with its positions in the order of its blocks, and the block in hand.
(STARTS, NUMBERS, PLACE, BOUNDS, POSITIONS, STOP, PATIENCE, LOW, SIZE, SCALE, CHANGE, CAN_STALL) = range(12)
# The rows, and a word for each node of a step.
(ENDS, ONTO, FACTOR, CONSTANT, CURRENT, STEP, MASS) = range(12, 19)
# How many rows fit; the run that this thread has taken, or -1; whether the block is not yet in the processor's cache.
(ROOM, RUN, COLD) = range(19, 22)
# What threads share. For each run: its first block, how many runs must be done before it, and its largest block.
(CUTS, NEEDS, LARGEST, RUNS, TAKEN, DONE, SOLVED, FAILED) = range(8)
_VALUE, _ERROR = range(2)

_SETTLED, _NOISE, _SLACK, _TINY = 4e-15, 1e-12, 1e-14, 1e-280  # the first three relative to the largest value
_SLACK_IN_ERRORS = 1e-6
_GAIN_A_ROUND, _SWEEPS_A_ROUND, _ROUNDS_TO_HALVE = 0.01, 50, 6
_PASSES_FOR_ERRORS, _PASSES_FOR_ENDING = 60, 40
_MOST_IN_CACHE, _AHEAD, _LOOKS_BEFORE_SLEEP = 2_000, 4, 400_000


@inlined
def _inside(c: int, edge: int) -> int:
    """The index in the block of an edge's end, or less than 0."""
    return get32(get(c, PLACE), max(0, end_of(edge))) - 1 - get(c, LOW)


@inlined
def _own(c: int, column: int, turn: int) -> int:
    return pair_at(column, get32(get(c, NUMBERS), get(c, LOW) + turn) + 1)


@inlined
def _start(c: int, e: int, turn: int, index: int) -> int:
    """The address of a step. In a cold block, what the next few need of some columns is fetched meanwhile."""
    starts, place = get(c, STARTS), get(c, LOW) + turn
    if get(c, COLD) and place + 3 * _AHEAD < get(c, POSITIONS):
        prefetch(get(starts, place + 3 * _AHEAD), 0)
        prefetch(get(starts, place + 3 * _AHEAD), 8)
        prefetch(get(starts, place + 3 * _AHEAD), 16)
        at, edge, own = get(starts, place + _AHEAD), 0, get32(get(c, NUMBERS), place + _AHEAD) + 1
        prefetch(pair_at(column_of(e, index), own), 0)
        while not edge & FINAL:
            edge, at = get(at, 0), at + 8
            prefetch(get(c, PLACE) + 4 * max(0, end_of(edge)), 0)
            prefetch(pair_at(column_of(e, 0), max(0, end_of(edge))), 0)
            if index:
                prefetch(pair_at(column_of(e, index), max(0, end_of(edge))), 0)
    return get(starts, place)


@inlined
def _write_row(c: int, e: int, index: int, nodes: int, half: int, turn: int) -> float:
    """Write the chance that the play just found leads to each position of the block. Gives the row's present sum."""
    column, mass, entry, total = column_of(e, index), get(c, MASS), get(get(c, ENDS), turn), 0.0
    put_float(mass, nodes - 1, 1.0)
    for node in range(nodes - 1, -1, -1):
        at, share = get(get(e, PLAYED), node), get_float(mass, node)
        put_float(mass, node, 0.0)
        while share != 0.0:
            edge, at = get(at, 0), at + 8
            sign = 1.0 if half == _ERROR else get_float(row_of(column, edge), FACTORS + max(0, index - 1))
            factor = share * sign * get_float(row_of(column, edge), WEIGHT)
            if edge < 0:
                put_float(mass, ~end_of(edge), get_float(mass, ~end_of(edge)) + factor)
            elif _inside(c, edge) >= 0:
                put32(get(c, ONTO), entry, _inside(c, edge))
                put_float(get(c, FACTOR), entry, factor)
                total, entry = total + factor * get_float(pair_at(column, end_of(edge)), half), entry + 1
            if edge & (KIND | LAST):
                break
    put(get(c, ENDS), turn + 1, entry)
    return total


@inlined
def _error_needed(column: int, own: int, nodes: int) -> float:
    found = pair_at(column, -nodes)
    return (abs(get_float(found, _VALUE) - get_float(own, _VALUE)) + get_float(found, _ERROR)) * (1.0 + 1e-15)


def _improve(c: int, e: int, index: int, half: int, slack: float) -> float:
    """One pass for the values or for the errors. Gives the largest change."""
    column, change, scale = column_of(e, index), 0.0, 1.0 if index else get_float(e, LEAST_SIZE)
    for turn in range(get(c, SIZE)):
        nodes, own = work_out(e, _start(c, e, turn, index), index, half), _own(c, column, turn)
        new = _error_needed(column, own, nodes) + slack if half else get_float(pair_at(column, -nodes), _VALUE)
        change = max(change, abs(new - get_float(own, half)))
        put_float(get(c, CONSTANT), turn, new - _write_row(c, e, index, nodes, half, turn))
        put_float(get(c, CURRENT), turn, new)
        put_float(own, half, new)
        scale = max(scale, abs(get_float(own, _VALUE)))
        if get(get(c, STOP), 0):
            break
    put_float(c, SCALE, scale)
    put(c, COLD, get(c, SIZE) > _MOST_IN_CACHE)
    return change


def _sweep(c: int, column: int, half: int, enough: float, most: int) -> bool:
    """Whether Gauss-Seidel sweeps settle. Once they move one way by a steady ratio, the rest is added in one leap."""
    ends, onto, factor, current, step = get(c, ENDS), get(c, ONTO), get(c, FACTOR), get(c, CURRENT), get(c, STEP)
    before, largest, since_leap = 0.0, 0.0, 0
    for _ in range(most):
        largest, moved, along = 0.0, 0.0, 0.0
        for turn in range(get(c, SIZE)):
            new = get_float(get(c, CONSTANT), turn)
            for entry in range(get(ends, turn), get(ends, turn + 1)):
                new += get_float(factor, entry) * get_float(current, get32(onto, entry))
            change = new - get_float(current, turn)
            largest, moved = max(largest, abs(change)), moved + change * change
            along += change * get_float(step, turn)
            put_float(current, turn, new)
            put_float(step, turn, change)
        if largest <= enough or get(get(c, STOP), 0):
            break
        since_leap += 1
        if since_leap > 2 and along > 0.0 and along < before and along * along > 0.999 * moved * before:
            since_leap, rest = 0, along / (before - along)
            for turn in range(get(c, SIZE)):
                put_float(current, turn, get_float(current, turn) + rest * get_float(step, turn))
        before = moved
    for turn in range(get(c, SIZE)):
        put(_own(c, column, turn), half, get(current, turn))
    return largest <= enough


def _settle(c: int, e: int, index: int) -> int:
    """Whether the values converge. Rows may lead two players in circles, so where they fail, passes go on alone."""
    least, waited = 1e308, 0
    while waited < _ROUNDS_TO_HALVE + get(c, PATIENCE) and not get(get(c, STOP), 0):
        change = _improve(c, e, index, _VALUE, 0.0)
        enough = _SETTLED * get_float(c, SCALE) + _TINY
        put_float(c, CHANGE, change)
        if change <= enough or (waited and change <= _NOISE * get_float(c, SCALE)):
            return 1
        least, waited = (change, 0) if change < 0.5 * least else (least, waited + 1)
        if waited < _ROUNDS_TO_HALVE:
            is_fixed = index or change < 1e-7 * get_float(c, SCALE)
            near = max(0.25 * enough, 0.0 if is_fixed else _GAIN_A_ROUND * change)
            if _sweep(c, column_of(e, index), _VALUE, near, _SWEEPS_A_ROUND) and index:
                return 1  # a total makes no choices, so its rows are all that there is
    return 0


def _prove(c: int, e: int, index: int) -> int:
    column, slack = column_of(e, index), _SLACK * get_float(c, SCALE) + _TINY
    for _ in range(_PASSES_FOR_ERRORS):
        largest = _improve(c, e, index, _ERROR, slack)
        if slack < _SLACK_IN_ERRORS * largest:  # the errors of the ways out dwarf the values
            slack = 2.0 * _SLACK_IN_ERRORS * largest
            continue
        _sweep(c, column, _ERROR, 0.5 * slack, _SWEEPS_A_ROUND + get(c, PATIENCE))
        held = 0
        while held < get(c, SIZE) and not get(get(c, STOP), 0):
            nodes, own = work_out(e, _start(c, e, held, index), index, 1), _own(c, column, held)
            if not _error_needed(column, own, nodes) < get_float(own, _ERROR):
                break
            held += 1
        if held == get(c, SIZE):
            return 1
    return 0


def _must_leave(c: int, e: int) -> int:
    """Whether play leaves the block however it goes, as far as a few passes show."""
    leaves, at_nodes, left = get(c, STEP), get(c, MASS), get(c, SIZE)
    for turn in range(left):
        put(leaves, turn, 0)
    for _ in range(_PASSES_FOR_ENDING):
        before = left
        for turn in range(get(c, SIZE)):
            if get(leaves, turn):
                continue
            at, node, does, edge = _start(c, e, turn, 0), 0, 0, LAST
            while not edge & FINAL:
                is_first, edge, at = edge & LAST, get(at, 0), at + 8
                inside = _inside(c, edge)
                known = at_nodes + 8 * ~end_of(edge) if edge < 0 else leaves + 8 * max(0, inside)
                onward = get(known, 0) | (inside < 0) & (edge >= 0)
                does = onward if is_first else does & onward if edge & KIND else does | onward
                put(at_nodes, node, does)
                node += edge & LAST != 0
            for each in range(node):
                put(at_nodes, each, 0)
            put(leaves, turn, does)
            left -= does
        put(c, COLD, get(c, SIZE) > _MOST_IN_CACHE)
        if not 0 < left < before or get(get(c, STOP), 0):
            break
    return not left


@inlined
def _has_cycle(c: int) -> bool:
    at = get(get(c, STARTS), get(c, LOW))
    while _inside(c, get(at, 0)) < 0 and not get(at, 0) & FINAL:
        at += 8
    return _inside(c, get(at, 0)) >= 0


def _solve_block(c: int, e: int, block: int, first: int, last: int) -> int:
    """Whether some columns are filled in and proved."""
    low = get32(get(c, BOUNDS), block)
    put(c, LOW, low)
    put(c, SIZE, get32(get(c, BOUNDS), block + 1) - low)
    put(c, COLD, 1)
    if not _has_cycle(c):
        _start(c, e, 0, last)
        back_up(e, get(c, STARTS) + 8 * low, get(c, NUMBERS) + 4 * low, 1, first, last)
        return 1
    if not (first or get(c, CAN_STALL)):
        put(c, CAN_STALL, not _must_leave(c, e))
    for index in range(first, last + 1):
        if not (_settle(c, e, index) and _prove(c, e, index)):
            return 0
    return 1


def solve_runs(c: int, e: int, queue: int, first: int, last: int) -> int:
    """Fill in some columns for runs of blocks, as other threads do too. Gives 1 to wait for those, or for more room."""
    while not (get(get(c, STOP), 0) or get_shared(queue, FAILED)):
        if get(c, RUN) < 0:
            put(c, RUN, add_shared(queue, TAKEN, 1))
        run, looks = get(c, RUN), 0
        if run >= get(queue, RUNS):
            break
        if get(get(queue, LARGEST), run) > get(c, ROOM):
            return 1
        while get_shared(queue, DONE) < get(get(queue, NEEDS), run):
            looks += 1
            if looks == _LOOKS_BEFORE_SLEEP:
                return 1
        for block in range(get(get(queue, CUTS), run), get(get(queue, CUTS), run + 1)):
            if not _solve_block(c, e, block, first, last):
                add_shared(queue, FAILED, 1)
                return 0
            if get(c, SIZE) > 1 or not block & 63:  # often enough for a progress bar
                add_shared(queue, SOLVED, get(c, SIZE) if get(c, SIZE) > 1 else 64)
        put(c, SIZE, 0)
        put(c, RUN, -1)
        add_shared(queue, DONE, 1)
    return 0
