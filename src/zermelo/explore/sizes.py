"""Three measures of how large a field's value is: a quick one, one for the limit, and one to steer play by."""

import marshal
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from zermelo.rules.frozen import FrozenList, FrozenSet, thawed

MAX_GROWTH_IN_ITEMS, MAX_GROWTH_IN_DIGITS = 5_000, 15_000  # of one field, beyond its size at the start

_MOST_PARTS = 2_000_000
_MANY_ITEMS = 100  # in a tuple, a list or a set, which `size` then does not go through


def length(value: Any) -> int:
    """A quick guess at the bytes in a value, which is below `MAX_GROWTH_IN_ITEMS` only if `bulk` is below 1."""
    try:
        return len(marshal.dumps(thawed(value), 2))
    except ValueError:
        items, longest = _measured(value, max)
        return 5 * items + longest.bit_length() // 8


def bulk(value: Any) -> float:
    """How much memory a value takes, as a share of the most that a field may grow by."""
    items, longest = _measured(value, max)
    return max(items / MAX_GROWTH_IN_ITEMS, math.log10(longest or 1) / MAX_GROWTH_IN_DIGITS)


def size(value: Any) -> int:
    """A number that rises as a value grows, in length or in the numbers that it holds."""
    return size_and_cost(value)[0]


def size_and_cost(value: Any) -> tuple[int, int]:
    """The `size` of a value, and the number of items that were looked at to find it."""
    if type(value) is int:
        return abs(value), 0
    if type(value) is float and abs(value) < 1e300:
        return int(abs(value) * 2**20), 0
    items, total = _measured(value, int.__add__, skims=True)
    return items + total, 0 if isinstance(value, str | bytes) else items


def _measured(value: Any, combined: Callable[[int, int], int], skims: bool = False) -> tuple[int, int]:
    """The items in a value, at any depth, and its numbers combined.

    If it `skims`, a long tuple, list or set counts as a very large number, and only a last item is looked at.
    """
    parts, letters, total, opened = [value], 0, 0, set()
    for part in parts:
        if isinstance(part, int):
            total = combined(total, abs(part))
        elif isinstance(part, str | bytes):
            letters += len(part) if part is value or len(part) > 100 else 0
        elif part is None:
            continue
        elif type(part) is Fraction or (isinstance(part, float) and math.isfinite(part)):
            total = combined(total, max(map(abs, part.as_integer_ratio())))
        elif len(parts) > _MOST_PARTS:
            break
        elif skims and type(part) in (tuple, frozenset, FrozenList, FrozenSet) and len(part) > _MANY_ITEMS:
            total = combined(total, len(part) << 64)
            parts += part[-1:] if isinstance(part, tuple | list) else ()
        elif isinstance(part, tuple | frozenset):
            parts += part
        elif id(part) in opened:  # a value that can change may hold itself
            continue
        elif isinstance(part, Collection) and getattr(part, "ndim", True) and not isinstance(part, range | type):
            opened.add(id(part))
            parts += part.values() if isinstance(part, Mapping) else part
        elif is_dataclass(part) and not isinstance(part, type):
            opened.add(id(part))
            parts += [getattr(part, each.name, None) for each in fields(part)]
    return len(parts) - 1 + letters, total
