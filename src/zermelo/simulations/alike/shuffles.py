"""Draw the items of a shuffled list only as they are taken, as from a bingo cage, so that they are labels."""

import ast
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.simulations import draws, numpy_draws
from zermelo.simulations.alike.liveness import names_in
from zermelo.simulations.program import load, parents_in, store

Known = Callable[[ast.AST], Any]


def taken_one(t: Any, pool: list[Any]) -> Any:
    return draws.taken(t, pool, 1)[0]


LISTING = taken_one, draws.shuffle, numpy_draws.shuffle, numpy_draws.permutation


def shuffles_in(tree: ast.FunctionDef, known: Known, constant: Callable[[Any], ast.expr]) -> dict[ast.AST, Any]:
    """What to put in place of each shuffle of a new list that is then only popped or looped over, and of its uses."""
    found, parents = dict[ast.AST, Any](), parents_in(tree)
    statements = [each for each in ast.walk(tree) if isinstance(each, ast.stmt)]
    for block in (getattr(each, part, []) for each in statements for part in ("body", "orelse")):
        for at, lines in enumerate(pairwise(block), 2):
            match lines:
                case ast.Assign([ast.Name() as made], value), ast.Expr(
                    ast.Call(function, [turn, ast.Name(name) as given], [])
                ):
                    if name != made.id or known(function) is not draws.shuffle or not _is_new_list(value, known):
                        continue
                    uses = [each for each in names_in(tree) if each.id == made.id and each not in (made, given)]
                    changes = [_as_drawn(x, parents, block * (len(uses) == 1), turn, known, constant) for x in uses]
                    if set(names_in(*block[at:])).issuperset(uses) and None not in changes:
                        found |= {lines[1]: ast.Pass()} | {x: y for each in changes for x, y in (each or {}).items()}
    return found


def _is_new_list(node: ast.expr, known: Known) -> bool:
    match node:
        case ast.BinOp(left, ast.Mult(), ast.Constant() | ast.Name()):
            return _is_new_list(left, known)
        case ast.Call(function):
            return known(function) is list
    return isinstance(node, ast.List | ast.ListComp)


def _as_drawn(
    use: ast.Name,
    parents: dict[ast.AST, ast.AST],
    loops: list[ast.stmt],
    turn: ast.expr,
    known: Known,
    constant: Callable[[Any], ast.expr],
) -> dict[ast.AST, Any] | None:
    """The changes for one use of the list, unless it reads the order. Only one of the `loops` may use the list up."""

    def call(function: Any, *arguments: ast.expr) -> ast.expr:
        return ast.Call(constant(function), [*arguments], [])

    def drawing(loop: ast.For, target: ast.expr) -> dict[ast.AST, Any]:
        first = ast.Assign([target], call(taken_one, turn, load(use.id)))
        rounds = call(range, call(len, load(use.id)))
        return {use: rounds, target: store(MADE_UP + "round"), loop.body[0]: [first, loop.body[0]]}

    match (parent := parents[use]), parents[parent]:
        case ast.Attribute(_, "pop"), ast.Call(function, [] | [ast.Constant(0)], []) as popping if function is parent:
            return {popping: call(taken_one, turn, load(use.id))}
        case ast.Call(function, [_], []), _ if known(function) is len:
            return {}
        case ast.While() | ast.If() | ast.UnaryOp(ast.Not()), _:
            return {}
        case ast.For(target, items) as loop, _ if items is use and loop in loops:
            return drawing(loop, target)
        case ast.Call(function, [first, *_]), ast.For(ast.Tuple([_, target])) as loop:
            return drawing(loop, target) if known(function) is enumerate and first is use and loop in loops else None
    return None
