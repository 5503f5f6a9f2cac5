"""Find which variables of the rules an onlooker reads: a function of a decision, such as a strategy or a feature."""

import ast
from collections.abc import Iterable
from typing import Any

from zermelo.model.reading.effects import Effects
from zermelo.model.reading.orders import Form, Uses

_OTHER_PARTS = ("options", "position", "settings", "events", "seeing")


class Onlookers:
    """What some functions of a decision read of `decision.variables`. One that cannot be followed reads everything."""

    def __init__(self, functions: Iterable[Any], effects: Effects) -> None:
        self._named: set[str] = set()
        self._ordered: set[str] = set()
        self._reads_all = not all(self._follow_function(each, effects) for each in functions)

    def may_read(self, name: str) -> bool:
        return self._reads_all or name in self._named

    def may_read_order(self, name: str) -> bool:
        """Whether the order of a list of this name may be read."""
        return self._reads_all or name in self._ordered

    def _follow_function(self, function: Any, effects: Effects) -> bool:
        if (uses := Uses.of(function, effects)) is None or not function.__code__.co_argcount:
            return False
        return self._follow_decision(uses, function.__code__.co_varnames[0])

    def _follow_decision(self, uses: Uses, name: str) -> bool:
        uses.may_change = False
        for node in uses.loads.get(name, ()):
            match parent := uses.parents[id(node)]:
                case ast.Attribute(_, "variables"):
                    alias = uses.targets.get(id(parent))
                    reads = [parent] if alias is None else uses.loads.get(alias, [])
                    is_followed = all(self._follow_variables(uses, each) for each in reads)
                case ast.Attribute(_, part):
                    is_followed = part in _OTHER_PARTS
                case ast.Call(_, arguments) if node in arguments:
                    inside, parameter = uses.entered(parent, arguments.index(node))
                    is_followed = inside is not None and self._follow_decision(inside, parameter)
                case _:
                    is_followed = False
            if not is_followed:
                return False
        return True

    def _follow_variables(self, uses: Uses, node: ast.AST) -> bool:
        value = uses.parents[id(node)]
        match value, uses.parents.get(id(value)):
            case ast.Attribute(_, "get"), ast.Call(function, [ast.Constant(str(name)), *_]) as call if (
                function is value
            ):
                value = call
            case ast.Attribute(_, name), _ if not hasattr(dict, name):
                pass
            case ast.Subscript(_, ast.Constant(str(name))), _:
                pass
            case ast.Compare(ast.Constant(), [ast.In() | ast.NotIn()]), _:
                return True
            case _:
                return False
        self._named.add(name)
        if not uses.is_blind(value, Form.MIXED):
            self._ordered.add(name)
        return True
