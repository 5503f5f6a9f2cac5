"""Follow every history of a game with secrets, and work out from the rules alone what each player knows in it.

A solution says where its play starts afresh. That is believed only if every player who decides can tell that it does,
and all that they know, even pooled, leaves the same odds on the real position. Each such start is then played once.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from flint import fmpq

from zermelo.errors import TooLarge
from zermelo.rules.at_once import AllBefore, is_midway
from zermelo.rules.game import Game, Position, brief
from zermelo.rules.secrets import Memory, ShownStrategies
from zermelo.rules.strategies import Strategy
from zermelo.rules.turn import EVERYTHING, Ending, Log
from zermelo.verify.claims import Refuted, rational
from zermelo.verify.rerun import Branching, Offer, Rerun

MOST_HISTORIES = 8_000_000
_ONE, _ZERO = fmpq(1), fmpq(0)

State = tuple[Position, int, Memory]  # with the player on turn, and what fixed strategies remember


class Cursor(Protocol):
    """A solution at one real point in play."""

    def follow(self, index: int) -> Cursor:
        """The cursor after the option numbered `index`; or, with 0, after a step that has no events."""

    def shares(self) -> Mapping[int, Any]:
        """The chance of each option that a free player plays, by its index."""

    def afresh(self) -> Hashable | None:
        """At the start of a step from which play forgets the past, a name for how it goes on."""


@dataclass(frozen=True)
class MixedClaims:
    """What a solution with secrets says. Only `settle` is trusted."""

    game: Game
    start: Position
    player: int  # who is on turn at the start
    cursor: Cursor
    deciders: Sequence[int]
    totals: Mapping[tuple[str, int], Any]  # by "payoff", a result, "endless" or a tally, and whose it is
    # The objective's name, who plays for it and whether they minimise; or None if all are after their own payoffs.
    objective: tuple[str, int, bool] | None
    value: Any
    strategies: Mapping[int, Strategy] | None
    remember: bool  # whether fixed strategies go by earlier steps
    has_results: bool
    error_bound: float
    # The value of a game without secrets, minimised if the flag is set, once `check` has passed its solution.
    settle: Callable[[Game, bool], Any]


class End(NamedTuple):
    """How one way through a step ends."""

    verb: str
    seat: int
    log: Log
    is_step: bool  # whether the way adds 1 to the tally "steps"
    mover: int  # the player in seat 0
    state: State | None  # where play goes on, if it does
    had_events: bool


class _Split(NamedTuple):
    """An event of a step, with what follows each of its options."""

    player: int
    options: tuple[Any, ...]
    chances: dict[int, fmpq] | None  # by index; None for a free player
    shown: Any  # the indices of the step's events that a chooser sees, or else their `seeing`
    branches: dict[int, _Split | End]


class History(NamedTuple):
    """One real history since play started afresh. The tuples have an entry for each player."""

    point: Any
    cursor: Cursor
    chance: fmpq
    reach: tuple[fmpq, ...]  # the product of the player's own chances
    known: tuple[int, ...]  # a number for all that the player knows
    last: tuple[Any, ...]  # their last decision and its option
    ends: tuple[End, ...]  # how each of the history's steps has ended


@dataclass
class Stretch:
    """Play from one fresh start. Its `leaves` end the game, or lead to the stretch with that number."""

    leaves: list[tuple[History, int | None]] = field(default_factory=list)
    # By a player and the number of all that they know: their last move before the decision, and its count of options.
    decisions: dict[tuple[int, int], tuple[Any, int]] = field(default_factory=dict)


class Histories:
    """Splits play into stretches, each from one fresh start. Ask for them in turn, from number 0."""

    def __init__(self, claims: MixedClaims) -> None:
        self.claims, self.game, self._rerun = claims, claims.game, Rerun(claims.game)
        self._fixed = ShownStrategies(claims.game, claims.strategies, claims.remember)
        self.steps: dict[State, Any] = {}
        self.histories = 0
        self._shown = [index for index, name in enumerate(self.game.fields) if name not in (self.game.hidden or ())]
        self._numbers: dict[Any, int] = {}
        self._alike: dict[State, State] = {}
        self._by_step: dict[str, State] = {}
        start = claims.start, claims.player, self._fixed.blank
        self.starts: list[Any] = [{start: (_ONE, claims.cursor)}]
        self._numbers[claims.cursor.afresh(), frozenset({(start, _ONE)})] = 0

    def stretch(self, number: int) -> Stretch:
        """Play from a fresh start, which may add to `starts`."""
        players, stretch = self.game.players, Stretch()
        knowledge: dict[Any, int] = {}
        mixes: dict[tuple[int, int], Any] = {}
        pending = [
            History(self._step(state), cursor, chance, (_ONE,) * players, (-1,) * players, (None,) * players, ())
            for state, (chance, cursor) in self.starts[number].items()
        ]
        self.starts[number], afresh, going_on = None, [], set()
        for here in pending:  # grows as it goes
            point = here.point
            if isinstance(point, _Split):
                pending += self._branches(here, stretch, knowledge, mixes)
                continue
            here = here._replace(ends=(*here.ends, point))
            if point.state is None:
                stretch.leaves.append((here, None))
                continue
            public = tuple([point.state[0][index] for index in self._shown]), point.state[1]
            known = tuple([knowledge.setdefault((each, "step", public), len(knowledge)) for each in here.known])
            cursor = here.cursor if point.had_events else here.cursor.follow(0)
            here = here._replace(cursor=cursor, known=known)
            if cursor.afresh() is None:
                going_on |= {(player, known[player]) for player in self.claims.deciders}
                pending.append(here._replace(point=self._step(point.state)))
            else:
                afresh.append(here)
            if self.histories + len(pending) > MOST_HISTORIES:
                raise TooLarge(f"The check would follow more than {MOST_HISTORIES:,} histories. Try smaller settings.")
        self.histories += len(pending)
        self._start_afresh(afresh, going_on, stretch)
        return stretch

    def _step(self, state: State) -> Any:
        step = self.steps.get(state) or self._tree(state)
        self.steps[state] = step if self.game.hidden else None  # without hidden fields each is needed once
        return step

    def _tree(self, state: State) -> _Split | End:
        rerun, fixed, mover, players = self._rerun, self._fixed, state[1], self.game.players

        def end(ending: Ending) -> End:
            verb, seat, position = ending
            memory = fixed.after_step(state, rerun.events, rerun.decisions)
            following = None if position is None else (position, (mover + seat) % players, memory)
            is_step = bool(rerun.events or following) and not is_midway(position)
            return End(verb, seat, rerun.log, is_step, mover, following, bool(rerun.events))

        def branch(offer: Offer) -> Branching[_Split | End]:
            options, weights, seat, seeing = offer.options, offer.chances, offer.seat, offer.seeing
            player, shown = seat, None
            indices: Sequence[int] = range(len(options))
            if weights is None:
                player = (mover + seat) % players
                unseen = 0 if seeing is EVERYTHING else seeing.unseen if type(seeing) is AllBefore else None
                shown = (None, seeing) if unseen is None else (tuple(rerun.taken[: len(rerun.taken) - unseen]), None)
                if player in fixed.players:
                    indices, weights, *_ = fixed.ask(state, rerun.events, rerun.decisions, (options, seat, seeing))
            chances = None if weights is None else dict(zip(indices, map(rational, weights), strict=True))
            return Branching(
                indices, lambda nodes: _Split(player, options, chances, shown, dict(zip(indices, nodes, strict=True)))
            )

        return rerun.tree(state[0], branch, end)

    def _first_alike(self, state: State) -> State:
        """A state with the very same step, from which play is the same."""
        if self.game.hidden and state not in self._alike:
            first = self._by_step.setdefault(repr(step := self._step(state)), state)
            self._alike[state] = first if self._step(first) == step else state
        return self._alike.get(state, state)

    def _branches(self, here: History, stretch: Stretch, knowledge: dict[Any, int], mixes: Any) -> list[History]:
        player, options, chances, shown, branches = here.point
        follow = here.cursor.follow
        if chances is not None:
            return [
                here._replace(point=branch, cursor=follow(index), chance=here.chance * chances[index])
                for index, branch in branches.items()
            ]
        if player not in self.claims.deciders and any(option != options[0] for option in options):
            raise Refuted(f"Player {player} has a choice among {brief(options)}, which the solution leaves out.")
        situation = player, knowledge.setdefault((here.known[player], "shown", shown), len(knowledge))
        shares = {index: rational(share) for index, share in here.cursor.shares().items()}
        if not (shares.keys() <= branches.keys() and min(shares.values()) >= 0 and sum(shares.values()) == 1):
            raise Refuted(f"Player {player}'s chances for {brief(options)} are not those of a strategy.")
        if mixes.setdefault(situation, shares) != shares:
            raise Refuted(f"Player {player}'s play among {brief(options)} depends on a secret that they cannot know.")
        if stretch.decisions.setdefault(situation, (here.last[player], len(options)))[1] != len(options):
            raise Refuted(f"Player {player}'s options, {brief(options)}, give a secret away.")

        def own(entries: tuple[Any, ...], entry: Any) -> tuple[Any, ...]:
            return (*entries[:player], entry, *entries[player + 1 :])

        return [
            here._replace(
                point=branch,
                cursor=follow(index),
                reach=own(here.reach, here.reach[player] * shares.get(index, _ZERO)),
                known=own(here.known, knowledge.setdefault((situation, index), len(knowledge))),
                last=own(here.last, (situation, index)),
            )
            for index, branch in branches.items()
        ]

    def _start_afresh(self, histories: list[History], going_on: set[tuple[int, int]], stretch: Stretch) -> None:
        deciders = self.claims.deciders
        pooled: dict[Any, list[History]] = {}
        for index, here in enumerate(histories):
            pooled.setdefault(tuple([here.known[player] for player in deciders]) or index, []).append(here)
        told: dict[tuple[int, int], int | None] = dict.fromkeys(going_on)
        for group in pooled.values():
            total, names = sum(here.chance for here in group), {here.cursor.afresh() for here in group}
            belief: dict[Any, tuple[fmpq, Cursor]] = {}
            for here in group:
                state = self._first_alike(here.point.state)
                belief[state] = belief.get(state, (_ZERO,))[0] + here.chance / total, here.cursor
            key = names.pop(), frozenset((state, chance) for state, (chance, _) in belief.items())
            number = self._numbers.setdefault(key, len(self.starts))
            self.starts += [belief] * (number == len(self.starts))
            if names or any(told.setdefault((each, group[0].known[each]), number) != number for each in deciders):
                place = self.game.describe(group[0].point.state[0])
                raise Refuted(f"At {place}, how play goes on depends on a secret that a player cannot know.")
            stretch.leaves += [(here, number) for here in group]
