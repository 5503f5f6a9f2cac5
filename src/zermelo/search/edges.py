"""How a score and a goal change along a branch. These kernels also run as Python, for a view's own step."""

from zermelo.support.native.pointers import inlined


@inlined
def score_before(score: int, gain: int, sign: int, length: int) -> int:
    """The score before a branch, given the one after it. A win or a loss is `length` steps further off."""
    total = gain + sign * score
    return total - length if total > 1 else total + length if total < -1 else total


@inlined
def goal_after(goal: int, gain: int, sign: int, length: int) -> int:
    """The goal whose test after a branch decides the test of `goal` before it."""
    needed = (goal + length if goal > 1 else goal - length if goal < -1 else goal) - gain
    return needed if sign > 0 else 1 - needed
