"""The variables of the rules at a decision, as a strategy is shown them."""

import copy
import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from zermelo.errors import unknown
from zermelo.rules.cards import as_seen
from zermelo.rules.following import Guide
from zermelo.rules.game import Game, Position
from zermelo.rules.running import follow
from zermelo.rules.turn import Turn
from zermelo.support.notes import is_users

# The names of the variables that can still be read after the choices on a line, if that is known.
LiveNames = Callable[[int], set[str] | None]


class Variables(dict[str, Any]):
    """Values by name, which can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(self._lacks(name))
        return self[name]

    def __missing__(self, name: str) -> Any:
        raise KeyError(self._lacks(name))

    def _lacks(self, name: str) -> str:
        return f"{unknown('live variable', name, self)} A variable that the rules never read again is not kept."


class Reader(Guide):
    """Reads the variables from the running rules; or, once they have gone on, by running them again."""

    def __init__(self, game: Game, position: Position, events: tuple[Any, ...], live: LiveNames) -> None:
        self.game, self.position, self.events, self.live = game, position, events, live
        self.is_running = True
        self._found: Variables | None = None

    def __call__(self) -> Variables:
        if self._found is None and self.is_running:
            self.read_frames()
        elif self._found is None:
            follow(self.game, self.position, self, self.events)
        return self._found or Variables()

    def pick(self, *_: Any) -> None:
        self.read_frames()

    def read_frames(self) -> None:
        """Take the variables of each call from the rules down to the verb. A helper's hide those of its caller."""
        frame: FrameType | None = sys._getframe()
        while frame and not (frame.f_code.co_name == "choose" and isinstance(frame.f_locals.get("self"), Turn)):
            frame = frame.f_back
        found: dict[str, Any] = {}
        live, outermost = None, inspect.unwrap(self.game.rules).__code__
        while frame and (frame := frame.f_back):
            if is_users(frame.f_code.co_filename):
                found = frame.f_locals | found
                live = self.live(frame.f_lineno) if live is None else live
            if frame.f_code is outermost:
                break
        if self.game._decks.lie_face_down:
            found = {name: as_seen(value) for name, value in found.items()}
        self._found = Variables(
            (name, copy.deepcopy(value) if isinstance(value, list | dict | set) else value)
            for name, value in found.items()
            if (name in live if live is not None else name.isidentifier() and not isinstance(value, Turn))
        )
