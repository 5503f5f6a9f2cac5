"""The one interface between the rules of a game and the algorithms that solve it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from zermelo.errors import RulesError, Unsupported
from zermelo.graph.effects import Effect, Label, effect_of
from zermelo.graph.keys import Key
from zermelo.model.features import Feature, Status
from zermelo.model.moves import Moves
from zermelo.model.revealing import Revealed, reveal
from zermelo.model.tree import Event, Leaf, Tree, walk
from zermelo.rules.faults import located, mixed_endings
from zermelo.rules.following import Guide, Offer, Run, Ways
from zermelo.rules.game import Game, Position
from zermelo.rules.running import follow, line_reached, placed, random_ways
from zermelo.rules.secrets import Memory
from zermelo.rules.strategies import FixedStrategies
from zermelo.rules.symmetry import representative
from zermelo.rules.turn import CHANCE, EVERYTHING, Ending


class Progress(NamedTuple):
    """How far the listing of a step has come."""

    position: Position
    player: int
    ways: int  # so far
    path: Sequence[Event]  # the events of the way that is being run, each with the children that are finished
    lists_again: bool  # whether the rules are making the many options of an event anew for each way


class Watch(Protocol):
    """Is asked whether to give up on a step, once the step has so many `ways`, or so many `events` in a row."""

    ways: float
    events: float
    has_hope: bool  # whether it may yet give up, which spares a step that is too wide its refusal

    def gives_up(self, progress: Progress) -> bool:
        """Whether to stop with `Status.CROWDED`. A watch that goes on may raise its two thresholds."""


@dataclass
class Patience:
    """A watch that gives up at its thresholds: on so many ways only once the step is `depth` events deep."""

    ways: float
    events: float = math.inf
    depth: int = 0
    has_hope: bool = True

    def gives_up(self, progress: Progress) -> bool:
        return len(progress.path) >= self.depth


class Model(ABC):
    """A game with its fixed strategies, a position at a time.

    A key names a position. In a model that `tracks_players` the key ends in the player on turn, and seats are the
    players' own numbers. Otherwise the player on turn is always in seat 0, and an edge's effect says how seats turn.
    """

    def __init__(self, game: Game, fixed: FixedStrategies, tracks_players: bool, features: set[Feature]) -> None:
        self.game, self.fixed, self.tracks_players = game, fixed, tracks_players
        self.features = features  # those met so far in the steps that have been run
        self.uses_symmetry = game.canonical is not None and not fixed.by_player
        self._effects: dict[Any, Effect] = {}

    @property
    def start(self) -> Key:
        """The key of the position that play starts from."""
        return self.key(self.game.start, 0)

    @property
    @abstractmethod
    def rounded(self) -> bool:
        """Whether any number so far has stood in for a float that is no simple fraction."""

    def key(self, position: Position, player: int) -> Key:
        """The key of a position, with a player on turn."""
        return (*position, player) if self.tracks_players else position

    def split(self, key: Key) -> tuple[Position, int]:
        """The position and the player on turn that a key stands for."""
        return (key[:-1], key[-1]) if self.tracks_players else (key, 0)  # type: ignore[return-value]

    def key_after(self, ending: Ending, player: int) -> Key | None:
        """Where a step leads, as the representative under `canonical=`; None if it ends the game."""
        _, seat, position = ending
        if position is None:
            return None
        if self.uses_symmetry:
            position = representative(self.game, position)
        return (*position, (player + seat) % self.game.players) if self.tracks_players else position

    def effect(self, leaf: Leaf, player: int, after_events: bool) -> Effect:
        """What one way through a step does. Ending the game with no event before does not count as a step."""
        (verb, seat, _), log = leaf
        is_step = after_events or verb == "again"
        effect = self._effects.get(known := (log, verb, seat, is_step, player))
        if effect is None:
            mover = player if self.tracks_players else None
            effect = self._effects[known] = effect_of(log, verb, seat, is_step, self.game.players, mover)
        return effect

    # One step, as a tree.

    @abstractmethod
    def try_step(
        self,
        key: Key,
        watch: Watch | None = None,
        *,
        every_option: bool = False,
        memory: Memory = (),
        most_ways: int = 0,
    ) -> Tree | Status:
        """The step at a key, or why it was not listed.

        every_option: also go past the moves that fixed strategies never play.
        memory: what fixed strategies remember of earlier steps, in a game with hidden fields.
        most_ways: leave out the ways after so many.
        """

    def step(self, key: Key, *, every_option: bool = False, memory: Memory = (), most_ways: int = 0) -> Tree:
        """The step at a key, with the arguments of `try_step`. Refuses a step that this model was not made for."""
        tree = self.try_step(key, every_option=every_option, memory=memory, most_ways=most_ways)
        if isinstance(tree, Status):
            raise located(self.refusal(), self.game, self.split(key)[0], ())
        return tree

    def revealed(self, position: Position, tree: Tree) -> Revealed:
        """A step as its one free chooser sees it, in which decisions that look alike are one."""
        revealed = reveal(self.game, position, tree) if Feature.SEEING in self.features else Revealed(tree)
        if revealed is None:
            raise located(self.refusal(), self.game, position, ())
        return revealed

    def refusal(self) -> Unsupported:
        """The error for a step with a feature that this model was not made for, where it is too late to start again."""
        if Feature.SPLITS in self.features:
            return Unsupported(f"A move splits {self.game.name}, so solve it from this position.")
        return Unsupported("From here on players may have to mix. Solve the game with this position as its start.")

    # Many steps, as nodes and edges.

    def expand(self, keys: Iterable[Key]) -> Moves:
        """The steps at some different keys, each as its free chooser sees it."""
        moves = Moves(keys)
        for _ in range(len(moves.keys)):
            if self.extend(moves) is not Status.DONE:
                raise self.refusal()
        return moves

    def extend(self, moves: Moves, watch: Watch | None = None) -> Status:
        """Add the step at the first of the keys in `moves` that has none."""
        tree = self.try_step(key := moves.keys[len(moves.root)], watch)
        if isinstance(tree, Status):
            return tree
        (position, player), after_events = self.split(key), isinstance(tree, Event)
        if Feature.SEEING in self.features:
            if (revealed := reveal(self.game, position, tree)) is None:
                self.features.add(Feature.MIXING)
                return Status.NEW_FEATURE
            tree = revealed.tree

        def end(leaf: Leaf) -> tuple[Effect, Key | None]:
            return self.effect(leaf, player, after_events), self.key_after(leaf[0], player)

        moves.add_step(tree, self.game.players, player, end)
        return Status.DONE

    def ends_in_payoffs(self, labels: list[Label], keys: Iterable[Key]) -> bool:
        """Whether a game with these labels, from the steps at these keys, has payoffs. Refuses one with results too."""
        has_payoffs = any(effect.payoffs for _, effect in labels)
        if not has_payoffs or not any(effect.results for _, effect in labels):
            return has_payoffs
        met = set()
        for key in keys:
            position, player = self.split(key)
            for part, events in walk(self.step(key)):
                if isinstance(part, Leaf):
                    effect = self.effect(part, player, True)
                    met |= {kind for kind in ("payoffs", "results") if getattr(effect, kind)}
                    if len(met) == 2:
                        raise self.fault(mixed_endings(self.game), position, events)
        raise AssertionError("the labels came from these positions")

    # One way through a step.

    def follow(self, position: Position, guide: Guide, given: Sequence[Any] = ()) -> Run:
        """Run one way through a step. Its first events have the values that are `given`; `guide` picks the rest."""
        return follow(self.game, position, guide, given)

    def random_ways(self, position: Position) -> Iterator[list[Offer]]:
        """The events along each of some seeded ways through a step."""
        return random_ways(self.game, position)

    def opening_options(self, position: Position, any_seat: bool = False) -> tuple[Any, ...]:
        """The options, if the step opens with a decision that hides nothing: of seat 0, or else of `any_seat`."""
        self.follow(position, guide := Ways())
        offer = guide.stopped_at
        if offer is None or offer.seat == CHANCE or offer.seeing is not EVERYTHING or (offer.seat and not any_seat):
            return ()
        return offer.options

    def fault(self, error: RulesError, position: Position, events: Sequence[Any]) -> RulesError:
        """An error in the rules, located at the line that they reach after `events`."""
        return placed(error, self.game, position, events)

    def line_reached(self, position: Position, events: Sequence[Any]) -> str | None:
        """The file and line at which the rules, after `events`, meet their next event or stop."""
        return line_reached(self.game, position, events)
