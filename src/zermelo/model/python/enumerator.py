"""Find every way through one step, by running the rules again with each sequence of events."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number, holds_symbol
from zermelo.errors import RulesError
from zermelo.graph.effects import Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import Key
from zermelo.model.tree import Event, Leaf, Tree, _comparable, listed_step, outline
from zermelo.rules.game import Game, Position
from zermelo.rules.impartial import Impartial
from zermelo.rules.lotteries import MAX_WAYS, WAYS_BEFORE_ESTIMATE
from zermelo.rules.running import line_reached, located, representative, run_step
from zermelo.rules.strategies import FixedStrategies, Strategy, events_seen
from zermelo.rules.turn import EVERYTHING, MAX_EVENTS, Ending, Turn, runaway, would_reveal

_REPEATED_WAYS = 300
_WIDE, _MOST_LISTED_AGAIN = 100, 200_000

_CHANGED = (
    "The rules did something else when they were run again with the same events. They must have no randomness "
    "and no memory of their own: use t.flip, t.roll or t.chance, and keep all that changes in the position."
)


class _Wide(NamedTuple):
    """An event with many ways, and the arguments that it was made from."""

    event: Event
    given: Any
    weights: Any


class Stepper(Turn):
    """Builds the tree of a step. It is the `t` that the rules see while a game is explored."""

    def __init__(self, game: Game, strategies: Mapping[int, Strategy] | None, tracks_players: bool) -> None:
        super().__init__(game)
        self.game = game
        self.fixed = FixedStrategies(game, strategies)
        self.tracks_players = tracks_players
        self.uses_symmetry = game.canonical is not None and not strategies
        self.ways = 0  # through the last step
        self.hides = False  # whether the last step used seeing=
        # Told of a step that has come to so many ways, or to so many events in a row. It may raise them, or an error.
        self.on_crowded: Callable[[Position, int], None] = lambda *_: None
        self.crowded_ways: float = math.inf
        self.crowded_events: float = math.inf
        self.on_slow: Callable[[Position], None] = lambda _: None  # told of a position whose step took long
        self._effects: dict[Any, Effect] = {}
        self._path: list[Event] = []
        self._wide: dict[int, _Wide] = {}  # by depth
        self._listed_again = 0  # options, in this step
        self._position: Position = ()
        self._player = 0
        self._every_option = False

    @property
    def rounded(self) -> bool:
        """Whether any number so far stood in for a float that is no simple fraction."""
        return self._rounded

    def tree(self, position: Position, player: int = 0, every_option: bool = False, most_ways: int = 0) -> Tree:
        """The step at a position; with `every_option`, also past the moves that fixed strategies never play.

        Given `most_ways`, the ways after so many are left out.
        """
        self.hides = False
        if isinstance(self.game, Impartial) and not self.fixed.by_player:
            moves = self.game.moves(position)
            self.ways = len(moves) or 1
            return listed_step(self.game, moves)
        self._position, self._player, self._every_option = position, player, every_option
        path = self._path = []
        ways = self._listed_again = 0
        while True:
            leaf = tuple.__new__(Leaf, (run_step(self, position), self._log))
            ways += 1
            if len(self._events) < len(path):
                raise self.fault(RulesError(_CHANGED), position, self._events)
            if not path:
                self.ways = 1
                return leaf
            if ways >= self.crowded_ways:
                self.on_crowded(position, player)
            if ways > MAX_WAYS:
                raise self.fault(runaway(f"has more than {MAX_WAYS:,} ways through it"), position, self._events)
            if ways == WAYS_BEFORE_ESTIMATE and math.prod(len(each.options) for each in path) > 10 * MAX_WAYS:
                what = f"is on course for more than {MAX_WAYS:,} ways through it (for dice, try t.dice(n))"
                raise self.fault(runaway(what), position, self._events)
            done: Tree = leaf
            while path:
                event = path[-1]
                event.children.append(done)
                if event.seat != CHANCE and event.chances is not None:
                    self._skip_unplayed(event)
                if ways == most_ways:
                    event.children += [None] * (len(event.options) - len(event.children))
                if len(event.children) < len(event.options):
                    break
                done = path.pop()
            else:
                self.ways = ways
                return done

    def key(self, ending: Ending, player: int) -> Key | None:
        """Where in the graph a step leads, or None if it ends the game."""
        _, seat, position = ending
        if position is None:
            return None
        if self.uses_symmetry:
            position = representative(self.game, position)
        return (*position, (player + seat) % self._players) if self.tracks_players else position

    def effect(self, leaf: Leaf, player: int, after_events: bool) -> Effect:
        """What one way through a step does."""
        (verb, seat, _), log = leaf
        is_step = after_events or verb == "again"
        key = log, verb, seat, is_step, player
        effect = self._effects.get(key)
        if effect is None:
            mover = player if self.tracks_players else None
            effect = self._effects[key] = effect_of(log, verb, seat, is_step, self._players, mover)
        return effect

    def fault(self, error: RulesError, position: Position, events: Any) -> RulesError:
        """An error in the rules, placed at the line that they reach after `events`."""
        return located(error, self.game, position, events, line_reached(self.game, position, events))

    def check_repeats(self, position: Position, player: int, times: int) -> None:
        """Refuse rules whose step at a position is not the same each time."""
        known = outline(self.tree(position, player, most_ways=_REPEATED_WAYS))
        for _ in range(times):
            again = outline(self.tree(position, player, most_ways=_REPEATED_WAYS))
            for (old, events), (new, _) in zip(known, again, strict=False):
                if old != new:
                    raise self.fault(RulesError(_CHANGED), position, events)

    def share_done(self) -> float:
        """A guess at how much of the step that is under way has been gone through."""
        done, share = 0.0, 1.0
        for event in self._path:
            share /= len(event.options)
            done += len(event.children) * share
        return done + share

    def first_event(self) -> Event | None:
        """The event that the step opens with, if the rules are being run again."""
        return self._path[0] if self._path else None

    def as_before(self) -> Any:
        """Take this run's way at that event, without being told its options again."""
        event = self._path[0]
        self._events.append(event.options[len(event.children)])
        return self._events[-1]

    @property
    def lists_again(self) -> bool:
        """Whether the rules are making the many options of an event anew for each way."""
        return self._listed_again > _MOST_LISTED_AGAIN

    def deal(self, cards: Iterable[Any], n: int) -> tuple[Any, ...]:
        hand = super().deal(cards, n)
        self._path[len(self._events) - 1].is_sorted = True
        return hand

    def _wide_chance(self, options: Iterable[Any], weights: Iterable[Any] | None = None) -> Any:
        if event := self._repeated(options, weights):
            return self._happen(event.options, event.chances)  # type: ignore[arg-type]
        return self._kept_if_wide(Turn.chance(self, options, weights), options, weights)

    def _wide_choose(self, options: Iterable[Any], *, by: int = 0, seeing: Any = EVERYTHING) -> Any:
        if event := self._repeated(options, None):
            return Turn.choose(self, event.options, by=by, seeing=seeing)
        return self._kept_if_wide(Turn.choose(self, options, by=by, seeing=seeing), options, None)

    def _kept_if_wide(self, picked: Any, given: Any, weights: Any) -> Any:
        event = self._path[depth := len(self._events) - 1]
        self._listed_again += len(event.options) * (len(event.options) > 10 * _WIDE)
        if len(event.options) > _WIDE and len(event.children) < 2 and not holds_symbol(event.options):
            self._wide[depth] = _Wide(event, given, weights)
        return picked

    def _repeated(self, given: Any, weights: Any) -> Event | None:
        """The event, if it is wide and is given what it was on the last run, so that it need not be listed again."""
        wide = self._wide.get(depth := len(self._events))
        if wide is None or depth >= len(self._path) or self._path[depth] is not wide.event:
            return None
        pairs = (given, wide.given), (weights, wide.weights)
        is_same = all(new is old or (type(new) is type(old) is range and new == old) for new, old in pairs)
        return wide.event if is_same else None

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        events = self._events
        if len(events) < len(self._path):
            event = self._path[len(events)]
            is_same = event.seat == CHANCE and (event.chances is chances or event.chances == chances)
            if not (is_same and (event.options is outcomes or _alike(event.options, outcomes))):
                raise RulesError(_CHANGED)
            outcome = outcomes[len(event.children)]
        else:
            self._branch(Event(CHANCE, outcomes, chances, EVERYTHING, self._log))
            outcome = outcomes[0]
        events.append(outcome)
        return outcome

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        events = self._events
        if len(events) < len(self._path):
            event = self._path[len(events)]
            if event.seat != seat or not _alike(event.options, options):
                raise RulesError(_CHANGED)
        else:
            event = self._new_decision(options, seat, seeing)
            self._branch(event)
        option = options[len(event.children)]
        events.append(option)
        return option

    def _new_decision(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Event:
        if seeing is not EVERYTHING:
            self.hides = True
        elif self.hides and any(earlier.seeing is not EVERYTHING for earlier in self._path):
            raise would_reveal()
        event = Event(seat, options, None, seeing, self._log)
        player = (self._player + seat) % self._players
        if player in self.fixed.by_player:
            earlier = [(index, each.seat, each.seeing) for index, each in enumerate(self._path)]
            seen = events_seen(self._events, earlier, seat, seeing)
            played, chances, rounded, _ = self.fixed.ask(player, self._position, options, seen, seeing)
            self._rounded |= rounded
            by_index = dict(zip(played, chances, strict=True))
            event.chances = tuple([by_index.get(index, 0) for index in range(len(options))])
            self._skip_unplayed(event)
        return event

    def _branch(self, event: Event) -> None:
        if len(self._path) >= self.crowded_events:
            self.on_crowded(self._position, self._player)
        if len(self._path) >= MAX_EVENTS:
            raise runaway(f"has more than {MAX_EVENTS:,} chances and choices in a row")
        if len(event.options) > _WIDE:  # other games are spared the look at each call
            self.chance, self.choose = self._wide_chance, self._wide_choose  # type: ignore[method-assign]
        self._path.append(event)

    def _skip_unplayed(self, event: Event) -> None:
        chances, children = event.chances or (), event.children
        while not self._every_option and len(children) < len(chances) and not chances[len(children)]:
            children.append(None)


def _alike(old: tuple[Any, ...], new: tuple[Any, ...]) -> bool:
    """Whether options are the same as on an earlier run. Functions and the like are made anew by each run."""
    return old is new or old == new or _comparable(old) == _comparable(new)
