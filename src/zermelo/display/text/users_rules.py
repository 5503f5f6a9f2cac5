"""What a user's game needs of the user's file, which may also hold marks, passwords and private remarks.

No text is copied. Each definition is written anew from its syntax, so comments are lost. Data is written from its
value, so the statements that made it are not needed. Whatever may hold more than the rules read is left out.
"""

import ast
import copy
import inspect
import sys
from contextlib import suppress
from enum import EnumType
from types import FunctionType, ModuleType
from typing import Any

from zermelo.display.text.needed_data import Uses, needed_text
from zermelo.model.reading.links import codes_in, instructions
from zermelo.model.reading.reach import Reach
from zermelo.model.shared_settings import unused_settings
from zermelo.rules.game import Game
from zermelo.support.sources import texts_of

Namespace = dict[str, Any]

_MAKERS = ("zermelo", "collections", "enum", "typing")  # whose calls declare a game or a class
_LEFT_OUT = "...  # left out, as it may hold more than the game needs"


def users_rules(game: Game, declared: list[tuple[Namespace, str]]) -> str:
    """The game's definition and what it uses. `declared` lists the modules' globals that hold the game."""
    own = [inspect.unwrap(each) for each in game._functions() if each is not None]
    home = getattr(own[0], "__globals__", {}) if own else {}
    reach = Reach([("the game", each) for each in vars(game).values()], home)
    if function := next((each for each in own if each in reach.functions), None):
        excerpt = _Excerpt(game, reach, function.__globals__)
        if (node := excerpt.node_of(function)) and node.decorator_list:
            return excerpt.text(node.name, function)
    for namespace, name in declared:
        excerpt = _Excerpt(game, reach, namespace)
        if isinstance(excerpt.only_binding(name), ast.Assign):
            return excerpt.text(name, namespace[name])
    return "" if function is None else _Excerpt(game, reach, function.__globals__).text(function.__name__, function)


class _Excerpt:
    """The definitions that one name leads to, among the globals of one module."""

    def __init__(self, game: Game, reach: Reach, namespace: Namespace) -> None:
        self.namespace = namespace
        self.unused = unused_settings(game)
        self.functions = [each for each in reach.functions if each.__globals__ is namespace]
        self.trees: dict[str, ast.Module] = {}  # of the module's file, or of a notebook's cells
        for file in filter(None, [namespace.get("__file__"), *(each.__code__.co_filename for each in self.functions)]):
            with suppress(SyntaxError, ValueError):
                self.trees[file] = self.trees.get(file) or ast.parse(next(texts_of(file, namespace), ""))
        self.nodes = [node for tree in self.trees.values() for node in ast.walk(tree)]

    def text(self, root: str, value: Any) -> str:
        """Python that defines `root`, which stands for `value`."""
        values, code = {root: value}, dict[str, ast.stmt]()
        while True:  # a class gains the members that the code so far mentions, and those may mention more
            uses = Uses(list(code.values()))
            found = {name: node for name, each in values.items() if (node := self._code(name, each, uses, root))}
            more = {name: each for owner, node in found.items() for name, each in self._read_by(node, values[owner])}
            if more.keys() <= values.keys() and list(map(ast.dump, found.values())) == [*map(ast.dump, code.values())]:
                break
            values, code = more | values, found
        if root not in code:
            return ""
        imports = {name: line for name in values if name not in code and (line := self._import(name, values[name]))}
        written = {node.value for node in self.nodes if isinstance(node, ast.Constant)}
        data, lines = [], set(imports.values())
        for name in sorted(values.keys() - code.keys() - imports.keys()):
            data.append(f"{name} = {needed_text(name, values[name], uses, written, lines) or _LEFT_OUT}")
        definitions = map(ast.unparse, sorted(code.values(), key=lambda node: node.lineno))
        return "\n\n\n".join(filter(None, ["\n".join(sorted(lines)), "\n".join(data), *definitions]))

    def node_of(self, function: FunctionType) -> ast.FunctionDef | None:
        """The `def` of a function, at any depth."""
        code = function.__code__
        for node in ast.walk(self.trees.get(code.co_filename, ast.Pass())):
            if isinstance(node, ast.FunctionDef):
                first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                if (node.name, first_line) == (code.co_name, code.co_firstlineno):
                    return node
        return None

    def only_binding(self, name: str) -> ast.stmt | None:
        """The statement that binds a global, if there is just one, and it binds nothing else."""
        statements = [each for tree in self.trees.values() for each in tree.body if name in _bound_by(each)]
        return statements[0] if len(statements) == 1 and _bound_by(statements[0]) == {name} else None

    def _code(self, name: str, value: Any, uses: Uses, root: str) -> ast.stmt | None:
        """The trimmed definition of a function, a class or a game; None for data, and for what is not the user's."""
        function, binding = _function_of(value), self.only_binding(name)
        if isinstance(binding, ast.Assign) and callable(value) and self._makes_code(binding.value, value):
            return self._trimmed(binding, uses)
        if isinstance(function, FunctionType) and function in self.functions and (node := self.node_of(function)):
            trimmed = self._trimmed(node, uses, keeps_docstring=name == root or isinstance(value, Game))
            trimmed.name = name
            return trimmed
        if isinstance(binding, ast.ClassDef) and isinstance(value, type):
            return self._trimmed(binding, uses, keeps_members=isinstance(value, EnumType))
        return None

    def _makes_code(self, expression: ast.expr, value: Any) -> bool:
        """Whether an assignment is a definition, such as `lambda`, `namedtuple(...)` or `game(rules)`.

        A call of the user's own function is none, since nothing shows which of its arguments the result needs.
        """
        if isinstance(expression, ast.Lambda | ast.Name):
            return True
        while isinstance(expression, ast.Call | ast.Attribute):
            expression = expression.func if isinstance(expression, ast.Call) else expression.value
        maker = self.namespace.get(getattr(expression, "id", ""))
        home = maker.__name__ if isinstance(maker, ModuleType) else getattr(maker, "__module__", None) or ""
        return isinstance(value, Game | type) and (isinstance(maker, Game) or home.partition(".")[0] in _MAKERS)

    def _trimmed(self, node: Any, uses: Uses, keeps_docstring: bool = False, keeps_members: bool = False) -> Any:
        """A copy without docstrings, unused settings, and members that nothing mentions."""
        node = copy.deepcopy(node)
        for each in ast.walk(node):
            if isinstance(each, ast.ClassDef) and each is node and not keeps_members:
                each.body = [member for member in each.body if _keep_member(member, uses)]
            if isinstance(each, ast.FunctionDef | ast.ClassDef):
                kept = each.body[:1] if each is node and keeps_docstring else []
                each.body = [line for line in each.body if line in kept or not _is_idle(line, uses)] or [ast.Pass()]
            elif isinstance(each, ast.Call) and isinstance(node, ast.Assign):
                each.keywords = [keyword for keyword in each.keywords if keyword.arg not in self.unused]
            elif isinstance(each, ast.arguments):
                for at, argument in enumerate(each.kwonlyargs):
                    default = each.kw_defaults[at]
                    if (keeps_docstring and argument.arg in self.unused) or _has_unread_keys(default, uses):
                        each.kw_defaults[at] = ast.Constant(...)
        return node

    def _read_by(self, node: ast.stmt, value: Any) -> list[tuple[str, Any]]:
        """The globals and enclosed variables that a definition reads, with their values."""
        known = dict(self.namespace)
        with suppress(TypeError, ValueError):
            known |= inspect.getclosurevars(_function_of(value)).nonlocals
        with suppress(SyntaxError):  # `nonlocal`
            steps = [step for code in codes_in(compile(ast.unparse(node), "", "exec")) for step in instructions(code)]
            names = dict.fromkeys(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
            return [(name, known[name]) for name in names if name in known and not name.startswith("__")]
        return []

    def _import(self, name: str, value: Any) -> str | None:
        """A statement that imports just this name."""
        for node in self.nodes:
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                if isinstance(node, ast.ImportFrom) and (alias.asname or alias.name) == name:
                    return ast.unparse(ast.ImportFrom(node.module, [alias], node.level))
                if isinstance(node, ast.Import) and (alias.asname or alias.name.partition(".")[0]) == name:
                    return ast.unparse(ast.Import([alias]))
        if isinstance(value, ModuleType):
            return f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
        for home in ("zermelo", getattr(value, "__module__", None)) if callable(value) else ():
            module = sys.modules.get(home or "")
            if module and vars(module) is not self.namespace and getattr(module, name, None) is value:
                return f"from {home} import {name}"
        return None


def _function_of(value: Any) -> Any:
    """The function that its author wrote, for a game or a decorated function."""
    written = value._functions()[0] if isinstance(value, Game) else value
    return inspect.unwrap(written) if callable(written) else None


def _bound_by(node: ast.AST) -> set[str]:
    """The names that a statement binds in the scope that it stands in."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.Lambda | ast.comprehension):
        return set()
    return set().union(*map(_bound_by, ast.iter_child_nodes(node)))


def _keep_member(member: ast.stmt, uses: Uses) -> bool:
    """Whether a class needs a member. A field that is not read keeps its place, but loses its default."""
    names = _bound_by(member)
    is_read = all(name in uses.words or (name.startswith("__") and name != "__doc__") for name in names)
    value = getattr(member, "value", None)
    is_needed = bool(names) and is_read and not _has_unread_keys(value, uses)
    if isinstance(member, ast.AnnAssign) and not is_needed:
        member.value = value and ast.Constant(...)
        return True
    return is_needed


def _has_unread_keys(expression: ast.expr | None, uses: Uses) -> bool:
    """Whether an expression holds a dict, or a call with keywords, with a name that the code never mentions."""
    nodes = list(ast.walk(expression)) if expression else []
    keys = [key.value for each in nodes if isinstance(each, ast.Dict) for key in each.keys if type(key) is ast.Constant]
    keys += [each.arg for each in nodes if isinstance(each, ast.keyword) and not str(each.arg).startswith("default")]
    return any(isinstance(key, str) and key not in uses.words for key in keys)


def _is_idle(statement: ast.stmt, uses: Uses) -> bool:
    """Whether a statement is a docstring, or sets an attribute that nothing reads."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return all(isinstance(each, ast.Attribute) and each.attr not in uses.words for each in targets)
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
