"""Put a guard wherever a rounded float may steer play. A guard raises `Drifted` if the rounding decides the outcome.

That is taken to be so where two floats agree to eleven digits, and a tie between them would go the other way. Floats
that compute as they were meant (`algebra/meant.py`) have no rounding, and pass.
"""

import ast
import copy
import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from numbers import Rational
from typing import Any

import numpy as np

from zermelo.algebra.meant import Meant, MeantArray, has_drifted
from zermelo.algebra.numbers import is_residue
from zermelo.errors import Drifted
from zermelo.model.marks import leave_to_python
from zermelo.model.reading.float_flow import BISECTING, ROUNDING, FloatFlow
from zermelo.model.reading.traits import last_name
from zermelo.rules.floats import MEND
from zermelo.rules.game import Game, Position
from zermelo.simulations.program import Program, Source, bound_in

_CLOSE = 1e-11
_RELATIONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_UNIFORM = ("random", "rand", "uniform")  # a comparison with such a draw reads a float as it was meant


def guard_close_calls(program: Program, game: Game, starts: Sequence[Position]) -> None:
    """Add the guards to a program's syntax."""
    steering = set(FloatFlow(program.reach, [each.tree for each in program.sources.values()], game, starts).steering())
    for source in program.sources.values() if steering else ():
        ast.fix_missing_locations(_Guards(source, steering).visit(source.tree))


class _Guards(ast.NodeTransformer):
    def __init__(self, source: Source, steering: set[ast.AST]) -> None:
        self.source, self.steering, self.call = source, steering, source.program.call
        assigned = [each for each in ast.walk(source.tree) if isinstance(each, ast.Assign) and _is_uniform(each.value)]
        names = [last_name(each.targets[0]) for each in assigned]
        self.draws = {name for name, count in bound_in(source.tree).items() if names.count(name) == count}

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        return ast.copy_location(self._guarded(node), node) if node in self.steering else node

    def _guarded(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.Compare():
                return self._comparison(node)
            case ast.BinOp(left, operator, right):
                return self.call(divided, left, right, ast.Constant(isinstance(operator, ast.Mod)))
            case ast.AugAssign(target, _, value) if self.source.only_reads(old := copy.deepcopy(target)):
                old.ctx = ast.Load()
                node.value = self.call(divisor_of, old, value)
            case ast.Call(function, [first, second]) if last_name(function) == "divmod":
                node.args = [ast.Starred(self.call(with_divisor, first, second), ast.Load())]
            case ast.Call(function, [items, sought, *rest]) if last_name(function) in BISECTING:
                node.args = [ast.Starred(self.call(placed_among, items, sought), ast.Load()), *rest]
            case ast.Call(function, [first, *rest]) if last_name(function) in ROUNDING:
                if not self._is_draw(first) and not any(isinstance(each, ast.Starred) for each in node.args):
                    digits = (copy.deepcopy(rest[0]) if rest else ast.Constant(0)) if _is_round(function) else None
                    if digits is None or self.source.only_reads(digits):
                        node.args[0] = self.call(to_round, first, digits or ast.Constant(None))
            case ast.Call(function, [items], named) if keys := [each.value for each in named if each.arg == "key"]:
                if self.source.only_reads(keys[0]):
                    node.args[0] = self.call(ranked, items, copy.deepcopy(keys[0]))
            case ast.Call(function, [first, *_]) if not isinstance(first, ast.Starred):
                node.args[0] = self.call(tested if last_name(function) == "bool" else looked_up, first)
            case ast.If() | ast.While() | ast.IfExp():
                node.test = self.call(tested, node.test)
            case ast.UnaryOp():
                node.operand = self.call(tested, node.operand)
            case ast.Match():
                node.subject = self.call(looked_up, node.subject)
            case ast.Subscript() if not any(isinstance(each, ast.Slice) for each in ast.walk(node.slice)):
                node.slice = self.call(looked_up, node.slice)
        return node

    def _comparison(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        is_simple = all(isinstance(each, _RELATIONS) for each in node.ops)
        if is_simple and all(self._is_draw(a) or self._is_draw(b) for a, b in pairwise(operands)):
            return node
        if not is_simple or not all(map(self.source.only_reads, operands[1:-1])):
            node.left = self.call(looked_up, node.left)
            node.comparators = [self.call(looked_up, each) for each in node.comparators]
            return node
        halves: list[ast.expr] = [
            self.call(compared, *copy.deepcopy(pair), ast.Constant(_RELATIONS.index(type(relation))))
            for pair, relation in zip(pairwise(operands), node.ops, strict=True)
        ]
        return ast.BoolOp(ast.And(), halves) if halves[1:] else halves[0]

    def _is_draw(self, node: ast.AST) -> bool:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div):
            return self._is_draw(node.left) or self._is_draw(node.right)
        return _is_uniform(node) or (isinstance(node, ast.Name) and node.id in self.draws)


def _is_uniform(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in _UNIFORM


def _is_round(function: ast.expr) -> bool:
    return last_name(function) == "round"


# The guards. They are written in the Python that compiles, and numbers go to a check whose result is remembered.


def compared(left: Any, right: Any, relation: int) -> Any:
    """The comparison at this place in `_RELATIONS`."""
    if type(left) is not int or type(right) is not int:
        if type(left) in (int, float) and type(right) in (int, float):
            _check_numbers(left, right, relation)
        else:
            leave_to_python()
            _check_parts(left, right, relation)
    return _holds(left, right, relation)


def _holds(left: Any, right: Any, relation: int) -> Any:
    if relation < 2:
        return left <= right if relation else left < right
    if relation < 4:
        return left >= right if relation == 3 else left > right
    return left != right if relation == 5 else left == right


def tested(value: Any) -> Any:
    """A value whose truth is asked."""
    if type(value) is float:
        _check_numbers(value, 0, 4)
    return value


def looked_up(value: Any) -> Any:
    """A value that is sought among others, where only an equal one is found."""
    if type(value) is float:
        _check_no_drift(value)
    return value


def to_round(value: Any, digits: int | None) -> Any:
    """A value that is rounded to so many digits, or with None is cut down or up to a whole number."""
    if type(value) is not int:
        _check_rounding(value, digits) if type(value) is float else _check_other(value, digits)
    return value


def divisor_of(value: Any, divisor: Any) -> Any:
    """The divisor in `value // divisor` or `value % divisor`."""
    if (type(value), type(divisor)) in ((float, float), (float, int), (int, float)):
        _check_division(value, divisor)
    return divisor


def with_divisor(value: Any, divisor: Any) -> tuple[Any, Any]:
    return value, divisor_of(value, divisor)


def divided(value: Any, divisor: Any, wants_rest: bool) -> Any:
    return value % divisor_of(value, divisor) if wants_rest else value // divisor_of(value, divisor)


def ranked(items: Iterable[Any], key: Callable[[Any], Any] | None) -> list[Any]:
    """Items that are put in order by a key."""
    listed = list(items)
    keys = listed if key is None else [key(each) for each in listed]
    for place in range(len(keys)):
        for other in keys[:place]:
            compared(keys[place], other, 4)
    return listed


def placed_among(items: Any, sought: Any) -> tuple[Any, Any]:
    """Sorted items, and a value whose place among them is sought."""
    for each in items if type(sought) in (int, float) else ():
        compared(each, sought, 4)
    return items, sought


@lru_cache(maxsize=1 << 14, typed=True)
def _check_numbers(left: float, right: float, relation: int) -> bool:
    is_close = math.isclose(left, right, rel_tol=_CLOSE) or (not (left and right) and is_residue(left - right))
    if is_close and _holds(left, right, relation) != _holds(0, 0, relation):
        raise _drifted(f"compares {left!r} with {right!r}")
    return True


def _check_parts(left: Any, right: Any, relation: int) -> None:
    kinds = {type(left), type(right)}
    if kinds <= {tuple, list}:
        for pair in zip(left, right, strict=False):
            _check_parts(*pair, 4)
    elif kinds & {Meant, MeantArray}:
        return
    elif np.ndarray in kinds and all(np.asarray(each).dtype.kind in "iuf" for each in (left, right)):
        for pair in np.broadcast(left, right):
            _check_parts(*pair, relation)
    elif kinds & {float, np.float64} and all(issubclass(each, float | Rational) for each in kinds):
        _check_numbers(float(left), float(right), relation)


@lru_cache(maxsize=1 << 14)
def _check_no_drift(value: float) -> bool:
    if has_drifted(value):
        raise _drifted(f"looks for {value!r}")
    return True


@lru_cache(maxsize=1 << 14)
def _check_rounding(value: float, digits: int | None) -> bool:
    """`round` may go either way at a true half, as it does in Python, so only a value that misses a half counts."""
    scale = 1 if digits is None else 2 * 10.0**digits
    if math.isfinite(value * scale) and math.isclose(value * scale, edge := round(value * scale), rel_tol=_CLOSE):
        if value != edge / scale and (digits is None or edge % 2) and abs(edge) < 0.01 / _CLOSE:
            raise _drifted(f"rounds {value!r}")
    elif digits is None and is_residue(value):
        raise _drifted(f"rounds {value!r}")
    return True


def _check_other(value: Any, digits: int | None) -> None:
    leave_to_python()
    if type(value) is np.float64:
        _check_rounding(float(value), digits)


@lru_cache(maxsize=1 << 14, typed=True)
def _check_division(value: float, divisor: float) -> bool:
    ratio = value / divisor if divisor and value % divisor else math.inf
    if abs(ratio) < 0.01 / _CLOSE and math.isclose(ratio, round(ratio), rel_tol=_CLOSE):
        raise _drifted(f"divides {value!r} by {divisor!r}")
    return True


def _drifted(what: str) -> Drifted:
    return Drifted(f"Rounding changes the game: this line {what}, and only the last digits decide the outcome. {MEND}")
