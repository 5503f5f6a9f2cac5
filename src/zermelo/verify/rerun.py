"""Run the rules as they were written, again and again, down the branches of one step. Every check replays them here.

Rules cannot be paused and copied. So each way through a step is a run from the step's start, which repeats the events
that it shares with the way before it.
"""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from zermelo.algebra.numbers import Number
from zermelo.rules.game import Game
from zermelo.rules.running import run_step
from zermelo.rules.turn import EVERYTHING, Ending, Log, Turn
from zermelo.verify.claims import Place, Within, position_of

NOBODY = -1  # the seat of a chance event

Node = TypeVar("Node")


class Offer(NamedTuple):
    """An event that the rules wait for: a draw if it has `chances`, and otherwise a decision."""

    options: tuple[Any, ...]
    chances: tuple[Number, ...] | None = None
    seat: int = NOBODY
    seeing: Any = EVERYTHING
    is_at_once: bool = False  # whether it is one seat's part of `t.simultaneous`


class Branching(NamedTuple, Generic[Node]):
    """What a check does with an offer."""

    indices: Sequence[int]  # of the options to try; with none, the rules are left at the offer
    join: Callable[[list[Node]], Node]  # makes the offer's node from a node for each of those options


class _Leave(BaseException):
    """Leaves the rules at once, past any `except Exception` of theirs."""


class Rerun(Turn):
    """Builds the tree of a step. Its public attributes describe the run that is under way, or else the last one."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.taken: list[int] = []  # the index of each event among its options
        self.decisions: list[tuple[int, int, Any]] = []  # each one's index among the events, its seat and its `seeing`

    def tree(self, place: Place, branch: Callable[[Offer], Branching[Node]], end: Callable[[Ending], Node]) -> Node:
        """Call `branch` once for each offer from `place` on, and `end` once for each way that comes to an ending."""
        position, self._branch = position_of(place), branch
        self.taken = list(place.path) if isinstance(place, Within) else []
        self._logged_before = None if isinstance(place, Within) else 0
        self._early = place.early if isinstance(place, Within) else 0
        # The offers on the present way, each with the nodes of the options that have been tried there.
        self._open: list[tuple[Branching[Any], list[Any]]] = []
        while True:
            self.decisions = []
            try:
                node = end(run_step(self, position))
            except _Leave:
                node = self._latest.join([])
            while self._open:
                (indices, join), nodes = self._open[-1]
                nodes.append(node)
                if len(nodes) < len(indices):
                    self.taken[-1] = indices[len(nodes)]
                    break
                node = join(nodes)
                self._open.pop()
                self.taken.pop()
            else:
                return node

    @property
    def events(self) -> list[Any]:
        """The outcomes and moves so far, from the start of the step."""
        return self._events

    @property
    def log(self) -> Log:
        """What has been scored and counted since the place that the tree starts from."""
        return self._log[self._logged_before :]

    def _happen(self, outcomes: tuple[Any, ...], chances: tuple[Number, ...]) -> Any:
        return self._take(Offer(outcomes, chances))

    def _decide(self, options: tuple[Any, ...], seat: int, seeing: Any) -> Any:
        return self._take(Offer(options, None, seat, seeing))

    def _at_once(self, options: Sequence[tuple[Any, ...]], seeing: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([self._take(Offer(own, None, seat, seeing[seat], True)) for seat, own in enumerate(options)])

    def _take(self, offer: Offer) -> Any:
        depth = len(self._events)
        if depth == len(self.taken):
            if self._logged_before is None:
                self._logged_before = len(self._log) - self._early
            self._latest: Branching[Any] = self._branch(offer)
            if not self._latest.indices:
                raise _Leave
            self._open.append((self._latest, []))
            self.taken.append(self._latest.indices[0])
        if offer.chances is None:
            self.decisions.append((depth, offer.seat, offer.seeing))
        self._events.append(offer.options[self.taken[depth]])
        return self._events[-1]
