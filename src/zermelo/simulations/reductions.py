"""Add up an array of draws one draw at a time, so that ways with the same total so far merge.

`rng.integers(1, 7, size=20).sum()` would otherwise list every array, since NumPy could look at its order.
"""

import ast
import inspect
from typing import Any

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.simulations import numpy_draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.program import Source, replace_nodes, store

# The draws whose items are independent, each with the arguments that it may have besides `size`.
_INDEPENDENT = {
    numpy_draws.randint_sized: {"low", "high"},
    numpy_draws.integers_sized: {"low", "high", "endpoint"},
    numpy_draws.binomial_sized: {"n", "p"},
    numpy_draws.random_sized: set(),
    numpy_draws.rand_sized: set(),
}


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
        if new := _summed(source, summed):
            replacements[call] = new
    replace_nodes(source.tree, replacements)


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
    if not isinstance(size, ast.expr) or given.keys() - {"t"} - _INDEPENDENT[form] or not is_whole:
        return None
    if not all(source.is_stable(each, source.tree) for each in others):
        return None
    item: ast.expr = ast.Call(draw.func, [], [ast.keyword(name, each) for name, each in given.items() if name != "t"])
    ast.copy_location(item, draw)  # so that a person is told of this draw, and not of the sum
    if isinstance(summed, ast.Compare):
        item = ast.Compare(item, summed.ops, summed.comparators)
    rounds = program.call(range, program.call(numpy_draws.count_of, size))
    items = ast.GeneratorExp(program.call(int, item), [ast.comprehension(store(MADE_UP), rounds, [], 0)])
    return program.call(np.int64, program.call(sum, items))
