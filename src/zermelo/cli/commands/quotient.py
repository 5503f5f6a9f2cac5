"""`zermelo quotient`."""

import textwrap
from typing import Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.cli.options import Json, Named, shared_options
from zermelo.cli.output import say, say_json
from zermelo.display.text.json import jsonable
from zermelo.display.text.layout import columns

_MOST_EXAMPLES = 6


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("quotient")
    @shared_options
    def quotient(
        named: Named,
        max_order: Annotated[
            int | None, Option("--max-order", metavar="N", help="Stop past this many elements; by default 500.")
        ] = None,
        every: Annotated[bool, Option("--all", help="List the element of every position, not a few of each.")] = False,
        as_json: Json = False,
    ) -> None:
        """Find who wins every misère sum of an impartial game."""
        game = named.game()
        found = zermelo.quotient(game) if max_order is None else zermelo.quotient(game, max_order=max_order)
        if as_json:
            say_json({"game": game.name, **_json(found)})
        else:
            say(_text(found, every))


def _json(found: Any) -> dict[str, Any]:
    lists = {name: list(map(str, getattr(found, name))) for name in ("generators", "relations", "losing", "elements")}
    positions = [
        {"position": jsonable(dict(zip(game.fields, position, strict=True))), "element": str(element)}
        for game, position, element in found._pieces()
    ]
    return {
        "order": found.order,
        "proved": found.proved,
        **lists,
        "start": str(found.element()),
        "positions": positions,
    }


def _text(found: Any, every: bool) -> str:
    from zermelo.rules.pieces import rank

    examples: dict[Any, list[str]] = {element: [] for element in found.elements}
    for game, position, element in sorted(found._pieces(), key=lambda each: rank(each[1])):
        examples[element].append(game.describe(position))
    rows = [(str(element), _some(places, every)) for element, places in examples.items() if places]
    start = found.element()
    facts = [
        _wrapped("generators", found.generators),
        _wrapped("relations", found.relations),
        _wrapped("losing", found.losing),
        f"{'start':<12}{start}, so the player to move {'loses' if start in found.losing else 'wins'} in misère play",
    ]
    heading = f"The misère quotient has order {found.order:,} (proved). To judge a sum, multiply its parts' elements."
    return "\n\n".join([heading, "\n".join(facts), columns(rows, ("element", "positions"))])


def _wrapped(label: str, items: Any) -> str:
    text = ", ".join(str(item).replace(" ", "\0") for item in items) or "none"
    return textwrap.fill(text, 100, initial_indent=label.ljust(12), subsequent_indent=" " * 12).replace("\0", " ")


def _some(places: list[str], every: bool) -> str:
    count = len(places) if every else max(1, min(_MOST_EXAMPLES, 70 // (max(map(len, places)) + 2)))
    return "; ".join(places[:count] + [f"and {len(places) - count:,} more"] * (len(places) > count))
