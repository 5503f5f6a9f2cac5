"""Prove that a game has no last position, by finding a stretch of play that can be repeated for ever.

Suppose that some moves and outcomes lead from a position P to P + d, where d adds to some of its numbers. The same
stretch is played once more from P + k*d, with k left open (see counters.py). If it is possible for every k, and comes
to P + f(k)*d with f(k) a whole number above k, then play can reach infinitely many positions.

This only decides which way a game is solved. No bound on an answer rests on it.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from types import FunctionType
from typing import TYPE_CHECKING, Any, cast

from zermelo.explore.counters import BoundAhead, Counter, K, Undecided, as_meant, fraction
from zermelo.explore.outlook import Outlook, Trail, Ways
from zermelo.graph.keys import Key
from zermelo.model import Model
from zermelo.model.points.base import GameWithPoints
from zermelo.rules.following import Follower, Guide, LeaveRules
from zermelo.rules.frozen import FrozenDict, FrozenList, frozen_unhashed, thawed
from zermelo.rules.turn import EVERYTHING, listed

if TYPE_CHECKING:
    from zermelo.model.points.game import PointGame

_ENDS_TRIED = 3  # the last positions of a trail, at which a stretch may end
# Rules may treat a counter otherwise than a number, as by `isinstance`, so the stretch is also played with numbers.
_TRIED_WITH = (1, 10**3, 10**5, 10**7)


def outlook_of(model: Model, trail: Trail) -> Outlook:
    """Try each stretch near the end of a trail."""
    outlook = Outlook.UNKNOWN
    for last in range(len(trail) - 1, max(0, len(trail) - 1 - _ENDS_TRIED), -1):
        for first in range(last - 1, -1, -1):
            try:
                steps = [ways for ways, _ in trail[first + 1 : last + 1]]
                if _Stretch(model, trail[first][1], trail[last][1], steps).repeats_for_ever():
                    return Outlook.ENDLESS
            except BoundAhead:
                outlook = Outlook.BOUND_AHEAD
            except (Undecided, LeaveRules, Exception):
                pass
    return outlook


def _pairs(one: Any, other: Any) -> Iterator[tuple[Any, Any]]:
    """The parts of two keys, side by side."""
    if _is_alike(one, other):
        for pair in zip(_parts(one), _parts(other), strict=True):
            yield from _pairs(*pair)
    else:
        yield one, other


def _is_alike(one: Any, other: Any) -> bool:
    """Whether two values are tuples or lists of one length, or dicts with the same keys in the same order."""
    if type(other) is not type(one) or not isinstance(one, tuple | FrozenList | FrozenDict) or len(one) != len(other):
        return False
    return not isinstance(one, FrozenDict) or (one.kind, one.factory, *one) == (other.kind, other.factory, *other)


def _parts(value: Any) -> Any:
    return value.values() if isinstance(value, FrozenDict) else value


def _changed(one: Any, other: Any, change: Callable[[Any, Any], Any]) -> Any:
    """`one`, with `change` of the two in place of each number that differs in `other`."""
    if one == other:
        return one
    if _is_alike(one, other):
        parts = [_changed(*pair, change) for pair in zip(_parts(one), _parts(other), strict=True)]
        if isinstance(one, FrozenDict):
            return FrozenDict(zip(one, parts, strict=True), one.kind, one.factory)
        return getattr(one, "_make", FrozenList if isinstance(one, list) else tuple)(parts)
    if type(one) not in (int, float, Fraction) or type(other) is not type(one):
        raise Undecided
    return change(one, other)


def _taking_counters(rules: Any) -> Any:
    """The rules, with a `Fraction` that takes counters in place of the one that they name."""
    if not isinstance(rules, FunctionType) or "isinstance" in rules.__code__.co_names:
        return rules
    names = {name: fraction if value is Fraction else value for name, value in rules.__globals__.items()}
    return FunctionType(rules.__code__, names, rules.__name__, rules.__defaults__, rules.__closure__)


class _Stretch(Guide):
    """Play from the key `first` to the key `last`, by the given ways through each of its `steps`."""

    def __init__(self, model: Model, first: Key, last: Key, steps: list[Ways]) -> None:
        self._model, self._first, self._last, self._steps = model, first, last, steps
        self._game: Any = model.game
        self._fixed = model.fixed
        self._has_points = isinstance(model.game, GameWithPoints)
        if self._has_points:
            self._game = cast("PointGame", model.game).apart()
            self._fixed = type(model.fixed)(self._game, model.fixed.by_player)
        self._rules = _taking_counters(self._game.rules)

    def repeats_for_ever(self) -> bool:
        """Whether the stretch is proven to lead on to ever new positions."""
        fields = len(getattr(self._game, "real", self._game).fields)
        if self._model.tracks_players and self._first[-1] != self._last[-1]:
            return False
        if self._has_points and self._first[fields] and self._first[fields][0] != self._last[fields][0]:  # type: ignore[index]
            return False  # they are at different places in the rules
        onward: Any = self._multiple_in(self._played_from(K))
        if not (isinstance(onward, Counter) and onward.is_whole() and onward > cast(Any, K)):
            return False
        return all(self._played_from(k) == self._key_at(int(onward.numerator_in_k(k))) for k in _TRIED_WITH)

    def _key_at(self, k: Any) -> Key:
        """P + k*d."""

        def moved(start: Any, then: Any) -> Any:
            number = as_meant(start) + (as_meant(then) - as_meant(start)) * k
            number = number if k is K else type(start)(number)
            return self._game.states.token(number) if self._has_points else number

        return _changed(self._first, self._last, moved)

    def _played_from(self, k: Any) -> Key:
        key = self._key_at(k)
        for ways in self._steps:
            key = self._step(key, ways)
        return key

    def _multiple_in(self, key: Key) -> Any:
        """The f(k) for which a key is P + f(k)*d."""
        multiples = []
        for (start, then), (_, now) in zip(_pairs(self._first, self._last), _pairs(self._first, key), strict=True):
            if start != then:
                now = self._game.states.values.get(now, now) if self._has_points else now
                multiples.append((as_meant(now) - as_meant(start)) / Fraction(as_meant(then) - as_meant(start)))
            elif isinstance(now, Counter) or now != start:
                raise Undecided
        if any(isinstance(gap := each - multiples[0], Counter) or gap for each in multiples):
            raise Undecided
        return multiples[0]

    def _step(self, key: Key, ways: Ways) -> Key:
        self._position, self._player = self._model.split(key)
        self._ways, self._turn = iter(ways), _CountingTurn(self._game, self)
        ending = self._rules(self._turn, *thawed(self._position), **self._game.parameters)
        if (following := self._model.key_after(ending, self._player)) is None:
            raise Undecided
        return cast(Key, frozen_unhashed(following))  # a counter has no hash

    def pick(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> int:
        way, chooser = next(self._ways), (self._player + seat) % self._game.players
        if chances is None and chooser in self._fixed.by_player:
            if seeing is not EVERYTHING:
                raise Undecided
            if way not in self._fixed.ask(chooser, self._position, options, (*self._turn._events,), seeing).outcomes:
                raise Undecided
        return way


class _CountingTurn(Follower):
    """Takes counters in chances, where it matters only that an outcome can happen, and ignores all scores."""

    def flip(self, p: Any = Fraction(1, 2)) -> bool:
        if not isinstance(p, Counter):
            return super().flip(p)
        _require_positive([p, 1 - p])  # type: ignore[operator]
        return super().flip()

    def roll(self, sides: int = 6, *, dice: int = 1) -> int:
        if dice != 1:
            return super().roll(sides, dice=dice)
        face: int = self._happen(range(1, sys.maxsize), ())  # type: ignore[arg-type]
        if face > sides:
            raise Undecided
        return face

    def chance(self, options: Any, weights: Any = None) -> Any:
        if isinstance(options, Mapping):
            options, weights = tuple(options), options.values()
        if weights is not None and Counter in map(type, weights := list(weights)):
            _require_positive(weights)
            weights = None
        return super().chance(options, weights)

    def choose(self, options: Any, *, by: int = 0, seeing: Any = EVERYTHING) -> Any:
        return self._decide(listed(options, "t.choose"), by, seeing)

    def count(self, name: str, n: Any = 1) -> None:
        pass

    def score(self, *payoffs: Any) -> None:
        pass


def _require_positive(numbers: list[Any]) -> None:
    if not all(each > 0 for each in numbers):
        raise Undecided
