"""Compile the uniform draws that are only compared with other numbers, or rounded: `t.uniform() < p`, `int(6 * r)`.

Such a use of one draw is a look. A function's syntax is rewritten so that the draw is a list of what is known about it,
and each look is a call of `CompiledTurn._look`. That asks Python for the look's outcomes, and remembers the answer.
Python finds them with the plain `t.uniform`, so both engines have the same events. Any other draw is left to Python.
"""

import ast
import copy
import math
from functools import lru_cache
from numbers import Real
from typing import Any

from zermelo.model.obstacles import OnlyInPython
from zermelo.model.reading.source import Definition, kinds_in, own_nodes
from zermelo.rules.game import Game
from zermelo.rules.turn import Turn

_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_ROUNDINGS = {"int": int, "round": round, "floor": math.floor, "ceil": math.ceil}


@lru_cache(maxsize=256)
def with_looks(function: Definition, turn: str) -> Definition:
    """A function with its looks rewritten, given its name for `t`. One that has no `t.uniform` is given back."""
    if not any(_is_draw(each, turn) for each in ast.walk(function)) or kinds_in(function) & {ast.Yield, ast.YieldFrom}:
        return function
    own = list(own_nodes(function))
    if any(isinstance(each, ast.Name) and each.id == turn and not isinstance(each.ctx, ast.Load) for each in own):
        return function
    names = {name for each in own if (name := _assigned(each))} - {
        each.arg for each in ast.walk(function) if isinstance(each, ast.arg)
    }
    while True:  # a variable holds a draw if it is set to nothing else, and is only looked at
        rewriter, rewritten = _Rewriter(turn, names), _copied(function)
        rewriter.rewrite(rewritten)
        if not rewriter.misused:
            return rewritten
        names -= rewriter.misused


def _copied(function: Definition) -> Definition:
    constants = {id(each.value): each.value for each in ast.walk(function) if isinstance(each, ast.Constant)}
    return copy.deepcopy(function, constants)


def _is_draw(node: ast.AST, turn: str) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name(name), "uniform")):
            return name == turn
    return False


def _assigned(node: ast.AST) -> str | None:
    match node:
        case ast.Assign([ast.Name(name)]):
            return name
    return None


class _Rewriter(ast.NodeTransformer):
    """Takes `names` for variables that hold draws. `misused` gets each of those for which that proves false."""

    def __init__(self, turn: str, names: set[str]) -> None:
        self._turn, self._names = turn, names
        self.misused: set[str] = set()

    def rewrite(self, function: Any) -> None:
        if isinstance(function, ast.Lambda):
            function.body = self.visit(function.body)
        else:
            unset = [ast.Assign([ast.Name(name, ast.Store())], ast.Constant(None)) for name in sorted(self._names)]
            function.body = [*unset, *map(self.visit, function.body), *[self.visit(ast.Return(None))] * bool(unset)]
        ast.fix_missing_locations(function)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        self.misused |= {node.id} & self._names
        return node

    def _visit_scope(self, node: ast.AST) -> ast.AST:
        mentioned = {getattr(each, field, None) for each in ast.walk(node) for field in ("id", "name")}
        self.misused |= self._names.intersection(mentioned)
        return node

    visit_FunctionDef = visit_Lambda = visit_ClassDef = _visit_scope

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        """Nobody can say when a generator will run, so it may only look at draws of its own."""
        return self.generic_visit(self._visit_scope(node))

    def _visit_binder(self, node: ast.AST) -> ast.AST:
        self.misused |= self._names.intersection(getattr(node, field, None) for field in ("name", "asname", "rest"))
        return self.generic_visit(node)

    visit_MatchAs = visit_MatchStar = visit_MatchMapping = visit_ExceptHandler = visit_alias = _visit_binder

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if _assigned(node) not in self._names:
            return self.generic_visit(node)
        if not self._holds_draw(node.value):
            self.misused.add(str(_assigned(node)))
            return node
        node.value = self._draw(node.value)
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if self._names:
            draws = [ast.Name(name, ast.Load()) for name in sorted(self._names)]
            node.value = self._verb("_once_looked_at", node.value or ast.Constant(None), *draws)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        left, *rest = node.left, *node.comparators
        if len(rest) == 2 and isinstance(rest[0], ast.Name) and rest[0].id in self._names:
            halves = [ast.Compare(left, node.ops[:1], rest[:1]), ast.Compare(rest[0], node.ops[1:], rest[1:])]
            return ast.copy_location(ast.BoolOp(ast.And(), [*map(self.visit, halves)]), node)
        is_order = len(rest) == 1 and isinstance(node.ops[0], _ORDERS)
        if not is_order or self._is_scaled(left) == self._is_scaled(rest[0]):
            return self.generic_visit(node)
        parts: list[ast.expr] = [node]
        shape = ast.Compare(self._shape(left, parts), node.ops, [self._shape(rest[0], parts)])
        return self._look(node, shape, parts)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "").partition("@")[0]
        if name not in _ROUNDINGS or node.keywords or len(node.args) != 1 or not self._is_scaled(node.args[0]):
            return self.generic_visit(node)
        parts: list[ast.expr] = [node]
        return self._look(node, ast.Call(self._shape(node.func, parts), [self._shape(node.args[0], parts)], []), parts)

    def _holds_draw(self, node: ast.AST) -> bool:
        return _is_draw(node, self._turn) or (isinstance(node, ast.Name) and node.id in self._names)

    def _is_scaled(self, node: ast.AST) -> bool:
        """Whether an expression is one draw, with other numbers added to it or multiplying it."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div):
            return self._is_scaled(node.left) != self._is_scaled(node.right)
        return self._holds_draw(node)

    def _shape(self, node: ast.expr, parts: list[ast.expr]) -> ast.expr:
        """An expression with `parts[0]` for its draw, and `parts[1]` and so on for other operands. Fills `parts`."""
        if isinstance(node, ast.BinOp) and self._is_scaled(node):
            return ast.BinOp(self._shape(node.left, parts), node.op, self._shape(node.right, parts))
        if is_draw := self._holds_draw(node):
            parts[0] = self._draw(node)
        else:
            parts.append(self.visit(node))
        return ast.Subscript(ast.Name("parts", ast.Load()), ast.Constant(0 if is_draw else len(parts) - 1), ast.Load())

    def _look(self, node: ast.expr, shape: ast.expr, parts: list[ast.expr]) -> ast.AST:
        return ast.copy_location(self._verb("_look", ast.Constant(ast.unparse(shape)), *parts), node)

    def _draw(self, node: Any) -> ast.expr:
        if isinstance(node, ast.Call):
            self.generic_visit(node)
            node.func.attr = "_new_draw"  # type: ignore[attr-defined]
        return node

    def _verb(self, name: str, *arguments: ast.expr) -> ast.expr:
        return ast.Call(ast.Attribute(ast.Name(self._turn, ast.Load()), name, ast.Load()), list(arguments), [])


class Looker(Turn):
    """Takes a look in plain Python, once for each of its outcomes."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._way = 0
        self.chances: tuple[Any, ...] = ()  # of the last look; none if it made no event

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Any, ...]) -> Any:
        self.chances = chances
        return outcomes[self._way]

    def outcomes(self, shape: str, ends: tuple[Any, Any], region: Any, operands: tuple[Any, ...]) -> tuple[Any, ...]:
        """Each result of a look, with the draw's region after it. `region` is None before the first look.

        shape: the look's source, in terms of `parts`: a draw between two `ends`, and then the `operands`.
        """
        if not all(isinstance(each, Real) or each in _ROUNDINGS.values() for each in (*ends, *operands)):
            raise OnlyInPython
        found: list[tuple[Any, Any]] = []
        self.chances, code = (), compile(shape, __file__, "eval")
        while len(found) < max(1, len(self.chances)):
            self._way, self._ledger = len(found), None
            draw = self.uniform(*ends)
            [group] = self._ledger.groups  # type: ignore[attr-defined]
            group.region, group.is_new = region or (), region is None
            found.append((eval(code, {"parts": (draw, *operands)}), None if group.is_new else group.region))
        return tuple(found)
