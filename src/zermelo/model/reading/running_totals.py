"""Find the variables that keep a running total which steers play, as in `while money < 1: money += bet`."""

import ast
from collections.abc import Iterator

from zermelo.model.reading.reach import Reach
from zermelo.model.reading.verb_calls import syntax_of
from zermelo.rules.game import Game

_TAKE_AMOUNTS = ("flip", "flips", "score", "count", "end")  # verbs that read a float as it was meant


def running_totals(game: Game) -> set[str]:
    """The names that are set from their own value, and are read by more than a verb that takes an amount."""
    trees = list(filter(None, map(syntax_of, Reach.of(game).functions)))
    updated = {name for tree in trees for node in ast.walk(tree) for name in _updated_by(node)}
    return updated & {name for tree in trees for name in _steering(tree)}


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _updated_by(node: ast.AST) -> set[str]:
    if isinstance(node, ast.AugAssign):
        return _names(node.target)
    if isinstance(node, ast.Assign):
        return {name for target in node.targets for name in _names(target)} & _names(node.value)
    if isinstance(node, ast.NamedExpr | ast.AnnAssign) and node.value is not None:
        return _names(node.target) & _names(node.value)
    return set()


def _steering(node: ast.AST, excused: frozenset[str] = frozenset()) -> Iterator[str]:
    """The names that are read, apart from plain arithmetic in their own updates and in the amounts of verbs."""
    if isinstance(node, ast.Name):
        yield from {node.id} - excused if isinstance(node.ctx, ast.Load) else ()
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _TAKE_AMOUNTS:
        excused = frozenset(_names(node))
    elif isinstance(node, ast.Compare | ast.Call | ast.Subscript):
        excused = frozenset()
    for child in ast.iter_child_nodes(node):
        yield from _steering(child, excused | _updated_by(node))
