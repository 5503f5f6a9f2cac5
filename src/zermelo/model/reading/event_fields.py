"""Which fields of a position can bear on a step's events, and on what the rules say between them.

Code is silent if it can neither make an event nor say anything: it only works out values, counts, scores and ends the
step. A field that is read only by silent code, with nothing but silent code to follow, bears on neither. In Pig that is
true of both scores, so a page runs the rules once for each pot. Syntax that is not listed here is not silent.
"""

import ast
from types import FunctionType

from zermelo.model.reading.source import bindings
from zermelo.model.reading.verb_calls import syntax_of
from zermelo.rules.game import Game

_SILENT_VERBS = {"count", "score", "again", "pass_turn", "win", "lose", "draw", "end"}
_SILENT_BUILTINS = {"min", "max", "abs", "len"}
_READING_ANY_VARIABLE = {"locals", "vars", "eval", "exec"}
_SILENT_SYNTAX = (
    *(ast.Expr, ast.Return, ast.Assign, ast.AugAssign, ast.Pass),
    *(ast.Name, ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.keyword),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)


def fields_behind_events(game: Game) -> list[int]:
    """The indices of the fields that a step's events, their options and its `t.say` may depend on."""
    rules, every = game.rules, list(range(len(game.fields)))
    if not isinstance(rules, FunctionType) or hasattr(rules, "__wrapped__"):
        return every
    if not isinstance(syntax := syntax_of(rules), ast.FunctionDef):
        return every
    arguments = [each.arg for each in (*syntax.args.posonlyargs, *syntax.args.args)]
    if syntax.args.vararg or len(arguments) != 1 + len(every) or arguments[0] in bindings(syntax):
        return every
    code = rules.__code__
    taken = {*code.co_varnames, *code.co_cellvars, *code.co_freevars, *rules.__globals__}
    reader = _Reader(arguments[0], _SILENT_BUILTINS - taken)
    reader.read(syntax.body, is_followed=False)
    return every if reader.names & _READING_ANY_VARIABLE else [at for at in every if arguments[1 + at] in reader.names]


class _Reader:
    """Collects the `names` in the code that is not silent, and in all that may run before it."""

    def __init__(self, turn: str, silent_builtins: set[str]) -> None:
        self.turn, self.silent_builtins = turn, silent_builtins
        self.names: set[str] = set()

    def read(self, statements: list[ast.stmt], is_followed: bool) -> bool:
        """Whether code that is not silent can run from the first statement on, given whether some follows the last."""
        for statement in reversed(statements):
            node: ast.AST = statement
            if isinstance(statement, ast.If):
                node = statement.test
                is_followed = self.read(statement.body, is_followed) | self.read(statement.orelse, is_followed)
            elif isinstance(statement, ast.Return):
                is_followed = False
            if is_followed := is_followed or not self._is_silent(node):
                self.names |= {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        return is_followed

    def _is_silent(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(ast.Name(self.turn), verb), given, named) if verb in _SILENT_VERBS:
                return all(map(self._is_silent, [*given, *named]))
            case ast.Call(ast.Name(name), given, []) if name in self.silent_builtins:
                return all(map(self._is_silent, given))
        return isinstance(node, _SILENT_SYNTAX) and all(map(self._is_silent, ast.iter_child_nodes(node)))
