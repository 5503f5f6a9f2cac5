"""Where a view of a solution comes from, which is what is saved or pickled."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from zermelo.rules.game import Position
from zermelo.solution.backend import Backend
from zermelo.solution.request import Request


class Root(NamedTuple):
    """What was solved, the view from its start, and the function that would solve it again."""

    request: Request
    start: Position
    backend: Backend
    solve: Callable[[Request], Backend]
    is_what_solve_finds: bool = True  # and not another equilibrium

    def own_request(self) -> Request:
        """The request for this start, which may have been solved together with others."""
        game = self.request.game
        if self.start == game.start:
            return self.request
        return replace(self.request, game=game(**dict(zip(game.fields, self.start, strict=True))))
