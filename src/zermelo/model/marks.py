"""The marks that rules leave in steps and states once they are cut at points.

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
    """The tally that marks the event which stands for a shared part."""
    return f"{RESUMED}{entry}"


def marked(tally: str, labels: list[Label], first: Array, label: Array, root: Array, nodes: int) -> Array:
    """The places whose ways all count a tally, as the last edge of each shows."""
    return np.array([bool(effect.count(tally)) for _, effect in labels])[label[first[np.append(root[1:], nodes)] - 1]]


def unmarked(label: Label) -> Label:
    """A label of a game that was taken apart, as the real game has it."""
    weight, effect = label
    if not effect.count(RESUMED):
        return label
    counts = tuple(pair for pair in effect.counts if pair[0] != "steps" and not pair[0].startswith(RESUMED))
    return Label(weight, effect._replace(counts=counts))
