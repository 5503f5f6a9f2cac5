"""Find the objects that are handed `t` when they are made, and whose methods use it as `self.t`."""

import ast
import inspect
from collections.abc import Callable, Iterable
from dataclasses import is_dataclass
from typing import Any

from zermelo.model.obstacles import CannotCompile
from zermelo.model.points.cutting.names import TURN, load
from zermelo.model.reading.source import definition_of
from zermelo.model.reading.traits import Traits


class Holders:
    """The names of the attributes that hold `t`, and of the methods that may come to read such an attribute."""

    def __init__(self, traits: Traits) -> None:
        self.classes, self._traits = traits.reach.classes, traits
        self.attributes: set[str] = set()
        self.methods: set[str] = set()

    def look_at(self, nodes: Iterable[ast.AST], known: Callable[[ast.expr], Any]) -> None:
        """Note the attributes and methods of each of the user's classes that `nodes` call with `t`."""
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            if any(known(call.func) is each for each in self.classes):
                self.attributes |= {
                    each for each in _kept_as(known(call.func), call) if not self._traits.may_rebind(each)
                }
        members = [pair for each in self.classes for pair in vars(each).items() if inspect.isfunction(pair[1])]
        while more := {
            name for name, method in members if {*method.__code__.co_names} & (self.attributes | self.methods)
        }.difference(self.methods):
            self.methods |= more

    def with_turn(self, body: list[Any], owner: str) -> tuple[list[Any], set[str]]:
        """A method's body with `t` in place of each attribute of `owner` that holds `t`, and the attributes' names."""
        attributes, found = self.attributes, set()

        class Replacer(ast.NodeTransformer):
            def visit_Attribute(self, node: ast.Attribute) -> Any:
                if getattr(node.value, "id", "") != owner or node.attr not in attributes:
                    return self.generic_visit(node)
                found.add(node.attr)
                return ast.copy_location(load(TURN), node) if isinstance(node.ctx, ast.Load) else node

        return list(map(Replacer().visit, body)), found


def _kept_as(kind: type, call: ast.Call) -> set[str]:
    """The attributes that a class's `__init__` sets to the `t` in a call."""
    try:
        given = inspect.signature(kind).bind(*call.args, **{str(each.arg): each.value for each in call.keywords})
        names = {name for name, value in given.arguments.items() if getattr(value, "id", "") == TURN}
        if not names or is_dataclass(kind):
            return names
        assignments = [each for each in ast.walk(definition_of(kind.__init__)) if isinstance(each, ast.Assign)]  # type: ignore[misc]
    except (TypeError, ValueError, AttributeError, CannotCompile):
        return set()
    return {
        target.attr
        for each in assignments
        for target, value in zip(_parts(each.targets[0]), _parts(each.value), strict=False)
        if isinstance(target, ast.Attribute) and getattr(value, "id", "") in names
    }


def _parts(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple) else [node]
