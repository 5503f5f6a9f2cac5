"""Write out the helpers that make a history or are handed one, so that all of its uses are in one function."""

import ast
import inspect
from copy import deepcopy
from typing import Any

from zermelo.model.marks import MADE_UP
from zermelo.simulations.array_draws import array_draw
from zermelo.simulations.program import Source, bound_in, mentions, own, parents_in, replace_nodes, store
from zermelo.simulations.returns import may_fall_through
from zermelo.simulations.variables import Variable

_MOST_CALLS = 8  # a history that is handed round more often than this is not followed
_UNMOVED = ast.Try | ast.With | ast.Global | ast.Nonlocal | ast.ClassDef | ast.FunctionDef | ast.Lambda | ast.Match
_PLACE = ("lineno", "end_lineno", "col_offset", "end_col_offset")
_UNMOVED_TOO = ast.Yield | ast.YieldFrom | ast.NamedExpr | ast.Delete | ast.Import | ast.ImportFrom


def write_out_helpers(source: Source) -> set[str]:
    """Change a function's syntax. Gives the variables that were made by such a helper, or were handed to one."""
    passed: set[str] = set()
    written: dict[ast.AST, tuple[Source, ...]] = {}  # for each call, the helpers that it was written out from
    for _ in range(0 if source.program.effects.doubt else _MOST_CALLS):
        calls = [each for each in own(source.tree) if isinstance(each, ast.Call)]
        found = (_Call(source, each, written.get(each, ())) for each in calls if is_of_history(source, each))
        if (call := next((each for each in found if each.helper not in each.outer and each.write_out()), None)) is None:
            break
        passed |= call.passed
        written |= dict.fromkeys(call.copied, (*call.outer, call.helper))
    return passed


def _helper_of(source: Source, call: ast.Call) -> Source | None:
    """The function that is called, if its syntax would mean the same in the caller."""
    helper = source.program.source_of(source.value_of(call.func))
    if helper is None or helper is source or helper.function.__globals__ is not source.function.__globals__:
        return None
    nodes, given = [each for line in helper.tree.body for each in ast.walk(line)], helper.tree.args
    outside = {each.id for each in nodes if isinstance(each, ast.Name)} - helper.locals
    is_hidden = not outside.isdisjoint({*source.locals, *source.function.__code__.co_freevars})
    is_spread = given.vararg or given.kwarg or ast.Starred in map(type, call.args)
    if is_hidden or is_spread or helper.function.__closure__ or not all(each.arg for each in call.keywords):
        return None
    # A name that only a comprehension binds may be a global elsewhere in the helper.
    is_either = (helper.locals - {*helper.function.__code__.co_varnames}) & helper.function.__globals__.keys()
    return None if is_either or any(isinstance(each, _UNMOVED | _UNMOVED_TOO) for each in nodes) else helper


def is_made_by_helper(source: Source, value: ast.expr) -> bool:
    """Whether a value is a call of a helper that can be written out, and that makes a history."""
    return isinstance(value, ast.Call) and bool(_helper_of(source, value)) and _is_history(source, value)


def is_of_history(source: Source, call: ast.Call) -> bool:
    """The same, or whether the helper is handed a history."""
    given = [*call.args, *(each.value for each in call.keywords)]
    return bool(_helper_of(source, call)) and any(_is_history(source, each) for each in (call, *given))


def _is_history(source: Source, value: ast.expr | None, seen: tuple[Source, ...] = ()) -> bool:
    """Whether a value looks like a list or a string that is made an item at a time."""
    match value:
        case ast.Name(name):
            starts = [x for x in own(source.tree) if isinstance(x, ast.Assign) and mentions(name, x.targets[0])]
            return any(
                not isinstance(each.value, ast.Name) and _is_history(source, each.value, seen) for each in starts
            )
        case ast.Call() if (helper := _helper_of(source, value)) and helper not in seen:
            last = helper.tree.body[-1]
            return isinstance(last, ast.Return) and _is_history(helper, last.value, (*seen, helper))
        case ast.List() | ast.Constant(""):
            return True
    return value is not None and bool(array_draw(source, value) or Variable(source, "").items_of(value))


class _Call:
    def __init__(self, source: Source, call: ast.Call, outer: tuple[Source, ...]) -> None:
        helper = _helper_of(source, call)
        assert helper is not None
        self.source, self.call, self.outer, self.helper = source, call, outer, helper
        self.arguments = [*call.args, *(each.value for each in call.keywords)]
        self.passed: set[str] = set()
        self.copied: list[ast.AST] = []

    def write_out(self) -> bool:
        """Put the helper's syntax in the call's place, if that can be done."""
        if (given := self._given()) is None:
            return False
        body = [each for each in deepcopy(self.helper.tree.body) if not _is_remark(each)]
        self.copied = [each for line in body for each in ast.walk(line)]
        names = {name: self._fresh(name) for name in sorted(self.helper.locals)}
        bindings, first, values = bound_in(self.helper.tree), list[ast.stmt](), dict[str, ast.expr]()
        for name, value in given.items():
            if bindings[name] == 1 and self._is_fixed(value):
                values[name] = value
            else:
                first.append(ast.Assign([store(names[name])], value))
        made = self._in_place(body, first, names)
        if made is None:
            return False
        self.passed |= {getattr(values[x], "id", "") if x in values else names[x] for x in given}
        for node in (each for each in self.copied if isinstance(each, ast.Name) and each.id in names):
            if node.id in values:
                made[node] = deepcopy(values[node.id])
            else:
                node.id = names[node.id]
        self.source.locals |= set(names.values())
        places = {x: {key: vars(x)[key] for key in _PLACE if key in vars(x)} for x in self.copied}
        replace_nodes(self.source.tree, {old: new for old, new in made.items() if not isinstance(old, ast.Name)})
        for each, place in places.items():  # so that a message names the helper's line
            vars(each).update(place)
        replace_nodes(self.source.tree, {old: new for old, new in made.items() if isinstance(old, ast.Name)})
        return True

    def _fresh(self, name: str) -> str:
        return f"{MADE_UP}{name}_in_{self.helper.tree.name}_{len(self.source.locals)}"

    def _given(self) -> dict[str, ast.expr] | None:
        """Each parameter's argument, in the order in which they are worked out."""
        signature = inspect.signature(self.helper.function, follow_wrapped=False)
        try:
            given = signature.bind(*self.call.args, **{str(x.arg): x.value for x in self.call.keywords}).arguments
        except TypeError:
            return None
        left = {name: each.default for name, each in signature.parameters.items() if name not in given}
        if not all(type(each) in (int, float, str, bool, type(None)) for each in left.values()):
            return None
        if any(type(each) is int and each < 0 for each in left.values()):
            return None  # which would be no literal
        in_order = dict(sorted(given.items(), key=lambda pair: self.arguments.index(pair[1])))
        return in_order | {name: ast.Constant(value) for name, value in left.items()}

    def _is_fixed(self, value: ast.expr) -> bool:
        """Whether a value is the same throughout the call. The caller has no `nonlocal`, so its variables are."""
        if isinstance(value, ast.Name):
            has_walrus = any(isinstance(each, ast.NamedExpr) for each in ast.walk(self.source.tree))
            return not has_walrus if value.id in self.source.locals else self.source.is_constant(value)
        return isinstance(value, ast.Constant)

    def _in_place(self, body: list[ast.stmt], first: list[ast.stmt], names: dict[str, str]) -> dict[Any, Any] | None:
        """What takes the place of the call, or of its statement. This may give the result the name of its target."""
        parents = parents_in(self.source.tree)
        line = parents[self.call]
        returns = [each for each in self.copied if isinstance(each, ast.Return)]
        last = returns[0].value if returns == body[-1:] and returns else None
        target = line.targets[0] if isinstance(line, ast.Assign) and not line.targets[1:] else None
        if isinstance(target, ast.Name):
            self.passed.add(target.id)
        if last and len(body) == 1 and not first:
            return {self.call: last}
        rest = None
        if isinstance(line, ast.Compare) and line.left is self.call and all(map(self._is_fixed, line.comparators)):
            rest, line = line, parents[line]
        if isinstance(line, ast.Return):
            if may_fall_through(body):
                body.append(ending := ast.Return(None))
                returns.append(ending)
            for each in returns if rest else ():
                each.value = ast.Compare(each.value or ast.Constant(None), rest.ops, deepcopy(rest.comparators))  # type: ignore[union-attr]
            return {line: [*first, *body]}
        if last is None or not isinstance(line, ast.Assign | ast.If):
            return None
        is_own = isinstance(target, ast.Name) and target.id in self.source.locals and not mentions(target.id, self.call)
        if is_own and isinstance(last, ast.Name) and last.id in names and last.id not in self._parameters():
            names[last.id] = getattr(target, "id", "")
            return {line: [*first, *body[:-1]]}
        return {self.call: last, line: [*first, *body[:-1], line]}

    def _parameters(self) -> list[str]:
        return [*inspect.signature(self.helper.function, follow_wrapped=False).parameters]


def _is_remark(statement: ast.stmt) -> bool:
    return isinstance(statement.value, ast.Constant) if isinstance(statement, ast.Expr) else type(statement) is ast.Pass
