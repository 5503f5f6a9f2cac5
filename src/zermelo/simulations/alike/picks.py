"""The usual ways to pick the best item, such as the commonest face, written as one call of `first_best`.

Among tied items the first is picked, and which is first may depend on the labels or on an order that is not kept. That
cannot matter if the tied items are alike, given all that the rules still hold. So each pick is checked as it is played.
"""

import ast
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from zermelo.errors import NotAlike
from zermelo.model.marks import MADE_UP
from zermelo.simulations.alike import packing
from zermelo.simulations.alike.liveness import read_in
from zermelo.simulations.alike.plans import Plan
from zermelo.simulations.program import load, parameters_of, parents_in, store

Pair = tuple[Any, Any]  # an item and its score
Known = Callable[[ast.AST], Any]
_ITEM, _SCORE = MADE_UP + "candidate", MADE_UP + "score"


def first_best(best: Any, pairs: list[Pair]) -> Pair:
    """`best` is `max` or `min`."""
    return best(pairs, key=itemgetter(1))


def checked_best(best: Any, pairs: list[Pair], plan: Plan, held: tuple[Any, ...]) -> Pair:
    """The same, unless another of the tied pairs would play otherwise. The plan begins with the shape of a pair."""
    picked = first_best(best, pairs)
    if others := {each for each in pairs if each[1] == picked[1]} - {picked}:
        packed = packing.pack(plan, (picked, *held))
        if any(packing.pack(plan, (each, *held)) != packed for each in others):
            raise NotAlike("Labels were counted in place of being listed, but a tie between them matters.")
    return picked


def picks_in(tree: ast.FunctionDef, known: Known, constant: Callable[[Any], ast.expr]) -> dict[ast.AST, ast.expr]:
    """What to put in place of each pick in a function. `constant` gives the syntax for a value."""
    found, parents = dict[ast.AST, ast.expr](), parents_in(tree)

    def call(best: Any, items: ast.expr, item: str = _ITEM, score: ast.expr | None = None) -> ast.expr:
        """Without a `score`, the items are pairs already."""
        target = store(item) if score else ast.Tuple([store(item), store(_SCORE)], ast.Store())
        pairs = ast.ListComp(
            ast.Tuple([load(item), score or load(_SCORE)], ast.Load()), [ast.comprehension(target, items, [], 0)]
        )
        return ast.Call(constant(first_best), [constant(best), pairs], [])

    for node in ast.walk(tree):
        match node:
            case ast.Subscript(
                ast.Call(ast.Attribute(counts, "most_common"), [] | [ast.Constant(1)], []), ast.Constant(0)
            ) if _is_item_read(parents[node], tree):
                found[node] = call(max, ast.Call(ast.Attribute(counts, "items", ast.Load()), [], []))
            case ast.Call(ast.Attribute(ast.Name(name) as row, "index"), [ast.Call(best, [ast.Name(same)], [])], []):
                if name == same and (known(best) is max or known(best) is min):
                    numbered = ast.Call(constant(enumerate), [row], [])
                    found[node] = _first_part(call(known(best), numbered))
            case ast.Call(best, [_, *_] as given, [ast.keyword("key", key)]) if ast.Starred not in map(type, given):
                if (known(best) is max or known(best) is min) and (scoring := _scoring(key)):
                    items = ast.List(given, ast.Load()) if given[1:] else given[0]
                    found[node] = _first_part(call(known(best), items, *scoring))
    return {old: new for old, new in found.items() if ast.NamedExpr not in map(type, ast.walk(old))}


def _first_part(pair: ast.expr) -> ast.expr:
    return ast.Subscript(pair, ast.Constant(0), ast.Load())


def _scoring(key: ast.expr) -> tuple[str, ast.expr] | None:
    """A name for an item, and the expression for its score."""
    match key:
        case ast.Lambda(ast.arguments(args=[ast.arg(name)], defaults=[]), score) if parameters_of(key) == [name]:
            return name, score
        case ast.Attribute(ast.Name() as owner, "__getitem__"):
            return _ITEM, ast.Subscript(owner, load(_ITEM), ast.Load())
        case ast.Attribute(ast.Name(), "count" | "get"):
            return _ITEM, ast.Call(key, [load(_ITEM)], [])
    return None


def _is_item_read(user: ast.AST, tree: ast.FunctionDef) -> bool:
    """Whether the syntax around a pair may read its item, and not only its score."""
    match user:
        case ast.Subscript(_, ast.Constant(1)):
            return False
        case ast.Assign([ast.Tuple([ast.Name(item), _])]):
            return item in read_in(tree)
    return True
