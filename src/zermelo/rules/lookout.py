"""A hook by which the model looks for changes outside the position after each run of the rules."""

from collections.abc import Sequence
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
