"""The real positions of a game with secrets, each with the tree of its step."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Mapping
from typing import Any

from zermelo.errors import RulesError, TooLarge
from zermelo.explore.limits import Limits
from zermelo.explore.secrets.runner import CHANGED, Branching, Choice, Place, Runner
from zermelo.graph.effects import Effect, effect_of
from zermelo.graph.graph import CHANCE
from zermelo.graph.keys import ListedKeys
from zermelo.rules.at_once import is_midway
from zermelo.rules.game import Game, Position, brief, is_hashable
from zermelo.rules.secrets import ShownStrategies, is_plain, public_part
from zermelo.rules.strategies import Strategy
from zermelo.rules.turn import Ending, Log
from zermelo.support.progress import Report

LONGEST_SECRET_PLAY = 3_000  # steps in a row that each reach a new position, in a game with hidden fields
_WAYS_BETWEEN_CHECKS = 4_096
_REPLAYED_WAYS = 600


class Way:
    """The end of one way through a step. `target` is the next state, and `public` numbers what all see of it."""

    __slots__ = ("effect", "ending", "log", "public", "target")

    def __init__(self, ending: Ending, log: Log, effect: Effect, target: int | None, public: int | None) -> None:
        self.ending, self.log, self.effect, self.target, self.public = ending, log, effect, target, public


class Fork:
    """A chance event or a decision, with a branch for each of its choice's ways."""

    __slots__ = ("before", "branches", "choice", "log", "look", "player", "together")

    def __init__(self, at: Branching, index: int, mover: int, players: int, branches: list[Fork | Way]) -> None:
        self.choice = choice = at.choices[index]
        self.player = CHANCE if choice.seat == CHANCE else (mover + choice.seat) % players
        self.look = ("all", at.path) if is_plain(choice.seeing) else ("seeing", choice.seeing)
        self.before, self.log, self.branches = at.before, at.log, branches
        self.together = len(at.choices)  # how many move at once here


class Steps:
    """A state is a position, the player on turn, and what fixed strategies remember. States are numbered as found."""

    def __init__(
        self, game: Game, strategies: Mapping[int, Strategy] | None, remember: bool, max_positions: int | None
    ) -> None:
        self.game, self.limits = game, Limits(game, max_positions)
        self.runner = Runner(game, ShownStrategies(game, strategies, remember))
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
        return self.states.add((*position, player, self.runner.fixed.blank))

    def place(self, state: int) -> Place:
        """What a state is made of."""
        key: Any = self.states[state]
        return key[:-2], key[-2], key[-1]

    def tree(self, state: int) -> Fork | Way:
        """The step at a state."""
        tree = self._trees.get(state)
        if tree is None:
            tree = self._run(state, self._ends if self.keeps_trees else {})
            if self.keeps_trees:
                self._trees[state] = tree
        return tree

    def explore(self, report: Report, most_ways: float = math.inf) -> bool:
        """Find every state, which returns True, or stop past `most_ways`."""
        # Secrets that grow for ever are found soonest by going deep. Other limits need the layers of a wide search.
        goes_deep, states = bool(self.game.hidden), self.states
        pending, depths = list(range(len(states))), [0] * len(states)
        self.ways = next_check = done = 0
        while done < len(states) and self.ways <= most_ways:
            state = pending.pop() if goes_deep else done
            randomness = random.getstate() if self.ways < _REPLAYED_WAYS else None
            tree = self.tree(state)
            if randomness is not None:
                self._check_repeats(state, tree, random.getstate() != randomness)
            done, self.ways = done + 1, self.ways + sum(type(point) is Way for point in points_of(tree))
            pending += range(len(depths), len(states)) if goes_deep else ()
            depths += [depths[state] + 1] * (len(states) - len(depths))
            self.check_depth(state, depths[state])
            if self.ways >= next_check or done == len(states):
                next_check = self.ways + _WAYS_BETWEEN_CHECKS
                self.limits.check("plain", states, [], self.ways, depths[state])
                report(f"Exploring: {len(states):,} positions")
        return done == len(states)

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
        """Keep no trees, as a large game cannot."""
        self.keeps_trees, self._trees, self._ends = False, {}, {}

    def alike(self, state: int) -> int:
        """The first state with the very same step, as positions have that differ in a field which is never read."""
        if state not in self._alike:
            shape = (self.place(state)[1], *_outline(self.tree(state)))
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

    def check_same_options(self, model: Fork, other: Fork, state: int) -> None:
        """Refuse two decisions that look alike, unless they list the same options."""
        if other.choice.options != model.choice.options:
            fault = RulesError(
                f"Two decisions look alike to the chooser, but one lists {brief(model.choice.options)} and the other "
                f"{brief(other.choice.options)}. That gives the secret away: list the same options in the same order, "
                "or add the difference to seeing=."
            )
            raise self.runner.fault(fault, self.place(state)[0], other.before)

    def _run(self, state: int, ends: dict[Any, Way]) -> Fork | Way:
        game, place = self.game, self.place(state)
        mover, players = place[1], game.players

        def end(ending: Ending, log: Log, had_events: bool) -> Way:
            memory = self.runner.memory()
            key = ending, log, had_events, mover, memory
            way = ends.get(key)
            if way is None:
                target = public = None
                if (position := ending.position) is not None:
                    player = (mover + ending.seat) % players
                    public = target = self.states.add((*position, player, memory))
                    if game.hidden:
                        public = self._publics.setdefault((public_part(game, position), player), len(self._publics))
                way = ends[key] = Way(ending, log, self.effect(ending, log, had_events, mover), target, public)
            return way

        def join(at: Branching) -> Fork | Way:
            branches = at.done
            for index in reversed(range(len(at.choices))):
                self._note(at.choices[index], mover)
                size = len(at.choices[index].ways)
                branches = [
                    Fork(at, index, mover, players, branches[first : first + size])
                    for first in range(0, len(branches), size)
                ]
            return branches[0]

        return self.runner.tree(place, end, join)

    def _note(self, choice: Choice, mover: int) -> None:
        if choice.weights is None and len(choice.ways) > 1:
            self.deciders.add((mover + choice.seat) % self.game.players)

    def _check_repeats(self, state: int, tree: Fork | Way, used_random: bool) -> None:
        """Run a step again, to catch rules with randomness or memory of their own."""
        position = self.place(state)[0]
        for _ in range(5 if used_random else int(self.runner.ways <= _REPLAYED_WAYS)):
            randomness = random.getstate()
            if list(map(_plainly, _outline(self._run(state, self._ends)))) != list(map(_plainly, _outline(tree))):
                raise self.runner.fault(RulesError(CHANGED), position, ())
            used_random &= random.getstate() != randomness  # another thread may have used it
        if used_random:
            fault = RulesError(
                "The rules use the random module. Use t.flip, t.roll or t.chance for every chance. "
                "A strategy plays at random by returning a dict from option to weight."
            )
            raise self.runner.fault(fault, position, ())

    def _endless(self, state: int) -> TooLarge:
        if any(self.place(state)[2]):
            return TooLarge(
                f"{self.game.source}: A fixed strategy reads decision.events, and in {self.game.name} that history "
                "grows for ever. Limit the rounds in the position, or let the strategy go by the fields and seeing=."
            )
        return self.limits.refusal(self.states, f"goes on through more than {LONGEST_SECRET_PLAY:,} new positions")


def points_of(tree: Fork | Way) -> Iterator[Fork | Way]:
    """Every fork and way of a step, in order."""
    pending = [tree]
    while pending:
        yield (point := pending.pop())
        if type(point) is Fork:
            pending += point.branches[::-1]


def _outline(tree: Fork | Way) -> list[Any]:
    return [point.choice if isinstance(point, Fork) else point for point in points_of(tree)]


def _plainly(point: Choice | Way) -> Any:
    """Options such as functions are made anew by each run, so only what they lead to is compared."""
    return point if isinstance(point, Way) else (point.seat, point.seeing, point.ways, point.weights)
