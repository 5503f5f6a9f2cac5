"""The user's functions as syntax that may be rewritten, with what is known of the names in it."""

from __future__ import annotations

import ast
import builtins
import copy
import importlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.links import UNSET, cells_of, codes_in, contents, instructions
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.source import Definition
from zermelo.model.reading.traits import Traits

TURN = MADE_UP + "turn"
Scope = ast.FunctionDef | ast.Lambda


class _Traits(Traits):
    """Traits of code that has no turn, and whose use of anything unknown will be modelled or refused."""

    turn_names: set[str] = set()  # noqa: RUF012

    @cached_property
    def unknown(self) -> str:
        """Why the syntax does not show each use of a variable, or each class that there is; or an empty text."""
        for _, node in self._nodes:
            if isinstance(node, ast.ClassDef):
                return f"line {node.lineno}: a class is made in play"
            is_vars = isinstance(node, ast.Name) and node.id == "vars" and isinstance(node.ctx, ast.Load)
            if is_vars and not getattr(self._parents[id(node)], "args", None):
                return f"line {vars(node)['lineno']}: vars may read any variable"
        return ""

    @cached_property
    def _libraries(self) -> set[str]:
        """Without Python's generator, whose draws become exact."""
        return {name for name in super()._libraries if not name.startswith(("random.", "_random."))}


class Program:
    """All of the user's code in a `Reach`. `constants` are the values that the translation has given names to."""

    def __init__(self, reach: Reach) -> None:
        self.reach, self.traits = reach, _Traits(reach)
        self.effects = Effects(self.traits)
        self.constants: dict[str, Any] = {}
        steps = (step for each in reach.functions for code in codes_in(each.__code__) for step in instructions(code))
        self.set_globals = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL")}
        nodes = (node for tree in self.traits.definitions.values() for node in ast.walk(tree))
        self.set_cells = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
        self.sources = {each: Source(self, each, tree) for each, tree in self.traits.definitions.items()}

    def constant(self, value: Any, label: str = "") -> ast.Name:
        """A name by which any translated code can refer to a value."""
        name = next((name for name, each in self.constants.items() if each is value), None)
        label = label or getattr(value, "__name__", "")
        name = name or f"{MADE_UP}{label if label.isidentifier() else ''}_{len(self.constants)}"
        self.constants[name] = value
        return load(name)

    def call(self, function: Any, *arguments: ast.expr) -> ast.Call:
        """The syntax of a call of a known function."""
        return ast.Call(self.constant(function), list(arguments), [])

    def may_read_any_attribute(self) -> bool:
        """Whether an attribute may be read with no mention of it, as by `getattr`, a `case` or `"{0.x}".format`."""
        for node in (node for each in self.sources.values() for node in ast.walk(each.tree)):
            match node:
                case ast.MatchClass(patterns=[_, *_]):
                    return True
                case ast.Attribute(text, "format" | "format_map" | "vformat"):
                    if not isinstance(text, ast.Constant) or re.search(r"{[^{}:]*\.", str(text.value)):
                        return True
        return bool(self.reach.names & known.NAMING_ANY_ATTRIBUTE)

    def source_of(self, function: Any) -> Source | None:
        return self.sources.get(function) if isinstance(function, FunctionType) else None

    def methods(self, name: str) -> dict[Source, list[type]]:
        """Each plain method of this name, with the classes whose objects have it."""
        found: dict[Source, list[type]] = {}
        for kind in self.reach.classes:
            member = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
            if source := self.source_of(member):
                found.setdefault(source, []).append(kind)
        return found


class Source:
    """One function, with a copy of its syntax that has no annotation, decorator or default, and no import."""

    def __init__(self, program: Program, function: FunctionType, definition: Definition) -> None:
        self.program, self.function = program, function
        written = copy.deepcopy(definition)
        body = [ast.Return(written.body)] if isinstance(written, ast.Lambda) else written.body
        name = function.__code__.co_name.strip("<>").replace("lambda", "lambda_")
        self.tree = function_of(name, written.args, body, written)
        self.tree.args.defaults, self.tree.args.kw_defaults = [], [None] * len(written.args.kwonlyargs)
        _Plain(self).visit(self.tree)
        ast.fix_missing_locations(self.tree)
        self.locals = set(bound_in(self.tree)) - declared_outside(self.tree)
        self.as_written = ast.dump(self.tree)

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own(self.tree))

    def value_of(self, node: ast.AST) -> Any:
        """What a name from outside the function, or a member of a module, class or generator, is. Else `UNSET`."""
        program = self.program
        if isinstance(node, ast.Attribute):
            owner = self.value_of(node.value)
            is_fixed = isinstance(owner, ModuleType | type) or (owner is not UNSET and known.is_random(owner))
            may_be_set = node.attr in program.reach.stored_attributes | program.set_globals
            if not is_fixed or (may_be_set and (isinstance(owner, type) or self._is_own_module(owner))):
                return UNSET
            return getattr(owner, node.attr, UNSET)
        if not isinstance(node, ast.Name) or node.id in self.locals:
            return UNSET
        if node.id in program.constants:
            return program.constants[node.id]
        if cell := cells_of(self.function).get(node.id):
            return UNSET if node.id in program.set_cells else contents(cell)
        if node.id in program.set_globals:
            return UNSET
        return self.function.__globals__.get(node.id, vars(builtins).get(node.id, UNSET))

    def name_of(self, function: Any) -> ast.Name:
        """A name for a function. A built-in one keeps its own if it can, since the readers of rules know that name."""
        name = load(getattr(function, "__name__", ""))
        return (
            name if name.id in vars(builtins) and self.value_of(name) is function else self.program.constant(function)
        )

    def _is_own_module(self, owner: Any) -> bool:
        return isinstance(owner, ModuleType) and self.program.reach.reader.is_own(owner)

    def only_reads(self, node: ast.AST) -> bool:
        """Whether working out an expression surely draws nothing and changes nothing."""

        def lookup(name: str) -> Any:
            return None if (value := self.value_of(load(name))) is UNSET else value

        return self.program.effects.only_reads(node, lookup)

    def is_stable(self, node: ast.AST, tree: ast.FunctionDef) -> bool:
        """Whether an expression is a sum or product of literals, globals and parameters that `tree` never sets.

        A parameter is then the same object throughout, but it may be one that changes.
        """
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
                return self.is_stable(left, tree) and self.is_stable(right, tree)
            case ast.UnaryOp(ast.USub(), operand):
                return self.is_stable(operand, tree)
            case ast.Name(name) if name in parameters_of(tree):
                return bound_in(tree)[name] == 1
        return self.is_constant(node)

    def is_constant(self, node: ast.AST) -> bool:
        """Whether an expression is a literal, or names a number or the like that nothing sets."""
        value = self.value_of(node)
        return isinstance(node, ast.Constant) or (value is not UNSET and known.is_atom(value))


class _Plain(ast.NodeTransformer):
    """Makes a function's syntax mean the same outside its class, and puts constants in place of what it imports."""

    def __init__(self, source: Source) -> None:
        self.program, self.function = source.program, source.function
        *outer, _ = self.function.__code__.co_qualname.split(".")
        classes = [
            name for name, after in zip(outer, [*outer[1:], ""], strict=False) if "<locals>" not in (name, after)
        ]
        self.private = "_" + classes[-1].lstrip("_") if classes else ""
        self.fields: list[ast.stmt] = []  # of inner classes, whose annotations mean something
        self.first = parameters_of(source.tree)[:1]
        counts, imported = bound_in(source.tree), [each for each in ast.walk(source.tree) if isinstance(each, _IMPORTS)]
        pairs = [pair for node in imported for pair in self._imported(node)]
        self.imported = {name: value for name, value in pairs if counts[name] == 1}
        for name in declared_outside(source.tree):
            self.imported.pop(name, None)

    def _imported(self, node: ast.Import | ast.ImportFrom) -> list[tuple[str, Any]]:
        """The names that an import binds, with their values; none if it fails, as it then will in play."""
        found = []
        try:
            for alias in node.names:
                if isinstance(node, ast.ImportFrom):
                    module = __import__(node.module or "", self.function.__globals__, {}, [alias.name], node.level)
                    found.append((alias.asname or alias.name, getattr(module, alias.name)))
                elif alias.asname:
                    found.append((alias.asname, importlib.import_module(alias.name)))
                else:
                    found.append((alias.name.partition(".")[0], __import__(alias.name)))
        except (ImportError, AttributeError):
            return []
        return found

    def visit(self, node: Any) -> Any:
        match node:
            case ast.Import() | ast.ImportFrom() if pairs := self._imported(node):
                kept = [(name, value) for name, value in pairs if name not in self.imported]
                made: list[ast.stmt] = [ast.Assign([store(name)], self.program.constant(value)) for name, value in kept]
                return [ast.copy_location(each, node) for each in made or [ast.Pass()]]
            case ast.Name(name) if name in self.imported:
                return ast.copy_location(self.program.constant(self.imported[name], name), node)
            case ast.ClassDef(body=body):
                self.fields += body
            case ast.AnnAssign(target, _, value) if node not in self.fields:
                return self.visit(ast.copy_location(ast.Assign([target], value) if value else ast.Pass(), node))
            case ast.Call(ast.Name("super"), []) if self.first and "__class__" in self.function.__code__.co_freevars:
                return ast.copy_location(self.program.call(super, load("__class__"), load(self.first[0])), node)
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
        for field in ("id", "attr", "arg"):
            name = "" if isinstance(node, ast.keyword) else getattr(node, field, "")
            if self.private and name and name.startswith("__") and not name.endswith("__"):
                setattr(node, field, self.private + name)
        return self.generic_visit(node)


_IMPORTS = ast.Import | ast.ImportFrom


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def verb(name: str, *arguments: ast.expr, turn: str = TURN) -> ast.Call:
    """The syntax of a call of one of the turn's verbs."""
    return ast.Call(ast.Attribute(load(turn), name, ast.Load()), list(arguments), [])


def arguments_of(positional: Iterable[str], by_name: Iterable[str] = ()) -> ast.arguments:
    """The syntax of a signature with no defaults."""
    named = [ast.arg(each) for each in by_name]
    return ast.arguments([], [ast.arg(each) for each in positional], None, named, [None] * len(named), None, [])


def function_of(name: str, arguments: ast.arguments, body: list[Any], at: ast.AST) -> ast.FunctionDef:
    """The syntax of a `def`, on the lines of `at`."""
    node: Any = ast.parse("def f(): pass").body[0]
    node.name, node.args, node.body = name, arguments, body
    return ast.fix_missing_locations(ast.copy_location(node, at))


def parameters_of(function: Scope) -> list[str]:
    given = function.args
    listed = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    return [each.arg for each in listed if each]


def own(function: ast.AST) -> Iterator[ast.AST]:
    """The syntax inside a function, without the bodies of inner functions and classes."""
    pending = list(ast.iter_child_nodes(function))
    for node in pending:  # grows as it goes
        yield node
        if not isinstance(node, Scope | ast.ClassDef | ast.AsyncFunctionDef):
            pending += ast.iter_child_nodes(node)


def bound_in(function: ast.AST) -> Counter[str]:
    """How many places bind each name, in a function and in all the scopes inside it."""
    names: Counter[str] = Counter()
    for node in list(ast.walk(function))[1:]:
        if isinstance(node, ast.Name):
            names[node.id] += not isinstance(node.ctx, ast.Load)
        elif isinstance(node, ast.arg):
            names[node.arg] += 1
        elif isinstance(node, ast.alias):
            names[(node.asname or node.name).partition(".")[0]] += 1
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            names[name] += 1
    return +names


def mentions(name: str, top: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(top) if isinstance(each, ast.Name) and each.id == name]


def is_bound_plainly(function: ast.AST, name: str) -> bool:
    """Whether a name is bound, and only by its mentions: not as a parameter, nor by a `def`, a `case` or the like."""
    return sum(not isinstance(each.ctx, ast.Load) for each in mentions(name, function)) == bound_in(function)[name] > 0


def declared_outside(function: ast.FunctionDef) -> set[str]:
    """The names that a function declares `global` or `nonlocal`, and that an inner one declares `global`."""
    enclosed = {name for each in own(function) if isinstance(each, ast.Nonlocal) for name in each.names}
    return enclosed | {name for each in ast.walk(function) if isinstance(each, ast.Global) for name in each.names}


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def replace_nodes(tree: ast.AST, replacements: dict[ast.AST, Any]) -> None:
    """Put a node, or a list of statements, in place of each of some nodes. They take the lines of what they replace."""

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            self.generic_visit(node)
            if (new := replacements.get(node)) is None:
                return node
            return (
                [ast.copy_location(each, node) for each in new] if type(new) is list else ast.copy_location(new, node)
            )

    ast.fix_missing_locations(Replacer().visit(tree))


def paired(statement: ast.AST, targets: ast.Tuple, target: Any) -> ast.expr | None:
    """The value that `a, b = x, y` gives to one of its targets."""
    match statement:
        case ast.Assign([only], ast.Tuple(values)) if only is targets and len(values) == len(targets.elts):
            return None if ast.Starred in map(type, [*values, *targets.elts]) else values[targets.elts.index(target)]
    return None
