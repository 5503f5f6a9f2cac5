"""`zermelo export`."""

from typing import Annotated

import typer
from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Named, SolvingOne, shared_options
from zermelo.cli.output import say
from zermelo.support.files import output_path


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("export")
    @shared_options
    def export(
        named: Named,
        solving: SolvingOne,
        out: Annotated[
            str,
            Option(
                metavar="FILE",
                help="The strategy as .csv or .json; the graph as Graphviz .dot or Storm .drn; the game as Gambit .efg "
                "or .nfg.",
            ),
        ],
        positions: Annotated[
            bool, Option("--positions", help="Write a row for each position's value, not for each decision.")
        ] = False,
    ) -> None:
        """Write the strategy, the graph or the game to a file."""
        from zermelo.formats.export import GAMBIT, SUFFIXES, check_fits, export, export_rules

        path, game = output_path(out, SUFFIXES), named.game()
        check_fits(game, path, positions, bool(solving.strategy))
        if path.suffix.lower() in GAMBIT:
            with tidy_interrupt():
                say(f"Wrote {path}: {export_rules(game, path, **solving.keywords())}")
            return
        solution = solving.solve(game)
        with tidy_interrupt():
            say(f"Wrote {path}: {export(solution, path, positions)}")
