"""What to call a player."""

from zermelo.rules.game import Game


def player_name(player: int, game: Game, is_first_word: bool = False) -> str:
    """The game's own name for a player; or `you`, `the first player`, or among three or more `player 2`."""
    if (players := game.players) > 1 and game._player_names:
        return game._player_names[player]
    if is_first_word:
        return player_name(player, game).capitalize()
    if players > 2:
        return f"player {player}"
    return "you" if players == 1 else ("the first player", "the second player")[player]
