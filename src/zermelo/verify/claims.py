"""What a solution tells the checker, and what the checker answers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flint import fmpq

from zermelo.errors import ZermeloError
from zermelo.rules.game import Game, Position
from zermelo.rules.strategies import Strategy
from zermelo.rules.variables import LiveNames


class Figure(NamedTuple):
    """A number that a user is told, and a range that is offered as its proof. An exact one is its own range."""

    reported: Any
    low: Any
    high: Any


@dataclass(frozen=True, slots=True)
class Within:
    """A point inside a step, with one way to come to it. Two ways are equal if the solution gives them one `name`."""

    name: Hashable
    position: Position = field(compare=False)  # where the step starts
    path: tuple[int, ...] = field(compare=False)  # the index of each event on the way, among its options
    early: int = field(default=0, compare=False)  # how many entries are logged between the point and its first event


Place = Position | Within


def position_of(place: Place) -> Position:
    """The position at which a place's step starts."""
    return place.position if isinstance(place, Within) else place


def rational(number: Any) -> Any:
    """A number as an exact fraction; infinity and NaN stay floats."""
    try:
        return number if type(number) is fmpq else fmpq(*number.as_integer_ratio())
    except (OverflowError, ValueError):
        return number


def how_closely(error_bound: float) -> str:
    """The words "exactly", or such as "to within 1e-9"."""
    return f"to within {error_bound:g}".replace("e-0", "e-") if error_bound else "exactly"


class Stop(NamedTuple):
    """An ending that stands in for all play from a place on: its verb, the player that it names, and what it scores."""

    verb: str
    player: int
    log: tuple[tuple[None, tuple[Any, ...]], ...] = ()


@dataclass(frozen=True)
class Claims:
    """What a solution says, none of which is trusted. Each function first takes a place and the player on turn."""

    game: Game
    start: Position
    player: int  # who is on turn at the start
    positions: int  # how many the solution reached
    # The index of the option that is played, given the indices of the events since the place.
    move: Callable[[Place, int, tuple[int, ...]], int]
    # For a seat, under that play, one of `totals`: "payoff", a result, "endless" or a tally.
    figure: Callable[[Place, int, int, str], Figure]
    totals: Sequence[str]
    # For a seat, the objective's value, with a range that holds the best that seat could do against the others' play.
    value: Callable[[Place, int, int], Figure]
    objective: str = "payoff"
    minimize: bool = False
    plays_for_it: int | None = None  # who plays for the objective, unless each player is after their own payoff
    strategies: Mapping[int, Strategy] | None = None
    error_bound: float = 0.0
    # Where the solution merges ways through a step: its name for the point that these events lead to, if they do.
    point: Callable[[Place, int, tuple[int, ...]], Hashable | None] | None = None
    early: Callable[[Place, int, tuple[int, ...]], int] = lambda *_: 0  # for such a point, its `Within.early`
    live: LiveNames | None = None  # the variables that fixed strategies are shown
    # Where only a part of the game was explored: the ending at a place outside that part, and None inside it.
    beyond: Callable[[Place, int], Stop | None] | None = None

    def describe(self, place: Place) -> str:
        """The position of a place, for a message."""
        return self.game.describe(position_of(place))


class Refuted(ZermeloError):
    """A solution does not fit its rules."""


@dataclass(frozen=True, repr=False)
class Verified:
    """A check that passed. It prints as a sentence that says what was checked."""

    _sentence: str
    _positions: int  # how many positions were checked
    _sampled: bool = False  # whether only a sample of the positions was checked
    _caveat: str = ""  # a sentence on what could not be checked

    def __repr__(self) -> str:
        return f"{self._sentence} {self._caveat}".strip()
