"""The chance of each value of a total."""

from __future__ import annotations

import math
import numbers
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq, fmpz

from zermelo.algebra.arithmetic import RATIONALS
from zermelo.algebra.number_text import short_text
from zermelo.algebra.numbers import read_number
from zermelo.errors import RulesError, SettingError, Unsupported, ZermeloError
from zermelo.solution.distributions.powers import power, rounded_up
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.support.notebook import drawn_by

if TYPE_CHECKING:
    from zermelo.solution.distributions.chain import Chain
    from zermelo.solution.graphs.navigation import BaseView

_POWER_BITS = 256  # to which bounded chances are kept while they are multiplied
_NEGLIGIBLE = 2.0**-200  # rounding up could have made a chance this small, so such a sum of copies shows as 0


class Subject(NamedTuple):
    """What a distribution is of."""

    names: tuple[str, ...]
    is_joint: bool
    given: str | None  # the text of an event
    expected: Callable[[str], Any]  # the mean of one copy of a total, from the solution
    copies: int = 1
    is_rounded: bool = False  # whether its values stand in for floats
    chain: Callable[[BaseView], Chain] | None = None  # of the plays in which `given` holds, if that is no bare result


class Cut(NamedTuple):
    """Where a distribution stops: every value up to `upto` is listed, and those left out are `beyond` or more."""

    upto: Any
    beyond: Any


class Distribution(Mapping[Any, Any]):
    """A mapping from each value that can happen to its chance, in ascending order. Made by `Solution.distribution`.

    Chances are exact, or floats within `error_bound` of the truth, as are all sums of them.
    """

    _is_conjectured = False
    _for_exact = "Solve with exact=True."
    _mend = _for_exact  # where floats cannot tell a quantile

    def __init__(
        self,
        subject: Subject,
        values: list[Any],
        weights: list[Any],
        denominator: Any,
        cut: Cut | None,
        doubt: float | None,
    ) -> None:
        """`weights` has one more than `values`, for the rest. `doubt` bounds the sum of their errors, unless exact."""
        self._subject, self._values, self._weights, self._denominator = subject, values, weights, denominator
        self._cut, self._doubt = cut, doubt
        self._one = self  # the distribution that this is a sum of copies of

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._places)

    def __getitem__(self, value: Any) -> Any:
        place = self._places[value if value in self._places else _meant(value)]
        return self._chance(place, place + 1)

    def __repr__(self) -> str:
        count = len(self)
        shown = range(count) if count <= 8 else [0, 1, 2, None, count - 1]
        keys = list(self)
        parts = ["..." if at is None else f"{_text(keys[at])}: {short_text(self[keys[at]])}" for at in shown]
        parts += [f"rest: {short_text(self.rest)}"] if self._cut else []
        kind = "" if self._is_conjectured else " (exact)" if self.exact else " (bounded)"  # or its label says so
        return f"<Distribution of {self._label}{kind}: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        return drawn_by("distribution_html", self)

    def __getstate__(self) -> dict[str, Any]:
        """A copy cannot take the solution with it, so it takes the means."""
        try:
            means = dict(zip(self._names, [mean for mean, _ in self._one._means], strict=True))
        except ZermeloError:
            means = {}
        return vars(self) | {"_subject": self._subject._replace(expected=means.get, chain=None)}

    @property
    def exact(self) -> bool:
        """Whether the chances are exact, and not floats within a bound."""
        return self._doubt is None

    @property
    def error_bound(self) -> float:
        """Each answer is proven to lie within this times `max(1, abs(answer))` of the truth; 0 when exact."""
        return 0.0 if self.exact else ERROR_BOUND

    @property
    def rest(self) -> Any:
        """The chance of the values past `upto`, which are not listed."""
        return self._chance(len(self), len(self) + 1)

    @property
    def mean(self) -> Any:
        """The mean of the whole distribution, the rest included; a tuple if it is joint."""
        means, copies = [], self._subject.copies
        for mean, doubt in self._one._means:
            if doubt and doubt * copies > ERROR_BOUND * max(1, abs(mean * copies)):
                raise Unsupported(f"Floats cannot prove the mean of so many copies to 1e-9. {self._for_exact}")
            means.append(mean * copies)
        return tuple(means) if self._subject.is_joint else means[0]

    def above(self, x: Any) -> Any:
        """The chance of a value greater than `x`."""
        x = self._threshold(x, "above")
        if self._cut and self._cut.beyond <= x < math.inf:
            raise self._past_the_end(f"above({_text(x)})")
        return self._chance(bisect_right(self._values, x), len(self) + (x < math.inf))

    def below(self, x: Any) -> Any:
        """The chance of a value less than `x`."""
        x = self._threshold(x, "below")
        if self._cut and self._cut.beyond < x:
            raise self._past_the_end(f"below({_text(x)})")
        return self._chance(0, bisect_left(self._values, x))

    def quantile(self, q: Any) -> Any:
        """The least value whose cumulative chance reaches `q`."""
        q = self._threshold(q, "quantile")
        if not 0 <= q <= 1:
            raise SettingError(f"A quantile lies between 0 and 1, as 0.5 for the median, not {_text(q)}.")
        margin = Fraction(self._doubt or 0) if 0 < q < 1 else 0
        low, high = (math.ceil((q + side * margin) * int(self._denominator)) for side in (-1, 1))
        last = len(self) - (self._cut is None)
        first, place = (last if q == 1 else bisect_left(self._running, need, 1, last + 1) - 1 for need in (low, high))
        if first != place:
            raise Unsupported(
                f"A cumulative chance is too close to {_text(q)} for floats to tell the quantile. {self._mend}"
            )
        if place == len(self):
            raise self._past_the_end(f"quantile({_text(q)})")
        return self._key(self._values[place])

    def repeated(self, n: int) -> Distribution:
        """The sum of `n` independent copies. With a `rest`, it lists the sums that the rest has no part in."""
        cut = self._cut_of_copies(n)
        if n == 1:
            return self
        n = int(n)
        doubt = None if self._doubt is None else n * (self._doubt + _NEGLIGIBLE) * (1 + 1e-6)
        if doubt is not None and doubt > ERROR_BOUND / 2:
            raise Unsupported(f"Floats cannot prove a sum of {n:,} copies to 1e-9. {self._for_exact}")
        values, weights, denominator = self._power(n, cut)
        if doubt is not None:
            weights[-1] = max(weights[-1], 1) if cut else 0
        total = Distribution(self._subject_of_copies(n), values, weights, denominator, cut, doubt)
        total._one = self._one
        return total

    def _power(self, n: int, cut: Cut | None) -> tuple[list[Any], list[Any], Any]:
        is_joint, bits = self._subject.is_joint, None if self.exact else _POWER_BITS
        points = self._points()
        finite = [place for place, point in enumerate(points) if not any(map(_is_infinite, point))]
        if not n:
            return [(0,) * len(self._names) if is_joint else 0], [1, 0], 1
        if not finite:
            return self._values, self._weights.copy(), self._denominator
        points, weights = [points[place] for place in finite], [self._weights[place] for place in finite]
        sums, weights, denominator = power(points, weights, self._denominator, n, bits)
        values = sums if is_joint else [value for (value,) in sums]
        if cut:
            kept = bisect_left(values, cut.beyond)
            values, weights = values[:kept], weights[:kept]
        others = denominator - sum(weights) if cut or len(finite) < len(self) else 0
        if len(finite) == len(self):
            return values, [*weights, others], denominator
        if self._values[0] == -math.inf:
            return [-math.inf, *values], [max(others, 1), *weights, 0], denominator
        return [*values, math.inf], [*weights, max(others, 1), 0], denominator

    def _cut_of_copies(self, n: int) -> Cut | None:
        """Refuse a sum that cannot be found. In one that can, every other copy adds at least the least value."""
        if not isinstance(n, numbers.Integral) or n < 0:
            raise SettingError(f"repeated takes a whole number of copies, 0 or more, not {n!r}.")
        if n < 2:
            return self._cut if n else None
        infinite = {part for point in self._points() for part in point if _is_infinite(part)}
        if len(infinite) > 1:
            raise Unsupported("The values hold both infinities, and infinity minus infinity has no value.")
        if self._subject.is_joint and (infinite or self._cut):
            raise Unsupported("A joint distribution with a rest or an infinite value cannot be repeated.")
        if self._cut is None:
            return None
        if infinite or not self._values:
            raise self._past_the_end(f"repeated({n})")
        return Cut(*(end + (int(n) - 1) * self._values[0] for end in self._cut))

    def _subject_of_copies(self, n: int) -> Subject:
        return self._subject._replace(copies=self._subject.copies * n)

    @property
    def _names(self) -> tuple[str, ...]:
        return self._subject.names

    @property
    def _label(self) -> str:
        label = ", ".join(self._names) + (f" given {self._subject.given}" if self._subject.given else "")
        return label if self._subject.copies == 1 else f"{label}, summed over {self._subject.copies:,} plays"

    @property
    def _upto(self) -> Any:
        return None if self._cut is None else self._cut.upto

    @cached_property
    def _places(self) -> dict[Any, int]:
        places = {self._key(value): place for place, value in enumerate(self._values)}
        if len(places) < len(self):
            raise Unsupported("Some totals are too close for floats to tell apart. Score with Fractions.")
        return places

    @cached_property
    def _running(self) -> list[Any]:
        return list(accumulate(self._weights, initial=fmpz(0)))

    @cached_property
    def _means(self) -> list[tuple[Any, float]]:
        """Each total's mean, and the most that it can be off by."""
        return [self._mean_of(index, name) for index, name in enumerate(self._names)]

    def _mean_of(self, index: int, name: str) -> tuple[Any, float]:
        column = [point[index] for point in self._points()]
        if self._cut is None and not any(map(_is_infinite, column)):
            unit = math.lcm(*{value.denominator for value in column})
            total = sum(int(value * unit) * weight for value, weight in zip(column, self._weights, strict=False))
            mean = _fraction(total, self._denominator * unit)
            if self._doubt is None:
                return mean, 0.0
            doubt = (self._doubt + 2.0**-51) * abs(max(column, key=abs))
            if doubt <= ERROR_BOUND / 2 * max(Fraction(1), abs(mean)):
                return float(mean), doubt
        return self._mean_from_solution(name)

    def _mean_from_solution(self, name: str) -> tuple[Any, float]:
        mean = self._subject.expected(name)
        if mean is None:
            raise Unsupported(f"{name!r} has no mean that Zermelo can stand behind.")
        return mean, 0.0 if self.exact or math.isinf(mean) else 0.995 * ERROR_BOUND * max(1, abs(mean))

    def _points(self) -> list[tuple[Any, ...]]:
        return self._values if self._subject.is_joint else [(value,) for value in self._values]

    def _key(self, value: Any) -> Any:
        if not self._subject.is_rounded:
            return value
        return tuple(map(self._key, value)) if isinstance(value, tuple) else _unless_whole(value)

    def _chance(self, low: int, high: int) -> Any:
        """The sum of some weights, the last of which is the rest's."""
        weight = self._weights[low] if high == low + 1 else sum(self._weights[low:high], fmpz(0))
        return _fraction(weight, self._denominator) if self.exact else self._float(weight)

    def _floats(self) -> list[float]:
        """Every value's chance as a float, which is quicker than by way of fractions."""
        return [self._float(weight) for weight in self._weights[:-1]]

    def _float(self, weight: Any) -> float:
        chance = min(1.0, int(weight) / self._whole)
        return 0.0 if chance < _NEGLIGIBLE and not self.exact and self._subject.copies > 1 else chance

    @cached_property
    def _whole(self) -> int:
        return int(self._denominator)

    def _threshold(self, x: Any, question: str) -> Any:
        if self._subject.is_joint:
            raise Unsupported(f"A joint distribution has no order, so no {question}. Ask for one total at a time.")
        return as_number(x, f"The argument of {question}")

    def _past_the_end(self, question: str) -> Unsupported:
        return Unsupported(
            f"{question} depends on the values past {_text(self._upto)}, which are not listed. Ask with a larger upto=."
        )


def from_chances(
    subject: Subject, chances: dict[Any, Any], rest: Any, cut: Cut | None, doubt: float | None
) -> Distribution:
    """A distribution from FLINT's fractions or, given a `doubt`, from floats or fractions."""
    values = sorted(chances)
    listed = [*(chances[value] for value in values), rest]
    if doubt is not None:
        ratios = [each.as_integer_ratio() if isinstance(each, float) else (each.p, each.q) for each in listed]
        weights = [rounded_up([fmpz(top)], bottom, 1074)[0] for top, bottom in ratios]
        return Distribution(subject, values, weights, fmpz(1) << 1074, cut, doubt + 2.0**-1000)
    denominator = fmpz(1)
    for chance in listed:
        denominator = denominator.lcm(chance.q)
    return Distribution(subject, values, [each.p * (denominator // each.q) for each in listed], denominator, cut, None)


def as_number(value: Any, what: str) -> Any:
    """A number that a user gave, as they meant it; it may be infinite."""
    if _is_infinite(value):
        return value
    try:
        return read_number(value, what)[0]
    except RulesError as error:
        raise SettingError(str(error)) from None


def _fraction(numerator: Any, denominator: Any) -> Fraction:
    return RATIONALS.lower(fmpq(numerator, denominator))


def _is_infinite(value: Any) -> bool:
    return isinstance(value, float) and math.isinf(value)


def _unless_whole(value: Any) -> Any:
    return value if isinstance(value, int) else float(value)


def _meant(key: Any) -> Any:
    """A key with each float read as its author meant it, so that 0.1 finds a tenth."""
    if isinstance(key, tuple):
        return tuple(map(_meant, key))
    return read_number(key, "A value")[0] if isinstance(key, float) and math.isfinite(key) else key


def _text(value: Any) -> str:
    return f"({', '.join(map(_text, value))})" if isinstance(value, tuple) else str(value)


def limits_of(upto: Any, count: int) -> tuple[Any, ...]:
    """One limit for each total; None where there is none."""
    listed = tuple(upto) if isinstance(upto, tuple | list) else (upto,) * count
    if len(listed) != count:
        raise SettingError(f"upto= takes one number, or one for each of the {count} total(s), not {upto!r}.")
    limits = [None if each is None else as_number(each, "upto") for each in listed]
    if -math.inf in limits:
        raise SettingError("No value lies under upto=-inf.")
    return tuple(None if limit == math.inf else limit for limit in limits)
