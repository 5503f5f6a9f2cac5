"""Find an equilibrium in floats with a proven radius around each payoff, leaving close calls to exact arithmetic.

An option is struck out only when all of its interval lies below another's. Unless those left are exactly tied, the
node's radius must cover them all, for every seat: so a close call that matters to anyone makes the radius wide, and a
wide block is solved exactly. On cycles, values are swept until they settle and radii then grown until each holds its
own backup. Where play cannot stall, any choice among the options left then has its payoffs within the radii.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from zermelo.solvers.bounded.approximate import Unproven, to_floats
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.equilibria.induction import Induction
from zermelo.support.kernel import Array, kernel

_WIDEST = ERROR_BOUND / 200  # the rest of the bound is for the payoffs that are worked out under the play
_LARGEST = 1e200


_UNIT, _UP = 2.0**-52, 1 + 2.0**-49


class _Shape(NamedTuple):
    """The graph, in blocks."""

    order: Array
    bounds: Array
    first: Array
    target: Array
    label: Array
    chooser: Array
    on_cycle: Array
    stalls: Array


class _Labels(NamedTuple):
    """What each label does. Rewards are for each seat, and are multiplied by `scale`."""

    weight: Array
    reward: Array
    reward_radius: Array
    turn: Array
    steps: Array
    players: int
    scale: float
    is_timed: bool


class _Found(NamedTuple):
    """The play so far, and each seat's payoff at each node as a value and a radius."""

    choice: Array
    best: Array
    contested: Array
    length: Array
    doubtful: Array
    value: Array
    radius: Array


class _Backup(NamedTuple):
    """Of the node in hand: each edge's payoffs with their errors, and the node's new payoffs with theirs."""

    middle: Array
    error: Array
    new: Array
    needed: Array


def screen(induction: Induction, strict: bool) -> bool:
    """Fill in an induction's play, and return whether every choice is certain, as it is if `strict`."""
    graph, players = induction.graph, induction.graph.players
    network = graph.network
    order, bounds = network.blocks
    rewards = [effect.payoff(seat) for _, effect in graph.labels for seat in range(players)]
    # Whole numbers add exactly in floats, so that ties without chance need no exact arithmetic.
    scale = math.lcm(*{reward.denominator for reward in rewards})
    scale = scale if scale < 2**30 else 1
    reward, reward_radius = _rounded([each * scale for each in rewards])
    stalls = network.any_edge(graph.stalling_edges) if graph.can_stall else np.zeros(network.nodes, np.bool_)
    shape = _Shape(order, bounds, network.first, network.target, graph.label, graph.chooser, induction.on_cycle, stalls)
    weight, steps = to_floats([weight for weight, _ in graph.labels]), np.array(induction.steps, np.float64)
    labels = _Labels(weight, reward, reward_radius, graph.turn, steps, players, float(scale), induction.is_timed)
    doubtful, (value, radius) = np.zeros(network.nodes, np.bool_), np.zeros((2, network.nodes * players))
    found = _Found(induction.choice, induction.best, induction.contested, induction.length, doubtful, value, radius)
    backup = _Backup(*np.zeros((2, np.diff(network.first).max(), players)), *np.zeros((2, players)))
    block = 0
    while block < len(bounds) - 1:
        block, is_unproven = _screen(block, shape, labels, found, backup, strict)
        induction.budget.context.report(f"Solving: {bounds[block] / len(order):.0%}")
        if is_unproven:
            nodes = order[bounds[block] : bounds[block + 1]].tolist()
            for node in nodes:
                induction.best[network.first[node] : network.first[node + 1]] = True
            induction.solve(nodes)
            for node in nodes:
                own = slice(node * players, (node + 1) * players)
                exact = [induction.arithmetic.lower(each * scale) for each in induction.values[node]]
                value[own], radius[own] = _rounded(exact)
            block += 1
    doubtful[list(induction.values)] = False
    return not doubtful.any()


def _rounded(numbers: list[Fraction]) -> tuple[Array, Array]:
    """The nearest floats, and how far off each can be."""
    floats = to_floats(numbers)
    if abs(floats).max() > _LARGEST:
        raise Unproven
    is_off = np.array([near != number for near, number in zip(floats.tolist(), numbers, strict=True)])
    return floats, is_off * (abs(floats) * 2.0**-52 + 1e-300)


def _follow_edges(node: int, shape: _Shape, labels: _Labels, found: _Found, backup: _Backup) -> bool:
    """Work out each edge's payoffs. False on a cycle where play may not end, which the proof does not cover."""
    start, players = shape.first[node], labels.players
    for index in range(shape.first[node + 1] - start):
        kind, following = shape.label[start + index], shape.target[start + index]
        if shape.on_cycle[node] and (shape.stalls[node] or found.length[following] == np.inf):
            return False
        for each in range(players):
            state = following * players + (each - labels.turn[kind]) % players
            gain, rest = labels.reward[kind * players + each], found.value[state]
            total = gain + rest
            lost = (gain - (total - (total - gain))) + (rest - (total - gain))  # exactly, by two-sum
            known = labels.reward_radius[kind * players + each] + found.radius[state]
            backup.middle[index, each], backup.error[index, each] = total, (known + abs(lost)) * _UP
    return True


def _average(node: int, shape: _Shape, labels: _Labels, found: _Found, backup: _Backup) -> bool:
    """Back up a node of chance, and return whether its payoffs moved by more than rounding."""
    start, count, moved = shape.first[node], shape.first[node + 1] - shape.first[node], False
    for each in range(labels.players):
        # Chances sum to exactly 1, so differences from one outcome will do, and equal ones are exact.
        shift, size, error, is_exact = 0.0, 0.0, 0.0, True
        for index in range(count):
            chance, gap = labels.weight[shape.label[start + index]], backup.middle[index, each] - backup.middle[0, each]
            shift += chance * gap
            size += (chance + 1e-290) * abs(gap)
            error += (chance + 1e-290) * backup.error[index, each]
            is_exact = is_exact and gap == 0 and backup.error[index, each] == 0
        new, slack = backup.middle[0, each] + shift, (count + 4) * _UNIT
        rounding = size * slack + abs(new) * _UNIT + 1e-290
        backup.new[each], backup.needed[each] = new, 0.0 if is_exact else error * (1 + slack) + rounding
        moved = moved or abs(new - found.value[node * labels.players + each]) > 2 * rounding
    if not shape.on_cycle[node]:
        found.length[node] = np.inf
        for edge in range(start, start + count):
            onward = labels.steps[shape.label[edge]] + found.length[shape.target[edge]]
            found.length[node] = min(found.length[node], onward)
    return moved


def _choose(node: int, shape: _Shape, labels: _Labels, found: _Found, backup: _Backup) -> bool:
    """Strike out the options that are provably worse and play one of the rest. Returns whether they truly tie."""
    start, count, seat = shape.first[node], shape.first[node + 1] - shape.first[node], shape.chooser[node]
    middle, target, label, top = backup.middle, shape.target, shape.label, 0
    for index in range(count):
        if middle[index, seat] > middle[top, seat]:
            top = index
    haste = 2 * middle[top, seat] / labels.scale - 1 if labels.is_timed else 0.0
    chosen, soonest, is_tie = -1, np.inf, True
    for index in range(count):
        edge, doubt = start + index, backup.error[index, seat] + backup.error[top, seat]
        found.best[edge] = middle[top, seat] - middle[index, seat] <= doubt * _UP
        if found.best[edge]:
            is_twin = target[edge] == target[start + top] and label[edge] == label[start + top]
            is_tie = is_tie and (is_twin or doubt == 0)
            rank = labels.steps[label[edge]] + found.length[target[edge]]
            rank = haste * rank if rank < np.inf else rank
            if chosen < 0 or rank < soonest:
                chosen, soonest = edge, rank
    found.choice[node], found.length[node] = chosen, labels.steps[label[chosen]] + found.length[target[chosen]]
    return is_tie


def _cover_options(node: int, is_tie: bool, shape: _Shape, labels: _Labels, found: _Found, backup: _Backup) -> None:
    """Back up a decision. Unless the options that are left truly tie, its error must cover them all."""
    start, chosen, error = shape.first[node], found.choice[node], backup.error
    played, differs, may_differ = chosen - start, False, False
    for each in range(labels.players):
        backup.new[each], backup.needed[each] = backup.middle[played, each], error[played, each]
        for edge in range(start, shape.first[node + 1]):
            is_twin = shape.target[edge] == shape.target[chosen] and shape.label[edge] == shape.label[chosen]
            if found.best[edge] and not is_twin:
                gap = abs(backup.middle[edge - start, each] - backup.new[each])
                doubt = (error[edge - start, each] + error[played, each]) * _UP
                differs, may_differ = differs or gap > doubt, may_differ or doubt > 0
                if not is_tie:
                    backup.needed[each] = max(backup.needed[each], (gap + error[edge - start, each]) * _UP)
    found.contested[node] = is_tie and differs
    found.doubtful[node] = not is_tie or (may_differ and not differs)


def _keep(node: int, cyclic: bool, moving: bool, labels: _Labels, found: _Found, backup: _Backup) -> tuple[bool, bool]:
    """Store a backup. Returns whether a radius grew, and whether all are still narrow enough."""
    grew, is_narrow = False, True
    for each in range(labels.players):
        state, new, needed = node * labels.players + each, backup.new[each], backup.needed[each]
        gap = abs(new - found.value[state])
        if not cyclic:
            found.value[state], found.radius[state] = new, needed
        elif moving:
            found.value[state] = new
        elif (gap + needed) * _UP > found.radius[state]:
            # Growing by more than is needed is what lets the sweeps stop.
            found.radius[state], grew = (gap + needed) * 1.0001 + _UNIT * abs(new), True
        is_narrow = is_narrow and found.radius[state] <= _WIDEST * max(labels.scale, abs(found.value[state]))
    return grew, is_narrow


@kernel(small=3_000, helpers=(_follow_edges, _average, _choose, _cover_options, _keep))
def _screen(
    block: int, shape: _Shape, labels: _Labels, found: _Found, backup: _Backup, strict: bool
) -> tuple[int, bool]:
    """Settle blocks from `block` on. Returns the next one, after a while or when it cannot be proven, and which."""
    work = 0
    while block < len(shape.bounds) - 1 and work < 20_000_000:
        cyclic = shape.on_cycle[shape.order[shape.bounds[block]]]
        moving, sweeps = True, 0  # whether values still move; on a cycle, radii grow only once they have stopped
        while True:
            changed = False
            for place in range(shape.bounds[block], shape.bounds[block + 1]):
                node = shape.order[place]
                if shape.first[node] == shape.first[node + 1]:
                    continue
                work += shape.first[node + 1] - shape.first[node]
                if not _follow_edges(node, shape, labels, found, backup):
                    return block, True
                if shape.chooser[node] < 0:
                    # Every cycle here passes through chance, so these nodes tell when all have settled.
                    changed = (_average(node, shape, labels, found, backup) and moving) or changed
                else:
                    _cover_options(node, _choose(node, shape, labels, found, backup), shape, labels, found, backup)
                    if strict and found.doubtful[node] and not (cyclic and moving):
                        return block, True
                grew, is_narrow = _keep(node, cyclic, moving, labels, found, backup)
                if not is_narrow:
                    return block, True
                changed = changed or grew
            sweeps += 1
            if not cyclic or not (changed or moving):
                break
            if sweeps > 10_000:
                return block, True
            moving = moving and changed and sweeps < 5_000
        block += 1
    return block, False
