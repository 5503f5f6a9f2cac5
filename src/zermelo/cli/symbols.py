"""Read a typed value that holds a `?`: a symbol, with or without a name and a range, or arithmetic on symbols."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import sympy

from zermelo.algebra.symbols import symbol
from zermelo.cli.numbers import parse_number
from zermelo.errors import SettingError

_NAME = r"[^\W\d]\w*"
_RANGED = re.compile(rf"\?\s*(?:({_NAME})\s*:)?\s*(.+?)\s*\.{{2,3}}\s*(.+)")
_OPERAND = re.compile(rf"\?({_NAME})?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*%?")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LONGEST = 200
_HIGHEST_POWER = 100


def read_formula(text: str, name: str) -> sympy.Expr:
    """`?`, `?q`, `?0..1/2`, `?q:0..inf` or `0.35-?q` as SymPy. A symbol with no name gets that of its setting."""
    typed = text.strip().replace("\N{MINUS SIGN}", "-")
    if ranged := _RANGED.fullmatch(typed):
        return symbol(ranged[1] or name, _end(ranged[2], name), _end(ranged[3], name))
    operands: dict[str, Any] = {}

    def placeholder(match: re.Match[str]) -> str:
        is_symbol = match[0].startswith("?")
        operand = symbol(match[1] or name) if is_symbol else sympy.Rational(parse_number(match[0], name))
        operands[f"_{len(operands)}"] = operand
        return f" _{len(operands) - 1} "

    try:
        if len(typed) <= _LONGEST and "_" not in _OPERAND.sub("", typed):
            source = _OPERAND.sub(placeholder, typed).replace("^", "**").strip()
            formula = _computed(ast.parse(source, mode="eval").body, operands)
            if not formula.has(sympy.zoo, sympy.nan):
                return formula
    except (SyntaxError, KeyError, ValueError):
        pass
    raise SettingError(
        f"{name}={text} is not a formula that can be read. Write {name}=? for a symbol between 0 and 1, "
        f"{name}=?2..5 for another range, or arithmetic with + - * / ^ on named symbols, as in {name}=1-?p."
    )


def _end(text: str, name: str) -> Any:
    infinite = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf}.get(text.lower())
    return parse_number(text, f"each end of the range of {name}") if infinite is None else infinite


def _computed(node: ast.expr, operands: dict[str, Any]) -> Any:
    match node:
        case ast.Name(key):
            return operands[key]
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_computed(operand, operands))
        case ast.BinOp(left, ast.Pow(), right):
            base, exponent = _computed(left, operands), _computed(right, operands)
            nested = any(isinstance(each, ast.Pow) for each in ast.walk(left))
            if exponent.is_Integer and abs(exponent) <= _HIGHEST_POWER and not nested:
                return base**exponent
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_computed(left, operands), _computed(right, operands))
    raise SyntaxError
