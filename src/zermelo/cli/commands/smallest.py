"""`zermelo smallest`."""

from typing import Annotated, Any

import typer
from typer import Option

from zermelo.algebra.number_text import number_text
from zermelo.cli.conditions import parse_condition
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import SettingError, unknown

_NUMBERS = ("value", "win", "draw", "lose", "endless", "remoteness", "grundy", "positions")


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("smallest")
    @shared_options
    def smallest(
        named: Named,
        solving: Solving,
        until: Annotated[
            str, Option(metavar="TEST", help='What must hold, in quotes: "win>=75%" or "win>lose and steps<20".')
        ],
        start: Annotated[int, Option(metavar="N", help="The first value to try.")] = 1,
        stop: Annotated[int | None, Option(metavar="N", help="The last value to try. By default 1,000 are.")] = None,
        as_json: Json = False,
    ) -> None:
        """Find the least value of a setting that passes a test.

        Name the setting as a bare word: smallest chess-match games --until "win>=75%".
        """
        from zermelo.solution.queries import facts_of
        from zermelo.studies.arithmetic import is_arithmetic
        from zermelo.studies.questions import is_member, worked_out
        from zermelo.studies.smallest import VALUES_TRIED, first_passing

        condition = parse_condition(until)
        name, game = named.counting('smallest chess-match games --until "win>=75%"')
        members = [each for each in condition.names if each in _NUMBERS and is_member(game, each)]

        def answer(solution: Any, asked: str) -> Any:
            if asked in members:
                return getattr(solution, asked)
            try:
                return solution.expected(asked)
            except SettingError:
                if is_arithmetic(asked):
                    return worked_out(solution, asked)
                raise unknown("answer or tally", asked, [*facts_of(solution).tallies, "payoff", *_NUMBERS]) from None

        def test(solution: Any) -> bool:
            return condition.holds(lambda asked: answer(solution, asked))

        last = start + VALUES_TRIED - 1 if stop is None else stop
        value, solution = first_passing(game, name, test, start, last, solving.keywords()) or (None, None)
        answers = {} if solution is None else {asked: answer(solution, asked) for asked in condition.names}
        if as_json:
            found = {"smallest": value, "answers": {asked: number_json(each) for asked, each in answers.items()}}
            say_json({"game": game.name, "setting": name, "until": until, "start": start, "stop": last} | found)
        elif value is None:
            say(f"No value of {name} from {start:,} to {last:,} gives {until}. Look further with --stop.")
        else:
            say(f"{name}={value} is the smallest from {start:,} that gives {until}.")
            say(columns([(asked, number_text(each)) for asked, each in answers.items()], indent=2))
