"""Run the rules along one way through a step. A `Guide` says which way each event goes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from zermelo.algebra.numbers import Number
from zermelo.rules.game import Game
from zermelo.rules.turn import CHANCE, EVERYTHING, Ending, Log, Turn, added_up, uniform_draws

_LONGEST_LOG = 200  # entries, past which they are added up, since a step that is a whole game may count without end


class LeaveRules(BaseException):
    """Ends a run of the rules at once, past any `except Exception` of theirs."""


class Offer(NamedTuple):
    """What the rules put forward at an event."""

    options: tuple[Any, ...]
    chances: tuple[Number, ...] | None  # None at a decision
    seat: int  # who decides, or CHANCE
    seeing: Any


class Run(NamedTuple):
    """What happened along one way. `ending` is None if the guide stopped the run."""

    ending: Ending | None
    log: Log
    events: list[Any]


class Guide:
    """Steers a run. Its methods are called from inside the rules, so they may look at the rules' frames."""

    takes_floats = False  # whether the rules are handed what `samples` gives, so that comparing it is no event

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        """The index of the option that an event takes, or None to stop the run there."""
        return None

    def hears_roll(self, sides: int, dice: int) -> bool:
        """Told of a `t.roll` before its chances are worked out. Returning False stops the run."""
        return True

    def samples(self) -> float | None:
        """The value of a new uniform draw, between 0 and 1; or None to let `pick` settle each comparison of it."""
        return None

    def foresees(self, way: int) -> None:
        """Told what to `pick` next, as follows from the values that `samples` gave."""

    def hears(self, said: Any) -> None:
        """Told what the rules pass to `t.say`."""

    def ends(self, ending: Ending, final: Any) -> None:
        """Told that the rules have made an ending, with its `final=`."""


class Ways(Guide):
    """A guide that takes the options with the given indices, modulo their number, and stops when those run out."""

    def __init__(self, indices: Iterable[int] = ()) -> None:
        self._indices = iter(indices)
        self.taken: list[Offer] = []
        self.stopped_at: Offer | None = None

    def pick(self, options: tuple[Any, ...], chances: tuple[Number, ...] | None, seat: int, seeing: Any) -> int | None:
        offer = Offer(options, chances, seat, seeing)
        if (index := next(self._indices, None)) is None:
            self.stopped_at = offer
            return None
        self.taken.append(offer)
        return index % len(options)


class Follower(Turn):
    """The `t` of a guided run. The first events have the values that are `given`, and the guide picks the rest."""

    def __init__(self, game: Game, guide: Guide, given: Sequence[Any] = ()) -> None:
        super().__init__(game)
        self._guide, self._given = guide, given

    def roll(self, sides: int = 6, *, dice: int = 1) -> int:
        if not self._guide.hears_roll(sides, dice):
            raise LeaveRules
        return super().roll(sides, dice=dice)

    def uniform(self, low: Any = 0, high: Any = 1) -> Any:
        sample = self._guide.samples()
        if sample is not None and self._guide.takes_floats:
            return low + (high - low) * sample
        return uniform_draws().new_draw(self, low, high, sample)

    def _foresee(self, way: int) -> None:
        self._guide.foresees(way)

    def say(self, text: Any) -> None:
        self._guide.hears(text)

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        return self._decide(outcomes, CHANCE, EVERYTHING, chances)

    def _decide(
        self, options: tuple[Any, ...], seat: int, seeing: Any, chances: tuple[Number, ...] | None = None
    ) -> Any:
        events = self._events
        if len(events) < len(self._given):
            events.append(self._given[len(events)])
        elif (index := self._guide.pick(options, chances, seat, seeing)) is None:
            raise LeaveRules
        else:
            events.append(options[index])
        if len(self._log) > _LONGEST_LOG:
            self._log = added_up(self._log)
        return events[-1]

    def _finish(self, ending: Ending, final: Any = None) -> Ending:
        self._guide.ends(ending, final)
        return super()._finish(ending)
