"""`zermelo closed-form`."""

from typing import Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.algebra.number_text import number_text
from zermelo.cli.numbers import parse_count
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.display.text.json import number_json
from zermelo.rules.game import Game


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("closed-form")
    @shared_options
    def closed_form(
        named: Named,
        solving: Solving,
        of: Annotated[
            str | None,
            Option("--of", "--ask", metavar="NAME", help="An answer, a tally or arithmetic. By default, value."),
        ] = None,
        start: Annotated[int, Option(metavar="N", help="The first value to solve.")] = 1,
        upto: Annotated[
            str | None, Option(metavar="N", help="The last value to solve. By default up to 40 are.")
        ] = None,
        at: Annotated[str | None, Option(metavar="N", help="Also give the formula's answer at this value.")] = None,
        as_json: Json = False,
    ) -> None:
        """Guess a formula for an answer as a setting counts up.

        Name the setting as a bare word: closed-form beer-pong cups --of throws.
        """
        name, game = named.counting("closed-form beer-pong cups --of throws")
        last, far = (
            None if text is None else parse_count(text, flag) for text, flag in ((upto, "--upto"), (at, "--at"))
        )
        of = of or _usual_answer(game(**{name: start + 2}), solving)
        found = zermelo.closed_form(game, name, of=of, start=start, upto=last, **solving.keywords())
        if as_json:
            answer = {} if far is None else {"at": far, "answer": number_json(found.at(far))}
            say_json({"game": game.name, "setting": name, "of": of, **_json(found), **answer})
            return
        say(found)
        if far is not None:
            kind = "the exact answer is" if far in found.terms else "the conjecture gives"
            say(f"At {name}={far:,} {kind} {number_text(found.at(far))}.")


def _usual_answer(game: Game, solving: Solving) -> str:
    """The value; or the main tally, where nothing is won or scored."""
    from zermelo.display.content.measures import has_no_stake, main_tally

    solution = solving.solve(game)
    return main_tally(solution) if has_no_stake(solution) else "value"


def _json(found: Any) -> dict[str, Any]:
    recurrence = found.recurrence
    return {
        "expression": None if found.expression is None else str(found.expression),
        "recurrence": None if recurrence is None else f"{recurrence.lhs} = {recurrence.rhs}",
        "checked": [found.checked[0], found.checked[-1]],
        "proved": False,
        "growth": found.growth,
        "terms": [{"at": place, "answer": number_json(term)} for place, term in found.terms.items()],
    }
