"""The plan by which variables are packed, and the form of what is packed.

A *column* is a container whose order is not read, with a *cell* for each label: a count, a truth, an item of a list.
Labels that are held in any other way are named one by one, as they are met. A label's *profile* is its cell in every
column, and a *class* is the unnamed labels of a block that have one profile. A *row* is a class or a named label.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.simulations.alike.blocks import Block, shifted

# A shape says where a value holds labels. It is None if it holds none, or else a tuple that begins with its form:
LABEL = "label"  # its `Place`
RECORD = "record"  # a shape for each part
OBJECT = "object"  # a name and a shape for each attribute
ORDERED = "ordered"  # the shape of the items
BAG = "bag"  # the same, with their order not read; and what is read of their repeats, as in `Facts.repeats`
URN = "urn"  # ends the shape of a bag that a draw or a drawing loop reads, whose every order would otherwise be listed
INDEXED = "indexed"  # the `Place` of the indices of a list, the lengths that it may have, and its items' shape
OBJECTS = "objects"  # a list of objects with no labels, whose order is not read
PILE = "pile"  # a list that is a cell, and of which only the length is read
COUNT = "count"  # a cell; the ceiling from which on its values are alike, and whether only the largest cell is read
MAP = "map"  # the shapes of the keys and of the items, and whether it is a column

Shape = Any
Place = tuple[int, int]  # a sort, and the number that has been added to its labels, as in `counts[roll - 1]`
Plan = tuple[tuple[tuple[Block, ...], ...], tuple[Shape, ...]]  # the blocks of each sort, and each variable's shape
Rows = tuple[int, ...]  # the block and the size of each row, one after the other
Packed = tuple[Any, ...]  # each variable's outline; then for each sort its rows, and each column's cell in each row
Offer = tuple[dict[str, int], dict[str, Any]]  # the weight of each outcome, and its label
Chances = tuple[tuple[int, Any], ...]  # the blocks that a draw can give, each with the weight of one of its labels

ABSENT = MADE_UP + "absent"  # the cell of a label that a column lacks
SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
MAPS = {kind.__name__: kind for kind in (dict, Counter, defaultdict)}


@lru_cache(maxsize=1 << 8)
def classes_of(blocks: tuple[Block, ...], rows: Rows) -> list[Block]:
    """The new labels of each row, and then the labels of each block that no variable holds."""
    used, found = [0] * len(blocks), []
    for block, size in zip(rows[::2], rows[1::2], strict=True):
        found.append(blocks[block][used[block] : used[block] + size])
        used[block] += size
    return found + [labels[first:] for labels, first in zip(blocks, used, strict=True)]


def shifted_blocks(blocks: tuple[Block, ...], shift: int) -> tuple[Block, ...]:
    return tuple([shifted(each, shift) for each in blocks]) if shift else blocks


def filled(shape: Shape, value: Any, change: Callable[[Place, Any], Any]) -> Any:
    """A label or a record, with each label in it changed."""
    if shape is None or (value is None and shape[0] == RECORD):
        return value
    if shape[0] == LABEL:
        return change(shape[1], value)
    return tuple([filled(part, each, change) for part, each in zip(shape[1:], value, strict=True)])
