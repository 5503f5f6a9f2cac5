"""The chain of the solved play, found by following the real steps, for what a solved graph does not hold.

A graph has no names for options. Under `canonical=` it has one position for all its mirror images, and under mixed play
one step for all positions whose steps are the same.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from zermelo.algebra.numbers import Number
from zermelo.errors import TooLarge, Unsupported
from zermelo.graph.effects import NOTHING, Effect
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event
from zermelo.rules.at_once import is_midway
from zermelo.rules.game import Position
from zermelo.rules.secrets import public_part
from zermelo.solution.distributions.played import (
    SINK,
    START,
    PlayedChain,
    StepStart,
    Transition,
    network_of,
    played_chain,
)
from zermelo.solution.graphs.navigation import BaseView
from zermelo.solution.graphs.points import AT_POINT
from zermelo.solution.graphs.view import View
from zermelo.solution.mixed.view import MixedView
from zermelo.support.progress import reporting


class Choice(NamedTuple):
    """A decision that play comes to within one state of the chain."""

    options: tuple[Any, ...]
    played: dict[int, Number]  # by an option's index, the chance that the state leads to its being played
    best: Sequence[int]  # the indices of the options that are known to be as good


class _Visit(NamedTuple):
    """One state: where it lies, and its edges, each to the key of another state or to None at the end of the game."""

    position: Position
    player: int
    starts_step: bool
    edges: list[tuple[Transition, Hashable]]
    choices: list[Choice]


OnChoice = Callable[[int, Choice], None]  # is told of each decision, with its state


def chain_with_positions(view: BaseView) -> PlayedChain:
    """The chain ahead, whose steps start at the real positions."""
    # Without chance a view may play an option that stands in for the graph's, and there is only one play to follow.
    if isinstance(view, View) and view.solved.graph.has_chance and not view.graphs.model.uses_symmetry:
        return played_chain(view.expectations, needs_seat=True)
    return walked_chain(view)


def walked_chain(view: BaseView, on_choice: OnChoice | None = None, keeps_players: bool = True) -> PlayedChain:
    """The chain ahead, with a state for each step and merged point. Only if it `keeps_players` are its seats right."""
    walker: _PureWalker | _MixedWalker
    if isinstance(view, View):
        walker = _PureWalker(view, on_choice is not None, keeps_players)
    else:
        assert isinstance(view, MixedView)
        walker = _MixedWalker(view, on_choice is not None)
    request, players = view.request, view.game.players
    limit = request.max_positions or request.tuning.walked_steps
    keys: list[Hashable] = [None, None]
    numbers: dict[Hashable, int] = {None: SINK}
    places: list[Position] = [view.position] * 2
    starts: list[StepStart] = []
    labels: dict[Transition, int] = {}
    edges: list[tuple[int, int, int]] = []

    def add(state: int, ways: Iterable[tuple[Transition, Hashable]]) -> None:
        for transition, key in ways:
            if (target := numbers.setdefault(key, len(keys))) == len(keys):
                keys.append(key)
            edges.append((state, target, labels.setdefault(transition, len(labels))))

    add(START, walker.entries())
    with reporting(request.progress) as report:
        while (state := len(places)) < len(keys):
            visit = walker.visit(keys[state])
            places.append(visit.position)
            add(state, visit.edges)
            if visit.starts_step:
                starts.append(StepStart(state, visit.position, (visit.player - view.player) % players))
            for choice in visit.choices if on_choice else ():
                on_choice(state, choice)  # type: ignore[misc]
            if len(keys) > max(limit, request.tuning.walked_steps):
                raise TooLarge(
                    f"This follows every step that play comes to, and there are more than {int(limit):,}. "
                    "Try smaller settings, or raise the limit with max_positions= (--max-positions)."
                )
            if not state % 4_096:
                report(f"Following the play: {state:,} steps")
    source, target, label = np.array(edges).T
    network = network_of(len(keys), source, target)
    return PlayedChain(network, label, list(labels), starts.__iter__, lambda at: view.game.describe(places[at]))


class _PureWalker:
    """A key is a position, the player on turn and a merged point or None; or the first view, if its step has begun."""

    def __init__(self, start: View, lists_choices: bool, keeps_players: bool) -> None:
        self._start, self._lists_choices = start, lists_choices
        self._keeps_players = keeps_players or start.solved.outline.tracks_players
        self._views: dict[Hashable, View] = {}  # for each point yet to be visited, a step that comes to it

    def entries(self) -> list[tuple[Transition, Hashable]]:
        start = self._start
        return [(Transition(1, NOTHING, 0), start if start.has_begun else (start.position, start.player, None))]

    def visit(self, key: Any) -> _Visit:
        start, point = self._start, None
        if key is start:
            view = start
        else:
            position, player, point = key
            if point is None:
                view = View(start.graphs, *start.graphs.find(position, player, start.solved), position, player)
            else:
                view = self._views.pop(key).at_point(point)
        players, decided = start.game.players, list[tuple[Number, Event]]()
        seat = start.player if start.solved.outline.tracks_players else (start.player - view.player) % players
        edges: list[tuple[Transition, Hashable]] = []
        for ((verb, turn, place), effect), chance in view.ways_to_points(
            decided if self._lists_choices else None
        ).items():
            following: Hashable = None
            if verb == AT_POINT:
                self._views.setdefault(following := (None, view.player, place), view)
            elif place is not None:
                following = place, (view.player + turn) % players if self._keeps_players else start.player, None
            edges.append((Transition(chance, effect if point is None else _uncounted(effect), seat), following))
        choices = [self._choice(view, decision, chance) for chance, decision in decided]
        return _Visit(view.position, view.player, not view.has_begun, edges, choices)

    @staticmethod
    def _choice(view: View, decision: Event, chance: Number) -> Choice:
        if decision.chances is not None:
            shares = {index: chance * share for index, share in enumerate(decision.chances) if share}
            return Choice(decision.options, shares, ())
        played, best = view.played_and_best(decision)
        return Choice(decision.options, {played: chance}, best)


def _uncounted(effect: Effect) -> Effect:
    """The effect of a later part of a step, which was counted as it left its position."""
    counts = tuple((name, amount - (name == "steps")) for name, amount in effect.counts)
    return effect._replace(counts=counts)


class _MixedWalker:
    """A key is a round's number, the number of a node in it, and the real state there."""

    def __init__(self, start: MixedView, lists_choices: bool) -> None:
        self._start, self._lists_choices, self._lower = start, lists_choices, start.solved.arithmetic.lower

    def entries(self) -> list[tuple[Transition, Hashable]]:
        """At a decision, each point that the chooser thinks possible."""
        start, believed = self._start, self._start.believed()
        if len(believed) > 1 and not start.passed:
            self._check_told_apart([view.state for view, _ in believed])
        return [
            (Transition(self._lower(chance), NOTHING, 0), (view.played.number, view.node.number, view.state))
            for view, chance in believed
        ]

    def _check_told_apart(self, states: list[int]) -> None:
        """A belief holds one state for all whose steps are the same, so it may not know the position it stands at."""
        explored, game = self._start.solved.explored, self._start.game
        steps, members = explored.steps, set(map(explored.beliefs.member, states))
        seen = public_part(game, self._start.position)
        for state in range(len(steps.states)):
            position = steps.place(state)[0]
            is_seen_alike = public_part(game, position) == seen
            if (state in states) != is_seen_alike and explored.beliefs.member(state) in members:
                raise Unsupported(
                    f"The chooser cannot tell which position this is, and {game.describe(position)} plays exactly "
                    "like another, so ever(...) cannot be weighed here. Ask before the secret is drawn."
                )

    def visit(self, key: Any) -> _Visit:
        number, node, state = key
        played = self._start.solved.played(number)
        view = MixedView(played, played.tree.nodes[node], state)
        chances: dict[tuple[Effect, Hashable], Any] = {}
        for chance, effect, end in view.ways():
            onward = played.onward(end)
            way = effect, onward and (onward[0].number, onward[1].number, end.part.target)
            chances[way] = chances[way] + chance if way in chances else chance
        seat = self._start.player
        edges = [(Transition(self._lower(chance), effect, seat), to) for (effect, to), chance in chances.items()]
        starts_step = not view.passed and not is_midway(view.position)
        return _Visit(
            view.position, view.player, starts_step, edges, [*self._choices(view)] if self._lists_choices else []
        )

    def _choices(self, view: MixedView) -> Iterator[Choice]:
        pending = [(view.solved.one, view.node)]
        for chance, node in pending:  # grows as it goes
            if node.effect is None:
                event, shares = node.part.event, [chance * share for share in view.played.shares(node)]
                pending += [pair for pair in zip(shares, node.children, strict=True) if pair[0]]
                if event.seat != CHANCE:
                    played = {way: self._lower(share) for way, share in zip(event.ways, shares, strict=True) if share}
                    yield Choice(event.options, played, ())
