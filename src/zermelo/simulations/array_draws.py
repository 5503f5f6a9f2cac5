"""Tell the one draw that each item of a NumPy array of independent draws is."""

import ast
import inspect
from typing import NamedTuple

import numpy as np

from zermelo.simulations import numpy_draws
from zermelo.simulations.callees import drawn
from zermelo.simulations.program import Source

# The draws whose items are independent, each with the arguments that it may have besides `size`.
_INDEPENDENT = {
    numpy_draws.randint_sized: {"low", "high"},
    numpy_draws.random_integers_sized: {"low", "high"},
    numpy_draws.integers_sized: {"low", "high", "endpoint"},
    numpy_draws.binomial_sized: {"n", "p"},
    numpy_draws.choice: {"a", "p", "replace"},
    numpy_draws.random_sized: set(),
    numpy_draws.rand_sized: set(),
}


class ArrayDraw(NamedTuple):
    item: ast.Call
    size: ast.expr
    is_whole: bool  # whether each item is surely a whole number


def array_draw(source: Source, draw: ast.AST) -> ArrayDraw | None:
    """For a call that draws such an array, and whose arguments may be worked out again for each item."""
    form = drawn(source, draw) if isinstance(draw, ast.Call) else None
    if not isinstance(draw, ast.Call) or form not in _INDEPENDENT or ast.Starred in map(type, draw.args):
        return None
    try:
        given = inspect.signature(form).bind(None, *draw.args, **{str(x.arg): x.value for x in draw.keywords}).arguments
    except TypeError:
        return None
    del given["t"]
    size = given.pop("size", None)
    size = size[0] if isinstance(size, tuple) and len(size) == 1 else size
    if not isinstance(size, ast.expr) or getattr(size, "value", 0) is None or given.keys() - _INDEPENDENT[form]:
        return None
    if getattr(given.pop("replace", ast.Constant(True)), "value", None) is not True:
        return None
    if not all(is_repeatable(source, each) for each in (size, *given.values())):
        return None
    is_whole = bool(_INDEPENDENT[form])
    if form is numpy_draws.choice:
        listed = [getattr(each, "operand", each) for each in getattr(given["a"], "elts", [given["a"]])]
        is_whole = all(type(getattr(each, "value", None)) is int for each in listed)
    item = ast.Call(draw.func, [], [ast.keyword(name, each) for name, each in given.items()])
    return ArrayDraw(ast.copy_location(item, draw), size, is_whole)  # a person is told of the draw as it was written


def as_held(source: Source, item: ast.Call) -> ast.expr | None:
    """The draw of an item, with the type that it has in the array. None if that is not known."""
    form, given = drawn(source, item), {each.arg: each.value for each in item.keywords}
    if form is numpy_draws.choice:
        is_listed = isinstance(given["a"], ast.List | ast.Tuple) or type(source.value_of(given["a"])) in (list, tuple)
        return item if is_listed else None
    if form in (numpy_draws.randint, numpy_draws.integers):
        integers = source.program.constant(np.random.default_rng(0).integers)
        return ast.copy_location(ast.Call(integers, [*given.values()], []), item)
    return source.program.call(np.int64, item) if given else item


def is_repeatable(source: Source, node: ast.expr) -> bool:
    """Whether an expression gives the same if it is worked out again at once."""
    return all(source.is_stable(x, source.tree) or source.only_reads(x) for x in getattr(node, "elts", [node]))
