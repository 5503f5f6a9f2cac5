"""A solution whose numbers never decide a comparison wrongly, for handing to a user's test.

Exact numbers read a float as its author meant it. Bounded ones are balls, which refuse what their bound leaves open.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Real
from typing import Any

from flint import arb, fmpq

from zermelo.algebra.conjecture import Conjecture, holds_conjecture
from zermelo.algebra.numbers import read_number
from zermelo.errors import Unsupported
from zermelo.solution.distributions.distribution import Distribution
from zermelo.solution.queries import facts_of
from zermelo.solution.solution import Solution
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.studies.settings import OF_THE_GRAPH

_ARITHMETIC = ("add", "sub", "mul", "truediv", "pow")
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")


class TooClose(BaseException):
    """Floats cannot tell. It is no Exception, so that the test cannot catch it by mistake."""


class NeedsOwnGraph(BaseException):
    """The test asks about the whole graph, which other settings share."""


class Meant(Fraction):
    """A fraction to which 0.9 is nine tenths."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(Fraction(self))

    def __neg__(self) -> Any:
        return Meant(-Fraction(self))

    def __abs__(self) -> Any:
        return Meant(abs(Fraction(self)))


class Ball:
    """A number known to lie in an interval. It is no float, since a float's uses cannot all be watched."""

    __array_ufunc__ = None

    def __init__(self, interval: arb) -> None:
        self.interval = interval

    def __repr__(self) -> str:
        return repr(float(self.interval.mid()))

    def __neg__(self) -> "Ball":
        return Ball(-self.interval)

    def __abs__(self) -> "Ball":
        return Ball(abs(self.interval))

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        raise TooClose

    def __hash__(self) -> int:
        raise TooClose


def _meant(value: Any) -> Any:
    if isinstance(value, float) and math.isfinite(value):
        value = read_number(value, "A number")[0]
    return Fraction(value) if isinstance(value, Fraction) else value


def _interval(value: Any) -> arb:
    if isinstance(value, Ball):
        return value.interval
    if isinstance(value, Real) and value in (math.inf, -math.inf):
        return arb(float(value))
    number = read_number(value, "What an answer is compared with")[0]
    return arb(fmpq(number.numerator, number.denominator))


def _exact_method(name: str, swapped: bool) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        result = getattr(operator, name)(*map(_meant, (other, self) if swapped else (self, other)))
        return Meant(result) if isinstance(result, Fraction) else result

    return method


def _ball_method(name: str, swapped: bool) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        left, right = map(_interval, (other, self) if swapped else (self, other))
        if name in _ARITHMETIC:
            return Ball(getattr(operator, name)(left, right))
        if not (left < right or left > right):
            raise TooClose
        return getattr(operator, name)(0, 1 if left < right else -1)

    return method


for _kind, _method in ((Meant, _exact_method), (Ball, _ball_method)):
    for _name in _ARITHMETIC + _COMPARISONS:
        setattr(_kind, f"__{_name}__", _method(_name, False))
    for _name in _ARITHMETIC:
        setattr(_kind, f"__r{_name}__", _method(_name, True))


class Guarded(Solution):
    """A solution that guards every number which comes out of its public members."""

    __slots__ = ("_inner", "_is_shared")
    _inner: Solution
    _is_shared: bool

    def __init__(self, inner: Solution, is_shared: bool) -> None:
        self._view_same_as(inner)
        object.__setattr__(self, "_inner", inner)
        object.__setattr__(self, "_is_shared", is_shared)

    def __repr__(self) -> str:
        return repr(self._inner)

    def _member(self, name: str) -> Any:
        inner = self._inner
        if self._is_shared and name in OF_THE_GRAPH:
            raise NeedsOwnGraph
        member = getattr(inner, name)
        if name in ("best", "move", "mix") and facts_of(inner).is_endless and holds_conjecture(inner.moves):
            raise _not_proven()
        if name in ("best", "move", "policy"):
            # Floats keep every option that they cannot prove worse.
            is_sure = inner.exact or facts_of(inner).is_certain or (name != "policy" and len(inner.best) < 2)
            if not is_sure:
                raise TooClose
            if name != "policy":
                return member
        if name in ("mistakes", "rule") and not inner.exact:
            raise TooClose
        return _guarded_member(name, member, self._is_shared)


class _GuardedDistribution(Distribution):
    def __init__(self, inner: Distribution) -> None:
        vars(self).update(vars(inner))
        self._inner = inner

    def __repr__(self) -> str:
        return repr(self._inner)

    def __getitem__(self, value: Any) -> Any:
        return guard(self._inner[value], False)

    def _member(self, name: str) -> Any:
        return _guarded_member(name, getattr(self._inner, name), False)


for _guarded, _plain in ((Guarded, Solution), (_GuardedDistribution, Distribution)):
    for _name in (each for each in vars(_plain) if not each.startswith("_")):
        setattr(_guarded, _name, property(operator.methodcaller("_member", _name)))


def _guarded_member(name: str, member: Any, is_shared: bool) -> Any:
    if callable(member):
        return lambda *listed, **named: guard(member(*listed, **named), is_shared)
    return member if name == "error_bound" else guard(member, is_shared)


def _not_proven() -> Unsupported:
    return Unsupported(
        "The test uses a conjecture, and nothing is decided by one. Test a chance that is proven, or see the "
        "conjectures side by side with sweep."
    )


def guard(answer: Any, is_shared: bool) -> Any:
    """An answer, or a solution, with all its numbers guarded."""
    if isinstance(answer, Conjecture):
        raise _not_proven()
    if isinstance(answer, Solution):
        return Guarded(answer, is_shared)
    if isinstance(answer, Distribution):
        if answer._is_conjectured:
            raise _not_proven()
        return _GuardedDistribution(answer)
    if isinstance(answer, Fraction):
        return Meant(answer)
    if isinstance(answer, float) and math.isfinite(answer):
        return Ball(arb(answer, ERROR_BOUND * max(1.0, abs(answer))))
    if isinstance(answer, dict):
        return {key: guard(each, is_shared) for key, each in answer.items()}
    return type(answer)(guard(each, is_shared) for each in answer) if type(answer) in (tuple, list) else answer
