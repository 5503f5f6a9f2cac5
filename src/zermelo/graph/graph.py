"""The graph of a game. Each position's step is a small tree of nodes whose last edges lead to other positions."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from zermelo.graph.effects import Label
from zermelo.graph.keys import Key, Keys
from zermelo.graph.network import Network
from zermelo.rules.game import Game, Position, described
from zermelo.support.kernel import Array, kernel

END = 0  # the node that every finished game leads to
CHANCE = -1  # in place of a seat, at a node where nobody decides


class Origin(NamedTuple):
    """The game that a graph was explored from, as far as solvers and their messages need it."""

    name: str
    source: str
    fields: tuple[str, ...]
    players: int

    @staticmethod
    def of(game: Game) -> "Origin":
        """A game's."""
        return Origin(game.name, game.source, game.fields, game.players)


class Points(Protocol):
    """The places within steps at which ways were merged."""

    keys: Keys  # of the points and the positions together
    root: Array  # for each of those, its first node
    count: int

    @property
    def are_all_listed(self) -> bool:
        """Whether each point has a key."""

    def node_of(self, key: Key) -> int | None:
        """A point's node, if it was reached."""


@dataclass(eq=False, repr=False)
class Effort:
    """How a graph was explored, for a user who asks why it took long. Places are given as "file, line 7"."""

    seconds: float = 0
    solving_seconds: float = 0
    not_compiled: str = ""  # why
    not_merged: str = ""
    not_staged: str = ""
    questions: dict[str, int] = field(default_factory=dict)  # that compiled rules put to Python, by place
    redone: dict[str, int] = field(default_factory=dict)  # steps that they left to it


@dataclass(eq=False, repr=False)
class Graph:
    """Flat arrays whose edges index a table of labels, so that the shape does not depend on the arithmetic.

    It is plain data: it holds no rules and no machine code, so it can be stored, sent, and read by several threads.
    """

    origin: Origin
    network: Network
    chooser: Array  # for each node, the seat that decides there, or CHANCE
    label: Array  # for each edge, its index in `labels`
    labels: list[Label]
    keys: Keys
    root: Array  # for each position, the first node of its step; the step's other nodes follow it
    tracks_players: bool  # whether seats are the players' own numbers, as fixed strategies need
    rounded: bool  # whether a number stands in for a float that is no simple fraction
    has_payoffs: bool  # whether the game ends in payoffs, not results
    engine: str
    points: Points | None = None  # with them, a step's nodes lie anywhere, and steps may share nodes and go round
    effort: Effort = field(default_factory=Effort)

    @property
    def players(self) -> int:
        """How many play."""
        return self.origin.players

    @cached_property
    def decides(self) -> Array:
        """The nodes at which a player decides."""
        return self.chooser != CHANCE

    @cached_property
    def deciders(self) -> list[int]:
        """The seats that ever have more than one option."""
        return np.flatnonzero(self._branching[1:]).tolist()

    @property
    def has_chance(self) -> bool:
        """Whether chance ever has more than one outcome."""
        return bool(self._branching[0])

    @cached_property
    def _branching(self) -> Array:
        return _branching(self.network.first, self.chooser, self.players)

    @cached_property
    def turn(self) -> Array:
        """For each label, the seat that becomes seat 0."""
        return np.array([effect.turn for _, effect in self.labels], np.int32)

    @cached_property
    def turns(self) -> bool:
        """Whether the seats ever turn."""
        return bool(self.turn.any())

    @cached_property
    def tallies(self) -> list[str]:
        """The names of the tallies, "steps" last."""
        names = {name: None for _, effect in self.labels for name, _ in effect.counts if name != "steps"}
        return [*sorted(names), "steps"]

    @cached_property
    def results(self) -> set[str]:
        """The results that some ending gives some seat."""
        return {result for _, effect in self.labels for result in effect.results}

    @cached_property
    def has_scores(self) -> bool:
        """Whether any payoff is other than 0."""
        return any(any(effect.payoffs) for _, effect in self.labels)

    @cached_property
    def can_stall(self) -> bool:
        """Whether some way of playing has a chance of going on for ever."""
        network = self.network
        if network.is_acyclic or _plainly_ends(*network.blocks, network.first, network.target, self.chooser):
            return False
        return bool(self.stalling_edges.any())

    @cached_property
    def stalling_edges(self) -> Array:
        """The edges that some way of playing can keep taking for ever. Ask `can_stall` first, which is cheaper."""
        return self.network.end_components(self.network.every_edge(), self.decides)[0]

    def edges(self, node: int) -> range:
        """A node's edges."""
        return range(self.network.first[node], self.network.first[node + 1])

    def node_of(self, position: Position, player: int) -> int | None:
        """The first node of a position's step, if the position was reached."""
        number = self.keys.find((*position, player) if self.tracks_players else position)
        return None if number is None else int(self.root[number])

    def position_of(self, node: int) -> Position:
        """The position whose step holds a node."""
        if self.points is not None:
            node = self._root_before(node)
        return self.keys[int(np.searchsorted(self.root, node, side="right")) - 1][: len(self.origin.fields)]

    def _root_before(self, node: int) -> int:
        (first, edges), roots, found, seen = self.network.incoming, set(self.root.tolist()), [node], {node}
        for each in found:
            if each in roots:
                return each
            found += (new := set(self.network.source[edges[first[each] : first[each + 1]]].tolist()) - seen)
            seen |= new
        return int(self.root[0])

    def describe(self, node: int) -> str:
        """The position whose step holds a node, for a message."""
        return described(self.origin.fields, self.position_of(node))


@kernel()
def _plainly_ends(order: Array, bounds: Array, first: Array, target: Array, chooser: Array) -> bool:
    """Whether a few passes over each block show that no play avoids the end, as they do in most games."""
    ends = np.zeros(len(order), np.bool_)
    for block in range(len(bounds) - 1):
        left = bounds[block + 1] - bounds[block]
        for _ in range(6):
            for place in range(bounds[block], bounds[block + 1] if left else 0):
                node, ending = order[place], 0
                if not ends[node]:
                    for edge in range(first[node], first[node + 1]):
                        ending += 1 if ends[target[edge]] else 0
                    if ending == first[node + 1] - first[node] or (ending and chooser[node] == CHANCE):
                        ends[node], left = True, left - 1
        if left:
            return False
    return True


@kernel()
def _branching(first: Array, chooser: Array, players: int) -> Array:
    branches = np.zeros(players + 1, np.bool_)
    for node in range(len(chooser)):
        if first[node + 1] - first[node] > 1:
            branches[chooser[node] + 1] = True
    return branches
