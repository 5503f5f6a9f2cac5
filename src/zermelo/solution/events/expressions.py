"""The sides of an event's comparisons, as functions built from a short list of syntax. Nothing typed is run as code."""

import ast
import dataclasses
import math
import operator
from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from numbers import Number
from typing import Any

from zermelo.algebra.numbers import read_number
from zermelo.errors import SettingError, unknown
from zermelo.rules.frozen import Frozen, thawed, with_items

Expression = Callable[[Any], Any]  # of whatever its names are read from: a position, or some totals

SIGNS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.eq, ast.IsNot: operator.ne},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.In: lambda part, whole: part in whole, ast.NotIn: lambda part, whole: part not in whole},
}
_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod},
    **{ast.Div: lambda top, bottom: Fraction(1) * top / bottom, ast.FloorDiv: operator.floordiv},
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max, "sum": sum, "len": len}


def expression(node: ast.expr, known: Callable[[ast.expr], Expression | None]) -> Expression:
    """The function that some syntax stands for. `known` has first say on each node, and must take every name."""

    def of(part: ast.expr | None) -> Expression:
        return constant(None) if part is None else expression(part, known)

    if (own := known(node)) is not None:
        return own
    match node:
        case ast.Constant(value=value) if value is None or type(value) in (int, float, bool, str):
            return constant(as_meant(value))
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return _applied(lambda *values: values, *map(of, items))
        case ast.Set(elts=items):
            return _applied(lambda *values: frozenset(values), *map(of, items))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _applied(operator.neg if isinstance(sign, ast.USub) else operator.pos, of(operand))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _applied(lambda value: not truth(value), of(operand))
        case ast.BoolOp(op=word, values=values):
            joined, parts = all if isinstance(word, ast.And) else any, list(map(of, values))
            return lambda source: joined(truth(part(source)) for part in parts)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            work = _OPERATORS[type(sign)]
            return _applied(lambda one, other: work(_number(one), _number(other)), of(left), of(right))
        case ast.Compare(left=left, ops=[sign], comparators=[right]):
            return _applied(SIGNS[type(sign)], of(left), of(right))
        case ast.Compare():
            return of(ast.BoolOp(ast.And(), [*single_comparisons(node)]))
        case ast.Subscript(value=whole, slice=index):
            return _applied(_item, of(whole), of(index))
        case ast.Slice(lower=lower, upper=upper, step=step):
            return _applied(slice, of(lower), of(upper), of(step))
        case ast.Attribute(value=whole, attr=name):
            return _applied(_member, of(whole), constant(name))
        case ast.Call(func=ast.Attribute(value=whole, attr="count"), args=[item], keywords=[]):
            return _applied(_count, of(whole), of(item))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name != "ever":
            if name not in _FUNCTIONS:
                raise unknown("function", name, ["ever", *_FUNCTIONS])
            return _applied(_FUNCTIONS[name], *map(of, arguments))
    raise SettingError(
        f"{ast.unparse(node)!r} cannot be part of a comparison, which has names, numbers, text in quotes, "
        f"+ - * / // %, items such as scores[0], .count(...) and {', '.join(_FUNCTIONS)}."
    )


def single_comparisons(node: ast.Compare) -> list[ast.Compare]:
    """`1 < x <= 3` as `1 < x` and `x <= 3`."""
    sides = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
    return [ast.Compare(left, [sign], [right]) for left, sign, right in sides]


def constant(value: Any) -> Expression:
    return lambda _: value


def as_meant(value: Any) -> Any:
    """A value with each float as the fraction that its author meant, so that 0.1 + 0.2 is 0.3.

    Lists become tuples and sets frozensets, as they are in an event's own text.
    """
    if isinstance(value, float) and math.isfinite(value):
        return read_number(value, "A number")[0]
    value = thawed(value) if isinstance(value, Frozen) else value
    if type(value) in (list, set):
        return (tuple if type(value) is list else frozenset)(map(as_meant, value))
    return with_items(value, as_meant)


def truth(value: Any) -> bool:
    """A value that must be True or False, as 1 and 0 are too."""
    if value not in (True, False):
        raise TypeError(f"{value!r} is neither True nor False, so compare it with something")
    return bool(value)


def _applied(function: Callable[..., Any], *parts: Expression) -> Expression:
    if len(parts) == 2:
        one, other = parts
        return lambda source: function(one(source), other(source))
    return lambda source: function(*[part(source) for part in parts])


def _number(value: Any) -> Any:
    if type(value) is not int and not isinstance(value, Number):
        raise TypeError(f"{value!r} is no number")
    return value


def _item(whole: Any, index: Any) -> Any:
    return as_meant(whole[int(index) if type(index) is Fraction and index.denominator == 1 else index])


def _member(whole: Any, name: str) -> Any:
    """A field of a named tuple or a dataclass, or an Enum's name or value. Any other attribute might run code."""
    names = ("name", "value") if isinstance(whole, Enum) else getattr(type(whole), "_fields", ())
    if dataclasses.is_dataclass(whole):
        names = tuple(field.name for field in dataclasses.fields(whole))
    if name not in names:
        raise unknown(f"part of {whole!r} called", name, names)
    return as_meant(getattr(whole, name))


def _count(whole: Any, item: Any) -> int:
    return whole.count(item) if type(whole) is str else [*map(as_meant, whole)].count(item)
