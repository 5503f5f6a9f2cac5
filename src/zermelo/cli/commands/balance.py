"""`zermelo balance`."""

from typing import Annotated

import typer
from typer import Option

import zermelo
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("balance")
    @shared_options
    def balance(
        named: Named,
        solving: Solving,
        plot: Annotated[str | None, Option(metavar="FILE", help="Draw every seat's share as .png or .svg.")] = None,
        title: Title = None,
        as_json: Json = False,
    ) -> None:
        """Sum up a game for its designer.

        Give a setting a range, such as bonus=0..4, to find its fairest value.
        """
        from zermelo.display.text.balance import balance_json, balance_text

        game, over = named.swept()
        path = picture_path(plot, title)
        summary = zermelo.balance(game, over, **solving.keywords())
        if as_json:
            say_json({"game": game.name} | balance_json(summary))
        else:
            say(balance_text(summary))
        if path:
            from zermelo.display.charts.balance import balance_figure

            figure = balance_figure(summary)
            save_picture(figure, path, title)
