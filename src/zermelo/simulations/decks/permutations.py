"""Let NumPy's `permutation` lay cards face down, where the array that it gives is only used as a list would be."""

import ast
import copy
import random
from collections import Counter
from typing import Any

import numpy as np

from zermelo.errors import Unsupported
from zermelo.model.reading.links import UNSET
from zermelo.simulations.program import Source, bound_in, is_bound_plainly, mentions, parents_in
from zermelo.simulations.stand_ins import Generator, member_of
from zermelo.simulations.variables import whole_number

_GOING_THROUGH = (len, list, tuple, set, Counter, sorted, sum, min, max, any, all)


def items_to_permute(generator: Any, given: Any) -> list[Any]:
    if type(generator) is not Generator or generator is Generator.PYTHON:
        raise Unsupported("Only the permutation of NumPy or of one of its generators is modelled.")
    return list(np.array(given) if np.ndim(given) else np.arange(given))


def permutations_in(source: Source) -> dict[ast.AST, ast.AST]:
    """A sample of all the items, to put in place of each such permutation."""
    program, parents, found = source.program, parents_in(source.tree), dict[ast.AST, ast.AST]()

    def is_listlike(array: ast.AST) -> bool:
        match user := parents[array]:
            case ast.For(_, items) | ast.comprehension(_, items):
                return items is array
            case ast.Call(function, arguments) if any(source.value_of(function) is x for x in (zip, enumerate)):
                return array in arguments
            case ast.Call(function, [only]):
                return only is array and any(source.value_of(function) is each for each in _GOING_THROUGH)
            case ast.Subscript(owner, index, ast.Load()) if owner is array:
                return is_listlike(user) if isinstance(index, ast.Slice) else is_whole(index)
            case ast.Assign([ast.Name(name) as target]) if name in source.locals and bound_in(source.tree)[name] == 1:
                return all(is_listlike(each) for each in mentions(name, source.tree) if each is not target)
        return False

    def is_whole(index: ast.expr) -> bool:
        match index:
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return is_whole(left) and is_whole(right)
            case ast.Name(name) if is_bound_plainly(source.tree, name):
                stores = [each for each in mentions(name, source.tree) if not isinstance(each.ctx, ast.Load)]
                return name in source.locals and all(counts(parents[each]) for each in stores)
        return whole_number(index) is not None

    def counts(setting: ast.AST) -> bool:
        match setting:
            case ast.For(_, ast.Call(function)) | ast.comprehension(_, ast.Call(function)):
                return source.value_of(function) is range
            case ast.Assign(_, value) | ast.AugAssign(_, ast.Add() | ast.Sub(), value):
                return whole_number(value) is not None
        return False

    for node in ast.walk(source.tree):
        match node:
            case ast.Call(function, [given], []) if not isinstance(given, ast.Starred) and source.only_reads(given):
                if (generator := _generator_of(source, function)) and is_listlike(node):
                    items = program.call(items_to_permute, generator, given)
                    found[node] = program.call(random.sample, items, program.call(len, copy.deepcopy(items)))
    return found


def _generator_of(source: Source, function: ast.expr) -> ast.expr | None:
    """The syntax of the generator, if a function may be its `permutation`, and is not the user's."""
    if member := member_of(source.value_of(function)):
        return source.program.constant(member[0], "generator") if member[1] == "permutation" else None
    match function:
        case ast.Attribute(owner, "permutation") if source.value_of(function) is UNSET and source.only_reads(owner):
            return None if "permutation" in source.program.traits.attribute_names else owner
    return None
