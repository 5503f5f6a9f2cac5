"""Measure how large a value is, and find the fields of a game that show no sign of a bound."""

import heapq
import marshal
import math
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from zermelo.errors import ZermeloError
from zermelo.graph.keys import Key, Keys
from zermelo.model import model_of
from zermelo.model.features import Status
from zermelo.model.model import Patience
from zermelo.model.tree import leaves
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position

MAX_GROWTH_IN_ITEMS, MAX_GROWTH_IN_DIGITS = 5_000, 15_000  # of one field, beyond its size at the start
ValuesOf = Callable[[Key], dict[str, Any]]

_MOST_PARTS = 2_000_000
_PROBED_STEPS, _PROBED_WAYS, _SAMPLED = 1_000, 40_000, 1_000


def bulk(value: Any) -> float:
    """How much memory a value takes, as a share of the most that a field may grow by."""
    items, longest = _measured(value, max)
    return max(items / MAX_GROWTH_IN_ITEMS, math.log10(longest or 1) / MAX_GROWTH_IN_DIGITS)


def is_plainly_small(key: Position) -> bool:
    """Whether a key holds only built-in values, and too few bytes of them for any field to have grown too large."""
    try:
        return len(marshal.dumps(key, 2)) < MAX_GROWTH_IN_ITEMS
    except ValueError:
        return False


def size(value: Any) -> float:
    """A number that rises as a value grows, in length or in the numbers that it holds."""
    return sum(_measured(value, int.__add__))


def _measured(value: Any, combined: Callable[[int, int], int]) -> tuple[int, int]:
    """The items in a value, at any depth, and its numbers combined."""
    parts, letters, total, opened = [value], 0, 0, set()
    for part in parts:
        if isinstance(part, int):
            total = combined(total, abs(part))
        elif isinstance(part, Fraction) or (isinstance(part, float) and math.isfinite(part)):
            total = combined(total, max(map(abs, part.as_integer_ratio())))
        elif isinstance(part, str | bytes):
            letters += len(part) if part is value or len(part) > 100 else 0
        elif len(parts) > _MOST_PARTS:
            break
        elif id(part) in opened:
            continue
        elif isinstance(part, Collection) and getattr(part, "ndim", True) and not isinstance(part, range | type):
            opened |= set() if isinstance(part, tuple | frozenset) else {id(part)}  # it may hold itself
            parts += part.values() if isinstance(part, Mapping) else part
        elif is_dataclass(part) and not isinstance(part, type):
            opened.add(id(part))
            parts += [getattr(part, each.name, None) for each in fields(part)]
    return len(parts) - 1 + letters, total


def still_growing(game: Game, keys: Keys, values_of: ValuesOf) -> tuple[list[str], Key]:
    """The fields that go on growing when play is steered towards larger positions, and the largest that was met.

    The newest positions alone cannot show that: a bounded field is often at its largest among them.
    """
    count = len(keys)
    newest = [keys[number][: len(game.fields)] for number in range(count - 1, count // 2 - 1, -1 - count // _SAMPLED)]
    records: dict[str, tuple[float, float]] = {}  # each field's largest size, and how far into the search that was met
    pending: list[tuple[float, int, Key]] = []
    seen: set[Key] = set()

    def meet(key: Key, when: float) -> None:
        if key not in seen:
            seen.add(key)
            sizes = {name: size(value) for name, value in values_of(key).items()}
            records.update({name: (each, when) for name, each in sizes.items() if each > records.get(name, (-1,))[0]})
            heapq.heappush(pending, (-sum(sizes.values()), -len(seen), key))

    for key in newest:
        meet(key, 0)
    start, model, steps, ways, done = pending[0][2], model_of(game), 0, 0, 0.0
    with suppress(ZermeloError):
        while pending and done < 1:
            key = heapq.heappop(pending)[2]
            if grown := [name for name, value in values_of(key).items() if bulk(value) > 1]:
                return grown, start
            if isinstance(tree := model.try_step(key, Patience(_PROBED_WAYS)), Status):
                break
            ends = [leaf for leaf, _ in leaves(tree)]
            steps, ways = steps + 1, ways + len(ends)
            done = max(steps / _PROBED_STEPS, ways / _PROBED_WAYS)
            for leaf in ends:
                if leaf.ending.position is not None:
                    meet(leaf.ending.position, done if steps > 3 else 0)
    return [name for name, (_, when) in records.items() if when > 0.6 and pending], start


class _OpeningRolls(Guide):
    """Stops each run at its first event, and notes the digits in all the chances of a roll there."""

    def __init__(self) -> None:
        self.digits: dict[tuple[int, int], float] = {}

    def hears_roll(self, sides: int, dice: int) -> bool:
        if all(type(each) is int and 0 < each < 2**60 for each in (sides, dice)):
            self.digits[sides, dice] = (dice * (sides - 1) + 1) * dice * math.log10(sides)
        return False


def rolls_ahead(game: Game, keys: Keys) -> dict[tuple[int, int], float]:
    """The sides and dice of the rolls that the newest steps open with, and the digits in all the chances of each."""
    model, rolls = model_of(game), _OpeningRolls()
    with suppress(ZermeloError):
        for number in range(max(0, len(keys) - _SAMPLED), len(keys)):
            model.follow(keys[number][: len(game.fields)], rolls)
    return rolls.digits
