"""The graph of a game with secrets in which at most one player decides: a decision process over their beliefs.

Decisions that look alike become one node, and the chance that hid the difference moves after it.
"""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from zermelo.errors import TooLarge
from zermelo.explore.secrets.beliefs import Beliefs
from zermelo.explore.secrets.steps import Fork, Way, parts_of
from zermelo.graph.builder import Edge, GraphBuilder
from zermelo.graph.effects import NOTHING
from zermelo.graph.graph import CHANCE, END, Graph
from zermelo.graph.rounds import Round
from zermelo.support.progress import Report

MOST_POSSIBILITIES = 30_000_000  # forks and ways that may be followed in all
_REMEMBERED_GROUPS = 1 << 18

Possible = list[tuple[Any, Any]]  # forks or ways, with their weights


class BeliefGraph:
    """The graph over beliefs, the chances of the states that play may be in. `roots` holds each belief's node."""

    def __init__(self, beliefs: Beliefs, builder: GraphBuilder, report: Report) -> None:
        self._beliefs, self._steps, self._builder = beliefs, beliefs.steps, builder
        self._player = min(self._steps.deciders, default=None)
        # By the last node and way of the chooser, and what they now see: the node, and the way of each of its edges.
        self._decisions: dict[tuple[int, int, Any], tuple[int, list[int]]] = {}
        self._ahead = cache(self._until_decision)
        self._number = cache(lambda weighted: beliefs.number(beliefs.of(weighted)))
        self._ended = lru_cache(_REMEMBERED_GROUPS)(self._past_ends)
        self._share = cache(lambda weight, total: Fraction(1) * weight / total)
        self._keys: dict[int, tuple[int, int, Any]] = {}  # of the decisions that are still to be laid out
        self._followed = 0
        order: dict[int, int] = {}
        pending = list(range(len(beliefs)))
        while pending:  # depth first, which soonest meets beliefs that grow for ever
            known, number = len(beliefs), pending.pop()
            order[number] = len(order)
            self._lay_out(number)
            pending += range(known, len(beliefs))
            if not len(order) % 256:
                report(f"Exploring: {len(beliefs):,} beliefs")
        step_of = [order[number] for number in range(len(order))]
        self.roots = [builder.roots[step] for step in step_of]
        self.graph: Graph = builder.graph(step_of)
        del self._ahead, self._ended, self._number, self._share, self._builder

    def ways_played(self, number: int, tree: Round, choice: Any) -> list[int]:
        """For each situation of a belief's round, the way that is taken, given the edge chosen at each node."""
        nodes, ways = list[int](), list[int]()
        for situation in tree.situations:
            node, way = -1, 0
            if situation.player == self._player:
                last, move = situation.earlier or (None, 0)
                before = self.roots[number] if last is None else nodes[last.number]
                node, kept = self._decisions[before, move, situation.look]
                way = kept[int(choice[node]) - int(self.graph.network.first[node])]
            nodes.append(node)
            ways.append(way)
        return ways

    def _lay_out(self, number: int) -> None:
        belief, builder, steps = self._beliefs[number], self._builder, self._steps
        root = builder.step(steps.place(belief[0][0])[0])
        pending: list[tuple[int, Possible]] = []
        starts = [(steps.tree(state), weight) for state, weight in belief]
        builder.fill(root, CHANCE, self._onward(starts, root, 0, pending))
        for node, group in pending:  # grows as it goes
            forks, weights = zip(*group, strict=True)
            for fork in forks[1:]:
                if fork.event.options != forks[0].event.options:
                    steps.check_same_options(forks[0], fork, self._state_of(fork, belief))
            # Of options that lead to the very same things, only the first can be played.
            options: dict[tuple[Any, ...], int] = {}
            for way, branches in enumerate(zip(*[fork.branches for fork in forks], strict=True)):
                options.setdefault(branches, way)
            edges: dict[Any, tuple[int, Edge]] = {}
            for branches, way in options.items():
                onward = self._onward(list(zip(branches, weights, strict=True)), node, way, pending)
                key = frozenset([(id(weight), id(effect), target) for weight, effect, target in onward])
                if key not in edges:
                    if len(onward) > 1:
                        builder.fill(drawn := builder.node(), CHANCE, onward)
                    edges[key] = way, (1, NOTHING, drawn) if len(onward) > 1 else (1, *onward[0][1:])
            builder.fill(node, forks[0].player, [edge for _, edge in edges.values()])
            self._decisions[self._keys.pop(node)] = node, [way for way, _ in edges.values()]
        if self._followed > MOST_POSSIBILITIES and steps.limits.max_positions is None:
            raise TooLarge(
                f"{steps.game.source}: {steps.game.name} has too many beliefs to follow: {len(self._beliefs):,} so "
                "far. Try smaller settings, or raise the limit with max_positions= (--max-positions)."
            )

    def _onward(self, starts: Possible, node: int, way: int, pending: list[tuple[int, Possible]]) -> list[Edge]:
        """The edges to the chooser's next decisions and to the ends of the step. The decisions join `pending`."""
        ends: dict[Any, Possible] = {}
        decisions: dict[Any, Possible] = {}
        total = 0
        for start in starts:
            part, weight = start
            total += weight
            if type(part) is Way:
                ends.setdefault(part.public, []).append(start)
                continue
            for reached, chance in self._ahead(part):
                groups, look = (ends, reached.public) if type(reached) is Way else (decisions, reached.look)
                groups.setdefault(look, []).append((reached, weight * chance))
        parts = [part for group in ends.values() for part in self._ended(tuple(group))]
        self._followed += sum(map(len, ends.values()))
        if len({target for _, _, target in parts}) < len(parts):
            parts = _summed(parts)
        edges = [(self._share(weight, total), effect, target) for weight, effect, target in parts]
        for look, group in decisions.items():
            decision = self._builder.node()
            self._keys[decision] = node, way, look
            pending.append((decision, group))
            edges.append((self._share(sum(weight for _, weight in group), total), NOTHING, decision))
        return edges

    def _past_ends(self, group: tuple[tuple[Any, Any], ...]) -> list[Edge]:
        """Where the ends of a step lead that look alike to all. Many options of many beliefs leave the same group."""
        if group[0][0].public is None:
            return _summed([(weight, end.effect, END) for end, weight in group])
        beliefs = self._beliefs
        if self._player is None:
            return _summed([(weight, end.effect, ~beliefs.certain(end.target)) for end, weight in group])
        target = ~self._number(tuple([(end.target, weight) for end, weight in group]))
        return _summed([(weight, end.effect, target) for end, weight in group])

    def _until_decision(self, start: Fork) -> Possible:
        """Where chance and the other players take play before the chooser's next decision or the end of the step."""
        reached: dict[Any, Any] = {}
        pending: Possible = [(start, 1)]
        while pending:
            part, chance = pending.pop()
            if type(part) is Way or part.player == self._player:
                reached[part] = reached.get(part, 0) + chance
            else:
                pairs = zip(part.branches, part.event.weights or (1,), strict=True)
                pending += [(branch, chance * share) for branch, share in pairs][::-1]
        return list(reached.items())

    def _state_of(self, fork: Fork, belief: Any) -> int:
        return next(state for state, _ in belief if fork in parts_of(self._steps.tree(state)))


def _summed(edges: list[Edge]) -> list[Edge]:
    """`edges`, with those that have the same effect and target added up into one."""
    sums: dict[tuple[int, int], Edge] = {}
    for edge in edges:
        weight, effect, target = edge
        old = sums.get(key := (id(effect), target))
        sums[key] = edge if old is None else (old[0] + weight, effect, target)
    return list(sums.values())
