"""Turn a simulation's counters into tallies.

A counter is set once, then only added to, and is part of whatever is returned. Each addition is counted as it happens,
and the counter keeps its first value, which the ending counts. So the total is the same, and no point holds it.
"""

import ast
import dataclasses
import inspect
from collections import Counter
from collections.abc import Container, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from zermelo.model.marks import MADE_UP
from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.model.reading.traits import last_name
from zermelo.simulations.callees import drawn
from zermelo.simulations.draw_types import reaches_numpy
from zermelo.simulations.draws import DRAWS
from zermelo.simulations.numpy_draws import GENERATOR_DRAWS
from zermelo.simulations.program import (
    TURN,
    Program,
    Source,
    bound_in,
    is_bound_plainly,
    load,
    mentions,
    own,
    paired,
    parameters_of,
    parents_in,
    replace_nodes,
    store,
    verb,
)
from zermelo.simulations.results import numbered, tally_name
from zermelo.simulations.returns import Reading, may_fall_through
from zermelo.simulations.unchanging import check_number

Parts = list[tuple[str, ast.expr]]  # of a returned value, each with its tally
_TOTAL = MADE_UP + "total"
_PAYOFF = ""  # in place of a tally's name


def count_counters(source: Source, tree: ast.FunctionDef, reading: Reading) -> None:
    """Put verbs in place of the additions to counters, in the syntax of a function whose result ends the game."""
    _return_at_once(tree)
    _add_up_in_a_loop(source, tree)
    returns = [each for each in own(tree) if isinstance(each, ast.Return)]
    if may_fall_through(tree.body) or any(getattr(each, "finalbody", None) for each in ast.walk(tree)):
        return
    results = [parts for each in returns for parts in _parts(source, each.value, reading)]
    for name in () if _may_add_oddly(source.program) else sorted(source.locals):
        nodes, parents = [each for each in own(tree) if getattr(each, "id", "") == name], parents_in(tree)
        if len(nodes) != sum(getattr(each, "id", "") == name for each in ast.walk(tree)):
            continue  # an inner function uses it
        additions = {each: found for each in own(tree) if (found := _addition(each, name))}
        tally, others = _tally_of(name, nodes, additions, results)
        if tally and (start := _start_of(tree, name, others, parents)):
            replace_nodes(tree, _counted(additions, *tally))
            at, is_literal = start
            check = ast.Expr(source.program.call(check_number, load(name)))
            if not is_literal:
                tree.body.insert(at, ast.fix_missing_locations(ast.copy_location(check, tree.body[at])))
    _drop_returned_logs(source, tree, returns)


def _add_up_in_a_loop(source: Source, tree: ast.FunctionDef) -> None:
    """Give a counter to a last `return sum(... for ...)` that looks at cards, so that no point holds its total."""
    match tree.body[-1]:
        case ast.Return(ast.Call(function, [ast.GeneratorExp(item, clauses) as items], [])) as last:
            names = Counter(each.id for each in ast.walk(items) if isinstance(each, ast.Name))
            everywhere = Counter(getattr(each, "id", getattr(each, "arg", "")) for each in ast.walk(tree))
            is_alone = all(names[name] == everywhere[name] for name in bound_in(items))
            if source.value_of(function) is not sum or TURN not in names or not is_alone:
                return
            body: ast.stmt = ast.AugAssign(store(_TOTAL), ast.Add(), item)
            for clause in reversed(clauses):
                for test in reversed(clause.ifs):
                    body = ast.If(test, [body], [])
                body = ast.For(clause.target, clause.iter, [body], [])
            start = ast.Assign([store(_TOTAL)], ast.Constant(0))
            replace_nodes(tree, {last: [start, body, ast.Return(load(_TOTAL))]})
            source.locals.add(_TOTAL)


def count_by_adding(source: Source) -> None:
    """Write each `for n in itertools.count(1)` as a `while` loop that adds to `n`, so that `n` can be a counter."""
    made: dict[ast.AST, Any] = {}
    for loop in own(source.tree):
        match loop:
            case ast.For(ast.Name(name), ast.Call(function, given, keywords)) if source.value_of(function) is count:
                start, *others = [*given, *(each.value for each in keywords)] or [ast.Constant(0)]
                is_plain = not others and all(each.arg == "start" for each in keywords) and bound_in(loop)[name] == 1
                is_local = name in source.locals and not any(isinstance(x, ast.Nonlocal) for x in ast.walk(source.tree))
                if is_plain and is_local and isinstance(start, ast.Constant) and type(start.value) is int:
                    addition = ast.copy_location(ast.AugAssign(store(name), ast.Add(), ast.Constant(1)), loop)
                    loop.body.insert(0, addition)
                    first = ast.Assign([store(name)], ast.Constant(start.value - 1))
                    made[loop] = [first, ast.While(ast.Constant(True), loop.body, [])]
    replace_nodes(source.tree, made)


def count_attributes(root: Source, reading: Reading) -> None:
    """The same for each attribute of an object that is the only one of its class, and that `root` makes."""
    program, endings, tail_calls = root.program, list[tuple[Source, ast.Return]](), list[ast.AST]()
    nodes = [node for each in program.sources.values() for node in ast.walk(each.tree)]
    if program.traits.unforeseen or program.may_read_any_attribute() or program.reach.names & _COPYING:
        return
    if program.effects.doubt or _may_add_oddly(program) or not _find_endings(root, endings, tail_calls, {root}):
        return
    ending_names = (
        {source.tree.name for source, _ in endings} | {last_name(each) for each in tail_calls} | {root.tree.name}
    )
    if any(last_name(each) in ending_names and each not in tail_calls for each in nodes):
        return  # such a function may be called where its result does not end the game
    results = [parts for source, each in endings for parts in _parts(source, each.value, reading)]
    for kind in (each for each in program.reach.classes if _is_made_once(each, root)):
        start = program.source_of(vars(kind).get("__init__"))
        for name in _set_to_numbers(start.tree) if start else ():
            uses = [each for each in nodes if isinstance(each, ast.Attribute) and each.attr == name]
            additions = {each: found for each in nodes if (found := _addition(each, f".{name}"))}
            tally, others = _tally_of(f".{name}", uses, additions, results)
            is_alone = not any(getattr(each, "arg", "") == name and isinstance(each, ast.keyword) for each in nodes)
            is_alone &= not any(key == name for key, _ in program.traits.members)
            is_alone &= not any(name in getattr(each, "__dataclass_fields__", ()) for each in program.reach.classes)
            if tally and len(others) == 1 and is_alone and not _may_add_after_a_read(name, additions, endings):
                counted = _counted(additions, *tally)
                for source in program.sources.values():
                    replace_nodes(source.tree, counted)


_COPYING = {"copy", "deepcopy", "replace", "type", "__class__", "__init__", "__new__"}


def _may_add_after_a_read(name: str, additions: dict[Any, Any], endings: list[tuple[Source, ast.Return]]) -> bool:
    """Whether an addition may be lost, as one in `roll` is by `self.n += self.roll()` or `return self.n, roll()`."""
    later = []
    for source in endings[0][0].program.sources.values():
        later += [(source, additions[each][0]) for each in ast.walk(source.tree) if each in additions]
    for source, ending in endings:
        in_order = list(_in_order(ending))
        first = next(at for at, each in enumerate(in_order) if _is(each, f".{name}"))
        later += [(source, each) for each in in_order[first:] if isinstance(each, ast.Call)]
    return any(_may_reach(source, node, additions, set()) for source, node in later)


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else [ast.iter_child_nodes(node)]
    for child in (each for pair in pairs for each in pair if each):
        yield from _in_order(child)


def _may_reach(source: Source, top: ast.AST, statements: Container[ast.AST], seen: set[Source]) -> bool:
    """Whether running some syntax may come to one of some statements, in any function."""
    program = source.program
    for node in ast.walk(top):
        if node in statements:
            return True
        if not isinstance(node, ast.Call) or source.only_reads(node) or drawn(source, node):
            continue
        called, name = source.value_of(node.func), getattr(node.func, "attr", "")
        helpers = [helper] if (helper := program.source_of(called)) else [*program.methods(name)]
        if helper or (helpers and called is UNSET and not program.traits.may_rebind(name)):
            new = set(helpers) - seen
            seen |= new
            if any(_may_reach(each, each.tree, statements, seen) for each in new):
                return True
            continue
        is_built_in = name in _BUILT_IN_METHODS and name not in program.traits.attribute_names
        is_library = is_built_in or (known.only_reads(called) and not known.is_lazy(called))
        is_verb = last_name(getattr(node.func, "value", node)) == TURN
        if not is_verb and (not is_library or any(each.arg in ("key", None) for each in node.keywords)):
            return True
    return False


_BUILT_IN_METHODS = known.READING_METHODS | known.CHANGING_METHODS | {*DRAWS, *GENERATOR_DRAWS}


def _may_add_oddly(program: Program) -> bool:
    """Whether a sum may not be a tally: NumPy's short numbers wrap or round, and `__radd__` sees the total."""
    if any(name == "__radd__" for name, _ in program.traits.members):
        return True
    held = [link.value for link in program.reach.found.values() if isinstance(link.value, np.ndarray | np.number)]
    nodes = (node for each in program.sources.values() for node in ast.walk(each.tree))
    texts = {each.value for each in nodes if isinstance(each, ast.Constant) and type(each.value) is str}
    is_named = not _SHORT.isdisjoint(program.reach.names | texts) and reaches_numpy(program)
    return is_named or any(each.dtype.name in _SHORT for each in held)


_SHORT = {"int8", "uint8", "int16", "uint16", "byte", "ubyte", "short", "ushort", "i1", "u1", "i2", "u2", "float16"}


def _find_endings(source: Source, endings: list[Any], tail_calls: list[ast.AST], seen: set[Source]) -> bool:
    """Gather the statements that return the game's result. False if the game may end in some other way."""
    program = source.program
    for statement in (each for each in own(source.tree) if isinstance(each, ast.Return)):
        called = statement.value.func if isinstance(statement.value, ast.Call) else None
        methods = program.methods(called.attr) if isinstance(called, ast.Attribute) else {}
        helper = program.source_of(called and source.value_of(called)) or (
            next(iter(methods)) if len(methods) == 1 else None
        )
        if called is None or helper is None:
            endings.append((source, statement))
            continue
        tail_calls.append(called)
        is_sure = helper.tree.name == last_name(called) and not program.traits.may_rebind(helper.tree.name)
        is_sure &= not methods or not _may_be_librarys(last_name(called))
        if not is_sure or helper in seen or not _find_endings(helper, endings, tail_calls, seen | {helper}):
            return False
    return not may_fall_through(source.tree.body) and not source.is_generator


def _may_be_librarys(method: str) -> bool:
    return method in _BUILT_IN_METHODS or hasattr(np.ndarray, method)


def _is_made_once(kind: type, root: Source) -> bool:
    """Whether a class is called in one place, which `root` passes once, and has no other objects."""
    program, parents = root.program, parents_in(root.tree)
    mentions = [x for each in program.sources.values() for x in ast.walk(each.tree) if each.value_of(x) is kind]
    links = [link for _, link in program.reach.links_to[id(kind)]]
    has_others = any(isinstance(link.value, kind) for link in program.reach.found.values())
    makes_others = any(isinstance(each, classmethod) for base in kind.__mro__[:-1] for each in vars(base).values())
    is_only_named = all(link.how in ("global", "enclosed") for link in links) and not kind.__subclasses__()
    if len(mentions) != 1 or has_others or makes_others or not is_only_named:
        return False
    node = mentions[0]
    if not isinstance(call := parents.get(node), ast.Call) or call.func != node:
        return False
    while isinstance(parents[node], ast.Call | ast.Attribute | ast.Assign | ast.Return):
        node = parents[node]
    return parents[node] is root.tree


def _set_to_numbers(constructor: ast.FunctionDef) -> Iterator[str]:
    """The attributes that are given a literal number at the top level of an `__init__`."""
    for statement in (each for each in constructor.body if isinstance(each, ast.Assign)):
        for targets in statement.targets:
            for target in getattr(targets, "elts", [targets]):
                value = paired(statement, targets, target) if isinstance(targets, ast.Tuple) else statement.value
                owner = last_name(target.value) if isinstance(target, ast.Attribute) else ""
                if [owner] == parameters_of(constructor)[:1] and _is_number(value):
                    yield last_name(target)


def _tally_of(name: str, uses: list[Any], additions: dict[Any, Any], results: list[Parts]) -> tuple[Any, list[Any]]:
    """The one tally and sign that every result gives a variable or an ".attribute", if any; and its other uses."""
    places = [[(tally, *found) for tally, part in parts for found in _terms(part, name, 1)] for parts in results]
    seen = {node for each in places for *_, node in each} | {node for each in additions.values() for node in each[2]}
    is_alike = len({tuple(each[:2] for each in found) for found in places}) == 1 and len(places[0]) == 1
    return places[0][0][:2] if additions and is_alike else None, [each for each in uses if each not in seen]


def _counted(additions: dict[Any, Any], tally: str, sign: int) -> dict[ast.AST, Any]:
    """The statement that takes the place of each addition."""
    counted = {}
    for statement, (amount, direction, _) in additions.items():
        amount = ast.BinOp(ast.Constant(0), ast.Add() if sign * direction > 0 else ast.Sub(), amount)
        counted[statement] = ast.Expr(verb("count", ast.Constant(tally), amount) if tally else verb("score", amount))
    return counted


def _is(node: ast.AST, name: str) -> bool:
    """Whether an expression is the variable of this name, or an ".attribute" that is reached by names alone."""
    if isinstance(node, ast.Attribute):
        return name == f".{node.attr}" and all(
            isinstance(each, ast.Attribute | ast.Name | ast.expr_context) for each in ast.walk(node)
        )
    return isinstance(node, ast.Name) and node.id == name


def _return_at_once(tree: ast.FunctionDef) -> None:
    """Turn a last `result = x; return result` into `return x`."""
    match tree.body[-2:]:
        case [ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(returned)) as last] if name == returned:
            tree.body[-2:] = [ast.copy_location(ast.Return(value), last)]


def _parts(source: Source, value: ast.expr | None, reading: Reading) -> Iterator[Parts]:
    """For each way in which a returned expression can go, the tally and the expression of each of its parts."""
    match value:
        case ast.IfExp(_, first, second):
            yield from _parts(source, first, reading)
            yield from _parts(source, second, reading)
        case ast.Tuple(items) if ast.Starred not in map(type, items):
            yield [(reading.names[at] if at < len(reading.names) else numbered(at), x) for at, x in enumerate(items)]
        case ast.Dict(keys, items) if all(isinstance(each, ast.Constant) for each in keys):
            last = {getattr(key, "value", None): item for key, item in zip(keys, items, strict=True)}
            yield [(tally_name(key), item) for key, item in last.items()]
        case ast.Call(function, arguments, keywords) if (fields := _fields_of(source.value_of(function))) is not None:
            given = [*zip(fields, arguments, strict=False), *((each.arg, each.value) for each in keywords)]
            is_plain = ast.Starred not in map(type, arguments) and all(each.arg for each in keywords)
            yield [(tally_name(key), item) for key, item in given if is_plain]
        case _:
            yield [] if value is None else [(_PAYOFF, value)]


def _fields_of(kind: Any) -> list[str] | None:
    """The arguments of a class whose objects are just what they were given, by name."""
    if kind is dict:
        return []
    if isinstance(kind, type) and str(kind.__new__.__module__).startswith("namedtuple_"):
        return list(kind._fields)  # type: ignore[attr-defined]
    if not isinstance(kind, type) or not dataclasses.is_dataclass(kind) or hasattr(kind, "__post_init__"):
        return None
    names = list(inspect.signature(kind).parameters)
    is_plain = kind.__init__.__code__.co_filename == "<string>" and names == [x.name for x in dataclasses.fields(kind)]
    return names if is_plain else None


def _terms(node: ast.expr, name: str, sign: int) -> Iterator[tuple[int, ast.expr]]:
    """Each place where a variable is a term of a sum, with its sign."""
    match node:
        case _ if _is(node, name):
            yield sign, node
        case ast.UnaryOp(ast.USub(), operand):
            yield from _terms(operand, name, -sign)
        case ast.BinOp(left, ast.Add() | ast.Sub() as operation, right):
            yield from _terms(left, name, sign)
            yield from _terms(right, name, sign if isinstance(operation, ast.Add) else -sign)


def _addition(node: ast.AST, name: str) -> tuple[ast.expr, int, list[ast.expr]] | None:
    """If a statement adds to a variable: the amount, its sign, and the statement's own mentions of the variable."""
    match node:
        case ast.AugAssign(target, ast.Add() | ast.Sub() as operation, amount) if _is(target, name):
            return amount, 1 if isinstance(operation, ast.Add) else -1, [target]
        case ast.Assign([target], ast.BinOp(left, ast.Add() | ast.Sub() as operation, right)) if _is(target, name):
            if _is(left, name):
                return right, 1 if isinstance(operation, ast.Add) else -1, [target, left]
            if _is(right, name) and isinstance(operation, ast.Add):
                return left, 1, [target, right]
    return None


def _start_of(
    tree: ast.FunctionDef, name: str, others: list[Any], parents: dict[ast.AST, ast.AST]
) -> tuple[int, bool] | None:
    """If a variable's only other use may give it a number, at the top level and before any addition.

    Gives the index of the first statement that finds the variable set, and whether the number is a literal.
    """
    stores = sum(not isinstance(each.ctx, ast.Load) for each in mentions(name, tree))
    if name in parameters_of(tree):
        return (0, False) if not others and bound_in(tree)[name] == stores + 1 else None
    if len(others) != 1 or not isinstance(others[0].ctx, ast.Store) or bound_in(tree)[name] != stores:
        return None
    holder = parents[others[0]]
    statement = parents[holder] if isinstance(holder, ast.Tuple) else holder
    if not isinstance(statement, ast.Assign) or statement not in tree.body:
        return None
    value = paired(statement, holder, others[0]) if isinstance(holder, ast.Tuple) else statement.value
    at = tree.body.index(statement)
    is_set_late = any(mentions(name, each) for each in tree.body[:at])
    may_be_number = _is_number(value) or isinstance(value, ast.Name | ast.UnaryOp)
    return (at + 1, _is_number(value)) if may_be_number and not is_set_late else None


def _is_number(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _drop_returned_logs(source: Source, tree: ast.FunctionDef, returns: list[ast.Return]) -> None:
    """Stop filling a list that is only returned beside other things, since it makes no tally."""
    parents = parents_in(tree)
    whole = [each.value for each in returns if isinstance(each.value, ast.Tuple | ast.Dict)]
    for name in sorted(filter(partial(is_bound_plainly, tree), source.locals)):
        appends: dict[ast.AST, Any] = {}
        for node in mentions(name, tree):
            parent = parents[node]
            match parent, parents.get(parent), parents.get(parents.get(parent, tree)):
                case ast.Attribute(_, "append"), ast.Call(function, [item]), ast.Expr() as line if function is parent:
                    appends[line] = ast.Pass() if source.only_reads(item) else ast.Expr(item)
                case ast.Assign([target], ast.List()), _, _ if target is node:
                    pass
                case ast.Tuple(ctx=ast.Store()), ast.Assign(), _ if isinstance(
                    paired(parents[parent], parent, node), ast.List
                ):
                    pass
                case _ if parent not in whole:
                    break
        else:
            replace_nodes(tree, appends)
