"""Read from the syntax what the user's code does with a named value: whether it may change it, or only writes to it.

The *exposure* of a use is the depth at which a value may be changed or handed on. It is 0 for `table.append(x)` and
`library(table)`, 1 for `table[i]` and `for row in table`, and `NEVER` for `len(table)`.
"""

import ast
import dataclasses
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType
from typing import Any

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET, Place, Reader, builtins_of, cells_of, contents, is_own_file
from zermelo.model.reading.source import Definition, definition_of
from zermelo.rules.turn import Turn

NEVER = 1 << 30
VERBS = {name for name in dir(Turn) if not name.startswith("_")}
_DRAWING_VERBS = {"chance", "choose", "deal", "simultaneous"}  # which give an item of what they are handed
_DISPLAYS = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp
_NEW_VALUES = _DISPLAYS | ast.Constant | ast.BinOp | ast.UnaryOp | ast.Compare | ast.Tuple | ast.JoinedStr
_OPERATORS = ast.BinOp | ast.BoolOp | ast.Compare | ast.operator | ast.boolop | ast.cmpop
_INERT = _OPERATORS | ast.If | ast.Expr | ast.Name | ast.Load | ast.Constant | ast.JoinedStr | ast.FormattedValue


class Syntax:
    """A function's syntax, with that of the functions inside it."""

    def __init__(self, function: FunctionType, tree: Definition) -> None:
        self.function, self.tree = function, tree
        self.parents, self.named = _index(tree)
        self.is_constructor = function.__name__ in ("__init__", "__post_init__")

    @classmethod
    def of(cls, function: FunctionType) -> "Syntax | None":
        """None if the function's source cannot be found."""
        try:
            return cls(function, definition_of(function))
        except CannotCompile:
            return None

    def place(self, node: ast.AST) -> Place:
        return Place(self.function.__code__.co_filename, getattr(node, "lineno", self.tree.lineno))

    def scope_of(self, node: ast.AST) -> Definition:
        """The innermost function around a node."""
        while not isinstance(node := self.parents[node], Definition):
            pass
        return node

    def value_of(self, node: ast.AST) -> Any:
        """What a global, an enclosed variable or a module's member is now; `UNSET` for anything else."""
        if isinstance(node, ast.Attribute):
            owner = self.value_of(node.value)
            return vars(owner).get(node.attr, UNSET) if type(owner) is type(ast) else UNSET
        if not isinstance(node, ast.Name) or node.id in locals_in(self.tree):
            return UNSET
        if cell := cells_of(self.function).get(node.id):
            return contents(cell)
        builtins = builtins_of(self.function)
        return self.function.__globals__.get(node.id, builtins.get(node.id, UNSET))

    def is_only_written(self, use: ast.AST) -> bool:
        """Whether a use is a statement such as `calls += 1` or `log[name].append(x)`, which tells the rules nothing."""
        while isinstance(parent := self.parents[use], ast.Subscript) and parent.value is use:
            use = parent
        if isinstance(parent, ast.AugAssign | ast.Assign):
            return isinstance(getattr(use, "ctx", None), ast.Store) and not self._may_be_caught(parent)
        is_added_to = isinstance(parent, ast.Attribute) and parent.attr in known.ADDING_METHODS
        call = self.parents.get(parent)
        return is_added_to and isinstance(call, ast.Call) and call.func is parent and self._is_discarded(call)

    def is_only_printed(self, use: ast.AST) -> bool:
        """Whether a use is in a statement that does nothing but print, such as `if calls % 100 == 0: print(calls)`."""
        while not isinstance(use, ast.stmt | ast.Lambda):
            use = self.parents[use]
        return not self._may_be_caught(use) and all(map(self._only_prints, ast.walk(use)))

    def _only_prints(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            return any(self.value_of(node.func) is each for each in (print, len))
        if isinstance(node, ast.Attribute):
            return node.attr in ("stdout", "stderr") and self.value_of(node.value) is sys
        if isinstance(node, ast.keyword) and node.arg == "file":
            return self.value_of(node.value) in (sys.stdout, sys.stderr)
        return node.arg in ("end", "sep", "flush") if isinstance(node, ast.keyword) else isinstance(node, _INERT)

    def _is_discarded(self, call: ast.Call) -> bool:
        """Whether a call is a statement; or gives None, as in `log.append(x) or value` and `lambda: log.add(x)`."""
        parent = self.parents[call]
        if isinstance(parent, ast.Lambda):
            return isinstance(getattr(call.func, "value", None), ast.Name)
        is_before_or = isinstance(parent, ast.BoolOp) and isinstance(parent.op, ast.Or) and parent.values[0] is call
        return isinstance(parent, ast.Expr) or (is_before_or and getattr(call.func, "attr", "") == "append")

    def is_rebound(self, use: ast.Name | ast.Attribute) -> bool:
        """Whether a use gives the name another value, and does not touch the old one."""
        return not isinstance(use.ctx, ast.Load) and not isinstance(self.parents[use], ast.AugAssign)

    def _may_be_caught(self, node: ast.AST) -> bool:
        while node in self.parents:
            if isinstance(node := self.parents[node], ast.Try) and node.handlers:
                return True
        return False

    def exposure(self, use: ast.AST, returned: int = 0, aliases: frozenset[str] = frozenset()) -> int:
        """The exposure of the value of an expression. `returned` is that of whatever the function returns."""
        parent = self.parents[use]

        def above(node: ast.AST, deeper: int = 0) -> int:
            return min(NEVER, deeper + self.exposure(node, returned, aliases))

        match parent:
            case ast.Subscript(value=value, ctx=ast.Load()) if value is use:
                return above(parent, 0 if any(isinstance(each, ast.Slice) for each in ast.walk(parent.slice)) else 1)
            case ast.Compare() | ast.FormattedValue() | ast.Expr() | ast.If() | ast.While() | ast.UnaryOp(op=ast.Not()):
                return NEVER
            case ast.BoolOp() | ast.IfExp():
                return above(parent)
            case ast.For() | ast.comprehension() | ast.Starred() | ast.BinOp() | ast.YieldFrom():
                return 1
            case ast.Assign(targets=[ast.Tuple()]):
                return 1
            case ast.Return() if self.scope_of(parent) is self.tree:
                return returned
            case ast.Assign(targets=[ast.Name(id=name)]) if name in locals_in(self.tree):
                if name in aliases:
                    return NEVER
                uses = [each for each in self.named[name] if not self.is_rebound(each)]
                return min((self.exposure(each, returned, aliases | {name}) for each in uses), default=NEVER)
            case ast.Attribute(attr=name) if isinstance(call := self.parents[parent], ast.Call) and call.func is parent:
                return above(call, 1) if name == "get" else int(name in known.READING_METHODS)
            case ast.Call(func=called) if called is not use:
                if (function := self.value_of(called)) is len:
                    return NEVER
                if type(function) is FunctionType and is_own_file(function.__code__.co_filename):
                    return self._exposure_in(function, parent, use, above(parent), aliases)
                return int(known.only_reads(function) or getattr(called, "attr", "") in _DRAWING_VERBS)
        return 0

    def _exposure_in(
        self, helper: FunctionType, call: ast.Call, argument: ast.AST, returned: int, aliases: frozenset[str]
    ) -> int:
        """The exposure of an argument inside a helper of the user's. A helper that calls itself is not followed."""
        inside, entered = Syntax.of(helper), frozenset(each for each in aliases if each.endswith("()"))
        if inside is None or (mark := f"{id(helper)}()") in entered or ast.Starred in map(type, call.args):
            return 0
        names = helper.__code__.co_varnames[: helper.__code__.co_argcount]
        name = next((name for each, name in zip(call.args, names, strict=False) if each is argument), None)
        if name is None:
            return 0
        uses = [each for each in inside.named.get(name, ()) if not inside.is_rebound(each)]
        return min((inside.exposure(each, returned, entered | {mark}) for each in uses), default=NEVER)

    def writes(self, reader: Reader, own_names: set[str]) -> Iterator[ast.AST]:
        """Each expression whose value or binding may be changed, unless the same call has clearly made that value.

        `own_names` are those of the user's methods, whose own syntax is read in its turn.
        """
        for node, parent in self.parents.items():
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                is_in_place = isinstance(parent, ast.AugAssign) and not self._is_number(parent)
                if node.id not in locals_in(self.tree) or (is_in_place and not self._is_new(node)):
                    yield node
            elif isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
                is_in_place = isinstance(parent, ast.AugAssign) and not self._is_number(parent)
                if is_in_place or not self._is_new(node.value):
                    yield node
            elif isinstance(node, ast.Attribute) and node.attr in known.CHANGING_METHODS:
                if not self._is_new(node.value):
                    yield node.value
            elif (isinstance(node, ast.Call) and self._may_change_arguments(node, reader, own_names)) or isinstance(
                node, ast.Nonlocal
            ):
                yield node

    def _may_change_arguments(self, call: ast.Call, reader: Reader, own_names: set[str]) -> bool:
        if (called := self.value_of(call.func)) is UNSET:
            if not isinstance(call.func, ast.Attribute):
                return not any(getattr(each, "name", None) == getattr(call.func, "id", "") for each in self.parents)
            name = call.func.attr
            return not any(name in each for each in (VERBS, known.READING_METHODS, known.CHANGING_METHODS, own_names))
        if isinstance(called, FunctionType | type) and reader.is_own(called):
            return False
        if called is dataclasses.replace:  # which only calls the object's class
            return False
        is_reader = known.only_reads(called) or known.is_cached(called) or known.only_writes_out(called)
        return not (is_reader or (isinstance(called, type) and known.is_self_contained(called)))

    def _is_number(self, change: ast.AugAssign) -> bool:
        """Whether `x += y` clearly adds a constant number or a roll, which no list, set or dict takes."""
        is_roll = isinstance(change.value, ast.Call) and getattr(change.value.func, "attr", "") in ("roll", "flip")
        is_constant = isinstance(change.value, ast.Constant) and type(change.value.value) is int
        return isinstance(change.op, ast.Add | ast.Sub) and (is_roll or is_constant)

    def _is_new(self, node: ast.AST) -> bool:
        """Whether a node is a local variable that only ever names values made on the spot."""
        if not isinstance(node, ast.Name) or node.id not in locals_in(self.tree):
            return False
        if any(isinstance(each, ast.arg) and each.arg == node.id for each in self.parents):
            return False
        bound = [self.parents[each] for each in self.named[node.id] if not isinstance(each.ctx, ast.Load)]
        return bool(bound) and all(isinstance(each, ast.AugAssign) or self._makes_value(each) for each in bound)

    def _makes_value(self, binding: ast.AST) -> bool:
        value = binding.value if isinstance(binding, ast.Assign | ast.AnnAssign) else None
        if isinstance(value, ast.Call):
            return any(self.value_of(value.func) is each for each in known.MAKING_CONTAINERS)
        return isinstance(value, _NEW_VALUES)


@lru_cache(maxsize=1 << 10)
def _index(tree: Definition) -> tuple[dict[ast.AST, ast.AST], dict[str, list[ast.Name | ast.Attribute]]]:
    """The parent of each node of a function's body, and the uses of each "variable" and ".attribute"."""
    nodes: list[ast.AST] = [*tree.body] if isinstance(tree.body, list) else [tree.body]
    parents: dict[ast.AST, ast.AST] = dict.fromkeys(nodes, tree)
    parents |= {each: tree for each in ast.walk(tree.args) if isinstance(each, ast.arg)}
    named: dict[str, list[ast.Name | ast.Attribute]] = {}
    for node in nodes:  # grows as it goes
        if isinstance(node, ast.Name | ast.Attribute):
            named.setdefault(node.id if isinstance(node, ast.Name) else f".{node.attr}", []).append(node)
        for child in ast.iter_child_nodes(node):
            parents[child] = node
            nodes.append(child)
    return parents, named


@lru_cache(maxsize=1 << 10)
def locals_in(tree: Definition) -> frozenset[str]:
    """The variables that a call of a function, or of one inside it, makes anew."""
    bound, outside = set(), set()
    for node in (each for part in (tree.args, *ast.iter_child_nodes(tree)) for each in ast.walk(part)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(name := getattr(node, "name", None), str):
            bound.add(getattr(node, "asname", None) or name)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outside.update(node.names)
    arguments = {each.arg for each in ast.walk(tree.args) if isinstance(each, ast.arg)}
    return frozenset(bound - outside | arguments)
