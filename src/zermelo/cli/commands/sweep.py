"""`zermelo sweep`."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from zermelo.algebra.conjecture import holds_conjecture
from zermelo.algebra.number_text import number_text
from zermelo.cli.growing_table import GrowingTable
from zermelo.cli.interrupts import tidy_interrupt
from zermelo.cli.options import Json, Named, Solving, shared_options
from zermelo.cli.output import say, say_json
from zermelo.cli.pictures import Title, picture_path, save_picture
from zermelo.cli.values import split_items
from zermelo.cli.workers import Workers
from zermelo.display.text.json import number_json
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import value_text
from zermelo.rules.titles import held_fixed
from zermelo.support.files import TABLES, output_path

if TYPE_CHECKING:
    from zermelo.studies.sweep import Sweep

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
        game, over = named.swept()
        if not over:
            raise SettingError(
                "Give some setting several values, such as cups=1..10, p=0..1/0.05 or goal=10,20,50. "
                f"{game.name} has: {', '.join(game._defaults) or 'no settings'}."
            )
        if out is not None:
            output_path(out, TABLES)
        path = picture_path(plot, title)
        names = [name for text in ask or () for name in split_items(text)]
        with workers.executor() as executor, GrowingTable() as text:
            command = _Command(game, over, solving, executor, None if as_json else text, is_drawn=bool(path))
            table = command.swept(names) if ask else command.swept_by_default()
            if not as_json:
                text.finish(*_texts(table, game))
        if as_json:
            cells = [[_json(cell, _is_plain(table, game, name)) for cell in table[name]] for name in table]
            rows = [dict(zip(table, row, strict=True)) for row in zip(*cells, strict=True)]
            say_json({"game": game.name, "over": table._settings, "fixed": held_fixed(game, over), "rows": rows})
        else:
            for line in _footnotes(table, game):
                say(line)
        if out is not None:
            from zermelo.formats.sheets import write_columns

            with tidy_interrupt():
                write_columns(table, out)
        if path:
            from zermelo import plots

            save_picture(plots.sweep(table), path, title)


@dataclass
class _Command:
    """Runs the sweeps of one command. Their rows go to `text` as they are found."""

    game: Game
    over: dict[str, list[Any]]
    solving: Solving
    executor: Any
    text: GrowingTable | None
    is_drawn: bool

    def swept(self, names: list[str]) -> "Sweep":
        """The table of some answers."""
        table = self._swept_while(lambda piece: True, names, names)
        assert table is not None
        return _only(table, names)

    def swept_by_default(self) -> "Sweep":
        """The table of values; or that of the tallies, if every value is 0 since nothing is won or scored.

        The first row with answers foretells which table it will be, so that the rows can be printed meanwhile.
        """
        tallies: list[str] | None = None

        def has_stake(piece: "Sweep") -> bool:
            nonlocal tallies
            if tallies is None and any(each is not None for each in piece["value"]):
                tallies = self._in_place_of_value(piece)
            return not tallies

        table = self._swept_while(has_stake, ["value"], ["value"])
        if table is None and tallies:
            table = self._swept_while(_is_all_zero, ["value", *tallies], tallies)
        if table is None:
            return self.swept(["value"])
        names = self._in_place_of_value(table) or ["value"]
        return fewer if list((fewer := _only(table, names))._asked) == names else self.swept(names)

    def _swept_while(self, fits: Callable[["Sweep"], bool], names: list[str], shown: list[str]) -> "Sweep | None":
        """The table of some answers, of which `shown` are printed. None as soon as a piece of it does not fit."""
        from zermelo.studies.sweep import Sweeping

        questions: dict[str, Any] = {name: name for name in names}
        if self.is_drawn and "value" in names:
            from zermelo.display.content.measures import value_title

            questions[_VALUE_TITLE] = value_title
        sweeping = Sweeping(self.game, questions, self.over, self.executor, self.solving.keywords())
        if self.text:
            self.text.restart([max((len(_text(each, True)) for each in own), default=0) for own in self.over.values()])
        with closing(sweeping.run()) as pieces:
            for piece in pieces:
                if not fits(piece):
                    return None
                if self.text:
                    self.text.add(*_texts(_only(piece, shown), self.game))
        table = sweeping.found()
        # Rows may differ, as when only some can be drawn. The longest title is the most general.
        table._titles = {"value": max(filter(None, table.pop(_VALUE_TITLE, ())), key=len, default="value")}
        return table

    def _in_place_of_value(self, table: "Sweep") -> list[str]:
        """The last row's tallies, if every value is 0 and nothing is won or scored in that row."""
        from zermelo.display.content.measures import has_no_stake
        from zermelo.solution.queries import facts_of
        from zermelo.studies.settings import game_at

        answered = [row for row, value in enumerate(table["value"]) if value is not None]
        if not (answered and _is_all_zero(table)):
            return []
        settings = {name: table[own][answered[-1]] for name, own in zip(self.over, table._settings, strict=True)}
        solution = self.solving.solve(game_at(self.game, settings))
        *own, steps = facts_of(solution).tallies
        return (own or [steps]) if has_no_stake(solution) else []


def _is_all_zero(table: "Sweep") -> bool:
    return all(value in (0, None) for value in table["value"])


def _only(table: "Sweep", asked: list[str]) -> "Sweep":
    """A copy of a table with only some of its answers."""
    fewer = copy(table)
    for name in set(table._asked) - set(asked):
        del fewer[name]
    return fewer


def _is_plain(table: "Sweep", game: Game, name: str) -> bool:
    from zermelo.studies.questions import is_member

    return name in (*table._settings, table._marks) or (name in _PLAIN and is_member(game, name))


def _texts(table: "Sweep", game: Game) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. A row without answers gives the first line of its reason."""
    plain = {name: _is_plain(table, game, name) for name in table if name != table._marks}
    rows = []
    for row, reason in enumerate(table[table._marks] if table._marks else [None] * len(table[table._settings[0]])):
        cells = [(table[name][row], is_plain) for name, is_plain in plain.items()]
        rows.append(["-" if reason and cell is None else _text(cell, is_plain) for cell, is_plain in cells])
        rows[-1] += [f"rejected: {reason.splitlines()[0]}"] if reason else []
    return list(plain), rows


def _footnotes(table: "Sweep", game: Game) -> Iterator[str]:
    if any(_is_bounded(cell) for name in table if not _is_plain(table, game, name) for cell in table[name]):
        bound = 10.0 ** math.ceil(math.log10(max(table._bound, 1e-9)))
        which = "that is not conjectured" if holds_conjecture(dict(table)) else "without a fraction"
        yield f"A decimal {which} is proven to within {bound:g}, or that share of itself if above 1."
    if table._title != game.name:
        yield f"For {table._title}."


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
