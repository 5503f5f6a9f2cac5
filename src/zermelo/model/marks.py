"""The marks that rules leave in steps and in frozen variables once they are cut at points.

A point is a place inside a step at which ways merge. The marks are tallies whose names no user can write.
"""

from enum import Enum

import numpy as np

from zermelo.graph.effects import Label
from zermelo.support.kernel import Array

RESUMED = "\0resumed"  # counted on each way that starts at a point, and so belongs to a step that has begun already


class Missing(Enum):
    """What a variable holds before it is set."""

    VALUE = 0


def passed_over(entry: int) -> str:
    """The tally on the one event that stands for a shared part (see points/parts.py), which begins at cut `entry`."""
    return f"{RESUMED}{entry}"


def marked(tally: str, labels: list[Label], first: Array, label: Array, root: Array, nodes: int) -> Array:
    """For each position or point, whether all its ways count `tally`, as its last edge shows."""
    return np.array([bool(effect.count(tally)) for _, effect in labels])[label[first[np.append(root[1:], nodes)] - 1]]


def unmarked(label: Label) -> Label:
    """A label of rules cut at points, as the real game has it."""
    weight, effect = label
    if not effect.count(RESUMED):
        return label
    counts = tuple(pair for pair in effect.counts if pair[0] != "steps" and not pair[0].startswith(RESUMED))
    return Label(weight, effect._replace(counts=counts))
