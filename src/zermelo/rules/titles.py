"""A game's name with its settings, which a result keeps so that it need not hold the rules."""

from collections.abc import Collection

from zermelo.rules.game import Game
from zermelo.rules.text import settings_text


def held_fixed(game: Game, varied: Collection[str] = ()) -> dict[str, object]:
    """The parameters and the fields that were changed, but for those that vary."""
    values = game._defaults | game._changed if varied else game.settings
    shown = (name for name in values if name not in game.fields or name in game._changed)
    return {name: values[name] for name in shown if name not in varied}


def title_of(game: Game, varied: Collection[str] = ()) -> str:
    """A game's name with its fixed settings, as in `pig (goal=50)`."""
    details = [settings_text(held_fixed(game, varied)), "misère" * getattr(game, "is_misere", False)]
    return f"{game.name} ({', '.join(filter(None, details))})" if any(details) else game.name


def summary_line(game: Game) -> str:
    """The first paragraph of a game's docstring, on one line."""
    return " ".join((game.__doc__ or "").strip().split("\n\n")[0].split())
