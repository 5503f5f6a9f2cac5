"""A stationary equilibrium of one block with cycles, by strategy iteration.

Each round solves the chain of the present choices exactly. They are an equilibrium just when no chooser gains in one
step, and nobody who gets less than 0 can keep play in the block for ever, which pays 0: then the values bound what any
deviation can get. Unlike with opposed players, switching need not lead there. When it comes back to choices already
tried, only some of the switches are made, by a seeded lot; and at last a small block has all its choices tried.
"""

import math
import random
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from zermelo.algebra.arithmetic import Arithmetic, Element
from zermelo.algebra.budget import Budget
from zermelo.algebra.elimination import Rows
from zermelo.graph.network import Network
from zermelo.solvers.problem import played_edges
from zermelo.solvers.tie_rule import preferred
from zermelo.solvers.ties import steer
from zermelo.support.kernel import Array

Payoffs = tuple[Element, ...]  # one for each seat


class Move(NamedTuple):
    """An edge with its label."""

    edge: int
    target: int
    weight: Element
    reward: Payoffs
    turn: int
    steps: int


class Trial(NamedTuple):
    """Choices, what they lead to, and what the choosers would change."""

    choice: Array
    values: list[Payoffs]
    outcomes: list[Payoffs]  # of each edge
    best: Array
    is_equilibrium: bool
    wanted: Array  # better choices, or at an equilibrium those of the tie rule


def onward(move: Move, payoffs: Payoffs) -> Payoffs:
    """What a move brings each seat, given the payoffs at its end."""
    if move.turn:
        payoffs = payoffs[-move.turn :] + payoffs[: -move.turn]
    if any(move.reward):
        return tuple(reward + rest for reward, rest in zip(move.reward, payoffs, strict=True))
    return payoffs


class Cycle:
    """A block as a network of its own, in which every edge that leaves leads to one last node."""

    def __init__(
        self,
        moves: dict[int, list[Move]],
        chooser: Array,
        known: Mapping[int, Payoffs],
        length: Array,
        is_timed: bool,
        arithmetic: Arithmetic,
        budget: Budget,
    ) -> None:
        self.is_timed, self.arithmetic, self.budget = is_timed, arithmetic, budget
        self.moves = [move for own in moves.values() for move in own]
        self.size, self.players = len(moves), len(self.moves[0].reward)
        place = {node: index for index, node in enumerate(moves)}
        first = np.cumsum([0, *map(len, moves.values()), 0], dtype=np.int32)
        self.network = Network(first, np.array([place.get(move.target, self.size) for move in self.moves], np.int32))
        self.chooser = np.append(chooser, -1)
        self.decides = self.chooser >= 0
        self._ends = list(zip(self.network.source.tolist(), self.network.target.tolist(), strict=True))
        self._zero = arithmetic.lift(0)
        self._gains = [move.reward if move.target in place else onward(move, known[move.target]) for move in self.moves]
        self._lengths = [move.steps + (0 if move.target in place else length[move.target]) for move in self.moves]
        leaves = self.network.target == self.size
        self._counts = leaves | np.array([any(move.reward) for move in self.moves])
        self._finishes = leaves & np.isfinite(self._lengths)

    def equilibrium(self) -> Trial:
        """An equilibrium under the tie rule; failing that, any; failing that, the last trial, which is none."""
        fallback = None
        for trial in self._trials():
            if trial.is_equilibrium:
                if (trial.wanted == trial.choice).all():
                    return trial
                fallback = fallback or trial
        return fallback or trial

    def contested(self, found: Trial) -> Array:
        """The nodes at which another best option, or staying for ever at no cost, changes someone else's payoff."""
        contested = np.zeros(self.size, np.bool_)
        for edge, (source, _) in enumerate(self._ends):
            if self.decides[source] and found.best[edge] and found.outcomes[edge] != found.values[source]:
                contested[source] = True
        for edge in self._stalling(found.choice, found.best):
            source = self._ends[edge][0]
            contested[source] |= any(found.values[source]) and not found.values[source][self.chooser[source]]
        return contested

    def lengths(self, choice: Array) -> list[float]:
        """Each node's steps to the end where play is timed, and else 0; infinite where it cannot end."""
        can_end, _ = self.network.attract(played_edges(self.network, self.decides, choice), self._finishes)
        if not self.is_timed:
            return np.where(can_end[:-1], 0, math.inf).tolist()
        lengths = {node: math.inf for node in range(self.size) if not can_end[node]} | {self.size: 0}
        for start in range(self.size):
            path = [start]
            while path[-1] not in lengths:
                path.append(self._ends[choice[path[-1]]][1])
            for node in path[-2::-1]:
                lengths[node] = self._lengths[choice[node]] + lengths[self._ends[choice[node]][1]]
        return [lengths[node] for node in range(self.size)]

    def _options(self, node: int) -> range:
        return range(self.network.first[node], self.network.first[node + 1])

    @cached_property
    def _deciding(self) -> list[int]:
        return np.flatnonzero(self.decides & (np.diff(self.network.first) > 1)).tolist()

    @property
    def _is_small(self) -> bool:
        strategies = math.prod(len(self._options(node)) for node in self._deciding[:64])
        return strategies <= self.budget.context.tuning.listed_strategies

    def _trials(self) -> Iterator[Trial]:
        choice = self._making_progress(self.network.every_edge())
        seen: set[bytes] = set()
        lot, repeats, tuning = random.Random(0), 0, self.budget.context.tuning
        while repeats < tuning.equilibrium_repeats and len(seen) < tuning.equilibrium_rounds + self.size:
            repeats += choice.tobytes() in seen
            seen.add(choice.tobytes())
            yield (trial := self._try(choice))
            changes = np.flatnonzero(trial.wanted != choice).tolist()
            if repeats:
                changes = lot.sample(changes, lot.randint(1, (len(changes) + 1) // 2))
            choice = choice.copy()
            choice[changes] = trial.wanted[changes]
        if self._is_small:
            for edges in product(*map(self._options, self._deciding)):
                choice = choice.copy()
                choice[self._deciding] = edges
                if choice.tobytes() not in seen:
                    yield self._try(choice)

    def _try(self, choice: Array) -> Trial:
        values = self._evaluate(choice)
        outcomes = [
            gain if target == self.size else onward(move, values[target])
            for move, gain, (_, target) in zip(self.moves, self._gains, self._ends, strict=True)
        ]
        best, wanted = self.network.every_edge(), choice.copy()
        for node in self._deciding:
            own = {edge: outcomes[edge][self.chooser[node]] for edge in self._options(node)}
            top = max(own, key=own.__getitem__)
            best[list(own)] = [each == own[top] for each in own.values()]
            if not best[choice[node]]:
                wanted[node] = top
        if (wanted == choice).all():
            for edge in self._stalling(choice, best)[::-1]:
                node = self._ends[edge][0]
                if values[node][self.chooser[node]] < 0:
                    wanted[node] = edge
            if (wanted == choice).all():
                by_rule = self._in_time(choice, best, values) if self.is_timed else self._making_progress(best)
                return Trial(choice, values, outcomes, best, True, by_rule)
        return Trial(choice, values, outcomes, best, False, wanted)

    def _evaluate(self, choice: Array) -> list[Payoffs]:
        """The payoffs of these choices. A node from which nothing more is ever scored is worth 0."""
        network, players = self.network, self.players
        played = played_edges(network, self.decides, choice)
        played &= network.attract(played, self._counts)[0][network.source]
        rows: Rows = [{} for _ in range(self.size * players)]
        constants = [self._zero] * len(rows)
        for edge in np.flatnonzero(played).tolist():
            (source, target), move = self._ends[edge], self.moves[edge]
            for seat, gain in enumerate(self._gains[edge]):
                state = source * players + seat
                if gain:
                    constants[state] = constants[state] + move.weight * gain
                if target < self.size:
                    row, column = rows[state], target * players + (seat - move.turn) % players
                    row[column] = row[column] + move.weight if column in row else move.weight
        solved = self.arithmetic.solve(rows, constants, self.budget)
        self.budget.spend(300 + len(self.moves) * sum(map(self.arithmetic.cost, solved[:players])))
        return [tuple(solved[start : start + players]) for start in range(0, len(rows), players)]

    @cached_property
    def _can_stall(self) -> bool:
        return bool(self.network.end_components(self.network.every_edge(), self.decides)[0].any())

    @cached_property
    def _by_seat(self) -> Network:
        """A copy of the block for each seat that one player can hold, so as to follow them as the seats turn."""
        network, seats = self.network, range(self.players)
        turn = np.array([move.turn for move in self.moves], np.int32)
        first = [network.first[:-1] + seat * network.edges for seat in seats] + [[self.players * network.edges]]
        target = [network.target + (seat - turn) % self.players * network.nodes for seat in seats]
        return Network(np.concatenate(first).astype(np.int32), np.concatenate(target))

    def _stalling(self, choice: Array, best: Array) -> list[int]:
        """The best edges by which their chooser can keep play in the block for ever, while the others play as now."""
        if not self._can_stall:
            return []
        network = self.network
        own = np.concatenate([self.chooser[network.source] == seat for seat in range(self.players)])
        played = played_edges(network, self.decides, choice)
        allowed = np.where(own, np.tile(best, self.players), np.tile(played, self.players))
        inside, _ = self._by_seat.end_components(allowed, np.tile(self.decides, self.players))
        return np.sort(np.flatnonzero(inside & own) % network.edges).tolist()

    def _making_progress(self, best: Array) -> Array:
        """The first-listed of these edges among those that bring the end nearer."""
        network = self.network
        if not self._can_stall and self._finishes[network.target == self.size].all():
            return network.first_edge(best)
        can_end, _ = network.attract(best, self._finishes)
        best = best & (self._finishes | can_end[network.target] | ~(self.decides & can_end)[network.source])
        return steer(network, best, ~network.end_components(best, self.decides)[0], self.decides)

    def _in_time(self, choice: Array, best: Array, values: list[Payoffs]) -> Array:
        """Without chance: the best edges as the winner hurries and the loser stalls, short of coming round again."""
        lengths, wanted = [*self.lengths(choice), 0], choice.copy()
        for node in self._deciding:
            tied = {}
            for edge in filter(best.__getitem__, self._options(node)):
                following = target = self._ends[edge][1]
                while following not in (node, self.size) and lengths[node] <= lengths[following] < math.inf:
                    following = self._ends[choice[following]][1]
                tied[edge] = math.inf if following == node else self._lengths[edge] + lengths[target]
            wanted[node] = preferred(tied, values[node][self.chooser[node]])
        return wanted
