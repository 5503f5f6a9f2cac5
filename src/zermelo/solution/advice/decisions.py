"""A solved graph from one player's side, and what a strategy is shown at each of its decisions.

A state is a node and the seat that the player holds there.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import holds_symbol
from zermelo.errors import SettingError, Unsupported
from zermelo.explore.flatten import split
from zermelo.explore.hidden import reveal
from zermelo.explore.step import Event
from zermelo.graph.graph import END, Graph
from zermelo.rules.game import Position
from zermelo.rules.running import Opening
from zermelo.rules.strategies import events_seen
from zermelo.rules.turn import EVERYTHING
from zermelo.solution.backend import Backend
from zermelo.solution.graph_backend import FromViews
from zermelo.solution.graphs.placing import possible
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.impartial.parts import PartsBackend
from zermelo.solvers.problem import Problem, played_edges
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.solved import Moment
from zermelo.support.kernel import Array


class Shown(NamedTuple):
    """A decision as its chooser meets it."""

    position: Position
    options: tuple[Any, ...]
    events: tuple[Any, ...] = ()  # as a strategy gets them
    seeing: Any = EVERYTHING
    on_turn: int = 0
    ways: tuple[int, ...] = ()  # that the step has taken

    @property
    def seen(self) -> tuple[Any, ...]:
        """As `policy()` lists it."""
        return self.events if self.seeing is EVERYTHING else (*self.events, self.seeing)


class Side:
    """The game that lies ahead of a solution, in which `player` maximises.

    `asked` names the question in a refusal. It is None where only the best moves are wanted, and no values.
    """

    def __init__(self, backend: Backend, player: int, asked: str | None) -> None:
        facts = backend.facts()
        facts.game._check_player(player)
        if holds_symbol(facts.game.settings):
            raise Unsupported(f"{asked} needs numbers, but a setting of {facts.game.name} is a symbol.")
        if (facts.is_average and asked) or not isinstance(backend, FromViews | PartsBackend):
            kind = "play for a mean a step" if facts.is_average else "mixed strategies"
            raise Unsupported(f"{asked} does not cover {kind}. Compare values by solving with strategies= instead.")
        if facts.events and asked:
            raise Unsupported(f"{asked} starts from a position, not from the middle of a step. Use at(...).")
        if player in facts.fixed:
            raise SettingError(f"Player {player}'s strategy is fixed here. Ask {asked} of a solution with best play.")
        view = backend.whole()
        view.graphs.check_unchanged()
        # A strategy need not treat alike the positions that canonical= merges.
        is_merged = view.graphs.stepper.uses_symmetry
        self._others = backend.player() if is_merged or isinstance(backend, PartsBackend) else None
        self.view = view = self.solve_again(view) if is_merged else view
        self.player, self.game, self.solved, self.graph = player, view.game, view.solved, view.solved.graph
        goal, graph = self.solved.goal, self.graph
        if not _has_tree_steps(graph):
            raise Unsupported(f"{asked} needs a position for each decision. End each round of the step with t.again.")
        self.seat = player if graph.tracks_players else (player - view.player) % graph.players
        self.quantity, self.sign = goal.quantity, -1 if goal.objective.minimize else 1
        self._seats = list(range(graph.players)) if graph.turns else [self.seat]
        self._opening = Opening(self.game)
        self._step = lru_cache(1 << 10)(self._decisions_at)

    @staticmethod
    def solve_again(view: View, **changes: Any) -> View:
        """The view from the same position, with no positions merged and these changes to what was asked."""
        game = view.game()
        game.canonical = None
        graphs = SolvedGraphs(replace(view.graphs.request, game=game, **changes))
        graphs.add([(view.position, view.player)], view.solved.exact)
        return View(graphs, *graphs.find(view.position, view.player), view.position, view.player)

    def value_in(self, view: View) -> Any:
        """What the player plays for, in a solution from the same position."""
        if self.solved.goal.objective == OWN_PAYOFF:
            return view.expectations.payoff((self.player - view.player) % self.game.players)
        return view.expectations.value()

    @property
    def unit(self) -> str:
        """What the player's values count, to follow a number."""
        if self.quantity.name in ("win", "lose"):
            return f"in the chance to {self.quantity.name}"
        if self.quantity.name != "payoff" or self.graph.has_payoffs:
            return f"in {self.quantity.name}"
        has_halves = "draw" in self.graph.results or (self.graph.players == 2 and self.graph.can_stall)
        return "in value (1 for a win, 1/2 for a draw)" if has_halves else "in the chance to win"

    @cached_property
    def arena(self) -> Any:
        """The states as one network, in which every other player minimises."""
        goal, effects = self.solved.goal, [effect for _, effect in self.graph.labels]
        rewards = [[self.sign * goal.amount(self.quantity, each, seat) for each in effects] for seat in self._seats]
        arena = Problem(self.graph, rewards).arena()
        arena.side = np.where(self.is_own, 1, -arena.side).astype(np.int8)
        return arena

    @cached_property
    def is_own(self) -> Array:
        """The states at which the player decides."""
        return np.concatenate([self.graph.chooser == seat for seat in self._seats])

    @property
    def start(self) -> int:
        """The state that play starts from."""
        return self.view.node + self._seats.index(self.seat) * self.graph.network.nodes

    @cached_property
    def choice(self) -> Array:
        """For each state with a decision, the edge that the solution plays."""
        choice, edges = self.solved.play.choice.astype(np.int64), self.graph.network.edges
        return np.concatenate([choice + copy * edges for copy in range(len(self._seats))])

    @cached_property
    def best(self) -> Array:
        """A mask of the edges that are best for their chooser."""
        return np.tile(self.solved.play.best, len(self._seats))

    def played(self, choice: Array) -> Array:
        """The edges of chance, and those of `choice`."""
        return played_edges(self.arena.network, self.arena.decides, choice)

    def others_edges(self, states: Array) -> Array:
        """The edges that the solution plays at some of the other players' decisions."""
        if self._others is None:
            return self.choice[states]
        shown = map(self.shown, states.tolist())
        indices = [self._others(each.position, each.on_turn, each.ways) for each in shown]
        return self.arena.network.first[states] + np.array(indices, np.int64)

    def worth(self, state: int, precise: bool = False) -> Any:
        """What best play gets from a state, as an exact element, a ball or an infinity."""
        copy, node = divmod(state, self.graph.network.nodes)
        if not node:
            return self.solved.arithmetic.lift(0)
        return self.sign * self.solved.mean(Moment(self.quantity), node, self._seats[copy], precise)

    def shown(self, state: int) -> Shown:
        """The decision at a state."""
        return next(self.each_shown(np.array([state])))

    def each_shown(self, states: Array) -> Iterator[Shown]:
        """The decision at each state. A step that opens with it is run only far enough to learn its options."""
        graph, stepper = self.graph, self.view.graphs.stepper
        nodes = states % graph.network.nodes
        numbers = np.searchsorted(graph.root, nodes, side="right") - 1
        opens = (graph.root[numbers] == nodes).tolist()
        key_at = self._keys.__getitem__ if 20 * len(states) > len(graph.keys) or "_keys" in vars(self) else None
        for node, number, is_first in zip(nodes.tolist(), numbers.tolist(), opens, strict=True):
            position, on_turn = split(stepper, (key_at or graph.keys.__getitem__)(number))
            options = self._opening.options(position) if is_first else ()
            yield Shown(position, options, on_turn=on_turn) if options else self._step(number)[node]

    @cached_property
    def _keys(self) -> list[Any]:
        return list(self.graph.keys)

    def _decisions_at(self, number: int) -> dict[int, Shown]:
        """The decisions of one position's step, by node."""
        graph, graphs = self.graph, self.view.graphs
        position, on_turn = split(graphs.stepper, graph.keys[number])
        real, hides = graphs.tree(position, on_turn)
        revealed = reveal(graphs.stepper, position, real) if hides else None
        situations = {id(each.decision): each for each in revealed.situations.values()} if revealed else {}
        paths = dict(_paths(real))
        found: dict[int, Shown] = {}
        pending = [(revealed.tree if revealed else real, int(graph.root[number]))]
        for point, node in pending:
            if not isinstance(point, Event):
                continue
            if point.chances is None:
                path = paths[id(situations[id(point)].possibilities[0].point if id(point) in situations else point)]
                earlier = [(at, event.seat, event.seeing) for at, (event, _) in enumerate(path)]
                events = events_seen([event.options[way] for event, way in path], earlier, point.seat, point.seeing)
                ways = tuple(way for _, way in path)
                found[node] = Shown(position, point.options, events, point.seeing, on_turn, ways)
            targets = graph.network.target[graph.network.first[node] : graph.network.first[node + 1]]
            pending += zip(possible(point), targets.tolist(), strict=True)
        return found


def _has_tree_steps(graph: Graph) -> bool:
    """Whether each step's nodes follow its root, and have one way into them, so that a node names its events."""
    network, is_root = graph.network, np.zeros(graph.network.nodes, np.bool_)
    is_root[graph.root] = is_root[END] = True
    inner, step = ~is_root[network.target], np.cumsum(is_root, dtype=np.int32)
    within = step[network.source[inner]] == step[network.target[inner]]
    return bool(within.all() and len(within) == np.count_nonzero(~is_root) and (np.diff(graph.root) > 0).all())


def _paths(tree: Any) -> Iterator[tuple[int, tuple[tuple[Event, int], ...]]]:
    """The `id` of each event of a step, with the events before it and the way that each went."""
    pending: list[tuple[Any, tuple[tuple[Event, int], ...]]] = [(tree, ())]
    for point, path in pending:
        if isinstance(point, Event):
            yield id(point), path
            pending += [(child, (*path, (point, way))) for way, child in enumerate(point.children)]


def edges_of(first: Array, states: Array) -> Array:
    """All the edges of some states, in order."""
    degree = first[states + 1] - first[states]
    return np.arange(degree.sum()) + np.repeat(first[states] - (np.cumsum(degree) - degree), degree)
