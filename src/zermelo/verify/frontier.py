"""Check the range of the value of a game with no last position.

The explored part is a finite game once play is made to end wherever it leaves that part. If it ends there as badly as
the rules allow, that game's value is at most the real one's; if as well, at least. Each is checked as any game is.
"""

import math
from typing import Any

from zermelo.verify.claims import Claims, Refuted, Stop
from zermelo.verify.replay import Replay


def extreme_stops(objective: str, player: int, players: int) -> tuple[Stop, Stop]:
    """In a game of results, the endings that give a player the least and the most of a payoff or a result."""
    wins, loses = Stop("win", player), Stop("lose", player) if players == 1 else Stop("win", (player + 1) % players)
    return {"lose": (wins, loses), "draw": (wins, Stop("draw", 0))}.get(objective, (loses, wins))


def stays_within(claims: Claims, replay: Replay) -> bool:
    """Whether the play that is claimed has no chance of leaving the explored part."""
    assert claims.beyond is not None
    reached, known = [0], {0}
    for state in reached:
        if claims.beyond(*replay.states[state]):
            return False
        reached += (new := {way.state for _, way in replay.played[state] if way.state is not None} - known)
        known |= new
    return True


def check_range(claims: Claims, reported: tuple[Any, Any], checked: tuple[float, float]) -> None:
    """Raise `Refuted` unless the range that is reported holds the one that has been checked, to within the bound."""
    for sign, claimed, proven in zip((-1, 1), reported, checked, strict=True):
        slack = 3 * claims.error_bound * max(1, abs(proven)) if math.isfinite(proven) else 0
        if sign * claimed < sign * proven - slack:
            raise Refuted(
                f"The solution fails its check at {claims.describe(claims.start)}: its value is reported to be at "
                f"{'most' if sign > 0 else 'least'} {claimed:.12g}, but the explored part allows {proven:.12g}."
            )
