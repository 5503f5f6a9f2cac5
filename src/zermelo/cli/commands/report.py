"""`zermelo report`."""

from typing import Annotated

import typer
from typer import Option

from zermelo.cli.commands.pirates import named_division
from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.support.files import output_path, writing


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("report")
    @shared_options
    def report(
        named: Named, solving: SolvingOne, out: Annotated[str, Option(metavar="FILE", help="The page to write: .html.")]
    ) -> None:
        """Write a web page with the answer and the game to play."""
        from zermelo.cli.commands.show import rules_text

        path = output_path(out, (".html", ".htm"))
        if (division := named_division(named, solving)) is not None:
            from zermelo.display.html.report import pirates_page

            page, left_out = pirates_page(division), ""
        else:
            solution = solving.solve(named.game())
            from zermelo.display.html.report import report_page

            page, left_out = report_page(solution, rules_text(named.spec))
        with tidy_interrupt(), writing(path) as file:
            file.write(page)
        say(f"Wrote {path}. {left_out}".strip())
