"""What is known of a game that is solved in stages, whose graph is never held whole."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zermelo.explore.merging.assembly import PointTable, Positions
from zermelo.graph.effects import NOTHING, Effect, Label
from zermelo.graph.graph import Origin, Outline
from zermelo.graph.keys import Keys
from zermelo.model.obstacles import CannotStage
from zermelo.rules.game import Position
from zermelo.solvers.quantities import OWN_PAYOFF, Objective
from zermelo.solvers.solved import Goal
from zermelo.support.kernel import Array


class Totals(NamedTuple):
    """Counts and features of the part of a game that has been searched."""

    edges: int = 0
    points: int = 0
    layers: int = 0
    branching: int = 0  # bit 0 is set if chance ever has several outcomes, and bit n + 1 if seat n has several options
    rounded: bool = False
    has_cycles: bool = False
    can_stall: bool = False

    def plus(self, other: "Totals") -> "Totals":
        """The totals of two parts of a game together."""
        sums, flags = [*zip(self, other, strict=True)][:3], [*zip(self, other, strict=True)][3:]
        return Totals(*(a + b for a, b in sums), *(a | b for a, b in flags))  # type: ignore[arg-type]


class StagedOutline(Outline):
    """An outline with one label for each effect. Its only nodes are the end, 0, and n + 1 for key n of `table`."""

    def __init__(self, origin: Origin, table: Keys, effects: Iterable[Effect], tracks: bool, totals: Totals) -> None:
        self._indices = {effect: index for index, effect in enumerate(dict.fromkeys([NOTHING, *effects]))}
        super().__init__(
            origin=origin,
            labels=[Label(1, effect) for effect in self._indices],
            keys=table,
            tracks_players=tracks,
            rounded=totals.rounded,
            has_payoffs=any(effect.payoffs for effect in self._indices),
            engine="compiled",
        )
        self.table, self.totals = table, totals
        self._positions: Array | None = None

    @property
    def size(self) -> int:
        return self.totals.edges

    @property
    def has_cycles(self) -> bool:
        return self.totals.has_cycles

    @property
    def can_stall(self) -> bool:
        return self.totals.can_stall

    @cached_property
    def branching(self) -> Array:
        return np.array([self.totals.branching >> min(62, bit) & 1 for bit in range(self.players + 1)], bool)

    def root_of(self, number: int) -> int:
        return 1 + (number if self._positions is None else int(self._positions[number]))

    def position_of(self, node: int) -> Position:
        return self.table[node - 1][: len(self.origin.fields)]

    def list_points(self, positions: Array) -> None:
        """Record the numbers of the keys in `table` that are positions. The other keys are points."""
        count, self._positions = len(self.table), positions
        self.points = PointTable(self.table, np.arange(1, count + 1, dtype=np.int32), {}, count - len(positions))
        self.keys = Positions(self.table, positions, len(self.origin.fields))

    def indices(self, labels: list[Label]) -> Array:
        """For each of the given labels, the index of this outline's label with the same effect."""
        try:
            return np.array([self._indices[effect] for _, effect in labels], np.int32)
        except KeyError:
            raise CannotStage("a step does what the search did not meet") from None


class StagedGoal(Goal):
    """An objective that stages can play for. Making any other raises `CannotStage`."""

    outline: StagedOutline

    def __init__(self, outline: StagedOutline, objective: Objective, exact: bool | None) -> None:
        super().__init__(outline, objective)
        if self.is_general or (objective != OWN_PAYOFF and len(outline.deciders) > 1):
            raise CannotStage("its players are not two whose payoffs have a constant sum")
        if outline.has_payoffs and outline.results:
            raise CannotStage("it mixes results with payoffs")
        if outline.has_chance and exact:
            raise CannotStage("exact=True needs every move at once")
