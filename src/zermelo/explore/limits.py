"""How large a game may be, and what to say when it is larger."""

import math
from collections.abc import Sized
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from zermelo.errors import SettingError, TooLarge
from zermelo.graph.effects import Label
from zermelo.graph.keys import Keys
from zermelo.rules.game import Game, brief

MAX_DEPTH = 1_200_000
MAX_GROWTH_IN_ITEMS, MAX_GROWTH_IN_DIGITS = 5_000, 15_000  # of one field, beyond its size at the start
MAX_DIGITS_IN_ALL = 100_000_000  # of the different chances and scores, were all as long as the latest
MAX_PLAIN_POSITIONS = 10_000_000
MAX_EDGES = 2**31 - 2**24  # edges are numbered in 32 bits

# What exploring and then solving take at most, as measured, with some to spare.
_BYTES_PER_POSITION = {"plain": 1_000, "compiled": 200}
_BYTES_PER_EDGE = 50
_ALWAYS_FITS = 50_000


class Limits:
    """The limits on one exploration. A `max_positions` from the user replaces those that go by memory and depth."""

    def __init__(self, game: Game, max_positions: int | None) -> None:
        if max_positions is not None and not (isinstance(max_positions, int | float) and max_positions >= 1):
            raise SettingError(f"max_positions must be a number, at least 1, not {max_positions!r}.")
        self.game = game
        self.max_positions = max_positions

    def check(self, engine: str, keys: Keys, labels: list[Label], edges: int, depth: int) -> None:
        """Refuse a game that has passed a limit."""
        found = len(keys)
        if edges > MAX_EDGES:
            raise self.refusal(keys, f"has more than {MAX_EDGES:,} moves and outcomes", can_raise=False)
        if self.max_positions is not None:
            if found > self.max_positions:
                raise self.refusal(keys, f"has more than {int(self.max_positions):,} positions")
        elif depth > MAX_DEPTH:
            raise self.refusal(keys, f"has positions more than {MAX_DEPTH:,} steps from the start")
        elif any(_bulk(new) > _bulk(old) + 1 for old, new in zip(keys[0], keys[found - 1], strict=True)):
            sizes = f"{MAX_GROWTH_IN_ITEMS:,} items or {MAX_GROWTH_IN_DIGITS:,} digits"
            raise self.refusal(keys, f"has a field that has grown by more than {sizes}")
        elif len(labels) * max(map(_digits, labels[-4:]), default=0) > MAX_DIGITS_IN_ALL:
            raise self.refusal(keys, "has chances or scores that keep getting longer")
        elif found + edges > _ALWAYS_FITS:
            most = self._memory // _BYTES_PER_POSITION[engine]
            most = min(most, MAX_PLAIN_POSITIONS) if engine == "plain" else most
            if found > most:
                raise self.refusal(keys, f"has more than {most:,} positions")
            if edges > self._memory // _BYTES_PER_EDGE or self._resident() - self._resident_before > self._memory // 2:
                raise self.refusal(keys, f"is filling the memory after {found:,} positions")

    def refusal(self, keys: Keys, reason: str, can_raise: bool = True) -> TooLarge:
        """The error for a game that is too large, naming the fields that were still growing."""
        advice = "Try smaller settings"
        if growing := _growing_fields(self.game, keys):
            advice = (
                f"Still growing: {', '.join(growing)}. If that has no end, bound it: keep only a difference, "
                "cap it, or move it from the position to a tally with t.count. Otherwise try smaller settings"
            )
        flag = ", or raise the limit with max_positions= (--max-positions)" if can_raise else ""
        return TooLarge(f"{self.game.source}: {self.game.name} {reason}. {advice}{flag}.")

    @cached_property
    def _memory(self) -> int:
        """The bytes that this process may still take."""
        import psutil

        process = psutil.Process()
        caps = [psutil.virtual_memory().total]
        with suppress(OSError, ValueError):
            caps.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
        if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            caps.append(cap - process.memory_info().vms)
        self._resident_before = self._resident()
        return min(caps)

    @staticmethod
    def _resident() -> int:
        import psutil

        return psutil.Process().memory_info().rss


def _growing_fields(game: Game, keys: Keys) -> list[str]:
    """The fields that are larger among the newest positions than anywhere in a sample of the older half."""
    count = len(keys)
    older = [keys[number] for number in range(0, count // 2 + 1, max(1, count // 2_000))]
    newer = [keys[number] for number in range(count - 1, count // 2, -max(1, count // 2_000))]
    growing = []
    for index, name in enumerate(game.fields):
        largest = max([key[index] for key in newer] or [None], key=_size)
        if all(_size(largest) > _size(key[index]) for key in older):
            growing.append(f"{name} (now {brief(largest)})")
    return growing


def _digits(label: Label) -> float:
    numbers = label.weight, *label.effect.payoffs, *(amount for _, amount in label.effect.counts)
    return math.log10(max(map(_size, numbers)) or 1)


def _bulk(value: Any) -> float:
    """How much memory a field takes, as a share of the most that it may grow by."""
    if isinstance(value, Sized):
        return len(value) / MAX_GROWTH_IN_ITEMS
    return math.log10(_size(value) or 1) / MAX_GROWTH_IN_DIGITS


def _size(value: Any) -> float:
    if isinstance(value, Fraction) or (isinstance(value, float) and math.isfinite(value)):
        return max(abs(term) for term in value.as_integer_ratio())
    if isinstance(value, tuple):
        return len(value) + sum(abs(each) for each in value if isinstance(each, int))
    return len(value) if isinstance(value, Sized) else abs(value) if isinstance(value, int) else 0
