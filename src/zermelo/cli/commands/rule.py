"""`zermelo rule`."""

from typing import Annotated

import typer
from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.loading import load_function, split_spec
from zermelo.cli.options import Json, Named, SolvingOne, shared_options
from zermelo.cli.output import say, say_json
from zermelo.display.text.json import number_json
from zermelo.support.files import output_path, sealed, writing


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("rule")
    @shared_options
    def rule(
        named: Named,
        solving: SolvingOne,
        size: Annotated[int, Option(metavar="N", help="The most cases that the rule may have.")] = 8,
        player: Annotated[int, Option(metavar="N", help="Whose rule it is, counted from 0.")] = 0,
        feature: Annotated[
            list[str] | None,
            Option(metavar="FILE.py:FUNCTION", help="A function of a decision that the rule may test. Repeat it."),
        ] = None,
        out: Annotated[str | None, Option(metavar="FILE.py", help="Write the rule as a strategy called rule.")] = None,
        as_json: Json = False,
    ) -> None:
        """Find a strategy that is short enough to learn."""
        from zermelo.display.text.advice import rule_text

        game = named.game()
        features = {str(split_spec(spec)[1]): load_function(spec) for spec in feature or ()}
        path = None if out is None else output_path(out, (".py",))
        found = solving.solve(game).rule(size=size, player=player, features=features)
        if as_json:
            asked = {"game": game.name, "settings": game.settings, "player": player}
            worth = {"value": number_json(found.value), "cost": number_json(found.cost)}
            say_json(asked | {"cases": str(found).splitlines(), "source": found.source} | worth)
        else:
            say(rule_text(found))
        if path is not None:
            with tidy_interrupt(), writing(path) as file:
                file.write(sealed(found.source))
