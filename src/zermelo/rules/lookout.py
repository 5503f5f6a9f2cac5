"""Hooks by which the model looks, after each run of the rules, for what the position does not record."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, Protocol

from zermelo.rules.game import Game, Position


class Lookout(Protocol):
    def before_run(self, position: Position) -> None:
        """Told that the rules are about to run at a position."""

    def after_run(self, game: Game, position: Position, events: Sequence[Any] = ()) -> None:
        """Told that the rules, or `canonical=`, have run at a position. May refuse the game."""


# It is set only while rules run that may change something which outlives the run.
LOOKOUT: ContextVar[Lookout | None] = ContextVar("lookout", default=None)
# It is told of each next position that holds a list, a set or a dict, before it is frozen, and may refuse the game.
SHARING: ContextVar[Callable[[Game, Position], None] | None] = ContextVar("sharing", default=None)
