"""The real positions of a game with secrets, each with the tree of its step."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

from zermelo.errors import TooLarge
from zermelo.explore.limits import Limits
from zermelo.explore.repeats import REPEATED_WAYS, check_no_draws, check_repeats
from zermelo.graph.effects import Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import ListedKeys
from zermelo.model import model_of
from zermelo.model.features import Status
from zermelo.model.model import Watch
from zermelo.model.revealing import check_same_options
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.at_once import is_midway
from zermelo.rules.game import Game, Position, is_hashable
from zermelo.rules.secrets import Made, Memory, is_plain, public_part
from zermelo.rules.strategies import Strategy
from zermelo.rules.turn import Ending, Log
from zermelo.support.progress import Report
from zermelo.support.tuning import DEFAULT_TUNING

LONGEST_SECRET_PLAY = 3_000  # steps in a row that each reach a new position, in a game with hidden fields
_WAYS_BETWEEN_CHECKS = 4_096


Place = tuple[Position, int, Memory]  # with the player on turn


class Way:
    """A leaf of a step, numbered: `target` is the next state, and `public` numbers what all see of that state."""

    __slots__ = ("effect", "ending", "log", "public", "target")

    def __init__(self, leaf: Leaf, effect: Effect, target: int | None, public: int | None) -> None:
        (self.ending, self.log), self.effect, self.target, self.public = leaf, effect, target, public


class Fork:
    """An event in a step's tree, with the player who decides there, what they are shown, and a branch for each way."""

    __slots__ = ("before", "branches", "event", "log", "look", "player")

    def __init__(self, event: Event, player: int, events: tuple[Any, ...], ways: tuple[int, ...]) -> None:
        seen = len(events) - event.seat * event.is_at_once  # the moves of earlier seats at once are not seen
        self.event, self.player, self.log, self.before = event, player, event.log, events[:seen]
        self.look = ("all", ways[:seen]) if is_plain(event.seeing) else ("seeing", event.seeing)
        self.branches: list[Fork | Way] = []

    @property
    def offer(self) -> tuple[Any, ...]:
        """The event's seat, options, `seeing`, ways and weights, without what follows it."""
        event = self.event
        return event.seat, event.options, event.seeing, event.ways, event.weights


class Steps:
    """Numbers the states of a game: each a position, the player on turn, and what fixed strategies remember."""

    def __init__(
        self, game: Game, strategies: Mapping[int, Strategy] | None, remembers: bool, max_positions: int | None
    ) -> None:
        self.game, self.limits = game, Limits(game, max_positions)
        self.model = model_of(game, strategies, tracks_players=True, may_mix=True, remembers=remembers)
        if not game.hidden:  # with secrets, what fixed strategies remember decides where play can go
            self.limits.follow(self.model, DEFAULT_TUNING)
        self.watch: Watch | None = None  # over the steps that `explore` comes to
        self.states = ListedKeys([])
        self.ways = 0  # through all the steps that were explored
        self.deciders: set[int] = set()  # the free players who ever have more than one option
        self.effects: dict[Any, Effect] = {}
        self.keeps_trees = True
        self._trees: dict[int, Fork | Way] = {}
        self._ends: dict[Any, Way] = {}
        self._publics: dict[Any, int] = {}
        self._shapes: dict[Any, int] = {}
        self._alike: dict[int, int] = {}

    def start(self, position: Position, player: int) -> int:
        """The state in which play starts at a position."""
        return self.states.add((*position, player, self.model.shown.blank))

    def place(self, state: int) -> Place:
        """A state's position, player on turn and memory."""
        key: Any = self.states[state]
        return key[:-2], key[-2], key[-1]

    def tree(self, state: int) -> Fork | Way:
        """The step at a state."""
        if (tree := self._trees.get(state)) is not None:
            return tree
        position, player, memory = self.place(state)
        return self._numbered(state, self.model.step((*position, player), memory=memory))[0]

    def try_step(self, state: int) -> Tree | Status:
        """The model's own tree of the step at a state, or why there is none."""
        position, player, memory = self.place(state)
        self.limits.check_growth(position)
        return self.model.try_step((*position, player), self.watch, memory=memory)

    def explore(self, report: Report, most_ways: float = math.inf) -> Status:
        """Find every state, or pause past `most_ways`. Each call starts again from the first state."""
        # Secrets that grow for ever are found soonest by going deep. Other limits need the layers of a wide search.
        goes_deep, states = bool(self.game.hidden), self.states
        pending, depths = list(range(len(states))), [0] * len(states)
        self.ways = next_check = done = 0
        while done < len(states) and self.ways <= most_ways:
            state = pending.pop() if goes_deep else done
            if state in self._trees:
                ways = sum(type(each) is Way for each in parts_of(self._trees[state]))
            elif isinstance(found := self._explore_step(state), Status):
                return found
            else:
                ways = found
            done, self.ways = done + 1, self.ways + ways
            pending += range(len(depths), len(states)) if goes_deep else ()
            depths += [depths[state] + 1] * (len(states) - len(depths))
            self.check_depth(state, depths[state])
            if self.ways >= next_check or done == len(states):
                next_check = self.ways + _WAYS_BETWEEN_CHECKS
                self.limits.check("plain", states, [], self.ways, depths[state])
                report(f"Exploring: {len(states):,} positions")
        return Status.DONE if done == len(states) else Status.PAUSED

    def _explore_step(self, state: int) -> int | Status:
        """Number the step at a state, and count its ways. The first steps are run again, to see that they repeat."""
        randomness = random.getstate() if self.ways < REPEATED_WAYS else None
        if isinstance(step := self.try_step(state), Status):
            return step
        (position, player, memory), ways = self.place(state), self._numbered(state, step)[1]
        if randomness is not None and random.getstate() != randomness:
            check_no_draws(self.model, (*position, player), memory)
        if randomness is not None and ways <= REPEATED_WAYS:
            check_repeats(self.model, (*position, player), step, memory=memory)
        return ways

    def check_depth(self, state: int, depth: int) -> None:
        """Refuse play that keeps a secret, or stays in one step, through ever new positions."""
        if depth <= LONGEST_SECRET_PLAY or self.limits.max_positions is not None:
            return
        if self.game.hidden:
            raise self._endless(state)
        if is_midway(position := self.place(state)[0]):
            raise TooLarge(
                f"{self.game.source}: Play goes on through more than {LONGEST_SECRET_PLAY:,} new points, as far as "
                f"{position[-1]!r}. Bound the variable that grows, move it to a tally, or give max_positions=."
            )

    def forget(self) -> None:
        """Stop keeping the steps' trees, for which a large game has no room."""
        self.keeps_trees, self._trees, self._ends = False, {}, {}

    def alike(self, state: int) -> int:
        """The first state with the very same step, as positions have that differ in a field which is never read."""
        if state not in self._alike:
            parts = parts_of(self.tree(state))
            shape = (self.place(state)[1], *[each.offer if isinstance(each, Fork) else each for each in parts])
            self._alike[state] = self._shapes.setdefault(shape, state) if is_hashable(shape) else state
        return self._alike[state]

    def effect(self, ending: Ending, log: Log, had_events: bool, player: int) -> Effect:
        """What one way through a step does."""
        verb, seat, position = ending
        key = log, verb, seat, (had_events or verb == "again") and not is_midway(position), player
        effect = self.effects.get(key)
        if effect is None:
            effect = self.effects[key] = effect_of(*key[:4], self.game.players, player)
        return effect

    def check_same_options(self, one: Fork, other: Fork, state: int) -> None:
        """Refuse two decisions that look alike, unless they list the same options. `state` is that of the `other`."""
        check_same_options(self.game, self.place(state)[0], other.before, one.event, other.event)

    def _numbered(self, state: int, tree: Tree) -> tuple[Fork | Way, int]:
        """A step with the states that it leads to, which are added if they are new; and how many ways it has."""
        _, mover, memory = place = self.place(state)
        ends, top, count = self._ends if self.keeps_trees else {}, list[Fork | Way](), 0
        # A part of the tree, its siblings, and on the way to it: the events, their indices, and the decisions.
        pending: list[tuple[Any, list[Fork | Way], tuple[Any, ...], tuple[int, ...], tuple[Made, ...]]]
        pending = [(tree, top, (), (), ())]
        while pending:
            part, siblings, events, ways, made = pending.pop()
            if type(part) is Leaf:
                later = memory and self.model.shown.after_step(place, events, made)
                if (way := ends.get(key := (part, part is not tree, mover, later))) is None:
                    way = ends[key] = self._way(*key)
                siblings.append(way)
                count += 1
                continue
            player = CHANCE if part.seat == CHANCE else (mover + part.seat) % self.game.players
            siblings.append(fork := Fork(part, player, events, ways))
            if part.chances is None and len(part.ways) > 1:
                self.deciders.add(player)
            if memory and player != CHANCE:
                made = (*made, (len(events), part.seat, part.seeing))
            pending += [
                (part.children[at], fork.branches, (*events, part.options[at]), (*ways, at), made)
                for at in reversed(part.ways)
            ]
        if self.keeps_trees:
            self._trees[state] = top[0]
        return top[0], count

    def _way(self, leaf: Leaf, had_events: bool, mover: int, memory: Memory) -> Way:
        (_, seat, position), target, public = leaf.ending, None, None
        if position is not None:
            player = (mover + seat) % self.game.players
            public = target = self.states.add((*position, player, memory))
            if self.game.hidden:
                public = self._publics.setdefault((public_part(self.game, position), player), len(self._publics))
        return Way(leaf, self.effect(*leaf, had_events, mover), target, public)

    def _endless(self, state: int) -> TooLarge:
        if any(self.place(state)[2]):
            return TooLarge(
                f"{self.game.source}: A fixed strategy reads decision.events, and in {self.game.name} that history "
                "grows for ever. Limit the rounds in the position, or let the strategy go by the fields and seeing=."
            )
        return self.limits.refusal(self.states, f"goes on through more than {LONGEST_SECRET_PLAY:,} new positions")


def parts_of(tree: Fork | Way) -> Iterator[Fork | Way]:
    """Every fork and way of a step, in order."""
    pending = [tree]
    while pending:
        yield (part := pending.pop())
        if type(part) is Fork:
            pending += part.branches[::-1]
