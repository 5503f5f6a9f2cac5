"""Long steps with moves made at once, as a game whose positions include the points at which ways in a step merge.

Without `seeing=` and hidden fields, every player knows each event once it is over. So a point is as public as a
position, and the solvers need not tell the two apart.
"""

from typing import Any

from zermelo.model.marks import RESUMED
from zermelo.model.points.base import GameWithPoints
from zermelo.model.points.game import PointGame
from zermelo.rules.at_once import Midway
from zermelo.rules.frozen import frozen, thawed
from zermelo.rules.game import Game, Position
from zermelo.rules.turn import Ending, Turn


class MergedGame(GameWithPoints):
    """The `real` game with each point as a position. Raises `CannotMerge` if the rules cannot be cut at points."""

    def __init__(self, real: Game) -> None:
        self._points = PointGame(real, keeps_position=True, may_mix=True)
        super().__init__(real, self._run)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return MergedGame, (self.real,)

    def describe(self, position: Position) -> str:
        point = position[len(self.real.fields)]
        return self.real.describe(position) if point is None else repr(point)

    def _run(self, t: Turn, /, *place: Any, **_: Any) -> Any:
        """Go on to the first point that follows an event, so that events line up with those of the real rules."""
        log, state, given = t._log, place[-1] and tuple(place[-1]), frozen(place[:-1])
        while True:
            ending: Ending | None = self._points.rules(t, *thawed(given), state)
            log = t._log = log + tuple([entry for entry in t._log if entry[0] != RESUMED])
            if ending is None or ending is not t._ending or ending.position is None or ending.position[-1] is None:
                return ending
            state = ending.position[-1]
            if t._events:
                point = Midway(state)
                point.describe = self._describe_point
                t._ending = Ending("again", 0, (*given, point))
                return t._ending
            t._log, t._ending = (), None

    def _describe_point(self, state: Any) -> str:
        return self._points.describe((*self._points.blank, state))
