"""Find loops that index a list of cards ever further on, as `for i in range(n): ... hats[i]` does.

Such a loop gets a copy of the list, and lets go of each card that it has passed. If nothing else reads the list
afterwards, ways that have seen the same cards in different orders then merge.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from zermelo.simulations.decks.layout import LOOPS, Layout
from zermelo.simulations.decks.values import boxes_in, holds_down


class Indexed(NamedTuple):
    loop: ast.AST
    mentions: list[ast.expr]  # of the list, inside the loop
    variable: str  # that indexes the list
    lowest: int  # of the numbers that are added to that variable


def indexed_loops(layout: Layout) -> Iterator[Indexed]:
    flow = layout.flow
    for loop in (each for each in layout.nodes() if isinstance(each, LOOPS) and layout.runs_at_once(each)):
        inside = _inside(loop)
        if any(isinstance(each, ast.Lambda | ast.FunctionDef) or not layout.runs_at_once(each) for each in inside):
            continue
        owners = [each.value for each in inside if isinstance(each, ast.Subscript) and each.value in flow.values]
        for name in sorted(
            {each.id for each in owners if isinstance(each, ast.Name) and holds_down(flow.values[each])}
        ):
            mentions = [each for each in inside if isinstance(each, ast.Name) and each.id == name]
            offsets = [_offset(layout, each) for each in mentions if layout.called(layout.parents[each]) is not len]
            if None in offsets or len(indices := {each[0] for each in offsets if each}) != 1:
                continue
            (index,), lowest = indices, min(each[1] for each in offsets if each)
            is_list = all(x in flow.values and {*flow.values[x]} == {*boxes_in(flow.values[x])} for x in mentions)
            is_shared = any(isinstance(each, ast.Nonlocal) for each in ast.walk(layout.source_of(loop).tree))
            if is_list and not is_shared and _only_rises(layout, loop, index) and layout.stays(mentions[0], [loop]):
                yield Indexed(loop, list(mentions), index, lowest)


def _inside(loop: ast.AST) -> list[ast.AST]:
    """The syntax that runs in each round of a loop."""
    if isinstance(loop, ast.For | ast.While):
        tops: list[ast.AST] = [*loop.body, loop.target if isinstance(loop, ast.For) else loop.test]
    else:
        first, *others = loop.generators  # type: ignore[attr-defined]
        tops = [x for x in ast.iter_child_nodes(loop) if isinstance(x, ast.expr)] + [first.target, *first.ifs, *others]
    return [each for top in tops for each in ast.walk(top)]


def _offset(layout: Layout, mention: ast.Name) -> tuple[str, int] | None:
    """The `i` and the `1` of `cards[i + 1]`, if that is how a list is mentioned."""
    match layout.parents[mention]:
        case ast.Subscript(owner, ast.Name(index), ast.Load()) if owner is mention:
            return index, 0
        case ast.Subscript(owner, ast.BinOp(ast.Name(index), sign, ast.Constant(int(more))), ast.Load()):
            is_shifted = owner is mention and isinstance(sign, ast.Add | ast.Sub)
            return (index, more if isinstance(sign, ast.Add) else -more) if is_shifted else None
    return None


def _only_rises(layout: Layout, loop: ast.AST, index: str) -> bool:
    stores = [x for x in _inside(loop) if getattr(x, "id", "") == index and not isinstance(x.ctx, ast.Load)]  # type: ignore[attr-defined]
    if isinstance(loop, ast.While):
        is_read_first = any(getattr(each, "id", "") == index for each in ast.walk(loop.test))
        return is_read_first and all(_adds(layout.parents[each]) for each in stores)
    clause = loop if isinstance(loop, ast.For) else loop.generators[0]  # type: ignore[attr-defined]
    if stores != [clause.target] or layout.called(clause.iter) is not range:
        return False
    ends = getattr(clause.iter, "args", [])
    return all(isinstance(each, ast.Constant) for each in ends[2:]) and ast.Starred not in map(type, ends)


def _adds(statement: ast.AST) -> bool:
    match statement:
        case ast.AugAssign(_, ast.Add(), ast.Constant(int())):
            return True
    return False
