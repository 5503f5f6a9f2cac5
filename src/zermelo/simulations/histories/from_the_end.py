"""Count an index from the end of a list that gains one item in each round, as `xs[i]` in `xs.append(xs[i] + step)`."""

import ast

from zermelo.simulations.program import Source, bound_in, mentions
from zermelo.simulations.variables import Variable, whole_number


def index_from_the_end(source: Source, name: str) -> None:
    """Rewrite the indices in the first loop that uses a list, if the list's length is known in each round."""
    items = Variable(source, name)
    for start in () if source.program.effects.doubt else map(items.parents.get, items.stores):
        match start:
            case ast.Assign([ast.Name()], ast.List(first)) if ast.Starred not in map(type, first):
                loop = next((each for each in items.statements_after(start) if mentions(name, each)), None)
                if isinstance(loop, ast.For) and items.calls(loop.iter, range):
                    _rewrite(items, loop, len(first))


def _rewrite(items: Variable, loop: ast.For, length: int) -> None:
    bounds, counter = getattr(loop.iter, "args", []), getattr(loop.target, "id", "")
    first = 0 if len(bounds) == 1 else whole_number(bounds[0]) if len(bounds) == 2 else None
    can_skip = any(isinstance(each, ast.Continue) for each in ast.walk(loop))
    if first is None or can_skip or counter not in items.source.locals or bound_in(loop)[counter] != 1:
        return
    reads: dict[ast.Subscript, int] = {}
    if mentions(items.name, loop.iter) or _added(items, loop.body, 0, reads) != 1:
        return
    for read, added in reads.items():
        offset = _offset(read.slice, counter)
        if offset is not None and 0 <= first + offset < length + added:
            read.slice = ast.UnaryOp(ast.USub(), ast.Constant(length + added - first - offset))
    ast.fix_missing_locations(loop)


def _added(items: Variable, block: list[ast.stmt], added: int, reads: dict[ast.Subscript, int]) -> int | None:
    """How many items a round has added after a block, if that is sure. `reads` gets the number before each read."""
    for statement in block:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(items.name), "append"), [item], [])):
                if isinstance(item, ast.Starred) or not _only_indexes(items, item, added, reads):
                    return None
                added += 1
            case ast.If(test, one, other) if _only_indexes(items, test, added, reads):
                first, second = (_added(items, each, added, reads) for each in (one, other))
                if first is None or first != second:
                    return None
                added = first
            case _ if not _only_indexes(items, statement, added, reads):
                return None
    return added


def _only_indexes(items: Variable, node: ast.AST, added: int, reads: dict[ast.Subscript, int]) -> bool:
    for use in mentions(items.name, node):
        read = items.parents[use]
        if not isinstance(read, ast.Subscript) or read.value is not use or not isinstance(read.ctx, ast.Load):
            return False
        reads[read] = added
    return True


def _offset(index: ast.expr, counter: str) -> int | None:
    match index:
        case ast.BinOp(ast.Name(name), ast.Add() | ast.Sub() as sign, more) if name == counter:
            number = whole_number(more)
            return number and (number if isinstance(sign, ast.Add) else -number)
    return 0 if getattr(index, "id", "") == counter else None
