"""Heap games that are declared, not programmed, so that their patterns can be proved."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from numbers import Integral
from typing import Any, NamedTuple

from zermelo.errors import SettingError
from zermelo.rules.game import Position, Rules, brief
from zermelo.rules.impartial import Impartial
from zermelo.rules.lotteries import MAX_WAYS
from zermelo.rules.pieces import Piece, Sum, pieces_of

DEFAULT_HEAP = 20
MAX_TAKE = 1_000_000


class Takes(NamedTuple):
    """How many may be taken from a heap, by what must then be left of it."""

    nothing: tuple[int, ...]
    one_heap: tuple[int, ...]
    two_heaps: tuple[int, ...]

    @property
    def most(self) -> int:
        """The most that a move takes."""
        return max((*self.nothing, *self.one_heap, *self.two_heaps), default=0)


class HeapGame(Impartial):
    """A game with one field, the size of a heap, whose moves are given by `Takes`."""

    def __init__(
        self, function: Rules, field: str, name: str, show: Callable[..., Any] | None, given: Takes | Iterable[int]
    ) -> None:
        if not isinstance(field, str) or not field.isidentifier() or field == "take":
            raise SettingError(f'field= must be a name such as "pile", other than "take", not {field!r}.')
        self._field, self._given = field, given
        super().__init__(function, show=show)
        self.name = name

    def _arguments(self) -> list[inspect.Parameter]:
        try:
            heap = inspect.Parameter(self._field, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=DEFAULT_HEAP)
        except ValueError:
            raise SettingError(f"field= cannot be {self._field!r}, which is a word of Python's own.") from None
        if isinstance(self._given, Takes):
            return [heap]
        return [heap, inspect.Parameter("take", inspect.Parameter.KEYWORD_ONLY, default=self._given)]

    def __call__(self, /, *unnamed: Any, **settings: Any) -> Any:
        given = {name: value for name, value in settings.items() if value is not None}  # None only asks for the name
        return super().__call__(*unnamed, **settings | self._checked(given))

    def _all_set(self, values: dict[str, Any]) -> dict[str, Any]:
        return self._checked(values)

    def moved(self, position: Position, changes: Mapping[str, Any]) -> Position:
        """`position` with the heap changed."""
        return super().moved(position, self._checked(changes))

    @cached_property
    def _takes(self) -> Takes:
        take = self.parameters.get("take", ())
        return self._given if isinstance(self._given, Takes) else Takes(take, take, ())

    def _checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        checked = dict(settings)
        if "take" in settings and "take" in self._defaults:
            checked["take"] = _amounts(settings["take"])
        if self._field in settings:
            value = settings[self._field]
            if not all(_is_whole(heap) and heap >= 0 for heap in pieces_of(value)):
                raise SettingError(f"{self._field} must be a whole number, at least 0, not {brief(value)}.")
            checked[self._field] = Sum(*map(int, value.parts)) if isinstance(value, Sum) else int(value)
        return checked

    def _has_too_many_moves(self, piece: Piece) -> bool:
        return sum(max(0, piece - amount) // 2 for amount in self._takes.two_heaps) > MAX_WAYS

    def _joined(self, others: Iterable[Piece], option: Any) -> Any:
        """Empty heaps are left out."""
        heaps = [heap for heap in (*others, *pieces_of(option)) if heap]
        return Sum(*heaps) if len(heaps) > 1 else sum(heaps)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _amounts(take: Any) -> tuple[int, ...]:
    """The amounts that may be taken, each once, in the order given."""
    amounts = []
    for amount in take if isinstance(take, Iterable) else [take]:
        if not (_is_whole(amount) and 1 <= amount <= MAX_TAKE):
            raise SettingError(f"take must list whole numbers from 1 to {MAX_TAKE:,}, not {brief(take)}.")
        amounts.append(int(amount))
    if not amounts:
        raise SettingError("take must list at least one number, as in take=(1, 2, 3).")
    return tuple(sorted(amounts) if isinstance(take, set | frozenset) else dict.fromkeys(amounts))


def _subtract(heap: int, *, take: tuple[int, ...]) -> Iterator[int]:
    """Take one of the listed numbers from the heap. Whoever cannot move loses."""
    for amount in take:
        if amount <= heap:
            yield heap - amount


@cache
def _take_and_break(digits: tuple[int, ...]) -> Rules:
    def moves(heap: int) -> Iterator[int | Sum]:
        """Take from a heap, and leave none, one or two heaps as the code allows. Whoever cannot move loses."""
        for amount, digit in enumerate(digits):
            rest = heap - amount
            if (digit & 1 and rest == 0) or (digit & 2 and rest > 0):
                yield rest
            if digit & 4:
                for smaller in range(1, rest // 2 + 1):
                    yield Sum(smaller, rest - smaller)

    return moves


def subtraction(
    take: Iterable[int], *, field: str = "heap", name: str = "subtraction", show: Callable[..., Any] | None = None
) -> Impartial:
    """The game in which a move takes one of these numbers from a heap. `take` stays a setting."""
    return HeapGame(_subtract, field, name, show, _amounts(take))


def octal(
    code: str, *, field: str = "heap", name: str | None = None, show: Callable[..., Any] | None = None
) -> Impartial:
    """The take-and-break game with this code, such as "0.77" for Kayles.

    The k-th digit after the point says what taking k may leave: add 1 for nothing, 2 for one heap, 4 for two.
    """
    match = re.fullmatch(r"([04]?)(?:\.([0-7]{0,1000}))?", str(code).strip())
    if not match or not any(match.groups()):
        raise SettingError(
            f"{brief(code)} is not an octal code. Write 0 or 4, a point, then up to 1,000 digits from 0 to 7, "
            'as in "0.77".'
        )
    whole, fraction = match[1] or "0", (match[2] or "").rstrip("0")
    digits = tuple(map(int, whole + fraction))
    takes = Takes(*(tuple(amount for amount, digit in enumerate(digits) if digit & bit) for bit in (1, 2, 4)))
    return HeapGame(_take_and_break(digits), field, name or f"octal:{whole}.{fraction or 0}", show, takes)
