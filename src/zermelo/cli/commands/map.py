"""`zermelo map`."""

import dataclasses
from typing import Annotated

import typer
from typer import Option

from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.errors import SettingError


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("map")
    @shared_options
    def draw_map(
        named: Named,
        solving: SolvingOne,
        of: Annotated[
            str, Option(metavar="WHAT", help="What each cell shows: value, move, grundy or a tally.")
        ] = "value",
        plot: Annotated[str | None, Option(metavar="FILE", help="Draw it as .png or .svg, and not as text.")] = None,
        title: Title = None,
    ) -> None:
        """Draw the values or best moves over two fields.

        Name the two fields among the settings, the one that runs across first: pig mine pot theirs=30.
        """
        from zermelo.display.content.grid import axes_of
        from zermelo.display.text.drawings import draw_positions

        words = named.words or []
        fields = [name.strip() for word in words if "=" not in word for name in word.split(",") if name.strip()]
        if len(fields) > 2:
            raise SettingError(
                f"A map has two fields, not {len(fields)}. Write a setting as name=value, with no spaces."
            )
        game = dataclasses.replace(named, words=[word for word in words if "=" in word]).game()
        x, y = axes_of(game, *[*fields, None, None][:2])
        path = picture_path(plot, title)
        solution = solving.solve(game)
        if path is None:
            say(draw_positions(solution, x, y, of=of))
            return
        from zermelo import plots

        figure = plots.positions(solution, x, y, of=of)
        save_picture(figure, path, title)
        say(f"Wrote {path}.")
