"""Write out (inline) each function that the rules hand `t` to. A function that calls itself gets a stack."""

from __future__ import annotations

import ast
import builtins
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.cutting import names
from zermelo.model.points.cutting.builder import Callee, is_fixed
from zermelo.model.points.cutting.expressions import Expressions
from zermelo.model.points.cutting.flow import Block, Flow, Frame, Pop, Push, Unset
from zermelo.model.points.cutting.names import TURN, Function, Renamer, load, own, store
from zermelo.model.points.cutting.rolls import move_rolls
from zermelo.model.reading.effects import Effects
from zermelo.model.reading.telling import Silencer
from zermelo.rules.game import Game
from zermelo.support.notes import is_users

_READ_THE_FRAME = ("locals", "vars", "eval", "exec", "globals", "super", "dir")
_MAX_NESTING = 40


@dataclass(eq=False)
class _Call:
    """One copy of a function that is being written out."""

    node: Function
    function: FunctionType | None
    fixed: dict[str, str]  # for each parameter that stands for `t` or a global, the name that replaces it
    variables: dict[str, str]
    is_last: bool  # whether its caller returns its result at once
    entry: Block
    exit: Block
    result: str
    loops: list[tuple[Block, Block]] = field(default_factory=list)  # where `continue` and `break` lead
    # For each recursive call: the block that makes it, the block after it, and the calls that a tail call leaves.
    returns: list[tuple[Block, Block, list[_Call] | None]] = field(default_factory=list)
    has_stack: bool = False


class Calls(Expressions):
    """Adds calls of the user's functions to `Expressions`. A subclass supplies `statement`."""

    def __init__(self, effects: Effects, filename: str, tells: bool) -> None:
        super().__init__(effects)
        self.filename, self.tells = filename, tells
        self.calls: list[_Call] = []

    def statement(self, node: Any) -> None:
        """Add one statement of the rules to the blocks."""
        raise NotImplementedError

    def whole(self, game: Game, node: Function) -> Flow:
        """Turn the rules of a game, whose syntax is `node`, into blocks."""
        self.line, entry = node.lineno, self.block
        turn, *_ = names.parameters_of(node)
        arguments = {name: self.constant(value, name) for name, value in game.parameters.items()}
        call = self._begin(Callee(node, game.rules), {turn: load(TURN), **arguments}, False)
        self.add(start := Unset([]))
        for name in arguments.keys() & call.variables.keys():
            self.let(call.variables[name], arguments[name])
        if turn not in call.fixed:
            raise CannotMerge(f"the rules give {turn} a new value")
        self._body(call)
        self.add(ast.Return(ast.Constant(None)))
        fields = [call.variables[name] for name in game.fields]
        start.names = [name for name in self.labels if name not in fields]
        found = self.namespace, self.labels, self.indices, self.functions, self.holders.attributes
        return Flow(entry, fields, *found, self.effects)

    def _begin(self, callee: Callee, arguments: dict[str, ast.expr], is_last: bool) -> _Call:
        node = callee.node
        assigned = {*names.bound_in(node), *names.rebound_inside(node)}
        fixed = {
            name: value.id
            for name, value in arguments.items()
            if isinstance(value, ast.Name) and (is_fixed(value) or value.id in self.functions) and name not in assigned
        }
        local = [name for name in (*names.parameters_of(node), *sorted(names.bound_in(node))) if name not in fixed]
        is_ours = callee.function is not None and not is_users(callee.function.__code__.co_filename)
        variables = {name: self.variable("" if is_ours else name) for name in dict.fromkeys(local)}
        return _Call(
            node, callee.function, fixed, variables, is_last, self.new_block(), self.new_block(), self.variable()
        )

    def _body(self, call: _Call) -> None:
        node, function, enclosed = call.node, call.function, _enclosed(call.function)

        def meaning(name: str) -> str:
            if known := call.variables.get(name) or call.fixed.get(name):
                return known
            for scope in (enclosed, function.__globals__, vars(builtins)) if function else ():
                if name in scope:
                    if scope is vars(builtins) and name in _READ_THE_FRAME:
                        raise CannotMerge(f"the rules call {name}()")
                    return self.constant(scope[name], name).id
            return name

        body = list(map(Renamer(meaning).renamed, names.body_of(node)))
        self.holders.look_at((each for statement in body for each in ast.walk(statement)), self.known)
        first, held = next(iter(names.parameters_of(node)), ""), set[str]()
        if (owner := call.variables.get(first)) and first not in names.bound_in(node):
            body, held = self.holders.with_turn(body, owner)
        if not self.tells:
            silencer = Silencer(TURN, self._does_nothing)
            body = list(map(silencer.visit, body))
        inside = [each for statement in body for each in ast.walk(statement)]
        rebound = {name for each in inside if isinstance(each, ast.Nonlocal) for name in each.names}
        if any("@" in name for name in rebound):
            raise CannotMerge("the rules set a variable of a function outside them")
        self.rebound |= rebound
        if function is not None and function.__code__.co_filename != self.filename:
            for each in inside:  # its own lines would be taken for those of the rules' file
                if hasattr(each, "lineno"):
                    each.lineno = self.line
        counts = names.bound_in(node)
        once = {
            new for name, new in call.variables.items() if counts[name] == 1 and name not in names.parameters_of(node)
        }
        for statement in (each for top in body for each in own(top)):
            if (inner := _inner_function(statement)) and inner.name in once - self.rebound:
                self.functions[inner.name] = self._placed(inner)
        self.labels |= dict.fromkeys(move_rolls(body, once - self.rebound), "")
        self.calls.append(call)
        self.enter(call.entry)
        self.add(Unset([call.variables[name] for name in counts if name not in names.parameters_of(node)]))
        for name in sorted(held):
            self.add(ast.Expr(self.call("holds_turn", load(call.variables[first]), ast.Constant(name), load(TURN))))
        if len(self.calls) > 1 and not any(isinstance(each, ast.Return) and each.value for each in inside):
            self._return_last_calls(body, node)
        self.run(body)
        self.calls.pop()

    def _does_nothing(self, node: ast.AST) -> bool:
        """Whether some narration can go. To compare or round a uniform draw is an event, even if it is only told."""
        may_look = any(isinstance(each, ast.Compare | ast.Call | ast.FloorDiv | ast.Mod) for each in ast.walk(node))
        return not (may_look and "uniform" in self.traits.reach.names) and self.effects.only_reads(
            node, self.namespace.get
        )

    def _return_last_calls(self, body: list[Any], node: Function) -> None:
        """Where a function with no result ends by calling itself, make that a tail call, which saves no variables."""
        match body[-1:]:
            case [ast.Expr(ast.Call() as call) as last] if (callee := self.callee(call)) and callee.node is node:
                body[-1] = ast.copy_location(ast.Return(call), last)
            case [ast.If(_, yes, no)]:
                self._return_last_calls(yes, node)
                self._return_last_calls(no, node)

    def written_out(self, callee: Callee, call: ast.Call, is_last: bool) -> ast.expr:
        values = [*callee.given, *call.args, *(keyword.value for keyword in call.keywords)]
        if callee.method:
            values.insert(0, call.func.value)  # type: ignore[attr-defined]
        values = [self.waiting(each, values) for each in self.operands(values)]
        values = [self.kept(each) if isinstance(each, ast.Lambda) else each for each in values]
        count = len(values) - len(call.keywords)
        keywords = {str(keyword.arg): value for keyword, value in zip(call.keywords, values[count:], strict=True)}
        arguments = self._matched(callee, values[:count], keywords)
        if not callee.method:
            return self._enter(callee, arguments, is_last)
        result, yes, no, after = self.variable(), self.new_block(), self.new_block(), self.new_block()
        owner, name = values[0], callee.method
        self.branch(self.call("has_method", owner, ast.Constant(name), self.constant(callee.function)), yes, no)
        self.let(result, self._enter(callee, arguments, is_last))
        self.jump(after, no)
        named = [ast.keyword(*pair) for pair in keywords.items()]
        self.let(result, ast.Call(ast.Attribute(owner, name, ast.Load()), values[1:count], named))
        self.enter(after)
        return load(result)

    def _matched(self, callee: Callee, values: list[ast.expr], keywords: dict[str, ast.expr]) -> dict[str, ast.expr]:
        """The expression for each parameter of `callee`, given a call's arguments."""
        given, function = callee.node.args, callee.function
        positional = [each.arg for each in (*given.posonlyargs, *given.args)]
        by_name = [each.arg for each in given.kwonlyargs]
        defaults: dict[str, Any]
        if function is None:
            defaults = dict(zip(positional[::-1], given.defaults[::-1], strict=False))
            defaults |= {name: value for name, value in zip(by_name, given.kw_defaults, strict=True) if value}
        else:
            defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
            defaults = {
                name: self.constant(each) for name, each in (defaults | (function.__kwdefaults__ or {})).items()
            }
        matched = dict(zip(positional, values, strict=False))
        is_misfit = matched.keys() & keywords or keywords.keys() - {*positional[len(given.posonlyargs) :], *by_name}
        matched = defaults | matched | keywords
        if is_misfit or matched.keys() != {*positional, *by_name} or (values[len(positional) :] and not given.vararg):
            raise CannotMerge(f"the arguments of a call on line {self.line} do not fit")
        return matched | ({given.vararg.arg: ast.Tuple(values[len(positional) :], ast.Load())} if given.vararg else {})

    def _enter(self, callee: Callee, arguments: dict[str, ast.expr], is_last: bool) -> ast.expr:
        line = self.line
        for depth, call in enumerate(self.calls[1:], 1):
            is_same = call.node is callee.node and call.function is callee.function
            if is_same and all(getattr(arguments[name], "id", None) == value for name, value in call.fixed.items()):
                return self._recur(call, arguments, self.calls[depth + 1 :] if is_last else None)
        if len(self.calls) > _MAX_NESTING:
            raise CannotMerge("the helpers of the rules call each other too deeply")
        first = len(self.labels)
        call = self._begin(callee, arguments, is_last)
        self._pass(call, arguments)
        before = self.block
        self._body(call)
        self.let(call.result, ast.Constant(None))
        self.enter(call.exit)
        self.line = line
        self._link_returns(call, before, set(list(self.labels)[first:]) - {call.result} - self.functions.keys())
        return load(call.result)

    def _pass(self, call: _Call, arguments: dict[str, ast.expr]) -> None:
        if passed := [name for name in arguments if name not in call.fixed]:
            targets = ast.Tuple([store(call.variables[name]) for name in passed], ast.Store())
            self.add(ast.Assign([targets], ast.Tuple([arguments[name] for name in passed], ast.Load())))

    def _recur(self, call: _Call, arguments: dict[str, ast.expr], left: list[_Call] | None) -> ast.expr:
        self.enter(calling := self.new_block())
        self._pass(call, arguments)
        self.jump(call.entry, back := self.new_block())
        call.returns.append((calling, back, left))
        return self.kept(load(call.result))

    def _link_returns(self, call: _Call, before: Block, owned: set[str]) -> None:
        """Lead each recursive call back to its caller. A tail call is only a jump; any other call needs a frame."""
        stack = self.variable()
        for number, (calling, back, left) in enumerate(call.returns):
            if left is not None and all(each.is_last and not each.has_stack for each in left):
                continue
            call.has_stack = True
            frame = Frame(stack, number, owned)
            calling.statements.insert(0, Push(frame))
            back.statements.insert(0, Pop(frame))
            top = ast.Subscript(ast.Subscript(load(stack), ast.Constant(-1), ast.Load()), ast.Constant(0), ast.Load())
            is_back = ast.BoolOp(ast.And(), [load(stack), ast.Compare(top, [ast.Eq()], [ast.Constant(number)])])
            self.branch(is_back, back, onward := self.new_block())
            self.block = onward
        if call.has_stack:
            before.statements.append(self._placed(ast.Assign([store(stack)], ast.Tuple([], ast.Load()))))

    def run(self, statements: list[ast.stmt]) -> None:
        """Add statements of the function that is being written out."""
        for statement in statements:
            self.line = statement.lineno
            inner = _inner_function(statement)
            if not isinstance(statement, ast.Nonlocal) and not (inner and inner.name in self.functions):
                self.statement(statement)


def _inner_function(node: ast.AST) -> ast.FunctionDef | None:
    """The function that a statement defines, if defining it again would give the same."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Lambda(arguments) as function):
            made = ast.parse("def f(): pass").body[0]
            made.name, made.args, made.body = name, arguments, names.body_of(function)  # type: ignore[attr-defined]
            node = ast.copy_location(made, node)
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return None
    return node if all(each is None or is_fixed(each) for each in node.args.defaults + node.args.kw_defaults) else None


def _enclosed(function: FunctionType | None) -> dict[str, Any]:
    if function is None:
        return {}
    try:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        return {name: cell.cell_contents for name, cell in cells}
    except ValueError:
        raise CannotMerge(f"{function.__name__} uses a variable that has no value yet") from None
