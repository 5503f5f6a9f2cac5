"""Play the plain rules every way, from every position that play can reach."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.rules.game import Position
from zermelo.rules.running import representative, run_step
from zermelo.rules.strategies import FixedStrategies, events_seen
from zermelo.rules.turn import EVERYTHING, Log, Turn
from zermelo.verify.claims import Claims, Refuted

# Symmetry can make an endless set of positions finite, so only so many images of each are followed further.
_IMAGES_FOLLOWED = 16
_NOBODY = -1
SURELY = fmpq(1)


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


class _Player(Turn):
    """Follows a script of branches, takes the first branch past its end, and notes every fork on the way."""

    def __init__(self, claims: Claims) -> None:
        super().__init__(claims.game)
        self.claims, self.fixed = claims, FixedStrategies(claims.game, claims.strategies)

    def step(self, position: Position, player: int, number_of: Callable[[Position, int], int]) -> Fork | Way:
        """The tree of a step. A fork is left once it has all its branches."""
        self.position, self.player = position, player
        self.forks: list[tuple[Fork, Any]] = []  # each with the indices of the events that can happen there
        while True:
            verb, seat, following = run_step(self, position)
            state = None if following is None else number_of(following, player + seat)
            done: Fork | Way = Way(state, verb, seat, self._log, bool(self.forks) or state is not None)
            while self.forks:
                fork, indices = self.forks[-1]
                fork.branches.append(done)
                if len(fork.branches) < len(indices):
                    break
                done = self.forks.pop()[0]
            else:
                return done

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Any, ...]) -> Any:
        if len(self._events) == len(self.forks):
            self.forks.append((Fork([*map(rational, chances)], _NOBODY, EVERYTHING, 0), range(len(outcomes))))
        return self._take(outcomes)

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        if len(self._events) == len(self.forks):
            chooser = (self.player + seat) % self._players
            if chooser in self.fixed.by_player:
                earlier = [(at, fork.seat, fork.seeing) for at, (fork, _) in enumerate(self.forks)]
                seen = events_seen(self._events, earlier, seat, seeing)
                indices, chances, *_ = self.fixed.ask(chooser, self.position, options, seen, seeing)
                self.forks.append((Fork([*map(rational, chances)], seat, seeing, 0), indices))
            else:
                path = tuple(indices[len(fork.branches)] for fork, indices in self.forks)
                played = self.claims.move(self.position, self.player, path)
                if played not in range(len(options)):
                    raise Refuted(f"At {self._game.describe(self.position)}, the move played is not an option.")
                self.forks.append((Fork(None, seat, seeing, played), range(len(options))))
        return self._take(options)

    def _take(self, options: tuple[Any, ...]) -> Any:
        fork, indices = self.forks[len(self._events)]
        self._events.append(options[indices[len(fork.branches)]])
        return self._events[-1]


class Replay:
    """Every state with its step. A state is a position and, where players do not all play alike, who is on turn."""

    def __init__(self, claims: Claims, report: Callable[[str], None]) -> None:
        self.game, self.players = claims.game, claims.game.players
        self._tells_players_apart = bool(claims.strategies) or claims.plays_for_it is not None
        self.uses_symmetry = self.game.canonical is not None and not claims.strategies
        self._most_images = _IMAGES_FOLLOWED * claims.positions + 1_000
        self.skipped_images = False
        self.states: list[tuple[Position, int]] = []
        self.steps: list[Fork | Way] = []
        self._numbers: dict[tuple[Position, int], int] = {}
        self._number(claims.start, claims.player)
        player = _Player(claims)
        for state in self.states:
            self.steps.append(player.step(*state, self._number))
            if not len(self.steps) % 1_000:
                report(f"Checking: {len(self.steps):,} positions replayed")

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
        if self.uses_symmetry and len(self.states) > self._most_images and (position, player) not in self._numbers:
            self.skipped_images = True
            position = representative(self.game, position)
        number = self._numbers.setdefault((position, player), len(self.states))
        if number == len(self.states):
            self.states.append((position, player))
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
