"""Read the arguments of a call that the machine asks Python to make.

A set comes as its recipe, the operations that built it. Python repeats them, so that the set has the order that the
rules would see.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from zermelo.model.compiled.machine import layout as at
from zermelo.model.compiled.machine.heap import Heap, NoWord, unboxed
from zermelo.model.reading.links import remembers
from zermelo.rules.frozen import set_of

_CHANGES = {at.ADDED: "add", at.DISCARDED: "discard", at.UPDATED: "update"}
_CHANGES |= {at.IN_PLACE + at.SUB: "__isub__", at.IN_PLACE + at.AND: "__iand__"}
_CHANGES |= {at.IN_PLACE + at.OR: "__ior__", at.IN_PLACE + at.XOR: "__ixor__"}
_OPERATORS = {at.SUB: "__sub__", at.AND: "__and__", at.OR: "__or__", at.XOR: "__xor__"}
_OPERATORS |= {at.BY_METHOD + at.SUB: "difference", at.BY_METHOD + at.AND: "intersection"}
_OPERATORS |= {at.BY_METHOD + at.OR: "union"}
FACTORIES = {int: at.DEFAULT_INT, list: at.DEFAULT_LIST, set: at.DEFAULT_SET}
_DICTS: dict[int, Any] = {at.DICT: dict, at.COUNTER: Counter}
_DICTS |= {kind: partial(defaultdict, factory) for factory, kind in FACTORIES.items()}
_VIEWS = {at.KEYS_VIEW: "keys", at.VALUES_VIEW: "values", at.ITEMS_VIEW: "items"}

# The frozenset that a numbered position holds with these members.
FieldSet = Callable[[int, tuple[Any, ...]], frozenset[Any]]


def read(words: Iterator[int], heap: Heap, field_set: FieldSet, copies: list[Any]) -> list[Any]:
    """The values that questions.py wrote out as `words`. Any that the rules could change also go into `copies`."""

    def value(word: int) -> Any:
        tag, kind = word & 7, word >> 3 & 15
        if not at.TUPLE <= tag <= at.BOX:
            return heap.decode(word)
        copied = len(copies)
        items = [value(next(words)) for _ in range(word >> 7)]
        if tag == at.TUPLE:
            return tuple(items)
        extra: Any = value(next(words)) if tag == at.BOX and kind >= at.NAMED else None
        if tag == at.LIST:
            made: Any = items
        elif kind < at.FROZENSET:
            if len(copies) > copied and remembers(extra):
                raise NoWord  # what Python's copy of the record kept would be lost, though it may go out of date
            return unboxed(kind, items, extra)
        elif kind <= at.SET:
            made = _followed(extra, field_set)
            if made is extra or kind == at.FROZENSET:
                return made
        elif kind in _VIEWS:
            made = getattr(extra, _VIEWS[kind])()
        else:
            made = _DICTS[kind](dict(zip(items, extra, strict=True)))
        copies.append(made)
        return made

    return [value(word) for word in words]


def _followed(recipe: Any, field_set: FieldSet) -> Any:
    if recipe is None:
        raise NoWord
    if type(recipe) is not tuple:
        return recipe
    how, a, b = recipe
    if how == at.BUILT:
        return set(b) if a == at.SET else frozenset(b)
    if how == at.THAWED_SET:
        return set_of(b)
    if how == at.FROM_FIELD:
        return field_set(a, b)
    if how in _OPERATORS or type(a) is frozenset:
        return getattr(a, _OPERATORS.get(how) or _OPERATORS[how - at.IN_PLACE])(b)
    getattr(a, _CHANGES[how])(b)
    return a
