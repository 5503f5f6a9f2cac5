"""Run a game that was taken apart, from one point to the next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.game import PointGame
from zermelo.model.python.enumerator import Stepper
from zermelo.model.tree import Event, Leaf, Tree
from zermelo.rules.game import Position
from zermelo.rules.strategies import Decision, FixedStrategies, Strategy
from zermelo.rules.turn import EVERYTHING

Place = tuple[Any, ...]  # a position of a `PointGame`


def point_stepper(game: PointGame, like: Stepper) -> Stepper:
    """A runner of the points of the game that `like` runs."""
    stepper = type(like)(game, like.fixed.by_player, like.tracks_players)
    stepper.fixed = _PointStrategies(game, like.fixed.by_player)
    decide = stepper._new_decision

    def openly(options: tuple[Any, ...], seat: int, seeing: Any) -> Event:
        if seeing is not EVERYTHING:
            raise CannotMerge("a choice has seeing=, which hides what came before it")
        return decide(options, seat, seeing)

    stepper._new_decision = openly  # type: ignore[method-assign]
    return stepper


def _reads_events(*_: Any) -> NoReturn:
    raise CannotMerge("a strategy reads the step's events, which tell its ways apart; use decision.variables")


class _UnknownEvents:
    """Stands for the events before a point, which differ from way to way."""

    __getattr__ = __getitem__ = __iter__ = __len__ = __contains__ = __bool__ = __repr__ = _reads_events
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __add__ = __radd__ = __mul__ = _reads_events


class _PointDecision(Decision):
    events = property(_reads_events)


class _PointStrategies(FixedStrategies):
    game: PointGame

    def _answer(
        self, strategy: Strategy, position: Position, options: tuple[Any, ...], events: tuple[Any, ...], seeing: Any
    ) -> Any:
        return strategy(decision_at(self.game, position, options, self.settings, is_at_cut=not events))


def decision_at(game: PointGame, place: Place, options: tuple[Any, ...], settings: Any, is_at_cut: bool) -> Decision:
    """What a strategy is shown at a choice that follows a place, at once or after other events."""

    def variables() -> Any:
        if not is_at_cut or place[-1] is None:
            raise CannotMerge("a strategy reads the variables at a choice that the rules cannot be cut at")
        return game.variables(place[-1])

    decision = _PointDecision(options, game.named(place), settings, _UnknownEvents(), None)  # type: ignore[arg-type]
    decision._read = variables
    return decision


class Reached(NamedTuple):
    """A place, and the shortest way to it: the place before, and the indices of the events between them."""

    place: Place
    player: int
    before: Reached | None = None
    ways: tuple[int, ...] = ()

    def whole_way(self) -> tuple[Reached, list[int]]:
        """The position at which its step began, and the indices of all the events since."""
        here, ways = self, list[int]()
        while here.before is not None and here.place[-1] is not None:
            ways += reversed(here.ways)
            here = here.before
        return here, ways[::-1]


def leaves(tree: Tree) -> Iterator[tuple[Leaf, tuple[int, ...]]]:
    """The ends of a tree, in order, with the indices of the events that lead to each."""
    pending: list[tuple[Any, tuple[int, ...]]] = [(tree, ())]
    while pending:
        here, ways = pending.pop()
        if isinstance(here, Leaf):
            yield here, ways
        elif here is not None:
            pending += [(here.children[way], (*ways, way)) for way in reversed(range(len(here.children)))]


class Search:
    """Goes breadth first through the points of one step, or with `past_step` of the whole game."""

    def __init__(self, stepper: Stepper, start: Reached, past_step: bool = False) -> None:
        self.stepper, self.past_step = stepper, past_step
        self.found, self._numbers = [start], {start[:2]: 0}
        self.onward: list[list[int]] = []  # for each place gone through, where its ways lead; -1 is the step's end
        self.edges = 0

    def __iter__(self) -> Iterator[tuple[Reached, Tree]]:
        stepper, found = self.stepper, self.found
        while len(self.onward) < len(found):
            here = found[len(self.onward)]
            tree, onward = stepper.tree(here.place, here.player), []
            for leaf, ways in leaves(tree):
                _, seat, place = leaf.ending
                if place is None or (place[-1] is None and not self.past_step):
                    onward.append(-1)
                    continue
                player = (here.player + seat) % stepper.game.players if stepper.tracks_players else 0
                onward.append(self._numbers.setdefault((place, player), len(found)))
                if onward[-1] == len(found):
                    found.append(Reached(place, player, here, ways))
            self.onward.append(onward)
            self.edges += len(onward)
            yield here, tree

    def ways(self) -> float:
        """How many ways lead through what has been searched; infinite if some go round."""
        missing = [0] * len(self.found)
        for target in (each for onward in self.onward for each in onward if each >= 0):
            missing[target] += 1
        counts, ready, total = [1] + [0] * (len(self.found) - 1), [0], 0
        for number in ready:
            for target in self.onward[number] if number < len(self.onward) else [-1]:
                if target < 0:
                    total += counts[number]
                    continue
                counts[target] += counts[number]
                missing[target] -= 1
                if not missing[target]:
                    ready.append(target)
        return total if len(ready) == len(self.found) else float("inf")
