"""What lies ahead under the solved strategy, as a Markov chain whose edges add to some totals."""

import math
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import Effect
from zermelo.graph.graph import END
from zermelo.graph.network import Network
from zermelo.solution.graphs.expectations import Expectations
from zermelo.solvers.solved import Solved
from zermelo.support.kernel import Array, kernel

SINK, START = 0, 1

# How a play leaves the chain: for each total 0, or the infinity that endless play takes it to.
Fate = tuple[float, ...]


class Kind(NamedTuple):
    """What taking an edge of the chain does: its chance, and its effect on the totals."""

    weight: Number
    amounts: tuple[Number, ...]
    fate: Fate | None = None  # on an edge into the sink, unless its plays are left out


class Chain(NamedTuple):
    """Every edge can be reached from START, and leads on to the sink. The plays that are left out have no edges."""

    network: Network
    kind: Array  # for each edge, its index in `kinds`
    kinds: list[Kind]


def chain_of(expectations: Expectations, names: tuple[str, ...], given: str | None) -> Chain:
    """The chain of the totals ahead, with only the plays that end in the `given` result."""
    builder = _Builder(expectations, names, given)
    network, kind = builder.whole()
    network = builder.with_exits(network, kind)
    if given is not None:
        kept = np.array([each.fate is not None for each in builder.kinds])[kind]
        kept |= network.attract(network.every_edge(), kept)[0][network.target]
        network, kind = network_of(network.nodes, network.source[kept], network.target[kept]), kind[kept]
    return Chain(network, kind, builder.kinds)


def network_of(nodes: int, source: Array, target: Array) -> Network:
    """The network with these edges, which are in order of their source."""
    return Network(np.searchsorted(source, np.arange(nodes + 1)).astype(np.int32), target.astype(np.int32))


class _Builder:
    """A state is a node of a solved graph, with the viewer's seat there if the totals or the result depend on it."""

    def __init__(self, expectations: Expectations, names: tuple[str, ...], given: str | None) -> None:
        self.expectations, self.names, self.given = expectations, names, given
        self.needs_seat = "payoff" in names or given in ("win", "lose")
        self.kinds: list[Kind] = []
        self.parts: list[tuple[int, Solved, Array]] = []  # each graph's first state, and the node of each of its states

    def whole(self) -> tuple[Network, Array]:
        """The chain in which endless play still goes round, and each edge's kind."""
        branches, seat = self.expectations.branches, self.expectations.seat
        self.kinds = [self._kind(branch.chance, branch.effect, seat) for branch in branches]
        entries = np.full(len(branches), SINK)
        edges = [(np.full(len(branches), START), entries, np.arange(len(branches)))]
        states = START + 1
        for solved in dict.fromkeys(branch.solved for branch in branches if branch.node != END):
            own = [index for index, branch in enumerate(branches) if branch.solved is solved and branch.node != END]
            starts = [(branches[index].node, seat - branches[index].effect.turn) for index in own]
            entries[own], part = self._part(solved, starts, states)
            edges.append(part)
            states += len(self.parts[-1][2])
        source, target, kind = map(np.concatenate, zip(*edges, strict=True))
        return network_of(states, source, target), kind

    def with_exits(self, network: Network, kind: Array) -> Network:
        """Send each region that play never leaves to the sink, with the fate of its totals. Updates `kind`."""
        if not any(solved.graph.can_stall for _, solved, _ in self.parts):
            return network
        block = network.blocks.numbers()
        leaves = block[network.source] != block[network.target]
        closed = np.flatnonzero(~np.isin(block[network.source], block[network.source[leaves]]))
        regions: dict[int, list[int]] = {}
        for edge, region in zip(closed.tolist(), block[network.source[closed]].tolist(), strict=True):
            regions.setdefault(region, []).append(edge)
        exits: dict[Kind, int] = {}
        for edges in regions.values():
            kinds = [self.kinds[index] for index in kind[edges]]
            amounts, fate = self._for_ever(kinds, int(network.source[edges[0]]))
            kind[edges] = [
                exits.setdefault(Kind(each.weight, amounts, fate), len(self.kinds) + len(exits)) for each in kinds
            ]
        self.kinds += exits
        target = network.target.copy()
        target[closed] = SINK
        return Network(network.first, target)

    def _for_ever(self, kinds: list[Kind], state: int) -> tuple[tuple[Number, ...], Fate | None]:
        """What endless play over these kinds of edge pays, and where it takes each total."""
        first, solved, nodes = next(part for part in reversed(self.parts) if part[0] <= state)
        amounts = tuple(solved.goal.base if name == "payoff" else 0 for name in self.names)
        if self.given is not None:
            return amounts, None
        fate = []
        for index, name in enumerate(self.names):
            signs = {each.amounts[index] > 0 for each in kinds if each.amounts[index]}
            if len(signs) > 1:
                raise Unsupported(
                    f"From {solved.graph.describe(nodes[state - first])}, play goes on for ever while {name!r} goes "
                    "up and down, so it has no total. Limit the rounds in the position, or ask with given=."
                )
            fate.append(math.inf if True in signs else -math.inf if signs else 0)
        return amounts, tuple(fate)

    def _part(self, solved: Solved, starts: list[tuple[int, int]], offset: int) -> tuple[Array, Any]:
        """The states of some nodes and seats, and the edges of all that play reaches from them in one graph."""
        graph, first = solved.graph, solved.graph.network.first
        seats = graph.players if self.needs_seat and graph.turns else 1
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
        kind = len(self.kinds) + seat[source] * len(graph.labels) + label
        for viewer in range(seats) if seats > 1 else (starts[0][1] % graph.players,):
            self.kinds += [self._kind(weight, effect, viewer) for weight, effect in graph.labels]
        self.parts.append((offset, solved, node))
        return number[codes] + (offset - 1), (source + offset, np.where(onward == END, SINK, target), kind)

    def _kind(self, weight: Number, effect: Effect, seat: int) -> Kind:
        amounts = tuple(effect.payoff(seat) if name == "payoff" else effect.count(name) for name in self.names)
        if not all(hasattr(amount, "denominator") and isinstance(amount.denominator, int) for amount in amounts):
            raise Unsupported("A total that holds a symbol has no distribution. Ask for its mean or variance.")
        is_kept = effect.ends and (self.given is None or effect.results[seat : seat + 1] == (self.given,))
        return Kind(weight, amounts, (0,) * len(amounts) if is_kept else None)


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
