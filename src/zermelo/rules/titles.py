"""A game's name with its settings, which a result keeps so that it need not hold the rules."""

from collections.abc import Collection

from zermelo.rules.game import Game
from zermelo.rules.text import settings_text


def held_fixed(game: Game, varied: Collection[str] = ()) -> dict[str, object]:
    """The parameters and the fields that were changed, but for those that vary."""
    values = game._defaults | game._changed if varied else game.settings
    shown = (name for name in values if name not in game.fields or name in game._changed)
    return {name: values[name] for name in shown if name not in varied}


def has_positions(game: Game) -> bool:
    """Whether a game has what its author would call positions. A simulation or a game of one call has no fields."""
    real = getattr(game, "real", game)
    return bool(real.fields) or real.is_from_file


def exploring_text(game: Game, count: int) -> str:
    """The report of progress once a search has found so many positions, or states of the rules' variables."""
    return f"Exploring: {count:,} {'positions' if has_positions(game) else 'states'}"


def title_of(game: Game, varied: Collection[str] = ()) -> str:
    """A game's name with its fixed settings, as in `pig (goal=50)`."""
    details = [settings_text(held_fixed(game, varied)), "misère" * getattr(game, "is_misere", False)]
    return f"{game.name} ({', '.join(filter(None, details))})" if any(details) else game.name
