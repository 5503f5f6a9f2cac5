"""Floats that compute as the fractions which their author meant, so that `0.1 + 0.2 == 0.3`."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, ClassVar

import numpy as np

from zermelo.algebra.numbers import Exactly, Ratio, meant_by

_MOST_BITS = 4_000  # in the terms of a fraction; past that, arithmetic goes on in plain floats
_MOST_ITEMS = 1_000  # in the arrays of one operation; past that, likewise
_ARITHMETIC = {np.add, np.subtract, np.multiply, np.divide, np.floor_divide, np.remainder, np.power, np.matmul}
_RELATIONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}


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


def _numpy_exactly(_: Any, operation: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
    """NumPy's hook for an operation on a `Meant` or a `MeantArray`. Arithmetic and comparisons are on the fractions."""
    operands, outputs = tuple(map(_without_hook, operands)), tuple(map(_without_hook, keywords.pop("out", ())))
    keywords = {name: _without_hook(each) for name, each in keywords.items()}
    arrays = [] if method == "at" or keywords.get("where", True) is not True else [*map(np.asarray, operands)]
    is_small = bool(arrays) and all(each.size <= _MOST_ITEMS and each.dtype.kind in "biuf" for each in arrays)
    is_exact = is_small and operation in _ARITHMETIC | _RELATIONS and any(each.dtype == float for each in arrays)
    objects = [_as_objects(each) for each in arrays] if is_exact else []  # before an output overwrites an operand
    result = getattr(operation, method)(*operands, **keywords, **({"out": outputs} if outputs else {}))
    if is_exact and np.asarray(result).dtype in (float, bool) and np.isfinite(result).all():
        exact = getattr(operation, method)(*objects, **keywords | ({"dtype": None} if "dtype" in keywords else {}))
        if isinstance(result, np.ndarray):
            result[...] = exact
        else:
            result = exact if isinstance(exact, Meant) else type(result)(exact)
    return result.view(MeantArray) if type(result) is np.ndarray and result.dtype == float else result


def _without_hook(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, MeantArray) else float(value) if type(value) is Meant else value


def _as_objects(array: np.ndarray) -> np.ndarray:
    items = [as_meant(each) if type(each) is float else each for each in array.ravel().tolist()]
    return np.array(items, object).reshape(array.shape)


class MeantArray(np.ndarray):
    """An array of floats whose items are read as `Meant`."""

    __array_ufunc__ = _numpy_exactly  # type: ignore[assignment]

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return as_meant(item) if isinstance(item, float) else item

    def tolist(self) -> Any:
        return _as_objects(self.view(np.ndarray)).tolist()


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
    __array_ufunc__ = _numpy_exactly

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


def float_as_meant(value: Any = 0.0, /) -> float:
    """What `float(value)` gives, as a `Meant`."""
    return Meant(value) if type(value) is Fraction else value if type(value) is Meant else as_meant(float(value))
