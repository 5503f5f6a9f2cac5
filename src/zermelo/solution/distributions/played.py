"""What lies ahead under the solved strategy, as a Markov chain: each decision keeps only the edge that is played."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.graph.effects import Effect
from zermelo.graph.graph import END
from zermelo.graph.network import Network
from zermelo.rules.game import Position
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solvers.solved import Solved
from zermelo.support.kernel import Array, kernel

SINK, START = 0, 1  # the state at which every play ends, and the state from which all begin


class Transition(NamedTuple):
    """An edge's chance and effect, with the seat that the viewer holds among the effect's seats."""

    weight: Number
    effect: Effect
    seat: int


class StepStart(NamedTuple):
    """A state at which a step starts."""

    state: int
    position: Position
    on_turn: int  # how many seats past the viewer's


class PlayedChain(NamedTuple):
    """Every state but the sink can be reached from START. Endless play goes round."""

    network: Network
    label: Array  # for each edge, its index in `transitions`
    transitions: list[Transition]
    step_starts: Callable[[], Iterator[StepStart]]
    describe: Callable[[int], str]  # the position of a state, for a message


class _Part(NamedTuple):
    """The states that lie in one solved graph: the first one's number, and each one's node and viewer's seat."""

    first: int
    solved: Solved
    node: Array
    seat: Array


def played_chain(expectations: Expectations, needs_seat: bool) -> PlayedChain:
    """The chain from solved graphs. Where seats turn, only a chain that `needs_seat` keeps track of the viewer's."""
    branches, seat = expectations.branches, expectations.seat
    transitions = [Transition(branch.chance, branch.effect, seat) for branch in branches]
    entries = np.full(len(branches), SINK)
    edges = [(np.full(len(branches), START), entries, np.arange(len(branches)))]
    parts, states = list[_Part](), START + 1
    for solved in dict.fromkeys(branch.solved for branch in branches if branch.node != END):
        own = [index for index, branch in enumerate(branches) if branch.solved is solved and branch.node != END]
        starts = [(branches[index].node, seat - branches[index].effect.turn) for index in own]
        part, entries[own], own_edges = _part(solved, starts, needs_seat, states, transitions)
        parts.append(part)
        edges.append(own_edges)
        states += len(part.node)
    source, target, label = map(np.concatenate, zip(*edges, strict=True))
    network = network_of(states, source, target)
    return PlayedChain(network, label, transitions, partial(_step_starts, parts), partial(_describe, parts))


def network_of(nodes: int, source: Array, target: Array) -> Network:
    """The network with these edges, which are in order of their source."""
    return Network(np.searchsorted(source, np.arange(nodes + 1)).astype(np.int32), target.astype(np.int32))


def closed_regions(network: Network) -> list[list[int]]:
    """The edges of each strongly connected set of states that play never leaves."""
    block = network.blocks.numbers()
    leaves = block[network.source] != block[network.target]
    closed = np.flatnonzero(~np.isin(block[network.source], block[network.source[leaves]]))
    regions: dict[int, list[int]] = {}
    for edge, region in zip(closed.tolist(), block[network.source[closed]].tolist(), strict=True):
        regions.setdefault(region, []).append(edge)
    return list(regions.values())


def _part(
    solved: Solved, starts: list[tuple[int, int]], needs_seat: bool, offset: int, transitions: list[Transition]
) -> tuple[_Part, Array, tuple[Array, Array, Array]]:
    """All that play reaches in one graph from some nodes and seats, the states of those, and the edges.

    Adds the graph's labels to `transitions`.
    """
    graph, first = solved.graph, solved.graph.network.first
    seats = graph.players if needs_seat and graph.turns else 1
    codes = np.array([node * seats + seat % seats for node, seat in starts], np.int64)
    shape = first, graph.network.target, graph.label, graph.turn, graph.chooser
    reached, number = _reach(*shape, solved.play.choice, seats, codes)
    node, seat = np.divmod(reached, seats)
    decides = graph.decides[node]
    degree = np.where(decides, 1, first[node + 1] - first[node])
    source = np.repeat(np.arange(len(node)), degree)
    lowest = np.where(decides, solved.play.choice[node], first[node])
    edge = np.arange(len(source)) + (lowest - (np.cumsum(degree) - degree))[source]
    label, onward = graph.label[edge], graph.network.target[edge].astype(np.int64)
    target = number[onward * seats + (seat[source] - graph.turn[label]) % seats] + (offset - 1)
    transition = len(transitions) + seat[source] * len(graph.labels) + label
    viewers = range(seats) if seats > 1 else [starts[0][1] % graph.players]
    transitions += [Transition(weight, effect, viewer) for viewer in viewers for weight, effect in graph.labels]
    edges = source + offset, np.where(onward == END, SINK, target), transition
    return _Part(offset, solved, node, np.array(viewers)[seat]), number[codes] + (offset - 1), edges


def _step_starts(parts: list[_Part]) -> Iterator[StepStart]:
    for first, solved, node, seat in parts:
        graph = solved.graph
        number = np.full(graph.network.nodes, -1)
        number[graph.root] = np.arange(len(graph.root))
        own, fields = np.flatnonzero(number[node] >= 0), len(graph.origin.fields)
        for state, index, viewer in zip(own.tolist(), number[node[own]].tolist(), seat[own].tolist(), strict=True):
            key = graph.keys[index]
            mover: int = key[-1] if graph.tracks_players else 0  # type: ignore[assignment]
            yield StepStart(first + state, key[:fields], (mover - viewer) % graph.players)


def _describe(parts: list[_Part], state: int) -> str:
    part = next(part for part in reversed(parts) if part.first <= state)
    return part.solved.graph.describe(part.node[state - part.first])


@kernel()
def _reach(
    first: Array, target: Array, label: Array, turn: Array, chooser: Array, choice: Array, seats: int, starts: Array
) -> tuple[Array, Array]:
    """The states that play reaches, each as `node * seats + seat`, and each state's place among them, from 1."""
    number = np.zeros(len(chooser) * seats, np.int32)
    queue = np.empty(len(chooser) * seats, np.int64)
    head = tail = 0
    for index in range(len(starts)):
        if not number[starts[index]]:
            queue[tail] = starts[index]
            tail += 1
            number[starts[index]] = tail
    while head < tail:
        node, seat = queue[head] // seats, queue[head] % seats
        head += 1
        low, high = first[node], first[node + 1]
        if chooser[node] >= 0:
            low, high = choice[node], choice[node] + 1
        for edge in range(low, high):
            state = target[edge] * seats + (seat - turn[label[edge]]) % seats
            if target[edge] and not number[state]:
                queue[tail] = state
                tail += 1
                number[state] = tail
    return queue[:tail], number
