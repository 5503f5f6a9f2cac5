"""What is known of the graph of a staged game, which is never held whole."""

from typing import Any, NamedTuple

import numpy as np

from zermelo.explore.obstacles import CannotStage
from zermelo.graph.effects import Label
from zermelo.graph.graph import CHANCE, Graph, Origin
from zermelo.graph.keys import Keys
from zermelo.graph.network import Network
from zermelo.solvers.quantities import OWN_PAYOFF, Objective
from zermelo.solvers.solved import Goal


class Totals(NamedTuple):
    """What a search has met. `branching` has a bit for chance, and then for each seat, if it ever has a choice."""

    edges: int
    points: int
    branching: int
    rounded: bool
    has_cycles: bool = False
    can_stall: bool = False


class Outline(Graph):
    """A graph's positions, labels and facts, with none of its edges. Position n has the node n + 1."""

    def __init__(self, origin: Origin, keys: Keys, labels: list[Label], tracks_players: bool, totals: Totals) -> None:
        network, root = Network(np.zeros(2, np.int32), np.zeros(0, np.int32)), range(1, len(keys) + 1)
        self._branching = np.array([totals.branching >> min(62, bit) & 1 for bit in range(origin.players + 1)], bool)
        chooser, has_payoffs = np.array([CHANCE, *self.deciders]), any(effect.payoffs for _, effect in labels)
        shape: Any = network, chooser, network.target, labels, keys, root
        super().__init__(origin, *shape, tracks_players, totals.rounded, has_payoffs, "compiled")
        self.totals, self.can_stall = totals, totals.can_stall
        network.edges, network.is_acyclic = totals.edges, not totals.has_cycles

    def lend_facts(self, part: Graph) -> None:
        """Have the graph of a part of the game say what is true of the whole."""
        facts = "has_payoffs", "results", "tallies", "turns", "can_stall", "_branching"
        vars(part).update({name: getattr(self, name) for name in facts})


def goal_in(outline: Outline, objective: Objective) -> Goal:
    """The goal, if one player plays for it or two against each other. Else raises `CannotStage`."""
    goal = Goal(outline, objective)
    if goal.is_general or (objective != OWN_PAYOFF and len(outline.deciders) > 1):
        raise CannotStage("its players are not two whose payoffs have a constant sum")
    if outline.has_payoffs and outline.results:
        raise CannotStage("it mixes results with payoffs")
    return goal
