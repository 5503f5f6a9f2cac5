"""Kernels for the open tests, by which a search is right where play can come round again.

In each test one side needs the game to end, and the other is content with endless play. A test that meets itself
again goes to the content side. A bound that rests on such a meeting is not final, so its test stays open, as a node
does in Tarjan's algorithm for strongly connected components. Once the earliest test that it rests on has also gone to
the content side, that side can keep play among those tests for ever, and all are final. Otherwise they are forgotten. A
bound in favour of the side that needs an end never rests on a repetition.
"""

from zermelo.search import layout as at
from zermelo.search import table
from zermelo.support.native.pointers import copy, get, inlined, put

(_EARLIER, _HASH, _GOAL, KEY) = range(4)  # the words of an open test; `_EARLIER` is 1 + the next index in its chain


@inlined
def _test(s: int, index: int) -> int:
    return get(s, at.OPEN) + 8 * index * (KEY + get(s, at.WIDTH))


@inlined
def if_endless(s: int, goal: int) -> int:
    """The weakest bound that decides a test as endless play does."""
    return goal if goal <= get(s, at.ENDLESS) else goal - 1


@inlined
def find(s: int, key: int, hashed: int, goal: int) -> int:
    """The index of the open test of this key and goal, or -1."""
    link = get(get(s, at.CHAINS), hashed & get(s, at.CHAIN_MASK))
    while link:
        test = _test(s, link - 1)
        if get(test, _HASH) == hashed and table.are_equal(test + 8 * KEY, key, get(s, at.WIDTH)):
            put(s, at.HAS_CYCLES, 1)
            if get(test, _GOAL) == goal:
                break
        link = get(test, _EARLIER)
    return link - 1


@inlined
def begin(s: int, key: int, hashed: int, goal: int) -> int:
    """Open a test, and give its index."""
    index, chain = get(s, at.OPENED), hashed & get(s, at.CHAIN_MASK)
    test = _test(s, index)
    put(test, _EARLIER, get(get(s, at.CHAINS), chain))
    put(test, _HASH, hashed)
    put(test, _GOAL, goal)
    copy(key, test + 8 * KEY, get(s, at.WIDTH))
    put(get(s, at.CHAINS), chain, index + 1)
    put(s, at.OPENED, index + 1)
    return index


@inlined
def close(s: int, first: int, are_final: bool, ways: int) -> None:
    """Close the tests from index `first` on. If they `are_final`, each has gone to the side content with no end."""
    for index in range(get(s, at.OPENED) - 1, first - 1, -1):
        test = _test(s, index)
        put(get(s, at.CHAINS), get(test, _HASH) & get(s, at.CHAIN_MASK), get(test, _EARLIER))
        if are_final and index > first:
            goal = get(test, _GOAL)
            table.record(s, test + 8 * KEY, get(test, _HASH), goal, if_endless(s, goal), ways)
    put(s, at.OPENED, first)
