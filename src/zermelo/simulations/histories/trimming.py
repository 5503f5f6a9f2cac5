"""Drop the old items of a history of which only the last few, the first, the length and some totals are read.

The *window* is how many last items are read. After each addition, the items before the window leave the history in
their order, and each is first added to the *totals*. A read of a total then takes in the items that are still there.
"""

import ast
from copy import deepcopy
from typing import Any

import numpy as np

from zermelo.model.reading.links import UNSET
from zermelo.simulations.draw_types import reaches_numpy
from zermelo.simulations.histories import in_play
from zermelo.simulations.program import Source, mentions, parameters_of, replace_nodes
from zermelo.simulations.variables import Part, Variable, renamed, whole_number

# For each kind of total: its first value, how an item is added, and how the total is read.
_TOTALS = {
    "len": ("0", "total += 1", "len(history) + total"),
    "sum": ("0", "total += history[0]", "sum(history, total)"),
    "min": ("[]", "total = [min(total + [history[0]])]", "min(total + history)"),
    "max": ("[]", "total = [max(total + [history[0]])]", "max(total + history)"),
    "count": ("0", "total += int(history[0] == sought)", "history.count(sought) + total"),
    "in": ("False", "total = total or sought in history", "total or sought in history"),
    "item in": ("False", "total = total or bool(history[0] == sought)", "total or sought in history"),
    "first": ("[]", "total = total or [history[0]]", "total[0] if total else history[0]"),
}
_COMPARISONS = ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq


def trim(source: Source, name: str) -> bool:
    """Trim one variable, if it is such a history and a loop fills it."""
    history = _History(source, name)
    if is_known := history.is_known():
        history.rewrite()
    return is_known


class _History(Variable):
    def __init__(self, source: Source, name: str) -> None:
        super().__init__(source, name)
        self.starts: list[ast.Assign] = []
        self.additions: list[ast.stmt] = []
        self.is_text = False
        self.windows: list[ast.expr] = []
        self.totals: list[tuple[ast.expr, str, ast.expr | None]] = []  # each read, its kind, and what it looks for
        self.guarded: list[tuple[ast.expr, Any]] = []  # how far a read looks back, with the function that checks it

    def is_known(self) -> bool:
        if not self.is_bound_plainly or not all(map(self._is_stored, self.stores)) or not self.starts:
            return False
        kinds = {self._kind_of(each.value) for each in self.starts}
        self.is_text = kinds == {str}
        if kinds not in ({str}, {list}) or not all(map(self._is_added_to, self.additions)):
            return False
        if not all(map(self._is_read, self.loads)):
            return False
        is_in_loop = any(isinstance(x, ast.For | ast.While) for each in self.additions for x in self._above(each))
        return is_in_loop or any(self.items_of(each.value) for each in self.starts)

    def _above(self, node: ast.AST) -> list[ast.AST]:
        return [node, *self._above(self.parents[node])] if node in self.parents else []

    def _is_stored(self, target: ast.Name) -> bool:
        match statement := self.parents[target]:
            case ast.AugAssign(_, ast.Add()):
                self.additions.append(statement)
            case ast.Assign([_], ast.BinOp(ast.Name(self.name) as old, ast.Add())):
                self.additions.append(statement)
                self.loads.remove(old)
            case ast.Assign([_], value) if not mentions(self.name, value):
                self.starts.append(statement)
            case _:
                return False
        return True

    def _kind_of(self, value: ast.expr) -> type | None:
        if found := self.items_of(value):
            parts = [*ast.walk(found[0]), *ast.walk(found[1])]
            has_own_scope = any(isinstance(each, ast.NamedExpr | ast.Lambda | ast.GeneratorExp) for each in parts)
            is_kept = has_own_scope and (self.source.program.effects.doubt or ast.NamedExpr in map(type, parts))
            is_nested = ast.Lambda in map(type, parts) or isinstance(found[0], ast.GeneratorExp)
            return None if is_kept or is_nested or not isinstance(found[1].target, ast.Name) else (list, str)[found[2]]
        return list if isinstance(value, ast.List) else str if type(getattr(value, "value", 0)) is str else None

    def _is_added_to(self, statement: Any) -> bool:
        """An object that is added may define `__radd__`, and so leave something else in the variable."""
        more = statement.value if isinstance(statement, ast.AugAssign) else statement.value.right
        return not self.source.program.traits.defines("__radd__") if self.is_text else isinstance(more, ast.List)

    def _is_read(self, use: ast.Name) -> bool:
        parent: Any = self.parents[use]
        above = self.parents.get(parent)
        match parent, above:
            case ast.Attribute(_, method), ast.Call(function, [given], []) if function is parent:
                return not isinstance(given, ast.Starred) and self._is_method(method, above, given)
            case ast.Subscript(owner, index, ast.Load()), _ if owner is use:
                return self._is_item(parent, index)
            case ast.Compare(sought, [ast.In() | ast.NotIn()], [last]), _ if last is use:
                self.windows += [self.expression("f(x)", f=in_play.longest, x=sought)] * self.is_text
                return self._add_total(parent, "in" if self.is_text else "item in", sought)
            case ast.Call(_, [_]), _ if self.calls(parent, len):
                return self._is_compared(parent) or self._add_total(parent, "len")
            case ast.Call(function, [_]), _ if self.calls(parent, sum, min, max) and not self.is_text:
                return self._add_total(parent, self.source.value_of(function).__name__)
        self.windows.append(ast.Constant(1))
        return self.is_tested(use)

    def _is_method(self, method: str, call: Any, given: ast.expr) -> bool:
        if method == "append" and not self.is_text and isinstance(line := self.parents[call], ast.Expr):
            self.additions.append(line)
            return True
        if method == "endswith" and self.is_text:
            return self._add_pattern(given, given, in_play.ending)
        is_letter = type(text := getattr(given, "value", 0)) is str and len(text) == 1
        return method == "count" and (is_letter or not self.is_text) and self._add_total(call, "count", given)

    def _is_item(self, read: ast.Subscript, index: ast.expr) -> bool:
        if isinstance(index, ast.Slice):
            if index.step or (index.upper and (whole_number(index.upper) or 0) >= 0):
                return False
            index = index.lower or index
        elif whole_number(index) == 0:
            return self._add_total(read, "first")
        if not isinstance(index, ast.UnaryOp) or not isinstance(index.op, ast.USub):
            return False
        count: Any = index.operand
        if self.calls(count, len, arguments=1):
            return self._add_pattern(count.args[0], count, in_play.within)
        self.windows.append(self.expression("f(x)", f=in_play.positive, x=count))
        return self._is_fixed(count)

    def _add_pattern(self, pattern: ast.expr, guarded: ast.expr, guard: Any) -> bool:
        """A pattern may be a list that changes, or one of several, so the read checks that the window was enough."""
        if isinstance(pattern, ast.Name) and self.bindings[pattern.id] == 1:
            bound = [self.parents[each] for each in mentions(pattern.id, self.tree) if type(each.ctx) is ast.Store]
            pattern = next((each.iter for each in bound if isinstance(each, ast.For | ast.comprehension)), pattern)
        if is_fixed := self._is_fixed(pattern):
            self.windows.append(self.expression("f(x)", f=in_play.longest, x=pattern))
            self.guarded.append((guarded, guard))
        return is_fixed

    def _is_compared(self, length: ast.AST) -> bool:
        """A length that is only compared with a small number needs no total, but a window one longer than that."""
        match self.parents[length]:
            case ast.Compare(left, [operator], [limit]) if left is length and isinstance(operator, _COMPARISONS):
                looked_back = {ast.dump(each.operand) for each in ast.walk(self.tree) if isinstance(each, ast.UnaryOp)}
                is_small = whole_number(limit) in (0, 1) or ast.dump(limit) in looked_back
                is_length = self.calls(limit, len, arguments=1)
                if is_small and is_length and isinstance(operator, ast.Lt | ast.GtE):
                    return self._add_pattern(limit.args[0], limit, in_play.within)  # type: ignore[attr-defined]
                if is_small and self._is_fixed(limit):
                    window = "f(x)" if isinstance(operator, ast.Lt | ast.GtE) else "f(x) + 1"
                    is_zero = whole_number(limit) == 0
                    self.windows.append(self.expression("1" if is_zero else window, f=in_play.positive, x=limit))
                    return True
        return False

    def _add_total(self, read: ast.expr, kind: str, sought: ast.expr | None = None) -> bool:
        self.totals.append((read, kind, sought))
        return sought is None or self._is_fixed(sought)

    def _is_fixed(self, node: ast.AST) -> bool:
        """Whether an expression is the same object, or an equal constant, from the history's first start onwards."""
        match node:
            case ast.Constant():
                return True
            case ast.UnaryOp(ast.USub(), ast.Constant()):
                return True
            case ast.Tuple(items) | ast.List(items):
                return all(map(self._is_fixed, items))
            case ast.BinOp(ast.Constant(str()), ast.Mult(), ast.Constant(int())):
                return True
            case ast.Name(name) if name not in self.source.locals:
                return self.source.value_of(node) is not UNSET
            case ast.Name(name) if self.bindings[name] == 1:
                first = min(self.tree.body.index(self._above(each)[-1]) for each in self.starts)  # type: ignore[arg-type]
                earlier = [each.targets for each in self.tree.body[:first] if isinstance(each, ast.Assign)]
                uses = [use for targets in earlier for each in targets for use in mentions(name, each)]
                return name in parameters_of(self.tree) or any(type(each.ctx) is ast.Store for each in uses)
        return False

    def rewrite(self) -> None:
        window, names = self.fresh("window"), dict[tuple[str, str], str]()
        first = self.statements("window = 0", window=window)
        for each in self.windows:
            first += self.statements("window = max(window, more)", window=window, more=each)
        test = ast.BoolOp(ast.And(), [self.expression("len(h) > window", h=self.name, window=window), *self._tests()])
        dropping = ast.While(
            test if test.values[1:] else test.values[0], self.statements("history = history[1:]", history=self.name), []
        )
        made: dict[ast.AST, Any] = {}
        for read, kind, sought in self.totals:
            is_new = (key := (kind, ast.dump(sought) if sought else "")) not in names
            parts: Any = {"history": self.name, "sought": sought, "total": names.get(key) or self.fresh("total")}
            names[key] = parts["total"]
            if is_new:
                first += self.statements(f"total = {_TOTALS[kind][0]}", **parts)
                dropping.body[:0] = self.statements(_TOTALS[kind][1], **parts)
            is_negated = isinstance(read, ast.Compare) and isinstance(read.ops[0], ast.NotIn)
            made[read] = self.expression("not " * is_negated + f"({_TOTALS[kind][2]})", **parts)
        for count, guard in self.guarded:
            made[count] = self.expression("guard(count, window)", guard=guard, count=count, window=window)
        replace_nodes(self.tree, made)
        lines: dict[ast.AST, Any] = {each: [each, deepcopy(dropping)] for each in self.additions}
        lines |= {each: deepcopy(first) + self._started(each, dropping) for each in self.starts}
        replace_nodes(self.tree, lines)

    def _tests(self) -> list[ast.expr]:
        """When an item may be added to the totals early: if neither it nor what is sought can change, or raise."""
        kinds, has_numpy = {kind for _, kind, _ in self.totals}, reaches_numpy(self.source.program)
        numbers, text = "int, bool" + ", int64, bool_" * has_numpy, "str" + ", str_" * has_numpy
        is_any, types = f"type(x) in ({numbers}, {text})", dict[str, Part](int64=np.int64, bool_=np.bool_, str_=np.str_)
        sought = [each for _, kind, each in self.totals if kind in ("count", "item in")]
        tests = [self.expression(is_any, x=each, **types) for each in sought if isinstance(each, ast.Name)]
        if sought or kinds & {"sum", "min", "max"}:
            test = f"type(x) in ({numbers})" if kinds & {"sum", "min", "max"} else is_any
            tests.append(self.expression(test, x=self.expression("h[0]", h=self.name), **types))
        return tests

    def _started(self, start: ast.Assign, dropping: ast.stmt) -> list[ast.stmt]:
        """A start, with a comprehension written out as a loop."""
        if (found := self.items_of(start.value)) is None:
            return [start]
        item, loop, is_text = found
        names = {loop.target.id: (each := self.fresh("each"))}  # type: ignore[attr-defined]
        added = "history += letters(item)" if is_text else "history.append(item)"
        body = self.statements(added, history=self.name, item=renamed(item, names), letters=in_play.letters)
        body.append(deepcopy(dropping))
        for test in reversed(loop.ifs):
            body = [ast.If(renamed(test, names), body, [])]
        empty = self.statements("history = ''" if is_text else "history = []", history=self.name)
        return [*empty, ast.For(ast.Name(each, ast.Store()), loop.iter, body, [])]
