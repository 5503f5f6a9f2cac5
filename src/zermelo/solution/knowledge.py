"""What a chooser knows at a decision with secrets, in the same terms however the game was solved."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from zermelo.rules.game import Position

World = tuple[Position, int, Iterable[Any]]  # a position, who is on turn, and the events of its step so far


class LookAlikes(NamedTuple):
    """Several decisions that their chooser cannot tell apart, as seen from one of them."""

    key: Hashable  # the same at each of them
    worlds: Callable[[], Iterable[World]]  # even those that best play never leads to, or a bet would give away the card
    chance: Any  # that play is at this one, for all that the chooser knows


class Sight(NamedTuple):
    """Something that a player knows: what they were "shown", a move that they "played", the "events" of a step so
    far, or the public "fields" at the start of a step."""

    kind: str
    what: Any


class SeenDecision(NamedTuple):
    """A decision as its chooser sees it, and the chance of each option that they play there."""

    position: Position
    on_turn: int
    chooser: int
    sights: list[Sight]
    has_choice: bool  # whether there is more than one option
    mix: dict[Any, Any]
