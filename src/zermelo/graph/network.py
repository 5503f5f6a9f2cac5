"""Nodes and edges with no numbers on them: components, attractors, and the regions that play can stay in."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from zermelo.support.kernel import Array, kernel


class Blocks(NamedTuple):
    """Strongly connected components, each after all that it leads to: block i is `order[bounds[i]:bounds[i + 1]]`."""

    order: Array
    bounds: Array

    def numbers(self) -> Array:
        """For each node, the index of its block."""
        numbers = np.empty(len(self.order), np.int32)
        numbers[self.order] = np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))
        return numbers


class Network:
    """Node n's edges are `first[n]` up to `first[n + 1]`, and edge e leads to `target[e]`."""

    def __init__(self, first: Array, target: Array) -> None:
        self.first, self.target = first, target
        self.nodes, self.edges = len(first) - 1, len(target)

    @cached_property
    def source(self) -> Array:
        """For each edge, the node that it leaves."""
        return np.repeat(np.arange(self.nodes, dtype=np.int32), np.diff(self.first))

    @cached_property
    def incoming(self) -> tuple[Array, Array]:
        """The edges into each node, laid out as `first` and `target` are."""
        return _reverse(self.target, self.nodes)

    @cached_property
    def blocks(self) -> Blocks:
        """The strongly connected components of the whole network."""
        if self.leads_onward:
            order = np.arange(self.nodes, 0, -1, dtype=np.int32)
            order[0] = 0
            return Blocks(order, np.arange(self.nodes + 1, dtype=np.int32))
        return self.blocks_of(self.every_edge())

    @property
    def acyclic_order(self) -> Array:
        """The nodes of an acyclic network, each after all that it leads to; or no nodes, if that is last to first."""
        return np.zeros(0, np.int32) if self.leads_onward else self.blocks.order

    @cached_property
    def leads_onward(self) -> bool:
        """Whether every edge leads to a later node or to an edgeless node 0, which spares the search for an order."""
        return self.first[1] == 0 and _leads_onward(self.first, self.target)

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether no node can be met twice."""
        if self.leads_onward:
            return True
        return len(self.blocks.bounds) > self.nodes and not (self.source == self.target).any()

    def every_edge(self) -> Array:
        """A mask that allows all edges."""
        return np.ones(self.edges, np.bool_)

    def any_edge(self, edges: Array) -> Array:
        """A mask of the nodes that have an edge in the mask `edges`."""
        return self.first_edge(edges) >= 0

    def first_edge(self, edges: Array) -> Array:
        """Each node's first edge in the mask `edges`, or -1."""
        return _first_edge(self.first, edges)

    def blocks_of(self, allowed: Array) -> Blocks:
        """The strongly connected components when only the `allowed` edges are used."""
        return Blocks(*_components(self.first, self.target, allowed))

    def attract(self, allowed: Array, goals: Array, needs_all: Array | None = None) -> tuple[Array, Array]:
        """The nodes from which play can be steered to a goal edge, and for each the edge that gets it closer.

        A node joins once one of its allowed edges, or each of them where it `needs_all`, is a goal or leads to a
        node that has joined.
        """
        if needs_all is None:
            needs_all = np.zeros(self.nodes, np.bool_)
        return _attract(self.first, self.source, *self.incoming, allowed, goals, needs_all)

    def end_components(self, allowed: Array, decides: Array, within: Array | None = None) -> tuple[Array, Array]:
        """The largest regions in which play can stay for ever, using only the allowed edges that are `within`.

        Returns the edges that stay in a region, and a number for each node that is equal within one.
        """
        inside = allowed.copy() if within is None else allowed & within
        needs_all = decides | ~self.any_edge(allowed)
        while True:
            leaving, _ = self.attract(allowed, ~inside, needs_all)
            if leaving.all():
                return np.zeros(self.edges, np.bool_), np.arange(self.nodes, dtype=np.int32)
            inside &= ~leaving[self.source] & ~leaving[self.target]
            region = self.blocks_of(inside).numbers()
            crossing = inside & (region[self.source] != region[self.target])
            if not crossing.any():
                return inside, region
            _cut(self.first, self.source, self.target, *self.incoming, decides, np.flatnonzero(crossing), inside)


@kernel()
def _leads_onward(first: Array, target: Array) -> bool:
    for node in range(len(first) - 1):
        for edge in range(first[node], first[node + 1]):
            if 0 < target[edge] <= node:
                return False
    return True


@kernel()
def _first_edge(first: Array, edges: Array) -> Array:
    found = np.full(len(first) - 1, -1, np.int32)
    for node in range(len(first) - 1):
        for edge in range(first[node], first[node + 1]):
            if edges[edge]:
                found[node] = edge
                break
    return found


@kernel()
def _reverse(target: Array, nodes: int) -> tuple[Array, Array]:
    first = np.zeros(nodes + 2, np.int32)
    for edge in range(len(target)):
        first[target[edge] + 2] += 1
    for node in range(nodes):
        first[node + 2] += first[node + 1]
    edges = np.empty(len(target), np.int32)
    for edge in range(len(target)):
        edges[first[target[edge] + 1]] = edge
        first[target[edge] + 1] += 1
    return first[:-1], edges


@kernel()
def _components(first: Array, target: Array, allowed: Array) -> tuple[Array, Array]:
    """Tarjan's algorithm without recursion. Within a block, nodes come in the order that the search left them."""
    nodes = len(first) - 1
    low = np.zeros(nodes, np.int32)  # 0 before a node is met, and past every index once it is placed
    path = np.empty(nodes, np.int32)
    cursor = np.empty(nodes, np.int32)
    index = np.empty(nodes, np.int32)
    left = np.empty(nodes, np.int32)
    order = np.empty(nodes, np.int32)
    bounds = np.zeros(nodes + 1, np.int32)
    met = waiting = placed = blocks = 0
    for root in range(nodes):
        if low[root]:
            continue
        met += 1
        depth = 0
        path[0], cursor[0], index[0], low[root] = root, first[root], met, met
        while depth >= 0:
            node, edge = path[depth], cursor[depth]
            while edge < first[node + 1]:
                if allowed[edge]:
                    if not low[target[edge]]:
                        break
                    low[node] = min(low[node], low[target[edge]])
                edge += 1
            if edge < first[node + 1]:
                cursor[depth] = edge
                child = target[edge]
                met += 1
                depth += 1
                path[depth], cursor[depth], index[depth], low[child] = child, first[child], met, met
                continue
            left[waiting] = node
            waiting += 1
            if low[node] == index[depth]:
                start = waiting - 1
                while start and low[left[start - 1]] >= index[depth]:
                    start -= 1
                for place in range(start, waiting):
                    order[placed] = left[place]
                    low[left[place]] = nodes + 1
                    placed += 1
                waiting = start
                blocks += 1
                bounds[blocks] = placed
            depth -= 1
    return order, bounds[: blocks + 1]


@kernel()
def _attract(
    first: Array, source: Array, first_in: Array, edge_in: Array, allowed: Array, goals: Array, needs_all: Array
) -> tuple[Array, Array]:
    nodes = len(first) - 1
    joined = np.zeros(nodes, np.bool_)
    via = np.full(nodes, -1, np.int32)
    missing = np.zeros(nodes, np.int32)
    queue = np.empty(nodes, np.int32)
    head = tail = 0
    for node in range(nodes):
        for edge in range(first[node], first[node + 1]):
            if allowed[edge]:
                if not goals[edge]:
                    missing[node] += 1
                elif via[node] < 0:
                    via[node] = edge
        if missing[node] == 0 if needs_all[node] else via[node] >= 0:
            joined[node] = True
            queue[tail] = node
            tail += 1
    while head < tail:
        reached = queue[head]
        head += 1
        for place in range(first_in[reached], first_in[reached + 1]):
            edge = edge_in[place]
            node = source[edge]
            if not joined[node] and allowed[edge] and not goals[edge]:
                missing[node] -= 1
                if missing[node] == 0 or not needs_all[node]:
                    joined[node] = True
                    via[node] = edge
                    queue[tail] = node
                    tail += 1
    return joined, via


@kernel()
def _cut(
    first: Array,
    source: Array,
    target: Array,
    first_in: Array,
    edge_in: Array,
    decides: Array,
    cuts: Array,
    inside: Array,
) -> None:
    """Take `cuts` out of `inside`, and then each edge into a small set of nodes that this leaves with no way out.

    Without that, a corridor with a way to wait on every square would take one search for components per square.
    """
    nodes, small = len(first) - 1, 32
    is_suspect, suspects, count = np.zeros(nodes, np.bool_), np.empty(nodes, np.int32), 0
    member, closed = np.zeros(nodes, np.bool_), np.empty(small, np.int32)
    for edge in cuts:
        inside[edge] = False
        if not is_suspect[source[edge]]:
            is_suspect[source[edge]], suspects[count] = True, source[edge]
            count += 1
    start = 0
    while count:
        node = suspects[start]
        start, count, is_suspect[node] = (start + 1) % nodes, count - 1, False
        if not decides[node]:
            for edge in range(first[node], first[node + 1]):
                inside[edge] = False
        closed[0], member[node], size, searched = node, True, 1, 0
        while searched < size < small:
            for edge in range(first[closed[searched]], first[closed[searched] + 1]):
                if inside[edge] and not member[target[edge]]:
                    closed[size], member[target[edge]] = target[edge], True
                    size += 1
                    if size == small:
                        break
            searched += 1
        for index in range(size if size < small else 0):
            for place in range(first_in[closed[index]], first_in[closed[index] + 1]):
                edge = edge_in[place]
                if inside[edge] and not member[source[edge]]:
                    inside[edge] = False
                    if not is_suspect[source[edge]]:
                        is_suspect[source[edge]], suspects[(start + count) % nodes] = True, source[edge]
                        count += 1
        for index in range(size):
            member[closed[index]] = False
