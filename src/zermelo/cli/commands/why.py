"""`zermelo why`."""

from typing import Annotated

import typer
from typer import Option

from zermelo.cli.commands.pirates import named_division
from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.errors import SettingError, Unsupported

_NO_PICTURE = (
    "--plot shades a small pile or board: a game of two players in turn, with no chance, whose position is one or two "
    "whole numbers. Leave it out, or draw the values with `zermelo map`."
)


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("why")
    @shared_options
    def why(
        named: Named,
        solving: SolvingOne,
        after: Annotated[
            list[str] | None, Option(metavar="EVENTS", help="Reason from after these outcomes and moves: 6,roll,4.")
        ] = None,
        everything: Annotated[bool, Option("--all", help="Give far more steps, moves and cases.")] = False,
        plot: Annotated[
            str | None, Option(metavar="FILE", help="Shade a pile or board in the order of discovery: .png or .svg.")
        ] = None,
        title: Title = None,
    ) -> None:
        """Show the reasoning that leads to the answer."""
        from zermelo.display.content.why.pirates import reasoning_of_division
        from zermelo.display.content.why.reasoning import reasoning_of
        from zermelo.studies.reasons.gathering import AMPLE, BRIEF

        path, room = picture_path(plot, title), AMPLE if everything else BRIEF
        if (division := named_division(named, solving)) is not None:
            if after:
                raise SettingError("The pirates take no --after. For a later proposer, give a smaller crew: crew=4.")
            reasoning = reasoning_of_division(division, room.choices)
        else:
            solution = solving.solve(named.game())
            if after:
                from zermelo.cli.typed_moves import follow

                solution = follow(solution, after).solution
            reasoning = reasoning_of(solution, room)
        if path is not None:
            if reasoning._shading is None:
                raise Unsupported(_NO_PICTURE)
            from zermelo.display.charts.discovery import paint_discovery

            figure = paint_discovery(reasoning._shading, reasoning._title, with_caption=True)
            save_picture(figure, path, title)
        say(reasoning)
