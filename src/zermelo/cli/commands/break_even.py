"""`zermelo break-even`."""

from typing import Annotated, Any, NamedTuple

import typer

import zermelo
from zermelo.cli.numbers import parse_number
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.cli.settings import parse_joined_settings
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import settings_text
from zermelo.rules.titles import title_of

_CHANCES = ("win", "draw", "lose", "endless")
_SIDES = {1: "first", 0: "equal", -1: "second", None: None}


class Side(NamedTuple):
    """One of the two things compared: a game with some settings, or else a number."""

    label: str
    game: Game | None
    number: Any = None


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("break-even")
    @shared_options
    def break_even(
        named: Named,
        solving: Solving,
        second: Annotated[
            str,
            typer.Option("--and", metavar="SIDE", help="The second side: settings such as found=0,guesses=1, or 50%."),
        ],
        first: Annotated[
            str | None,
            typer.Option("--between", metavar="SIDE", help="The first side; by default, the game as it is set."),
        ] = None,
        ask: Annotated[
            str, typer.Option(metavar="NAME", help="What to compare: value, a result, a tally or arithmetic.")
        ] = "value",
        plot: Annotated[str | None, typer.Option(metavar="FILE", help="Draw both sides, to a .png or .svg.")] = None,
        title: Title = None,
        as_json: Json = False,
    ) -> None:
        """Find where two answers are equal as a symbol varies.

        Make one parameter a symbol, as in p=?. The answer also says which side is better where.
        """
        from zermelo.algebra.symbols import number_of, space_of, symbols_in
        from zermelo.studies.break_even import compared

        path = picture_path(plot, title)
        game = named.game()
        sides = [_side(game, first), _side(game, second)]
        symbols = space_of(symbols_in([side.game.settings for side in sides if side.game])).symbols
        if len(symbols) != 1:
            raise SettingError(f"Make exactly one parameter of {game.name} a symbol, as in p=?, not {len(symbols)}.")
        answers, solution = _answers(sides, ask, solving)
        parts = compared(answers[0], answers[1], symbols[0])
        points = [number_of(part.low) for part in parts if part.sign == 0]
        wanted = _wanted(game, ask, solving)
        if as_json:
            say_json(_document(str(symbols[0]), ask, sides, answers, parts, wanted))
        else:
            say(_report(game, str(symbols[0]), ask, sides, answers, parts, wanted))
        if path:
            from zermelo import plots
            from zermelo.display.content.measures import value_title

            curves = {side.label: answer for side, answer in zip(sides, answers, strict=True)}
            figure = plots.formulas(
                curves, points=points, ylabel=value_title(solution) if ask == "value" else ask, title=title_of(game)
            )
            save_picture(figure, path, title)


def _side(game: Game, text: str | None) -> Side:
    if text is None:
        return Side(game.name, game)
    if "=" not in text:
        return Side(text.strip(), None, parse_number(text, "a side that is not settings such as found=1,guesses=1"))
    settings = parse_joined_settings(game, text)
    return Side(settings_text(settings), game(**settings))


def _answers(sides: list[Side], ask: str, solving: Solving) -> tuple[list[Any], "zermelo.Solution"]:
    """Each side's answer, and the last solution. Sides that differ only in their start share one solve."""
    from zermelo.studies.questions import worked_out

    answers, earlier = [], None
    for _, game, number in sides:
        if game is None:
            answers.append(number)
            continue
        if earlier is not None and earlier[0].parameters == game.parameters and not solving.strategy:
            solution = earlier[1].at(**dict(zip(game.fields, game.start, strict=True)))
        else:
            solution = solving.solve(game)
        if not solution.exact:
            raise SettingError(f"{title_of(game)} has only a bounded answer here. Add --exact.")
        earlier = game, solution
        answers.append(getattr(solution, ask) if ask in ("value", *_CHANCES) else worked_out(solution, ask))
    return answers, solution


def _wanted(game: Game, ask: str, solving: Solving) -> int:
    """1 if more of what is asked is better, -1 if less is, and 0 if the game does not say."""
    from zermelo.solution.solve import objective_of

    objective = objective_of(game, solving.maximize, solving.minimize)
    if ask in ("value", objective.name):
        return -1 if objective.minimize else 1
    return {"win": 1, "lose": -1}.get(ask, 0)


def _report(
    game: Game, name: str, ask: str, sides: list[Side], answers: list[Any], parts: list[Any], wanted: int
) -> str:
    from zermelo.display.text.formulas import formula_lines

    rows = []
    for part in parts:
        start, stop = ("<=" if holds else "<" for holds in (part.holds_low, part.holds_high))
        where = f"{name} = {part.low}" if part.low == part.high else f"{part.low} {start} {name} {stop} {part.high}"
        if part.sign:
            ahead = sides[0 if part.sign == (wanted or 1) else 1].label
            rows.append((where, f"{ahead} is {'better' if wanted else 'higher'}"))
        else:
            rows.append((where, "they break even" if part.sign == 0 else "one has no value"))
    formulas = [
        (side.label * (not index), line)
        for side, answer in zip(sides, answers, strict=True)
        if side.game
        for index, line in enumerate(formula_lines(answer))
    ]
    lines = [f"{title_of(game)}: {ask}", columns(formulas, indent=2), "", columns(rows, indent=2)]
    return "\n".join(lines if any(part.sign == 0 for part in parts) else [*lines, "", "They never break even."])


def _document(name: str, ask: str, sides: list[Side], answers: list[Any], parts: list[Any], wanted: int) -> Any:
    from zermelo.algebra.symbols import number_of

    def point(where: Any) -> dict[str, Any]:
        if where.polynomial is None:
            return number_json(where.low)
        return {"exact": str(number_of(where)), "float": float(where)}

    ranges = [
        {
            "low": point(part.low),
            "high": point(part.high),
            "holds_low": part.holds_low,
            "holds_high": part.holds_high,
            "higher": _SIDES[part.sign],
            "better": _SIDES[part.sign and part.sign * wanted] if wanted else None,
        }
        for part in parts
    ]
    first, second = (
        {"label": side.label, "answer": number_json(each)} for side, each in zip(sides, answers, strict=True)
    )
    points = [point(part.low) for part in parts if part.sign == 0]
    return {"symbol": name, "ask": ask, "first": first, "second": second, "points": points, "ranges": ranges}
