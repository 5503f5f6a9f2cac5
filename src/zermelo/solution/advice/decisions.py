"""A solved graph from one player's side, and what a strategy is shown at each of its decisions.

A state is a node and the seat that the player holds there.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from zermelo.errors import SettingError, Unsupported
from zermelo.model.obstacles import CannotMerge
from zermelo.model.revealing import Revealed
from zermelo.model.tree import Event
from zermelo.rules.decks import Dealing
from zermelo.rules.game import Game, Position
from zermelo.rules.strategies import Decision, Strategy, events_seen
from zermelo.rules.turn import EVERYTHING
from zermelo.rules.variables import Reader
from zermelo.solution.backend import Backend
from zermelo.solution.dealt import redealt
from zermelo.solution.graphs.placing import possible
from zermelo.solution.graphs.points import lists_points
from zermelo.solution.graphs.solved_graphs import SolvedGraphs
from zermelo.solution.graphs.view import View
from zermelo.solution.impartial.parts import PartsBackend
from zermelo.solvers.problem import Problem, played_edges
from zermelo.solvers.quantities import OWN_PAYOFF
from zermelo.solvers.solved import Moment
from zermelo.support.kernel import Array

Answer = TypeVar("Answer")


class Shown(NamedTuple):
    """A decision as its chooser meets it."""

    position: Position
    options: tuple[Any, ...]
    events: tuple[Any, ...] = ()  # as a strategy gets them
    seeing: Any = EVERYTHING
    on_turn: int = 0
    ways: tuple[int, ...] = ()  # that the step has taken
    place: Any = None  # where ways are merged, the last point or position; events and ways then count from there

    @property
    def seen(self) -> tuple[Any, ...]:
        """As `policy()` lists it."""
        return self.events if self.seeing is EVERYTHING else (*self.events, self.seeing)


class Side:
    """The game that lies ahead of a solution, in which `player` maximises.

    `asked` names the question in a refusal. It is None where only the best moves are wanted, and no values.
    With `by_events`, ways through a step are kept apart even if the solution merges them. `features` are the
    functions that will be shown decisions, for which lists keep their order.
    """

    def __init__(
        self,
        backend: Backend,
        player: int,
        asked: str | None,
        by_events: bool = False,
        features: tuple[Strategy, ...] = (),
    ) -> None:
        facts = backend.facts()
        facts.game._check_player(player)
        if facts.events and asked:
            raise Unsupported(f"{asked} starts from a position, not from the middle of a step. Use at(...).")
        if player in facts.fixed:
            raise SettingError(f"Player {player}'s strategy is fixed here. Ask {asked} of a solution with best play.")
        view = backend.whole()
        view.graphs.check_unchanged()
        if asked and view.game._decks.have_kinds:
            view = self._with_real_cards(view, asked)
        # A strategy need not treat alike the positions that canonical= merges, nor the steps that share a point.
        view.game._alike.check_real("A strategy or a rule of thumb")
        is_mirrored, points = view.graphs.uses_symmetry, view.solved.graph.points
        self._others = backend.player() if is_mirrored or isinstance(backend, PartsBackend) else None
        if by_events:
            tuning = replace(view.graphs.request.tuning, merge_after_ways=math.inf, merge_after_events=math.inf)
            view = self.solve_again(view, merges=False, tuning=tuning)
        elif features and points is not None:
            view = self.solve_again(view, onlookers=features)
        elif is_mirrored or (points is not None and (len(view.solved.graph.keys) > 1 or not points.are_all_listed)):
            request = view.graphs.request
            most = request.max_positions if asked else request.tuning.unasked_rule_positions
            view = self.solve_again(view, max_positions=most)
        self.view = view
        self.player, self.game, self.solved, self.graph = player, view.game, view.solved, view.solved.graph
        goal, graph = self.solved.goal, self.graph
        self.points: Any = None if graph.points is None else view.graphs.models.point_game  # the game taken apart
        self.seat = player if graph.tracks_players else (player - view.player) % graph.players
        self.quantity, self.sign = goal.quantity, -1 if goal.objective.minimize else 1
        self._seats = list(range(graph.players)) if graph.turns else [self.seat]
        self._model = view.graphs.point_model if self.points else view.graphs.model
        self._step = lru_cache(1 << 10)(self._decisions_at)

    def _with_real_cards(self, view: View, asked: str) -> View:
        """A strategy may tell apart the cards that the rules cannot, so each must be dealt as itself."""
        if view.position != view.game.start:
            raise Unsupported(f"{asked} needs the real cards, so ask it of the solution from the start.")
        return self.solve_again(view, game=redealt(view.game, Dealing.BY_CARD))

    @staticmethod
    def solve_again(view: View, merges: bool = True, game: Game | None = None, **changes: Any) -> View:
        """The view from the same position, with no positions merged and these changes to what was asked."""
        game = (game or view.game)()
        game.canonical = None
        graphs = SolvedGraphs(replace(view.graphs.request, game=game, **changes), keeps_position=True)
        graphs.explorer.merges = merges and view.solved.graph.points is not None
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
        goal = self.solved.goal
        rewards = [[self.sign * each for each in goal.amounts(self.quantity, seat)] for seat in self._seats]
        arena = Problem(self.graph, rewards).arena()
        arena.side = np.where(self.is_own, 1, -arena.side).astype(np.int8)
        return arena

    @cached_property
    def is_own(self) -> Array:
        """The states at which the player decides."""
        return np.concatenate([self.graph.chooser == seat for seat in self._seats])

    @property
    def is_steady(self) -> Array | bool:
        """The states whose best moves can be trusted: all, unless the graph has a frontier that sways those near it."""
        if self.graph.frontier is None:
            return True
        from zermelo.solvers.frontier import steady_decisions

        return steady_decisions(self.graph, self.solved.goal.objective, self.solved.context)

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
        indices = [self._others(each.position, each.on_turn, each.ways) for each in self.each_shown(states)]
        return self.arena.network.first[states] + np.array(indices, np.int64)

    def worth(self, state: int, precise: bool = False) -> Any:
        """What best play gets from a state, as an exact element, a ball or an infinity."""
        copy, node = divmod(state, self.graph.network.nodes)
        if not node:
            return self.solved.arithmetic.lift(0)
        return self.sign * self.solved.mean(Moment(self.quantity), node, self._seats[copy], precise)

    def each_shown(self, states: Array) -> Iterator[Shown]:
        """The decision at each state. A step that opens with it is run only far enough to learn its options."""
        places = self.graph.points or self.graph
        nodes = states % self.graph.network.nodes
        numbers = np.searchsorted(places.root, nodes, side="right") - 1
        opens = (places.root[numbers] == nodes).tolist()
        is_many = (2 if self.points else 20) * len(states) > len(places.keys) or "_keys" in vars(self)
        keys = self._keys if is_many else places.keys
        for node, number, is_first in zip(nodes.tolist(), numbers.tolist(), opens, strict=True):
            place, on_turn = self._model.split(keys[number])
            options = self._model.opening_options(place, any_seat=bool(self.points)) if is_first else ()
            yield self._located(Shown(place, options, on_turn=on_turn)) if options else self._step(number)[node]

    def decision(self, shown: Shown) -> Decision:
        """What a strategy or a feature is given."""
        graphs, seeing = self.view.graphs, None if shown.seeing is EVERYTHING else shown.seeing
        settings = graphs.model.fixed.settings
        if self.points:
            from zermelo.model.points.model import decision_at

            return decision_at(self.points, shown.place, shown.options, settings, is_at_cut=not shown.events)
        decision = Decision(shown.options, self.game.named(shown.position), settings, shown.events, seeing)
        if shown.seeing is EVERYTHING:
            reader = decision._read = Reader(self.game, shown.position, shown.events, graphs.models.live_names)
            reader.is_running = False
        return decision

    def _located(self, shown: Shown) -> Shown:
        return shown._replace(position=shown.position[:-1], place=shown.position) if self.points else shown

    @cached_property
    def _keys(self) -> list[Any]:
        return list((self.graph.points or self.graph).keys)

    def _decisions_at(self, number: int) -> dict[int, Shown]:
        """The decisions between one position or point and the next, by node."""
        graph, graphs, places = self.graph, self.view.graphs, self.graph.points or self.graph
        position, on_turn = graphs.model.split(places.keys[number])
        real = graphs.tree_at(on_turn, position) if self.points else graphs.tree(position, on_turn)
        revealed = Revealed(real) if self.points else graphs.model.revealed(position, real)
        situations = {id(each.decision): each for each in revealed.situations.values()}
        paths = dict(_paths(real))
        found: dict[int, Shown] = {}
        pending = [(revealed.tree, int(places.root[number]))]
        for part, node in pending:
            if not isinstance(part, Event):
                continue
            if part.chances is None:
                path = paths[id(situations[id(part)].possibilities[0].part if id(part) in situations else part)]
                earlier = [(at, event.seat, event.seeing) for at, (event, _) in enumerate(path)]
                events = events_seen([event.options[way] for event, way in path], earlier, part.seat, part.seeing)
                ways = tuple(way for _, way in path)
                found[node] = self._located(Shown(position, part.options, events, part.seeing, on_turn, ways))
            targets = graph.network.target[graph.network.first[node] : graph.network.first[node + 1]]
            pending += zip(possible(part), targets.tolist(), strict=True)
        return found


def from_side(
    backend: Backend, player: int, asked: str, question: Callable[[Side], Answer], features: tuple[Strategy, ...] = ()
) -> Answer:
    """The answer at the points of a game; or by its events, if the user's functions tell apart the ways to a point."""
    try:
        return question(Side(backend, player, asked, features=features))
    except CannotMerge as obstacle:
        if lists_points(backend.whole().solved):
            raise Unsupported(f"{asked} needs the ways through a step to be merged here, but {obstacle}.") from None
    return question(Side(backend, player, asked, by_events=True))


def _paths(tree: Any) -> Iterator[tuple[int, tuple[tuple[Event, int], ...]]]:
    """The `id` of each event of a step, with the events before it and the way that each went."""
    pending: list[tuple[Any, tuple[tuple[Event, int], ...]]] = [(tree, ())]
    for part, path in pending:
        if isinstance(part, Event):
            yield id(part), path
            pending += [(child, (*path, (part, way))) for way, child in enumerate(part.children)]


def edges_of(first: Array, states: Array) -> Array:
    """All the edges of some states, in order."""
    degree = first[states + 1] - first[states]
    return np.arange(degree.sum()) + np.repeat(first[states] - (np.cumsum(degree) - degree), degree)
