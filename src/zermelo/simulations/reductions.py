"""Sum, test or search an array of independent draws an item at a time, so that only the result so far takes room.

`rng.integers(1, 7, size=20).sum()` would otherwise list every array, since NumPy could look at its order. On its way to
the reduction, the array may be compared, scaled, accumulated by `cumsum`, or kept in a variable that has no other use.
An array that has several such uses becomes a list, of which `histories` then keeps only the totals.
"""

import ast
import copy
import random
from typing import Any, NamedTuple

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.simulations import numpy_draws
from zermelo.simulations.array_draws import array_draw, is_repeatable
from zermelo.simulations.draw_types import reaches_numpy
from zermelo.simulations.program import Source, load, own, replace_nodes, store
from zermelo.simulations.unchanging import check_scalar, copied
from zermelo.simulations.variables import Variable, whole_number

_EACH = MADE_UP + "each"
_RELATIONS = ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq
# Syntax that works out each of its parts at most once.
_RUN_ONCE = ast.Attribute | ast.Call | ast.keyword | ast.Compare | ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.IfExp
_RUN_ONCE_TOO = ast.Tuple | ast.Dict | ast.Return | ast.Assign | ast.AugAssign | ast.If
_HELD: dict[Any, type] = {int: np.int64, bool: np.bool_}
# For each of NumPy's reductions: the built-in one, what it is given of each item, and the type of the result.
_REDUCTIONS: dict[str, tuple[Any, type, type]] = {
    "sum": (sum, int, np.int64),
    "mean": (sum, int, np.int64),
    "count_nonzero": (sum, bool, type(np.count_nonzero([]))),
    "any": (any, bool, np.bool_),
    "all": (all, bool, np.bool_),
    "max": (max, int, np.int64),
    "min": (min, int, np.int64),
}


def reduce_as_drawn(source: Source) -> None:
    """Rewrite each reduction of such an array as that of a generator."""
    if not reaches_numpy(source.program):
        return
    for node in list(ast.walk(source.tree)):
        if (found := _reduction(source, node)) and (new := (array := _Array(source)).reduced(*found)):
            replace_nodes(source.tree, {node: new, **array.assignments})
    for line in list(own(source.tree)):
        match line:
            case ast.Assign([ast.Name(name)], value) if name in source.locals:
                if item := (array := _Array(source)).item(value, None):
                    _make_list(Variable(source, name), line, array, item)


def _make_list(rows: Variable, line: ast.Assign, array: "_Array", item: "_Item") -> None:
    """Make a list of an array, if each of its uses is a reduction, its length or an item at a literal index."""
    source, call, made = rows.source, rows.source.program.call, dict[ast.AST, Any]()
    unread, first = set(rows.loads), list[ast.stmt]()
    for node in ast.walk(source.tree):
        use = _Array(source, (rows.name, item.kind))
        if (found := _reduction(source, node)) and (new := use.reduced(*found)) and use.base:
            made[node] = new
            unread.discard(use.base)
            first += [ast.Expr(call(check_scalar, load(each))) for each in use.scalars]
    is_worth_it = made or array.totals
    for read in map(rows.parents.__getitem__, unread):
        if isinstance(read, ast.Subscript) and whole_number(read.slice) in (0, -1) and type(read.ctx) is ast.Load:
            made[read] = call(_HELD[item.kind], copy.copy(read)) if item.kind else read
        elif not rows.calls(read, len):
            return
    if is_worth_it and rows.is_bound_plainly and len(rows.stores) == 1 and not array.has_rows:
        parts: Any = {"rows": rows.name, "count": call(numpy_draws.length_of, array.size), "at": MADE_UP}
        held = call(item.kind, item.value) if item.kind else item.value
        start, loop = rows.statements("rows = []\nfor at in range(count):\n    rows.append(item)", item=held, **parts)
        for total, more in reversed(array.totals):
            first += rows.statements("total = 0", total=total)
            vars(loop)["body"][:0] = rows.statements("total += more", total=total, more=more)
        source.locals.add(MADE_UP)
        replace_nodes(source.tree, made | array.assignments | {line: [*first, start, loop]})


def _reduction(source: Source, node: ast.AST) -> tuple[str, ast.expr, bool] | None:
    """The reduction's name, the array, and whether the reduction is Python's own."""
    match node:
        case ast.Call(ast.Attribute(array, name), [], []) if name in _REDUCTIONS and name != "count_nonzero":
            return name, array, False
        case ast.Call(function, [array], []):
            called = source.value_of(function)
            for name, (built_in, *_) in _REDUCTIONS.items():
                if called is getattr(np, name) or called is built_in:
                    return name, array, called is built_in
        case ast.Compare(ast.Constant() as sought, [ast.In()], [array]):
            return "any", ast.Compare(array, [ast.Eq()], [sought]), True
    return None


class _Item(NamedTuple):
    """One item of an array. `kind` is `int` or `bool` if the item is surely such a value, and else None."""

    value: ast.expr
    kind: type | None


class _Array:
    """Reads an expression for an array, down to its draw. `assignments` has what takes the place of each variable's.

    `listed` is the name and the kind of an array that is to become a list. It takes a draw's place, as the `base`.
    """

    def __init__(self, source: Source, listed: tuple[str, type | None] = ("", None)) -> None:
        self.source, self.call, self.listed = source, source.program.call, listed
        self.base: ast.Name | None = None
        self.scalars: list[str] = []  # the parameters that the items of that list are compared with
        self.assignments: dict[ast.AST, list[ast.stmt]] = {}
        self.totals: list[tuple[str, ast.expr]] = []  # for each `cumsum`, its variable and the item that is added
        self.size: ast.expr
        self.has_rows = False

    def reduced(self, name: str, array: ast.expr, is_built_in: bool) -> ast.expr | None:
        call, (reduce, of_item, of_result) = self.call, _REDUCTIONS[name]
        item, is_row = self.item(array, None), is_built_in or bool(self.totals)
        if item is None or item.kind not in ((int,) if reduce in (min, max) else (int, bool)):
            return None
        if is_row and self.has_rows:
            return None
        counted = numpy_draws.length_of if is_row else numpy_draws.count_of
        count = call(len, load(self.base.id)) if self.base else call(counted, self.size)
        loops = [_once(total, ast.Constant(0)) for total, _ in self.totals]
        loops.append(ast.comprehension(store(_EACH if self.base else MADE_UP), self.base or call(range, count), [], 0))
        loops += [_once(total, ast.BinOp(load(total), ast.Add(), more)) for total, more in self.totals]
        items = ast.GeneratorExp(call(of_item, item.value), loops)
        result = ast.Call(self.source.name_of(reduce), [items], [])
        if not is_built_in or of_result is not np.bool_:
            result = call(numpy_draws.typed, self.source.program.constant(of_result), result)
        return ast.BinOp(result, ast.Div(), copy.deepcopy(count)) if name == "mean" else result

    def item(self, array: ast.expr, line: Variable | None) -> _Item | None:
        """`line` is the variable in whose assignment the array is written, if it is not in the reduction itself."""
        source, call = self.source, self.call
        match array:
            case ast.Name(name) if name == self.listed[0]:
                self.base = array
                return _Item(load(_EACH), self.listed[1])
            case ast.Name(name) if (
                name in source.locals and not self.listed[0] and (assignment := _only_assignment(source, array))
            ):
                self.assignments[assignment] = [ast.Pass()]
                return self.item(assignment.value, Variable(source, name))
            case ast.Compare(left, [relation], [other]) if isinstance(relation, _RELATIONS):
                if not is_repeatable(source, other) or not (item := self.item(left, line)):
                    return None
                if whole_number(other) is not None or isinstance(other, ast.Constant):
                    pass
                elif not self.base:
                    other = call(
                        numpy_draws.met_by_item, self._kept(other, line), copy.deepcopy(self.size), load(MADE_UP)
                    )
                elif isinstance(other, ast.Name) and source.is_stable(other, source.tree):
                    self.scalars.append(other.id)
                else:
                    return None
                return _Item(ast.Compare(item.value, [relation], [other]), bool)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operation, right):
                if _is_small(right) and (whole := self._whole(left, line)):
                    return _Item(ast.BinOp(whole, operation, right), int)
                if _is_small(left) and (whole := self._whole(right, line)):
                    return _Item(ast.BinOp(left, operation, whole), int)
            case ast.Call(function, [test, yes, no], []) if source.value_of(function) is np.where:
                if _is_small(yes) and _is_small(no) and (whole := self._whole(test, line)):
                    return _Item(ast.IfExp(whole, yes, no), int)
            case ast.Call(function, [inner], []) if any(source.value_of(function) is x for x in (abs, np.abs)):
                if (item := self.item(inner, line)) and item.kind is int:
                    return _Item(call(abs, call(int, item.value)), int)
            case ast.Call(ast.Attribute(inner, "cumsum"), [], []):
                return self._accumulated(inner, line)
            case ast.Call(function, [inner], []) if source.value_of(function) is np.cumsum:
                return self._accumulated(inner, line)
            case _ if draw := array_draw(source, array):
                self.size, self.has_rows = self._kept(draw.size, line), isinstance(draw.size, ast.Tuple | ast.List)
                for each in draw.item.keywords:
                    each.value = self._kept(each.value, line)
                if draw.is_whole and [(x.arg, type(x.value)) for x in draw.item.keywords] == [("a", ast.List)]:
                    return _Item(ast.copy_location(call(random.choice, draw.item.keywords[0].value), array), int)
                return _Item(draw.item, int if draw.is_whole else None)
        return None

    def _whole(self, array: ast.expr, line: Variable | None) -> ast.expr | None:
        item = self.item(array, line)
        return self.call(int, item.value) if item and item.kind else None

    def _accumulated(self, array: ast.expr, line: Variable | None) -> _Item | None:
        if (whole := self._whole(array, line)) is None:
            return None
        self.totals.append((total := Variable(self.source, "cumsum").fresh("total"), whole))
        return _Item(load(total), int)

    def _kept(self, value: ast.expr, line: Variable | None) -> ast.expr:
        """A value as it was at an assignment, since the lines from there to the reduction may change it."""
        parts = getattr(value, "elts", [value])
        if line is None or all(self.source.is_constant(getattr(each, "operand", each)) for each in parts):
            return value
        name = line.fresh("copy")
        self.assignments[line.parents[line.stores[0]]] += line.statements("name = f(x)", name=name, f=copied, x=value)
        return load(name)


def _is_small(node: ast.expr) -> bool:
    """Whether an expression is a literal whole number that is far from making NumPy's integers wrap round."""
    return (number := whole_number(node)) is not None and abs(number) < 1 << 12


def _once(name: str, value: ast.expr) -> ast.comprehension:
    """The clause that sets a variable within a generator."""
    return ast.comprehension(store(name), ast.Tuple([value], ast.Load()), [], 0)


def _only_assignment(source: Source, read: ast.Name) -> ast.Assign | None:
    """The statement that sets a variable, if `read` is its one other mention, later in that block and in no loop."""
    array = Variable(source, read.id)
    if not array.is_bound_plainly or len(array.stores) != 1 or array.loads != [read]:
        return None
    assignment, use = array.parents[array.stores[0]], array.parents[read]
    if not isinstance(assignment, ast.Assign) or assignment.targets[1:]:
        return None
    later = array.statements_after(assignment)
    while isinstance(use, _RUN_ONCE | _RUN_ONCE_TOO):
        if use in later:
            return assignment
        use = array.parents[use]
    return None
