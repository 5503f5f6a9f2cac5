"""Give each variable of the rules a name of its own, and find which of them a piece of syntax reads and sets.

A variable's new name contains `#`, and a global's or a parameter's `@`. Names that belong to a lambda, a comprehension
or an inner function stay as they are, so nothing later needs to know of scopes.
"""

import ast
import copy
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from zermelo.model.obstacles import CannotMerge

TURN = "t@"
Function = ast.FunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def is_variable(name: str) -> bool:
    """Whether a name is that of a renamed variable."""
    return "#" in name


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def own(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all inside it, but for the bodies of functions."""
    pending = [node]
    while pending:
        yield (here := pending.pop())
        if not isinstance(here, Function):
            pending += ast.iter_child_nodes(here)


def body_of(function: Function) -> list[ast.stmt]:
    """A function's statements. A lambda has one, which returns its expression."""
    if isinstance(function, ast.Lambda):
        return [ast.copy_location(ast.Return(function.body), function)]
    return function.body


def parameters_of(function: Function) -> list[str]:
    given = function.args
    return [
        each.arg for each in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each
    ]


def bound_in(function: Function) -> Counter[str]:
    """How many places in a function's body bind each of its own names."""
    names: Counter[str] = Counter()
    nodes = [node for statement in body_of(function) for node in own(statement)]
    inner = {id(each) for node in nodes if isinstance(node, ast.comprehension) for each in ast.walk(node.target)}
    for node in nodes:
        if id(node) not in inner:
            names.update(_binds(node))
    for name in {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}:
        del names[name]
    return names


def rebound_inside(function: Function) -> set[str]:
    """The names that a function's inner functions may set."""
    return {name for node in ast.walk(function) if isinstance(node, ast.Nonlocal) for name in node.names}


def _binds(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
        case ast.alias(name, alias):
            return [alias or name.partition(".")[0]]
    return []


class Renamer(ast.NodeTransformer):
    """Replaces each free name by what `meaning` gives for it."""

    def __init__(self, meaning: Callable[[str], str]) -> None:
        self.meaning = meaning
        self.hidden: list[set[str]] = []

    def renamed(self, node: Any) -> Any:
        """A copy of `node` with its free names replaced."""
        return self.visit(copy.deepcopy(node))

    def _name(self, name: str) -> str:
        is_settled = "#" in name or "@" in name or any(name in names for names in self.hidden)
        return name if is_settled else self.meaning(name)

    def visit(self, node: Any) -> Any:
        match node:
            case ast.Global() | ast.ClassDef() | ast.AsyncFunctionDef() | ast.Name(ctx=ast.Del()):
                raise CannotMerge(f"line {node.lineno} holds `global`, `class`, `async` or `del` of a name")
            case ast.Attribute(attr=name) if name.startswith("__") and not name.endswith("__"):
                raise CannotMerge(f"line {node.lineno} reads a private attribute")
            case ast.Name():
                node.id = self._name(node.id)
            case ast.Nonlocal():
                node.names = [self._name(name) for name in node.names]
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                node.name = self._name(name)
            case ast.MatchMapping(rest=str(name)):
                node.rest = self._name(name)
            case ast.alias():
                if "." in node.name and not node.asname:
                    raise CannotMerge(f"line {node.lineno} imports a package inside a function")
                node.asname = self._name(node.asname or node.name)
            case ast.AnnAssign():
                plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
                return self.visit(ast.copy_location(plain, node))
            case ast.FunctionDef() | ast.Lambda():
                return self._function(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._comprehension(node)
        return self.generic_visit(node)

    def _function(self, node: Any) -> Any:
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        node.args = self.visit(node.args)
        if isinstance(node, ast.FunctionDef):
            node.name, node.returns = self._name(node.name), None
            node.decorator_list = [self.visit(each) for each in node.decorator_list]
        self.hidden.append({*parameters_of(node), *bound_in(node)})
        node.body = self.visit(node.body) if isinstance(node, ast.Lambda) else [self.visit(each) for each in node.body]
        self.hidden.pop()
        return node

    def _comprehension(self, node: Any) -> Any:
        first = node.generators[0]
        outermost, first.iter = self.visit(first.iter), ast.Constant(None)
        self.hidden.append(targets_of(node))
        self.generic_visit(node)
        self.hidden.pop()
        first.iter = outermost
        return node


def targets_of(node: Comprehension) -> set[str]:
    """The names that a comprehension binds."""
    return {name for clause in node.generators for each in ast.walk(clause.target) for name in _binds(each)}


def mentioned(node: ast.AST) -> set[str]:
    """Every variable that some syntax may read or set."""
    names = {name for each in ast.walk(node) for name in ([each.id] if isinstance(each, ast.Name) else _binds(each))}
    return set(filter(is_variable, names))


def reads_and_sets(statements: list[Any]) -> tuple[set[str], set[str]]:
    """The variables whose earlier values the statements may read, and those that they surely set.

    The answer errs only towards more reads and fewer sets, so that no variable that is needed is forgotten.
    """
    reads: set[str] = set()
    sets: set[str] = set()

    def maybe(nodes: list[Any], given: set[str]) -> set[str]:
        inner_reads, inner_sets = reads_and_sets(nodes)
        reads.update(inner_reads - sets - given)
        return inner_sets

    def scan(node: Any) -> None:
        match node:
            case ast.Name(name, context) if is_variable(name):
                if isinstance(context, ast.Store):
                    sets.add(name)
                elif name not in sets:
                    reads.add(name)
            case ast.Assign(targets, value):
                for each in (value, *targets):
                    scan(each)
            case ast.NamedExpr(target, value):
                scan(value)
                scan(target)
            case ast.If(test, yes, no):
                scan(test)
                sets.update(maybe(yes, set()) & maybe(no, set()))
            case ast.While(test, body, spent):
                scan(test)
                maybe(body, set())
                maybe(spent, set())
            case ast.For(target, items, body, spent):
                scan(items)
                maybe(body, maybe([target], set()))
                maybe(spent, set())
            case ast.IfExp(first, yes, no):
                scan(first)
                sets.update(maybe([yes], set()) & maybe([no], set()))
            case ast.BoolOp(_, [first, *rest]):
                scan(first)
                maybe(rest, set())
            case ast.Compare(left, _, [first, *rest]):
                scan(left)
                scan(first)
                maybe(rest, set())
            case ast.Expr() | ast.Return() | ast.Tuple() | ast.List() | ast.Starred() | ast.UnaryOp() | ast.BinOp():
                for child in ast.iter_child_nodes(node):
                    scan(child)
            case ast.Try(body, handlers, otherwise, last):
                maybe(body + otherwise, set())
                for handler in handlers:
                    maybe([handler], set())
                maybe(last, set())
            case ast.ExceptHandler(kind, name, body):
                maybe([kind, *body] if kind else body, {name or ""})
            case ast.Match(subject, cases):
                scan(subject)
                for case in cases:
                    captured = {name for each in ast.walk(case.pattern) for name in _binds(each)}
                    maybe([case.pattern, *filter(None, [case.guard]), *case.body], captured)
            case ast.Import() | ast.ImportFrom():
                sets.update(mentioned(node))
            case _:
                reads.update(mentioned(node) - sets)

    for statement in statements:
        scan(statement)
    return reads, sets
