"""Work out a step from the values of the positions that it leads to.

In floats each value has beside it a bound on its error, with every rounding counted. Column 0 is the objective, which
makes the choices. Any others are totals under those choices, and each may depend on the ones between. Where a tie may
be false, a total's error grows to cover each of the tied options.
"""

from zermelo.stages.native.steps import CHANCE, FINAL, KIND, LAST, LEAST, end_of, label_of
from zermelo.support.native.pointers import get, get8, get32, get_float, inlined, put, put8, put_float

# For each node of the step, the address of its first edge that is played; the least size that ties are relative to;
# the address and the number of the ranges of values at which a tie may be false.
(PLAYED, LEAST_SIZE, DOUBTED, DOUBTED_COUNT, COLUMNS) = range(5)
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
    return get(column, -(end >> 63)) + 16 * (end ^ end >> 63)


@inlined
def _keep(column: int, node: int, value: float, error: float) -> None:
    put_float(get(column, AT_NODES), 2 * node, value)
    put_float(get(column, AT_NODES), 2 * node + 1, error)


@inlined
def _rounded(error: float, size: float, terms: int) -> float:
    return error + float(terms + 6) * _ROUNDING * (size + 2.0 * error) + _UNDERFLOW


@inlined
def _outcome(column: int, edge: int) -> float:
    row = row_of(column, edge)
    return get_float(row, REWARD) + get_float(row, FACTORS) * get_float(pair_at(column, end_of(edge)), 0)


@inlined
def _size(column: int, edge: int) -> float:
    return abs(get_float(row_of(column, edge), REWARD)) + abs(get_float(pair_at(column, end_of(edge)), 0))


@inlined
def _margin(column: int, edge: int) -> float:
    return _rounded(get_float(pair_at(column, end_of(edge)), 1), _size(column, edge), 0)


@inlined
def _optimise(e: int, at: int, with_errors: int) -> int:
    column, node, least = column_of(e, 0), 0, get_float(e, LEAST_SIZE)
    while True:
        played, edge = at, get(at, 0)
        if edge & KIND == CHANCE:
            value, error, size = 0.0, 0.0, 0.0
            while at == played or not edge & LAST:
                edge, at = get(at, 0), at + 8
                weight = get_float(row_of(column, edge), WEIGHT)
                value += weight * _outcome(column, edge)
                error += weight * get_float(pair_at(column, end_of(edge)), 1)
                size += weight * _size(column, edge)
            error = _rounded(error, size, at - played >> 3)
        else:  # an option takes the place of an earlier one only if it is clearly better
            side, value, highest, to_beat = -1.0 if edge & KIND == LEAST else 1.0, -1e308, -1e308, -1e308
            while at == played or not edge & LAST:
                edge, at = get(at, 0), at + 8
                outcome = side * _outcome(column, edge)
                value, highest = max(value, outcome), max(highest, outcome + _margin(column, edge))
                is_better = outcome > to_beat
                played += at - 8 - played & -is_better
                beyond = outcome + _TIED * max(least, abs(outcome))
                to_beat = max(
                    to_beat, min(beyond, (float(is_better) - 0.5) * _INFINITE)
                )  # a branch would be guessed badly
            lowest = side * _outcome(column, get(played, 0)) - _margin(column, get(played, 0))
            value, error = side * value, max(highest - value, value - lowest)
        _keep(column, node, value, error if with_errors else 0.0)
        put(get(e, PLAYED), node, played)
        node += 1
        if edge & FINAL:
            return node


@inlined
def _is_doubted(e: int, node: int) -> int:
    value, found = get_float(get(column_of(e, 0), AT_NODES), 2 * node), 0
    for each in range(get(e, DOUBTED_COUNT)):
        found |= (get_float(get(e, DOUBTED), 2 * each) <= value) & (value <= get_float(get(e, DOUBTED), 2 * each + 1))
    return found


def _cover_ties(e: int, start: int, node: int, index: int) -> None:
    """Widen a total's error at a decision, so that it holds whichever of the tied options is best."""
    best, own = get_float(get(column_of(e, 0), AT_NODES), 2 * node), pair_at(column_of(e, index), ~node)
    at, edge = get(get(e, PLAYED), node), 0
    while at > start and not get(at, -1) & LAST:
        at -= 8
    while not edge & LAST:
        edge, at = get(at, 0), at + 8
        if abs(_outcome(column_of(e, 0), edge) - best) <= _MAY_BE_BEST * max(get_float(e, LEAST_SIZE), abs(best)):
            row = row_of(column_of(e, index), edge)
            outcome, doubt = get_float(row, REWARD), 0.0
            terms = abs(outcome)
            for lower in range(index):
                factor, pair = get_float(row, FACTORS + lower), pair_at(column_of(e, lower + 1), end_of(edge))
                outcome += factor * get_float(pair, 0)
                doubt += abs(factor) * get_float(pair, 1)
                terms += abs(factor * get_float(pair, 0))
            needed = _rounded(abs(outcome - get_float(own, 0)) + doubt, terms, index + 2)
            put_float(own, 1, max(get_float(own, 1), needed))


@inlined
def _carry(e: int, start: int, nodes: int, index: int) -> None:
    column = column_of(e, index)
    for node in range(nodes):
        at, value, error, size = get(get(e, PLAYED), node), 0.0, 0.0, 0.0
        while True:
            edge, at = get(at, 0), at + 8
            row = row_of(column, edge)
            outcome, doubt = get_float(row, REWARD), 0.0
            terms = abs(outcome)
            for lower in range(index):
                factor, pair = get_float(row, FACTORS + lower), pair_at(column_of(e, lower + 1), end_of(edge))
                outcome += factor * get_float(pair, 0)
                doubt += abs(factor) * get_float(pair, 1)
                terms += abs(factor * get_float(pair, 0))
            value += get_float(row, WEIGHT) * outcome
            error += get_float(row, WEIGHT) * doubt
            size += get_float(row, WEIGHT) * terms
            if edge & (KIND | LAST):
                break
        _keep(column, node, value, _rounded(error, size, (at - get(get(e, PLAYED), node) >> 3) + index + 1))
        if get(e, DOUBTED_COUNT) and edge & KIND and _is_doubted(e, node):
            _cover_ties(e, start, node, index)


def work_out(e: int, start: int, last: int, with_errors: int) -> int:
    """Fill in a step's nodes in each column up to the `last`. Gives how many it has; the last is its first event."""
    nodes = _optimise(e, start, 1) if with_errors and not last else _optimise(e, start, 0)
    if last:
        _carry(e, start, nodes, 1)  # written out for the one column that most totals have
    for index in range(2, last + 1):
        _carry(e, start, nodes, index)
    return nodes


def back_up(e: int, starts: int, numbers: int, count: int, first: int, last: int) -> None:
    """Fill in some columns for positions that lead only to earlier ones, or to ones that are done."""
    for turn in range(count):
        nodes = work_out(e, get(starts, turn), last, 1)
        for index in range(first, last + 1):
            column = column_of(e, index)
            for half in range(2):
                put(pair_at(column, get32(numbers, turn) + 1), half, get(pair_at(column, -nodes), half))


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
