"""Play the plain rules with random outcomes, and keep count of how the games go."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.errors import InexactDraw, TooLarge, ZermeloError
from zermelo.graph.effects import PAYS
from zermelo.model import Model, model_of
from zermelo.rules.following import Guide, LeaveRules
from zermelo.rules.game import Position
from zermelo.rules.secrets import NeedsMemory, ShownStrategies, check_shown
from zermelo.rules.turn import MAX_EVENTS
from zermelo.solution.backend import MixedPolicy, Policy
from zermelo.solution.events.language import Events
from zermelo.solution.queries import facts_of, in_play
from zermelo.solution.request import Request
from zermelo.solution.solution import Solution
from zermelo.solution.solve import solve_from
from zermelo.support.stack import with_stack_room

_MOST_LONG_GAMES = 30  # in one batch, before a limit that the user did not choose is given up on
_REMEMBERED = 1 << 18
_LONGEST_REMEMBERED = 12

Finish = tuple[str, int, int]  # the verb that ended a game or "cut", the player that it names, and the one on turn
CUT: Finish = ("cut", 0, 0)
Total = tuple[str, int, int | None]  # a tally and 0, or "payoff" and its player; then who was on turn, or None for all


class _Draws(Enum):
    """What `t.uniform` gives. A solution knows a draw by the events of its comparisons, which plain floats lack."""

    FLOATS_UNTIL_A_CHOICE = auto()
    EVENTS = auto()  # a number that has a value, and whose comparisons are events too
    FLOATS = auto()  # where the rules do more with a draw than can be solved


class _ChoiceAfterDraw(BaseException):
    """Leaves the rules, so that the batch is played again with events."""


class Batch(NamedTuple):
    """Some games, and the seed of their stream of random numbers."""

    seed: str
    games: int


@dataclass
class Record:
    """Exact counts, which add up to the same in any order."""

    endings: Counter[Finish] = field(default_factory=Counter)
    totals: Counter[tuple[Total, Finish, Number]] = field(default_factory=Counter)  # games without a total had 0
    deciders: set[int] = field(default_factory=set)  # the players who had a free choice
    has_chance: bool = False
    left_out: Counter[Finish] = field(default_factory=Counter)  # the games in which a given event did not hold

    def add(self, other: Record) -> None:
        """Count another record's games too."""
        self.endings.update(other.endings)
        self.totals.update(other.totals)
        self.left_out.update(other.left_out)
        self.deciders |= other.deciders
        self.has_chance |= other.has_chance


class Playouts:
    """Plays batches. Each process that needs the solution finds it once, and all find the same."""

    def __init__(self, request: Request, max_steps: int, is_default_limit: bool, given: Events | None = None) -> None:
        self._given = given
        self.request, self.max_steps, self.is_default_limit = request, max_steps, is_default_limit
        self.solution: Solution | None = None
        self._moves: dict[Any, int] = {}
        self._models = request.models()

    @with_stack_room
    def __call__(self, batch: Batch) -> Record:
        remember, draws = False, _Draws.FLOATS_UNTIL_A_CHOICE
        while True:
            try:
                return self._play(batch, remember, draws)
            except NeedsMemory:
                remember = True
            except _ChoiceAfterDraw:
                draws = _Draws.EVENTS
            except InexactDraw:
                if draws is not _Draws.EVENTS:
                    raise
                draws = _Draws.FLOATS

    def _play(self, batch: Batch, remember: bool, draws: _Draws) -> Record:
        model = model_of(self.request.game, self.request.strategies, remembers=remember)
        model.fixed.live = self._models.live_names
        player = _Player(model, model.shown, self._move, self._mixed, Random(batch.seed).random, draws)
        player.given = self._given
        for _ in range(batch.games):
            player.play(self.max_steps)
            if self.is_default_limit and player.long_games > _MOST_LONG_GAMES:
                raise TooLarge(
                    f"Game after game of {self.request.game.name} runs past {self.max_steps:,} steps. "
                    "Say where to cut them off with max_steps= (--max-steps)."
                )
        return player.record

    def _move(self, position: Position, player: int, ways: tuple[int, ...]) -> int:
        """The index of the option that the solution plays, at a position and after some ways through its step."""
        key = position, player, ways
        if len(ways) > _LONGEST_REMEMBERED and self.solution is not None:
            return self._policy(*key)
        if (index := self._moves.get(key)) is None:
            if len(self._moves) > _REMEMBERED:
                self._moves.clear()
            index = self._moves[key] = self._policy(position, player, ways)
        return index

    def _mixed(self) -> MixedPolicy | None:
        """The solution's start, if its moves are drawn by lot or go by earlier steps."""
        return in_play(self._solved()).mixed_policy()

    def _solved(self) -> Solution:
        self.solution = self.solution or solve_from(self.request, [self.request.game.start])[0]
        facts_of(self.solution).game._alike.check_real("A simulation of the best play")
        return self.solution

    @cached_property
    def _policy(self) -> Policy:
        return in_play(self._solved()).player()


def result_for(finish: Finish, player: int) -> str:
    """How a game ended for a player."""
    verb, named, _ = finish
    return verb if named == player else {"win": "lose", "lose": "win"}.get(verb, verb)


def holds(event: Events, finish: Finish, totals: dict[Any, Number], places: list[tuple[Position, int]]) -> bool:
    result = result_for(finish, 0)
    paid: Number = PAYS.get(result, 0)

    def total(name: str) -> Number:
        scored = sum(amount for (tally, player, _), amount in totals.items() if (tally, player) == (name, 0))
        return scored + paid if name == "payoff" else scored

    return event.of_one_play(result, total, places)[0]


class _Player(Guide):
    """Draws the outcomes of a simulation, and makes the moves of the fixed strategies and of the solution."""

    def __init__(
        self,
        model: Model,
        fixed: ShownStrategies,
        best: Policy,
        mixed: Callable[[], MixedPolicy | None],
        random: Callable[[], float],
        draws: _Draws,
    ) -> None:
        self._uniform, self.takes_floats = draws, draws is not _Draws.EVENTS
        self._has_sampled, self._samples = False, 0  # in any step, and in this one
        self._foreseen: int | None = None
        self.model, self.fixed, self._game, self._players = model, fixed, model.game, model.game.players
        self.refusal: ZermeloError | None = None  # of the solver, for which the rules are not to blame where they stand
        self._events: list[Any] = []
        self.memory, self.mixed = self.fixed.blank, cache(mixed)
        self.view: MixedPolicy | None = None  # under mixed play, where the solution last decided
        self.unfollowed: list[int] = []  # the ways that play has gone since then, in steps that are over
        self.followed = 0  # of the ways of this step
        self.best, self.random, self.record = best, random, Record()
        self.long_games = self.draws = self.mover = 0
        self.position: Position = ()
        self.ways: list[int] = []  # which way each event of this step went
        self.decisions: list[tuple[int, int, Any]] = []
        self.given: Events | None = None  # only the games in which this holds are recorded
        self.thresholds: dict[int, tuple[Any, list[float]]] = {}

    def play(self, max_steps: int) -> None:
        """Play one game, and record it."""
        players, steps = self._players, [0] * self._players
        totals: dict[Any, Number] = defaultdict(int)
        self.position, self.mover = self._game.start, 0
        self.memory, self.view, self.unfollowed = self.fixed.blank, None, []
        finish, landmark, self.max_events = CUT, None, max(MAX_EVENTS, max_steps)
        places: list[tuple[Position, int]] = []
        for taken in range(max_steps + 1):
            if self.given is not None:
                places.append((self.position, self.mover))
            # Coming back with no chance on the way means going round for ever, which need not be waited for.
            here = self.draws, self.position, self.mover, self.memory
            if here == landmark:
                break
            if not taken & (taken - 1):
                landmark = here
            self.ways, self._events, self.decisions, self.followed = [], [], [], 0
            self._samples = 0
            ending, log, _ = self.model.follow(self.position, self)
            if self.refusal is not None:
                raise self.refusal
            if ending is None:  # a step that holds a loop is cut off within itself
                self.long_games += 1
                break
            verb, seat, following = ending
            if self.ways or self._samples or following is not None:
                if taken == max_steps:
                    self.long_games += 1
                    break
                steps[self.mover] += 1
            for name, amount in log:
                if name is not None:
                    totals[name, 0, self.mover] += amount
                    continue
                for offset, payoff in enumerate(amount):
                    totals["payoff", (offset + self.mover) % players, self.mover] += payoff
            if following is None:
                finish = verb, (seat + self.mover) % players, self.mover
                break
            self.unfollowed += self.ways[self.followed :] if self.ways else [0]
            if self.memory:
                self.memory = self.fixed.after_step(self._place, self._events, self.decisions)
            self.position, self.mover = following, (seat + self.mover) % players
        totals.update({("steps", 0, mover): count for mover, count in enumerate(steps)})
        if self.given is None or holds(self.given, finish, totals, places):
            self._note_game(finish, totals)
        else:
            self.record.left_out[finish] += 1

    def _note_game(self, finish: Finish, totals: dict[Any, Number]) -> None:
        record = self.record
        whole: dict[Any, Number] = defaultdict(int)
        record.endings[finish] += 1
        record.has_chance |= self.draws > 0
        for (name, player, mover), amount in totals.items():
            whole[name, player, None] += amount
            if self._players > 1:
                record.totals[(name, player, mover), finish, amount] += 1
        for total, amount in whole.items():
            record.totals[total, finish, amount] += 1

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        way, self._foreseen = self._foreseen, None
        if way is None:
            way = self._decide(options, seat, seeing) if chances is None else self._draw(chances)
        if way is None or len(self.ways) >= self.max_events:
            return None
        self.ways.append(way)
        self._events.append(options[way])
        return way

    def samples(self) -> float:
        if self._samples >= self.max_events:
            raise LeaveRules
        self._has_sampled, self._samples, self.draws = True, self._samples + 1, self.draws + 1
        return self.random()

    def foresees(self, way: int) -> None:
        self._foreseen = way

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> int | None:
        if self._has_sampled and self._uniform is _Draws.FLOATS_UNTIL_A_CHOICE:
            raise _ChoiceAfterDraw
        check_shown(self._game, self.decisions, seeing)
        player, way = (self.mover + seat) % self._players, 0
        if player in self.fixed.players:
            ways, chances, *_ = self.fixed.ask(self._place, self._events, self.decisions, (options, seat, seeing))
            way = ways[self._draw(chances)]
        elif len(options) > 1:
            self.record.deciders.add(player)
            try:
                way = self._played()
            except ZermeloError as refusal:
                self.refusal = refusal
                return None
        self.decisions.append((len(self.ways), seat, seeing))
        return way

    @property
    def _place(self) -> tuple[Position, int, Any]:
        return self.position, self.mover, self.memory

    def _played(self) -> int:
        if (view := self.view or self.mixed()) is None:
            return self.best(self.position, self.mover, tuple(self.ways))
        for way in self.unfollowed + self.ways[self.followed :]:
            view = view.follow(way)
        self.view, self.unfollowed, self.followed = view, [], len(self.ways)
        shares = view.shares()
        self.draws += bool(self._game.hidden)  # a position may come back while the chooser learns
        return list(shares)[self._draw(tuple(shares.values()))]

    def _draw(self, chances: tuple[Number, ...]) -> int:
        if len(chances) == 1:
            return 0
        # Lotteries are cached, so most are known by identity. Holding one keeps its id from being reused.
        known = self.thresholds.get(id(chances))
        if known is None:
            if len(self.thresholds) > _REMEMBERED:
                self.thresholds.clear()
            known = self.thresholds[id(chances)] = chances, [float(total) for total in accumulate(chances[:-1])]
        self.draws += 1
        return bisect(known[1], self.random())
