"""`zermelo list`."""

import typer

from zermelo.cli.loading import catalogue
from zermelo.cli.options import Json
from zermelo.cli.output import say, say_json
from zermelo.display.text.layout import columns


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("list")
    def list_games(as_json: Json = False) -> None:
        """List the ready games."""
        from zermelo.display.content.rules import summary_line

        games = catalogue()
        if as_json:
            described = [
                {"name": name, "about": summary_line(game), "players": game.players, "settings": game.settings}
                for name, game in games.items()
            ]
            say_json({"games": described})
        else:
            say(columns((name, summary_line(game)) for name, game in games.items()))
            say("\nSolve one with `zermelo solve GAME`; read its rules and settings with `zermelo show GAME`.")
