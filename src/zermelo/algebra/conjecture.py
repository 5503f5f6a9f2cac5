"""A float that is believed and not proven, with the range that is proven."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from numbers import Real
from typing import Any

MARK = " (conjectured)"

Operation = Callable[[Any, Any], Any]


class Conjecture(float):
    """A figure that stopped changing as more of a game with no last position was explored.

    Only `low <= truth <= high` is proven, and either end may be infinite. Arithmetic on a conjecture gives another,
    and its text is always marked. `float(conjecture)` is the bare figure.
    """

    __slots__ = ("_high", "_low")
    __array_priority__ = 1.0  # so that NumPy's own floats leave the arithmetic to this class
    _low: float
    _high: float

    def __new__(cls, figure: float, low: float = -math.inf, high: float = math.inf) -> Conjecture:
        made = super().__new__(cls, figure)
        made._low, made._high = float(low), float(high)
        return made

    @property
    def low(self) -> float:
        """The truth is proven to be at least this."""
        return self._low

    @property
    def high(self) -> float:
        """The truth is proven to be at most this."""
        return self._high

    def __reduce__(self) -> tuple[Any, ...]:
        return Conjecture, (float(self), self.low, self.high)

    def __repr__(self) -> str:
        return f"Conjecture({float(self)!r}, low={self.low!r}, high={self.high!r})"

    def __str__(self) -> str:
        return f"{float(self)}{MARK}"

    def __format__(self, form: str) -> str:
        return f"{float(self):{form}}{MARK}"

    def __pos__(self) -> Conjecture:
        return self

    def __neg__(self) -> Conjecture:
        return Conjecture(-float(self), -self.high, -self.low)

    def __abs__(self) -> Conjecture:
        return Conjecture(abs(float(self)), max(0.0, self.low, -self.high), max(self.high, -self.low))

    def __round__(self, digits: Any = None) -> Any:
        if digits is None:
            return round(float(self))
        figure = round(float(self), digits)
        return Conjecture(figure, min(self.low, figure), max(self.high, figure))


def holds_conjecture(answer: Any) -> bool:
    """Whether an answer is a conjecture, or is a tuple, a list or a dict with one in it."""
    if isinstance(answer, dict | tuple | list):
        return any(map(holds_conjecture, answer.values() if isinstance(answer, dict) else answer))
    return isinstance(answer, Conjecture)


def range_text(low: float, high: float) -> str:
    """What is proven of a number, in words. The ends are rounded outwards."""
    from decimal import ROUND_CEILING, ROUND_FLOOR, Context

    least, most = (
        f"{float(Context(prec=10, rounding=way).create_decimal(end)):.10g}"
        for end, way in ((low, ROUND_FLOOR), (high, ROUND_CEILING))
    )
    if low == -math.inf:
        return "not proven to lie in any range (-inf to inf)" if high == math.inf else f"proven to be at most {most}"
    return f"proven to be at least {least}" if high == math.inf else f"proven to lie between {least} and {most}"


def _ends(number: Any) -> tuple[float, float]:
    if isinstance(number, Conjecture):
        return number.low, number.high
    near = float(number)
    return (near, near) if near == number else (math.nextafter(near, -math.inf), math.nextafter(near, math.inf))


def _range_of(operation: Operation, left: tuple[float, float], right: tuple[float, float]) -> tuple[float, float]:
    """The range of an operation's results: that at the corners where it is monotonic in each operand, else any."""
    is_monotonic = (
        operation in (operator.add, operator.sub, operator.mul)
        or (operation is operator.truediv and not right[0] <= 0 <= right[1])
        or (operation is operator.pow and (left[0] > 0 or (left[0] == 0 and right[0] > 0)))
    )
    try:
        corners = [operation(one, other) for one in left for other in right] if is_monotonic else [math.nan]
    except OverflowError:
        corners = [math.nan]
    if any(map(math.isnan, corners)):
        return -math.inf, math.inf
    return math.nextafter(min(corners), -math.inf), math.nextafter(max(corners), math.inf)


def _method(operation: Operation, is_swapped: bool) -> Operation:
    def method(self: Conjecture, other: Any) -> Any:
        if not isinstance(other, Real):
            return NotImplemented
        left, right = (other, self) if is_swapped else (self, other)
        return Conjecture(operation(float(left), float(right)), *_range_of(operation, _ends(left), _ends(right)))

    return method


for _name in ("add", "sub", "mul", "truediv", "pow", "floordiv", "mod"):
    setattr(Conjecture, f"__{_name}__", _method(getattr(operator, _name), False))
    setattr(Conjecture, f"__r{_name}__", _method(getattr(operator, _name), True))
