"""Tell whether some syntax can see the order of a list, a set or a dict. Only uses that are known not to are listed.

A list that only meets `sum`, `len`, `in`, `sorted` and the like is called a hand, as of cards. A hand is sorted only
while it holds nothing but whole numbers, or nothing but text. Whatever is added to it later comes after those items.
"""

from __future__ import annotations

import ast
import builtins
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from types import FunctionType
from typing import Any

from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import cells_of, contents

VIEWS = ("values", "items", "keys")
_MOST_HELPERS = 8
_WHOLE_OPERATIONS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_LAZY = (ast.FunctionDef, ast.Lambda, ast.Yield, ast.YieldFrom)
_SEEING_VARIABLES = {"locals", "vars", "eval", "exec"}


class Form(Enum):
    """What an expression has made of a hand."""

    LIST = "a sequence that begins with the items which may have been sorted"
    MIXED = "a sequence in which other items may come before those"
    SET = "a set or a Counter of the items"


class Uses:
    """How some syntax uses its names.

    tests: the expressions among `nodes` of which only the truth is used. known: the values of names from outside.
    turn: the name of `t`. shown: the names whose order something else may read, such as a strategy.
    """

    def __init__(
        self,
        nodes: Iterable[ast.AST],
        known: Mapping[str, Any],
        effects: Effects,
        tests: Iterable[ast.AST] = (),
        turn: str = "",
        shown: Collection[str] = (),
    ) -> None:
        self.known, self.effects, self.traits = known, effects, effects.traits
        self.tests, self.turn, self.shown = set(map(id, tests)), turn, shown
        self.depth, self.may_change = 0, True  # how deep in helpers; whether a use may add or remove items
        self.may_rank = True  # false where items that tie, such as 1 and True, may have changed places
        self.nodes = inside = [each for node in nodes for each in ast.walk(node)]
        self.parents = {id(child): each for each in inside for child in ast.iter_child_nodes(each)}
        self.loads: dict[str, list[ast.AST]] = {}
        self.stores: dict[str, list[ast.AST | None]] = {}  # what is assigned, or None where that is not plain to see
        self.targets: dict[int, str] = {}  # by the id of what is assigned
        self._added: dict[str, list[ast.expr]] = {}  # by `+=`
        self._paired: set[int] = set()
        self._asked: set[tuple[str, Form]] = set()
        for node in inside:
            if isinstance(node, ast.Assign) and len(node.targets) == 1:
                self._pair(node.targets[0], node.value)
            elif isinstance(bound := getattr(node, "arg" if type(node) is ast.arg else "name", None), str):
                self.stores.setdefault(getattr(node, "asname", None) or bound, []).append(None)
        for node in (each for each in inside if isinstance(each, ast.Name)):
            parent = self.parents.get(id(node))
            if isinstance(node.ctx, ast.Load):
                self.loads.setdefault(node.id, []).append(node)
            elif isinstance(parent, ast.AugAssign) and isinstance(parent.op, ast.Add):
                self.stores.setdefault(node.id, [])
                self._added.setdefault(node.id, []).append(parent.value)
            elif id(node) not in self._paired:
                self.stores.setdefault(node.id, []).append(None)
                self.loads.setdefault(node.id, []).extend([node] * isinstance(parent, ast.AugAssign))

    @classmethod
    def of(cls, function: Any, effects: Effects) -> Uses | None:
        """The uses in one of the user's functions, unless it may reach its variables in ways that cannot be seen."""
        if not isinstance(function, FunctionType) or (node := effects.traits.definitions.get(function)) is None:
            return None
        enclosed = {name: contents(cell) for name, cell in cells_of(function).items()}
        uses = cls([node], vars(builtins) | function.__globals__ | enclosed, effects)
        if isinstance(node, ast.FunctionDef) and uses.stores[node.name] == [None]:
            del uses.stores[node.name]
        escapes = any(isinstance(each, ast.Global | ast.Nonlocal | ast.ClassDef) for each in uses.nodes)
        return None if escapes or uses.loads.keys() & _SEEING_VARIABLES else uses

    def _pair(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name):
            self.stores.setdefault(target.id, []).append(value)
            self.targets[id(value)] = target.id
            self._paired.add(id(target))
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            is_spread = ast.Starred in map(type, (*target.elts, *value.elts))
            for pair in () if is_spread else zip(target.elts, value.elts, strict=True):
                self._pair(*pair)

    def is_one_of(self, node: ast.expr, *functions: Any) -> bool:
        return any(self.value_of(node) is each for each in functions)

    def value_of(self, node: ast.expr) -> Any:
        """What a name from outside stands for; None for any other syntax."""
        return self.known.get(node.id) if isinstance(node, ast.Name) and node.id not in self.stores else None

    def surely_made_by(self, *kinds: type) -> set[str]:
        """The names that are only ever given a new set, dict, Counter or defaultdict, of one of these kinds."""

        def is_made(value: ast.AST | None, name: str) -> bool:
            match value:
                case ast.Set() | ast.SetComp():
                    return set in kinds
                case ast.Dict() | ast.DictComp():
                    return dict in kinds
                case ast.BinOp(ast.Name(left), ast.BitOr() | ast.Sub(), ast.Set()):
                    return left == name
            return isinstance(value, ast.Call) and self.is_one_of(value.func, *kinds)

        assert set(kinds) <= {set, dict, Counter, defaultdict}
        return {name for name, values in self.stores.items() if values and all(is_made(v, name) for v in values)}

    def is_own(self, value: ast.AST | None, others: Collection[str]) -> bool:
        """Whether a value is a new list or tuple, or one that only the variables in `others` hold."""
        match value:
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Constant(None):
                return True
            case ast.BinOp(left, ast.Mult(), ast.Constant(int())):
                return self.is_own(left, others)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                owns = self.is_own(left, others), self.is_own(right, others)
                return all(owns) or (any(owns) and not self.traits.has_other_addition)
            case ast.Call(function, _, _):
                return self.is_one_of(function, list, tuple, sorted)
            case ast.Name(name):
                return name in others
        return False

    def ignores(self, name: str, form: Form) -> bool:
        """Whether no use of a name depends on the order of what it holds."""
        added = self._added.get(name, ())
        if name in self.shown or (added and not (self.may_change and form is not Form.SET)):
            return False
        if (name, form) in self._asked:
            return True
        self._asked.add((name, form))
        try:
            return all(map(self._is_joined, added)) and all(self.is_blind(n, form) for n in self.loads.get(name, ()))
        finally:
            self._asked.remove((name, form))

    def summarises(self, call: ast.Call) -> bool:
        """Whether a call of a hand changes nothing, and may give less than the whole hand."""
        if self.is_one_of(call.func, sorted, list, tuple, set, frozenset, Counter):
            return False
        self.may_change = False
        try:
            return self._takes(call, 0, Form.LIST) and self._changes_nothing(self.value_of(call.func))
        finally:
            self.may_change = True

    def _changes_nothing(self, function: Any) -> bool:
        return not isinstance(function, FunctionType) or self.effects.call_only_reads(function)

    def _is_joined(self, other: ast.expr) -> bool:
        """Whether `+` between a list and `other` can only join the two."""
        return self.is_own(other, ()) or not self.traits.has_other_addition

    def is_blind(self, node: ast.AST, form: Form) -> bool:
        """Whether nothing that is done with the value of an expression depends on its order."""
        parent, is_set = self.parents.get(id(node)), form is Form.SET
        if id(node) in self.targets:
            return self.ignores(self.targets[id(node)], form)
        if id(node) in self.tests:
            return True
        match parent:
            case ast.UnaryOp(ast.Not()):
                return True
            case ast.If(test) | ast.While(test) | ast.IfExp(test):
                return test is node
            case ast.BoolOp():
                return self.is_blind(parent, form)
            case ast.BinOp(left, ast.Add(), right) if not is_set:
                other, joined = (right, form) if left is node else (left, Form.MIXED)
                return self._is_joined(other) and self.is_blind(parent, joined)
            case ast.Compare(left, [ast.In() | ast.NotIn()], [last]):
                return last is node and self._is_compared_plainly(left)
            case ast.Compare(left, [_], [last]):
                return is_set and not self.traits.defines("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
            case ast.Subscript(owner):
                return is_set and owner is node and isinstance(parent.ctx, ast.Load)
            case ast.comprehension(ast.Name(item), items, conditions) if items is node:
                return self._goes_through(self.parents[id(parent)], item, conditions, Form.MIXED if is_set else form)
            case ast.Attribute(_, name) if isinstance(call := self.parents.get(id(parent)), ast.Call):
                return call.func is parent and self._is_blind_method(call, name, form)
            case ast.Call(_, arguments) if node in arguments:
                return self._takes(parent, arguments.index(node), form)
        return False

    def is_blind_to_ties(self, node: ast.AST, form: Form) -> bool:
        """As `is_blind`, for items that may tie, so that nothing may rank them."""
        before, self.may_rank = self.may_rank, False
        try:
            return self.is_blind(node, form)
        finally:
            self.may_rank = before

    def _is_compared_plainly(self, item: ast.expr) -> bool:
        return isinstance(item, ast.Constant) or not self.traits.defines("__eq__")

    def _is_blind_method(self, call: ast.Call, name: str, form: Form) -> bool:
        if form is Form.SET:  # the values of a Counter are whole numbers
            return (
                self.is_blind(call, Form.LIST if name == "values" else Form.MIXED) if name in VIEWS else name == "get"
            )
        if name == "count" or (name == "remove" and self.may_change):
            return all(map(self._is_compared_plainly, call.args))
        return self.may_change and name in ("append", "extend", "clear")

    def _takes(self, call: ast.Call, index: int, form: Form) -> bool:
        function = call.func
        if isinstance(function, ast.Attribute):
            return getattr(function.value, "id", None) == self.turn and function.attr == "deal" and index == 0
        if len(call.args) == 1 and {each.arg for each in call.keywords} <= {"reverse", "default"}:
            if self.is_one_of(function, len, any, all, bool):
                return True
            if self.is_one_of(function, sum):
                return form is Form.LIST or not (self.traits.has_floats or self.traits.has_other_addition)
            if self.is_one_of(function, sorted, max, min):
                return self.may_rank and (form is Form.LIST or not self.traits.defines("__lt__", "__gt__"))
            if self.is_one_of(function, list, tuple):
                return self.is_blind(call, Form.MIXED if form is Form.SET else form)
            if self.is_one_of(function, set, frozenset, Counter):
                return not call.keywords and self.is_blind(call, Form.SET)
        inside, name = self.entered(call, index)
        if inside is None:
            return False
        inside.may_change = self.may_change and not any(isinstance(each, _LAZY) for each in inside.nodes[1:])
        return inside.ignores(name, form)

    def entered(self, call: ast.Call, index: int) -> tuple[Uses | None, str]:
        """The uses in the helper that a call runs, and the helper's name for an argument; None if it is not known."""
        helper = self.value_of(call.func)
        if self.depth == _MOST_HELPERS or ast.Starred in map(type, call.args):
            return None, ""
        if (inside := self.of(helper, self.effects)) is None or index >= helper.__code__.co_argcount:
            return None, ""
        inside.depth, inside.may_rank = self.depth + 1, self.may_rank
        return inside, helper.__code__.co_varnames[index]

    def _goes_through(self, whole: Any, item: str, conditions: list[ast.expr], form: Form) -> bool:
        """Whether a comprehension maps each item alone to a whole number, and nothing reads the order of its result."""
        if isinstance(whole, ast.DictComp) or len(whole.generators) > 1 or self.traits.catching:
            return False
        is_whole = all(self._is_whole(each, item) for each in (whole.elt, *conditions))
        return is_whole and self.is_blind(whole, Form.SET if isinstance(whole, ast.SetComp) else form)

    def _is_whole(self, node: ast.expr, item: str) -> bool:
        """Whether an expression gives the item, a whole number or a truth, and changes nothing."""
        match node:
            case ast.Constant(value):
                return type(value) is int
            case ast.Name(name):
                return name == item or type(self.value_of(node)) is int
            case ast.BinOp(left, operation, right) if isinstance(operation, _WHOLE_OPERATIONS):
                return self._is_whole(left, item) and self._is_whole(right, item)
            case ast.Compare(left, _, others):
                return all(self._is_whole(each, item) or self._is_inert(each) for each in (left, *others))
            case ast.IfExp(test, first, second):
                return all(self._is_whole(each, item) for each in (test, first, second))
            case ast.Call(function, arguments, []) if self.is_one_of(function, min, max, abs):
                return all(self._is_whole(each, item) for each in arguments)
            case ast.Call(ast.Attribute(ast.Name() as owner, "count"), [wanted], []):
                is_built_in = "count" not in self.traits.attribute_names and owner.id not in self.traits.turn_names
                is_variable = owner.id in self.stores and self._is_inert(owner)
                return is_built_in and is_variable and self._is_whole(wanted, item)
            case ast.Subscript(owner, index) if type(table := self.value_of(owner)) in (dict, list, tuple):
                values = table.values() if type(table) is dict else table
                return all(type(each) is int for each in values) and self._is_whole(index, item)
        return False

    def _is_inert(self, node: ast.expr) -> bool:
        """Whether an operand of a comparison surely makes it give a truth, and change nothing."""
        may_act = self.effects.doubt or self.traits.defines("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
        return isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and not may_act)
