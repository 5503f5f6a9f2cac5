"""Read a simulation's `return` statements: the names of its tallies, and whether it may end without one."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from zermelo.simulations.program import Source, own
from zermelo.simulations.results import RESULTS, numbered, tally_name


class Reading(NamedTuple):
    """The last arguments of `results.finish`."""

    names: tuple[str, ...] = ()
    has_results: bool = True


def reading_of(source: Source | None) -> Reading:
    """How to read what a function returns. A part of a tuple is named by its variable if no `return` disagrees."""
    values = list(_returned(source, set())) if source else []
    tuples = [each.elts for each in values if isinstance(each, ast.Tuple)]
    names: list[str] = []
    for at in range(0 if any(ast.Starred in map(type, each) for each in tuples) else max(map(len, tuples), default=0)):
        found = {_name_of(each[at]) for each in tuples if at < len(each)} - {None}
        name = tally_name(found.pop()) if len(found) == 1 else numbered(at)
        names.append(numbered(at) if name in names else name)
    literals = [each.value for each in values if isinstance(each, ast.Constant)]
    return Reading(
        tuple(names), not any(each is None or (type(each) is str and each not in RESULTS) for each in literals)
    )


class Returned(NamedTuple):
    """What a simulation's source says that it returns, for telling its author."""

    variable: str  # the one that every `return` gives, if there is one
    words: dict[str, str]  # by its tally, each text or None that is returned, as it is written


def returned_in(source: Source | None) -> Returned:
    """The names in a function's `return` statements."""
    if source is None:
        return Returned("", {})
    names = {each.value and _name_of(each.value) for each in own(source.tree) if isinstance(each, ast.Return)}
    literals = [each.value for each in _returned(source, set()) if isinstance(each, ast.Constant)]
    words = {tally_name(each): f'"{each}"' for each in literals if type(each) is str}
    return Returned((len(names) == 1 and names.pop()) or "", words | ({"None": "None"} if None in literals else {}))


def may_return_numbers(source: Source) -> bool:
    """Whether each thing that a function returns is a literal number or a sum or product, or comes from a draw."""
    return not may_fall_through(source.tree.body) and all(
        type(each.value) in (int, float)
        if isinstance(each, ast.Constant)
        else isinstance(each, ast.BinOp) and not any(isinstance(part, _NO_NUMBERS) for part in ast.walk(each))
        for each in _returned(source, set())
    )


_NO_NUMBERS = ast.List | ast.Tuple | ast.JoinedStr | ast.BitAnd | ast.BitOr | ast.BitXor


def _name_of(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def _returned(source: Source, seen: set[Any]) -> Iterator[ast.expr]:
    """The expressions that may give a function's result, looked for through its variables and its helpers."""
    if source in seen:
        return
    seen.add(source)
    nodes = list(own(source.tree))
    pending = [each.value or ast.Constant(None) for each in nodes if isinstance(each, ast.Return)]
    for value in pending:  # grows as it goes
        match value:
            case ast.IfExp(_, first, second):
                pending += first, second
            case ast.Name(name) if (source, name) not in seen:
                seen.add((source, name))
                assigned = [
                    each for each in nodes if isinstance(each, ast.Assign) and name in map(_name_of, each.targets)
                ]
                pending += [each.value for each in assigned if getattr(each.value, "value", 0) not in (None, "")]
            case ast.Call(function):
                helper = source.program.source_of(source.value_of(function))
                for each in [helper] if helper else source.program.methods(getattr(function, "attr", "")):
                    yield from _returned(each, seen)
            case _:
                yield value


def may_fall_through(statements: list[ast.stmt]) -> bool:
    """Whether play may come to the end of some statements."""
    match statements[-1:]:
        case [ast.Return() | ast.Raise()]:
            return False
        case [ast.If(_, yes, no)]:
            return may_fall_through(yes) or may_fall_through(no)
        case [ast.While(test, body, spent) | ast.For(_, test, body, spent) as loop]:
            is_true = isinstance(loop, ast.While) and isinstance(test, ast.Constant) and bool(test.value)
            has_no_end = is_true or (
                isinstance(test, ast.Call) and ast.unparse(test.func) in ("count", "itertools.count")
            )
            return any(map(_breaks, body)) or (not has_no_end and may_fall_through(spent))
    return True


def _breaks(node: ast.AST) -> bool:
    inside = node.orelse if isinstance(node, ast.For | ast.While) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Break) or any(map(_breaks, inside))
