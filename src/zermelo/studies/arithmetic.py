"""Arithmetic on answers and settings, such as `throws/cups^2` or `variance(throws)`. Nothing typed is run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import arb, fmpq, fmpz

from zermelo.algebra.number_text import is_formula, plain_number
from zermelo.errors import SettingError, TooLarge, unknown

_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_SIGNS = str.maketrans({"^": "**", "\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*", "²": "**2", "³": "**3"})
_OF_A_TALLY = ("mean", "variance", "var", "sd")
_FUNCTIONS = (*_OF_A_TALLY, "sqrt", "log", "abs")
_MOST_BITS = 10_000_000
_LONGEST = 300

# Gives a name's number or formula: its "variance", its "mean", or with None whatever the bare name means.
Lookup = Callable[[str, str | None], Any]


class NoValue(Exception):
    """The arithmetic has no answer at these numbers."""


def is_arithmetic(text: str) -> bool:
    """Whether a text is more than a name."""
    return bool(re.search(r"[-+*/(]", text.translate(_SIGNS)))


class Arithmetic:
    """A parsed expression. Fractions and formulas stay exact, and a ball stays a ball that holds the truth."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._source = re.sub(r"(\d*\.?\d+)\s*%", r"(\1/100)", text.translate(_SIGNS)).strip()
        try:
            if len(text) > _LONGEST:
                raise SyntaxError
            self._tree = ast.parse(self._source, mode="eval").body
        except (SyntaxError, ValueError):
            raise self._unreadable() from None

    def value(self, lookup: Lookup) -> Any:
        """The result. Raises `NoValue` for a division by zero and the like."""
        try:
            result = self._value(self._tree, lookup)
        except ZeroDivisionError:
            raise NoValue(f"{self.text} divides by zero.") from None
        if (type(result) is float and math.isnan(result)) or (isinstance(result, arb) and not result.is_finite()):
            raise NoValue(f"{self.text} has no value here.")
        return result

    def _value(self, node: ast.expr, lookup: Lookup) -> Any:
        match node:
            case ast.Constant(value=number) if type(number) in (int, float):
                typed = ast.get_source_segment(self._source, node) or ""
                if re.search(r"[eE][-+]?\d{5}", typed):
                    raise self._unreadable()
                return Fraction(number if type(number) is int else typed)
            case ast.Name(id=name):
                return lookup(name, None)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return -self._value(operand, lookup) if isinstance(sign, ast.USub) else self._value(operand, lookup)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return _power(self._value(left, lookup), self._value(right, lookup))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](*_alike(self._value(left, lookup), self._value(right, lookup)))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                return self._called(name, argument, lookup)
        raise self._unreadable()

    def _called(self, function: str, argument: ast.expr, lookup: Lookup) -> Any:
        if function not in _FUNCTIONS:
            raise unknown("function", function, _FUNCTIONS)
        if function in _OF_A_TALLY:
            name = getattr(argument, "id", getattr(argument, "value", None))
            if not isinstance(name, str):
                raise SettingError(f"{function} takes the name of one tally, as in {function}(steps).")
            moment = lookup(name, "mean" if function == "mean" else "variance")
            return _power(moment, Fraction(1, 2)) if function == "sd" else moment
        number = self._value(argument, lookup)
        if function != "log":
            return abs(number) if function == "abs" else _power(number, Fraction(1, 2))
        if is_formula(number):
            import sympy

            return sympy.log(number)
        return number if number == math.inf else _ball(number).log()

    def _unreadable(self) -> SettingError:
        return SettingError(
            f"{self.text[:_LONGEST]!r} cannot be read. Arithmetic has names, numbers, + - * / ^, brackets and "
            f"{', '.join(_FUNCTIONS)}, as in throws/cups^2 or variance(throws)."
        )


def _ball(number: Any) -> arb:
    return arb(fmpq(number.numerator, number.denominator)) if isinstance(number, int | Fraction) else arb(number)


def _alike(*numbers: Any) -> list[Any]:
    """Numbers that can be combined: balls if one is, and plain floats if one is infinite."""
    if any(map(is_formula, numbers)):
        if any(isinstance(each, arb) for each in numbers):
            raise NoValue("A formula cannot be combined with a number that is not exact.")
        return list(numbers)
    plain = list(map(plain_number, numbers))
    if float in map(type, plain):
        return list(map(float, plain))
    return list(map(_ball, plain)) if any(isinstance(each, arb) for each in plain) else plain


def _power(base: Any, exponent: Any) -> Any:
    base, exponent = _alike(base, exponent)
    if not (isinstance(base, Fraction) and isinstance(exponent, Fraction)):
        return math.nan if isinstance(result := base**exponent, complex) else result
    if abs(exponent) * max(base.numerator.bit_length(), base.denominator.bit_length()) > _MOST_BITS:
        raise TooLarge("A power in the arithmetic has millions of digits.")
    if exponent.denominator == 1:
        return base**exponent
    if base >= 0 and exponent.denominator < 100:
        root = Fraction(*(int(fmpz(each).root(exponent.denominator)) for each in base.as_integer_ratio()))
        if root**exponent.denominator == base:
            return root**exponent.numerator
    return _ball(base) ** _ball(exponent)
