"""`zermelo balance`."""

from typing import Annotated

import typer
from typer import Option

import zermelo
from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.support.files import PICTURES, output_path


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("balance")
    @shared_options
    def balance(
        named: Named,
        solving: Solving,
        plot: Annotated[str | None, Option(metavar="FILE", help="Draw every seat's share as .png or .svg.")] = None,
        as_json: Json = False,
    ) -> None:
        """Sum up a game for its designer.

        Give a setting a range, such as bonus=0..4, to find its fairest value.
        """
        from zermelo.display.text.balance import balance_json, balance_text

        game, over = named.swept()
        if plot is not None:
            output_path(plot, PICTURES)
        summary = zermelo.balance(game, over, **solving.keywords())
        if as_json:
            say_json({"game": game.name} | balance_json(summary))
        else:
            say(balance_text(summary))
        if plot is not None:
            from zermelo import plots
            from zermelo.display.charts.balance import balance_figure

            figure = balance_figure(summary)
            with tidy_interrupt():
                plots.save(figure, plot)
