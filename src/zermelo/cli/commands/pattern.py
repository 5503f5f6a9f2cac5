"""`zermelo pattern`."""

import dataclasses
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.cli.numbers import parse_count
from zermelo.cli.options import Json, Named, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.display.text.json import jsonable
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import value_text
from zermelo.rules.titles import title_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LISTED = 200
_MOST_PLOTTED = 2_000
_MOST_NUMBERS = 200  # on a number line


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("pattern")
    @shared_options
    def pattern(
        named: Named,
        of: Annotated[
            str, Option("--of", metavar="NAME", help="The answer: win, grundy, a member or a tally.")
        ] = "win",
        upto: Annotated[str | None, Option("--upto", metavar="N", help="The last value to check.")] = None,
        start: Annotated[str, Option("--start", metavar="N", help="The first value to check.")] = "0",
        plot: Annotated[
            str | None, Option(metavar="FILE", help="Draw the answers or the two-field map as .png or .svg.")
        ] = None,
        title: Title = None,
        as_json: Json = False,
    ) -> None:
        """Find the rule for who wins, and prove it if possible.

        Name the setting to count through as a bare word: `zermelo pattern rook up left=3`.
        """
        from zermelo.studies.losing import LosingPositions

        words = named.words or []
        names = [word for word in words if word.isidentifier()]
        if len(names) > 1:
            raise SettingError(f"Name one setting to count through, not {' and '.join(names)}.")
        game = dataclasses.replace(named, words=[word for word in words if word not in names]).game()
        path = picture_path(plot, title)
        last = None if upto is None else parse_count(upto, "--upto")
        first = parse_count(start, "--start")
        found = zermelo.pattern(game, names[0] if names else None, of=of, upto=last, start=first)
        has_two_fields = isinstance(found, LosingPositions)
        if path:
            save_picture(_figure(game, found, has_two_fields), path, title)
        if as_json:
            facts = _positions_json(found) if has_two_fields else _sequence_json(found)
            say_json({"game": game.name, **facts, "proved": found.proved, "sentence": str(found)})
        else:
            say(_positions_text(game, found) if has_two_fields else _sequence_text(found))


def _sequence_text(found: Any) -> str:
    from zermelo.studies.pattern import sentence_for_players

    has_x = sentence_for_players(found) != str(found)
    return str(found) + "\nHere x is any of 0, 1, 2 and so on." * has_x


def _sequence_json(found: Any) -> dict[str, Any]:
    shown = {name: getattr(found, name) for name in ("period", "preperiod", "start", "upto")}
    return {"name": found._name, "of": found._of} | shown


def _positions_json(found: Any) -> dict[str, Any]:
    return {
        "fields": found._fields,
        "losing": jsonable(found.losing),
        "drawn": jsonable(found.drawn),
        "rule": found.rule,
    }


def _positions_text(game: Game, found: Any) -> str:
    from zermelo.display.text.drawings import draw_positions
    from zermelo.solution.queries import facts_of

    pairs = [value_text(pair).replace(" ", "\0") for pair in found.losing[:_MOST_LISTED]]
    more = len(found.losing) - len(pairs)
    listed = ", ".join([*pairs, *[f"and {more:,} more (--json has them all)"] * (more > 0)]) or "none"
    listing = textwrap.fill(f"Losing ({', '.join(found._fields)}): {listed}", 100, break_on_hyphens=False)
    blocks = [str(found), listing.replace("\0", " ")]
    if facts_of(solution := zermelo.solve(game)).edges is not None:
        blocks.append(draw_positions(solution))
    return "\n\n".join(blocks)


def _number_line(game: Game, found: Any) -> "Figure":
    """Who wins at each number: for three periods and as far as the game's own start, if those fit."""
    from zermelo.display.charts.figures import literal
    from zermelo.display.charts.shading import paint_numbers_chart
    from zermelo.display.content.grid import after_winning_move

    is_near = game.fields == (found._name,) and found.start <= game.start[0] < found.start + _MOST_NUMBERS
    play = [*game.start, *(after_winning_move(zermelo.solve(game)) or ())] if is_near else []
    last = max(found.preperiod + max(3 * found.period, 20), *play[:1], 0) if found.period else found.upto
    values = found.values[: min(last - found.start + 1, _MOST_NUMBERS)]
    verdicts = {number: "wins" if wins else "loses" for number, wins in enumerate(values, found.start)}
    figure = paint_numbers_chart(verdicts, found._name, "the player to move", play, found.period)
    figure.suptitle(literal(title_of(game)))
    return figure


def _figure(game: Game, found: Any, has_two_fields: bool) -> "Figure":
    from zermelo import plots

    if has_two_fields:
        figure = plots.positions(zermelo.solve(game), title=title_of(game))
    elif found._is_outcome:
        figure = _number_line(game, found)
    else:
        shown = found.preperiod - found.start + max(3 * found.period, 20) if found.period else _MOST_PLOTTED
        values = found.values[: min(shown, _MOST_PLOTTED)]
        columns = {found._name: list(range(found.start, found.start + len(values))), found._of: values}
        figure = plots.sweep(columns, title=title_of(game))
        axes = figure.axes[0]
        for line in axes.lines:
            line.set(linewidth=0.4, marker="o", markersize=4 if len(values) <= 200 else 1.5)
        if found.period:
            first = found.preperiod - 0.5
            axes.axvspan(first, first + found.period, color="0.9", zorder=0)
            axes.set_xlabel(
                f"{found._name} (the first period is shaded; {'proved' if found.proved else 'a conjecture'})"
            )
    return figure
