"""How large a game may be, and what to say when it is larger."""

from __future__ import annotations

import inspect
import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from zermelo.errors import SettingError, StillGrowing, TooLarge
from zermelo.explore.explain import explanation
from zermelo.explore.growth import Growth, growth_of, rolls_ahead
from zermelo.explore.outlook import Outlook
from zermelo.explore.sizes import MAX_GROWTH_IN_DIGITS, MAX_GROWTH_IN_ITEMS, bulk, length, size
from zermelo.graph.effects import Label
from zermelo.graph.graph import Effort
from zermelo.graph.keys import Key, Keys
from zermelo.model import Model, model_of
from zermelo.model.points.base import GameWithPoints
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.titles import exploring_text, has_positions
from zermelo.support.progress import Report
from zermelo.support.tuning import DEFAULT_TUNING, Tuning

if TYPE_CHECKING:
    from zermelo.model.points.game import PointGame

MAX_DEPTH = 1_200_000
MAX_DIGITS_IN_ALL = 100_000_000  # of the different chances and scores, were all as long as the latest
MAX_PLAIN_POSITIONS = 10_000_000
MAX_SIMULATED = 1_500_000  # the edges of a simulation in plain Python, or its points while they still multiply
_EXPLORED_SHARE = 0.8  # of the points found; with fewer explored, each layer is far wider than the last
MAX_EDGES = 2**31 - 2**24  # edges are numbered in 32 bits

# What exploring and then solving take at most, as measured, with some to spare.
_BYTES_PER_POSITION = {"plain": 1_000, "compiled": 200}
_BYTES_PER_EDGE = 50
_FEWEST_STAGED_BYTES = 20  # that a position takes in stages: a short key, its place in an index, and a value
_ALWAYS_FITS, _SHORT_DIGITS = 50_000, 18
_DIGITS_PER_EDGE = 20  # of a chance or a score, or bytes of a long position, which cost as much as one more edge
_SHARE_OF_MEMORY = 0.8  # the share that a game in stages may take
_LEEWAY = 200  # how many times more a field may grow where the user has set the limit
_GRADUAL_BYTES = 200  # a field that was so much longer than at the start before it passed its limit has not just jumped


class Limits:
    """The limits on one exploration. A `max_positions` from the user replaces those that go by memory and depth.

    A search with a `horizon` stops after so many edges, and leaves the positions beyond them unexplored.
    """

    part, holder = "field", "position"  # the words for what grows

    @property
    def places(self) -> str:
        """The word for what is counted."""
        return "positions"

    def __init__(self, game: Game, max_positions: float | None, horizon: float = math.inf) -> None:
        if max_positions is not None and not (isinstance(max_positions, int | float) and max_positions >= 1):
            raise SettingError(f"max_positions must be a number, at least 1, not {max_positions!r}.")
        self.game = game
        self.max_positions, self.horizon = max_positions, horizon
        self.effort = Effort()
        self.sampled: tuple[Model, Key, Report] | None = None  # where random play is yet to measure the game
        self.stays_plain = False  # whether it is settled that the rules will not be compiled
        self._labels_at_last_look = 500
        self._longest = 0  # the `length` of the longest position that `check_growth` has passed
        self._model: Model | None = None
        self._tuning, self._next_steering = DEFAULT_TUNING, math.inf

    def follow(self, model: Model, tuning: Tuning) -> None:
        """Name the model that is being explored, so that `check` can play ahead of the search."""
        self._model, self._tuning = model, tuning
        if self.max_positions is None and self.horizon == math.inf:
            self._next_steering = tuning.steer_after_edges

    def growth(self, keys: Keys, work: float) -> Growth:
        """Whether the game looks endless, judged by so much `work` from the positions that have been found."""
        return growth_of(self._model or model_of(self.game), keys, self.values_of, self._tuning, work)

    def is_past_horizon(self, positions: int, edges: int, labels: list[Label], is_plain: bool = False) -> bool:
        """Whether a search has done the work that its horizon allows. Labels and long positions count too."""
        tuning, horizon = self._tuning, self.horizon
        if horizon == math.inf:
            return False
        if is_plain and horizon > tuning.plain_horizon:
            horizon = max(tuning.plain_horizon, horizon / tuning.plain_horizon_ratio)
        digits = max(map(_digits, labels[-4:]), default=0)
        other = len(labels) * (tuning.edges_per_label + digits / _DIGITS_PER_EDGE)
        other += positions * max(0, self._longest - length(self.game.start) - _GRADUAL_BYTES) / _DIGITS_PER_EDGE
        return edges > horizon or other > self.horizon

    def check(self, engine: str, keys: Keys, labels: list[Label], edges: int, depth: int) -> None:
        """Refuse a game that has passed a limit."""
        found = len(keys)
        self.check_reach(keys, labels, depth)
        if (work := edges + self._tuning.steering_per_label * len(labels)) >= self._next_steering:
            # Looking endless is no reason to stop. A proof is, and so is a position past a limit.
            self._next_steering = 8 * work
            if (growth := self.growth(keys, self._tuning.early_steering)).fields:
                self.check_growth(growth.largest, is_gradual=True)
                if growth.outlook is Outlook.ENDLESS:
                    advice = self.bounding(growth.fields, growth.largest)
                    raise self._refusal("has no last position", advice, can_raise=False, kind=StillGrowing)
        if edges > MAX_EDGES:
            raise self.refusal(keys, f"has more than {MAX_EDGES:,} moves and outcomes", can_raise=False)
        if self.max_positions is None and found + edges > _ALWAYS_FITS:
            most = self._memory // _BYTES_PER_POSITION[engine]
            most = min(most, MAX_PLAIN_POSITIONS) if engine == "plain" else most
            if found > most:
                raise self.refusal(keys, f"has more than {most:,} {self.places}")
            if not self.holds_graph(edges) or self._resident() - self._resident_before > self._memory // 2:
                raise self.refusal(keys, f"is filling the memory after {found:,} {self.places}")

    def check_pace(self, engine: str, keys: Keys, explored: int, edges: int) -> None:
        """Refuse early a simulation that is far too large, since `simulate` can estimate it at once."""
        if self.max_positions is not None or not getattr(self.game, "real", self.game)._is_simulation:
            return
        is_slow = engine == "plain" and len(keys) * edges > MAX_SIMULATED * max(100, explored)
        if is_slow or (len(keys) > MAX_SIMULATED and explored < _EXPLORED_SHARE * len(keys)):
            reason = f"has more than {len(keys):,} {self.places}, and is on course to take minutes or far longer"
            raise self._refusal(reason, "Try smaller settings", True, explanation(self.effort, keys, self.values_of))

    def check_reach(self, keys: Keys, labels: list[Label], depth: int) -> None:
        """Refuse a game that has passed one of the limits that do not go by memory."""
        self.check_growth(keys[len(keys) - 1])
        self._check_hope(keys)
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

    def _check_hope(self, keys: Keys) -> None:
        """Once a listing has grown, refuse a game that random play shows to have more positions than could ever fit."""
        sampled, tuning = self.sampled, self._tuning
        if sampled and len(keys) >= (tuning.plain_census_positions if self.stays_plain else tuning.census_positions):
            from zermelo.explore.census import Census
            from zermelo.explore.estimate import is_plainly_over

            (model, start, report), self.sampled = sampled, None
            most = min(MAX_EDGES, _SHARE_OF_MEMORY * self._memory / _FEWEST_STAGED_BYTES)
            most = min(most, MAX_PLAIN_POSITIONS) if self.stays_plain else most
            look = partial(report, exploring_text(self.game, len(keys)))
            if is_plainly_over(Census(model, start, tuning), most, tuning, look):
                about = f"{float(f'{most:.1g}'):,.0f} {self.places}"
                raise self.refusal(keys, f"is too large to list: by random play, it has more than the {about} that fit")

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

    def check_growth(self, position: Position, is_gradual: bool = False) -> None:
        """Refuse a game in which a field has grown too large to work with. `is_gradual` if that took many steps."""
        if (now := length(position)) <= self._longest:
            return
        if now >= MAX_GROWTH_IN_ITEMS:
            most, start = 1 if self.max_positions is None else _LEEWAY, self._bulk_at_start
            values = self.values_of(position)
            if grown := [name for name, value in values.items() if bulk(value) > start.get(name, 0) + most]:
                sizes = f"{most * MAX_GROWTH_IN_ITEMS:,} items or {most * MAX_GROWTH_IN_DIGITS:,} digits"
                is_gradual = is_gradual or self._longest > length(self.game.start) + _GRADUAL_BYTES
                advice = (
                    self.bounding(grown, position)
                    if is_gradual
                    else f"Too large: {self._shown(grown, position)}. Keep less in it, such as an index into a table"
                )
                reason = f"has a {self.part} that has grown by more than {sizes}"
                raise self._refusal(reason, advice, most == 1, kind=StillGrowing if is_gradual else TooLarge)
        self._longest = now

    def values_of(self, key: Key) -> dict[str, Any]:
        """What a key holds, by the user's names."""
        return dict(zip(self.game.fields, key, strict=False))

    def bounding(self, names: Sequence[str], key: Key, evidence: str = "") -> str:
        """The advice for fields that may grow for ever."""
        return (
            f"Still growing: {self._shown(names, key)}{evidence}. If that has no end, bound it: "
            f"keep only a difference, move it from the {self.holder} to a tally with t.count, or cap it, which makes "
            "another game. "
            "Otherwise try smaller settings"
        )

    def _shown(self, names: Sequence[str], key: Key) -> str:
        values = self.values_of(key)
        return ", ".join(f"{name} (now {_briefly(values[name])})" if name in values else name for name in names)

    def refusal(self, keys: Keys, reason: str, can_raise: bool = True, advice: str = "") -> TooLarge:
        """The error for a game that is too large, with what made it so."""
        fields, largest, steps, outlook = self.growth(keys, self._tuning.refusal_steering)
        values, goal = self.values_of(largest), _largest_named(getattr(self.game, "real", self.game))
        # A count that is still short of a number in the rules may well be on its way to that number.
        has_passed = [name for name in fields if type(values.get(name)) is not int or abs(values[name]) > goal]
        if growing := fields if outlook is Outlook.ENDLESS else has_passed:
            advice = self.bounding(growing, largest, f", after {steps:,} more steps of play")
        else:
            advice = f"{advice}, or try smaller settings" if advice else "Try smaller settings"
        details = explanation(self.effort, keys, self.values_of)
        return self._refusal(reason, advice, can_raise, details, StillGrowing if growing else TooLarge)

    def out_of_memory(self, keys: Keys) -> TooLarge:
        """The error for a game that the system has no more memory for."""
        return self.refusal(keys, "does not fit in memory", can_raise=False)

    def _refusal(
        self, reason: str, advice: str, can_raise: bool, details: Sequence[str] = (), kind: type[TooLarge] = TooLarge
    ) -> TooLarge:
        flag = ", or raise the limit with max_positions= (--max-positions)" if can_raise else ""
        return kind("\n".join([f"{self.game.source}: {self.game.name} {reason}. {advice}{flag}.", *details]))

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

    part, holder = "variable", "variables"
    game: PointGame

    @property
    def places(self) -> str:
        return "positions and points" if has_positions(self.game) else "states"

    def values_of(self, key: Key) -> dict[str, Any]:
        return self.game.values_of(key)


def limits_for(game: Game, max_positions: float | None, horizon: float = math.inf) -> Limits:
    """The limits that speak of a game in its own terms."""
    return (PointLimits if isinstance(game, GameWithPoints) else Limits)(game, max_positions, horizon)


def _briefly(value: Any) -> str:
    if isinstance(value, int | Fraction) and size(value) > 10**60:
        return f"about {math.log10(size(value)):,.0f} digits long"
    text = brief(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _largest_named(game: Game) -> int:
    """The largest whole number among a game's parameters, and the constants and globals of its function."""
    rules, named = inspect.unwrap(game.rules), list(game.parameters.values())
    if inspect.isfunction(rules):
        named += [*rules.__code__.co_consts, *map(rules.__globals__.get, rules.__code__.co_names)]
    return max((abs(each) for each in named if type(each) is int), default=0)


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
