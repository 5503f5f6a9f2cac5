"""The decisions of a bounded solution whose best move floats could not find, and how far they sway later answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.solvers.bounded import false_ties
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.values import BoundedValues
from zermelo.solvers.problem import Arena, Problem, Values
from zermelo.support.kernel import Array

if TYPE_CHECKING:
    from zermelo.graph.graph import Graph
    from zermelo.solvers.play import Play
    from zermelo.solvers.problem import BySeat
    from zermelo.support.tuning import Context


class Unsettled:
    """`aims` has what each decider plays for: a seat, or None for every seat, with the rewards of a `Problem`.

    `values_of` gives a seat's values under the play, as `Solved.chain_for` does.
    """

    def __init__(
        self,
        graph: Graph,
        play: Play,
        aims: list[tuple[int | None, BySeat]],
        is_opposed: bool,
        context: Context,
        values_of: Callable[[int], tuple[Values, int]],
    ) -> None:
        self._graph, self._play, self._aims, self._is_opposed, self._context = graph, play, aims, is_opposed, context
        self._values_of = values_of
        self._sways: dict[Values | None, Array] = {}

    @cached_property
    def nodes(self) -> Array:
        """A mask of the unsettled decisions."""
        graph, play, found = self._graph, self._play, np.zeros(self._graph.network.nodes, np.bool_)
        for seat, rewards in self._aims:
            tied = false_ties.tied_decisions(graph, play.best, own := rewards[(seat or 0) % len(rewards)])
            tied &= True if seat is None else graph.chooser == seat
            tied &= True if play.infinite is None else play.infinite == 0
            if tied.any():
                arena = Problem(graph, rewards, self._is_opposed, choice=play.choice).arena()
                copy = (seat or 0) % arena.copies
                states = np.concatenate([tied & (each == copy) for each in range(arena.copies)])
                best, doubted = np.tile(play.best, arena.copies), np.tile(self._doubted(seat, own), arena.copies)
                states = false_ties.unsettled_states(arena, best, states, doubted, graph.rounded, self._context.tuning)
                found |= states.reshape(arena.copies, -1)[copy]
        return found

    @cached_property
    def exist(self) -> bool:
        """Whether any decision is unsettled."""
        return bool(self.nodes.any())

    def sway(self, node: int, values: Values | None = None, seat: int = 0) -> float:
        """The most that best play can differ from the play found, from a node on, in the total with these `values`.

        Without them, it is the most that it can differ in the chance of anything.
        """
        values = values if isinstance(values, BoundedValues) else None
        if values not in self._sways:
            arena: Arena = values.arena if values else self._counting_arena()
            best, states = np.tile(self._play.best, arena.copies), np.tile(self.nodes, arena.copies)
            self._sways[values] = false_ties.most_swayed(arena, best, states, values, self._context)
        return float(self._sways[values][values.arena.state(node, seat)[0] if values else node])

    def _counting_arena(self) -> Arena:
        return Problem(self._graph, [[0] * len(self._graph.labels)], choice=self._play.choice).arena()

    def _doubted(self, seat: int | None, rewards: list[Number]) -> Array:
        """The nodes at which the value for a seat is on a plateau."""
        graph, nodes = self._graph, np.arange(self._graph.network.nodes)
        try:
            values, own = (self._play.values, 0) if seat is None else self._values_of(seat)
        except Unproven:
            return np.ones(len(nodes), np.bool_)
        if not isinstance(values, BoundedValues):
            return np.zeros(len(nodes), np.bool_)
        states = values.arena.state(nodes, own)[0] if own else nodes
        middle = values.middle[states]
        sample = np.column_stack([middle[graph.root], values.radius[states[graph.root]]])
        ends = [effect.ends for _, effect in graph.labels]
        ranges = false_ties.plateaus(rewards, ends, self._is_opposed, sample, self._context.tuning)
        return false_ties.on_plateau(middle, ranges)


def depends_on_a_false_tie() -> Unsupported:
    """The error for an answer that an unsettled decision can change."""
    return Unsupported(
        "This answer depends on which move is best where the options' values differ by less than floats can tell, "
        "as they do near a sure result. Solve with exact=True (--exact), or try smaller settings."
    )
