"""A game with secrets and its strategies. With those fixed it is a chain of chance, for the ordinary solvers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from threading import RLock
from time import perf_counter
from typing import Any

from zermelo.algebra.arithmetic import RATIONALS, Arithmetic, Element
from zermelo.graph.builder import GraphBuilder
from zermelo.graph.graph import CHANCE, END, Origin
from zermelo.graph.rounds import Node, Round
from zermelo.solution.mixed.explored import Explored
from zermelo.solvers.methods import solve_graph
from zermelo.solvers.mixed.induction import solve_rounds
from zermelo.solvers.solved import Solved
from zermelo.support.progress import silent
from zermelo.support.tuning import Context, Method

_REMEMBERED_ROUNDS = 1 << 10


class Played:
    """A round with its strategies."""

    def __init__(self, solved: SolvedGame, number: int, tree: Round, mixes: Sequence[Any]) -> None:
        self.solved, self.number, self.tree, self._mixes = solved, number, tree, mixes
        self.known: dict[Any, Any] = {}  # answers that views have worked out
        self._lift = solved.arithmetic.lift

    def shares(self, node: Node) -> Sequence[Element]:
        """The chance of each child of a node."""
        if node.weights is not None:
            return [self._lift(weight) for weight in node.weights]
        return (self.solved.one,) if node.situation is None else self._mixes[node.situation.number]

    def ends(self, start: Node) -> Iterator[tuple[Element, Node]]:
        """The ends of the step that play comes to from a node, with their chances."""
        pending = [(self.solved.one, start)]
        while pending:
            chance, node = pending.pop()
            if node.effect is not None:
                yield chance, node
            else:
                pairs = zip(self.shares(node), node.children, strict=True)
                pending += [(chance * share, child) for share, child in pairs if share][::-1]

    def onward(self, end: Node) -> tuple[Played, Node] | None:
        """Where the next step starts, unless the game is over."""
        if end.children:
            return self, end.children[0]
        return None if end.exit is None else self.solved.start_of(end.exit, end.part.target)

    def worth_after(self, end: Node, player: int) -> Any:
        """What one of several who decide gets after the end of a step, for all that they know."""
        if not end.children:
            return 0 if end.exit is None else self.solved.profile.worth(end.exit, player)
        if ("worths", player) not in self.known:
            worths: list[Any] = [0] * len(self.tree.nodes)
            for node in reversed(self.tree.nodes):
                if node.effect is None:
                    pairs = zip(self.shares(node), node.children, strict=True)
                    worths[node.number] = sum([share * worths[child.number] for share, child in pairs if share])
                else:
                    rest = worths[node.number + 1] if node.children else self.worth_after(node, player)
                    worths[node.number] = rest + self._lift(paid) if (paid := node.effect.payoff(player)) else rest
            self.known["worths", player] = worths
        return self.known["worths", player][end.number + 1]


class SolvedGame:
    """A solved game with secrets. If at most one player decides, `alone` is the solved graph of their beliefs.
    Otherwise `profile` holds every player's strategy."""

    def __init__(
        self,
        explored: Explored,
        context: Context,
        arithmetic: Arithmetic = RATIONALS,
        profile: Any = None,
        alone: Solved | None = None,
    ) -> None:
        self.explored, self.request, self.game = explored, explored.request, explored.game
        self.context, self.arithmetic, self.one = context, arithmetic, arithmetic.lift(1)
        exact = True if explored.has_symbols else self.request.exact
        self.alone = alone
        self.profile: Any = profile or explored.tables
        if self.profile is None and len(explored.deciders) < 2:
            context.methods.add(Method.BELIEFS)
            self.alone = alone or solve_graph(explored.alone.graph, explored.objective, exact, context, arithmetic)
        elif self.profile is None:
            self.profile = solve_rounds(explored.rounds(context.report), exact, arithmetic, context)
        self.exact = self.alone.exact if self.alone else self.profile.is_exact and not explored.rounded
        self.exact &= exact is not False
        context.report = silent
        self.played = lru_cache(_REMEMBERED_ROUNDS)(self._played)
        self._chains: dict[tuple[int, int], tuple[Solved, int]] = {}
        self._lock = RLock()
        self.seconds = perf_counter() - explored.began

    def start_of(self, number: int, state: int) -> tuple[Played, Node]:
        """The first node of a round, where play is really in `state`."""
        with self._lock:
            played, member = self.played(number), self.explored.beliefs.member(state)
        if "members" not in played.known:
            played.known["members"] = {node.state: node for node in played.tree.root.children}
        return played, played.known["members"][member]

    def in_chain(self, starts: Sequence[tuple[Played, Node]]) -> tuple[Solved, list[int]]:
        """A solved chain that holds the steps at some nodes, and the node of each in it."""
        keys = [(played.number, node.number) for played, node in starts]
        with self._lock:
            found = [self._chains.get(key) for key in keys]
            if None in found or len({each[0] for each in found if each}) > 1:
                self._add_chain(starts)
            return self._chains[keys[0]][0], [self._chains[key][1] for key in keys]

    def _played(self, number: int) -> Played:
        tree, zero = self.explored.tree(number), self.arithmetic.lift(0)
        if self.alone is None:
            return Played(self, number, tree, self.profile.mixes_in(number, tree))
        ways = self.explored.alone.ways_played(number, tree, self.alone.play.choice)
        pairs = zip(tree.situations, ways, strict=True)
        return Played(self, number, tree, [[zero] * at + [self.one] + [zero] * (on.size - at - 1) for on, at in pairs])

    def _add_chain(self, starts: Iterable[tuple[Played, Node]]) -> None:
        explored, lower = self.explored, self.arithmetic.lower
        builder = GraphBuilder(Origin.of(self.game), explored.has_payoffs, merges=not explored.has_symbols)
        numbers: dict[tuple[int, int], int] = {}
        found: list[tuple[int, int, int | None]] = []  # each step's round, then its state, and its node if not first

        def number_of(round_number: int, state: int, node: int | None) -> int:
            key = round_number, ~explored.beliefs.member(state) if node is None else node
            if key not in numbers:
                numbers[key] = len(found)
                found.append((round_number, state, node))
            return numbers[key]

        for played, node in starts:
            number_of(played.number, node.state, None if node.parent is played.tree.root else node.number)
        keys = []
        for round_number, state, inner in found:  # grows as it goes
            played = self.played(round_number)
            node = self.start_of(round_number, state)[1] if inner is None else played.tree.nodes[inner]
            keys.append((round_number, node.number))
            edges: dict[tuple[int, int], list[Any]] = {}
            for chance, end in played.ends(node):
                target, following = END, end.part.target
                if end.children:
                    target = ~number_of(round_number, following, end.number + 1)
                elif end.exit is not None:
                    target = ~number_of(end.exit, following, None)
                edges.setdefault((id(end.effect), target), [0, end.effect, target])[0] += chance
            root = builder.step(explored.steps.place(state)[0])
            builder.fill(root, CHANCE, [(lower(chance), effect, target) for chance, effect, target in edges.values()])
        chain = solve_graph(builder.graph(), explored.objective, self.exact, self.context, self.arithmetic)
        self._chains.update(zip(keys, [(chain, root) for root in builder.roots], strict=True))
