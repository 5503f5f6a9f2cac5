"""A question about a graph in the form that solvers take: the total reward, with each decider maximising or minimising.

A state is a node and the seat that the viewer holds there. Endless play adds nothing.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.graph import Graph
from zermelo.graph.network import Network
from zermelo.support.kernel import Array

BySeat = list[list[Number]]  # for each seat that the viewer can hold, a number for each label


class Values(Protocol):
    """A problem's answer at every state."""

    def at(self, node: int, seat: int) -> Any:
        """An exact element or a ball that holds the truth; else infinity, or NaN for infinity minus infinity."""


class Total(NamedTuple):
    """What is added up along a play, whichever edges are played. The fields are those of `Problem`."""

    rewards: BySeat
    carried: tuple[tuple[BySeat, Values], ...]

    @property
    def is_zero(self) -> bool:
        return not self.carried and not any(any(row) for row in self.rewards)


@dataclass(eq=False, repr=False)
class Problem:
    """The total of `rewards` over the edges that may be played."""

    graph: Graph
    rewards: BySeat  # one list where the viewer's seat never changes or does not matter
    opposed: bool = False  # whether the other seat minimises, its rewards being the viewer's negated
    must_finish: bool = False
    allowed: Array | None = None  # a mask of the edges that may be played
    choice: Array | None = None  # or the one edge played at each decision
    # Each pair adds, along an edge, its factor times another problem's value at the edge's end.
    carried: tuple[tuple[BySeat, Values], ...] = ()

    @property
    def seats(self) -> int:
        """How many states each node has."""
        return len(self.rewards)

    def restricted(self, allowed: Array) -> Problem:
        """The same problem on fewer edges."""
        return replace(self, allowed=allowed)

    def edge_mask(self) -> Array:
        """The edges that may be played."""
        if self.choice is not None:
            return played_edges(self.graph.network, self.graph.decides, self.choice)
        return self.graph.network.every_edge() if self.allowed is None else self.allowed

    def arena(self, folded: bool = True) -> Arena:
        """The problem with its states as the nodes of one network.

        Opposed seats may stay `folded`: one state for each node, and a change of sign wherever the turn passes.
        """
        graph, weights = self.graph, [weight for weight, _ in self.graph.labels]
        side = graph.decides.astype(np.int8)
        if self.opposed:
            side[graph.chooser == 1] = -1
        if self.seats == 1 or (self.opposed and folded):
            signs = np.where(graph.turn, -1.0, 1.0) if self.seats > 1 else np.ones(len(weights))
            return Arena(graph.network, graph.label, side, self.edge_mask(), weights, self.rewards[0], signs, 1)
        seats, network, turn = range(self.seats), graph.network, graph.turn[graph.label]
        first = [network.first[:-1] + seat * network.edges for seat in seats] + [[self.seats * network.edges]]
        target = [network.target + (seat - turn) % self.seats * network.nodes for seat in seats]
        return Arena(
            Network(np.concatenate(first).astype(np.int32), np.concatenate(target)),
            np.concatenate([graph.label + seat * len(weights) for seat in seats]),
            np.concatenate([side, -side]) if self.opposed else np.tile(side, self.seats),
            np.tile(self.edge_mask(), self.seats),
            weights * self.seats,
            [reward for rewards in self.rewards for reward in rewards],
            np.ones(len(weights) * self.seats),
            self.seats,
        )


@dataclass(eq=False, repr=False)
class Arena:
    """States as nodes. Along an edge, the value is its reward plus its sign times the value at its end."""

    network: Network
    label: Array
    side: Array  # for each state: 1 where it is maximised, -1 where minimised, 0 at chance
    allowed: Array
    weights: list[Number]
    rewards: list[Number]
    signs: Array
    copies: int  # of the graph, one for each seat

    @cached_property
    def decides(self) -> Array:
        """The states at which a player decides."""
        return self.side != 0

    @cached_property
    def quiet(self) -> Array:
        """The edges with no reward."""
        return np.array([not reward for reward in self.rewards], np.bool_)[self.label]

    @property
    def is_folded(self) -> bool:
        """Whether a sign stands in for the other seat's states."""
        return bool((self.signs < 0).any())

    def state(self, node: Any, seat: int) -> tuple[Any, int]:
        """The state that holds a node's value for a seat, and the sign to read it with."""
        if self.copies > 1:
            return node + seat * (self.network.nodes // self.copies), 1
        return node, -1 if seat else 1


def collapse(network: Network, allowed: Array, region: Array) -> tuple[Network, Array]:
    """A network with each region as one node that has all its allowed edges, and which edge each of them was."""
    edges = np.flatnonzero(allowed)
    edges = edges[np.argsort(region[network.source[edges]], kind="stable")]
    first = np.searchsorted(region[network.source[edges]], np.arange(network.nodes + 1)).astype(np.int32)
    return Network(first, region[network.target[edges]]), edges


def played_edges(network: Network, decides: Array, choice: Array) -> Array:
    """Every edge of chance, and the chosen edge of each decision."""
    played = np.repeat(~decides, np.diff(network.first))
    played[choice[decides & (choice >= 0)]] = True
    return played
