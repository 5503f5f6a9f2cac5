"""Kernels that compare and sort values: as Python does, and in the total order in which a set keeps its members."""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine import ratios
from zermelo.model.compiled.machine.instances import fields_compared
from zermelo.model.compiled.machine.layout import ATOM, FALSE, NONE, OBJECT, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import as_tuple, extra, is_sequence, item, items, kind_of, length
from zermelo.model.compiled.machine.texts import spelled
from zermelo.support.native.pointers import inlined, put


@inlined
def is_set(value: int) -> bool:
    """Whether a value is a set or a frozenset."""
    return at.FROZENSET <= kind_of(value) <= at.SET


def is_plain(value: int, depth: int) -> bool:
    """Whether a value is plain: it can be hashed, and `order` can tell whether it equals another plain value."""
    if value & 7 <= ATOM:
        return True
    kind = kind_of(value)
    if depth > at.MAX_NESTING or not (value & 7 == TUPLE or kind == at.TEXT or at.NAMED <= kind <= at.FROZENSET):
        return False
    index = 0
    while index < length(value) and (item(value, index) & 7 <= ATOM or is_plain(item(value, index), depth + 1)):
        index += 1
    return index == length(value)


def holds_a_set(values: int) -> bool:
    """Whether there is a frozenset anywhere among plain values."""
    for index in range(length(values)):
        if item(values, index) & 7 > ATOM and (is_set(item(values, index)) or holds_a_set(item(values, index))):
            return True
    return False


@inlined
def _rank(value: int) -> int:
    if value & 7 <= ATOM:
        return value & 2
    kind = kind_of(value)
    return TUPLE if kind < 0 or kind == at.NAMED else 5 + min(kind, at.FROZENSET)


def order(m: int, a: int, b: int) -> int:
    """Negative, zero or positive, for plain values. Notes in ALIKE any equal parts that rules could tell apart."""
    if a == b:
        return 0
    if _rank(a) != _rank(b):
        return _rank(a) - _rank(b)
    if a & 7 <= ATOM:
        if a >> 3 == b >> 3:
            put(m, at.ALIKE, 1)
        return (a >> 3) - (b >> 3)
    if kind_of(a) == at.RECORD and extra(a) != extra(b):
        return extra(a) - extra(b)
    for index in range(min(length(a), length(b))):
        difference = item(a, index) != item(b, index) and order(m, item(a, index), item(b, index))
        if difference:
            return difference
    if length(a) == length(b) and (kind_of(a) != kind_of(b) or (kind_of(a) > 0 and extra(a) != extra(b))):
        put(m, at.ALIKE, 1)
    return length(a) - length(b)


def place_in(m: int, members: int, value: int) -> int:
    """Where a plain value is in a set, or else the complement of where it would go."""
    low, high = 0, length(members)
    while low < high:
        middle = low + high >> 1
        difference = item(members, middle) != value and order(m, item(members, middle), value)
        if not difference:
            return middle
        low, high = middle + 1 if difference < 0 else low, high if difference < 0 else middle
    return ~low


def _is_within(m: int, a: int, b: int) -> bool:
    index = 0
    while index < length(a) and place_in(m, b, item(a, index)) >= 0:
        index += 1
    return index == length(a)


@inlined
def _holds(operation: int, difference: int) -> int:
    # For each comparison in order, three bits say whether it holds of less, equal and greater.
    holds = 0b001_110_100_011_001_101_010 >> 3 * (operation - at.EQ) >> (difference >= 0) + (difference > 0)
    return TRUE if holds & 1 else FALSE


def compare(m: int, operation: int, a: int, b: int, depth: int) -> int:
    """A comparison, which for sequences is that of their first items to differ."""
    if not (a | b) & 6:
        return _holds(operation, (a >> 3) - (b >> 3))
    if operation <= at.NE and (kind_of(a) == at.TEXT or kind_of(b) == at.TEXT) and (a & 7 <= ATOM or b & 7 <= ATOM):
        return _holds(operation, 1)
    if kind_of(a) == at.INSTANCE or kind_of(b) == at.INSTANCE:
        return _compare_instance(m, operation, a, b, depth)
    if operation <= at.NE and _are_dicts(a, b):
        return _compare_dicts(m, operation, a, b, depth)
    x, y = as_tuple(a) if kind_of(a) == at.NAMED else a, as_tuple(b) if kind_of(b) == at.NAMED else b
    if (kind_of(a) == at.TEXT or kind_of(b) == at.TEXT) and spelled(m, a) and spelled(m, b):
        x, y = spelled(m, a), spelled(m, b)
    elif kind_of(a) == at.RECORD == kind_of(b) and extra(a) == extra(b) and operation <= at.NE:
        x, y = as_tuple(a), as_tuple(b)
    if is_sequence(x) and x & 7 == y & 7:
        for index in range(min(length(x), length(y))):
            left, right = item(x, index), item(y, index)
            if left == right:
                continue
            equal = compare(m, at.EQ, left, right, depth + 1) if depth < at.MAX_NESTING else TRAP
            if equal == FALSE:
                return _holds(operation, 1) if operation <= at.NE else compare(m, operation, left, right, depth + 1)
            if equal != TRUE:
                return TRAP
        return _holds(operation, length(x) - length(y))
    if is_set(a) and is_set(b) and operation != at.SORTS_BEFORE:
        if _is_within(m, a, b) if length(a) < length(b) else _is_within(m, b, a):
            return _holds(operation, length(a) - length(b))
        return TRUE if operation == at.NE else FALSE
    if ratios.is_ratio(a) and ratios.is_ratio(b):
        return _holds(
            operation,
            ratios.numerator_of(a) * ratios.denominator_of(b) - ratios.numerator_of(b) * ratios.denominator_of(a),
        )
    if operation <= at.NE and not _is_for_python(a) and not _is_for_python(b):
        return _holds(operation, a != b)
    return ask_pair(m, operation, a, b)


def _compare_instance(m: int, operation: int, a: int, b: int, depth: int) -> int:
    if operation > at.NE or a & 7 == OBJECT or b & 7 == OBJECT or depth >= at.MAX_NESTING:
        return TRAP
    x = fields_compared(m, a) if kind_of(a) == at.INSTANCE else NONE
    y = fields_compared(m, b) if kind_of(b) == at.INSTANCE and x != TRAP else NONE
    if x == TRAP or y == TRAP:
        return TRAP
    if x == NONE or y == NONE or extra(a) != extra(b):
        return _holds(operation, a != b)
    return compare(m, operation, x, y, depth + 1)


@inlined
def _are_dicts(a: int, b: int) -> bool:
    """Whether two values compare as dicts do. Two Counters take a missing count for 0."""
    low, high = min(kind_of(a), kind_of(b)), max(kind_of(a), kind_of(b))
    return low >= at.DICT and high < at.KEYS_VIEW and not low == at.COUNTER == high


def _compare_dicts(m: int, operation: int, a: int, b: int, depth: int) -> int:
    if length(a) != length(b):
        return _holds(operation, 1)
    for index in range(length(a)):
        place = index_of(m, b, item(a, index)) if depth < at.MAX_NESTING else -2
        if place < 0:
            return _holds(operation, 1) if place == -1 else TRAP
        left, right = item(extra(a), index), item(extra(b), place)
        equal = TRUE if left == right else compare(m, at.EQ, left, right, depth + 1)
        if equal != TRUE:
            return _holds(operation, 1) if equal == FALSE else TRAP
    return _holds(operation, 0)


@inlined
def _is_for_python(value: int) -> bool:
    """Whether a value might equal one of another form."""
    return value & 7 == OBJECT or at.FRACTION <= kind_of(value) <= at.QUOTIENT or kind_of(value) >= at.DICT


def index_of(m: int, values: int, wanted: int) -> int:
    """Where an equal item first is; -1 if there is none, and -2 if Python must be asked."""
    for index in range(length(values)):
        found = item(values, index)
        if found | 1 == wanted | 1 if found & 7 <= ATOM and wanted & 7 <= ATOM else found == wanted:
            return index
        if found & 7 > ATOM or wanted & 7 > ATOM:
            equal = compare(m, at.EQ, found, wanted, 0)
            if equal != FALSE:
                return index if equal == TRUE else -2
    return -1


def sort(m: int, values: int, keys: int) -> int:
    """A stable insertion sort of two new lists, which may be the same one."""
    moves = 0
    for done in range(1, length(values)):
        value, key, place = item(values, done), item(keys, done), done
        while place:
            before, moves = compare(m, at.SORTS_BEFORE, key, item(keys, place - 1), 0), moves + 1
            if before == FALSE:
                break
            if before != TRUE or moves > 2_000_000:
                return TRAP
            put(items(values), place, item(values, place - 1))
            put(items(keys), place, item(keys, place - 1))
            place -= 1
        put(items(values), place, value)
        put(items(keys), place, key)
    return values
