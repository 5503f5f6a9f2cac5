"""`zermelo sweep`."""

import math
from typing import Annotated, Any

import typer
from typer import Option

import zermelo
from zermelo.algebra.conjecture import holds_conjecture
from zermelo.algebra.number_text import number_text
from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.cli.values import split_items
from zermelo.cli.workers import Workers
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import value_text
from zermelo.rules.titles import held_fixed
from zermelo.support.files import TABLES, output_path

# The members whose values are moves, counts and flags, which are shown as they are and not as answers.
_PLAIN = ("best", "move", "remoteness", "grundy", "positions", "engine", "exact", "error_bound", "ties_matter")
_VALUE_TITLE = "title of the value"  # a column that is asked for only to name an axis


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("sweep")
    @shared_options
    def sweep(
        named: Named,
        solving: Solving,
        workers: Workers,
        ask: Annotated[
            list[str] | None,
            Option(
                metavar="NAMES", help="Answers, tallies or arithmetic, such as win,throws/cups^2. By default, value."
            ),
        ] = None,
        out: Annotated[str | None, Option(metavar="FILE", help="Write the table as .csv or .json.")] = None,
        plot: Annotated[str | None, Option(metavar="FILE", help="Draw the table as .png or .svg.")] = None,
        title: Title = None,
        as_json: Json = False,
    ) -> None:
        """Tabulate answers over ranges of settings.

        Write them as cups=1..10, p=0..1/0.05 or goal=10,20,50.
        """
        from zermelo.studies.questions import is_member

        game, over = named.swept()
        if not over:
            raise SettingError(
                "Give some setting several values, such as cups=1..10, p=0..1/0.05 or goal=10,20,50. "
                f"{game.name} has: {', '.join(game._defaults) or 'no settings'}."
            )
        if out is not None:
            output_path(out, TABLES)
        path = picture_path(plot, title)
        names = [name for text in ask or ["value"] for name in split_items(text)]
        with workers.executor() as executor:
            questions: dict[str, Any] = {name: name for name in names}
            if path and "value" in names:
                from zermelo.display.content.measures import value_title

                questions[_VALUE_TITLE] = value_title
            table = zermelo.sweep(game, questions, over, executor=executor, **solving.keywords())
            # Rows may differ, as when only some can be drawn. The longest title is the most general.
            titles = {"value": max(filter(None, table.pop(_VALUE_TITLE, ())), key=len, default="value")}
            if (
                not ask
                and all(value in (0, None) for value in table["value"])
                and (tallies := _in_place_of_value(game, over, table, solving))
            ):
                table = zermelo.sweep(game, tallies, over, executor=executor, **solving.keywords())
        plain = {
            name: name in (*table._settings, table._marks) or (name in _PLAIN and is_member(game, name))
            for name in table
        }
        if as_json:
            cells = [[_json(cell, plain[name]) for cell in column] for name, column in table.items()]
            rows = [dict(zip(table, row, strict=True)) for row in zip(*cells, strict=True)]
            say_json({"game": game.name, "over": table._settings, "fixed": held_fixed(game, over), "rows": rows})
        else:
            say(*_lines(table, plain), *[f"For {table._title}."] * (table._title != game.name))
        if out is not None:
            from zermelo.formats.sheets import write_columns

            with tidy_interrupt():
                write_columns(table, out)
        if path:
            from zermelo import plots

            table._titles = titles
            save_picture(plots.sweep(table), path, title)


def _lines(table: Any, plain: dict[str, bool]) -> list[str]:
    """The table, in which a row without answers gives the first line of its reason."""
    names, rows = [name for name in table if name != table._marks], []
    for row, reason in enumerate(table.get(table._marks) or [None] * len(table[names[0]])):
        cells = [table[name][row] for name in names]
        rows.append(
            [
                "-" if reason and cell is None else _text(cell, plain[name])
                for name, cell in zip(names, cells, strict=True)
            ]
        )
        rows[-1] += [f"rejected: {reason.splitlines()[0]}"] if reason else []
    lines = [columns(rows, names)]
    if any(_is_bounded(cell) for name in names if not plain[name] for cell in table[name]):
        bound = 10.0 ** math.ceil(math.log10(max(table._bound, 1e-9)))
        which = "that is not conjectured" if holds_conjecture(dict(table)) else "without a fraction"
        lines.append(f"A decimal {which} is proven to within {bound:g}, or that share of itself if above 1.")
    return lines


def _in_place_of_value(game: Game, over: dict[str, list[Any]], table: Any, solving: Solving) -> list[str]:
    """The tallies of a game in which nothing is won or scored, so that its value says nothing."""
    from zermelo.display.content.measures import has_no_stake
    from zermelo.solution.queries import facts_of
    from zermelo.studies.settings import game_at

    last = max(row for row, value in enumerate(table["value"]) if value is not None)
    solution = solving.solve(game_at(game, {name: table[own][last] for name, own in zip(over, table, strict=False)}))
    *own, steps = facts_of(solution).tallies
    return (own or [steps]) if has_no_stake(solution) else []


def _text(cell: Any, is_plain: bool) -> str:
    if is_plain:
        return "infinite" if cell == float("inf") else value_text(cell)
    if isinstance(cell, dict):
        return ", ".join(f"{value_text(key)}: {number_text(each)}" for key, each in cell.items())
    return ", ".join(map(number_text, cell)) if isinstance(cell, tuple) else number_text(cell)


def _json(cell: Any, is_plain: bool) -> Any:
    if is_plain or cell is None:
        return cell
    if isinstance(cell, dict):
        return {value_text(key): number_json(each) for key, each in cell.items()}
    return list(map(number_json, cell)) if isinstance(cell, tuple) else number_json(cell)


def _is_bounded(cell: Any) -> bool:
    parts = cell.values() if isinstance(cell, dict) else cell if isinstance(cell, tuple) else (cell,)
    return any(isinstance(part, float) and not holds_conjecture(part) and abs(part) < float("inf") for part in parts)
