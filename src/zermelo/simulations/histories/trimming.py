"""Drop the old items of a history of which only the last few, the first, the length and some totals are read.

The *window* is how many last items are read. After each addition, the items before the window leave the history in
their order, and each is first added to the *totals*. A read of a total then takes in the items that are still there.
"""

import ast
import math
import statistics
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.model.reading.links import UNSET
from zermelo.simulations.decks.entry import may_shuffle
from zermelo.simulations.histories import in_play
from zermelo.simulations.program import Source, mentions, parameters_of, replace_nodes
from zermelo.simulations.variables import Part, Variable, renamed, whole_number

# For each kind of total: its first value, how an item is added, and how the total is read. `items` is the history or
# a comprehension over it, `first` is the same for its first item alone, and `f` is the function that is given `items`.
_TOTALS = {
    "len": ("0", "total += len(first)", "len(items) + total"),
    "sum": ("0", "total = sum(first, total)", "sum(items, total)"),
    "summed": ("[]", "total = [unrounded(sum(total + first))] if first else total", "f(total + items)"),
    "mean": (
        "(0, 0)",
        "total = (unrounded(sum(first, total[0])), total[1] + len(first))",
        "f(with_sum(total) + items)",
    ),
    "min": ("[]", "total = [min(total + first)] if first else total", "f(total + items)"),
    "max": ("[]", "total = [max(total + first)] if first else total", "f(total + items)"),
    "any": ("False", "total = total or any(first)", "total or any(items)"),
    "all": ("True", "total = total and all(first)", "total and all(items)"),
    "set": ("set()", "total.add(history[0])", "len(total) + len({each for each in history if each not in total})"),
    "count": ("0", "total += int(history[0] == sought)", "history.count(sought) + total"),
    "in": ("False", "total = total or sought in history", "total or sought in history"),
    "item in": ("False", "total = total or bool(history[0] == sought)", "total or sought in history"),
    "first": ("[]", "total = total or [history[0]]", "total[0] if total else history[0]"),
}
TOTALLING = {
    **{each.__name__: (each,) for each in (len, sum, any, all)},
    "summed": (np.sum, math.fsum),
    "mean": (np.mean, np.average, statistics.mean, statistics.fmean),
    "min": (min, np.min, np.amin),
    "max": (max, np.max, np.amax),
}
_OF_LISTS = ("len", "summed", "mean")  # some of these functions take no generator
_COMPARISONS = ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq


class _Total(NamedTuple):
    read: ast.expr
    kind: str
    sought: ast.expr | None = None  # or the comprehension that goes through the history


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
        self.totals: list[_Total] = []
        self.operands: list[tuple[ast.expr | None, bool]] = []  # see `_tests`; None stands for the item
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
        above = {type(node) for each in self.additions for node in self._above(each)}
        if any(each.kind == "set" for each in self.totals):
            return ast.While in above  # a list of a fixed length is left whole, since `alike` keeps less of it
        return bool(above & {ast.For, ast.While}) or any(self.items_of(each.value) for each in self.starts)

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
            case ast.Call(), _ if self.calls(parent, len, arguments=1):
                return self._is_compared(parent) or self._add_total(parent, "len")
            case ast.Call(), ast.Call() if self.calls(parent, set, arguments=1) and self.calls(above, len):
                return self._add_total(above, "set")
            case ast.Call(), _ if (kind := self._kind_of_total(parent)) and not self.is_text:
                return self._add_total(parent, kind)
            case ast.comprehension(ast.Name(item), items, tests), ast.ListComp() | ast.GeneratorExp() if items is use:
                call: Any = self.parents[above]
                kind = self._kind_of_total(call)
                if not kind or above.generators[1:] or (isinstance(above, ast.GeneratorExp) and kind in _OF_LISTS):
                    return False
                if may_shuffle(self.source.program):
                    return False  # to test a card's type is to read all of it, where the comprehension reads a part
                self.totals.append(_Total(call, kind, above))
                is_summed = kind not in ("len", "any", "all")
                return self._is_sure(above.elt, item, is_summed) and all(self._is_sure(x, item, False) for x in tests)
        self.windows.append(ast.Constant(1))
        return self.is_tested(use)

    def _kind_of_total(self, call: ast.AST) -> str:
        return next((kind for kind, each in TOTALLING.items() if self.calls(call, *each, arguments=1)), "")

    def _is_sure(self, node: ast.expr, item: str, is_number: bool) -> bool:
        """Whether an expression of an item gives the same at any time and raises nothing, given its `operands`."""
        match node:
            case ast.Compare(left, [ast.In() | ast.NotIn()], [ast.Tuple(others) | ast.List(others)]):
                return all(self._is_sure(each, item, False) for each in (left, *others))
            case ast.Compare(left, relations, others) if all(isinstance(each, _COMPARISONS) for each in relations):
                is_ordered = not all(isinstance(each, ast.Eq | ast.NotEq) for each in relations)
                return all(self._is_sure(each, item, is_ordered) for each in (left, *others))
            case ast.BoolOp(_, parts):
                return all(self._is_sure(each, item, is_number) for each in parts)
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return self._is_sure(left, item, True) and self._is_sure(right, item, True)
            case ast.BinOp(left, ast.Sub() | ast.Mod() | ast.FloorDiv(), right) if whole_number(right):
                return self._is_sure(left, item, True)
            case ast.Call(_, [given]) if self.calls(node, int, bool, abs):
                return self._is_sure(given, item, True)
            case ast.Name(name) if name == item or self._is_fixed(node):
                self.operands.append((None if name == item else node, is_number))
                return True
        return whole_number(node) is not None or (isinstance(node, ast.Constant) and not is_number)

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
        self.totals.append(_Total(read, kind, sought))
        if kind not in ("len", "in", "first"):
            self.operands.append((None, kind not in ("count", "item in", "set")))
            self.operands += [(sought, False)] * isinstance(sought, ast.Name)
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
            case ast.BinOp(ast.Constant(str()), ast.Mult(), count):
                return self._is_fixed(count)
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
        tests = [self.expression("len(history) > window", history=self.name, window=window), *self._tests()]
        test = ast.BoolOp(ast.And(), tests) if tests[1:] else tests[0]
        dropping = ast.While(test, self.statements("history = history[1:]", history=self.name), [])
        made: dict[ast.AST, Any] = {}
        for read, kind, sought in self.totals:
            is_new = (key := (kind, ast.dump(sought) if sought else "")) not in names
            names[key] = names.get(key) or self.fresh("total")
            parts: Any = {"history": self.name, "sought": sought, "total": names[key], "f": getattr(read, "func", None)}
            parts |= {
                "with_sum": in_play.with_sum,
                "unrounded": in_play.unrounded,
                "each": MADE_UP,
                **self._items(kind, sought),
            }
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

    def _items(self, kind: str, whole: ast.expr | None) -> dict[str, Part]:
        """The `items` and the `first` of a total."""
        first = self.expression("[history[0]]", history=self.name)
        if not isinstance(whole, ast.ListComp | ast.GeneratorExp):
            return {"items": self.name, "first": first}
        (loop,) = whole.generators
        listed = whole if kind in ("any", "all") else ast.ListComp(whole.elt, [loop])
        return {"items": listed, "first": ast.ListComp(whole.elt, [ast.comprehension(loop.target, first, loop.ifs, 0)])}

    def _tests(self) -> list[ast.expr]:
        """When an item may be added to the totals early: if each operand is a whole number, or text where it may be."""
        tests = {}
        for operand, is_number in sorted(self.operands, key=lambda each: each[1]):
            value = operand or self.expression("history[0]", history=self.name)
            test = in_play.is_whole if is_number else in_play.is_whole_or_text
            tests[ast.dump(value)] = self.expression("f(x)", f=test, x=value)
        return [*tests.values()]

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
