"""Apply a game's `canonical=`, which picks one representative among positions that play alike."""

from typing import Any

from zermelo.errors import RulesError
from zermelo.rules.faults import blamed, cause_of, located
from zermelo.rules.frozen import frozen, thawed
from zermelo.rules.game import Game, Position, brief, is_hashable
from zermelo.rules.lookout import LOOKOUT


def representative(game: Game, position: Position) -> Position:
    """The position that stands for the symmetry class of `position`."""
    if game.canonical is None:
        return position
    try:
        chosen = game.canonical(*thawed(position))
    except Exception as error:
        raise blamed(error, game, position, ()) from cause_of(error)
    if lookout := LOOKOUT.get():
        lookout.after_run(game, position)
    if len(position) == 1 and not _wraps(chosen, position[0]):
        chosen = (chosen,)
    if isinstance(chosen, list):
        chosen = tuple(chosen)
    if not isinstance(chosen, tuple) or len(chosen) != len(position) or not is_hashable(chosen := frozen(chosen)):
        fault = RulesError(f"canonical= must return a position of {len(position)} field(s), not {brief(chosen)}.")
        raise located(fault, game, position, ())
    return tuple(chosen)


def _wraps(chosen: Any, field: Any) -> bool:
    """Whether `chosen` is a whole position of one field, and not that field's bare value."""
    if not isinstance(chosen, tuple) or len(chosen) != 1:
        return False
    return not isinstance(field, tuple) or _depth(chosen) > max(1, _depth(field))


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple) else 0
