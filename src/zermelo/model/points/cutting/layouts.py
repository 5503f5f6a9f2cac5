"""Describe a set so that an equal one can be built which no rules could tell from it, even by its order.

A set's order, now and after any change, follows from its table: the slot of each member, the gaps that removed members
left, and the slot at which `pop` goes on. Python shows none of that, so the table is read as CPython lays it out.
"""

import ctypes
from collections.abc import Iterable
from enum import Enum
from typing import Any

from zermelo.model.obstacles import CannotMerge

_GAP = -1  # the hash in the slot of a removed member
_UNKNOWN_ORDER = "the rules may read the order of a set, which depends on how it was filled; use sorted()"

Layout = tuple[int, list[int | None]]  # where `pop` goes on, and the hash in each slot that is not empty


def has_no_fixed_order(members: Iterable[Any]) -> bool:
    """Whether a set's order surely differs from one run of Python to the next, so that rules cannot mean to read it."""
    return sum(not _is_salted(each) for each in members) <= 1 and any(map(_is_salted, members))


def _is_salted(value: Any) -> bool:
    kind = type(value)
    if isinstance(value, tuple | frozenset) and kind.__hash__ in (tuple.__hash__, frozenset.__hash__):
        return any(map(_is_salted, value))
    if hasattr(kind, "__dataclass_fields__") and _file_of(kind.__hash__) == "<string>":
        fields = [each for each in kind.__dataclass_fields__.values() if each.compare and each.hash is not False]
        return any(_is_salted(getattr(value, each.name, 0)) for each in fields)
    return kind.__hash__ in (str.__hash__, bytes.__hash__, Enum.__hash__, object.__hash__)


def _file_of(function: Any) -> str:
    return function.__code__.co_filename if hasattr(function, "__code__") else ""


def recipe(value: set[Any], in_order: list[Any]) -> tuple[tuple[int, ...], list[Any]]:
    """The gaps and the order of members from which `filled` builds a set just like `value`. `in_order` is preferred."""
    layout = layout_of(value)
    gaps = tuple(slot for slot, held in enumerate(layout[1]) if held == _GAP)
    mask = len(layout[1]) - 1
    at_home_first = sorted(value, key=lambda each: layout[1][hash(each) & mask] != hash(each))
    for order in (in_order, list(value), at_home_first):
        rebuilt = filled(set(), gaps, order)
        if layout_of(rebuilt) == layout and list(rebuilt) == list(value):
            return gaps, order
    raise CannotMerge(_UNKNOWN_ORDER)


def filled(empty: set[Any], gaps: Iterable[int], members: Iterable[Any]) -> set[Any]:
    """Add members to an empty set in order, and leave gaps in these slots. A small number lands in its own slot."""
    empty.update([*gaps, *members])
    for gap in gaps:
        empty.discard(gap)
    return empty


def layout_of(value: set[Any] | frozenset[Any]) -> Layout:
    """The table of a set. Raises `CannotMerge` if this Python lays sets out in another way."""
    word = ctypes.c_ssize_t
    _, used, mask, table, _, finger = (word * 6).from_address(id(value) + object.__basicsize__)
    slots = 2 * ctypes.sizeof(word) * (mask + 1)
    if used != len(value) or value.__sizeof__() - set.__basicsize__ not in (0, slots) or mask & (mask + 1):
        raise CannotMerge(_UNKNOWN_ORDER)
    entries = (word * (2 * (mask + 1))).from_address(table)
    return finger & mask, [held if key else None for key, held in zip(entries[::2], entries[1::2], strict=True)]
