"""Work out a step from the values of the positions that it leads to.

In floats each value has beside it a bound on its error, with every rounding counted. Column 0 is the objective, which
makes the choices. Any others are totals under those choices, and each may depend on the ones between. Where a tie may
be false, a total's error grows to cover each of the tied options. `lanes.py` does the same arithmetic on vectors.
"""

from zermelo.stages.native.steps import CHANCE, FINAL, KIND, LAST, LEAST, SHARED, end_of, label_of
from zermelo.support.native.pointers import (
    get,
    get8,
    get32,
    get_float,
    get_lanes,
    inlined,
    lane_count,
    put,
    put8,
    put_lanes,
)

# For each node of the step, the address of its first edge that is played; the least size that ties are relative to;
# the address and the number of the ranges of values at which a tie may be false. Then, for a step that waits at a
# shared part: the address of the part's word, how many nodes are done, and the number of the position.
(PLAYED, LEAST_SIZE, DOUBTED, DOUBTED_COUNT, WAITS_AT, NODES_DONE, NUMBER, COLUMNS) = range(8)
# A column has pairs of value and error for positions and for nodes, and a row of floats for each label.
(AT_POSITIONS, AT_NODES, TABLE, ROW_BYTES), COLUMN_WORDS = range(4), 4
(WEIGHT, REWARD, FACTORS) = range(3)  # then the factor of each column from 1 up to its own; for column 0, of itself

_ROUNDING, _UNDERFLOW = 2.0**-53, 1e-290
_TIED, _MAY_BE_BEST, _INFINITE = 1e-13, 1e-12, float("inf")


@inlined
def column_of(e: int, index: int) -> int:
    """The address of the words that describe a column."""
    return e + 8 * (COLUMNS + COLUMN_WORDS * index)


@inlined
def row_of(column: int, edge: int) -> int:
    """The address of the floats of an edge's label."""
    return get(column, TABLE) + get(column, ROW_BYTES) * label_of(edge)


@inlined
def pair_at(column: int, end: int) -> int:
    """The address of the value and error at an edge's end."""
    return get(column, -(end >> 63)) + 16 * lane_count() * (end ^ end >> 63)


@inlined
def keep(column: int, node: int, value: float, error: float) -> None:
    """Set a node's value and error."""
    put_lanes(get(column, AT_NODES), 2 * node, value)
    put_lanes(get(column, AT_NODES), 2 * node + 1, error)


@inlined
def _rounded(error: float, size: float, terms: int) -> float:
    return error + float(terms + 6) * _ROUNDING * (size + 2.0 * error) + _UNDERFLOW


@inlined
def outcome_of(column: int, edge: int) -> float:
    """What an edge is worth in the objective's column."""
    row = row_of(column, edge)
    return get_float(row, REWARD) + get_float(row, FACTORS) * get_lanes(pair_at(column, end_of(edge)), 0)


@inlined
def _size(column: int, edge: int) -> float:
    return abs(get_float(row_of(column, edge), REWARD)) + abs(get_lanes(pair_at(column, end_of(edge)), 0))


@inlined
def margin_of(column: int, edge: int) -> float:
    """A bound on the error of `outcome_of`."""
    return _rounded(get_lanes(pair_at(column, end_of(edge)), 1), _size(column, edge), 0)


@inlined
def clearly_above(least: float, outcome: float) -> float:
    """What a later option must pass to be played in place of one that is worth `outcome`."""
    return outcome + _TIED * max(least, abs(outcome))


@inlined
def may_be_best_within(e: int, best: float) -> float:
    """How far an option may lie from the `best` value, and still be the true best."""
    return _MAY_BE_BEST * max(get_float(e, LEAST_SIZE), abs(best))


@inlined
def average(column: int, first: int, node: int, with_errors: int) -> int:
    """Fill in the objective at a node of chance, whose edges begin at `first`. Gives the address past them."""
    at, edge, value, error, size = first, 0, 0.0, 0.0, 0.0
    while not edge & LAST:
        edge, at = get(at, 0), at + 8
        weight = get_float(row_of(column, edge), WEIGHT)
        value += weight * outcome_of(column, edge)
        error += weight * get_lanes(pair_at(column, end_of(edge)), 1)
        size += weight * _size(column, edge)
    keep(column, node, value, _rounded(error, size, at - first >> 3) if with_errors else 0.0)
    return at


@inlined
def _optimise(e: int, at: int, node: int, with_errors: int, may_wait: int) -> int:
    column, least = column_of(e, 0), get_float(e, LEAST_SIZE)
    while True:
        played, edge = at, get(at, 0)
        if may_wait and edge & KIND == SHARED:
            put(e, WAITS_AT, at)
            return node
        if edge & KIND == CHANCE:
            at = average(column, at, node, with_errors)
            edge = get(at, -1)
        else:  # an option takes the place of an earlier one only if it is clearly better
            side, value, highest, to_beat = -1.0 if edge & KIND == LEAST else 1.0, -1e308, -1e308, -1e308
            while at == played or not edge & LAST:
                edge, at = get(at, 0), at + 8
                outcome = side * outcome_of(column, edge)
                value, highest = max(value, outcome), max(highest, outcome + margin_of(column, edge))
                is_better = outcome > to_beat
                played += at - 8 - played & -is_better
                limit = (float(is_better) - 0.5) * _INFINITE  # a branch would be guessed badly
                to_beat = max(to_beat, min(clearly_above(least, outcome), limit))
            lowest = side * outcome_of(column, get(played, 0)) - margin_of(column, get(played, 0))
            keep(column, node, side * value, max(highest - value, value - lowest) if with_errors else 0.0)
        put(get(e, PLAYED), node, played)
        node += 1
        if edge & FINAL:
            return node


@inlined
def is_doubted(e: int, node: int) -> int:
    """Whether a tie at a node may be false."""
    value, found = get_lanes(get(column_of(e, 0), AT_NODES), 2 * node), 0
    for each in range(get(e, DOUBTED_COUNT)):
        found |= (get_float(get(e, DOUBTED), 2 * each) <= value) & (value <= get_float(get(e, DOUBTED), 2 * each + 1))
    return found


@inlined
def error_to_cover(e: int, edge: int, index: int, total: float) -> float:
    """The error that a decision's `total` needs in order to hold if this edge is played."""
    row = row_of(column_of(e, index), edge)
    outcome, doubt = get_float(row, REWARD), 0.0
    terms = abs(outcome)
    for lower in range(index):
        factor, pair = get_float(row, FACTORS + lower), pair_at(column_of(e, lower + 1), end_of(edge))
        outcome += factor * get_lanes(pair, 0)
        doubt += abs(factor) * get_lanes(pair, 1)
        terms += abs(factor * get_lanes(pair, 0))
    return _rounded(abs(outcome - total) + doubt, terms, index + 2)


def _cover_ties(e: int, start: int, node: int, index: int) -> None:
    """Widen a total's error at a decision, so that it holds whichever of the tied options is best."""
    best, own = get_float(get(column_of(e, 0), AT_NODES), 2 * node), pair_at(column_of(e, index), ~node)
    at, edge = get(get(e, PLAYED), node), 0
    while at > start and not get(at, -1) & LAST:
        at -= 8
    while not edge & LAST:
        edge, at = get(at, 0), at + 8
        if abs(outcome_of(column_of(e, 0), edge) - best) <= may_be_best_within(e, best):
            put_lanes(own, 1, max(get_float(own, 1), error_to_cover(e, edge, index, get_float(own, 0))))


@inlined
def carry(e: int, first: int, node: int, index: int) -> int:
    """Fill in a total at a node from the edges that it plays, which begin at `first`. Gives the last of them."""
    column, at, value, error, size = column_of(e, index), first, 0.0, 0.0, 0.0
    while True:
        edge, at = get(at, 0), at + 8
        row = row_of(column, edge)
        outcome, doubt = get_float(row, REWARD), 0.0
        terms = abs(outcome)
        for lower in range(index):
            factor, pair = get_float(row, FACTORS + lower), pair_at(column_of(e, lower + 1), end_of(edge))
            outcome += factor * get_lanes(pair, 0)
            doubt += abs(factor) * get_lanes(pair, 1)
            terms += abs(factor * get_lanes(pair, 0))
        value += get_float(row, WEIGHT) * outcome
        error += get_float(row, WEIGHT) * doubt
        size += get_float(row, WEIGHT) * terms
        if edge & (KIND | LAST):
            break
    keep(column, node, value, _rounded(error, size, (at - first >> 3) + index + 1))
    return edge


@inlined
def _carry_along(e: int, start: int, done: int, nodes: int, index: int) -> None:
    for node in range(done, nodes):
        edge = carry(e, get(get(e, PLAYED), node), node, index)
        if get(e, DOUBTED_COUNT) and edge & KIND and is_doubted(e, node):
            _cover_ties(e, start, node, index)


@inlined
def work_on(e: int, start: int, done: int, last: int, with_errors: int, may_wait: int) -> int:
    """Go on with a step that has `done` nodes, to its end or, if it `may_wait`, to a shared part. See `work_out`."""
    if with_errors and not last:
        return _optimise(e, start, done, 1, may_wait)
    nodes = _optimise(e, start, done, 0, may_wait)
    if last:
        _carry_along(e, start, done, nodes, 1)  # written out for the one column that most totals have
    for index in range(2, last + 1):
        _carry_along(e, start, done, nodes, index)
    return nodes


def work_out(e: int, start: int, last: int, with_errors: int) -> int:
    """Fill in a step's nodes in each column up to the `last`. Gives how many it has; the last is its first event."""
    return work_on(e, start, 0, last, with_errors, 0)


@inlined
def settle(e: int, number: int, nodes: int, first: int, last: int) -> None:
    """Give a position, in some columns, the values of the last of its step's nodes."""
    for index in range(first, last + 1):
        column = column_of(e, index)
        for half in range(2):
            put(pair_at(column, number + 1), half, get(pair_at(column, -nodes), half))


def back_up(e: int, starts: int, numbers: int, count: int, first: int, last: int) -> None:
    """Fill in some columns for positions that lead only to earlier ones, or to ones that are done."""
    for turn in range(count):
        settle(e, get32(numbers, turn), work_out(e, get(starts, turn), last, 1), first, last)


# Without chance, values are whole numbers, in one byte each or in eight. Each label has three words.
(GAIN, SIGN, HASTE) = range(3)


def score(scores: int, is_wide: int, at_nodes: int, table: int, starts: int, numbers: int, count: int) -> int:
    """Score positions in a game without chance. `HASTE` takes a score towards 0 at each step. Gives 0 on overflow."""
    largest, fits = 1 << 60 if is_wide else 127, True
    for turn in range(count):
        at, node, best, edge = get(starts, turn), 0, 0, LAST
        while not edge & FINAL:
            is_first, edge, at = edge & LAST, get(at, 0), at + 8
            row, end, side = table + 24 * label_of(edge), end_of(edge), -1 if edge & KIND == LEAST else 1
            onward = get(at_nodes, ~end) if end < 0 else get(scores, end) if is_wide else get8(scores, end)
            outcome = side * (get(row, GAIN) + get(row, SIGN) * onward)
            fits &= (abs(outcome) <= largest) & ((outcome == 0) | (abs(outcome) > get(row, HASTE)))
            outcome -= ((outcome > 0) - (outcome < 0)) * get(row, HASTE)
            best = max(outcome, best if not is_first else -largest)
            put(at_nodes, node, side * best)
            node += edge & LAST != 0
        if is_wide:
            put(scores, get32(numbers, turn) + 1, get(at_nodes, node - 1))
        else:
            put8(scores, get32(numbers, turn) + 1, get(at_nodes, node - 1))
    return fits
