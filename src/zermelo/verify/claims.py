"""What a solution tells the checker, and what the checker answers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from zermelo.errors import ZermeloError
from zermelo.rules.game import Game, Position
from zermelo.rules.strategies import Strategy
from zermelo.rules.variables import LiveNames


class Figure(NamedTuple):
    """A number that a user is told, and a range that is offered as its proof. An exact one is its own range."""

    reported: Any
    low: Any
    high: Any


class Within(tuple[Any, ...]):
    """A position, and one way from it to a point of its step. All that the solution gives one `name` are equal."""

    name: Hashable
    path: tuple[int, ...]  # the indices of the events

    @staticmethod
    def of(position: Position, path: tuple[int, ...], name: Hashable) -> "Within":
        """One way to a point."""
        within = Within(position)
        within.name, within.path = name, path
        return within

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Within) and self.name == other.name

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True)
class Claims:
    """None of this is trusted. Each function takes a position and the player on turn there first."""

    game: Game
    start: Position
    player: int  # who is on turn at the start
    positions: int  # how many the solution reached
    # The index of the option that is played, given the indices of the step's events so far.
    move: Callable[[Position, int, tuple[int, ...]], int]
    # For a seat, under that play, one of `totals`: "payoff", a result, "endless" or a tally.
    figure: Callable[[Position, int, int, str], Figure]
    totals: Sequence[str]
    # For a seat, the objective's value, with a range that holds the best that seat could do against the others' play.
    value: Callable[[Position, int, int], Figure]
    objective: str = "payoff"
    minimize: bool = False
    plays_for_it: int | None = None  # the one player who does, unless each is after their own payoff
    strategies: Mapping[int, Strategy] | None = None
    error_bound: float = 0.0
    # Where the solution merges ways through a step: its name for the point that these events lead to, if they do.
    # Every function here then takes a `Within` as a position too, and counts events from there.
    point: Callable[[Position, int, tuple[int, ...]], Hashable | None] | None = None
    live: LiveNames | None = None  # the variables that fixed strategies are shown


class Refuted(ZermeloError):
    """A solution does not fit its rules."""


@dataclass(frozen=True, repr=False)
class Verified:
    """A check that passed. It prints as a sentence that says what was checked."""

    _sentence: str
    _positions: int  # how many were checked
    _sampled: bool = False  # whether those were only some of the positions

    def __repr__(self) -> str:
        return self._sentence
