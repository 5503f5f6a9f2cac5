"""Where endless play makes a total infinite or meaningless. Only the signs of rewards matter, so this is exact."""

from typing import NamedTuple

import numpy as np

from zermelo.errors import UndefinedTotal, Unsupported
from zermelo.graph.graph import Graph, Outline
from zermelo.graph.network import Network
from zermelo.solvers.problem import collapse
from zermelo.support.kernel import Array


class Infinities(NamedTuple):
    """What a lone maximiser gets from endless play."""

    value: Array  # for each node: inf, -inf, NaN for infinity minus infinity, or 0 where it is finite
    confused: Array  # the nodes of regions that are NaN in themselves
    pumping: Array  # the edges to play at +inf: they keep to a region that gains, or stay safe on the way to one
    gaining: Array  # the edges in such regions that gain
    resting: Array  # the edges that keep play in a region with no rewards


def infinities(network: Network, allowed: Array, decides: Array, signs: Array, must_finish: bool) -> Infinities:
    """Find the infinite totals, given the sign of each edge's reward.

    A total is finite or better just where play can be made to come surely to the end, to a region that gains, or,
    unless it `must_finish`, to one with no rewards.
    """
    source, target = network.source, network.target
    inside, region = network.end_components(allowed, decides)
    gains, loses = (np.isin(region, region[source[inside & (signs == sign)]]) for sign in (1, -1))
    confused = gains & (loses | must_finish)
    resting = inside & False if must_finish else network.end_components(allowed, decides, inside & (signs == 0))[0]
    havens = gains | network.any_edge(resting) | ~network.any_edge(allowed)

    def reaching(nodes: Array, edges: Array) -> Array:
        return nodes | network.attract(edges, nodes[target])[0]

    # With each region as one node no play goes round for ever, so one pass finds where it cannot be kept safe.
    at_risk = ~np.isin(region, region[havens])
    merged, _ = collapse(network, allowed & ~inside & at_risk[source], region)
    chooses = np.zeros(network.nodes, np.bool_)
    chooses[region[at_risk & (decides | network.any_edge(inside))]] = True
    doomed = merged.attract(merged.every_edge(), ~merged.every_edge(), chooses)[0][region]
    safe = allowed & ~doomed[source] & ~doomed[target]
    value = np.where(doomed, -np.inf, 0.0)
    rich = reaching(gains, safe)
    value[rich] = np.inf
    value[(doomed & reaching(gains, allowed)) | reaching(confused, allowed)] = np.nan
    pumping = np.where(gains[source], inside, safe & rich[source] & (rich[target] | ~decides[source]))
    return Infinities(value, confused, pumping, inside & (signs > 0), resting)


def refuse_meaningless(graph: Graph, found: Infinities, must_finish: bool) -> None:
    """Refuse a game in which some position has no value."""
    if found.confused.any():
        place = _place(graph, int(found.confused.argmax()))
        if must_finish:
            raise Unsupported(
                f"{place}, play can go round and round, lowering the total each time, yet whoever minimises must "
                "finish: that is infinity minus infinity. Limit the rounds in the position."
            )
        raise Unsupported(
            f"{place}, play can go on for ever while it scores with both signs, so the total has no value. "
            "Limit the rounds in the position, or give each step a chance of ending the game. "
            "For the best mean a step, pass average=True (--average)."
        )
    undefined = np.isnan(found.value)
    if undefined.any():
        raise infinity_minus_infinity(graph, graph.describe(int(np.flatnonzero(undefined)[-1])))


def infinity_minus_infinity(outline: Outline, position: str) -> UndefinedTotal:
    """The error for a total with no value."""
    return UndefinedTotal(
        f"{outline.origin.source}: From {position}, endless play can both gain and lose without limit: infinity minus "
        "infinity has no value. Limit the rounds in the position, or give each step a chance of ending the game."
    )


def _place(graph: Graph, node: int) -> str:
    return f"{graph.origin.source}: From {graph.describe(node)}"


def refuse_endless_scoring(graph: Graph) -> None:
    """Refuse a game of several players that can score for ever."""
    if not graph.has_payoffs or not graph.can_stall:
        return
    network = graph.network
    scores = np.array([any(effect.payoffs) for _, effect in graph.labels], np.bool_)[graph.label]
    scores &= graph.stalling_edges
    if scores.any():
        raise Unsupported(
            f"{_place(graph, network.source[scores.argmax()])}, play can go on for ever and keep scoring, which "
            "has no value between players. Limit the rounds in the position, or give each step a chance of ending."
        )
