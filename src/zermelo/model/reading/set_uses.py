"""Tell whether code may see the order of a set that was there before it ran. Only uses known not to are listed."""

import ast
from functools import cache
from typing import Any

from zermelo.model.reading.effects import Effects
from zermelo.model.reading.orders import Form, Uses
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.state import StateReading
from zermelo.model.reading.traits import Traits

_SORTING_VERBS = ("choose", "chance", "deal", "shuffle", "simultaneous")  # these sort a set that they are given
_SET_OPERATORS = ast.BitAnd | ast.BitOr | ast.BitXor | ast.Sub
_SET_TESTS = ("issubset", "issuperset", "isdisjoint")
_DEEPEST = 4  # containers around a set


class SetUses:
    """What the code within one reach does with its sets."""

    def __init__(self, reach: Reach) -> None:
        effects, self._reading = Effects(Traits(reach)), StateReading(reach)
        self._uses_in = cache(lambda function: Uses.of(function, effects))
        self._judged = cache(self._are_blind)

    def may_see_order(self, value: Any) -> bool:
        """Whether anything that the code does may depend on the order of a set or a frozenset."""
        reading = self._reading
        return id(value) not in reading.reach.found or (id(value) in reading.read and not self._judged(id(value), 0))

    def _are_blind(self, key: int, depth: int) -> bool:
        """Whether no use of the object with this id sees the order of the sets that lie `depth` containers down."""
        for owner, link in self._reading.reach.links_to[key]:
            if link.how == "item":
                is_blind = depth < _DEEPEST and self._judged(id(owner), depth + 1)
            elif (found := self._reading.uses(owner, link)) is None:
                return False
            else:
                pairs = [(self._uses_in(syntax.function), node) for syntax, node in found]
                is_blind = all(uses and self._is_blind(uses, node, depth, frozenset()) for uses, node in pairs)
            if not is_blind:
                return False
        return True

    def _is_blind(self, uses: Uses, node: ast.AST, depth: int, entered: frozenset[str]) -> bool:
        """The same for the value of an expression. The variables in `entered` are being judged already."""

        def through(name: str, inner: int) -> bool:
            loads = uses.loads.get(name, ())
            return name not in entered and all(self._is_blind(uses, each, inner, entered | {name}) for each in loads)

        def above(outer: ast.AST, inner: int) -> bool:
            return self._is_blind(uses, outer, inner, entered)

        if not depth and uses.is_blind(node, Form.SET):
            return True
        if id(node) in uses.targets:
            return through(uses.targets[id(node)], depth)
        match parent := uses.parents.get(id(node)):
            case ast.Subscript(owner, index, ast.Load()) if depth and owner is node:
                return above(parent, depth - (not isinstance(index, ast.Slice)))
            case ast.For(ast.Name(name), items) | ast.comprehension(ast.Name(name), items) if depth and items is node:
                return through(name, depth - 1)
            case ast.BinOp(op=operation) if not depth and isinstance(operation, _SET_OPERATORS):
                return not uses.traits.defines("__and__", "__or__", "__xor__", "__sub__") and above(parent, 0)
            case ast.Attribute(_, name) if isinstance(call := uses.parents[id(parent)], ast.Call):
                return call.func is parent and (
                    name == "values" and above(call, depth) if depth else name in _SET_TESTS
                )
            case ast.Call(ast.Attribute(ast.Name(owner), verb), [options]) if options is node and not depth:
                is_turn = owner in uses.traits.turn_names and not uses.traits.defines(verb)
                return is_turn and verb in _SORTING_VERBS
            case ast.Call(function, [_]):
                return uses.is_one_of(function, len)
        return False
