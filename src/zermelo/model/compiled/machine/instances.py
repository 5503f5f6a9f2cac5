"""Kernels for the instances of plain classes (see classes.py) that rules make.

An instance never holds an attribute that hides a method or a property, so the compiler finds those by the class alone.
"""

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.layout import ATOM, NONE, TRAP, TRUE, TUPLE
from zermelo.model.compiled.machine.questions import ask_pair
from zermelo.model.compiled.machine.sequences import extra, insert, item, items, kind_of, length, new_sequence
from zermelo.support.native.pointers import inlined, put


@inlined
def _place_of(instance: int, name: int) -> int:
    """Where a name is among an instance's items, or else their length."""
    place = 0
    while place < length(instance) and item(instance, place) != name:
        place += 2
    return place


def attribute(m: int, instance: int, name: int) -> int:
    """`instance.name`."""
    place = _place_of(instance, name)
    if place < length(instance):
        return item(instance, place + 1)
    return ask_pair(m, at.SHARED_ATTRIBUTE, extra(instance), name) if name & 7 == ATOM else TRAP


def is_allowed(m: int, instance: int) -> bool:
    """Whether an instance's class is plain, and lets it have the attributes that it has."""
    names = new_sequence(m, TUPLE, length(instance) >> 1)
    if names == TRAP:
        return False
    for index in range(length(names)):
        if item(instance, 2 * index) & 7 != ATOM:
            return False
        put(items(names), index, item(instance, 2 * index))
    return ask_pair(m, at.MAY_HOLD, extra(instance), names) == TRUE


def set_attribute(m: int, instance: int, name: int, value: int) -> int:
    """`instance.name = value`."""
    if kind_of(instance) != at.INSTANCE:
        return TRAP
    place = _place_of(instance, name)
    if place < length(instance):
        put(items(instance), place + 1, value)
        return NONE
    if insert(m, instance, place, name) == TRAP or insert(m, instance, place + 1, value) == TRAP:
        return TRAP
    return NONE if is_allowed(m, instance) else TRAP


def fields_compared(m: int, instance: int) -> int:
    """A tuple of what `==` compares of a dataclass's instance; NONE for an instance that equals only itself."""
    names = ask_pair(m, at.COMPARED_FIELDS, extra(instance), NONE)
    values = new_sequence(m, TUPLE, length(names)) if names & 7 == TUPLE else names
    for index in range(length(values) if values & 7 == TUPLE else 0):
        put(items(values), index, attribute(m, instance, item(names, index)))
        if item(values, index) == TRAP:
            return TRAP
    return values
