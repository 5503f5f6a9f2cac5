"""`zermelo mistakes`."""

from typing import Annotated

import typer
from typer import Option

import zermelo
from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Json, Named, SolvingOne, shared_options
from zermelo.cli.output import say, say_json
from zermelo.display.text.json import number_json
from zermelo.errors import SettingError
from zermelo.support.files import TABLES, output_path

_ANSWERS = ("cost", "visits", "loss")


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("mistakes")
    @shared_options
    def mistakes(
        named: Named,
        solving: SolvingOne,
        player: Annotated[
            int | None, Option(metavar="N", help="Whose strategy to examine; by default, the first that is given.")
        ] = None,
        top: Annotated[int, Option(metavar="N", min=0, help="How many of the worst to show.")] = 10,
        out: Annotated[str | None, Option(metavar="FILE", help="Write them all as .csv or .json.")] = None,
        as_json: Json = False,
    ) -> None:
        """Rank the places where a strategy loses.

        Give the strategy as --strategy 0=FILE.py:FUNCTION.
        """
        from zermelo.display.text.advice import mistakes_text

        game, options = named.game(), solving.keywords()
        strategies = options.pop("strategies", {})
        player = next(iter(strategies), 0) if player is None else player
        if player not in strategies:
            raise SettingError(f"Give the strategy to examine: --strategy {player}=FILE.py:FUNCTION.")
        if out is not None:
            output_path(out, TABLES)
        strategy = strategies.pop(player)
        solution = zermelo.solve(game, strategies=strategies or None, **options)
        found = solution.mistakes(strategy, player=player)
        if as_json:
            cells = [list(map(number_json, each)) if name in _ANSWERS else each for name, each in found.items()]
            rows = [dict(zip(found, row, strict=True)) for row in zip(*cells, strict=True)]
            asked = {"game": game.name, "settings": game.settings, "player": player}
            say_json(asked | {"loss": number_json(found._total), "rows": rows})
        else:
            kind = "Exact, and shown to four digits." if solution.exact else "Each number is proven to within 1e-9."
            say(mistakes_text(found, top), "", kind)
        if out is not None:
            from zermelo.formats.sheets import write_columns

            with tidy_interrupt():
                write_columns(found, out)
