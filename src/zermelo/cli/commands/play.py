"""`zermelo play`."""

from textwrap import fill
from typing import Annotated

import typer
from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.display.content.words import ORDINALS, capital, name_text
from zermelo.errors import SettingError

_SEATS = {word: str(player) for player, word in enumerate(ORDINALS)}


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("play")
    @shared_options
    def play(
        named: Named,
        solving: SolvingOne,
        seat: Annotated[
            str, Option("--seat", metavar="N", help="Which player you are, counted from 0; or first, second, ...")
        ] = "0",
        seed: Annotated[int | None, Option(metavar="N", help="Get the same dice each time.")] = None,
    ) -> None:
        """Play against best play, with hints and undo."""
        from zermelo.cli.terminal_game import TerminalGame
        from zermelo.display.content.measures import check_is_numeric
        from zermelo.display.content.players import player_name
        from zermelo.display.content.rules import rule_paragraphs, settings_sentence

        game = named.game()
        check_is_numeric(game, "Play")
        you = _player(seat, game.players)
        if you in (solving.strategies() or ()):
            raise SettingError(f"Player {you} is given a strategy, so that seat is taken. Choose another with --seat.")
        solution = solving.solve(game)
        who = f"You are {player_name(you, game)}. "
        lines = [
            capital(name_text(game.name)),
            *(fill(text, 79) for text in [*rule_paragraphs(game), settings_sentence(game)]),
            who * (game.players > 1) + "Type hint, undo, quit or help.",
        ]
        say("\n".join(filter(None, lines)))
        with tidy_interrupt():
            TerminalGame(solution, you, seed).play()


def _player(seat: str, players: int) -> int:
    number = _SEATS.get(seat.strip().lower(), seat.strip())
    if number not in map(str, range(players)):
        seats = "0" if players == 1 else f"0 to {players - 1}"
        raise SettingError(f"There is no seat {seat!r}. Seats are counted from 0, and this game has {seats}.")
    return int(number)
