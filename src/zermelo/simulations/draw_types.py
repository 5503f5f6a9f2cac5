"""Refuse what depends on whether a uniform draw is a float of Python's or of NumPy's, which a draw does not record.

Comparing NumPy's floats gives NumPy's truth values. Their `~` is `not` and their `+` is `or`, where Python's count as
whole numbers. So in a program that has both NumPy and uniform draws, any `bool` may stand for one of NumPy's.
"""

import ast
import copy
from typing import Any, NoReturn

import numpy as np

from zermelo.errors import Unsupported
from zermelo.model.marks import leave_to_python
from zermelo.model.reading import known
from zermelo.rules.uniform.draw import Draw
from zermelo.simulations.program import Program, Source


def reaches_numpy(program: Program) -> bool:
    """Whether a program names or holds anything of NumPy's."""
    held = [*(link.value for link in program.reach.found.values()), *program.constants.values()]
    names = (str(each) if type(each).__name__ == "Generator" else known.library_name(each) for each in held)
    return any(isinstance(each, np.ndarray | np.generic) for each in held) or any("numpy" in each for each in names)


class TypeGuards(ast.NodeTransformer):
    """Puts a guard on each operation whose result may depend on the type of a draw, or of a comparison with one."""

    def __init__(self, source: Source, has_numpy: bool) -> None:
        self.source, self.has_numpy = source, has_numpy

    def _guarded(self, guard: Any, like: ast.AST, *values: ast.expr) -> ast.expr:
        return ast.copy_location(self.source.program.call(guard, *values), like)

    def _may_join_truths(self, operator: ast.operator, *operands: ast.expr) -> bool:
        return self.has_numpy and isinstance(operator, ast.Add | ast.Mult) and all(map(_may_be_truth, operands))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if self.has_numpy and isinstance(node.op, ast.Invert):
            node.operand = self._guarded(no_truth, node, node.operand)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not self._may_join_truths(node.op, node.left, node.right):
            return node
        return self._guarded(added if isinstance(node.op, ast.Add) else multiplied, node, node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if self._may_join_truths(node.op, node.value) and self.source.only_reads(old := copy.deepcopy(node.target)):
            old.ctx = ast.Load()
            node.value = self._guarded(second, node, old, node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        is_truth = [type(getattr(each, "value", None)) is bool for each in (node.left, node.comparators[0])]
        if self.has_numpy and isinstance(node.ops[0], ast.Is | ast.IsNot) and any(is_truth):
            if is_truth[0]:
                node.comparators[0] = self._guarded(no_truth, node, node.comparators[0])
            else:
                node.left = self._guarded(no_truth, node, node.left)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        called = self.source.value_of(node.func)
        if called is type and len(node.args) == 1:
            return self._guarded(type_of, node, node.args[0], ast.Constant(self.has_numpy))
        if called is isinstance and self.has_numpy:
            return self._guarded(is_instance, node, *node.args)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if self.has_numpy and node.attr == "dtype" and isinstance(node.ctx, ast.Load):
            node.value = self._guarded(no_draws, node, node.value)
        return node


def _may_be_truth(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.BitAnd | ast.BitOr | ast.BitXor)
    if isinstance(node, ast.Constant):
        return type(node.value) is bool
    return not isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.JoinedStr)


def no_truth(value: Any) -> Any:
    if isinstance(value, bool):
        _refuse()
    return value


def second(left: Any, right: Any) -> Any:
    return no_truth(right) if isinstance(left, bool) else right


def added(left: Any, right: Any) -> Any:
    return left + second(left, right)


def multiplied(left: Any, right: Any) -> Any:
    return left * second(left, right)


def type_of(value: Any, has_numpy: bool) -> type:
    if has_numpy and type(value) in (Draw, bool):
        _refuse()
    return float if type(value) is Draw else type(value)


def is_instance(value: Any, kinds: Any) -> bool:
    leave_to_python()
    alike = (0.5, np.float64(0.5)) if type(value) is Draw else (value, np.True_) if type(value) is bool else (value,)
    if len(answers := {isinstance(each, kinds) for each in alike}) > 1:
        _refuse()
    return answers.pop()


def no_draws(value: Any) -> Any:
    leave_to_python()
    if type(value) is Draw or (isinstance(value, np.ndarray) and Draw in map(type, value.flat)):
        _refuse()
    return value


def _refuse() -> NoReturn:
    leave_to_python()
    raise Unsupported(
        "This line treats Python's floats or truth values differently from NumPy's, and Zermelo cannot tell which a "
        "uniform draw would give. Write `not`, `or` and `and` for truth values, or turn them into numbers with int."
    )
