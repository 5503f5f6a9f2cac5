# mypy: ignore-errors
"""What shortened histories call in play, in the subset of Python that compiles."""

import numpy as np

from zermelo.errors import Unforeseen

ALL = 1 << 40  # a window that keeps every item


def positive(count):
    """The window for reading the last `count` items. `history[-0:]` is all of a history."""
    return count if isinstance(count, int) and count > 0 else ALL


def longest(patterns):
    """The window for comparing the end of a history with a pattern, or with any of several."""
    if not isinstance(patterns, (str, list, tuple)) or not len(patterns):
        return ALL
    return max([len(patterns)] + [len(each) if isinstance(each, (str, list, tuple)) else 0 for each in patterns])


def within(count, window):
    """`count`, if so many last items have been kept."""
    if window < ALL and not 0 < count <= window:
        raise Unforeseen("This line looks further back in the list than it first seemed to. Use a fixed length.")
    return count


def ending(pattern, window):
    """`pattern`, if enough last letters have been kept to compare with it."""
    for each in pattern if isinstance(pattern, tuple) else (pattern,):
        within(max(1, len(each)), window)
    return pattern


def letters(text):
    """An item of `"".join(...)`."""
    if not isinstance(text, str):
        raise TypeError("only text can be joined")
    return text


def is_whole(item):
    return type(item) in (int, bool, np.int64, np.bool_)


def is_whole_or_text(item):
    return type(item) in (int, bool, np.int64, np.bool_, str, np.str_)


def unrounded(total):
    """A sum that a library would have added up to the same, in floats or in 64 bits."""
    if abs(total) > 1 << 53:
        raise Unforeseen("This line adds up numbers that are too large for NumPy.")
    return total


def with_sum(total):
    """A list of whole numbers, given its sum and its length."""
    return [total[0]] * (total[1] > 0) + [total[0] * 0] * (total[1] - 1)


def is_drawn(drawn, place):
    """`drawn` lists the items that have been drawn and not forgotten, each after its place."""
    return any(pair[0] == place for pair in drawn)


def item_at(drawn, place):
    return [pair[1] for pair in drawn if pair[0] == place].pop()


def kept(drawn, place, item):
    drawn.append((place, item))
    return item


def forget_before(drawn, place):
    for at in range(len(drawn) - 1, -1, -1):
        if drawn[at][0] < place:
            drawn.pop(at)
    return True


def runs_ended(run, item, is_last):
    """The runs of equal items that one more item ends, each as its item and length. `run` holds the open one."""
    ended = [run.pop()] if run and not run[0][0] == item else []  # noqa: SIM201
    first, length = run.pop() if run else (item, 0)
    run.append((first, length + 1))
    return ended + run if is_last else ended
