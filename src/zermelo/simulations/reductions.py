"""Sum, test or search an array of independent draws an item at a time, so that only the result so far takes room.

`rng.integers(1, 7, size=20).sum()` would otherwise list every array, since NumPy could look at its order.
"""

import ast
import copy
from typing import Any

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.model.reading import known
from zermelo.simulations import numpy_draws
from zermelo.simulations.array_draws import array_draw, is_repeatable
from zermelo.simulations.program import Source, load, parents_in, replace_nodes, store

_NAMING_ANY = known.NAMING_ANY_GLOBAL | {"locals", "vars"}
_RELATIONS = ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq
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
    """Rewrite each reduction of such an array, or of its comparison with a value, as that of a generator."""
    replacements: dict[ast.AST, Any] = {}
    for node in ast.walk(source.tree):
        if found := _reduction(source, node):
            name, array, is_built_in = found
            array, assignment = _written_out(source, array, node)
            if new := _reduced(source, name, array, is_built_in):
                replacements |= {node: new} | ({assignment: ast.Pass()} if assignment else {})
    replace_nodes(source.tree, replacements)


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
        case ast.Compare(ast.Constant() as sought, [ast.In()], [array]) if not isinstance(array, ast.Compare):
            return "any", ast.Compare(array, [ast.Eq()], [sought]), True
    return None


def _written_out(source: Source, array: ast.expr, reduction: ast.AST) -> tuple[ast.expr, ast.AST | None]:
    """The array with its value in place of a variable that the line before sets and nothing else reads."""
    name = array.left if isinstance(array, ast.Compare) else array
    if not isinstance(name, ast.Name) or name.id not in source.locals or source.program.reach.names & _NAMING_ANY:
        return array, None
    parents, line = parents_in(source.tree), [reduction]
    while isinstance(line[-1], ast.Attribute | ast.Call | ast.Compare | ast.BinOp | ast.UnaryOp | ast.Tuple):
        line.append(parents[line[-1]])
    block = getattr(parents[line[-1]], "body", [])
    uses = [each for each in ast.walk(source.tree) if getattr(each, "id", "") == name.id]
    is_next = isinstance(line[-1], ast.Return | ast.Assign | ast.AugAssign | ast.If) and line[-1] in block[1:]
    if not is_next or uses[2:]:
        return array, None
    match before := block[block.index(line[-1]) - 1]:
        case ast.Assign([ast.Name(name.id)], value) if _may_wait(source, value, line):
            if not isinstance(array, ast.Compare):
                return value, before
            return ast.Compare(value, array.ops, array.comparators), before
    return array, None


def _may_wait(source: Source, value: ast.expr, line: list[ast.AST]) -> bool:
    """Whether a draw's arguments are still the same when the next line comes to the first node of `line`."""
    draw, *compared = (value.left, *value.comparators) if isinstance(value, ast.Compare) else (value,)
    if not isinstance(draw, ast.Call):
        return False
    if all(isinstance(each, ast.Constant) for each in [*compared, *draw.args, *(x.value for x in draw.keywords)]):
        return True
    beside = [each for node in line[1:] for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    others = [each for each in beside if each not in line]
    given = [
        x for each in [*compared, *draw.args, *(x.value for x in draw.keywords)] for x in getattr(each, "elts", [each])
    ]
    is_stable = all(source.is_stable(each, source.tree) for each in given)
    return is_stable or all(isinstance(each, ast.Name | ast.Constant) for each in others)


def _reduced(source: Source, name: str, array: ast.expr, is_built_in: bool) -> ast.expr | None:
    program, (reduce, of_item, of_result) = source.program, _REDUCTIONS[name]
    draw = array_draw(source, array.left if isinstance(array, ast.Compare) else array)
    if draw is None or (is_built_in and isinstance(draw.size, ast.Tuple | ast.List)):
        return None
    item: ast.expr = draw.item
    match array:
        case ast.Compare(_, [relation], [other]) if isinstance(relation, _RELATIONS) and reduce not in (min, max):
            if not is_repeatable(source, other):
                return None
            if not isinstance(other, ast.Constant):
                other = program.call(numpy_draws.met_by_item, other, copy.deepcopy(draw.size), load(MADE_UP))
            item = ast.Compare(item, [relation], [other])
        case _ if isinstance(array, ast.Compare) or not draw.is_whole:
            return None
    count = program.call(numpy_draws.length_of if is_built_in else numpy_draws.count_of, draw.size)
    rounds = ast.comprehension(store(MADE_UP), program.call(range, count), [], 0)
    result = program.call(reduce, ast.GeneratorExp(program.call(of_item, item), [rounds]))
    result = result if is_built_in and of_result is np.bool_ else program.call(of_result, result)
    return ast.BinOp(result, ast.Div(), copy.deepcopy(count)) if name == "mean" else result
