"""Write the rules as one function in which each draw, and each loop that draws, is a statement of its own.

Helpers that are handed the turn are written out where they are called. So at such a statement all that the rules hold
is in their variables. Syntax that cannot be taken apart stays as it is, and its draws are then listed in full.
"""

import ast
import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.model.reading.links import UNSET
from zermelo.simulations import draws, results
from zermelo.simulations.alike import picks, shuffles
from zermelo.simulations.alike.liveness import Comprehension, Liveness, names_in, read_in, stored_in
from zermelo.simulations.program import (
    Source,
    bound_in,
    declared_outside,
    load,
    parameters_of,
    parents_in,
    replace_nodes,
    store,
)

EVENT_VERBS = ("flip", "flips", "roll", "dice", "chance", "deal", "uniform", "choose")
_STATEMENTS = (
    *(ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.Assert, ast.Delete, ast.Pass),
    *(ast.If, ast.While, ast.For, ast.Break, ast.Continue, ast.FunctionDef, ast.Nonlocal),
)
_LISTING = ("list", "tuple", "set", "frozenset", "sorted", "Counter")  # these read all of a generator at once
_MOST_WRITTEN_OUT = 200


def foreign_syntax(tree: ast.FunctionDef) -> ast.AST | None:
    """The first statement, such as `try`, that is not followed here."""
    found = (each for each in ast.walk(tree) if isinstance(each, ast.stmt | ast.Yield | ast.YieldFrom | ast.Await))
    return next((each for each in found if not isinstance(each, _STATEMENTS)), None)


def bound_arguments(source: Source, given: list[Any], named: dict[str, Any]) -> dict[str, Any] | None:
    """A call's arguments by the function's parameters, less the defaults. None unless they plainly fit."""
    signature, function = source.tree.args, source.function
    places = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    found = dict(zip(places, given, strict=False))
    allowed = {each.arg for each in (*signature.args, *signature.kwonlyargs)} - found.keys()
    if signature.vararg or signature.kwarg or len(given) > len(places) or not named.keys() <= allowed:
        return None
    is_whole = set(parameters_of(source.tree)) <= {*found, *named, *defaults_of(source)}
    return found | named if is_whole and not hasattr(function, "__wrapped__") else None


def defaults_of(source: Source) -> dict[str, Any]:
    places = [each.arg for each in (*source.tree.args.posonlyargs, *source.tree.args.args)]
    function = source.function
    return dict(zip(places[::-1], (function.__defaults__ or ())[::-1], strict=False)) | (function.__kwdefaults__ or {})


class Lowered:
    """`tree` is the new function, and `namespace` its globals. `turn` is its name for `t`."""

    def __init__(self, source: Source) -> None:
        self.program, self.source = source.program, source
        self.tree = copy.deepcopy(source.tree)
        self.turn = parameters_of(self.tree)[0]
        self.namespace = _globals_of(source)
        self._taken = {each.id for each in names_in(self.tree)} | set(bound_in(self.tree))
        self._callers, self._written_out = [source], 0
        self._picking: dict[Source, bool] = {}
        self._out: list[ast.stmt] = []
        self._line: ast.AST = self.tree
        self._write_plainly(self.tree)
        self._inner = _inner_helpers(self.tree)
        self.tree.body = self._block(self.tree.body)
        for name, inner in reversed(self._inner.items()):
            if name not in {each.id for each in names_in(self.tree)}:  # every call has been written out
                self.tree.body.remove(inner)
        ast.fix_missing_locations(self.tree)

    def fresh(self, name: str = MADE_UP + "kept") -> str:
        """A name that nothing else has."""
        made, number = name, 1
        while made in self._taken:
            made = f"{name}_{(number := number + 1)}"
        self._taken.add(made)
        return made

    def constant(self, value: Any, label: str = "") -> ast.Name:
        """A global that holds a value."""
        label = (label or getattr(value, "__name__", "")).removeprefix(MADE_UP)
        name = next((name for name, each in self.namespace.items() if each is value and name.startswith(MADE_UP)), "")
        self.namespace[name := name or self.fresh(MADE_UP + label)] = value
        return load(name)

    def call(self, function: Any, *arguments: ast.expr) -> ast.Call:
        return ast.Call(self.constant(function), list(arguments), [])

    def known(self, node: ast.AST) -> Any:
        """What a global, or a member of a module, is. Else `UNSET`."""
        if isinstance(node, ast.Attribute) and type(owner := self.known(node.value)) is type(ast):
            return UNSET if node.attr in self.program.reach.stored_attributes else getattr(owner, node.attr, UNSET)
        return self.namespace.get(node.id, UNSET) if isinstance(node, ast.Name) else UNSET

    def _write_plainly(self, tree: ast.FunctionDef) -> None:
        """Put the forms that the reading knows in place of picks and shuffles."""
        if "choose" not in self.program.reach.names:  # a chooser would have seen the whole order
            replace_nodes(tree, shuffles.shuffles_in(tree, self.known, self.constant))
        if not self.program.traits.defines("most_common", "index", "items"):
            replace_nodes(tree, picks.picks_in(tree, self.known, self.constant))

    def has_events(self, *nodes: ast.AST) -> bool:
        """Whether some syntax shows a draw, a choice or a pick, or a call that is handed the turn or that picks."""
        return any(self._is_event(each) for node in nodes for each in ast.walk(node))

    def _is_event(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if getattr(node.func, "id", "") in self._inner:
            return True
        if isinstance(node.func, ast.Attribute) and self._is_turn(node.func.value):
            return node.func.attr in EVENT_VERBS
        if (called := self.known(node.func)) is picks.first_best or self._picks(called):
            return True
        is_handed = any(map(self._is_turn, (*node.args, *(each.value for each in node.keywords))))
        return is_handed and called is not results.finish

    def _picks(self, called: Any) -> bool:
        if (helper := self.program.source_of(called)) and helper not in self._picking:
            self._picking[helper] = bool(picks.picks_in(helper.tree, helper.value_of, ast.Constant))
        return bool(helper and self._picking[helper])

    def _is_turn(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == self.turn

    def _add(self, statement: ast.stmt) -> None:
        self._out.append(ast.copy_location(statement, self._line))

    def _let(self, name: str, value: ast.expr) -> ast.Name:
        self._add(ast.Assign([store(name)], value))
        return load(name)

    def _kept(self, value: ast.expr) -> ast.expr:
        return value if isinstance(value, ast.Constant | ast.Name) else self._let(self.fresh(), value)

    @contextmanager
    def _into(self, body: list[ast.stmt]) -> Iterator[None]:
        outer, line, self._out = self._out, self._line, body
        yield
        self._out, self._line = outer, line

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        with self._into(body := list[ast.stmt]()):
            for statement in statements:
                self._line = statement if hasattr(statement, "lineno") else self._line
                self._statement(statement)
        return body or [ast.Pass()] * bool(statements)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case _ if isinstance(node, ast.FunctionDef) or not self.has_events(node):
                self._add(node)
            case ast.Assign([ast.Name() as target], value):
                self._add(ast.Assign([target], self._value(value)))
            case ast.Assign([ast.Tuple() | ast.List() as target], value) if not self.has_events(target):
                self._add(ast.Assign([target], self._operand(self._listed(value))))
            case ast.Assign([ast.Subscript() | ast.Attribute() as target], value):
                value = self._operand(value)
                value = self._waiting(value, [target]) if self.has_events(target) else value
                self._add(ast.Assign([self._value(target)], value))
            case ast.AugAssign(target, operation, value):
                self._update(target, operation, value)
            case ast.Expr(value):
                self._add(ast.Expr(self._operand(value)))
            case ast.Return(ast.Call() as call) if len(self._callers) == 1 or self._is_last:
                if not self._write_out(call, None):
                    self._add(ast.Return(self._operand(call)))
            case ast.Return(ast.expr() as value):
                self._return(value)
            case ast.If(test, yes, no):
                self._add(ast.If(self._operand(test), self._block(yes), self._block(no)))
            case ast.While(test, body, []) if self.has_events(test):
                leave = ast.copy_location(ast.If(ast.UnaryOp(ast.Not(), test), [ast.Break()], []), node)
                self._add(ast.While(ast.Constant(True), self._block([leave, *body]), []))
            case ast.While(test, body, spent):
                self._add(ast.While(test, self._block(body), self._block(spent)))
            case ast.For(target, items, body, spent):
                self._add(ast.For(target, self._operand(items), self._block(body), self._block(spent)))
            case _:
                self._add(node)

    _is_last = False  # whether the helper that is being written out gives the result of the rules

    def _return(self, value: ast.expr) -> None:
        if isinstance(value, ast.IfExp):
            self._statement(ast.If(value.test, [ast.Return(value.body)], [ast.Return(value.orelse)]))
        else:
            self._add(ast.Return(self._operand(value)))

    def _update(self, target: Any, operation: ast.operator, value: ast.expr) -> None:
        """Add `target += value`. Only a helper or `:=` in the value could change what the target has read before."""
        inside = list(ast.walk(value))
        is_shared = getattr(target, "id", "") in stored_in(*self._inner.values())
        if any(isinstance(x, ast.NamedExpr) or (is_shared and getattr(x, "id", "") in self._inner) for x in inside):
            self._add(ast.AugAssign(target, operation, value))
            return
        if isinstance(target, ast.Name) or not self.has_events(value):
            target = self._value(target)
            self._add(ast.AugAssign(target, operation, self._operand(value)))
            return
        target = copy.copy(self._value(target))
        target.value = self._waiting(target.value, [])
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice | ast.Tuple):
            target.slice = self._waiting(target.slice, [])
        calls = (each for each in inside if isinstance(each, ast.Call))
        if all(self._is_event(each) and not self._is_helper(each) for each in calls):
            self._add(ast.AugAssign(target, operation, self._operand(value)))
            return
        read = copy.deepcopy(target)
        read.ctx = ast.Load()
        old = self._let(self.fresh(), read)
        self._add(ast.AugAssign(store(old.id), operation, self._operand(value)))
        self._add(ast.Assign([target], old))

    def _is_helper(self, call: ast.Call) -> bool:
        return getattr(call.func, "id", "") in self._inner or bool(self.program.source_of(self.known(call.func)))

    def _operand(self, node: ast.expr) -> ast.expr:
        """Write what must happen first. What is left of the expression is no draw."""
        value = self._value(node)
        return self._kept(value) if self._is_event(value) else value

    def _value(self, node: Any) -> Any:
        """The same, but what is left may be one draw."""
        if not self.has_events(node):
            return node
        match node:
            case ast.Call():
                return self._call(node)
            case ast.NamedExpr(target, value):
                return self._let(target.id, self._value(value))
            case ast.IfExp(test, first, second):
                result = self.fresh()
                yes, no = (ast.Assign([store(result)], each) for each in (first, second))
                self._statement(ast.If(test, [yes], [no]))
                return load(result)
            case ast.BoolOp(operation, [first, *rest]):
                kept = self._let(self.fresh(), self._value(first))
                test = kept if isinstance(operation, ast.And) else ast.UnaryOp(ast.Not(), kept)
                more = ast.BoolOp(operation, rest) if rest[1:] else rest[0]
                self._statement(ast.If(test, [ast.Assign([store(kept.id)], more)], []))
                return load(kept.id)
            case ast.ListComp() | ast.SetComp():
                return self._collected(node)
            case ast.Compare(left, [relation], [right]):
                left, right = self._operands([left, right])
                return ast.copy_location(ast.Compare(left, [relation], [right]), node)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items) if ast.Starred not in map(type, items):
                node.elts = self._operands(items)
            case ast.BinOp(left, _, right):
                node.left, node.right = self._operands([left, right])
            case ast.UnaryOp(_, operand):
                node.operand = self._operand(operand)
            case ast.Subscript(owner, index) if not isinstance(index, ast.Slice | ast.Tuple):
                node.value, node.slice = self._operands([owner, index])
            case ast.Attribute(owner):
                node.value = self._operand(owner)
        return node

    def _operands(self, nodes: list[ast.expr]) -> list[ast.expr]:
        """Expressions that are evaluated in a row. A value that comes before a draw is kept in a variable."""
        done = []
        for at, node in enumerate(nodes, 1):
            value = self._operand(node)
            done.append(self._waiting(value, nodes[at:]) if self.has_events(*nodes[at:]) else value)
        return done

    def _waiting(self, value: ast.expr, later: list[Any]) -> ast.expr:
        is_set_later = isinstance(value, ast.Name) and value.id in stored_in(*later, *self._inner.values())
        return self._let(self.fresh(), value) if is_set_later else self._kept(value)

    def _listed(self, node: ast.expr) -> ast.expr:
        is_lazy = isinstance(node, ast.GeneratorExp) and self.has_events(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node) if is_lazy else node  # type: ignore[attr-defined]

    def _call(self, node: ast.Call) -> ast.expr:
        if self._write_out(node, result := self.fresh()):
            return load(result)
        function, called = node.func, self.known(node.func)
        if called is int and (count := self._scale_of_uniform(node)):
            return self.call(draws.scaled, load(self.turn), count)
        if ast.Starred in map(type, node.args) or not all(each.arg for each in node.keywords):
            return node
        if len(node.args) == 1 and not node.keywords and isinstance(items := node.args[0], Comprehension):
            if called is sum and isinstance(items, ast.GeneratorExp | ast.ListComp):
                total = self._let(result, ast.Constant(0))
                self._loops(items, lambda item: ast.AugAssign(store(result), ast.Add(), item))
                return total
            if (called is any or called is all) and isinstance(items, ast.GeneratorExp) and not items.generators[1:]:
                found = [ast.Assign([store(result)], ast.Constant(called is any)), ast.Break()]
                self._let(result, ast.Constant(called is all))
                self._loops(items, lambda x: ast.If(x if called is any else ast.UnaryOp(ast.Not(), x), found, []))
                return load(result)
        is_standard = getattr(called, "__module__", "") in ("builtins", "collections")
        if len(node.args) == 1 and is_standard and getattr(called, "__name__", "") in _LISTING:
            node.args[0] = self._listed(node.args[0])
        is_method = isinstance(function, ast.Attribute) and called is UNSET
        if is_method and function.attr in self.program.reach.stored_attributes:  # type: ignore[attr-defined]
            return node
        head = [function.value if is_method else function] * (called is UNSET)  # type: ignore[attr-defined]
        done = self._operands([*head, *node.args, *(each.value for each in node.keywords)])
        if head:
            node.func = ast.Attribute(done.pop(0), function.attr, ast.Load()) if is_method else done.pop(0)  # type: ignore[attr-defined]
        for keyword, value in zip(node.keywords, done[len(node.args) :], strict=True):
            keyword.value = value
        node.args = done[: len(node.args)]
        return node

    def _scale_of_uniform(self, call: ast.Call) -> ast.expr | None:
        """The `n` in `int(random() * n)`."""
        match call:
            case ast.Call(_, [ast.BinOp(left, ast.Mult(), right)], []):
                for draw, scale in ((left, right), (right, left)):
                    if ast.unparse(draw) == f"{self.turn}.uniform()" and isinstance(scale, ast.Name | ast.Constant):
                        return scale
        return None

    def _collected(self, node: ast.ListComp | ast.SetComp) -> ast.expr:
        is_list = isinstance(node, ast.ListComp)
        result = self._let(self.fresh(), ast.List([], ast.Load()) if is_list else self.call(set))
        method = "append" if is_list else "add"
        self._loops(node, lambda x: ast.Expr(ast.Call(ast.Attribute(load(result.id), method, ast.Load()), [x], [])))
        return result

    def _loops(self, node: Any, use: Callable[[ast.expr], ast.stmt]) -> None:
        """Write a comprehension as loops, with variables of their own."""
        targets = sorted(stored_in(*(each.target for each in node.generators)))
        names = {name: self.fresh(MADE_UP + "round" if name == "_" else name) for name in targets}
        first, node.generators[0].iter = node.generators[0].iter, ast.Constant(None)
        _rename(node, names)
        node.generators[0].iter, body = first, use(node.elt)
        for clause in reversed(node.generators):
            for test in reversed(clause.ifs):
                body = ast.If(test, [body], [])
            body = ast.For(clause.target, clause.iter, [body], [])
        self._statement(body)

    def _write_out(self, call: ast.Call, result: str | None) -> bool:
        """Write a helper in place of its call, if that can be done. With no `result` its returns stay as they are."""
        if inner := self._inner.get(getattr(call.func, "id", "")):
            return self._write_out_inner(call, inner, result)
        helper = self.program.source_of(self.known(call.func))
        if not helper or not self._is_event(call) or helper in self._callers or has_unknown_globals(helper):
            return False
        if declared_outside(helper.tree) or not _can_be_written_out(helper.tree):
            return False
        given = [*call.args, *(each.value for each in call.keywords)]
        places = bound_arguments(
            helper, [*range(len(call.args))], {str(x.arg): given.index(x.value) for x in call.keywords}
        )
        turns = [name for name, at in (places or {}).items() if self._is_turn(given[at])]
        is_plain = ast.Starred not in map(type, given) and all(bound_in(helper.tree)[name] == 1 for name in turns)
        if places is None or not is_plain or self._written_out == _MOST_WRITTEN_OUT:
            return False
        self._written_out += 1
        given, tree, outside = self._operands(given), copy.deepcopy(helper.tree), _globals_of(helper)
        names = dict.fromkeys(turns, self.turn) | {name: self.constant(x, name).id for name, x in outside.items()}
        names |= {name: self.fresh(name) for name in sorted(helper.locals - set(turns))}
        for name, value in defaults_of(helper).items():
            if name not in places:
                self._let(names[name], self.constant(value, name))
        for name, at in sorted(places.items(), key=lambda pair: pair[1]):
            if name not in turns:
                self._let(names[name], given[at])
        _rename(tree, names)
        self._write_plainly(tree)
        if helper.function.__code__.co_filename != self.source.function.__code__.co_filename:
            for node in ast.walk(tree):
                ast.copy_location(node, self._line)
        return self._add_body(tree, helper, result)

    def _write_out_inner(self, call: ast.Call, inner: ast.FunctionDef, result: str | None) -> bool:
        parameters = parameters_of(inner)
        is_plain = len(call.args) == len(parameters) and ast.Starred not in map(type, call.args) and not call.keywords
        if not is_plain or self._written_out == _MOST_WRITTEN_OUT:
            return False
        self._written_out += 1
        given, tree = self._operands(call.args), copy.deepcopy(inner)
        names = {name: self.fresh(name) for name in sorted(bound_in(tree).keys() - declared_outside(tree))}
        for name, value in zip(parameters, given, strict=True):
            self._let(names[name], value)
        tree.body = [each for each in tree.body if not isinstance(each, ast.Nonlocal)] or [ast.Pass()]
        _rename(tree, names)
        return self._add_body(tree, self.source, result)

    def _add_body(self, tree: ast.FunctionDef, helper: Source, result: str | None) -> bool:
        body = tree.body if isinstance(tree.body[-1], ast.Return) else [*tree.body, ast.Return(None)]
        was_last, self._is_last = self._is_last, result is None
        self._callers.append(helper)
        self._out += self._block(body if result is None else self._without_returns(body, result))
        self._callers.pop()
        self._is_last = was_last
        return True

    def _without_returns(self, body: list[ast.stmt], result: str) -> list[ast.stmt]:
        """Statements that set `result` where a helper returns, and then jump to its end."""
        done = self.fresh(MADE_UP + "done")

        def assigned(node: Any) -> ast.stmt:
            return ast.copy_location(ast.Assign([store(result)], node.value or ast.Constant(None)), node)

        def changed(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
            for node in statements:
                if isinstance(node, ast.Return):
                    yield from (assigned(node), ast.Assign([store(done)], ast.Constant(True)), ast.Break())
                    continue
                yield node
                if isinstance(node, ast.If | ast.For | ast.While) and _returns(node):
                    node.body, node.orelse = [*changed(node.body)], [*changed(node.orelse)]
                    yield from [ast.If(load(done), [ast.Break()], [])] * (not isinstance(node, ast.If))

        if not any(map(_returns, body[:-1])):
            return [*body[:-1], assigned(body[-1])]
        first = [ast.Assign([store(result)], ast.Constant(None)), ast.Assign([store(done)], ast.Constant(False))]
        return [*first, ast.While(ast.Constant(True), [*changed(body)], [])]


def _returns(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Return) for each in ast.walk(node))


def _globals_of(source: Source) -> dict[str, Any]:
    values = {each.id: source.value_of(load(each.id)) for each in names_in(source.tree)}
    return {name: value for name, value in values.items() if value is not UNSET}


def has_unknown_globals(source: Source) -> bool:
    """Whether a function reads a name that is not defined, that play may set, or that is a variable only in places."""
    inner = {each.arg for each in ast.walk(source.tree) if isinstance(each, ast.arg)}
    inner |= {each.name for each in ast.walk(source.tree) if isinstance(each, ast.FunctionDef)}
    targets = [each.target for each in ast.walk(source.tree) if isinstance(each, ast.comprehension)]
    looped = set(names_in(*targets))
    own = {each.id for each in names_in(source.tree) if not isinstance(each.ctx, ast.Load) and each not in looped}
    return bool(read_in(source.tree) - own - inner - _globals_of(source).keys())


def _inner_helpers(tree: ast.FunctionDef) -> dict[str, ast.FunctionDef]:
    """The functions that are defined at the top of another, are only ever called, and call only earlier ones."""
    found: dict[str, ast.FunctionDef] = {}
    called, bound = {each.func for each in ast.walk(tree) if isinstance(each, ast.Call)}, bound_in(tree)
    looped = stored_in(*(each.target for each in ast.walk(tree) if isinstance(each, ast.comprehension)))
    for at, inner in enumerate(tree.body):
        if not isinstance(inner, ast.FunctionDef) or inner.decorator_list or bound[inner.name] != 1:
            continue
        is_plain = len(inner.args.args) == len(parameters_of(inner)) and not inner.args.defaults
        is_early = inner.name in {each.id for each in names_in(*tree.body[: at + 1])}
        is_called = all(each in called for each in names_in(tree) if each.id == inner.name)
        declarations = [each for each in ast.walk(inner) if isinstance(each, ast.Nonlocal)]
        free = read_in(inner) - bound_in(inner).keys() | declared_outside(inner)
        is_clear = all(each in inner.body for each in declarations) and not free & looped
        if is_plain and is_called and is_clear and not is_early and _can_be_written_out(inner):
            found[inner.name] = inner
    return found


def _can_be_written_out(tree: ast.FunctionDef) -> bool:
    """Once a helper is written out its calls share their variables, so none may outlive a call or be read unset."""
    if foreign_syntax(tree):
        return False
    parents = parents_in(tree)
    for node in list(ast.walk(tree))[1:]:
        is_key = isinstance(node, ast.Lambda) and getattr(parents[node], "arg", "") == "key"
        is_used_up = isinstance(node, ast.GeneratorExp) and isinstance(parents[node], ast.Call | ast.For)
        if isinstance(node, ast.FunctionDef | ast.Lambda | ast.GeneratorExp) and not is_key and not is_used_up:
            return False
    unset = Liveness(tree.body).entry & stored_in(tree)
    return unset <= {*parameters_of(tree), *declared_outside(tree)}


def _rename(tree: ast.AST, names: dict[str, str]) -> None:
    for node in set(ast.walk(tree)):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
