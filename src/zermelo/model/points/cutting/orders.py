"""Find the variables whose order the rules never read, so that ways which filled them in different orders merge.

A list that only meets `sum`, `len`, `in`, `sorted` and the like is called a hand, as of cards, and is kept sorted.
"""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from zermelo.model.obstacles import CannotCompile
from zermelo.model.points.cutting.flow import Flow, reached
from zermelo.model.points.cutting.names import TURN, bound_in, is_variable, parameters_of
from zermelo.model.reading.source import definition_of

_ANY_ORDER = ("get", "add", "discard", "remove", "update", "setdefault", "total", "issubset", "issuperset")
_CHANGES = ("append", "extend", "remove", "clear")
_VIEWS = ("values", "items", "keys")
_MOST_HELPERS = 8
_WHOLE_OPERATIONS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)


def syntax_of(flow: Flow) -> tuple[list[ast.AST], list[ast.AST]]:
    """All the syntax that the rules run, and the part of it that is the tests of branches."""
    blocks = reached(flow.entry, True)
    nodes = [node for block in blocks for node in block.syntax() if isinstance(node, ast.AST)]
    return [*nodes, *flow.functions.values()], [block.test for block in blocks if block.test is not None]


def in_any_order(flow: Flow) -> set[str]:
    """The variables whose order the rules cannot see, should they hold a set or a dict."""
    nodes, tests = syntax_of(flow)
    inside, safe = [each for node in nodes for each in ast.walk(node)], set(map(id, tests))

    def is_one_of(function: ast.expr, *known: Any) -> bool:
        return any(flow.namespace.get(getattr(function, "id", "")) is each for each in known)

    sets = Uses(nodes, tests, flow.namespace).surely_sets()
    for node in inside:
        match node:
            case ast.Compare(left, _, others):
                safe |= set(map(id, (left, *others)))
            case ast.Subscript(owner) | ast.UnaryOp(ast.Not(), owner) | ast.If(owner) | ast.While(owner):
                safe.add(id(owner))
            case ast.Call(ast.Attribute(ast.Name(owner), "choose" | "chance"), [ast.Name(name) as items]):
                safe |= {id(items)} if owner == TURN and name in sets else set()  # these verbs sort a set
            case ast.Call(ast.Attribute(owner, name)) if name in _ANY_ORDER:
                safe.add(id(owner))
            case ast.Call(function, [items], []) if is_one_of(function, len, sorted, max, min):
                is_view = isinstance(items, ast.Call) and getattr(items.func, "attr", "") in _VIEWS
                safe.add(id(items.func.value if is_view else items))  # type: ignore[attr-defined]
    seen = {
        each.id
        for each in inside
        if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load) and id(each) not in safe
    }
    return flow.labels.keys() - seen


def hands(flow: Flow) -> set[str]:
    """The variables that hold lists or tuples of the rules' own making, whose order nothing reads under any name."""
    uses = Uses(*syntax_of(flow), flow.namespace)
    found = {name for name in uses.stores if is_variable(name) and name not in flow.fields}
    found = {name for name in found if uses.ignores(name, "list")}
    while unsure := {name for name in found if not all(uses.is_own(each, found) for each in uses.stores[name])}:
        found -= unsure
    return {name for name in found if not all(isinstance(each, ast.Constant) for each in uses.stores[name])}


class Uses:
    """How some syntax uses its names. A hand holds only whole numbers, or only text: no others are ever sorted."""

    def __init__(
        self, nodes: Iterable[ast.AST], tests: list[ast.AST], known: Mapping[str, Any], depth: int = 0
    ) -> None:
        self.known, self.depth, self.tests = known, depth, set(map(id, tests))
        inside = [each for node in nodes for each in ast.walk(node)]
        self.parents = {id(child): each for each in inside for child in ast.iter_child_nodes(each)}
        self.loads: dict[str, list[ast.AST]] = {}
        self.stores: dict[str, list[ast.AST | None]] = {}  # what is assigned, or None where that is not plain to see
        self.targets: dict[int, str] = {}  # by the id of what is assigned
        self._paired: set[int] = set()
        for node in inside:
            if isinstance(node, ast.Assign) and len(node.targets) == 1:
                self._pair(node.targets[0], node.value)
        for node in (each for each in inside if isinstance(each, ast.Name)):
            parent = self.parents.get(id(node))
            if isinstance(node.ctx, ast.Load):
                self.loads.setdefault(node.id, []).append(node)
            elif isinstance(parent, ast.AugAssign) and isinstance(parent.op, ast.Add):
                self.stores.setdefault(node.id, [])
            elif id(node) not in self._paired:
                self.stores.setdefault(node.id, []).append(None)
                self.loads.setdefault(node.id, []).extend([node] * isinstance(parent, ast.AugAssign))
        self._asked: set[tuple[str, str]] = set()
        self._grown = {getattr(each.target, "id", "") for each in inside if isinstance(each, ast.AugAssign)}
        self._may_change = True

    def _pair(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self.stores.setdefault(target.id, []).append(value)
            self.targets[id(value)] = target.id
            self._paired.add(id(target))
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            is_spread = ast.Starred in map(type, (*target.elts, *value.elts))
            for pair in () if is_spread else zip(target.elts, value.elts, strict=True):
                self._pair(*pair)

    def _is(self, node: ast.expr, *functions: Any) -> bool:
        return any(self._value(node) is each for each in functions)

    def _value(self, node: ast.expr) -> Any:
        return self.known.get(node.id) if isinstance(node, ast.Name) and node.id not in self.stores else None

    def surely_sets(self) -> set[str]:
        """The names that are only ever given a new set."""

        def is_set(value: Any) -> bool:
            return isinstance(value, ast.Set | ast.SetComp) or (
                isinstance(value, ast.Call) and self._is(value.func, set)
            )

        return {name for name, values in self.stores.items() if values and all(map(is_set, values))}

    def is_own(self, value: ast.AST | None, others: set[str]) -> bool:
        """Whether a value is a new list, or a list that only the variables in `others` hold."""
        match value:
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Constant(None):
                return True
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self.is_own(left, others) or self.is_own(right, others)
            case ast.Call(function, _, _):
                return self._is(function, list, tuple, sorted)
            case ast.Name(name):
                return name in others
        return False

    def ignores(self, name: str, kind: str) -> bool:
        """Whether no use of a name depends on the order of what it holds, which is a "list" or a "set" of its items."""
        if name in self._grown and not self._may_change:
            return False
        if (name, kind) in self._asked:
            return True
        self._asked.add((name, kind))
        try:
            return all(self._is_blind(node, kind) for node in self.loads.get(name, ()))
        finally:
            self._asked.remove((name, kind))

    def only_reads(self, call: ast.Call) -> bool:
        """Whether a call leaves its one argument, a hand, unchanged, and may give less than the whole hand."""
        if not isinstance(call.func, ast.Name) or self._is(call.func, sorted, list, tuple, set, frozenset, Counter):
            return False
        self._may_change = False
        try:
            return self._takes(call, call.func, 0, set(), "list")
        finally:
            self._may_change = True

    def _is_blind(self, node: ast.AST, kind: str) -> bool:
        parent = self.parents.get(id(node))
        if id(node) in self.targets:
            return self.ignores(self.targets[id(node)], kind)
        if id(node) in self.tests:
            return True
        match parent:
            case ast.UnaryOp(ast.Not()):
                return True
            case ast.If(test) | ast.While(test) | ast.IfExp(test):
                return test is node
            case ast.BoolOp():
                return self._is_blind(parent, kind)
            case ast.BinOp(op=ast.Add()):
                return kind == "list" and self._is_blind(parent, kind)
            case ast.Compare(_, [relation], [last]):
                is_inside = isinstance(relation, ast.In | ast.NotIn)
                return last is node if is_inside else kind == "set"
            case ast.Subscript(owner):
                return kind == "set" and owner is node and isinstance(parent.ctx, ast.Load)
            case ast.comprehension(ast.Name(item), items, conditions) if items is node:
                return self._goes_through(self.parents[id(parent)], item, conditions)
            case ast.Attribute(_, name) if isinstance(call := self.parents.get(id(parent)), ast.Call):
                if call.func is parent and kind == "set" and name in _VIEWS:
                    return self._is_blind(call, "list")
                return call.func is parent and name in ("count", "get", *_CHANGES * self._may_change)
            case ast.Call(function, arguments, keywords) if node in arguments:
                return self._takes(parent, function, arguments.index(node), {each.arg for each in keywords}, kind)
        return False

    def _takes(self, call: ast.Call, function: ast.expr, index: int, keywords: set[str | None], kind: str) -> bool:
        if isinstance(function, ast.Attribute):
            return getattr(function.value, "id", "") == TURN and function.attr == "deal" and index == 0
        if len(call.args) == 1 and keywords <= {"reverse", "default"}:
            if self._is(function, len, sum, sorted, max, min, any, all, bool):
                return True
            if self._is(function, list, tuple, set, frozenset, Counter):
                return self._is_blind(call, "list" if self._is(function, list, tuple) else "set")
        helper = self._value(function)
        if not inspect.isfunction(helper) or self.depth == _MOST_HELPERS or ast.Starred in map(type, call.args):
            return False
        try:
            node = definition_of(helper)
        except CannotCompile:
            return False
        positional = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        own = {*parameters_of(node), *bound_in(node), *helper.__code__.co_freevars}
        known = {name: value for name, value in (vars(builtins) | helper.__globals__).items() if name not in own}
        inside = Uses([node], [], known, self.depth + 1)
        inside._may_change = self._may_change
        escapes = any(isinstance(each, ast.Global | ast.Nonlocal) for each in ast.walk(node))
        return index < len(positional) and not escapes and inside.ignores(positional[index], kind)

    def _goes_through(self, whole: Any, item: str, conditions: list[ast.expr]) -> bool:
        """Whether a comprehension maps each item alone to a whole number, and nothing reads the order of its result."""
        if isinstance(whole, ast.DictComp) or len(whole.generators) > 1:
            return False
        is_whole = all(self._is_whole(each, item) for each in (whole.elt, *conditions))
        return is_whole and self._is_blind(whole, "set" if isinstance(whole, ast.SetComp) else "list")

    def _is_whole(self, node: ast.expr, item: str) -> bool:
        """Whether an expression gives the item, a whole number or a truth, and changes nothing."""
        match node:
            case ast.Constant(value):
                return type(value) is int
            case ast.Name(name):
                return name == item or type(self._value(node)) is int
            case ast.BinOp(left, operation, right) if isinstance(operation, _WHOLE_OPERATIONS):
                return self._is_whole(left, item) and self._is_whole(right, item)
            case ast.Compare(left, _, others):
                return all(
                    isinstance(each, ast.Name | ast.Constant) or self._is_whole(each, item) for each in (left, *others)
                )
            case ast.IfExp(test, first, second):
                return all(self._is_whole(each, item) for each in (test, first, second))
            case ast.Call(function, arguments, []) if self._is(function, min, max, abs):
                return all(self._is_whole(each, item) for each in arguments)
            case ast.Subscript(owner, index) if type(table := self._value(owner)) in (dict, list, tuple):
                values = table.values() if type(table) is dict else table
                return all(type(each) is int for each in values) and self._is_whole(index, item)
        return False
