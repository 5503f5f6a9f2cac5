"""Take `t.say(...)` and `final=` out of the rules' syntax, so that they cost nothing and keep no variable live.

Only what surely changes nothing goes. `t.say(f"{deck.pop()}")` stays, and is run like any other call.
"""

import ast
import builtins
from collections.abc import Callable
from types import FunctionType
from typing import Any

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading import known
from zermelo.model.reading.source import bindings, definition_of
from zermelo.rules.board import Board

Lookup = Callable[[str], Any]  # the value of a name from outside the function; None for a variable

_ENDINGS = ("win", "lose", "draw", "end")
_READERS = (Board, all, any, bool, enumerate, list, reversed, type)
_CHANGES = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal, ast.With, ast.Raise)


def silenced(call: ast.Call, lookup: Lookup) -> ast.Call | None:
    """A call of a verb without `final=`; None if the whole call is only for people, as `t.say` is."""
    verb = getattr(call.func, "attr", None)
    if verb == "say" and len(call.args) == 1 and not call.keywords and only_reads(call.args[0], lookup):
        return None
    kept = [each for each in call.keywords if each.arg != "final" or not only_reads(each.value, lookup)]
    if verb not in _ENDINGS or len(kept) == len(call.keywords):
        return call
    return ast.copy_location(ast.Call(call.func, call.args, kept), call)


class Silencer(ast.NodeTransformer):
    """Silences the verbs of the turn with this name, and drops each `if` that is left with nothing to do."""

    def __init__(self, turn: str, lookup: Lookup) -> None:
        self.turn, self.lookup = turn, lookup

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.func, ast.Attribute) or getattr(node.func.value, "id", None) != self.turn:
            return node
        return silenced(node, self.lookup) or ast.copy_location(ast.Constant(None), node)

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        is_empty = all(
            isinstance(each, ast.Expr) and type(each.value) is ast.Constant for each in node.body + node.orelse
        )
        return node.body[0] if is_empty and only_reads(node.test, self.lookup) else node


def only_reads(node: ast.AST, lookup: Lookup, callers: tuple[Any, ...] = ()) -> bool:
    """Whether running some syntax surely changes nothing but its function's own variables."""
    for each in ast.walk(node):
        if isinstance(each, _CHANGES):
            return False
        if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            return False  # it is there for what it does, as `t.count(...)` is
        if isinstance(each, ast.Subscript | ast.Attribute) and not isinstance(each.ctx, ast.Load):
            return False
        if isinstance(each, ast.AugAssign) and not isinstance(each.value, ast.JoinedStr | ast.Constant):
            return False  # it may extend a list
        if isinstance(each, ast.Call) and not _call_only_reads(each, lookup, callers):
            return False
    return True


def _call_only_reads(call: ast.Call, lookup: Lookup, callers: tuple[Any, ...]) -> bool:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr in known.METHOD_NAMES
    called = lookup(call.func.id) if isinstance(call.func, ast.Name) else None
    handed = [each.value for each in call.keywords if each.arg == "key"]
    if called is map or called is filter:
        called, handed = list, call.args[:1]
    if not all(
        isinstance(each, ast.Lambda) or _call_only_reads(ast.Call(each, [], []), lookup, callers) for each in handed
    ):
        return False
    if known.is_pure(called) or known.makes_iterator(called) or any(called is each for each in _READERS):
        return True
    if not isinstance(called, FunctionType) or called.__closure__:
        return False
    try:
        definition = definition_of(called)
    except CannotCompile:
        return False
    own = {*bindings(definition), *called.__code__.co_varnames}
    names = vars(builtins) | called.__globals__
    return called in callers or only_reads(
        definition, lambda name: None if name in own else names.get(name), (*callers, called)
    )
