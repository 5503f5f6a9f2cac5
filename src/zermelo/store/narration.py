"""A function's code without its narration, `t.say(...)` and `final=`, which is no part of a game's identity.

Narration is left out only where the receiver is surely the turn and the argument surely changes nothing.
"""

import ast
import builtins
import copy
from collections import defaultdict
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import cells_of, contents
from zermelo.model.reading.source import Definition, definition_of
from zermelo.store.syntax import Code, code_of, code_without

_ENDINGS = ("win", "lose", "draw", "end")


class Untold(NamedTuple):
    """A function's code without narration, and the helpers to which it hands the turn wherever it mentions them."""

    code: Code
    helpers: dict[str, str]  # from the helper's name to its argument that gets the turn


def untold(function: FunctionType, turn: str | None, effects: Effects | None) -> Untold:
    """The code of a user's function. `turn` is its argument that holds the turn, if one is known to."""
    if turn is None or effects is None or (definition := effects.traits.definitions.get(function)) is None:
        return Untold(code_of(function), {})
    bound = _bound_names(definition)
    if bound.count(turn) > 1:
        return Untold(code_of(function), {})
    enclosed = {name: contents(cell) for name, cell in cells_of(function).items()}
    outside = vars(builtins) | function.__globals__ | enclosed | dict.fromkeys(bound)
    rest = _Remover(turn, lambda node: effects.only_reads(node, outside.get)).visit(copy.deepcopy(definition))
    return Untold(code_without(function, rest), _helpers(rest, turn, outside.get))


def untold_in_catalogue(function: FunctionType) -> Untold:
    """The code of one of Zermelo's own functions, where the turn is called `t` and narration changes nothing."""
    try:
        definition = definition_of(function)
    except CannotCompile:
        return Untold(code_of(function), {})
    return Untold(code_without(function, _Remover("t", lambda _: True).visit(copy.deepcopy(definition))), {})


def _bound_names(definition: Definition) -> list[str]:
    """A name for each place, in a function or in those inside it, that binds one."""
    names = []
    for node in ast.walk(definition):
        if isinstance(node, ast.Name):
            names += [] if isinstance(node.ctx, ast.Load) else [node.id]
        elif isinstance(node, ast.arg):
            names.append(node.arg)
        elif node is not definition:
            given = (getattr(node, field, None) for field in ("name", "asname", "rest"))
            names += [each.partition(".")[0] for each in given if isinstance(each, str)]
    return names


def _helpers(definition: Definition, turn: str, lookup: Callable[[str], Any]) -> dict[str, str]:
    calls = {id(node.func): node for node in ast.walk(definition) if isinstance(node, ast.Call)}
    arguments: dict[str, set[str | None]] = defaultdict(set)
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and type(helper := lookup(node.id)) is FunctionType:
            arguments[node.id].add(_argument_for(turn, calls[id(node)], helper) if id(node) in calls else None)
    return {name: only for name, found in arguments.items() if len(found) == 1 and (only := found.pop())}


def _argument_for(turn: str, call: ast.Call, helper: FunctionType) -> str | None:
    names = helper.__code__.co_varnames[: helper.__code__.co_argcount]
    for name, given in zip(names, call.args, strict=False):
        if isinstance(given, ast.Starred):
            break
        if isinstance(given, ast.Name) and given.id == turn:
            return name
    return None


class _Remover(ast.NodeTransformer):
    """Removes narration whose arguments are idle, and each `if` with an idle test that held nothing else."""

    def __init__(self, turn: str, is_idle: Callable[[ast.expr], bool]) -> None:
        self.turn, self.is_idle = turn, is_idle

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        if isinstance(call := node.value, ast.Call) and self._verb(call) == "say":
            arguments = [*call.args, *(each.value for each in call.keywords)]
            if all(not isinstance(each, ast.Starred) and self.is_idle(each) for each in arguments):
                return None
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._verb(node) in _ENDINGS:
            node.keywords = [each for each in node.keywords if each.arg != "final" or not self.is_idle(each.value)]
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        self.generic_visit(node)
        return node if node.body or node.orelse or not self.is_idle(node.test) else None

    def _verb(self, call: ast.Call) -> str | None:
        is_verb = isinstance(call.func, ast.Attribute) and getattr(call.func.value, "id", None) == self.turn
        return call.func.attr if is_verb else None  # type: ignore[attr-defined]
