"""A stick that is broken at five uniform points."""

from itertools import pairwise

from zermelo import game, solve


@game
def longest_piece(t, *, cuts=5):
    ends = [0, *sorted(t.uniform() for _ in range(cuts)), 1]
    return t.end(max(b - a for a, b in pairwise(ends)))


def five_cuts() -> object:
    return solve(longest_piece).value
