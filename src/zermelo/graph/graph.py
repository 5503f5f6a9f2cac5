"""The graph of a game, and its outline: what is known of the game without its edges.

A *step* is one call of the rules. Each position's step is a small tree of nodes, whose last edges lead to other
positions. A *seat* is a player counted from the one on turn, who has seat 0, unless the graph tracks players.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from zermelo.graph.effects import Effect, Label
from zermelo.graph.keys import Key, Keys
from zermelo.graph.network import Network
from zermelo.rules.game import Game, Position, described
from zermelo.rules.spreads import shown_tallies, spreads_among
from zermelo.rules.turn import CHANCE
from zermelo.support.kernel import Array, kernel

END = 0  # the node that every finished game leads to


class Origin(NamedTuple):
    """The game that a graph was explored from, as far as solvers and their messages need it."""

    name: str
    source: str
    fields: tuple[str, ...]
    players: int

    @staticmethod
    def of(game: Game) -> "Origin":
        return Origin(game.name, game.source, game.fields, game.players)


class Points(Protocol):
    """The points of a game: places inside its steps where different ways through a step were merged into one."""

    keys: Keys  # of the points and the positions together
    root: Array  # for each of those keys, its first node
    count: int

    @property
    def are_all_listed(self) -> bool:
        """Whether each point has a key."""

    def node_of(self, key: Key) -> int | None:
        """A point's node, if it was reached."""


@dataclass(eq=False, repr=False)
class Effort:
    """How a game was explored, for a user who asks why it took long. Places are given as "file, line 7"."""

    seconds: float = 0  # of exploring
    solving_seconds: float = 0
    limit_met: str = ""  # the refusal, if a limit stopped a search before its horizon
    not_compiled: str = ""  # why the rules ran as plain Python
    not_merged: str = ""  # why the ways through a step were not merged
    not_staged: str = ""  # why the game was not solved in stages
    questions: dict[str, int] = field(default_factory=dict)  # how often compiled rules called Python, by place
    asked_about: dict[str, str] = field(default_factory=dict)  # what the latest of those calls needed Python for
    redone: dict[str, int] = field(default_factory=dict)  # how many whole steps they left to Python, by place


@dataclass(eq=False, repr=False, kw_only=True)
class Outline(ABC):
    """What is known of an explored game, whether or not its edges are held: its positions, size and features.

    A `Graph` is an outline with the edges. A game that was solved in stages keeps only an outline.
    """

    origin: Origin
    labels: list[Label]
    keys: Keys
    tracks_players: bool  # whether seats are the players' own numbers, as fixed strategies need
    rounded: bool  # whether a number stands in for a float that is no simple fraction
    has_payoffs: bool  # whether the game ends in payoffs, not results
    engine: str
    points: Points | None = None  # with them, a step's nodes lie anywhere, and steps may share nodes and go round
    effort: Effort = field(default_factory=Effort)

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of edges, which users know as moves and outcomes."""

    @property
    @abstractmethod
    def has_cycles(self) -> bool:
        """Whether a play can meet some node twice."""

    @property
    @abstractmethod
    def can_stall(self) -> bool:
        """Whether some way of playing has a chance of going on for ever."""

    @property
    @abstractmethod
    def branching(self) -> Array:
        """For chance, and then for each seat, whether it ever has more than one edge to pick from."""

    @abstractmethod
    def root_of(self, number: int) -> int:
        """The first node of the step at the position with this number."""

    @abstractmethod
    def position_of(self, node: int) -> Position:
        """The position whose step holds a node."""

    @property
    def players(self) -> int:
        return self.origin.players

    @property
    def effects(self) -> list[Effect]:
        """Every effect that an edge of the game has, perhaps with repeats."""
        return [effect for _, effect in self.labels]

    @cached_property
    def deciders(self) -> list[int]:
        """The seats that ever have more than one option."""
        return np.flatnonzero(self.branching[1:]).tolist()

    @property
    def has_chance(self) -> bool:
        """Whether chance ever has more than one outcome."""
        return bool(self.branching[0])

    @cached_property
    def turn(self) -> Array:
        """For each label, the seat that becomes seat 0."""
        return np.array([effect.turn for _, effect in self.labels], np.int32)

    @cached_property
    def turns(self) -> bool:
        """Whether another seat ever becomes seat 0."""
        return any(effect.turn for effect in self.effects)

    @cached_property
    def tallies(self) -> list[str]:
        """The names of the tallies, "steps" last."""
        return shown_tallies(name for effect in self.effects for name, _ in effect.counts)

    @cached_property
    def spreads(self) -> frozenset[str]:
        """The hidden tallies of the totals that hold uniform draws."""
        return spreads_among(name for effect in self.effects for name, _ in effect.counts)

    @cached_property
    def results(self) -> set[str]:
        """The results that some ending gives some seat."""
        return {result for effect in self.effects for result in effect.results}

    @cached_property
    def has_scores(self) -> bool:
        """Whether any payoff is other than 0."""
        return any(any(effect.payoffs) for effect in self.effects)

    def node_of(self, position: Position, player: int) -> int | None:
        """The first node of a position's step, if the position was reached."""
        number = self.keys.find((*position, player) if self.tracks_players else position)
        return None if number is None else self.root_of(number)

    def describe(self, node: int) -> str:
        """The position whose step holds a node, as text for a message."""
        return described(self.origin.fields, self.position_of(node))


@dataclass(eq=False, repr=False, kw_only=True)
class Graph(Outline):
    """Flat arrays whose edges index a table of labels, so that the shape does not depend on the arithmetic.

    It is plain data: it holds no rules and no machine code, so it can be stored, sent, and read by several threads.
    """

    network: Network
    chooser: Array  # for each node, the seat that decides there, or CHANCE
    label: Array  # for each edge, its index in `labels`
    root: Array  # for each position, the first node of its step; the step's other nodes follow it
    part_of: Outline | None = None  # in the graph of a single step: the whole game, whose features are reported
    # If the search stopped at a horizon: each node from this one on is an unexplored position, whose one edge is void.
    frontier: int | None = None

    @property
    def size(self) -> int:
        return self.network.edges

    @property
    def has_cycles(self) -> bool:
        return not self.network.is_acyclic

    @property
    def effects(self) -> list[Effect]:
        return self.part_of.effects if self.part_of else super().effects

    @cached_property
    def branching(self) -> Array:
        return self.part_of.branching if self.part_of else _branching(self.network.first, self.chooser, self.players)

    @cached_property
    def can_stall(self) -> bool:
        network = self.network
        if self.part_of:
            return self.part_of.can_stall
        if network.is_acyclic or _plainly_ends(*network.blocks, network.first, network.target, self.chooser):
            return False
        return bool(self.stalling_edges.any())

    @cached_property
    def stalling_edges(self) -> Array:
        """The edges that some way of playing can keep taking for ever. Ask `can_stall` first, which is cheaper."""
        return self.network.end_components(self.network.every_edge(), self.decides)[0]

    @cached_property
    def decides(self) -> Array:
        """A mask of the nodes at which a player decides."""
        return self.chooser != CHANCE

    def edges(self, node: int) -> range:
        return range(self.network.first[node], self.network.first[node + 1])

    def root_of(self, number: int) -> int:
        return int(self.root[number])

    def position_of(self, node: int) -> Position:
        if self.points is not None:
            node = self._root_before(node)
        return self.keys[bisect_right(self.root.data, node) - 1][: len(self.origin.fields)]

    def _root_before(self, node: int) -> int:
        (first, edges), roots, found, seen = self.network.incoming, set(self.root.tolist()), [node], {node}
        for each in found:
            if each in roots:
                return each
            found += (new := set(self.network.source[edges[first[each] : first[each + 1]]].tolist()) - seen)
            seen |= new
        return int(self.root[0])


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
