"""How large a game may be, and what to say when it is larger."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from zermelo.errors import SettingError, TooLarge
from zermelo.explore.explain import explanation
from zermelo.explore.growth import (
    MAX_GROWTH_IN_DIGITS,
    MAX_GROWTH_IN_ITEMS,
    bulk,
    is_plainly_small,
    rolls_ahead,
    size,
    still_growing,
)
from zermelo.graph.effects import Label
from zermelo.graph.graph import Effort
from zermelo.graph.keys import Key, Keys
from zermelo.model.points.base import GameWithPoints
from zermelo.rules.game import Game, Position, brief

if TYPE_CHECKING:
    from zermelo.model.points.game import PointGame

MAX_DEPTH = 1_200_000
MAX_DIGITS_IN_ALL = 100_000_000  # of the different chances and scores, were all as long as the latest
MAX_PLAIN_POSITIONS = 10_000_000
MAX_EDGES = 2**31 - 2**24  # edges are numbered in 32 bits

# What exploring and then solving take at most, as measured, with some to spare.
_BYTES_PER_POSITION = {"plain": 1_000, "compiled": 200}
_BYTES_PER_EDGE = 50
_ALWAYS_FITS, _SHORT_DIGITS = 50_000, 18
_SHARE_OF_MEMORY = 0.8  # the share that a game in stages may take
_LEEWAY = 200  # how many times more a field may grow where the user has set the limit


class Limits:
    """The limits on one exploration. A `max_positions` from the user replaces those that go by memory and depth."""

    part, holder, places = "field", "position", "positions"  # the words for what is counted

    def __init__(self, game: Game, max_positions: float | None) -> None:
        if max_positions is not None and not (isinstance(max_positions, int | float) and max_positions >= 1):
            raise SettingError(f"max_positions must be a number, at least 1, not {max_positions!r}.")
        self.game = game
        self.max_positions = max_positions
        self.effort = Effort()
        self._labels_at_last_look = 500

    def check(self, engine: str, keys: Keys, labels: list[Label], edges: int, depth: int) -> None:
        """Refuse a game that has passed a limit."""
        found = len(keys)
        self.check_reach(keys, labels, depth)
        if edges > MAX_EDGES:
            raise self.refusal(keys, f"has more than {MAX_EDGES:,} moves and outcomes", can_raise=False)
        if self.max_positions is None and found + edges > _ALWAYS_FITS:
            most = self._memory // _BYTES_PER_POSITION[engine]
            most = min(most, MAX_PLAIN_POSITIONS) if engine == "plain" else most
            if found > most:
                raise self.refusal(keys, f"has more than {most:,} {self.places}")
            if not self.holds_graph(edges) or self._resident() - self._resident_before > self._memory // 2:
                raise self.refusal(keys, f"is filling the memory after {found:,} {self.places}")

    def check_reach(self, keys: Keys, labels: list[Label], depth: int) -> None:
        """Refuse a game that has passed one of the limits that do not go by memory."""
        self.check_growth(keys[len(keys) - 1])
        if self.max_positions is None and len(labels) > 1.5 * self._labels_at_last_look:
            self._labels_at_last_look = len(labels)
            if max(map(_digits, labels[-1_000::25])) > _SHORT_DIGITS:
                self._check_rolls(keys)
        if self.max_positions is not None:
            if len(keys) > self.max_positions:
                raise self.refusal(keys, f"has more than {int(self.max_positions):,} {self.places}")
        elif depth > MAX_DEPTH:
            raise self.refusal(keys, f"has {self.places} more than {MAX_DEPTH:,} steps from the start")
        elif len(labels) * max(map(_digits, labels[-4:]), default=0) > MAX_DIGITS_IN_ALL:
            raise self.refusal(keys, "has chances or scores that keep getting longer")

    def holds_graph(self, edges: int) -> bool:
        """Whether a graph with so many edges can be explored and solved."""
        return edges <= min(MAX_EDGES, self._memory // _BYTES_PER_EDGE)

    def check_room(self, keys: Keys, more_bytes: int, advice: str) -> None:
        """Refuse a game that will need more memory than is left. `advice` is for one whose fields stay in bounds."""
        if self.max_positions is None and len(keys) > _ALWAYS_FITS:
            room = _SHARE_OF_MEMORY * self._memory - (self._resident() - self._resident_before)
            if more_bytes > room:
                raise self.refusal(keys, f"is filling the memory after {len(keys):,} {self.places}", advice=advice)

    def _check_rolls(self, keys: Keys) -> None:
        """Refuse sums of many dice before their chances are worked out, which would take long."""
        rolls = rolls_ahead(self.game, keys)
        if sum(rolls.values()) > 2 * MAX_DIGITS_IN_ALL:
            sides, dice = max(rolls, key=rolls.__getitem__)
            raise self._refusal(
                f"rolls many different numbers of dice at once, such as {dice:,} with {sides:,} sides, and the exact "
                f"chances of all their sums have more than {MAX_DIGITS_IN_ALL:,} digits",
                "Roll one die at a time, and add it up with t.score or t.count",
                can_raise=True,
            )

    def check_growth(self, position: Position) -> None:
        """Refuse a game in which a field has grown too large to work with."""
        if is_plainly_small(position):
            return
        most, start = 1 if self.max_positions is None else _LEEWAY, self._bulk_at_start
        grown = [name for name, value in self.values_of(position).items() if bulk(value) > start.get(name, 0) + most]
        if grown:
            sizes = f"{most * MAX_GROWTH_IN_ITEMS:,} items or {most * MAX_GROWTH_IN_DIGITS:,} digits"
            raise self._refusal(
                f"has a {self.part} that has grown by more than {sizes}", self.bounding(grown, position), most == 1
            )

    def values_of(self, key: Key) -> dict[str, Any]:
        """What a key holds, by the user's names."""
        return dict(zip(self.game.fields, key, strict=False))

    def bounding(self, names: list[str], key: Key) -> str:
        """The advice for fields that may grow for ever."""
        values = self.values_of(key)
        growing = ", ".join(f"{name} (now {brief(values[name])})" if name in values else name for name in names)
        return (
            f"Still growing: {growing}. If that has no end, bound it: keep only a difference, "
            f"cap it, or move it from the {self.holder} to a tally with t.count. Otherwise try smaller settings"
        )

    def refusal(self, keys: Keys, reason: str, can_raise: bool = True, advice: str = "") -> TooLarge:
        """The error for a game that is too large, with what made it so."""
        growing, key = still_growing(self.game, keys, self.values_of)
        advice = (
            self.bounding(growing, key)
            if growing
            else f"{advice}, or try smaller settings"
            if advice
            else "Try smaller settings"
        )
        return self._refusal(reason, advice, can_raise, explanation(self.effort, keys, self.values_of))

    def out_of_memory(self, keys: Keys) -> TooLarge:
        """The error for a game that the system has no more memory for."""
        return self.refusal(keys, "does not fit in memory", can_raise=False)

    def _refusal(self, reason: str, advice: str, can_raise: bool, details: Sequence[str] = ()) -> TooLarge:
        flag = ", or raise the limit with max_positions= (--max-positions)" if can_raise else ""
        return TooLarge("\n".join([f"{self.game.source}: {self.game.name} {reason}. {advice}{flag}.", *details]))

    @cached_property
    def _bulk_at_start(self) -> dict[str, float]:
        return {name: bulk(value) for name, value in self.values_of(self.game.start).items()}

    @cached_property
    def _memory(self) -> int:
        """The bytes that this process may still take."""
        import psutil

        process = psutil.Process()
        caps = [psutil.virtual_memory().total, *cgroup_caps(Path("/"))]
        if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            caps.append(cap - process.memory_info().vms)
        self._resident_before = self._resident()
        return min(caps)

    @staticmethod
    def _resident() -> int:
        import psutil

        return psutil.Process().memory_info().rss


class PointLimits(Limits):
    """The limits on exploring rules cut at points, the places in a step where ways merge, whose keys hold variables."""

    part, holder, places = "variable", "variables", "positions and points"
    game: PointGame

    def values_of(self, key: Key) -> dict[str, Any]:
        return self.game.values_of(key)


def limits_for(game: Game, max_positions: float | None) -> Limits:
    """The limits that speak of a game in its own terms."""
    return (PointLimits if isinstance(game, GameWithPoints) else Limits)(game, max_positions)


def _digits(label: Label) -> float:
    numbers = label.weight, *label.effect.payoffs, *(amount for _, amount in label.effect.counts)
    return math.log10(max(map(size, numbers)) or 1)


def cgroup_caps(root: Path) -> list[int]:
    """The caps on memory of this process's control group and of each above it, under either version of cgroups."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        lines = []
    groups = [("", "/", "memory.max")]
    for _, controllers, group in (line.split(":", 2) for line in lines if line.count(":") >= 2):
        if not controllers:
            groups += [(mount, group, "memory.max") for mount in ("", "unified")]
        elif "memory" in controllers.split(","):
            groups += [(mount, group, "memory.limit_in_bytes") for mount in ("memory", controllers)]
    caps = []
    for mount, group, name in groups:
        # In a container the mount's root is the container's own group, and the path that is listed may not be there.
        inside = PurePosixPath(group.lstrip("/"))
        for folder in (inside, *inside.parents):
            with suppress(OSError, ValueError):  # "max" is no cap
                caps.append(int((root / "sys/fs/cgroup" / mount / folder / name).read_text()))
    return caps
