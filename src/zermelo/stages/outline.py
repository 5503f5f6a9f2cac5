"""What is known of the graph of a staged game, which is never held whole."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import numpy as np

from zermelo.explore.merging.assembly import PointTable, Positions
from zermelo.graph.effects import NOTHING, Effect, Label
from zermelo.graph.graph import CHANCE, Graph, Origin
from zermelo.graph.keys import Keys
from zermelo.graph.network import Network
from zermelo.model.obstacles import CannotStage
from zermelo.support.kernel import Array


class Totals(NamedTuple):
    """What has been met. `branching` has a bit for chance, and then for each seat, if it ever has a choice."""

    edges: int = 0
    points: int = 0
    layers: int = 0
    branching: int = 0
    rounded: bool = False
    has_cycles: bool = False
    can_stall: bool = False

    def plus(self, other: "Totals") -> "Totals":
        """With what has been met elsewhere."""
        sums, flags = [*zip(self, other, strict=True)][:3], [*zip(self, other, strict=True)][3:]
        return Totals(*(a + b for a, b in sums), *(a | b for a, b in flags))  # type: ignore[arg-type]


class Outline(Graph):
    """A graph's positions and facts, with a label for each effect and no edges. Position n has the node n + 1."""

    def __init__(self, origin: Origin, keys: Keys, effects: Iterable[Effect], tracks: bool, totals: Totals) -> None:
        self.effects = {effect: index for index, effect in enumerate(dict.fromkeys([NOTHING, *effects]))}
        network, root = Network(np.zeros(2, np.int32), np.zeros(0, np.int32)), range(1, len(keys) + 1)
        self._branching = np.array([totals.branching >> min(62, bit) & 1 for bit in range(origin.players + 1)], bool)
        chooser, labels = np.array([CHANCE, *self.deciders]), [Label(1, effect) for effect in self.effects]
        flags = tracks, totals.rounded, any(each.payoffs for each in self.effects)
        super().__init__(origin, network, chooser, network.target, labels, keys, cast(Array, root), *flags, "compiled")
        self.totals, self.can_stall = totals, totals.can_stall
        network.edges, network.is_acyclic = totals.edges, not totals.has_cycles

    def list_points(self, positions: Array) -> None:
        """Say which of the keys are positions. The others are points."""
        keys, count = self.keys, len(self.keys) - len(positions)
        self.points = PointTable(keys, self.root, {}, count)
        self.keys, self.root = Positions(keys, positions, len(self.origin.fields)), positions + 1

    def indices(self, labels: list[Label]) -> Array:
        """For each of some labels, the one here that has its effect."""
        try:
            return np.array([self.effects[effect] for _, effect in labels], np.int32)
        except KeyError:
            raise CannotStage("a step does what the search did not meet") from None

    def lend_facts(self, part: Graph) -> None:
        """Have the graph of a part of the game say what is true of the whole."""
        facts = "has_payoffs", "results", "tallies", "turns", "can_stall", "_branching"
        vars(part).update({name: getattr(self, name) for name in facts})
