"""The strongly connected blocks of a layer whose positions lead to each other."""

from zermelo.explore.native.pointers import get, get32, inlined, prefetch, put, put32
from zermelo.stages.native.steps import FINAL, end_of

# `PLACE` is, for each end of an edge, 1 more than its index in the layer, or 0. The rest have a word or half for each.
# `LOW` is 0 before a position is met, and once it is placed the complement of its block's level.
(STARTS, PLACE, COUNT, STOP, LOW, PATH, CURSOR, INDEX, LEFT, ORDER, BOUNDS, LEVELS, LOOPS) = range(13)


@inlined
def _enter(c: int, depth: int, position: int, met: int) -> None:
    put32(get(c, PATH), depth, position)
    put(get(c, CURSOR), depth, get(get(c, STARTS), position))
    put32(get(c, INDEX), depth, met)
    put32(get(c, LOW), position, met)
    at = get(get(c, STARTS), position) - 8
    while at < get(get(c, STARTS), position) or not get(at, 0) & FINAL:  # fetch what its edges will need
        at += 8
        prefetch(get(c, PLACE) + 4 * max(0, end_of(get(at, 0))), 0)


@inlined
def _next_new(c: int, depth: int) -> int:
    """Go on through the edges of a position on the path, as far as one that leads to a position not yet met."""
    position, at, low = get32(get(c, PATH), depth), get(get(c, CURSOR), depth), get(c, LOW)
    while True:
        edge = get(at, 0)
        onward = get32(get(c, PLACE), max(0, end_of(edge))) - 1
        if onward >= 0:
            if not get32(low, onward):
                put(get(c, CURSOR), depth, at)
                return onward
            if get32(low, onward) < 0:
                put32(get(c, LEVELS), position, max(get32(get(c, LEVELS), position), -get32(low, onward)))
            else:
                put32(low, position, min(get32(low, position), get32(low, onward)))
            put(c, LOOPS, get(c, LOOPS) | (onward == position))
        if edge & FINAL:
            return -1
        at += 8


def components(c: int) -> int:
    """Tarjan's algorithm, as in `graph/network.py` but over steps. Gives how many blocks there are.

    A block's level is 1 more than the highest of those that it leads to.
    """
    low, left, count = get(c, LOW), get(c, LEFT), get(c, COUNT)
    met, waiting, placed, blocks = 0, 0, 0, 0
    for root in range(count):
        depth = -1 if get32(low, root) else 0
        if not depth:
            met += 1
            _enter(c, 0, root, met)
        while depth >= 0 and not get(get(c, STOP), 0):
            onward = _next_new(c, depth)
            if onward >= 0:
                depth, met = depth + 1, met + 1
                _enter(c, depth, onward, met)
                continue
            position, index = get32(get(c, PATH), depth), get32(get(c, INDEX), depth)
            put32(left, waiting, position)
            waiting, depth = waiting + 1, depth - 1
            if get32(low, position) == index:
                start, level = waiting, 0
                while start and get32(low, get32(left, start - 1)) >= index:
                    start -= 1
                    level = max(level, get32(get(c, LEVELS), get32(left, start)))
                for place in range(start, waiting):
                    put32(get(c, ORDER), placed + place - start, get32(left, place))
                    put32(low, get32(left, place), ~level)
                placed, waiting, blocks = placed + waiting - start, start, blocks + 1
                put32(get(c, BOUNDS), blocks, placed)
    return blocks
