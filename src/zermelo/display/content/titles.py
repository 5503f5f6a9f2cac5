"""What to call a game."""

from zermelo.rules.game import Game
from zermelo.rules.titles import title_of


def game_title(game: Game) -> str:
    """A game's name, with its parameters and the fields that were changed."""
    return title_of(game)


def summary_line(game: Game) -> str:
    """The first paragraph of a game's docstring, on one line."""
    return " ".join((game.__doc__ or "").strip().split("\n\n")[0].split())
