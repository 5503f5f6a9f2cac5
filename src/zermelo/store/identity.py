"""What a store is the solution of, part by part, so that a refusal can name the difference."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

from zermelo.errors import Unsupported
from zermelo.rules.game import Game
from zermelo.rules.strategies import FixedStrategies, Strategy
from zermelo.solvers.quantities import Objective
from zermelo.store.codec import Codec, NotData
from zermelo.store.fingerprints import Fingerprints, Unreadable


class Identity(NamedTuple):
    """The parts for a manifest, and the codec that knows the classes and objects which the rules refer to."""

    parts: dict[str, str]
    codec: Codec


def identity_of(
    game: Game, objective: Objective, strategies: Mapping[int, Strategy] | None = None, average: bool = False
) -> Identity:
    """All that answers depend on. How the game is explored, shown or rounded is no part of it."""
    prints = Fingerprints(inspect.unwrap(game.rules).__module__ or "")
    try:
        parts = prints.of_game(game)
        parts["objective"] = f"{'minimize' if objective.minimize else 'maximize'} {objective.name}"
        parts["average"] = str(bool(average))
        for player, strategy in sorted(FixedStrategies(game, strategies).by_player.items()):
            parts[f"strategy of player {int(player)}"] = prints.shown(strategy)
        parts |= prints.reads()
    except (Unreadable, RecursionError) as error:
        what = error if isinstance(error, Unreadable) else "data that is nested too deeply"
        raise Unsupported(
            f"{game.name} cannot be stored: its rules or strategies use {what}, so a change would go unnoticed. "
            "Work that out before solving, and hand it over as plain data, in a global or a setting."
        ) from None
    return Identity(parts, Codec(prints.objects))


def fingerprint_of(game: Game, function: Any) -> str:
    """What stands for one more function of a game's, with all that it reads."""
    prints = Fingerprints(inspect.unwrap(game.rules).__module__ or "")
    try:
        return str((prints.shown(function), sorted(prints.reads().items())))
    except (Unreadable, RecursionError) as error:
        raise NotData(f"stage= uses {error}") from None


def settings_text(game: Game, settings: Mapping[str, Any]) -> str:
    """A text that tells some settings from any other values of theirs."""
    try:
        return ",".join(f"{name}={fingerprint_of(game, settings[name])}" for name in sorted(settings))
    except NotData as error:
        raise Unsupported(f"{game.name} cannot be stored: {error}") from None
