"""Run each later way from a chance or a choice without working out its options again, which would be quadratic."""

import ast
import copy
from collections import Counter
from fractions import Fraction
from typing import Any

from zermelo.model.points.cutting.names import TURN, load
from zermelo.model.reading import known

_PLAIN = (int, str, bool, float, Fraction, type(None))


class Rerun(ast.NodeTransformer):
    """Rewrites the function that starts at a chance or a choice, so that it calls `t.as_before()` for that event."""

    def __init__(self, definition: ast.FunctionDef, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self.is_possible = not any(isinstance(each, ast.Nonlocal) for each in ast.walk(definition))
        self.may_change_objects = False  # whether working out the options may change an object
        self._with_turn = {TURN, *(each.name for each in definition.body if isinstance(each, ast.FunctionDef))}
        self.definition = self.visit(copy.deepcopy(definition))
        self.names = {each.id for each in ast.walk(self.definition) if isinstance(each, ast.Name)}

    def visit_Call(self, node: ast.Call) -> Any:
        if not hasattr(node, "is_cut"):
            return self.generic_visit(node)
        inside = [each for argument in (*node.args, *node.keywords) for each in ast.walk(argument)]
        self.is_possible &= not any(
            isinstance(each, ast.NamedExpr) or getattr(each, "id", "") in self._with_turn for each in inside
        )
        self.may_change_objects = not all(self._only_reads(each) for each in inside if isinstance(each, ast.Call))
        call = ast.Call(ast.Attribute(load(TURN), "as_before", ast.Load()), [], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))

    def _only_reads(self, call: ast.Call) -> bool:
        if call.keywords:  # such as key=
            return False
        function = self._namespace.get(getattr(call.func, "id", ""))
        takes_functions = any(function is each for each in (map, filter, iter)) or (
            known.is_lazy(function) and function is not zip
        )
        return (known.is_pure(function) or known.only_reads(function)) and not takes_functions


def is_plain(value: Any) -> bool:
    """Whether a value is the same on every run, as no object that a run makes or changes is."""
    return type(value) in _PLAIN or (type(value) is tuple and all(map(is_plain, value)))


def is_data(value: Any) -> bool:
    """Whether reading a value cannot change it, as reading a defaultdict or a property may."""
    if type(value) in (dict, Counter):
        return all(map(is_plain, value.items()))
    return is_plain(value) or (type(value) in (list, set, frozenset) and all(map(is_plain, value)))
