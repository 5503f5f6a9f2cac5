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
from zermelo.model.reading.links import UNSET
from zermelo.model.reading.traits import last_name
from zermelo.rules.uniform.draw import Draw
from zermelo.simulations.program import Program, Source
from zermelo.simulations.stand_ins import Generator

# Of the libraries that a simulation may use, only `operator` and `itertools` apply operators to what they are given.
_INDIFFERENT = {"itemgetter", "attrgetter", "getitem", "contains", "not_", "truth", "and_", "or_", "xor"}
_INDIFFERENT |= {"lt", "le", "gt", "ge", "eq", "ne", "chain", "from_iterable", "count", "cycle", "repeat", "islice"}
_INDIFFERENT |= {"product", "permutations", "combinations", "combinations_with_replacement", "pairwise", "groupby"}
_INDIFFERENT |= {"takewhile", "dropwhile", "filterfalse", "compress", "starmap", "zip_longest", "tee"}
_SPECIAL = {"__invert__", "__add__", "__radd__", "__mul__", "__rmul__"}


def reaches_numpy(program: Program) -> bool:
    """Whether a program names or holds anything of NumPy's."""
    held = [*(link.value for link in program.reach.found.values()), *program.constants.values()]
    names = (str(each) if isinstance(each, Generator) else known.library_name(each) for each in held)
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
        if not self._may_join_truths(node.op, node.value):
            return node
        if self.source.only_reads(old := copy.deepcopy(node.target)):
            old.ctx = ast.Load()
            node.value = self._guarded(second, node, old, node.value)
        else:
            node.value = self._guarded(no_truth, node, node.value)
        return node

    def visit_Match(self, node: ast.Match) -> ast.stmt:
        self.generic_visit(node)
        patterns = [each for case in node.cases for each in ast.walk(case.pattern)]
        tests_type = (
            (isinstance(each, ast.MatchSingleton) and each.value is not None)
            or (isinstance(each, ast.MatchClass) and last_name(each.cls) in ("bool", "int"))
            for each in patterns
        )
        if self.has_numpy and any(tests_type):
            node.subject = self._guarded(no_truth_inside, node, node.subject)
        return node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.expr:
        """A library's function may add truth values, or look at their type, unless it is known not to."""
        value = self.source.value_of(node) if self.has_numpy and isinstance(node.ctx, ast.Load) else UNSET
        is_special = self.has_numpy and last_name(node) in _SPECIAL
        return self._guarded(_refuse, node) if is_special or (value is not UNSET and self._may_tell(value)) else node

    def _may_tell(self, value: Any) -> bool:
        if not callable(value):
            return False
        name = known.library_name(value)
        package, last = name.partition(".")[0], name.rpartition(".")[2]
        return package in ("operator", "itertools") and last not in _INDIFFERENT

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
        if (refusal := self.visit_Name(node)) is not node:
            return refusal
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


def no_truth_inside(value: Any) -> Any:
    for each in value if type(value) in (tuple, list) else ():
        no_truth_inside(each)
    return no_truth(value)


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
