"""The base of the pass that turns rules into blocks: it makes variables and jumps, and finds what a call refers to."""

from __future__ import annotations

import ast
import inspect
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.model.obstacles import CannotCompile, CannotMerge
from zermelo.model.points.cutting.flow import Block
from zermelo.model.points.cutting.holders import Holders
from zermelo.model.points.cutting.names import TURN, Function, bound_in, is_variable, load, own, parameters_of, store
from zermelo.model.reading import known
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.source import definition_of
from zermelo.model.reading.traits import last_name

EVENT_VERBS: tuple[str, ...] = ("flip", "flips", "roll", "dice", "chance", "deal", "uniform", "choose", "simultaneous")
EVENT_VERBS += ("_showing", "_turn_up")  # for one face of a pool, and one card of a shuffle
UNKNOWN: Any = object()
_MAX_BLOCKS = 5_000


@dataclass(eq=False)
class Callee:
    """A function that can be written out (inlined) where it is called."""

    node: Function
    function: Any = None  # None for an inner function, whose free names are renamed already
    given: list[ast.expr] = field(default_factory=list)  # arguments that come before the call's own
    method: str | None = None  # the method's name, if only a check at run time can tell that this function is called


class Builder:
    """Builds blocks of statements, adding to the current `block`."""

    def __init__(self, effects: Effects) -> None:
        self.effects, self.traits = effects, effects.traits
        self.classes = self.traits.reach.classes  # the user's classes, whose methods may take `t`
        self.holders = Holders(self.traits)
        self.namespace: dict[str, Any] = {}
        self.labels: dict[str, str] = {}
        self.indices: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef] = {}
        self.rebound: set[str] = set()  # the variables that an inner function may set
        self.line = self._blocks = 0
        self.block = self.new_block()

    def new_block(self) -> Block:
        """A block that nothing leads to yet."""
        self._blocks += 1
        if self._blocks > _MAX_BLOCKS:
            raise CannotMerge("the rules, with their helpers written out, are too long")
        return Block(self.line)

    def variable(self, label: str = "") -> str:
        """The name of a new variable. `label` is its name in the rules, if it has one."""
        label = "" if label.startswith(MADE_UP) else label
        name = f"{label}#{len(self.labels)}"
        self.labels[name] = label
        return name

    def constant(self, value: Any, label: str = "") -> ast.Name:
        """A name, in the generated code, for a value that is the same throughout the game."""
        name = next((name for name, known in self.namespace.items() if known is value), None)
        name = name or f"{label}@{len(self.namespace)}"
        self.namespace[name] = value
        return load(name)

    def call(self, function: Any, *arguments: ast.expr) -> ast.expr:
        """The syntax of a call of `function`, which may be given as the name of a function in helpers.py."""
        known = load(f"{function}@") if isinstance(function, str) else self.constant(function, function.__name__)
        return ast.Call(known, list(arguments), [])

    def add(self, statement: Any) -> None:
        """Append a statement to the current block."""
        self.block.statements.append(self._placed(statement) if isinstance(statement, ast.AST) else statement)

    def let(self, name: str, value: ast.expr) -> None:
        """Append the assignment `name = value` to the current block."""
        self.add(ast.Assign([store(name)], value))

    def kept(self, value: ast.expr) -> ast.expr:
        """Evaluate an expression here, into a variable if need be, and return syntax that reads the result later."""
        if is_fixed(value):
            return value
        self.let(name := self.variable(), value)
        return load(name)

    def jump(self, target: Block, then: Block | None = None) -> None:
        """End the current block with a jump to `target`. Go on writing in `then`, or else in an unreachable block."""
        self.block.onward = [target]
        self.block = then or self.new_block()

    def enter(self, block: Block) -> None:
        """Jump to `block`, and go on writing there."""
        self.jump(block, block)

    def branch(self, test: ast.expr, yes: Block, no: Block) -> None:
        """End the block with a test, and go on writing in `yes`."""
        if isinstance(test, ast.Constant):
            self.block.onward = [yes if test.value else no]
        else:
            self.block.test, self.block.onward = self._placed(test), [yes, no]
        self.block = yes

    def _placed(self, node: Any) -> Any:
        each: Any
        for each in ast.walk(node):
            if "lineno" in each._attributes:
                line = getattr(each, "lineno", self.line)
                each.lineno, each.end_lineno, each.col_offset, each.end_col_offset = line, line, 0, 0
        return node

    def known(self, node: ast.expr) -> Any:
        """The value of a global, or of an attribute of a module or a class; else UNKNOWN."""
        if isinstance(node, ast.Attribute) and isinstance(owner := self.known(node.value), ModuleType | type):
            return getattr(owner, node.attr, UNKNOWN)
        return self.namespace.get(node.id, UNKNOWN) if isinstance(node, ast.Name) else UNKNOWN

    def draws(self, node: ast.AST) -> bool:
        """Whether some syntax holds a chance or a choice, or a call that may, at which the rules can be cut."""
        calls = (each for each in own(node) if isinstance(each, ast.Call))
        return any(verb_of(each) or is_faces(each) or self.callee(each) for each in calls)

    def callee(self, call: ast.Call) -> Callee | None:
        """The function that a call runs, if that function gets or already has `t` and the text tells which it is."""
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if any(isinstance(each, ast.Starred) for each in arguments) or any(not each.arg for each in call.keywords):
            return None
        is_handed = any(map(is_turn, arguments))
        if isinstance(call.func, ast.Name) and call.func.id in self.functions:
            inner = self.functions[call.func.id]
            return Callee(inner) if _is_ordinary(inner) and (is_handed or self._has_turn(inner, [])) else None
        if is_turn(getattr(call.func, "value", call)):
            return None
        if not is_handed and getattr(call.func, "attr", None) not in self.holders.methods:
            return None
        function: Any
        function, given, method = self.known(call.func), [], None
        if function is UNKNOWN and isinstance(call.func, ast.Attribute):
            if self.traits.may_rebind(call.func.attr):
                return None
            found = {vars(each).get(call.func.attr) for each in self.classes if call.func.attr in vars(each)}
            function, method = found.pop() if len(found) == 1 else None, call.func.attr
        elif isinstance(function, partial) and not function.keywords:
            given, function = [self.constant(each) for each in function.args], function.func
        if not inspect.isfunction(function) or hasattr(function, "has_no_events"):
            return None
        try:
            node = definition_of(function)
        except CannotCompile:
            return None
        return Callee(node, function, list(given), method) if _is_ordinary(node) else None

    def _has_turn(self, function: ast.FunctionDef, callers: list[ast.FunctionDef]) -> bool:
        names = {each.id for each in ast.walk(function) if isinstance(each, ast.Name)}
        inner = [self.functions[name] for name in names & self.functions.keys()]
        return TURN in names or any(self._has_turn(each, [*callers, function]) for each in inner if each not in callers)


def _is_ordinary(function: Function) -> bool:
    """Whether a function can be written out where it is called. Any other function stays a call."""
    inside = [node for child in ast.iter_child_nodes(function) for node in own(child)]
    guarded = [each for node in inside if isinstance(node, ast.Try | ast.TryStar | ast.With) for each in own(node)]
    return not (
        function.args.kwarg
        or _may_leave_a_closure(function)
        or any(isinstance(node, ast.Yield | ast.YieldFrom) for node in inside)
        or any(isinstance(node, ast.Return | ast.Break | ast.Continue) for node in guarded)
    )


def _may_leave_a_closure(function: Function) -> bool:
    """Whether a closure may keep a function's variables past its end. Once written out, its calls share variables."""
    variables = {*parameters_of(function), *bound_in(function)}
    nodes = list(ast.walk(function))[1:]
    used: list[ast.AST] = []  # the expressions that are surely done with before the function ends
    for node in nodes:
        match node:
            case ast.Call(called, arguments, keywords):
                used += [called, *(each.value for each in keywords if each.arg == "key")]
                used += arguments if last_name(called) in known.USING_UP else ()
            case ast.For(iter=items) | ast.Starred(items) | ast.Assign([ast.Tuple() | ast.List()], items):
                used.append(items)
            case ast.comprehension(iter=items):
                used.append(items)
    names = [each for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
    named = {id(each.value): each.targets[0] for each in nodes if isinstance(each, ast.Assign) and not each.targets[1:]}
    for node in (each for each in nodes if isinstance(each, Function | ast.GeneratorExp)):
        name = getattr(node, "name", None) or getattr(named.get(id(node)), "id", None)
        places = [node] if name is None else [each for each in names if each.id == name]
        encloses = any(isinstance(each, ast.Name) and each.id in variables for each in ast.walk(node))
        if encloses and not all(each in used for each in places):
            return True
    return False


def is_turn(node: ast.AST) -> bool:
    """Whether an expression is `t`."""
    return isinstance(node, ast.Name) and node.id == TURN


def is_fixed(node: ast.AST) -> bool:
    """Whether an expression is a literal, a global, a parameter or `t`."""
    return isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and not is_variable(node.id))


def is_faces(call: ast.Call) -> bool:
    """Whether a call is `t.faces` or `t._faces`, whose events happen as a loop goes through it."""
    return isinstance(call.func, ast.Attribute) and is_turn(call.func.value) and call.func.attr in ("faces", "_faces")


def verb_of(call: ast.Call) -> str | None:
    """The name of the method of `t`, such as "roll", if a call is a chance or a choice."""
    function = call.func
    if isinstance(function, ast.Attribute) and is_turn(function.value) and function.attr in EVENT_VERBS:
        return function.attr
    return None
