"""Play the plain rules every way, from every position that play can reach."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.rules.game import Position
from zermelo.rules.running import representative, run_step
from zermelo.rules.turn import EVERYTHING, Ending, Log
from zermelo.verify.claims import Claims, Refuted, Within
from zermelo.verify.merges import NOBODY, Scripted, check_merges

# Symmetry can make an endless set of positions finite, so only so many images of each are followed further.
_IMAGES_FOLLOWED = 16
SURELY = fmpq(1)
_new = tuple.__new__  # skips the constructor, which is written in Python


class Way(NamedTuple):
    """The end of one way through a step."""

    state: int | None  # where play goes on
    verb: str
    seat: int  # that the verb names
    log: Log
    is_step: bool


class Fork:
    """A chance event, a fixed strategy's draw, or a free decision with the option that the solution plays."""

    __slots__ = ("branches", "chances", "played", "seat", "seeing")

    def __init__(self, chances: list[fmpq] | None, seat: int, seeing: Any, played: int) -> None:
        self.chances, self.seat, self.seeing, self.played = chances, seat, seeing, played
        self.branches: list[Fork | Way] = []


def rational(number: Any) -> Any:
    """A number as an exact fraction; infinity and NaN stay floats."""
    try:
        return number if type(number) is fmpq else fmpq(*number.as_integer_ratio())
    except (OverflowError, ValueError):
        return number


class _AtPoint(BaseException):
    """Leaves the rules where the solution says that ways are merged. Its argument is the way there."""


class Player(Scripted):
    """Follows a script of branches, takes the first branch past its end, and notes every fork on the way."""

    def __init__(self, claims: Claims) -> None:
        super().__init__(claims)
        self.has_secrets = False
        self.forks: list[tuple[Fork, Iterator[int]]] = []  # on the way, each with the events still to be tried there
        self.taken: list[int] = []
        self._fractions: dict[int, tuple[Any, list[fmpq]]] = {}  # by the id of some chances, which are kept with them

    def step(
        self, position: Position, player: int, number_of: Callable[[Position, int], int], known: dict[Ending, Way]
    ) -> Fork | Way:
        """The tree of a step, as far as any merged points. A fork is left once it has all its branches.

        Many ways end alike and count nothing. Those are shared through `known`, which is this player's.
        """
        self.begin(position, player)
        self.forks, self.taken = [], list(self.script)
        forks, taken = self.forks, self.taken
        begins, start = not isinstance(position, Within), self.position
        while True:
            try:
                ending, is_plain = run_step(self, start), begins and forks and not self._log
            except _AtPoint as stop:
                ending, is_plain = Ending("again", 0, stop.args[0]), False
            done: Any = known.get(ending) if is_plain else None
            if done is None:
                verb, seat, following = ending
                state = None if following is None else number_of(following, player + seat)
                log = self._log if begins else self.log()
                done = _new(Way, (state, verb, seat, log, begins and (state is not None or bool(forks))))
                if is_plain:
                    known[ending] = done
            while forks:
                fork, indices = forks[-1]
                fork.branches.append(done)
                if (index := next(indices, None)) is not None:
                    taken[-1] = index
                    break
                done = forks.pop()[0]
                taken.pop()
            else:
                return done

    def _happen(self, options: tuple[Any, ...], chances: Any, seat: int = NOBODY, seeing: Any = EVERYTHING) -> Any:
        events = self._events
        if (depth := len(events)) == len(self.taken):
            if depth == len(self.script) and isinstance(self.place, Within):
                self._behind = len(self._log)
            self.forks.append(made := self._fork(options, chances, seat, seeing))
            self.taken.append(next(made[1]))
        events.append(option := options[self.taken[depth]])
        return option

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        events = self._events
        if len(events) == len(self.taken):
            return self._happen(options, None, seat, seeing)
        events.append(option := options[self.taken[len(events)]])  # as most are, which spares a call
        return option

    def _fork(self, options: tuple[Any, ...], chances: Any, seat: int, seeing: Any) -> tuple[Fork, Iterator[int]]:
        claims = self.claims
        if claims.point:
            self._stop_at_point(claims.point)
        if chances is not None:
            if (known := self._fractions.get(id(chances))) is None:
                known = self._fractions[id(chances)] = chances, [*map(rational, chances)]
            return Fork(known[1], NOBODY, EVERYTHING, 0), iter(range(len(options)))
        self.has_secrets |= seeing is not EVERYTHING
        if claims.strategies:
            earlier = enumerate(self.forks, len(self.script))
            self._decisions = [(depth, fork.seat, fork.seeing) for depth, (fork, _) in earlier if fork.seat != NOBODY]
            if lottery := self.fixed_play(options, seat, seeing):
                return Fork([*map(rational, lottery.chances)], seat, seeing, 0), iter(lottery.outcomes)
        played, indices = claims.move(self.place, self.player, self._path()), range(len(options))
        if played not in indices:
            raise Refuted(f"At {self._game.describe(self.position)}, the move played is not an option.")
        return Fork(None, seat, seeing, played), iter(indices)

    def _path(self) -> tuple[int, ...]:
        return tuple(self.taken[len(self.script) :])

    def _stop_at_point(self, point: Callable[..., Any]) -> None:
        path = self._path()
        if (path or not isinstance(self.place, Within)) and (name := point(self.place, self.player, path)) is not None:
            raise _AtPoint(Within.of(self.position, self.script + path, name))


class Replay:
    """Every state with its step. A state is a position and, where players do not all play alike, who is on turn.

    Where the solution merges ways through a step, each point is a state too, with the first way that was found to it.
    """

    def __init__(self, claims: Claims, report: Callable[[str], None]) -> None:
        self.game, self.players = claims.game, claims.game.players
        self._tells_players_apart = bool(claims.strategies) or claims.plays_for_it is not None
        self.uses_symmetry = self.game.canonical is not None and not claims.strategies and not claims.point
        self._most_images = _IMAGES_FOLLOWED * claims.positions + 1_000
        self.skipped_images = False
        self.states: list[tuple[Position, int]] = []
        self.steps: list[Fork | Way] = []
        self._numbers: dict[tuple[Position, int], int] = {}
        self._merges: list[tuple[Within, Within, int]] = []
        self._number(claims.start, claims.player)
        player, known = Player(claims), [dict[Ending, Way]() for _ in range(self.players)]
        for position, on_turn in self.states:
            self.steps.append(player.step(position, on_turn, self._number, known[on_turn]))
            if not len(self.steps) % 1_000:
                report(f"Checking: {len(self.steps):,} positions replayed")
        self.has_secrets = player.has_secrets
        self.positions = sum(not isinstance(position, Within) for position, _ in self.states)
        self.merges, self.trials = len(self._merges), check_merges(claims, self._merges, report)

    @cached_property
    def played(self) -> list[list[tuple[fmpq, Way]]]:
        """For each state, the ways through its step under the solution's play, with their chances."""
        return [list(as_played(step)) for step in self.steps]

    @cached_property
    def sources(self) -> list[list[int]]:
        """For each state, those from which some way leads to it."""
        sources: list[list[int]] = [[] for _ in self.states]
        for source, step in enumerate(self.steps):
            for state in {point.state for point in points(step) if isinstance(point, Way)}:
                if state is not None:
                    sources[state].append(source)
        return sources

    @cached_property
    def stuck(self) -> set[int]:
        """The states from which the solution's play never ends."""
        pending = [state for state, ways in enumerate(self.played) if any(way.state is None for _, way in ways)]
        stuck = set(range(len(self.states))).difference(pending)
        for state in pending:
            for source in self.sources[state]:
                if source in stuck and any(way.state == state for _, way in self.played[source]):
                    stuck.remove(source)
                    pending.append(source)
        return stuck

    def _number(self, position: Position, player: int) -> int:
        player = player % self.players if self._tells_players_apart else 0
        if type(position) is tuple and (number := self._numbers.get((position, player))) is not None:
            return number
        if self.uses_symmetry and len(self.states) > self._most_images and (position, player) not in self._numbers:
            self.skipped_images = True
            position = representative(self.game, position)
        number = self._numbers.setdefault(state := (position, player), len(self.states))
        if number == len(self.states):
            self.states.append(state)
        elif isinstance(position, Within):
            self._merges.append((self.states[number][0], position, player))  # type: ignore[arg-type]
        return number


def points(start: Fork | Way) -> Iterator[Fork | Way]:
    """Every fork and way of a step."""
    pending = [start]
    while pending:
        yield (point := pending.pop())
        if isinstance(point, Fork):
            pending += point.branches


def as_played(start: Fork | Way) -> Iterator[tuple[fmpq, Way]]:
    """The ways that the solution's play takes from a point of a step, with their chances."""
    pending = [(SURELY, start)]
    while pending:
        chance, point = pending.pop()
        if isinstance(point, Way):
            yield chance, point
        elif point.chances is None:
            pending.append((chance, point.branches[point.played]))
        else:
            shares = point.chances if chance is SURELY else [chance * share for share in point.chances]
            pending += zip(shares, point.branches, strict=True)
