"""Take out of a simulation what it only writes: output, and the variables and attributes that nothing reads.

A log that grows would otherwise make every game a position of its own. Whatever may draw or change something while
it is being worked out stays, as in `print(deck.pop())`.
"""

import ast
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import UNSET
from zermelo.model.reading.traits import last_name
from zermelo.simulations.program import (
    Program,
    Source,
    bound_in,
    is_bound_plainly,
    paired,
    parameters_of,
    parents_in,
    replace_nodes,
)

Use = tuple[Source, ast.Name | ast.Attribute]


def drop_unread(program: Program) -> None:
    """Change the syntax of all the program's functions, until there is nothing more to take out."""
    while True:
        idle = {each: dict(_idle_statements(each)) for each in program.sources.values()}
        if not any(idle.values()):
            parents = {child: parent for each in idle for child, parent in parents_in(each.tree).items()}
            for uses in _names(program):
                for source, statement, kept in _writes_only(uses, parents):
                    idle[source][statement] = kept
        if not any(idle.values()):
            return
        for source, replacements in idle.items():
            replace_nodes(source.tree, replacements)


def _idle_statements(source: Source) -> Iterator[tuple[ast.AST, Any]]:
    """The statements that only write out, or have nothing left to do, each with what takes its place."""
    tree = source.tree
    loads = [each for each in ast.walk(tree) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(function, arguments, keywords)) if _only_writes_out(source, function, keywords):
                is_idle = all(
                    map(source.only_reads, [*arguments, *(each.value for each in keywords if each.arg != "file")])
                )
            case ast.If(test, yes, no):
                is_idle = _are_empty(yes + no) and source.only_reads(test)
            case ast.For(target, items, body, spent):
                names = {each.id for each in ast.walk(target) if isinstance(each, ast.Name)}
                is_idle = _are_empty(body + spent) and source.only_reads(items) and source.only_reads(target)
                is_idle &= names <= source.locals and not any(each.id in names for each in loads)
            case ast.Global(names):
                is_idle = not bound_in(tree).keys() & names
            case _:
                continue
        if is_idle:
            yield node, ast.Pass()


def _only_writes_out(source: Source, function: ast.expr, keywords: list[ast.keyword]) -> bool:
    program, called = source.program, source.value_of(function)
    if called is UNSET and isinstance(function, ast.Attribute):
        owner = source.value_of(function.value)
        if owner is not UNSET and not known.is_atom(owner) and known.only_writes_out(owner):
            return function.attr in ("debug", "info", "warning", "error", "write", "flush")
        is_only_method = (
            function.attr not in known.METHOD_NAMES | known.CHANGING_METHODS | program.reach.stored_attributes
        )
        members = [member for name, member in program.traits.members if name == function.attr]
        helpers = [program.source_of(each) for each in members]
        is_empty = bool(helpers) and all(each and _are_empty(each.tree.body) for each in helpers)
        return is_only_method and is_empty and source.only_reads(function.value)
    if helper := program.source_of(called):
        return _are_empty(helper.tree.body)
    is_to_screen = all(each.arg != "file" or last_name(each.value) in ("stdout", "stderr") for each in keywords)
    return called is not UNSET and known.only_writes_out(called) and is_to_screen


def _are_empty(statements: list[ast.stmt]) -> bool:
    return all(
        isinstance(each, ast.Pass) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in statements
    )


def _names(program: Program) -> Iterator[list[Use]]:
    """All the uses of each variable, global and attribute that can be reached only by its name."""
    reach, found = program.reach, dict[Any, list[Use]]()
    if program.traits.unforeseen or reach.names & known.NAMING_ANY_GLOBAL:
        return
    hidden: set[Any] = set()
    for source in program.sources.values():
        free = source.function.__code__.co_freevars
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Attribute):
                found.setdefault(f".{node.attr}", []).append((source, node))
            elif isinstance(node, ast.Name) and node.id not in free:
                found.setdefault((source, node.id) if node.id in source.locals else node.id, []).append((source, node))
            elif isinstance(node, ast.Call) and source.value_of(node.func) is SimpleNamespace:
                hidden.update(f".{each.arg}" for each in node.keywords)
            elif isinstance(node, ast.MatchClass):
                hidden.update(f".{name}" for name in node.kwd_attrs)
    globals_ = {key[1] for key in found if isinstance(key, tuple)} & found.keys()  # may be either in an inner scope
    for links in reach.links_to.values():  # an object with two names may be read by the other
        names = {("." if link.how == "attribute" else "") + link.name.rpartition(".")[2] for _, link in links}
        if (
            len(names) > 1
            or any(link.how not in ("global", "attribute") for _, link in links)
            or not known.is_container(links[0][1].value)
        ):
            hidden |= names
    fields = {
        name for kind in reach.classes for name in getattr(kind, "__dataclass_fields__", getattr(kind, "_fields", ()))
    }
    own = {node.attr for uses in found.values() for source, node in uses if _is_set_on_self(source, node)}  # type: ignore[union-attr]
    sees_attributes = program.may_read_any_attribute() or program.traits.defines("__setattr__")
    for key, uses in found.items():
        if isinstance(key, tuple):
            is_known = key[1] not in globals_ and is_bound_plainly(key[0].tree, key[1])
        elif key.startswith("."):
            is_known = key[1:] in own - fields and key[1:] not in found and not sees_attributes
        else:
            is_known = f".{key}" not in found and key not in globals_
        if is_known and key not in hidden:
            yield uses


def _is_set_on_self(source: Source, node: ast.AST) -> bool:
    is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    return is_stored and [getattr(node.value, "id", "")] == parameters_of(source.tree)[:1]  # type: ignore[attr-defined]


def _writes_only(uses: list[Use], parents: dict[ast.AST, ast.AST]) -> list[tuple[Source, ast.AST, Any]]:
    """If all the uses of a name only write to it: each statement to take out, with what takes its place."""
    assigned, changed = list[Any](), list[Any]()
    for source, use in uses:
        place: ast.AST = use
        depth = 0
        while isinstance(parent := parents[place], ast.Subscript) and parent.value is place:
            place, depth = parent, depth + 1
        indices = [each.slice for each in ast.walk(place) if isinstance(each, ast.Subscript)]
        if not all(map(source.only_reads, [*indices, *([use.value] if isinstance(use, ast.Attribute) else [])])):
            return []
        match parent:
            case ast.Assign(targets, value) if place is use and use in targets:
                assigned.append((source, parent, value))
            case ast.Tuple(ctx=ast.Store()) if place is use:
                assigned.append((source, parents[parent], paired(parents[parent], parent, use)))
            case ast.Assign([target], value) | ast.AugAssign(target, _, value) if target is place:
                changed.append((source, parent, [value], depth - isinstance(parent, ast.Assign)))
            case ast.Attribute(_, name) if name in known.ADDING_METHODS and _is_called_alone(parent, parents):
                call: Any = parents[parent]
                if call.keywords or (name in ("extend", "update") and not all(map(source.only_reads, call.args))):
                    return []
                changed.append((source, parents[call], call.args, depth))
            case _:
                return []
    if not changed:
        alone = [each for each in assigned if [*map(type, getattr(each[1], "targets", ()))] in _ONE_TARGET]
        return [(source, statement, _rest(source, [value])) for source, statement, value in alone]
    # What is changed in place must have no other name, and nothing may see an error that the change would raise.
    if uses[0][0].program.effects.doubt or not all(_is_new(source, value) for source, _, value in assigned):
        return []
    deepest = max(depth for *_, depth in changed)  # a change there may be to an object that a shallower one put in
    holds_others = not all(
        _is_new(source, x) for source, _, values, depth in changed if depth < deepest for x in values
    )
    is_shared = any(
        len(getattr(each, "targets", ())) > 1 and not isinstance(v, ast.Constant) for _, each, v in assigned
    )
    if holds_others or is_shared:
        return []
    return [(source, statement, _rest(source, values)) for source, statement, values, _ in changed]


_ONE_TARGET = ([ast.Name], [ast.Attribute])
_PLAIN = (int, float, bool, str, *known.MAKING_CONTAINERS)  # what a `defaultdict` may make its items with


def _is_called_alone(method: ast.Attribute, parents: dict[ast.AST, ast.AST]) -> bool:
    call = parents[method]
    return isinstance(call, ast.Call) and call.func is method and isinstance(parents[call], ast.Expr)


def _is_new(source: Source, value: ast.AST | None) -> bool:
    """Whether a value is made on the spot, and holds nothing that was there before and could change."""
    match value:
        case ast.Call(function, arguments, []):
            is_container = any(source.value_of(function) is each for each in known.MAKING_CONTAINERS)
            return is_container and all(any(source.value_of(each) is x for x in _PLAIN) for each in arguments)
        case ast.BinOp(ast.List() | ast.Constant(str()) as repeated, ast.Mult()):
            return _is_new(source, repeated)
        case ast.BinOp(ast.Constant() | ast.Name(), ast.Mult(), ast.List() as repeated):
            return _is_new(source, repeated)
        case ast.List(items) | ast.Dict(_, items):
            return all(_is_new(source, each) for each in items)
        case ast.ListComp(item) | ast.DictComp(_, item):
            return _is_new(source, item)
    return isinstance(value, ast.Constant | ast.JoinedStr)


def _rest(source: Source, values: list[Any]) -> list[ast.stmt]:
    """Statements that work out those of some values that may draw or change something."""
    kept = [ast.Tuple([each], ast.Load()) if isinstance(each, ast.Starred) else each for each in values]
    return [ast.Expr(each) for each in kept if not source.only_reads(each)] or [ast.Pass()]
