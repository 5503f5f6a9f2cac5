"""Hand a chain of chance to the ordinary solvers, in the arithmetic of the solution that it came from."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from zermelo.algebra.budget import Budget, OverBudget
from zermelo.errors import TooLarge
from zermelo.graph.effects import NOTHING, Label
from zermelo.graph.graph import CHANCE, Graph
from zermelo.graph.keys import ListedKeys
from zermelo.graph.network import Network
from zermelo.solution.distributions.played import START
from zermelo.solution.graphs.expectations import Branch, Expectations
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.play import Play
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.solved import Goal, Solved
from zermelo.support.kernel import Array

ROOM = ERROR_BOUND / 400  # for plays that are cut off, and for unsettled ties, beside the solvers' 99% of the bound


def as_game_of_chance(view: BaseView, network: Network, label: Array, labels: list[Label]) -> Expectations:
    """The means from the start of a chain, as those of a game for one player who never decides."""
    like, request = view.expectations.solved, view.request
    graph = Graph(
        origin=like.outline.origin._replace(players=1),
        network=network,
        chooser=np.full(network.nodes, CHANCE, np.int16),
        label=label.astype(np.int32),
        labels=labels,
        keys=ListedKeys([view.position]),
        root=np.array([START], np.int32),
        tracks_players=False,
        rounded=like.outline.rounded,
        has_payoffs=False,
        engine="plain",
    )
    every = network.every_edge()
    budget = Budget(like.context, math.inf if request.exact else request.tuning.rescue_work)
    solved = Solved(
        Goal(graph, OWN_PAYOFF), Play(network.first_edge(every), every), like.arithmetic, like.exact, budget
    )
    return Expectations(solved, [Branch(1, NOTHING, solved, START)], 0, lambda: view.game.describe(view.position))


def require_settled(view: BaseView, allowed: Callable[[], float]) -> None:
    """Refuse if best play may differ from the play that floats found with more than the allowed chance."""
    if (sway := view.expectations.sway()) and sway > allowed():
        raise view.expectations.solved.unsettled_error()


@contextmanager
def within_budget() -> Iterator[None]:
    """Refuse exact work on such a game that passes its budget."""
    try:
        yield
    except OverBudget:
        raise TooLarge(
            "Finding this answer exactly is a long job. Solve with exact=False (--bounded) for floats, or with "
            "exact=True (--exact) to wait for it."
        ) from None
