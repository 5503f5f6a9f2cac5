"""The strongly connected blocks of a layer whose positions lead to each other."""

from zermelo.explore.native.pointers import get, get32, inlined, put, put32
from zermelo.stages.native.steps import FINAL, end_of

# `PLACE` is, for each end of an edge, 1 more than its index in the layer, or 0. The rest have a word or half for each.
(STARTS, PLACE, COUNT, STOP, LOW, PATH, CURSOR, INDEX, LEFT, ORDER, BOUNDS, LOOPS) = range(12)


@inlined
def _enter(c: int, depth: int, position: int, met: int) -> None:
    put32(get(c, PATH), depth, position)
    put(get(c, CURSOR), depth, get(get(c, STARTS), position))
    put32(get(c, INDEX), depth, met)
    put32(get(c, LOW), position, met)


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
            put32(low, position, min(get32(low, position), get32(low, onward)))
            put(c, LOOPS, get(c, LOOPS) | (onward == position))
        if edge & FINAL:
            return -1
        at += 8


def components(c: int) -> int:
    """Tarjan's algorithm, as in `graph/network.py` but over steps. Gives how many blocks there are."""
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
                start = waiting - 1
                while start and get32(low, get32(left, start - 1)) >= index:
                    start -= 1
                for place in range(start, waiting):
                    put32(get(c, ORDER), placed + place - start, get32(left, place))
                    put32(low, get32(left, place), count + 1)
                placed, waiting, blocks = placed + waiting - start, start, blocks + 1
                put32(get(c, BOUNDS), blocks, placed)
    return blocks
