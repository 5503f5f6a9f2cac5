"""The formulas that rules are handed. They can compute with one, but nothing that they do may depend on its value."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any, NoReturn

from zermelo.algebra.formula import Formula, Quotient, not_a_number
from zermelo.algebra.numbers import mapped


def _refusal(done: str) -> Callable[..., Any]:
    def refuse(self: Opaque, *_: Any) -> NoReturn:
        raise not_a_number(self, done)

    return refuse


class Opaque(Formula):
    """Refuses each use that needs a value, whoever makes it. A verb takes the `comparable` formula in its place."""

    __slots__ = ("_comparable",)
    _comparable: Formula

    __lt__ = __le__ = __gt__ = __ge__ = _refusal("compared")
    __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refusal("made a whole number")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refusal("used with // or %")
    __float__ = __complex__ = _refusal("made a float, as float() and the math module would")
    __abs__ = _refusal("put in abs()")
    __rpow__ = _refusal("an exponent")
    __bool__ = _refusal("true or false")
    __hash__ = _refusal("looked up in a set, a dict or a cache, which would compare it")

    def __eq__(self, other: object) -> bool:
        is_same = super().__eq__(other)
        if not is_same and isinstance(other, Quotient | Real | Decimal):
            raise not_a_number(self, "compared")
        return is_same

    def comparable(self) -> Formula:
        if not hasattr(self, "_comparable"):  # kept, since hashing a new one is slow
            self._comparable = Formula(self.numer, self.denom, self.space)
        return self._comparable


def opaque(value: Any) -> Any:
    """A setting or an option with its formulas as the rules get them."""
    return mapped(value, lambda each: Opaque(each.numer, each.denom, each.space) if type(each) is Formula else each)
