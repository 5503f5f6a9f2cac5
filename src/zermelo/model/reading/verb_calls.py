"""Find in the rules' source the calls of verbs, the methods of the turn `t`, even those that play never comes to.

The turn is followed from the first argument of the rules, through other names and into the helpers that it is handed
to. So neither a comment nor a method of another object that shares a verb's name counts.
"""

import ast
import dis
import inspect
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from zermelo.model.obstacles import CannotCompile
from zermelo.model.reading.source import Definition, bindings, definition_of
from zermelo.rules.game import Game
from zermelo.rules.impartial import Impartial

_UNKNOWN: Any = object()
_SCOPES = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Turns = dict[str, str | None]  # by a variable's name: the verb that it holds, or None if it holds the turn itself


class VerbCall(NamedTuple):
    """A verb, its first argument if that is a constant, and the names of its keyword arguments."""

    verb: str
    first: Any = None
    keywords: tuple[str | None, ...] = ()
    arguments: float = math.inf  # how many are passed by position, at most


def mentions_tally(game: Game, name: str) -> bool:
    """Whether the rules count this tally somewhere."""
    return any(verb == "count" and first == name for verb, first, *_ in verb_calls(game))


def mentions_only_payoffs(game: Game) -> bool:
    """Whether the rules' source has payoffs and no results, which play that never ends or scores would not show."""
    verbs = {call.verb for call in verb_calls(game)}
    return bool(verbs & {"end", "score"}) and not verbs & {"win", "lose", "draw"}


def verb_calls(game: Game) -> list[VerbCall]:
    """Every call of a verb in the rules and their helpers."""
    if isinstance(game, Impartial):
        return []
    tracer = _Tracer(game.parameters)
    tracer.enter(game.rules, [0])
    return tracer.calls


def is_plain_choice(node: ast.AST) -> bool:
    """Whether a node may be a call of `t.choose` or `t.simultaneous` that has no `seeing=`."""
    if not isinstance(node, ast.Call):
        return False
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    return name in ("choose", "simultaneous") and all(each.arg != "seeing" for each in node.keywords)


def syntax_of(function: FunctionType) -> Definition | None:
    """A function's syntax tree, if its source can be found."""
    try:
        return definition_of(function)
    except CannotCompile:
        return None


def constant_of(node: ast.AST, names: Mapping[str, Any]) -> Any:
    """What a literal, a name from outside the function, or an attribute of a module or a class stands for."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Attribute) and isinstance(owner := constant_of(node.value, names), ModuleType | type):
        return getattr(owner, node.attr, _UNKNOWN)
    return names.get(node.id, _UNKNOWN) if isinstance(node, ast.Name) else _UNKNOWN


class _Tracer:
    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = parameters
        self.calls: list[VerbCall] = []
        self._arguments: dict[ast.AST, float] = {}  # how many each verb that is called is given
        self._entered: set[Any] = set()

    def enter(self, callee: Any, places: list[int | str]) -> None:
        """Follow the turn into a function, or each function of a table. `places` says which arguments are the turn."""
        if isinstance(callee, dict | list | tuple):
            for each in callee.values() if isinstance(callee, dict) else callee:
                if callable(each):
                    self.enter(each, places)
        elif isinstance(callee, partial):
            self.enter(callee.func, [at + len(callee.args) if isinstance(at, int) else at for at in places])
        elif callable(callee) and isinstance(function := inspect.unwrap(callee), FunctionType):
            code = function.__code__
            if (tree := syntax_of(function)) is not None:
                self._define(tree, places, {}, _surroundings(function) | dict(self.parameters))
            else:
                self.calls += _from_bytecode(code, _named(code.co_varnames[: code.co_argcount], places))

    def _define(self, tree: Definition, places: list[int | str], outer: Turns, names: dict[str, Any]) -> None:
        positional = [each.arg for each in (*tree.args.posonlyargs, *tree.args.args)]
        own = {*positional, *(each.arg for each in tree.args.kwonlyargs), *bindings(tree)}
        turns = {name: verb for name, verb in outer.items() if name not in own}
        turns |= dict.fromkeys(_named(positional, places))
        if turns and (key := (tree, *turns)) not in self._entered:
            self._entered.add(key)
            names = names | {each.name: each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)}
            for statement in tree.body if isinstance(tree.body, list) else [tree.body]:
                self._visit(statement, turns, names)

    def _visit(self, node: ast.AST, turns: Turns, names: dict[str, Any]) -> None:
        if isinstance(node, Definition):
            return self._define(node, [], turns, names)
        if isinstance(node, _SCOPES):
            own = {each.id for loop in node.generators for each in ast.walk(loop.target) if isinstance(each, ast.Name)}
            turns = {name: verb for name, verb in turns.items() if name not in own}
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            if _is_turn(node.value, turns) or _verb(node.value, turns):
                turns[target.id] = _verb(node.value, turns)
            elif target.id not in names:
                names[target.id] = _callees(node.value, names) or constant_of(node.value, names)
        if isinstance(node, ast.Call):
            self._call(node, turns, names)
        elif isinstance(node, ast.Attribute) and (verb := _verb(node, turns)) and verb != "count":
            # With no call of its own, as in `(t.win if lucky else t.lose)()`, a verb may get any arguments.
            self.calls.append(VerbCall(verb, arguments=self._arguments.get(node, math.inf)))
        for child in ast.iter_child_nodes(node):
            self._visit(child, turns, names)

    def _call(self, node: ast.Call, turns: Turns, names: dict[str, Any]) -> None:
        if verb := _verb(node.func, turns):
            given = [*node.args[:1], *(each.value for each in node.keywords if each.arg == "name")]
            keywords = tuple(each.arg for each in node.keywords)
            firsts = [each for argument in given for each in _alternatives(argument)]
            count = math.inf if any(isinstance(each, ast.Starred) for each in node.args) else len(node.args)
            self._arguments[node.func] = count
            self.calls += [VerbCall(verb, constant_of(each, names), keywords, count) for each in firsts]
            return
        places: list[int | str] = [at for at, each in enumerate(node.args) if _is_turn(each, turns)]
        places += [each.arg for each in node.keywords if each.arg and _is_turn(each.value, turns)]
        for callee in _callees(node.func, names) if places else ():
            if isinstance(callee, Definition):
                self._define(callee, places, turns, names)
            else:
                self.enter(callee, places)


def _is_turn(node: ast.AST, turns: Turns) -> bool:
    return isinstance(node, ast.Name) and turns.get(node.id, "") is None


def _verb(node: ast.AST, turns: Turns) -> str | None:
    if isinstance(node, ast.Attribute) and _is_turn(node.value, turns):
        return node.attr
    return turns.get(node.id) if isinstance(node, ast.Name) else None


def _alternatives(node: ast.expr) -> list[ast.expr]:
    return [*_alternatives(node.body), *_alternatives(node.orelse)] if isinstance(node, ast.IfExp) else [node]


def _callees(node: ast.AST, names: dict[str, Any]) -> list[Any]:
    """The functions, and tables of them, that an expression may pick from."""
    found = [each if isinstance(each, ast.Lambda) else constant_of(each, names) for each in ast.walk(node)]
    found = [inner for each in found for inner in (each if isinstance(each, list) else [each])]
    return [each for each in found if callable(each) or isinstance(each, Definition | dict | tuple)]


def _named(positional: Sequence[str], places: list[int | str]) -> list[str]:
    return [
        at if isinstance(at, str) else positional[at] for at in places if isinstance(at, str) or at < len(positional)
    ]


def _surroundings(function: FunctionType) -> dict[str, Any]:
    names = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it is not set yet
            names[name] = cell.cell_contents
    return names


def _from_bytecode(code: CodeType, turns: list[str]) -> Iterator[VerbCall]:
    """The verbs that are read straight from the variables `turns`, for a function whose source is not found."""
    for load, read in pairwise(dis.get_instructions(code)):
        last = load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval
        is_variable = "LOAD_FAST" in load.opname or load.opname == "LOAD_DEREF"
        if is_variable and last in turns and read.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            yield VerbCall(read.argval)
