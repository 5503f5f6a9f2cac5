"""The strongly connected blocks of a layer whose positions lead to each other.

Each end of an edge has one word, its mark, so that an edge costs one look at memory. It is 0 outside the layer, and in
it the address of the position's step until that is met. Then it is odd, and rises with each position met. Once the
position's block is found, it is the complement of that block's level.
"""

from zermelo.stages.native.steps import FINAL, end_of
from zermelo.support.native.pointers import get, get32, inlined, prefetch, put, put32

# `LEFT` has the ends whose block is still open. `ORDER` gets them by block, and `BOUNDS` and `LEVELS` one for each.
(MARKS, NUMBERS, COUNT, STOP, PATH, LEFT, ORDER, BOUNDS, LEVELS, LOOPS) = range(10)
# A position on the path: a word for its next edge, and then halves. `_WAITING` is how many were left when it was met.
(_END, _LOW, _LEVEL, _WAITING), FRAME_WORDS = range(2, 6), 3


@inlined
def _enter(c: int, frame: int, end: int, met: int, waiting: int) -> None:
    marks = get(c, MARKS)
    start = get(marks, end)
    put(frame, 0, start)
    put32(frame, _END, end)
    put32(frame, _LOW, met)
    put32(frame, _LEVEL, 0)
    put32(frame, _WAITING, waiting)
    put(marks, end, 2 * met + 1)
    at, edge = start, 0
    while not edge & FINAL:  # fetch the steps that may come next
        edge, at = get(at, 0), at + 8
        mark = get(marks, max(0, end_of(edge)))
        prefetch(mark if mark > 0xFFFFFFFF else start, 0)


@inlined
def _next_new(c: int, frame: int) -> int:
    """Go on through the edges of a position on the path, as far as one that leads to a position not yet met."""
    at, low, level, loops = get(frame, 0), get32(frame, _LOW), get32(frame, _LEVEL), 0
    end, edge = 0, 0
    while not edge & FINAL:
        edge = get(at, 0)
        mark = get(get(c, MARKS), max(0, end_of(edge)))
        if (mark > 0) & ~mark:
            end = end_of(edge)
            break
        low = min(low, mark >> 1 if mark > 0 else low)
        level, loops, at = max(level, -mark), loops | (end_of(edge) == get32(frame, _END)), at + 8
    put(frame, 0, at)
    put32(frame, _LOW, low)
    put32(frame, _LEVEL, level)
    put(c, LOOPS, get(c, LOOPS) | loops)
    return end


def components(c: int) -> int:
    """Tarjan's algorithm, as in `graph/network.py` but over steps. Gives how many blocks there are.

    A block's level is 1 more than the highest of those that it leads to.
    """
    marks, left, path = get(c, MARKS), get(c, LEFT), get(c, PATH)
    met, waiting, placed, blocks = 0, 0, 0, 0
    for index in range(get(c, COUNT)):
        onward, frame = get32(get(c, NUMBERS), index) + 1, path - 8 * FRAME_WORDS
        if get(marks, onward) < 0:
            continue
        while (onward or frame >= path) and not get(get(c, STOP), 0):
            if onward:
                frame, met = frame + 8 * FRAME_WORDS, met + 1
                _enter(c, frame, onward, met, waiting)
            onward = _next_new(c, frame)
            if onward:
                continue
            end, low, level, start = (
                get32(frame, _END),
                get32(frame, _LOW),
                get32(frame, _LEVEL),
                get32(frame, _WAITING),
            )
            put32(left, waiting, end)
            waiting, frame = waiting + 1, frame - 8 * FRAME_WORDS
            if get(marks, end) >> 1 != low:  # it is in the block of the position before it
                put32(frame, _LOW, min(get32(frame, _LOW), low))
                put32(frame, _LEVEL, max(get32(frame, _LEVEL), level))
                continue
            for place in range(start, waiting):
                put32(get(c, ORDER), placed + place - start, get32(left, place))
                put(marks, get32(left, place), ~level)
            put32(get(c, LEVELS), blocks, level)
            placed, waiting, blocks = placed + waiting - start, start, blocks + 1
            put32(get(c, BOUNDS), blocks, placed)
    return blocks


def arrange(c: int, blocks: int, count: int, numbers: int, place: int) -> None:
    """List the positions of some blocks, and give each end its place in that list, from 1."""
    listed = 0
    for turn in range(count):
        for index in range(get32(get(c, BOUNDS), get(blocks, turn)), get32(get(c, BOUNDS), get(blocks, turn) + 1)):
            put32(numbers, listed, get32(get(c, ORDER), index) - 1)
            listed += 1
            put32(place, get32(get(c, ORDER), index), listed)


def scatter(words: int, numbers: int, count: int, place: int, onto: int) -> None:
    """Put a word for each of some positions at its place, or where there are no places, at its end."""
    for turn in range(count):
        end = get32(numbers, turn) + 1
        put(onto, get32(place, end) - 1 if place else end, get(words, turn))
