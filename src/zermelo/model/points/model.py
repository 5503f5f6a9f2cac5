"""The model of rules cut at points, the places inside a step at which ways merge. Its steps end at each point."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn

from zermelo.graph.keys import Key
from zermelo.model.features import Feature, Status
from zermelo.model.marks import passed_over
from zermelo.model.model import Watch
from zermelo.model.obstacles import CannotMerge
from zermelo.model.points.game import PointGame
from zermelo.model.points.parts import Part
from zermelo.model.python.model import PythonModel
from zermelo.model.tree import Tree
from zermelo.rules.game import Position
from zermelo.rules.strategies import Decision, FixedStrategies, Strategy
from zermelo.rules.variables import Variables

Place = tuple[Any, ...]  # a position of a `PointGame`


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
    """What a strategy is shown at a choice that follows `place`: at once if `is_at_cut`, else after other events."""

    found: list[Variables] = []  # the one copy that the strategy gets, which it may change

    def variables() -> Variables:
        if not is_at_cut or place[-1] is None:
            raise CannotMerge("a strategy reads the variables at a choice that the rules cannot be cut at")
        found[:] = found or [game.variables(place[-1])]
        return found[0]

    decision = _PointDecision(options, game.named(place), settings, _UnknownEvents(), None)  # type: ignore[arg-type]
    decision._read = variables
    return decision


class PointModel(PythonModel):
    """Runs a `PointGame`, with one event for each of the shared `parts`. Raises `CannotMerge` if merging is wrong."""

    asker = _PointStrategies
    game: PointGame

    def __init__(
        self, game: PointGame, strategies: Mapping[int, Strategy] | None, tracks_players: bool, parts: dict[int, Part]
    ) -> None:
        jumps = {entry: (passed_over(entry), part.exits) for entry, part in parts.items()}
        super().__init__(game.jumping(jumps) if jumps else game, strategies, tracks_players)
        self.parts = parts

    def try_step(self, key: Key, watch: Watch | None = None, **options: Any) -> Tree | Status:
        tree = super().try_step(key, watch, **options)
        if Feature.SEEING in self.features:
            self.features.discard(Feature.SEEING)
            raise CannotMerge("a choice has seeing=, which hides what came before it")
        return tree
