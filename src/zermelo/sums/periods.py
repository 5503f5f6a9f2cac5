"""Where a sequence of whole numbers repeats, for every period at once, in time linear in its length."""

from typing import NamedTuple

import numpy as np

from zermelo.support.kernel import Array, kernel


class Period(NamedTuple):
    """`values[n + length] == values[n]` for every n from `start` on."""

    length: int
    start: int


def repeats(values: Array) -> tuple[Array, Array]:
    """Each possible period, and the first index from which the sequence repeats with it to its end."""
    lengths = np.arange(1, len(values))
    return lengths, len(values) - lengths - _matches(np.ascontiguousarray(values[::-1]))[1:]


def least(lengths: Array, starts: Array, allowed: Array) -> Period | None:
    """The shortest of the periods from `repeats` that the mask `allowed` keeps."""
    found = np.flatnonzero(allowed)
    return Period(int(lengths[found[0]]), int(starts[found[0]])) if len(found) else None


def apparent(values: Array) -> Period | None:
    """The period that shows: it is seen twice in full and holds over at least half of the sequence.

    Of several, the one that leaves the fewest values to remember is taken, so a long run does not pass for period 1.
    """
    lengths, starts = repeats(values)
    seen = len(values) - starts
    shows = (seen >= 2 * lengths) & (seen >= starts) & (seen - lengths >= 3)
    return least(lengths, starts, shows & (starts + lengths == (starts + lengths)[shows].min(initial=len(values))))


def reduced(values: Array, period: Period) -> Period:
    """The least period and start of an endless sequence that is known to repeat with `period`."""
    known = values[: period.start + period.length]
    lengths, starts = repeats(np.concatenate([known, known[period.start :]]))
    return least(lengths, starts, starts <= period.start) or period


@kernel()
def _matches(values: Array) -> Array:
    """For each shift, how far the shifted sequence agrees with the sequence (the Z-algorithm)."""
    size = len(values)
    agree = np.zeros(size, np.int64)
    left = right = 0
    for shift in range(1, size):
        count = min(right - shift, agree[shift - left]) if shift < right else 0
        while shift + count < size and values[count] == values[shift + count]:
            count += 1
        agree[shift] = count
        if shift + count > right:
            left, right = shift, shift + count
    return agree
