"""The marks that rules leave in steps and in frozen variables once they are cut at points.

A point is a place inside a step at which ways merge. The marks are tallies whose names no user can write.
"""

import ast
import copy
from collections.abc import Sequence
from enum import Enum
from operator import itemgetter

import numpy as np

from zermelo.graph.effects import Effect, Label, for_effects
from zermelo.support.kernel import Array

MADE_UP = "_z_"  # begins each name that the translation of a simulation makes up, which no message should show
RESUMED = "\0resumed"  # counted on each way that starts at a point, and so belongs to a step that has begun already
TABLE = f"{RESUMED} table"  # counts the number of a table of cases (see cases.py)


class Missing(Enum):
    """What a variable holds before it is set."""

    VALUE = 0


def leave_to_python() -> None:
    """Does nothing in Python. Compiled rules that come to a call of it hand the step over to Python."""


def as_written(node: ast.AST) -> str:
    """Source with the user's names. Cutting renames a variable `x` to `x#3`, and a constant to `x@3`."""
    node = copy.deepcopy(node, {id(each.value): each.value for each in ast.walk(node) if type(each) is ast.Constant})
    for each in ast.walk(node):
        if isinstance(each, ast.Name):
            each.id = each.id.partition("#")[0].partition("@")[0] or "_"
    return ast.unparse(node)


def passed_over(entry: int) -> str:
    """The tally on the one event that stands for a shared part (see points/parts.py), which begins at cut `entry`."""
    return f"{RESUMED}{entry}"


def marked(tally: str, labels: list[Label], first: Array, label: Array, root: Array, nodes: int) -> Array:
    """For each position or point, whether all its ways count `tally`, as its last edge shows."""
    counts = np.array(for_effects(lambda effect: bool(effect.count(tally)), labels))
    return counts[label[first[np.append(root[1:], nodes)] - 1]]


def unmarked(labels: Sequence[Label]) -> list[Label]:
    """Labels of rules cut at points, as the real game has them."""
    return list(map(Label, map(itemgetter(0), labels), for_effects(unmarked_effect, labels)))


def unmarked_effect(effect: Effect) -> Effect:
    """The effect without the marks of points."""
    if not effect.count(RESUMED):
        return effect
    counts = tuple(pair for pair in effect.counts if pair[0] != "steps" and not pair[0].startswith(RESUMED))
    return effect._replace(counts=counts)
