"""Apply the tie rule to a whole graph: pick one strategy from the best edges, which makes progress on cycles."""

import numpy as np

from zermelo.graph.graph import END, Graph
from zermelo.graph.network import Network
from zermelo.solvers.problem import played_edges
from zermelo.support.kernel import Array, kernel


def break_ties(graph: Graph, best: Array, outlook: Array | None = None) -> Array:
    """Each node's edge. Between two opposed players, `outlook` is the sign of the chooser's value over endless play.

    An edge from which the game cannot end gives way to one from which it can. Where first-listed edges would go round
    for ever, the nodes nearest a way out take it; one who is ahead counts only ways that the other cannot bar.
    """
    network = graph.network
    if not graph.can_stall:
        return network.first_edge(best)
    if len(graph.deciders) < 2 and not graph.turns:
        outlook = None  # nobody is free to bar a lone decider's way out
    source, target = network.source, network.target
    can_end, _ = network.attract(best, target == END)
    prefers_ending = graph.decides & can_end
    can_end[END] = True
    if outlook is not None:
        has_stake = prefers_ending & (outlook != 0)
        if (best & has_stake[source] & ~can_end[target]).any():  # a node that play cannot keep to has a free choice
            kept_to = np.zeros_like(can_end)
            kept_to[source[network.end_components(best, graph.decides)[0]]] = True
            has_stake &= kept_to
        prefers_ending &= ~has_stake
    best = best & (can_end[target] | ~prefers_ending[source])
    inside, _ = network.end_components(best, graph.decides)
    choice = steer(network, best, ~inside, graph.decides, None if outlook is None else outlook < 0)
    # Leaving every region is not yet ending: chance may be what leaves it, for one that has no way out.
    open_edges = played_edges(network, graph.decides, choice) | prefers_ending[source]
    return _steered(network, best & open_edges, target == END, graph.decides, np.zeros_like(can_end), choice)


def steer(network: Network, allowed: Array, goals: Array, decides: Array, resists: Array | None = None) -> Array:
    """Each node's first allowed edge, changed only where play would otherwise never take a goal edge."""
    resists = np.zeros(network.nodes, np.bool_) if resists is None else resists & decides
    return _steered(network, allowed, goals, decides, resists, network.first_edge(allowed))


def _steered(network: Network, allowed: Array, goals: Array, decides: Array, resists: Array, choice: Array) -> Array:
    _steer(network.first, network.source, network.target, *network.incoming, allowed, goals, decides, resists, choice)
    return choice


def hurry(graph: Graph, best: Array, hurries: Array, stalls: Array) -> Array:
    """In a game without chance, narrow the best edges to the quickest where one `hurries` and the slowest where one
    `stalls`. A node that can stall for ever keeps its edges."""
    network = graph.network
    timed = best & (hurries | stalls)[network.source]
    length = step_lengths(graph)[graph.label]
    distance = _distances(network.first, network.source, *network.incoming, timed, length, stalls)
    own, onward = distance[network.source], distance[network.target]
    return best & ((own < 0) | ((onward >= 0) & (onward + length == own)))


def step_lengths(graph: Graph) -> Array:
    """For each label, 1 if it finishes a step and else 0."""
    return np.array([effect.count("steps") for _, effect in graph.labels], np.int8)


@kernel()
def _steer(
    first: Array,
    source: Array,
    target: Array,
    first_in: Array,
    edge_in: Array,
    allowed: Array,
    goals: Array,
    decides: Array,
    resists: Array,
    choice: Array,
) -> None:
    nodes = len(choice)
    joined = np.zeros(nodes, np.bool_)
    missing = np.zeros(nodes, np.int32)
    ways_out = np.empty(len(target), np.int32)  # edges known to make progress, in the order found
    switched = np.empty(nodes, np.int32)
    found = taken = offered = 0
    for edge in range(len(target)):
        if allowed[edge]:
            missing[source[edge]] += 1
            if goals[edge]:
                ways_out[found] = edge
                found += 1
    while True:
        count = 0
        if taken < found:
            edge = ways_out[taken]
            taken += 1
            node = source[edge]
            missing[node] -= 1
            if not joined[node] and (
                missing[node] == 0 if resists[node] else not decides[node] or edge == choice[node]
            ):
                switched[0], count = node, 1
        elif offered < found:
            # No more nodes get out as they play now, so each that has a way out takes its first.
            for place in range(offered, found):
                node = source[ways_out[place]]
                if not joined[node] and not resists[node] and missing[node] >= 0:
                    edge = first[node]
                    while not (allowed[edge] and (goals[edge] or joined[target[edge]])):
                        edge += 1
                    choice[node], missing[node], switched[count] = edge, -1, node
                    count += 1
            offered = found
        else:
            return
        for index in range(count):
            node = switched[index]
            joined[node] = True
            for place in range(first_in[node], first_in[node + 1]):
                if allowed[edge_in[place]] and not goals[edge_in[place]]:
                    ways_out[found] = edge_in[place]
                    found += 1


@kernel()
def _distances(
    first: Array, source: Array, first_in: Array, edge_in: Array, allowed: Array, length: Array, stalls: Array
) -> Array:
    """Steps to the end, or -1, by retrograde analysis: a node is timed by its first edge to be, or by its last."""
    nodes = len(first) - 1
    distance = np.full(nodes, -1, np.int32)
    missing = np.zeros(nodes, np.int32)
    for edge in range(len(source)):
        if allowed[edge]:
            missing[source[edge]] = missing[source[edge]] + 1 if stalls[source[edge]] else 1
    queue = np.zeros(nodes, np.int32)  # node 0, the end, is first
    distance[0], start, tail, level = 0, 0, 1, 0
    while start < tail:
        for step in range(2):
            head, stop = start, tail
            while head < (stop if step else tail):
                for place in range(first_in[queue[head]], first_in[queue[head] + 1]):
                    edge = edge_in[place]
                    if allowed[edge] and length[edge] == step:
                        missing[source[edge]] -= 1
                        if missing[source[edge]] == 0:
                            distance[source[edge]], queue[tail] = level + step, source[edge]
                            tail += 1
                head += 1
        start, level = stop, level + 1
    return distance
