"""`zermelo play`."""

from textwrap import fill
from typing import Annotated

import typer
from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.errors import SettingError
from zermelo.rules.titles import title_of

_SEATS = {"first": "0", "second": "1", "third": "2"}


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("play")
    @shared_options
    def play(
        named: Named,
        solving: SolvingOne,
        seat: Annotated[
            str, Option("--seat", metavar="N", help="Which player you are, counted from 0; or first or second.")
        ] = "0",
        seed: Annotated[int | None, Option(metavar="N", help="Get the same dice each time.")] = None,
    ) -> None:
        """Play against best play, with hints and undo."""
        from zermelo.cli.terminal_game import TerminalGame
        from zermelo.display.content.measures import check_is_numeric
        from zermelo.display.content.rules import rule_paragraphs

        game = named.game()
        check_is_numeric(game, "Play")
        you = _player(seat, game.players)
        if you in (solving.strategies() or ()):
            raise SettingError(f"Player {you} is given a strategy, so that seat is taken. Choose another with --seat.")
        solution = solving.solve(game)
        who = f"You are the {('first', 'second')[you]} player. " if game.players == 2 else f"You are player {you}. "
        lines = [
            title_of(game),
            *(fill(text, 79) for text in rule_paragraphs(game)),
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
