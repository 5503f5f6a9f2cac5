"""A game's stage: a number that never falls during play."""

import math
from numbers import Real

from zermelo.errors import RulesError
from zermelo.rules.frozen import thawed
from zermelo.rules.game import Game, Position, brief


def stage_of(game: Game, position: Position) -> int | float:
    """A position's stage, or 0 if the game has no `stage=`. Rounding to a float keeps the order of other numbers."""
    if game.stage is None:
        return 0
    try:
        stage = game.stage(*thawed(position))
    except Exception as error:
        raise RulesError(f"{game.source}: stage= failed at {game.describe(position)}: {error!r}") from error
    if not isinstance(stage, Real) or (not isinstance(stage, int) and math.isnan(stage)):
        raise RulesError(f"{game.source}: stage= must give a number, not {brief(stage)} at {game.describe(position)}.")
    return int(stage) if isinstance(stage, int) else float(stage)


def falling_stage(game: Game, before: Position, after: Position) -> RulesError:
    """The error for a step that lowers the stage."""
    return RulesError(
        f"{game.source}: stage= must never fall, but it is {stage_of(game, before)} at {game.describe(before)}, and "
        f"{stage_of(game, after)} one step later at {game.describe(after)}. Count only what cannot be undone."
    )
