"""Strategy iteration on one strongly connected block, over exact elements or floats.

The minimiser replies as well as it can to the maximiser's strategy; then the maximiser switches to any better edge.
Where play can stall that alone stops too early, since staying for ever, which pays 0, never looks better in one step.
So when no switch helps, a player also switches wherever they get less than 0 and can keep play there by edges of equal
value. Every switch raises that player's values, so it ends; each round costs one linear solve.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from zermelo.graph.network import Network
from zermelo.solvers.problem import played_edges
from zermelo.support.kernel import Array

_FLOAT_ROUNDS = 1_000  # rounding can make floats go in circles; their proof decides whether the result stands


class Block(NamedTuple):
    """A block of states. Every edge that leaves it leads to the network's last node, which is worth 0."""

    network: Network
    side: Array
    weight: Array
    gain: Array  # each edge's reward, plus the value outside where it leaves
    must_finish: bool


# The values of all nodes when just these edges are played. A node with none is worth 0, and play surely comes to one.
Evaluate = Callable[[Array], Array]


def best_values(block: Block, evaluate: Evaluate, tolerance: float = 0) -> Array:
    """The value of each node under best play. Floats count as equal within a relative `tolerance`."""
    network, decides = block.network, block.side != 0
    leaves = network.target == network.nodes - 1
    counts = leaves | (block.gain != 0).astype(np.bool_)
    choice = _finite_choice(block, decides, leaves, counts) if decides.any() else network.first[:-1]
    rounds = 0
    while True:
        played = played_edges(network, decides, choice)
        values = evaluate(played & network.attract(played, counts)[0][network.source])
        rounds += 1
        if not decides.any() or (tolerance and rounds > _FLOAT_ROUNDS):
            return values
        slack = tolerance * (abs(values) + abs(values).mean()) if tolerance else np.zeros(network.nodes, np.int8)
        edges = np.flatnonzero(decides[network.source])
        owner = network.source[edges]
        advantage = (block.gain[edges] + values[network.target[edges]] - values[owner]) * block.side[owner]
        level = played.copy()
        keeps_up = (advantage >= -slack[owner]).astype(np.bool_)
        level[edges] |= keeps_up
        gains = keeps_up.copy()  # comparing formulas is dear, and most edges have already fallen short
        gains[keeps_up] = advantage[keeps_up] > slack[owner[keeps_up]]
        for side in (-1, 1):
            own = block.side == side
            better = own[owner] & gains
            if better.any():
                _switch_to_best(choice, edges[better], owner[better], advantage[better])
                break
            if own.any() and not block.must_finish:
                behind = (values * side < -slack).astype(np.bool_)
                # The minimiser replies to a fixed strategy; the maximiser faces any reply that is as good.
                usable = level if side == 1 else np.where(own[network.source], level, played)
                if _switch_to_stalling(network, choice, own, usable, counts | ~behind[network.target], behind):
                    break
        else:
            return values


def _finite_choice(block: Block, decides: Array, leaves: Array, counts: Array) -> Array:
    """A strategy under which play leaves the block, or comes to rest where nothing is scored."""
    network, every = block.network, block.network.every_edge()
    joined, via = network.attract(every, leaves)
    if not joined[:-1].all():
        _, via = network.attract(every, leaves | network.end_components(every, decides, ~counts)[0])
    return via


def _switch_to_best(choice: Array, edges: Array, owner: Array, advantage: Array) -> None:
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    most = np.repeat(np.maximum.reduceat(advantage, starts), np.diff(starts, append=len(owner)))
    best = (advantage == most).astype(np.bool_)
    choice[owner[best]] = edges[best]


def _switch_to_stalling(
    network: Network, choice: Array, own: Array, usable: Array, escapes: Array, behind: Array
) -> bool:
    """Switch where a player who is `behind` can keep play from every escape. Returns whether any choice changed."""
    if not behind.any():
        return False
    trapped = behind & ~network.attract(usable, escapes | ~behind[network.source], own)[0]
    keeps = usable & ~escapes & trapped[network.target]
    nodes = np.flatnonzero(trapped & own)
    nodes = nodes[~keeps[choice[nodes]]]
    choice[nodes] = network.first_edge(keeps)[nodes]
    return len(nodes) > 0
