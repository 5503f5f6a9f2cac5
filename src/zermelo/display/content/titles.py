"""What to call a game."""

from zermelo.rules.game import Game
from zermelo.rules.text import settings_text


def game_title(game: Game) -> str:
    """A game's name, with its parameters and the fields that were changed."""
    shown = {name: value for name, value in game.settings.items() if name in game.parameters or name in game._changed}
    details = ", ".join(filter(None, [settings_text(shown), "misère" * getattr(game, "is_misere", False)]))
    return f"{game.name} ({details})" if details else game.name


def summary_line(game: Game) -> str:
    """The first paragraph of a game's docstring, on one line."""
    return " ".join((game.__doc__ or "").strip().split("\n\n")[0].split())
