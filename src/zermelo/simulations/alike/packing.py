"""Rename the labels in some variables in order, and keep only how many there are of each class. This runs in play.

Packing is sound for any numbering, since each is a renaming within blocks. The numbering only decides what merges.
"""

import math
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from zermelo.errors import NotAlike
from zermelo.simulations.alike.blocks import Block
from zermelo.simulations.alike.packer import Packer
from zermelo.simulations.alike.plans import (
    ABSENT,
    BAG,
    COUNT,
    LABEL,
    OBJECTS,
    URN,
    Chances,
    Offer,
    Packed,
    Plan,
    Rows,
    Shape,
    classes_of,
)
from zermelo.simulations.alike.unpacker import Unpacker


def pack(plan: Plan, values: tuple[Any, ...]) -> Packed:
    """Plain data that is the same for values which differ only by a renaming."""
    packer = Packer(plan[0])
    try:
        return *map(packer.outline, plan[1], values), *[sort.table() for sort in packer.sorts]
    except (KeyError, TypeError) as error:
        raise NotAlike(f"Labels were counted in place of being listed, but a variable holds {error}.") from None


def has_ceiling(shape: Shape) -> bool:
    return type(shape) is tuple and (shape[:1] == (COUNT,) or any(map(has_ceiling, shape)))


def lowers_a_count(plan: Plan, values: tuple[Any, ...]) -> bool:
    """Whether some cell is past its ceiling."""
    packer = Packer(plan[0])
    for pair in zip(plan[1], values, strict=True):
        packer.outline(*pair)
    return packer.has_lowered


def unpack(plan: Plan, packed: Packed) -> tuple[Any, ...]:
    """New values that play as those that were packed do."""
    return tuple(map(Unpacker(plan[0], packed[len(plan[1]) :]).value, plan[1], packed))


def renamed(plan: Plan, values: tuple[Any, ...]) -> tuple[Any, ...]:
    return unpack(plan, pack(plan, values))


def offer(plan: Plan, packed: Packed, sort: int, chances: Chances, is_distinct: bool) -> Offer:
    """The outcomes of a draw. If it `is_distinct`, the last variable lists the labels that it cannot give."""
    at = len(plan[1])
    taken = frozenset(Unpacker(plan[0], packed[at:]).value(plan[1][-1], packed[at - 1]) if is_distinct else ())
    return _offer(plan[0][sort], packed[at + sort][0], chances, taken)


def offer_among(plan: Plan, packed: Packed) -> Offer:
    """The outcomes of a draw of one of the labels that the last variable lists."""
    at, (_, (_, (sort, _)), _) = len(plan[1]), plan[1][-1]
    _, _, _, _, is_numpy, column = packed[at - 1]
    table = packed[at + sort]
    rows = zip(table[1 + column], classes_of(plan[0][sort], table[0]), strict=False)
    weights, labels = _outcomes([row for row in rows if row[0] != ABSENT])
    return weights, {name: np.int64(x) for name, x in labels.items()} if is_numpy else labels


@lru_cache(maxsize=1 << 8)
def _offer(blocks: tuple[Block, ...], rows: Rows, chances: Chances, taken: frozenset[Any]) -> Offer:
    weights, numbers = dict(chances), [*rows[::2], *range(len(blocks))]
    classes = zip(numbers, classes_of(blocks, rows), strict=True)
    found = [(weights[at], labels) for at, labels in classes if at in weights and labels and labels[0] not in taken]
    return _outcomes(found)


def _outcomes(found: list[tuple[int, Block]]) -> Offer:
    """Outcomes are text, so that nobody who names a real label is taken to mean its stand-in."""
    outcomes = [f"stand-in {x[0]!r}" + f" or one of {len(x) - 1:,} like it" * (len(x) > 1) for _, x in found]
    pairs = [*zip(outcomes, found, strict=True)]
    return {name: weight * len(x) for name, (weight, x) in pairs}, {name: x[0] for name, (_, x) in pairs}


def stands_for(plan: Plan, packed: Packed) -> int:
    """How many different values pack into this."""
    count = math.prod(map(_orders, plan[1], packed))
    for shape, outline in zip(plan[1], packed, strict=False):
        if shape and shape[-1] == URN and outline and outline[2:3] == (LABEL,):
            rows, *columns = packed[len(plan[1]) + shape[1][1][0]]
            held = [(x, size) for x, size in zip(columns[outline[-1]], rows[1::2], strict=True) if x != ABSENT]
            count *= math.factorial(sum(x * n for x, n in held)) // math.prod(math.factorial(x) ** n for x, n in held)
    for blocks, (rows, *_) in zip(plan[0], packed[len(plan[1]) :], strict=True):
        left = [*map(len, blocks)]
        for block, size in zip(rows[::2], rows[1::2], strict=True):
            count *= math.comb(left[block], size)
            left[block] -= size
    return count


def _orders(shape: Shape, outline: Any) -> int:
    if shape is None or shape[:2] not in ((BAG, None), (OBJECTS,)) or outline is None or outline[0] == "same":
        return 1
    if shape[0] == OBJECTS:
        sizes = [*Counter(repr(vars(each)) for each in outline[3:]).values()]
    else:
        sizes = [size for _, size in outline[3]]
    return math.factorial(sum(sizes)) // math.prod(map(math.factorial, sizes))
