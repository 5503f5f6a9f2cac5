"""The same questions at every combination of some settings."""

import math
import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count, islice, product, takewhile
from typing import Any

from zermelo.errors import RulesError, SettingError, TooLarge, ZermeloError
from zermelo.model.shared_settings import shared_title
from zermelo.rules.game import Game
from zermelo.solution.request import Request
from zermelo.store.folder import WrongFolder
from zermelo.studies.arithmetic import NoValue
from zermelo.studies.questions import Question, Rounded, Uncounted, answer, filled
from zermelo.studies.settings import (
    OF_THE_GRAPH,
    Settings,
    counts_copies,
    moves_only_the_start,
    request_for,
    solve_together,
    with_settings,
)
from zermelo.support.executors import run_jobs
from zermelo.support.notebook import drawn_by
from zermelo.support.progress import reporting

MAX_ROWS = 1_000_000
REJECTED = "rejected"


class Sweep(dict[str, list[Any]]):
    """A dict of columns: the settings, then the answers. `pandas.DataFrame` accepts it.

    If some rows have no answers, a last column, "rejected", says why for those and holds None for the others.
    """

    _settings: tuple[str, ...] = ()
    _game = ""
    _title = ""  # with the settings that were held fixed
    _titles: Mapping[str, str] = {}  # what some columns measure, for a picture's axes
    _marks: str | None = None  # the name of that last column
    _bound = 0.0  # the loosest that arithmetic on floats came to

    @property
    def _asked(self) -> tuple[str, ...]:
        return tuple(name for name in self if name not in (*self._settings, self._marks))

    def __repr__(self) -> str:
        rows = max(map(len, self.values()), default=0)
        return f"<Sweep of {self._game}: {rows:,} row{'s' * (rows != 1)} of {', '.join(map(str, self))}>"

    def _repr_html_(self) -> str:
        return drawn_by("sweep_html", self)


def sweep(
    game: Game,
    ask: str | Iterable[str] | Mapping[str, Question],
    over: Mapping[str, Iterable[Any]],
    *,
    executor: Any = None,
    **options: Any,
) -> Sweep:
    """A row of answers for each combination of the values in `over`, the last setting changing fastest.

    ask: members of a solution, tallies, and arithmetic on those and the settings, such as "throws/cups^2" or
        "variance(throws)"; or a dict from a column's name to one of those or a function of a solution.
    over: the values of each setting; for an impartial game, also of "copies".
    executor: a `concurrent.futures.Executor` or a Dask `Client` to share out the solves.
    options: as for `solve`. The folder `store` gets a store for each row.
    """
    sweeping = Sweeping(game, ask, over, executor, options)
    for _ in sweeping.run():
        pass
    return sweeping.found()


class Sweeping:
    """A sweep whose rows can be read while it goes on. `rows` holds the settings of each row."""

    def __init__(self, game: Game, ask: Any, over: Any, executor: Any, options: dict[str, Any]) -> None:
        self._game, self._executor = game, executor
        self._request, self._questions = request_for(game, options), _questions(ask)
        self._values = values = values_to_try(game, over)
        self._title = shared_title(game, values)
        self.rows = [dict(zip(values, row, strict=True)) for row in product(*values.values())]
        self._answers: dict[int, list[Any] | ZermeloError] = {}  # by the row's number
        # For each question, the tallies that it names and no row has counted yet. None until a row has answers.
        self._uncounted: list[set[str]] | None = None

    def run(self) -> Generator[Sweep, None, None]:
        """Solve every row. Yields the table in pieces, from the top down, each as soon as its rows are known.

        Rows are held back while the sweep may yet be refused whole, as it is if a tally's name is misspelt.
        """
        request, questions, given = self._request, self._questions, 0
        shares = not any(name in OF_THE_GRAPH for each in questions.values() for name in _names_in(each))
        groups = _groups(request, self._values, shares)
        quiet = self._executor is not None or len(groups) > 1
        work = _Work(replace(request, progress=False) if quiet else request, list(questions.values()))
        jobs = [[self.rows[number] for number in group] for group in groups]
        with reporting(request.progress) as report, closing(run_jobs(self._executor, work, jobs)) as results:
            for found, group in zip(results, groups, strict=True):
                self._add(group, found)
                report(f"Sweeping: {len(self._answers):,} of {len(self.rows):,} rows")
                if self._uncounted is not None and not any(self._uncounted):
                    numbers = list(takewhile(self._answers.__contains__, count(given)))
                    given += len(numbers)
                    yield self._table(numbers)

    def found(self) -> Sweep:
        """The table of all the rows that have been found. Refuses if none has answers, or none counts some tally."""
        solved = [row for row in self._answers.values() if isinstance(row, list)]
        if isinstance(first := self._answers.get(0), ZermeloError) and not solved:
            raise first
        for column in zip(*solved, strict=True):
            filled(list(column))
        return self._table(sorted(self._answers))

    def _add(self, numbers: list[int], rows: list[list[Any] | ZermeloError]) -> None:
        self._answers.update(zip(numbers, rows, strict=True))
        for row in (each for each in rows if isinstance(each, list)):
            names = [set(cell.names if isinstance(cell, Uncounted) else ()) for cell in row]
            self._uncounted = [old & new for old, new in zip(self._uncounted or names, names, strict=True)]

    def _table(self, numbers: list[int]) -> Sweep:
        """Some rows: a column for each setting and each question, and one that marks any rows without answers."""
        questions, rows = self._questions, [self._answers[number] for number in numbers]
        table = Sweep(
            {name + "_" * (name in questions): [self.rows[number][name] for number in numbers] for name in self._values}
        )
        table._game, table._settings, table._title = self._game.name, tuple(table), self._title
        reasons = [None if isinstance(row, list) else str(row) for row in rows]
        for column, name in enumerate(questions):
            table[name] = [None] * len(rows)
            for number, cell in ((number, row[column]) for number, row in enumerate(rows) if isinstance(row, list)):
                cell = cell.answer if isinstance(cell, Uncounted) else cell
                if isinstance(cell, NoValue):
                    reasons[number] = str(cell)
                elif isinstance(cell, Rounded):
                    table[name][number], table._bound = cell.number, max(table._bound, cell.bound)
                else:
                    table[name][number] = cell
        if any(reasons):
            table._marks = REJECTED + "_" * (REJECTED in table)
            table[table._marks] = reasons
        return table


def unmarked(table: Sweep) -> Sweep:
    """A sweep in which every row has its answers; or else a refusal."""
    if table._marks is not None:
        raise RulesError(next(filter(None, table[table._marks])))
    return table


def _names_in(question: Question) -> list[str]:
    return re.findall(r"\w+", question) if isinstance(question, str) else []


def _questions(ask: Any) -> dict[str, Question]:
    listed = [ask] if isinstance(ask, str) or not isinstance(ask, Iterable) else ask
    pairs = list(ask.items()) if isinstance(ask, Mapping) else [(each, each) for each in listed]
    if not pairs or not all(
        isinstance(name, str) and (isinstance(each, str) or callable(each)) for name, each in pairs
    ):
        raise SettingError(
            'ask lists members or tallies, such as ["win", "steps"], or is a dict from a name to a function of a '
            f"solution. It cannot be {ask!r}."
        )
    return dict(pairs)


def values_to_try(game: Game, over: Any) -> dict[str, list[Any]]:
    """The argument `over`, checked, with a list for each setting."""
    if not isinstance(over, Mapping) or not all(isinstance(name, str) for name in over):
        raise SettingError(f'over is a dict from setting to values, such as {{"cups": range(1, 11)}}, not {over!r}.')
    game(**dict.fromkeys(name for name in over if not counts_copies(game, name)))
    values = {}
    for name, listed in over.items():
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            raise SettingError(f"Give a list of values for {name!r}, such as [{listed!r}].")
        # NumPy's own numbers would overflow silently in the rules.
        values[name] = [each.item() if _is_numpy(each) else each for each in islice(listed, MAX_ROWS + 1)]
    if math.prod(map(len, values.values())) > MAX_ROWS:
        raise TooLarge(f"The sweep has more than {MAX_ROWS:,} rows. Give fewer values.")
    return values


def _is_numpy(value: Any) -> bool:
    return getattr(value, "shape", None) == ()


def _groups(request: Request, values: dict[str, list[Any]], shares: bool) -> list[list[int]]:
    """The numbers of the rows that can share each graph."""
    apart = [place for place, name in enumerate(values) if not (shares and moves_only_the_start(request, name))]
    groups: dict[tuple[int, ...], list[int]] = {}
    for number, indices in enumerate(product(*(range(len(listed)) for listed in values.values()))):
        groups.setdefault(tuple(indices[place] for place in apart), []).append(number)
    return list(groups.values())


@dataclass
class _Work:
    """Answers the questions for rows that differ only in the start. A row that the rules reject gets their error."""

    request: Request
    questions: list[Question]

    def __call__(self, rows: list[Settings]) -> list[list[Any] | ZermeloError]:
        solutions = None
        try:
            solutions = solve_together(self.request, rows)
            return [
                [answer(solution, question, row) for question in self.questions]
                for solution, row in zip(solutions, rows, strict=True)
            ]
        except ZermeloError as error:
            if len(rows) == 1:
                error = with_settings(error, rows[0])
                if (
                    solutions is None
                    and isinstance(error, RulesError | SettingError)
                    and not isinstance(error, TooLarge | WrongFolder)
                ):
                    return [error]
                raise error from error.__cause__
        # One row is at fault, or the rows are too much or too different for one graph.
        half = len(rows) // 2
        return self(rows[:half]) + self(rows[half:])
