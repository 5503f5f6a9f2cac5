"""`zermelo pirates`."""

import inspect
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from zermelo.algebra.number_text import short_text
from zermelo.cli.numbers import parse_number
from zermelo.cli.options import Json, Named, Solving
from zermelo.cli.output import say, say_json
from zermelo.cli.values import parse_value
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import SettingError, unknown
from zermelo.rules.text import counted

if TYPE_CHECKING:
    from zermelo.pirates import Division

_LARGEST_CREW_IN_JSON_TABLE = 100


def named_division(named: Named, solving: Solving) -> "Division | None":
    """The pirates' vote, where another command is given `pirates` as its game, with settings such as `crew=6`."""
    if named.spec.lower() != "pirates":
        return None
    from zermelo.pirates import divide

    if named.misere or named.copies is not None or vars(solving) != vars(type(solving)()):
        raise SettingError("The pirates' vote has its own way of solving, so it takes only settings, such as crew=6.")
    usual = {name: each.default for name, each in inspect.signature(divide).parameters.items()}
    settings = {}
    for word in named.words or ():
        typed, equals, text = word.partition("=")
        if (name := typed.strip().replace("-", "_")) not in usual:
            raise unknown("setting of pirates called", typed, usual)
        if not equals or name in settings:
            raise SettingError(f"Give {name} one value, as in {name}={usual[name]}.")
        settings[name] = parse_value(text, name, usual[name])
    return divide(**settings)


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("pirates")
    def pirates(
        crew: Annotated[str, typer.Option(metavar="N", help="How many pirates there are.")] = "5",
        coins: Annotated[str, typer.Option(metavar="N", help="How many coins they divide.")] = "100",
        ties_fail: Annotated[bool, typer.Option("--ties-fail", help="A plan needs more than half the votes.")] = False,
        doubt: Annotated[
            str,
            typer.Option(metavar="best|average|worst", help="How a pirate values a share that depends on a whim."),
        ] = "best",
        plans: Annotated[int, typer.Option(metavar="N", min=0, help="List the plans if there are at most N.")] = 20,
        as_json: Json = False,
    ) -> None:
        """Divide coins among pirates who vote, and show the reasoning."""
        from zermelo.display.content.why.pirates import verdict_of
        from zermelo.display.text.pirates import reasoning
        from zermelo.pirates import divide

        sizes: Any = parse_number(crew, "--crew"), parse_number(coins, "--coins")
        division = divide(*sizes, ties_pass=not ties_fail, doubt=doubt.strip().lower())
        count = division.plan_count
        listed = list(islice(division.plans(), plans)) if count <= plans else None
        if as_json:
            rules = {name: getattr(division, name) for name in ("crew", "coins", "ties_pass", "doubt")}
            answers = {name: number_json(getattr(division, name)) for name in ("drowned", "keeps", "plan_count")}
            table = division.table() if division.crew <= _LARGEST_CREW_IN_JSON_TABLE else None
            say_json(rules | answers | {"plans": listed, "table": table})
            return
        header, rows, key = reasoning(division)
        say(columns(rows, header), key, "", verdict_of(division))
        if listed is None:
            say(f"There {'is 1 plan' if count == 1 else f'are {short_text(count)} plans'}.")
        else:
            say(
                f"{counted(count, 'plan')}, senior first:",
                *(f"  {', '.join(map(str, each))}" for each in listed),
            )
