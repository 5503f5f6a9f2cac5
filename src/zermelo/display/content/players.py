"""What to call a player."""

from zermelo.display.content.words import capital, ordinal
from zermelo.rules.game import Game


def player_name(player: int, game: Game, is_first_word: bool = False) -> str:
    """The game's own name for a player; or `you` if there is only one; or `the first player` for player 0."""
    if game.players > 1 and game._player_names:
        return game._player_names[player]
    name = "you" if game.players == 1 else f"the {ordinal(player)} player"
    return capital(name) if is_first_word else name
