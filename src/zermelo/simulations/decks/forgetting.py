"""Find loops that work through a list of cards by index, as `for i in range(n): ... hats[i]` does.

Such a loop gets a copy of the list, and lets go of each card that no later round will ask for. If nothing else reads
the list afterwards, ways that have seen the same cards in different orders then merge.
"""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.simulations.decks.layout import LOOPS, Layout
from zermelo.simulations.decks.values import boxes_in, holds_down
from zermelo.simulations.program import load


class Indexed(NamedTuple):
    loop: ast.AST
    mentions: list[ast.Name]  # of the list, inside the loop
    items: list[ast.Subscript]  # of the list, inside the loop
    variable: str  # that the loop counts with
    places: list[ast.expr]  # the indices and slices that a round asks for; for a `while` loop, later rounds too
    numbers: list[str]  # the variables in those, which must hold whole numbers
    is_asked_once: bool  # in each round of a loop over a range


def indexed_loops(layout: Layout) -> Iterator[Indexed]:
    flow = layout.flow
    for loop in (each for each in layout.nodes() if isinstance(each, LOOPS) and layout.runs_at_once(each)):
        inside = _inside(loop)
        if any(isinstance(each, ast.Lambda | ast.FunctionDef) or not layout.runs_at_once(each) for each in inside):
            continue
        if any(isinstance(each, ast.Global | ast.Nonlocal) for each in ast.walk(layout.source_of(loop).tree)):
            continue
        owners = [each.value for each in inside if isinstance(each, ast.Subscript) and each.value in flow.values]
        for name in sorted({x.id for x in owners if isinstance(x, ast.Name) and holds_down(flow.values[x])}):
            mentions = [each for each in inside if isinstance(each, ast.Name) and each.id == name]
            items: list[Any] = [x for x in map(layout.parents.get, mentions) if layout.called(x) is not len]
            is_list = all(x in flow.values and {*flow.values[x]} == {*boxes_in(flow.values[x])} for x in mentions)
            is_indexed = all(isinstance(x, ast.Subscript) and type(x.ctx) is ast.Load for x in items)
            if is_list and is_indexed and layout.stays(mentions[0], [loop]):
                find = _in_while_loop if isinstance(loop, ast.While) else _in_range_loop
                yield from find(layout, Indexed(loop, mentions, items, "", [], [], False))


def _in_while_loop(layout: Layout, found: Indexed) -> Iterator[Indexed]:
    """Take a loop whose indices are one variable that only rises, plus or minus constants."""
    offsets, loop = [_offset(each.slice) for each in found.items], found.loop
    if None in offsets or len(indices := {each[0] for each in offsets if each}) != 1:
        return
    (index,), lowest = indices, min(each[1] for each in offsets if each)
    is_read_first = any(getattr(each, "id", "") == index for each in ast.walk(loop.test))  # type: ignore[attr-defined]
    changes = [layout.parents[each] for each in _stores(loop) if each.id == index]
    if is_read_first and changes and all(map(_adds, changes)):
        call = layout.flow.program.call
        start = call(max, ast.Constant(0), ast.BinOp(load(index), ast.Add(), ast.Constant(lowest)))
        yield found._replace(variable=index, places=[call(slice, start, ast.Constant(None))], numbers=[index])


def _in_range_loop(layout: Layout, found: Indexed) -> Iterator[Indexed]:
    """Take a loop over a range whose indices can be worked out ahead, for every round."""
    loop: Any = found.loop
    clause = loop if isinstance(loop, ast.For) else loop.generators[0]
    if not isinstance(clause.target, ast.Name) or layout.called(clause.iter) is not range:
        return
    changed = {each.id for each in _stores(loop) if each is not clause.target}
    fixed, numbers = (layout.surely_set(loop) | {clause.target.id}) - changed, set[str]()

    def is_arithmetic(node: ast.expr | None) -> bool:
        match node:
            case None | ast.Constant(int()):
                return True
            case ast.Name(name):
                numbers.add(name)
                return name in fixed or (name not in changed and type(layout.source_of(node).value_of(node)) is int)
            case ast.UnaryOp(ast.USub(), operand):
                return is_arithmetic(operand)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
                return is_arithmetic(left) and is_arithmetic(right)
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod(), ast.Constant(int(divisor))):
                return divisor != 0 and is_arithmetic(left)
            case ast.Slice(lower, upper, step):
                return all(map(is_arithmetic, (lower, upper, step)))
        return layout.called(node) is len and any(layout.parents[each] is node for each in found.mentions)

    if all(is_arithmetic(each.slice) for each in found.items) and clause.target.id in numbers:
        item = found.items[0]
        nearest = next(each for each in layout.above(item) if isinstance(each, LOOPS) and item in _inside(each))
        yield found._replace(
            variable=clause.target.id,
            places=[_as_value(layout, copy.deepcopy(each.slice)) for each in found.items],
            numbers=sorted(numbers),
            is_asked_once=len(found.items) == 1 and nearest is loop and len(getattr(loop, "generators", "1")) == 1,
        )


def _as_value(layout: Layout, index: ast.expr) -> ast.expr:
    if not isinstance(index, ast.Slice):
        return index
    return layout.flow.program.call(slice, *(x or ast.Constant(None) for x in (index.lower, index.upper, index.step)))


def _inside(loop: ast.AST) -> list[ast.AST]:
    """The syntax that runs in each round of a loop."""
    if isinstance(loop, ast.For | ast.While):
        tops: list[ast.AST] = [*loop.body, loop.target if isinstance(loop, ast.For) else loop.test]
    else:
        first, *others = loop.generators  # type: ignore[attr-defined]
        tops = [x for x in ast.iter_child_nodes(loop) if isinstance(x, ast.expr)] + [first.target, *first.ifs, *others]
    return [each for top in tops for each in ast.walk(top)]


def _stores(loop: ast.AST) -> list[ast.Name]:
    return [each for each in _inside(loop) if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)]


def _offset(index: ast.expr) -> tuple[str, int] | None:
    """The `i` and the `1` of `cards[i + 1]`."""
    match index:
        case ast.Name(name):
            return name, 0
        case ast.BinOp(ast.Name(name), ast.Add() | ast.Sub() as sign, ast.Constant(int(more))):
            return name, more if isinstance(sign, ast.Add) else -more
    return None


def _adds(statement: ast.AST) -> bool:
    match statement:
        case ast.AugAssign(_, ast.Add(), ast.Constant(int())):
            return True
    return False
