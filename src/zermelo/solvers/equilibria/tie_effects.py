"""Whether breaking ties another way would change anyone's payoff from a node on.

A tie on the path of play does if its options pay someone differently. One off the path does only if it can change an
earlier choice, so each node gets the payoffs that its equilibria can have: an option's payoffs are possible when they
give the chooser at least the least that each other option might. Many payoffs merge into the box around them, and a
cycle with such a tie in reach gets no bounds at all. So "no" is always proven, and "yes" can be a false alarm.
"""

from functools import cached_property

from zermelo.algebra.budget import Budget, OverBudget
from zermelo.errors import Unsupported
from zermelo.solvers.equilibria.induction import Induction
from zermelo.solvers.equilibria.stationary import Move, Payoffs, onward
from zermelo.solvers.problem import played_edges
from zermelo.support.kernel import Array

Box = tuple[Payoffs, Payoffs]  # the least and the most for each seat


class TieEffects:
    """Answers for each node, on demand."""

    def __init__(self, induction: Induction) -> None:
        self._induction, self._graph = induction, induction.graph
        self._contested, self._choice = induction.contested.copy(), induction.choice.copy()
        self._boxes: dict[int, list[Box]] = {}

    def __call__(self, node: int) -> bool:
        if not self._contested.any() or not self._in_reach[node]:
            return False
        if self._on_path[node] or self._cycle_in_reach[node]:
            return True
        context = self._induction.budget.context
        self._induction.budget = Budget(context, context.tuning.exact_work)
        try:
            boxes = self._possible(node)
        except (OverBudget, Unsupported):
            return True
        return any(corner != boxes[0][0] for box in boxes for corner in box)

    def _reaching(self, nodes: Array, edges: Array) -> Array:
        network = self._graph.network
        return nodes | network.attract(edges, nodes[network.target])[0]

    @cached_property
    def _in_reach(self) -> Array:
        return self._reaching(self._contested, self._graph.network.every_edge())

    @cached_property
    def _on_path(self) -> Array:
        return self._reaching(self._contested, played_edges(self._graph.network, self._graph.decides, self._choice))

    @cached_property
    def _cycle_in_reach(self) -> Array:
        return self._reaching(self._in_reach & self._induction.on_cycle, self._graph.network.every_edge())

    def _possible(self, start: int) -> list[Box]:
        induction, known = self._induction, self._boxes
        pending = [start]
        while pending:
            node = pending.pop()
            if node in known:
                continue
            if not self._in_reach[node]:
                induction.solve([node])
                known[node] = [(induction.values[node],) * 2]
                continue
            moves = list(map(induction.move, self._graph.edges(node)))
            if waiting := [move.target for move in moves if move.target not in known]:
                pending += [node, *waiting]
                continue
            options = [[(onward(move, low), onward(move, high)) for low, high in known[move.target]] for move in moves]
            seat = int(self._graph.chooser[node])
            most = self._induction.budget.context.tuning.tie_ranges
            known[node] = _mixed(moves, options, most) if seat < 0 else _few(_chosen(seat, options), most)
            cost = sum(map(induction.arithmetic.cost, known[node][0][1]))
            induction.budget.spend(20 + 4 * cost * sum(map(len, options)))
        return known[start]


def _chosen(seat: int, options: list[list[Box]]) -> list[Box]:
    assured = max(min(low[seat] for low, _ in boxes) for boxes in options)
    return [
        ((*low[:seat], max(low[seat], assured), *low[seat + 1 :]), high)
        for boxes in options
        for low, high in boxes
        if high[seat] >= assured
    ]


def _mixed(moves: list[Move], options: list[list[Box]], most: int) -> list[Box]:
    def add(total: Payoffs, move: Move, payoffs: Payoffs) -> Payoffs:
        return tuple(old + move.weight * new for old, new in zip(total, payoffs, strict=True))

    nothing = tuple(each - each for each in moves[0].reward)
    totals = [(nothing, nothing)]
    for move, boxes in zip(moves, options, strict=True):
        sums = [(add(bottom, move, low), add(top, move, high)) for bottom, top in totals for low, high in boxes]
        totals = _few(sums, most)
    return totals


def _few(boxes: list[Box], most: int) -> list[Box]:
    distinct: list[Box] = []
    for box in boxes:
        if box not in distinct:
            distinct.append(box)
        if len(distinct) > most:
            lows, highs = zip(*boxes, strict=True)
            return [(tuple(map(min, *lows)), tuple(map(max, *highs)))]
    return distinct
