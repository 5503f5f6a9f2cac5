"""The number that `t.uniform` gives the rules: a constant plus multiples of draws, which acts as a float would.

Whatever needs the number's digits is refused, since it has none.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from numbers import Number, Real
from typing import TYPE_CHECKING, Any, NoReturn

from zermelo.algebra.meant import Meant, fraction_of
from zermelo.algebra.numbers import Symbolic, is_residue
from zermelo.algebra.regions.chances import by_sign
from zermelo.algebra.regions.forms import Form
from zermelo.rules.spreads import UNEVEN
from zermelo.rules.uniform.ledger import Exact, Group, Ledger, Unit, inexact
from zermelo.rules.uniform.showing import is_only_shown
from zermelo.support.notes import is_users

if TYPE_CHECKING:
    from zermelo.rules.turn import Turn

_TEXT = "(a uniform draw)"
_ALLOWED = "Draws can be added, scaled by constants, compared, sorted, passed to abs, min, max or int, and scored."
# NumPy looks for a method with its function's name on an object that it does not know.
_NEED_DIGITS = {*dir(float), *dir(math), "arcsin", "arccos", "arctan", "arctan2", "deg2rad", "rad2deg"}


def _refused(cause: str, mend: str = _ALLOWED) -> Callable[..., NoReturn]:
    def method(self: Draw, *_: Any) -> NoReturn:
        self._refuse(cause, mend)

    return method


class Draw:
    """`constant` plus each unit of `terms` times its factor there. No factor is 0, and there is at least one."""

    __slots__ = ("constant", "terms")

    def __init__(self, constant: Exact, terms: dict[Unit, Exact]) -> None:
        self.constant, self.terms = constant, terms

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Rules that ask `isinstance(x, float)` get the answer that they would get in a simulation."""
        return float if is_users(sys._getframe(1).f_code.co_filename) and not _is_asked_by_library() else Draw

    @property
    def _turn(self) -> Turn:
        return next(iter(self.terms)).group.turn

    @property
    def _ledger(self) -> Ledger:
        return self._turn._ledger or Ledger(self._turn, set())

    def _refuse(self, cause: str, mend: str = _ALLOWED) -> NoReturn:
        self._ledger.refuse(cause, mend)

    def _exact(self, other: Any) -> Exact | None:
        """The number that an operand stands for; None if it is no number."""
        if type(other) is int:
            return other
        if type(other) is Draw:
            self._refuse("A uniform draw is multiplied or divided by another")
        if isinstance(other, Symbolic):
            self._refuse("A uniform draw meets a symbol other than as in `t.uniform() < p`", "Give a number instead.")
        if not isinstance(other, Number) and getattr(other, "shape", None) != ():
            return None
        number: Exact = self._turn._number(other, "A number that meets a uniform draw")
        return number.numerator if number.denominator == 1 else number

    # Arithmetic.

    def _plus(self, other: Any, sign: int) -> tuple[Exact, dict[Unit, Exact]] | None:
        """The constant and the terms of `self + sign * other`."""
        if type(other) is not Draw:
            if (number := self._exact(other)) is None:
                return None
            return (self.constant + number if sign > 0 else self.constant - number), self.terms
        terms = self.terms.copy()
        for unit, factor in other.terms.items():
            terms[unit] = total = terms.get(unit, 0) + sign * factor
            if not total:
                del terms[unit]
        return self.constant + sign * other.constant, terms

    def _times(self, factor: Exact) -> Any:
        return _number(self.constant * factor, {unit: own * factor for unit, own in self.terms.items() if factor})

    def __add__(self, other: Any) -> Any:
        return NotImplemented if (found := self._plus(other, 1)) is None else _number(*found)

    def __sub__(self, other: Any) -> Any:
        return NotImplemented if (found := self._plus(other, -1)) is None else _number(*found)

    def __rsub__(self, other: Any) -> Any:
        return self._times(-1).__add__(other)

    def __mul__(self, other: Any) -> Any:
        return NotImplemented if (factor := self._exact(other)) is None else self._times(factor)

    def __truediv__(self, other: Any) -> Any:
        return NotImplemented if (divisor := self._exact(other)) is None else self._times(Fraction(1) / divisor)

    def __neg__(self) -> Any:
        return self._times(-1)

    def __pos__(self) -> Draw:
        return self

    def __abs__(self) -> Any:
        return self if self > 0 else -self

    __radd__, __rmul__ = __add__, __mul__

    # Comparisons. Two different sums of draws are equal with chance 0.

    def _compared(self, other: Any, sign: int, if_equal: bool) -> Any:
        """Whether `sign * (self - other)` is positive."""
        if type(other) in (float, int) and len(self.terms) == 1:  # as in most simulations, where it must cost little
            [(unit, factor)] = self.terms.items()
            form, ledger = _against(self.constant, factor, other, sign), unit.group.turn._ledger
            if form and ledger and ledger.is_alone(unit):
                return ledger.look(unit.group, by_sign(unit.group.region, form), None)
        if type(other) is not Draw:
            if isinstance(other, float) and not math.isfinite(other):
                return sign * other < 0
            if isinstance(other, Symbolic) and not self.constant and [*self.terms.values()] == [1]:
                return self._ledger.flip(next(iter(self.terms)), other if sign < 0 else 1 - other)  # type: ignore[operator]
        if (found := self._plus(other, -1)) is None:
            return NotImplemented
        constant, terms = found
        if not terms:
            return sign * constant > 0 if constant else if_equal
        if sign < 0:
            constant, terms = -constant, {unit: -factor for unit, factor in terms.items()}
        return self._ledger.is_positive(constant, terms)

    def __lt__(self, other: Any) -> Any:
        return self._compared(other, -1, False)

    def __le__(self, other: Any) -> Any:
        return self._compared(other, -1, True)

    def __gt__(self, other: Any) -> Any:
        return self._compared(other, 1, False)

    def __ge__(self, other: Any) -> Any:
        return self._compared(other, 1, True)

    def __eq__(self, other: object) -> bool:
        if type(other) is not Draw:
            return NotImplemented
        return self.constant == other.constant and self.terms == other.terms

    def __bool__(self) -> bool:
        return True

    # Whole parts.

    def __floor__(self) -> int:
        return self._ledger.whole_part(self.constant, self.terms)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        return (whole := math.floor(self)) + (whole < 0)

    __int__ = __trunc__

    def __round__(self, digits: int | None = None) -> int | float:
        scale = Fraction(10) ** (digits or 0)
        whole = math.floor(self * scale + Fraction(1, 2))
        return whole if digits is None else float(whole / scale)

    def rint(self) -> float:
        """What `np.round` and `np.rint` call."""
        return float(round(self))

    def __divmod__(self, other: Any) -> Any:
        if (divisor := self._exact(other)) is None:
            return NotImplemented
        whole = math.floor(self / divisor)
        return float(whole), self - whole * divisor

    def __floordiv__(self, other: Any) -> Any:
        return divmod(self, other)[0]

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1]

    # Text, which may only be shown.

    def __format__(self, _: str = "") -> str:
        if not is_only_shown(sys._getframe(1)):
            self._refuse("A uniform draw is turned into text", "Only t.say and print can show a draw.")
        return _TEXT

    __repr__ = __str__ = __format__

    def __copy__(self, _: Any = None) -> Draw:
        return self

    __deepcopy__ = __copy__

    __float__ = _refused("A uniform draw is passed to float, to `math`, or to something else that needs its digits")
    __pow__ = __rpow__ = _refused("A uniform draw is in a power")
    __rtruediv__ = __rfloordiv__ = __rmod__ = __rdivmod__ = _refused("A number is divided by a uniform draw")
    __reduce_ex__ = _refused("A uniform draw is pickled")
    __hash__ = _refused(
        "A uniform draw is kept in a field, a set or a dict's keys, or is handed to a cache, to seeing= or to a verb",
        "Keep only what the game needs of it, such as `x < 0.5` or `int(10 * x)`; for t.flip(x), write "
        "`t.uniform() < x`.",
    )

    def __getattr__(self, name: str) -> NoReturn:
        if name in _NEED_DIGITS and not name.startswith("_"):
            self._refuse(f"{name} needs the digits of a uniform draw")
        raise AttributeError(f"'float' object has no attribute {name!r}")


Real.register(Draw)


@lru_cache(maxsize=1 << 14, typed=True)
def _against(constant: Exact, factor: Exact, other: float, sign: int) -> Form | None:
    """A form with the sign of `sign * (constant + factor * x - other)`; None unless `other` is a simple fraction."""
    if (exact := fraction_of(other)) is None or is_residue(other):
        return None
    gap = constant - exact
    return sign * gap.numerator * factor.denominator, sign * factor.numerator * gap.denominator


def _number(constant: Exact, terms: dict[Unit, Exact]) -> Draw | float:
    return Draw(constant, terms) if terms else Meant(constant)


def _is_asked_by_library() -> bool:
    """Whether `fractions`, `decimal` or the like asks for a draw's class, and would next ask for its digits."""
    return sys._getframe(2).f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names - {"__main__"}


def new_draw(turn: Turn, low: Any, high: Any, sample: float | None = None) -> Any:
    """A number that is uniform between `low` and `high`."""
    if turn._ledger is None:
        turn._ledger = Ledger(turn, set())
    draw = Draw(0, {turn._ledger.new_unit(sample): 1})
    if type(low) is type(high) is int:
        return draw if (low, high) == (0, 1) else draw * (high - low) + low
    if Draw not in (type(low), type(high)):
        low, high = (turn._number(each, "An end of t.uniform") for each in (low, high))
        if isinstance(low, Symbolic) or isinstance(high, Symbolic):
            raise inexact("An end of t.uniform is a symbol", "Give a number instead.")
    return draw * (high - low) + low


def take_over(turn: Turn, objects: list[Any]) -> None:
    """Let a run that starts in the middle of a step go on with the draws among some objects."""
    if groups := {each for each in objects if type(each) is Group and each.is_open}:
        turn._ledger = Ledger(turn, groups)


def count_draw(name: str, amount: Any) -> bool:
    """Add to a tally, if the amount is a draw. Returns whether it is."""
    if is_draw := type(amount) is Draw:
        amount._ledger.add(name, amount.constant, amount.terms)
    return is_draw


def score_draws(turn: Turn, payoffs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Score those of the payoffs that are draws, and return the payoffs with 0 in their places."""
    if Draw not in map(type, payoffs):
        return payoffs
    if len(payoffs) == 1 and turn._players == 2:
        payoffs = payoffs[0], -payoffs[0]
    if len(payoffs) == turn._players:
        for seat, each in enumerate(payoffs):
            if type(each) is Draw:
                each._ledger.add(seat, each.constant, each.terms)
        if len(payoffs) > 2 or (len(payoffs) == 2 and type(payoffs[0] + payoffs[1]) is Draw):
            turn._note(UNEVEN, 1)
    return tuple([0 if type(each) is Draw else each for each in payoffs])
