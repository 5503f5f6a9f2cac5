"""Add up an array of draws one draw at a time, so that ways with the same total so far merge.

`rng.integers(1, 7, size=20).sum()` would otherwise list every array, since NumPy could look at its order.
"""

import ast
import copy
import inspect
from typing import Any

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.model.reading import known
from zermelo.simulations import numpy_draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.program import Source, load, parents_in, replace_nodes, store

# The draws whose items are independent, each with the arguments that it may have besides `size`.
_INDEPENDENT = {
    numpy_draws.randint_sized: {"low", "high"},
    numpy_draws.integers_sized: {"low", "high", "endpoint"},
    numpy_draws.binomial_sized: {"n", "p"},
    numpy_draws.choice: {"a", "p"},
    numpy_draws.random_sized: set(),
    numpy_draws.rand_sized: set(),
}
_NAMING_ANY = known.NAMING_ANY_GLOBAL | {"locals", "vars"}


def sum_as_drawn(source: Source) -> None:
    """Rewrite each sum of such an array, or of its comparison with a constant, as the sum of a generator."""
    replacements: dict[ast.AST, Any] = {}
    for call in (each for each in ast.walk(source.tree) if isinstance(each, ast.Call) and not each.keywords):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "sum" and not call.args:
            summed = call.func.value
        elif len(call.args) == 1 and source.value_of(call.func) is np.sum:
            summed = call.args[0]
        else:
            continue
        summed, assignment = _written_out(source, summed)
        if new := _summed(source, summed):
            replacements |= {call: new} | ({assignment: ast.Pass()} if assignment else {})
    replace_nodes(source.tree, replacements)


def _written_out(source: Source, summed: ast.expr) -> tuple[ast.expr, ast.AST | None]:
    """The summed array with its value in place of a variable that the line before sets and nothing else reads."""
    name = summed.left if isinstance(summed, ast.Compare) else summed
    if not isinstance(name, ast.Name) or name.id not in source.locals or source.program.reach.names & _NAMING_ANY:
        return summed, None
    parents, line = parents_in(source.tree), list[ast.AST]([name])
    while isinstance(line[-1], ast.Name | ast.Attribute | ast.Call | ast.Compare | ast.BinOp | ast.Tuple):
        line.append(parents[line[-1]])
    block = getattr(parents[line[-1]], "body", [])
    uses = [each for each in ast.walk(source.tree) if getattr(each, "id", "") == name.id]
    if (
        isinstance(line[-1], ast.Return | ast.Assign | ast.AugAssign | ast.If)
        and line[-1] in block[1:]
        and not uses[2:]
    ):
        match before := block[block.index(line[-1]) - 1]:
            case ast.Assign([ast.Name(name.id)], ast.Call(_, given, named) as value):
                if all(_is_fixed(source, each) for each in [*given, *(each.value for each in named)]):
                    is_compared = isinstance(summed, ast.Compare)
                    return ast.Compare(value, summed.ops, summed.comparators) if is_compared else value, before  # type: ignore[attr-defined]
    return summed, None


def _is_fixed(source: Source, node: ast.expr) -> bool:
    return all(source.is_stable(each, source.tree) for each in getattr(node, "elts", [node]))


def _summed(source: Source, summed: ast.expr) -> ast.expr | None:
    program = source.program
    draw = summed.left if isinstance(summed, ast.Compare) and len(summed.ops) == 1 else summed
    form = drawn(source, draw) if isinstance(draw, ast.Call) else None
    if not isinstance(draw, ast.Call) or form not in _INDEPENDENT or ast.Starred in map(type, draw.args):
        return None
    try:
        given = inspect.signature(form).bind(None, *draw.args, **{str(x.arg): x.value for x in draw.keywords}).arguments
    except TypeError:
        return None
    size, others = given.pop("size", None), [*given.values()][1:] + getattr(summed, "comparators", [])
    size = size[0] if isinstance(size, tuple) and len(size) == 1 else size
    is_whole = summed is not draw or bool(_INDEPENDENT[form])
    if form is numpy_draws.choice:
        listed = [getattr(each, "operand", each) for each in getattr(given.get("a"), "elts", [None])]
        is_whole = all(type(getattr(each, "value", None)) is int for each in listed)
    if not isinstance(size, ast.expr) or given.keys() - {"t"} - _INDEPENDENT[form] or not is_whole:
        return None
    lists = [given.get("a"), given.get("p")] if form is numpy_draws.choice else []
    if not all(_is_fixed(source, x) if x in lists else source.is_stable(x, source.tree) for x in others):
        return None
    item: ast.expr = ast.Call(draw.func, [], [ast.keyword(name, each) for name, each in given.items() if name != "t"])
    ast.copy_location(item, draw)  # so that a person is told of this draw, and not of the sum
    if isinstance(summed, ast.Compare):
        other = summed.comparators[0]
        if not isinstance(other, ast.Constant):
            other = program.call(numpy_draws.met_by_item, other, copy.deepcopy(size), load(MADE_UP))
        item = ast.Compare(item, summed.ops, [other])
    rounds = program.call(range, program.call(numpy_draws.count_of, size))
    items = ast.GeneratorExp(program.call(int, item), [ast.comprehension(store(MADE_UP), rounds, [], 0)])
    return program.call(np.int64, program.call(sum, items))
