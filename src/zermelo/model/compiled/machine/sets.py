"""Kernels for sets of plain values: those that the kernels can compare without Python.

Python's order for a set depends on how the set was built. So beside its sorted members each keeps a recipe: the
operations that made it. Wherever the order could matter, Python follows the recipe and gets the very same set.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.comparing import compare, holds_a_set, is_plain, is_set, order, place_in, sort
from zermelo.model.compiled.machine.layout import ATOM, FALSE, LIST, NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.sequences import (
    add_reader,
    as_tuple,
    can_change,
    copied,
    duplicate,
    enlarge,
    extra,
    insert,
    item,
    items,
    kind_of,
    length,
    new_box,
    new_sequence,
    new_tuple,
    stop_readers,
    take_out,
)
from zermelo.support.native.pointers import get, put


def _as_now(m: int, value: int) -> int:
    """An operand for a recipe, which later changes will not reach."""
    if not can_change(value):
        return value
    if value & 7 == LIST:
        return copied(m, TUPLE, value)
    kept = new_box(m, at.SET, new_sequence(m, TUPLE, 0), extra(value)) if is_set(value) else duplicate(m, value)
    if kept != TRAP:
        put(kept & -8, at.ROOM, -1)
    return kept


def _recipe(m: int, operation: int, a: int, b: int) -> int:
    return new_tuple(m, 3, operation << 3, _as_now(m, a), _as_now(m, b))


def sorted_members(m: int, values: int) -> int:
    """The first of each group of equal items, in a set's order; or NONE if one is not plain."""
    members = new_sequence(m, LIST, length(values))
    if members == TRAP:
        return TRAP
    put(members & -8, 0, 0)
    for index in range(length(values)):
        value = item(values, index)
        if not is_plain(value, 0):
            return NONE
        place = place_in(m, members, value)
        if place < 0:
            insert(m, members, ~place, value)
    put(m, at.WORK, get(m, at.WORK) + length(values))
    return members


def built(m: int, kind: int, source: int) -> int:
    """`set(source)` or `frozenset(source)`, for a sequence, set or dict; or NONE if an item is not plain."""
    if kind == at.FROZENSET == kind_of(source):
        return source
    members = copied(m, LIST, source) if is_set(source) else sorted_members(m, source)
    return NONE if members == NONE else new_box(m, kind, members, _recipe(m, at.BUILT, kind << 3, source))


def _merged(m: int, operation: int, a: int, b: int) -> int:
    members = new_sequence(m, LIST, length(a) + length(b))
    if members == TRAP:
        return TRAP
    i, j, count = 0, 0, 0
    put(m, at.ALIKE, 0)
    while i < length(a) or j < length(b):
        difference = 1 if i == length(a) else -1 if j == length(b) else order(m, item(a, i), item(b, j))
        if difference:
            is_kept = operation != at.AND and (operation != at.SUB or difference < 0)
        else:
            is_kept = operation == at.AND or operation == at.OR
        put(items(members), count, item(b, j) if difference > 0 else item(a, i))
        i, j, count = i + (difference <= 0), j + (difference >= 0), count + is_kept
    put(members & -8, 0, count)
    return TRAP if operation == at.AND and get(m, at.ALIKE) else members  # which of two Python keeps varies


def _become(changed: int, members: int, recipe: int) -> int:
    if members == TRAP or recipe == TRAP or not can_change(changed):
        return TRAP
    stop_readers(changed, at.KEY_READERS)
    put(changed & -8, 0, length(members))
    put(changed & -8, 1, items(members))
    put(changed & -8, at.ROOM, length(members))
    put(changed & -8, at.EXTRA, recipe)
    return changed


def combined(m: int, operation: int, a: int, b: int) -> int:
    """Two sets under `-`, `&`, `|` or `^`, perhaps in place."""
    plain = operation % at.IN_PLACE
    members = _merged(m, plain, a, b)
    # Python takes short cuts with a set and itself, and two words here may be one object there.
    recipe = _recipe(m, operation, a, b) if not length(a) or order(m, a, b) else NONE
    if operation != plain and kind_of(a) == at.SET:
        return _become(a, members, recipe)
    return new_box(m, kind_of(a), members, recipe)


def combined_by_method(m: int, operation: int, a: int, b: int) -> int:
    """A set and a sequence under a method such as `union`, or NONE for other operands."""
    more = sorted_members(m, b) if is_set(a) and TUPLE <= b & 7 <= LIST else NONE
    if more & 7 != LIST:
        return more
    return new_box(m, kind_of(a), _merged(m, operation, a, more), _recipe(m, at.BY_METHOD + operation, a, b))


def listed(m: int, members: int) -> int:
    """A set's members as Python sorts them, to be used at once; or NONE if that is left to Python."""
    count = length(members)
    if not count or not item(members, count - 1) & 6 or items(members) == get(m, at.SORTED_AT):
        return as_tuple(members)
    same = 0
    while same < count == get(m, at.LAST_SORTED) and item(members, same) == get(m, at.LAST_SORTED + 1 + 2 * same):
        same += 1
    values = new_sequence(m, TUPLE, count) if same == count else _sorted_afresh(m, members)
    if values & 7 != TUPLE:
        return values
    if same < count:
        if count > at.MOST_SORTED or item(members, count - 1) & 7 > ATOM:
            return values
        put(m, at.LAST_SORTED, count)  # the step's next way will ask again
    for index in range(count):
        if same == count:
            put(items(values), index, get(m, at.LAST_SORTED + 2 + 2 * index))
        else:
            put(m, at.LAST_SORTED + 1 + 2 * index, item(members, index))
            put(m, at.LAST_SORTED + 2 + 2 * index, item(values, index))
    return values


def _sorted_afresh(m: int, members: int) -> int:
    count = length(members)
    if holds_a_set(members):
        return NONE
    done, before = 1, TRUE
    while done < count and before == TRUE:
        done, before = done + 1, compare(m, at.SORTS_BEFORE, item(members, done - 1), item(members, done), 0)
    if before == TRUE:
        if get(m, at.STORE) <= items(members) < get(m, at.STORE_TOP):  # the step's next way will ask again
            put(m, at.SORTED_AT, items(members))
        return as_tuple(members)
    values = copied(m, TUPLE, members) if before == FALSE and count <= at.MOST_SORTED else TRAP
    values = TRAP if values == TRAP else sort(m, values, values)
    return NONE if values == TRAP and not get(m, at.MISSED) else values


def change(m: int, members: int, how: int, value: int) -> int:
    """Add a value, discard it, or add all the items of a sequence, set or dict."""
    if kind_of(members) != at.SET or not can_change(members):
        return TRAP
    recipe = _recipe(m, how, members, value) if members != value else NONE
    if how == at.UPDATED:
        if not (TUPLE <= value & 7 <= LIST or at.FROZENSET <= kind_of(value) < at.KEYS_VIEW):
            return TRAP
        more = sorted_members(m, value)
        return TRAP if more & 7 != LIST else _become(members, _merged(m, at.OR, members, more), recipe)
    if not is_plain(value, 0):
        return TRAP
    place = place_in(m, members, value)
    if (place < 0) != (how == at.ADDED):
        return members
    stop_readers(members, at.KEY_READERS)
    put(members & -8, at.EXTRA, recipe)
    if place >= 0:
        if enlarge(m, members, 0) == TRAP:
            return TRAP
        take_out(members, place)
    return TRAP if recipe == TRAP or (place < 0 and insert(m, members, ~place, value) == TRAP) else members


def read(m: int, members: int, in_order: int) -> int:
    """A tuple for a loop to go through, with the items of `in_order`."""
    if in_order == TRAP or not can_change(members):
        return in_order
    return add_reader(members, at.KEY_READERS, copied(m, TUPLE, in_order))
