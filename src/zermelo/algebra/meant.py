"""Floats that compute as the fractions which their author meant, so that `0.1 + 0.2 == 0.3`."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, ClassVar

from zermelo.algebra.numbers import Exactly, Ratio, meant_by

_MOST_BITS = 4_000  # in the terms of a fraction; past that, arithmetic goes on in plain floats


def fraction_of(value: Any) -> Fraction | int | None:
    """The fraction that a number stands for, if it stands for one."""
    if isinstance(value, Meant):
        return value.exact
    if isinstance(value, float):
        return meant_by(float(value)) if math.isfinite(value) else None
    return value if isinstance(value, int | Fraction) else None


def has_drifted(value: float) -> bool:
    """Whether rounding has moved a float off the one nearest to what it means, as it has `0.1 + 0.2`."""
    return (exact := fraction_of(value)) is not None and float(exact) != value


def _exactly(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[["Meant", Any], Any]:
    def method(self: "Meant", other: Any) -> Any:
        if not isinstance(other, int | float | Fraction):
            return NotImplemented
        order = -1 if is_reflected else 1
        rounded = operation(*(float(self), float(other) if isinstance(other, float) else other)[::order])
        if (exact := fraction_of(other)) is None or not isinstance(rounded, float) or not math.isfinite(rounded):
            return rounded
        if (result := _result(operation, *(self.exact.as_integer_ratio(), exact.as_integer_ratio())[::order])) is None:
            return rounded
        Meant.corrections += float(result) != rounded
        return result

    return method


@lru_cache(maxsize=1 << 14)
def _result(operation: Callable[[Any, Any], Any], left: Ratio, right: Ratio) -> "Meant | None":
    if operation is operator.pow and (right[1] != 1 or abs(right[0]) > _MOST_BITS):
        return None
    exact = Fraction(operation(Fraction(*left), Fraction(*right)))
    return Meant(exact) if max(exact.numerator.bit_length(), exact.denominator.bit_length()) <= _MOST_BITS else None


def _compared(relation: Callable[[Any, Any], bool]) -> Callable[["Meant", Any], Any]:
    def method(self: "Meant", other: Any) -> Any:
        if not isinstance(other, int | float | Fraction):
            return NotImplemented
        rounded = relation(float(self), float(other) if isinstance(other, float) else other)
        if (exact := fraction_of(other)) is None:
            return rounded
        Meant.corrections += (holds := relation(self.exact, exact)) != rounded
        return holds

    return method


class Meant(Exactly):
    """The float nearest to the fraction `exact`. Arithmetic is done on the fractions, so no error builds up."""

    __slots__ = ()
    corrections: ClassVar[int] = 0  # how many results so far have differed from those of plain floats

    def __new__(cls, exact: Fraction | int) -> "Meant":
        self = super().__new__(cls, exact)
        self.exact = Fraction(exact)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Meant, (self.exact,)

    __add__, __radd__ = _exactly(operator.add), _exactly(operator.add, True)
    __sub__, __rsub__ = _exactly(operator.sub), _exactly(operator.sub, True)
    __mul__, __rmul__ = _exactly(operator.mul), _exactly(operator.mul, True)
    __truediv__, __rtruediv__ = _exactly(operator.truediv), _exactly(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _exactly(operator.floordiv), _exactly(operator.floordiv, True)
    __mod__, __rmod__ = _exactly(operator.mod), _exactly(operator.mod, True)
    __pow__, __rpow__ = _exactly(operator.pow), _exactly(operator.pow, True)  # type: ignore[assignment]

    __eq__, __ne__ = _compared(operator.eq), _compared(operator.ne)
    __lt__, __le__ = _compared(operator.lt), _compared(operator.le)
    __gt__, __ge__ = _compared(operator.gt), _compared(operator.ge)
    __hash__ = float.__hash__

    @property
    def numerator(self) -> int:
        """A `Fraction` reads the two terms to compare itself with this number, which counts as a correction."""
        Meant.corrections += 1
        return self.exact.numerator

    @property
    def denominator(self) -> int:
        return self.exact.denominator

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __neg__(self) -> "Meant":
        return Meant(-self.exact)

    def __pos__(self) -> "Meant":
        return self

    def __abs__(self) -> "Meant":
        return Meant(abs(self.exact))

    def __round__(self, digits: Any = None) -> Any:
        rounded = round(float(self), digits)
        return rounded if digits is None else as_meant(rounded)


Rational.register(Meant)


def as_meant(value: float) -> float:
    """A float as a `Meant`, unless it stands for no simple fraction."""
    if isinstance(value, Meant) or (exact := fraction_of(value)) is None:
        return value
    Meant.corrections += float(exact) != value
    return Meant(exact)
