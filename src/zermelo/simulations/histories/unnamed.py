"""Put other ways of making a history into the form that can be shortened: a list or a string in a variable."""

import ast
from itertools import groupby, pairwise

from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.simulations import numpy_draws
from zermelo.simulations.array_draws import array_draw, as_held
from zermelo.simulations.histories.helpers import is_made_by_helper, is_of_history
from zermelo.simulations.histories.trimming import TOTALLING
from zermelo.simulations.program import Source, load, own, replace_nodes, store
from zermelo.simulations.variables import Variable

_PASSES = zip, enumerate, pairwise, groupby


def may_hide_history(source: Source, call: ast.Call) -> bool:
    """Whether a call is one that this module or `helpers.py` may change."""
    is_joining = isinstance(call.func, ast.Attribute) and call.func.attr == "join"
    return is_joining or _is_totalled(source, call) or bool(array_draw(source, call)) or is_of_history(source, call)


def _is_totalled(source: Source, call: ast.AST | None) -> bool:
    """Whether a library's function takes a total of a new list. The built-in ones need no list as they are."""
    called = source.value_of(call.func) if isinstance(call, ast.Call) and call.args else None
    is_total = any(called is each for kind in TOTALLING.values() for each in kind) and not known.only_reads(called)
    return is_total and isinstance(vars(call)["args"][0], ast.ListComp | ast.Call)


def name_histories(source: Source) -> set[str]:
    """Give a variable to each history that is the first thing which its statement works out. Gives the variables."""
    any_variable, names = Variable(source, "history"), set[str]()
    for line in list(own(source.tree)):
        node = line.iter if isinstance(line, ast.For) else line.test if isinstance(line, ast.If) else None
        node = _first_part(source, line.value) if isinstance(line, ast.Assign) else node
        node = line.value if isinstance(line, ast.Return) else node
        while node is not None:
            found = any_variable.items_of(node)
            is_made = found and (found[-1] or _is_totalled(source, any_variable.parents.get(node)))
            if is_made or is_made_by_helper(source, node) or (isinstance(line, ast.For) and array_draw(source, node)):
                names.add(name := any_variable.fresh("unnamed"))
                replace_nodes(source.tree, {node: load(name), line: [ast.Assign([store(name)], node), line]})
                break
            node = _first_part(source, node)
    return names


def _first_part(source: Source, node: ast.expr) -> ast.expr | None:
    """The part of an expression that is always worked out, with nothing before it that could change."""
    match node:
        case (
            ast.Compare(ast.Constant(), _, [first, *_]) | ast.Compare(first) | ast.BinOp(first) | ast.UnaryOp(_, first)
        ):
            return first
        case ast.BoolOp(_, [first, *_]) | ast.IfExp(first):
            return first
        case ast.Call(function, [first, *_]) if source.value_of(function) is not UNSET:
            return first
        case ast.Call(ast.Attribute(first)):
            return first
    return None


def arrays_as_lists(source: Source) -> set[str]:
    """Make a list of each array of independent draws that is only gone through or indexed. Gives the variables."""
    names = set()
    for line in own(source.tree):
        match line:
            case ast.Assign([ast.Name(name)], value) if draw := array_draw(source, value):
                items = Variable(source, name)
                if isinstance(draw.size, ast.Tuple | ast.List) or len(items.stores) != 1 or name not in source.locals:
                    continue
                if all(_is_as_of_a_list(items, x) for x in items.loads) and (item := as_held(source, draw.item)):
                    count, each = source.program.call(numpy_draws.length_of, draw.size), items.fresh("round")
                    line.value = items.expression("[item for each in range(count)]", item=item, each=each, count=count)
                    names.add(name)
    ast.fix_missing_locations(source.tree)
    return names


def _is_as_of_a_list(items: Variable, use: ast.AST) -> bool:
    match parent := items.parents[use]:
        case ast.Subscript(owner, ast.Slice(), ast.Load()) if owner is use:
            return not isinstance(items.parents[parent], ast.Subscript) and _is_as_of_a_list(items, parent)
        case ast.Subscript(owner, index, ast.Load()) if owner is use:
            parts = [each for each in ast.walk(index) if isinstance(each, ast.expr)]
            return all(_is_whole(items, each) for each in parts)
        case ast.For(_, gone_through) | ast.comprehension(_, gone_through):
            return gone_through is use
    return items.calls(parent, len, *_PASSES)


def _is_whole(items: Variable, node: ast.expr) -> bool:
    """Whether a part of an index is a literal whole number, an operation, or a variable that only ranges set."""
    if not isinstance(node, ast.Name):
        return isinstance(node, ast.BinOp | ast.UnaryOp) or type(getattr(node, "value", None)) is int
    counter = Variable(items.source, node.id)
    loops = [getattr(counter.parents[each], "iter", None) for each in counter.stores]
    return counter.is_bound_plainly and all(items.calls(each, range) for each in loops)
