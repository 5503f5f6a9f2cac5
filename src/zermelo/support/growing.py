"""Enlarge an array without holding its contents twice."""

import numpy as np

from zermelo.support.kernel import Array

_MOVED_AT_ONCE = 1 << 22  # bytes


def enlarged(old: Array, used: int, *shape: int) -> Array:
    """A larger array with the first rows of `old`. They leave that, so no view of it may be read again."""
    new = np.zeros(shape, old.dtype)  # the system supplies its pages only as they are written
    while used:
        start = max(0, used - 1 - _MOVED_AT_ONCE // old[:1].nbytes)
        new[(slice(start, used), *map(slice, old.shape[1:]))] = old[start:used]
        shrink(old, start)
        used = start
    return new


def shrink(array: Array, rows: int = 0) -> None:
    """Give memory back to the system. If a large array were only freed, the allocator would keep others as large."""
    array.resize((rows, *array.shape[1:]), refcheck=False)
